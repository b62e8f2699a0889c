"""What a file's code does with names, and the blocks that it does it in."""

from typing import NamedTuple

SELF = "self"
OWN_OBJECT = frozenset({"self", "this", "cls", "Self", "static", "base", "super", "parent"})


class Use(NamedTuple):
    name: str
    qualifier: str | None  # the name before the dot: SELF for any of OWN_OBJECT, empty for no name
    is_call: bool
    is_set: bool = False  # as in `a.name = 1` and `name++`
    arguments: int = 0  # of a call, where functions can be overloaded


class Declaration(NamedTuple):
    """A place where a variable gets its type."""

    line: int
    types: set[str]  # the names in that type
    is_own_field: bool  # as in `self.name = Box()`


class ImportStatement(NamedTuple):
    line: int
    last_line: int
    names: tuple[str, ...]  # that it binds in the file
    text: str


class Block(NamedTuple):
    """A statement or an expression of several lines."""

    line: int
    head_end: int  # the last line of its condition or signature
    end: int
    is_function: bool
