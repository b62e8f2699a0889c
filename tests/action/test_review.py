"""`command: review`, with no checkout, and the comments that people steer it with."""

import json
from pathlib import Path

import pytest

from reviewbot.action.keys import derived_state_key
from reviewbot.settings.providers import PROVIDERS
from tests.support.github import error
from tests.support.models import KEY, SONNET, Fail, ModelServer, Say, call, looks_up, report
from tests.support.pushes import record_of
from tests.support.repo import CONFIG, assignments

FORK = "stranger/widgets"
FAULTY = {"app.py": "def run(text):\n    return eval(text)\n"}
STRICT = "profile: lean\ngates: {severity: high}"
NO_KEY = {"ANTHROPIC_API_KEY": "", "OPENAI_API_KEY": ""}


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for provider in PROVIDERS.values():
        for name in provider.keys:
            monkeypatch.delenv(name, raising=False)


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def review(runner, model):
    def review(event, name="pull_request", env=None, **inputs):
        model.asked.clear()
        env = model.env | {"GITHUB_RUN_ID": str(len(runner.github.exchanges) + 1)} | (env or {})
        return runner.run(event, name, env=env, **{"command": "review", "model": SONNET} | inputs)

    return review


@pytest.fixture
def say(github, review):
    def say(text, author="maintainer", **inputs):
        return review(github.comment_event(text, author), "issue_comment", **inputs)

    return say


def check(github):
    return github.check_runs[-1]["conclusion"]


def test_one_step_reviews_posts_and_confirms_a_fix(repo, github, runner, model, review):
    repo.change({"stock.py": "reorder_level = 7\n"}, FAULTY, STRICT)
    model.script = looks_up(call("open_file", path="stock.py"))
    first = review(github.open_pull() | {"action": "opened"})
    assert (first.exit_code, first.outputs["new-findings"], first.warnings) == (1, "1", [])
    assert "reorder_level = 7" in model.asked[-1].text
    assert [(one["path"], one["line"]) for one in github.review_comments] == [("app.py", 2)]
    assert [one["conclusion"] for one in github.check_runs] == ["neutral", "failure"]
    assert float(first.outputs["cost-usd"]) == pytest.approx(model.usd(), abs=1e-6)
    assert list(runner.workspace.iterdir()) == []

    labelled = review(github.open_pull(labels=["bug"]) | {"action": "labeled"})
    assert (labelled.exit_code, labelled.outputs["open-findings"], model.asked) == (1, "1", [])

    repo.commit("topic", {"app.py": "def run(text):\n    return int(text)\n"})
    earlier = [{"id": finding_id(first), "verdict": "fixed"}]
    model.script = lambda asked: Say(report(asked, earlier=earlier))
    fixed = review(github.open_pull())
    assert (fixed.exit_code, fixed.outputs["open-findings"], check(github)) == (0, "0", "success")
    assert len(github.bodies) == 1
    assert KEY not in first.log + first.summary + github.bodies[0]


def test_a_fix_that_was_read_without_a_verdict_gets_a_brief_for_that_alone(
    repo, github, runner, model, review
):
    repo.change({}, FAULTY, STRICT)
    earlier = [{"id": finding_id(review(github.open_pull())), "verdict": "fixed"}]
    repo.commit("topic", {"app.py": "def run(text):\n    return int(text)\n"})
    assert review(github.open_pull()).exit_code == 1
    model.script = lambda asked: Say(report(asked, earlier=earlier))
    step = review(github.open_pull())
    [asked], plan = model.asked, runner.plan_of(step)
    assert (plan["briefs"][0]["contents"], "return int(text)" in asked.text) == ([], True)
    assert 0 < float(step.outputs["cost-usd"]) <= plan["cost"]["max_usd"]
    assert (step.exit_code, step.outputs["open-findings"], check(github)) == (0, "0", "success")
    review(github.open_pull())
    assert (model.asked, check(github)) == ([], "success")


def finding_id(step):
    return json.loads(Path(step.outputs["findings-file"]).read_text())["findings"][0]["id"]


@pytest.mark.parametrize("name", [SONNET, "openai:gpt-5.5"])
def test_no_key_is_neutral_and_passes(repo, github, model, review, name):
    repo.change({}, FAULTY, "gates: {severity: high, min_reviewed: 90%}")
    step = review(github.open_pull(), env=NO_KEY, model=name)
    assert (step.exit_code, check(github), model.asked) == (0, "neutral", [])
    assert github.check_runs[-1]["output"]["title"].startswith("Not reviewed")
    assert "_API_KEY` is empty" in step.warnings[0]


def test_a_key_that_was_never_set_is_neutral_too(github, runner, event, model):
    env = {"ANTHROPIC_BASE_URL": model.env["ANTHROPIC_BASE_URL"]}
    step = runner.run(event, command="review", model=SONNET, env=env)
    assert (step.exit_code, check(github), step.outputs["should-review"]) == (0, "neutral", "false")


