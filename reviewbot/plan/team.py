"""The reviewers of a change: each one's budget, reading list and briefs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from reviewbot.brief.draft import Draft
from reviewbot.budget import formula
from reviewbot.budget.pricing import ModelTerms, model_terms
from reviewbot.budget.window import Capacity, capacity
from reviewbot.classify.verdict import Verdict
from reviewbot.context.allowance import allowance
from reviewbot.model.context import Source
from reviewbot.model.figures import share_of
from reviewbot.model.frozen import frozen
from reviewbot.model.plan import Mode, Reviewer, Shard
from reviewbot.reading.lists import Excerpts, ReadingList, Room, reading_list, tokens_in
from reviewbot.reading.render import Rendered
from reviewbot.reading.scope import Scope
from reviewbot.reading.shared import combined
from reviewbot.settings import Settings
from reviewbot.tokens import TokenCounter

SHARED = "shared"
_SHRINK = 0.9


@frozen
class Member:
    name: str
    scope: Scope
    budget: int
    room: Room
    model: ModelTerms
    capacity: Capacity
    allowance: dict[Source, int]
    reading: ReadingList


@dataclass
class Team:
    settings: Settings
    mode: Mode
    verdicts: Mapping[str, Verdict]
    counter: TokenCounter
    excerpts: Excerpts
    members: list[Member]

    def enlist(self, name: str, scope: Scope, total_tokens: int, large: frozenset[str]) -> None:
        """Add a reviewer. `large` are the files that are flagged for delegation."""
        settings, terms = self.settings, self.settings.reviewers[name]
        budget = formula.budget(terms.base, total_tokens, settings)
        model = model_terms(terms.model or settings.model, settings)
        allowed = allowance(settings.context, terms.preset)
        holds = capacity(model, allowed["instructions"])
        room = Room(
            limit=min(budget, holds.at_most),
            deepen_up_to=min(int(budget * settings.budget.deepen_up_to), holds.at_ease),
            max_shards=settings.max_shards,
            depth=terms.depth or settings.depth,
            never_full=large if self.mode == "shared" else frozenset(),
        )
        reading = reading_list(name, scope, room, self.excerpts)
        self.members.append(Member(name, scope, budget, room, model, holds, allowed, reading))

    def drafts(self, max_briefs: int | None) -> list[Draft]:
        """Return the briefs to write, first cutting the lists down to the window and the limit."""
        shared = self._shared_draft() if self.mode == "shared" else None
        while shared and tokens_in(shared.excerpts) > shared.capacity.at_most:
            self._shrink()
            shared = self._shared_draft()
        if max_briefs is not None:
            self._cap_shards(max_briefs)
            shared = shared and self._shared_draft()
        own = [
            Draft(brief, (m.name,), m.budget, shard, m.model, m.capacity, m.allowance)
            for m in self.members
            for brief, shard in self._shards(m)
            if brief != SHARED
        ]
        return [shared, *own] if shared else own

    def records(self) -> tuple[Reviewer, ...]:
        return tuple(map(self._record, self.members))

    def _shards(self, member: Member) -> Iterator[tuple[str, list[Rendered]]]:
        first = SHARED if self.mode == "shared" else member.name
        for number, shard in enumerate(member.reading.shards, 1):
            yield first if number == 1 else f"{member.name}-{number}", shard

    def _shared_draft(self) -> Draft | None:
        """One context has one model: the dearest that its reviewers name."""
        active = [member for member in self.members if member.reading.shards]
        if not active:
            return None
        model = max((m.model for m in active), key=lambda m: (not m.flat, m.input_price))
        allowances = [member.allowance for member in active]
        agree = all(other == allowances[0] for other in allowances)
        allowed = allowances[0] if agree else allowance(self.settings.context)
        return Draft(
            id=SHARED,
            reviewers=tuple(member.name for member in active),
            budget=sum(member.budget for member in active),
            excerpts=combined((m.reading.shards[0] for m in active), self.verdicts, self.counter),
            model=model,
            capacity=capacity(model, allowed["instructions"]),
            allowance=allowed,
        )

    def _shrink(self) -> None:
        """Give up depth first, then lines from the largest lists."""
        if any(member.room.deepen_up_to for member in self.members):
            self._reread([replace(member.room, deepen_up_to=0) for member in self.members])
            return
        largest = max(tokens_in(s) for m in self.members for s in m.reading.shards[:1])
        limit = int(largest * _SHRINK)
        self._reread([replace(m.room, limit=min(m.room.limit, limit)) for m in self.members])

    def _cap_shards(self, max_briefs: int) -> None:
        counts = [len(member.reading.shards) for member in self.members]
        if sum(counts) > max_briefs:
            caps = range(max_briefs, 0, -1)
            most = next(cap for cap in caps if sum(min(n, cap) for n in counts) <= max_briefs)
            self._reread([replace(member.room, max_shards=most) for member in self.members])

    def _reread(self, rooms: Sequence[Room]) -> None:
        self.members = [
            replace(m, room=room, reading=reading_list(m.name, m.scope, room, self.excerpts))
            for m, room in zip(self.members, rooms, strict=True)
        ]

    def _record(self, member: Member) -> Reviewer:
        terms, reading = self.settings.reviewers[member.name], member.reading
        shards = tuple(
            Shard(brief, tokens_in(shard), tuple(rendered.excerpt for rendered in shard))
            for brief, shard in self._shards(member)
        )
        lines = sum(excerpt.lines for shard in shards for excerpt in shard.reading)
        return Reviewer(
            name=member.name,
            base=terms.base,
            budget=member.budget,
            active=bool(shards or member.scope.files),
            coverage=share_of(lines, member.scope.lines),
            shards=shards,
            focus=terms.focus,
            limit=member.room.limit,
            needs=reading.needs,
            fits=reading.fits,
            shards_needed=reading.shards_needed,
        )
