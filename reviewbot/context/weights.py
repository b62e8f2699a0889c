"""How much each piece of evidence counts, as log-odds.

They are two logistic regressions on real commits: did the author go on to edit this file, and if
so this block? `benchmarks/context_recall.py --fit` prints them.
"""

import math
from collections.abc import Mapping

FILE = {
    "base": -7.6,
    "changed_words": 1.0,
    "uses_defined": 0.8,
    "uses_redeclared": 0.9,
    "names_module": 1.0,
    "named_in_change": 0.7,
    "test_pair": 1.2,
    "test_named_alike": 0.7,
    "is_test": 1.0,
    "same_folder": 0.7,
    "same_language": 0.7,
    "changed_together": 3.4,
    "changed_lately": 1.0,
    "best_block_words": 2.4,
    "best_block_parts": 0.7,
}
BLOCK = {
    "base": -0.7,
    "words": 2.0,
    "gone_words": 1.2,
    "changed_parts": 1.7,
    "edited_parts": 1.1,
    "same_lines": 1.1,
    "same_phrases": 0.3,
    "last_test": 2.0,
    "block_size": -0.5,
    "file_size": -0.7,
}


def chance(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return logistic(weights["base"] + sum(weights[name] * v for name, v in signals.items()))


def logistic(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))
