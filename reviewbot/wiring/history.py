"""Past runs: from a repository's comments, and to and from JSON Lines."""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from reviewbot.model.errors import UserError
from reviewbot.model.history import HISTORY_SCHEMA, Run
from reviewbot.model.limits import MAX_RECORD_BYTES
from reviewbot.model.serial import from_data, to_data
from reviewbot.model.text import decode_saved
from reviewbot.wiring.files import read_input

if TYPE_CHECKING:
    from reviewbot.forge.client import Client


def collect_history(
    client: "Client",
    *,
    author: str | None = None,
    since: str | None = None,
    most: int | None = None,
) -> tuple[Run, ...]:
    """Return the runs in our `most` newest comments, oldest first."""
    from reviewbot.audit.summary import read_summary
    from reviewbot.forge.comments import repository_comments

    return _in_order(
        replace(run, pull_request=comment.pull_request, at=run.at or comment.updated_at)
        for comment in islice(repository_comments(client, author=author, since=since), most)
        for run in read_summary(comment.text).runs
    )


def history_lines(runs: Iterable[Run]) -> str:
    return "".join(json.dumps({"schema": HISTORY_SCHEMA, **to_data(run)}) + "\n" for run in runs)


def read_history(path: Path) -> tuple[Run, ...]:
    text = decode_saved(read_input(path, "history", MAX_RECORD_BYTES))
    lines = enumerate(text.split("\n"), 1)
    return _in_order(_run(line, path, number) for number, line in lines if line.strip())


def _run(line: str, path: Path, number: int) -> Run:
    fix = "Pass the JSON Lines that `reviewbot history --out FILE` wrote."
    try:
        data = json.loads(line.removeprefix("\ufeff"))
        if isinstance(data, dict) and data.get("schema", HISTORY_SCHEMA) != HISTORY_SCHEMA:
            fix = "Read it with the release of reviewbot that wrote it."
            raise UserError(f"its schema is {data['schema']!r:.20}, not {HISTORY_SCHEMA}")
        return from_data(Run, data, "the run")
    except (ValueError, RecursionError, OverflowError) as error:
        cause = "it is not one JSON object" if isinstance(error, json.JSONDecodeError) else error
        raise UserError(f"line {number:,} of the history `{path}`: {cause}. {fix}") from None


def _in_order(runs: Iterable[Run]) -> tuple[Run, ...]:
    """Histories can be run together, so a run that stands twice is kept once."""
    unique = {run if run.record else number: run for number, run in enumerate(runs)}
    return tuple(sorted(unique.values(), key=lambda run: run.at))
