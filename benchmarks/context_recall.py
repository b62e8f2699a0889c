"""Does the background show the code that the author still had to change?

Each case is a real commit that modified 2 to 6 source files and at most 300 lines of them. Only
its largest non-test file is replayed. Another of its files is found if 8,000 tokens of similar
code and structure show a line that the commit edited there. Recall is the mean share found.
The baseline is BM25 over windows of 30 lines, with the diff as the query: see context_bm25.py.

    python benchmarks/context_recall.py REPO... [--cases 40] [--skip 0] [--shallow] [--bm25]
    python benchmarks/context_recall.py REPO... --skip 40 --cases 120 --fit
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean, median

from context_bm25 import Window, best_windows

from reviewbot.change.classify.change import judge_files
from reviewbot.change.git.change import Revisions
from reviewbot.inputs.request import Inputs, Request, open_inputs
from reviewbot.model.context import BackgroundSource, Fragment
from reviewbot.plan.background.allowance import scaled
from reviewbot.plan.background.part import Part
from reviewbot.plan.background.selection import Background
from reviewbot.util.ranges import Spans, intersect, merge

SOURCE = re.compile(r"\.(py|go|[tj]sx?|mjs|rs|java|c|h|cc|cpp|rb|cs|php|kt)$")
TEST = re.compile(r"(^|/)(tests?|__tests__|testing|playground)/|_test\.|\.(spec|test)\.|(^|/)test_")
ALLOWED: dict[BackgroundSource, int] = {"similar": 8_000, "structure": 3_000}


@dataclass(frozen=True)
class Case:
    commit: str
    shown: str
    edited: dict[str, Spans]  # the other files, by their lines before the commit


def git(repo: Path, *args: str) -> str:
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid")
    done = subprocess.run(["git", "-C", repo, *identity, *args], capture_output=True, check=True)
    return done.stdout.decode(errors="surrogateescape")


def cases(repo: Path) -> Iterator[Case]:
    for commit in git(repo, "rev-list", "--no-merges", "--min-parents=1", "HEAD").split():
        diff = ("diff", "--no-renames", "--diff-filter=M", f"{commit}^", commit)
        rows = (row.split("\t", 2) for row in git(repo, *diff, "--numstat", "-z").split("\0")[:-1])
        sizes = {path: int(a) + int(r) for a, r, path in rows if SOURCE.search(path) and a != "-"}
        main = [path for path in sizes if not TEST.search(path)]
        if main and 2 <= len(sizes) <= 6 and sum(sizes.values()) <= 300:
            shown = max(main, key=sizes.__getitem__)
            others = (path for path in sizes if path != shown)
            yield Case(
                commit, shown, {p: old_lines(git(repo, *diff, "-U0", "--", p)) for p in others}
            )


def old_lines(patch: str) -> Spans:
    """An insertion counts as the lines on either side of it."""
    hunks = re.findall(r"^@@ -(\d+)(?:,(\d+))? ", patch, re.MULTILINE)
    return merge((int(at), int(at) + (int(count or 1) or 2) - 1) for at, count in hunks)


@contextmanager
def replayed(repo: Path, case: Case, shallow: bool = False) -> Iterator[Inputs]:
    """Make a commit of the shown file's change alone, in a clone that borrows the objects."""
    with tempfile.TemporaryDirectory() as name:
        clone = Path(name)
        git(clone, "clone", "-q", "--shared", "--no-checkout", str(repo.resolve()), ".")
        parent = git(clone, "rev-parse", f"{case.commit}^").strip()
        git(clone, "read-tree", parent)
        mode, _, blob = git(clone, "ls-tree", case.commit, "--", case.shown).split()[:3]
        git(clone, "update-index", "--cacheinfo", mode, blob, case.shown)
        tree = git(clone, "write-tree", "--missing-ok").strip()
        head = git(clone, "commit-tree", "-p", parent, "-m", "change", tree).strip()
        if shallow:
            (clone / ".git/shallow").write_text(f"{parent}\n")
        with open_inputs(Request(clone, Revisions(parent, head))) as inputs:
            yield inputs


def recalls(inputs: Inputs, case: Case) -> tuple[float, float, int]:
    """Return recall with the budget filled, then as in a brief, and what the brief spends on it."""
    verdicts = judge_files(inputs.change, inputs.settings)
    background = Background(inputs.change, verdicts, inputs.settings, inputs.counter)
    part = Part.whole(inputs.change, inputs.settings.context, inputs.counter)
    filled = background.fill(part, scaled(ALLOWED, 8_000))
    briefed = background.select(part, ALLOWED)
    return share_found(filled.fragments, case), share_found(briefed.fragments, case), briefed.tokens


def bm25_recall(repo: Path, case: Case) -> float:
    with replayed(repo, case) as inputs:
        assert inputs.change.trees is not None
        head = inputs.change.trees.head
        files = head.read(p for p in head.paths() if SOURCE.search(p) and p != case.shown)
        query = git(repo, "diff", f"{case.commit}^", case.commit, "--", case.shown)
        return share_found(best_windows(files, query, 8_000, inputs.counter.count), case)


def share_found(shown: Iterable[Fragment | Window], case: Case) -> float:
    hits = (f for f in shown if intersect(((f.start, f.end),), case.edited.get(f.path, ())))
    return len({fragment.path for fragment in hits}) / len(case.edited)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("repos", nargs="+", type=Path)
    parser.add_argument("--cases", type=int, default=40, help="how many of each repository")
    parser.add_argument("--skip", type=int, default=0, help="how many newer ones to pass over")
    parser.add_argument("--shallow", action="store_true", help="hide the history before the base")
    parser.add_argument("--bm25", action="store_true", help="measure the baseline instead")
    parser.add_argument("--fit", action="store_true", help="print weights; needs scikit-learn")
    args = parser.parse_args()
    chosen = {repo: islice(cases(repo), args.skip, args.skip + args.cases) for repo in args.repos}
    if args.fit:
        from context_fit import fit

        fit((replayed(repo, case), case.edited) for repo in chosen for case in chosen[repo])
        return
    for repo, its_cases in chosen.items():
        if args.bm25:
            shares = [bm25_recall(repo, case) for case in its_cases]
            print(f"{repo}, {len(shares)} cases: {fmean(shares):.3f} by BM25", flush=True)
            continue
        rows = []
        for case in its_cases:
            with replayed(repo, case, args.shallow) as inputs:
                rows.append(recalls(inputs, case))
        filled, briefed, tokens = zip(*rows, strict=True)
        print(
            f"{repo}, {len(rows)} cases: {fmean(filled):.3f} with 8,000 tokens filled; "
            f"{fmean(briefed):.3f} as in a brief, at a median of {median(tokens):,.0f} tokens",
            flush=True,
        )


if __name__ == "__main__":
    main()
