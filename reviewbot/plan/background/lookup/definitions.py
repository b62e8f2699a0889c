"""Which definition a changed line means by a name: one that a scope, import or type binds it to."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from reviewbot.code.imports.listing import parent
from reviewbot.code.lines import NAME
from reviewbot.code.outline.definition import Definition
from reviewbot.code.usage import SELF, Use
from reviewbot.plan.background.lexicon import is_distinctive
from reviewbot.plan.background.lookup.edits import Edit
from reviewbot.plan.background.lookup.files import CodeFile, CodeFiles
from reviewbot.plan.background.lookup.scope import NO_GLOBAL_NAMES, FileScope
from reviewbot.plan.background.lookup.search import Mention
from reviewbot.plan.background.paths import language, stem_of
from reviewbot.util.ranges import intersect

_MOST_OPENED_A_NAME = 5
_MOST_HOPS = 3  # along `a.b.c.d`, to learn the type of `c`


class Found(NamedTuple):
    file: CodeFile
    definition: Definition
    interface: str = ""  # through which the change calls it

    @property
    def owner(self) -> str:
        return self.definition.owner

    @property
    def first_line(self) -> str:
        return self.file.line(self.definition.line)

    @property
    def is_free(self) -> bool:
        """Return whether its bare name means it, wherever it is in scope."""
        is_enumerator = self.file.language == "c" and self.definition.identifier.isupper()
        return is_enumerator or not (self.owner or self.definition.is_local)

    @property
    def lacks_body(self) -> bool:
        return self.definition.lacks_body


class Definitions:
    def __init__(
        self,
        edit: Edit,
        scope: FileScope,
        files: CodeFiles,
        mentions: Callable[[str], Sequence[Mention]],
    ) -> None:
        """`mentions` gives a name's lines in the whole repository. It is asked last."""
        self._edit = edit
        self._file = edit.file
        self._scope = scope
        self._files = files
        self._mentions = mentions
        self._bound = cache(self._bind)
        self._searched = cache(self._search)

    def of(self, use: Use) -> list[Found]:
        found = self._bound(use, _MOST_HOPS)
        bodies = [body for one in found if one.lacks_body for body in self._bodies_of(one, use)]
        if bodies and self._file.language == "c":
            return bodies  # a prototype adds nothing to them
        return [*found, *bodies]

    def _bind(self, use: Use, hops: int) -> list[Found]:
        imported = self._scope.imported_from(use.name if use.qualifier is None else use.qualifier)
        if imported == ():
            return []  # another project's
        homes = self._files.open(imported or ())
        if use.qualifier is None:
            return self._exported(use, homes) if imported else self._bare(use, hops)
        if homes and not _defined_in(homes, use.qualifier):  # then it names a module
            found = self._exported(use, homes)
        else:
            found = _few(_free(self._scope.modules(use.qualifier), use))
        return found or self._member(use, use.qualifier, hops)

    def _exported(self, use: Use, homes: Sequence[CodeFile]) -> list[Found]:
        """Return what these files define, or else pass on, as an index file does."""
        if self._file.language == "java":  # it imports a static member by itself
            return _few(_fitting(homes, use))
        return _few(_free(homes, use)) or _few(_free(self._searched(use.name), use), most=1)

    def _bare(self, use: Use, hops: int) -> list[Found]:
        own = [one for one in _fitting([self._file], use) if self._is_in_reach(one, use)]
        if sum(self._file.is_guarded(one.definition) for one in own if not one.lacks_body) > 1:
            return []  # the build decides which it is
        found = _few(own) or _few(_free(self._scope.package, use))
        if not found and self._file.has_implicit_self:
            found = self._member(use, SELF, hops)
        if not found and not self._scope.imports_every_name:
            found = self._global(use, self._scope.visible)
        if not found and self._file.language not in NO_GLOBAL_NAMES:
            found = self._global(use, self._searched(use.name))
        return found

    def _global(self, use: Use, files: Sequence[CodeFile]) -> list[Found]:
        free = self._seen(_free(files, use))
        beside = [one for one in free if parent(one.file.path) == parent(self._file.path)]
        return _few(beside, most=1) or _few(free, most=1)

    def _member(self, use: Use, variable: str, hops: int) -> list[Found]:
        """Return the member of the variable's declared type, or of a type that it inherits from."""
        types = self._own_types(self._edit.types_of(variable, use))
        near = [self._file, *self._scope.homes_of(types)]
        if found := self._member_in(near, use, types):
            return found
        likely = [file for file in [*near, *self._searched(use.name)] if file.may_define(use.name)]
        return self._member_in(likely, use, self._types_behind(types, hops - 1)) if likely else []

    def _own_types(self, names: frozenset[str]) -> frozenset[str]:
        """Return the names less `Request`, if they have it as another project's `http.Request`."""
        qualified = (name.partition(".") for name in names if "." in name)
        return names - {
            name for home, _, name in qualified if self._scope.imported_from(home) == ()
        }

    def _member_in(self, files: Sequence[CodeFile], use: Use, types: frozenset[str]) -> list[Found]:
        """Return the member in this file, or else the only one in the others."""
        types = frozenset(name for name in types if self._scope.imported_from(name) != ())
        homes = [file for file in files if file.may_define(use.name) and file.may_own(types)]
        homes = [file for file in homes if self._file.means_types_of(file, types)]
        members = self._seen(one for one in _fitting(homes, use) if one.owner in types)
        return _few([one for one in members if one.file is self._file] or members, most=1)

    def _seen(self, found: Iterable[Found]) -> list[Found]:
        return [one for one in found if self._scope.can_see(one.file, one.definition)]

    def _types_behind(self, names: frozenset[str], hops: int) -> frozenset[str]:
        """Add the names in their declarations: a field's type, a result's, or a class's bases."""
        if hops < 0:
            return names
        uses = [use for name in sorted(names) for use in self._edit.uses_of(name)]
        signatures = [one.definition.signature for use in uses for one in self._bound(use, hops)]
        return names.union(*map(NAME.findall, signatures))

    def _bodies_of(self, one: Found, use: Use) -> list[Found]:
        """Return a function's body from a C source file, or from its interface's own class."""
        name, owner = one.definition.identifier, one.owner

        def bodies_in(files: Sequence[CodeFile], owners: set[str]) -> list[Found]:
            every = self._seen(each for each in _defined_in(files, name) if each.owner in owners)
            return _few(_taking([each for each in every if not each.lacks_body], use), most=1)

        if self._file.language == "c":
            beside = self._scope.opened(self._files.named(stem_of(one.file.path)))
            return bodies_in(beside, {owner}) or bodies_in(self._searched(name), {owner})
        classes = {owner.removeprefix("I"), f"{owner}Impl", f"Default{owner}"} - {owner}
        paths = [path for kind in sorted(classes) for path in self._files.named(kind)]
        files = [file for file in self._scope.opened(paths) if file.has(owner)]
        return [each._replace(interface=owner) for each in bodies_in(files, classes)]

    def _search(self, name: str) -> list[CodeFile]:
        """Return the files that are likeliest to define a name. A test is not worth a search."""
        if not (self._edit.is_source and is_distinctive(name)):
            return []
        likely = [one for one in self._mentions(name) if language(one.path) == self._file.language]
        likely = [one for one in likely if one.may_define(name)]
        likely.sort(key=lambda one: not self._file.has(stem_of(one.path)))
        # With no keyword or type before it, a name is more often a call or an item of a list.
        likely.sort(key=lambda one: one.starts_with(name))
        homes = list(dict.fromkeys(one.path for one in likely))
        return self._scope.opened(homes[:_MOST_OPENED_A_NAME])

    def _is_in_reach(self, one: Found, use: Use) -> bool:
        """Return whether a bare name in this file can mean a definition in the file."""
        if one.definition.is_local:
            innermost = self._file.blocks_around(one.definition.line)[-1:]
            scope = tuple((block.line, block.end) for block in innermost)
            is_around = bool(intersect(scope, self._edit.diff.changed.new))
            return one.definition.kind == "function" and is_around
        is_own = self._file.has_implicit_self and one.owner in self._edit.types_of(SELF, use)
        return one.is_free or is_own


