"""The plan. These records are plan.json, field for field; docs/formats.md describes them."""

from typing import ClassVar, Literal

from msgspec import Struct, field

from reviewbot.model.change import Status
from reviewbot.model.context import Fragment, SourceUse
from reviewbot.model.cost import Cost, RunningTotal
from reviewbot.model.findings import Finding
from reviewbot.model.folds import Fold
from reviewbot.model.links import LinkReport
from reviewbot.model.notes import Gate, Note
from reviewbot.model.receipts import Backlog, Tracking
from reviewbot.settings import Settings
from reviewbot.settings.vocabulary import Kind, Risk
from reviewbot.util.errors import UserError, nearest
from reviewbot.util.ranges import Ranges

PLAN_SCHEMA = 1

ExcludedKind = Literal[
    "binary", "generated", "vendored", "data", "lock", "lfs", "submodule", "symlink",
    "unchanged", "ignored", "too_large", "left_out",
]  # fmt: skip
Depth = Literal["outline", "hunks", "definitions", "full"]  # cheapest first
Mode = Literal["shared", "branch"]
Band = Literal["ok", "prefer_delegate", "force_delegate"]


class FileChange(Struct, frozen=True):
    path: str
    old_path: str | None  # set for a rename or a copy
    status: Status
    kind: Kind | ExcludedKind | Literal["secret"]
    counted: bool  # if not, both counts of tokens are 0
    tokens: int  # from a patch, known only for a new or deleted file
    diff_tokens: int
    added: int | None  # None, like `removed`, for a file that is binary or `left_out`
    removed: int | None
    risk: Risk = "logic"
    rank_reason: str = ""
    delegate: bool = False  # over 500 lines or 40 KiB

    @property
    def lines(self) -> int:
        return (self.added or 0) + (self.removed or 0)


class Excerpt(Struct, frozen=True):
    path: str
    depth: Depth
    tokens: int
    lines: int  # changed lines; 0 in an outline
    ranges: Ranges


class Shard(Struct, frozen=True):
    brief: str
    tokens: int
    reading: tuple[Excerpt, ...]


class Reviewer(Struct, frozen=True):
    name: str
    base: int
    budget: int
    active: bool
    coverage: float
    shards: tuple[Shard, ...]
    focus: str = ""
    limit: int = 0  # the budget, or less where the model's window is too small for it
    needs: int = 0  # tokens for all of its hunks as rendered, and for its outlines
    fits: bool = True  # all of its hunks were placed
    shards_needed: int = 0  # an upper bound, where it is more than 32 past `max_shards`


class Passage(Struct, frozen=True):
    """`count` lines of a brief, from line `at`, that hold a file's lines from `start`.

    Removed lines are numbered at the base, and the others at the head.
    """

    at: int
    count: int
    side: Literal["added", "removed", "context", "outline"]  # an outline's `start` is 0
    start: int


class Placement(Struct, frozen=True):
    path: str
    depth: Depth
    passages: tuple[Passage, ...]


class Brief(Struct, frozen=True):
    id: str
    reviewers: tuple[str, ...]
    tokens: int  # of the whole of briefs/ID.md, like `lines` and `sha256`
    budget: int = 0
    lines: int = 0
    sha256: str = ""
    model: str | None = None
    window: int = 0
    load: int = 0  # tokens, corrected for the model's tokenizer
    band: Band = "ok"
    cost_usd: float = 0.0  # the floor
    likely_usd: float = 0.0
    max_turns: int = 0
    max_turns_from: Literal["size", "history"] = "size"
    background: tuple[SourceUse, ...] = ()
    contents: tuple[Placement, ...] = ()
    teams: dict[str, int] = field(default_factory=dict)  # changed lines, by code owner
    max_usd: float | None = None  # its ceiling in a direct review, if its model has a price
    look_up_rounds: int = 0  # the batches of look-ups that a direct review allows
    text: str = ""
    fragments: tuple[Fragment, ...] = ()

    UNSTORED: ClassVar = ("text", "fragments")


class Omission(Struct, frozen=True):
    path: str
    category: Literal["excluded", "over_budget", "withheld", "not_read", "carried", "folded"]
    reason: str
    reviewer: str | None  # whose budget it did not fit; None where no one reads it
    lines: int
    ranges: Ranges  # empty for a file over 5 MB


class Tokenizer(Struct, frozen=True):
    name: str
    exact: bool


class Area(Struct, frozen=True):
    path: str
    files: int
    lines: int
    diff_tokens: int


class Overflow(Struct, frozen=True):
    """What it would take to hand over everything."""

    max_shards: int
    briefs: int
    cost_usd: float
    areas: tuple[Area, ...]  # a proposed split
    likely_usd: float = 0.0


class LeanSaving(Struct, frozen=True):
    """What the lean profile would make of the same change."""

    runs: int
    likely_usd: float


class Plan(Struct, frozen=True):
    schema: int
    base: str | None
    head: str | None
    terms: str | None  # the base branch's tip, which the settings came from
    tokenizer: Tokenizer
    total_tokens: int
    diff_tokens: int
    scale: float
    mode: Mode
    split_advised: bool
    coverage: float
    files: tuple[FileChange, ...]
    reviewers: tuple[Reviewer, ...]
    briefs: tuple[Brief, ...]
    links: LinkReport
    unopened: tuple[Omission, ...]
    basis: Literal["files", "diff"] = "files"
    since: str | None = None
    cost: Cost = Cost()
    lean_saving: LeanSaving | None = None  # only where it would save a third or more
    overflow: Overflow | None = None
    notes: tuple[Note, ...] = ()
    gates: tuple[Gate, ...] = ()
    should_review: bool = True
    repository_url: str | None = None
    pull_request: int | None = None
    author: str = ""
    labels: tuple[str, ...] = ()
    spent: RunningTotal = RunningTotal()  # on the pull request, before this plan
    folds: tuple[Fold, ...] = ()
    tracking: Tracking | None = None  # only with `receipts`
    backlog: Backlog | None = None  # only with `since`
    open_findings: tuple[Finding, ...] = ()  # of earlier pushes, each at its place now
    ended_findings: tuple[Finding, ...] = ()
    first_round_read: float | None = None  # in a follow-up, the share of its plan, if no run failed
    change_digest: str = ""  # of its changed lines, whatever their numbers
    # The settings ride along, so that an audit or a meter in another job needs no checkout.
    settings: Settings = field(default_factory=Settings)
    comment_template: str | None = None

    def brief(self, wanted: str) -> Brief:
        """Return the brief with this id."""
        briefs = {brief.id: brief for brief in self.briefs}
        if not briefs:
            raise UserError(f"the plan has no brief `{wanted}`. It has nothing to review.")
        if wanted not in briefs:
            close = ", ".join(f"`{name}`" for name in nearest(wanted, briefs, 6))
            raise UserError(f"the plan has no brief `{wanted}`. Name one of its briefs: {close}.")
        return briefs[wanted]

    def reading_list(self, brief: str) -> dict[str, Ranges]:
        """Return the changed lines of each file, in the brief's order. An outline has none."""
        planned = {place.path: Ranges() for place in self.brief(brief).contents}
        for reviewer in self.reviewers:
            for shard in reviewer.shards:
                if shard.brief != brief:
                    continue
                for excerpt in shard.reading:
                    planned[excerpt.path] = planned.get(excerpt.path, Ranges()) | excerpt.ranges
        return planned
