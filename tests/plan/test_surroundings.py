from tests.support.plans import excerpts_of, planned


def steps(first, count, indent):
    return "".join(f"{indent}step_{n}();\n" for n in range(first, first + count))


def shown(repo, tmp_path, path, before, after, brief="code-quality-reviewer"):
    repo.change({path: before}, {path: after}, "isolation: branch")
    return excerpts_of(planned(repo, tmp_path / "out")[1][brief])


def test_a_small_edit_in_a_long_function_gets_its_block_and_what_it_runs_under(repo, tmp_path):
    text = (
        f"function drain(queue) {{\n{steps(1000, 900, '  ')}  while (queue.busy) {{\n"
        f"{steps(300, 100, '    ')}    if (queue.full) {{\n"
        f"{steps(400, 24, '      ')}    }}\n  }}\n}}\n"
    )
    excerpt = shown(repo, tmp_path, "a.js", text, text.replace("step_412", "flush"))
    for line in ("1 function drain", "while (queue.busy)", "step_400", "step_423"):
        assert line in excerpt
    assert excerpt.count("step_") < 40


def test_a_large_edit_gets_more_of_its_function(repo, tmp_path):
    text = f"function drain() {{\n{steps(0, 100, '  ')}}}\n"
    assert "step_99" in shown(
        repo, tmp_path, "a.js", text, text.replace("step_2", "stop_2").replace("step_3", "stop_3")
    )


def test_a_language_with_no_grammar_gets_its_function_by_indentation(repo, tmp_path):
    text = (
        f"class Pool {{\n  func take(\n    size: Int\n  ) {{\n    lock()\n{steps(0, 16, '    ')}"
        f"    unlock()\n  }}\n\n  func other() {{\n{steps(50, 9, '    ')}  }}\n}}\n"
    )
    excerpt = shown(repo, tmp_path, "Pool.swift", text, text.replace("step_8", "grow"))
    assert all(line in excerpt for line in ("func take(", " lock()", " unlock()"))
    assert "other" not in excerpt


def test_the_documentation_reviewer_sees_signatures_old_and_new_with_their_docs(repo, tmp_path):
    before = (
        'def fetch(url):\n    """Get a page.\n\n    It never retries."""\n    return get(url)\n\n\n'
        "def untouched():\n    pass\n\n\ndef legacy(a):\n    return a\n"
    )
    after = before.replace("fetch(url)", "fetch(url, retries=3)").partition("\n\ndef legacy")[0]
    assert shown(repo, tmp_path, "a.py", before, after, "documentation-reviewer") == (
        "### `a.py` (modified; outline of what changed; * marks a change inside)\n````\n"
        '1-def fetch(url)\n1+def fetch(url, retries=3)\n2     """Get a page.\n'
        '4     It never retries."""\n12-def legacy(a)\n````\n\n'
    )


def test_an_edited_doc_comment_is_marked(repo, tmp_path):
    before = "package a\n\n// Wait blocks.\n// It waits a second.\nfunc Wait() {\n\tsleep()\n}\n"
    after = before.replace("a second", "a minute")
    outline = shown(repo, tmp_path, "a.go", before, after, "documentation-reviewer")
    assert "3 // Wait blocks.\n4+// It waits a minute.\n5*func Wait()\n" in outline


def test_a_gap_no_dearer_than_its_marker_is_filled_even_in_a_test(repo, tmp_path):
    text = steps(10, 9, "")
    after = text.replace("step_10", "first").replace("step_18", "last")
    assert "@@" not in shown(repo, tmp_path, "tests/a.test.js", text, after)


def test_an_excerpt_neither_starts_nor_ends_inside_a_statement_or_a_comment(repo, tmp_path):
    comment = "  /* why\n" + "     and why\n" * 8 + "     at last */\n"
    call = "  send(one,\n       two,\n       three,\n       four);\n"
    text = (
        f"void drain(void)\n{{\n{steps(1000, 400, '  ')}{comment}{steps(0, 37, '  ')}{call}"
        f"{steps(2000, 400, '  ')}}}\n"
    )
    excerpt = shown(repo, tmp_path, "a.c", text, text.replace("step_18(", "flush("))
    assert "at last" not in excerpt
    assert "four);\n````" in excerpt


def test_a_function_too_long_to_finish_is_shown_on_both_sides_of_the_edit(repo, tmp_path):
    text = (
        f"function drain() {{\n{steps(1000, 400, '  ')}  close(queue);\n{steps(0, 15, '  ')}"
        f"  let size = 1;\n{steps(20, 15, '  ')}  grow(size);\n{steps(400, 400, '  ')}}}\n"
    )
    excerpt = shown(repo, tmp_path, "a.js", text, text.replace("size = 1", "size = queue.size"))
    assert "close(queue)" in excerpt
    assert "grow(size)" in excerpt
    assert "step_410" not in excerpt


def test_a_long_function_does_not_cost_a_short_one_in_its_file_the_rest(repo, tmp_path):
    text = "".join(
        f"function {name}() {{\n  old();\n{steps(first, count, '  ')}}}\n"
        for name, first, count in (("a", 1000, 480), ("b", 2000, 480), ("c", 500, 150))
    )
    excerpt = shown(repo, tmp_path, "a.js", text, text.replace("old", "fresh"))
    assert "step_649" in excerpt
    assert "step_1250" not in excerpt


def test_each_edit_of_a_very_long_function_gets_some_lines(repo, tmp_path):
    text = f"function drain() {{\n{steps(1000, 4000, '  ')}}}\n"
    after = text
    for number in range(1100, 4900, 200):
        after = after.replace(f"step_{number}", "flush")
    excerpt = shown(repo, tmp_path, "a.js", text, after)
    assert all(f"step_{number + 10}" in excerpt for number in range(1100, 4900, 200))


def test_a_new_comment_does_not_bring_the_rest_of_a_long_function(repo, tmp_path):
    text = f"function drain() {{\n{steps(100, 100, '  ')}}}\n"
    after = text.replace("  step_110", "  // why\n  step_110")
    assert "step_150" not in shown(repo, tmp_path, "a.js", text, after)


def test_an_edit_far_down_a_chain_of_conditions_is_shown_under_its_function(repo, tmp_path):
    arms = " else ".join(f"if (n == {n}) {{\n{steps(n * 100, 40, '    ')}  }}" for n in range(30))
    text = f"void run(int n)\n{{\n  {arms}\n}}\n"
    excerpt = shown(repo, tmp_path, "a.c", text, text.replace("step_2520", "flush"))
    assert "1 void run(int n)" in excerpt
