import json

import pytest

from tests.audit.records import WORKSPACE, codex, report, states


def test_commands_give_inferred_reads(review):
    tax, cart = review.files["tax.py"], review.files["cart.py"]
    events = codex(
        ("/bin/bash -lc 'cat tax.py'", tax),
        ("/bin/bash -lc \"sed -n '1,35p' cart.py\"", "".join(cart.splitlines(True)[:35])),
        ("/bin/bash -lc 'cat auth.py'", "cat: auth.py: Permission denied", 1),
        ("/bin/bash -lc 'rg Shop README.md'", "# Shop\n"),
    )
    assert review.states(events) == {
        "auth.py": "not_read",
        "cart.py": "partly_read",
        "tax.py": "inferred",
        "README.md": "not_read",
    }


def test_globs_and_commits_are_resolved(review):
    base = review.plan["base"][:9]
    events = codex(("cat *.py", "text\n"), (f"git show {base}:auth.py", "text\n"))
    assert review.states(events) == {
        "auth.py": "inferred",
        "cart.py": "inferred",
        "tax.py": "inferred",
        "README.md": "not_read",
    }


def test_a_brief_is_matched_by_its_text_where_the_command_gives_no_numbers(review):
    lines = review.brief().splitlines(True)[review.line_of("### `tax.py`") :]
    events = codex((f"tail -n {len(lines)} .reviewbot/briefs/shared.md", "".join(lines)))
    found = review.states(events)
    assert (found["cart.py"], found["tax.py"]) == ("not_read", "inferred")


def test_dollars_come_from_tokens_and_the_plans_model(review, branched):
    brief = branched.audit(codex(), options=("--brief", "security-reviewer"))["briefs"][0]
    assert brief["usage"] == {
        "input": 40_000,
        "cache_read": 60_000,
        "cache_write": 0,
        "output": 2000,
    }
    assert (brief["cost_usd"], brief["cost_from"]) == (pytest.approx(0.22), "tokens")
    assert review.audit(codex())["cost_usd"] is None
    assert "name the `model` in the config" in review.comment(codex())


def session(prompt, *items):
    used = {"input_tokens": 9000, "cached_input_tokens": 0, "output_tokens": 1000}
    counts = {"type": "token_count", "info": {"total_token_usage": used, "last_token_usage": used}}
    payloads = [
        ("session_meta", {"id": "thread-1", "cwd": WORKSPACE}),
        ("turn_context", {"model": "gpt-5"}),
        ("response_item", {"type": "message", "role": "user", "content": [{"text": prompt}]}),
        *(("response_item", item) for item in items),
        ("event_msg", counts),
        ("event_msg", counts),
        (
            "response_item",
            {"type": "message", "role": "assistant", "content": [{"text": report()}]},
        ),
        ("event_msg", {"type": "task_complete", "duration_ms": 9000}),
    ]
    return [{"type": kind, "payload": payload} for kind, payload in payloads]


def test_a_session_file_shows_the_prompt_and_the_model(review):
    brief = review.audit(session(review.brief()))["briefs"][0]
    assert set(states(brief).values()) == {"read"}
    assert (brief["model"], brief["turns"], brief["seconds"]) == ("gpt-5", 1, 9)
    assert brief["cost_usd"] == pytest.approx((9000 * 1.25 + 1000 * 10) / 1e6)


def test_a_session_files_commands_whether_called_or_run_by_a_script(review):
    arguments = json.dumps({"cmd": "cat ../tax.py", "workdir": f"{WORKSPACE}/docs"})
    output = (
        "Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\nrate_0 = 0\n"
    )
    scripted = {"type": "CommandExecution", "id": "c2", "command": ["bash", "-lc", "cat cart.py"]}
    scripted |= {"cwd": f"file://{WORKSPACE}", "aggregated_output": "item_0 = 0\n", "exit_code": 0}
    events = session(
        "Review.",
        {"type": "function_call", "call_id": "c1", "arguments": arguments},
        {"type": "function_call_output", "call_id": "c1", "output": output},
        {"type": "item_completed", "item": scripted},
    )
    found = review.states(events)
    assert (found["tax.py"], found["cart.py"], found["auth.py"]) == (
        "inferred",
        "inferred",
        "not_read",
    )


def test_a_session_and_its_events_are_one_run(review):
    brief = review.audit(codex(), session("Review."))["briefs"][0]
    assert [source["format"] for source in brief["records"]] == ["codex-session"]


@pytest.mark.parametrize(
    ("status", "state"),
    [({}, "inferred"), ({"exit_code": None, "status": "declined"}, "not_read")],
)
def test_a_command_without_an_exit_code_goes_by_its_status(review, status, state):
    item = {"type": "command_execution", "command": "cat tax.py", "aggregated_output": "text\n"}
    events = [{"type": "item.completed", "item": item | status}, {"type": "turn.completed"}]
    assert review.states(events)["tax.py"] == state
