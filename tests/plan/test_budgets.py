import pytest

from reviewbot import plan_review
from tests.support.plans import codes, excerpts_of, planned, reviewer
from tests.support.repo import assignments
from tests.support.tokens import tokens


def text_of(count):
    """Return text of exactly this many tokens, a hundred to a line."""
    lines, rest = divmod(count - 2, 100)
    text = ("a" + " a" * 98 + "\n") * lines + "b" + " b" * rest + "\n"
    assert tokens(text) == count
    return text


def plan_of_size(repo, total, config=None):
    """Plan a one-line edit to a file of this size."""
    text = text_of(total)
    return repo.change({"app.py": "c" + text[1:]}, {"app.py": text}, config).plan()


@pytest.mark.parametrize(
    ("total", "scale", "budgets"),
    [
        (4096, 1.25, (10240, 7680, 5120)),
        (16384, 2, (16384, 12288, 8192)),
        (49152, 4, (32768, 24576, 16384)),
        (90000, 4, (32768, 24576, 16384)),
    ],
)
def test_worked_values(repo, total, scale, budgets):
    plan = plan_of_size(repo, total)
    large, medium, small = budgets
    assert (plan["total_tokens"], plan["scale"]) == (total, scale)
    assert {item["name"]: item["budget"] for item in plan["reviewers"]} == {
        "security-reviewer": large,
        "vulnerability-reviewer": large,
        "go-reviewer": large,
        "code-quality-reviewer": medium,
        "documentation-reviewer": small,
        "user-persona-reviewer": small,
    }


@pytest.mark.parametrize(
    ("total", "mode", "split", "budget"),
    [
        (16384, "shared", False, 16384),
        (16385, "branch", False, 16384),
        (49151, "branch", False, 32767),
        (49152, "branch", False, 32768),
        (49153, "branch", True, 32768),
    ],
)
def test_both_sides_of_each_threshold(repo, total, mode, split, budget):
    plan = plan_of_size(repo, total)
    assert (plan["mode"], plan["split_advised"]) == (mode, split)
    assert reviewer(plan, "security")["budget"] == budget


def test_a_small_edit_to_a_large_file_gets_a_note_and_no_warning(repo):
    plan = plan_of_size(repo, 60000)
    assert (codes(plan, "note"), codes(plan, "warning")) == (["split_advised"], [])


@pytest.mark.parametrize(
    ("config", "total", "mode"),
    [
        ("isolation: branch", 500, "branch"),
        ("isolation: shared", 30000, "shared"),
        ("isolation: diff", 30000, "shared"),
        ("budget: {shared_up_to: 400}", 500, "branch"),
    ],
)
def test_isolation_can_be_set(repo, config, total, mode):
    assert plan_of_size(repo, total, config)["mode"] == mode


def test_the_constants_can_be_set(repo):
    plan = plan_of_size(repo, 5000, "budget: {scale_tokens: 1000, max_scale: 2.5, split_above: 4k}")
    assert (plan["scale"], reviewer(plan, "security")["budget"]) == (2.5, 20480)
    assert plan["split_advised"]


def test_diff_basis_sums_the_hunks_as_a_reviewer_sees_them(repo, tmp_path):
    plan_of_size(repo, 30000, "basis: diff\nisolation: branch\ndepth: hunks")
    plan, briefs = planned(repo, tmp_path / "out")
    shown = tokens(excerpts_of(briefs["security-reviewer"]))
    assert plan["total_tokens"] == plan["diff_tokens"] == shown


def test_a_reviewer_with_nothing_to_read_costs_nothing(repo):
    plan = repo.change({}, {"README.md": "Hello.\n"}, "isolation: branch").plan()
    active = [item["name"] for item in plan["reviewers"] if item["active"]]
    assert active == ["documentation-reviewer", "user-persona-reviewer"]
    assert [brief["id"] for brief in plan["briefs"]] == active
    assert plan["cost"]["usd"] == pytest.approx(sum(b["tokens"] for b in plan["briefs"]) / 1e6)


def test_each_reviewer_can_have_its_own_model(repo):
    config = """
isolation: branch
model: house
models:
  house: {input_price: 10, window: 100k, token_factor: 1.5}
  small: {input_price: 2, window: 50k}
reviewers:
  user-persona-reviewer: {model: small}
"""
    plan = repo.change({}, {"README.md": "Hello.\n"}, config).plan()
    docs, persona = plan["briefs"]
    assert docs["cost_usd"] == pytest.approx(docs["tokens"] * 1.5 * 10 / 1e6, abs=1e-5)
    assert docs["load"] == pytest.approx(docs["tokens"] * 1.5, abs=1)
    assert (persona["window"], persona["cost_usd"]) == (50000, persona["tokens"] * 2 / 1e6)
    assert not plan["cost"]["flat_rate"]


@pytest.mark.parametrize("isolation", ["shared", "branch"])
def test_a_32k_window_holds_every_brief(repo, tmp_path, isolation):
    files = {f"{name}.{kind}": assignments(900, name) for name in "abcd" for kind in ("py", "md")}
    repo.change({}, files, f"window: 32k\nmax_shards: 9\nisolation: {isolation}")
    plan = repo.plan("--out", tmp_path / "out")
    assert max(brief["load"] for brief in plan["briefs"]) <= 32000 * 0.8
    assert {brief["band"] for brief in plan["briefs"]} <= {"ok", "prefer_delegate"}
    assert plan["coverage"] == 1
    assert "window" in codes(plan, "note")


def test_python_gets_the_same_plan_as_the_command(repo):
    repo.change({}, {"app.py": assignments(3)})
    assert plan_review(repo.path, "main", "topic") == repo.plan()
    with pytest.raises(ValueError, match="`nowhere` is not a commit"):
        plan_review(repo.path, "nowhere")
