"""What a file defines, uses and imports: from its syntax tree, or by indentation if it has none."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from reviewbot.code.indentation import IndentedNames
from reviewbot.code.names import TreeNames
from reviewbot.code.outline.code import code_definitions
from reviewbot.code.outline.definition import Definition
from reviewbot.code.parse import Parsed, parse
from reviewbot.code.usage import Block, ImportStatement, Use
from reviewbot.util.text import split_lines

_COMPONENTS = (".vue", ".svelte")
_SCRIPT = re.compile(r"(?ms)^<script\b[^>\n]*>(.*?)(?:</script>|\Z)")
# Each holds its tree, so it is kept only as long as `parse` keeps that, and never by a Source.
_tree_names: WeakKeyDictionary[Parsed, TreeNames] = WeakKeyDictionary()


class Source:
    """One text of a file. Lines are numbered from 1, and nothing is parsed until it is needed."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text.removeprefix("\ufeff"))

    def line(self, number: int) -> str:
        return self.lines[number - 1].rstrip() if 0 < number <= len(self.lines) else ""

    @property
    def is_parsed(self) -> bool:
        """Return whether the answers come from a syntax tree. If not, they are guesses."""
        return code_definitions(*self._code) is not None

    @cached_property
    def definitions(self) -> tuple[Definition, ...]:
        """All of them in source order, with fields and tests."""
        found = code_definitions(*self._code)
        return _indented(*self._code).definitions if found is None else found

    def definitions_of(self, name: str) -> list[Definition]:
        return self._by_name.get(name, [])

    def definition_at(self, line: int) -> Definition | None:
        """Return the named definition whose signature starts on a line."""
        return self._by_line.get(line)

    def definitions_around(self, line: int) -> list[Definition]:
        """Return those that hold a line, outermost first."""
        return self._around.get(line, [])

    def blocks_around(self, line: int) -> list[Block]:
        """Return those that start above a line and hold it, outermost first."""
        return _names(*self._code).blocks_around(line)

    def uses_on(self, line: int) -> list[Use]:
        """Return the names that a line reads, sets or calls. A key or a label is none of these."""
        if self.is_import(line):
            return []
        uses = _names(*self._code).uses_on(line)
        own = self.definition_at(line)
        for use in uses:
            if own and use.name == own.identifier:
                uses.remove(use)  # the first, since a line may also call what it defines
                break
        return uses

    def local_at(self, name: str, line: int) -> int | None:
        """Return the line of the parameter or local variable that a name on this line means."""
        return _names(*self._code).local_at(name, line)

    def types_of(self, variable: str, lines: Collection[int]) -> frozenset[str]:
        """Return the names in the types that the file gives to a variable of these lines."""
        own = {one for line in lines for one in self._functions_around(line)}
        is_local = all(self.local_at(variable, line) for line in lines)
        found: set[str] = set()
        for declared in _names(*self._code).declarations_of(variable):
            around = self._functions_around(declared.line)
            # A constructor's parameters often become fields of the same names.
            is_outer = declared.is_own_field or all(one.is_constructor for one in around)
            if (around and own.issuperset(around)) or (is_outer and not (own and is_local)):
                found |= declared.types
        return frozenset(found)

    def _functions_around(self, line: int) -> list[Definition]:
        return [one for one in self.definitions_around(line) if one.kind == "function"]

    @cached_property
    def imports(self) -> tuple[ImportStatement, ...]:
        return _imports(*self._code)

    def is_import(self, line: int) -> bool:
        return any(one.line <= line <= one.last_line for one in self.imports)

    @cached_property
    def _code(self) -> tuple[str, str]:
        """The path and the text to parse: of a component, its scripts."""
        if not self.path.endswith(_COMPONENTS):
            return self.path, self.text
        parts = _SCRIPT.split(self.text)  # markup and scripts, by turns
        parts[::2] = ["\n" * markup.count("\n") for markup in parts[::2]]
        return f"{self.path}.ts", "".join(parts)

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for one in self.definitions:
            found[one.identifier].append(one)
        return found

    @cached_property
    def _around(self) -> dict[int, list[Definition]]:
        around: dict[int, list[Definition]] = {}
        for definition in self.definitions:
            for line in range(definition.line, definition.end + 1):
                around.setdefault(line, []).append(definition)
        return around

    @cached_property
    def _by_line(self) -> dict[int, Definition]:
        return {one.line: one for one in reversed(self.definitions) if one.identifier}


def _names(path: str, text: str) -> TreeNames | IndentedNames:
    parsed = None if code_definitions(path, text) is None else parse(path, text)
    if parsed is None:
        return _indented(path, text)
    if parsed not in _tree_names:
        _tree_names[parsed] = TreeNames(parsed)
    return _tree_names[parsed]


@lru_cache(maxsize=256)  # look-ups and receipts each have a Source of a changed file
def _imports(path: str, text: str) -> tuple[ImportStatement, ...]:
    return tuple(_names(path, text).imports())


@lru_cache(maxsize=16)
def _indented(path: str, text: str) -> IndentedNames:
    return IndentedNames(split_lines(text.removeprefix("\ufeff")), path.rpartition(".")[2].lower())