def test_a_run_with_no_key_loses_no_receipts(repo, github, model, review):
    repo.change({}, FAULTY, "profile: lean")
    review(github.open_pull())
    review(github.open_pull(), env=NO_KEY)
    review(github.open_pull())
    assert (model.asked, check(github)) == ([], "success")


def test_a_refused_key_is_red(github, event, model, review):
    model.script = lambda _: Fail(401, "invalid x-api-key")
    assert (review(event, profile="lean").exit_code, check(github)) == (1, "failure")
    assert "ANTHROPIC_API_KEY" in github.bodies[0]


def test_a_model_must_be_named(github, event, review):
    step = review(event, model="")
    assert (step.exit_code, check(github)) == (2, "failure")
    assert "`model`" in step.errors[0]


@pytest.mark.parametrize("name", ["pull_request", "pull_request_target"])
@pytest.mark.slow
def test_a_fork_is_reviewed_only_when_a_writer_asks(repo, github, model, review, say, name):
    repo.change({}, FAULTY, "profile: lean")
    step = review(github.open_pull(fork=FORK, draft=False), name)
    assert (step.exit_code, check(github), model.asked) == (0, "neutral", [])
    assert "/reviewbot review" in github.bodies[0]

    assert say("Thanks!\r\n/reviewbot review\r\n").exit_code == 0
    assert (len(model.asked), len(github.review_comments), check(github)) == (1, 1, "success")
    say("/reviewbot review")
    assert model.asked == []
    say("/reviewbot review again")
    assert (len(model.asked), len(github.review_comments)) == (1, 1)


@pytest.mark.parametrize(
    ("text", "author", "fields"),
    [
        ("/reviewbot review", "stranger", {}),
        ("/reviewbot dismiss abc no", "stranger", {}),
        ("/reviewbot review", "helper[bot]", {}),
        ("> /reviewbot review\nNo.", "maintainer", {}),
        ("```\n/reviewbot review\n```", "maintainer", {}),
        ("/reviewbot reviewed it", "maintainer", {}),
        ("/reviewbot review", "maintainer", {"action": "edited"}),
        ("/reviewbot review", "maintainer", {"issue": {"number": 1}}),
    ],
)
def test_other_comments_start_nothing(github, event, model, review, text, author, fields):
    github.permissions["helper[bot]"] = "write"
    step = review(github.comment_event(text, author) | fields, "issue_comment")
    assert (step.exit_code, model.asked, github.check_runs) == (0, [], [])
    assert all(request.endswith("/permission") for request in github.requests)


def test_unknown_access_starts_nothing(github, event, model, say):
    github.fail("GET .*/permission", error(403, "Forbidden"))
    assert (say("/reviewbot review").exit_code, model.asked, github.check_runs) == (2, [], [])


def test_only_the_commit_that_the_writer_saw_is_reviewed(repo, github, event, model, review, say):
    github.open_pull(fork=FORK)
    seen, asked = repo.rev("topic"), github.comment_event("/reviewbot review")
    repo.commit("topic", FAULTY)
    github.open_pull(fork=FORK)
    github.pulls[1]["head"]["repo"]["pushed_at"] = asked["comment"]["created_at"]
    assert (review(asked, "issue_comment").exit_code, model.asked) == (0, [])
    assert "may not be the commit" in github.bodies[-1]

    github.open_pull(fork=FORK)
    say(f"/reviewbot review {seen[:7]}")
    assert model.asked == []
    say(f"/reviewbot review {repo.rev('topic')}")
    assert model.asked


def test_asking_overrules_skip_but_not_a_cap(repo, github, model, say):
    repo.change({}, FAULTY, "profile: lean\nspend: {pull_request: 1}\nskip: {labels: wip}")
    github.open_pull(draft=True, labels=["wip"])
    model.script = lambda asked: Say(report(asked), input=400_000)
    say("/reviewbot review")
    assert len(model.asked) == 1
    assert "`spend.pull_request` is" in say("/reviewbot review again").log
    assert model.asked == []


@pytest.mark.parametrize("profile", ["lean", "standard"])
def test_a_dismissal_clears_the_check_for_nothing(repo, github, model, review, say, profile):
    repo.change({}, FAULTY, f"profile: {profile}\ngates: {{severity: high}}")
    found = finding_id(review(github.open_pull()))
    assert check(github) == "failure"
    step = say(f"/reviewbot dismiss {found} The text is ours.")
    assert (step.exit_code, check(github), model.asked) == (0, "success", [])
    assert "The text is ours." in github.bodies[0]


