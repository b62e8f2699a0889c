"""Read a definition's name, signature, doc and extent from its node."""

import re

from ast_grep_py import SgNode

from reviewbot.syntax.outline_definition import (
    MAX_LINE_CHARS,
    Definition,
    DefinitionKind,
    one_line,
)
from reviewbot.syntax.outline_grammars import Grammar

_NAME_FIELDS = ("name", "declarator", "left", "key", "property", "operator")
_NAME_KINDS = frozenset(
    {"identifier", "simple_identifier", "type_identifier", "name", "variable_declaration"}
    | {"default", "constructor", "companion"}
)
_BODY_KINDS = frozenset(
    {"function_body", "class_body", "enum_class_body", "accessor_list", "arrow_expression_clause"}
    | {"do_block", "block", "{"}
)
_DECORATORS = frozenset(
    {"decorator", "attribute_item", "attribute_list", "annotation", "marker_annotation"}
)
_MAX_STEPS = 20
_COMMENT_MARKS = re.compile(r"^\s*(/\*+!?|//+!?|#+:?|\*+(?!/))|\*/\s*$|</?summary>")
_OPENING_QUOTES = re.compile(r"""[rRuU]?('''|\"\"\"|'|")""")
_BRACKET_PADDING = re.compile(r"(?<=[(\[<])\s*\n\s*|,?[ \t\r]*\n\s*(?=[)\]>])")


def describe(node: SgNode, level: int, text: str, grammar: Grammar) -> Definition | None:
    """Return None for a node that has no name, such as an anonymous struct."""
    is_test = node.kind() == grammar.tests
    name = _title(node) if is_test else _name(node)
    if not name:
        return None
    function = _function_in(node, grammar)
    outer = _with_wrappers(node, grammar)
    body = _body(function or node)
    first = _first_after_decorators(outer).range().start
    whole = outer.range()
    stop = body.range().start.index if body else whole.end.index
    start, comments = _preamble(outer)
    return Definition(
        name=one_line(name),
        kind="function" if function or is_test else _kind(node, grammar),
        start=start + 1,
        # Some nodes take in the line feed that ends them.
        end=max(first.line, whole.end.line - (whole.end.column == 0)) + 1,
        line=first.line + 1,
        signature=_signature(text[first.index : min(stop, first.index + 10 * MAX_LINE_CHARS)]),
        doc=(grammar.language == "python" and _docstring(body)) or _first_words(comments),
        level=level,
    )


def _kind(node: SgNode, grammar: Grammar) -> DefinitionKind:
    if node.kind() in grammar.nodes:
        return grammar.nodes[node.kind()]
    declarator = node.field("declarator")
    is_prototype = (
        declarator
        and declarator.kind() != "init_declarator"
        and declarator.find(kind="function_declarator")
    )
    return "function" if is_prototype else "value"


def _name(node: SgNode) -> str:
    named = next(filter(None, map(node.field, _NAME_FIELDS)), None)
    if node.kind() == "impl_item":
        named = node.field("type")
        named = named and (named.field("type") or named)
    named = named or next((c for c in node.children() if c.kind() in _NAME_KINDS), None)
    for _ in range(_MAX_STEPS):  # C buries the name: `*(*name[2])(void)`
        if not named or not named.kind().endswith(("declarator", "variable_declaration")):
            break
        named = named.field("declarator") or next(iter(named.named_children()), None)
    return named.text().strip("'\"") if named else ""


def _title(call: SgNode) -> str:
    arguments = call.field("arguments")
    given = [a for a in arguments.named_children() if not _is_comment(a)] if arguments else []
    title = given[0].text() if given else ""
    return title[1:-1] if title.startswith(("'", '"', "`")) else title


def _function_in(node: SgNode, grammar: Grammar) -> SgNode | None:
    """Return the function that a name is bound to, or that a test runs."""
    if node.kind() in grammar.nodes:
        return None
    holder = node.field("arguments" if node.kind() == grammar.tests else "value")
    is_list = holder and holder.kind() in ("arguments", "expression_list")
    children = (holder if holder and is_list else node).named_children()
    return next((child for child in children if child.kind() in grammar.lambdas), None)


def _with_wrappers(node: SgNode, grammar: Grammar) -> SgNode:
    while grammar.wrappers and (parent := node.parent()) and parent.kind() in grammar.wrappers:
        before, after = node.prev(), node.next()
        if (before and before.kind() == ",") or (after and after.kind() in (",", ")")):
            break  # one of several
        if parent.range().end.line > node.range().end.line:
            break
        node = parent
    return node


def _body(node: SgNode) -> SgNode | None:
    return node.field("body") or next((c for c in node.children() if c.kind() in _BODY_KINDS), None)


def _first_after_decorators(node: SgNode) -> SgNode:
    for child in node.children():
        inner = child.children() if child.kind() == "modifiers" else [child]
        for part in inner:
            if part.kind() not in _DECORATORS and not _is_comment(part):
                return part
    return node


def _signature(head: str) -> str:
    head = _BRACKET_PADDING.sub("", head)
    return one_line(head.rstrip().removesuffix(";").removesuffix(":"))


def _is_comment(node: SgNode) -> bool:
    return node.kind().endswith("comment")


def _preamble(node: SgNode) -> tuple[int, list[str]]:
    """Return the first line of the comments and attributes right above, and those comments."""
    start = node.range().start.line
    comments = []
    while (above := node.prev()) and (_is_comment(above) or above.kind() in _DECORATORS):
        span = above.range()
        last = span.end.line - (span.end.column == 0)
        before = above.prev()
        trails_code = (
            before and before.range().end.line == span.start.line and before.range().end.column
        )
        if last < start - 1 or (trails_code and _is_comment(above)):
            break
        if _is_comment(above):
            comments.append(above.text())
        node, start = above, span.start.line
    return start, comments[::-1]


def _first_words(comments: list[str]) -> str:
    lines = (line for comment in comments for line in comment.split("\n"))
    stripped = (_COMMENT_MARKS.sub("", line) for line in lines)
    return one_line(next((line for line in stripped if any(map(str.isalnum, line))), ""))


def _docstring(body: SgNode | None) -> str:
    first = body and body.child(0)
    string = first and (first.child(0) if first.kind() == "expression_statement" else first)
    if not string or string.kind() != "string":
        return ""
    opening = _OPENING_QUOTES.match(text := string.text())
    inside = text[opening.end() :].removesuffix(opening[1]) if opening else ""
    return one_line(inside.strip().partition("\n")[0])
