"""`reviewbot context`."""

from collections.abc import Sequence
from pathlib import Path

import click

from reviewbot.change.classify.change import judge_files
from reviewbot.change.git.change import Revisions
from reviewbot.cli import options
from reviewbot.inputs.request import Inputs, Request, open_inputs
from reviewbot.model.context import BackgroundSource, Selection
from reviewbot.model.notes import Note
from reviewbot.plan.background import terminal
from reviewbot.plan.background.allowance import BACKGROUND_SOURCES, allowance, scaled
from reviewbot.plan.background.part import Part
from reviewbot.plan.background.selection import Background
from reviewbot.settings.option import LARGEST
from reviewbot.util.errors import UserError, did_you_mean


@click.command("context")
@options.repo_option
@options.base_option
@options.head_option
@options.config_option
@click.option(
    "--budget",
    type=click.IntRange(0, LARGEST),
    metavar="N",
    help="Fill this many tokens. [default: what a brief would get]",
)
@click.option("--only", metavar="SOURCES", help=f"Some of: {','.join(BACKGROUND_SOURCES)}.")
@options.format_option()
def command(
    repo: Path,
    base: str | None,
    head: str | None,
    config: Path | None,
    budget: int | None,
    only: str | None,
    form: str,
) -> None:
    """Show the guidelines, code and structure that bear on a change, best first."""
    sources = BACKGROUND_SOURCES if only is None else _sources(only)
    with open_inputs(Request(repo, Revisions(base, head or "HEAD"), config_file=config)) as inputs:
        chosen, notes = _gather(inputs, sources, budget)
    if form == "json":
        options.emit(terminal.as_json(chosen, notes, inputs.counter))
    elif form == "markdown":
        options.emit(terminal.as_markdown(chosen, notes, inputs.counter))
    else:
        terminal.print_context(chosen, notes, inputs.counter)


def _sources(only: str) -> list[BackgroundSource]:
    names = [name.strip() for name in only.split(",")]
    for name in names:
        if name not in BACKGROUND_SOURCES:
            raise UserError(
                f"--only: there is no source `{name}`; they are {', '.join(BACKGROUND_SOURCES)}."
                + did_you_mean(name, BACKGROUND_SOURCES)
            )
    return [source for source in BACKGROUND_SOURCES if source in names]


def _gather(
    inputs: Inputs, sources: Sequence[BackgroundSource], budget: int | None
) -> tuple[Selection, tuple[Note, ...]]:
    verdicts = judge_files(inputs.change, inputs.settings)
    background = Background(inputs.change, verdicts, inputs.settings, inputs.counter)
    shares = {s: tokens for s, tokens in allowance(inputs.settings.context).items() if s in sources}
    part = Part.whole(inputs.change, inputs.settings.context, inputs.counter)
    if budget is None:
        return background.select(part, shares), background.notes
    return background.fill(part, scaled(shares, budget)), background.notes
