"""The idea that carries the core (the paper's Lemma 3): order the cases, accumulate their mass, cut."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .checks import Floats, Ints
from .rules.rule import Tie
from .tolerances import LAST_DIGIT, LEAST_SHARE, TINY


@dataclass(frozen=True, eq=False)
class Ladder:
    """Groups of tied cases, in the order in which a rule takes them.

    Position i means "the first i groups". `total[i]` is their mass, and `marked[i]` the part of it that an
    objective counts: errors, one class, or cost. A sample's groups move whole. A mixture's can be split, so its
    positions are fractional; its `widths` are positive on plateaus, where a split means a random share.

    Untidy data also has running counts of `others`, whose truth is no class, and of `unlabelled` cases; neither is
    ever marked. Its `unscored` cases are on no step.
    """

    levels: Floats  # (m,)
    total: Floats  # (m + 1,)
    marked: Floats  # (m + 1,)
    widths: Floats | None = None
    others: Floats | None = None
    unlabelled: Floats | None = None
    unscored: float = 0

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

    @property
    def divisible(self) -> bool:
        return self.widths is not None

    def read(self, running: Floats, position: Any) -> Any:
        """The value of `total` or `marked` at each position."""
        step = np.minimum(position, self.size - 1).astype(np.intp)
        return running[step] + (position - step) * (running[step + 1] - running[step])

    def reach(self, running: Floats, budget: Any) -> Any:
        """The furthest position at which `total` or `marked` is within each budget."""
        if not self.divisible:  # 0.29 * 100 must allow 29 rows
            return np.searchsorted(running, np.multiply(budget, 1 + LAST_DIGIT), side="right") - 1
        step = np.minimum(np.searchsorted(running, budget, side="right") - 1, self.size - 1)
        rise = np.maximum(running[step + 1] - running[step], TINY)
        return np.where(budget >= running[-1], self.size, step + np.minimum(budget - running[step], rise) / rise)

    def cover(self, mass: Floats | float) -> Any:
        """The first position that holds at least each mass."""
        if self.divisible:
            return self.reach(self.total, np.maximum(mass, 0))
        return np.minimum(np.searchsorted(self.total, np.subtract(mass, LAST_DIGIT * self.mass)), self.size)

    def last_within(self, events: Floats, trials: Floats, rate: float) -> float:
        """The furthest position on a mixture's ladder at which events ÷ trials is at most the rate."""
        excess = events - rate * (1 + LEAST_SHARE) * trials  # a rate equal to a plateau's own is met on it
        step = int(np.flatnonzero(excess <= 0)[-1])
        return step if step == self.size else step + excess[step] / (excess[step] - excess[step + 1])

    def threshold(self, position: float) -> tuple[float, Tie]:
        """The level of the last group taken, and what happens to cases at that level."""
        step = max(int(np.ceil(position)) - 1, 0)
        if self.widths is None or self.widths[step] == 0:
            return float(self.levels[step]), Tie()
        return float(self.levels[step]), Tie(float(position - step), float(self.widths[step]))

    def marks(self, most: int) -> NDArray[np.intp]:
        """Positions from 0 to the end: all if there are at most `most`, else about that many, denser at the start."""
        if self.size <= most:
            return np.arange(self.size + 1)
        found = [np.array([0, self.size - 1, self.size])]
        for running in [self.total] if self.unlabelled is None else [self.total, self.judged]:
            first, last = running[1] or 1, running[-1] or 1
            masses = np.r_[np.linspace(0, last, most // 2), np.geomspace(first, last, most // 2)]
            found.append(np.searchsorted(running, masses, side="right") - 1)
        return np.unique(np.concatenate(found))

    def accumulate(self, levels: Floats, counts: Floats | None) -> Floats:
        """The running count of some of a sample's rows."""
        way = slice(None, None, 1 if self.levels[0] <= self.levels[-1] else -1)
        levels = np.sort(levels) if counts is None else levels  # in order, they are found several times quicker
        steps = np.minimum(np.searchsorted(self.levels[way], levels), self.size - 1)  # a row may stand for no case
        return running_sum(np.bincount(steps, counts, self.size)[way])

    def furthest_with(self, part: Ladder, positions: Ints, *, descending: bool) -> Ints:
        """For each position on a ladder of some of these rows, the furthest one here that takes no more of them."""
        if part is self:
            return positions
        following = np.append(part.levels, -np.inf if descending else np.inf)[positions]
        if descending:
            return self.size - np.searchsorted(self.levels[::-1], following, side="right")
        return np.searchsorted(self.levels, following)

    def from_other_end(self) -> Ladder:
        """A sample's groups in the opposite order, marking the class that was not marked."""

        def turned(running: Any) -> Any:
            return None if running is None else running[-1] - running[::-1]

        total, marked, others, unlabelled = map(turned, (self.total, self.unmarked, self.others, self.unlabelled))
        return Ladder(self.levels[::-1], total, marked, None, others, unlabelled, self.unscored)


def running_sum(values: NDArray[Any]) -> Floats:
    sums = np.empty(len(values) + 1)
    sums[0], sums[1:] = 0, values
    return np.cumsum(sums, out=sums)


def count_ladder(levels: Floats, marks: NDArray[Any], counts: Floats | None, *, descending: bool) -> Ladder:
    """The ladder of a sample's rows. `marks` holds each row's flag or cost, `counts` how many cases it stands for."""
    if counts is None and marks.dtype == bool:
        levels, marks = _sort_with_flags(levels, marks)
    else:
        order = np.argsort(levels)
        if counts is not None:
            order = order[counts[order] > 0]
            counts = counts[order]
        levels, marks = levels[order], marks[order] * (1 if counts is None else counts)
    way = slice(None, None, -1 if descending else 1)
    is_end = np.ones(len(levels) + 1, bool)
    np.not_equal(levels[1:], levels[:-1], out=is_end[1:-1])
    levels, marks, is_end = levels[way], marks[way], is_end[way]
    if is_end.all():
        total = np.arange(len(levels) + 1.0) if counts is None else running_sum(counts[way])
        return Ladder(levels, total, running_sum(marks))
    ends = np.flatnonzero(is_end)
    total = ends.astype(np.float64) if counts is None else running_sum(counts[way])[ends]
    if marks.dtype == bool and 16 * len(ends) < len(marks):  # so few groups that no sum is needed for each row
        return Ladder(levels[ends[1:] - 1], total, np.searchsorted(np.flatnonzero(marks), ends).astype(np.float64))
    return Ladder(levels[is_end[1:]], total, running_sum(marks)[ends])


def _sort_with_flags(levels: Floats, flags: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.bool_]]:
    """Non-negative floats order as their bits do, so the flag rides in the spare bit and no argsort is needed."""
    if levels.size and levels.min() < 0:
        below = levels < 0
        low, high = _sort_with_flags(-levels[below], flags[below]), _sort_with_flags(levels[~below], flags[~below])
        return np.r_[-low[0][::-1], high[0]], np.r_[low[1][::-1], high[1]]
    keys = levels.view(np.uint64) << 1
    keys |= flags
    keys.sort()
    flags = (keys.astype(np.uint8) & 1).view(np.bool_)
    keys >>= 1
    return keys.view(np.float64), flags
