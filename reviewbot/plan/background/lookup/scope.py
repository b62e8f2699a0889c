"""What a changed file can see: what it imports, its package, and the types that it names."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from reviewbot.change.classify.names import is_test
from reviewbot.code.imports import Import, has_imports
from reviewbot.code.imports.listing import parent
from reviewbot.code.outline.definition import Definition
from reviewbot.plan.background.lookup.files import CodeFile, CodeFiles
from reviewbot.plan.background.paths import language, nearest_first, stem_of
from reviewbot.util.text import decode

# In these a name is the file's own, its package's or imported.
_IMPORTS_BY_NAME = frozenset({"js", "py", "go"})
NO_GLOBAL_NAMES = _IMPORTS_BY_NAME | {"java", "rs"}
# These import a name by its path, and their imports are resolved only once for each file.
_IMPORTS_BY_PATH = frozenset({"java", "php", "rs"})

_MOST_FILES = 60
_MOST_HEADERS = 300
_RUST_ROOTS = ("lib", "mod", "main")  # which pass on what other files declare


class FileScope:
    def __init__(self, file: CodeFile, imports: Sequence[Import], files: CodeFiles) -> None:
        self._file = file
        self._imports = imports
        self._files = files

    @cached_property
    def imports_every_name(self) -> bool:
        """Whether a bare name from another package must be named in an import."""
        if self._file.language == "rs":
            return not any("*" in statement.text for statement in self._file.imports)
        return self._file.language in _IMPORTS_BY_NAME

    def imported_from(self, name: str) -> tuple[str, ...] | None:
        """Return where an imported name comes from: nowhere, if from outside the repository."""
        homes = self._imported.get(name)
        if homes == () and self._file.language in _IMPORTS_BY_PATH:
            return tuple(file.path for file in self.visible if _provides(file, name))
        return homes

    @cached_property
    def package(self) -> list[CodeFile]:
        if self._file.language != "go":
            return []
        return self.opened(self._files.in_folder(parent(self._file.path)))

    @cached_property
    def visible(self) -> list[CodeFile]:
        """The files of its package and those that it imports."""
        paths = [path for one in self._imports for path in one.files]
        if not has_imports(self._file.path):
            paths += self._named_like(decode(word) for word in sorted(self._file.words))
        return [*self.package, *self.opened(paths)]

    def homes_of(self, types: Iterable[str]) -> list[CodeFile]:
        """Return the files that may declare these types, short of a search."""
        named = self.opened(self._named_like(sorted(types)))
        return list(dict.fromkeys([*self.visible, *named]))

    def modules(self, name: str) -> list[CodeFile]:
        """Return the files at whose top level `name::member` can mean something."""
        if self._file.language == "rs":
            return [file for file in self.visible if file.module == name]
        if self._file.language == "c":
            return [
                file for file in [self._file, *self.visible] if f"namespace {name} " in file.text
            ]
        return []

    def can_see(self, file: CodeFile, one: Definition) -> bool:
        """Return False for C that is neither included nor linked, or that only some builds have."""
        if self._file.language != "c" or file is self._file:
            return True
        if not file.is_header:
            is_linked = not file.line(one.line).startswith(("static", "#"))
            return one.kind == "function" and is_linked and not file.is_guarded(one)
        if file.is_conditional(file.definitions_around(one.line)[0].line):
            return False
        return file in self.visible or file.path in self._included

    def opened(self, paths: Sequence[str]) -> list[CodeFile]:
        """Return those of the files that this one can use."""
        own = self._file
        others = (
            path
            for path in dict.fromkeys(paths)
            if path != own.path
            and language(path) == own.language
            and (own.is_test or not is_test(path))
        )
        return self._files.open(islice(others, _MOST_FILES))

    def _named_like(self, words: Iterable[str]) -> list[str]:
        """Return, for each word that may be a type, the nearest file of that name."""
        paths = []
        for word in words:
            named = self._files.named(word) if word[:1].isupper() else ()
            if same := [path for path in named if language(path) == self._file.language]:
                paths.append(nearest_first(same, [self._file.path])[0])
        return paths

    @cached_property
    def _included(self) -> set[str]:
        """The headers that a C file includes, and those that they always do."""
        seen: set[str] = set()
        targets = {one.target for one in self._imports}
        while len(seen) < _MOST_HEADERS and (new := targets - seen):
            seen |= new
            headers = self._files.open(sorted(new))
            for header, imports in zip(headers, self._files.imports(headers), strict=True):
                targets.update(one.target for one in imports if not header.is_conditional(one.line))
        return seen

    @cached_property
    def _imported(self) -> dict[str, tuple[str, ...]]:
        if self._file.language not in _IMPORTS_BY_NAME | _IMPORTS_BY_PATH:
            return {}
        imported: dict[str, tuple[str, ...]] = {}
        for statement in self._file.imports:
            homes: list[str] = []
            for one in self._imports:
                if one.line <= statement.last_line and statement.line <= one.last_line:
                    homes += one.files
            for name in statement.names:
                imported[name] = (*imported.get(name, ()), *homes)
        return imported


def _provides(file: CodeFile, name: str) -> bool:
    if file.module == name or (stem_of(file.path) in _RUST_ROOTS and file.has(name)):
        return True
    if file.language == "rs":
        return file.may_define_freely(name)
    return bool(file.defining(name))  # Java imports members too
