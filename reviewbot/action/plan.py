"""`command: plan`."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from reviewbot.action import runner
from reviewbot.action.findings import show_outcomes
from reviewbot.action.outputs import plan_outputs
from reviewbot.action.publish import (
    annotations_for,
    check_state,
    head_has_moved,
    post_check,
    post_comment,
)
from reviewbot.action.step import Step
from reviewbot.action.store import PullRequestStore
from reviewbot.audit.view.comment import render_audit_comment
from reviewbot.budget.gates import COMPLETE_SHARE, any_failed, gate
from reviewbot.change.git.process import GitError
from reviewbot.comment.compose import render_comment, render_summary
from reviewbot.comment.conclusion import conclusion, needs_attention
from reviewbot.findings.gate import severity_gates
from reviewbot.forge.errors import ForgeError
from reviewbot.forge.protocol import MAX_CHECK_BYTES, CheckState
from reviewbot.model.audit import Audit
from reviewbot.model.findings import FINDINGS_SCHEMA, Findings
from reviewbot.model.notes import Note
from reviewbot.model.plan import Plan
from reviewbot.plan.notes import warnings_first
from reviewbot.plan.output import write_plan
from reviewbot.review.planning import plan_change
from reviewbot.state.codec import reveal
from reviewbot.state.posted_findings import Posts
from reviewbot.state.summary import Summary, running_total, with_audit, with_plan, with_statuses
from reviewbot.util.errors import UserError
from reviewbot.util.limits import MAX_BRIEFS

Result = TypeVar("Result")

_AUDIT_GATES = ("complete", "min_read", "min_reviewed", "severity")
_SPARED = ("carried", "folded")
_RETRY_WITHIN_SECONDS = 10  # a fetch that was refused may work again; one that stalled will not


def run(step: Step) -> int:
    store = PullRequestStore(step)
    # A dismissal is judged on the review that was, so receipts are kept for it under any profile.
    make = partial(plan_change, resume=step.is_dismissal, track=step.seal is not None)
    plan = with_one_retry(lambda: make(step.request, store, max_briefs=MAX_BRIEFS))
    if step.refusal:
        plan = without_review(plan, step.refusal)
    elif step.change.is_queued and plan.settings.spend.month is not None:
        plan = without_review(plan, "`spend.month` could not count one in a merge queue.")
    standing = check_before_rewording(step)
    if standing == "neutral":
        return publish_plan(step, plan, store)
    _report(step, replace(plan, should_review=False))
    runner.log(f"Only the title or description changed, so the check stands: {standing}.")
    return 1 if standing == "failure" else 0


def publish_plan(step: Step, plan: Plan, store: PullRequestStore) -> int:
    """Write and post a plan, and return the exit code."""
    # What needs no network comes first, so that it arrives whatever the forge does.
    _report(step, plan)
    if store.doubt and plan.settings.spend.pull_request is not None:
        runner.annotate("warning", f"Earlier spend may be missing from the cap: {store.doubt}.")
    shown = _post(step, plan, store.posts)
    if audits_gates := shown.gates[len(plan.gates) :]:
        runner.log_findings("The audit's gates, as they stand:", (), audits_gates)
    # An earlier audit's failure must not stop the review that is to replace it.
    return 1 if any_failed(plan.gates if plan.should_review else shown.gates) else 0


def without_review(plan: Plan, why: str) -> Plan:
    if not plan.should_review:
        return plan
    note = Note("note", "skipped", f"No review is asked for: {why}")
    return replace(plan, should_review=False, notes=warnings_first((note, *plan.notes)))


def with_one_retry(
    work: Callable[[], Result], is_free: Callable[[], bool] = lambda: True
) -> Result:
    """Try again if a fetch fails early, and while no money has been spent."""
    started = time.monotonic()
    try:
        return work()
    except GitError as error:
        if time.monotonic() - started > _RETRY_WITHIN_SECONDS or not is_free():
            raise
        runner.log(f"Trying once more: {error}")
        return work()


def _report(step: Step, plan: Plan) -> None:
    write_plan(plan, step.inputs.out)
    runner.set_outputs(plan_outputs(plan, step.inputs.out))
    if not (step.is_direct and plan.should_review):  # or else the review's own summary follows
        runner.add_summary(render_summary(plan, limit=runner.MAX_SUMMARY_BYTES))
    runner.log_findings(conclusion(plan), plan.notes, plan.gates)


def check_before_rewording(step: Step) -> CheckState:
    """Return the commit's check if the event only rewords the pull request, or else neutral.

    A workflow cannot just skip its jobs for such an event, since a skipped job passes for green.
    """
    if step.change.is_rewording and step.inputs.check:
        with suppress(ForgeError):
            return step.forge.check_state(step.check_name, step.change.head)
    return "neutral"


def _post(step: Step, plan: Plan, posts: Posts | None) -> Plan:
    """Post the comment and the check. Return the plan with the audit's gates that they show."""
    audit = _audit_if_none_follows(step, plan, posts)
    shown, is_audited = _with_audits_gates(plan, audit, None), False
    statuses = show_outcomes(step, posts, plan) if posts and not plan.briefs else []

    def revise(summary: Summary, previous: str | None) -> tuple[Summary, str] | None:
        nonlocal shown, is_audited
        is_audited = summary.head == plan.head and summary.failed is not None
        # That an audit passed is believed only if it is signed.
        if summary.head == plan.head and (summary.failed or step.seal):
            shown = _with_audits_gates(plan, audit, _still_failed(step, plan, summary.failed))
        if step.is_direct and not (step.seal or plan.should_review) and _is_signed(previous):
            runner.log("The comment is kept: with no key, its receipts and spend would be lost.")
            return None
        if head_has_moved(step, plan.head):
            runner.log("The pull request has a newer commit, whose run will write the comment.")
            return None
        if summary.head != plan.head:  # else a new run's number alone would cause an edit
            summary = with_plan(summary, plan, step.this_run())
        if audit and not plan.briefs:
            summary = with_audit(summary, plan, audit, replace(step.this_run(), id=summary.run))
        summary = with_statuses(summary, statuses, True)
        spent = running_total(summary)
        if audit and not plan.briefs:  # the earlier reviews still speak for the change
            earlier = plan.open_findings + plan.ended_findings
            findings = Findings(FINDINGS_SCHEMA, plan.head, earlier, earlier_notes=summary.notes)
            return summary, render_audit_comment(plan, audit, findings, spent=spent)
        return summary, render_comment(shown, spent=spent.cost_usd, earlier_notes=summary.notes)

    post_comment(step, revise, attention=needs_attention(shown))
    _post_check(step, shown, is_audited)
    return shown


