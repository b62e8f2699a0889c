import pytest

from tests.audit.records import Review
from tests.support.repo import Repo


@pytest.fixture(scope="session")
def review(tmp_path_factory):
    """Four files in one shared brief."""
    folder = tmp_path_factory.mktemp("shared")
    return Review(Repo(folder / "repo"), folder / "out")


@pytest.fixture(scope="session")
def branched(tmp_path_factory):
    """The same change with a brief for each reviewer, a named model and a gate."""
    folder = tmp_path_factory.mktemp("branched")
    config = (
        "isolation: branch\nmodel: house\ngates: {min_read: 90%}\n"
        "models: {house: {input_price: 2, output_price: 10}}\n"
        "reviewers: {user-persona-reviewer: false, documentation-reviewer: false}\n"
    )
    return Review(Repo(folder / "repo"), folder / "out", config=config)
