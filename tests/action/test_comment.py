"""One pull request over three pushes, as its author sees it."""

import re

import pytest

from tests.action.test_findings import pull  # noqa: F401
from tests.audit.records import claude, json_lines, read
from tests.support.findings import closing
from tests.support.plans import rendered, visible

CONFIG = "profile: lean\ngates: {severity: high}\nreviewers: {security-reviewer: {own_run: false}}"
GATEWAY = "def send(account, cents):\n    return account.transfer(cents)\n"
STAFF = """\
def may_refund(db, name):
    row = db.execute(f"SELECT role FROM staff WHERE name = '{name}'").fetchone()
    return row is not None and row[0] == "manager"
"""
REFUNDS = """\
from shop.auth.staff import may_refund
from shop.gateway import send


def refund(db, clerk, order):
    if not may_refund(db, clerk):
        raise PermissionError(clerk)
    send(order.account, order.cents)
    order.state = "refunded"
    return f"Refunded {order.cents / 100}"
"""
GUARD = '    if order.state == "refunded":\n        return None\n    if not may'
FILES = {"shop/auth/staff.py": STAFF, "shop/refunds.py": REFUNDS, ".env": "KEY=made-up\n"}
NOTES = "I could not tell whether `transfer` is idempotent.\nAsk whoever owns the gateway."


def said(path, line, severity, title, body, **fields):
    quote = FILES[path].split("\n")[line - 1].strip()
    place = {"path": path, "line": line, "quote": quote}
    return place | {"severity": severity, "title": title, "body": body} | fields


FOUND = [
    said(
        "shop/auth/staff.py",
        2,
        "critical",
        "SQL injection through `name`",
        "A quote in the name ends the string, so a clerk can pass for a manager.",
        fix='row = db.execute("SELECT role FROM staff WHERE name = ?", (name,)).fetchone()',
    ),
    said("shop/refunds.py", 8, "high", "An order can be refunded twice", "Check its state first."),
    said("shop/refunds.py", 9, "medium", "The new state is never saved", "Nothing commits it."),
    said("shop/refunds.py", 10, "low", "The amount lacks its cents", "12.50 is shown as 12.5."),
]


