"""Time a generated change of 500 files, and one of 5,000, in a repository of 100,000.

    python benchmarks/scale.py [FOLDER]

Each changed file is about 9 KB of Python or TypeScript with 100 changed lines, so the larger change
is 45 MB and 500,000 lines. Those lines stand together, or are scattered so that the context of the
hunks is the whole file. The repository is built in FOLDER, and used again if it is there.
"""

import random
import sys
import tempfile
from collections.abc import Container, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

from process import git, measure

FILES = 100_000
CHANGES = (500, 5000)
FUNCTIONS, STATEMENTS = 25, 6
EDITS = {"together": range(50), "scattered": [n for n in range(150) if n % 6 in (2, 3)]}
WORDS = (  # noqa: SIM905
    "account batch cache client config event field filter handler index item limit order page "
    "queue record report request result route schema state stream total user value worker"
).split()
FLOOR = Path(__file__).resolve().with_name("floor.py")


def path_of(number: int) -> str:
    return f"area{number % 50}/part{number % 2000}/unit{number}.{'py' if number % 2 else 'ts'}"


def name(rng: random.Random) -> str:
    return "_".join(rng.sample(WORDS, 2))


def source(number: int, functions: int, edited: Container[int] = ()) -> bytes:
    rng, is_python = random.Random(number), number % 2
    other = path_of((number + 5000) % FILES).rpartition(".")[0]
    lines = [f"import {other.replace('/', '.')}" if is_python else f"import '../../{other}'"]
    for function in range(functions):
        head = f"{name(rng)}_{rng.randrange(FILES)}({name(rng)})"
        lines.append(f"def {head}:" if is_python else f"export function {head} {{")
        for place in range(STATEMENTS):
            limit = rng.randrange(999) + (function * STATEMENTS + place in edited)
            lines.append(f"    {name(rng)} = {name(rng)}({name(rng)}, {limit})")
        lines += [""] if is_python else ["}", ""]
    return "\n".join(lines).encode()


def commit(branch: str, files: Iterator[tuple[int, bytes]]) -> Iterator[bytes]:
    yield f"commit refs/heads/{branch}\ncommitter b <b@example.invalid> 1 +0000\ndata 0\n".encode()
    yield b"" if branch == "main" else b"from refs/heads/main\n"
    for number, data in files:
        yield f"M 100644 inline {path_of(number)}\ndata {len(data)}\n".encode() + data + b"\n"


def build(repo: Path) -> None:
    repo.mkdir(parents=True)
    git(repo, "init", "--quiet", "--bare")
    base = ((n, source(n, FUNCTIONS if n < max(CHANGES) else 2)) for n in range(FILES))
    stream = [*commit("main", base)]
    for shape, size in product(EDITS, CHANGES):
        files = ((n, source(n, FUNCTIONS, EDITS[shape])) for n in range(size))
        stream += commit(f"{shape}-{size}", files)
    git(repo, "fast-import", "--quiet", stdin=b"".join(stream))


def report(repo: Path, shape: str, out: Path) -> None:
    print(f"{shape:<12} {'files':>6} {'seconds':>8} {'peak MB':>8}")
    for tool in ("floor", "plan", "plan --out"):
        usages = []
        for size in CHANGES:
            head = f"{shape}-{size}"
            command: list[str | Path] = ["reviewbot", "plan", "--base", "main", "--head", head]
            command += ["--out", out] if tool == "plan --out" else []
            floor: list[str | Path] = [sys.executable, FLOOR, ".", "main", head]
            usages.append(usage := measure(floor if tool == "floor" else command, repo))
            print(f"{tool:<12} {size:>6} {usage.seconds:>8.1f} {usage.megabytes:>8.0f}", flush=True)
        small, large = usages
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        print(f"{'':<12} {'ratio':>6} {time:>8.1f} {memory:>8.1f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve() / "scale.git"
        if not repo.exists():
            # In a process of its own: a child starts with its parent's peak memory on record.
            with ProcessPoolExecutor(1) as builder:
                builder.submit(build, repo).result()
        for shape in EDITS:
            report(repo, shape, Path(scratch, "out"))


if __name__ == "__main__":
    main()
