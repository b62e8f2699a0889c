"""Where names occur in the repository. Git reads it, from when a name is first asked for."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from reviewbot.change.classify.names import SOURCE_SUFFIXES, is_test, suffix
from reviewbot.code.imports.listing import parent
from reviewbot.code.lines import may_define
from reviewbot.model.tree import Lines, Tree
from reviewbot.plan.background.admission import Admission
from reviewbot.plan.background.paths import endings_of, files_of, nearest_first

MAX_SEARCHES = 12  # of each kind in one plan, however many briefs it has
MAX_SEARCHED_NAMES = 400
MAX_SEARCHED_FILES = 20_000

_MOST_USES_A_NAME, _MOST_LINES_A_NAME = 300, 400  # the rest is for lines that may define it
_NOT_WORTH_SEARCHING = frozenset(
    """png jpg jpeg gif webp ico svg pdf woff woff2 ttf otf eot mp3 mp4 wav zip gz jar dll wasm
    snap lock sum map csv po pot xlf ipynb""".split()  # noqa: SIM905
)
_WORD = re.compile(r"\w+")
_DASHED_WORD = re.compile(r"\w+(?:-\w+)+")


class Mention(NamedTuple):
    path: str
    number: int
    line: str

    def is_only(self, name: str) -> bool:
        return self.line.strip(" \t\r,") == name

    def starts_with(self, name: str) -> bool:
        return self.line.lstrip().startswith(name)

    def may_define(self, name: str) -> bool:
        return suffix(self.path) in SOURCE_SUFFIXES and may_define(self.line, name)


class Search:
    """Mentions come from files that are not admitted yet, so show none without opening its file."""

    def __init__(
        self, tree: Tree, list_paths: Callable[[], list[str]], *, in_tests: bool = False
    ) -> None:
        """`list_paths` gives the files to look in, best first. It is called only at need."""
        self.unsearched: set[str] = set()
        self._tree = tree
        self._paths = cache(list_paths)
        self._in_tests = in_tests
        self._searches = 0
        self._answers: dict[str, Callable[[], dict[str, list[Mention]]]] = {}

    def start(self, names: Iterable[str]) -> None:
        """Begin to look for those of the names that are new, all in one pass."""
        new = [name for name in dict.fromkeys(names) if name not in self._answers]
        new = new[:MAX_SEARCHED_NAMES]
        if not new:
            return
        self._searches += 1
        paths = self._paths()[:MAX_SEARCHED_FILES] if self._searches <= MAX_SEARCHES else []
        answer = cache(partial(self._by_name, new, self._tree.search(paths, new)))
        self._answers |= dict.fromkeys(new, answer)

    def mentions(self, name: str) -> list[Mention]:
        """Wait for the lines that have a name, in the order of the files."""
        return self._answers[name]()[name] if name in self._answers else []

    def _by_name(self, names: Sequence[str], wait: Callable[[], Lines]) -> dict[str, list[Mention]]:
        lines = wait()
        self.unsearched.update(path for path in self._paths() if path not in lines)
        found: dict[str, list[Mention]] = {name: [] for name in names}
        wanted, has_dashes = set(names), any("-" in name for name in names)
        for path, rows in lines.items():
            if rows and not self._in_tests and is_test(path):
                continue
            for number, line in rows:
                words = _WORD.findall(line) + (_DASHED_WORD.findall(line) if has_dashes else [])
                for name in wanted.intersection(words):
                    kept, mention = found[name], Mention(path, number, line)
                    if len(kept) < _MOST_USES_A_NAME or mention.may_define(name):
                        kept.append(mention)
                    if len(kept) == _MOST_LINES_A_NAME:
                        wanted.remove(name)
        return found


def search_of_code(
    head: Tree, languages: Collection[str], changed: Sequence[str], admission: Admission
) -> Search:
    def list_paths() -> list[str]:
        endings = endings_of(languages)
        code = (path for path in files_of(head) if path.endswith(endings))
        # This spares git most tests. To judge every path in full takes longer than to read them.
        holds_tests = cache(lambda folder: "test" in folder.lower() and is_test(f"{folder}/"))
        shipped = (path for path in code if not holds_tests(parent(path)))
        return nearest_first(admission.worth_searching(shipped), changed)

    return Search(head, list_paths)


def search_of_everything(head: Tree, changed: Sequence[str], admission: Admission) -> Search:
    def list_paths() -> list[str]:
        texts = (path for path in files_of(head) if suffix(path) not in _NOT_WORTH_SEARCHING)
        return nearest_first(admission.worth_searching(texts), changed)

    return Search(head, list_paths, in_tests=True)
