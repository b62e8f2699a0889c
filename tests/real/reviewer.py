"""Stands in for claude-code-action under act: reads the prompt's brief and leaves a record."""

import json
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))

from tests.audit.records import claude, read

brief = Path(os.environ["PROMPT"].split()[1])
skipped = brief.stem == os.environ.get("SKIPPED_BRIEF")
calls = [] if skipped else [read(str(brief), brief.read_text())]
record = Path(os.environ["RUNNER_TEMP"], "claude-execution-output.json")
record.write_text(json.dumps(claude(*calls, total_cost_usd=0.25)))
with Path(os.environ["GITHUB_OUTPUT"]).open("a") as outputs:
    outputs.write(f"execution_file={record}\n")
