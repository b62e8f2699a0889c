"""Read uses, local variables, imports and blocks from a syntax tree."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

from ast_grep_py import SgNode

from reviewbot.code.outline.comments import is_comment, last_line
from reviewbot.code.outline.node import body_of, count_items, head_end, opens_function
from reviewbot.code.parse import Parsed
from reviewbot.code.usage import OWN_OBJECT, SELF, Block, Declaration, ImportStatement, Use

# The grammars agree on most of their kinds of node, so these serve for all.
_DOTS = frozenset({".", "?.", "&.", "->", "?->", "::", "optional_chain"})
_ARGUMENTS = frozenset(
    {"arguments", "argument_list", "value_arguments", "call_suffix", "token_tree", "!"}
)
_ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "|=", "&=", "||=", "??=", "++", "--"})
_TYPE_ARGUMENTS = frozenset({"type_arguments", "type_argument_list", "template_argument_list"})
_AROUND_A_NAME = frozenset(
    {"variable_name", "generic_name", "template_function", "template_method", "template_type"}
    | {"literal_element"}
)
_SUBSCRIPTS = ("subscript", "index_expression", "array_access", "element_access_expression")
_ONLY_AFTER_A_DOT = frozenset({"property_identifier", "field_identifier"})  # elsewhere, a key
_LABELLED = frozenset({"keyword_argument", "argument", "value_argument", "keyed_element"})
_PATTERNS = ("pattern", "pattern_list", "expression_list", "variable_name", "_declarator")
_TYPES = frozenset({"user_type", "nullable_type"})  # Kotlin's grammar has no fields
# These start at their first statement, and so have no line of their own.
_BARE_BODIES = frozenset({"statement_list", "statements", "body_statement", "block_body", "then"})
_NOT_AFTER_A_BOUND_NAME = frozenset({".", "::", "\\", ":", "as", "import", "("})
_GO_PACKAGE = re.compile(r"(\w+)(?:[./]v\d+)?\W*$")
_MOST_OCCURRENCES = 5_000  # of one name in one file


class _Local(NamedTuple):
    line: int
    function_end: int


class TreeNames:
    """Lines are numbered from 1."""

    def __init__(self, parsed: Parsed) -> None:
        self._root = parsed.root
        self._whole_root = parsed.whole_root
        self._grammar = parsed.grammar
        self._is_a_name: Any = [{"kind": kind} for kind in parsed.grammar.names]
        self._locals: dict[str, list[_Local]] = {}
        self._declarations: dict[str, list[Declaration]] = {}
        # Receipts ask about every stretch, and a table may have thousands of rows.
        self._children_of = cache(SgNode.named_children)
        self._body_of, self._head_end = cache(body_of), cache(head_end)

    def uses_on(self, line: int) -> list[Use]:
        start = bisect_left(self._every_name, line, key=_first_line)
        end = bisect_left(self._every_name, line + 1, lo=start, key=_first_line)
        return [use for use in map(self._use, self._every_name[start:end]) if use]

    def local_at(self, name: str, line: int) -> int | None:
        if name not in self._locals:
            self._locals[name] = list(self._find_locals(name))
        in_reach = [one.line for one in self._locals[name] if one.line <= line <= one.function_end]
        return max(in_reach, default=None)

    def declarations_of(self, variable: str) -> list[Declaration]:
        if variable not in self._declarations:
            self._declarations[variable] = list(self._find_declarations(variable))
        return self._declarations[variable]

    def imports(self) -> list[ImportStatement]:
        found = []
        for node in self._whole_root.find_all(any=list(self._grammar.imports)):
            line, names = _first_line(node), tuple(self._bound_by(node))
            found.append(ImportStatement(line, last_line(node) + 1, names, node.text()))
        return found

    def blocks_around(self, line: int) -> list[Block]:
        by_start: dict[int, Block] = {}
        node = self._root
        while inner := self._child_around(node, line - 1):
            is_head_above = self._body_of(node) == inner and not _starts_after_code(inner)
            node = inner
            if is_head_above or node.kind() in _BARE_BODIES or self._is_indented_block(node):
                continue
            start = _first_line(node)
            outer = by_start.get(start)
            is_function = opens_function(node, self._grammar)
            if outer is None:
                head_last = self._head_end(node) + 1
                by_start[start] = Block(start, head_last, last_line(node) + 1, is_function)
            elif is_function:
                by_start[start] = outer._replace(is_function=True)
        return list(by_start.values())

    def _child_around(self, node: SgNode, line: int) -> SgNode | None:
        """Return the child that starts above a line, counted from 0, and goes on to it."""
        children = self._children_of(node)
        for at in range(bisect_left(children, line, key=last_line), len(children)):
            child = children[at]
            start = child.range().start.line
            if start > line:
                break
            if start < line or child.kind() in _BARE_BODIES or child.kind() == "block":
                return child
        return None

    def _is_indented_block(self, node: SgNode) -> bool:
        return self._grammar.language == "python" and node.kind() == "block"

    @cached_property
    def _every_name(self) -> list[SgNode]:
        return self._whole_root.find_all(any=self._is_a_name)

    @cached_property
    def _by_text(self) -> dict[str, list[SgNode]]:
        found = defaultdict(list)
        for node in self._every_name:
            found[_text(node)].append(node)
        return found

    def _occurrences(self, name: str) -> list[SgNode]:
        return self._by_text.get(name, [])[:_MOST_OCCURRENCES]

    def _use(self, name: SgNode) -> Use | None:
        node = _with_its_trimmings(name)
        qualifier = _qualifier(node)
        if name.kind() == "instance_variable":
            qualifier = SELF
        if qualifier is None:
            is_key = name.kind() in _ONLY_AFTER_A_DOT or _is_label(node)
            if is_key or name.text() in OWN_OBJECT:
                return None
        listed = _arguments_of(node)
        arguments = count_items(listed) if listed and self._grammar.parameters else 0
        return Use(_text(name), qualifier, listed is not None, _is_set(node), arguments)

    def _find_declarations(self, variable: str) -> Iterator[Declaration]:
        for node in self._occurrences(variable):
            names = (
                name for part in _type_parts(node) for name in part.find_all(any=self._is_a_name)
            )
            if types := {each for name in names for each in _type_names(name) if each}:
                yield Declaration(_first_line(node), types, _qualifier(node) == SELF)

    def _find_locals(self, name: str) -> Iterator[_Local]:
        for node in filter(self._declares_a_variable, self._occurrences(name)):
            functions = (one for one in node.ancestors() if opens_function(one, self._grammar))
            if function := next(functions, None):
                yield _Local(_first_line(node), last_line(function) + 1)

    def _declares_a_variable(self, node: SgNode) -> bool:
        while parent := node.parent():
            field = self._grammar.locals.get(parent.kind())
            if field == "*" or (field and node in parent.field_children(field)):
                return node.kind() != "type_identifier"
            if field or not parent.kind().endswith(_PATTERNS):
                break
            if node in (parent.field("right"), parent.field("value")) and not parent.field("key"):
                break  # a default
            node = parent
        return False

    def _bound_by(self, statement: SgNode) -> Iterator[str]:
        """Yield each name that ends a path and is not given another."""
        if statement.kind() == "import_spec":
            source = statement.field("name") or statement.field("path")
            yield from _GO_PACKAGE.findall(source.text()) if source else ()
            return
        if not self._grammar.imports_bind or statement.kind().startswith(("export", "package")):
            return
        if statement.kind() == "variable_declarator":  # of a `require`
            statement = statement.field("name") or statement
        leaves = list(_leaves(statement))
        following = [*(leaf.text() for leaf in leaves[1:]), ""]
        module = ""
        for leaf, after in zip(leaves, following, strict=True):
            if leaf.kind() == "self" and after != "::":
                yield module  # Rust's `use a::{self}`
            elif leaf.kind() in self._grammar.names:
                module = leaf.text()
                if after not in _NOT_AFTER_A_BOUND_NAME or _is_in_a_plain_import(leaf):
                    yield module


def _first_line(node: SgNode) -> int:
    return node.range().start.line + 1


def _text(name: SgNode) -> str:
    return name.text().lstrip("@#")


def _is_in_a_plain_import(name: SgNode) -> bool:
    """Return whether it is part of Python's `import a.b`, after which code writes both."""
    return [one.kind() for one in name.ancestors()[:2]] == ["dotted_name", "import_statement"]


