"""Secrets that are known by their own form: private keys, and tokens in their issuers' formats."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from reviewbot.masking.values import Secret, is_hash, is_random

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_KEY_START = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY|Private-Lines: ")
_KEY_END = re.compile(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY")
_LONGEST_KEY = 16_000
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/]{40,}=*")
# What stands between a key's lines: quotes, escapes, and a tool's line numbers.
_GAP = r"(?:\\+[nr]|\W|(?<=\s)\d{1,6}(?=[\t:?]))"
_LAST_KEY_LINE = re.compile(
    rf"{_GAP}{{1,80}}?([A-Za-z0-9+/]{{1,39}}=*)(?:{_GAP}|=\w{{4}}){{0,80}}?(?:-----END|Private-MAC)"
)

_LONG_WORD = re.compile(r"(?<![A-Za-z0-9_-])[A-Za-z0-9_-]{20,}")
_CAPITAL_WITHIN = re.compile("[a-z0-9][A-Z]")
_PREFIXED = re.compile(r"[a-z]{2,10}[_-](?=.*[A-Z]).{20,}")
# An SSH public key starts with AAAA.
_CHECKSUM_OR_DATA = re.compile(r"(?:sha\d+[-:]|h1:|;base64,| AAAA)[\w+/=-]+")
# Many rules want a space or a quote after a token, where prose and URLs have punctuation.
_PUNCTUATION = re.compile(r"[^\w.+/=:-]|[.:](?!\w)")
_PUBLIC_RULE = re.compile(r"-id\b|-pub(lic)?-")
# These take a whole URL or block, where the other masks take only the value.
_WIDE_RULE = re.compile(r"\.private-key$|credential-uri|mongodb-connection|curl-auth|kubernetes")


def private_keys(text: str) -> Iterator[Secret]:
    """Yield each line of each key's body, however the text quotes it. A patch may show one end."""
    if "PRIVATE KEY" not in text and "Private-Lines: " not in text:
        return
    done = 0
    for start in _KEY_START.finditer(text):
        if start.start() >= done:
            end = text.find("-----END", start.end(), start.end() + _LONGEST_KEY)
            done = end if end >= 0 else start.end() + _LONGEST_KEY
            yield from _key_lines(text, start.end(), done)
    first_end = _KEY_END.search(text, 0, _LONGEST_KEY)
    if first_end and not _KEY_START.search(text, 0, first_end.start()):
        yield from _key_lines(text, 0, first_end.start())


def _key_lines(text: str, start: int, end: int) -> list[Secret]:
    spans = [line.span() for line in _KEY_LINE.finditer(text, start, end)]
    if spans and (last := _LAST_KEY_LINE.match(text, spans[-1][1])):
        spans.append(last.span(1))
    return [Secret(*span, "private key") for span in spans]


def issued_tokens(text: str) -> Iterator[Secret]:
    """Yield what the scanner finds in ASCII text."""
    for version in (text, _PUNCTUATION.sub(" ", text)):
        for finding in _scanner().scan(version):
            start, end = finding.location["start_offset"], finding.location["end_offset"]
            if not finding.visible or _PUBLIC_RULE.search(finding.rule_id):
                continue
            is_wide = _WIDE_RULE.search(finding.rule_id) and not finding.is_base64_encoded
            if not is_wide and "\n" not in text[start:end]:
                yield Secret(start, end, _kind(finding.rule_id))


@lru_cache(maxsize=2)  # both sides of a diff are asked about the same rows
def random_words(text: str) -> frozenset[str]:
    """Return the words that could be a token, or part of one. A bare hash names no issuer."""
    words = set(filter(_may_be_token, set(_LONG_WORD.findall(text))))
    if words:
        words -= set(_LONG_WORD.findall(" ".join(_CHECKSUM_OR_DATA.findall(text))))
    return frozenset(words)


@lru_cache(maxsize=4096)
def _may_be_token(word: str) -> bool:
    if is_hash(word):
        return False
    if _PREFIXED.fullmatch(word):  # by chance, what follows a prefix can look like words
        return True
    parts = (part for part in re.split("[_-]", word) if not (part.isalpha() and part.islower()))
    if any(map(is_random, parts)):
        return True
    # In base64url the separators fall anywhere, and capitals follow small letters.
    return is_random(word) and len(_CAPITAL_WITHIN.findall(word)) > 1


def _kind(rule_id: str) -> str:
    """Return `Stripe access token` for `betterleaks.stripe-access-token.1`."""
    name = rule_id.split(".")[1].rpartition("/")[2]
    return name.replace("-", " ").capitalize()


@cache
def _scanner() -> "Scanner":
    """Return a scanner, which works offline. The library's `Validator` would call the issuers."""
    from kingfisher_sdk import Scanner

    return Scanner()
