"""Stored findings open whole in later releases. A new version gets a folder; edit none."""

from pathlib import Path

import pytest

from reviewbot.state.codec import Seal
from reviewbot.state.files import read_findings
from reviewbot.state.posted_findings import read_post
from reviewbot.state.reviewer_notes import standing_notes
from reviewbot.state.summary import read_summary
from reviewbot.util.serial import to_data
from tests.stored.test_stored import assert_whole, load

HERE = Path(__file__).parent
each_sample = pytest.mark.parametrize(
    "folder", sorted(HERE.glob("findings-*")), ids=lambda p: p.name
)


@each_sample
def test_findings(folder):
    assert_whole(load(folder / "findings.json"), to_data(read_findings(folder / "findings.json")))


@each_sample
def test_a_posted_review_gives_its_findings_back(folder):
    [posted] = read_post((folder / "review.md").read_text()).findings
    [new] = (f for f in read_findings(folder / "findings.json").findings if f.state == "new")
    assert (posted.id, posted.title, posted.fingerprint) == (new.id, new.title, new.fingerprint)


@each_sample
def test_an_outdated_finding_has_an_outcome(folder):
    for finding in read_findings(folder / "findings.json").findings:
        assert (finding.outcome is None) == finding.is_open


def test_a_signed_summary_gives_its_outcomes_back():
    seal = Seal("a made-up key", "acme/widgets", 1, "")
    statuses = read_summary((HERE / "findings-2/summary.txt").read_text(), seal).findings
    stored = read_findings(HERE / "findings-2/findings.json").findings
    assert [(s.id, s.outcome, s.dismissal, s.when_fixed) for s in statuses] == [
        (f.id, f.outcome, f.dismissal, f.when_fixed) for f in stored
    ]


def test_reviewers_notes():
    seal = Seal("a made-up key", "acme/widgets", 1, "")
    summary = read_summary((HERE / "notes-1/summary.txt").read_text(), seal)
    in_a_folder = standing_notes(read_findings(HERE / "notes-1/findings.json"))
    assert summary.notes == in_a_folder == ("Is a refund logged?", "Who owns the gateway?")
