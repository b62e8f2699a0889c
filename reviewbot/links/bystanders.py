"""Links, in documents that a change did not edit, that may lead to what it took away."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from reviewbot.classify.verdict import set_aside
from reviewbot.links.documents import Link, is_document, parse_document
from reviewbot.links.documents.slugs import loosely
from reviewbot.links.library import Library
from reviewbot.links.resolve import Resolver
from reviewbot.model.change import FileDiff
from reviewbot.model.limits import MAX_CHANGED_TEXT_BYTES
from reviewbot.settings import Settings
from reviewbot.syntax.imports.listing import ancestors

_MOST_NAMES = 200  # past this, looking for each costs more than parsing
_FRAGMENT = re.compile(r"""#([^\s#)\]|"'<>][^\n#)\]|"'<>]*+)""")


@dataclass(frozen=True, slots=True)
class _Losses:
    names: Collection[str]  # one of these stands in any link to a lost file
    anchors: Collection[str]

    def may_be_in(self, text: str) -> bool:
        if len(self.names) > _MOST_NAMES:
            return True
        plain = unquote(text).lower() if self.names else ""
        fragments = _FRAGMENT.findall(text) if self.anchors else ()
        return any(name in plain for name in self.names) or any(
            loosely(unquote(fragment)) in self.anchors for fragment in fragments
        )


def bystanders(
    files: Sequence[FileDiff], followed: Collection[str], head: Resolver, settings: Settings
) -> dict[str, Sequence[Link]]:
    """A document that only moved is one too, with all its links: they start from a new place."""
    losses = _Losses(
        {name.lower() for file in files for name in _lost_names(file, head)},
        {loosely(anchor) for file in files for anchor in _lost_anchors(file, head)},
    )
    if not losses.names and not losses.anchors:
        return {}
    moved = {file.path for file in files if file.status == "renamed"}
    documents = filter(head.listing.is_file, filter(is_document, head.listing.modes))
    shelf = Library(head.listing.tree, settings, MAX_CHANGED_TEXT_BYTES)
    shelf.load(path for path in documents if path not in followed)
    found: dict[str, Sequence[Link]] = {}
    for path, text in shelf.texts.items():
        if (path in moved or losses.may_be_in(text)) and not set_aside(path, text, settings, {}):
            head.library.add(path, text, shelf.sizes[path])
            links = head.links_in(path, text)
            found[path] = [link for link in links if path in moved or losses.may_be_in(link.target)]
    return found


def _lost_names(file: FileDiff, head: Resolver) -> Iterator[str]:
    if file.status not in ("deleted", "renamed"):
        return
    old = file.old_path or file.path
    *folders, name = old.split("/")
    stem = name.rpartition(".")[0] if is_document(name) else name
    # A wiki link may write a hyphen as a space.
    yield from (stem, stem.replace("-", " "), stem.replace(" ", "-"))
    if stem.lower() in ("readme", "index", "_index"):
        yield from (*folders[-1:], "./")
    emptied = [folder for folder in ancestors(old) if not head.listing.is_folder(folder)]
    yield from (folder.rpartition("/")[2] for folder in emptied)


def _lost_anchors(file: FileDiff, head: Resolver) -> set[str]:
    if file.status != "modified" or not is_document(file.path) or not file.old_text:
        return set()
    if file.path not in head.library.texts:
        return set()
    before = {anchor.name.lower() for anchor in parse_document(file.path, file.old_text).anchors}
    return before - head.library.anchors(file.path).keys()
