"""Read a definition's name, signature and extent from its node."""

import re
from collections.abc import Sequence

from ast_grep_py import SgNode

from reviewbot.code.outline.comments import (
    docstring_in,
    first_decorator_line,
    first_words,
    is_comment,
    is_preamble,
    last_line,
    preamble,
)
from reviewbot.code.outline.definition import MAX_LINE_CHARS, Definition, DefinitionKind, one_line
from reviewbot.code.outline.grammars import Grammar

_NAME_FIELDS = ("name", "declarator", "left", "key", "property", "operator")
_NAME_KINDS = frozenset(
    {"identifier", "simple_identifier", "type_identifier", "name", "variable_declaration"}
    | {"default", "constructor", "companion"}
)
_BODY_KINDS = frozenset(
    {"function_body", "class_body", "enum_class_body", "accessor_list", "arrow_expression_clause"}
    | {"do_block", "block", "{", "end"}
)
_NOT_NAMES = frozenset({"attribute", "subscript", "element_reference", "call"})
_ONLY_GROUPS = frozenset({"impl_item", "mod_item"})  # the name is defined elsewhere, or is a path
_CLOSURES = frozenset(
    {"lambda_expression", "closure_expression", "lambda_literal", "anonymous_function", "do_block"}
)
# `self.size = 1`, and a parameter that TypeScript or PHP makes a field of.
_OWN_FIELD = re.compile(r"(?:self\.|this\.#?|@)\w+\s*[:=]|(?:private|protected|public|readonly)\s")
_PARTS = re.compile(r"~?\w+(?![^<]*>)")
_MAX_STEPS = 20
_COMMENT = re.compile(r"(?<!\S)(?:# |//).*\n|/\*(?:[^*]|\*(?!/)){0,500}\*/")
_BRACKET_PADDING = re.compile(r"(?<=[(\[<])\n|,?\n(?=[)\]>])")


def describe(
    node: SgNode, enclosing: Sequence[Definition], text: str, grammar: Grammar, is_field: bool
) -> Definition | None:
    """Return None for a node that has no name of its own, such as an anonymous struct."""
    is_test = node.kind() == grammar.tests
    if is_test:
        name = one_line(_title(node))
    else:
        name = one_line(_field_name(node) if is_field else _name(node))
    if not name or _is_named_by_typedef(node):
        return None
    function = None if is_field else _function_in(node, grammar)
    kind = "function" if function or is_test else _kind(node, grammar)
    outer = _with_wrappers(node, grammar)
    body = body_of(function or node)
    first = _first_after_decorators(outer).range().start
    stop = _last_before(body) if body else outer
    head = text[first.index : min(stop.range().end.index, first.index + 10 * MAX_LINE_CHARS)]
    start, comment = preamble(outer)
    end = max(first.line, last_line(outer))
    if body and grammar.language == "python":
        end = max(first.line, _last_line_of_code(body))
    head_last = first.line
    if body or kind == "function":
        head_last = min(max(first.line, last_line(stop)), end)
    string = docstring_in(body) if body and grammar.language == "python" else None
    is_set_by_constructor = is_field and bool(enclosing) and enclosing[-1].is_constructor
    has_identifier = not (is_test or node.kind() in _ONLY_GROUPS or _only_announces(node, name))
    return Definition(
        name=name,
        kind=kind,
        start=start + 1,
        end=end + 1,
        line=first.line + 1,
        signature=_signature(head if body else _without_contents(head, name, kind)),
        doc=(first_words(string) if string else "") or comment,
        level=len(enclosing),
        identifier=_path(name)[-1] if has_identifier else "",
        owner=enclosing[-1].owner if is_set_by_constructor else _owner(node, name, enclosing),
        decorator_lines=first.line - first_decorator_line(outer),
        head_lines=head_last - first.line + 1,
        docstring_lines=last_line(string) - head_last if string else 0,
        lacks_body=kind == "function" and not body and not _is_whole_without_body(node),
        is_local=not is_set_by_constructor and _is_local(node, enclosing, grammar),
        is_field=is_field,
        parameters=_count_parameters(node, grammar) if kind == "function" else 0,
    )


def _count_parameters(node: SgNode, grammar: Grammar) -> int:
    listed = node.find(kind=grammar.parameters) if grammar.parameters else None
    return count_items(listed) if listed else 0


def count_items(listed: SgNode) -> int:
    """Return how many parameters or arguments a list has."""
    children = listed.children()
    if not any(child.is_named() and not is_comment(child) for child in children):
        return 0
    return 1 + sum(child.kind() == "," for child in children)


def is_field_of(node: SgNode, enclosing: Sequence[Definition]) -> bool:
    """Return whether a declaration or an assignment makes a field, and not a local variable."""
    if all(one.kind != "function" for one in enclosing):
        return "." not in _field_name(node) and node.kind() != "required_parameter"
    if not enclosing[-1].is_constructor:
        return False
    return _OWN_FIELD.match(node.text()) is not None


