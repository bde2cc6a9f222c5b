"""What a rule does, and the result that every solver returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .checks import Floats, check_rate
from .rules import Rule


def ratio(part: Any, whole: Any) -> float | None:
    """A rate over nothing is undefined, not zero."""
    return float(part / whole) if whole > 0 else None


@dataclass(frozen=True, eq=False)
class Outcome:
    """`table[truth, decision]`, with "undecided" as the last column: counts for data, probabilities for a mixture.

    Unlabelled data has a single row.
    """

    table: Floats

    @property
    def labelled(self) -> bool:
        return len(self.table) > 1

    @property
    def total(self) -> float:
        return float(self.table.sum())

    @property
    def undecided(self) -> float:
        return float(self.table[:, -1].sum())

    @property
    def decided(self) -> float:
        return float(self.table[:, :-1].sum())

    @property
    def class_totals(self) -> Floats:
        return self.table.sum(axis=1)

    @property
    def class_decided(self) -> Floats:
        return self.table[:, :-1].sum(axis=1)

    @cached_property
    def class_errors(self) -> Floats:
        return self.table[:, :-1].sum(axis=1, where=~np.eye(len(self.table), dtype=bool))

    @property
    def errors(self) -> float:
        return float(self.class_errors.sum())

    @property
    def gamma(self) -> float:
        return self.undecided / self.total

    @property
    def risk(self) -> float | None:
        return ratio(self.errors, self.decided) if self.labelled else None

    @property
    def balanced_accuracy(self) -> float:
        """The mean, over the classes that occur, of the share decided rightly."""
        present = self.class_totals > 0
        return float(np.mean(self.table.diagonal()[present] / self.class_totals[present]))

    def error_types(self, rates: str = "per_class") -> tuple[float | None, float | None]:
        """Type I and type II error: out of each true class, or (`"paper"`) out of the decided cases."""
        out_of = self.class_totals if rates == "per_class" else (self.decided, self.decided)
        return ratio(self.table[0, 1], out_of[0]), ratio(self.table[1, 0], out_of[1])


@dataclass(frozen=True)
class Promise:
    """With probability `confidence` over the draw of the data, a returned rule's true rates are within these."""

    confidence: float
    delta: float | None = None
    alpha: float | None = None
    beta: float | None = None


class Tallies(Protocol):
    def tally(self, rule: Rule) -> Outcome: ...


@dataclass(frozen=True, eq=False)
class OperatingPoint:
    """A rule and what it does on its source. `risk` is None without labels or when nothing is decided."""

    rule: Rule
    gamma: float
    risk: float | None
    promise: Promise | None
    source: Tallies = field(repr=False)

    @cached_property
    def outcome(self) -> Outcome:
        return self.source.tally(self.rule)


def exact_interval(events: ArrayLike, trials: ArrayLike, confidence: float = 0.95) -> tuple[Any, Any]:
    """The two-sided Clopper–Pearson interval for a rate.

    >>> [round(float(end), 4) for end in exact_interval(7, 50)]
    [0.0582, 0.2674]
    """
    tail = (1 - check_rate("confidence", confidence)) / 2
    hits, misses = np.asarray(events, dtype=float), np.subtract(trials, events, dtype=float)
    if not ((hits >= 0) & (misses >= 0)).all():
        raise ValueError(f"events must be from 0 to trials, got {events!r} of {trials!r}")
    low = np.where(hits > 0, special.betaincinv(hits, misses + 1, tail), 0.0)
    return low[()], np.where(misses > 0, special.betainccinv(hits + 1, misses, tail), 1.0)[()]
