"""What explains a binary cost rule: the front that it sits on, the luckiest threshold, and how true the scores are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats
from .costs import checked_costs, pose
from .error_target import Source
from .free_band import band_between
from .ladder import Ladder, count_ladder
from .mixture import Mixture
from .recalibration import FOLDS, Folds, condensed
from .rules import BandRule
from .sample import Sample

FRONT_POINTS = 8192


@dataclass(frozen=True, eq=False)
class Front:
    """False alarms against misses with no abstention, from flagging nobody to flagging everybody."""

    false_alarms: Floats
    misses: Floats

    def least_misses(self, false_alarms: float) -> float:
        return float(self.misses[self.false_alarms <= false_alarms].min())


@dataclass(frozen=True)
class BestThreshold:
    """The threshold that did best on these rows, and its rates on them.

    `held_out_cost` is the cost per case when each fold is decided by the threshold that did best on the others.
    """

    rule: BandRule
    false_alarms: float
    misses: float
    held_out_cost: float | None


def error_front(
    source: Source, *, amounts: ArrayLike | None = None, cost_aware: bool = False, recalibrate: str | None = None
) -> Front:
    """The FPR–FNR front. With `amounts`, misses are the missed share of the positives' amounts ($FNR).

    `cost_aware` flags where p > c / (c + amount), for every c; otherwise the score is thresholded. A front of more
    than 8,192 points is thinned.
    """
    if source.n_classes != 2 or not source.class_totals.all():
        raise ValueError("a front needs two classes, and cases of both")
    if amounts is None:
        ladder = (source.cells if isinstance(source, Mixture) else source).from_high
        negatives, positives = ladder.marked, ladder.total - ladder.marked
    else:
        shipped, measured = pose(source, 1 - np.eye(2), amounts, recalibrate)
        rows, by_row = (measured.source, measured.amounts) if cost_aware else (source, shipped.amounts)
        assert isinstance(rows, Sample) and by_row is not None
        with np.errstate(over="ignore"):
            order = rows.scores * by_row / np.maximum(1 - rows.scores, 1e-300) if cost_aware else rows.oriented
        ladder = count_ladder(order, rows.require_labels() == 0, rows.counts, descending=True)
        negatives, positives = (
            ladder.marked,
            count_ladder(order, by_row * rows.require_labels(), rows.counts, descending=True).marked,
        )
        if positives[-1] == 0:
            raise ValueError("every positive has an amount of 0, so the missed share of the amounts is undefined")
    kept = ladder.marks(FRONT_POINTS)
    return Front(negatives[kept] / negatives[-1], np.maximum(1 - positives[kept] / positives[-1], 0))


def best_threshold(sample: Sample, costs: ArrayLike) -> BestThreshold:
    """The cheapest single threshold on these rows; of equally cheap ones, that which flags fewest."""
    if sample.n_classes != 2 or not sample.class_totals.all():
        raise ValueError("a best threshold needs two classes, and cases of both")
    matrix = checked_costs("costs", costs, (2, 2))
    extra = matrix[:, 1] - matrix[:, 0]  # what flagging a case of each class adds

    def added(high: Ladder) -> Floats:
        return extra[0] * high.marked + extra[1] * (high.total - high.marked)

    high, low = sample.from_high, sample.from_low
    ones = int(added(high).argmin())
    rule = band_between(low, high, low.size - ones, ones).facing(sample.direction)
    rates = high.marked[ones] / high.marked[-1], low.marked[low.size - ones] / low.marked[-1]
    if sample.total < 2 * FOLDS:
        return BestThreshold(rule, *rates, None)
    few = condensed(sample)
    folds, size, overall = Folds.of(few, None), few.from_low.size, added(few.from_high)
    steps = size - np.searchsorted(few.from_low.levels, few.oriented[folds.rows])
    assert folds.counts is not None
    weights, cost = extra[few.require_labels()[folds.rows]] * folds.counts, float(matrix[:, 0] @ sample.class_totals)
    for fold in range(FOLDS):
        own = np.bincount(steps[folds.fold == fold], weights[folds.fold == fold], size + 1).cumsum()
        cost += own[np.round(overall - own, 9).argmin()]
    return BestThreshold(rule, *rates, cost / sample.total)


def reliability(sample: Sample, bins: int = 10) -> tuple[Floats, Floats, Floats]:
    """For bins of about equal size (ties stay together): the mean score, the positives and the cases."""
    low = sample.from_low
    edges = np.unique(low.cover(np.linspace(0, low.mass, bins + 1)))
    cases = np.diff(low.total[edges])
    means = np.add.reduceat(low.levels * np.diff(low.total), edges[:-1]) / cases
    return -means if sample.direction == "lower" else means, np.diff(low.marked[edges]), cases
