import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from reviewbot import audit_review, merge_findings
from tests.support.repo import Repo, assignments

AGENT = (sys.executable, Path(__file__).with_name("agent.py"))
FILES = {"first.py": "total = eval(order)\n", "second.py": "rate = 1\nfee = eval(note)\n"}
APART = "isolation: branch\nreviewers: {documentation-reviewer: false}\n"


@pytest.fixture
def run(repo, tmp_path):
    def run(*words, options=(), form="json"):
        given = ("--out", tmp_path / "out", "--format", form, *options)
        result = repo.run("run", *given, "--", *words)
        result.data = json.loads(result.stdout) if form == "json" and result.stdout else None
        return result

    return run


def places(data):
    return [(f["path"], f["line"], f["state"]) for f in data["findings"]["findings"]]


def test_several_reviewers_give_each_finding_once_and_one_bill(repo, run, tmp_path):
    repo.change({}, FILES, APART)
    result = run(*AGENT, "reads")
    assert (result.exit_code, result.data["cost_usd"]) == (0, 0.75)
    assert places(result.data) == [("first.py", 1, "new"), ("second.py", 2, "new")]
    assert result.data["audit"]["change"]["coverage"] == 1
    assert json.loads((tmp_path / "out/findings.json").read_text()) == result.data["findings"]
    assert "[3/3]" in result.stderr
    assert "Cost: $0.75 for 3 runs." in run(*AGENT, "reads", form="text").stdout
    assert "eval in" in run(*AGENT, "reads", form="markdown").stdout


def test_a_command_that_fails_leaves_its_brief_unknown_and_the_others_whole(repo, run):
    repo.change({}, FILES, APART)
    result = run(*AGENT, "fails-security-reviewer")
    states = {b["id"]: {f["state"] for f in b["files"]} for b in result.data["audit"]["briefs"]}
    assert states.pop("security-reviewer") == {"unknown"}
    assert list(states.values()) == [{"read"}, {"read"}]
    assert "`security-reviewer` exited with 1, saying `401`" in result.data["warnings"][0]
    assert (result.exit_code, run(*AGENT, "fails").exit_code) == (1, 2)
    assert "saying `401`" in run(*AGENT, "fails-security-reviewer", form="markdown").stdout


def test_a_command_that_never_took_the_brief_read_nothing(repo, run):
    repo.change({}, FILES)
    report = '{"brief": "shared", "opened": [], "stop_reason": "sufficiency"}'
    assert run("echo", report).data["audit"]["lines_read"] == 0


@pytest.mark.parametrize(
    ("script", "said"),
    [("true", "it is empty"), ("kill -9 $$", "by signal 9")],
)
def test_a_run_that_shows_nothing_is_an_error_with_its_cause(repo, run, script, said):
    repo.change({}, FILES)
    result = run("sh", "-c", script, form="text")
    assert (result.exit_code, result.stdout.count(said)) == (2, 1)
    assert "nothing was reviewed" in result.stderr


def test_the_program_is_the_users_and_never_the_checkouts(repo, run, tmp_path, monkeypatch):
    repo.change({}, FILES)
    for folder, name in ((repo.path, "theirs"), (tmp_path, "mine")):
        (folder / "review").write_text(f"#!/bin/sh\ntouch {tmp_path / name}\n")
        (folder / "review").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    run("./review")
    assert ((tmp_path / "mine").exists(), (tmp_path / "theirs").exists()) == (True, False)


def test_what_is_left_out_or_not_checked_out_is_said_first(repo, run, tmp_path):
    repo.change({}, FILES)
    checkout = repo.clone(tmp_path / "checkout")
    checkout.git("checkout", "-q", "topic")
    (checkout.path / "draft.py").write_text("a = 1\n")
    options = ("run", "--base", "origin/main", "--out", tmp_path / "out")
    assert "`--worktree` plans it too" in checkout.run(*options, *AGENT, "reads").stderr
    checkout.git("checkout", "-q", "main")
    assert "`--worktree` plans it too" in checkout.run(*options, *AGENT, "reads").stdout
    elsewhere = checkout.run(*options, "--head", "topic", *AGENT, "reads")
    assert "`topic` is not checked out" in elsewhere.stderr


def test_work_with_no_commit_under_it_is_reviewed(repo, run):
    for name, text in FILES.items():
        (repo.path / name).write_text(text)
    assert "no commits yet" in run(*AGENT, "reads").stderr
    data = run(*AGENT, "reads", options=("--worktree",)).data
    assert places(data) == [("first.py", 1, "new"), ("second.py", 2, "new")]
    assert data["findings"]["notes"] == []