def _leaves(node: SgNode) -> Iterator[SgNode]:
    pending = [node]
    while pending:
        node = pending.pop()
        if is_comment(node):
            continue
        if node.is_leaf():
            yield node
        pending += reversed(node.children())


def _with_its_trimmings(name: SgNode) -> SgNode:
    """Return the name with its `$` or its type arguments."""
    parent = name.parent()
    return parent if parent and parent.kind() in _AROUND_A_NAME else name


def _qualifier(node: SgNode) -> str | None:
    dot = node.prev()
    if not dot or dot.kind() not in _DOTS:
        return None
    before = dot.prev()
    if not before and (parent := node.parent()):  # Kotlin and C# make a node of `.name`
        before = parent.prev()
    while before and (is_comment(before) or before.kind() == "?"):
        before = before.prev()
    if not before:
        return ""
    if before.text().lstrip("$").removesuffix("()") in OWN_OBJECT:
        return SELF
    return _last_name(before)


def _last_name(node: SgNode) -> str:
    """Return `b` for `a.b`, `a.b(c)` and `a.b[c]`; nothing for a literal."""
    while not node.is_leaf() and "string" not in node.kind():
        skipped = _ARGUMENTS | _TYPE_ARGUMENTS
        parts = [child for child in node.named_children() if child.kind() not in skipped]
        if not parts:
            break
        node = parts[0] if node.kind().startswith(_SUBSCRIPTS) else parts[-1]
    return _text(node) if _text(node).isidentifier() else ""


