import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewbot import AdaptiveBudget, BudgetDecision, TaskTypeProfile


def budget(**arguments):
    return AdaptiveBudget(**{"store": {}} | arguments)


def run(meter, progress, tokens=0):
    return [meter.update(value, tokens) for value in progress]


def decisions(states):
    return [state.decision.value for state in states]


def finish(store, steps):
    meter = AdaptiveBudget(task_type="docs", store=store)
    run(meter, [step / steps for step in range(1, steps + 1)], tokens=100)
    meter.record_task_completion()


def test_hard_cap_on_steps_or_on_tokens():
    last = run(budget(step_budget=5), [0.03, 0.06, 0.09, 0.12, 0.15])[-1]
    assert (last.decision, last.is_at_hard_cap, last.steps_remaining) == ("hard_cap", True, 0)
    spent = budget(token_budget=1000).update(0.5, 1500)
    assert (spent.decision, spent.tokens_remaining) == ("hard_cap", 0)


def test_a_forced_decision_takes_effect_but_cannot_lift_the_hard_cap():
    meter = budget(token_budget=1000)
    assert meter.update(0, 0, BudgetDecision.EXTEND).token_budget == 1100
    capped = meter.update(0, 1100, "extend")
    assert (capped.decision, capped.token_budget) == ("hard_cap", 1100)


def test_soft_cap_only_when_slower_than_expected():
    assert budget().update(0.02, 80_000).decision == "soft_cap"
    assert budget().update(0.02, 79_999).decision == "hold"
    on_pace = budget().update(0.03, 80_000)
    assert (on_pace.decision, on_pace.is_near_soft_cap) == ("hold", True)


def test_stuck_after_five_steps_without_progress_unless_finished():
    assert decisions(run(budget(), [0.5] * 6)) == ["hold"] * 5 + ["stuck"]
    assert "stuck" not in decisions(run(budget(), [1.0] * 20))


def test_extend_needs_two_samples_and_progress_in_this_step():
    states = run(budget(), [0.1, 0.2, 0.3, 0.3])
    assert decisions(states) == ["hold", "extend", "extend", "hold"]
    assert (states[-1].step_budget, states[-1].token_budget) == (56, 121_000)


@pytest.mark.parametrize(("ceiling", "tokens"), [(3, 3000), (1.15, 1150), (1, 1000)])
def test_extension_stops_at_its_ceilings(ceiling, tokens):
    meter = budget(step_budget=10, token_budget=1000, max_token_extension=ceiling)
    last = run(meter, [step / 20 for step in range(1, 21)])[-1]
    assert (last.step_budget, last.token_budget) == (30, tokens)


def test_tighten_leaves_two_spare_steps_and_never_raises_the_budget():
    meter = budget(step_budget=10, soft_cap_ratio=0.95)
    states = run(meter, [step / 1000 for step in range(1, 7)])
    assert decisions(states) == ["hold"] + ["tighten"] * 4 + ["hard_cap"]
    assert [state.step_budget for state in states] == [10, 8, 6, 6, 6, 6]


@pytest.mark.parametrize("pace", [0.009, 0.03, 0.045])
def test_hold_includes_both_thresholds_whatever_the_rounding(pace):
    assert set(decisions(run(budget(), [pace * step for step in range(1, 21)]))) == {"hold"}


def test_velocities_are_over_the_window():
    state = run(budget(velocity_window=2), [0.5, 0.6, 0.7], tokens=500)[-1]
    assert (state.velocity, state.token_velocity) == pytest.approx((0.1, 0.2))
    assert state.estimated_steps_to_finish == 3
    assert budget().update(0).estimated_steps_to_finish is None


def test_going_back_and_forth_is_not_progress():
    last = run(budget(), [0.5, 0.1, 0.5, 0.1, 0.5, 0.1])[-1]
    assert (last.decision, last.progress) == ("stuck", 0.5)


