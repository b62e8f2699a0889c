"""Matching paths against the patterns in the settings."""

from collections.abc import Callable
from functools import cache


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a test for paths, by .gitignore's rules. Raises ValueError for a bad pattern."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(patterns, backend="simple")
    # A line feed in a name would end the pattern's match early.
    return lambda path: spec.match_file(path.replace("\n", " "), separators=("/",))
