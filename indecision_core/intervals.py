"""Confidence intervals for a rate: exact on plain counts, and approximate on weighted ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .checks import Floats, Mask, check_rate
from .tolerances import NEGLIGIBLE


def exact_interval(events: ArrayLike, trials: ArrayLike, confidence: float = 0.95) -> tuple[Any, Any]:
    """The two-sided Clopper–Pearson interval for a rate.

    Parameters
    ----------
    events, trials : array
    confidence : float

    Returns
    -------
    low, high : array

    Examples
    --------
    >>> [round(float(end), 4) for end in exact_interval(7, 50)]
    [0.0582, 0.2674]
    """
    tail = (1 - check_rate("confidence", confidence)) / 2
    hits = np.asarray(events, dtype=float)
    misses = np.asarray(trials, dtype=float) - hits
    if not ((hits >= 0) & (misses >= -NEGLIGIBLE * (1 + hits))).all():  # weighted counts carry rounding
        raise ValueError(f"events must be from 0 to trials, got {events!r} of {trials!r}")
    low = np.where(hits > 0, special.betaincinv(hits, misses + 1, tail), 0.0)
    return low[()], np.where(misses > 0, special.betainccinv(hits + 1, misses, tail), 1.0)[()]


@dataclass(frozen=True)
class WeightSum:
    """Some weighted cases: the sum of their weights, the sum of the squares, and the most that one more could weigh.

    The fields may be arrays, for many sums at once.
    """

    total: Floats | float
    squares: Floats | float
    largest: Floats | float

    def plus(self, cases: float) -> WeightSum:
        return WeightSum(self.total + cases, self.squares + cases, self.largest)


@dataclass(frozen=True, eq=False)
class Spread:
    """For each cell of a table of weights, the sum of the squared weights and the most that one case could weigh."""

    squares: Floats
    largest: Floats

    @classmethod
    def of_plain(cls, counts: Floats) -> Spread:
        return cls(counts, np.ones_like(counts))

    def scaled(self, factors: Floats) -> Spread:
        return Spread(self.squares * factors**2, self.largest * factors)

    def summed(self, weights: Floats, cells: Mask) -> WeightSum:
        largest = self.largest.max(where=cells, initial=0)
        return WeightSum(weights.sum(where=cells), self.squares.sum(where=cells), largest)


def weighted_upper_bound(events: WeightSum, rest: WeightSum, tail: Floats | float) -> Floats:
    """An upper bound on events ÷ (events + rest) that is too low with a chance of about `tail`, or less.

    As in Fay and Feuer's interval, each sum is taken to have a gamma law, and the events are given one more case of
    the largest weight. With equal weights, this is the Clopper–Pearson bound.
    """
    mean = np.asarray(events.total + events.largest)
    variance = events.squares + events.largest**2
    with np.errstate(invalid="ignore", divide="ignore"):
        event_scale, rest_scale = variance / mean, np.divide(rest.squares, rest.total)
        share = special.betainccinv(mean / event_scale, rest.total / rest_scale, tail)
        bound = event_scale * share / (event_scale * share + rest_scale * (1 - share))
    return np.select([np.asarray(rest.total <= 0), mean <= 0], [1.0, 0.0], bound)


def weighted_lower_bound(events: WeightSum, rest: WeightSum, tail: Floats | float) -> Floats:
    return 1 - weighted_upper_bound(rest, events, tail)
