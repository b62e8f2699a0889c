"""Timing a whole process."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float  # the peak of the process, or of its largest child


def measure(command: Sequence[str | Path], folder: Path, stdin: bytes = b"") -> Usage:
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
        source.write(stdin)
        source.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, stdin=source, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{command} failed: {errors.read().decode(errors='replace')[-500:]}")
    return Usage(seconds, usage.ru_maxrss / 1000)


def git(repo: Path, *args: str, stdin: bytes = b"") -> bytes:
    command = ["git", "-C", str(repo), *args]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout
