"""A file that is not the population: how many of the population's cases each of its own stands for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Ints, as_floats, check_range


@dataclass(frozen=True)
class Weighting:
    """How a file differs from the population: by sampling weights up to `max_weight`, or by a `prevalence`."""

    max_weight: float | None = None
    prevalence: float | None = None


def checked_weights(given: ArrayLike, rows: int) -> Floats:
    weights = np.array(as_floats("weights", given))
    if weights.shape != (rows,):
        raise ValueError(f"lengths differ: {rows} scores, but weights has shape {weights.shape}")
    check_range("weights", weights, 0, 1e100, "numbers of at least 0")
    return weights


def largest_weight(weights: Floats, stated: float | None) -> float:
    """The largest weight in the population: the one stated, or else the largest of these."""
    if not weights.any():
        raise ValueError("every labelled row has a weight of 0")
    if stated is not None and not weights.max() <= stated < np.inf:
        raise ValueError(f"max_weight is {stated:g}, but the data has a weight of {weights.max():g}")
    return stated or float(weights.max())


def prevalence_weights(prevalence: float, labels: Ints, masses: Floats) -> Floats:
    """Each row's weight, in proportion, for class 1 to have this share. A row with no label has none."""
    totals = np.array([masses.sum(where=labels == k) for k in (0, 1)])
    if not totals.all():
        raise ValueError("a prevalence needs labelled cases of both classes")
    return np.r_[np.array([1 - prevalence, prevalence]) / totals, 0][labels]


def unit_numbers(units: ArrayLike, rows: int) -> Ints:
    """A small whole number for each row's unit."""
    given = np.asarray(units)
    if given.shape != (rows,):
        raise ValueError(f"lengths differ: {rows} scores, but units has shape {given.shape}")
    if given.dtype.kind in "iu" and given.min() >= 0 and given.max() < 2 * rows:
        return given.astype(np.intp)
    return np.unique(given.astype(str) if given.dtype == object else given, return_inverse=True)[1]
