"""Checks on what callers hand to the public classes."""

import math
from numbers import Integral, Real


def whole_number(name: str, value: object, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least:,}, not {value!r}")
    return int(value)


def number(name: str, value: object, least: float, most: float = math.inf) -> float:
    real = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if math.isfinite(real) and least <= real <= most:
        return real
    bounds = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
    raise ValueError(f"{name} must be a number {bounds}, not {value!r}")
