"""What a change does to a file's definitions, for a reviewer who does not read their bodies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviewbot.code.outline import Definition, definitions
from reviewbot.code.source import Source
from reviewbot.masking import mask
from reviewbot.model.change import FileDiff
from reviewbot.plan.reading.surroundings import ChangedPlaces
from reviewbot.util.text import numbered

_MOST_DOC_LINES = 20
_LONGEST_LINE = 300

_Named = dict[tuple[str, ...], list[Definition]]


def changed_signatures(file: FileDiff) -> list[str]:
    """Return rendered lines: each touched definition's signature, old and new, and its docs."""
    new_text, old_text = (mask(text or "", file.path) for text in (file.text, file.old_text))
    if file.status == "deleted":
        new_text, old_text = "", new_text
    outline = definitions(file.path, new_text)
    if outline is None:
        return []
    source, changes = Source(file.path, new_text), ChangedPlaces(file.diff_lines())
    before = definitions(file.path, old_text)
    new = _by_name(outline)
    old = new if before is None else _by_name(before)
    lines: list[str] = []
    for name, items in new.items():
        for item in items:
            is_new = item.signature not in _signatures(old.get(name, ()))
            if is_new or changes.within(item.start, item.end):
                lines += _docs_above(item, source, changes)
                if is_new:
                    lines += _removed(old.get(name, ()), items)
                lines.append(_signature(item, "+" if is_new else "*"))
                lines += _docstring(item, source, changes)
    gone = (line for name, items in old.items() for line in _removed(items, new.get(name, ())))
    return list(dict.fromkeys([*lines, *gone]))


def _by_name(outline: Sequence[Definition]) -> _Named:
    """Return the definitions by their own and their owners' names, less those in functions."""
    named: _Named = defaultdict(list)
    path: list[Definition] = []
    for item in outline:
        path[item.level :] = [item]
        if all(owner.kind != "function" for owner in path[:-1]):
            named[tuple(one.name for one in path)].append(item)
    return dict(named)


def _signatures(items: Sequence[Definition]) -> set[str]:
    return {item.signature for item in items}


def _removed(old: Sequence[Definition], new: Sequence[Definition]) -> list[str]:
    return [_signature(item, "-") for item in old if item.signature not in _signatures(new)]


def _signature(item: Definition, sign: str) -> str:
    return numbered(item.line, "  " * item.level + item.signature, sign)


def _docs_above(item: Definition, source: Source, changes: ChangedPlaces) -> list[str]:
    if item.kind == "class" and not changes.within(item.start, item.line):
        return []  # they do not matter for a change in one of its methods
    last = min(item.line - 1, item.start + _MOST_DOC_LINES - 1)
    return list(_lines(source, item.start, last, changes))


def _docstring(item: Definition, source: Source, changes: ChangedPlaces) -> list[str]:
    last = item.head_end + min(item.docstring_lines, _MOST_DOC_LINES)
    if item.kind == "class" and not changes.within(item.start, last):
        return []
    return list(_lines(source, item.head_end + 1, last, changes))


def _lines(source: Source, first: int, last: int, changes: ChangedPlaces) -> Iterator[str]:
    for number in range(first, last + 1):
        if line := source.line(number):
            sign = "+" if changes.within(number, number) else " "
            yield numbered(number, line[:_LONGEST_LINE], sign)
