"""What a review will take: from its size, or from past runs."""

from collections.abc import Sequence
from typing import Literal

from reviewbot.model.history import Run
from reviewbot.model.plan import Brief, Cost, Mode

_TOKENS_PER_READ = 10_000  # an agent reads a long brief in pages


def max_turns(
    reviewers: Sequence[str], mode: Mode, tokens: int, files: int, history: Sequence[Run]
) -> tuple[int, Literal["size", "history"]]:
    """Allow for paging through the brief, opening each file and a neighbour, and reporting."""
    return 10 + 2 * files + tokens // _TOKENS_PER_READ, "size"


def with_range(cost: Cost, briefs: Sequence[Brief], mode: Mode, history: Sequence[Run]) -> Cost:
    return cost
