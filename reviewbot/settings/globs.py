"""Matching paths against the patterns in the settings."""

import re
from collections.abc import Callable
from functools import cache

import bracex

_MOST_CHOICES = 100
_MOST_BRACES = 50  # deeper nesting could overflow bracex's stack


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a test for paths, by .gitignore's rules. Raises ValueError for a bad pattern."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # it loads slowly, and the defaults have no patterns

    lines = []
    for pattern in patterns:
        lines += _as_gitignore(pattern)
    spec = GitIgnoreSpec.from_lines(lines, backend="simple")
    # A line feed in a name would end the pattern's match early.
    return lambda path: spec.match_file(path.replace("\n", " "), separators=("/",))


def _as_gitignore(pattern: str) -> list[str]:
    """Return a pattern as lines of a .gitignore.

    People write `./a` and `*.{a,b}`, which in a .gitignore would quietly match nothing.
    """
    if pattern.count("{") > _MOST_BRACES:
        raise ValueError("too many braces")
    anchored = re.sub(r"^(!?)\./", r"\1/", pattern)
    try:
        return bracex.expand(anchored, keep_escapes=True, limit=_MOST_CHOICES)
    except bracex.ExpansionLimitException:
        raise ValueError("too many choices") from None
