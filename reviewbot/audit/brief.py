"""One brief's audit, from its records."""

from collections.abc import Sequence
from dataclasses import replace

from reviewbot.audit.assign import Evidence
from reviewbot.audit.claims import Claims, add_claims, overclaimed
from reviewbot.audit.credit import Credit
from reviewbot.audit.paths import briefs_named
from reviewbot.audit.record import BRIEF_TITLE, Delivery, Record, Report, Turn
from reviewbot.audit.replay import find_stall, load_of
from reviewbot.audit.spend import with_spend
from reviewbot.audit.totals import coverage_of
from reviewbot.model.audit import BriefAudit, Load, Opened, Source, State, StopReason
from reviewbot.model.plan import Brief, Plan
from reviewbot.model.ranges import Ranges
from reviewbot.settings import Settings

NO_RECORD = "no record was given"
_NO_LEDGER = "the reviewer read through the meter; pass its ledger too"
_OTHER_BRIEF = "the brief that was read is not this plan's"
_NOT_THE_PROMPT = "the brief was given as the prompt, but the record's input is too small for it"


def audit_brief(
    plan: Plan, settings: Settings, brief: Brief, found: Sequence[Evidence], problems: list[str]
) -> BriefAudit:
    """`problems` are the causes for which its other records could not be read."""
    records = [evidence.record for evidence in found]
    traced = [record for record in records if record.traced]
    ledgers = [record for record in traced if record.format == "ledger"]
    runs = [evidence for evidence in found if evidence.record.format not in ("prompt", "report")]
    agents = [run for run in runs if run.record.format != "ledger"]
    complete = bool(traced) and all(record.complete for record in traced) and not problems
    problems = problems + [problem for record in records for problem in record.problems]
    if not ledgers and any(record.used_meter for record in traced):
        complete = False
        problems.append(_NO_LEDGER)

    credit = Credit(plan, brief)
    problems += _credit_prompt(credit, records, [run.record for run in agents])
    # The meter's reads are also turns of the agent, so where there is a ledger it tells the story.
    for record in traced:
        if ledgers and record.format != "ledger":
            _replay(credit, record.turns)
    turns = [turn for record in ledgers or traced for turn in record.turns]
    progress = _replay(credit, turns)
    problems += [_OTHER_BRIEF] if credit.differs else []

    reports = [(r, e) for e in found for r in _last_report(e.record, plan, brief.id)]
    claims = Claims()
    for report, evidence in reports:
        add_claims(claims, report, evidence.where, plan, credit)
    files = tuple(credit.file(path, _unseen(path, claims, complete)) for path in credit.planned)
    known = [*credit.planned, *(artifact.path for artifact in plan.links.artifacts)]
    audit = BriefAudit(
        id=brief.id,
        stop_reason=_stop_reason(records, [report for report, _ in reports]),
        turns=None,
        cost_usd=None,
        files=files,
        sha256=brief.sha256,
        coverage=coverage_of(files),
        artifacts=_artifacts(plan, credit),
        overclaimed=overclaimed(claims, credit, known) if complete else (),
        load=_load(ledgers, traced),
        records=tuple(Source(record.format, record.digest) for record in records),
        problems=tuple(dict.fromkeys(problems if records or problems else [NO_RECORD])),
    )
    audit = with_spend(audit, agents or runs, brief.model if agents else None, settings)
    spent = (
        (None, None) if ledgers else (audit.usage.total if audit.usage else None, audit.cost_usd)
    )
    alone = all(run.share == 1 for run in runs)  # else it may have gone on to another brief
    return replace(audit, stall=find_stall(turns, progress, spent) if alone else None)


def _credit_prompt(credit: Credit, records: Sequence[Record], agents: list[Record]) -> list[str]:
    """Credit a brief that a record shows as its prompt, or that the user says was one."""
    brief = credit.brief
    answered = any(record.format != "prompt" for record in records)
    for record in records:
        if brief.id not in briefs_named(record.prompt) or not answered:
            continue
        if record.format == "prompt" and agents and all(_too_small(a, brief) for a in agents):
            return [_NOT_THE_PROMPT]
        length = record.prompt.partition(BRIEF_TITLE)[2].count("\n") + 1
        lines = Ranges(new=((1, min(length, brief.lines)),))
        credit.add(Delivery("", lines, 0, record.prompt, brief=brief.id))
    return []


def _too_small(agent: Record, brief: Brief) -> bool:
    """Whether the first request, or failing that the whole run, cannot have held the brief."""
    first = agent.turns[0].usage.total if agent.turns else 0
    tokens = first or sum(used.total for used in agent.usage.values())
    return 0 < tokens < brief.tokens / 2 or not (tokens or agent.stop_reason)


def _replay(credit: Credit, turns: Sequence[Turn]) -> list[float]:
    progress = []
    for turn in turns:
        for delivery in turn.deliveries:
            credit.add(delivery)
        progress.append(credit.progress)
    return progress


def _last_report(record: Record, plan: Plan, brief: str) -> list[Report]:
    others = {other.id for other in plan.briefs} - {brief}
    return [report for report in record.reports if report.brief not in others][-1:]


def _unseen(path: str, claims: Claims, complete: bool) -> State:
    if complete:
        return "not_read"
    if path in claims.opened:
        return "self_reported"
    return "not_read" if path in claims.skipped else "unknown"


def _stop_reason(records: Sequence[Record], reports: Sequence[Report]) -> StopReason | None:
    """A cap that was hit outweighs what the reviewer says, and so does its own word of one."""
    reasons = {told.stop_reason for told in records} | {told.stop_reason for told in reports}
    return "budget" if "budget" in reasons else "sufficiency" if "sufficiency" in reasons else None


def _artifacts(plan: Plan, credit: Credit) -> tuple[Opened, ...]:
    linked = plan.links.artifacts
    return tuple(Opened(a.path, a.bytes, a.tokens) for a in linked if a.path in credit.touched)


def _load(ledgers: Sequence[Record], traced: Sequence[Record]) -> Load:
    load = load_of([turn for record in traced for turn in record.turns])
    # A ledger's tokens are what it served, and several records are several contexts.
    return load if len(traced) == 1 and not ledgers else replace(load, context_tokens=None)
