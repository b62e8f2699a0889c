import pytest

from tests.support.github import FakeGitHub


@pytest.fixture
def github(impatient):
    with FakeGitHub() as github:
        yield github


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("reviewbot.forge.client.REQUEST_SECONDS", 1.0)
    monkeypatch.setattr("reviewbot.forge.client.PATIENCE_SECONDS", 3.0)
    monkeypatch.setattr("reviewbot.forge.client.BACKOFF_SECONDS", (0.01,) * 4)
