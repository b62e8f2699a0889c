"""Declaring a setting. The parser, the JSON Schema and the manual all read these declarations."""

from dataclasses import field
from typing import Any, NewType

Glob = NewType("Glob", str)  # a pattern, as in .gitignore
Share = NewType("Share", float)  # 0 to 1, or a percentage

LARGEST = 1_000_000_000


def option(default: Any, doc: str, least: float = 0, most: float = LARGEST) -> Any:
    metadata = {"doc": doc, "least": least, "most": most}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)