def _free(files: Iterable[CodeFile], use: Use) -> list[Found]:
    likely = [file for file in files if file.may_define_freely(use.name)]
    return [one for one in _fitting(likely, use) if one.is_free]


def _fitting(files: Iterable[CodeFile], use: Use) -> list[Found]:
    """Return the name's definitions that suit the use, as a field and a method may share it."""
    every = _defined_in(files, use.name)
    if use.is_call:
        return _taking([one for one in every if one.definition.kind != "value"], use) or every
    every = [one for one in every if not one.definition.is_constructor]
    fields = [one for one in every if one.definition.kind == "value"]
    if use.qualifier is None and fields:
        return [one for one in every if one.definition.kind != "function"]
    owners = {one.owner for one in fields}
    return [one for one in every if one.definition.kind != "function" or one.owner not in owners]


def _taking(found: Sequence[Found], use: Use) -> list[Found]:
    """Return, of each function's overloads, those that best suit the call's arguments."""
    best: dict[tuple[CodeFile, str], tuple[bool, int]] = {}
    for one in found:
        misfit = one.definition.misfit(use.arguments)
        best[one.file, one.owner] = min(misfit, best.get((one.file, one.owner), misfit))
    return [
        one for one in found if one.definition.misfit(use.arguments) == best[one.file, one.owner]
    ]


def _defined_in(files: Iterable[CodeFile], name: str) -> list[Found]:
    return [Found(file, one) for file in files for one in file.defining(name)]


def _few(found: Sequence[Found], most: int = 2) -> list[Found]:
    """Return the definitions, unless there are too many to choose from.

    Of a prototype and its function, or of overloads, the one with the longest body stands for all.
    """
    types = [one for one in found if one.definition.is_type]
    best: dict[tuple[str, str], Found] = {}
    for one in sorted(types or found, key=_preference):
        is_bare = one.file.is_header or one.lacks_body
        if not (is_bare and any(owner == one.owner for _, owner in best)):
            best.setdefault((one.file.path, one.owner), one)
    return list(best.values()) if len(best) <= most else []


def _preference(one: Found) -> tuple[bool, bool, int]:
    is_assignment = one.first_line.lstrip().startswith(("this.", "self."))
    return is_assignment, one.lacks_body, one.definition.line - one.definition.end
