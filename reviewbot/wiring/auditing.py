"""From the files that the user named to an audit."""

import glob
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reviewbot.audit.assign import Given
from reviewbot.audit.flow import audit_review
from reviewbot.audit.formats.detect import read_record
from reviewbot.model.audit import Audit
from reviewbot.model.errors import UserError
from reviewbot.model.limits import MAX_RECORD_BYTES
from reviewbot.model.plan import Brief, Plan
from reviewbot.model.reading_list import find_brief
from reviewbot.model.serial import to_json
from reviewbot.model.text import decode_saved
from reviewbot.settings.parse import parse_settings
from reviewbot.wiring.files import read_input, read_plan, write_output


def make_audit(plan_path: Path, records: Sequence[Path], brief: str | None) -> tuple[Plan, Audit]:
    """A record is a file, a folder or a glob, after `ID=` if its brief has to be said."""
    plan = read_plan_with_briefs(plan_path)
    settings = parse_settings(plan.settings, str(plan_path))
    given = [file for record in records for file in _given(str(record), plan)]
    return plan, audit_review(plan, settings, given, brief or None)


def write_audit(plan: Plan, audit: Audit, out: Path) -> None:
    from reviewbot.report.audit_comment import render_audit_comment

    write_output(out / "audit.json", to_json(audit))
    write_output(out / "comment.md", render_audit_comment(plan, audit))


def read_plan_with_briefs(path: Path) -> Plan:
    """Give each brief its text, where the file beside plan.json is still the one planned."""
    plan = read_plan(path)
    return replace(plan, briefs=tuple(_with_text(brief, path.parent) for brief in plan.briefs))


def _with_text(brief: Brief, folder: Path) -> Brief:
    with suppress(ValueError):
        content = read_input(folder / "briefs" / f"{brief.id}.md", "brief", MAX_RECORD_BYTES)
        if hashlib.sha256(content).hexdigest() == brief.sha256:
            return replace(brief, text=decode_saved(content))
    return brief


def _given(argument: str, plan: Plan) -> Iterator[Given]:
    brief, equals, name = argument.partition("=")
    if not equals or "/" in brief or os.path.lexists(argument):
        brief, name = "", argument
    elif brief:
        find_brief(plan, brief)
    files = _files(name)
    if not files:
        yield Given(name, "there is no such file, as when the job was killed", brief)
    for file in files:
        try:
            yield Given(str(file), read_record(_content(file)), brief)
        except UserError as error:
            yield Given(str(file), str(error), brief)


def _files(name: str) -> list[Path]:
    exists = name == "-" or os.path.exists(name)  # noqa: PTH110 - Path raises on a long name
    matches = [name] if exists else sorted(glob.glob(name, recursive=True))  # noqa: PTH207
    files = []
    for path in map(Path, matches):
        if path.is_dir():
            files += sorted(file for file in path.rglob("*") if _looks_like_a_record(file))
        else:
            files.append(path)
    return files


def _looks_like_a_record(file: Path) -> bool:
    return file.suffix.lower() in (".json", ".jsonl") and file.name != "plan.json"


def _content(file: Path) -> bytes:
    with suppress(OSError):
        if file.stat().st_size > MAX_RECORD_BYTES:
            raise UserError(f"it is over the limit of {MAX_RECORD_BYTES:,} bytes")
    return read_input(file, "record", MAX_RECORD_BYTES)
