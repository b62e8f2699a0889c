"""A function, class, type, value or heading, and the lines that it takes."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

DefinitionKind = Literal["function", "class", "type", "value", "heading"]

MAX_LINE_CHARS = 200
CONSTRUCTORS = ("__init__", "__post_init__", "constructor", "__construct", "initialize")


class Definition(Struct, frozen=True):
    name: str  # as an outline lists it: `Store::Flush`, or a test's title
    kind: DefinitionKind
    start: int  # lines from 1, inclusive, with the decorators and the doc comment
    end: int
    line: int  # where the signature starts
    signature: str
    doc: str  # the first line of its docstring or comment
    level: int  # how many definitions it is inside
    identifier: str = ""  # what code calls it: `Flush`. A test and a Rust `impl` have none
    owner: str = ""  # its class or struct; empty at the top level
    decorator_lines: int = 0  # straight above `line`
    head_lines: int = 1  # of the signature
    docstring_lines: int = 0  # straight below the signature
    lacks_body: bool = False  # a prototype, or a method of an interface
    is_local: bool = False  # to a function
    is_field: bool = False  # or an enumerator or the like, which outlines leave out
    parameters: int = 0  # counted only where functions can be overloaded

    @property
    def head_end(self) -> int:
        return self.line + self.head_lines - 1

    @property
    def is_type(self) -> bool:
        return self.kind in ("class", "type")

    @property
    def is_constructor(self) -> bool:
        is_named_so = self.identifier in (self.owner, *CONSTRUCTORS)
        return self.kind == "function" and bool(self.owner) and is_named_so

    def misfit(self, arguments: int) -> tuple[bool, int]:
        """Return a key by which the overload that a call means comes first. Some have defaults."""
        return self.parameters < arguments, abs(self.parameters - arguments)

    def moved_down(self, lines: int) -> "Definition":
        return replace(self, start=self.start + lines, line=self.line + lines, end=self.end + lines)


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MAX_LINE_CHARS else line[: MAX_LINE_CHARS - 1] + "…"
