"""A cap on the share reviewed, as one more test on the rule that the other limits allow."""

from bisect import bisect_left

import numpy as np
from scipy import special

from ..outcome import Answer
from ..rules.rule import ABSTAIN
from ..sources.sample import Sample
from ..sources.source import Source
from .walks import binomial_cdf

CAP_SHARE = 0.2  # of 1 − confidence
CAPS = np.arange(1, 1000) / 1000


def least_cap(source: Source, found: Answer, thresholds: int, confidence: float | None) -> float:
    """The lowest cap, to a tenth of a point, that a rule can promise; with no confidence, its share reviewed.

    `thresholds` is how many the solver was free to choose apart from each other.
    """
    if confidence is None or not isinstance(source, Sample):
        return found.gamma
    rows, undecided = float(source.total), found.gamma * source.total
    if not source.is_plain:
        rows, undecided = source.tested.sum(), source.tested @ (found.rule.apply(source.scored) == ABSTAIN)
    # Several thresholds have no one order, so the test is made good for a grid of the shares that they decide.
    spare, steps = thresholds - 1, max(np.ceil(8 * np.sqrt(rows)), 1)
    grid = special.gammaln(steps + spare + 1) - special.gammaln(steps + 1) - special.gammaln(spare + 1)
    level = CAP_SHARE * (1 - confidence) * np.exp(-grid)

    def holds(cap: float) -> bool:
        if (tested := cap - spare / steps) <= 0 or cap < found.gamma:
            return False
        return bool(binomial_cdf(round(undecided), rows, tested) <= level)

    return float(np.r_[CAPS, 1][bisect_left(CAPS, True, key=holds)])
