"""What the adaptive budget decides, reports and remembers."""

import time
from dataclasses import dataclass, field, replace
from enum import StrEnum

_NEWEST_WEIGHT = 0.2


class BudgetDecision(StrEnum):
    HARD_CAP = "hard_cap"
    SOFT_CAP = "soft_cap"
    STUCK = "stuck"
    EXTEND = "extend"
    TIGHTEN = "tighten"
    HOLD = "hold"


@dataclass(frozen=True, slots=True)
class VelocityRecord:
    """One step."""

    progress_delta: float
    tokens_consumed: int
    timestamp: float = field(default_factory=time.time)  # seconds since the epoch


@dataclass(frozen=True, slots=True)
class BudgetState:
    """Where a run stands after a step, with the decision's effect applied."""

    step_budget: int
    token_budget: int
    steps_taken: int
    tokens_consumed: int
    progress: float
    velocity: float  # progress per step
    token_velocity: float  # progress per 1,000 tokens
    decision: BudgetDecision
    steps_remaining: int
    tokens_remaining: int
    is_near_soft_cap: bool
    is_at_hard_cap: bool
    estimated_steps_to_finish: int | None
    explanation: str


@dataclass(frozen=True, slots=True)
class TaskTypeProfile:
    """Moving averages over the finished runs of one kind of task."""

    task_type: str
    avg_velocity: float = 0.0
    avg_token_velocity: float = 0.0
    sample_count: int = 0
    total_steps: int = 0
    total_tokens: int = 0
    avg_completion_steps: float = 0.0


def with_run(profile: TaskTypeProfile, progress: float, steps: int, tokens: int) -> TaskTypeProfile:
    def moved(average: float, sample: float) -> float:
        return average + _NEWEST_WEIGHT * (sample - average) if profile.sample_count else sample

    return replace(
        profile,
        avg_velocity=moved(profile.avg_velocity, progress / steps),
        avg_token_velocity=moved(profile.avg_token_velocity, per_thousand(progress, tokens)),
        sample_count=profile.sample_count + 1,
        total_steps=profile.total_steps + steps,
        total_tokens=profile.total_tokens + tokens,
        avg_completion_steps=moved(profile.avg_completion_steps, float(steps)),
    )


def per_thousand(progress: float, tokens: int) -> float:
    return 1000 * progress / tokens if tokens else 0.0
