"""Fitting passages into an allowance, at the price that they have in a brief."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from reviewbot.model.context import Fragment, Source, SourceUse
from reviewbot.model.text import code_span, data_block

_MOST_NAMED_CUTS = 20


@dataclass(frozen=True, slots=True)
class Passage:
    """Consecutive lines of a file, and why a reviewer should see them."""

    path: str
    start: int
    lines: tuple[str, ...]
    reason: str  # Markdown, with every name in a code span

    @property
    def end(self) -> int:
        return self.start + len(self.lines) - 1

    @property
    def place(self) -> str:
        return f"{self.path}:{self.start}-{self.end}"

    def render(self) -> str:
        return f"{self.reason}:\n{data_block(self.lines, self.start)}\n"


class Shelf:
    """One source's share of a brief. Passages of a file stand together, under one heading.

    Each heading and passage ends in a line feed, where tokens end too, so their prices add up.
    """

    def __init__(self, source: Source, allowed: int, count: Callable[[str], int]) -> None:
        self.source = source
        self.allowed = allowed
        self.used = 0
        self.fragments: list[Fragment] = []
        self._count = count
        self._files: dict[str, list[Passage]] = {}
        self._cut: list[str] = []

    @property
    def room(self) -> int:
        return self.allowed - self.used

    def add(self, passage: Passage) -> bool:
        """Take the passage if it fits, and else record it as cut."""
        price = self._price(passage)
        if price > self.room:
            self.note_cut(passage.place)
            return False
        self.used += price
        self._files.setdefault(passage.path, []).append(passage)
        place = (passage.path, passage.start, passage.end)
        text = "".join(f"{line}\n" for line in passage.lines)
        self.fragments.append(Fragment(*place, self.source, passage.reason, price, text))
        return True

    def add_top(self, passage: Passage) -> bool:
        """Take as many of the passage's first lines as fit. Return whether that was all."""
        low, high = 0, len(passage.lines)
        if self._price(passage) <= self.room:
            return self.add(passage)
        high = min(high, self.room)
        while low < high:
            middle = (low + high + 1) // 2
            fits = self._price(replace(passage, lines=passage.lines[:middle])) <= self.room
            low, high = (middle, high) if fits else (low, middle - 1)
        if low:
            self.add(replace(passage, lines=passage.lines[:low]))
        self.note_cut(f"{passage.path}:{passage.start + low}-{passage.end}")
        return False

    def note_cut(self, what: str) -> None:
        self._cut.append(what)

    def use(self) -> SourceUse:
        return SourceUse(self.source, self.used, self.allowed, named_cuts(self._cut))

    def render(self) -> str:
        return "".join(
            _heading(path) + "".join(p.render() for p in sorted(passages, key=lambda p: p.start))
            for path, passages in self._files.items()
        )

    def _price(self, passage: Passage) -> int:
        heading = 0 if passage.path in self._files else self._count(_heading(passage.path))
        return heading + self._count(passage.render())


def named_cuts(cuts: Sequence[str]) -> tuple[str, ...]:
    more = len(cuts) - _MOST_NAMED_CUTS
    return (*cuts[:_MOST_NAMED_CUTS], *([f"{more:,} more"] if more > 0 else []))


def _heading(path: str) -> str:
    return f"### {code_span(path)}\n"
