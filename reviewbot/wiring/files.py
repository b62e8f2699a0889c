"""Reading and writing the files that users name."""

import json
import sys
from pathlib import Path
from typing import Any

from reviewbot.model.errors import UserError
from reviewbot.model.limits import MAX_RECORD_BYTES
from reviewbot.model.plan import PLAN_SCHEMA, Plan
from reviewbot.model.serial import from_data
from reviewbot.model.text import decode_saved


def read_input(path: Path, what: str, limit: int) -> bytes:
    """Read a file, or stdin for `-`, refusing one that is over its limit."""
    try:
        if str(path) == "-":
            content = sys.stdin.buffer.read(limit + 1)
        else:
            with path.open("rb") as file:
                content = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"cannot read the {what} `{path}`: {error.strerror}") from None
    if len(content) > limit:
        raise UserError(
            f"the {what} `{path}` is over the limit of {limit:,} bytes; make it smaller"
        )
    return content


def write_output(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A checkout can hold a symlink at this name, which must not be written through.
        path.unlink(missing_ok=True)
        path.write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise UserError(f"cannot write `{path}`: {error.strerror}. Name another folder.") from None


def read_plan(path: Path) -> Plan:
    fix = "Pass the plan.json that `reviewbot plan --out DIR` wrote."
    text = decode_saved(read_input(path, "plan", MAX_RECORD_BYTES))
    try:
        data = json.loads(text)
        if isinstance(data, dict) and data.get("schema", PLAN_SCHEMA) != PLAN_SCHEMA:
            fix = "Read it with the release of reviewbot that wrote it."
            raise UserError(f"its schema is {data['schema']!r:.20}, not {PLAN_SCHEMA}")
        return from_data(Plan, data, "plan")
    except (ValueError, RecursionError) as error:
        raise UserError(f"`{path}` cannot be read as a plan: {error}. {fix}") from None


def brief_ids_in(path: Path) -> set[str]:
    """Return none if this is no plan. The rest of a large one is dropped as it is parsed."""

    def ids_only(record: dict[str, Any]) -> dict[str, Any]:
        return {key: record[key] for key in ("briefs", "id") if key in record}

    try:
        plan = json.loads(read_input(path, "plan", MAX_RECORD_BYTES), object_hook=ids_only)
        return {brief["id"] for brief in plan["briefs"]}
    except (ValueError, RecursionError, TypeError, KeyError):
        return set()
