import pytest

from reviewbot.plan.background.lookup import search
from reviewbot.plan.background.lookup.files import CodeFile
from tests.plan.background.shop import EDIT, GAP, LEAN, SHOP, background, shown
from tests.support.plans import codes, planned


def test_a_lean_brief_has_the_callee_s_body_and_the_caller_but_no_test(repo, tmp_path):
    brief = planned(repo.change(SHOP, EDIT, LEAN), tmp_path / "out")[1]["shared"]
    assert "return round(scaled) / 100" in brief
    assert "pricing.apply_discount(subtotal, cart.coupon)" in brief
    assert "test_ten_percent_off" not in brief
    assert "Map of the repository" not in brief


def test_c_fields_macros_and_the_function_behind_a_prototype(repo):
    files = {
        "pool.h": "typedef struct {\n    int size;\n    Mutex *lock;\n    int spare;\n} Pool;\n"
        "#define POOL_MAX 8\nvoid pool_grow(Pool *pool);\n",
        "grow.c": "void pool_grow(Pool *pool)\n{\n    pool->size *= 2;\n}\n",
        "other.c": "static void pool_grow(int wrong)\n{\n    abort();\n}\n",
        "take.c": '#include "pool.h"\nint take(Pool *pool)\n{\n    return 0;\n}\n',
    }
    found = shown(repo, files, "take.c", "return 0;", "if (n > POOL_MAX) pool_grow(pool);")
    assert found.keys() == {"pool.h", "grow.c"}
    assert "#define POOL_MAX 8" in found["pool.h"]
    assert "pool->size *= 2;" in found["grow.c"]


def test_a_go_field_and_a_method_of_its_type(repo):
    files = {
        "a/types.go": "package a\n\ntype Client struct {\n\tconn *Conn\n}\n\n"
        'func (c *Conn) Close() {\n\tprint("conn")\n}\n\n'
        'func (f *File) Close() {\n\tprint("file")\n}\n',
        "a/stop.go": "package a\n\nfunc (c *Client) Stop() {\n\treturn\n}\n",
    }
    found = shown(repo, files, "a/stop.go", "return", "c.conn.Close()")["a/types.go"]
    assert "\tconn *Conn\n" in found
    assert 'print("conn")' in found
    assert 'print("file")' not in found


def test_an_inherited_java_method_and_a_constant(repo):
    files = {
        "x/Base.java": "class Base {\n  protected void load() {\n    readEnv();\n  }\n}\n",
        "y/Other.java": "class Other {\n  void load() {\n    wrong();\n  }\n}\n",
        "x/Shop.java": f"class Shop extends Base {{\n  static final int LIMIT = 3;{GAP}"
        "  void open() {\n    start();\n  }\n}\n",
    }
    assert shown(repo, files, "x/Shop.java", "start()", "load(LIMIT)") == {
        "x/Base.java": "  protected void load() {\n    readEnv();\n  }\n",
        "x/Shop.java": "  static final int LIMIT = 3;\n",
    }


def test_a_name_that_an_index_file_passes_on(repo):
    files = {
        "lib/index.ts": 'export * from "./retry"\n',
        "lib/retry.ts": "export function withRetry(run) {\n  return run() || run()\n}\n",
        "app.ts": f'import {{ withRetry }} from "./lib"{GAP}send()\n',
    }
    assert shown(repo, files, "app.ts", "send()", "withRetry(send)") == {
        "lib/retry.ts": files["lib/retry.ts"]
    }


@pytest.mark.parametrize(
    "line",
    [
        "parseConfig(text)",  # another package's
        "const ours = parseConfig",
        "log('loadPlugins')",
        "// loadPlugins()",
        "run({ loadPlugins: true })",
        "items.close()",
    ],
)
def test_a_namesake_is_not_taken_for_the_definition(repo, line):
    files = {
        "own.ts": "export function parseConfig() {\n  wrong()\n}\nexport function loadPlugins() {\n"
        "  wrong()\n}\nexport class Door {\n  close() {\n    wrong()\n  }\n}\n",
        "app.ts": 'import { parseConfig } from "toolkit"\n'
        'import { loadPlugins } from "./own"\nsend()\n',
    }
    assert shown(repo, files, "app.ts", "send()", line) == {}


def test_the_body_of_a_call_that_is_dropped(repo):
    text = f"def check(user):\n    assert user.admin\n{GAP}"
    text += "def drop(user):\n    check(user)\n    go()\n"
    found = shown(repo, {"a.py": text}, "a.py", "    check(user)\n", "")
    assert found == {"a.py": "def check(user):\n    assert user.admin\n"}


def test_a_caller_of_another_function_of_the_name_is_left_out(repo):
    files = {
        "a/parse.py": "def load(path):\n    return 1\n",
        "ours.py": "from a import parse\n\nparse.load('x')\n",
        "theirs.py": "import json\n\njson.load(file)\n",
    }
    assert list(shown(repo, files, "a/parse.py", "return 1", "return 2")) == ["ours.py"]


