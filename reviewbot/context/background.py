"""Gather a change's background once, then fit it to each brief."""

from collections.abc import Mapping, Sequence

from reviewbot.classify.verdict import is_withheld
from reviewbot.context.packing import Passage, Shelf
from reviewbot.model.change import Change
from reviewbot.model.context import Selection, Source
from reviewbot.model.plan import Note
from reviewbot.model.ranges import Spans
from reviewbot.model.text import decode, split_lines
from reviewbot.settings import Settings
from reviewbot.tokens import TokenCounter


class Background:
    def __init__(self, change: Change, settings: Settings, counter: TokenCounter) -> None:
        assert change.trees is not None
        self.notes: tuple[Note, ...] = ()
        self._count = counter.count
        found = change.trees.terms.read(["CLAUDE.md", "AGENTS.md", "CONTRIBUTING.md"])
        self._guidelines = [
            Passage(path, 1, tuple(split_lines(decode(data))), "Guidelines")
            for path, data in found.items()
            if not is_withheld(path, decode(data), settings)
        ]

    def select(
        self, paths: Sequence[str], shown: Mapping[str, Spans], allowed: Mapping[Source, int]
    ) -> Selection:
        sources: tuple[Source, ...] = ("docs", "similar", "structure", "map")
        shelves = [Shelf(source, allowed.get(source, 0), self._count) for source in sources]
        for passage in self._guidelines:
            shelves[0].add_top(passage)
        uses = tuple(shelf.use() for shelf in shelves)
        return Selection(tuple(shelves[0].fragments), uses, shelves[0].render(), "")
