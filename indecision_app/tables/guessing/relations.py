"""How a column's values relate to the scores, or to another column's. Columns here are a table's probe."""

import numpy as np

from ..values import hints, names
from ..values.columns import Column
from ..values.hints import TruthName
from .seen_values import merged, without_markers, without_missing, without_strays
from .strays import Seen

ENOUGH_ROWS = 30  # for a pattern in every row to be no accident


def values_of(column: Column, rows: np.ndarray) -> Seen:
    """Return the column's would-be classes, in rows that have a score."""
    if column.has_fractions and (hints.truth_rank(column.name) < TruthName.MAYBE or len(np.unique(column.finite)) > 5):
        return {}
    return column.levels.seen(rows) if column.levels else {}


def classes_of(column: Column, rows: np.ndarray) -> Seen:
    """Count the column's classes, each in one spelling, without the values that say that there is no answer."""
    return without_markers(without_missing(merged(values_of(column, rows))))


def codes_among(column: Column, classes: list[str]) -> np.ndarray:
    """Return each row's place among these classes, or −1."""
    levels = column.classes()
    return np.array(names.class_indices(levels.names, classes))[levels.codes]


def two_classes(column: Column, x: np.ndarray) -> list[str] | None:
    """Return the column's values in rows that have a score, if they are two."""
    pair = list(without_strays(classes_of(column, ~np.isnan(x)), 2))
    return pair if len(pair) == 2 else None


def two_sides(column: Column, x: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the scores of a two-valued column's rows, value by value, the usual positive last."""
    if not (pair := two_classes(column, x)):
        return None
    scored, codes = ~np.isnan(x), codes_among(column, pair)
    low, high = x[scored & (codes == 0)], x[scored & (codes == 1)]
    return (high, low) if names.usual_positive(pair) == pair[0] else (low, high)


def copies_score(column: Column, x: np.ndarray) -> bool:
    """Tell whether the column is the score thresholded, or (for x of shape (n, K)) the likeliest class."""
    if x.ndim == 1:
        sides = two_sides(column, x)
        return sides is not None and apart(*sides)
    scored = ~np.isnan(x).any(axis=1)
    codes, top = column.classes().codes[scored], x[scored]
    clear = (top == top.max(axis=1, keepdims=True)).sum(axis=1) == 1
    pairs = set(zip(codes[clear].tolist(), top.argmax(axis=1)[clear].tolist(), strict=True))
    return 1 < len(pairs) == len({code for code, _ in pairs}) == len({place for _, place in pairs})


def apart(one: np.ndarray, other: np.ndarray) -> bool:
    """Tell whether one cut-off parts the two sets of scores."""
    return bool(len(one) and len(other)) and (_all_below(one, other) or _all_below(other, one))


def _all_below(low: np.ndarray, high: np.ndarray) -> bool:
    """Rounded scores may tie at the threshold, in a few rows."""
    tied = min(np.count_nonzero(low >= high.min()), np.count_nonzero(high <= low.max()))
    return bool(low.max() <= high.min() and tied <= min(len(low), len(high)) / 20)


def follows_score(column: Column, x: np.ndarray) -> bool:
    """Tell whether a two-valued column is related to the score beyond chance."""
    sides = two_sides(column, x) if x.ndim == 1 else None
    return x.ndim > 1 if sides is None else differ(*sides)


def differ(low: np.ndarray, high: np.ndarray) -> bool:
    """Tell whether one set of scores lies above the other beyond chance."""
    if not (len(low) and len(high)):
        return False
    low = np.sort(low)
    auc = (np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")).mean() / (2 * len(low))
    return bool(abs(auc - 0.5) > auc_noise(len(low), len(high)))


def auc_noise(n_low: float, n_high: float) -> float:
    """Say how far from ½ chance alone takes the AUC, but for once in a hundred."""
    return 2.5 * float(np.sqrt((n_low + n_high + 1) / (12 * n_low * n_high)))


def overlap(seen: Seen, other: Seen) -> bool:
    """Tell whether most rows have a value that the other column has too."""
    places = names.class_indices(seen, list(other))
    return 2 * sum(n for n, place in zip(seen.values(), places, strict=True) if place >= 0) > sum(seen.values())


def agree(one: np.ndarray, other: np.ndarray) -> bool:
    """Tell whether two arrays of class indices are equal more often than chance explains.

    A negative index is no class.
    """
    known = (one >= 0) & (other >= 0)
    one, other, n_rows = one[known], other[known], np.count_nonzero(known)
    if not n_rows:
        return False
    size = max(one.max(), other.max()) + 1
    by_chance = np.bincount(one, minlength=size) @ np.bincount(other, minlength=size) / n_rows**2
    noise = np.sqrt(by_chance * (1 - by_chance) / n_rows)
    return bool(np.mean(one == other) > by_chance + 2.5 * noise)
