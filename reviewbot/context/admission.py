"""Which files may be background: never secrets, nor generated, vendored or ignored files."""

from collections.abc import Iterable

from reviewbot.classify import names
from reviewbot.classify.verdict import is_withheld, judge, set_aside
from reviewbot.model.change import Change
from reviewbot.model.text import decode
from reviewbot.model.tree import Tree
from reviewbot.settings import Settings

_TOP_BYTES = 3_000  # enough for a banner or a key's first line


class Admission:
    def __init__(self, change: Change, terms: Tree, settings: Settings, paths: Iterable[str]):
        """`paths` are all those that will be asked about, since git is asked only once."""
        self._settings = settings
        self._attributes = terms.attributes({*paths, *(file.path for file in change.files)})
        self.verdicts = {
            file.path: judge(file, settings, self._attributes.get(file.path, {}))
            for file in change.files
        }

    def admits(self, path: str, content: bytes = b"") -> bool:
        """Without the content, say whether the file is worth reading to find out."""
        if path in self.verdicts and self.verdicts[path].kind == "secret":
            return False
        is_code = names.suffix(path) in names.SOURCE_SUFFIXES
        text = decode(content[:_TOP_BYTES] if is_code else content)
        if "\0" in text or is_withheld(path, text, self._settings):
            return False
        return not set_aside(path, text, self._settings, self._attributes.get(path, {}))
