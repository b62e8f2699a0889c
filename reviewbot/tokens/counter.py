"""The token counter that the flows are handed."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from reviewbot.tokens.vocabulary import VocabularyUnavailable, check_encoding, load_encoding

ESTIMATE = "estimate"
_THREADS_FROM_CHARS = 200_000
_MOST_WAITING = 64  # texts, which bounds the memory that they hold
_RUN_CHARS = 65_536
_REMEMBER_FROM_CHARS = 200
_MOST_REMEMBERED = 200_000


@dataclass(frozen=True, slots=True)
class TokenCounter:
    name: str
    exact: bool
    count: Callable[[str], int]
    fallback_reason: str | None = None  # why this is an estimate that nobody asked for

    def count_many(self, texts: Iterable[str]) -> list[int]:
        """Count a lot of text on several cores, as it is made: tiktoken releases the GIL."""
        counts, chars, texts = [], 0, iter(texts)
        for text in texts:
            counts.append(self.count(text))
            chars += len(text)
            if self.exact and chars > _THREADS_FROM_CHARS:
                counts += _in_threads(self.count, texts)
        return counts


def _in_threads(count: Callable[[str], int], texts: Iterator[str]) -> Iterator[int]:
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[int]] = deque()
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        for text in texts:
            pending.append(pool.submit(count, text))
            if len(pending) > _MOST_WAITING:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


@cache
def load_counter(name: str = "cl100k_base", folder: str | None = None) -> TokenCounter:
    """Return a counter for a tiktoken encoding, or the estimator if it cannot be loaded."""
    reason = None
    if name != ESTIMATE:
        try:
            encode = load_encoding(name, folder).encode_ordinary
            return TokenCounter(name, True, partial(_count_once, encode, {}))
        except VocabularyUnavailable as error:
            reason = str(error)
    from reviewbot.tokens.estimate import estimate_tokens

    return TokenCounter(ESTIMATE, False, estimate_tokens, reason)


def check_tokenizer(name: str) -> None:
    if name != ESTIMATE:
        check_encoding(name)


def _count_once(encode: Callable[[str], list[int]], known: dict[int, int], text: str) -> int:
    """Remember counts by the text's hash: holding the texts would double a large plan's memory."""
    if len(text) < _REMEMBER_FROM_CHARS:
        return len(encode(text))
    if len(known) > _MOST_REMEMBERED:
        known.clear()
    key = hash(text) * len(text)
    count = known.get(key)
    if count is None:
        count = known[key] = _count_exactly(encode, text)
    return count


def _count_exactly(encode: Callable[[str], list[int]], text: str) -> int:
    if len(text) <= _RUN_CHARS:
        return len(encode(text))
    return sum(_count_piece(encode, piece) for piece in _cut_long_blanks(text))


def _cut_long_blanks(text: str) -> Iterator[str]:
    """tiktoken's pattern overflows its stack on a very long run of white space."""
    start = 0
    for at in range(0, len(text) - _RUN_CHARS, _RUN_CHARS):
        if text[at].isspace() and text[at : at + _RUN_CHARS].isspace():
            yield text[start : at + _RUN_CHARS]
            start = at + _RUN_CHARS
    yield text[start:]


def _count_piece(encode: Callable[[str], list[int]], text: str) -> int:
    try:
        return len(encode(text))
    except BaseException as error:
        # A Rust panic is no Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException" or len(text) <= _RUN_CHARS:
            raise
    half = len(text) // 2
    return _count_piece(encode, text[:half]) + _count_piece(encode, text[half:])
