"""A plan within the caps on real spend."""

from collections.abc import Callable, Iterator, Sequence
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from reviewbot.budget.spend import counted_usd
from reviewbot.model.cost import RunningTotal, UnknownSpend
from reviewbot.model.notes import Gate, Note
from reviewbot.model.plan import Plan
from reviewbot.plan.cheaper import Candidate, PlanUnder, cheap_enough
from reviewbot.plan.notes import warnings_first
from reviewbot.settings.vocabulary import Risk
from reviewbot.util.figures import dollars
from reviewbot.util.ranges import Ranges
from reviewbot.util.text import plural

DEFAULT_LABEL = "review-anyway"

_NAMES_SHOWN = 3
_PERIODS = {"month": "this month", "pull_request": "on this pull request"}

# Called only if `spend.month` is set, since it may cost requests. None: nothing keeps count.
MonthsSpend = Callable[[], RunningTotal | UnknownSpend | None]


class Cap(Struct, frozen=True):
    key: str
    usd: float
    spent_usd: float
    unpriced: int

    @property
    def room(self) -> float:
        return round(self.usd - self.spent_usd, 6)

    def __str__(self) -> str:
        text = f"Reviews {_PERIODS[self.key]} have cost {dollars(self.spent_usd)}"
        if self.unpriced:
            text += f", counting {plural(self.unpriced, 'run')} with no figure at the forecast"
        return f"{text}; `spend.{self.key}` is {dollars(self.usd)}."


def within_caps(
    plan: Plan, spent: RunningTotal | UnknownSpend, this_month: MonthsSpend, plan_under: PlanUnder
) -> Plan:
    """Return the plan itself, a cheaper one near a cap, or one not to be run past it."""
    if not plan.should_review:
        return plan
    spend, caps = plan.settings.spend, []
    one_run = plan.cost.likely_usd / len(plan.briefs)
    for key, usd in (("pull_request", spend.pull_request), ("month", spend.month)):
        if usd is None:
            continue
        total = this_month() if key == "month" else spent
        if total is None:
            message = "`spend.month` is not applied, since this month's history is not at hand."
            plan = _with_notes(plan, Note("note", "month_unknown", message))
        elif isinstance(total, RunningTotal):
            caps.append(Cap(key, usd, counted_usd(total, one_run), total.unpriced))
        elif not _is_lifted(plan):
            return _stopped(plan, key, total)
    if caps:
        plan = _capped(plan, min(caps, key=lambda cap: cap.room), plan_under)
    if plan.should_review and spend.run is not None:
        plan = _with_notes(plan, *_cut_off_notes(plan, spend.run))
    return plan


def _label(plan: Plan) -> str:
    return plan.settings.gates.override_label or DEFAULT_LABEL


def _is_lifted(plan: Plan) -> bool:
    return _label(plan).casefold() in map(str.casefold, plan.labels)


def _stopped(plan: Plan, key: str, unknown: UnknownSpend) -> Plan:
    """Return a plan that asks for no review, and fails so that nobody takes it for one."""
    message = (
        f"No review is asked for, since `spend.{key}` cannot be checked: {unknown.cause}. Re-run "
        f"the job, with a token that can read comments. The label `{_label(plan)}` overrides this."
    )
    return replace(plan, should_review=False, gates=(*plan.gates, Gate("spend", "failed", message)))


def _capped(plan: Plan, cap: Cap, plan_under: PlanUnder) -> Plan:
    label = _label(plan)
    fits = cap.room > 0 and plan.cost.likely_usd <= cap.room
    if _is_lifted(plan):
        if fits:
            return plan
        message = f"{cap} The label `{label}` lifts that cap."
        return _with_notes(plan, Note("note", "cap_overridden", message))
    if cap.room <= 0:
        lines = _lines_in_words(plan, _lines_handed_over(plan))
        message = (
            f"{cap} No review is asked for, which leaves {lines} unreviewed. "
            f"The label `{label}` overrides this."
        )
        plan = replace(
            _with_notes(plan, Note("warning", "cap_reached", message)), should_review=False
        )
    elif not fits:
        chosen = cheap_enough(plan, cap.room, plan_under)
        plan = _with_notes(chosen.plan, _near_warning(plan, chosen, cap, label))
    return replace(plan, cost=replace(plan.cost, room_usd=max(0.0, cap.room)))


def _near_warning(plan: Plan, chosen: Candidate, cap: Cap, label: str) -> Note:
    cheaper, given_up = chosen.plan, chosen.given_up
    usd = dollars(cheaper.cost.likely_usd)
    said = [str(cap)]
    if given_up:
        full = dollars(plan.cost.likely_usd)
        said.append(f"To cost about {usd} and not {full}, this plan gives up {_listed(given_up)}.")
    kept = _lines_handed_over(cheaper)
    lost = {path: lines - kept.get(path, 0) for path, lines in _lines_handed_over(plan).items()}
    if any(lines > 0 for lines in lost.values()):
        said.append(f"That leaves {_lines_in_words(plan, lost)} unreviewed.")
    if cheaper.cost.likely_usd > cap.room:
        said.append(f"At about {usd}, this review will likely pass the cap, and be the last.")
    said.append(f"The label `{label}` overrides this.")
    return Note("warning", "cap_near", " ".join(said))


def _cut_off_notes(plan: Plan, cap: float) -> Iterator[Note]:
    if dear := [brief for brief in plan.briefs if brief.likely_usd > cap]:
        dearest = max(brief.likely_usd for brief in dear)
        message = (
            f"`spend.run` is {dollars(cap)}, which may cut off {plural(len(dear), 'run')}: "
            f"the dearest likely costs {dollars(dearest)}."
        )
        yield Note("note", "cap_on_run", message)


def _lines_handed_over(plan: Plan) -> dict[str, int]:
    """Return how many of each file's changed lines are in some brief."""
    handed: dict[str, Ranges] = {}
    for reviewer in plan.reviewers:
        for excerpt in (excerpt for shard in reviewer.shards for excerpt in shard.reading):
            handed[excerpt.path] = handed.get(excerpt.path, Ranges()) | excerpt.ranges
    return {path: len(ranges) for path, ranges in handed.items()}


def _lines_in_words(plan: Plan, lines: dict[str, int]) -> str:
    """Return so many changed lines in words, naming the riskiest of their files."""
    files = [file for file in plan.files if lines.get(file.path, 0) > 0]
    if not files:
        return "this change"
    files.sort(key=lambda file: get_args(Risk).index(file.risk))
    names = ", ".join(f"`{file.path}`" for file in files[:_NAMES_SHOWN])
    if more := files[_NAMES_SHOWN:]:
        names += f" and {plural(len(more), 'more file')}"
    return f"{plural(sum(lines[file.path] for file in files), 'changed line')} in {names}"


def _listed(words: Sequence[str]) -> str:
    *others, last = words
    if not others:
        return last
    return f"{', '.join(others)} and {last}"


def _with_notes(plan: Plan, *notes: Note) -> Plan:
    return replace(plan, notes=warnings_first((*notes, *plan.notes)))
