"""Why a link that leads to no file may work all the same. Such a link is never worth a warning."""

import re

from reviewbot.links.documents import PAGE_ENDINGS, Link
from reviewbot.links.sites import Site
from reviewbot.model.links import DESCRIPTION

_SAMPLE = re.compile(
    r"(^|/)(_*(fixtures?|snapshots?|templates?|includes|partials|snippets)_*|testdata|archetypes"
    r"|template-[^/]*|(issue|pull_request|discussion)_template(\.md)?)(/|$)",
    re.IGNORECASE,
)
_BUILT = re.compile(r"(^|/)_?(build|dist|generated|autosummary|node_modules|target|site|htmlcov)/")
_ADDS_HEADINGS = re.compile(
    r"<!-- *@include|^ *::: +\w+\.\w|^--8<--|\{%|\{\{[<%#]|^import .* from|<script setup"
    r"|^ *\.\. (auto\w+|include|py:\w+)::|^```\{(include|eval-rst)",
    re.MULTILINE,
)


def doubt_about_source(source: str) -> str | None:
    if source == DESCRIPTION:
        return "in the description"
    return "in a template or a fixture" if _SAMPLE.search(source) else None


def doubt_about_path(link: Link, path: str, site: Site | None) -> str | None:
    written = re.split("[#?]", link.target)[0]
    name = written.rpartition("/")[2]
    is_route = "." not in name.strip(".") or name.endswith((".html", ".htm"))
    if _BUILT.search(path):
        return "may be built"
    if link.form == "wiki":
        return "may be a page yet to be written"
    if link.form == "page":
        return (
            "may be a page that Sphinx makes"
            if name in ("genindex", "modindex", "search")
            else None
        )
    if link.form != "url" or (site and site.routes_are_files):
        return None
    if site and (is_route or (written.startswith("/") and not name.endswith(PAGE_ENDINGS))):
        return "may be a route of the docs site"
    if "::" in written or name.endswith(".html") or (is_route and written.startswith("/")):
        return "may be a page of a site"
    return None


def doubt_about_anchor(path: str, text: str, site: Site | None) -> str | None:
    if site and (not site.routes_are_files or _ADDS_HEADINGS.search(text)):
        return "the docs site may add it"
    return "the page's build may add it" if path.endswith((".mdx", ".rst")) else None
