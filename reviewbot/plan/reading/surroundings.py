"""The unchanged lines that an edit needs round it: more for a large edit than for a small one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile

from reviewbot.change.classify.names import SOURCE_SUFFIXES, suffix
from reviewbot.code.outline import Definition, definitions
from reviewbot.code.source import Source
from reviewbot.model.change import DiffLine, FileDiff
from reviewbot.util.ranges import Span, Spans, merge

_LINES_FOR_ANY_EDIT = 30
_LINES_A_CHANGED_LINE = 2
_MOST_LINES = 200
_NEARBY_LINES = 6
_IN_ANY_HUNK = 3
_MOST_OPENERS = 12
_MOST_SIGNATURE_LINES = 8
_OTHER_DEFINITION_CHARS = 3000


class ChangedPlaces:
    """Where a file's changes stand among its lines at head."""

    def __init__(self, lines: Iterable[DiffLine]) -> None:
        self.places = sorted(_place_of(line) for line in lines if line.is_changed)

    def within(self, first: int, last: int) -> Sequence[float]:
        return self.places[bisect_left(self.places, first) : bisect_right(self.places, last)]


def _place_of(line: DiffLine) -> float:
    if line.is_removed:
        return line.new - 0.5  # between the two lines that remain
    return line.new


def surroundings(file: FileDiff) -> Spans:
    """Return the definition round each change if it is in proportion, else its nearest blocks."""
    source, changes = Source(file.path, file.text or ""), ChangedPlaces(file.diff_lines())
    is_code = suffix(file.path) in SOURCE_SUFFIXES
    innermost: dict[float, Definition] = {}
    for one in definitions(file.path, source.text) or ():
        innermost |= dict.fromkeys(changes.within(one.start, one.end), one)
    spans: list[Span] = []
    covered = 0
    for place in changes.places:
        if place <= covered:
            continue
        item = innermost.get(place)
        if item and _is_shown_whole(item, source, changes):
            spans.append((item.start, item.end))
            if item.kind == "function":
                covered = item.end
        elif is_code and int(place) > covered:
            found = list(_blocks(source, int(place), changes))
            spans += found
            covered = max((end for _, end in found), default=covered)
    return merge(spans)


def _is_shown_whole(item: Definition, source: Source, changes: ChangedPlaces) -> bool:
    if not _is_in_proportion(item.line, item.end, changes):
        return False
    size = sum(map(len, source.lines[item.start - 1 : item.end]))
    return item.kind == "function" or size <= _OTHER_DEFINITION_CHARS


def _is_in_proportion(first: int, last: int, changes: ChangedPlaces) -> bool:
    changed = len(changes.within(first, last))
    allowed = min(_LINES_FOR_ANY_EDIT + _LINES_A_CHANGED_LINE * changed, _MOST_LINES + changed)
    return last - first < allowed


def _blocks(source: Source, number: int, changes: ChangedPlaces) -> Iterator[Span]:
    """Yield the largest block round a line that is in proportion, and the lines that open the rest.

    Those are the conditions, loops and locks that the line runs under, up to its function.
    """
    blocks = list(dropwhile(lambda block: not block.is_function, source.blocks_around(number)))
    if not blocks or blocks[0].end - blocks[0].line <= _IN_ANY_HUNK:
        return
    function = blocks[0]
    for block in (function, *blocks[1:][-_MOST_OPENERS:]):
        if _is_in_proportion(block.line, block.end, changes):
            yield block.line, block.end
        else:
            yield block.line, min(block.head_end, block.line + _MOST_SIGNATURE_LINES - 1)
    yield max(function.line, number - _NEARBY_LINES), min(function.end, number + _NEARBY_LINES)
