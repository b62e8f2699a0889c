import pytest

from tests.support.github import FakeGitHub, shorten_waits


@pytest.fixture
def github(monkeypatch):
    shorten_waits(monkeypatch)
    with FakeGitHub() as github:
        yield github
