"""`command: audit`."""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

from reviewbot.action import runner
from reviewbot.action.findings import post_findings, read_posts, update_threads
from reviewbot.action.outputs import audit_outputs
from reviewbot.action.publish import (
    annotations_for,
    check_state,
    head_has_moved,
    post_check,
    post_comment,
)
from reviewbot.action.step import Step
from reviewbot.audit.gates import completeness, with_completeness
from reviewbot.audit.view.comment import render_audit_comment, render_audit_summary
from reviewbot.audit.view.overview import verdict
from reviewbot.audit.view.words import audit_conclusion, audit_needs_attention
from reviewbot.budget.gates import COMPLETE_SHARE, any_failed
from reviewbot.comment.conclusion import needs_attention
from reviewbot.findings.gate import is_remembered
from reviewbot.findings.gather import Checkout, write_findings
from reviewbot.findings.view import words
from reviewbot.findings.view.markdown import render_findings
from reviewbot.forge.protocol import MAX_CHECK_BYTES
from reviewbot.model.audit import Audit
from reviewbot.model.findings import Findings, FindingStatus
from reviewbot.model.notes import Gate
from reviewbot.model.plan import Plan
from reviewbot.review.auditing import Audited, Reviewed, audit_records
from reviewbot.state.codec import visible_text
from reviewbot.state.files import read_plan_with_briefs
from reviewbot.state.posted_findings import Posts
from reviewbot.state.reviewer_notes import own_notes, standing_notes, with_earlier_notes
from reviewbot.state.summary import (
    Summary,
    is_outdated,
    running_total,
    with_audit,
    with_older_audit,
    with_statuses,
)

_NOT_STARTED = "was not started, as when a fork's run has no secrets"
_NO_REVIEW = Gate("complete", "skipped", "The step was given no `records`, so no review is judged.")


def run(step: Step) -> int:
    inputs = step.inputs
    audited = _audit(step, read_plan_with_briefs(inputs.plan), inputs.records, inputs.brief)
    if inputs.brief:
        _report(step, _without_gates(audited.with_findings()))
        return 0
    audit = publish_review(step, audited)
    return 1 if any_failed(audit.gates) else 0


def publish_review(step: Step, audited: Audited) -> Audit:
    """Write and post all that came of a review, and return its audit."""
    with_findings = cache(audited.with_findings)
    is_posting = step.inputs.findings != "never"
    posts = read_posts(step) if is_posting else Posts()
    reviewed = with_findings(posts.findings if posts else None)
    # What needs no more of the network comes first, so that it arrives whatever the forge does.
    _report(step, reviewed)
    _add_summary(step, reviewed)

    posts = posts or Posts()
    is_kept = is_remembered(reviewed.findings, posts.findings, is_posting)
    statuses: list[FindingStatus] = []
    if is_posting:
        least = reviewed.plan.settings.findings.inline
        posts = post_findings(step, posts, lambda earlier: with_findings(earlier).findings, least)
        as_posted = with_findings(posts.findings).findings
        is_kept = is_kept and not any(finding.state == "new" for finding in as_posted.findings)
        update_threads(step, posts, as_posted)
        statuses = posts.statuses_of(as_posted.findings)
        linked = tuple(map(posts.linked, reviewed.findings.findings))
        reviewed = replace(reviewed, findings=replace(reviewed.findings, findings=linked))
        write_findings(reviewed.findings, step.inputs.out)
    audit = reviewed.audit
    if not is_kept:  # the next push would skip these lines, and forget their findings
        audit = replace(audit, receipts=None)
    _post_comment(step, reviewed.plan, audit, reviewed.findings, statuses)
    _post_check(step, reviewed.plan, audit, reviewed.findings)
    return audit


def audit_without_review(step: Step, plan: Plan, posts: Posts | None) -> Audit:
    """Return the audit of a plan that gets no review, for its gates. Nothing is written."""
    audited = _audit(step, plan, (), None)
    return audited.with_findings(posts.findings if posts else None).audit


def _audit(step: Step, plan: Plan, records: tuple[str, ...], brief: str | None) -> Audited:
    checkout = Checkout(Path.cwd(), step.remote)
    # A matrix job is there only if its review began. The last job's `records` say whether any did.
    has_crashed = step.workflow.has_failed and not step.change.is_fork
    has_begun = bool(records or brief) or (has_crashed and step.inputs.command == "audit")
    unstarted = [] if has_begun else [each.id for each in plan.briefs]
    endings = dict.fromkeys(unstarted, _NOT_STARTED)
    audited = audit_records(plan, records, checkout, brief, step.secrets, endings)
    audit = replace(audited.audit, at=step.this_run().at)
    if unstarted:
        audit = with_completeness(audit, _NO_REVIEW)
    return replace(audited, audit=audit)


