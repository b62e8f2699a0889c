"""Runs an agent by its documented command, against the scripted model."""

import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.real.agents.clis import AGENTS
from tests.real.agents.server import Model
from tests.real.agents.wire import Reply
from tests.support.agent_change import lines_in

ROOT = Path(__file__).parents[3]
_RUN = "reviewbot run -- "
_FINDING = {"path": "whole.py", "line": 2, "severity": "high", "title": "The rate is wrong"}
_REPORT = {"brief": "shared", "findings": [_FINDING], "stop_reason": "sufficiency"}
CLOSING = Reply(f"One fault.\n\n```reviewbot-report\n{json.dumps(_REPORT)}\n```")


def documented(name):
    """Return the words of an agent's line in the manual."""
    lines = (ROOT / "docs/agents.md").read_text().splitlines()
    [line] = [line for line in lines if line.startswith(_RUN) and f"{name.split('-')[0]} " in line]
    return shlex.split(line)


@dataclass
class Run:
    name: str
    model: Model
    home: Path
    done: subprocess.CompletedProcess

    def records(self):
        """Return the files of each kind of record that the agent left."""
        printed = self.home / "stdout.jsonl"
        printed.write_bytes(self.done.stdout)
        found = {"stream": [printed]}
        if pattern := AGENTS[self.name].sessions:
            found["session"] = sorted(self.home.glob(pattern))
        return found

    def lines_sent(self):
        """Return the change's lines in the requests that the model answered."""
        answered = [r.body for r in self.model.requests if r.usage and r.scripted]
        return lines_in(json.dumps(answered).replace("\\n", " ").replace("\\t", " "))

    def billed(self):
        """Return the tokens of the model's replies, less asides, as audit.json has them."""
        usages = [r.usage for r in self.model.requests if r.usage and r.scripted]
        return {
            "input": sum(usage.new for usage in usages),
            "cache_read": sum(usage.cached for usage in usages),
            "cache_write": 0,
            "output": sum(usage.output for usage in usages),
        }


def run_agent(name, command, model, folder, parts, prompt=""):
    """Run a command in `folder` with nothing of this machine's environment."""
    home = folder.parent / "home"
    home.mkdir()
    path = [parts / "agents/bin", "/usr/bin", "/bin"]
    environment = {"HOME": str(home), "TMPDIR": str(home), "PATH": ":".join(map(str, path))}
    if command[0] == "reviewbot":
        command = [sys.executable, "-m", *command]
        environment["PYTHONPATH"] = str(ROOT)
    with model:
        environment |= AGENTS[name].connect(home, model.url)
        AGENTS[name].trust(home, folder)
        done = subprocess.run(
            command,
            input=prompt.encode(),
            cwd=folder,
            env=environment,
            capture_output=True,
            timeout=300,
            check=False,
        )
    assert not model.script and not model.delegated, done.stderr.decode()
    return Run(name, model, home, done)


def read_in_every_way(name, repo, parts, more=(), ending=()):
    """Have an agent read SMALL's files, each in its own way, and then make the `more` calls."""
    agent, folder = AGENTS[name], repo.path
    replies = [
        [agent.read(f"{folder}/whole.py"), agent.read(f"{folder}/ranged.py", 4, 9)],
        [agent.shell("head -n 6 shell.py")],
        [agent.shell("git diff main -- edited.py")],
        [agent.shell("cat failed.py absent.py"), agent.read(f"{folder}/absent.py")],
        [agent.shell("touch written.txt")],
        [agent.search("lookup_rate", "searched.py")],
        *more,
    ]
    script = [*(Reply(calls=calls) for calls in replies), *agent.delegate(), *ending]
    delegated = []
    if agent.delegate():
        delegated = [Reply(calls=[agent.read(f"{folder}/delegated.py")]), agent.hand_back()]
    command = [*documented(name)[len(_RUN.split()) :], *agent.allowances]
    return run_agent(name, command, Model(script, delegated), folder, parts, "Review the change.")
