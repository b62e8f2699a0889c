"""Background: what bears on a change without being part of it."""

from typing import Literal

from reviewbot.model.frozen import frozen

Source = Literal["docs", "similar", "structure", "map", "instructions"]


@frozen
class Fragment:
    path: str
    start: int
    end: int
    source: Source
    reason: str
    tokens: int  # as rendered in a brief
    text: str


@frozen
class SourceUse:
    source: Source
    used: int
    allowed: int
    cut: tuple[str, ...] = ()  # what was left out for want of room


@frozen
class Selection:
    """The background of one brief."""

    fragments: tuple[Fragment, ...] = ()  # best first
    uses: tuple[SourceUse, ...] = ()
    guidelines: str = ""  # Markdown; the same for all briefs of a plan with the same allowance
    related: str = ""  # Markdown; everything else

    @property
    def tokens(self) -> int:
        return sum(use.used for use in self.uses)
