"""A change to a lock file, as the packages that it adds, removes and changes."""

from collections.abc import Callable, Iterable

from reviewbot.syntax.locks.compare import compare
from reviewbot.syntax.locks.go import read_go_sum
from reviewbot.syntax.locks.npm import read_npm
from reviewbot.syntax.locks.package import Package
from reviewbot.syntax.locks.pnpm import read_pnpm
from reviewbot.syntax.locks.toml import read_cargo, read_poetry, read_uv
from reviewbot.syntax.locks.yarn import read_yarn

__all__ = ["summarize_lock"]

Reader = Callable[[str], Iterable[Package]]  # raises ValueError for a text that is not its format

_READERS: dict[str, Reader] = {
    "package-lock.json": read_npm,
    "npm-shrinkwrap.json": read_npm,
    "pnpm-lock.yaml": read_pnpm,
    "yarn.lock": read_yarn,
    "uv.lock": read_uv,
    "poetry.lock": read_poetry,
    "cargo.lock": read_cargo,
    "go.sum": read_go_sum,
    "go.work.sum": read_go_sum,
}


def summarize_lock(path: str, old_text: str | None, new_text: str | None) -> list[str] | None:
    """Return one line a package, the suspicious first; None if either side cannot be read."""
    read = _READERS.get(path.rpartition("/")[2].lower())
    if read is None:
        return None
    try:
        old, new = _packages(read, old_text), _packages(read, new_text)
    except (ValueError, RecursionError):
        return None
    return compare(old, new)


def _packages(read: Reader, text: str | None) -> list[Package]:
    text = (text or "").removeprefix("\ufeff").replace("\r\n", "\n")
    return list(read(text)) if text.strip() else []
