"""What can be told of code that has no syntax tree: from its keywords and its indentation."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from reviewbot.code.lines import NAME, is_import, without_strings
from reviewbot.code.outline.definition import Definition, DefinitionKind, one_line
from reviewbot.code.usage import OWN_OBJECT, SELF, Block, Declaration, ImportStatement, Use

_LONGEST_LINE = 300
_MODIFIERS = r"\s*+(?:[a-z@]\w*+\s++){0,4}?"
_FORMS: dict[DefinitionKind, re.Pattern[str]] = {
    "class": re.compile(
        _MODIFIERS + r"(?:class|struct|interface|enum|trait|object|protocol|extension|contract"
        r"|message|module|defmodule)\s+(\w+)"
    ),
    "function": re.compile(
        _MODIFIERS + r"(?:defp?|func|fn|fun|function|sub)\s+(?:\w+[.:])?(\w+(?:-\w+)*)"
        # A type and a name, or a shell's `name() {`; but no statement.
        r"|\s*+(?!(?:return|else|new|await|throw|if|for|while|switch|case|yield|echo)\b)"
        r"(?:[\w<>\[\]?.]++[ *&]++){1,6}(\w++)\([^;]*+$|\s*+(\w++)\(\)\s*\{$"
    ),
    "value": re.compile(_MODIFIERS + r"(?:const|let|var|val)\s+(\w+)"),
}
_CLOSER = re.compile(r"\s*(?:[)\]}]|end\b)")
_GOES_ON = re.compile(r"\s*(?:\{|[)\]].*[{:=]$)")  # with the statement above, at its own depth
_USE = re.compile(rf"(?:\b(\w+)[?!]?(?:\.|->|::)|(\.))?\b({NAME.pattern})(?=(\()?)")


class IndentedNames:
    """Lines are numbered from 1."""

    def __init__(self, lines: Sequence[str], language: str) -> None:
        self._code = [without_strings(line[:_LONGEST_LINE], language).rstrip() for line in lines]

    @cached_property
    def definitions(self) -> tuple[Definition, ...]:
        return tuple(self._find_definitions())

    def _find_definitions(self) -> Iterator[Definition]:
        around: list[Definition] = []
        for number, code in enumerate(self._code, 1):
            if not (form := _form(code)):
                continue
            kind, name = form
            around = [one for one in around if one.end >= number]
            is_local = any(one.kind == "function" for one in around)
            if is_local and kind == "value":
                continue
            block = self._blocks.get(number) or Block(number, number, number, False)
            owner = around[-1].name if around and around[-1].is_type else ""
            around.append(
                Definition(
                    name, kind, number, block.end, number, one_line(code), "", len(around),
                    identifier=name, owner=owner, head_lines=block.head_end - number + 1,
                    is_local=is_local,
                )
            )  # fmt: skip
            yield around[-1]

    def uses_on(self, line: int) -> list[Use]:
        uses = []
        for qualifier, dot, name, bracket in _USE.findall("".join(self._code[line - 1 : line])):
            if qualifier in OWN_OBJECT:
                uses.append(Use(name, SELF, bool(bracket)))
            elif qualifier:
                uses += [Use(qualifier, None, False), Use(name, qualifier, bool(bracket))]
            else:
                uses.append(Use(name, "" if dot else None, bool(bracket)))
        return uses

    def local_at(self, name: str, line: int) -> int | None:
        return None

    def declarations_of(self, variable: str) -> list[Declaration]:
        return []

    def imports(self) -> list[ImportStatement]:
        lines = enumerate(self._code, 1)
        return [ImportStatement(n, n, (), code) for n, code in lines if is_import(code)]

    def blocks_around(self, line: int) -> list[Block]:
        return list(self._blocks_by_line.get(line, ()))

    @cached_property
    def _blocks_by_line(self) -> dict[int, tuple[Block, ...]]:
        found: dict[int, tuple[Block, ...]] = {}
        for block in self._blocks.values():
            around = (*found.get(block.line, ()), block)
            found |= dict.fromkeys(range(block.line + 1, block.end + 1), around)
        return found

    @cached_property
    def _blocks(self) -> dict[int, Block]:
        """Each line that has deeper ones below it, outermost first."""
        blocks: dict[int, Block] = {}
        unclosed: list[tuple[int, int]] = []  # their depths and numbers
        head_ends: dict[int, int] = {}
        previous = 0

        def close(end: int) -> None:
            _, start = unclosed.pop()
            if end > start:
                form = _form(self._code[start - 1])
                is_function = form is not None and form[0] == "function"
                blocks[start] = Block(start, head_ends.get(start, start), end, is_function)

        for number, code in enumerate(self._code, 1):
            if not code or code.lstrip().startswith("#"):  # a directive stands where it likes
                continue
            depth = len(code.expandtabs(4)) - len(code.lstrip())
            while unclosed and unclosed[-1][0] > depth:
                close(previous)
            is_level = bool(unclosed) and unclosed[-1][0] == depth
            if is_level and _GOES_ON.match(code):
                head_ends.setdefault(unclosed[-1][1], number)
            else:
                if is_level:
                    close(number if _CLOSER.match(code) else previous)
                unclosed.append((depth, number))
            previous = number
        while unclosed:
            close(previous)
        return dict(sorted(blocks.items()))


def _form(code: str) -> tuple[DefinitionKind, str] | None:
    """Return what kind of thing a line seems to define, and its name."""
    for kind, pattern in _FORMS.items():
        if found := pattern.match(code):
            return kind, found[found.lastindex or 1]
    return None
