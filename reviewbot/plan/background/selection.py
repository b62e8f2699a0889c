"""Fit a change's background to each brief."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from reviewbot.change.classify.verdict import Verdict
from reviewbot.model.change import Change, FileDiff
from reviewbot.model.context import BackgroundSource, Selection
from reviewbot.model.notes import Note
from reviewbot.plan.background.admission import Admission
from reviewbot.plan.background.allowance import BACKGROUND_SOURCES, allowance
from reviewbot.plan.background.lookup.lookups import MAX_FILES_A_BRIEF, Lookup
from reviewbot.plan.background.lookup.offers import place
from reviewbot.plan.background.manual import Manual
from reviewbot.plan.background.packing import Packer, render_passages
from reviewbot.plan.background.part import Part, code_among
from reviewbot.plan.background.rules.files import rule_files
from reviewbot.plan.background.rules.guidelines import Guidelines
from reviewbot.settings import Settings
from reviewbot.tokens import TokenCounter
from reviewbot.util.ranges import Spans, merge
from reviewbot.util.text import plural

if TYPE_CHECKING:
    from reviewbot.plan.background.ranked.related import Ranked
    from reviewbot.plan.background.repomap import RepositoryMap

_FIRST_TO_GET_SPARE_ROOM: tuple[BackgroundSource, ...] = ("similar", "docs", "structure", "map")


class Background:
    def __init__(
        self,
        change: Change,
        verdicts: Mapping[str, Verdict],
        settings: Settings,
        counter: TokenCounter,
    ) -> None:
        assert change.trees is not None
        self._trees, self._settings = change.trees, settings
        self.files = {file.path: file for file in change.files}
        self._count = lru_cache(maxsize=4096)(counter.count)
        self._admission = Admission(change, verdicts, settings)
        self._code = self._code_of(change.files)
        self._lookup = Lookup(self._trees.head, self._code, self._admission)
        self._manual = Manual(self._trees.base_tip, self._admission)
        self._docs = cache(self._pack_docs)
        self._unsearched: set[str] = set()

    @property
    def notes(self) -> tuple[Note, ...]:
        left_out = len(self._unsearched | self._lookup.unsearched | self._manual.unsearched)
        message = (
            f"The search for background was capped: it left out {plural(left_out, 'file')}, "
            "those farthest from the change."
        )
        return (Note("note", "background_capped", message),) if left_out else ()

    def look_ahead(self, files: Iterable[FileDiff]) -> None:
        """Start git searching for these files' names, so that it is done when a brief asks."""
        code = self._code_of(files)
        allowed = allowance(self._settings.context)
        if len(code) > MAX_FILES_A_BRIEF:
            return
        if allowed["similar"] or allowed["structure"]:
            self._lookup.start(code)
        if allowed["docs"]:
            self._manual.start(self._lookup.edits(code))

    def select(
        self, part: Part, allowed: Mapping[BackgroundSource, int], generous: bool = False
    ) -> Selection:
        """Return one brief's background. If `generous`, weak ties count, and size is no object."""
        docs, rule_paths = self._docs(part.of_all_briefs, allowed.get("docs", 0), generous)
        code, structure, tree = (
            Packer(source, allowed.get(source, 0), self._count) for source in BACKGROUND_SOURCES[1:]
        )

        def taken(path: str) -> Spans:
            placed = (span for packer in (docs, code, structure) for span in packer.spans(path))
            return merge((*part.shown.get(path, ()), *placed))

        def taken_or_added(path: str) -> Spans:
            added = self.files[path].changed.new if path in self.files else ()
            return merge((*taken(path), *added))

        files = self._code_of(part.files)
        if generous and code.allowed:
            self.ranked.pack(files, code, taken_or_added, None)
        if code.allowed or structure.allowed:
            offers = self._lookup.offers(files, self._code_of(part.outlined), taken)
            place(offers, code, structure, None if generous else part.room, taken)
        if part.wants_ranked and code.allowed and files and not generous:
            self.ranked.pack(files, code, taken_or_added, part.room)
        if tree.allowed:
            self._map.pack([file.path for file in (*part.files, *part.outlined)], tree, generous)
        packers = (docs, code, structure, tree)
        related = (one for packer in (code, structure, docs, tree) for one in packer.passages())
        return Selection(
            tuple(fragment for packer in packers for fragment in packer.fragments()),
            tuple(packer.use() for packer in packers),
            guidelines=render_passages(one for one in docs.passages() if one.path in rule_paths),
            related=render_passages(one for one in related if one.path not in rule_paths),
        )

    def fill(self, part: Part, shares: Mapping[BackgroundSource, int]) -> Selection:
        """Use all the room: what one source leaves goes to those that had to cut."""
        chosen = self.select(part, shares, generous=True)
        # A source that used nothing is allowed nothing in later rounds, and so cuts nothing there.
        short = {use.source for use in chosen.uses if use.cut}
        for source in _FIRST_TO_GET_SPARE_ROOM:
            spare = sum(shares.values()) - chosen.tokens
            use = chosen.uses[BACKGROUND_SOURCES.index(source)]
            if (use.cut or source in short) and use.used + spare > use.allowed:
                allowed = {one.source: one.used for one in chosen.uses} | {source: use.used + spare}
                chosen = self.select(part, allowed, generous=True)
        return chosen

    @cached_property
    def ranked(self) -> "Ranked":
        from reviewbot.plan.background.ranked.related import Ranked

        ranked = Ranked(self._trees, self._code, self._admission, self._settings.max_shards)
        self._unsearched |= ranked.unsearched
        return ranked

    @cached_property
    def _map(self) -> "RepositoryMap":
        from reviewbot.plan.background.repomap import RepositoryMap

        files = self._lookup.files
        return RepositoryMap(self._admission.among(files.paths), files)

    def _code_of(self, files: Iterable[FileDiff]) -> list[FileDiff]:
        return code_among(files, self._admission.verdicts)

    def _pack_docs(
        self, files: tuple[FileDiff, ...], allowed: int, generous: bool
    ) -> tuple[Packer, set[str]]:
        """Return the rules and the docs that name what changed, and which paths hold the rules."""
        packer = Packer("docs", allowed, self._count)
        if not allowed:
            return packer, set()
        base_tip = self._trees.base_tip
        paths = [path for file in files for path in (file.path, file.old_path) if path]
        rules = rule_files(base_tip, paths)
        Guidelines(rules, paths, self._admission).pack(packer, generous)
        rule_paths = {one.path for one in packer.passages()}
        known = {*self.files, *paths, *(file.path for file in rules)}
        self._manual.pack(self._lookup.edits(self._code_of(files)), known, packer, generous)
        return packer, rule_paths
