"""A plan as Markdown: the comment, and the longer job summary."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from reviewbot.budget.gates import any_failed
from reviewbot.comment.budgets import budget_table
from reviewbot.comment.conclusion import (
    conclusion,
    cost_line,
    mode_line,
    needs_attention,
    notes_for_the_author,
    saving_line,
)
from reviewbot.comment.findings import finding_lists, one_line
from reviewbot.comment.unopened import unopened_link_rows, unopened_rows, unopened_total
from reviewbot.forge import host_of
from reviewbot.model.notes import Gate
from reviewbot.model.plan import Plan
from reviewbot.render.escape import markdown
from reviewbot.render.templating import Dialect, TemplateFile, render
from reviewbot.util.figures import bar
from reviewbot.util.serial import to_data
from reviewbot.util.text import Markdown

COMMENT_BYTES = 56_000  # GitHub takes 65,536 characters; the rest is for the hidden parts
_READABLE_BYTES = 11_500  # what the built-in comment aims at; twice that with an audit
SUMMARY_BYTES = 1_000_000
_SHORTEST_ROW = 20
_CUT_NOTICE = "\n\nThe rest is cut for size; plan.json has all of it.\n"

# Whether a pipe needs a backslash depends on being in a table, which only the finished line shows.
_PIPE = "\0"
DIALECT = Dialect(
    prose=lambda text: markdown(text, cell=True).replace("\\|", _PIPE),
    name=lambda text: markdown(text, code=True, cell=True).replace("\\|", _PIPE),
)


def render_comment(
    plan: Plan,
    *,
    limit: int = COMMENT_BYTES,
    audit: Any = None,
    spent: float | None = None,
    earlier_notes: Sequence[str] = (),
) -> str:
    """Return the comment.

    `audit` is what the audit's section shows; `spent` is the pull request's running total.
    `earlier_notes` are reviewers' notes, for a comment with no audit to bring them.
    """
    values = _values(plan, audit, spent, is_summary=False)
    if not audit:
        values["earlier_notes"] = [one_line(note) for note in earlier_notes]
    path = plan.settings.templates.comment
    if path and plan.comment_template is not None:
        source = TemplateFile(path, plan.comment_template)
        return render_markdown(source, values, limit)
    aim = _READABLE_BYTES
    if audit:
        aim *= 2
    return render_markdown(TemplateFile("comment.md.j2"), values, limit, min(aim, limit))


def render_summary(
    plan: Plan, *, limit: int = SUMMARY_BYTES, audit: Any = None, spent: float | None = None
) -> str:
    return render_markdown(
        TemplateFile("summary.md.j2"), _values(plan, audit, spent, is_summary=True), limit
    )


def render_markdown(
    source: TemplateFile, values: Mapping[str, Any], limit: int, aim: int | None = None
) -> str:
    """Render with as many rows in each list as keep the whole within `aim`, or else `limit`."""

    def with_rows(rows: int) -> bytes:
        lines = render(source, DIALECT, values, rows).strip().split("\n")
        return "\n".join([*map(_with_pipes, lines), ""]).encode(errors="backslashreplace")

    def is_over(size: int, rows: int) -> bool:
        return len(with_rows(rows)) > size

    most = limit // _SHORTEST_ROW
    text = with_rows(most)
    for size in (aim or limit, limit):
        if len(text) > size and len(with_rows(0)) <= size:
            fitting = bisect_left(range(most), True, key=partial(is_over, size))
            text = with_rows(fitting - 1)
    if len(text) > limit:  # a user's template that does not use `top`
        text = text[: limit - len(_CUT_NOTICE)].rpartition(b"\n")[0] + _CUT_NOTICE.encode()
    return text.decode()


def _with_pipes(line: str) -> str:
    if line.lstrip().startswith("|"):  # a table's row
        return line.replace(_PIPE, "\\|")
    return line.replace(_PIPE, "|")


def state_of(gates: Sequence[Gate], attention: bool) -> str:
    """Return the state that a template shows as an icon."""
    if any_failed(gates):
        return "failed"
    if attention:
        return "attention"
    return "ok"


def _values(plan: Plan, audit: Any, spent: float | None, is_summary: bool) -> dict[str, Any]:
    rows = unopened_rows(plan)
    if audit:
        rows += unopened_link_rows(audit["unopened_links"] or ())
        findings = audit["findings"]
    else:
        findings = to_data(finding_lists(plan, plan.open_findings + plan.ended_findings))
    is_unreviewed = bool(audit) and not audit["is_reviewed"]
    return {
        "plan": to_data(plan),
        "audit": to_data(audit),
        "findings": findings,
        "earlier_notes": audit["earlier_notes"] if audit else [],
        "budgets": to_data(budget_table(plan)),
        "spent": spent,
        "state": state_of(plan.gates, needs_attention(plan)),
        "conclusion": Markdown(conclusion(plan, is_unreviewed=is_unreviewed)),
        "cost": Markdown(cost_line(plan)),
        "saving": Markdown(saving_line(plan)),
        "mode": Markdown(mode_line(plan)),
        "notes": to_data(plan.notes if is_summary else notes_for_the_author(plan)),
        "_is_summary": is_summary,
        "unopened": to_data(rows),
        "unopened_total": Markdown(unopened_total(rows)),
        "link": _linker(plan),
        "bar": lambda part, whole: Markdown(bar(part, whole)),
    }


def _linker(plan: Plan) -> Callable[..., Markdown]:
    return partial(_path_link, plan, frozenset(file.path for file in plan.files))


def _path_link(plan: Plan, changed: frozenset[str], path: str, label: str = "") -> Markdown:
    """Show a path or its label, linked to its place in the pull request's diff if it has one."""
    name = DIALECT.name(label or path)
    if not (plan.repository_url and plan.pull_request and path in changed):
        return Markdown(name)
    url = host_of(plan.repository_url).diff_url(plan.repository_url, plan.pull_request, path)
    return Markdown(f"[{name}]({url})")
