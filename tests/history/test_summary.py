import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewbot.model.history import Run
from reviewbot.review.auditing import audit_stored_plan
from reviewbot.state.codec import visible_text
from reviewbot.state.summary import (
    MAX_SUMMARY_BYTES,
    Summary,
    WorkflowRun,
    is_outdated,
    read_summary,
    running_total,
    summary_line,
    with_audit,
    with_plan,
)
from tests.audit.records import claude

DAMAGED = Summary(doubt="the comment's hidden state is damaged")


@pytest.fixture
def add(review):
    def audited(summary, cost, run, attempt=1):
        reviewed = audit_stored_plan(review.plan_path, [review.save(claude(total_cost_usd=cost))])
        plan, audit = reviewed.plan, reviewed.audit
        summary = with_audit(
            summary, plan, audit, WorkflowRun(run, attempt, "2026-01-05T10:00:00Z")
        )
        return read_summary(summary_line(summary) + "The comment.")

    return audited


def test_each_run_adds_to_the_total(add):
    assert running_total(add(add(Summary(), 0.5, run=1), 0.5, run=2)).cost_usd == 1


def test_a_re_run_counts_only_if_the_reviewer_ran_again(add):
    first = add(Summary(), 0.5, run=1)
    assert add(first, 0.5, run=1) == add(first, 0.5, run=1, attempt=2) == first
    assert running_total(add(first, 0.75, run=1)).cost_usd == 0.75
    assert running_total(add(first, 0.75, run=1, attempt=2)).cost_usd == 1.25


def test_rows_that_no_longer_fit_still_count_and_count_once(review):
    reviewed = audit_stored_plan(review.plan_path, [review.save(claude())])
    plan, audit = reviewed.plan, reviewed.audit
    summary = Summary()
    for run in [*range(1, 101), 1, 2]:
        line = summary_line(with_audit(summary, plan, audit, WorkflowRun(run, 1)))
        assert len(line.encode()) <= MAX_SUMMARY_BYTES
        summary = read_summary(line)
    assert (running_total(summary).runs, running_total(summary).cost_usd) == (100, 50)
    assert 10 < len(summary.runs) < 100 and summary.runs[-1].run == 100


def test_an_audit_of_an_older_commit_is_paid_for_but_leaves_the_plan(add, review):
    newer = Summary(head="f" * 40, run=2)
    assert is_outdated(newer, review.plan["head"], WorkflowRun(1))
    assert not is_outdated(newer, review.plan["head"], WorkflowRun(3))  # its plan left no comment
    after = add(newer, 0.5, run=1)
    assert (after.head, running_total(after).cost_usd) == (newer.head, 0.5)


def test_a_later_plan_carries_the_rows_forward(add, review):
    plan = audit_stored_plan(review.plan_path, []).plan
    before = add(Summary(), 0.5, run=1)
    assert with_plan(before, plan, WorkflowRun(2)).runs == before.runs


def test_the_oldest_notes_make_room():
    notes = tuple(f"{n} {'a' * 998}" for n in range(10))
    assert read_summary(summary_line(Summary(notes=notes))).notes == notes[:6]
    assert read_summary(summary_line(Summary(notes=notes), room=1500)).notes == notes[:1]


@given(st.text(st.sampled_from('-<>!\n\\"a\udcff')))
def test_no_text_ends_the_html_comment(name):
    summary = Summary(runs=(Run((name,), "branch", model=name),), notes=(name,))
    line = summary_line(summary)
    assert line.count("--") == 2 and line.count("\n") == 1
    assert (read_summary(line + "Text"), visible_text(line + "Text")) == (summary, "Text")


@pytest.mark.parametrize(
    "data",
    ["{", "[" * 5000, "[]", '{"schema":2,"run":5}', '{"schema":1,"folded":{"cost_usd":NaN}}'],
    ids=lambda data: data[:12],
)
def test_a_damaged_summary_is_an_empty_one(data):
    assert read_summary(f"<!-- reviewbot-summary {data} -->\n") == DAMAGED


def test_a_forged_total_cannot_overflow(add):
    data = json.dumps({"schema": 1, "folded": {"runs": 10**18, "cost_usd": 1e18}})
    summary = add(read_summary(f"<!-- reviewbot-summary {data} -->\n"), 0.5, run=1)
    assert running_total(summary).runs == 10**18


def test_a_damaged_row_does_not_take_the_others_with_it():
    rows = [[["a"], "branch"], 7, [["b"], "branch", "b", -1], [["c"], "sideways"]]
    line = f"<!-- reviewbot-summary {json.dumps({'schema': 1, 'runs': rows})} -->\n"
    assert read_summary(line).runs == (Run(("a",), "branch"),)


def test_a_summary_further_down_is_someones_text(add):
    assert read_summary("Text\n" + summary_line(add(Summary(), 0.5, run=1))) == DAMAGED
