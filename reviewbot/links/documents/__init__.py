"""The links that a document makes, and the anchors that it offers."""

from reviewbot.classify.names import suffix
from reviewbot.links.documents.record import Anchor, Document, Link

__all__ = ["PAGE_ENDINGS", "Anchor", "Document", "Link", "is_document", "parse_document"]

PAGE_ENDINGS = (".md", ".mdx", ".markdown", ".rst")


def is_document(path: str) -> bool:
    return path.lower().endswith((*PAGE_ENDINGS, ".mdc"))


def parse_document(path: str, text: str) -> Document:
    """Anything but reStructuredText is read as Markdown."""
    text = text.removeprefix("\ufeff")
    if suffix(path) == "rst":
        from reviewbot.links.documents.rst import parse_rst

        return parse_rst(text)
    from reviewbot.links.documents.markdown import parse_markdown

    return parse_markdown(path, text)
