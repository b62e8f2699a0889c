"""Splitting bytes into words, several times faster than a regular expression can."""

from collections.abc import Callable, Iterable

from reviewbot.model.text import encode_path

_WORD_BYTES = bytes(b for b in range(256) if b > 127 or b == ord("_") or chr(b).isalnum())
_SPACED = bytes(b if b in _WORD_BYTES or b == ord("\n") else ord(" ") for b in range(256))


def spaced(data: bytes) -> bytes:
    """Blank out all but words and line feeds."""
    return data.translate(_SPACED)


def words_of(data: bytes) -> list[bytes]:
    return data.translate(_SPACED).split()


def word_finder(phrases: Iterable[str]) -> Callable[[bytes], bool]:
    """Return a test for text that holds any phrase whole, in one pass however many there are."""
    by_word: dict[bytes, list[bytes]] = {}
    for phrase in map(encode_path, filter(None, phrases)):
        by_word.setdefault(max(words_of(phrase), key=len, default=b""), []).append(phrase)
    keys = frozenset(by_word)

    def holds_any(data: bytes) -> bool:
        if b"\0" in data[:8000]:
            return False
        likely = keys.intersection([b"", *words_of(data)])
        return any(_holds(data, phrase) for key in likely for phrase in by_word[key])

    return holds_any


def _holds(data: bytes, phrase: bytes) -> bool:
    at = data.find(phrase)
    while at >= 0:
        end = at + len(phrase)
        if not words_of(data[max(0, at - 1) : at] + data[end : end + 1]):
            return True
        at = data.find(phrase, at + 1)
    return False
