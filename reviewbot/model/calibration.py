"""What `reviewbot calibrate` found. docs/meter.md describes it."""

from typing import Literal

from reviewbot.model.frozen import frozen

CALIBRATION_SCHEMA = 1

Outcome = Literal["time", "tokens"]


@frozen
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


@frozen
class AttentionFit:
    runs: int
    alpha: Estimate
    beta: Estimate
    ratio: Estimate  # the bytes that cost as much as one more file
    max_attention: float


@frozen
class GuardFit:
    runs: int
    tokens_per_unit: Estimate


@frozen
class Calibration:
    schema: int
    outcome: Outcome
    attention: AttentionFit | None
    attention_refused: str | None
    guard: GuardFit | None
    guard_refused: str | None
