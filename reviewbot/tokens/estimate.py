"""An estimate of cl100k_base's count that needs no vocabulary."""


def estimate_tokens(text: str) -> int:
    return (len(text) + 3) // 4
