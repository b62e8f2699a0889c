import pytest

from tests.audit.conftest import branched, review
from tests.support.github import TOKEN, FakeGitHub

__all__ = ["branched", "review"]


@pytest.fixture
def github(monkeypatch):
    with FakeGitHub() as github:
        monkeypatch.setenv("GITHUB_API_URL", github.api_url)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        yield github
