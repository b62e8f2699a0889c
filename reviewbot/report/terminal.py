"""Printing for a person. Every string goes through `log_text`, and none is read as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from reviewbot.report.escape import log_text

_PIPED_WIDTH = 200  # wide enough that a path stays on one line for grep


def console() -> Console:
    screen = Console(highlight=False, markup=False, emoji=False)
    if not screen.is_terminal:
        screen.width = _PIPED_WIDTH
    return screen


def say(text: str = "", style: str = "") -> None:
    console().print(Text(log_text(text), style), soft_wrap=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[str | int]]) -> None:
    """Print a table. A header that starts with `>` is that of a right-aligned column."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
    for header in headers:
        right = header.startswith(">")
        grid.add_column(
            header.removeprefix(">"), justify="right" if right else "left", overflow="fold"
        )
    for row in rows:
        grid.add_row(*(Text(_cell(cell)) for cell in row))
    console().print(grid)


def _cell(value: str | int) -> str:
    # A cell may fold, which could bring a `::` from anywhere in it to the start of a line.
    text = f"{value:,}" if isinstance(value, int) else log_text(value)
    return text.replace("::", ": :") if len(text) > 40 else text
