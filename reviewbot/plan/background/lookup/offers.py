"""What to show of each definition and use, how much it is worth, and placing the best."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from reviewbot.code.lines import NAME
from reviewbot.code.outline.definition import Definition
from reviewbot.code.statements import whole_statements
from reviewbot.code.usage import Use
from reviewbot.plan.background.lookup.definitions import Found
from reviewbot.plan.background.lookup.dependants import Place
from reviewbot.plan.background.lookup.files import CodeFile
from reviewbot.plan.background.packing import Packer, Taken
from reviewbot.plan.background.snippet import Snippet, also_at, inside
from reviewbot.util.ranges import Span, intersect, subtract
from reviewbot.util.text import code_span

_BODY, _VALUE, _SIGNATURE, _CLASS = 4.0, 1.6, 0.8, 0.25  # what each is worth
_DOCS, _OF_CONSTRUCTOR = 0.5, 0.6  # of the worth of the definition
_OF_NO_OWNER = "Changed lines use these"
_WHOLE_UP_TO = {"function": 45, "class": 16, "type": 16, "value": 12}
_TOP_LINES = {"function": 25, "value": 3}
_MOST_COMMENT_LINES, _MOST_LINES_ON_A_VALUE = 4, 2
_MOST_SIGNATURE_LINES = 12
_WORDS_OF_A_BARE_HEAD = 2  # `class Options:` says no more than the reason does
_SHORT_USER_LINES = 12
_NEXT_USE = 0.6  # of the worth of the one before it
_LONGEST_LINE = 400
_MOST_MISFITS = 30


class UseKind(NamedTuple):
    worth: float  # of the first use
    most: int


OF_REMOVED, OF_REPLACED = UseKind(8, 8), UseKind(2.5, 5)
OF_REDECLARED, OF_NEW_RESULT, OF_SET = UseKind(4, 5), UseKind(2, 2), UseKind(5, 3)


class Offer(Struct, frozen=True):
    worth: float
    snippet: Snippet
    is_structure: bool = False
    adds_to: Span | None = None  # it is shown only if `structure` has one of these lines
    use_line: int | None = None  # of a use, only the stretch with this line is shown

    @property
    def rank(self) -> float:
        """Return its worth for its size. A body says more than its first line, but not 30 times."""
        return float(self.worth / (sum(map(len, self.snippet.lines)) + 100) ** 0.5)

    @property
    def is_legible(self) -> bool:
        return 0 < max(map(len, self.snippet.lines), default=0) <= _LONGEST_LINE


def of_definition(found: Found, use: Use, weight: float, action: str) -> Iterator[Offer]:
    """Yield a function's body, and its signature in case there is no room; else the declaration."""
    file, one = found.file, found.definition
    if _is_class(found):
        # Its first line says little by itself, so it only heads the members that are shown.
        head = file.snippet(one.line, one.line, _of_members(one.identifier))
        if one.kind == "class" and len(NAME.findall(head.lines[0])) > _WORDS_OF_A_BARE_HEAD:
            yield Offer(weight * _CLASS, head, is_structure=True, adds_to=(one.line, one.end))
        if use.is_call and (constructor := _constructor(file, one, use)):
            yield from of_definition(
                Found(file, constructor), use, weight * _OF_CONSTRUCTOR, action
            )
        return
    reason = f"{action.capitalize()} {_full_name(one)}"
    if found.interface:
        declared = code_span(f"{found.interface}.{one.identifier}")
        reason = f"Implements {declared}, which {action}"
    start, end = _lines_to_show(file, one)
    if one.kind == "function" and one.end > one.line:
        why = reason if end >= one.end else f"{reason}, which goes on to line {one.end}"
        yield Offer(weight * _BODY, file.snippet(start, end, why))
        yield from _signature(file, one, weight, reason)
    elif one.is_type or _says_something(file, one, end):
        if not one.is_type:
            reason = _of_members(one.owner) if one.owner else _OF_NO_OWNER
        yield Offer(weight * _VALUE, file.snippet(start, end, reason), is_structure=True)


def _lines_to_show(file: CodeFile, one: Definition) -> Span:
    """Return the definition, or the top of a long one, with its comment if that is short."""
    end = one.end
    if one.end - one.line >= _WHOLE_UP_TO[one.kind]:
        top = one.line, one.line + _TOP_LINES[one.kind] - 1
        _, end = whole_statements(file, top, needed=(top,))
    elif "/*" in file.line(end):  # a remark beside it may go on below
        _, end = whole_statements(file, (end, end), needed=((end, end),))
    most_above = _MOST_LINES_ON_A_VALUE if one.kind == "value" else _MOST_COMMENT_LINES
    if one.line - one.start > most_above:
        return one.line, end
    return one.start, end


def _says_something(file: CodeFile, value: Definition, end: int) -> bool:
    """Return False for a lone enumerator, and for the top of a struct that a variable follows."""
    if end < value.end:
        return value.identifier not in NAME.findall(file.line(value.end))
    return value.start < end or file.line(end).strip(" \t,") != value.identifier


def _of_members(owner: str) -> str:
    return f"Changed lines use these of {code_span(owner)}"


