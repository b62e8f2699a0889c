"""Splitting and finding words, several times faster than a regular expression can."""

_WORD_BYTES = bytes(b for b in range(256) if b > 127 or b == ord("_") or chr(b).isalnum())
_SPACED = bytes(b if b in _WORD_BYTES or b == ord("\n") else ord(" ") for b in range(256))


def words_of(data: bytes) -> list[bytes]:
    return data.translate(_SPACED).split()


def find_word(word: str, text: str, start: int = 0) -> int:
    """Return where it first stands as a whole word, or -1."""
    while (at := text.find(word, start)) >= 0:
        end = at + len(word)
        neighbours = text[max(at - 1, 0) : at] + text[end : end + 1]
        if word and not any(char.isalnum() or char == "_" for char in neighbours):
            break
        start = at + 1
    return at
