from tests.support.repo import CONFIG, assignments, json_of


def with_merges(repo):
    repo.commit("main", {"README.md": "Hello.\n"})
    repo.commit("main", {"a.py": assignments(5)})
    repo.commit("side", {"b.py": assignments(2500)}, start="main")
    repo.commit("main", {"b.py": assignments(2500)}, merge="side")
    repo.commit("main", {".env": "A=1\n"})
    repo.commit("main", {CONFIG: "gates: {max_tokens: 10k, max_cost: 5}"})
    return repo


def test_past_merges_are_replayed_under_todays_settings(repo):
    survey = json_of("survey", "--repo", with_merges(repo).path)
    assert [change["files"] for change in survey["changes"]] == [1, 1, 1, 1]
    assert survey["modes"] == {"shared": 3, "branch": 1}
    assert survey["warnings"] == {"withheld": 1, "over_budget": 1}
    assert survey["gates"] == {"max_tokens": 1, "max_cost": 0}
    assert survey["total_tokens"]["max"] == survey["changes"][2]["total_tokens"]


def test_the_report_leads_with_how_often_it_would_warn(repo):
    with_merges(repo)
    for form in ("text", "markdown"):
        result = repo.run("survey", "--last", 2, "--format", form)
        assert result.stdout.startswith("2 merges replayed: 50% would have had a warning.\n")
        assert result.exit_code == 0


def test_a_branch_with_one_commit_has_nothing_to_replay(repo):
    repo.commit("main", {"a.py": "a = 1\n"})
    assert "there is no merge to replay" in repo.run("survey").stderr
