"""The files at the change's head, each read or searched only when a name leads to it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from reviewbot.change.classify.names import SOURCE_SUFFIXES, is_test, suffix
from reviewbot.code.imports import Import, resolve_imports
from reviewbot.code.imports.listing import parent
from reviewbot.code.imports.record import LineCounter
from reviewbot.code.lines import NAME, may_define
from reviewbot.code.outline.definition import Definition
from reviewbot.code.source import Source
from reviewbot.model.tree import Tree
from reviewbot.plan.background.admission import Admission
from reviewbot.plan.background.paths import files_of, language, module_name, stem_of
from reviewbot.plan.background.snippet import Snippet
from reviewbot.util.text import decode, encode_path
from reviewbot.util.words import find_word, words_of

_EXPLICIT_SELF = frozenset({"js", "py", "go", "php", "rs"})  # where a bare name is never a member
_METHODS_ANYWHERE = frozenset({"c", "go"})  # and not only in the type's declaration
_AFTER_A_KEYWORD = re.compile(
    r"(?:class|struct|interface|enum|record|trait|object|module|type|extension|protocol|union"
    r"|fn|const|static|mut|macro_rules!) +(?=(\w+))"
)
# In C# and Java, `static` and `const` stand before a type that is only used.
_AFTER_A_TYPES_KEYWORD = re.compile(r"(?:class|struct|interface|enum|record) +(?=(\w+))")
_HEAD_OF_A_RUST_TYPE = re.compile(r"(?:impl|struct|enum|trait|union)\b[^{]*")
# A signature's names are taken for types, and nearly every file has one of these.
_NEVER_A_TYPE = frozenset(
    """abstract class const enum export extends final fn for impl implements interface internal
    new partial private protected pub public readonly sealed static struct trait void
    where""".split()  # noqa: SIM905
)
_CONDITIONAL = re.compile(r"(?m)^[ \t]*#[ \t]*(if|endif)")
_MOST_OPEN_BYTES = 64_000_000


class CodeFile(Source):
    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text)
        self.language = language(path)
        self.is_code = suffix(path) in SOURCE_SUFFIXES
        self.is_header = path.endswith((".h", ".hh", ".hpp", ".hxx"))
        self.has_implicit_self = self.language not in _EXPLICIT_SELF and not path.endswith(".c")
        self._may_define: dict[str, bool] = {}

    @cached_property
    def is_test(self) -> bool:
        return is_test(self.path)

    @cached_property
    def module(self) -> str:
        return decode(module_name(self.path))

    @cached_property
    def words(self) -> frozenset[bytes]:
        return frozenset(words_of(encode_path(self.text)))

    def has(self, name: str) -> bool:
        return encode_path(name) in self.words

    def lines_with(self, name: str) -> Iterator[int]:
        """Yield the number of each line that has the name as a whole word."""
        number, counted = 1, 0
        while (at := find_word(name, self.text, counted)) >= 0:
            number += self.text.count("\n", counted, at)
            yield number
            if (counted := self.text.find("\n", at)) < 0:
                break

    def may_define(self, name: str) -> bool:
        """Return False if the file plainly only uses the name, which spares parsing it."""
        if name not in self._may_define:
            lines = map(self.line, self.lines_with(name))
            self._may_define[name] = self.has(name) and any(may_define(one, name) for one in lines)
        return self._may_define[name]

    def may_define_freely(self, name: str) -> bool:
        """Return False if the file plainly has no such definition outside a class."""
        needs_keyword = self.path.endswith((".cs", ".java", ".rs"))
        return self.may_define(name) and (not needs_keyword or name in self._declared)

    def may_own(self, types: frozenset[str]) -> bool:
        """Return False if the file plainly holds no member of these types."""
        named = filter(self.has, types - _NEVER_A_TYPE)
        if self.language in _METHODS_ANYWHERE:
            return any(named)
        return any(name in self._owners for name in named)

    @cached_property
    def _owners(self) -> frozenset[str]:
        """The words that may name a type whose members are here."""
        if self.language == "rs":
            return frozenset(NAME.findall(" ".join(_HEAD_OF_A_RUST_TYPE.findall(self.text))))
        return self._declared

    @cached_property
    def _declared(self) -> frozenset[str]:
        """The words that follow one such as `class`."""
        if self.path.endswith((".cs", ".java")):
            return frozenset(_AFTER_A_TYPES_KEYWORD.findall(self.text))
        return frozenset(_AFTER_A_KEYWORD.findall(self.text))

    def defining(self, name: str) -> list[Definition]:
        return self.definitions_of(name) if self.may_define(name) else []

    def around(self, number: int) -> Definition | None:
        """Return the outermost function that holds a line, or else the member that does."""
        found = [one for one in self.definitions_around(number) if one.identifier]
        found = [one for one in found if not one.is_local]
        functions = [one for one in found if one.kind == "function"]
        if functions:
            return functions[0]
        return found[-1] if found else None

    def types_around(self, number: int) -> frozenset[str]:
        """Return the names of the classes that hold a line, and of their bases."""
        names = set()
        for one in self.definitions_around(number):
            if one.is_type:
                names.update(NAME.findall(one.signature))
            elif one.owner:  # C++ defines a method outside its class
                names.add(one.owner)
        return frozenset(names)

    def means_types_of(self, home: "CodeFile", types: frozenset[str]) -> bool:
        """Return whether these names, as this file writes them, can be types of the other file."""
        folder = parent(home.path)
        needs_package = self.language == "go" and folder != parent(self.path)  # `store.Client`
        return not needs_package or folder.rpartition("/")[2] in types

    def is_guarded(self, one: Definition) -> bool:
        """Return whether it stands straight under an `#if` or an `#else`."""
        return self.language == "c" and self.line(one.start - 1).startswith(("#if", "#el"))

    def is_conditional(self, number: int) -> bool:
        """Return whether a header's line is under an `#if`, besides the header's own guard."""
        above = [word for line, word in self._conditionals if line < number]
        return above.count("if") - above.count("endif") > 1

    @cached_property
    def _conditionals(self) -> list[tuple[int, str]]:
        lines = LineCounter(self.text)
        return [(lines.at(found.start()), found[1]) for found in _CONDITIONAL.finditer(self.text)]

    def snippet(self, start: int, end: int, reason: str) -> Snippet:
        start = max(start, 1)
        return Snippet(self.path, start, tuple(self.lines[start - 1 : end]), reason, self.text)


class CodeFiles:
    def __init__(self, head: Tree, admission: Admission) -> None:
        self.paths = list(files_of(head))
        self._head = head
        self._admission = admission
        self._open: dict[str, CodeFile | None] = {}
        self._bytes = 0

    def open(self, paths: Iterable[str]) -> list[CodeFile]:
        """Return those of the files that may be background."""
        wanted = list(dict.fromkeys(paths))
        if self._bytes > _MOST_OPEN_BYTES:
            self._open, self._bytes = {}, 0
        if unread := [path for path in wanted if path not in self._open]:
            self._open |= dict.fromkeys(unread)
            for path, content in self._head.scan(self._admission.among(unread)).items():
                if content and self._admission.admits_read(path, content):
                    self._open[path] = CodeFile(path, decode(content))
                    self._bytes += len(content)
        return [file for path in wanted if (file := self._open[path])]

    def imports(self, files: Sequence[CodeFile]) -> list[list[Import]]:
        """Return each file's imports. To ask for many at once is much quicker."""
        found = resolve_imports({file.path: file.text for file in files}, self._head)
        return [found[file.path] for file in files]

    def in_folder(self, folder: str) -> Sequence[str]:
        return self._by_folder.get(folder, ())

    def named(self, name: str) -> Sequence[str]:
        """Return the files of a name: for `PriceList`, PriceList.cs and price_list.rb."""
        return self._by_stem.get(_folded(name), ())

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for path in self.paths:
            folders[parent(path)].append(path)
        return folders

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        stems = defaultdict(list)
        for path in self.paths:
            stems[_folded(stem_of(path))].append(path)
        return stems


def _folded(name: str) -> str:
    return name.replace("_", "").lower()
