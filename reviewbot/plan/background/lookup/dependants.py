"""The lines that use a definition which the change edits, sets or removes."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from reviewbot.code.imports.listing import parent
from reviewbot.code.lines import NAME, is_import, without_strings
from reviewbot.code.outline.definition import Definition
from reviewbot.code.usage import SELF, Use
from reviewbot.plan.background.lexicon import is_distinctive
from reviewbot.plan.background.lookup.files import CodeFile, CodeFiles
from reviewbot.plan.background.lookup.search import Mention
from reviewbot.plan.background.paths import language, module_name, nearest_first

_MOST_OPENED_A_NAME = 6
_SHORTEST_SEARCHED_NAME = 4
_MOST_OWN_LINES = 100
_EXPORTS = re.compile(r"export(?:s\b|\s*\{| default)[^;(]{0,1000}")
_PRIVATE = re.compile(r"\s*(?:private|fileprivate)\b|static\b|\s*#\w")


class Place(NamedTuple):
    file: CodeFile
    number: int
    only_sets: bool = False


def is_public(found: Definition, file: CodeFile) -> bool:
    """Return whether other files can use the definition, by a name that is worth a search."""
    line, name = file.line(found.line), found.identifier
    if len(name) < _SHORTEST_SEARCHED_NAME or name.startswith("__"):
        return False
    if found.owner and file.path.endswith(".c"):  # other files can only have a struct of its name
        return False
    if file.language == "js" and not found.owner and "export" not in line:
        return any(name in NAME.findall(listed) for listed in _EXPORTS.findall(file.text))
    return not _PRIVATE.match(line) or file.is_header or file.has("partial")


def users(
    found: Definition, home: CodeFile, mentions: Sequence[Mention], files: CodeFiles
) -> list[Place]:
    """Return the lines that mean this definition by its name, other files' first."""
    name = found.identifier
    others = [m for m in mentions if m.path != home.path and language(m.path) == home.language]
    owners = {found.owner, *(one.owner for one in home.definitions_of(name))}
    is_unique = (
        is_distinctive(name) and len(owners) == 1 and not files_defining(name, others, files)
    )
    # Of modules with one name, a file is taken to mean the nearest.
    namesakes = [m for m in others if module_name(m.path) == module_name(home.path)]
    if twins := files_defining(name, namesakes, files):
        others = [m for m in others if nearest_first([home.path, *twins], [m.path])[0] == home.path]
    places = every_place([one for one in others if _may_use(one, name)], files)
    places += [Place(home, number) for number in islice(home.lines_with(name), _MOST_OWN_LINES)]
    return [
        place._replace(only_sets=all(use.is_set for use in uses))
        for place in places
        if (uses := _uses_of(found, place, home, is_unique))
    ]


def files_defining(name: str, mentions: Sequence[Mention], files: CodeFiles) -> list[str]:
    likely = _opened(
        [one for one in mentions if one.may_define(name) and not one.is_only(name)], files
    )
    return [path for path, file in likely.items() if file.definitions_of(name)]


def every_place(mentions: Sequence[Mention], files: CodeFiles) -> list[Place]:
    opened = _opened(mentions, files)
    return [Place(opened[one.path], one.number) for one in mentions if one.path in opened]


def _opened(mentions: Sequence[Mention], files: CodeFiles) -> dict[str, CodeFile]:
    paths = list(dict.fromkeys(one.path for one in mentions))[:_MOST_OPENED_A_NAME]
    return {file.path: file for file in files.open(paths)}


def _may_use(mention: Mention, name: str) -> bool:
    """Return False for an import, a comment or a string, so that its file is not opened for it."""
    code = without_strings(mention.line, language(mention.path))
    return name in code and not is_import(code) and not mention.is_only(name)


def _uses_of(found: Definition, place: Place, home: CodeFile, is_unique: bool) -> list[Use]:
    file = place.file
    if not (is_unique or found.owner in file.text):
        return []  # without parsing the file
    uses = [use for use in file.uses_on(place.number) if use.name == found.identifier]
    if uses and file.local_at(found.identifier, place.number):
        uses = [use for use in uses if use.qualifier is not None]
    return [use for use in uses if _means(use, place, found, home, is_unique)]


def _means(use: Use, place: Place, found: Definition, home: CodeFile, is_unique: bool) -> bool:
    # A function that is passed as a value looks like any variable of its name.
    is_called = found.kind == "function" and "(" in found.signature  # a property is not
    if is_called and not use.is_call and not (is_unique and use.qualifier):
        return False
    if found.owner and not found.is_constructor:
        return _means_member(use, place, found, home, is_unique)
    file, module = place.file, home.module
    package = parent(home.path).rpartition("/")[2]
    if use.qualifier is not None:
        return use.qualifier in (module, package) or (
            is_unique and use.qualifier != SELF and file.has(module)
        )
    if file is home:
        return True
    if file.definitions_of(found.identifier):
        return False
    if home.language == "go":
        return parent(file.path) == parent(home.path)
    return is_unique or all(map(file.has, re.findall(r"\w+", module)))


def _means_member(
    use: Use, place: Place, found: Definition, home: CodeFile, is_unique: bool
) -> bool:
    """Return whether the object is of the member's class, or no other class has such a member."""
    file = place.file
    if use.qualifier is None and not file.has_implicit_self:
        return False
    if use.qualifier is None or use.qualifier == SELF:
        is_overridden = file is not home and file.definitions_of(found.identifier)
        return not is_overridden and found.owner in file.types_around(place.number)
    if is_unique:
        return True
    types = file.types_of(use.qualifier, [place.number]) | {use.qualifier}
    is_typed = found.owner in types or f"I{found.owner}" in types
    return is_typed and file.means_types_of(home, types)