def test_one_follow_up_hands_over_what_went_unread(repo, run, tmp_path):
    repo.change({}, FILES)
    data = run(*AGENT, "skims", "{brief}").data
    assert (data["cost_usd"], data["audit"]["change"]["coverage"]) == (0.5, 1)
    assert places(data) == [("first.py", 1, "new"), ("second.py", 2, "new")]
    assert "1+total" not in (tmp_path / "out/briefs/shared.md").read_text()
    assert (tmp_path / "out/first-round/records/shared.out").exists()


def test_again_follows_up_only_on_what_it_left_unread(repo, run, tmp_path):
    repo.change({}, FILES, "profile: lean")
    run(*AGENT, "reads")
    result = run(*AGENT, "skims", "{brief}", options=("--again",))
    audit = result.data["audit"]
    first = json.loads((tmp_path / "out/first-round/audit.json").read_text())
    assert (first["lines"], first["lines_read"], audit["lines"]) == (3, 1, 2)
    assert (result.exit_code, audit["change"]["coverage"]) == (0, 1)
    assert (result.data["cost_usd"], audit["spent"]["cost_usd"]) == (0.5, 0.75)
    assert places(result.data) == [("first.py", 1, "open"), ("second.py", 2, "open")]
    assert run(*AGENT, "fails").data["audit"]["briefs"] == []


@pytest.mark.parametrize(("lines_read", "state"), [(30, "passed"), (3, "failed")])
def test_a_follow_up_that_reads_nothing_leaves_the_gate_as_it_was(
    repo, run, tmp_path, lines_read, state
):
    repo.change({}, FILES | {"first.py": assignments(lines_read)})
    audit, out = run(*AGENT, "stops", "{brief}").data["audit"], tmp_path / "out"
    assert (audit["lines"], audit["lines_read"], audit["gates"][0]["state"]) == (2, 0, state)
    stored = audit_review(out / "plan.json", [out / "records/shared.out"], repo=repo.path)
    assert stored["gates"] == audit["gates"]


def test_under_lean_a_second_run_reviews_only_what_changed(repo, run):
    repo.change({}, FILES, "profile: lean\ngates: {severity: high}")
    run(*AGENT, "reads")
    repo.commit("topic", {"third.py": "tax = eval(code)\n"})
    second = run(*AGENT, "reads")
    assert (second.exit_code, second.data["audit"]["lines"]) == (1, 1)
    assert sorted(state for *_, state in places(second.data)) == ["new", "open", "open"]
    third = run(*AGENT, "fails")
    assert (third.exit_code, third.data["warnings"], len(places(third.data))) == (1, [], 3)
    assert run("false", form="text").stdout.startswith("Changes needed. 3 open findings: 3 high")


def test_no_run_starts_past_the_cap(repo, run):
    repo.change({}, FILES, APART + "spend: {pull_request: 2}")
    command = ("sh", "-c", '"$@" | sed s/0.25/2.5/', "-", *AGENT, "reads")
    data = run(*command, options=("--jobs", 1)).data
    assert (data["cost_usd"], "not started" in data["warnings"][-1]) == (2.5, True)


@pytest.mark.parametrize(
    ("config", "code"), [("skip: {labels: [wip]}", 0), ("gates: {max_tokens: 1}", 1)]
)
def test_a_skip_or_a_failed_gate_starts_nothing(repo, run, tmp_path, config, code):
    repo.change({}, FILES, config)
    assert run("touch", tmp_path / "ran", options=("--label", "wip")).exit_code == code
    assert not (tmp_path / "ran").exists()


def test_the_command_gets_the_plans_figures_and_no_forge_token(repo, run, tmp_path, monkeypatch):
    kept = ["COPILOT_GITHUB_TOKEN", "MODEL_API_KEY"]
    forges = "GITHUB_TOKEN GH_ENTERPRISE_TOKEN ACTIONS_RUNTIME_TOKEN HOMEBREW_GITHUB_API_TOKEN"
    forges += " INPUT_GITHUB-TOKEN CI_JOB_TOKEN BITBUCKET_APP_PASSWORD REVIEWBOT_STATE_KEY"
    for name in (*kept, *forges.split()):
        monkeypatch.setenv(name, "made-up")
    repo.change({}, FILES, "spend: {run: 1.5}")
    run(*AGENT, "tells", "{brief}", "{max_usd}", "{other}")
    told = json.loads((tmp_path / "out/records/shared.out").read_text())
    assert (told["words"], told["cwd"]) == (["1.5", "{other}"], str(repo.path))
    assert [name for name in told["env"] if os.environ.get(name) == "made-up"] == kept


