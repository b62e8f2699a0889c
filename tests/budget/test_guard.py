import pytest

from reviewbot import ContextGuard


@pytest.mark.parametrize(
    ("signal", "arguments", "units"),
    [
        ("read_file", {"size": 4000}, 1000),
        ("read_file", {"size": 0}, 1),
        ("tool_result", {"size": 400_000, "calls": 3}, 100_000),
        ("tool_result", {"size": 0}, 0),
        ("tool_result", {}, 500),
        ("tool_result", {"calls": 3}, 1500),
        ("tool_result", {"calls": 100}, 8000),
        ("envelope", {}, 200),
        ("rule_file", {"lines": 50}, 400),
    ],
)
def test_each_signal_adds_its_units(signal, arguments, units):
    guard = ContextGuard()
    for _ in range(2):
        getattr(guard, signal)(**arguments)
    assert guard.units == 2 * units


def test_bands_begin_past_40_and_80_percent():
    guard = ContextGuard(window=1000)
    assert [guard.read_file(size) for size in (1600, 4, 1596, 4)] == [
        "ok", "prefer_delegate", "prefer_delegate", "force_delegate",
    ]  # fmt: skip


def test_a_preview_answers_before_the_action_and_counts_nothing():
    guard = ContextGuard(window=1000)
    guard.envelope()
    assert guard.preview().tool_result() == "prefer_delegate"
    assert (guard.units, guard.band) == (200, "ok")


def test_escalation_lasts_a_turn_and_fresh_eyes_last():
    guard, fresh = ContextGuard(100), ContextGuard(100, fresh_eyes=True)
    guard.envelope()
    assert guard.outlines_only
    guard.escalate()
    assert (guard.band, guard.outlines_only) == ("force_delegate", False)
    for each in (guard, fresh):
        each.reset()
        assert each.units == 0
        each.envelope()
    assert (guard.outlines_only, fresh.outlines_only) == (True, False)


def test_with_no_window_the_first_three_tool_results_are_the_baseline():
    guard = ContextGuard(window=None)
    assert [guard.tool_result(400) for _ in range(7)] == (
        ["ok"] * 3 + ["prefer_delegate"] * 3 + ["force_delegate"]
    )
    assert guard.baseline == 300
    guard.reset()
    assert (guard.read_file(10**9), guard.baseline) == ("ok", None)


def test_a_file_over_500_lines_or_40_kib_is_for_delegation():
    assert not ContextGuard.should_delegate(500, 40_960)
    assert ContextGuard.should_delegate(lines=501)
    assert ContextGuard.should_delegate(size=40_961)


@pytest.mark.parametrize("bad", [-1, 1.5, "10", True])
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match="window must be a whole number"):
        ContextGuard(bad)
    guard = ContextGuard()
    with pytest.raises(ValueError, match="size must be a whole number"):
        guard.tool_result(bad)
    assert guard.units == 0