def _is_signed(comment: str | None) -> bool:
    with suppress(UserError):
        return reveal("summary", comment or "", None).has_signature
    return False


def _post_check(step: Step, plan: Plan, is_audited: bool) -> None:
    is_left_to_review = bool(plan.briefs) or not plan.coverage
    if is_left_to_review and step.is_dismissal:
        is_left_to_review = not _was_reviewed(step, plan, is_audited)
    is_reviewed = not (is_left_to_review and (plan.settings.gates.complete or step.is_direct))
    state, title = check_state(plan.gates, is_reviewed=is_reviewed), conclusion(plan)
    if state == "neutral" and plan.should_review:
        title = f"Not reviewed yet. {title}"
    elif state == "neutral" and step.is_direct:
        why = (note.message for note in plan.notes if note.code in ("skipped", "cap_reached"))
        title = f"Not reviewed. {next(why, title)}"
    details = render_summary(plan, limit=MAX_CHECK_BYTES)
    post_check(step, title, details, annotations_for(plan.unopened), state=state)


def _was_reviewed(step: Step, plan: Plan, is_audited: bool) -> bool:
    """Return whether the commit had a complete review, though its receipts leave some lines."""
    lines = sum(file.lines for file in plan.files if file.counted)
    spared = sum(item.lines for item in plan.unopened if item.category in _SPARED)
    if is_audited and spared and spared >= COMPLETE_SHARE * lines:
        return True
    with suppress(ForgeError):
        return step.forge.check_state(step.check_name, step.change.head) == "success"
    return False


def _audit_if_none_follows(step: Step, plan: Plan, posts: Posts | None) -> Audit | None:
    """Return the audit to show where earlier pushes leave nothing to read, or a cap is reached."""
    if plan.briefs:
        is_last_word = any(note.code == "cap_reached" for note in plan.notes)
    else:
        is_spared = any(omission.category in _SPARED for omission in plan.unopened)
        is_last_word = is_spared or plan.backlog is not None
    if not is_last_word:
        return None
    from reviewbot.action.audit import audit_without_review  # slow to import

    return audit_without_review(step, plan, posts)


def _with_audits_gates(plan: Plan, audit: Audit | None, failed: Sequence[str] | None) -> Plan:
    """Return the plan with the audit's gates after its own.

    `failed` names those that an earlier audit of this commit failed, if there was one.
    """
    if audit and (failed is None or not plan.briefs):
        judged = tuple(outcome for outcome in audit.gates if outcome.state != "skipped")
        return replace(plan, gates=plan.gates + judged)
    gates = list(plan.gates)
    for name in failed or ():
        if name in _AUDIT_GATES and getattr(plan.settings.gates, name):
            finding = f"This commit's audit failed `gates.{name}`."
            fix = "That stands until another audit replaces it."
            gates.append(gate(name, False, finding, fix, plan.settings, plan.labels))
    return replace(plan, gates=tuple(gates))


def _still_failed(step: Step, plan: Plan, failed: Sequence[str] | None) -> Sequence[str] | None:
    """Return the gates that this commit's audit failed, less one that dismissals have met."""
    if not (failed and step.is_dismissal and plan.ended_findings):
        return failed
    if any_failed(severity_gates(plan, plan.settings, plan.open_findings, (), ())):
        return failed
    return [name for name in failed if name != "severity"]
