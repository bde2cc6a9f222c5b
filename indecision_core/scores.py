"""The one transform from a column's own units to what a rule compares."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .checks import Floats, Index, Ints, Mask, as_floats, check_length, check_option
from .ordering import gathered, members
from .tolerances import FAR, SINGLE_STEP

SCALES = ("probability", "percent", "logit", "log", "measurement")
READABLE_LOG_ODDS = 12  # beyond, a probability is a row of nines

type Cell = tuple[Ints, Scores]  # some rows, and their scores


@dataclass(frozen=True, eq=False)
class Scores:
    """Scores as a file holds them. A row with a NaN has no score.

    Parameters
    ----------
    values : (n,) or (n, K) array
        One score a case, or a column a class. They are neither copied nor checked for range.
    scale : {"probability", "percent", "logit", "log", "measurement"}
        The units. Logits are compared as they are, so those too large for a probability keep their order.
    direction : {"higher", "lower"}
        Which values of a single column point to class 1.
    predicted : (n,) array of class indices, optional
        Makes each value the confidence in that class, out of `n_classes`.
    sums_to_one : bool
        False for K scores that each set one class against the rest.
    groups : (n,) array of int, optional
        Each case's place among `group_names`, or −1, for a rule that differs by group.

    Examples
    --------
    >>> Scores(np.array([25.0, 90.0]), "percent", "lower").probabilities.round(2).tolist()
    [0.75, 0.1]
    """

    values: Floats
    scale: str = "probability"
    direction: str = "higher"
    predicted: Ints | None = None
    n_classes: int = 0  # by default, as the shape says
    sums_to_one: bool = True
    groups: Ints | None = None
    group_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_option("scale", self.scale, SCALES)
        check_option("direction", self.direction, ("higher", "lower"))
        object.__setattr__(self, "values", as_floats("scores", self.values))
        object.__setattr__(self, "n_classes", self.n_classes or (*self.values.shape[1:], 2)[0])

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Index) -> Scores:
        return self._part(rows, None if self.groups is None else self.groups[rows])

    def _part(self, rows: Index, groups: Ints | None) -> Scores:
        predicted = None if self.predicted is None else self.predicted[rows]
        return replace(self, values=self.values[rows], predicted=predicted, groups=groups)

    @property
    def in_log_odds(self) -> bool:
        return self.scale == "logit"

    @property
    def measured(self) -> str | None:
        """The direction of raw measurements; None for anything that stands for a probability."""
        return self.direction if self.scale == "measurement" else None

    @cached_property
    def missing(self) -> Mask | None:
        """The rows with no score, or None if there are none."""
        if not np.isnan(self.values.min(initial=0)):
            return None
        return np.asarray(np.isnan(self.values).reshape(len(self), -1).any(axis=1))

    @cached_property
    def probabilities(self) -> Floats:
        """(n,) for class 1 of two, else (n, K). Measurements stay as they are."""
        if self.measured:
            return self._bounded
        if self.n_classes == 2:
            return for_class_one(self._stated, self._opposed)
        if self.predicted is None:
            return special.softmax(self._bounded, axis=1) if self.in_log_odds else self._stated
        own = self.predicted[:, None] == np.arange(self.n_classes)
        return np.where(own, self._stated[:, None], (1 - self._stated[:, None]) / (self.n_classes - 1))

    @cached_property
    def log_odds(self) -> Floats:
        """Of class 1 of two."""
        if not self.in_log_odds:
            return special.logit(self.probabilities).clip(-FAR, FAR)
        return for_class_one(self._single, self._opposed, signed=True)

    @property
    def levels(self) -> Floats:
        """What orders two classes, rising towards class 1: log-odds for logits, else probabilities or measurements."""
        if self.measured == "lower":
            return -self.probabilities
        return self.log_odds if self.in_log_odds else self.probabilities

    @cached_property
    def top(self) -> tuple[Ints, Floats]:
        """Each case's most probable class (the first, if several) and the level of the confidence in it."""
        if self.n_classes == 2:
            if self.in_log_odds:
                return (self.log_odds > 0).view(np.int8), np.abs(self.log_odds)
            confidence = 1 - self.probabilities
            return (self.probabilities > 0.5).view(np.int8), np.maximum(self.probabilities, confidence, out=confidence)
        if self.predicted is not None:
            return self.predicted, self._bounded if self.in_log_odds else self._stated
        columns = self._bounded if self.in_log_odds else self._stated
        # In pieces that stay in the processor's cache.
        parts = [self._top_of(rows) for rows in np.array_split(columns, columns.size // 2**17 + 1)]
        return np.concatenate([best for best, _ in parts]), np.concatenate([level for _, level in parts])

    @cached_property
    def top_only(self) -> Scores:
        """Each case's most probable class with its own score, which is all that a threshold on confidence needs."""
        if self.predicted is not None:
            return self
        best, level = self.top
        own = level if self.in_log_odds else self.values[np.arange(len(best)), best]
        own = own if self.missing is None else np.where(self.missing, np.nan, own)
        return replace(self, values=own, predicted=best)

    def grouped(self, groups: ArrayLike) -> Scores:
        """With a group for each case, named as `str` names it."""
        given = np.asarray(groups)
        check_length("groups", given, len(self))
        if given.dtype.kind in "iu" and given.min() >= 0 and given.max() < 2**15:  # these need no sort
            present = np.bincount(given) > 0
            names, codes = np.flatnonzero(present), gathered(np.cumsum(present) - 1, given)
        else:
            names, codes = np.unique(given.astype(str), return_inverse=True)
        return replace(self, groups=codes, group_names=tuple(map(str, names.tolist())))

    @cached_property
    def each_group(self) -> list[Cell]:
        """One cell for each of `group_names`. They are kept, since a rule is found on them and then counted on them."""
        assert self.groups is not None
        cells = []
        for place, rows in enumerate(members(self.groups, len(self.group_names))):
            all_alike = np.full(len(rows), place, np.int32)  # quicker than reading each row's group again
            cells.append((rows, self._part(rows, all_alike)))
        return cells

    @property
    def confidence(self) -> Floats:
        """The probability of each case's most probable class, out of three or more."""
        if not self.in_log_odds:
            return self.top[1]
        return self.probabilities.max(axis=1) if self.predicted is None else self._stated

    @property
    def least_confidence(self) -> float:
        """The τ at which every case is decided."""
        return 1 / self.n_classes if self.n_classes == 2 or (self.predicted is None and self.sums_to_one) else 0.0

    def at_levels(self, levels: Floats) -> Scores:
        """Two-class scores that have these `levels`."""
        if self.measured:
            return Scores(-levels if self.measured == "lower" else levels, self.scale, self.direction)
        return Scores(levels, "logit" if self.in_log_odds else "probability")

    def cut_between(self, low: Floats | float, high: Floats | float) -> Floats:
        """A level above `low` and at most `high`, which is a short number in the units that people will read."""
        if self.scale == "log":
            with np.errstate(divide="ignore", invalid="ignore"):
                cut = np.exp(short_between(np.log(low).clip(-FAR), np.log(high)))
        elif self.in_log_odds and self.values.ndim == 2 and self.n_classes > 2:
            cut = special.logit(short_between(special.expit(low), special.expit(high)))
            cut = np.where(cut < READABLE_LOG_ODDS, cut, np.nan)
        else:
            return short_between(low, high)
        return np.where((low < cut) & (cut < high), cut, short_between(low, high))

    def _top_of(self, rows: Floats) -> tuple[Ints, Floats]:
        best = rows.argmax(axis=1)
        highest = rows[np.arange(len(rows)), best]
        if not self.in_log_odds:
            return best, np.maximum(highest, self.least_confidence)  # rounding may push it below 1/K
        rivals = np.where(best[:, None] == np.arange(self.n_classes), -np.inf, rows)
        second = rivals.max(axis=1)
        return best, (highest - second - np.log(np.exp(rivals - second[:, None]).sum(axis=1))).clip(max=FAR)

    @cached_property
    def _bounded(self) -> Floats:
        within = self.values.min(initial=0) >= -FAR and self.values.max(initial=0) <= FAR
        return self.values if within else self.values.clip(-FAR, FAR)

    @cached_property
    def _single(self) -> Floats:
        """Two logits as one."""
        logits = self._bounded
        return logits if logits.ndim == 1 else (logits[:, 1] - logits[:, 0]).clip(-FAR, FAR)

    @cached_property
    def _stated(self) -> Floats:
        """The probabilities that the columns state, whichever class they are for."""
        values = self._single if self.in_log_odds else self.values
        if values.shape[1:] == (2,):
            values = np.where(np.isnan(values[:, 0]), np.nan, values[:, 1])
        return as_probability(values, self.scale)

    @cached_property
    def _opposed(self) -> Mask | bool:
        """Where the value speaks for class 0 of two."""
        return self.direction == "lower" if self.predicted is None else self.predicted == 0


def as_probability(values: Any, scale: str) -> Any:
    """Exports run this, and `for_class_one`, on formulas, so that code and library cannot drift apart."""
    if scale in ("logit", "log"):
        return special.expit(values) if scale == "logit" else np.exp(values)
    return values / 100 if scale == "percent" else values


def for_class_one(values: Any, opposed: Any, *, signed: bool = False) -> Any:
    """Probabilities, or `signed` scores, turned round where they are `opposed`: where they speak for class 0."""
    if opposed is False:
        return values
    turned = -values if signed else 1 - values
    return turned if opposed is True else np.where(opposed, turned, values)


def short_between(low: ArrayLike, high: ArrayLike) -> Floats:
    """The shortest decimal between two neighbouring scores, or `high` if there is no room for one.

    It keeps clear of both, so that neither crosses it when stored in single precision.

    >>> short_between([0.7, 139.28, -0.3, 4], [0.8, 139.41, 0.2, np.inf]).tolist()
    [0.75, 139.3, 0.0, 6.0]
    """
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    with np.errstate(all="ignore"):
        start = np.where(low <= -FAR, high - np.maximum(np.abs(high), 1), low)
        end = np.where(high >= FAR, low + np.maximum(np.abs(low), 1), high)
        unbounded = (low <= -FAR) & (high >= FAR)
        start, end = np.where(unbounded, -1, start), np.where(unbounded, 1, end)
        margin = np.minimum(SINGLE_STEP * np.maximum(np.abs(start), np.abs(end)), (end - start) / 4)
        middle, coarsest, cut = start / 2 + end / 2, np.floor(-np.log10(end - start)), high
        for digits in (coarsest + 2, coarsest + 1, coarsest):
            up, down = 10.0 ** np.maximum(digits, 0), 10.0 ** np.maximum(-digits, 0)
            rounded = np.round(middle * up / down) * down / up
            cut = np.where((start + margin < rounded) & (rounded < end - margin), rounded + 0.0, cut)
    return cut


def sum_tolerance(n_classes: int) -> float:
    """How far from 1 a row of rounded probabilities may sum."""
    return 0.02 + 0.0005 * n_classes
