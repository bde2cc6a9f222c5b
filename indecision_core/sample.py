"""Scored data: a source that supplies masses by counting."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats, Ints, as_floats, check_option, check_range
from .ladder import Ladder, count_ladder
from .memory import Memory
from .outcome import Outcome
from .rules import BandRule, ConfidenceRule, Rule, most_probable

T = TypeVar("T")


class Sample:
    """Scores with, optionally, their true classes.

    scores: (n,) probabilities of class 1, or (n, K) with a column a class.
    labels: (n,) class indices 0..K-1, or None.
    counts: (n,) how many cases each row stands for.
    direction: "higher" or "lower" marks the scores as raw measurements, and says which values point to class 1.

    >>> Sample([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1]).auc
    0.75
    """

    def __init__(
        self,
        scores: ArrayLike,
        labels: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        direction: str | None = None,
    ) -> None:
        check_option("direction", direction, (None, "higher", "lower"))
        self.direction = direction
        self.scores = _checked_scores(scores, raw=direction is not None)
        self.n_classes: int = 2 if self.scores.ndim == 1 else self.scores.shape[1]
        self.labels: Ints | None = None
        self.counts: Floats | None = None
        if labels is not None:
            whole = self._whole_numbers("labels", labels, self.n_classes - 1)
            self.labels = whole.astype(np.int8 if self.n_classes < 128 else np.int32)
        if counts is not None:
            self.counts = self._whole_numbers("counts", counts, 10**15).astype(np.float64)
        self.total = len(self.scores) if self.counts is None else int(self.counts.sum())
        if not 0 < self.total <= 10**15:
            raise ValueError(f"counts must add up to between 1 and 10^15, got {self.total}")
        self._memory = Memory(8)

    def __repr__(self) -> str:
        return f"Sample({self.total:,} cases, {self.n_classes} classes)"

    def _whole_numbers(self, name: str, given: ArrayLike, most: int) -> Any:
        values = np.asarray(given)
        values = values if values.dtype.kind in "biu" else as_floats(name, values)
        if values.shape != self.scores.shape[:1]:
            raise ValueError(f"lengths differ: {len(self.scores)} scores, but {name} has shape {values.shape}")
        check_range(name, values, 0, most, f"whole numbers from 0 to {most:,}")
        if values.dtype.kind == "f" and (values % 1).any():
            raise ValueError(f"{name} must be whole numbers, got {values[values % 1 > 0][0]}")
        return values

    def require_labels(self) -> Ints:
        if self.labels is None:
            raise ValueError("The data has no labels (true classes), so only a share to review (gamma) can be set.")
        return self.labels

    @cached_property
    def class_totals(self) -> Floats:
        return np.bincount(self.require_labels(), self.counts, self.n_classes).astype(np.float64)

    @property
    def oriented(self) -> Floats:
        """The scores, signed so that higher points to class 1."""
        return -self.scores if self.direction == "lower" else self.scores

    @cached_property
    def top(self) -> tuple[Ints, Floats]:
        return most_probable(self.scores)

    @cached_property
    def by_confidence(self) -> Ladder:
        """Most confident first, marking errors."""
        best, confidence = self.top if self.n_classes > 2 else most_probable(self.scores)
        wrong = np.zeros(len(best), bool) if self.labels is None else best != self.labels
        return count_ladder(confidence, wrong, self.counts, descending=True)

    @cached_property
    def from_low(self) -> Ladder:
        """Lowest score first, marking class 1."""
        positive = np.zeros(len(self.scores), bool) if self.labels is None else self.labels == 1
        return count_ladder(self.oriented, positive, self.counts, descending=False)

    @cached_property
    def from_high(self) -> Ladder:
        """Highest score first, marking class 0."""
        return self.from_low.from_other_end()

    def ladder(self, levels: Floats, loss: Callable[[Any], Any], scale: float | None = None) -> Ladder:
        """Highest level first, marking `loss(true class)`."""
        marks = np.zeros(len(levels)) if self.labels is None else loss(self.labels)
        return count_ladder(levels, marks, self.counts, descending=True)

    def solve(self, solver: Callable[["Sample"], T]) -> T:
        """Counts are exact as they are; a mixture refines its cells here."""
        return solver(self)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._memory.recall(key, compute)

    @cached_property
    def auc(self) -> float | None:
        """P(a positive outscores a negative), ties counting half; None unless two classes occur."""
        if self.labels is None or self.n_classes > 2 or not self.class_totals.all():
            return None
        negatives = self.from_low.total - self.from_low.marked
        return float(np.diff(self.from_low.marked) @ (negatives[1:] + negatives[:-1]) / 2 / self.class_totals.prod())

    @cached_property
    def accuracy(self) -> float | None:
        """The share of cases whose most probable class is the true one; None for raw measurements."""
        if self.labels is None or self.direction:
            return None
        return float(np.average(most_probable(self.scores)[0] == self.labels, weights=self.counts))

    def tally(self, rule: Rule, amounts: Floats | None = None) -> Outcome:
        """What `rule` does to these rows; on a plateau, its expected counts."""
        if rule.n_classes != self.n_classes:
            raise ValueError(f"the rule has {rule.n_classes} classes, but the data has {self.n_classes}")
        if self.direction and not rule.takes_measurements:
            raise ValueError("the rule takes probabilities, but the data holds raw measurements")
        tables = [chance * self._table(rule, draw, amounts) for draw, chance in rule.lottery()]
        return Outcome(sum(tables[1:], tables[0]))

    def _table(self, rule: Rule, draw: float, amounts: Floats | None) -> Floats:
        if isinstance(rule, BandRule) and rule.direction == self.direction and "from_low" in vars(self):
            return self._table_by_lookup(rule, draw)
        if isinstance(rule, ConfidenceRule):
            return self.count(rule.apply_to_top(*self.top, draw))[0]
        return self.count(rule.apply(self.scores, draw, amounts))[0]

    def _table_by_lookup(self, rule: BandRule, draw: float) -> Floats:
        """Once the rows are sorted, a band's two edges are found by asking the rule itself a few times."""
        ladder, sign = self.from_low, -1 if self.direction == "lower" else 1

        def decision(step: int) -> int:
            return rule.apply(sign * ladder.levels[step : step + 1], draw)[0]

        past_zeros = bisect_left(range(ladder.size), True, key=lambda step: decision(step) != 0)
        first_one = bisect_left(range(ladder.size), True, key=lambda step: decision(step) == 1)
        edges = [0, past_zeros, first_one, ladder.size]
        total, positive = np.diff(ladder.total[edges]), np.diff(ladder.marked[edges])
        return np.array([total] if self.labels is None else [total - positive, positive])[:, [0, 2, 1]]

    def count(self, decisions: Ints, groups: Ints | None = None, n_groups: int = 1) -> Floats:
        """A table of truth against decision for each group: (groups, K, K + 1), or (groups, 1, K + 1) unlabelled."""
        shape = (n_groups, 1 if self.labels is None else self.n_classes, self.n_classes + 1)
        cells = decisions.astype(np.intp)
        cells += 1
        if self.labels is not None:
            cells += self.labels.astype(np.int32) * shape[2]
        if groups is not None:
            cells += groups.astype(np.intp) * (shape[1] * shape[2])
        tables = np.bincount(cells, self.counts, int(np.prod(shape))).astype(np.float64).reshape(shape)
        return np.roll(tables, -1, axis=2)


