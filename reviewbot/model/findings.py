"""Findings. These records are findings.json, field for field; docs/formats.md describes them."""

from typing import Literal, get_args

from msgspec import Struct

from reviewbot.model.notes import Gate, Note
from reviewbot.settings.vocabulary import Severity
from reviewbot.util.ranges import Span

FINDINGS_SCHEMA = 1

Side = Literal["new", "old"]  # a removed line is numbered on the old side
Outcome = Literal["fixed", "dismissed", "removed"]  # `removed`: its lines left the change


def rank(severity: Severity) -> int:
    """Return 0 for the worst severity, and more for each lesser one."""
    return get_args(Severity).index(severity)


class Source(Struct, frozen=True):
    """What one reviewer said, and where, at the commit that it reviewed."""

    brief: str
    index: int  # its place in the report, from 0
    reviewers: tuple[str, ...] = ()
    severity: Severity = "medium"
    title: str = ""
    body: str = ""
    path: str = ""
    line: int = 0
    quote: str = ""
    received: bool = True  # false if the line was never put before this reviewer
    record: str = ""  # the digest of the record, since a brief can be reviewed twice


class Fingerprint(Struct, frozen=True):
    """Digests by which a finding's code is known again at another line."""

    code: str
    around: tuple[str, ...]  # the neighbouring lines; "" for one that was not at hand
    needed: int  # how many of them tell this place from other copies of the code
    changed: bool  # the change added or removed the line
    words: tuple[str, ...] = ()  # those that the rest of the file lacks, which outlast an edit
    nearby: str = ""  # the lines further round it, which are not what it was edited into


class Snapshot(Struct, frozen=True):
    """Digests of what a finding's truth rests on, from the nearest to the widest. "" is unknown."""

    lines: str = ""
    around: str = ""  # its lines with their neighbours
    file: str = ""
    change: str = ""  # every line that the change adds or removes


class Dismissal(Struct, frozen=True):
    by: str  # an account on the forge, or git's user in a terminal
    why: str = ""  # "" where a thread was resolved without a word


class Reply(Struct, frozen=True):
    """What a person wrote in a finding's thread."""

    by: str
    text: str


class Finding(Struct, frozen=True):
    path: str
    line: int  # 0 for a whole file
    severity: Severity
    title: str
    body: str = ""
    side: Side = "new"
    end_line: int | None = None
    state: Literal["new", "open", "outdated"] = "new"
    resolved: bool = False  # a person dismissed it
    id: str = ""  # the same on every push
    place: Literal["confirmed", "moved", "unconfirmed"] = "unconfirmed"
    in_diff: Span | None = None  # those of its lines that one hunk of the diff shows
    fingerprint: Fingerprint | None = None
    sources: tuple[Source, ...] = ()  # the first gave the place, the title and the body
    outcome: Outcome | None = None  # of one that is outdated
    dismissal: Dismissal | None = None
    fix: str | None = None  # the new text of its lines
    fix_applies: bool = False  # its quote is those very lines, and the diff shows them all
    url: str = ""  # of its thread, or else of the post that lists it
    replies: tuple[Reply, ...] = ()
    raised_at: str = ""  # a commit
    ended_at: str = ""
    when_open: Snapshot = Snapshot()  # as a reviewer last found it to hold
    when_fixed: Snapshot = Snapshot()

    @property
    def last_line(self) -> int:
        return self.end_line or self.line

    @property
    def is_open(self) -> bool:
        return self.state != "outdated"


class FindingStatus(Struct, frozen=True):
    """What has become of a finding. A pull request's comment keeps one for each, signed."""

    id: str
    severity: Severity
    outcome: Outcome | None = None  # None while it is open
    dismissal: Dismissal | None = None
    brief: str = ""  # the one that raised it, at `raised_at`
    reviewers: tuple[str, ...] = ()
    raised_at: str = ""
    ended_at: str = ""
    path: str = ""
    line: int = 0
    title: str = ""
    when_open: Snapshot = Snapshot()
    when_fixed: Snapshot = Snapshot()
    is_signed: bool = False  # its post was, so an unsigned one in its place has been edited


class Verdict(Struct, frozen=True):
    """What a reviewer said of an earlier finding."""

    id: str
    verdict: Literal["fixed", "open"]
    brief: str = ""


class Answer(Struct, frozen=True):
    """A reviewer's own words: its notes, or a last answer that holds no list of findings."""

    brief: str
    text: str


class Findings(Struct, frozen=True):
    schema: int
    head: str | None
    findings: tuple[Finding, ...]  # the most severe first, and the outdated last
    answers: tuple[Answer, ...] = ()
    reported: tuple[str, ...] = ()  # the briefs that gave a list of findings, even an empty one
    notes: tuple[Note, ...] = ()
    gates: tuple[Gate, ...] = ()
    reviewer_notes: tuple[Answer, ...] = ()  # each report's `notes`, for the human reviewer
    verdicts: tuple[Verdict, ...] = ()  # those given at this commit
    earlier_notes: tuple[str, ...] = ()  # of earlier reviews that still stand, the newest first

    def count_new(self, brief: str) -> int | None:
        """Return how many new findings a brief leads; None if it gave no list."""
        if brief not in self.reported:
            return None
        new = (finding for finding in self.findings if finding.state == "new")
        return sum(source.brief == brief for finding in new for source in finding.sources[:1])
