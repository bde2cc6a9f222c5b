"""Checks of the arrays that a `Sample` is made from."""

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Ints, as_floats, check_length, check_range
from ..scores import Scores, sum_tolerance
from .rows import UNLABELLED, Rows

MOST_CASES = 10**15


def checked_scores(given: ArrayLike, direction: str | None) -> Scores:
    # Sorted copies are kept, so a caller's later edits must not reach the rows. A read-only view may still change.
    scores = as_floats("scores", given)
    if scores.flags.writeable or not scores.flags.owndata:
        scores = scores.copy()
    _check_shape(scores, direction)
    present = np.where(np.ma.getmaskarray(given), 0.0, scores) if np.ma.is_masked(given) else scores
    if direction:
        if np.isnan(present.min()):
            raise ValueError(f"scores must be numbers, but scores[{np.isnan(present).argmax()}] is NaN")
        return Scores(scores, "measurement", direction)
    check_range("scores", present, 0, 1, "probabilities in [0, 1] (give raw measurements a direction)")
    if scores.ndim == 2:
        _check_row_sums(scores)
    return Scores(scores)


def _check_shape(scores: Floats, direction: str | None) -> None:
    if scores.size == 0:
        raise ValueError("scores is empty: there are no rows")
    column_a_class = not direction and scores.ndim == 2 and scores.shape[1] >= 2
    if scores.ndim != 1 and not column_a_class:
        raise ValueError(f"scores must have shape {'(n,)' if direction else '(n,) or (n, K)'}, got {scores.shape}")


def _check_row_sums(scores: Floats) -> None:
    off = np.abs(scores @ np.ones(scores.shape[1]) - 1)
    if (off > sum_tolerance(scores.shape[1])).any():
        row = np.nanargmax(off)
        raise ValueError(f"each row of scores must sum to 1, but row {row} sums to {scores[row].sum():.6g}")


def _whole_numbers(name: str, given: ArrayLike, rows: int, most: int) -> Floats | Ints:
    values = np.asarray(given)
    if values.dtype.kind not in "biu" or np.ma.is_masked(given):
        values = as_floats(name, given)
    check_length(name, values, rows)
    check_range(name, values, 0, most, f"whole numbers from 0 to {most:,}")
    if values.dtype.kind == "f" and (values % 1).any():
        raise ValueError(f"{name} must be whole numbers, got {values[values % 1 > 0][0]}")
    return values


def checked_counts(given: ArrayLike | None, rows: int) -> Floats | None:
    counts = None if given is None else _whole_numbers("counts", given, rows, MOST_CASES).astype(np.float64)
    total = rows if counts is None else int(counts.sum())
    if not 0 < total <= MOST_CASES:
        raise ValueError(f"counts must add up to between 1 and 10^15, got {total}")
    return counts


def checked_labels(given: ArrayLike | None, others: ArrayLike | None, scored: Scores) -> Ints | None:
    """Give class indices, with K for a truth that is no class and UNLABELLED for none."""
    if given is None:
        return None
    rows, n_classes = len(scored), scored.n_classes
    strays = None if others is None else _whole_numbers("others", others, rows, 1).astype(bool)
    known = given.filled(0) if isinstance(given, np.ma.MaskedArray) else given
    if strays is not None and np.shape(known) == strays.shape:
        known = np.where(strays, 0, known)
    smallest: type[np.integer] = np.int8 if n_classes < 127 else np.int32
    labels = _whole_numbers("labels", known, rows, n_classes - 1).astype(smallest)
    if np.ma.is_masked(given):
        labels[np.ma.getmaskarray(given)] = UNLABELLED
    if strays is not None:
        labels[strays] = n_classes
    return labels


def checked_weights(given: ArrayLike | None, rows: int) -> Floats | None:
    if given is None:
        return None
    weights = np.array(as_floats("weights", given))
    check_length("weights", weights, rows)
    check_range("weights", weights, 0, 1e100, "numbers of at least 0")
    return weights


def unit_numbers(units: ArrayLike | None, rows: int) -> Ints | None:
    """Give each row's unit a small whole number."""
    if units is None:
        return None
    given = np.asarray(units)
    check_length("units", given, rows)
    if given.dtype.kind in "iu" and given.min() >= 0 and given.max() < 2 * rows:
        return given.astype(np.intp)
    return np.unique(given.astype(str) if given.dtype == object else given, return_inverse=True)[1]


def check_column_order(rows: Rows, names: list[object]) -> None:
    """Refuse a data frame whose columns plainly stand for the classes in another order than their own."""
    if len(names) != rows.n_classes or rows.total < 20:
        return
    means = np.array([np.nanmean(rows.scored.values[rows.labels == k], axis=0) for k in range(rows.n_classes)])
    order = (means - means.mean(axis=0)).argmax(axis=1)
    if len(set(order)) == len(names) and (order != np.arange(len(names))).any():
        raise ValueError(
            f"the columns of scores are taken as classes 0, 1, … by position, but the labels fit the order "
            f"{[names[k] for k in order]}: reorder them, or use indecision.calibrate, which matches them by name"
        )
