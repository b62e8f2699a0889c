"""The sections of the project's docs that name what changed."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from reviewbot.change.classify.guidelines import is_guideline
from reviewbot.change.classify.names import DOC_SUFFIXES
from reviewbot.code.lines import NAME
from reviewbot.model.tree import Tree
from reviewbot.plan.background.admission import Admission
from reviewbot.plan.background.lexicon import is_distinctive
from reviewbot.plan.background.lookup.edits import Edit
from reviewbot.plan.background.lookup.search import Search
from reviewbot.plan.background.packing import Packer
from reviewbot.plan.background.paths import files_of, is_history
from reviewbot.plan.background.sections import Section, sections
from reviewbot.plan.background.snippet import Snippet
from reviewbot.util.text import code_span

_MOST_EDITS = 40
_REDECLARED, _EDITED = 1.5, 0.5
_MOST_DOCUMENTS_A_NAME = 8  # a name in more is part of the furniture
_MOST_DOCUMENTS = 8
_MOST_SECTIONS = 3
_LEAST_SCORE = 1  # a function whose body alone is edited must be in the title
_LINES_BEFORE, _MOST_LINES = 6, 20


class Manual:
    def __init__(self, base_tip: Tree, admission: Admission) -> None:
        self._base_tip = base_tip
        self._admission = admission
        self._search = Search(base_tip, lambda: admission.worth_searching(_pages(base_tip)))
        self.unsearched = self._search.unsearched

    def start(self, edits: Sequence[Edit]) -> None:
        """Start the search that `pack` will wait for."""
        self._search.start(_changed_names(edits))

    def pack(
        self, edits: Sequence[Edit], known: Collection[str], packer: Packer, generous: bool
    ) -> None:
        """Place the best sections. `known` are documents that a brief shows in another way."""
        self.start(edits)
        weights: dict[str, float] = {}
        scores: Counter[str] = Counter()
        for name, weight in _changed_names(edits).items():
            pages = [path for path in self._pages_naming(name) if path not in known]
            if 0 < len(pages) <= _MOST_DOCUMENTS_A_NAME:
                weights[name] = weight / len(pages) ** 0.25
                scores.update(dict.fromkeys(pages, weights[name]))
        documents = self._read([path for path, _ in scores.most_common(_MOST_DOCUMENTS)])
        found = (item for document in documents for item in _scored(document, weights))
        ranked = sorted(found, key=lambda item: -item[0])
        strong = [item for item in ranked[:_MOST_SECTIONS] if item[0] >= _LEAST_SCORE]
        for _, passage in ranked if generous else strong:
            packer.add(passage)

    def _pages_naming(self, name: str) -> list[str]:
        paths = dict.fromkeys(one.path for one in self._search.mentions(name))
        return list(filter(_is_manual, paths))

    def _read(self, paths: Sequence[str]) -> Iterator[Snippet]:
        for path, content in self._base_tip.scan(self._admission.among(paths)).items():
            if self._admission.admits(path, content):
                yield Snippet.of_file(path, content)


def _scored(document: Snippet, weights: Mapping[str, float]) -> Iterator[tuple[float, Snippet]]:
    """Yield each section that names something, with its score. A name in its title counts twice."""
    for section in sections(document):
        if held := weights.keys() & NAME.findall("\n".join(section.passage.lines)):
            titled = NAME.findall(section.titles[-1])
            scores = {name: weights[name] * (1 + (name in titled)) for name in held}
            best = sorted(held, key=lambda name: (-scores[name], name))
            yield math.hypot(*sorted(scores.values())), _around(section, best)


def _pages(tree: Tree) -> list[str]:
    """Return the documents, shallowest first: deep folders hold examples by the thousand."""
    endings = tuple(f".{ending}" for ending in DOC_SUFFIXES)
    pages = (path for path in files_of(tree) if path.endswith(endings))
    return sorted(pages, key=lambda path: path.count("/"))


def _is_manual(path: str) -> bool:
    is_for_agents = path.startswith(".") or is_guideline(path)
    return not is_for_agents and not is_history(path)


def _changed_names(edits: Sequence[Edit]) -> dict[str, float]:
    """Return the definitions that the change edits, each with its weight."""
    names: dict[str, float] = {}
    for edit in (edit for edit in edits[:_MOST_EDITS] if edit.is_source):
        for one, is_redeclared in edit.touched.items():
            weight = _REDECLARED if is_redeclared else _EDITED
            if is_distinctive(one.identifier) and not one.identifier.startswith("_"):
                names[one.identifier] = max(weight, names.get(one.identifier, 0))
    return names


def _around(section: Section, names: Sequence[str]) -> Snippet:
    whole = section.passage
    numbered = enumerate(whole.lines, whole.start)
    line = next(number for number, text in numbered if names[0] in NAME.findall(text))
    start = whole.start if len(whole.lines) <= _MOST_LINES else line - _LINES_BEFORE
    start = max(start, whole.start)
    shown = whole.part(start, start + _MOST_LINES - 1).trimmed()
    return shown.because(f"Mentions {', '.join(map(code_span, names[:2]))}")