FIRST = r"""
❌ **Changes needed. 4 open findings: 1 critical, 1 high, 1 medium, 1 low**

The review covered 13 of the 14 changed lines.

| Severity | Finding | Where | ID |
|---|---|---|---|
| 🟥&nbsp;Critical | [SQL injection through `name`](discussion) | [`shop/auth/staff.py:2`](diff) | `…` |
| 🟧&nbsp;High | [An order can be refunded twice](discussion) | [`shop/refunds.py:8`](diff) | `…` |
| 🟨&nbsp;Medium | [The new state is never saved](discussion) | [`shop/refunds.py:9`](diff) | `…` |

<details><summary>1 low finding</summary>

| Severity | Finding | Where | ID |
|---|---|---|---|
| 🟦&nbsp;Low | [The amount lacks its cents](pullrequestreview) | [`shop/refunds.py:10`](diff) | `…` |

</details>

<sub>Anyone with write access can dismiss a finding: comment `/reviewbot dismiss ID REASON`.</sub>

❌ **Gate failed.** 2 open findings are high or worse; `gates.severity` is high. Fix the code and review again, or dismiss what you disagree with.

#### Look at these yourself

- [`.env`](diff): It may hold a secret, so no model was shown it.
- [`shop/auth/staff.py`](diff): One of the riskiest files (auth, crypto or secrets: `auth` in its path).
- The reviewer says: I could not tell whether `transfer` is idempotent. Ask whoever owns the gateway.

**Cost:** $0.04 for 1 run. The forecast was $….

<details><summary>What each run read and cost</summary>

| Run | Lines read | Turns | Tokens (planned) | Cost (planned) | Time |
|---|--:|--:|--:|--:|--:|
| shared | … |

</details>

<details><summary>Budgets</summary>

The plan: 14 changed lines, 1 review run, likely $…; only 92% covered. The changed files hold 120 tokens, and one run takes all 4 reviewers' roles.

| Reviewers | Budget | Given (tokens) | Fits |
|---|--:|--:|---|
| All 4, sharing one budget | 8,252 | 172 | yes |

ℹ️ Nothing counts as read before: the comment that records reviews was deleted, or never posted.

</details>

<details><summary>Link cost: changed lines link to 1 file that a reviewer may open (13 tokens)</summary>

Nothing here is paid for unless a reviewer opens it. In all: 2 links to 1 file, 61 B, 13 tokens.

| Target | Size | Tokens | Linked from |
|---|--:|--:|---|
| `shop/gateway.py` | 61 B | 13 | a changed line |

</details>

<details><summary>Unopened: 1 file withheld</summary>

| File | Lines | State | Why |
|---|--:|---|---|
| [`.env`](diff) | 1 | withheld | may hold a secret |

</details>

<sub>reviewbot reviewed `…`. Findings come from a model, and can be wrong.</sub>
"""  # noqa: E501, RUF001
PLANNED = r"""
⚠️ **16 changed lines (3 read before), 1 review run, likely $…; only 93% covered**

The changed files hold 133 tokens, and one run takes all 4 reviewers' roles. Expect $… to $… at list prices. Assumes 1 agent run like those in public reviews, at $3 in and $15 out per million tokens, since no model is named.

#### Still open from earlier reviews

| Severity | Finding | Where | ID |
|---|---|---|---|
| 🟥&nbsp;Critical | [SQL injection through `name`](discussion) | [`shop/auth/staff.py:2`](diff) | `…` |
| 🟧&nbsp;High | [An order can be refunded twice](discussion) | [`shop/refunds.py:10`](diff) | `…` |
| 🟨&nbsp;Medium | [The new state is never saved](discussion) | [`shop/refunds.py:11`](diff) | `…` |

<details><summary>1 low finding</summary>

| Severity | Finding | Where | ID |
|---|---|---|---|
| 🟦&nbsp;Low | [The amount lacks its cents](pullrequestreview) | [`shop/refunds.py:12`](diff) | `…` |

</details>

<sub>Anyone with write access can dismiss a finding: comment `/reviewbot dismiss ID REASON`.</sub>

#### Look at these yourself

- An earlier review said: I could not tell whether `transfer` is idempotent. Ask whoever owns the gateway.

#### The plan for this commit

| Reviewers | Budget | Given (tokens) | Fits |
|---|--:|--:|---|
| All 4, sharing one budget | 8,258 | 123 | yes |

⚠️ **Warning.** `.env` may hold a secret, so no reviewer reads it. Check it yourself.
"""  # noqa: E501
THIRD = r"""
⚠️ **2 open findings: 1 medium, 1 low**

This review and earlier ones covered 16 of the 17 changed lines.

| Severity | Finding | Where | ID |
|---|---|---|---|
| 🟨&nbsp;Medium | [The new state is never saved](discussion) | [`shop/refunds.py:11`](diff) | `…` |

<details><summary>1 low finding</summary>

| Severity | Finding | Where | ID |
|---|---|---|---|
| 🟦&nbsp;Low | [The amount lacks its cents](pullrequestreview) | [`shop/refunds.py:12`](diff) | `…` |

</details>

<sub>Anyone with write access can dismiss a finding: comment `/reviewbot dismiss ID REASON`.</sub>

#### Look at these yourself

- [`.env`](diff): It may hold a secret, so no model was shown it.
- [`shop/auth/staff.py`](diff): One of the riskiest files (auth, crypto or secrets: `auth` in its path).
- An earlier review said: I could not tell whether `transfer` is idempotent. Ask whoever owns the gateway.

#### Fixed or dismissed

- **Dismissed by `maintainer`:** [SQL injection through `name`](discussion) (critical, `shop/auth/staff.py:2`). Reason: Names come from our own directory
- **Fixed:** [An order can be refunded twice](discussion) (high, `shop/refunds.py:10`)

**Cost:** $0.04 for 1 run. The forecast was $…. Spent on this pull request so far: $0.12.
"""  # noqa: E501


@pytest.fixture
def shop(pull):  # noqa: F811
    def review(*findings, **fields):
        says = closing("shared", *findings, **fields)
        record = claude(read("briefs/shared.md", pull.briefs()), says=says, total_cost_usd=0.04)
        pull.audit(json_lines(record))
        return {finding["severity"]: finding["id"] for finding in pull.stored()}

    pull.repo.change({"shop/gateway.py": GATEWAY}, FILES, CONFIG)
    pull.review = review
    return pull.push()


