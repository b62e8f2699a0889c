"""A review as Markdown: the plan's comment, led by what came of the review."""

from typing import Any

from msgspec.structs import replace

from reviewbot.audit.view import words
from reviewbot.audit.view.overview import cost_sentence, overview
from reviewbot.audit.view.rows import opened_artifacts, role_table, spend_table, unread_rows
from reviewbot.comment.compose import COMMENT_BYTES, SUMMARY_BYTES, render_comment, render_summary
from reviewbot.comment.conclusion import money
from reviewbot.comment.findings import FindingLists
from reviewbot.model.audit import Audit
from reviewbot.model.cost import RunningTotal
from reviewbot.model.findings import Findings
from reviewbot.model.plan import Plan
from reviewbot.util.serial import to_data
from reviewbot.util.text import Markdown


def render_audit_comment(
    plan: Plan,
    audit: Audit,
    findings: Findings,
    *,
    spent: RunningTotal | None = None,
    may_quote: bool = True,
) -> str:
    """Return the comment. Unless it `may_quote` the reviewers, it only counts their findings."""
    section = _section(plan, audit, findings, spent, may_quote)
    total = spent.cost_usd if spent else None
    return render_comment(plan, limit=COMMENT_BYTES, audit=section, spent=total)


def render_audit_summary(
    plan: Plan,
    audit: Audit,
    findings: Findings,
    *,
    limit: int = SUMMARY_BYTES,
    may_quote: bool = True,
) -> str:
    return render_summary(plan, limit=limit, audit=_section(plan, audit, findings, None, may_quote))


def _section(
    plan: Plan, audit: Audit, findings: Findings, spent: RunningTotal | None, may_quote: bool
) -> dict[str, Any]:
    """Return audit.json's fields, and beside them the words and rows to show."""
    shown = overview(plan, audit, findings)
    is_left_unsaid = False
    if not may_quote:
        is_left_unsaid = bool(findings.findings or shown.reviewer_notes)
        shown = replace(shown, findings=FindingLists(), reviewer_notes=(), earlier_notes=())
    cost = cost_sentence(plan, audit.briefs)
    if spent and spent.cost_usd > round(audit.cost_usd or 0, 6):
        cost += f" Spent on this pull request so far: {money(spent.cost_usd)}."
    roles = role_table(plan, audit)
    return {
        **to_data(audit),
        **to_data(shown),
        "is_left_unsaid": is_left_unsaid,
        "is_reviewed": words.is_reviewed(audit),
        "conclusion": words.audit_conclusion(audit),
        "cost": Markdown(cost),
        "spend_table": spend_table(plan, audit),
        "role_table": roles,
        "roles": roles.rows,
        "unread": unread_rows(audit),
        "opened": opened_artifacts(audit),
        "warnings": list(words.warnings(audit)),
        "remarks": list(words.remarks(audit, spent)),
    }