def test_a_renamed_name_is_followed_into_config_and_docs_but_not_the_changelog(repo):
    files = {
        "hooks.py": "def on_start():\n    pass\n",
        "app.yml": "hook: hooks.on_start\n",
        "docs/hooks.md": "Define `on_start`.\n",
        "CHANGELOG.md": "Added `on_start`.\n",
        ".env": "HOOK=on_start\n",
    }
    assert set(shown(repo, files, "hooks.py", "on_start", "on_boot")) == {
        "app.yml",
        "docs/hooks.md",
    }


def test_a_replaced_flag_is_followed(repo):
    files = {"cli.py": 'option("--dry-run", is_flag=True)\n', "ci.sh": "tool --dry-run\n"}
    repo.change(files, {"cli.py": files["cli.py"].replace("dry-run", "no-write")}, LEAN)
    (one,) = background(repo)["fragments"]
    assert (one["path"], one["reason"]) == (
        "ci.sh",
        "Still has `dry-run`, which `cli.py` no longer has",
    )


def test_a_function_that_moves_is_not_called_removed(repo):
    body = "def on_start():\n    pass\n"
    before = {"a.py": f"one = 1\n{body}", "b.py": "two = 2\n", "c.py": "on_start()\n"}
    repo.change(before, {"a.py": "one = 1\n", "b.py": f"two = 2\n{body}"}, LEAN)
    assert background(repo)["fragments"] == []


def test_related_code_is_in_proportion_to_the_edit(repo):
    body = "".join(f"    total += weigh(parcel_{n}, scale)\n" for n in range(25))
    helpers = "".join(f"def step_{n}():\n{body}\n" for n in range(12))
    calls = " + ".join(f"step_{n}()" for n in range(12))
    repo.change({"a.py": f"{helpers}{GAP}go()\n"}, {"a.py": f"{helpers}{GAP}{calls}\n"}, LEAN)
    (repo.path / "c.yml").write_text(f"{LEAN}\ncontext: {{proportion: 100}}")
    assert 2300 < background(repo)["tokens"] < 2600
    assert background(repo, "--config", repo.path / "c.yml")["tokens"] > 3000


@pytest.mark.parametrize(("steps", "least", "most"), [(0, 2300, 2600), (200, 1700, 2100)])
def test_the_rest_of_a_function_comes_before_other_files(repo, tmp_path, steps, least, most):
    body = "".join(f"    total += weigh(parcel_{n}, scale)\n" for n in range(12))
    helpers = "".join(f"def step_{n}():\n{body}\n" for n in range(30))
    calls = " + ".join(f"lib.step_{n}()" for n in range(30))
    app = "import lib\n\n\ndef run():\n    go()\n" + "    wait()\n" * steps + "    return 'end'\n"
    repo.change({"lib.py": helpers, "app.py": app}, {"app.py": app.replace("go()", calls)}, LEAN)
    plan, briefs = planned(repo, tmp_path / "out")
    assert "return 'end'" in briefs["shared"]
    uses = {use["source"]: use["used"] for use in plan["briefs"][0]["background"]}
    assert least < uses["similar"] + uses["structure"] < most


def test_a_brief_s_background_follows_the_lines_that_it_holds(repo, tmp_path):
    helpers = "def early():\n    return 'early'\n\n\ndef late():\n    return 'late'\n"
    app = "from lib import early, late\n\nearly()\n" + "a = 1\n" * 200 + "late()\n"
    config = "isolation: branch\nmax_shards: 2\nreviewers: {security-reviewer: {base: 900}}"
    _, briefs = planned(repo.change({"lib.py": helpers}, {"app.py": app}, config), tmp_path / "out")
    assert "Changed lines use `early`" in briefs["security-reviewer"]
    assert "Changed lines use `late`" not in briefs["security-reviewer"]
    assert "Changed lines use `late`" in briefs["security-reviewer-2"]


