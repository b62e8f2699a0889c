import csv
import io
import json

import pytest
from msgspec.structs import replace

from reviewbot.forge.github.comments import marker
from reviewbot.model.findings import Dismissal, FindingStatus
from reviewbot.model.history import Run
from reviewbot.state.codec import Seal
from reviewbot.state.summary import Summary, summary_line
from tests.support.models import SONNET, ModelServer, Say, report, reviews
from tests.support.repo import json_of, run_cli

FIRST, SECOND = "a" * 40, "b" * 40
OLD = Run(("go",), "shared", "shared", 1, 1, "r1", "2026-01-07T10:00:00Z", cost_usd=9.0, findings=2)
BIG = replace(OLD, head=FIRST[:8], model="big", cost_usd=3.0, findings=3, outcomes=())
SMALL = replace(BIG, head=SECOND[:8], run=2, model="small", cost_usd=1.0, findings=1)
QUIET = replace(SMALL, head="c" * 8, run=3, cost_usd=0.5, findings=0)


def status(name, severity, outcome, head=FIRST, why=""):
    dismissal = Dismissal("ann", why) if outcome == "dismissed" else None
    place = {"path": f"{name}.py", "title": f"Wrong {name}."}
    return FindingStatus(name, severity, outcome, dismissal, "shared", raised_at=head, **place)


STATUSES = (
    status("tax", "high", "fixed"),
    status("fee", "low", "dismissed", why="=Fees are\nchecked upstream, @bob"),
    status("sum", "low", None),
    status("net", "high", "fixed", SECOND),
)


def post(github, number, runs, statuses=STATUSES):
    seal = Seal("a key that history lacks", "acme/widgets", number, "")
    github.add_comment(number, marker() + summary_line(Summary(runs=runs, findings=statuses), seal))


def figures(*args):
    found = json_of("history", *args)
    names = ("cost_usd", "fixed", "dismissed", "open", "usd_per_fixed")
    return {g["name"]: tuple(g[name] for name in names) for g in (*found["groups"], found["total"])}


def test_each_model_pays_for_the_findings_that_it_raised_and_old_rows_are_unknown(github):
    post(github, 1, (OLD,), ())
    post(github, 2, (BIG, SMALL, QUIET))
    assert figures("acme/widgets", "--by", "model") == {
        "unattributed": (9, None, None, None, None),
        "big": (3, 1, 1, 1, 3),
        "small": (1.5, 1, 0, 0, 1.5),
        "all": (13.5, 2, 1, 1, 2.25),
    }
    assert run_cli("history", "acme/widgets").stdout.endswith(
        """\
Severity   Findings   Fixed                Dismissed   Left open   Per finding fixed
────────────────────────────────────────────────────────────────────────────────────
high              2    100%   ██████████          0%          0%               $1.00
low               2      0%   ░░░░░░░░░░         50%         50%
unknown     unknown
all               4     50%   █████░░░░░         25%         25%               $2.25

What became of the findings is unknown for 1 review.
"""
    )


def test_severities_share_out_all_the_spend(github):
    post(github, 1, (OLD, BIG, SMALL, QUIET))
    spent = {name: row[0] for name, row in figures("acme/widgets", "--by", "severity").items()}
    assert spent == {"high": 2, "low": 2, "no findings": 0.5, "unknown": 9, "all": 13.5}


def test_a_finding_whose_run_was_summed_away_counts_but_is_not_priced(github):
    post(github, 1, (SMALL,))
    assert figures("acme/widgets", "--by", "month")["all"] == (1, 2, 1, 1, 1)


def test_a_saved_history_learns_later_outcomes_and_counts_each_finding_once(github, tmp_path):
    post(github, 1, (BIG,), tuple(replace(one, outcome=None) for one in STATUSES[:3]))
    run_cli("history", "acme/widgets", "--out", tmp_path / "saved.jsonl")
    assert figures(tmp_path / "saved.jsonl", "--by", "model")["all"] == (3, 0, 0, 3, None)
    github.comments.clear()
    post(github, 1, (SMALL,))
    both = figures(tmp_path / "saved.jsonl", "acme/widgets", "--by", "model")
    assert (both["big"], both["small"]) == ((3, 1, 1, 1, 3), (1, 1, 0, 0, 1))


def test_dismissals_are_listed_by_path_and_stay_text(github):
    post(github, 1, (BIG,), (*STATUSES, status("add", "low", "dismissed")))

    def shown(form):
        return run_cli("history", "acme/widgets", "--dismissed", "--format", form).stdout

    assert shown("markdown") == (
        "## Findings that we dismissed, and why\n\n### `fee.py`\n\n"
        "- Wrong fee: =Fees are checked upstream, `@bob`\n"
    )
    assert [one["path"] for one in json.loads(shown("json"))["dismissed"]] == ["add.py", "fee.py"]
    assert list(csv.DictReader(io.StringIO(shown("csv"))))[1]["why"].startswith("'=Fees")
    assert "No reason was given" in shown("text")


@pytest.mark.parametrize(
    "listed",
    [
        {"/orgs/acme/repos": [*(f"acme/closed{n}" for n in range(2)), "acme/widgets"]},
        {"/users/acme/repos": ["acme/closed0"], "/user/repos": ["acme/widgets", "other/closed"]},
    ],
)
def test_an_owner_alone_means_all_of_its_repositories(github, listed):
    post(github, 1, (BIG,))
    github.repositories = listed
    result = run_cli("history", "acme", "--by", "repository", "--format", "json")
    assert [group["name"] for group in json.loads(result.stdout)["groups"]] == ["acme/widgets"]
    assert "`acme/closed0` cannot be read" in result.stderr and "other" not in result.stderr
    assert "of `nobody` cannot be listed" in run_cli("history", "nobody").stderr


def test_a_run_folder_keeps_every_run_and_its_findings_outcomes(repo, tmp_path, monkeypatch):
    out = tmp_path / "out"

    def script(asked):
        if "total = int(order)" not in asked.text:
            return reviews(asked, input=10_000)
        findings = json.loads((out / "findings.json").read_text())["findings"]
        verdicts = [{"id": one["id"], "verdict": "fixed"} for one in findings if one["line"] == 1]
        return Say(report(asked, earlier=verdicts), input=10_000)

    repo.change({}, {"a.py": "total = eval(order)\n", "b.py": "rate = 1\nfee = eval(note)\n"})
    with ModelServer(script) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        repo.run("run", "--profile", "lean", "--out", out, "--model", SONNET)
        repo.commit("topic", {"a.py": "total = int(order)\n"})
        repo.run("run", "--profile", "lean", "--out", out, "--model", SONNET)
    assert figures(out, "--by", "model")["all"] == (0.072, 1, 0, 1, 0.072)
    # The last audit alone does not know what the run that raised them cost.
    assert figures(out / "findings.json", "--by", "model")["all"] == (0.036, 1, 0, 1, None)