def _is_class(found: Found) -> bool:
    """Return whether it is a type that is long or has methods, and so is not shown whole."""
    one = found.definition
    if not one.is_type:
        return False
    members = (other for other in found.file.definitions if one.line < other.line < one.end)
    has_methods = one.kind == "class" and any(other.kind == "function" for other in members)
    return has_methods or one.end - one.line >= _WHOLE_UP_TO[one.kind]


def of_uses(places: Sequence[Place], kind: UseKind, reason: str, taken: Taken) -> Iterator[Offer]:
    """Yield the first uses, one from each file before a second from any. Copies are only named."""
    distinct = {(place.file.path, place.number): place for place in places}
    places = [
        place for (path, n), place in distinct.items() if not intersect(((n, n),), taken(path))
    ]
    turns: Counter[str] = Counter()
    ordered: list[tuple[int, int, Place]] = []
    for place in places:
        turns[place.file.path] += 1
        ordered.append((turns[place.file.path], len(ordered), place))
    if len(places) > kind.most:
        reason += f", in {len(places)} places or more"
    copies: defaultdict[tuple[str, ...], list[Snippet]] = defaultdict(list)
    use_lines: dict[str, int] = {}
    for *_, place in sorted(ordered)[: kind.most]:
        snippet = _around(place.file, place.number, reason)
        use_lines.setdefault(snippet.place, place.number)
        if all(other.place != snippet.place for other in copies[snippet.lines]):
            copies[snippet.lines].append(snippet)
    for number, (first, *others) in enumerate(copies.values()):
        also = also_at([f"{other.path}:{other.start}" for other in others])
        worth = kind.worth * _NEXT_USE**number
        yield Offer(worth, first.because(first.reason + also), use_line=use_lines[first.place])


def _signature(file: CodeFile, one: Definition, weight: float, reason: str) -> Iterator[Offer]:
    """Yield the definition's first lines and, to follow them, the start of its docs."""
    last = min(one.head_end, one.line + _MOST_SIGNATURE_LINES)
    worth = weight * _SIGNATURE
    yield Offer(worth, file.snippet(one.line, last, reason), is_structure=True)
    start, end = one.start, last + one.docstring_lines
    if one.line - start > _MOST_COMMENT_LINES:
        start = one.line
    end = next((n - 1 for n in range(last + 1, end + 1) if not file.line(n)), end)
    if (start, end) != (one.line, last):
        documented = file.snippet(start, min(end, last + _MOST_COMMENT_LINES), reason)
        yield Offer(worth * _DOCS, documented, is_structure=True, adds_to=(one.line, one.line))


def _constructor(file: CodeFile, one: Definition, use: Use) -> Definition | None:
    members = (member for member in file.definitions if member.owner == one.identifier)
    constructors = (member for member in members if member.is_constructor)
    return min(constructors, key=lambda member: member.misfit(use.arguments), default=None)


def _around(file: CodeFile, number: int, reason: str) -> Snippet:
    """Return a short function whole; else the statement, and what is done with its result."""
    user = file.around(number) if file.is_code else None
    if user is None:
        return file.snippet(number - 1, number + 1, reason).trimmed()
    if user.end - user.line < _SHORT_USER_LINES:
        return file.snippet(user.line, user.end, reason)
    if user.line != number:
        reason = inside(user.identifier, reason)
    _, last = whole_statements(file, (number, number), needed=())
    near = max(number - 2, user.line), min(last + 3, user.end)
    return file.snippet(*whole_statements(file, near, needed=((number, last),)), reason).trimmed()


def _full_name(one: Definition) -> str:
    if one.is_constructor:
        return f"the constructor of {code_span(one.owner)}"
    return code_span(f"{one.owner}.{one.identifier}" if one.owner else one.identifier)


def place(
    offers: Sequence[Offer], code: Packer, structure: Packer, room: int | None, taken: Taken
) -> None:
    """Place the offers in their order, until `room` tokens or the allowances are spent."""
    limit, misfits = code.used + structure.used + (room or code.room + structure.room), 0
    for offer in offers:
        packer = structure if offer.is_structure else code
        for part in _new_parts(offer, structure, taken) if packer.allowed else ():
            if packer.price(part) > limit - code.used - structure.used:
                packer.note_cut(part.place)
                misfits += 1
            else:
                misfits += not packer.add(part)
        if misfits >= _MOST_MISFITS:
            break


def _new_parts(offer: Offer, structure: Packer, taken: Taken) -> list[Snippet]:
    """Return what the brief lacks of an offer. Half a signature is worth nothing."""
    snippet = offer.snippet
    whole = ((snippet.start, snippet.end),)
    spans = subtract(whole, taken(snippet.path))
    if offer.use_line:
        spans = tuple((start, end) for start, end in spans if start <= offer.use_line <= end)
    elif offer.adds_to:
        if not intersect((offer.adds_to,), structure.spans(snippet.path)):
            return []
    elif offer.is_structure and spans != whole:
        spans = spans if spans and spans[-1][1] == snippet.end else ()
    parts = (snippet.part(*span).trimmed() for span in spans)
    return [part for part in parts if any(map(NAME.search, part.lines))]
