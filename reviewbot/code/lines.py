"""Guesses at a line that is seen without its file, such as a search's hit."""

import re
from functools import lru_cache

from reviewbot.util.words import find_word

NAME = re.compile(r"[^\W\d]\w*")
KEYWORDS = frozenset(
    """abstract and any as assert async await bool boolean break byte case catch char class const
    continue def default defer del do double elif else end enum error except export extends extern
    false False final finally float fn for foreach from fun func function go goto i32 i64 if impl
    implements import in include instanceof int int32 int64 interface internal is isize lambda len
    let long match mod mut namespace new nil None not null nullptr number object or override package
    pass private protected pub public raise range readonly ref require return self short sizeof
    static str string struct super switch this throw throws trait true True try type typedef typeof
    u8 u16 u32 u64 uint undefined unsigned use using usize val var virtual void where while with
    yield""".split()  # noqa: SIM905
)

_STRING = r"(?P<string>\"(?:\\.|[^\"\\])*+\"|'(?:\\.|[^'\\])*+'|`[^`]*+`)"
_WITH_SLASHES = re.compile(rf"{_STRING}|//.*|/\*.*?(?:\*/|$)|^\s*\*(?:[\s/].*|$)")
_WITH_HASHES = re.compile(f"{_STRING}|#.*")
_HASH_COMMENTS = frozenset({"py", "rb", "sh", "bash", "ps1", "psm1", "pl", "r", "ex", "exs", "tf"})
_IMPORT = re.compile(
    r"\s*(?:import\b|from\s+\S+\s+import\b|(?:pub\s+)?use\s|using\s[^(]*;|package\s|#\s*include"
    r"|export\s.*\bfrom\b|\}\s*from\b)"
)
_SIGNS_BEFORE_A_USE = (*"=!\"'`([:|+", "->", "&&")
_WORD_BEFORE_A_USE = re.compile(
    r"\b(?:return|new|await|throw|raise|if|in|not|and|or|case|defer|go|assert|yield|extends"
    r"|implements)$"
)
_DEFINES_NOTHING = re.compile(r"\s*(?:(?:import|from|use) |export \{|//|/?\*\s|# (?!\s*define))")
_TYPED_PARAMETER = re.compile(r"\(\w+\??:? [\w.*\[]")
_OWNS_A_DEFINITION = re.compile(r"^\s*(?:self|this)\.$|\b(?:def|fun|function|exports|prototype)\b")


def without_comment(line: str, language: str) -> str:
    return _not_code(language).sub(lambda found: found["string"] or "", line)


def without_strings(line: str, language: str) -> str:
    """Return the line with its strings emptied, and without its comment."""
    return _not_code(language).sub(lambda found: '""' if found["string"] else "", line)


def is_import(line: str) -> bool:
    return _IMPORT.match(line) is not None


@lru_cache(maxsize=65_536)  # each edited file asks about the same hits
def may_define(line: str, name: str) -> bool:
    """Return False if the line plainly only uses the name, which spares parsing its file."""
    at = find_word(name, line)
    if at < 0:
        return False
    before, after = line[:at], line[at + len(name) :].rstrip()
    if after.startswith((".", "->", "::")):
        return False
    if before.endswith("."):
        return _OWNS_A_DEFINITION.search(before) is not None
    if before.isspace():
        is_call = after.startswith("(") and after.endswith((")", ");", ","))
        return not is_call or _TYPED_PARAMETER.match(after) is not None
    is_argument = before.count("(") > before.count(")") and "constructor" not in before
    is_assigned = "=" in before and "(" not in before
    return not (is_argument or is_assigned or _leads_to_a_use(before.removesuffix("::")))


def _leads_to_a_use(before: str) -> bool:
    if before.rstrip().endswith(_SIGNS_BEFORE_A_USE) or _DEFINES_NOTHING.match(before):
        return True
    return any(map(_WORD_BEFORE_A_USE.search, before.split()[-1:]))


def _not_code(language: str) -> re.Pattern[str]:
    return _WITH_HASHES if language in _HASH_COMMENTS else _WITH_SLASHES
