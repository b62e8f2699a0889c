"""`@frozen`: a frozen dataclass that takes half the time to declare.

`dataclass` compiles each method of each class anew on every start, and a plan loads about a
hundred classes. These share their comparison, hash and repr.
"""

from dataclasses import dataclass, field, fields
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: Class) -> Class:
    cls.__doc__ = cls.__doc__ or cls.__name__  # else dataclass works one out from the signature
    for name, method in (("__eq__", _eq), ("__hash__", _hash), ("__repr__", _repr)):
        setattr(cls, name, method)
    dataclass(frozen=True, eq=False, repr=False)(cls)
    return cls


@cache
def _compared(cls: Any) -> "attrgetter[Any]":
    return attrgetter(*(item.name for item in fields(cls) if item.compare))


def _eq(self: Any, other: Any) -> Any:
    if other.__class__ is not self.__class__:
        return NotImplemented
    values = _compared(self.__class__)
    return values(self) == values(other)


def _hash(self: Any) -> int:
    return hash(_compared(self.__class__)(self))


def _repr(self: Any) -> str:
    shown = (f"{item.name}={getattr(self, item.name)!r}" for item in fields(self) if item.repr)
    return f"{self.__class__.__name__}({', '.join(shown)})"
