"""From a draft to the brief's text, and to the record of what that text holds."""

import hashlib
import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from reviewbot.budget.guard import band_of
from reviewbot.budget.turns import max_turns
from reviewbot.model.change import FileDiff, PullRequest
from reviewbot.model.context import Selection, SourceUse
from reviewbot.model.history import Run
from reviewbot.model.plan import Brief, Placement, Plan
from reviewbot.plan.brief.absent import Absent, absent_from, lacks_lines_of_other_briefs
from reviewbot.plan.brief.background import BriefBackground
from reviewbot.plan.brief.draft import Draft
from reviewbot.plan.brief.earlier import EarlierSection
from reviewbot.plan.brief.reindented import reindented_blocks
from reviewbot.plan.brief.taken_away import taken_away_text
from reviewbot.plan.reading.excerpts import tokens_in
from reviewbot.plan.reading.render import passages
from reviewbot.render.templating import Dialect, TemplateFile, render
from reviewbot.tokens import TokenCounter
from reviewbot.util.errors import UserError
from reviewbot.util.serial import to_data
from reviewbot.util.text import Markdown, code_span, data_block, printable, split_lines

if TYPE_CHECKING:
    from reviewbot.plan.background.selection import Background

BUILT_IN = TemplateFile("brief.md.j2")
_DIALECT = Dialect(prose=printable, name=code_span)
_LIST_ROWS = (40, 20, 10, 3, 0)  # tried in turn until the instructions fit their allowance
_DESCRIPTION_TOKENS = 500
# After a full stop, or before a blank line, a list's item or a table's row. Prose is often wrapped.
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s|(?<=。)|\n(?=[ \t]*(?:[\r\n*|-]|\d+\. ))")


