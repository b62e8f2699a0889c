"""The imports of source files that resolve to files of the same repository.

A language is one module with `SUFFIXES` and `resolve`, named in `_LANGUAGES`.
"""

from collections.abc import Mapping

from reviewbot.model.tree import Tree
from reviewbot.syntax.imports import go, javascript, python
from reviewbot.syntax.imports.listing import Listing
from reviewbot.syntax.imports.record import Import

__all__ = ["Import", "has_imports", "resolve_imports"]

_LANGUAGES = (go, javascript, python)
_SUFFIXES = tuple(ending for language in _LANGUAGES for ending in language.SUFFIXES)


def has_imports(path: str) -> bool:
    return path.endswith(_SUFFIXES)


def resolve_imports(texts: Mapping[str, str], tree: Tree) -> dict[str, list[Import]]:
    """Return the imports of each file, in order. Third-party ones are left out."""
    listing = Listing(tree)
    found: dict[str, list[Import]] = {path: [] for path in texts}
    for language in _LANGUAGES:
        own = {
            path: text.removeprefix("\ufeff")
            for path, text in texts.items()
            if path.endswith(language.SUFFIXES)
        }
        if own:
            found |= language.resolve(own, listing)
    return found
