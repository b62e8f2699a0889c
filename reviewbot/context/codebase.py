"""The code at the change's head that may serve as background, read once."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from reviewbot.classify.names import SOURCE_SUFFIXES, is_test, suffix
from reviewbot.context.admission import Admission
from reviewbot.context.index import Index
from reviewbot.context.lexicon import folder_of, folders_above
from reviewbot.context.packing import Passage
from reviewbot.context.subject import Subject
from reviewbot.model.tree import Tree
from reviewbot.syntax.imports import resolve_imports


class Codebase:
    def __init__(
        self, head: Tree, paths: Sequence[str], subjects: Sequence[Subject], admission: Admission
    ) -> None:
        self._head = head
        self._subjects = subjects
        # A workflow's or a config file's twins are files of its own type.
        endings = SOURCE_SUFFIXES.union(suffix(s.path) for s in subjects) - {""} if subjects else ()
        wanted = [path for path in paths if suffix(path) in endings]
        contents, self.unsearched = scan(head, wanted, [s.path for s in subjects], admission)
        self.index = Index(contents, frozenset().union(*(s.vocabulary for s in subjects)))
        self.tests = frozenset(filter(is_test, contents))
        self._files: dict[str, Passage] = {}

    def file(self, path: str) -> Passage:
        if path not in self._files:
            self._files[path] = Passage.of_file(path, self.index.contents.get(path, b""))
        return self._files[path]

    def imported(self, subject: Subject) -> list[str]:
        return self._imports.get(subject.path, [])

    @cached_property
    def _imports(self) -> Mapping[str, list[str]]:
        texts = {subject.path: subject.file.text or "" for subject in self._subjects}
        found = resolve_imports(texts, self._head)
        return {path: [file for one in found[path] for file in one.files] for path in found}


def scan(
    tree: Tree, paths: Sequence[str], changed: Sequence[str], admission: Admission
) -> tuple[dict[str, bytes], int]:
    """Return the admitted files, and how many were beyond the caps: those farthest away."""
    around = {folder for path in changed for folder in folders_above(path)}
    distances: dict[str, tuple[bool, int]] = {}
    for folder in set(map(folder_of, paths)):
        chain = folders_above(f"{folder}/" if folder else "")
        shared = len(around.intersection(chain))
        distances[folder] = (folder not in around, -shared)
    own = set(changed)
    found = tree.scan(sorted(paths, key=lambda p: (p not in own, distances[folder_of(p)])))
    admitted = {
        path: data for path, data in found.items() if data and admission.admits_read(path, data)
    }
    return admitted, len(paths) - len(found)
