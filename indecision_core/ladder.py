"""The idea that carries the core: order the cases, accumulate their mass, cut.

This is the paper's Lemma 3, and "Order, accumulate, cut" in docs/methods.md. A sample gives a `CountedLadder` and a
mixture an `ExactLadder`. They answer the same questions, so a solver need not know which it holds.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from .checks import Floats, Ints, Mask, Numbers
from .ordering import Ranking, gathered, ranked, sorted_with_flags
from .rates import ratio
from .rules.rule import Tie
from .tolerances import LAST_DIGIT, LEAST_SHARE, NEGLIGIBLE, ROUNDING, TINY

Positions = Floats | Ints  # whole on a sample's ladder, and fractional on a mixture's
Stretches = tuple[Positions, Positions]  # the first and the last position of each of some runs
BISECTIONS = 44


@dataclass(frozen=True, eq=False)
class RiskCurve:
    """The error rate among decided cases, against the share left undecided.

    Attributes
    ----------
    gamma, risk : array
        Ascending in γ, and without γ = 1.
    decided : array
        The labelled cases (a mixture's share) behind each risk.
    """

    gamma: Floats
    risk: Floats
    decided: Floats
    continuous: bool = False

    @cached_property
    def aurc(self) -> float:
        """The area under R. On data, every case of a tie group counts the risk with the whole group decided."""
        if self.continuous:
            return float(np.trapezoid(np.r_[self.risk, self.risk[-1]], np.r_[self.gamma, 1]))
        return float(self.risk @ np.diff(np.r_[self.gamma, 1]))

    @cached_property
    def augrc(self) -> float:
        """The area under errors ÷ all cases, straight across a tie group as if its order were random."""
        return float(np.trapezoid(np.r_[self.risk * (1 - self.gamma), 0], np.r_[self.gamma, 1]))


@dataclass(frozen=True, eq=False)
class Ladder(ABC):
    """Groups of tied cases, in the order in which a rule takes them.

    Position i means "the first i groups". `total[i]` is their mass, and `marked[i]` the part of it that an
    objective counts: errors, one class, or cost.

    Untidy data also has running counts of `others`, whose truth is no class, and of `unlabelled` cases; neither is
    ever marked. Its `unscored` cases are on no step.
    """

    levels: Floats  # (m,)
    total: Floats  # (m + 1,)
    marked: Floats  # (m + 1,)
    others: Floats | None = None
    unlabelled: Floats | None = None
    unscored: float = 0
    negligible: ClassVar[float]  # a mass up to this counts as none

    @property
    def size(self) -> int:
        return len(self.levels)

    @property
    def mass(self) -> float:
        return float(self.total[-1])

    @property
    def cases(self) -> float:
        """What γ is out of."""
        return self.mass + self.unscored

    @cached_property
    def judged(self) -> Floats:
        """The running mass that has a label."""
        return self.total if self.unlabelled is None else self.total - self.unlabelled

    @cached_property
    def errors(self) -> Floats:
        """The running mistakes, where marks are mistakes."""
        return self.marked if self.others is None else self.marked + self.others

    @cached_property
    def classed(self) -> Floats:
        """The running mass whose truth is a class."""
        return self.judged if self.others is None else self.judged - self.others

    @property
    def unmarked(self) -> Floats:
        return self.classed - self.marked

    def read(self, running: Floats, position: Numbers) -> Floats:
        """Read one of the running sums at each position."""
        step = np.minimum(position, self.size - 1).astype(np.intp)
        return running[step] + (position - step) * (running[step + 1] - running[step])

    def marks(self, most: int) -> Ints:
        """Positions from 0 to the end: all if there are at most `most`, else about that many, denser at the start."""
        if self.size <= most:
            return np.arange(self.size + 1)
        found = [np.array([0, self.size - 1, self.size])]
        for running in [self.total] if self.unlabelled is None else [self.total, self.judged]:
            first, last = running[1] or 1, running[-1] or 1
            masses = np.concatenate([np.linspace(0, last, most // 2), np.geomspace(first, last, most // 2)])
            found.append(np.searchsorted(running, masses, side="right") - 1)
        positions = np.sort(np.concatenate(found))
        return positions[np.append(True, positions[1:] > positions[:-1])]  # several times quicker than np.unique

    @abstractmethod
    def reach(self, running: Floats, budget: Numbers) -> Positions:
        """Find the furthest position at which a running sum is within each budget."""

    @abstractmethod
    def cover(self, mass: Numbers) -> Positions:
        """Find the first position that holds at least each mass."""

    @abstractmethod
    def last_within(self, rate: float) -> float:
        """Find the furthest position at which the error rate is at most this."""

    @abstractmethod
    def stretches_within(self, rate: float) -> Stretches:
        """Find all the positions at which the error rate is at most this."""

    @abstractmethod
    def least_risk(self) -> float: ...

    @abstractmethod
    def risk_curve(self) -> RiskCurve: ...

    @abstractmethod
    def most_affordable(self, affords: Callable[[Floats], Floats], most: Floats) -> Floats:
        """Find the largest mass m, up to `most`, for which `affords(m)` is at least m."""

    @abstractmethod
    def level_past(self, position: float, scale: float) -> tuple[float, Tie | None]:
        """Find a level that only the cases before a position exceed, and the tie at it if a special one is needed."""


def rates_at(ladder: Ladder, position: Numbers) -> tuple[float, float | None]:
    """Give γ and the risk of the rule that decides the cases up to a position."""
    decided, judged, errors = (ladder.read(sums, position) for sums in (ladder.total, ladder.judged, ladder.errors))
    return float((ladder.cases - decided) / ladder.cases), ratio(errors, judged)


@dataclass(frozen=True, eq=False)
class ExactLadder(Ladder):
    """A mixture's ladder. Its groups can be split, so positions are fractional, and its error rate rises steadily.

    `widths` are positive on plateaus, where a split means a random share.
    """

    widths: Floats = field(kw_only=True)
    negligible = NEGLIGIBLE

    def reach(self, running: Floats, budget: Numbers) -> Floats:
        step = np.minimum(np.searchsorted(running, budget, side="right") - 1, self.size - 1)
        rise = np.maximum(running[step + 1] - running[step], TINY)
        left = budget - running[step]
        part = np.minimum(left, rise) / rise
        beyond, reached = budget >= running[-1], step + part
        return np.where(beyond, self.size, reached)

    def cover(self, mass: Numbers) -> Floats:
        return self.reach(self.total, np.maximum(mass, 0))

    def last_within(self, rate: float) -> float:
        excess = self.errors - rate * (1 + LEAST_SHARE) * self.judged  # a rate equal to a plateau's own is met on it
        step = int(np.flatnonzero(excess <= 0)[-1])
        return step if step == self.size else step + excess[step] / (excess[step] - excess[step + 1])

    def stretches_within(self, rate: float) -> Stretches:
        return np.array([1]), np.array([self.last_within(rate)])

    def least_risk(self) -> float:
        _, surest = rates_at(self, self.cover(10 * LEAST_SHARE))
        return max(surest or 0, LEAST_SHARE)

    def risk_curve(self) -> RiskCurve:
        # R bends inside a plateau, so an even grid joins the ladder's own steps.
        gamma = np.unique(np.r_[1 - self.total / self.mass, np.linspace(0, 1, 2001)].round(12))
        gamma = gamma[gamma < 1 - NEGLIGIBLE]
        decided = (1 - gamma) * self.mass
        return RiskCurve(gamma, self.read(self.marked, self.cover(decided)) / decided, decided, continuous=True)

    def most_affordable(self, affords: Callable[[Floats], Floats], most: Floats) -> Floats:
        low, high = np.where(affords(most) >= most, most, 0.0), most
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            passed = affords(middle) >= middle
            low, high = np.where(passed, middle, low), np.where(passed, high, middle)
        return low

    def level_past(self, position: float, scale: float) -> tuple[float, Tie | None]:
        step = int(position)
        width, share_left = float(self.widths[step]), min(1 - (position - step), 1 - 1e-15)
        return self.levels[step], Tie(share_left, 2 * width) if width else None

    def threshold(self, position: float) -> tuple[float, Tie]:
        """Give the level of the last group taken, and what happens to the cases at that level."""
        step = max(int(np.ceil(position)) - 1, 0)
        width = float(self.widths[step])
        return float(self.levels[step]), Tie(float(position - step), width) if width else Tie()


class CountedLadder(Ladder):
    """A sample's ladder. Tied rows move together, so positions are whole, and its error rate may rise and fall."""

    negligible = 0

    def reach(self, running: Floats, budget: Numbers) -> Ints:
        generous = np.multiply(budget, 1 + LAST_DIGIT)  # 0.29 * 100 must allow 29 rows
        return np.searchsorted(running, generous, side="right") - 1

    def cover(self, mass: Numbers) -> Ints:
        return np.minimum(np.searchsorted(self.total, np.subtract(mass, LAST_DIGIT * self.mass)), self.size)

    @cached_property
    def _least_onward(self) -> Floats:
        """The least risk at or beyond each step. It rises, so the laxest rule within a rate is one search away."""
        return np.minimum.accumulate(self.risk_curve().risk)[::-1].copy()

    def last_within(self, rate: float) -> float:
        within = int(np.searchsorted(self._least_onward, rate, side="right"))
        without_risk = self.size - len(self._least_onward)  # the first steps, if none of their cases has a label
        return without_risk + within if within else 0

    def stretches_within(self, rate: float) -> Stretches:
        within = (self.errors <= rate * (1 + ROUNDING) * self.judged) & (self.judged > 0)
        changes = np.flatnonzero(np.diff(within, append=False))
        return changes[::2] + 1, changes[1::2]

    def least_risk(self) -> float:
        return float(self._least_onward[0])

    def risk_curve(self) -> RiskCurve:
        last_unjudged = int(np.searchsorted(self.judged, 0, side="right")) - 1
        steps = slice(None, last_unjudged, -1)
        gamma = self.cases - self.total[steps]
        gamma /= self.cases
        return RiskCurve(gamma, self.errors[steps] / self.judged[steps], self.judged[steps])

    def most_affordable(self, affords: Callable[[Floats], Floats], most: Floats) -> Floats:
        while ((afforded := affords(most)) < most).any():
            most = np.minimum(most, afforded)
        return most

    def level_past(self, position: float, scale: float) -> tuple[float, Tie | None]:
        step = int(position)
        if step == 0:
            return self.levels[0] + 1e-6 * scale, Tie()
        return self.levels[step - 1 : step + 1].mean(), Tie()  # halfway, where rounding cannot move either group

    def accumulate(self, levels: Floats, counts: Floats | None) -> Floats:
        """The running count of some of a sample's rows."""
        way = slice(None, None, 1 if self.levels[0] <= self.levels[-1] else -1)
        levels = np.sort(levels) if counts is None else levels  # in order, they are found several times quicker
        steps = np.searchsorted(self.levels[way], levels)
        steps = np.minimum(steps, self.size - 1)  # a row may stand for no case
        return running_sum(np.bincount(steps, counts, self.size)[way])

    def furthest_with(self, part: Ladder, positions: Ints, *, descending: bool) -> Ints:
        """For each position on a ladder of some of these rows, the furthest one here that takes no more of them."""
        if part is self:
            return positions
        following = np.full(np.shape(positions), -np.inf if descending else np.inf)
        if part.size:
            following = np.where(positions < part.size, part.levels[np.minimum(positions, part.size - 1)], following)
        if descending:
            return self.size - np.searchsorted(self.levels[::-1], following, side="right")
        return np.searchsorted(self.levels, following)

    def from_other_end(self) -> CountedLadder:
        """A sample's groups in the opposite order, marking the class that was not marked."""

        def turned(running: Floats) -> Floats:
            return running[-1] - running[::-1]

        others, unlabelled = (None if sums is None else turned(sums) for sums in (self.others, self.unlabelled))
        return CountedLadder(
            self.levels[::-1], turned(self.total), turned(self.unmarked), others, unlabelled, self.unscored
        )


def running_sum(values: Floats | Mask) -> Floats:
    if values.dtype == bool:  # whole numbers add up several times quicker than floats
        counts = np.empty(len(values) + 1, np.int32 if len(values) < 2**31 else np.int64)
        counts[0], counts[1:] = 0, values
        return np.cumsum(counts, dtype=counts.dtype, out=counts).astype(np.float64)
    sums = np.empty(len(values) + 1)
    sums[0] = 0
    np.cumsum(values, dtype=np.float64, out=sums[1:])
    return sums


def count_ladder(levels: Floats, marks: Floats | Mask, counts: Floats | None, *, descending: bool) -> CountedLadder:
    """The ladder of a sample's rows. `marks` holds each row's flag or cost, `counts` how many cases it stands for."""
    if counts is not None or marks.dtype != bool:
        return ranked_ladder(ranked(levels), marks, counts, descending=descending)
    return _sorted_ladder(*sorted_with_flags(levels, np.asarray(marks, bool)), None, descending=descending)


def ranked_ladder(
    ranking: Ranking[np.float64], marks: Floats | Mask, counts: Floats | None, *, descending: bool
) -> CountedLadder:
    """As `count_ladder`, for rows whose order is known. Those that are not in the ranking are left out."""
    if counts is not None:
        ranking = ranking.only(counts > 0)
        counts = gathered(counts, ranking.rows)
    return _sorted_ladder(ranking.values, gathered(marks, ranking.rows), counts, descending=descending)


def _sorted_ladder(levels: Floats, marks: Floats | Mask, counts: Floats | None, *, descending: bool) -> CountedLadder:
    """The ladder of rows that are in rising order of level."""
    way = slice(None, None, -1 if descending else 1)
    marked = running_sum((marks if counts is None else counts * marks)[way])
    is_end = np.ones(len(levels) + 1, bool)
    np.not_equal(levels[1:], levels[:-1], out=is_end[1:-1])
    if is_end.all():  # with no ties, every row is a step
        total = np.arange(len(levels) + 1.0) if counts is None else running_sum(counts[way])
        return CountedLadder(levels[way], total, marked)
    levels, is_end = levels[way], is_end[way]
    ends = np.flatnonzero(is_end)
    total = ends.astype(np.float64) if counts is None else running_sum(counts[way])[ends]
    return CountedLadder(levels[is_end[1:]], total, marked[ends])
