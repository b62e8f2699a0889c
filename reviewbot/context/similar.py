"""The callers, tests, twins and definitions of what changed."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul

from reviewbot.context import reasons, weights
from reviewbot.context.blocks import Blocks, Match
from reviewbot.context.codebase import Codebase
from reviewbot.context.lexicon import is_compound
from reviewbot.context.neighbours import Evidence, Neighbours
from reviewbot.context.packing import Passage, Shelf
from reviewbot.context.subject import Subject
from reviewbot.model.ranges import Spans, subtract

_MOST_FILES = 40
_MOST_BYTES = 1_500_000
_LONGEST_BLOCK_BYTES = 2_000  # more is data or minified code
_OVERHEAD_TOKENS = 14
_LEAST_WORTH = 1e-4  # the chance, for each token, that a block still has to change
_OWN_FILE_CHANCE, _OWN_FILE_BLOCKS = 0.05, 2
_MOST_MISFITS = 8


@dataclass(frozen=True, slots=True)
class Lead:
    """A file that may bear on the change, and the changed file that it is tied to most."""

    path: str
    subject: Subject
    evidence: Evidence
    blocks: Blocks
    match: Match


@dataclass(frozen=True, slots=True)
class _Candidate:
    worth: float
    path: str
    start: int
    end: int
    text: bytes
    subject: Subject
    evidence: Evidence


class Similar:
    def __init__(self, code: Codebase, history: Sequence[Sequence[str]]) -> None:
        self._code = code
        self._likeliest = lru_cache(256)(Neighbours(code, history).likeliest)
        self._blocks = lru_cache(128)(lambda path: Blocks(code.index.contents[path]))
        self._match = lru_cache(256)(self._match_blocks)
        self._ranked = lru_cache(8)(self._rank)

    def pack(
        self,
        subjects: tuple[Subject, ...],
        shelf: Shelf,
        taken: Callable[[str], Spans],
        generous: bool,
    ) -> None:
        misfits = 0
        for candidate in self._ranked(subjects):
            if misfits >= _MOST_MISFITS or (candidate.worth < _LEAST_WORTH and not generous):
                break
            if passage := self._passage(candidate, taken(candidate.path), generous):
                misfits += not shelf.add(passage)

    def leads(self, subjects: Sequence[Subject]) -> list[Lead]:
        """Shortlist files by their words alone, then look inside those."""
        offers = (
            (-weights.chance(evidence, weights.FILE), path, number, evidence)
            for number, subject in enumerate(subjects)
            for path, evidence in self._likeliest(subject, _MOST_FILES).items()
        )
        chosen: dict[str, tuple[Subject, Evidence]] = {}
        room = _MOST_BYTES
        for _, path, number, evidence in sorted(offers):
            size = len(self._code.index.contents[path])
            if path not in chosen and len(chosen) < _MOST_FILES and size <= room:
                chosen[path] = subjects[number], evidence
                room -= size
        matches = {path: self._match(path, subject) for path, (subject, _) in chosen.items()}
        words = max((match.best_words for match in matches.values()), default=0) + 0.1
        parts = max((match.best_parts for match in matches.values()), default=0) + 0.1
        leads = []
        for path, (subject, evidence) in chosen.items():
            match = matches[path]
            best = {
                "best_block_words": match.best_words / words,
                "best_block_parts": match.best_parts / parts,
            }
            leads.append(Lead(path, subject, evidence | best, self._blocks(path), match))
        return leads

    def _match_blocks(self, path: str, subject: Subject) -> Match:
        return self._blocks(path).match(subject, self._code.index, path in self._code.tests)

    def _rank(self, subjects: tuple[Subject, ...]) -> list[_Candidate]:
        found = [one for lead in self.leads(subjects) for one in _candidates(lead)]
        found += [one for subject in subjects for one in self._uses_in_own_file(subject)]
        return sorted(found, key=lambda one: -one.worth)

    def _uses_in_own_file(self, subject: Subject) -> Iterator[_Candidate]:
        names = frozenset(filter(is_compound, subject.redeclared))
        if names and subject.path in self._code.index.contents:
            blocks = self._blocks(subject.path)
            using = (n for n, words in enumerate(blocks.words) if words & names)
            spans = ((n, (blocks.starts[n], blocks.starts[n + 1] - 1)) for n in using)
            unedited = [(n, s) for n, s in spans if subtract((s,), subject.places) == (s,)]
            for number, span in unedited[:_OWN_FILE_BLOCKS]:
                text = blocks.texts[number]
                yield _Candidate(
                    _OWN_FILE_CHANCE / _cost(text), subject.path, *span, text, subject, {}
                )

    def _passage(self, one: _Candidate, taken: Spans, generous: bool) -> Passage | None:
        free = subtract(((one.start, one.end),), taken)
        if not free or len(one.text) > _LONGEST_BLOCK_BYTES:
            return None
        file = self._code.file(one.path)
        passage = file.part(*max(free, key=lambda span: span[1] - span[0]))
        if not (filled := passage.trimmed()).lines:
            return None
        facts = ("\n".join(passage.lines).encode(), one.subject, one.evidence, self._code.index)
        reason = reasons.strong_tie(*facts)
        if generous and one.evidence:
            reason = reason or reasons.weak_tie(*facts)
        return passage.because(reasons.located(reason, file, filled.start)) if reason else None


def _candidates(lead: Lead) -> Iterator[_Candidate]:
    """Each block of a file is worth less for those that come before it."""
    texts, starts, signals = lead.blocks.texts, lead.blocks.starts, lead.match.signals
    factors, base = [weights.BLOCK[name] for name in signals], weights.BLOCK["base"]
    rows = zip(*signals.values(), strict=True)
    chances = [weights.logistic(sum(map(mul, factors, row), base)) for row in rows]
    worths = [chance / _cost(text) for chance, text in zip(chances, texts, strict=True)]
    unmet = weights.chance(lead.evidence, weights.FILE)
    for n in sorted(range(len(texts)), key=worths.__getitem__, reverse=True)[:60]:
        place = (lead.path, starts[n], starts[n + 1] - 1)
        yield _Candidate(unmet * worths[n], *place, texts[n], lead.subject, lead.evidence)
        unmet *= math.sqrt(1 - chances[n])


def _cost(text: bytes) -> float:
    """Guess a block's price in a brief; only those that are placed are counted."""
    return len(text) / 4.2 + 2.5 * text.count(b"\n") + _OVERHEAD_TOKENS
