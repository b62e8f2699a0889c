"""The project's own rules, as they stand on the base branch."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from reviewbot.context.admission import Admission
from reviewbot.context.lexicon import folders_above
from reviewbot.context.packing import Passage, Shelf
from reviewbot.context.sections import Section, sections
from reviewbot.model.text import code_span, decode_path, decode_saved
from reviewbot.model.tree import SYMLINK, Tree
from reviewbot.settings.globs import matcher

_NESTED = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
_COPILOT = ".github/copilot-instructions.md"
_SCOPED = re.compile(r"\.github/instructions/.+\.instructions\.md")
_APPLIES_TO = re.compile(r"\A---[ \t]*\n(?:(?!---).*\n){0,30}?applyTo:(.*)")
_CONTRIBUTING = re.compile(r"(\.github/|docs/)?contributing(\.(md|rst|txt|adoc))?", re.IGNORECASE)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.mdx?)\b")
_ABOUT_RULES = re.compile(
    r"style|convention|guideline|standard|principle|rule|review|pull request|naming|format|lint"
    r"|writing|dependenc|compatib|security|design|architecture",
    re.IGNORECASE,
)
_PATH_LIKE = re.compile(r"[\w.@/-]+")
_SHORT_GUIDE_CHARS = 6_000
_MOST_FILES = 200


class Guidelines:
    def __init__(self, terms: Tree, changed: Sequence[str], admission: Admission) -> None:
        folders = {folder for path in changed for folder in folders_above(path)}
        self._places = {*changed, *folders, *map(posixpath.basename, changed)}
        admits = partial(admission.admits, if_ignored=True)  # `ignore: ["*.md"]` waives no rules
        reasons = dict(_candidates(terms.paths(), folders))
        contents = terms.read([path for path in reasons if admits(path)][:_MOST_FILES])
        reasons = dict(_with_referred(reasons, contents, terms.paths()))
        contents |= terms.read([p for p in reasons if p not in contents][:_MOST_FILES])
        self.paths = frozenset(reasons)
        self._documents: dict[tuple[str, ...], Passage] = {}  # a copy is shown once
        for path, reason in reasons.items():
            content = contents.get(path, b"")
            usable = terms.paths()[path] != SYMLINK and admits(path, content)
            if usable and content.strip() and _applies(path, content, changed):
                note = ", as they stood before this change" if path in changed else ""
                document = Passage.of_file(path, content, reason + note)
                self._documents.setdefault(document.lines, document)

    def pack(self, shelf: Shelf, generous: bool) -> None:
        for document in self._documents.values():
            is_long_guide = sum(map(len, document.lines)) > _SHORT_GUIDE_CHARS
            if is_long_guide and _CONTRIBUTING.fullmatch(document.path) and not generous:
                self._pack_sections(self._about_the_change(document), shelf)
            elif len(document.lines) <= shelf.room and shelf.fits(document):
                shelf.add(document)
            elif shelf.is_short:
                shelf.note_cut(document.place)
            else:
                self._pack_sections(sections(document), shelf)

    def _about_the_change(self, guide: Passage) -> list[Section]:
        """A long guide for contributors is mostly about setting up and releasing."""
        every = sections(guide)
        bearing = [s for s in every if _ABOUT_RULES.search(s.titles[-1]) or self._nearness(s) > 1]
        return bearing or every[:3]

    def _pack_sections(self, chosen: Sequence[Section], shelf: Shelf) -> None:
        """Those that name the changed paths go first; the rest is cut from the end."""
        for section in sorted(chosen, key=self._nearness, reverse=True):
            if shelf.is_short:
                shelf.note_cut(section.passage.place)
            else:
                shelf.add_top(section.passage)

    def _nearness(self, section: Section) -> int:
        """Return the depth of the deepest changed path or folder that the section names."""
        words = _PATH_LIKE.findall("\n".join(section.passage.lines))
        named = {w.removeprefix("./").rstrip("./") for w in words if "/" in w or "." in w[:-1]}
        return max((path.count("/") + 1 for path in named & self._places if path), default=0)


def _candidates(paths: Mapping[str, str], folders: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each file with the reason for it, the one to keep longest first."""
    nearest_first = sorted(folders, key=lambda folder: (-folder.count("/"), not folder, folder))
    for name in _NESTED:
        for folder in nearest_first:
            if (path := posixpath.join(folder, name)) in paths:
                scope = code_span(f"{folder}/") if folder else "the whole repository"
                yield path, f"Rules for {scope}"
    if _COPILOT in paths:
        yield _COPILOT, "Rules for the whole repository"
    yield from ((path, "Rules for the changed files") for path in filter(_SCOPED.fullmatch, paths))
    guides = list(filter(_CONTRIBUTING.fullmatch, paths))
    # One in docs/ is often only a page that includes the other.
    for path in [guide for guide in guides if not guide.lower().startswith("docs/")] or guides:
        yield path, "Rules for contributors"


def _with_referred(
    reasons: Mapping[str, str], contents: Mapping[str, bytes], modes: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Follow a symbolic link, or an `@path` import, for one hop within the repository."""
    for path, content in contents.items():
        yield path, reasons[path]
        is_link = modes[path] == SYMLINK
        for target in [decode_path(content)] if is_link else _IMPORT.findall(decode_saved(content)):
            found = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
            if found in modes:
                yield found, reasons.get(found, reasons[path])


def _applies(path: str, content: bytes, changed: Sequence[str]) -> bool:
    if not _SCOPED.fullmatch(path):
        return True
    line = _APPLIES_TO.match("\n".join(decode_saved(content).splitlines()))
    patterns = re.findall(r"(?:[^\s,'\"{}\[\]]|\{[^{}]*\})+", line[1][:1000]) if line else []
    try:
        return any(map(matcher(tuple(patterns)), changed))
    except ValueError:
        return False