def test_a_cap_on_searches_is_disclosed(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MAX_SEARCHES", 0)
    plan, briefs = planned(repo.change(SHOP, EDIT, LEAN), tmp_path / "out")
    assert "background_capped" in codes(plan, "note")
    assert "return round(scaled) / 100" in briefs["shared"]


def test_a_class_that_only_a_test_names_is_left_out(repo):
    body = "".join(f"    def step_{n}(self):\n        pass\n" for n in range(20))
    files = {
        "shop.py": f"class ShopFloorManager(Base):\n{body}",
        "tests/test_shop.py": f"from shop import ShopFloorManager{GAP}check()\n",
    }
    assert shown(repo, files, "tests/test_shop.py", "check()", "check(ShopFloorManager)") == {}


def test_a_changed_constructor_leads_to_where_its_class_is_made(repo):
    files = {
        "shop/cart.py": "class Cart:\n    def __init__(self, user):\n        pass\n",
        "view.py": "from shop.cart import Cart\n\ncart = Cart(user)\n",
        "hint.py": "from shop.cart import Cart\n\ncart: Cart\n",
    }
    assert list(shown(repo, files, "shop/cart.py", "user", "user, region")) == ["view.py"]


def test_a_caller_means_the_nearest_of_two_modules_with_one_name(repo):
    module, caller = "pub fn file_name() {\n    one();\n}\n", "use crate::paths::*;\nfile_name();\n"
    files = {f"{crate}/paths.rs": module for crate in "ab"}
    files |= {f"{crate}/walk.rs": f"{caller}// {crate}\n" for crate in "ab"}
    assert list(shown(repo, files, "a/paths.rs", "one", "two")) == ["a/walk.rs"]


def test_a_function_s_own_signature_is_no_use_of_it(repo):
    text = "def total(items):\n" + "    wait()\n" * 60
    assert shown(repo, {"a.py": text}, "a.py", "(items)", "(items, tax)") == {}


def test_a_name_that_is_only_swapped_in_one_call_is_not_called_replaced(repo):
    files = {
        "meet.py": "def is_overlapping(a):\n    pass\n",
        "check.py": "ok = run(is_overlapping, left)\n",
        "other.py": "is_overlapping(1)\n",
    }
    assert shown(repo, files, "check.py", "is_overlapping", "is_disjoint") == {}


def test_the_code_that_reads_a_field_which_the_change_sets(repo):
    head = '#include "config.h"\n'
    files = {
        "config.h": "struct Config {\n  long retry_delay;\n};\n",
        "init.c": head + "void init(struct Config *c)\n{\n  start();\n}\n",
        "wait.c": head + "int waits(struct Config *c)\n{\n  return !c->retry_delay;\n}\n",
        "reset.c": head + "void reset(struct Config *c)\n{\n  c->retry_delay = 0;\n}\n",
    }
    found = shown(repo, files, "init.c", "start()", "c->retry_delay = 1000", with_reasons=True)
    assert found.keys() == {"config.h", "wait.c"}
    assert found["wait.c"].startswith("Uses `retry_delay`, which the change sets")


@pytest.mark.parametrize(
    ("old", "new", "is_shown"),
    [("log(1)", "log(2)", False), ("return 1", "return 2", True), ("return 1", "return  1", False)],
)
def test_callers_are_shown_if_what_a_function_returns_changes(repo, old, new, is_shown):
    files = {
        "rates.py": "def rate():\n    log(1)\n    wait()\n    return 1\n",
        "bill.py": "from rates import rate\n\nrate()\n",
    }
    assert ("bill.py" in shown(repo, files, "rates.py", old, new)) == is_shown


def test_a_caller_of_another_class_s_method_of_the_name_is_left_out(repo):
    files = {
        "disk.py": "class Disk:\n    def flush_all(self):\n        return 1\n",
        "net.py": "class Net:\n    def flush_all(self):\n        pass\n",
        "ours.py": "def stop(out: Disk):\n    out.flush_all()\n",
        "theirs.py": "def stop(disk: Net, other: Disk):\n    disk.flush_all()\n",
    }
    assert list(shown(repo, files, "disk.py", "return 1", "return 2")) == ["ours.py"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Bank.cs", "public static class Bank\n{\n    static Vault vault;\n}\n"),
        ("bank.rs", "pub struct Bank {\n    vault: Vault,\n}\n"),
    ],
)
def test_a_file_that_only_uses_a_type_is_not_parsed_for_its_members(path, text):
    file = CodeFile(path, text)
    assert file.may_own(frozenset({"Bank"}))
    assert not file.may_own(frozenset({"pub", "struct", "class", "Vault"}))


def test_a_called_function_that_the_diff_shows_in_part_leaves_no_scraps(repo):
    body = "".join(f"    step_{n}()\n" for n in range(20))
    before = f"def close_pool():\n{body}{GAP}def run():\n    wait()\n"
    after = before.replace("step_10", "flush").replace("wait", "close_pool")
    assert background(repo.change({"a.py": before}, {"a.py": after}, LEAN))["fragments"] == []


def test_a_use_is_shown_without_the_lines_on_the_far_side_of_the_diff(repo):
    steps = "".join(f"    step_{n}()\n" for n in range(10))
    before = {"pool.py": "def close_pool():\n    pass\n"}
    before["run.py"] = f"from pool import close_pool\n{GAP}def run():\n    close_pool()\n{steps}"
    after = {
        "pool.py": before["pool.py"].replace("()", "(force)"),
        "run.py": before["run.py"].replace("step_4", "flush"),
    }
    (shown_use,) = background(repo.change(before, after, LEAN))["fragments"]
    assert shown_use["text"] == "def run():\n    close_pool()\n    step_0()\n"
