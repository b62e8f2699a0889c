import json

import pytest
from msgspec.structs import replace

from reviewbot.budget.spend import month_start
from reviewbot.forge.github import connect
from reviewbot.forge.github.comments import marker
from reviewbot.history.collect import collect_months_spend
from reviewbot.model.cost import RunningTotal
from reviewbot.model.history import Run
from reviewbot.state.codec import Seal
from reviewbot.state.history import history_lines, in_order, read_history
from reviewbot.state.summary import Summary, summary_line
from tests.support.repo import json_of, run_cli

RUN = Run(
    ("security",), "branch", "security", 1, 1, "abcd1234", "2026-01-07T10:00:00Z",
    planned_tokens=10_000, planned_usd=0.03, planned_files=5, lines=100, lines_read=80,
    turns=10, cost_usd=0.6, likely_usd=0.3,
)  # fmt: skip


def comment(*runs):
    return marker() + summary_line(Summary(runs=runs)) + "The plan."


def test_spend_and_coverage_by_reviewer_and_by_week(github):
    later = replace(RUN, at="2026-01-12T00:00:00Z", cost_usd=1.2, lines_read=100)
    shared = replace(later, mode="shared", cost_usd=None, lines_read=0, stop_reason="budget")
    github.add_comment(1, comment(RUN))
    github.add_comment(2, comment(later, shared))
    assert run_cli("history", "acme/widgets", "--format", "markdown").stdout == (
        "3 reviews of 2 pull requests: \\$1.80 spent, 60% read\n\n"
        "| Reviewer | Runs | Spent | Median | Times the forecast | Lines read | Out of budget |\n"
        "|---|--:|--:|--:|--:|--:|--:|\n"
        "| all, in a shared brief | 1 | unknown |  |  | 0% | 1 |\n"
        "| security | 2 | \\$1.80 | \\$0.90 | 3.0 | 90% | 0 |\n\n"
        "| Week of | Runs | Spent | Median | Times the forecast | Lines read | Out of budget |\n"
        "|---|--:|--:|--:|--:|--:|--:|\n"
        "| 2026-01-05 | 1 | \\$0.60 | \\$0.60 | 2.0 | 80% | 0 |\n"
        "| 2026-01-12 | 2 | \\$1.20 | \\$1.20 | 4.0 | 50% | 1 |\n\n"
        "The cost of 1 review is unknown, and left out.\n\n"
        "What became of the findings is unknown for 3 reviews.\n"
    )


def test_only_our_own_comments_count(github, tmp_path):
    github.add_comment(1, comment(RUN))
    github.add_comment(2, comment(replace(RUN, cost_usd=999.0)), "mallory")
    github.add_comment(3, marker() + "<!-- reviewbot-summary {damaged -->\n")
    run_cli("history", "acme/widgets", "--out", tmp_path / "runs.jsonl")
    assert read_history(tmp_path / "runs.jsonl") == (
        replace(RUN, pull_request=1, repository="acme/widgets"),
    )


def test_several_repositories_and_files_are_shown_together(github, tmp_path):
    github.add_comment(1, comment(RUN))
    (tmp_path / "runs").write_text(history_lines([replace(RUN, run=2, repository="acme/shop")]))
    sources = ("acme/widgets", "acme/widgets", tmp_path / "runs")
    groups = json_of("history", *sources, "--by", "repository")["groups"]
    assert [(g["name"], g["runs"]) for g in groups] == [("acme/shop", 1), ("acme/widgets", 1)]
    assert "`acme/gone` cannot be read" in run_cli("history", "acme/widgets", "acme/gone").stderr


def test_an_old_copy_of_a_run_gives_way_to_one_with_its_repository():
    placed = [replace(RUN, repository=name) for name in ("acme/shop", "acme/widgets")]
    assert in_order([RUN, *placed]) == tuple(placed)


def test_runs_that_a_full_comment_summed_are_mentioned(github):
    summary = Summary(runs=(RUN,), folded=RunningTotal(4, 0, 2.5))
    github.add_comment(1, marker() + summary_line(summary))
    assert "Left out: 4 older reviews for $2.50" in run_cli("history", "acme/widgets").stdout


def test_with_a_key_only_signed_spend_counts_towards_the_month(github):
    summary = Summary(runs=(replace(RUN, at=month_start()),))
    for number, signed_for in ((1, 1), (2, 1), (3, None)):
        seal = signed_for and Seal("key", "acme/widgets", signed_for, "")
        added = github.add_comment(number, marker() + summary_line(summary, seal))
        added["updated_at"] = month_start()
    forge = connect("acme/widgets", None, anonymous=False)
    assert collect_months_spend(forge).runs == 3
    assert collect_months_spend(forge, Seal("key", "acme/widgets", 9, "")).runs == 1


def test_what_is_missing_is_said(github, repo, monkeypatch):
    assert "--author" in run_cli("history", "acme/widgets").stdout
    assert "Name the repository as OWNER/NAME" in repo.run("history").stderr
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "set GITHUB_TOKEN" in run_cli("history", "acme/widgets").stderr


def test_histories_can_be_run_together_and_saved_any_way(tmp_path):
    text = history_lines([RUN, replace(RUN, run=2), RUN]).replace("\n", "\r\n\r\n")
    (tmp_path / "runs").write_bytes(text.encode("utf-16"))
    assert len(read_history(tmp_path / "runs")) == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"schema": 2}, "its schema is 2, not 1"),
        ({"turns": "many"}, "run.turns: Expected `int"),
        ({"cost_usd": float("inf")}, "`cost_usd` is out of range"),
    ],
)
def test_a_bad_line_is_named(change, cause):
    line = json.dumps(json.loads(history_lines([RUN])) | change)
    result = run_cli("history", "--history", "-", stdin=history_lines([RUN]) + line)
    assert result.exit_code == 2 and "line 2 of the history" in result.stderr
    assert cause in result.stderr


def test_since_applies_to_a_saved_history():
    later = replace(RUN, at="2026-01-12T00:00:00Z")
    options = ("--history", "-", "--since", "2026-01-12", "--format", "json")
    result = run_cli("history", *options, stdin=history_lines([RUN, later]))
    assert result.stdout == history_lines([later])


def test_an_author_is_suggested_only_where_it_would_help(github):
    assert "--author" in run_cli("history", "acme/widgets").stdout
    assert run_cli("history", "acme/widgets", "--author", "a").stdout.strip() == "No audits found"
    assert run_cli("history", "--history", "-", stdin="").stdout.strip() == "No audits found"
