"""The summary that rides hidden in the comment: a row for each audited brief, and the receipts.

Whoever can edit the comment can edit it, unless it is signed.
"""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import fields, replace

from reviewbot.model.audit import Audit, BriefAudit
from reviewbot.model.cost import RunningTotal
from reviewbot.model.findings import FindingStatus, rank
from reviewbot.model.history import OTHER_TEAMS, Planned, Run
from reviewbot.model.plan import Plan
from reviewbot.model.receipts import Receipts
from reviewbot.state.codec import Hidden, Seal, decode, hidden_json, hide, reveal
from reviewbot.state.history import run_from
from reviewbot.state.statuses import pack_statuses, unpack_statuses
from reviewbot.state.trimming import trimmed
from reviewbot.state.upgrade import SCHEMA
from reviewbot.util.errors import UserError
from reviewbot.util.serial import to_data

MAX_SUMMARY_BYTES = 8000  # without the receipts' keys
MAX_RECEIPTS_BYTES = 44_000
MAX_TEAMS_IN_A_ROW = 12

_NOT_COLUMNS = ("pull_request", "repository")  # whoever reads the comment knows them
_COLUMNS = [column.name for column in fields(Run) if column.name not in _NOT_COLUMNS]
_REMEMBERED = 300  # more than a matrix has jobs
_MOST_GATES = 8
_NOTES_BYTES = 6_100  # one note of the greatest length, with every character escaped
_MOST_FINDINGS = 1000  # whose ids ride with the receipts
_SIGNATURE_BYTES = 100
_KEY_CHARS = 6


class WorkflowRun(Struct, frozen=True):
    id: int = 0
    attempt: int = 0
    at: str = ""


class Summary(Struct, frozen=True):
    head: str = ""  # the commit of the comment's plan
    run: int = 0  # and the workflow run that made it
    runs: tuple[Run, ...] = ()
    folded: RunningTotal = RunningTotal()  # the rows that no longer fit
    folded_keys: str = ""  # enough of them to know a re-run, run together
    failed: tuple[str, ...] | None = None  # the gates that an audit of `head` failed, if one ran
    receipts: Receipts | None = None
    findings: tuple[FindingStatus, ...] = ()  # a reader with no key gets them unverified
    notes: tuple[str, ...] = ()  # the reviewers', the newest first
    # Why what the comment held does not count.
    doubt: str | None = None

    UNSTORED: ClassVar = ("doubt", "findings")


def read_summary(text: str | None, seal: Seal | None = None) -> Summary:
    """Read the text that follows the marker. What is missing or damaged counts as nothing."""
    if text is None:
        return Summary()
    try:
        hidden = reveal(
            "summary", text.lstrip()[: MAX_SUMMARY_BYTES + MAX_RECEIPTS_BYTES + 2], seal
        )
        return _decode(hidden, seal)
    except UserError:
        return Summary(doubt="the comment's hidden state is damaged")


def _decode(hidden: Hidden, seal: Seal | None) -> Summary:
    if seal and not hidden.is_verified:
        return Summary(doubt="the comment's hidden state is not signed with this `state-key`")
    data = dict(hidden.data)
    rows, receipts = data.pop("runs", None), data.pop("receipts", None)
    findings = unpack_statuses(data.pop("findings", None))
    summary = replace(decode(Summary, data), runs=_runs_in(rows), findings=findings, doubt=None)
    if hidden.has_signature and not seal:
        doubt = "the comment's hidden state is signed, and this step has no `state-key`"
        return replace(summary, doubt=doubt)
    if receipts is None:
        return summary
    try:
        return replace(summary, receipts=decode(Receipts, receipts))
    except UserError:
        return replace(summary, doubt="the comment's receipts are damaged")


def _runs_in(rows: Any) -> tuple[Run, ...]:
    """Return the runs in those rows that are not damaged."""
    if not isinstance(rows, list):
        return ()
    runs = []
    for row in rows:
        with suppress(UserError, TypeError):
            runs.append(decode(Run, dict(zip(_COLUMNS, row, strict=False))))
    return tuple(runs)


def summary_line(summary: Summary, seal: Seal | None = None, room: int | None = None) -> str:
    """Return one HTML comment and a line feed. Receipts get what is left of `room` bytes."""
    summary = _fitted(summary)
    left = MAX_RECEIPTS_BYTES
    if room is not None:
        left = min(left, room - _size_of_rows(summary))
    left -= len(pack_statuses(summary.findings))
    while summary.notes and len(hidden_json(summary.notes)) > min(left, _NOTES_BYTES):
        summary = replace(summary, notes=summary.notes[:-1])
    if summary.receipts and summary.receipts.readings is not None:
        left -= len(hidden_json(summary.notes))
        summary = replace(summary, receipts=trimmed(summary.receipts, left))
    return _encode(summary, seal)


def with_plan(summary: Summary, plan: Plan, run: WorkflowRun) -> Summary:
    """Carry the rows and the receipts forward to a comment that now shows this plan."""
    failed = summary.failed if summary.head == plan.head else None
    return replace(summary, head=plan.head or "", run=run.id, failed=failed)


def with_statuses(summary: Summary, statuses: Sequence[FindingStatus], is_latest: bool) -> Summary:
    """Add what became of the findings. An older commit's audit adds only those that it raised."""
    ordered = (*summary.findings, *statuses) if is_latest else (*statuses, *summary.findings)
    by_id = {status.id: status for status in ordered}
    kept = sorted(by_id.values(), key=lambda one: (one.outcome is not None, rank(one.severity)))
    return replace(summary, findings=tuple(kept))


