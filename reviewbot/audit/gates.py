"""An audit's gates: on a complete review, and on the shares of the plan and the change read."""

from typing import NamedTuple

from msgspec.structs import replace

from reviewbot.audit.totals import files_of
from reviewbot.budget.gates import COMPLETE_SHARE, gate
from reviewbot.model.audit import Audit, ChangeAudit
from reviewbot.model.notes import Gate
from reviewbot.model.plan import Plan
from reviewbot.model.receipts import Backlog
from reviewbot.util.figures import percent
from reviewbot.util.text import plural

_RUN_AGAIN = "Run the review again, with more turns if it ran out, and pass all of its records."
_HAND_OVER_MORE = "Raise the budgets or `max_shards`, or split the pull request."
_FROM_THE_START = "Plan without `since`."
_NO_EVIDENCE = "No record shows what was read"


class _ShareRead(NamedTuple):
    share: float
    in_words: str
    fix: str


def gates(plan: Plan, audit: Audit) -> tuple[Gate, ...]:
    settings = plan.settings
    found = []
    if settings.gates.complete and audit.briefs:
        found.append(_complete(plan, audit))
    judges = {"min_read": (settings.gates.min_read, _of_the_plan)}
    if len(audit.briefs) == len(plan.briefs):  # one of several cannot answer for the change
        judges["min_reviewed"] = (settings.gates.min_reviewed, _of_the_change)
    for name, (least, judge) in judges.items():
        if least is None:
            continue
        change = audit.change or ChangeAudit(0, 0, None)
        if not audit.briefs and not change.lines:
            found.append(Gate(name, "skipped", "The change has no lines to review."))
        else:
            share, shown, fix = judge(plan, audit, change)
            finding = f"{shown}; `gates.{name}` is {least * 100:g}%."
            found.append(gate(name, share >= least, finding, fix, settings, plan.labels))
    return tuple(found)


def completeness(audit: Audit) -> Gate | None:
    """Return the outcome of the gate `complete`, if it was judged."""
    return next((outcome for outcome in audit.gates if outcome.name == "complete"), None)


def with_completeness(audit: Audit, outcome: Gate) -> Audit:
    """Return the audit with another outcome of the gate `complete`, if it was judged."""
    gates = (outcome if each.name == "complete" else each for each in audit.gates)
    return replace(audit, gates=tuple(gates))


def _complete(plan: Plan, audit: Audit) -> Gate:
    """Return the gate on whether a model saw the plan's lines, and gave its verdict on them."""
    if failed := sum(bool(brief.failure) for brief in audit.briefs):
        briefs = f"{failed:,} of {plural(len(audit.briefs), 'review run')}"
        finding = f"{briefs} gave no list of findings, which fails `gates.complete`."
        fix = "Mend the cause, and run the review again."
        return gate("complete", False, finding, fix, plan.settings, plan.labels)
    share, shown, fix = _of_the_briefs(audit)
    if plan.first_round_read is not None and plan.first_round_read >= COMPLETE_SHARE:
        share = plan.first_round_read  # a follow-up on its last few lines cannot undo that
        shown = f"The first round's records show {percent(share)} of the plan read"
    finding = f"{shown}; `gates.complete` takes {percent(COMPLETE_SHARE)}."
    return gate("complete", share >= COMPLETE_SHARE, finding, fix, plan.settings, plan.labels)


def _of_earlier_pushes(backlog: Backlog) -> _ShareRead:
    shown = f"No record shows {plural(backlog.missed, 'planned line')} of earlier pushes read"
    return _ShareRead(1 - backlog.missed / max(1, backlog.lines), shown, _FROM_THE_START)


def _of_the_briefs(audit: Audit) -> _ShareRead:
    if not files_of(audit.briefs):
        return _ShareRead(1, "The plan asks only for verdicts", "")
    if audit.coverage is None:
        return _ShareRead(0, _NO_EVIDENCE, _RUN_AGAIN)
    shown = f"The records show {percent(audit.coverage)} of the plan read"
    return _ShareRead(audit.coverage, shown, _RUN_AGAIN)


def _of_the_plan(plan: Plan, audit: Audit, change: ChangeAudit) -> _ShareRead:
    if not audit.briefs:
        # All is well if earlier pushes covered the change, and not if none of it would fit.
        return _of_the_change(plan, audit, change)
    now = _of_the_briefs(audit)
    if plan.backlog:
        return min(now, _of_earlier_pushes(plan.backlog), key=lambda read: read.share)
    return now


def _of_the_change(plan: Plan, audit: Audit, change: ChangeAudit) -> _ShareRead:
    if not change.lines:  # the briefs hold only summaries, as of a lock file
        return _of_the_plan(plan, audit, change)
    if change.coverage is None:
        return _ShareRead(0, _NO_EVIDENCE, _RUN_AGAIN)
    fix = _HAND_OVER_MORE
    if audit.lines_read < audit.lines:
        fix = _RUN_AGAIN
    elif plan.backlog and plan.backlog.unread:
        fix = _FROM_THE_START
    shown = f"The records show {percent(change.coverage)} of the change read"
    return _ShareRead(change.coverage, shown, fix)
