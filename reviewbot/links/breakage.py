"""Which unresolved links are this change's doing."""

from collections.abc import Mapping, Sequence

from reviewbot.links.bystanders import bystanders
from reviewbot.links.documents import Link
from reviewbot.links.pricing import unresolved
from reviewbot.links.resolve import Hop, Outgoing, Resolver
from reviewbot.model.change import Change
from reviewbot.model.links import Unresolved
from reviewbot.settings import Settings


def unresolved_links(
    change: Change, outgoing: Mapping[str, Outgoing], head: Resolver, settings: Settings
) -> list[Unresolved]:
    """Return those of the changed files, and those that the change broke in other documents."""
    files = {file.path: file for file in change.files}
    kept = {p: o for p, o in outgoing.items() if p not in files or files[p].status != "deleted"}
    others = head.follow_links(bystanders(change.files, outgoing, head, settings))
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