def _without_gates(reviewed: Reviewed) -> Reviewed:
    """Return one matrix job's share. The gates are about the whole plan."""
    audit, findings = replace(reviewed.audit, gates=()), replace(reviewed.findings, gates=())
    return Reviewed(reviewed.plan, audit, findings)


def _report(step: Step, reviewed: Reviewed) -> None:
    audit, findings = reviewed.audit, reviewed.findings
    reviewed.write(step.inputs.out)
    runner.set_outputs(audit_outputs(audit, findings, step.inputs.out))
    runner.log_findings(audit_conclusion(audit), audit.notes, audit.gates)
    if findings.reported or findings.findings:
        own_notes = [note for note in findings.notes if note not in audit.notes]
        runner.log_findings(words.conclusion(findings), own_notes, ())


def _add_summary(step: Step, reviewed: Reviewed) -> None:
    plan, audit, findings = reviewed.plan, reviewed.audit, reviewed.findings
    if step.inputs.findings == "never":  # the reviewer then posts its own answer
        findings = replace(findings, answers=())
    for answer in findings.answers:
        message = f"`{answer.brief}` gave no list of findings. The job summary has its answer."
        runner.annotate("warning", message)
    text = ""
    if findings.findings or findings.answers:
        text = "\n" + render_findings(replace(findings, gates=()), runner.MAX_SUMMARY_BYTES // 2)
    room = runner.MAX_SUMMARY_BYTES - len(text.encode(errors="backslashreplace"))
    runner.add_summary(render_audit_summary(plan, audit, findings, limit=room) + text)


def _post_comment(
    step: Step, plan: Plan, audit: Audit, findings: Findings, statuses: list[FindingStatus]
) -> None:
    run, may_quote = step.this_run(), step.inputs.findings != "never"

    def revise(summary: Summary, previous: str | None) -> tuple[Summary, str] | None:
        shows_this_plan = summary.head == plan.head
        # With no comment yet, a stale one is the only way to keep receipts for the next plan.
        is_first = previous is None and plan.tracking is not None
        if (
            shows_this_plan
            or is_first
            or not (is_outdated(summary, plan.head, run) or head_has_moved(step, plan.head))
        ):
            shown = with_earlier_notes(findings, plan, summary.notes)
            summary = replace(summary, notes=standing_notes(shown) if may_quote else ())
            added = with_audit(with_statuses(summary, statuses, True), plan, audit, run)
            spent = running_total(added)
            text = render_audit_comment(plan, audit, shown, spent=spent, may_quote=may_quote)
            return added, text
        runner.log("The pull request has a newer commit, so this review is kept but not shown.")
        if previous is None:
            return None
        if may_quote:
            notes = dict.fromkeys(summary.notes + own_notes(findings))
            summary = replace(summary, notes=tuple(notes))
        summary = with_statuses(summary, statuses, False)
        return with_older_audit(summary, plan, audit, run), visible_text(previous)

    spend = plan.settings.spend
    is_counted = spend.pull_request is not None or spend.month is not None  # from the comment
    is_needed = is_counted or bool(statuses)
    attention = is_needed or needs_attention(plan) or audit_needs_attention(audit)
    post_comment(step, revise, attention=attention)


def _post_check(step: Step, plan: Plan, audit: Audit, findings: Findings) -> None:
    """Post the audit's check.

    This takes the place of the plan's check, so it answers for the plan's gates too.
    """
    if plan.head == step.change.head:
        may_quote = step.inputs.findings != "never"
        details = render_audit_summary(
            plan, audit, findings, limit=MAX_CHECK_BYTES, may_quote=may_quote
        )
        annotations = annotations_for(audit.unopened + plan.unopened)
        is_reviewed = completeness(audit) != _NO_REVIEW and not _leaves_much_out(plan, audit)
        state = check_state(plan.gates + audit.gates, is_reviewed=is_reviewed)
        post_check(step, verdict(plan, audit, findings), details, annotations, state=state)


def _leaves_much_out(plan: Plan, audit: Audit) -> bool:
    """Return whether budgets kept so much from every reviewer that green would mislead."""
    if not plan.settings.gates.complete or audit.change is None:
        return False
    is_over_budget = any(omission.category == "over_budget" for omission in plan.unopened)
    return is_over_budget and audit.change.lines_read < COMPLETE_SHARE * audit.change.lines
