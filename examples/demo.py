"""Plan a sample pull request: `make demo`. Arguments are passed on to `reviewbot plan`.

The sample is built in a temporary repository from this project's own source, so it needs no
network and no history: a change that adds a package, edits the README, bumps a dependency,
breaks a link and commits a secret.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "reviewbot"


def commit(repo: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text, encoding="utf-8")
    git(repo, "add", "--force", "--all")
    git(repo, "commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", "Sample")


def git(repo: Path, *args: str) -> None:
    identity = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid")
    subprocess.run(["git", "-C", repo, *identity, *args], check=True)


def lock_file(version: str) -> str:
    packages = {"": {}, "node_modules/prettier": {"version": version}}
    return json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2)


def build_sample(repo: Path) -> None:
    git(repo, "init", "--quiet", "--initial-branch=main")
    shutil.copytree(
        SOURCE, repo / "reviewbot", ignore=shutil.ignore_patterns("__pycache__", "classify")
    )
    readme = "# Sample\n\nSee the [settings](reviewbot/settings/schema.py).\n"
    commit(repo, {"README.md": readme, "package-lock.json": lock_file("3.3.0")})

    git(repo, "checkout", "--quiet", "-b", "classify")
    added = {
        f"reviewbot/classify/{p.name}": p.read_text("utf-8") for p in SOURCE.glob("classify/*.py")
    }
    commit(
        repo,
        added
        | {
            "README.md": readme + "Files are sorted into [kinds](docs/kinds.md).\n",
            "package-lock.json": lock_file("3.6.2"),
            "docs/kinds.svg": "<svg/>\n",
            ".env": "API_KEY=not-a-real-key\n",
        },
    )


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        build_sample(Path(folder))
        plan = [sys.executable, "-m", "reviewbot", "plan", "--repo", folder, *sys.argv[1:]]
        return subprocess.run(plan, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