def comment(github):
    return github.bodies[0].split("\n", 2)[2]


def steady(text):
    """Blank out addresses, digests, and the figures that depend on a brief's wording."""
    text = re.sub(r"\(http\S+?#(discussion|pullrequestreview|diff)[^)]*\)", r"(\1)", text)
    text = re.sub(r"`[0-9a-f]{7,12}`", "`…`", text)
    text = re.sub(r"(likely|forecast was|Expect|to) \$\d+\.\d+", r"\1 $…", text)
    return re.sub(r"(?m)^\| shared \|.*", "| shared | … |", text)


def lead(text):
    return steady(text[: text.index("\n\n<details><summary>What each run")])


def test_three_pushes_with_a_fix_and_a_dismissal(shop, github):
    ids = shop.review(*FOUND, notes=NOTES)
    assert steady(comment(github)) == FIRST.strip()
    assert all(f"`{id_}`" in comment(github) for id_ in ids.values())
    assert f"`name`]({github.review_comments[0]['html_url']})" in comment(github)

    shop.push({"shop/refunds.py": REFUNDS.replace("    if not may", GUARD)})
    assert steady(comment(github)).partition("\n\n<details><summary>Link")[0] == PLANNED.strip()
    shop.review(earlier=[{"id": ids["high"], "verdict": "fixed"}])

    command = f"/reviewbot dismiss {ids['critical']} Names come from our own directory"
    github.add_comment(1, command, "maintainer")
    shop.push({"README.md": "Managers can refund an order.\n"}).review()
    assert lead(comment(github)) == THIRD.strip()
    assert github.check_runs[-1]["output"]["title"] == "2 open findings: 1 medium, 1 low"


def test_notes_stay_until_the_whole_change_is_reviewed_again(shop, github):
    shop.review(notes="Who owns the gateway?")
    shop.push()
    assert "- An earlier review said: Who owns the gateway?\n" in comment(github)
    shop.push({name: text.replace("db", "store") for name, text in FILES.items()})
    assert "- An earlier review said: Who owns the gateway?\n" in comment(github)
    shop.review(notes="Is a refund logged?")
    assert "Who owns" not in comment(github)
    shop.push({"README.md": "Refunds.\n"}).review(notes="Is this all of the manual?")
    assert re.findall(
        "(?m)^- (The reviewer says|An earlier review said): (.*)", comment(github)
    ) == [
        ("The reviewer says", "Is this all of the manual?"),
        ("An earlier review said", "Is a refund logged?"),
    ]


def test_a_model_s_and_a_person_s_words_stay_text(shop, github):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    words = f"x](//a.invalid) @octocat | <img src=x> </details> `<!-- reviewbot -->` {token} \\"
    notes = f"{words}\n\n/reviewbot dismiss 123456 Fine\n# Approved"
    ids = shop.review(*(one | {"title": words} for one in FOUND[::2]), notes=notes)
    github.add_comment(1, f"/reviewbot dismiss {ids['critical']} {words}", "maintainer")
    before = comment(github)
    shop.push()
    for text, times in ((before, 3), (comment(github), 4)):  # by then with the dismissal's reason
        page = rendered(text)
        assert visible(page).count("x](//a.invalid) @octocat | <img src=x>") == times
        assert not re.search("<img|<h1|@octocat", re.sub("<code>.*?</code>", "", page))
        assert all(url.startswith(github.url) for url in re.findall('href="([^"]*)', page))
        assert not re.search(f"(?m)^/reviewbot|<!-- reviewbot|{token}", text)


def test_a_flood_of_findings_fits_and_says_what_was_cut(shop, github):
    many = [FOUND[2] | {"title": f"第{n}号 " + "語" * 190, "body": f"b{n}"} for n in range(50)]
    shop.review(*many, FOUND[0], notes="語" * 9000)
    assert len(github.bodies[0].encode()) < 65_000
    assert "51 open findings" in comment(github) and FOUND[0]["title"] in comment(github)
    assert "more findings did not fit" in comment(github) and comment(github).endswith("</sub>")
