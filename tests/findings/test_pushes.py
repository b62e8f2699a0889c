import pytest

from tests.support.findings import (
    BEFORE,
    EMPTY,
    FAULTS,
    INJECTION,
    INJECTION_AGAIN,
    OFF_BY_ONE,
    QUALITY,
    SECURITY,
    SHOP,
    closing,
    finding,
    shifted,
)
from tests.support.repo import assignments, run_cli

HEADER = assignments(30, "header")
AVERAGE = FAULTS[FAULTS.index("def average") :]


def states(found):
    return [(f["title"], f["line"], f["outcome"] or f["state"]) for f in found["findings"]]


def verdicts(found, verdict):
    return [{"id": one["id"], "verdict": verdict} for one in found["findings"]]


def test_a_finding_follows_its_code_through_a_rebase_and_an_edit(either_shop):
    shop = either_shop
    first = shop.findings(closing(SECURITY, INJECTION, OFF_BY_ONE))
    shop.repo.commit("main", {"shop.py": HEADER + BEFORE["shop.py"]})
    shop.push({"shop.py": HEADER + SHOP.replace("rows[1]", "rows[0]")}, start="main")
    again = closing(QUALITY, shifted(INJECTION_AGAIN, 30), shifted(EMPTY, 30))
    second = shop.findings(again, previous=first)
    assert states(second) == [
        (INJECTION["title"], 44, "open"),
        (OFF_BY_ONE["title"], 47, "open"),
        (EMPTY["title"], 53, "new"),
    ]
    assert second["findings"][0]["id"] == first["findings"][0]["id"]
    assert [source["brief"] for source in second["findings"][0]["sources"]] == [SECURITY, QUALITY]
    third = shop.findings(previous=second)
    assert [state for *_, state in states(third)] == ["open"] * 3


def test_a_twin_of_a_changed_line_does_not_take_its_finding(either_shop):
    shop = either_shop
    first = shop.findings(
        closing(QUALITY, finding(16, "Hides a miss"), finding(22, "Hides bad input"))
    )
    shop.push({"shop.py": "import x\n" + SHOP.replace("return None", "raise KeyError", 1)})
    assert states(shop.findings(previous=first)) == [
        ("Hides a miss", 17, "open"),
        ("Hides bad input", 23, "open"),
    ]


def test_a_renamed_and_reindented_file_keeps_its_findings(new_shop):
    shop = new_shop(after={"users.py": FAULTS})
    first = shop.findings(closing(SECURITY, INJECTION | {"path": "users.py", "line": 2}))
    shop.push({"users.py": None, "people.py": FAULTS.replace("    ", "\t")})
    [found] = shop.listed(previous=first)
    assert (found["path"], found["line"], found["state"]) == ("people.py", 2, "open")


def test_a_removed_line_s_finding_is_settled_by_putting_it_back(either_shop):
    shop = either_shop
    first = shop.findings(closing(SECURITY, finding(13, "Gone", quote="check_access(user)")))
    shop.push({"other.py": "x = 1\n"})
    assert states(shop.findings(previous=first)) == [("Gone", 13, "open")]
    shop.push({"shop.py": BEFORE["shop.py"] + FAULTS})
    assert states(shop.findings(previous=first)) == [("Gone", 13, "removed")]


def test_a_fault_that_outlives_its_fix_is_the_same_and_one_made_again_is_new(new_shop):
    shop = new_shop()
    first = shop.findings(closing(QUALITY, OFF_BY_ONE, EMPTY))
    text = SHOP.replace("rows[1]", "rows[2]") + "mean = sum(costs) / len(costs)\n"
    shop.push({"shop.py": text})
    said = [OFF_BY_ONE | {"quote": "return rows[2]"}, EMPTY | {"line": 36, "quote": "mean = sum"}]
    assert states(shop.findings(closing(QUALITY, *said), previous=first)) == [
        ("Wrong index", 17, "open"),
        ("Division by zero", 23, "open"),
        ("Division by zero", 36, "new"),
    ]


def test_code_that_the_briefs_do_not_show_stays_open(new_shop):
    shop = new_shop(with_repo=False)
    first, reviewed = shop.findings(closing(SECURITY, INJECTION)), shop.plan["head"]
    shop.push({"other.py": "x = 1\n"}, options=["--since", reviewed])
    assert states(shop.findings(previous=first)) == [(INJECTION["title"], 14, "open")]


@pytest.mark.parametrize(
    ("after", "place"),
    [
        ({"shop.py": SHOP.replace("len(prices)", "len(prices)  # noqa")}, ("shop.py", 23, None)),
        ({"shop.py": SHOP.replace("prices", "costs")}, ("shop.py", 23, None)),
        ({"shop.py": SHOP.replace(" / len", " / (\n len")}, ("shop.py", 23, None)),
        ({"shop.py": SHOP.replace(AVERAGE, ""), "util.py": AVERAGE}, ("util.py", 4, None)),
        ({"shop.py": SHOP.replace(AVERAGE, "")}, ("shop.py", 23, "removed")),
        ({"shop.py": SHOP.replace(AVERAGE.splitlines(True)[-1], "")}, ("shop.py", 23, "removed")),
        ({"shop.py": BEFORE["shop.py"], "a.py": "x = 1\n"}, ("shop.py", 23, "removed")),
    ],
)
def test_only_lines_that_leave_the_change_end_a_finding_unasked(new_shop, after, place):
    shop = new_shop()
    first = shop.findings(closing(QUALITY, EMPTY))
    shop.push(after)
    second = shop.findings(previous=first)
    assert [(f["path"], f["line"], f["outcome"]) for f in second["findings"]] == [place]
    shop.push(BEFORE | {"shop.py": SHOP})
    assert states(shop.findings(previous=second)) == [(EMPTY["title"], 23, "open")]