@dataclass
class BriefWriter:
    plan: Plan  # all but its briefs
    pull: PullRequest
    counter: TokenCounter
    template: TemplateFile
    background: "Background | None"
    history: Sequence[Run]
    earlier: Mapping[str, EarlierSection]  # by brief
    taken_away: Sequence[FileDiff] = ()  # from the commit that was last reviewed

    def write(self, draft: Draft) -> Brief:
        chosen = self._select_background(draft)
        material = tokens_in(draft.excerpts) + sum(use.used for use in chosen.uses)
        material += self.counter.count(self._taken_away) + self.earlier[draft.id].tokens
        turns, turns_from = max_turns(
            draft.reviewers, self.plan.mode, material, len(draft.paths), self.history
        )
        absent = absent_from(draft, self.plan)
        values = self._values(draft, chosen, turns, absent)
        allowed = draft.allowance["instructions"]
        for rows in _LIST_ROWS:
            values |= absent.other_files(rows)
            text = render(self.template, _DIALECT, values, rows)
            tokens = self.counter.count(text)
            if tokens - material <= allowed:
                break
        cut: tuple[str, ...] = ()
        if max(len(values["links"]), len(values["not_given"])) > rows or values["unnamed_files"]:
            cut = (f"lists past {rows} rows",)
        instructions = SourceUse("instructions", max(0, tokens - material), allowed, cut)
        load = math.ceil(tokens * draft.model.token_factor)
        return Brief(
            id=draft.id,
            reviewers=draft.reviewers,
            tokens=tokens,
            budget=draft.budget,
            lines=len(split_lines(text)),
            sha256=hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest(),
            model=draft.model.name,
            window=draft.model.window,
            load=load,
            band=band_of(load, draft.model.window),
            cost_usd=round(draft.model.cost(tokens), 6),
            max_turns=turns,
            max_turns_from=turns_from,
            background=(*chosen.uses, instructions),
            contents=tuple(self._placements(draft, text, values["excerpts"])),
            text=text,
            fragments=chosen.fragments,
        )

    def _select_background(self, draft: Draft) -> Selection:
        if self._brief_background is None:
            return Selection()
        return self._brief_background.select(draft)

    @cached_property
    def _brief_background(self) -> BriefBackground | None:
        if self.background is None:
            return None
        return BriefBackground(self.background, self.plan)

    def _values(
        self, draft: Draft, chosen: Selection, turns: int, absent: Absent
    ) -> dict[str, Any]:
        """Return what the template is given, but for the lists that depend on the room left."""
        return {
            "plan": self._plan_data,
            "brief": {
                "id": draft.id,
                "budget": draft.budget,
                "max_turns": turns,
                "is_partial": lacks_lines_of_other_briefs(draft, self.plan),
            },
            "reviewers": self._reviewers(draft),
            "links": self._links(draft),
            "not_given": to_data(absent.not_given),
            "partly_given": [{"path": p, "lines": n} for p, n in absent.partly_given.items()],
            "open_findings": self.earlier[draft.id].asked,
            "dismissed_findings": self.earlier[draft.id].dismissed,
            "taken_away": self._taken_away,
            "reindented": to_data(list(reindented_blocks(draft.changed_files()))),
            "description": self._description,
            "guidelines": Markdown(chosen.guidelines),
            "related": Markdown(chosen.related),
            "excerpts": Markdown("".join(rendered.text for rendered in draft.excerpts)),
        }

    def _reviewers(self, draft: Draft) -> list[dict[str, Any]]:
        """Return the brief's roles. Users' templates may list the files that each one reads."""
        reviewers = []
        paths = draft.paths
        for reviewer in self._plan_data["reviewers"]:
            for number, shard in enumerate(reviewer["shards"], 1):
                if shard["brief"] != draft.id:
                    continue
                own = dict.fromkeys(excerpt["path"] for excerpt in shard["reading"])
                others = [path for path in paths if path not in own]
                part = {
                    "shard": number,
                    "paths": list(own),
                    "other_paths": others,
                    "reads_most": self._reads_most(len(own), len(others)),
                }
                reviewers.append(reviewer | part)
        return reviewers

    def _reads_most(self, own_files: int, other_files: int) -> bool:
        """Return whether a role's files are better given as "all but" the others."""
        if self.plan.settings.isolation == "area":
            return own_files > other_files
        return own_files > other_files + 1

    def _links(self, draft: Draft) -> list[dict[str, Any]]:
        paths, wants_all = set(draft.paths), self.plan.settings.context.links == "all"
        return [
            link
            for link in self._plan_data["links"]["artifacts"]
            if not paths.isdisjoint(link["sources"]) and (wants_all or link["on_changed_lines"])
        ]

    @cached_property
    def _plan_data(self) -> dict[str, Any]:
        data: dict[str, Any] = to_data(self.plan)
        return data

    @cached_property
    def _taken_away(self) -> Markdown:
        return Markdown(taken_away_text(self.taken_away, self.counter))

    @cached_property
    def _description(self) -> Markdown:
        """Return the pull request's title and description, fenced, and cut between sentences."""
        text = f"{self.pull.title}\n\n{self.pull.description}".strip()
        if not text:
            return Markdown("")

        def block(end: int) -> str:
            return data_block(split_lines(text[:end]))

        ends = [0, *(found.start() for found in _SENTENCE_END.finditer(text)), len(text)]
        fit = bisect_right(ends, _DESCRIPTION_TOKENS, key=lambda n: self.counter.count(block(n)))
        if fit == len(ends):
            return Markdown(block(len(text)))
        return Markdown(block(ends[fit - 1]) + "The rest of the description is left out.\n")

    def _placements(self, draft: Draft, text: str, excerpts: str) -> Iterator[Placement]:
        start = text.find(excerpts)
        if start < 0:
            raise UserError(
                f"{self.template.name}: a brief must hold its excerpts unaltered. "
                "Put `{{ excerpts }}` on a line of its own."
            )
        line = text.count("\n", 0, start) + 1
        for rendered in draft.excerpts:
            excerpt = rendered.excerpt
            yield Placement(excerpt.path, excerpt.depth, tuple(passages(rendered, line)))
            line += rendered.text.count("\n")
