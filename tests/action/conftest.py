import pytest

from tests.support.action import Runner
from tests.support.github import FakeGitHub


@pytest.fixture
def github(repo):
    with FakeGitHub(repo) as github:
        yield github


@pytest.fixture
def runner(github, tmp_path):
    return Runner(github, tmp_path / "runner")


@pytest.fixture
def event(repo, github):
    """A small pull request."""
    repo.change({"app.py": "x = 1\n"}, {"app.py": "x = 2\n"})
    return github.open_pull()
