"""Which files hold rules for which changed files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from reviewbot.change.classify import guidelines as names
from reviewbot.model.tree import Tree
from reviewbot.plan.background.paths import folders_above
from reviewbot.plan.background.rules.front_matter import in_scope
from reviewbot.plan.background.rules.passages import TITLE_OF_RULES
from reviewbot.plan.background.rules.symlinks import Symlinks
from reviewbot.util.text import code_span, decode_saved

MAX_RULE_FILES = 200

_MOST_HOPS = 5  # of imports, as in Claude Code
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.(?:md[cx]?|rst|txt))\b")
_LINK = re.compile(r"(?:\]\(|`)([\w./-]+\.(?:md[cx]?|rst))[)#`]")
_BINDS = re.compile(r"(?i)\b(?:mandatory|must|required|always|follow|adhere)")
_GUIDE = re.compile(r"(?i)readme|contributing|commit|pull.request")
_EVERYWHERE = "Rules for the whole repository"


class RuleFile(Struct, frozen=True):
    loaded_as: str  # the path that agents load, which may link to this file or import it
    reason: str
    covers: Sequence[str]  # changed paths
    path: str = ""
    content: bytes = b""
    is_linked: bool = False  # by a Markdown link, whose own links lead ever further from the rules

    @property
    def is_for_people(self) -> bool:
        """Whether it is mostly process, as a guide is even when a file for agents imports it."""
        if self.path != self.loaded_as and _GUIDE.match(posixpath.basename(self.path)):
            return True
        return names.CONTRIBUTING.fullmatch(self.loaded_as) is not None


def rule_files(base_tip: Tree, changed: Sequence[str]) -> list[RuleFile]:
    """Return the files with rules for the change, the one to keep longest first."""
    links = Symlinks(base_tip)
    candidates = list(_candidates(links.paths(), changed))[:MAX_RULE_FILES]
    located = [replace(file, path=links.real(file.loaded_as)) for file in candidates]
    applying = [file for file in map(_narrowed, _read(base_tip, located)) if file.covers]
    found, latest = list(applying), applying
    for _ in range(_MOST_HOPS):
        seen = {(file.loaded_as, file.path) for file in found}
        referred = {(o.loaded_as, o.path): o for file in latest for o in _referred(file, links)}
        new = [file for key, file in referred.items() if key not in seen]
        latest = _read(base_tip, new[: 2 * MAX_RULE_FILES - len(found)])
        found += latest
    order = [file.loaded_as for file in applying]
    return sorted(found, key=lambda file: order.index(file.loaded_as))


def guidelines_by_path(base_tip: Tree, changed: Sequence[str]) -> dict[str, tuple[bytes, ...]]:
    """Return, for each changed path, the content of each file that has rules for it."""
    contents: dict[str, list[bytes]] = {path: [] for path in changed}
    for file in rule_files(base_tip, changed):
        for path in file.covers:
            contents[path].append(file.content)
    return {path: tuple(found) for path, found in contents.items()}


def _candidates(paths: Collection[str], changed: Sequence[str]) -> Iterator[RuleFile]:
    below: defaultdict[str, list[str]] = defaultdict(list)
    for path in changed:
        for folder in folders_above(path):
            below[folder].append(path)
    nearest_first = sorted(below, key=lambda folder: (-folder.count("/"), not folder, folder))
    for name in (names.REVIEW_RULES, *names.FOLDER_RULES):
        for folder in nearest_first:
            if (path := posixpath.join(folder, name)) in paths:
                reason = f"Rules for {code_span(f'{folder}/')}" if folder else _EVERYWHERE
                yield RuleFile(path, reason, below[folder])
    yield from (RuleFile(p, _EVERYWHERE, changed) for p in names.REPOSITORY_RULES if p in paths)
    for path in filter(names.is_scoped_rules, paths):
        if covered := below.get(_home(path).rstrip("/")):
            yield RuleFile(path, "Rules for the changed files", covered)
    guides = list(filter(names.CONTRIBUTING.fullmatch, paths))
    # One in docs/ is often only a page that includes the other.
    for path in [guide for guide in guides if not guide.lower().startswith("docs/")] or guides:
        yield RuleFile(path, "Rules for contributors", changed)


def _home(path: str) -> str:
    """Return the folder, with its slash, that a scoped rule's patterns count from."""
    match = names.SCOPED_RULES.fullmatch(path)
    return (match and match["folder"]) or ""


def _read(tree: Tree, files: Sequence[RuleFile]) -> list[RuleFile]:
    """Return those that are there and are not blank."""
    contents = tree.read(file.path for file in files if file.path) if files else {}
    read = [replace(file, content=contents.get(file.path, b"")) for file in files]
    return [file for file in read if file.content.strip()]


def _narrowed(file: RuleFile) -> RuleFile:
    if not names.is_scoped_rules(file.loaded_as):
        return file
    applies, home = in_scope(file.loaded_as, decode_saved(file.content)), _home(file.loaded_as)
    covered = [path for path in file.covers if applies(path) or applies(path.removeprefix(home))]
    return replace(file, covers=covered)


def _referred(file: RuleFile, links: Symlinks) -> Iterator[RuleFile]:
    """Yield each `@path` import, and each document that a file for agents links to as binding."""
    text = decode_saved(file.content)
    targets = dict.fromkeys(_IMPORT.findall(text), file.is_linked)
    if not (file.is_linked or file.is_for_people):
        for line in text.split("\n"):
            for target in _LINK.findall(line):
                if _BINDS.search(line) or TITLE_OF_RULES.search(target):
                    targets.setdefault(target, True)
    folders = (posixpath.dirname(file.path), posixpath.dirname(file.loaded_as), "")
    for target, is_linked in targets.items():
        paths = (links.real(posixpath.join(folder, target.lstrip("/"))) for folder in folders)
        if path := next(filter(None, paths), None):
            yield replace(file, path=path, is_linked=is_linked)
