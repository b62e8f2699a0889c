"""The first step: which files count, their tokens, and which reviewers they are for."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from reviewbot.budget.guard import should_delegate
from reviewbot.change.classify.change import judge_files
from reviewbot.change.classify.verdict import Verdict
from reviewbot.code.places import digest_of
from reviewbot.model.change import FileDiff
from reviewbot.model.links import LinkReport
from reviewbot.model.notes import Note
from reviewbot.model.plan import FileChange
from reviewbot.plan.brief.earlier import Question, questions_for
from reviewbot.plan.folding.folds import Folding
from reviewbot.plan.job import Job
from reviewbot.plan.links.change import price_change
from reviewbot.plan.reading.excerpts import Excerpts
from reviewbot.plan.reading.scope import assign
from reviewbot.util.text import unspelled

if TYPE_CHECKING:
    from reviewbot.plan.background.selection import Background


class Selection:
    """What every plan of one change shares, each part made once.

    So the settings of a cheaper plan must agree with the job's on who reads what.
    """

    def __init__(self, job: Job) -> None:
        self._job, change = job, job.change
        self.verdicts = judge_files(change, job.settings)
        self.scopes = assign(change.files, self.verdicts, job.settings)
        self.folding = Folding(change, self.verdicts)
        counted = [file for file in change.files if self.verdicts[file.path].counted]
        self.excerpts = Excerpts(counted, job.counter, self.folding.mechanical_lines)
        self.files = _count_files(change.files, self.verdicts, self.excerpts)
        self.diff_tokens = sum(file.diff_tokens for file in self.files)
        self.total_tokens = self.diff_tokens
        if job.settings.basis == "files":
            self.total_tokens = sum(file.tokens for file in self.files)

    @cached_property
    def links(self) -> tuple[LinkReport, tuple[Note, ...]]:
        job = self._job
        readable = [file for file in job.change.files if self.verdicts[file.path].readable]
        report, notes = price_change(job.change, readable, job.settings, job.counter)
        return report, tuple(notes)

    @cached_property
    def change_digest(self) -> str:
        return digest_of(self._job.change)

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        return questions_for(self._job, self.change_digest)

    @cached_property
    def background(self) -> "Background | None":
        if not self._job.change.trees:
            return None
        from reviewbot.plan.background.selection import Background

        return Background(self._job.change, self.verdicts, self._job.settings, self._job.counter)


def _count_files(
    files: Sequence[FileDiff], verdicts: Mapping[str, Verdict], excerpts: Excerpts
) -> tuple[FileChange, ...]:
    """Return each file's record, with its tokens."""
    texts = (_counted_text(file, verdicts[file.path]) for file in files)
    return tuple(
        _record(file, verdicts[file.path], tokens, excerpts.diff_tokens(file.path))
        for file, tokens in zip(files, excerpts.counter.count_many(texts), strict=True)
    )


def _counted_text(file: FileDiff, verdict: Verdict) -> str:
    """Return the whole file as an agent's own tools would show it."""
    if not verdict.counted:  # not worth tokenizing: a lock file can outweigh all the rest
        return ""
    if file.notebook:
        return file.notebook.source
    if file.spelled:
        return unspelled(file.text or "")
    return file.text or ""


def _record(file: FileDiff, verdict: Verdict, tokens: int, diff_tokens: int) -> FileChange:
    lines = (file.text or "").removesuffix("\n").count("\n") + 1
    return FileChange(
        path=file.path,
        old_path=file.old_path,
        status=file.status,
        kind=verdict.kind,
        counted=verdict.counted,
        tokens=tokens,
        diff_tokens=diff_tokens,
        added=file.added,
        removed=file.removed,
        risk=verdict.risk,
        rank_reason=verdict.reason if verdict.readable else "",
        delegate=verdict.readable and should_delegate(lines, file.size or 0),
    )
