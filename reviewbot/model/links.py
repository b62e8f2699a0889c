"""What a change links to, and what opening it would cost."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Artifact:
    path: str
    bytes: int
    tokens: int
    sources: tuple[str, ...] = ()  # the files that link to it


@dataclass(frozen=True, slots=True)
class Unresolved:
    source: str
    target: str
    reason: str
    line: int = 0
    introduced: bool = False  # this change added the link or broke it


@dataclass(frozen=True, slots=True)
class LinkReport:
    occurrences: int = 0
    distinct: int = 0
    bytes: int = 0
    tokens: int = 0
    external: int = 0
    artifacts: tuple[Artifact, ...] = ()  # dearest first
    unresolved: tuple[Unresolved, ...] = ()
