"""The faults again, in a process of its own with the real timeouts. Runner allows it 60 s."""

import math

import pytest

from tests.support.faults import FAULTS, check_survives
from tests.support.github import HANG, TOKEN


@pytest.mark.parametrize("fault", FAULTS)
def test_the_step_survives(github, runner, event, fault):
    assert TOKEN not in check_survives(fault, github, runner, event, process=True).log


def test_a_git_server_that_hangs_ends_in_a_red_check_that_says_so(github, runner, event):
    github.fail("GIT", HANG, times=math.inf)
    step = runner.run(event, process=True)
    assert (step.exit_code, step.outputs["should-review"]) == (2, "false")
    assert "could not fetch" in github.check_runs[0]["output"]["summary"]


def test_a_full_checkout_is_planned_while_the_git_server_hangs(repo, github, runner, event):
    repo.clone(runner.workspace)
    github.fail("GIT", HANG, times=math.inf)
    assert runner.run(event, process=True).exit_code == 0
    assert "`main` could not be fetched" in github.bodies[0]
