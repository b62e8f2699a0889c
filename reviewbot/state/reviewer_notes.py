"""Reviewers' notes for a person, which stand until the whole change has been reviewed again."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from reviewbot.masking import mask
from reviewbot.model.findings import Findings
from reviewbot.model.plan import Plan
from reviewbot.util.text import shortened

_NOTE_CHARS = 1_000
_MOST_EARLIER = 10


def own_notes(findings: Findings) -> tuple[str, ...]:
    """Return this review's notes, masked and shortened, each on one line."""
    lines = (" ".join(mask(note.text).split()) for note in findings.reviewer_notes)
    return _distinct(shortened(line, _NOTE_CHARS) for line in lines)


def standing_notes(findings: Findings) -> tuple[str, ...]:
    """Return the notes to remember, the newest first."""
    return own_notes(findings) + findings.earlier_notes


def with_earlier_notes(findings: Findings, plan: Plan, earlier: Sequence[str]) -> Findings:
    """Return the findings with the notes of earlier reviews, unless this one replaces those."""
    is_answered = bool(plan.briefs) and all(one.id in findings.reported for one in plan.briefs)
    spares_lines = any(omission.category == "carried" for omission in plan.unopened)
    if is_answered and not spares_lines:
        return findings
    own = own_notes(findings)
    kept = _distinct(note for note in earlier if note not in own)
    return replace(findings, earlier_notes=kept[:_MOST_EARLIER])


def _distinct(notes: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, notes)))
