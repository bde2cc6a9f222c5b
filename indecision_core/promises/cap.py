"""A cap on the share reviewed, as one more test on the rule that the other limits allow.

See "Several limits at once" in docs/methods.md.
"""

from bisect import bisect_left

import numpy as np
from scipy import special

from .walks import binomial_cdf

CAP_SHARE = 0.2  # of 1 − confidence
CAPS = np.arange(1, 1000) / 1000


def least_cap(gamma: float, undecided: float, rows: float, thresholds: int, confidence: float) -> float:
    """Find the lowest cap, to a tenth of a point, that a rule can promise.

    The rule leaves `undecided` of the `rows` that the promise rests on, and a share `gamma` of the whole file.
    `thresholds` is how many the solver was free to choose apart from each other.
    """
    # Several thresholds have no one order, so the test is made good for a grid of the shares that they decide.
    spare, steps = thresholds - 1, max(np.ceil(8 * np.sqrt(rows)), 1)
    grid = special.gammaln(steps + spare + 1) - special.gammaln(steps + 1) - special.gammaln(spare + 1)
    level = CAP_SHARE * (1 - confidence) * np.exp(-grid)

    def holds(cap: float) -> bool:
        if (tested := cap - spare / steps) <= 0 or cap < gamma:
            return False
        return bool(binomial_cdf(round(undecided), rows, tested) <= level)

    return float(np.r_[CAPS, 1][bisect_left(CAPS, True, key=holds)])
