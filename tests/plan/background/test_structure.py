import pytest

from tests.plan.background.shop import EDIT, PRICING, SHOP, background, fragments, use


def texts(repo, *args):
    return [one["text"] for one in fragments(repo, "structure", *args)]


def test_an_imported_function_is_shown_without_its_body(repo):
    (shown,) = fragments(repo.change(SHOP, EDIT), "structure")
    assert (shown["path"], shown["reason"]) == ("shop/money.py", "Changed lines use `round_cents`")
    assert shown["text"] == 'def round_cents(amount, mode="even"):\n    """Round to whole cents.\n'


def test_when_short_signatures_outlast_docstrings(repo):
    repo.change(SHOP, EDIT)
    assert texts(repo, "--budget", 32) == ['def round_cents(amount, mode="even"):\n']
    cut = use(background(repo, "--only", "structure", "--budget", 32), "structure")["cut"]
    assert cut == ["shop/money.py:9-9"]


@pytest.mark.parametrize(("line", "is_shown"), [("Money", False), ("Money(total)", True)])
def test_a_class_s_first_line_is_shown_only_above_a_member(repo, line, is_shown):
    files = SHOP | {"shop/money.py": SHOP["shop/money.py"].replace("Money:", "Money(int):")}
    repo.change(files, {"shop/pricing.py": PRICING.replace("total - cut", line)})
    assert ("class Money(int):\n" in texts(repo)) == is_shown


def test_a_namesake_that_is_not_in_scope_is_not_taken_for_the_definition(repo):
    repo.change(SHOP | {"tools/other.py": "def round_cents(wrong):\n    pass\n"}, EDIT)
    assert [one["path"] for one in fragments(repo, "structure")] == ["shop/money.py"]


def test_a_go_type_from_the_same_package_is_shown_whole(repo):
    options = "type RetryOptions struct {\n\tLimit int\n\tDelay int\n}\n"
    client = "package api\n\nfunc Call() {\n\tsend(%s)\n}\n"
    before = {"api/options.go": f"package api\n\n{options}", "api/client.go": client % "nil"}
    repo.change(before, {"api/client.go": client % "RetryOptions{Limit: 3}"})
    assert texts(repo) == [options]
