"""A whole review: plan, have the briefs answered, audit, and follow up once on what went unread."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from reviewbot.budget.gates import any_failed
from reviewbot.findings.gather import Checkout
from reviewbot.inputs.request import Request
from reviewbot.model.plan import Plan
from reviewbot.plan.output import write_plan
from reviewbot.review.auditing import Audited, Reviewed, audit_records
from reviewbot.review.planning import plan_change, with_kept_work
from reviewbot.reviewers.protocol import Answers, Reviewer
from reviewbot.state.earlier import StateStore
from reviewbot.state.files import FINDINGS_FILE
from reviewbot.state.folder import FolderStore, RunFolder, locked
from reviewbot.state.reviewer_notes import with_earlier_notes


class Review(Struct, frozen=True):
    """What to review, who reviews it, and where state and results are kept."""

    request: Request
    reviewer: Reviewer
    store: StateStore
    folder: RunFolder
    announce: Callable[[Plan, bool], None]  # before money is spent; true for the follow-up
    resume: bool = False  # take the stored receipts, whatever the profile
    secrets: tuple[str, ...] = ()  # values that no finding may quote


class Round(Struct, frozen=True):
    """One pass of the reviewer over a plan's briefs."""

    answers: Answers
    audited: Audited  # for a caller that merges the findings with others
    reviewed: Reviewed
    folder: Path


class RunResult(Struct, frozen=True):
    plan: Plan  # the first
    rounds: tuple[Round, ...] = ()  # none if no review was started; the last speaks for the change

    @property
    def reviews(self) -> list[Reviewed]:
        return [one.reviewed for one in self.rounds]

    @property
    def came_to_nothing(self) -> bool:
        """Return whether the reviewer was run, and showed neither a line read nor an answer."""
        for one in self.reviews:
            if one.audit.lines_read or one.findings.reported or one.findings.answers:
                return False
        return any(one.plan.briefs for one in self.reviews)


def run_review(review: Review) -> RunResult:
    """Return what came of the review. Its folder ends with the last round's files."""
    request = review.request
    if request.remote:  # there may be no checkout, and the store is not the folder
        with locked(review.folder.path):
            return _plan_and_review(review)
    with review.folder.opened(request.repo, request.revisions, request.patch):
        request = with_kept_work(request, review.folder.path, keep=True)
        return _plan_and_review(replace(review, request=request))


def _plan_and_review(review: Review) -> RunResult:
    folder = review.folder
    plan = plan_change(review.request, review.store, resume=review.resume, track=True)
    folder.clear()
    write_plan(plan, folder.path)
    is_declined = bool(plan.briefs) and not plan.should_review
    if is_declined or not plan.files or any_failed(plan.gates):
        return RunResult(plan)

    review.announce(plan, False)
    first = _run_round(review, plan)
    follow_up = _plan_follow_up(review, first)
    if follow_up is None:
        return RunResult(plan, (first,))

    review.announce(follow_up, True)
    folder.set_round_aside()
    write_plan(follow_up, folder.path)
    # As a record, the first round's findings stay new, and merge with the follow-up's.
    second = _run_round(review, follow_up, folder.first_round / FINDINGS_FILE)
    return RunResult(plan, (replace(first, folder=folder.first_round), second))


def _run_round(review: Review, plan: Plan, *more_records: Path) -> Round:
    out, request = review.folder.path, review.request
    review.folder.start_round()
    answers = review.reviewer.answer(plan, out)
    checkout = Checkout(request.repo, request.remote, plan_folder=out)
    endings = {failure.brief: failure.cause for failure in answers.failures}
    endings |= dict.fromkeys(answers.unstarted, f"was not started. {answers.why_unstarted}")
    records = [*answers.records, *map(str, more_records)]
    audited = audit_records(plan, records, checkout, secrets=review.secrets, endings=endings)
    reviewed = audited.with_findings()
    findings = with_earlier_notes(reviewed.findings, plan, review.folder.reviewer_notes())
    reviewed = replace(reviewed, findings=findings)
    reviewed.write(out)
    review.folder.log(reviewed.audit)
    return Round(answers, audited, reviewed, out)


def _plan_follow_up(review: Review, first: Round) -> Plan | None:
    """Return a plan of what the first round left unread, if that is worth a second."""
    is_from_stdin = str(review.request.patch) == "-"  # which cannot be read twice
    was_stopped = bool(first.answers.unstarted or first.answers.signal)
    if is_from_stdin or was_stopped or not _left_lines_unread(first.reviewed):
        return None
    if first.reviewed.plan.settings.is_direct:  # a second round would pass its ceiling
        return None
    request, last_round = replace(review.request, again=False), FolderStore(first.folder)
    plan = plan_change(request, review.store, last_round=last_round, resume=True, track=True)
    if not plan.should_review:
        return None
    audit = first.reviewed.audit
    if not any(brief.failure for brief in audit.briefs):
        plan = replace(plan, first_round_read=audit.coverage)
    # Its briefs list the first round's findings, but those are not of an earlier push.
    return replace(plan, open_findings=first.reviewed.plan.open_findings)


def _left_lines_unread(reviewed: Reviewed) -> bool:
    """Return whether a record shows a gap. A run that shows nothing would only do so again."""
    files = (file for brief in reviewed.audit.briefs for file in brief.files)
    return any(file.lines and file.state in ("not_read", "partly_read") for file in files)
