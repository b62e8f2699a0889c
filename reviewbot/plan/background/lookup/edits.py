"""A changed file, as the names that its changed lines use, define and drop."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from reviewbot.code.lines import KEYWORDS, may_define, without_comment
from reviewbot.code.outline.definition import Definition
from reviewbot.code.usage import SELF, Use
from reviewbot.model.change import DiffLine, FileDiff
from reviewbot.plan.background.lexicon import is_distinctive
from reviewbot.plan.background.lookup.files import CodeFile

_MOST_REMOVED = 12  # definitions, whose remaining uses are looked for
_MOST_LINES = 1_000  # more say little that is new
_SHORT_VALUE_LINES = 12  # any edit changes what it means, which a row of a long table does not
_MOST_HUNKS = 40
_MOST_PAIRED_LINES = 40
_LONGEST_LINE = 500
_RETURNS_ITS_LAST_LINE = frozenset({"rs", "rb", "scala", "ex"})
_LEAVES_A_FUNCTION = re.compile(r"\b(?:return|raise|throw|yield)\b")
_WORD = re.compile(r"\b(?:[a-z]++(?:-[a-z]++)+\b|[^\W\d]\w*)")  # a name, or a flag with dashes


class _UseOnLine(NamedTuple):
    use: Use
    line: int
    local: int | None  # the line of the local variable that it means, if it means one


class Edit:
    def __init__(self, diff: FileDiff, is_source: bool) -> None:
        self.diff = diff
        self.is_source = is_source
        new_text, old_text = diff.text, diff.old_text
        if diff.status == "deleted":
            new_text, old_text = None, diff.text
        self.file = CodeFile(diff.path, new_text or "")
        self.old_file = CodeFile(diff.path, old_text or "")
        self.has_code = self.file.is_code and bool(self.file.text)
        changed = (line for line in diff.diff_lines() if line.is_changed)
        self._lines = list(islice(changed, _MOST_LINES))
        self._added = [line for line in self._lines if line.is_added]
        self._removed = [line for line in self._lines if line.is_removed]

    @cached_property
    def uses(self) -> Counter[Use]:
        """What the added lines use and the removed ones called, other than local variables."""
        added = [one.use for one in self._added_uses if one.local is None]
        uses = [*added, *self._dropped_calls]
        return Counter(use for use in uses if use.qualifier or use.name not in KEYWORDS)

    def action_on(self, use: Use) -> str:
        """Return what the change does with a name, as a reason puts it."""
        return "removed lines call" if use in self._dropped_calls else "changed lines use"

    @cached_property
    def used_before(self) -> frozenset[str]:
        return frozenset().union(*map(self._words, self._removed))

    @cached_property
    def touched(self) -> dict[Definition, bool]:
        """The definitions that were there before and are edited, and whether in their signature."""
        found: dict[Definition, bool] = {}
        for one, line in self._edited:
            is_short_value = one.kind == "value" and one.end - one.line < _SHORT_VALUE_LINES
            in_head = is_short_value or one.line <= line.new <= one.head_end
            found[one] = found.get(one, False) or in_head
        return found

    @cached_property
    def with_new_results(self) -> set[Definition]:
        """The functions that are edited where they return or throw."""
        found = set()
        for one, line in self._edited:
            is_last = line.is_added and line.new == one.end - 1
            is_result = is_last and self.file.language in _RETURNS_ITS_LAST_LINE
            if is_result or _LEAVES_A_FUNCTION.search(self._code_on(line)):
                found.add(one)
        return {one for one in found if one.kind == "function"}

    @cached_property
    def removed(self) -> list[Definition]:
        """The definitions that the file had, and has no more."""
        likely = ((line, name) for line, name in self._dropped if may_define(line.text, name))
        lines = [line for line, name in likely if not self._still_binds(name)]
        if all(map(self._was_in_a_function, lines)):
            return []  # which spares parsing the old file
        defined = _defined_on(self.old_file, [line.old for line in lines])
        found = {one.identifier: one for one in defined}
        gone = [one for name, one in found.items() if not self.file.definitions_of(name)]
        return gone[:_MOST_REMOVED]

    @cached_property
    def replaced(self) -> list[str]:
        """The names that are swapped for others, as in a rename, and so are gone from the file."""
        if self.file.is_test:
            return []
        found: list[str] = []
        for hunk in self.diff.hunks[:_MOST_HUNKS]:
            if "-" in hunk.signs and "+" in hunk.signs:
                old = [line for line in hunk.numbered() if line.is_removed][:_MOST_PAIRED_LINES]
                new = [line for line in hunk.numbered() if line.is_added][:_MOST_PAIRED_LINES]
                found += _swapped(list(map(self._words, old)), list(map(self._words, new)))
        return [name for name in dict.fromkeys(found) if not any(self.file.lines_with(name))]

    @cached_property
    def introduced(self) -> frozenset[str]:
        found = _defined_on(self.file, [line.new for line in self._added])
        return frozenset(one.identifier for one in found)

    def types_of(self, variable: str, use: Use) -> frozenset[str]:
        """Return the names that may be a variable's type where it has this use."""
        lines = self._lines_of.get(use) or self._places
        if variable == SELF:
            return frozenset().union(*map(self.file.types_around, lines))
        return self.file.types_of(variable, lines) | {variable} - {""}  # it may be a class itself

    def uses_of(self, name: str) -> list[Use]:
        """Return how a name is used on the changed lines, or where their variables are declared."""
        found = [use for use in (*self._lines_of, *self._dropped_calls) if use.name == name]
        if not found and name[0].isupper():
            return [Use(name, None, False)]  # a type, from a declaration elsewhere in the file
        return found

    @cached_property
    def _lines_of(self) -> dict[Use, list[int]]:
        """Where each use is, on the added lines and those that declare their variables."""
        declaring = sorted({one.local for one in self._added_uses if one.local})
        found = defaultdict(list)
        for one in (*self._added_uses, *self._uses_on(declaring)):
            if one.local is None:
                found[one.use].append(one.line)
        return found

    @cached_property
    def _places(self) -> list[int]:
        """A line in each run of changed lines."""
        starts = (start for start, _ in self.diff.changed.new)
        return sorted({*starts, *(line.new for line in self._removed)})

    @cached_property
    def _kept(self) -> set[str]:
        """The gist of each line that is both removed and added."""
        return set(map(self._gist, self._added)) & set(map(self._gist, self._removed))

    @cached_property
    def _edited(self) -> list[tuple[Definition, DiffLine]]:
        """Each line that changes in its gist, with the old definition round it."""
        if not self.has_code:
            return []
        added = {line.new for line in self._added}
        found = []
        for line in self._lines:
            if self._gist(line) in self._kept or not self._code_on(line):
                continue
            one = self.file.around(min(line.new, len(self.file.lines)))
            if one is None or (line.is_removed and line.new == one.line):  # it was above this one
                continue
            if one.line not in added or one.identifier in self.used_before:
                found.append((one, line))
        return found

    @cached_property
    def _added_uses(self) -> list[_UseOnLine]:
        return list(self._uses_on(line.new for line in self._added))

    def _uses_on(self, lines: Iterable[int]) -> Iterator[_UseOnLine]:
        for line in lines:
            for use in self.file.uses_on(line):
                yield _UseOnLine(use, line, _local(self.file, use, line))

    @cached_property
    def _dropped_calls(self) -> list[Use]:
        numbers = dict.fromkeys(line.old for line, name in self._dropped if f"{name}(" in line.text)
        added = {one.use.name for one in self._added_uses}
        return [
            use
            for number in numbers
            for use in self.old_file.uses_on(number)
            if use.is_call and use.name not in added and not _local(self.old_file, use, number)
        ]

    @cached_property
    def _dropped(self) -> list[tuple[DiffLine, str]]:
        """The names that only removed lines have. Without any, the old file is not parsed."""
        kept = frozenset().union(*map(self._words, self._added))
        return [(line, name) for line in self._removed for name in sorted(self._words(line) - kept)]

    def _still_binds(self, name: str) -> bool:
        if not self.has_code:
            return False
        is_imported = any(name in one.names for one in self.file.imports)
        return is_imported or bool(self.file.definitions_of(name))

    def _was_in_a_function(self, removed: DiffLine) -> bool:
        """Return whether it stood, further indented, in a function that is still there."""
        one = self.file.around(removed.new) if self.has_code else None
        if one is None or one.kind != "function" or removed.new <= one.head_end:
            return False
        is_deeper = _indentation(removed.text) > _indentation(self.file.line(one.line))
        return is_deeper and not one.is_constructor  # which may define fields

    def _code_on(self, line: DiffLine) -> str:
        return without_comment(line.text[:_LONGEST_LINE], self.file.language).strip()

    def _gist(self, line: DiffLine) -> str:
        """Return a line without its spaces, its comment and a comma at its end."""
        code = self._code_on(line) + line.text[_LONGEST_LINE:]
        return "".join(code.split()).removesuffix(",")

    def _words(self, line: DiffLine) -> frozenset[str]:
        """Return the names on a line. Those in strings count."""
        return frozenset(_WORD.findall(self._code_on(line))) - KEYWORDS


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _local(file: CodeFile, use: Use, line: int) -> int | None:
    return file.local_at(use.name, line) if use.qualifier is None else None


def _defined_on(file: CodeFile, lines: Sequence[int]) -> list[Definition]:
    if not file.is_code:
        return []
    return [one for one in map(file.definition_at, lines) if one and not one.is_local]


def _swapped(old: Sequence[frozenset[str]], new: Sequence[frozenset[str]]) -> Iterator[str]:
    """Yield the names by which an old line differs from the new line that is most like it."""
    for before in old:
        after = max(new, key=lambda tokens: len(tokens & before) - len(tokens ^ before))
        gone, come = before - after, after - before
        is_swap = 0 < len(gone) == len(come) <= min(2, len(before & after) + 1)
        if is_swap and all(map(is_distinctive, gone | come)):
            yield from sorted(gone)
