"""Have tiktoken load a vocabulary that is on this machine, or download it once."""

import filecmp
import hashlib
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import tiktoken
import tiktoken_ext

from reviewbot.util.errors import UserError, did_you_mean

_PUBLISHER = "https://openaipublic.blob.core.windows.net/encodings/"
_CACHE_VARIABLE = "TIKTOKEN_CACHE_DIR"
_CACHED_NAME = "[0-9a-f]" * 40  # tiktoken names a cached file by the SHA-1 of its address
_DOWNLOAD_SECONDS = 20
_loading = threading.Lock()


class VocabularyUnavailable(Exception):
    pass


def cache_folder() -> Path:
    if named := os.environ.get("REVIEWBOT_CACHE_DIR"):
        return Path(named)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "reviewbot")  # noqa: PTH111


def check_encoding(name: str) -> None:
    if name not in _encoding_names():
        known = [*_encoding_names(), "estimate"]
        hint = did_you_mean(name, known) or f" Name one of {', '.join(known)}."
        raise UserError(f"`tokenizer`: tiktoken has no encoding `{name}`.{hint}")


@cache  # asking again would wait for tiktoken's lock, which a download that hangs still holds
def _encoding_names() -> list[str]:
    return tiktoken.list_encoding_names()


def load_encoding(name: str, folder: str | None) -> tiktoken.Encoding:
    """Return an encoding, from a copy of its vocabulary if there is one.

    tiktoken looks in one folder, must be able to write there, and deletes what fails its hash
    check. So it gets a scratch folder that holds the copies from every place.
    """
    check_encoding(name)
    with _loading, tempfile.TemporaryDirectory(prefix="reviewbot-") as scratch:
        copies = _local_copies(folder)
        for cached_name, path in copies.items():
            shutil.copy2(path, Path(scratch, cached_name))
        with _tiktoken_cache_in(scratch):
            encoding = _load_in_time(name)
        for path in Path(scratch).iterdir():
            if path.name not in copies or not filecmp.cmp(path, copies[path.name]):
                _keep_download(path)
    return encoding


def _local_copies(folder: str | None) -> dict[str, Path]:
    """Return the vocabularies on this machine, by the names that tiktoken's cache gives them."""
    found: list[Path] = []
    for plugins in tiktoken_ext.__path__:
        found += Path(plugins).rglob("*.tiktoken")
    tiktoken_default = Path(tempfile.gettempdir(), "data-gym-cache")
    # A later place wins. Our own cache is last, since tiktoken checked what was downloaded to it.
    for place in (tiktoken_default, os.environ.get(_CACHE_VARIABLE), folder, cache_folder()):
        if place:
            with suppress(OSError):
                found += Path(place).glob("*.tiktoken")
                found += Path(place).glob(_CACHED_NAME)
    copies = {}
    for path in found:
        if os.access(path, os.R_OK) and path.is_file():
            copies[_cached_name(path)] = path
    return copies


def _cached_name(path: Path) -> str:
    if path.suffix != ".tiktoken":
        return path.name
    return hashlib.sha1(os.fsencode(_PUBLISHER + path.name), usedforsecurity=False).hexdigest()


@contextmanager
def _tiktoken_cache_in(folder: str) -> Iterator[None]:
    earlier = os.environ.get(_CACHE_VARIABLE)
    os.environ[_CACHE_VARIABLE] = folder
    try:
        yield
    finally:
        if earlier is None:
            del os.environ[_CACHE_VARIABLE]
        else:
            os.environ[_CACHE_VARIABLE] = earlier


def _load_in_time(name: str) -> tiktoken.Encoding:
    """Load in a thread that can be left behind: tiktoken's download has no time limit."""
    loaded: Future[tiktoken.Encoding] = Future()

    def load() -> None:
        try:
            loaded.set_result(tiktoken.get_encoding(name))
        except Exception as error:
            loaded.set_exception(error)

    threading.Thread(target=load, daemon=True).start()
    try:
        return loaded.result(_DOWNLOAD_SECONDS)
    except TimeoutError:
        raise VocabularyUnavailable("the vocabulary's download timed out") from None
    except (OSError, ImportError) as error:  # its text is long, and may name the runner's proxy
        cause = type(error).__name__
        raise VocabularyUnavailable(f"the vocabulary could not be downloaded ({cause})") from error
    except ValueError as error:
        cause = "the vocabulary is damaged, or does not have the expected SHA-256"
        raise VocabularyUnavailable(cause) from error


def _keep_download(path: Path) -> None:
    with suppress(OSError):  # a read-only home only means downloading again
        cache_folder().mkdir(parents=True, exist_ok=True)
        unfinished = cache_folder() / f"{path.name}.{os.getpid()}"
        shutil.copyfile(path, unfinished)
        unfinished.replace(cache_folder() / path.name)
