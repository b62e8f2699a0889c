"""A reviewer's own word, set against what was delivered."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from reviewbot.audit.credit import Credit
from reviewbot.audit.paths import Locator
from reviewbot.audit.record import END, Delivery, Report
from reviewbot.model.plan import Plan
from reviewbot.model.ranges import Ranges

_WITH_LINES = re.compile(r"(.+?)(?::L?|#L)(\d{1,9})(?: ?[-\u2013:] ?L?(\d{1,9}))?")


@dataclass
class Claims:
    opened: dict[str, Ranges | None] = field(default_factory=dict)  # None: no lines were named
    skipped: set[str] = field(default_factory=set)


def add_claims(claims: Claims, report: Report, where: Locator, plan: Plan, credit: Credit) -> None:
    skipped = {where.path(_split(entry, credit)[0]) for entry in report.skipped}
    claims.skipped |= skipped
    for entry in report.opened:
        written, lines = _split(entry, credit)
        path = where.path(written)
        if not where.brief(path):
            known = claims.opened.get(path)
            claims.opened[path] = known | lines if known and lines else known or lines
        elif where.brief(path) == credit.brief.id:
            # To have opened the brief is to have opened the files in those lines of it.
            implied = Credit(plan, credit.brief)
            implied.add(Delivery(path, lines or Ranges(new=((1, END),)), 0, brief=credit.brief.id))
            claims.opened = dict.fromkeys(implied.touched - skipped) | claims.opened


def _split(entry: str, credit: Credit) -> tuple[str, Ranges | None]:
    match = None if entry in credit.planned or len(entry) > 5000 else _WITH_LINES.fullmatch(entry)
    if not match:
        return entry, None
    first, last = sorted((int(match[2]), int(match[3] or match[2])))
    return match[1], Ranges(new=((first, last),))


def overclaimed(claims: Claims, credit: Credit, known: Iterable[str]) -> tuple[str, ...]:
    """Return the files that were never opened, or whose claimed lines were not all delivered."""
    return tuple(
        path
        for path in sorted(claims.opened.keys() & set(known))
        if path not in credit.touched or (claims.opened[path] or Ranges()) & credit.unread(path)
    )
