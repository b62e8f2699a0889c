"""`reviewbot history`."""

import os
import re
from datetime import datetime
from pathlib import Path

import click

from reviewbot.cli.options import PATH, emit, format_option, repo_option
from reviewbot.forge.client import Client
from reviewbot.git.repository import find_repository, web_url
from reviewbot.model.errors import UserError
from reviewbot.report.history import history_blocks
from reviewbot.report.tables import blocks_as_markdown, print_blocks
from reviewbot.wiring.files import write_output
from reviewbot.wiring.history import collect_history, history_lines, read_history

_GITHUB_API = "https://api.github.com"


@click.command("history")
@click.argument("repository", required=False, metavar="[OWNER/NAME]")
@repo_option
@click.option("--author", metavar="LOGIN", help="Whose comments. [default: the token's account]")
@click.option(
    "--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="Skip what is older."
)
@click.option("--history", "saved", type=PATH, metavar="FILE", help="Show this, and fetch nothing.")
@click.option("--out", type=PATH, metavar="FILE", help="Write the runs as JSON Lines.")
@format_option()
def command(
    repository: str | None,
    repo: Path,
    author: str | None,
    since: datetime | None,
    saved: Path | None,
    out: Path | None,
    form: str,
) -> None:
    """Collect past audits from a repository's comments, and show spend and coverage.

    The token comes from GITHUB_TOKEN or GH_TOKEN, and the server from GITHUB_API_URL. The
    repository defaults to GITHUB_REPOSITORY, then to the remote of --repo.
    """
    start = f"{since:%Y-%m-%d}T00:00:00Z" if since else None
    if saved:
        runs = tuple(run for run in read_history(saved) if run.at >= (start or ""))
    else:
        runs = collect_history(_client(repository, repo, author), author=author, since=start)
    if out:
        write_output(out, history_lines(runs))
    blocks = history_blocks(runs, by_own_account=not (saved or author))
    if form == "json":
        emit(history_lines(runs))
    elif form == "markdown":
        emit(blocks_as_markdown(blocks))
    else:
        print_blocks(blocks)


def _client(repository: str | None, repo: Path, author: str | None) -> Client:
    token = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")
    if not token and not author:
        raise UserError("set GITHUB_TOKEN, or for a public repository name the `--author`.")
    api_url = os.environ.get("GITHUB_API_URL")
    name = repository or os.environ.get("GITHUB_REPOSITORY") or _from_remote(repo, api_url)
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", name, re.ASCII):
        raise UserError(f"`{name}` is not a repository's name. Write it as OWNER/NAME.")
    return Client(api_url or _GITHUB_API, name, token, os.environ.get("GITHUB_GRAPHQL_URL"))


def _from_remote(repo: Path, api_url: str | None) -> str:
    url = web_url(find_repository(repo).remote_url())
    if url is None:
        raise UserError(f"`{repo}` has no remote on a forge. Name the repository as OWNER/NAME.")
    _, _, host, name = url.split("/", 3)
    if host != "github.com" and not api_url:
        raise UserError(f"the remote is on `{host}`. Set GITHUB_API_URL to that server's API.")
    return name
