"""Two thresholds placed freely on one score, for data of two classes whose scores need not be true probabilities.

With no promise, it searches every pair of cuts. For a promise, a few rows plan a path of nested bands, and the other
rows test it. This is the paper's section 4.2. See "A free pair" in docs/methods.md.
"""

import zlib
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..checks import Floats, Ints, Numbers
from ..ladder import CountedLadder, Ladder, RiskCurve, running_sum
from ..outcome import Answer
from ..promises.walks import Tests, Trials
from ..rules.rule import BandRule
from ..sources.sample import Sample
from ..tolerances import FAR, ROUNDING, TINY
from ..unreachable import Unreachable
from .logistic import fit_logistic
from .thresholds import on_a_row

MOST_CUTS, CURVE_POINTS = 16_384, 200
PLANNING_SHARE, PLANNING_ROWS = 0.1, (10, 20_000)


@dataclass(frozen=True)
class FreePair:
    """Two thresholds, each wherever it does best. They have no order from strict to lax, so a promise plans one."""

    sample: Sample

    def __post_init__(self) -> None:
        if self.sample.labels is None and self.sample.direction:
            raise ValueError(
                "Raw measurements need labels (true classes), even for a share to review: with no labels nothing says "
                "where the two classes meet. If the scores are probabilities, percentages or logits, give that scale."
            )
        self.sample.require_labels()

    @property
    def _cuts(self) -> Cuts:
        return self.sample.remember("cuts", lambda: Cuts.of(self.sample))

    @property
    def _path(self) -> Path:
        return self.sample.remember("path", lambda: Path.of(self.sample))

    def _answer(self, lower: int, upper: int) -> Answer:
        sample, cuts = self.sample, self._cuts
        decided, _, risk = cuts.rates(lower, upper)
        rule = sample.band_rule(cuts.positions[lower], sample.from_low.size - cuts.positions[upper])
        return Answer(rule, float(self._gamma(decided)), float(risk) if risk < np.inf else None)

    def _gamma(self, decided: Floats) -> Floats:
        cases = self.sample.from_low.cases
        return np.maximum(cases - decided, 0) / cases

    def _widest(self, gamma: float) -> tuple[int, int]:
        low = self.sample.from_low
        return self._cuts.within(gamma * low.cases * (1 + ROUNDING) - low.unscored)

    def spending(self, gamma: float) -> Answer:
        return self._answer(*self._widest(gamma))

    def within(self, delta: float) -> Answer | None:
        return self._answer(*pair) if (pair := self._cuts.for_error(delta)) else None

    def least_risk(self) -> float:
        return float(self.curve().risk.min())

    def curve(self) -> RiskCurve:
        def compute() -> RiskCurve:
            pairs = np.transpose([self._widest(gamma) for gamma in np.arange(CURVE_POINTS) / CURVE_POINTS])
            decided, judged, risk = self._cuts.rates(*pairs)
            order = np.lexsort((risk, -decided))
            order = order[risk[order] < np.inf]
            gamma, first = np.unique(self._gamma(decided[order]), return_index=True)
            return RiskCurve(gamma, risk[order][first], judged[order][first])

        return self.sample.remember("free curve", compute)

    def tested(self) -> tuple[Tests, Ladder]:
        path = self._path

        def made() -> Tests:
            trials = Trials.of(path.unplanned, also=path.tested)
            return trials if self.sample.evidence.is_plain else trials.observing(path.all_rows)

        return self.sample.remember("free trials", made), path.all_rows

    def rule(self, position: int) -> BandRule:
        return self._path.rule(self.sample, position)


@dataclass(frozen=True, eq=False)
class Cuts:
    """Every place where a threshold may fall (an even selection, in a large file), with the counts on each side."""

    positions: Ints
    below: Floats  # cases below the cut
    judged: Floats  # those of them that have a label
    misses: Floats  # the mistakes if they are decided as class 0
    alarms: Floats  # and if the rest are decided as class 1

    @classmethod
    def of(cls, sample: Sample) -> Cuts:
        low, high = sample.from_low, sample.from_high
        positions = np.union1d(low.marks(MOST_CUTS), low.size - high.marks(MOST_CUTS))
        below, judged, misses = (running[positions] for running in (low.total, low.judged, low.errors))
        return cls(positions, below, judged, misses, high.errors[low.size - positions])

    def rates(self, lower: Ints | int, upper: Ints | int) -> tuple[Floats, Floats, Floats]:
        """Cases decided, those of them that are labelled, and the risk (infinite if none), for pairs of cuts."""
        decided, judged = (below[-1] - (below[upper] - below[lower]) for below in (self.below, self.judged))
        errors = self.misses[lower] + self.alarms[upper]
        return decided, judged, np.where(judged > 0, errors / np.maximum(judged, TINY), np.inf)

    def within(self, most: float) -> tuple[int, int]:
        """The least risk among the widest bands that hold at most so many cases."""
        upper = np.searchsorted(self.below, self.below + max(most, 0), side="right") - 1
        lower = np.searchsorted(upper, upper)  # a band that could start earlier is not the widest
        best = self.rates(lower, upper)[2].argmin()
        return int(lower[best]), int(upper[best])

    def for_error(self, delta: float) -> tuple[int, int] | None:
        """The band that decides most cases with a risk of at most δ."""
        lower, rows = np.arange(len(self.below)), self.judged[-1]
        single = int((self.misses + self.alarms).argmin())
        if self.rates(single, single)[2] <= delta:
            return single, single
        # Errors beyond δ on one side must be made up on the other. Crossed pairs cannot pass once no single cut does.
        least_excess = np.minimum.accumulate(self.alarms - delta * (rows - self.judged))
        upper = np.searchsorted(-least_excess, self.misses - delta * self.judged - ROUNDING * rows)
        lower, upper = lower[upper < len(lower)], upper[upper < len(lower)]
        decided, _, risk = self.rates(lower, upper)
        best = np.lexsort((risk, -decided, np.isinf(risk)))[0]
        return (int(lower[best]), int(upper[best])) if risk[best] < np.inf else None


