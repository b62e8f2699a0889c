"""Which files may be background: never secrets, nor generated, vendored or ignored files."""

from collections.abc import Iterable

from reviewbot.classify.change import judge_files
from reviewbot.classify.names import SOURCE_SUFFIXES, suffix
from reviewbot.classify.verdict import is_withheld, set_aside
from reviewbot.model.change import Change
from reviewbot.model.text import decode
from reviewbot.model.tree import Tree
from reviewbot.settings import Settings

_TOP_BYTES = 3_000  # where a banner is looked for


class Admission:
    def __init__(self, change: Change, terms: Tree, settings: Settings, paths: Iterable[str]):
        """`paths` are all those that will be asked about, since git is asked only once."""
        self._settings = settings
        self._attributes = terms.attributes({*paths, *(file.path for file in change.files)})
        self.verdicts = judge_files(change, settings)
        self._secrets = {path for path, found in self.verdicts.items() if found.kind == "secret"}
        self._secrets |= {
            file.path
            for file in change.whole or change.files
            if file.old_path and is_withheld(file.old_path, "", settings)
        }

    def admits(self, path: str, content: bytes = b"", *, if_ignored: bool = False) -> bool:
        """Without the content, say whether the file is worth reading to find out."""
        text = decode(content)
        if path in self._secrets or "\0" in text or is_withheld(path, text, self._settings):
            return False
        verdict = set_aside(path, text, self._settings, self._attributes.get(path, {}))
        return verdict is None or (if_ignored and verdict.kind == "ignored")

    def admits_read(self, path: str, content: bytes) -> bool:
        """The same for a file that is admitted by its name; quicker, for most files."""
        top = content[:_TOP_BYTES]
        is_code = suffix(path) in SOURCE_SUFFIXES
        if is_code and b"\0" not in top and b"generated" not in top.lower():
            return True
        return self.admits(path, content)
