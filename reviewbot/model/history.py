"""Past reviews, as `reviewbot history` collects them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Run:
    """One audited brief."""

    reviewers: tuple[str, ...]
    mode: str