@dataclass(frozen=True, eq=False)
class Path:
    """Nested bands from strict to lax, planned on a few of the `tested` rows. The others are `unplanned`."""

    lower: Floats
    upper: Floats
    unplanned: Ladder
    tested: Ladder
    all_rows: Ladder

    @classmethod
    def of(cls, sample: Sample) -> Path:
        low = sample.evidence.like_population.from_low
        if not low.classed[-1]:
            raise Unreachable("Too few rows are left to place two thresholds.", cause="too_few_rows")
        values, counts = _planning_rows(CountedLadder(low.levels, low.classed, low.marked))
        logits = _smooth_logits(counts)
        is_high = logits[np.argsort(-np.abs(logits))] > 0
        # Cuts are short numbers between planning rows. The last step brings the two sides together.
        cuts = np.r_[-np.inf, sample.scored.cut_between(values[:-1], values[1:]), np.inf]
        lower, upper = cuts[np.cumsum(~is_high)], cuts[::-1][np.cumsum(is_high)]
        tested = _count_bands(low, lower, upper)
        planning = CountedLadder(values, running_sum(counts.sum(axis=1)), running_sum(counts[:, 1]))
        planned = _count_bands(planning, lower, upper)
        unplanned = replace(tested, total=tested.total - planned.total, marked=tested.marked - planned.marked)
        return cls(lower, upper, unplanned, tested, _count_bands(sample.from_low, lower, upper))

    def rule(self, sample: Sample, position: int) -> BandRule:
        low, lower, upper = sample.from_low, float(self.lower[position - 1]), float(self.upper[position - 1])
        if on_a_row(_near(low, lower), lower) or on_a_row(_near(low, upper), upper):
            zeros, below_ones = _positions(low, lower, upper)
            return sample.band_rule(int(zeros), low.size - int(below_ones))
        band = BandRule.single(max(upper, -FAR), 1) if lower == upper else BandRule(lower, upper)
        return band.facing(sample.scored)


def _near(low: Ladder, cut: float) -> Floats:
    """Give the few levels on each side of a cut."""
    at = np.searchsorted(low.levels, cut)
    return low.levels[max(at - 8, 0) : at + 8]


def _positions(low: Ladder, lower: Numbers, upper: Numbers) -> tuple[Ints, Ints]:
    below_ones = np.searchsorted(low.levels, upper)
    return np.minimum(np.searchsorted(low.levels, lower, side="right"), below_ones), below_ones


def _count_bands(low: Ladder, lower: Floats, upper: Floats) -> Ladder:
    """Count what each of some nested bands decides, as a ladder that marks its mistakes."""
    zeros, below_ones = _positions(low, lower, upper)

    def decided(running: Floats) -> Floats:
        return np.r_[0, running[zeros] + running[-1] - running[below_ones]]

    alarms = (low.classed[-1] - low.marked[-1]) - (low.classed[below_ones] - low.marked[below_ones])
    mistaken = np.r_[0, low.marked[zeros] + alarms]
    others, unlabelled = (None if running is None else decided(running) for running in (low.others, low.unlabelled))
    return CountedLadder(lower, decided(low.total), mistaken, others, unlabelled, low.unscored)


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
    weighted = features * cases[:, None]
    sums, sizes = np.add.reduceat(weighted, starts), pooled.sum(axis=1, keepdims=True)
    centres = sums / sizes
    logits = features @ fit_logistic(centres, pooled, ridge=0.1)
    rising = (np.maximum.accumulate(logits) + np.minimum.accumulate(logits[::-1])[::-1]) / 2
    return rising + 1e-6 * z
