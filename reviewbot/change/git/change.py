"""A change, read from the store."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from reviewbot.change.git import commits
from reviewbot.change.git.diff import diff_trees
from reviewbot.change.git.earlier import earlier_change
from reviewbot.change.git.kept_work import keep_work
from reviewbot.change.git.process import GitError
from reviewbot.change.git.store import Store
from reviewbot.change.git.tree import GitTree
from reviewbot.change.git.worktree import commit_staged, commit_worktree, empty_commit, is_dirty
from reviewbot.model.change import Change, Trees
from reviewbot.model.tree import Tree
from reviewbot.util.errors import UserError


class Revisions(Struct, frozen=True):
    base: str | None = None  # None for the default branch
    head: str = "HEAD"
    since: str | None = None
    base_branch: str | None = None  # whose tip is fetched; `base` stands in for it
    worktree: bool = False  # the head is the files as they stand
    output: Path | None = None  # our own folder, which is no part of the work
    staged: bool = False  # the head is the index, and the base is HEAD unless one is named
    kept_work: Path | None = None  # the folder that holds earlier runs' uncommitted work
    keeps_work: bool = False  # this work is added to it, which takes the run's lock

    @property
    def is_uncommitted(self) -> bool:
        return self.worktree or self.staged


def read_change(store: Store, revisions: Revisions, tip_tree: Tree | None = None) -> Change:
    """Return the change between the revisions.

    `tip_tree` stands in for the base's, to try an old change under today's settings.
    """
    if revisions.is_uncommitted:
        revisions = _under_uncommitted_work(store, revisions)
    tip, notes = _base_tip(store, revisions)
    head = commits.require_commit(store, revisions.head, "head")
    base = commits.merge_base(store, tip, head)
    if base == head and revisions.base_branch and revisions.base:
        # The pull request has been merged since the event, which still names its old base.
        base = commits.merge_base(
            store, commits.require_commit(store, revisions.base, "base"), head
        )
    if base is None:
        raise UserError(f"{tip[:7]} and {head[:7]} share no history; name another base")
    commits.fetch_trees(store, [tip, base, head])
    if revisions.is_uncommitted:
        commit_work = commit_staged if revisions.staged else commit_worktree
        work = commit_work(store, head, revisions.output)
        head = work.commit
        notes += work.notes
        if revisions.kept_work and revisions.keeps_work:
            keep_work(store, head, revisions.kept_work)
    tree_of = {commit: GitTree(store, commit) for commit in (base, head, tip)}
    trees = Trees(tree_of[base], tree_of[head], tip_tree or tree_of[tip])
    with ThreadPoolExecutor(2) as pool:  # every plan lists these trees, so do it during the diff
        pool.submit(trees.base_tip.paths)
        pool.submit(trees.head.paths)
        files, diff_notes = diff_trees(store, base, head)
    change = Change(
        files,
        trees,
        base=base,
        head=head,
        base_tip=tip,
        repository_url=store.web_url,
        notes=(*notes, *diff_notes),
    )
    change = replace(
        change, as_of=cache(partial(earlier_change, store, change, revisions.kept_work))
    )
    if revisions.since:
        return _with_since(change, store, revisions.since, base, head)
    return change


def _under_uncommitted_work(store: Store, revisions: Revisions) -> Revisions:
    """Return the revisions that the work starts from, even before the first commit."""
    if revisions.staged and revisions.base is None:
        revisions = replace(revisions, base="HEAD")
    if commits.find_commit(store, "HEAD"):
        return revisions
    nothing = empty_commit(store)
    if revisions.base in (None, "HEAD"):
        revisions = replace(revisions, base=nothing)
    return replace(revisions, head=nothing)


def _with_since(change: Change, store: Store, ref: str, base: str, head: str) -> Change:
    """Return the change with what it held at `ref`, or with a note on why that is not known."""
    since = commits.find_commit(store, ref)
    if since is None:
        why = "is not a commit that can be found"
    elif commits.merge_base(store, since, head) != since:
        why = "is not an ancestor of the head, as after a rebase or a force-push"
    else:
        base_then = commits.merge_base(store, since, base) or since
        commits.fetch_trees(store, [base_then, since])
        at_since, _ = diff_trees(store, base_then, since)
        return replace(change, since=since, at_since=at_since)
    return replace(change, notes=(f"This is the whole change: `{ref}` {why}.", *change.notes))


def has_work_left_out(store: Store, revisions: Revisions) -> bool:
    if revisions.is_uncommitted or revisions.head != "HEAD" or not store.repository:
        return False
    return is_dirty(store.repository, revisions.output)


def _base_tip(store: Store, revisions: Revisions) -> tuple[str, list[str]]:
    branch, base = revisions.base_branch, revisions.base
    if not branch or not commits.is_branch_name(branch):
        if base:
            return commits.require_commit(store, base, "base"), []
        return commits.default_branch(store), []
    try:
        return commits.fetch_commits(store, f"refs/heads/{branch}", [revisions.head]), []
    except GitError:
        for ref in filter(None, (f"refs/remotes/origin/{branch}", f"refs/heads/{branch}", base)):
            if known := commits.find_commit(store, ref):
                return known, [f"`{branch}` could not be fetched; its last known commit was used."]
        raise
