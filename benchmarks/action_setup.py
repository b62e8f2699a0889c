"""Time the Action's set-up: cold, and for a second step in the job. It downloads from PyPI.

Runs action.yml's own script on an event with nothing to plan, so only the set-up and the start of
Python are timed. Usage: python benchmarks/action_setup.py [RUNS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][0]["run"]


def seconds_for_a_step(job: Path) -> float:
    env = os.environ | {
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_API_URL": "http://127.0.0.1:9",
        "GITHUB_EVENT_NAME": "push",
        "GITHUB_REPOSITORY": "acme/widgets",
        "GITHUB_SERVER_URL": "http://127.0.0.1:9",
        "GITHUB_WORKSPACE": str(job / "workspace"),
        "PIP_NO_CACHE_DIR": "1",
        "RUNNER_TEMP": str(job),
    }
    started = time.perf_counter()
    subprocess.run(["bash", "-e", "-c", SCRIPT], env=env, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    jobs = []
    for _ in range(int(sys.argv[1]) if sys.argv[1:] else 5):
        with tempfile.TemporaryDirectory() as job:
            jobs.append([seconds_for_a_step(Path(job)) for _ in range(2)])
    for name, times in zip(("cold", "second step"), zip(*jobs, strict=True), strict=True):
        print(f"{name}: {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})")


if __name__ == "__main__":
    main()
