"""Running the Action against the fake GitHub, as a runner would."""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from reviewbot.action.main import main
from tests.support.github import TOKEN
from tests.support.github_api import REPOSITORY

ROOT = Path(__file__).parents[2]


@dataclass
class StepResult:
    exit_code: int
    log: str
    outputs: dict
    summary: str

    @property
    def warnings(self):
        return re.findall(r"^::warning title=reviewbot::(.*)", self.log, re.MULTILINE)

    @property
    def errors(self):
        return re.findall(r"^::error title=reviewbot::(.*)", self.log, re.MULTILINE)


class Runner:
    """A job's machine. Its workspace is empty until `checkout`."""

    def __init__(self, github, folder):
        self.github = github
        self.workspace, self.temp = folder / "workspace", folder / "temp"
        self.workspace.mkdir(parents=True)
        self.temp.mkdir()

    def checkout(self, branch="topic"):
        """At depth 1, and with no credential left behind."""
        return self.github.repo.clone(self.workspace, "--depth=1", f"--branch={branch}")

    def run(self, event, name="pull_request", *, env=None, process=False, **inputs):
        """Run the Action with inputs such as `comment_key="web"`, in this process by default."""
        variables = self.variables(event, name, inputs) | (env or {})
        code, log = (self.spawn if process else self._call)(os.environ | variables)
        return read_result(code, log, variables)

    def plan_of(self, step):
        assert step.exit_code in (0, 1), step.log
        return json.loads((self.workspace / step.outputs["plan-file"]).read_text())

    def variables(self, event, name, inputs):
        files = Path(tempfile.mkdtemp(dir=self.temp))
        (files / "event").write_text(json.dumps(event))
        (files / "output").touch()
        (files / "summary").touch()
        given = {"github_token": TOKEN} | inputs
        return {f"INPUT_{key.upper()}": str(value) for key, value in given.items()} | {
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(files / "event"),
            "GITHUB_OUTPUT": str(files / "output"),
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_RUN_ID": "100",
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_STEP_SUMMARY": str(files / "summary"),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(self.temp),
        }

    def spawn(self, env):
        command = [sys.executable, "-I", ROOT / "entrypoint.py"]
        done = subprocess.run(command, cwd=self.workspace, env=env, capture_output=True, timeout=60)
        return done.returncode, (done.stdout + done.stderr).decode()

    def _call(self, env):
        log = io.TextIOWrapper(io.BytesIO(), write_through=True)
        with (
            mock.patch.dict(os.environ, env),
            contextlib.chdir(self.workspace),
            contextlib.redirect_stdout(log),
        ):
            return main(), log.buffer.getvalue().decode()


def read_result(code, log, variables):
    lines, outputs = iter(Path(variables["GITHUB_OUTPUT"]).read_bytes().decode().split("\n")), {}
    for line in filter(None, lines):
        name, sign, value = re.split("(=|<<)", line, maxsplit=1)
        outputs[name] = value if sign == "=" else "\n".join(iter(lines.__next__, value))
    return StepResult(code, log, outputs, Path(variables["GITHUB_STEP_SUMMARY"]).read_text())
