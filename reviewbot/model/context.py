"""Background: what bears on a change without being part of it."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["docs", "similar", "structure", "map", "instructions"]


@dataclass(frozen=True, slots=True)
class Fragment:
    path: str
    start: int
    end: int
    source: Source
    reason: str
    tokens: int  # as rendered in a brief
    text: str


@dataclass(frozen=True, slots=True)
class SourceUse:
    source: Source
    used: int
    allowed: int
    cut: tuple[str, ...] = ()  # what was left out for want of room