@pytest.mark.parametrize(
    ("words", "said"),
    [((), "after `--`"), (("no-such-agent",), "cannot start"), (("echo", "{model}"), "`model`")],
)
def test_a_mistake_names_its_fix(repo, run, words, said):
    repo.change({}, FILES)
    result = run(*words)
    assert (result.exit_code, said in result.stderr) == (2, True)


def test_a_records_folder_of_the_users_is_left_alone(repo, run, tmp_path):
    repo.change({}, FILES)
    (tmp_path / "out/records").mkdir(parents=True)
    (tmp_path / "out/records/mine").touch()
    assert run(*AGENT, "reads").exit_code == 2
    assert (tmp_path / "out/records/mine").exists()


def test_another_checkouts_folder_is_refused(repo, run, tmp_path):
    repo.change({}, FILES)
    run(*AGENT, "reads")
    other = Repo(tmp_path / "other").change({}, {"third.py": "a = 1\n"})
    result = other.run("run", "--out", tmp_path / "out", "--", *AGENT, "reads")
    assert (result.exit_code, f"holds the review of `{repo.path}`" in result.stderr) == (2, True)
    assert "first.py" in (tmp_path / "out/findings.json").read_text()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", pid], capture_output=True, text=True, check=False)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize(("timeout", "code"), [("3", 2), ("100", 130), ("100", 131)])
@pytest.mark.slow
def test_a_timeout_or_a_signal_ends_the_command_and_its_children(repo, tmp_path, timeout, code):
    repo.change({}, FILES)
    (pids := tmp_path / "pids").mkdir()
    options = ("--repo", repo.path, "--out", tmp_path / "out", "--timeout", timeout)
    process = subprocess.Popen(
        [sys.executable, "-m", "reviewbot", "run", *options, "--", *AGENT, "hangs"],
        env=os.environ | {"PIDS": str(pids)},
        preexec_fn=lambda: [
            signal.signal(s, signal.SIG_DFL) for s in (signal.SIGINT, signal.SIGQUIT)
        ],
    )
    while process.poll() is None and not any(pids.iterdir()):
        time.sleep(0.05)
    if code > 128:
        process.send_signal(code - 128)
    assert process.wait(60) == code
    [started] = pids.iterdir()
    assert not any(map(is_running, started.name.split("-")))


def test_ctrl_c_keeps_the_briefs_that_were_finished(repo, run, tmp_path):
    repo.change({}, FILES, APART + "receipts: true")
    once = f'if mkdir {tmp_path}/ran; then "$@"; else kill -INT $PPID; sleep 20; fi'
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = run("sh", "-c", once, "-", *AGENT, "reads", options=("--jobs", 1))
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (result.exit_code, result.data["cost_usd"], len(places(result.data))) == (130, 0.25, 2)
    assert run(*AGENT, "reads").data["cost_usd"] == 0.5


@pytest.mark.parametrize("script", ["yes", "yes >&2", "yes '{}' | head -c 40000000"])
def test_a_flood_of_output_is_refused_unread_and_not_kept(repo, run, tmp_path, script):
    repo.change({}, FILES)
    result = run("sh", "-c", script)
    assert (result.exit_code, result.data["audit"]["briefs"][0]["records"]) == (2, [])
    assert "printed more than the limit" in result.data["warnings"][0]
    assert sum(path.stat().st_size for path in (tmp_path / "out/records").iterdir()) < 300_000


def test_a_signal_that_comes_as_the_command_starts_ends_it_too(repo, run, monkeypatch):
    repo.change({}, FILES)
    started = []

    class Interrupted(subprocess.Popen):
        def __init__(self, words, **options):
            super().__init__(words, **options)
            if str(words[0]).endswith("sleep"):
                started.append(self)
                signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(subprocess, "Popen", Interrupted)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert run("sleep", "20").exit_code == 130
    finally:
        signal.signal(signal.SIGINT, usual)
    assert started[0].poll() == -signal.SIGTERM


def test_python_gives_the_same_audit_and_findings(repo, run, tmp_path):
    repo.change({}, FILES)
    data = run(*AGENT, "reads", "{brief}").data
    plan, records = tmp_path / "out/plan.json", [tmp_path / "out/records/shared.out"]
    assert audit_review(plan, records, repo=repo.path)["change"] == data["audit"]["change"]
    assert merge_findings(plan, records, repo=repo.path) == data["findings"]
    with pytest.raises(ValueError, match="records must be a list"):
        audit_review(plan, "one.jsonl")
