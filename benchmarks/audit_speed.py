"""Time `reviewbot audit` on synthetic records of 100 MB.

Run it from the repository's root: python -m benchmarks.audit_speed
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.process import measure
from tests.audit.records import Review, bash, claude, codex, json_lines
from tests.support.repo import Repo, assignments

RECORD_BYTES = 100_000_000
CONFIG = "isolation: shared\nreviewers: {code-quality-reviewer: {base: 200000}}\n"


def repeated(make, calls):
    """Return a record that makes these calls over and over."""
    each = len(json_lines(make(*calls * 2))) - len(json_lines(make(*calls)))
    return make(*calls * (RECORD_BYTES // each + 1))


def records(review):
    paths = list(review.files)
    reads = [review.read(path) for path in paths]
    yield "execution file, reads of files", json.dumps(repeated(claude, reads), indent=2)
    yield "stream, one-line reads", json_lines(repeated(claude, [review.read(paths[0], last=1)]))
    yield "stream, reads of the brief", json_lines(repeated(claude, [review.read_brief()]))
    diff = bash("git diff main", review.repo.git("diff", "main", "topic"))
    yield "stream, diffs", json_lines(repeated(claude, [diff]))
    commands = [(f"bash -lc \"sed -n '1,200p' {path}\"", review.files[path]) for path in paths]
    yield "Codex, commands", json_lines(repeated(codex, commands))


def main():
    with tempfile.TemporaryDirectory() as folder:
        files = {f"src/module_{n}.py": assignments(200, f"some_value_{n}") for n in range(50)}
        review = Review(Repo(Path(folder, "repo")), Path(folder, "out"), {}, files, CONFIG)
        print("| Record | MB | Seconds |\n|---|--:|--:|")
        for name, text in records(review):
            arguments = ["audit", "--plan", review.plan_path, review.save(text, "record.json")]
            usage = measure([sys.executable, "-m", "reviewbot", *arguments], Path.cwd())
            print(f"| {name} | {len(text) / 1e6:.0f} | {usage.seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
