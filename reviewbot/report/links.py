"""What `reviewbot links` shows, in a terminal or as Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

from reviewbot.model.figures import size
from reviewbot.model.file_links import FileLinks, PricedFile, PricedLink
from reviewbot.model.links import Artifact, Unresolved
from reviewbot.model.text import plural
from reviewbot.report.chart import bar
from reviewbot.report.escape import markdown

_BINS = 8
_BAR_WIDTH = 24
_NAME_COLUMNS = ("File", "Link", "Leads to")
_STATES = {"repeat": "charged above", "free": "free", "withheld": "withheld"}

Row = Sequence[str | int]


@dataclass(frozen=True, slots=True)
class _Section:
    title: str
    headers: Sequence[str] = ()  # as `terminal.table` takes them
    rows: Sequence[Row] = ()


def print_links(report: FileLinks) -> None:
    from reviewbot.report.terminal import say, table

    for number, section in enumerate(_sections(report)):
        if number:
            say()
        say(section.title, "bold")
        if section.rows:
            table(section.headers, section.rows)


def as_markdown(report: FileLinks) -> str:
    lines = []
    for section in _sections(report):
        lines += [f"**{markdown(section.title)}**", ""]
        if section.rows:
            lines.append(_line([header.removeprefix(">") for header in section.headers]))
            lines.append(_line(["--:" if h.startswith(">") else "---" for h in section.headers]))
            lines += [_line(list(map(_cell, section.headers, row))) for row in section.rows]
            lines.append("")
    return "\n".join(lines)


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(header: str, value: str | int) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return markdown(value, code=header in _NAME_COLUMNS, cell=True) if value else ""


def _sections(report: FileLinks) -> Iterator[_Section]:
    token = "token" if report.exact else "estimated token"
    files = report.targets
    yield from _one_file(files[0], token) if len(files) == 1 else _many_files(report, token)
    if endings := report.summary.unpriced_languages:
        yield _Section(f"Imports are not priced in {', '.join(endings)} files.")


def _one_file(file: PricedFile, token: str) -> Iterator[_Section]:
    counts = f"{plural(file.occurrences, 'link')} to {plural(file.distinct, 'artifact')}"
    title = f"`{file.path}`: {counts}, {size(file.bytes)}, {plural(file.tokens, token)}"
    title += f"; {file.external:,} external" if file.external else ""
    title += f"; attention {file.attention:,.10g}" if file.attention is not None else ""
    artifacts = {item.path: item for item in file.artifacts}
    problems = {(link.line, link.target): _reason(link) for link in file.unresolved}
    rows = [
        _link_row(link, artifacts.get(link.path or ""), problems.get((link.line, link.target)))
        for link in file.links
    ]
    yield _Section(title, (">Line", "Link", "Leads to", ">Bytes", ">Tokens", "Note"), rows)
    if file.ceiling:
        unopened = file.ceiling.may_stay_unopened
        yield _Section(f"Past the ceiling ({file.ceiling.passed}): {unopened:,} may stay unopened.")


def _link_row(link: PricedLink, artifact: Artifact | None, problem: str | None) -> Row:
    if artifact is None or link.state != "charged":
        return link.line, link.target, link.path or "", "", "", problem or _STATES[link.state]
    lines = ", ".join(f"{first}-{last}" for first, last in artifact.sections)
    notes = (problem, lines and f"lines {lines}", "estimated" if artifact.estimated else "")
    note = "; ".join(filter(None, notes))
    return link.line, link.target, artifact.path, artifact.bytes, artifact.tokens, note


def _many_files(report: FileLinks, token: str) -> Iterator[_Section]:
    """The summary comes last, where a long table leaves it on the screen."""
    summary, tokens = report.summary, f"{token.capitalize()}s"
    headers = ("File", ">Links", ">Artifacts", ">Bytes", f">{tokens}", "Past the ceiling")
    rows = [
        (
            f.path,
            f.occurrences,
            f.distinct,
            f.bytes,
            f.tokens,
            f.ceiling.passed if f.ceiling else "",
        )
        for f in sorted(report.targets, key=lambda file: -file.bytes)
    ]
    shown = headers if summary.over_ceiling else headers[:-1]
    title = f"{plural(summary.files, 'file')} at `{report.commit[:7]}`, dearest first"
    yield _Section(title, shown, [row[: len(shown)] for row in rows])
    if links := [link for file in report.targets for link in file.unresolved]:
        broken = [(link.source, link.line, link.target, _reason(link)) for link in links]
        yield _Section(
            plural(len(links), "unresolved link"), ("File", ">Line", "Link", "Why"), broken
        )
    histogram = _histogram([file.distinct for file in report.targets])
    yield _Section("Files by artifacts linked", (">Artifacts", ">Files", ""), histogram)
    spreads = {"Artifacts": summary.distinct, "Bytes": summary.bytes, tokens: summary.tokens}
    over = f"; {summary.over_ceiling:,} past the ceiling" if summary.over_ceiling else ""
    yield _Section(
        f"Per file, over {plural(summary.files, 'file')}{over}",
        ("", ">p50", ">p90", ">max"),
        [(name, *astuple(spread)) for name, spread in spreads.items()],
    )


def _histogram(counts: Sequence[int]) -> list[Row]:
    width = max(counts) // _BINS + 1
    bins = Counter(count // width for count in counts)
    return [
        (
            f"{at * width}-{(at + 1) * width - 1}" if width > 1 else str(at),
            bins[at],
            bar(bins[at], max(bins.values()), _BAR_WIDTH).rstrip("░"),
        )
        for at in range(max(bins) + 1)
    ]


def _reason(link: Unresolved) -> str:
    return f"{link.reason} ({link.doubt})" if link.doubt else link.reason
