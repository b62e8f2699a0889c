"""A file's syntax tree. Each text is parsed once, for all who ask."""

from collections.abc import Iterator, Sequence
from typing import Any

from ast_grep_py import SgNode, SgRoot
from msgspec import Struct

from reviewbot.code.outline.grammars import Grammar, grammars_for
from reviewbot.code.outline.macros import first_branches, without_visibility_macros

MAX_CHARS = 2_000_000

_MOST_KEPT_CHARS = 6_000_000  # a tree takes some 30 times the memory of its text
# ast-grep finds a node's column from the start of its line, so a long line costs its square.
_LONGEST_LINE = 50_000
_MINIFIED_CHARS_PER_LINE = 500
# Grammars lag behind their languages and cannot expand macros, so sound files have small errors.
_TOLERATED_SHARE = 0.03
_TOLERATED_SHARE_WITH_MACROS = 0.2
# What the parser skipped, and the empty tokens that it made up.
_LEAF = {"not": {"has": {"not": {"kind": "ERROR"}}}}
_DAMAGE: Any = {"rule": {"any": [{"kind": "ERROR"}, {"all": [{"regex": "^$"}, _LEAF]}]}}


class Parsed(Struct, eq=False, weakref=True):
    grammar: Grammar
    root: SgNode  # in C, C++ and C# it may lack all but the first arm of each `#if`
    whole_root: SgNode  # with every arm, though its blocks may then end in the wrong places
    text: str  # what the nodes' offsets count in: the file's, with the same lines
    broken_lines: int

    @property
    def is_sound(self) -> bool:
        """Return whether the errors are few enough to trust where definitions end."""
        tolerated = _TOLERATED_SHARE_WITH_MACROS if self.grammar.macros else _TOLERATED_SHARE
        return self.broken_lines <= tolerated * (self.text.count("\n") + 1)


_recent: dict[tuple[str, str], Parsed] = {}  # by suffix and text; the last used comes last


def parse(path: str, text: str) -> Parsed | None:
    """Return the best tree of a file; None if it has no grammar, is too large or is minified."""
    grammars = grammars_for(path)
    if not grammars or len(text) > MAX_CHARS:
        return None
    key = path.rpartition(".")[2], text
    parsed = _recent.pop(key, None)
    if parsed is None:
        if _is_minified(text):
            return None
        _make_room(len(text))
        parsed = _best_parse(parsable(text), grammars)
    _recent[key] = parsed
    return parsed


def parsable(text: str) -> str:
    """Return the text without what parsers refuse: a byte order mark, lone surrogates and NULs."""
    return text.removeprefix("\ufeff").encode(errors="replace").decode().replace("\0", " ")


def _make_room(chars: int) -> None:
    kept = sum(len(text) for _, text in _recent)
    while _recent and kept + chars > _MOST_KEPT_CHARS:
        suffix, oldest = next(iter(_recent))
        del _recent[suffix, oldest]
        kept -= len(oldest)


def _is_minified(text: str) -> bool:
    lines = text.split("\n")
    long_on_average = len(text) > _MINIFIED_CHARS_PER_LINE * (len(lines) + 20)
    return long_on_average or max(map(len, lines)) > _LONGEST_LINE


def _best_parse(text: str, grammars: Sequence[Grammar]) -> Parsed:
    lines = text.count("\n") + 1
    attempts = []
    whole_roots: dict[str, SgNode] = {}
    for grammar, source in _readings(text, grammars):
        root = SgRoot(source, grammar.language).root()
        whole_root = whole_roots.setdefault(grammar.language, root)
        broken_lines = _broken_lines(root, lines, len(source.rstrip()))
        parsed = Parsed(grammar, root, whole_root, text, broken_lines)
        if parsed.broken_lines <= _TOLERATED_SHARE * lines:
            return parsed
        attempts.append(parsed)
    return min(attempts, key=lambda parsed: parsed.broken_lines)


def _readings(text: str, grammars: Sequence[Grammar]) -> Iterator[tuple[Grammar, str]]:
    for grammar in grammars:
        source = without_visibility_macros(text) if grammar.macros else text
        yield grammar, source
        if grammar.conditionals and (one_arm := first_branches(source)) != source:
            yield grammar, one_arm


def _broken_lines(root: SgNode, lines: int, end: int) -> int:
    count, last = 0, -1
    for node in root.find_all(_DAMAGE):
        if node.kind() in ("}", "end") and node.range().end.index >= end:
            return lines  # a block that is never closed has swallowed all that follows it
        if node.kind() == "ERROR" or not node.is_named():
            span = node.range()
            count += max(0, span.end.line - max(last, span.start.line - 1))
            last = max(last, span.end.line)
    return count
