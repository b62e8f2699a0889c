"""Asking for a brief's background: for which lines, and in how many tokens."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from reviewbot.model.change import FileDiff
from reviewbot.model.context import Selection
from reviewbot.model.plan import Plan
from reviewbot.plan.background.allowance import scaled
from reviewbot.plan.background.part import Part, room_for
from reviewbot.plan.brief.draft import Draft
from reviewbot.plan.reading.excerpts import tokens_in
from reviewbot.plan.reading.narrow import narrow
from reviewbot.util.ranges import Ranges

if TYPE_CHECKING:
    from reviewbot.plan.background.selection import Background


class BriefBackground:
    def __init__(self, background: "Background", plan: Plan) -> None:
        self._background = background
        self._plan = plan
        self._diff_tokens = {file.path: file.diff_tokens for file in plan.files}

    def select(self, draft: Draft) -> Selection:
        wanted = draft.allowance.copy()
        del wanted["instructions"]
        tokens = tokens_in(draft.excerpts)
        files, outlined = [], []
        for path, ranges in draft.changed_lines().items():
            if ranges:
                files.append(self._narrowed(path, ranges))
            else:
                outlined.append(self._background.files[path])
        total = draft.capacity.for_background(tokens, sum(wanted.values()))
        settings = self._plan.settings.context
        part = Part(
            files=tuple(files),
            outlined=tuple(outlined),
            of_all_briefs=self._of_all_briefs,
            shown=draft.shown_lines(),
            room=room_for(tokens, settings.proportion, self._tokens_round_the_hunks(draft)),
            wants_ranked=settings.ranked,
        )
        return self._background.select(part, scaled(wanted, total))

    def _tokens_round_the_hunks(self, draft: Draft) -> int:
        deepened = (one.excerpt for one in draft.excerpts if one.excerpt.depth == "definitions")
        return sum(max(one.tokens - self._diff_tokens[one.path], 0) for one in deepened)

    @cached_property
    def _of_all_briefs(self) -> tuple[FileDiff, ...]:
        lines: defaultdict[str, Ranges] = defaultdict(Ranges)
        for reviewer in self._plan.reviewers:
            for shard in reviewer.shards:
                for excerpt in shard.reading:
                    lines[excerpt.path] |= excerpt.ranges
        return tuple(self._narrowed(path, lines[path]) for path in sorted(lines))

    def _narrowed(self, path: str, kept: Ranges) -> FileDiff:
        """Return the file with only these lines changed. One that is in outline stays whole."""
        file = self._background.files[path]
        if not kept:
            return file
        return narrow(file, file.changed - kept)
