"""What `reviewbot run` and `reviewbot audit` end with: the comment's story, for a terminal."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from reviewbot.audit.view.overview import Overview, cost_sentence, overview
from reviewbot.audit.view.text import audit_blocks
from reviewbot.audit.view.words import warnings as audit_warnings
from reviewbot.comment.unopened import unopened_link_rows, unopened_rows, unopened_total
from reviewbot.findings.view.markdown import render_findings
from reviewbot.findings.view.text import print_answers, print_finding
from reviewbot.model.audit import BriefAudit
from reviewbot.model.notes import Note
from reviewbot.plan.terminal import GATE_STYLES, print_plan
from reviewbot.render.tables import Table, blocks_as_markdown
from reviewbot.render.terminal import say, say_indented, table
from reviewbot.review.auditing import Reviewed
from reviewbot.review.pipeline import RunResult
from reviewbot.util.serial import to_data
from reviewbot.util.text import plural

_SCHEMA = 1
_VERDICT_STYLES = {"ok": "bold green", "attention": "bold yellow", "failed": "bold red"}


def print_result(result: RunResult, out: Path) -> None:
    if not result.reviews:
        print_plan(result.plan)
        return
    last = result.reviews[-1]
    if result.came_to_nothing:
        _print_failure(result)
    else:
        _print_overview(last, out, _warnings(result))
        for number, reviewed in enumerate(result.reviews):
            if len(result.reviews) > 1:
                say()
                say("The follow-up" if number else "The first round", "bold")
            _print_figures(reviewed)
    say()
    say(f"Cost: {cost_sentence(result.plan, _runs(result))}", "bold")
    say(f"The results are in `{out}`.", "dim")


def _print_failure(result: RunResult) -> None:
    """Print a review that came to nothing: its cause, and what earlier ones left open."""
    last = result.reviews[-1]
    say("Not reviewed", _VERDICT_STYLES["failed"])
    causes = list(_run_warnings(result)) or list(audit_warnings(last.audit))
    _print_warnings([*(note.message for note in _plan_warnings(result)), *causes])
    for finding in last.findings.findings:
        if finding.is_open:
            print_finding(finding)


def print_audit(reviewed: Reviewed, out: Path | None) -> None:
    _print_overview(reviewed, out, ())
    _print_figures(reviewed)
    say()
    say(f"Cost: {cost_sentence(reviewed.plan, reviewed.audit.briefs)}", "bold")


def _print_overview(reviewed: Reviewed, out: Path | None, warnings: Iterable[str]) -> None:
    audit, findings = reviewed.audit, reviewed.findings
    shown = overview(reviewed.plan, audit, findings)
    say(shown.verdict, _VERDICT_STYLES[shown.state])
    if shown.reading:
        say(shown.reading)
    still_open = [finding for finding in findings.findings if finding.is_open]
    confirmed = {verdict.id for verdict in findings.verdicts if verdict.verdict == "open"}
    for finding in still_open:
        print_finding(finding)
        if finding.id in confirmed:
            say_indented("Asked again, the reviewer says that this is still there.", "dim")
        elif finding.state == "open":
            say_indented("It got no new verdict. `run --again` asks for one.", "dim")
    if still_open and out:
        say()
        say(f"To dismiss one: reviewbot dismiss ID --why REASON --out {shlex.quote(str(out))}")
    print_answers(findings)
    for gate in shown.unmet_gates:
        say()
        say(f"gate {gate.state}: {gate.message}", GATE_STYLES[gate.state])
    on_findings = (note.message for note in findings.notes)
    _print_warnings([*warnings, *audit_warnings(audit), *on_findings])
    _print_to_check(shown)
    _print_ended(shown)


def _print_warnings(warnings: Sequence[str]) -> None:
    if warnings:
        say()
    for warning in dict.fromkeys(warnings):
        say(f"warning: {warning}", "yellow")


def _print_to_check(shown: Overview) -> None:
    if not (shown.to_check or shown.reviewer_notes or shown.earlier_notes):
        return
    say()
    say("Look at these yourself", "bold")
    for file in shown.to_check:
        say_indented(f"{file.path}: {file.why}")
    if shown.more_to_check:
        say_indented(f"`--format markdown` lists {plural(len(shown.more_to_check), 'more file')}.")
    for note in shown.reviewer_notes:
        say_indented(f"The reviewer says: {note}")
    for note in shown.earlier_notes:
        say_indented(f"An earlier review said: {note}")


def _print_ended(shown: Overview) -> None:
    if shown.findings.ended:
        say()
        say("Fixed or dismissed", "bold")
    for row in shown.findings.ended:
        line = f"{row.ending.replace('`', '')}: {row.title} ({row.severity}, {row.location})"
        if row.reason:
            line += f". Reason: {row.reason}"
        say_indented(line)


def _print_figures(reviewed: Reviewed) -> None:
    for block in audit_blocks(reviewed.plan, reviewed.audit):
        say()
        if isinstance(block, Table):
            table(block.headers, block.rows)
        else:
            say(block, "dim")
    links = to_data(reviewed.audit.unopened_links or ())
    if rows := unopened_rows(reviewed.plan) + unopened_link_rows(links):
        say()
        say(f"Unopened: {unopened_total(rows)}; `--format markdown` lists them.", "dim")


def as_markdown(result: RunResult, comment: str) -> str:
    """Return the last round's comment, then what it lacks: all that was found, and every run."""
    if not result.reviews:
        return comment
    sentences = list(_run_warnings(result))
    if len(result.reviews) > 1:
        sentences.append(f"Cost of both rounds: {cost_sentence(result.plan, _runs(result))}")
    parts = [comment, blocks_as_markdown(sentences)]
    findings = result.reviews[-1].findings
    if findings.findings or findings.answers:
        parts.append(render_findings(findings))
    return "\n".join(filter(None, parts))


def as_data(result: RunResult, out: Path) -> dict[str, Any]:
    """Return what `--format json` prints."""
    last = result.reviews[-1] if result.reviews else None
    costs = [run.cost_usd for run in _runs(result) if run.cost_usd is not None]
    return {
        "schema": _SCHEMA,
        "out": str(out),
        "cost_usd": round(sum(costs), 6) if costs else None,
        "warnings": [*(n.message for n in _plan_warnings(result)), *_run_warnings(result)],
        "audit": last and last.audit,
        "findings": last and last.findings,
    }


def _runs(result: RunResult) -> list[BriefAudit]:
    """Return the audit of each run that was started."""
    runs: list[BriefAudit] = []
    for one in result.rounds:
        briefs = one.reviewed.audit.briefs
        runs += (brief for brief in briefs if brief.id not in one.answers.unstarted)
    return runs


def _plan_warnings(result: RunResult) -> list[Note]:
    return [note for note in result.plan.notes if note.level == "warning"]


def _warnings(result: RunResult) -> Iterator[str]:
    """Yield the warnings, but for withheld files, which are among those to look at."""
    yield from (note.message for note in _plan_warnings(result) if note.code != "withheld")
    yield from _run_warnings(result)


def _run_warnings(result: RunResult) -> Iterator[str]:
    for one in result.rounds:
        for failure in one.answers.failures:
            logs = one.folder / "records" / failure.logs
            yield f"`{failure.brief}` {failure.cause}; see {logs}."
        if unstarted := ", ".join(one.answers.unstarted):
            yield f"{one.answers.why_unstarted}, so these were not started: {unstarted}."
