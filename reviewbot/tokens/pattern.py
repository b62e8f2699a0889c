"""An encoding's pattern for splitting text, rewritten to split alike in half the time.

tiktoken's engine hands a plain pattern to an automaton, and backtracks through anything else.
Possessive quantifiers and one look-ahead keep the published patterns from being plain.
"""

_LOOK_AHEAD = r"|\s+(?!\S)"
# In these, nothing that follows a quantifier could match what it would give back.
_WITHOUT_POSSESSIVES = {
    # cl100k_base
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]": (
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
        r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+$|\s*[\r\n]"
    ),
}


def quicker(pattern: str) -> str:
    """Group the choices before the look-ahead, so that one automaton tries them all."""
    choices, look_ahead, rest = pattern.partition(_LOOK_AHEAD)
    return f"(?:{_WITHOUT_POSSESSIVES.get(choices, choices)}){look_ahead}{rest}"
