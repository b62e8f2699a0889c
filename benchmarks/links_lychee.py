"""Compare local link targets, and broken links, with lychee's.

Usage: python benchmarks/links_lychee.py REPO FOLDER [SITE_ROOT]

REPO is a clean checkout. SITE_ROOT is what a leading slash stands for, which lychee must be told.
"""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from links_support import Edge, compare, edges, priced


def lychee(repo: Path, files: list[str], site_root: str) -> tuple[set[Edge], set[Edge]]:
    """Return the targets that it finds, and the links that it calls broken."""
    command = ["lychee", "--offline", "--no-progress", "--verbose", "--format", "json"]
    command += ["--include-fragments", "--root-dir", str(repo / site_root)]
    command += ["--fallback-extensions", "md", "--index-files", "index.md,README.md,."]
    done = subprocess.run([*command, *files], cwd=repo, capture_output=True, check=False)
    answer = json.loads(done.stdout)
    found, broken = set(), set()
    for outcome in ("success_map", "error_map"):
        for source, links in answer[outcome].items():
            for link in links:
                url = urlsplit(link["url"])
                path = Path(unquote(url.path))
                if outcome == "success_map" or "fragment" in link["status"]["text"]:
                    found.add((source, _opened(path).relative_to(repo).as_posix()))
                if outcome == "error_map":
                    broken.add((source, f"#{unquote(url.fragment)}" if url.fragment else path.name))
    return found, broken


def _opened(path: Path) -> Path:
    """lychee reports a link as written, not the file that its options led it to."""
    choices = (
        path,
        Path(f"{path}.md"),
        path.with_suffix(".md"),
        path / "index.md",
        path / "README.md",
    )
    return next(filter(Path.is_file, choices), path)


def _ending(target: str) -> str:
    path, _, anchor = unquote(target).partition("#")
    return f"#{anchor}" if anchor else Path(path).name


def main(folder: str, pages: str, site_root: str = ".") -> None:
    repo = Path(folder).resolve()
    report = priced(repo, [f"{pages}/**/*.md"])
    files = report["targets"]
    found, broken = lychee(repo, [file["path"] for file in files], site_root)
    print(f"{len(files)} files")
    compare("targets", edges(report), found, "lychee")
    ours = {
        (file["path"], _ending(link["target"])) for file in files for link in file["unresolved"]
    }
    compare("broken links", ours, broken, "lychee")


if __name__ == "__main__":
    main(*sys.argv[1:])
