"""The `links` section."""

from dataclasses import dataclass
from typing import Literal

from reviewbot.settings.option import Glob, option


@dataclass(frozen=True)
class Route:
    match: Glob = option("", "The link targets that this route takes.")
    to: str = option("", "What to charge instead: `#section`, `file` or `file#section`.")


@dataclass(frozen=True)
class LinkSettings:
    policy: Literal["count", "count+size", "bytes", "attention"] = option(
        "count", "The advisory ceiling on what one document links to."
    )
    max_artifacts: int = option(16, "Distinct artifacts, under `count` and `count+size`.", 1)
    charge: Literal["file", "section"] = option(
        "file", "Whether a link to `#heading` or `#L10-L20` costs the file or that part."
    )
    routes: tuple[Route, ...] = option((), "Send links to a section or to another file.")
