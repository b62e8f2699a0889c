"""The rest of the edited functions, beyond what is in proportion to their edits."""

import sys
from collections.abc import Iterator, Sequence

from reviewbot.change.classify.names import suffix
from reviewbot.code.lines import without_comment
from reviewbot.code.outline import Definition, definitions
from reviewbot.code.source import Source
from reviewbot.model.change import FileDiff
from reviewbot.plan.reading.narrow import line_numbers
from reviewbot.plan.reading.render import Rendered
from reviewbot.plan.reading.rows import lines_at_head
from reviewbot.plan.reading.surroundings import ChangedPlaces
from reviewbot.util.ranges import Spans, merge, subtract

# Lines on each side of an edit, round by round. The last is for functions too long to finish.
_REACHES = (10, sys.maxsize, 20)
_CHARS_ROUND_THE_HUNKS = 10_500  # about 2,500 tokens, with the lines that are shown already
_LEAST_CHARS, _LEAST_SHARE = 1_000, 0.05  # of the excerpts, for a change that has spent those
_CHARS_FOR_A_NUMBER = 8  # it costs as much


def rest_of_functions(excerpts: Sequence[Rendered]) -> dict[str, Spans]:
    """Return more lines to show of each file: those near its edits, then whole functions.

    The cheapest function goes first, so that a long one does not cost the others theirs.
    """
    shown = {one.file.path: lines_at_head(one.rows) for one in excerpts}
    sources = {one.file.path: Source(one.file.path, one.file.text or "") for one in excerpts}
    edited = [(one.file.path, *found) for one in excerpts for found in _edited_functions(one.file)]
    more: dict[str, Spans] = {}

    def chars(path: str, spans: Spans) -> int:
        return sum(len(sources[path].line(n)) + _CHARS_FOR_A_NUMBER for n in line_numbers(spans))

    def price(offer: tuple[str, Spans]) -> int:
        path, spans = offer
        return chars(path, subtract(spans, shown[path]))

    spent = 0
    for file in (one.file for one in excerpts):
        spent += chars(file.path, subtract(shown[file.path], lines_at_head(file.diff_lines())))
    least = _LEAST_CHARS + int(_LEAST_SHARE * sum(len(one.text) for one in excerpts))
    spare = max(_CHARS_ROUND_THE_HUNKS - spent, least)
    for reach in _REACHES:
        offers = [
            (path, (span,))
            for path, function, places in edited
            for span in _near(places, reach, function)
        ]
        for path, spans in sorted(offers, key=price):
            if 0 < (cost := price((path, spans))) <= spare:
                spare -= cost
                shown[path] = merge(shown[path] + spans)
                more[path] = merge(more.get(path, ()) + spans)
    return more


def _edited_functions(file: FileDiff) -> Iterator[tuple[Definition, Sequence[float]]]:
    """Yield each function with the places where its code changes. A comment needs no more."""
    edits = (line for line in file.diff_lines() if line.is_changed)
    code = (line for line in edits if without_comment(line.text[:500], suffix(file.path)).strip())
    changes = ChangedPlaces(code)
    for one in definitions(file.path, file.text or "") or ():
        if one.kind == "function" and (places := changes.within(one.line, one.end)):
            yield one, places


def _near(places: Sequence[float], reach: int, function: Definition) -> Spans:
    return merge(
        (max(int(place) - reach, function.line), min(int(place) + reach, function.end))
        for place in places
    )
