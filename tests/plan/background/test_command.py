import pytest

from tests.plan.background.shop import EDIT, SHOP, background, use


def test_markdown_is_what_a_brief_holds(repo):
    repo.change(SHOP | {"CLAUDE.md": "Count in cents.\n"}, EDIT)
    assert repo.run("context", "--only", "docs,structure", "--format", "markdown").stdout == (
        """\
## Guidelines

### `CLAUDE.md`
Rules for the whole repository:
````
1 Count in cents.
````

## Background

### `shop/money.py`
Changed lines use `round_cents`:
````
8 def round_cents(amount, mode="even"):
9     \"""Round to whole cents.
````

63 tokens of background in 2 fragments.
"""
    )


def test_text_shows_used_against_allowed_and_what_was_cut(repo):
    repo.change(SHOP, EDIT, "context: {similar: 80}")
    shown = repo.run("context", "--only", "similar").stdout
    assert "`apply_discount`, which changed" in shown
    assert "█" in shown
    assert "Cut from similar: " in shown


def test_the_preset_comes_from_the_config(repo):
    answer = background(repo.change(SHOP, EDIT, "context: {preset: types}"))
    assert use(answer, "structure")["allowed"] == 8000


def test_no_change_and_no_room_are_said(repo):
    repo.change(SHOP, EDIT)
    assert repo.run("context", "--head", "main").stdout == "No background bears on this change.\n"
    assert repo.run("context", "--budget", 9).stdout.startswith("No background fits.\n")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--only", "docs,simlar"], "Did you mean `similar`?"),
        (["--only", ""], "there is no source"),
        (["--budget", "-1"], "not in the range"),
    ],
)
def test_bad_options(repo, args, message):
    result = repo.change(SHOP, EDIT).run("context", *args)
    assert result.exit_code == 2
    assert message in result.stderr
