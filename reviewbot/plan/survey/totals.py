"""Summing up the plans of past merges."""

import time
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from reviewbot.budget.forecast import assumptions, likely_usd, runner_for
from reviewbot.comment.budgets import tokens_given
from reviewbot.model.cost import Cost
from reviewbot.model.plan import Plan
from reviewbot.model.survey import SURVEY_SCHEMA, Monthly, PerMerge, Refusal, Replay, Survey
from reviewbot.settings import Settings
from reviewbot.util.figures import percentile

REVIEWS_PER_MERGE = 2.7  # what Cloudflare reports of its pull requests, over their pushes

_DAY = 86_400
_DAYS_IN_A_MONTH = 30.4
_FEWEST_DAYS, _MOST_DAYS = 7, 90


def replay_of(plan: Plan, subject: str, pushes: float) -> Replay:
    cost, runs = Cost(), 0
    if plan.should_review:
        cost, runs = plan.cost, len(plan.briefs)
    return Replay(
        commit=plan.head or "",
        subject=subject,
        files=len(plan.files),
        total_tokens=plan.total_tokens,
        diff_tokens=plan.diff_tokens,
        mode=plan.mode,
        coverage=plan.coverage,
        briefs=len(plan.briefs),
        cost_usd=plan.cost.usd,
        warnings=tuple(sorted({note.code for note in plan.notes if note.level == "warning"})),
        failed_gates=tuple(sorted({gate.name for gate in plan.gates if gate.state == "failed"})),
        runs=runs,
        brief_tokens=cost.tokens,
        likely_usd=cost.likely_usd,
        low_usd=cost.low_usd,
        high_usd=cost.high_usd,
        whole_reviews=round(whole_reviews(plan, pushes), 3),
    )


def whole_reviews(plan: Plan, pushes: float) -> float:
    """Return how many whole reviews of a change would cost as much as so many pushes of it.

    With receipts, each push still takes a run, but the runs share the change's lines among them.
    """
    if not (plan.settings.receipts and plan.cost.likely_usd) or pushes <= 1:
        return pushes
    parts = max(1, pushes / len(plan.briefs))
    usd = 0.0
    for brief in plan.briefs:
        excerpts = tokens_given(plan, {brief.id})
        tokens = round(brief.tokens - excerpts + excerpts / parts)
        usd += parts * likely_usd(tokens, runner_for(brief.reviewers, brief.model, plan.settings))
    return usd / plan.cost.likely_usd


def monthly(replays: Sequence[Replay], times: Sequence[int], reviews_per_merge: float) -> Monthly:
    """Return the cost of a month of such merges. `times` are those of the branch's commits."""
    now = time.time()
    days = min(max(round((now - min(times)) / _DAY), _FEWEST_DAYS), _MOST_DAYS)
    # The oldest commit only starts the clock.
    recent = sum(now - made <= days * _DAY for made in times[:-1])
    merges = recent / days * _DAYS_IN_A_MONTH
    return Monthly(
        merges=round(merges, 1),
        days=days,
        reviews_per_merge=reviews_per_merge,
        likely_usd=round(merges * fmean(r.likely_usd * r.whole_reviews for r in replays), 2),
        low_usd=round(merges * fmean(r.low_usd * r.whole_reviews for r in replays), 2),
        high_usd=round(merges * fmean(r.high_usd * r.whole_reviews for r in replays), 2),
    )


def survey_of(
    replays: Sequence[Replay],
    refused: Sequence[Refusal],
    sample: Plan,
    settings: Settings,
    month: Monthly,
) -> Survey:
    """Return the survey of these replays.

    `sample` is any one of the plans: they share their tokenizer, prices and gates.
    """
    failed = Counter(name for replay in replays for name in replay.failed_gates)
    return Survey(
        schema=SURVEY_SCHEMA,
        tokenizer=sample.tokenizer,
        flat_rate=sample.cost.flat_rate or sample.settings.model is None,
        background=True,
        total_tokens=_spread([replay.total_tokens for replay in replays]),
        diff_tokens=_spread([replay.diff_tokens for replay in replays]),
        cost_usd=_spread([replay.cost_usd for replay in replays]),
        modes={mode: sum(r.mode == mode for r in replays) for mode in ("shared", "branch")},
        with_warning=sum(bool(replay.warnings) for replay in replays),
        warnings=dict(Counter(code for r in replays for code in r.warnings).most_common()),
        gates={gate.name: failed[gate.name] for gate in sample.gates},
        changes=tuple(replays),
        refused=tuple(refused),
        profile=settings.profile,
        runs=_spread([replay.runs for replay in replays]),
        brief_tokens=_spread([replay.brief_tokens for replay in replays]),
        likely_usd=_spread([replay.likely_usd for replay in replays]),
        month=month,
        assumed=_assumed(settings),
    )


def _assumed(settings: Settings) -> str:
    runners = [
        runner_for([name], role.model or settings.model, settings)
        for name, role in settings.reviewers.items()
        if role.enabled
    ]
    if not runners:
        return ""
    return assumptions(runners, past_runs=0, counted=False)


def _spread(values: Sequence[float]) -> PerMerge:
    return PerMerge(
        percentile(values, 50), percentile(values, 90), max(values), round(sum(values), 6)
    )
