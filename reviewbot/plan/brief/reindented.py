"""The real edits in a block that was re-indented, where a diff marks every line."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from msgspec import Struct

from reviewbot.model.change import DiffLine, FileDiff
from reviewbot.util.ranges import spans_of

_FEWEST_LINES = 10  # in a smaller block the edit is plain to see
_MOST_HUNK_LINES = 2_000  # the comparison takes their square


class Reindented(Struct, frozen=True):
    """A hunk, and the lines that differ in it when indentation is set aside."""

    path: str
    start: int
    end: int
    added: str  # as in "3, 7-9"
    removed: str


def reindented_blocks(files: Iterable[FileDiff]) -> Iterator[Reindented]:
    for file in files:
        for hunk in file.hunks:
            fewest = min(hunk.signs.count("+"), hunk.signs.count("-"))
            if fewest < _FEWEST_LINES or len(hunk.signs) > _MOST_HUNK_LINES:
                continue
            lines = [line for line in hunk.numbered() if line.text.strip()]
            if block := _block(file.path, lines):
                yield block


def _block(path: str, lines: list[DiffLine]) -> Reindented | None:
    old = [line for line in lines if not line.is_added]
    new = [line for line in lines if not line.is_removed]
    matcher = SequenceMatcher(None, _stripped(old), _stripped(new), autojunk=False)
    added, removed, shifted = [], [], 0
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        before, after = old[old_start:old_end], new[new_start:new_end]
        if kind == "equal":
            shifted += sum(one.text != other.text for one, other in zip(before, after, strict=True))
        else:
            removed += [line.old for line in before if line.is_changed]
            added += [line.new for line in after if line.is_changed]
    if shifted < max(_FEWEST_LINES, len(added)):  # a rewrite is no plainer for a list of its lines
        return None
    return Reindented(path, new[0].new, new[-1].new, _listed(added), _listed(removed))


def _stripped(lines: list[DiffLine]) -> list[str]:
    return [line.text.strip() for line in lines]


def _listed(numbers: list[int]) -> str:
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in spans_of(numbers))