def _checked_scores(given: ArrayLike, *, raw: bool) -> Floats:
    scores = as_floats("scores", given)
    if scores.size == 0:
        raise ValueError("scores is empty: there are no rows")
    if scores.ndim != 1 and (raw or scores.ndim != 2 or scores.shape[1] < 2):
        raise ValueError(f"scores must have shape {'(n,)' if raw else '(n,) or (n, K)'}, got {scores.shape}")
    if raw:
        check_range("scores", scores, -np.inf, np.inf, "finite numbers")
    else:
        check_range("scores", scores, 0, 1, "probabilities in [0, 1] (give raw measurements a direction)")
    if scores.ndim == 2:
        sums = scores @ np.ones(scores.shape[1])
        worst = np.abs(sums - 1).argmax()
        if abs(sums[worst] - 1) > sum_tolerance(scores.shape[1]):
            raise ValueError(f"each row of scores must sum to 1, but row {worst} sums to {sums[worst]:.6g}")
    scores = scores[:, 1] if scores.shape[1:] == (2,) else scores
    # Sorted copies are kept, so a caller's later edits must not reach the rows.
    scores = scores.copy() if scores.flags.writeable else scores
    scores.flags.writeable = False
    return scores


def sum_tolerance(n_classes: int) -> float:
    """How far from 1 a row of rounded probabilities may sum."""
    return 0.02 + 0.0005 * n_classes
