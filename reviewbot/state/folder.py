"""State on this machine: the last audit's files, and the folder that `reviewbot run` keeps."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from reviewbot.budget.spend import months_spend
from reviewbot.change.git.change import Revisions
from reviewbot.change.git.repository import find_repository
from reviewbot.model.audit import Audit
from reviewbot.model.cost import RunningTotal, UnknownSpend
from reviewbot.model.earlier import Earlier
from reviewbot.model.findings import Finding
from reviewbot.model.history import Run
from reviewbot.state.branches import STATE_FOLDER, BranchStates
from reviewbot.state.codec import read_file
from reviewbot.state.files import AUDIT_FILE, FINDINGS_FILE, PLAN_FILE, read_findings
from reviewbot.state.history import RUNS_FILE, in_order, log_runs, read_history
from reviewbot.state.reviewer_notes import standing_notes
from reviewbot.util.errors import UserError
from reviewbot.util.files import write_output

_MARK = ".reviewbot-run"  # in a folder that is ours to clear; it names the checkout


class FolderStore:
    """An audit.json with the findings.json beside it, and a file of past runs. Each is optional."""

    def __init__(
        self,
        audit: Path | None = None,
        history: Path | None = None,
        *,
        may_be_new: bool = False,
        log: Path | None = None,
    ) -> None:
        if audit and audit.is_dir():
            audit /= AUDIT_FILE
        self._audit = audit
        self._history = history
        self._may_be_new = may_be_new  # so a missing audit needs no remark
        self._log = log  # of a folder's own runs, which count towards the month

    def last_audit(self) -> Earlier:
        """A file that is damaged, or missing as on a first push, is no error: it leaves nothing."""
        path = self._audit
        if path is None or (self._may_be_new and not path.exists()):
            return Earlier()
        if not path.exists():
            return Earlier(doubt=f"there is no `{path}`")
        try:
            audit = read_file(Audit, path, "audit", "")
        except UserError:
            return Earlier(doubt=f"`{path}` is damaged, or is not an audit of this release")
        if audit.receipts is None:
            return Earlier(spent=audit.spent, doubt=f"`{path}` holds no receipts")
        return Earlier(audit.receipts, audit.spent)

    def findings(self) -> Sequence[Finding] | None:
        if self._audit is None:
            return ()
        path = self._audit.with_name(FINDINGS_FILE)
        if not path.exists():
            return ()
        try:
            return read_findings(path).findings
        except UserError:
            return None

    def history(self) -> Sequence[Run]:
        return self._runs

    def months_spend(self) -> RunningTotal | UnknownSpend | None:
        if self._log is None and self._history is None:
            return None
        own: Sequence[Run] = ()
        if self._log and self._log.exists():
            own = read_history(self._log)
        return months_spend(in_order([*self._runs, *own]))

    @cached_property
    def _runs(self) -> Sequence[Run]:
        return read_history(self._history) if self._history else ()


class RunFolder:
    """Where a review leaves its files. A follow-up moves the first round's to `first-round`."""

    def __init__(self, path: Path, checkout: Path) -> None:
        self.path = path
        self.records = path / "records"
        self.first_round = path / "first-round"
        self._checkout = checkout
        self._log = path / STATE_FOLDER / RUNS_FILE

    def store(self, previous: Path | None = None, history: Path | None = None) -> FolderStore:
        """Return the state of the branch that the folder is opened for, or else `previous`."""
        if previous:
            return FolderStore(previous, history, log=self._log)
        return FolderStore(self.path / AUDIT_FILE, history, may_be_new=True, log=self._log)

    @contextmanager
    def opened(self, repo: Path, revisions: Revisions, patch: Path | None) -> Iterator[None]:
        """Keep other runs out, with the state of this change's branch at the top."""
        with locked(self.path):
            states = BranchStates(self.path)
            self._refuse_another_checkout(states.index.checkout)
            if patch:
                states.turn_to_patch(patch, self._checkout)
            else:
                states.turn_to(find_repository(repo), revisions, self._checkout)
            yield

    def _refuse_another_checkout(self, owner: str) -> None:
        """Its branches could have the same names as ours, and their findings would be mixed in."""
        mark = self.records / _MARK
        if not owner and mark.is_file():
            owner = os.fsdecode(mark.read_bytes())
        if owner and Path(owner) != self._checkout and Path(owner, ".git").exists():
            raise UserError(f"`{self.path}` holds the review of `{owner}`. Name another --out.")

    def reviewer_notes(self) -> tuple[str, ...]:
        """Return the notes in the findings.json that the next round will replace."""
        try:
            return standing_notes(read_findings(self.path / FINDINGS_FILE))
        except UserError:  # there is none, or it is damaged
            return ()

    def clear(self) -> None:
        """Delete what only the last run needed."""
        _delete_own(self.records)
        _delete_own(self.first_round)

    def start_round(self) -> None:
        self._make_own(self.records)

    def log(self, audit: Audit) -> None:
        """Keep the audit's runs for `history`, since the next audit will replace it."""
        log_runs(audit, self._log)

    def set_round_aside(self) -> None:
        """Copy the first round away. Its audit stays too, in case the follow-up is interrupted."""
        self._make_own(self.first_round)
        for name in (PLAN_FILE, AUDIT_FILE, FINDINGS_FILE):
            shutil.copyfile(self.path / name, self.first_round / name)
        for name in ("briefs", "records"):
            shutil.copytree(self.path / name, self.first_round / name)
        _delete_own(self.records)

    def _make_own(self, folder: Path) -> None:
        folder.mkdir()
        (folder / _MARK).write_bytes(bytes(self._checkout))


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Refuse a folder that another process is using. The lock ends with its process."""
    from filelock import FileLock, Timeout  # slow to import, and a plan never needs it

    hidden = out / STATE_FOLDER
    if hidden.is_symlink():
        raise UserError(f"`{hidden}` was not made by `reviewbot run`. Name another --out.")
    if not (hidden / ".gitignore").exists():
        write_output(hidden / ".gitignore", "*\n")  # `out` may be inside the checkout
    try:
        held = FileLock(hidden / "lock").acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"another `reviewbot run` is using `{out}`. Wait for it, or name another --out."
        ) from None
    with held:
        yield


def kept_work_in(out: Path) -> Path:
    return out / STATE_FOLDER / "work"


def _delete_own(folder: Path) -> None:
    """Delete an earlier run's folder, and refuse one of that name that is somebody else's."""
    if folder.is_symlink() or (folder.exists() and not (folder / _MARK).exists()):
        raise UserError(f"`{folder}` was not made by `reviewbot run`. Name another --out.")
    if folder.exists():
        shutil.rmtree(folder)
