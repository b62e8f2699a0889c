"""Saying why a block of code is in the background."""

from collections.abc import Iterator

from reviewbot.context.index import Index
from reviewbot.context.lexicon import Words, declared, is_compound, named, parts
from reviewbot.context.neighbours import Evidence
from reviewbot.context.packing import Passage
from reviewbot.context.subject import Subject
from reviewbot.model.text import code_span
from reviewbot.model.words import words_of

_RARE = 0.45  # a name that is this rare is a tie by itself
_OFTEN = 0.4
_LINES_LOOKED_BACK = 300


def strong_tie(text: bytes, subject: Subject, file: Evidence, index: Index) -> str | None:
    return next(_strong_ties(text, subject, file, index), None)


def _strong_ties(text: bytes, subject: Subject, file: Evidence, index: Index) -> Iterator[str]:
    words, lines = frozenset(words_of(text)), text.split(b"\n")

    def telling(among: Words) -> list[bytes]:
        rare = (
            w for w in words & among if index.rarity(w) >= _RARE / (1.5 if is_compound(w) else 1)
        )
        return index.rarest(w for w in rare if _is_name(w, text))

    if found := telling(subject.gone & subject.redeclared):
        yield f"Still has {named(found[0])}, which the change removes"
    if found := telling(subject.changed.intersection(map(declared, lines)) - subject.defined):
        yield f"Defines {named(found[0])}, named in the change"
    if found := telling(subject.edited):
        is_twin = found[0] in map(declared, lines)
        verb = "Another" if is_twin else "Tests" if file.get("is_test") else "Uses"
        yield f"{verb} {named(found[0])}, which changed"
    if not subject.changed_lines.isdisjoint(line.strip() for line in lines):
        yield "Has a line like a changed one"
    if found := telling(subject.changed):
        yield f"Also has {named(*found[:2])}"
    if file.get("test_pair", 0) >= _OFTEN:
        yield f"{'Tests' if file['is_test'] else 'Tested by'} {_name_of(subject)}"
    if file.get("changed_together", 0) >= _OFTEN:
        yield f"Often changes with {_name_of(subject)}"


def weak_tie(text: bytes, subject: Subject, file: Evidence, index: Index) -> str | None:
    words = frozenset(words_of(text))
    wanted = subject.changed_parts | subject.edited_parts
    shared = words & subject.emphasis.keys() or {w for w in words if parts(w) & wanted}
    if file["changed_together"] and all(index.rarity(word) < _RARE for word in shared):
        return f"Has changed with {_name_of(subject)}"
    if shared:
        return f"Like the change in {named(*index.rarest(shared)[:2])}"
    return f"In a file tied to {_name_of(subject)}" if file["is_test"] else None


def located(reason: str, file: Passage, start: int) -> str:
    """Name the definition that a block starts inside, by indentation."""
    above = file.part(max(1, start - _LINES_LOOKED_BACK), start).lines
    depth = _indentation(above[-1])
    for line in reversed(above[:-1]):
        if depth == 0:
            break
        if _indentation(line) < depth and line.lstrip()[:1].isalpha():
            if name := declared(line.encode()):
                return f"{reason} (in {named(name)})"
            depth = _indentation(line)
    return reason


def _is_name(word: bytes, text: bytes) -> bool:
    """A plain word is a name only where it is called, reached into or quoted; else it is prose."""
    forms = (b"%s(", b".%s", b"%s.", b'"%s"', b"'%s'", b"%s:", b"%s =", b"%s{", b"*%s")
    return is_compound(word) or word.isupper() or any(form % word in text for form in forms)


def _name_of(subject: Subject) -> str:
    return code_span(subject.path.rpartition("/")[2])


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
