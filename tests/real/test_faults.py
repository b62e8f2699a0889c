"""The faults again, in a process of its own with the real timeouts. Runner allows it 60 s."""

import pytest

from tests.support.faults import FAULTS, check_survives
from tests.support.github import TOKEN


@pytest.mark.parametrize("fault", FAULTS)
def test_the_step_survives(github, runner, event, fault):
    assert TOKEN not in check_survives(fault, github, runner, event, process=True).log
