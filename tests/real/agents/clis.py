"""How each agent is pointed at the scripted model, and what its tools are called.

The documented commands give some agents no shell. Here they are also allowed `cat`, `head`
and `git diff`, so that a shell's output is tested for all.
"""

import json
import re

from tests.real.agents.server import DELEGATED
from tests.real.agents.wire import Call, Reply

KEY = "made-up-key"


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def _call(tool, **arguments):
    return Call(tool, {key: value for key, value in arguments.items() if value is not None})


class Agent:
    sessions = None  # a pattern for its session files, under its home
    allowances = ()  # options for a shell and sub-agents, where settings cannot give them

    def connect(self, home, url):
        """Write the user's settings, and return the environment."""
        raise NotImplementedError

    def trust(self, home, folder):
        """Mark the checkout as trusted, as a user who works in it has."""

    def delegate(self):
        """Return the replies that start a sub-agent and wait for it."""
        return []

    def hand_back(self):
        """Return a sub-agent's last reply."""
        return Reply("I have read it.")


class Claude(Agent):
    sessions = ".claude/projects/**/*.jsonl"
    allowances = ("--tools", "Read,Grep,Glob,Bash,Agent")

    def connect(self, home, url):
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_MODEL": "claude-sonnet-4-5",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def shell(self, command):
        return _call("Bash", command=command)

    def read(self, path, first=None, last=None):
        return _call("Read", file_path=path, offset=first, limit=last and last - first + 1)

    def search(self, pattern, path):
        return _call("Grep", pattern=pattern, path=path, output_mode="content")

    def delegate(self):
        call = _call("Agent", description="Read", prompt=DELEGATED, run_in_background=False)
        return [Reply(calls=[call])]


class Codex(Agent):
    sessions = ".codex/sessions/**/*.jsonl"
    model = "gpt-5.5"

    def connect(self, home, url):
        provider = f'name = "scripted", base_url = "{url}/v1", env_key = "MODEL_KEY"'
        config = f'model = "{self.model}"\nmodel_provider = "scripted"\n'
        _write(home / ".codex/config.toml", f"{config}model_providers.scripted = {{{provider}}}\n")
        return {"MODEL_KEY": KEY}

    def trust(self, home, folder):
        with (home / ".codex/config.toml").open("a") as config:
            config.write(f'projects."{folder}".trust_level = "trusted"\n')

    def shell(self, command):
        return _call("exec_command", cmd=command)

    def read(self, path, first=None, last=None):
        return self.shell(f"nl -ba {path} | sed -n '{first or 1},{last or '$'}p'")

    def search(self, pattern, path):
        return self.shell(f"rg -n {pattern} {path}")

    def delegate(self):
        def wait(request):
            agent = re.search(r'"agent_id":"([\w-]+)"', request["input"][-1]["output"])[1]
            return Reply(calls=[Call("wait_agent", {"targets": [agent]}, "multi_agent_v1")])

        return [Reply(calls=[Call("spawn_agent", {"message": DELEGATED}, "multi_agent_v1")]), wait]


class CodexInCodeMode(Codex):
    """Its model writes scripts that call the tools, and sees only what they print."""

    model = "gpt-6-sol"

    def shell(self, command):
        # Models print the output, or the whole result, which is JSON.
        shown = ".output" if command.startswith("cat") else ""
        return Call(
            "exec", f"text((await tools.exec_command({json.dumps({'cmd': command})})){shown})"
        )

    def delegate(self):
        return []


class Gemini(Agent):
    sessions = ".gemini/tmp/*/chats/**/*.jsonl"

    def connect(self, home, url):
        settings = {
            "security": {
                "auth": {"selectedType": "gemini-api-key"},
                "folderTrust": {"enabled": "${REQUIRE_TRUST:-true}"},
            },
            "privacy": {"usageStatisticsEnabled": False},
        }
        _write(home / ".gemini/settings.json", settings)
        rule = 'toolName = "run_shell_command"\ncommandPrefix = ["cat", "head", "git diff"]\n'
        _write(
            home / ".gemini/policies/read.toml", f'[[rule]]\n{rule}decision = "allow"\npriority = 1'
        )
        return {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_MODEL": "gemini-2.5-pro",
        }

    def trust(self, home, folder):
        _write(home / ".gemini/trustedFolders.json", {str(folder): "TRUST_FOLDER"})

    def shell(self, command):
        return _call("run_shell_command", command=command)

    def read(self, path, first=None, last=None):
        return _call("read_file", file_path=path, start_line=first, end_line=last)

    def search(self, pattern, path):
        return _call("grep_search", pattern=pattern, include_pattern=path)

    def delegate(self):
        return [Reply(calls=[_call("invoke_agent", agent_name="generalist", prompt=DELEGATED)])]

    def hand_back(self):
        return Reply(calls=[_call("complete_task", result={"response": "I have read it."})])


class Copilot(Agent):
    sessions = ".copilot/session-state/*/events.jsonl"

    def connect(self, home, url):
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "1000000",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_OFFLINE": "true",
        }

    def shell(self, command):
        return _call("bash", command=command, description="Read")

    def read(self, path, first=None, last=None):
        return _call("view", path=path, view_range=first and [first, last])

    def search(self, pattern, path):
        return _call("grep", pattern=pattern, paths=path, output_mode="content")

    def delegate(self):
        named = {"name": "reader", "description": "Read", "agent_type": "general-purpose"}
        return [Reply(calls=[_call("task", prompt=DELEGATED, mode="sync", **named)])]


class OpenCode(Agent):
    def connect(self, home, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
            "models": {"gpt-4.1": {"cost": {"input": 2, "cache_read": 0.5, "output": 8}}},
        }
        allowed = {
            "permission": {"bash": dict.fromkeys(("cat *", "head *", "git diff *"), "allow")}
        }
        config = {"model": "scripted/gpt-4.1", "provider": {"scripted": provider}}
        _write(home / ".config/opencode/opencode.json", config | {"agent": {"build": allowed}})
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}

    def shell(self, command):
        return _call("bash", command=command, description="Read")

    def read(self, path, first=None, last=None):
        return _call("read", filePath=path, offset=first, limit=last and last - first + 1)

    def search(self, pattern, path):
        return _call("grep", pattern=pattern, include=path)


class Qwen(Agent):
    sessions = ".qwen/projects/**/*.jsonl"
    allowances = (
        "--allowed-tools",
        "run_shell_command(cat),run_shell_command(head),run_shell_command(git diff),agent",
    )

    def connect(self, home, url):
        _write(home / ".qwen/settings.json", {"privacy": {"usageStatisticsEnabled": False}})
        return {
            "OPENAI_BASE_URL": f"{url}/v1",
            "OPENAI_API_KEY": KEY,
            "OPENAI_MODEL": "qwen3-coder-plus",
        }

    def shell(self, command):
        return _call("run_shell_command", command=command)

    def read(self, path, first=None, last=None):
        offset, limit = first and first - 1, last and last - first + 1
        return _call("read_file", file_path=path, offset=offset, limit=limit)

    def search(self, pattern, path):
        return _call("grep_search", pattern=pattern, glob=path)

    def delegate(self):
        named = {"description": "Read", "subagent_type": "general-purpose"}
        return [Reply(calls=[_call("agent", prompt=DELEGATED, run_in_background=False, **named)])]


AGENTS = {
    "claude": Claude(),
    "codex": Codex(),
    "codex-code-mode": CodexInCodeMode(),
    "gemini": Gemini(),
    "copilot": Copilot(),
    "opencode": OpenCode(),
    "qwen": Qwen(),
}
