"""Reading plan.json, briefs and rendered comments in tests."""

import html
import re

import cmarkgfm


def by_path(items):
    return {item["path"]: item for item in items}


def reviewer(plan, name):
    return next(item for item in plan["reviewers"] if item["name"].startswith(name))


def reading(plan, name):
    return [item for shard in reviewer(plan, name)["shards"] for item in shard["reading"]]


def codes(plan, level):
    return [note["code"] for note in plan["notes"] if note["level"] == level]


def places(ranges):
    """Return ranges as a list of (side, line number)."""
    return [(side, n) for side, spans in ranges.items() for a, b in spans for n in range(a, b + 1)]


def planned(repo, out, *args):
    """Return a plan and the text of each of its briefs."""
    plan = repo.plan("--out", out, *args)
    return plan, {path.stem: path.read_bytes().decode() for path in (out / "briefs").iterdir()}


def excerpts_of(brief):
    return re.search(r"(?ms)^## Excerpts\n\n(.*?)(^## |\Z)", brief)[1]


def rendered(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)


def visible(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page)).replace("\u200b", "")
