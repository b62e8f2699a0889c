import pytest

from tests.support.repo import assignments

CODE = assignments(40)
OURS = CODE.replace("= 6\n", "= 'ours'\n")


@pytest.fixture
def reviewed(repo):
    repo.change({"app.py": CODE}, {"app.py": OURS, "first.py": "a = 1\n"})
    return repo.rev("topic")


def changes(plan):
    return {file["path"]: (file["added"], file["removed"]) for file in plan["files"]}


def test_only_later_work_is_planned(repo, reviewed):
    repo.commit("topic", {"second.py": "b = 2\n"})
    plan = repo.plan("--since", reviewed)
    assert (changes(plan), plan["since"]) == ({"second.py": (1, 0)}, reviewed)


@pytest.mark.parametrize("options", [[], ["--depth=1"]])
def test_merging_the_base_in_adds_nothing(repo, reviewed, tmp_path, options):
    repo.commit("main", {"app.py": CODE + "theirs = 1\n", "theirs.py": CODE})
    repo.commit("topic", {"app.py": OURS + "theirs = 1\n", "theirs.py": CODE}, merge="main")
    assert changes(repo.plan("--since", reviewed)) == {}

    repo.commit("topic", {"app.py": OURS + "theirs = 2\n"})
    clone = repo.clone(tmp_path / "clone", *options)
    assert changes(clone.plan("--base", "main", "--since", reviewed)) == {"app.py": (1, 1)}


def test_a_resolved_conflict_is_planned_against_the_base(repo, reviewed):
    repo.commit("main", {"app.py": CODE.replace("= 6\n", "= 'theirs'\n")})
    repo.commit("topic", {"app.py": CODE.replace("= 6\n", "= 'both'\n")}, merge="main")
    assert changes(repo.plan("--since", reviewed)) == {"app.py": (1, 1)}


def test_a_commit_of_the_base_branch_adds_none_of_its_work(repo):
    old = repo.commit("main", {"a.py": "a = 1\n"})
    repo.change({"theirs.py": CODE}, {"ours.py": "b = 2\n"})
    assert changes(repo.plan("--since", old)) == {"ours.py": (1, 0)}


@pytest.mark.parametrize("since", ["rewritten", "0" * 40])
def test_otherwise_the_whole_change_is_planned_and_that_is_said(repo, reviewed, since):
    repo.commit("rewritten", {"other.py": "c = 3\n"}, start="main")
    plan = repo.plan("--since", since)
    assert (list(changes(plan)), plan["since"]) == (["app.py", "first.py"], None)
    assert plan["notes"][0]["message"].startswith("This is the whole change")
