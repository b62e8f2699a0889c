"""Fitting passages into an allowance, at the price that they have in a brief."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from reviewbot.model.context import BackgroundSource, Fragment, SourceUse
from reviewbot.plan.background.snippet import Snippet
from reviewbot.util.ranges import Spans, merge
from reviewbot.util.text import FENCE, code_span

Count = Callable[[str], int]
Taken = Callable[[str], Spans]  # the lines of a file that a brief shows already

ROOT = "."  # the path of a passage that is about the whole repository
_MOST_NAMED_CUTS = 20
_LONG_LINE_TOKENS = 300
_JUMP, _CLOSING = "@@\n", f"{FENCE}\n\n"


class Packer:
    """One source's share of a brief. Passages of a file stand together, under one heading.

    Those with one reason share a fence. Each part of the text ends in a line feed, where tokens
    end too, so their prices add up.
    """

    def __init__(self, source: BackgroundSource, allowed: int, count: Count) -> None:
        self.source = source
        self.allowed = allowed
        self.used = 0
        self._count = count
        self._files: dict[str, dict[int, Snippet]] = {}  # each passage by its rank
        self._offers = 0
        self._cut: list[str] = []

    @property
    def room(self) -> int:
        return self.allowed - self.used

    @property
    def is_short(self) -> bool:
        """Return whether something was left out, and not just for one line of great length."""
        return bool(self._cut) and self.room < _LONG_LINE_TOKENS

    def spans(self, path: str) -> Spans:
        return merge((p.start, p.end) for p in self._files.get(path, {}).values())

    def add(self, passage: Snippet) -> bool:
        """Take the passage if it fits, and else record it as cut."""
        whole, replaced, extra = self._quote(passage)
        if extra > self.room:
            self.note_cut(passage.place)
            return False
        self._offers += 1
        passages = self._files.setdefault(passage.path, {})
        for rank in replaced:
            del passages[rank]
        rank = min(replaced, default=self._offers)
        passages[rank] = whole
        self.used += extra
        return True

    def add_top(self, passage: Snippet) -> bool:
        """Take as many of the passage's first lines as fit. Return whether that was all."""
        most = min(len(passage.lines), self.room)  # no line is free
        if most == len(passage.lines) and self.fits(passage):
            return self.add(passage)
        low, high = passage.start - 1, passage.start + most - 1
        while low < high:
            middle = (low + high + 1) // 2
            fits = self.fits(passage.part(passage.start, middle))
            low, high = (middle, high) if fits else (low, middle - 1)
        if low >= passage.start:
            self.add(passage.part(passage.start, low))
        self.note_cut(passage.part(low + 1, passage.end).place)
        return False

    def note_cut(self, what: str) -> None:
        self._cut.append(what)

    def fragments(self) -> list[Fragment]:
        """Return the fragments, best first. A file's heading is charged to its best one."""
        ranked = {}
        for passages in self._files.values():
            ranks = sorted(passages)
            for rank, price in zip(
                ranks, self._prices(map(passages.__getitem__, ranks)), strict=True
            ):
                p = passages[rank]
                text = "".join(f"{line}\n" for line in p.shown)
                ranked[rank] = Fragment(p.path, p.start, p.end, self.source, p.reason, price, text)
        return [ranked[rank] for rank in sorted(ranked)]

    def use(self) -> SourceUse:
        return SourceUse(self.source, self.used, self.allowed, named_cuts(self._cut))

    def passages(self) -> Iterator[Snippet]:
        for passages in self._files.values():
            yield from passages.values()

    def fits(self, passage: Snippet) -> bool:
        return self.price(passage) <= self.room

    def price(self, passage: Snippet) -> int:
        return self._quote(passage)[2]

    def _quote(self, passage: Snippet) -> tuple[Snippet, list[int], int]:
        """Return the passage joined to those that it touches, their ranks, and the added price."""
        held = self._files.get(passage.path, {})
        touched = sorted(rank for rank, other in held.items() if other.touches(passage))
        for rank in reversed(touched):
            passage = held[rank].joined(passage)
        kept = [other for rank, other in held.items() if rank not in touched]
        extra = sum(self._prices([*kept, passage])) - sum(self._prices(held.values()))
        return passage, touched, extra

    def _prices(self, passages: Iterable[Snippet]) -> Iterator[int]:
        """Yield what each passage of one file adds to those before it."""
        reasons: set[str] = set()
        for passage in passages:
            parts = [passage.rows] if reasons else [_heading(passage.path), passage.rows]
            is_new = passage.reason not in reasons
            parts += [_opening(passage.reason), _CLOSING] if is_new else [_JUMP]
            reasons.add(passage.reason)
            yield sum(map(self._count, parts))


def render_passages(every: Iterable[Snippet]) -> str:
    """Return the passages with one heading for each file."""
    by_path: dict[str, list[Snippet]] = {}
    for passage in every:
        by_path.setdefault(passage.path, []).append(passage)
    parts = []
    for path, passages in by_path.items():
        by_reason: dict[str, list[str]] = {}
        for passage in sorted(passages, key=lambda passage: passage.start):
            by_reason.setdefault(passage.reason, []).append(passage.rows)
        parts.append(_heading(path))
        parts += [_opening(why) + _JUMP.join(rows) + _CLOSING for why, rows in by_reason.items()]
    return "".join(parts)


def named_cuts(cuts: Sequence[str]) -> tuple[str, ...]:
    more = len(cuts) - _MOST_NAMED_CUTS
    return (*cuts[:_MOST_NAMED_CUTS], *([f"{more:,} more"] if more > 0 else []))


def _opening(reason: str) -> str:
    return f"{reason}:\n{FENCE}\n"


def _heading(path: str) -> str:
    return "### Map of the repository\n" if path == ROOT else f"### {code_span(path)}\n"
