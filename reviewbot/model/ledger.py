"""The meter's ledger: one of these a line. docs/meter.md describes them."""

from dataclasses import dataclass
from typing import Literal

from reviewbot.model.audit import StopReason
from reviewbot.model.ranges import Ranges

LEDGER_SCHEMA = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Started:
    event: Literal["start"] = "start"
    reviewbot_ledger: int = LEDGER_SCHEMA
    at: float
    brief: str
    sha256: str  # the brief's
    head: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Served:
    event: Literal["read"] = "read"
    at: float
    path: str
    served: Literal["excerpt", "lines", "file", "outline", "nothing"]
    ranges: Ranges
    bytes: int
    tokens: int
    progress: float
    decision: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finished:
    event: Literal["finish"] = "finish"
    at: float
    stop_reason: StopReason


Entry = Started | Served | Finished
