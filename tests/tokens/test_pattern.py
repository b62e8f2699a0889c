import random

import pytest
import tiktoken
from tiktoken_ext import openai_public

from reviewbot.tokens.pattern import quicker

PIECES = [
    *"aZé字ǅ\u0301 \t\r\n\u00a0\u2028\u3000\x0c\x8510٣²'./(_😀\0",
    *("    ", "\r\n", "\n\n", "'s", "'LL", "'ve", "the", "Case", "2024", "});"),
]


def published_pattern(name, monkeypatch):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *args, **kwargs: {})
    return openai_public.ENCODING_CONSTRUCTORS[name]()["pat_str"]


def splitter(pattern, texts):
    """Every part of every text is a token, so the tokens are just what the pattern matched."""
    data = [text.encode() for text in texts]
    parts = {d[a:b] for d in data for a in range(len(d)) for b in range(a + 1, len(d) + 1)}
    ranks = {part: rank for rank, part in enumerate(sorted(parts))}
    encoding = tiktoken.Encoding("parts", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return lambda text: encoding.decode_tokens_bytes(encoding.encode_ordinary(text))


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base", "p50k_base"])
def test_the_quicker_pattern_splits_as_the_published_one_does(name, monkeypatch):
    rng, pattern = random.Random(1), published_pattern(name, monkeypatch)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 7))) for _ in range(3000)]
    ours, theirs = splitter(quicker(pattern), texts), splitter(pattern, texts)
    assert list(map(ours, texts)) == list(map(theirs, texts))


def test_the_default_pattern_is_still_the_one_that_has_a_plain_form(monkeypatch):
    pattern = published_pattern("cl100k_base", monkeypatch)
    assert ("++" in pattern, "++" in quicker(pattern)) == (True, False)