@pytest.mark.parametrize(
    ("config", "key", "unread"),
    [("gates: {severity: high}", KEY, 0), (STRICT, KEY, 1), ("profile: lean", "", 0)],
)
def test_a_dismissal_leaves_an_agents_review_green(repo, github, runner, say, config, key, unread):
    repo.change({}, {"app.py": assignments(40)}, config)
    event = github.open_pull()
    brief = Path(runner.run(event, state_key=key).outputs["brief"])
    lines = brief.read_text().splitlines()
    last = max(n for n, line in enumerate(lines, 1) if line.startswith("40+")) - unread
    found = {"path": "app.py", "line": 1, "title": "A fault", "severity": "high"}
    record = record_of(brief, last, says=json.dumps({"findings": [found]}))
    step = runner.run(event, command="audit", records=record, findings="review", state_key=key)
    step = say(f"/reviewbot dismiss {finding_id(step)} Fine.", command="plan", state_key=key)
    assert (step.exit_code, step.outputs["should-review"], check(github)) == (0, "false", "success")


def test_a_dismissal_starts_no_review_of_a_forks_new_commit(repo, github, model, say):
    repo.change({}, FAULTY, STRICT)
    github.open_pull(fork=FORK)
    found = finding_id(say("/reviewbot review"))
    repo.commit("topic", {"more.py": "y = 1\n"})
    github.open_pull(fork=FORK)
    say(f"/reviewbot dismiss {found} Fine.")
    assert (check(github), model.asked) == ("neutral", [])


def test_a_comment_never_starts_an_agent(github, event, say):
    assert say("/reviewbot review", command="plan").outputs["should-review"] == "false"


@pytest.mark.parametrize("command", ["plan", "review"])
def test_a_closed_pull_request_is_left_alone(github, event, model, review, say, command):
    labelled = github.open_pull(state="closed") | {"action": "labeled"}
    for step in review(labelled, command=command), say("/reviewbot review", command=command):
        assert (step.exit_code, step.outputs["should-review"]) == (0, "false")
    assert (model.asked, github.check_runs) == ([], [])


def test_removing_a_skip_label_starts_the_review(repo, github, model, review):
    repo.change({}, FAULTY, "profile: lean\nskip: {labels: wip}")
    review(github.open_pull(labels=["wip"]))
    assert model.asked == []
    review(github.open_pull() | {"action": "unlabeled"})
    assert check(github) == "success"


@pytest.mark.parametrize("command", ["plan", "review"])
def test_a_merge_queue_ejects_nothing_at_the_months_cap(repo, github, model, review, command):
    repo.change({}, FAULTY, "spend: {month: 0}\ngates: {min_reviewed: 90%}")
    group = {"merge_group": {"base_sha": repo.rev("main"), "head_sha": repo.rev("topic")}}
    step = review(group, "merge_group", command=command)
    assert (step.exit_code, step.outputs["should-review"], model.asked) == (0, "false", [])
    assert check(github) == "neutral"


def test_a_policy_lies_under_the_config(repo, github, runner, review):
    policy = f"""
      model: {SONNET}
      profile: lean
      withhold: [private.py]
      gates: {{severity: high, max_tokens: 1}}
      reviewers: {{sql: {{focus: queries}}}}
    """
    config = "gates: {max_tokens: 9000, severity_reviewers: sql}\nwithhold: [other.py]"
    repo.change({}, FAULTY | {CONFIG: config + "\n"}, config)
    plan = runner.plan_of(review(github.open_pull(), model="", settings=policy))
    settings = plan["settings"]
    assert (settings["gates"]["severity"], settings["gates"]["max_tokens"]) == ("high", 9000)
    assert (settings["withhold"], settings["receipts"]) == (["private.py", "other.py"], True)
    assert "invalid_config" not in [note["code"] for note in plan["notes"]]


def test_a_bad_policy_is_named_even_where_the_config_is_edited(repo, github, review):
    repo.change({}, {CONFIG: "profile: lean"})
    step = review(github.open_pull(), settings="profil: lean")
    assert (step.exit_code, check(github)) == (2, "failure")
    assert step.errors[0].startswith("input `settings`: unknown key `profil`")


@pytest.mark.parametrize("named", [{}, {"model": "", "settings": f"model: {SONNET}"}])
def test_a_broken_config_can_be_mended(repo, github, model, review, named):
    repo.change({}, FAULTY | {CONFIG: "profile: lean"}, "profil: lean")
    step = review(github.open_pull(), **named)
    assert (step.errors, step.exit_code, model.asked) == ([], 0, [])


@pytest.mark.parametrize(
    "variables",
    [
        {"OPENAI_API_KEY": "none"},
        {"AWS_SECRET_ACCESS_KEY": KEY, "AWS_SESSION_TOKEN": KEY},
    ],
)
def test_a_guessable_or_passing_key_signs_nothing(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert derived_state_key() is None
