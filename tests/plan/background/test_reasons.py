from tests.plan.background.shop import GAP, LEAN, background, shown
from tests.support.plans import planned

POOL = "def close_pool(pool):\n    pool.clear()\n    return pool\n"
RUN = "from pool import close_pool\n\n\ndef run(pool):\n    pool.start()\n    close_pool(pool)\n"
FILES = {"pool.py": POOL, "run.py": RUN}


def test_a_call_that_is_removed_is_not_said_to_be_used(repo):
    found = shown(repo, FILES, "run.py", "    close_pool(pool)\n", "", with_reasons=True)
    assert found["pool.py"].startswith("Removed lines call `close_pool`\n")


def test_of_overloads_the_one_that_takes_the_call_s_arguments_is_shown(repo):
    vault = (
        "class Vault {\n"
        f"  public Vault() {{\n    Wipe();\n  }}\n{GAP}"
        f"  public Vault(int size) {{\n    Grow(size);\n  }}\n{GAP}"
        f"  public static int Open(int key, int salt) {{\n    Mix();\n    return 2;\n  }}\n{GAP}"
        "  public static int Open(int key) {\n    return 1;\n  }\n}\n"
    )
    files = {"Vault.cs": vault, "Bank.cs": "class Bank {\n  void Run() {\n    Wait();\n  }\n}\n"}
    found = shown(repo, files, "Bank.cs", "Wait()", "Keep(new Vault(3), Vault.Open(Mix(1, 2)))")
    assert "return 1;" in found["Vault.cs"]
    assert "Grow(size)" in found["Vault.cs"]
    assert "return 2;" not in found["Vault.cs"]
    assert "Wipe" not in found["Vault.cs"]


def test_a_variable_has_the_type_that_its_own_function_gives_it(repo):
    kinds = "".join(
        f"class {name}:\n    def __init__(self):\n        self.size = '{name}'\n{GAP}"
        for name in ("Box", "Bag")
    )
    app = (
        f"from kinds import Bag, Box\n\n\ndef pack(item: Box):\n    pass\n{GAP}"
        "def carry(item: Bag):\n    wait()\n"
    )
    after = app.replace("wait()", "wait(item.size)").replace("pass", "send(item)")
    repo.change({"kinds.py": kinds, "app.py": app}, {"app.py": after}, LEAN)
    assert [one["text"] for one in background(repo)["fragments"]] == ["        self.size = 'Bag'\n"]


def test_a_parameter_has_its_own_type_late_in_a_long_file(repo):
    structs = "".join(f"struct {name} {{\n  int size; /* {name} */\n}};\n{GAP}" for name in "AB")
    early = "".join(f"void use_{n}(struct A *ctx) {{ keep(ctx); }}\n" for n in range(300))
    text = f"{structs}typedef void (*hook)(struct A *ctx);\n{early}{GAP}"
    text += "void last(struct B *ctx)\n{\n  wait();\n}\n"
    found = shown(repo, {"a.c": text}, "a.c", "wait()", "wait(ctx->size)")
    assert found == {"a.c": "  int size; /* B */\n"}


def test_another_project_s_type_is_not_taken_for_its_namesake(repo):
    serve = 'package web\n\nimport "net/http"\n\nfunc serve(r *http.Request) {\n\twait()\n}\n'
    files = {
        "request.go": "package web\n\ntype Request interface {\n\tContext() Scope\n}\n",
        "serve.go": serve,
        "own.go": "package web\n\nfunc own(r Request) {\n\twait()\n}\n",
    }
    assert shown(repo, files, "serve.go", "wait()", "r.Context()") == {}
    assert list(shown(repo, files, "own.go", "wait()", "r.Context()")) == ["request.go"]


def test_neither_variant_of_a_macro_is_shown_as_the_one(repo):
    macro = "#if DEBUG\n#define TRACE_IT(x) x\n#else\n#define TRACE_IT(x) 0\n#endif\n"
    text = f"{macro}{GAP}void run(void)\n{{\n  wait();\n}}\n"
    assert shown(repo, {"a.c": text}, "a.c", "wait()", "TRACE_IT(1)") == {}


def test_a_struct_of_one_source_file_has_no_readers_in_another(repo):
    state = f"struct state {{\n  int is_done;\n}};\n{GAP}"
    files = {
        "a.c": state + "void end(struct state *s)\n{\n  wait();\n}\n",
        "b.c": state + "int ask(struct state *s)\n{\n  return s->is_done;\n}\n",
    }
    assert list(shown(repo, files, "a.c", "wait()", "s->is_done = 1")) == ["a.c"]


def test_a_line_that_sets_a_field_from_its_namesake_does_not_read_it(repo):
    pool = (
        f"struct pool {{\n  int len;\n}};\n{GAP}"
        f"void fill(struct pool *p, int len)\n{{\n  p->len = len;\n}}\n{GAP}"
        f"int size(struct pool *p)\n{{\n  return p->len;\n}}\n{GAP}"
        "void clear(struct pool *p)\n{\n  wait();\n}\n"
    )
    found = shown(repo, {"pool.c": pool}, "pool.c", "wait()", "p->len = 0")
    assert "return p->len" in found["pool.c"]
    assert "fill" not in found["pool.c"]


