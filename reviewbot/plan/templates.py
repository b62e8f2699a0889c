"""The user's own templates, from the base branch."""

from reviewbot.model.change import Change
from reviewbot.model.errors import UserError
from reviewbot.model.limits import MAX_TEMPLATE_BYTES
from reviewbot.model.text import decode_saved


def template_text(change: Change, path: str | None) -> str | None:
    """A bare patch has no base branch, so it gets the built-in templates."""
    if path is None or change.trees is None:
        return None
    name = path.removeprefix("./").removeprefix("/")
    content = change.trees.terms.read([name]).get(name)
    if content is None:
        raise UserError(
            f"`templates` names `{path}`, which is not on the base branch; add it there"
        )
    if len(content) > MAX_TEMPLATE_BYTES:
        raise UserError(f"`{path}` is over the limit of {MAX_TEMPLATE_BYTES:,} bytes; shorten it")
    return decode_saved(content)
