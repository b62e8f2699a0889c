"""What the plans of past merges add up to. These records are `reviewbot survey`'s JSON."""

from reviewbot.model.frozen import frozen
from reviewbot.model.plan import Mode, Tokenizer

SURVEY_SCHEMA = 1


@frozen
class Replay:
    commit: str
    subject: str
    files: int
    total_tokens: int
    diff_tokens: int
    mode: Mode
    coverage: float
    briefs: int
    cost_usd: float
    warnings: tuple[str, ...]  # by code
    failed_gates: tuple[str, ...]


@frozen
class Spread:
    p50: float
    p90: float
    max: float
    sum: float


@frozen
class Refusal:
    commit: str
    reason: str


@frozen
class Survey:
    schema: int
    tokenizer: Tokenizer
    flat_rate: bool
    background: bool
    total_tokens: Spread
    diff_tokens: Spread
    cost_usd: Spread
    modes: dict[str, int]
    with_warning: int
    warnings: dict[str, int]  # on how many changes each would have fired
    gates: dict[str, int]
    changes: tuple[Replay, ...]
    refused: tuple[Refusal, ...]