def test_an_edit_at_the_end_of_a_function_is_no_new_result_in_c(repo):
    files = {
        "pool.c": "void close_pool(void)\n{\n  wipe();\n}\n",
        "run.c": "void run(void)\n{\n  close_pool();\n}\n",
    }
    assert shown(repo, files, "pool.c", "wipe", "clear") == {}
    assert list(shown(repo, files, "pool.c", "wipe()", "return")) == ["run.c"]


def test_the_top_of_a_struct_does_not_stand_for_the_variable_after_it(repo):
    fields = "".join(f"  int field_{n}; /* of the_pool */\n" for n in range(20))
    pool = f"struct state {{\n{fields}}} the_pool;\n{GAP}void run(void)\n{{\n  wait();\n}}\n"
    assert shown(repo, {"pool.c": pool}, "pool.c", "wait()", "send(&the_pool)") == {}


def test_a_constant_is_shown_with_all_of_its_remark_and_not_as_a_lone_name(repo):
    busy = "  POOL_BUSY, /* set while\n               it drains */\n"
    files = {
        "pool.h": f"enum state {{\n  POOL_IDLE,\n  POOL_GONE,\n{busy}  POOL_LAST\n}};\n",
        "pool.c": '#include "pool.h"\nint state(int n)\n{\n  return 0;\n}\n',
    }
    assert shown(repo, files, "pool.c", "0;", "n ? POOL_BUSY : POOL_IDLE;") == {"pool.h": busy}


def test_a_function_that_only_some_builds_have_is_left_out(repo):
    files = {
        "heap.c": "int heap_used(void)\n{\n  return 1;\n}\n\n"
        "#ifndef HAVE_SIZE\nint heap_size(void)\n{\n  return 2;\n}\n#endif\n",
        "pool.c": "int state(void)\n{\n  return 0;\n}\n",
    }
    found = shown(repo, files, "pool.c", "0;", "heap_size() - heap_used();")
    assert found == {"heap.c": "int heap_used(void)\n{\n  return 1;\n}\n"}


def test_a_new_remark_on_a_constant_does_not_change_it(repo):
    use = "from limits import POOL_SIZE\n\nprint(POOL_SIZE)\n"
    files = {"limits.py": "POOL_SIZE = 4  # few\n", "run.py": use}
    assert shown(repo, files, "limits.py", "few", "many") == {}
    assert list(shown(repo, files, "limits.py", "4", "8")) == ["run.py"]


def test_half_of_a_name_with_a_dash_leads_nowhere(repo):
    script = f"function New-Package {{\n    Write-Host 1\n}}\n{GAP}Stop-Job\n"
    assert shown(repo, {"a.ps1": script}, "a.ps1", "Stop-Job", "New-Item") == {}


def test_what_a_test_calls_is_left_out_beside_source(repo, tmp_path):
    helper = "def make_pool():\n    return ['for tests']\n"
    test = "from helpers import make_pool\n\n\ndef test_it():\n    pass\n"
    before = FILES | {"tests/helpers.py": helper, "tests/test_run.py": test}
    edited = {"tests/test_run.py": test.replace("pass", "make_pool()")}
    repo.change(before, edited, LEAN)
    assert "for tests" in planned(repo, tmp_path / "alone")[1]["shared"]
    repo.commit("topic", {"run.py": RUN.replace("start", "begin")})
    assert "for tests" not in planned(repo, tmp_path / "beside")[1]["shared"]


def test_a_use_says_where_it_is_first_and_cuts_no_statement(repo):
    call = "    report(\n" + "        pool,\n" * 3 + "    )\n"
    files = FILES | {"run.py": RUN + call + "    pool.wait()\n" * 12}
    found = shown(repo, files, "pool.py", "(pool):", "(pool, force):", with_reasons=True)
    assert found["run.py"].startswith("In `run`: uses `close_pool`, which changed\n")
    assert found["run.py"].endswith(call)


def test_a_file_has_one_heading_and_a_bare_class_header_is_left_out(repo, tmp_path):
    options = f"class Options:\n    def __init__(self):\n        self.depth = 1\n{GAP}{POOL}"
    before = "from options import Options, close_pool\n\n\ndef run(options: Options):\n    pass\n"
    after = before.replace("pass", "close_pool(options.depth)")
    repo.change({"options.py": options, "run.py": before}, {"run.py": after}, LEAN)
    background = planned(repo, tmp_path / "out")[1]["shared"].partition("## Background")[2]
    assert background.count("### `options.py`") == 1
    assert "self.depth = 1" in background
    assert "pool.clear()" in background
    assert "class Options" not in background
