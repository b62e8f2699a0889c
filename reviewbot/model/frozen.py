"""`@frozen`: a frozen dataclass that is quick to declare.

`dataclass` compiles each method of each class anew on every start, and a plan loads about a
hundred classes. These share their methods. A public record, or one made by the hundred thousand,
is better off as a plain dataclass with slots.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: Class) -> Class:
    cls.__doc__ = cls.__doc__ or cls.__name__  # else dataclass works one out from the signature
    dataclass(init=False, eq=False, repr=False)(cls)
    methods = {"init": _initializer(cls), "eq": _eq, "hash": _hash, "repr": _repr}
    for name, method in (methods | {"setattr": _refuse, "delattr": _refuse}).items():
        setattr(cls, f"__{name}__", method)
    return cls


def _initializer(cls: Any) -> Callable[..., None]:
    items = {item.name: item for item in fields(cls)}
    defaults = {name: item.default for name, item in items.items() if item.default is not MISSING}
    made = {n: i.default_factory for n, i in items.items() if i.default_factory is not MISSING}
    check = getattr(cls, "__post_init__", None)

    def initialize(self: Any, /, *args: Any, **named: Any) -> None:
        given = dict(zip(items, args, strict=False), **named)
        values = defaults | {name: make() for name, make in made.items()} | given
        if len(given) < len(args) + len(named) or values.keys() != items.keys():
            raise TypeError(f"{cls.__name__} takes each of {', '.join(items)} once")
        self.__dict__.update(values)
        if check:
            check(self)

    return initialize


def _refuse(self: Any, name: str, *value: Any) -> None:
    raise FrozenInstanceError(f"cannot change {self.__class__.__name__}.{name}")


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
