"""Whether a file is reviewed, set aside or withheld."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from reviewbot.classify import content, names
from reviewbot.classify.risk import rank
from reviewbot.model.change import FileDiff
from reviewbot.model.limits import MAX_COUNTED_FILE_BYTES
from reviewbot.model.plan import ExcludedKind, Kind, Risk
from reviewbot.model.tree import SUBMODULE, SYMLINK
from reviewbot.settings import Settings
from reviewbot.settings.globs import matcher

Attributes = Mapping[str, bool]  # `generated` and `vendored`, from the base branch


@dataclass(frozen=True, slots=True)
class Verdict:
    kind: Kind | ExcludedKind | Literal["secret"]
    counted: bool
    reason: str  # why it is set aside or withheld; else why it has its rank
    risk: Risk = "logic"
    flag: str | None = None  # how the change itself took the file out of review

    @property
    def readable(self) -> bool:
        return self.counted and self.kind != "secret"


def judge(file: FileDiff, settings: Settings, attributes: Attributes) -> Verdict:
    unreadable = _unreadable(file)
    texts = (file.text or _first_lines(file), file.old_text or "")
    if any(is_withheld(p, t, settings) for p in (file.path, file.old_path) if p for t in texts):
        unchanged = unreadable and unreadable.kind == "unchanged"
        if not unchanged:
            return Verdict("secret", not unreadable, "may hold a secret", "critical")
    if unreadable:
        return unreadable
    declared: Kind | None = path_rule(file.path, settings, "kind")
    if excused := _excused(file, settings, attributes, declared):
        return excused
    kind = declared or names.kind_by_name(file.path)
    if kind == "text" and texts[0].startswith("#!"):
        kind = "source"
    risk, reason = rank(file.path, kind)
    if ruled := path_rule(file.path, settings, "risk"):
        risk, reason = ruled, "set in `paths`"
    return Verdict(kind, True, reason, risk)


def is_withheld(path: str, text: str, settings: Settings) -> bool:
    """Whether a file must never be handed to a reviewer. The text may be empty if not at hand."""
    if matcher(settings.withhold)(path):
        return True
    secret = names.is_secret(path) or content.is_private_key(path, text)
    return secret and not path_rule(path, settings, "kind")


def set_aside(path: str, text: str, settings: Settings, attributes: Attributes) -> Verdict | None:
    """Say why a text file is not worth a reviewer's reading, if it is not."""
    ignored = path_rule(path, settings, "ignore")
    if matcher(settings.ignore)(path) if ignored is None else ignored:
        return Verdict("ignored", False, "ignored by the config")
    if path_rule(path, settings, "kind"):
        return None
    if names.is_lock_file(path):
        return Verdict("lock", False, "lock file")
    for origin in ("vendored", "generated"):
        if attributes.get(origin):
            return Verdict(origin, False, f"{origin}, says .gitattributes")
        if origin not in attributes and names.origin_by_name(path) == origin:
            return Verdict(origin, False, f"{origin}, by its path")
    if "generated" not in attributes and content.has_generated_banner(text):
        return Verdict("generated", False, _BY_BANNER)
    reason = content.data_reason(path, len(text))
    return Verdict("data", False, reason) if reason else None


_BY_BANNER = "generated, says its banner"


def path_rule(path: str, settings: Settings, key: str) -> Any:
    """Return what the last matching rule under `paths` sets for this key, or None."""
    for rule in reversed(settings.paths):
        if getattr(rule, key) is not None and matcher(rule.match)(path):
            return getattr(rule, key)
    return None


def _unreadable(file: FileDiff) -> Verdict | None:
    """Judge a file that has no changed lines to hand over."""
    if file.mode == SUBMODULE:
        return Verdict("submodule", False, "submodule")
    if file.mode == SYMLINK:
        return Verdict("symlink", False, "symbolic link")
    is_source = names.suffix(file.path) in names.SOURCE_SUFFIXES and file.status != "deleted"
    if file.binary:
        return Verdict("binary", False, "binary", flag="is binary" if is_source else None)
    if file.status not in ("added", "deleted") and file.added == file.removed == 0:
        reason = "moved, content unchanged" if file.old_path else "content unchanged"
        return Verdict("unchanged", False, reason)
    if (file.size or 0) > MAX_COUNTED_FILE_BYTES:
        flagged = is_source and not names.origin_by_name(file.path)
        return Verdict("too_large", False, "over 5 MB", flag="is over 5 MB" if flagged else None)
    if content.is_lfs_pointer(file.text or _first_lines(file)):
        flag = "is a Git LFS pointer" if is_source else None
        return Verdict("lfs", False, "Git LFS pointer", flag=flag)
    return None


def _excused(
    file: FileDiff, settings: Settings, attributes: Attributes, declared: Kind | None
) -> Verdict | None:
    """Set a file aside, except where the change alone would be the reason."""
    verdict = set_aside(file.path, file.text or _first_lines(file), settings, attributes)
    if verdict is None or declared:
        return verdict
    if verdict.reason == _BY_BANNER and file.status == "added":
        return Verdict("generated", False, _BY_BANNER, flag="is new and says it is generated")
    if verdict.reason == _BY_BANNER and not content.has_generated_banner(_old_top(file)):
        return set_aside(file.path, file.text or "", settings, {**attributes, "generated": False})
    moved_out = file.old_path and not set_aside(file.old_path, _old_top(file), settings, attributes)
    if moved_out and verdict.kind in ("vendored", "generated", "ignored"):
        flag = "was edited and moved to where files are not reviewed"
        return Verdict(verdict.kind, False, verdict.reason, flag=flag)
    return verdict


def _old_top(file: FileDiff) -> str:
    return _first_lines(file, leave_out="+") if file.old_text is None else file.old_text


def _first_lines(file: FileDiff, leave_out: str = "-") -> str:
    """A bare patch shows a file's top only if its first hunk starts there."""
    if not file.hunks or file.hunks[0].new_start > 1:
        return ""
    return "\n".join(line[1:] for line in file.hunks[0].lines[:100] if line[0] != leave_out)