def opens_function(node: SgNode, grammar: Grammar) -> bool:
    kind = node.kind()
    return grammar.nodes.get(kind) == "function" or kind in grammar.lambdas or kind in _CLOSURES


def head_end(node: SgNode) -> int:
    """Return the last line, from 0, of what leads up to a node's body."""
    body = body_of(node) or node.field("consequence")
    return max(node.range().start.line, last_line(_last_before(body)) if body else 0)


def _last_line_of_code(node: SgNode) -> int:
    """Return a block's last line, from 0, less the comments that Python's grammar leaves in it."""
    while code := [child for child in node.children() if not is_comment(child)]:
        node = code[-1]
    return last_line(node)


def _is_local(node: SgNode, enclosing: Sequence[Definition], grammar: Grammar) -> bool:
    """Return whether it is in a function, or in an object that has no name."""
    for above in node.ancestors():
        if opens_function(above, grammar) or (above.kind() == "object" and not enclosing):
            return True
    return False


def _is_whole_without_body(node: SgNode) -> bool:
    return node.kind() in ("macro_definition", "preproc_function_def", "method", "singleton_method")


def _path(name: str) -> list[str]:
    """Return `Store` and `Flush` for `Store<T>::Flush`."""
    return _PARTS.findall(name.removesuffix("?").removesuffix("!")) or [name]


def _owner(node: SgNode, name: str, enclosing: Sequence[Definition]) -> str:
    receiver = node.field("receiver") if node.kind() == "method_declaration" else None
    if receiver and (receiver_type := receiver.find(kind="type_identifier")):
        return receiver_type.text()
    if "::" in name and node.kind() == "function_definition" and len(_path(name)) > 1:
        return _path(name)[-2]
    if not enclosing or enclosing[-1].kind == "function":
        return ""
    is_module = enclosing[-1].signature.endswith(f"mod {enclosing[-1].name}")
    return "" if is_module else _path(enclosing[-1].name)[-1]


def _field_name(node: SgNode) -> str:
    if node.kind() == "field_declaration" and not node.field("type"):  # C# nests it
        node = _last_named(_last_named(node))
    named = node.field("left") or node.field("pattern")
    if named and _OWN_FIELD.match(node.text()):
        return named.text()
    return _name(node)


def _last_named(node: SgNode) -> SgNode:
    return (node.named_children() or [node])[-1]


def _only_announces(node: SgNode, name: str) -> bool:
    """Return whether it is C's `typedef struct Pool Pool;`, which says nothing of the type."""
    named = node.field("type") if node.kind() == "type_definition" else None
    return named is not None and named.text() == f"struct {name}"


def _is_named_by_typedef(node: SgNode) -> bool:
    return node.kind().endswith("_specifier") and node.inside(kind="type_definition")


def _kind(node: SgNode, grammar: Grammar) -> DefinitionKind:
    if node.kind() in grammar.nodes:
        return grammar.nodes[node.kind()]
    if node.kind() in ("method_signature", "method_elem"):
        return "function"
    inner = node.field("declarator") if grammar.macros else None
    if inner and inner.kind() != "init_declarator" and inner.find(kind="function_declarator"):
        return "function"  # a prototype
    return "value"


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
    return named.text().strip("'\"") if named and named.kind() not in _NOT_NAMES else ""


def _title(call: SgNode) -> str:
    arguments = call.field("arguments")
    given = [a for a in arguments.named_children() if not is_comment(a)] if arguments else []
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


def body_of(node: SgNode) -> SgNode | None:
    if node.kind() == "preproc_function_def":
        return node.field("value")
    return node.field("body") or next((c for c in node.children() if c.kind() in _BODY_KINDS), None)


def _first_after_decorators(node: SgNode) -> SgNode:
    for child in node.children():
        for part in child.children() if child.kind() == "modifiers" else [child]:
            if not is_preamble(part):
                return part
    return node


def _last_before(body: SgNode) -> SgNode:
    before = body.prev()
    while before and is_comment(before):
        before = before.prev()
    return before or body


def _without_contents(declaration: str, name: str, kind: DefinitionKind) -> str:
    """Cut short what spans lines and has no body as such: a table of values, a struct."""
    lines = declaration.strip().split("\n")
    if kind == "value" and len(lines) > 1:
        return f"{lines[0]} …"
    for count, line in enumerate(lines[:-1], 1):
        if kind != "function" and line.rstrip().endswith("{"):
            head = "\n".join(lines[:count]).rstrip().removesuffix("{")
            return head if name in head else f"{head} {name}"  # C's typedef names it last
    return declaration


def _signature(head: str) -> str:
    if "\n" in head:
        lines = (line.strip() for line in _COMMENT.sub("\n", head).split("\n"))
        head = _BRACKET_PADDING.sub("", "\n".join(filter(None, lines)))
    return one_line(head.rstrip().removesuffix(";").removesuffix(":"))
