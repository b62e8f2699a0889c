"""Checks on what callers hand to the public classes."""

import math
from numbers import Integral, Real


def whole_number(name: str, value: object, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least:,}, not {value!r}")
    return int(value)


def number(name: str, value: object, least: float, most: float = math.inf) -> float:
    if isinstance(value, Real) and not isinstance(value, bool):
        if math.isfinite(value) and least <= float(value) <= most:
            return float(value)
    bounds = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
    raise ValueError(f"{name} must be a number {bounds}, not {value!r}")
