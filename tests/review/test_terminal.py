"""All that `reviewbot run` prints."""

import json
import re

import pytest

from tests.review.test_direct import run, server  # noqa: F401
from tests.support.models import Fail, Say, report
from tests.support.repo import run_cli

FILES = {"auth.py": "def check(request):\n    return eval(request.body)\n", ".env": "KEY=made-up\n"}
CONFIG = "profile: lean\ngates: {severity: high}\nreviewers: {security-reviewer: {own_run: false}}"
EVAL = {"path": "auth.py", "line": 2, "quote": "return eval(request.body)", "severity": "high"}
EVAL |= {"title": "The request is run as code", "body": "Parse it as JSON."}

FOUND = """
Changes needed. 1 open finding: 1 high
The review covered 2 of the 3 changed lines.

auth.py:2: high: The request is run as code
    Parse it as JSON.
    ID ….

To dismiss one: reviewbot dismiss ID --why REASON --out OUT

gate failed: 1 open finding is high or worse; `gates.severity` is high. Fix the code and review again, or dismiss what you disagree with.

Look at these yourself
    .env: It may hold a secret, so no model was shown it.
    auth.py: One of the riskiest files (auth, crypto or secrets: `auth` in its path).
    The reviewer says: Who may call this?

Run …
───
shared …

Reviewers                 Tokens used (budget)
───
All, sharing one budget             27 (8,199)

Unopened: 1 file withheld; `--format markdown` lists them.

Cost: $0.009 for 1 run. The forecast was $…, and the ceiling $….
The results are in `OUT`.
"""  # noqa: E501
DISMISSED = """
No open findings in the part that was read
Earlier reviews covered 2 of the 3 changed lines, and nothing new was read.

Look at these yourself
    .env: It may hold a secret, so no model was shown it.
    auth.py: One of the riskiest files (auth, crypto or secrets: `auth` in its path).
    An earlier review said: Who may call this?

Fixed or dismissed
    Dismissed by dev: The request is run as code (high, auth.py:2). Reason: Only staff call it

Unopened: 1 file withheld, 2 lines in 1 file read before; `--format markdown` lists them.

Cost: nothing, since no model was run.
The results are in `OUT`.
"""
FAILED = """
Not reviewed

warning: `.env` may hold a secret, so no reviewer reads it. Check it yourself.
warning: `shared` got no reply from `anthropic:claude-sonnet-4-6`: HTTP 401: invalid x-api-key. Check `ANTHROPIC_API_KEY`, and that it may use this model; see OUT/records/shared.jsonl.

Cost: unknown, for 1 run whose output gives no cost. The forecast was $…, and the ceiling $….
The results are in `OUT`.
"""  # noqa: E501


def finds(asked):
    return Say(report(asked, EVAL, notes="Who may call this?"), input=1000)


@pytest.fixture
def printed(repo, run, tmp_path):  # noqa: F811
    """Return a run's output, without what depends on the folder or on a brief's wording."""

    def printed(script):
        text = run(script, form="text").stdout.replace(str(tmp_path / "out"), "OUT")
        text = re.sub(r"(forecast was|ceiling) \$\d+\.\d+", r"\1 $…", text)
        text = re.sub(r"(?m)^(Run|shared)  .*", r"\1 …", re.sub("─+", "───", text))
        return re.sub(r"ID [0-9a-f]{12}", "ID …", text).strip()

    repo.change({}, FILES, CONFIG)
    return printed


def test_a_finding_and_its_dismissal(repo, printed, tmp_path, monkeypatch):
    monkeypatch.setenv("LOGNAME", "dev")
    assert printed(finds) == FOUND.strip()
    [found] = json.loads((tmp_path / "out/findings.json").read_text())["findings"]
    run_cli("dismiss", found["id"], "--why", "Only staff call it", "--out", tmp_path / "out")
    assert printed(finds) == DISMISSED.strip()


def test_a_review_that_failed(printed):
    assert printed(lambda _: Fail(401, "invalid x-api-key")) == FAILED.strip()


def test_a_refusal_is_told_once_in_the_comment(printed, tmp_path):
    printed(lambda _: Say("I cannot help.", ending="refused"))
    comment = (tmp_path / "out/comment.md").read_text()
    assert comment.partition("\n\n**Cost")[0] == (
        "❌ **Not reviewed: the reviewer was asked twice, and its reply was a refusal**\n\n"
        "❌ **Gate failed.** 1 of 1 review run gave no list of findings, which fails "
        "`gates.complete`. Mend the cause, and run the review again."
    )
