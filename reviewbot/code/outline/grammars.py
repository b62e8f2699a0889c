"""What a definition looks like in each language. The facts are in grammars.toml."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from reviewbot.code.outline.definition import DefinitionKind


class Grammar(Struct, frozen=True):
    language: str  # ast-grep's name for it
    nodes: Mapping[str, DefinitionKind]
    only: Mapping[str, Any] = field(default_factory=dict)
    values: Sequence[str] = ()
    wrappers: Sequence[str] = ()
    scopes: Sequence[str] = ()
    lambdas: Sequence[str] = ()
    bindings: Sequence[str] = ()
    fields: Sequence[str] = ()
    names: Sequence[str] = ()
    locals: Mapping[str, str] = field(default_factory=dict)
    parameters: str = ""
    imports: Sequence[Any] = ()
    imports_bind: bool = True
    tests: str = ""
    conditionals: bool = False
    macros: bool = False


def grammars_for(path: str) -> Sequence[Grammar]:
    """Return the grammars that a file of this name may be written in, likeliest first."""
    _, dot, suffix = path.rpartition(".")
    return _by_suffix().get(suffix.lower(), ()) if dot else ()


@cache
def _by_suffix() -> dict[str, list[Grammar]]:
    import tomllib

    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    suffixes = table.pop("suffixes")
    for language, facts in table.items():
        parent = table.get(facts.pop("like", None), {})
        tables = ("nodes", "only", "locals")
        merged = {key: parent.get(key, {}) | facts.get(key, {}) for key in tables}
        table[language] = parent | facts | merged
    grammars = {language: Grammar(language, **facts) for language, facts in table.items()}
    return {suffix: [grammars[name] for name in names] for suffix, names in suffixes.items()}
