"""Matching paths against the patterns in the settings."""

import re
from collections.abc import Callable
from functools import cache

_ENDING = re.compile(r"\*\.\w+")


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a test for paths, by .gitignore's rules. Raises ValueError for a bad pattern."""
    if all(map(_ENDING.fullmatch, patterns)):  # as the defaults are; pathspec is slow to import
        endings = [f"{pattern[1:]}/" for pattern in patterns]
        return lambda path: any(ending in f"{path}/" for ending in endings)
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(patterns, backend="simple")
    # A line feed in a name would end the pattern's match early.
    return lambda path: spec.match_file(path.replace("\n", " "), separators=("/",))
