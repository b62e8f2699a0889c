"""What came of a review, as its author wants it told. The comment and the terminal both show it."""

from collections.abc import Sequence

from msgspec import Struct

from reviewbot.audit.totals import WITHOUT_EVIDENCE, files_of
from reviewbot.audit.view import words
from reviewbot.audit.view.by_hand import FileToCheck, files_to_check
from reviewbot.budget.gates import COMPLETE_SHARE, any_failed
from reviewbot.comment.compose import state_of
from reviewbot.comment.conclusion import money
from reviewbot.comment.findings import FindingLists, counted, finding_lists, one_line
from reviewbot.model.audit import Audit, BriefAudit
from reviewbot.model.findings import Findings
from reviewbot.model.notes import Gate
from reviewbot.model.plan import Plan
from reviewbot.state.reviewer_notes import own_notes
from reviewbot.util.text import plural


class Overview(Struct, frozen=True):
    state: str
    verdict: str  # it may quote a provider's error
    reading: str  # "" where the verdict says that nothing was reviewed
    findings: FindingLists
    unmet_gates: Sequence[Gate]
    to_check: Sequence[FileToCheck]
    more_to_check: Sequence[FileToCheck]
    reviewer_notes: Sequence[str]
    earlier_notes: Sequence[str]


def overview(plan: Plan, audit: Audit, findings: Findings) -> Overview:
    lists = finding_lists(plan, findings.findings)
    is_warned = any(note.level == "warning" for note in plan.notes)
    attention = bool(lists.main) or is_warned or words.audit_needs_attention(audit)
    has_failed = bool(audit.briefs) and all(brief.failure for brief in audit.briefs)
    to_check, more_to_check = files_to_check(plan, audit)
    gates = [gate for gate in audit.gates if gate.state != "passed"]
    if has_failed:  # the verdict says it of every file
        to_check, more_to_check = [], []
        if any_failed(gate for gate in gates if gate.name == "complete"):
            gates = [gate for gate in gates if gate.name != "severity"]  # it would say the same
    return Overview(
        state=state_of(plan.gates + audit.gates, attention),
        verdict=verdict(plan, audit, findings),
        reading="" if has_failed else _reading(audit),
        findings=lists,
        unmet_gates=gates,
        to_check=to_check,
        more_to_check=more_to_check,
        reviewer_notes=[one_line(note) for note in own_notes(findings)],
        earlier_notes=[one_line(note) for note in findings.earlier_notes],
    )


def verdict(plan: Plan, audit: Audit, findings: Findings) -> str:
    """Return the first line. It says that nothing was found only of what was reviewed."""
    still_open = [finding for finding in findings.findings if finding.is_open]
    found = counted(still_open, "open finding")
    if shortfall := _shortfall(audit):
        return f"{shortfall}. {found}" if still_open else shortfall
    if not still_open:
        found = "No open findings" if findings.findings else "No findings"
        if audit.change and audit.change.lines_read < COMPLETE_SHARE * audit.change.lines:
            found += " in the part that was read"
    if still_open and any_failed(gate for gate in audit.gates if gate.name == "severity"):
        return f"Changes needed. {found}"
    if any_failed(plan.gates + audit.gates):
        return f"A gate failed. {found}"
    return found


def _shortfall(audit: Audit) -> str:
    """Return the words for a review that did not take place, or not in full, and else ""."""
    if any(brief.failure for brief in audit.briefs):
        return words.audit_conclusion(audit)
    if not words.is_reviewed(audit):
        return "Not reviewed in full" if audit.lines_read else "Not reviewed"
    if not audit.briefs and not (audit.change and audit.change.lines_read):
        return "Nothing was reviewed"
    return ""


def _reading(audit: Audit) -> str:
    """Return how much of the whole change a model has read, on this push or an earlier one."""
    change = audit.change
    if change is None or not change.coverage or (audit.briefs and audit.coverage is None):
        return f"{words.what_was_read(audit)}."
    lines = plural(change.lines, "changed line")
    share = f"{change.lines_read:,} of the {lines}"
    if change.lines_read == change.lines:
        share = f"all {lines}" if change.lines > 1 else "the one changed line"
    elif words.paths_in(files_of(audit.briefs), WITHOUT_EVIDENCE):
        share = f"at least {share}"
    if not audit.briefs:
        return f"Earlier reviews covered {share}, and nothing new was read."
    if audit.receipts and audit.spent.runs > len(audit.briefs):
        return f"This review and earlier ones covered {share}."
    return f"The review covered {share}."


def cost_sentence(plan: Plan, runs: Sequence[BriefAudit]) -> str:
    """Return what these runs cost, beside the plan's forecast."""
    if not runs:
        return "nothing, since no model was run."
    if not any(run.records for run in runs):
        return "unknown, since no run left a record."
    forecast = f"The forecast was {money(plan.cost.likely_usd)}."
    if plan.cost.unpriced:
        forecast = "A model has no known price."
    elif plan.cost.max_usd is not None:
        forecast = f"{forecast[:-1]}, and the ceiling {money(plan.cost.max_usd)}."
    costs = [run.cost_usd for run in runs if run.cost_usd is not None]
    if not costs:
        return f"unknown, for {plural(len(runs), 'run')} whose output gives no cost. {forecast}"
    cost = f"{money(sum(costs))} for {plural(len(costs), 'run')}"
    if unknown := len(runs) - len(costs):
        cost += f", besides {unknown:,} of unknown cost"
    return f"{cost}. {forecast}"
