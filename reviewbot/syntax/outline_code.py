"""Find the definitions in code with ast-grep, and decide whether the parse can be trusted."""

from collections.abc import Iterator, Sequence
from typing import Any

from ast_grep_py import SgNode, SgRoot

from reviewbot.syntax.outline_definition import Definition
from reviewbot.syntax.outline_grammars import Grammar
from reviewbot.syntax.outline_node import describe

_MAX_LEVEL = 50
_MINIFIED_CHARS_PER_LINE = 500
# Grammars lag behind their languages and cannot expand macros, so sound files have small errors.
_TOLERATED_SHARE = 0.03
_TOLERATED_SHARE_WITH_MACROS = 0.2


def code_definitions(text: str, grammars: Sequence[Grammar]) -> tuple[Definition, ...] | None:
    lines = text.count("\n") + 1
    if len(text) > _MINIFIED_CHARS_PER_LINE * (lines + 20):
        return None
    for grammar in grammars:
        root = SgRoot(text, grammar.language).root()
        found = root.find_all(any=[{"kind": "ERROR"}, *_rules(grammar)])
        errors = [node for node in found if node.kind() == "ERROR"]
        share = _TOLERATED_SHARE_WITH_MACROS if grammar.preprocessed else _TOLERATED_SHARE
        if _lines_in(errors) <= share * lines:
            nodes = [node for node in found if node.kind() != "ERROR" and node.is_named()]
            return _nest([*nodes, *_top_level_values(root, grammar)], text, grammar)
    return None


def _rules(grammar: Grammar) -> Iterator[Any]:
    for kind in (*grammar.nodes, *filter(None, [grammar.tests])):
        yield {"kind": kind, **grammar.only.get(kind, {})}
    binds_a_function = {"any": [{"kind": kind} for kind in grammar.lambdas]}
    for kind in grammar.bindings:
        yield {"kind": kind, "has": binds_a_function}


def _lines_in(nodes: Sequence[SgNode]) -> int:
    count, last = 0, -1
    for node in nodes:
        span = node.range()
        count += max(0, span.end.line - max(last, span.start.line - 1))
        last = max(last, span.end.line)
    return count


def _top_level_values(root: SgNode, grammar: Grammar) -> Iterator[SgNode]:
    """Step down from the root: a search would try every local variable too."""
    transparent = {*grammar.wrappers, *grammar.scopes}
    pending = root.named_children() if grammar.values else []
    while pending:
        node = pending.pop()
        if node.kind() in grammar.values:
            yield node
        elif node.kind() in transparent:
            pending += node.named_children()


def _nest(nodes: Sequence[SgNode], text: str, grammar: Grammar) -> tuple[Definition, ...] | None:
    spans = {(span.start.index, -span.end.index): node for node in nodes if (span := node.range())}
    found = []
    enclosing_ends: list[int] = []
    for (start, minus_end), node in sorted(spans.items()):
        while enclosing_ends and enclosing_ends[-1] <= start:
            enclosing_ends.pop()
        if len(enclosing_ends) > _MAX_LEVEL:
            return None
        if definition := describe(node, len(enclosing_ends), text, grammar):
            found.append(definition)
            enclosing_ends.append(-minus_end)
    return tuple(found)
