"""Judging and counting the changed files."""

from collections.abc import Container, Iterator, Mapping, Sequence

from reviewbot.budget.guard import should_delegate
from reviewbot.classify.verdict import Verdict
from reviewbot.model.change import FileDiff
from reviewbot.model.plan import FileChange, Omission
from reviewbot.tokens import TokenCounter


def count_files(
    files: Sequence[FileDiff], verdicts: Mapping[str, Verdict], counter: TokenCounter
) -> tuple[FileChange, ...]:
    """Files outside the total are not tokenized: a lock file can outweigh all the rest."""
    counted = [file for file in files if verdicts[file.path].counted]
    texts = (text for file in counted for text in (file.text or "", _diff_text(file)))
    counts = iter(counter.count_many(texts))
    tokens = {file.path: (next(counts), next(counts)) for file in counted}
    return tuple(_record(f, verdicts[f.path], *tokens.get(f.path, (0, 0))) for f in files)


def unassigned(
    files: Sequence[FileDiff], verdicts: Mapping[str, Verdict], assigned: Container[str]
) -> Iterator[Omission]:
    """Disclose the files that go to no reviewer, secrets first."""
    for file in sorted(files, key=lambda file: verdicts[file.path].kind != "secret"):
        verdict = verdicts[file.path]
        lines = file.lines
        if verdict.kind == "secret":
            yield Omission(file.path, "withheld", verdict.reason, None, lines, file.changed)
        elif not verdict.counted:
            yield Omission(file.path, "excluded", verdict.reason, None, lines, file.changed)
        elif lines and file.path not in assigned:
            yield Omission(file.path, "excluded", "no reviewer reads it", None, lines, file.changed)


def _diff_text(file: FileDiff) -> str:
    """Return the hunks as git prints them."""
    parts = []
    for hunk in file.hunks:
        signs = hunk.signs
        old = _side(hunk.old_start, len(signs) - signs.count("+"))
        new = _side(hunk.new_start, len(signs) - signs.count("-"))
        parts += [f"@@ -{old} +{new} @@ {hunk.section}".rstrip(), *hunk.lines]
    return "\n".join([*parts, ""])


def _side(start: int, length: int) -> str:
    return str(start) if length == 1 else f"{start - (length == 0)},{length}"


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
