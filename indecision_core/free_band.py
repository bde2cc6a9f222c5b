"""Two thresholds placed freely on one score (the paper's section 4.2), for data of two classes."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from .checks import Floats, Ints
from .ladder import Ladder, running_sum
from .logistic import fit_logistic
from .rules import BandRule
from .sample import Sample

MOST_CUTS = 16_384
PLANNING_SHARE, PLANNING_ROWS = 0.1, (10, 20_000)


def band_between(low: Ladder, high: Ladder, zeros: float, ones: float) -> BandRule:
    """The rule that decides class 0 up to a position from the low end, and class 1 down to one from the high end."""
    upper, upper_tie = high.threshold(ones)
    if zeros + ones >= low.size:
        return BandRule.single(upper if ones else np.inf, upper_tie.share, upper_tie.width)
    lower, lower_tie = low.threshold(zeros)
    upper = upper if ones else np.inf
    return BandRule(min(lower, upper) if zeros else -np.inf, upper, lower_tie, upper_tie)


@dataclass(frozen=True, eq=False)
class Cuts:
    """Every place where a threshold may fall (an even selection, in a large file), with the counts on each side."""

    positions: Ints
    below: Floats  # cases below the cut
    misses: Floats  # class 1 among them
    alarms: Floats  # class 0 at or above the cut

    @classmethod
    def of(cls, sample: Sample) -> "Cuts":
        low, high = sample.from_low, sample.from_high
        positions = np.union1d(low.marks(MOST_CUTS), low.size - high.marks(MOST_CUTS))
        return cls(positions, low.total[positions], low.marked[positions], high.marked[low.size - positions])

    def rates(self, lower: Any, upper: Any) -> tuple[Any, Any]:
        """Cases decided, and the risk among them (infinite if none), for pairs of cuts."""
        decided = self.below[-1] - (self.below[upper] - self.below[lower])
        errors = self.misses[lower] + self.alarms[upper]
        return decided, np.where(decided > 0, errors / np.maximum(decided, 1), np.inf)

    def for_abstention(self, gamma: float) -> tuple[int, int]:
        """The least risk among the widest bands that hold at most γ of the cases."""
        upper = np.searchsorted(self.below, self.below + gamma * self.below[-1] * (1 + 1e-14), side="right") - 1
        lower = np.searchsorted(upper, upper)  # a band that could start earlier is not the widest
        best = self.rates(lower, upper)[1].argmin()
        return int(lower[best]), int(upper[best])

    def for_error(self, delta: float) -> tuple[int, int] | None:
        """The band that decides most cases with a risk of at most δ."""
        lower, rows = np.arange(len(self.below)), self.below[-1]
        single = (self.misses + self.alarms).argmin()
        if self.rates(single, single)[1] <= delta:
            return int(single), int(single)
        # Errors beyond δ on one side must be made up on the other. Crossed pairs cannot pass once no single cut does.
        least_excess = np.minimum.accumulate(self.alarms - delta * (rows - self.below))
        upper = np.searchsorted(-least_excess, self.misses - delta * self.below - 1e-14 * rows)
        lower, upper = lower[upper < len(lower)], upper[upper < len(lower)]
        decided, risk = self.rates(lower, upper)
        best = np.lexsort((risk, -decided))[0]
        return (int(lower[best]), int(upper[best])) if decided[best] > 0 else None

    def rule(self, sample: Sample, lower: int, upper: int) -> BandRule:
        ones = sample.from_low.size - self.positions[upper]
        return band_between(sample.from_low, sample.from_high, self.positions[lower], ones).facing(sample.direction)


@dataclass(frozen=True, eq=False)
class Path:
    """Nested bands from strict to lax, planned on a few rows; `ladder` counts only the other rows."""

    lower: Floats
    upper: Floats
    ladder: Ladder
    all_rows: Ladder

    @classmethod
    def of(cls, sample: Sample) -> "Path":
        low = sample.from_low
        values, counts = _planning_rows(low)
        logits = _smooth_logits(counts)
        is_high = logits[np.argsort(-np.abs(logits))] > 0
        lower = np.r_[-np.inf, values][np.cumsum(~is_high)]
        upper = np.r_[np.inf, values[::-1]][np.cumsum(is_high)]
        # The last step closes the gap between the two sides.
        lower, upper = np.r_[lower, np.nextafter(upper[-1], -np.inf)], np.r_[upper, upper[-1]]
        everything = _count_bands(low, lower, upper)
        planned = _count_bands(Ladder(values, running_sum(counts.sum(axis=1)), running_sum(counts[:, 1])), lower, upper)
        tested = Ladder(lower, everything.total - planned.total, everything.marked - planned.marked)
        return cls(lower, upper, tested, everything)

    def rule(self, position: int, direction: str | None) -> BandRule:
        lower, upper = float(self.lower[position - 1]), float(self.upper[position - 1])
        return (BandRule.single(upper, 1) if position == len(self.lower) else BandRule(lower, upper)).facing(direction)


def _count_bands(low: Ladder, lower: Floats, upper: Floats) -> Ladder:
    zeros, below_ones = np.searchsorted(low.levels, lower, side="right"), np.searchsorted(low.levels, upper)
    ones = low.mass - low.total[below_ones]
    errors = low.marked[zeros] + ones - (low.marked[-1] - low.marked[below_ones])
    return Ladder(lower, np.r_[0, low.total[zeros] + ones], np.r_[0, errors])


def _planning_rows(low: Ladder) -> tuple[Floats, Floats]:
    """Distinct scores and their class counts (m, 2), drawn by rank, so that row order cannot matter.

    The seed is a digest of all the counts. With a constant one, every file of a given size would lose the same ranks,
    and in a large tie those fix the labels: its remaining rows would always look better, or always worse.
    """
    rows = int(low.mass)
    size = min(int(np.clip(PLANNING_SHARE * rows, *PLANNING_ROWS)), (rows + 1) // 2)
    seed = zlib.crc32(np.r_[low.total[low.marks(MOST_CUTS)], low.marked[low.marks(MOST_CUTS)]].astype("<f8").tobytes())
    ranks = np.sort(np.random.default_rng(seed).choice(rows, size, replace=False)).astype(np.float64)
    steps = np.searchsorted(low.total, ranks, side="right") - 1
    positive = ranks - low.total[steps] < low.marked[steps + 1] - low.marked[steps]
    distinct, index = np.unique(steps, return_inverse=True)
    counts = np.bincount(2 * index + positive, minlength=2 * len(distinct)).reshape(-1, 2)
    return low.levels[distinct], counts.astype(np.float64)


def _smooth_logits(counts: Floats) -> Floats:
    """Strictly rising log-odds of class 1, fitted on normal scores of the ranks so that the scale cannot matter."""
    cases = counts.sum(axis=1)
    z = special.ndtri((np.cumsum(cases) - cases / 2) / cases.sum())
    features = np.vander(z, 4 if counts.sum(axis=0).min() >= 200 else 2)
    starts = np.arange(0, len(z), len(z) // 500 + 1)  # neighbours are pooled, which a smooth fit does not feel
    pooled = np.add.reduceat(counts, starts)
    centres = np.add.reduceat(features * cases[:, None], starts) / pooled.sum(axis=1, keepdims=True)
    logits = features @ fit_logistic(centres, pooled, ridge=0.1)
    rising = (np.maximum.accumulate(logits) + np.minimum.accumulate(logits[::-1])[::-1]) / 2
    return rising + 1e-6 * z
