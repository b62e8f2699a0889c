"""One commit's files, behind the `Tree` protocol."""

import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from reviewbot.change.git.grep import Grep
from reviewbot.change.git.process import GitError
from reviewbot.change.git.store import Store
from reviewbot.model.tree import SUBMODULE, Lines
from reviewbot.util.limits import MAX_COUNTED_FILE_BYTES, MB
from reviewbot.util.text import decode_path, encode_path

MAX_SCAN_BYTES = 32 * MB
MAX_SCAN_FILE_BYTES = MB // 2
MAX_SCAN_FETCHES = 5_000

_ATTRIBUTES = ("linguist-generated", "linguist-vendored")


class _Listing(NamedTuple):
    modes: dict[str, str]  # by path
    blobs: dict[str, str]  # by path; a submodule has none


class GitTree:
    def __init__(self, store: Store, revision: str) -> None:
        self._store = store
        self._revision = revision
        self._listed: _Listing | None = None

    def _listing(self) -> _Listing:
        # Not a `cached_property`, whose lock in Python 3.11 would list two trees one at a time.
        self._listed = self._listed or self._list()
        return self._listed

    def _list(self) -> _Listing:
        output = decode_path(self._store.run("ls-tree", "-r", "-z", self._revision).stdout)
        modes, ids = {}, {}
        for entry in output.split("\0")[:-1]:
            facts, _, path = entry.partition("\t")
            modes[path] = sys.intern(facts[:6])
            if not facts.startswith(SUBMODULE):
                ids[path] = facts[12:]  # after "100644 blob "
        return _Listing(modes, ids)

    def _ids(self, paths: Iterable[str]) -> dict[str, str]:
        blobs = self._listing().blobs
        return {path: blobs[path] for path in paths if path in blobs}

    def paths(self) -> Mapping[str, str]:
        return self._listing().modes

    def sizes(self, paths: Iterable[str]) -> dict[str, int]:
        ids = self._ids(paths)
        sizes = self._store.sizes(list(ids.values()))
        return {path: sizes[name] for path, name in ids.items()}

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        ids = self._ids(paths)
        blobs = self._store.blobs(list(ids.values()), MAX_COUNTED_FILE_BYTES)
        return {path: blobs[name] for path, name in ids.items() if name in blobs}

    def attributes(self, paths: Iterable[str]) -> dict[str, dict[str, bool]]:
        if not self._has_attributes:
            return {}
        asked = b"".join(encode_path(path) + b"\0" for path in paths)
        args = ("check-attr", "--cached", "-z", "--stdin", *_ATTRIBUTES)
        fields = decode_path(self._store.run(*args, stdin=asked, index=self._revision).stdout)
        found: dict[str, dict[str, bool]] = {}
        rest = iter(fields.split("\0"))
        for path, name, value in zip(rest, rest, rest, strict=False):
            if value != "unspecified":
                is_set = value not in ("unset", "false")
                found.setdefault(path, {})[name.removeprefix("linguist-")] = is_set
        return found

    @cached_property
    def _has_attributes(self) -> bool:
        """Return whether the commit has attributes to ask git about.

        Git 2.39 takes attributes from an index but not from a commit, so make an index.
        """
        files = self.read(path for path in self.paths() if path.endswith(".gitattributes"))
        if not any(b"linguist-" in content for content in files.values()):
            return False
        self._store.run("read-tree", self._revision, index=self._revision)
        # Git skips a BOM in a work tree, but not in an index.
        without_bom = {}
        for path, content in files.items():
            if content.startswith(BOM_UTF8):
                without_bom[path] = content.removeprefix(BOM_UTF8)
        self._stage(without_bom)
        return True

    def _stage(self, files: Mapping[str, bytes]) -> None:
        if not files:
            return
        names = [f"staged-{number}" for number in range(len(files))]
        for name, content in zip(names, files.values(), strict=True):
            (self._store.folder / name).write_bytes(content)
        args = ("hash-object", "-w", "--stdin-paths")
        blobs = self._store.run(*args, stdin="\n".join(names).encode()).stdout.split()
        entries = zip(blobs, map(encode_path, files), strict=True)
        listing = b"".join(b"100644 %s\t%s\0" % entry for entry in entries)
        self._store.run("update-index", "-z", "--index-info", stdin=listing, index=self._revision)

    def scan(self, paths: Iterable[str]) -> dict[str, bytes]:
        taken = self._within_caps(paths)
        blobs = self._store.blobs(list(taken.values()), MAX_SCAN_FILE_BYTES)
        return {path: blobs.get(name, b"") for path, name in taken.items()}

    def search(self, paths: Iterable[str], words: Sequence[str]) -> Callable[[], Lines]:
        taken = self._within_caps(paths)
        sizes = self._store.sizes(list(taken.values()))
        small = [name for name in sizes if sizes[name] <= MAX_SCAN_FILE_BYTES]
        grep = Grep(self._store, small, words)

        def wait() -> Lines:
            lines = grep.lines()
            if lines is None:
                return {}
            return {path: lines.get(name, []) for path, name in taken.items()}

        return wait

    def _within_caps(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the ids of as many of the files as may be searched."""
        ids = self._ids(paths)
        beyond = self._fetch_some(self._store.missing(ids.values()))
        sizes = self._store.sizes([name for name in ids.values() if name not in beyond])
        taken, room = {}, MAX_SCAN_BYTES
        for path, name in ids.items():
            if name in sizes:
                if sizes[name] <= MAX_SCAN_FILE_BYTES:
                    room -= sizes[name]
                if room < 0:
                    break
                taken[path] = name
        return taken

    def _fetch_some(self, missing: Sequence[str]) -> set[str]:
        """Return those that are still missing. A search goes on with what is at hand."""
        try:
            self._store.sizes(missing[:MAX_SCAN_FETCHES])
        except GitError:
            return set(missing)
        return set(missing[MAX_SCAN_FETCHES:])

    def history(self, commits: int) -> list[list[str]]:
        args = ("log", "--no-merges", "--no-renames", "--name-only", "-z", "--format=%x01")
        # It stops with an error where a partial clone's trees end; what came before is good.
        done = self._store.run(
            *args, f"-{commits}", self._revision, check=False, config=[("log.showRoot", "false")]
        )
        entries = decode_path(done.stdout).split("\x01\0")[1:]
        return [entry.removeprefix("\n").split("\0")[:-1] for entry in entries]
