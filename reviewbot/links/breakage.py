"""Which unresolved links are this change's doing."""

from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import unquote

from reviewbot.classify.verdict import set_aside
from reviewbot.links.documents import Link, is_document, parse_document
from reviewbot.links.pricing import unresolved
from reviewbot.links.resolve import Hop, Outgoing, Resolver
from reviewbot.model.change import Change, FileDiff
from reviewbot.model.links import Unresolved
from reviewbot.model.tree import SYMLINK
from reviewbot.settings import Settings
from reviewbot.syntax.imports.listing import ancestors

_MOST_READ_UNSEARCHED = 2000  # documents; a search reads every file, but holds none in memory
_MOST_WORDS = 200  # past this, looking for each costs more than parsing


def unresolved_links(
    change: Change, outgoing: Mapping[str, Outgoing], head: Resolver, settings: Settings
) -> list[Unresolved]:
    """Return those of the changed files, and those that the change broke in other documents."""
    files = {file.path: file for file in change.files}
    kept = {p: o for p, o in outgoing.items() if p not in files or files[p].status != "deleted"}
    others = head.follow_links(_bystanders(change, outgoing, head, settings))
    failing = {
        source: hops
        for source, found in (kept | others).items()
        if (hops := [hop for hop in found.hops if hop.problem])
    }
    worked = _worked_before(change, failing, head, settings)
    found = []
    for source, hops in failing.items():
        for hop in hops:
            before = worked.get((source, hop.target))
            is_new = before is None and source in kept and not hop.doubt
            if source in kept or before:
                found.append(unresolved(source, hop, introduced=bool(before or is_new)))
    return sorted(found, key=lambda link: (not link.introduced, link.source, link.line))


def _worked_before(
    change: Change, failing: Mapping[str, Sequence[Hop]], head: Resolver, settings: Settings
) -> dict[tuple[str, str], bool]:
    """Return, for each of these links that the base already had, whether it resolved there."""
    files = {file.path: file for file in change.files}
    links: dict[str, list[Link]] = {}
    old_paths = {}
    for source, hops in failing.items():
        file, targets = files.get(source), {hop.target for hop in hops}
        text = head.library.texts.get(source)
        if file and (file.added or file.removed or file.status == "added"):
            text = file.old_text
        if text is not None:
            old_paths[source] = old = file.old_path or source if file else source
            kept = [link for link in head.links_in(old, text) if link.target in targets]
            links.setdefault(old, []).extend(kept)
    if not any(links.values()):
        return {}
    assert change.trees is not None
    before = Resolver(change.trees.base, settings, change.repository_url).follow_links(links)
    return {
        (source, hop.target): not hop.problem
        for source, old in old_paths.items()
        for hop in before[old].hops
    }


def _bystanders(
    change: Change, outgoing: Mapping[str, Outgoing], head: Resolver, settings: Settings
) -> dict[str, Sequence[Link]]:
    """Return the links, in documents that were not edited, that may lead to what is gone."""
    words = {word for file in change.files for word in _lost_names(file, head) if word}
    moved = {file.path for file in change.files if file.status == "renamed"}
    if not words:
        return {}
    modes = head.listing.modes
    documents = [p for p in modes if is_document(p) and p not in outgoing and modes[p] != SYMLINK]
    if len(documents) > _MOST_READ_UNSEARCHED:
        likely = moved.union(head.listing.tree.search(sorted(words)))
        documents = [path for path in documents if path in likely]
    head.library.load(documents)
    needles = {word.lower() for word in words}
    texts = {path: head.library.texts[path] for path in documents if path in head.library.texts}
    return {
        path: [
            link
            for link in head.links_in(path, text)
            if path in moved or _has(link.target, needles)
        ]
        for path, text in texts.items()
        if (path in moved or _has(text, needles)) and not set_aside(path, text, settings, {})
    }


def _has(text: str, needles: set[str]) -> bool:
    if len(needles) > _MOST_WORDS:
        return True
    plain = unquote(text).lower()
    return any(needle in plain for needle in needles)


def _lost_names(file: FileDiff, head: Resolver) -> Iterator[str]:
    """Yield words, one of which stands in any link to what the change took from this file."""
    old = file.old_path or file.path
    if file.status in ("deleted", "renamed"):
        yield from _names_for(old)
        lost = [folder for folder in ancestors(old) if not head.listing.is_folder(folder)]
        yield from (folder.rpartition("/")[2] for folder in lost)
    elif file.status == "modified" and _lost_an_anchor(file, head):
        yield from _names_for(old)


def _lost_an_anchor(file: FileDiff, head: Resolver) -> bool:
    if not is_document(file.path) or file.path not in head.library.texts:
        return False
    old = parse_document(file.path, file.old_text or "")
    before = {anchor.name.lower() for anchor in old.anchors}
    return bool(before - head.library.anchors(file.path).keys())


def _names_for(path: str) -> Iterator[str]:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] if is_document(name) else name
    # A link may write a space as an escape, and a wiki link a hyphen as a space.
    yield max(stem.replace("-", " ").split(" "), key=len)
    if stem.lower() in ("readme", "index", "_index"):
        yield from folders[-1:]
        yield from ("./", "/#")