def test_profiles_are_moving_averages_trusted_from_three_runs():
    store = {}
    finish(store, 10)
    assert store["docs"] == TaskTypeProfile("docs", 0.1, 1.0, 1, 10, 1000, 10)
    finish(store, 20)
    assert AdaptiveBudget.estimate_budget("docs", 7, store=store) == 7
    assert AdaptiveBudget(task_type="docs", store=store).expected_velocity == 0.03
    finish(store, 10)
    assert AdaptiveBudget.estimate_budget("docs", store=store) == 16  # 1.3 x 11.6
    assert AdaptiveBudget(task_type="docs", store=store).expected_velocity == pytest.approx(0.092)
    told = AdaptiveBudget(task_type="docs", store=store, expected_velocity=0.5)
    assert told.expected_velocity == 0.5


def test_profiles_are_process_wide_by_default_and_outlive_a_reset():
    meter = AdaptiveBudget(task_type="process-wide")
    fresh = meter.get_stats()
    for _ in range(3):
        run(meter, [step / 10 for step in range(1, 11)], tokens=10)
        meter.record_task_completion()
        meter.reset()
    assert meter.get_stats() == fresh | {"task_profile_exists": True}
    assert AdaptiveBudget.estimate_budget("process-wide") == 13


def test_stats_are_plain_data():
    meter = budget()
    run(meter, [0.5] * 12, tokens=5000)
    assert json.loads(json.dumps(meter.get_stats())) == {
        "step_budget": 50,
        "initial_step_budget": 50,
        "token_budget": 100_000,
        "steps_taken": 12,
        "tokens_consumed": 60_000,
        "progress": 0.5,
        "current_velocity": 0,
        "zero_velocity_streak": 11,
        "budget_utilization": 0.6,
        "decision_history": ["hold"] * 3 + ["stuck"] * 7,
        "task_type": "general",
        "task_profile_exists": False,
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("step_budget", 4),
        ("step_budget", "50"),
        ("token_budget", 999),
        ("soft_cap_ratio", 0.49),
        ("soft_cap_ratio", 0.96),
        ("velocity_window", 0),
        ("stuck_threshold", 0),
        ("expected_velocity", -1),
        ("max_token_extension", 4),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        AdaptiveBudget(**{name: value})


@pytest.mark.parametrize("step", [(1.1,), (-0.1,), (float("nan"),), (0, -1), (0, 0, "faster")])
def test_a_bad_step_is_refused_and_not_counted(step):
    meter = budget()
    with pytest.raises(ValueError):
        meter.update(*step)
    assert meter.steps_taken == 0


STEP = st.tuples(
    st.floats(0, 1), st.integers(0, 3000), st.none() | st.sampled_from(list(BudgetDecision))
)


@given(st.integers(5, 30), st.integers(1000, 50_000), st.lists(STEP, max_size=100))
def test_budgets_stay_in_bounds_and_the_hard_cap_is_final(steps, tokens, script):
    meter = budget(step_budget=steps, token_budget=tokens)
    before, capped = (steps, tokens), False
    for step in script:
        state = meter.update(*step)
        after = (state.step_budget, state.token_budget)
        assert state.step_budget <= 3 * steps
        assert before[1] <= state.token_budget <= 3 * tokens
        assert state.is_at_hard_cap >= capped
        if state.is_at_hard_cap:
            assert state.decision == "hard_cap"
        if state.decision == "tighten":
            assert min(before[0], state.steps_taken + 2) <= state.step_budget <= before[0]
        elif state.decision != "extend":
            assert after == before
        before, capped = after, state.is_at_hard_cap


@given(st.integers(1, 500))
def test_a_reader_of_even_files_is_never_cut_off_on_the_meters_terms(files):
    meter = budget(step_budget=2 * files + 10, expected_velocity=1 / (2 * files))
    states = run(meter, [read / files for read in range(1, files + 1)])
    assert set(decisions(states)) <= {"hold", "extend"}
