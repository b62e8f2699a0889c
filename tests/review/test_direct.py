"""`run --model`, through the real client, against a scripted model."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from reviewbot.change.git.change import Revisions
from reviewbot.change.git.remote import Remote
from reviewbot.inputs.request import Request
from reviewbot.plan.planner import make_plan
from reviewbot.reviewers.choose import reviewer_for
from reviewbot.reviewers.schedule import Schedule
from tests.support.models import (
    KEY,
    SONNET,
    Fail,
    ModelServer,
    Say,
    call,
    looks_up,
    report,
    reviews,
)
from tests.support.repo import assignments
from tests.support.tokens import tokens

CALC = {"calc.py": "def calc(request):\n    return eval(request.body)\n"}
FOUND = [("calc.py", 2)]
LIBRARY = {f"lib/part{n}.py": assignments(150, f"part{n}") for n in range(30)}
APART = "isolation: branch\nreviewers: {documentation-reviewer: false}\n"
PROTOCOLS = [SONNET, "openai:gpt-5", "openai-responses:gpt-5"]


@pytest.fixture
def server(monkeypatch):
    with ModelServer(count=tokens) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def run(repo, server, tmp_path):
    def run(script=reviews, *options, model=SONNET, form="json"):
        server.script = script
        given = ("--out", tmp_path / "out", "--format", form, *options)
        result = repo.run("run", *given, *(("--model", model) if model else ()))
        if form == "json" and result.stdout:
            result.data = json.loads(result.stdout)
            result.plan = json.loads((tmp_path / "out/plan.json").read_text())
            result.briefs = result.data["audit"]["briefs"]
            result.found = [(f["path"], f["line"]) for f in result.data["findings"]["findings"]]
        return result

    return run


def restless(asked):
    """A model that looks things up for as long as it is let, and writes all that it may."""
    if not asked.may_call:
        return reviews(asked, output=asked.max_tokens)
    calls = [call("open_file", path=f"lib/part{3 * asked.number + n}.py") for n in range(3)]
    return Say(calls=calls, output=asked.max_tokens)


def test_two_lines_take_one_small_request(repo, run, server):
    repo.change({}, CALC)
    result = run()
    [asked] = server.asked
    assert (result.exit_code, result.found, result.data["audit"]["coverage"]) == (0, FOUND, 1)
    assert tokens(json.dumps(asked.body)) < 2500
    assert asked.max_tokens == 16000
    assert "cache_control" in asked.body["messages"][0]["content"][-1]


@pytest.mark.parametrize(
    ("model", "prices"), list(zip(PROTOCOLS, [(3, 15), (1.25, 10), (1.25, 10)], strict=True))
)
def test_look_ups_are_served_and_the_bill_is_the_providers(repo, run, server, model, prices):
    repo.change({"rates.py": "RATE = 17\n", "web/form.py": "rule = 'only_digits'\n"}, CALC)

    def script(asked):
        if asked.is_first:
            calls = [call("open_file", path="rates.py"), call("search", text="only_digits")]
            return Say(calls=calls, written=500 * (model == SONNET))
        return reviews(asked, cached=500)

    result = run(script, model=model)
    assert "RATE = 17" in server.asked[1].text
    assert "web/form.py" in server.asked[1].text
    assert [asked.max_tokens for asked in server.asked] == [16000, 16000]
    assert (result.found, result.briefs[0]["usage"]["cache_read"]) == (FOUND, 500)
    assert result.data["cost_usd"] == pytest.approx(server.usd(*prices), abs=1e-6)


def test_a_bad_call_gets_an_answer_and_nothing_outside_git_is_read(repo, run, server, tmp_path):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    repo.change({".env": "PASSWORD=in-a-dotenv\n", "deploy.py": f"TOKEN = '{token}'\n"}, CALC)
    for folder in (repo.path, tmp_path):
        (folder / "notes.txt").write_text("on-the-disk")
    paths = ("notes.txt", "../notes.txt", str(tmp_path / "notes.txt"), ".env", "deploy.py")
    calls = [call("open_file", path=path) for path in paths]
    calls += [call("search", text="ghp_"), call("shell", run="ls"), call("open_file", path=[1])]
    calls += [("search", '{"text": "cut'), call("open_file", path="calc.py", start=90)]
    assert run(looks_up(*calls), model="openai:gpt-5").found == FOUND
    sent = server.asked[1].text
    assert [text for text in ("on-the-disk", "in-a-dotenv", token) if text in sent] == []
    for answer in ("no such tool", "arguments are wrong", "has lines 1 to 2", "TOKEN = '[secret"):
        assert answer in sent


@pytest.mark.parametrize("cap", [None, 0.3, 0.15, 0.05])
def test_the_ceiling_holds_against_a_model_that_takes_all_it_may(repo, run, server, cap):
    repo.change(LIBRARY, CALC, f"spend: {{run: {cap}}}" if cap else "")
    server.count = lambda text: int(1.4 * tokens(text))

    def writing_the_cache(asked):
        say = restless(asked)
        carried = sum(earlier.output for earlier in server.said)
        say.input = say.written = server.count(asked.text) + 500 + carried
        return say

    result = run(writing_the_cache)
    ceiling = result.plan["cost"]["max_usd"]
    assert result.found == FOUND
    assert 0.8 * ceiling < server.usd() <= ceiling <= (cap or 0.5)


def test_look_ups_end_after_three_batches_or_at_the_budget(repo, run, server):
    repo.change(LIBRARY, CALC, "profile: lean")

    def asking_for(files):
        def script(asked):
            calls = [call("open_file", path=path) for path in list(LIBRARY)[:files]]
            return Say(calls=calls) if asked.may_call else reviews(asked)

        return script

    run(asking_for(1))
    assert [asked.may_call for asked in server.asked] == [True, True, True, False]
    repo.commit("topic", {"more.py": "a = 1\n"})
    result = run(asking_for(30))
    budget = result.plan["briefs"][0]["budget"]
    assert budget / 2 < result.briefs[0]["look_up_tokens"] <= budget


def test_the_audit_gives_budgets_beside_use_and_what_stayed_unopened(repo, run, tmp_path):
    base = {"rates.py": "RATE = 17\n", "taxes.py": "TAX = 3\n"}
    repo.change(base, {"calc.py": "import rates\nimport taxes\n"})
    result = run(looks_up(call("open_file", path="rates.py"), call("search", text="TAX")))
    audit = result.data["audit"]
    assert [one["path"] for one in result.briefs[0]["artifacts"]] == ["rates.py"]
    assert [one["path"] for one in audit["unopened_links"]] == ["taxes.py"]
    budgets = {role["name"]: role["budget"] for role in result.plan["reviewers"]}
    assert all(
        0 < role["tokens"] < role["budget"] == budgets[role["name"]] for role in audit["reviewers"]
    )
    comment = (tmp_path / "out/comment.md").read_text()
    assert "and at most $0." in comment
    assert "| Tokens used (budget) |" in comment
    assert "| `taxes.py` |  | linked but not opened |" in comment


def test_each_role_gets_its_model_and_shared_text_is_marked_for_the_cache(repo, run, server):
    config = f"agent: direct\nmodel: {SONNET}\nisolation: branch\nreviewers:\n"
    config += "  security-reviewer: {model: claude-opus-4-6}\n"
    config += "  user-persona-reviewer: {model: 'openai:gpt-5', agent: false}\n"
    repo.change({}, CALC, config)
    assert run(model=None).found == FOUND
    asked = {one.brief: one for one in server.asked}
    strong, usual, other = (
        asked[f"{role}-reviewer"] for role in ("security", "code-quality", "user-persona")
    )
    models = [one.body["model"] for one in (strong, usual, other)]
    assert (models, other.may_call) == (["claude-opus-4-6", "claude-sonnet-4-6", "gpt-5"], False)
    first, second = (one.body["messages"][0]["content"][0] for one in (strong, usual))
    assert first == second
    assert "cache_control" in first


def test_a_model_with_no_price_is_budgeted_in_tokens(repo, run, server):
    repo.change({}, CALC)
    result = run(model="ollama:qwen3:8b")
    assert (result.found, result.data["cost_usd"]) == (FOUND, None)
    assert (result.plan["cost"]["max_usd"], server.asked[0].body["model"]) == (None, "qwen3:8b")
    assert "only tokens are budgeted" in result.stderr
    repo.change({}, CALC, "spend: {run: 1}")
    assert "set `input_price`" in run(model="ollama:qwen3:8b").stderr


@pytest.mark.parametrize("model", PROTOCOLS)
@pytest.mark.parametrize("ending", ["cut", "refused"])
def test_a_reply_that_does_not_end_by_itself_is_no_report(repo, run, server, model, ending):
    repo.change({}, CALC, "profile: lean")
    result = run(lambda asked: Say(report(asked), ending=ending), model=model)
    assert (result.exit_code, len(server.asked)) == (1, 2)
    assert "was asked twice" in result.briefs[0]["failure"]
    assert result.briefs[0]["usage"]["output"] == 800
    assert run(model=model).found == FOUND


@pytest.mark.parametrize(
    "first",
    [
        lambda asked: Say("Looks fine."),
        lambda asked: Say(asked.text),
        lambda asked: Say(),
        lambda asked: Say(reviews(asked).text[:-60], ending="cut"),
    ],
)
def test_prose_an_echo_silence_or_half_a_report_is_asked_again(repo, run, server, first):
    repo.change({}, CALC)
    result = run(lambda asked: reviews(asked) if asked.number else first(asked))
    assert (result.exit_code, result.found, len(server.asked)) == (0, FOUND, 2)


def test_a_brief_with_no_excerpts_gets_its_verdicts(repo, run, server):
    repo.change(
        {}, {"calc.py": "b = 2\nfee = eval(note)\n", "other.py": "a = 1\n"}, "profile: lean"
    )
    [finding] = run().data["findings"]["findings"]
    repo.commit("topic", {"calc.py": "b = 2\nfee = int(note)\n"})
    run()  # which reads the fix, and gives no verdict
    verdicts = [{"id": finding["id"], "verdict": "fixed"}]

    def script(asked):
        if asked.is_first:
            return Say(calls=[call("open_file", path="other.py")])
        return Say(report(asked, earlier=verdicts))

    result = run(script)
    assert (result.exit_code, result.plan["briefs"][0]["contents"]) == (0, [])
    assert result.data["findings"]["findings"][0]["outcome"] == "fixed"
    assert "a = 1" in server.asked[-1].text


def test_a_request_that_got_no_answer_counts_against_the_ceiling(repo, run, server):
    repo.change({}, CALC)
    assert run(lambda asked: reviews(asked) if asked.number else None).found == FOUND
    assert server.asked[1].max_tokens < 16000


def test_lines_that_a_model_skips_get_no_second_round_past_the_ceiling(repo, run, server):
    repo.change({}, CALC)
    result = run(lambda asked: Say(report(asked, skipped=["calc.py"])))
    assert (result.exit_code, len(server.asked)) == (1, 1)


@pytest.mark.parametrize("status", [429, 500, 529])
def test_a_fault_that_passes_is_waited_out(repo, run, status):
    repo.change({}, CALC)
    assert run(lambda asked: reviews(asked) if asked.number > 2 else Fail(status)).found == FOUND


@pytest.mark.parametrize(("fault", "requests"), [(Fail(503), 8), (Fail(429, retry_after=900), 2)])
def test_waiting_has_a_bound_and_what_was_paid_before_is_billed(repo, run, server, fault, requests):
    repo.change({}, CALC)
    result = run(lambda a: fault if a.number else Say(report(a), [call("search", text="calc")]))
    assert (result.exit_code, len(server.asked)) == (1, requests)
    assert result.data["cost_usd"] == pytest.approx(server.usd())
    assert "Said the server" in result.briefs[0]["failure"]


@pytest.mark.parametrize(("status", "fix"), [(401, "ANTHROPIC_API_KEY"), (404, "model's name")])
def test_a_wrong_key_or_model_is_told_once_without_the_key(
    repo, run, server, tmp_path, status, fix
):
    repo.change({}, CALC, APART)
    result = run(lambda asked: Fail(status, f"Bad: {KEY}"), "--jobs", 1)
    assert (result.exit_code, len(server.asked)) == (2, 1)
    assert "Bad: [secret" in result.stderr
    assert fix in result.stderr
    files = [path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert KEY not in "".join([result.stdout, result.stderr, *files])


@pytest.mark.parametrize(
    ("model", "config", "said"),
    [
        ("claude-sonnet-4-6", "", "PROVIDER:NAME"),
        ("antropic:claude-sonnet-4-6", "", "Did you mean `anthropic`"),
        (None, "agent: direct", "needs a `model`"),
        (None, f"model: {SONNET}", "name a reviewer"),
        (SONNET, "spend: {run: 0.001}", "Raise `spend.run`"),
    ],
)
def test_a_mistake_names_its_fix_and_sends_nothing(repo, run, server, model, config, said):
    repo.change({}, CALC, config)
    result = run(model=model)
    assert (result.exit_code, server.asked) == (2, [])
    assert said in result.stderr


def test_a_missing_key_or_extra_is_told_at_once(repo, run, server, monkeypatch):
    repo.change({}, CALC)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "no credentials. It takes `ANTHROPIC_API_KEY`" in run().stderr
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.env["OPENAI_BASE_URL"])
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "")  # as a workflow passes a secret that it lacks
    assert "no credentials" in run(model="azure:gpt-5").stderr
    monkeypatch.setitem(sys.modules, "reviewbot.reviewers.direct.client", None)
    assert "`reviewbot[models]`" in run().stderr


def test_a_model_that_takes_no_tools_gets_one_call(repo, run, server):
    repo.change({}, CALC)
    refusal = Fail(400, "library/gemma does not support tools")
    result = run(lambda a: refusal if "tools" in a.body else reviews(a), model="ollama:gemma")
    assert (result.exit_code, result.found, len(server.said)) == (0, FOUND, 1)


@pytest.mark.parametrize("config", ["profile: lean", "isolation: shared", "isolation: branch"])
def test_a_brief_too_long_for_the_window_is_split(repo, run, server, config):
    files = {f"app/part{n}.py": assignments(100, f"part{n}") for n in range(4)}
    repo.change({}, files, f"window: 6000\n{config}")
    result = run()
    assert (result.exit_code, result.plan["coverage"], result.data["audit"]["coverage"]) == (
        0,
        1,
        1,
    )
    assert max(tokens(one.text) + one.max_tokens for one in server.asked) <= 6000


def test_a_brief_that_the_server_cuts_short_was_not_read(repo, run):
    repo.change({}, {"app/big.py": assignments(500)})
    result = run(lambda asked: reviews(asked, input=2048), model="ollama:small")
    assert (result.exit_code, result.data["audit"]["lines_read"]) == (2, 0)
    assert "set `window`" in result.stderr


def test_uncommitted_work_is_served_as_it_was_planned(repo, run, server):
    repo.commit("main", {"README.md": "# Shop\n"})
    repo.git("reset", "--hard", "--quiet")
    (repo.path / "calc.py").write_text(CALC["calc.py"])

    def editing_meanwhile(asked):
        (repo.path / "calc.py").write_text("edited = 1\n")
        return looks_up(call("open_file", path="calc.py"))(asked)

    assert run(editing_meanwhile, "--worktree").found == FOUND
    assert "lines 1-2 of 2 at head" in server.asked[1].text


def test_a_patch_is_one_call_even_to_a_model_that_calls_tools(repo, run, server, tmp_path):
    repo.change({}, CALC)
    (patch := tmp_path / "change.diff").write_text(repo.git("diff", "main", "topic"))
    result = run(looks_up(call("open_file", path="calc.py")), "--diff", patch)
    assert (result.exit_code, result.found, server.asked[0].may_call) == (0, FOUND, False)


def test_with_no_checkout_files_come_from_the_remote(repo, server, tmp_path):
    repo.change({"rates.py": "RATE = 17\n", "form.py": "only_digits = 1\n"}, CALC)
    (empty := tmp_path / "empty").mkdir()
    revisions = Revisions(repo.rev("main"), repo.rev("topic"), base_branch="main")
    request = Request(empty, revisions, Remote(repo.path.as_uri()), model=SONNET)
    server.script = looks_up(call("open_file", path="rates.py"), call("search", text="digits"))
    (tmp_path / "records").mkdir()
    plan = make_plan(request)
    assert reviewer_for(request, Schedule()).answer(plan, tmp_path).failures == ()
    assert "RATE = 17" in server.asked[1].text
    assert "only_digits" in server.asked[1].text


def test_ctrl_c_keeps_what_was_finished_and_what_was_paid_for(repo, run, server):
    repo.change({}, CALC, APART)
    released = threading.Event()

    def script(asked):
        if asked.number == 0:
            return reviews(asked)
        if asked.is_first:
            return Say(calls=[call("search", text="calc")])
        os.kill(os.getpid(), signal.SIGINT)
        released.wait(30)
        return None

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = run(script, "--jobs", 1)
    finally:
        signal.signal(signal.SIGINT, usual)
        released.set()
    assert (result.exit_code, result.found, len(server.asked)) == (130, FOUND, 3)
    assert result.data["cost_usd"] == pytest.approx(server.usd(), abs=1e-5)


def test_a_plan_gives_the_ceiling_without_loading_the_library(repo):
    repo.change({}, CALC)
    code = "import reviewbot.__main__ as m, sys; m.reviewbot(standalone_mode=False)"
    code += "; sys.exit('pydantic_ai' in sys.modules)"
    words = [sys.executable, "-c", code, "plan", "--repo", repo.path, "--model", SONNET]
    assert "and at most $0." in subprocess.check_output(words, text=True)


def test_again_sets_the_receipts_aside_and_keeps_the_findings(repo, run, server):
    repo.change({}, CALC, "profile: lean")
    run()
    run()
    assert len(server.asked) == 1
    result = run(reviews, "--again")
    assert (len(server.asked), result.briefs[0]["files"][0]["lines_read"]) == (2, 2)
    assert [finding["state"] for finding in result.data["findings"]["findings"]] == ["open"]


def test_a_run_that_reads_nothing_keeps_the_reviewers_notes(repo, run):
    repo.change({}, CALC, "profile: lean")
    run(lambda asked: Say(report(asked, notes="Who may call this?")))
    assert run().data["findings"]["earlier_notes"] == ["Who may call this?"]
    assert "An earlier review said: Who may call this?" in run(form="text").stdout
    assert run(reviews, "--again").data["findings"]["earlier_notes"] == []


def test_the_months_cap_counts_the_folders_own_runs(repo, run, server):
    repo.change({}, CALC, "spend: {month: 0.001}")
    run()
    assert "`spend.month` is $0.001" in run(form="text").stdout
    assert len(server.asked) == 1


def test_a_second_run_of_uncommitted_work_pays_for_its_edits_and_sees_its_losses(
    repo, run, server, tmp_path
):
    repo.change({"README.md": "Hello.\n"}, {}, "profile: lean").git("reset", "--hard", "--quiet")
    work = CALC | {"tax.py": "def tax(x):\n    return x\n", "guard.py": "require_admin()\n"}
    for path, text in work.items():
        (repo.path / path).write_text(text)
    run(reviews, "--worktree")
    (repo.path / "tax.py").write_text("def tax(x):\n    return x * 2\n")
    kept = set((tmp_path / "out").rglob("*"))
    priced = repo.plan("--worktree", "--model", SONNET, "--previous", tmp_path / "out")
    assert set((tmp_path / "out").rglob("*")) == kept
    [brief] = run(reviews, "--worktree").briefs
    assert [file["path"] for file in brief["files"]] == ["tax.py"]
    assert [place["path"] for place in priced["briefs"][0]["contents"]] == ["tax.py"]
    (repo.path / "guard.py").unlink()
    run(reviews, "--worktree")
    assert "require_admin" in server.asked[-1].text


def test_a_finding_that_was_rewritten_does_not_jump_to_a_like_line_in_another_file(repo, run):
    before = "def size():\n    return 1\n"
    parse = before + "\n\ndef parse(text):\n    return eval(text)\n"
    repo.change({"parse.py": before}, CALC | {"parse.py": parse}, "profile: lean")
    run()
    repo.commit("topic", {"parse.py": parse.replace("eval", "int")})
    assert sorted(run().found) == [("calc.py", 2), ("parse.py", 6)]
