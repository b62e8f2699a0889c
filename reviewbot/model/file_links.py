"""The link cost of files at one revision."""

from typing import Literal

from reviewbot.model.frozen import frozen
from reviewbot.model.links import Artifact, SourceCost, Unresolved


@frozen
class PricedLink:
    line: int
    target: str  # as written
    path: str | None  # where it leads
    state: Literal["charged", "repeat", "free", "withheld", "unresolved"]


@frozen
class PricedFile(SourceCost):
    artifacts: tuple[Artifact, ...] = ()
    unresolved: tuple[Unresolved, ...] = ()
    links: tuple[PricedLink, ...] = ()


@frozen
class Spread:
    p50: int
    p90: int
    max: int


@frozen
class LinkSummary:
    files: int
    distinct: Spread
    bytes: Spread
    tokens: Spread
    over_ceiling: int
    unresolved: int
    unpriced_languages: tuple[str, ...]


@frozen
class FileLinks:
    """What `reviewbot links` prints."""

    schema: int
    commit: str
    exact: bool  # whether tokens were counted rather than estimated
    targets: tuple[PricedFile, ...]  # by path
    summary: LinkSummary
