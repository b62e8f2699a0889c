"""Look up a brief's names, and place the best of what is found."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from reviewbot.change.classify.names import SOURCE_SUFFIXES, suffix
from reviewbot.code.outline.definition import Definition
from reviewbot.code.usage import Use
from reviewbot.model.change import FileDiff
from reviewbot.model.tree import Tree
from reviewbot.plan.background.admission import Admission
from reviewbot.plan.background.lexicon import is_distinctive
from reviewbot.plan.background.lookup import offers
from reviewbot.plan.background.lookup.definitions import Definitions, Found
from reviewbot.plan.background.lookup.dependants import is_public, users
from reviewbot.plan.background.lookup.edits import Edit
from reviewbot.plan.background.lookup.files import CodeFiles
from reviewbot.plan.background.lookup.leftovers import Leftovers
from reviewbot.plan.background.lookup.offers import Offer
from reviewbot.plan.background.lookup.scope import FileScope
from reviewbot.plan.background.lookup.search import Mention, search_of_code, search_of_everything
from reviewbot.plan.background.packing import Taken
from reviewbot.plan.background.paths import language
from reviewbot.util.ranges import Ranges, intersect
from reviewbot.util.text import code_span

MAX_FILES_A_BRIEF = 60
MAX_NAMES_A_BRIEF = 500

_LEAST_RANK = 0.035  # which leaves out a long helper that only a test calls
_MOST_FOLLOWED = 16  # definitions; a brief has no room for the users of more
_MOST_READERS = 8  # of more, the few that could be shown would be a matter of chance
_LONGEST_FILE = 500_000  # characters, as for a file that is searched
_MOST_KEPT_EDITS = 400
_IN_TEST, _ON_OLD_LINES = 0.3, 0.6  # how much a use counts there


class Lookup:
    def __init__(self, head: Tree, changed: Sequence[FileDiff], admission: Admission) -> None:
        self.files = CodeFiles(head, admission)
        self._head, self._changed, self._verdicts = head, changed, admission.verdicts
        self._added_lines = {file.path: file.changed.new for file in changed}
        paths = [file.path for file in changed]
        source = [path for path in paths if self._verdicts[path].kind == "source"]
        languages = {language(path) for path in source if suffix(path) in SOURCE_SUFFIXES}
        self._in_code = search_of_code(head, languages, paths, admission)
        self._everywhere = search_of_everything(head, paths, admission)
        self._edits: dict[tuple[str, Ranges], Edit] = {}
        self._scopes: dict[Edit, FileScope] = {}

    @property
    def unsearched(self) -> set[str]:
        return self._in_code.unsearched | self._everywhere.unsearched

    def edits(self, files: Sequence[FileDiff]) -> list[Edit]:
        if len(self._edits) > _MOST_KEPT_EDITS:
            self._edits, self._scopes = {}, {}
        files = [file for file in files if len(file.text or "") <= _LONGEST_FILE]
        return [
            self._edits.setdefault(
                (file.path, file.changed), Edit(file, self._verdicts[file.path].kind == "source")
            )
            for file in files[:MAX_FILES_A_BRIEF]
        ]

    def start(self, files: Sequence[FileDiff], outlined: Sequence[FileDiff] = ()) -> None:
        """Start the searches that `offers` will wait for."""
        edits = self.edits(files)
        self._everywhere.start(self._leftovers([*edits, *self.edits(outlined)]).names)
        source = [edit for edit in edits if edit.is_source and edit.has_code]
        names = [one.identifier for edit, one, _ in _followed(source) if is_public(one, edit.file)]
        names += [use.name for _, use in _uses(source) if use.is_set and is_distinctive(use.name)]

        def note(name: str) -> list[Mention]:
            names.append(name)
            return []

        if any(edit not in self._scopes for edit, _ in _uses(source)):
            self._bound(source, note)  # a dry run, to learn which names need the search
        self._in_code.start(names)

    def offers(
        self, files: Sequence[FileDiff], outlined: Sequence[FileDiff], taken: Taken
    ) -> list[Offer]:
        """Return what there is to show, best first. Of an outlined file, only its leftovers."""
        self.start(files, outlined)
        edits = self.edits(files)
        code = [edit for edit in edits if edit.has_code]
        source = [edit for edit in code if edit.is_source]
        leftovers = self._leftovers([*edits, *self.edits(outlined)])
        found = list(leftovers.offers(self._everywhere, self.files, taken))
        for edit, use, meant in self._bound(source or code, self._in_code.mentions):
            weight = _weight(edit, use)
            if not self._is_in_excerpts(meant, taken):
                found += offers.of_definition(meant, use, weight, edit.action_on(use))
            if use.is_set and edit.is_source and meant.definition.kind == "value":
                found += self._readers(edit, meant, weight, taken)
        found += self._users(source, taken)
        worthy = (one for one in _summed(found) if one.is_structure or one.rank >= _LEAST_RANK)
        return sorted(worthy, key=lambda offer: -offer.rank)

    def _is_in_excerpts(self, meant: Found, taken: Taken) -> bool:
        """Return whether they show its head, or an edit in it that would leave only scraps."""
        one, shown = meant.definition, taken(meant.file.path)
        edited = intersect(shown, self._added_lines.get(meant.file.path, ()))
        if one.kind == "function" and intersect(((one.line, one.end),), edited):
            return True
        return bool(intersect(((one.line, one.line),), shown))

    def _bound(
        self, edits: Sequence[Edit], mentions: Callable[[str], list[Mention]]
    ) -> list[tuple[Edit, Use, Found]]:
        """Return each use with the definition that it means."""
        uses = list(_uses(edits))
        using = list(dict.fromkeys(edit for edit, _ in uses))
        new = [edit for edit in using if edit not in self._scopes]
        for edit, imports in zip(new, self.files.imports([e.file for e in new]), strict=True):
            self._scopes[edit] = FileScope(edit.file, imports, self.files)
        definitions = {e: Definitions(e, self._scopes[e], self.files, mentions) for e in using}
        return [(edit, use, one) for edit, use in uses for one in definitions[edit].of(use)]

    def _users(self, edits: Sequence[Edit], taken: Taken) -> Iterator[Offer]:
        for edit, one, in_head in _followed(edits):
            elsewhere = self._in_code.mentions(one.identifier) if is_public(one, edit.file) else []
            places = users(one, edit.file, elsewhere, self.files)
            kind = offers.OF_REDECLARED if in_head else offers.OF_NEW_RESULT
            reason = f"Uses {code_span(one.identifier)}, which changed"
            yield from offers.of_uses(places, kind, reason, taken)

    def _readers(self, edit: Edit, value: Found, weight: float, taken: Taken) -> Iterator[Offer]:
        """Yield the lines that read a field or a global variable which the change sets."""
        name, file = value.definition.identifier, edit.file
        lines = [Mention(file.path, number, file.line(number)) for number in file.lines_with(name)]
        if is_public(value.definition, value.file):
            lines += [one for one in self._in_code.mentions(name) if one.path != file.path]
        places = users(value.definition, value.file, lines, self.files)
        reading = [place for place in places if not place.only_sets]
        if len(reading) <= _MOST_READERS:
            kind = offers.OF_SET._replace(worth=offers.OF_SET.worth * weight)
            reason = f"Uses {code_span(name)}, which the change sets"
            yield from offers.of_uses(reading, kind, reason, taken)

    def _leftovers(self, edits: Sequence[Edit]) -> Leftovers:
        whole = self.edits(self._changed) if any(edit.removed for edit in edits) else []
        return Leftovers(edits, moved={name for edit in whole for name in edit.introduced})


def _uses(edits: Sequence[Edit]) -> Iterator[tuple[Edit, Use]]:
    return islice(((edit, use) for edit in edits for use in edit.uses), MAX_NAMES_A_BRIEF)


def _followed(edits: Sequence[Edit]) -> Iterator[tuple[Edit, Definition, bool]]:
    """Yield the definitions whose users matter, and whether their signature is edited.

    Otherwise it is a function's result that is. A constructor goes by its class.
    """
    found = [
        (edit, one, in_head)
        for edit in edits
        for one, in_head in edit.touched.items()
        if in_head or one in edit.with_new_results
    ]
    redeclared_first = sorted(found, key=lambda item: not item[2])
    for edit, one, in_head in redeclared_first[:_MOST_FOLLOWED]:
        if one.is_constructor:
            one = replace(one, identifier=one.owner)
        yield edit, one, in_head


def _weight(edit: Edit, use: Use) -> float:
    weight = 1 + math.log(edit.uses[use]) / 3
    if use.name in edit.used_before:
        weight *= _ON_OLD_LINES
    return weight if edit.is_source else weight * _IN_TEST


def _summed(found: Sequence[Offer]) -> list[Offer]:
    """Return each passage once. One that several files need is worth more."""
    by_place: dict[tuple[str, bool], Offer] = {}
    for offer in sorted(found, key=lambda offer: -offer.worth):
        key = offer.snippet.place, offer.is_structure
        if first := by_place.get(key):
            by_place[key] = replace(first, worth=math.hypot(first.worth, offer.worth))
        elif offer.is_legible:
            by_place[key] = offer
    return list(by_place.values())