def is_outdated(summary: Summary, head: str | None, run: WorkflowRun) -> bool:
    """Return whether the comment shows another commit, planned no earlier than this run."""
    return bool(summary.head) and summary.head != head and summary.run >= run.id


def with_audit(summary: Summary, plan: Plan, audit: Audit, run: WorkflowRun) -> Summary:
    """Add an audit that speaks for the comment's commit, unless that is a newer one."""
    if is_outdated(summary, audit.head, run):
        return with_older_audit(summary, plan, audit, run)
    failed = tuple(gate.name for gate in audit.gates if gate.state == "failed")
    receipts = audit.receipts or summary.receipts
    summary = replace(with_plan(summary, plan, run), failed=failed, receipts=receipts)
    return _with_rows(summary, plan, audit, run)


def with_older_audit(summary: Summary, plan: Plan, audit: Audit, run: WorkflowRun) -> Summary:
    """Add an older commit's audit. It was paid for, and its receipts serve for now."""
    has_newer = is_outdated(summary, audit.head, run) and summary.failed is not None
    if audit.receipts and not (has_newer and summary.receipts):
        summary = replace(summary, receipts=audit.receipts)
    return _with_rows(summary, plan, audit, run)


def _with_rows(summary: Summary, plan: Plan, audit: Audit, run: WorkflowRun) -> Summary:
    rows = list(summary.runs)
    # Rows that the plan already knew of are earlier reviews, even in the same workflow run.
    settled = min(len(rows), max(0, plan.spent.runs - summary.folded.runs))
    folded = set(re.findall("." * _KEY_CHARS, summary.folded_keys))
    for brief in audit.briefs:
        if not brief.records:
            continue
        row = run_of(plan, brief, run)
        # Re-running failed jobs raises the attempt, and brings the other jobs' audits again.
        of_other_attempts = {_key(other) for other in rows if other.attempt != row.attempt}
        if _key(row) not in folded | of_other_attempts:
            others = [other for other in rows[settled:] if _place(other) != _place(row)]
            rows[settled:] = [*others, row]
    return _fitted(replace(summary, runs=tuple(rows)))


def run_of(plan: Plan, audited: BriefAudit, run: WorkflowRun) -> Run:
    """Return an audited brief as a row. The comment has little room, so small teams are summed."""
    row = run_from(audited, Planned.of(plan, audited.id), plan.head)
    teams, others = row.teams[:MAX_TEAMS_IN_A_ROW], row.teams[MAX_TEAMS_IN_A_ROW:]
    if others:
        teams += ((OTHER_TEAMS, sum(lines for _, lines in others)),)
    return replace(row, run=run.id, attempt=run.attempt, at=run.at, teams=teams, outcomes=())


def running_total(summary: Summary) -> RunningTotal:
    return sum(map(_total, summary.runs), summary.folded)


def _place(row: Run) -> tuple[object, ...]:
    """Return what two audits of one brief share, of which the later replaces the earlier."""
    return row.run, row.attempt, row.brief, row.head


def _key(row: Run) -> str:
    return hashlib.sha256(ascii((row.run, row.brief, row.record)).encode()).hexdigest()[:_KEY_CHARS]


def _total(row: Run) -> RunningTotal:
    return RunningTotal.of_run(row.cost_usd, row.likely_usd)


def _fitted(summary: Summary) -> Summary:
    """Fold the oldest rows into a sum until the rest fit."""
    keys = re.sub("[^0-9a-f]", "", summary.folded_keys)[-_KEY_CHARS * _REMEMBERED :]
    summary = replace(summary, head=summary.head[:64], run=summary.run % 10**18, folded_keys=keys)
    if summary.failed:
        summary = replace(summary, failed=tuple(name[:20] for name in summary.failed[:_MOST_GATES]))
    if summary.receipts and len(summary.receipts.findings or ()) > _MOST_FINDINGS:
        summary = replace(summary, receipts=None)
    if receipts := summary.receipts:
        tallies = tuple(replace(each, head=each.head[:64]) for each in receipts.tallies[-2:])
        receipts = replace(receipts, head=receipts.head[:64], tallies=tallies)
        summary = replace(summary, receipts=receipts)
    while summary.runs and _size_of_rows(summary) > MAX_SUMMARY_BYTES:
        oldest, *rest = summary.runs
        keys = (summary.folded_keys + _key(oldest))[-_KEY_CHARS * _REMEMBERED :]
        folded = summary.folded + _total(oldest)
        summary = replace(summary, runs=tuple(rest), folded=folded, folded_keys=keys)
    return summary


def _size_of_rows(summary: Summary) -> int:
    """Return the line's size without findings, notes, and receipts' keys, ids and definitions."""
    bare = summary.receipts and replace(
        summary.receipts, readings=None, definitions={}, findings=()
    )
    rows = replace(summary, receipts=bare, findings=(), notes=())
    return len(_encode(rows, None)) + _SIGNATURE_BYTES


def _encode(summary: Summary, seal: Seal | None) -> str:
    rows = [to_data([getattr(run, column) for column in _COLUMNS]) for run in summary.runs]
    data = {"schema": SCHEMA, **to_data(replace(summary, runs=())), "runs": rows}
    if summary.findings:
        data["findings"] = pack_statuses(summary.findings)
    return hide("summary", data, seal)
