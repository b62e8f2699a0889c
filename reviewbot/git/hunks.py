"""Hunks from unified diff text, with unidiff, a file at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from reviewbot.model.change import FileDiff, Hunk
from reviewbot.model.errors import UserError
from reviewbot.model.ranges import Ranges, merge

_MAIL_RULES = ("-- ", "--", "---")


def read_hunks(lines: Sequence[str], first_line: int = 1) -> tuple[Hunk, ...]:
    """Parse one file's lines from its first `@@`. Text after the last hunk is passed over."""
    starts = [n for n, line in enumerate(lines) if line.startswith("@@ -")]
    spans = zip(starts, [*starts[1:], len(lines)], strict=False)
    return tuple(_read_hunk(lines[start:end], first_line + start) for start, end in spans)


def _read_hunk(lines: Sequence[str], first_line: int) -> Hunk:
    # unidiff misreads odd names, so it is shown none. It checks the counts; the text is at hand.
    end = next((n for n, line in enumerate(lines) if n and line[:1] not in " +-\\"), len(lines))
    try:
        (parsed,) = PatchSet(["--- a\n", "+++ b\n", *lines[:end]], metadata_only=True)[0]
    except (UnidiffParseError, ValueError) as error:
        raise _damaged(first_line, first_line + end - 1, str(error)) from None
    body = [line or " " for line in lines[1:end] if line[:1] != "\\"]
    length = parsed.source_length + parsed.added
    if any(line[0] in "+-" and line not in _MAIL_RULES for line in body[length : length + 1]):
        raise _damaged(first_line, first_line + length + 1, "longer")
    return Hunk(
        old_start=parsed.source_start + (parsed.source_length == 0),
        new_start=parsed.target_start + (parsed.target_length == 0),
        section=parsed.section_header.strip(),
        lines=tuple(body[:length]),
    )


def _damaged(hunk_line: int, line: int, cause: str) -> UserError:
    if "shorter" in cause:
        return UserError(f"line {line}: the hunk that starts at line {hunk_line} is cut short")
    return UserError(f"line {hunk_line}: the hunk's lines do not match the counts in its header")


def with_hunks(file: FileDiff, hunks: tuple[Hunk, ...]) -> FileDiff:
    """Return the file with these hunks, and the changed lines that they hold."""
    changed = Ranges(merge(_runs(hunks, "-")), merge(_runs(hunks, "+")))
    removed = len(Ranges(old=changed.old))
    return replace(
        file, hunks=hunks, changed=changed, added=len(changed) - removed, removed=removed
    )


def _runs(hunks: Sequence[Hunk], sign: str) -> Iterator[tuple[int, int]]:
    other = "+" if sign == "-" else "-"
    for hunk in hunks:
        number = hunk.old_start if sign == "-" else hunk.new_start
        signs = "".join([line[0] for line in hunk.lines]).replace(other, "")
        for run in signs.split(" "):
            if run:
                yield number, number + len(run) - 1
            number += len(run) + 1