def _is_label(node: SgNode) -> bool:
    parent, after = node.parent(), node.next()
    return bool(parent and after and parent.kind() in _LABELLED and after.kind() in (":", "="))


def _arguments_of(node: SgNode) -> SgNode | None:
    """Return the arguments that a name is called with, or None if it is not called."""
    while parent := node.parent():
        if parent.kind() == "call" and parent.field("method") == node:
            return parent.field("arguments") or node  # Ruby needs no brackets
        after = node.next()
        while after and after.kind() in ("?.", "optional_chain", *_TYPE_ARGUMENTS):
            after = after.next()
        if after:
            is_call = after.kind() in _ARGUMENTS and parent.kind() != "non_null_expression"
            return after if is_call else None
        node = parent
    return None


def _is_set(node: SgNode) -> bool:
    while (after := node.next()) is None and (parent := node.parent()):
        if (before := node.prev()) and before.kind() in ("++", "--"):
            return True
        node = parent
    return after is not None and after.kind() in _ASSIGNMENTS


def _type_names(name: SgNode) -> Iterator[str]:
    """Yield `Box` for it or Go's `NewBox`, and then `store.Box` if it is written so."""
    text = name.text().removeprefix("New")
    yield text
    if home := _qualifier(name):
        yield f"{home}.{text}"


def _type_parts(name: SgNode) -> Iterator[SgNode]:
    """Yield the type that a name is declared with here, and what makes the value that it gets."""
    node = name
    while parent := node.parent():
        value = parent.field("value") or parent.field("right")
        declared = parent.field("type")
        if node in (value, declared):
            return
        if declared:
            yield declared
        yield from (child for child in parent.named_children() if child.kind() in _TYPES)
        if value and (maker := _maker(value)):
            yield maker
        is_own_field = _qualifier(node) == SELF
        if declared or not (is_own_field or parent.kind().endswith(_PATTERNS)):
            return
        node = parent


def _maker(value: SgNode) -> SgNode | None:
    """Return `Box` for `Box(1)`, `new Box(1)` and `&Box{}`."""
    while value.kind() in ("expression_list", "unary_expression") and value.named_children():
        value = value.named_children()[0]
    if value.kind() == "object_creation_expression":
        return next(iter(value.named_children()), None)
    return value.field("function") or value.field("constructor") or value.field("type")


def _starts_after_code(body: SgNode) -> bool:
    """Return whether a body opens as in `} else {`, and not on a line of its own."""
    before = body.prev()
    return before is not None and before.kind() == "else"
