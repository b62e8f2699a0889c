"""These run through tests/real/run, which installs the parts and allows only loopback."""

import os
import socket
from pathlib import Path

import pytest

from tests.action.conftest import event, github, runner  # noqa: F401


@pytest.fixture(autouse=True, scope="session")
def parts():
    # act probes an outside address, even for --help.
    if "REAL_PARTS" not in os.environ or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("run these through tests/real/run", 2)
    return Path(os.environ["REAL_PARTS"])