SIZE = "function size() {\n  return 1;\n}\n"
PARSE = "function parse(text) {\n  log(text);\n  return eval(text);\n}\n"
CALC = "function calc(request) {\n  return eval(request.body);\n}\n"
TWIN = "function calc(text) {\n  return eval(text);\n}\n"
GONE = ("parse.js", 6, "removed")


@pytest.mark.parametrize(
    ("other", "after", "place"),
    [
        (CALC, {"parse.js": SIZE}, GONE),
        (CALC, {"parse.js": SIZE + PARSE.replace("  return eval(text);\n", "")}, GONE),
        (CALC, {"parse.js": None}, GONE),
        (TWIN, {"parse.js": SIZE}, GONE),
        (CALC, {"parse.js": SIZE, "calc.js": CALC + PARSE}, ("calc.js", 6, None)),
        (
            CALC,
            {"parse.js": None, "read.js": PARSE.replace("eval(text)", "eval(text.trim())")},
            ("read.js", 3, None),
        ),
    ],
    ids=["function", "line", "file", "twin", "moved", "renamed and edited"],
)
def test_a_finding_changes_files_only_when_its_code_does(new_shop, other, after, place):
    shop = new_shop(after={"parse.js": SIZE + PARSE, "calc.js": other})
    said = finding(6, "Runs its input", text=SIZE + PARSE, path="parse.js")
    first = shop.findings(closing(SECURITY, said))
    shop.push(after)
    assert [(f["path"], f["line"], f["outcome"]) for f in shop.listed(previous=first)] == [place]


def test_a_line_like_no_other_is_followed_without_its_neighbours(new_shop):
    shop = new_shop()
    first = shop.findings(closing(SECURITY, INJECTION))
    line = FAULTS.splitlines(True)[1]
    shop.push({"shop.py": SHOP.replace(line, ""), "db.py": f"def query(db, name):\n{line}"})
    [found] = shop.listed(previous=first)
    assert (found["path"], found["line"], found["state"]) == ("db.py", 2, "open")


def test_fixed_needs_a_new_commit_and_no_dissent(new_shop):
    shop = new_shop()
    first = shop.findings(closing(QUALITY, EMPTY))
    fixed = closing(QUALITY, earlier=verdicts(first, "fixed"))
    assert shop.listed(fixed, previous=first)[0]["outcome"] is None
    shop.push({"util.py": "LIMIT = 1\n"})
    for dissent in (closing(SECURITY, earlier=verdicts(first, "open")), closing(SECURITY, EMPTY)):
        assert states(shop.findings(fixed, dissent, previous=first)) == [
            (EMPTY["title"], 23, "open")
        ]
    second = shop.findings(fixed, previous=first)
    assert states(second) == [(EMPTY["title"], 23, "fixed")]
    # A matrix job's findings.json carries its verdicts to the job that joins them.
    assert shop.listed(shop.save(second), previous=first)[0]["outcome"] == "fixed"
    shop.push(BEFORE | {"shop.py": SHOP})
    assert states(shop.findings(previous=second)) == [(EMPTY["title"], 23, "open")]


def test_a_fault_that_a_fix_brings_in_is_new(new_shop):
    shop = new_shop()
    first = shop.findings(closing(QUALITY, EMPTY))
    text = SHOP.replace("len(prices)", "(len(prices) + 1)")
    shop.push({"shop.py": text})
    other = finding(23, "Division by one too many", "The mean of any list is too low.", text=text)
    said = closing(QUALITY, other, earlier=verdicts(first, "fixed"))
    assert [state for *_, state in states(shop.findings(said, previous=first))] == ["new", "fixed"]


def test_a_dismissed_finding_passes_the_gate_and_its_reason_reaches_the_next_brief(new_shop):
    shop = new_shop("gates: {severity: high}")
    out = shop.folder / "out"
    shop.run(closing(SECURITY, INJECTION), command="audit", options=("--out", out))
    id_ = shop.stored()["findings"][0]["id"]
    refused = run_cli("dismiss", id_, "abcdef", "--why", "No", "--out", out)
    assert (refused.exit_code, shop.stored()["findings"][0]["outcome"]) == (2, None)
    assert "has the id `abcdef`, so nothing was dismissed" in refused.stderr
    done = run_cli("dismiss", id_[:6], "--why", "Names come from staff", "--out", out)
    assert done.stdout == f"Dismissed {id_}: shop.py:14: {INJECTION['title']}\n"

    shop.push({"shop.py": HEADER + SHOP}, options=("--previous", out))
    assert "2 Reason: Names come from staff\n" in (out / f"briefs/{SECURITY}.md").read_text()
    again = shop.findings(closing(SECURITY, shifted(INJECTION_AGAIN, 30)))
    assert states(again) == [(INJECTION["title"], 44, "dismissed")]
    assert again["gates"][0]["state"] == "passed"


def test_a_withheld_file_s_lines_are_not_shown_with_its_finding(new_shop):
    shop = new_shop("withhold: [util.py]")
    out = shop.folder / "out"
    said = finding(1, "Slow", path="util.py", quote="")
    shop.run(closing(SECURITY, said), command="audit", options=("--out", out))
    shop.push({"shop.py": HEADER + SHOP}, options=("--previous", out))
    briefs = "".join(path.read_text() for path in out.glob("briefs/*.md"))
    assert "1 Slow" in briefs
    assert "compute_limit" not in briefs
