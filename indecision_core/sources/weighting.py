"""A file that is not the population: how many of the population's cases each of its own stands for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Ints, as_floats, check_range, check_rate
from ..rates import exact_interval
from ..tolerances import LEAST_SHARE, NEGLIGIBLE


@dataclass(frozen=True)
class Weighting:
    """What a promise must know of the weights, which average 1.

    Sampling weights have a `largest` that the population may hold, and `max_weight` is that in the user's units.
    A `prevalence` is a weight for each class, estimated from the file's `class_rows`.
    """

    largest: float = 1.0
    max_weight: float | None = None
    prevalence: float | None = None
    class_rows: tuple[float, float] = (0, 0)

    @classmethod
    def by_row(cls, given: ArrayLike, max_weight: float | None, cases: Floats) -> tuple[Weighting, Floats]:
        """`cases` is 0 for rows that the labelled ones stand in for."""
        weights = as_floats("weights", given)
        if weights.shape != cases.shape:
            raise ValueError(f"lengths differ: {len(cases)} scores, but weights has shape {weights.shape}")
        check_range("weights", weights, 0, 1e100, "numbers of at least 0")
        weights = weights * (cases > 0)
        if not weights.any():
            raise ValueError("every labelled row has a weight of 0")
        if max_weight is not None and not weights.max() <= max_weight < np.inf:
            raise ValueError(f"max_weight is {max_weight:g}, but the data has a weight of {weights.max():g}")
        max_weight, mean = max_weight or float(weights.max()), float(weights @ cases)
        return cls(max_weight / mean, max_weight), weights / mean

    @classmethod
    def by_class(cls, prevalence: float, labels: Ints, cases: Floats) -> tuple[Weighting, Floats]:
        share = check_rate("prevalence", prevalence)
        rows = tuple(float(cases.sum(where=labels == k)) for k in (0, 1))
        if not all(rows):
            raise ValueError("a prevalence needs labelled cases of both classes")
        factors = np.array([(1 - share) / rows[0], share / rows[1], 0])
        return cls(prevalence=share, class_rows=(rows[0], rows[1])), factors[labels]

    def class_factors(self, doubt: float) -> Any:
        """Relative weights of class 0, class 1 and the rest, at each end of what the file leaves in doubt."""
        if self.prevalence is None:
            return np.ones((1, 3))
        if doubt < LEAST_SHARE:  # too little to be told from none, so the share may be anything
            return np.array([[1, NEGLIGIBLE, 0], [NEGLIGIBLE, 1, 0]])
        ends = np.clip(exact_interval(self.class_rows[1], sum(self.class_rows), 1 - doubt), NEGLIGIBLE, 1 - NEGLIGIBLE)
        return np.c_[(1 - self.prevalence) / (1 - ends), self.prevalence / ends, np.zeros(2)]


def one_row_each(units: ArrayLike, eligible: Any) -> Any:
    """A mask of one eligible row for each unit, chosen without regard to score or label."""
    given = np.asarray(units)
    if given.shape != eligible.shape:
        raise ValueError(f"lengths differ: {len(eligible)} scores, but units has shape {given.shape}")
    plain = given.dtype.kind in "iu" and given.min() >= 0 and given.max() < 2 * len(given)
    codes = given if plain else np.unique(given.astype(str) if given.dtype == object else given, return_inverse=True)[1]
    lots = np.where(eligible, np.random.default_rng(len(codes)).random(len(codes)), -1)
    highest = np.zeros(codes.max() + 1)
    np.maximum.at(highest, codes, lots)
    return lots == highest[codes]
