"""A report of sentences and tables, written once for both a terminal and Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reviewbot.report.escape import markdown


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]  # one that starts with `>` is that of a right-aligned column
    rows: Sequence[Sequence[str | int]]


Block = str | Table


def print_blocks(blocks: Iterable[Block]) -> None:
    """The first block is the conclusion."""
    from reviewbot.report.terminal import say, table

    for place, block in enumerate(blocks):
        if place:
            say()
        if isinstance(block, Table):
            table(block.headers, block.rows)
        else:
            say(block, "" if place else "bold")


def blocks_as_markdown(blocks: Iterable[Block]) -> str:
    return "\n".join(_table(b) if isinstance(b, Table) else f"{markdown(b)}\n" for b in blocks)


def _table(table: Table) -> str:
    def line(cells: Iterable[str | int]) -> str:
        shown = (f"{c:,}" if isinstance(c, int) else markdown(c, cell=True) for c in cells)
        return f"| {' | '.join(shown)} |\n"

    rule = "|".join("--:" if header.startswith(">") else "---" for header in table.headers)
    headers = line(header.removeprefix(">") for header in table.headers)
    return f"{headers}|{rule}|\n{''.join(map(line, table.rows))}"
