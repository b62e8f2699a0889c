"""Which files may be background: never secrets, nor generated, vendored or ignored files."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache

from msgspec.structs import replace

from reviewbot.change.classify.banner import TOP_CHARS
from reviewbot.change.classify.change import base_attributes
from reviewbot.change.classify.names import SOURCE_SUFFIXES, suffix
from reviewbot.change.classify.origins import ORIGINS, BaseListing, generated_ending, is_named_as
from reviewbot.change.classify.verdict import Verdict, is_withheld, set_aside
from reviewbot.model.change import Change
from reviewbot.settings import Settings
from reviewbot.util.text import decode


class Admission:
    def __init__(self, change: Change, verdicts: Mapping[str, Verdict], settings: Settings) -> None:
        assert change.trees is not None
        base_tip = change.trees.base_tip
        self._settings = settings
        rules = tuple(replace(rule, ignore=None) for rule in settings.paths)
        self._ignoring_nothing = replace(settings, ignore=(), paths=rules)
        self._base_tip = base_tip
        self._layout = BaseListing(base_tip.paths())
        self._attributes: dict[str, dict[str, bool]] = {}
        self._by_name = cache(self.admits)
        self.verdicts = verdicts
        self._secrets = {path for path, found in self.verdicts.items() if found.kind == "secret"}
        self._secrets |= {
            file.path
            for file in change.files
            if file.old_path and is_withheld(file.old_path, file.old_text or "", settings)
        }

    def among(self, paths: Collection[str]) -> list[str]:
        """Return the paths that are admitted by their names. Git is asked once for them all."""
        self._ask_about(paths)
        return list(filter(self._by_name, paths))

    def worth_searching(self, paths: Iterable[str]) -> list[str]:
        """Return the paths less the plainly generated and vendored, far faster than `among`."""
        is_foreign = cache(lambda folder: any(is_named_as(folder, origin) for origin in ORIGINS))
        own = (path for path in paths if not is_foreign(path[: path.rfind("/") + 1]))
        # A tool's name has a second dot, as in `Shop.Designer.cs`.
        return [p for p in own if p.rpartition("/")[2].count(".") < 2 or not generated_ending(p)]

    def admits(self, path: str, content: bytes = b"", *, if_ignored: bool = False) -> bool:
        """Return whether a file may be background.

        Without the content, say whether the file is worth reading to find out.
        """
        text = decode(content)
        is_unreadable = "\0" in text or suffix(path) == "ipynb"  # its outputs dwarf its code
        if is_unreadable or path in self._secrets or is_withheld(path, text, self._settings):
            return False
        self._ask_about([path])
        settings = self._ignoring_nothing if if_ignored else self._settings
        return set_aside(path, text, settings, self._attributes[path]) is None

    def admits_read(self, path: str, content: bytes) -> bool:
        """Return what `admits` would, but faster, for a file that is admitted by its name."""
        top = content[:TOP_CHARS]
        is_plain = b"\0" not in top and b"generated" not in top.lower()
        if is_plain and suffix(path) in SOURCE_SUFFIXES:
            return True
        return self.admits(path, content)

    def _ask_about(self, paths: Iterable[str]) -> None:
        if new := [path for path in paths if path not in self._attributes]:
            found = base_attributes(self._base_tip, new, self._layout)
            self._attributes |= {path: found.get(path, {}) for path in new}
