"""A scripted agent in Claude Code's stream format: `agent.py HABIT [BRIEF]`."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

habit = sys.argv[1]
brief = Path(sys.argv[2]).read_text() if sys.argv[2:] else sys.stdin.read()
name = re.search(r"(?m)^Brief: (\S+)", brief)[1]
USAGE = {"input_tokens": 90_000, "output_tokens": 40}


def say(**event):
    print(json.dumps(event | {"session_id": name}), flush=True)


def reply(key, block):
    message = {"id": key, "role": "assistant", "model": "claude-sonnet-4-5", "usage": USAGE}
    say(type="assistant", message=message | {"content": [block]})


if habit == f"fails-{name}" or habit == "fails":
    sys.exit("401")
if habit == "hangs":
    child = subprocess.Popen(["sleep", "100"])
    Path(os.environ["PIDS"], f"{os.getpid()}-{child.pid}").touch()
    time.sleep(100)
if habit == "tells":
    print(json.dumps({"env": sorted(os.environ), "cwd": str(Path.cwd()), "words": sys.argv[3:]}))
    sys.exit()
if habit == "stops":
    brief = brief.partition("### `second.py`")[0]
if habit == "skims":
    brief = re.split(r"(?m)^(?=### `second.py`)", brief)[0 if "### `first.py`" in brief else 1]

say(type="system", subtype="init", cwd=str(Path.cwd()), model="claude-sonnet-4-5", tools=[])
if sys.argv[2:]:
    reply("a", {"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": sys.argv[2]}})
    page = "".join(f"{n}\t{line}\n" for n, line in enumerate(brief.split("\n"), 1))
    result = {"type": "tool_result", "tool_use_id": "t", "content": page}
    say(type="user", message={"role": "user", "content": [result]})
findings = [
    {"path": path, "line": int(line), "quote": quote, "severity": "high"}
    | {"title": f"eval in {path}", "body": "It runs what the user sends."}
    for path, rows in re.findall(r"(?s)### `(\S+)`.*?````\n(.*?)````", brief)
    for line, quote in re.findall(r"(?m)^(\d+)\+(.*eval.*)", rows)
]
report = {"brief": name, "opened": [], "stop_reason": "sufficiency", "findings": findings}
answer = f"```reviewbot-report\n{json.dumps(report)}\n```"
reply("b", {"type": "text", "text": answer})
say(type="result", subtype="success", result=answer, num_turns=2, total_cost_usd=0.25)
