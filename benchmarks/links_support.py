"""What the link and import benchmarks share."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Edge = tuple[str, str]


def priced(repo: Path, paths: Iterable[str]) -> Any:
    """Return the JSON of `reviewbot links` at HEAD."""
    command = [sys.executable, "-m", "reviewbot", "links", "--repo", str(repo), "--format", "json"]
    return json.loads(subprocess.check_output([*command, "--", *paths]))


def edges(report: Any) -> set[Edge]:
    files = report["targets"]
    return {(f["path"], link["path"]) for f in files for link in f["links"] if link["path"]}


def compare(what: str, ours: set[Edge], theirs: set[Edge], peer: str) -> None:
    both = len(ours & theirs)
    print(f"{what}: reviewbot {len(ours)}, {peer} {len(theirs)}, both {both}")
    if ours and theirs:
        print(f"  precision {both / len(ours):.2%}, recall {both / len(theirs):.2%}")
    for name, only in (("reviewbot", ours - theirs), (peer, theirs - ours)):
        for source, target in sorted(only):
            print(f"  only {name}: {source} -> {target}")
