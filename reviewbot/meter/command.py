"""`reviewbot serve`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

import click

from reviewbot.meter.ledger import Ledger
from reviewbot.meter.session import Session
from reviewbot.meter.shelf import Shelf
from reviewbot.model.errors import UserError
from reviewbot.model.reading_list import find_brief
from reviewbot.settings.parse import parse_settings
from reviewbot.wiring.auditing import read_plan_with_briefs

_PATH = click.Path(path_type=Path, readable=False)


@click.command("serve")
@click.option("--plan", "plan_path", type=_PATH, required=True, metavar="FILE", help="plan.json.")
@click.option("--brief", metavar="ID", help="The brief to serve. [default: the only one]")
@click.option("--repo", type=_PATH, default=".", metavar="DIR", help="The repository. [default: .]")
@click.option(
    "--ledger", type=_PATH, metavar="FILE", help="[default: ledgers/ID.jsonl, beside the plan]"
)
def command(plan_path: Path, brief: str | None, repo: Path, ledger: Path | None) -> None:
    """Hand an agent its reading over MCP on stdio, and meter it."""
    if find_spec("mcp") is None:
        raise UserError(
            "`serve` needs the MCP SDK, which is an extra. Install reviewbot as `reviewbot[serve]`."
        )
    with open_session(plan_path, brief, repo, ledger) as session:
        from reviewbot.meter.server import serve

        serve(session)


@contextmanager
def open_session(
    plan_path: Path, brief_id: str | None, repo: Path, ledger: Path | None
) -> Iterator[Session]:
    plan = read_plan_with_briefs(plan_path)
    settings = parse_settings(plan.settings, str(plan_path))
    if brief_id is None and len(plan.briefs) != 1:
        ids = ", ".join(f"`{brief.id}`" for brief in plan.briefs[:10]) or "there is none"
        raise UserError(f"name one of the plan's briefs with --brief: {ids}.")
    brief = find_brief(plan, brief_id or plan.briefs[0].id)
    if not brief.text:
        raise UserError(
            f"`briefs/{brief.id}.md` is not beside `{plan_path}` as it was planned. "
            "Keep the folder that `reviewbot plan --out DIR` wrote together."
        )
    kept = Ledger(ledger or plan_path.parent / f"ledgers/{brief.id}.jsonl", brief, plan.head)
    with ExitStack() as stack:
        yield Session(plan, brief, settings, Shelf(plan, settings, repo, stack), kept)
