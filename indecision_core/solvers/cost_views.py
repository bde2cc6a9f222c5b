"""What explains a binary cost rule: the front that it sits on, the luckiest threshold, and how true the scores are.

The fronts are those of the post "Taking Risks and Making Decisions". See "Costs" in docs/methods.md.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats
from ..ladder import Ladder
from ..rates import ratio
from ..rules.rule import BandRule
from ..sources.sample import Sample, as_sample
from ..sources.source import Source
from .billing import NEEDS_ROWS, Prices
from .cheapest import data_problem
from .recalibration import FOLDS, Folds, condensed

FRONT_POINTS = 8192


@dataclass(frozen=True, eq=False)
class TradeOff:
    """False alarms against misses with no abstention, from flagging nobody to flagging everybody."""

    false_alarms: Floats
    misses: Floats

    def least_misses(self, false_alarms: float) -> float:
        return float(self.misses[self.false_alarms <= false_alarms].min())


@dataclass(frozen=True)
class BestThreshold:
    """The threshold that did best on these rows, with its rates and its cost per case on them.

    `held_out_cost` is the cost per case when each fold is decided by the threshold that did best on the others.
    """

    rule: BandRule
    false_alarms: float
    misses: float
    cost: float
    held_out_cost: float | None


def error_front(
    source: Source, *, amounts: ArrayLike | None = None, cost_aware: bool = False, recalibrate: str | None = None
) -> TradeOff:
    """False alarms against misses for every threshold, with no review.

    Parameters
    ----------
    source : Sample or Mixture
        Of two classes.
    amounts : (n,) array, optional
        With them, misses are the missed share of the positives' amounts ($FNR).
    cost_aware : bool
        Flag where p > c / (c + amount), for every c, and not where the score alone is high.
    recalibrate : {"isotonic", "logistic"}, optional
        For a cost-aware front.

    Returns
    -------
    TradeOff
        Thinned to about 8,192 points.

    Examples
    --------
    >>> error_front(Sample([0.1, 0.4, 0.6, 0.9], [0, 1, 0, 1])).least_misses(0.1)
    0.5
    """
    if source.n_classes != 2 or not source.class_totals.all():
        raise ValueError("a front needs two classes, and cases of both")
    if amounts is None:
        ladder = source.cases().from_high
        negatives, positives = ladder.marked, ladder.unmarked
    else:
        ladder, positives = _by_amount(as_sample(source, NEEDS_ROWS), amounts, cost_aware, recalibrate)
        negatives = ladder.marked
    if not negatives[-1] or not positives[-1]:
        raise ValueError("a front needs scored cases of both classes, and positives whose amounts are not all 0")
    kept = ladder.marks(FRONT_POINTS)
    return TradeOff(negatives[kept] / negatives[-1], np.maximum(1 - positives[kept] / positives[-1], 0))


def _by_amount(sample: Sample, given: ArrayLike, cost_aware: bool, recalibrate: str | None) -> tuple[Ladder, Floats]:
    """Order the rows as they are flagged, marking the negatives, and give the running amounts of the positives."""
    problem = data_problem(Prices.of(sample, 1 - np.eye(2), given, 0), sample, recalibrate if cost_aware else None)
    scores, amounts = sample.scored, problem.amounts
    if cost_aware and problem.fit:
        sample, scores, amounts = problem.fit.rows, problem.fit.held_out, problem.fit.amounts
    assert amounts is not None
    with np.errstate(divide="ignore"):
        order = np.log(amounts) + scores.log_odds if cost_aware else scores.levels
    caught = sample.ladder(order, lambda truth: amounts * (truth == 1))
    return sample.ladder(order, lambda truth: truth == 0), caught.marked


def best_threshold(
    sample: Sample, costs: ArrayLike, *, amounts: ArrayLike | None = None, other_cost: float | None = None
) -> BestThreshold:
    """The cheapest single threshold on these rows; of equally cheap ones, that which flags fewest.

    Parameters
    ----------
    sample, costs, amounts, other_cost
        As for `min_cost`, with two classes.

    Returns
    -------
    BestThreshold

    Examples
    --------
    >>> best_threshold(Sample([0.1, 0.4, 0.6, 0.9], [0, 1, 0, 1]), [[0, 1], [3, 0]]).rule.upper
    0.2
    """
    if sample.n_classes != 2 or not sample.class_totals.all():
        raise ValueError("a best threshold needs two classes, and cases of both")
    prices, high, low = Prices.of(sample, costs, amounts, other_cost), sample.from_high, sample.from_low
    table = prices.table(None)
    # What flagging each position's cases adds to the cost of flagging none.
    added = (table[0, 1] - table[0, 0]) * high.marked + (table[1, 1] - table[1, 0]) * high.unmarked
    if prices.amounts is not None:
        by_row = prices.amounts - table[1, 0]
        added -= sample.ladder(sample.scored.levels, lambda truth: by_row * (truth == 1)).marked
    ones = int(added.argmin())
    rule = sample.band_rule(low.size - ones, ones)
    alarms, misses = ratio(high.marked[ones], high.marked[-1]), ratio(low.marked[low.size - ones], low.marked[-1])
    held_out = _held_out_cost(prices, sample) * low.mass / low.cases if low.judged[-1] >= 2 * FOLDS else None
    return BestThreshold(rule, alarms or 0, misses or 0, prices.bill(rule, None).per_case, held_out)


def _held_out_cost(prices: Prices, sample: Sample) -> float:
    """Give the cost of a case when each fold is decided by the threshold that is cheapest on the other folds."""
    few, amounts = condensed(sample), None
    levels = few.from_low.levels
    if prices.amounts is not None or sample.weighting:  # rows differ, so only the candidate thresholds are condensed
        few, judged = sample.judged()
        amounts = None if prices.amounts is None else prices.amounts[judged]
    folds = Folds.of(few, amounts)
    truth, by_row = few.require_labels()[folds.rows], None if amounts is None else amounts[folds.rows]
    cleared, flagged = (prices.losses(truth, np.full(len(truth), k), by_row) for k in (0, 1))
    counts = (1 if folds.counts is None else folds.counts) * (1 if few.weights is None else few.weights[folds.rows])
    steps = len(levels) + 1 - np.searchsorted(levels, few.scored.levels[folds.rows], side="right")
    size = len(levels) + 2
    by_step = np.bincount(folds.fold * size + steps, (flagged - cleared) * counts, FOLDS * size).reshape(FOLDS, size)
    added = by_step.cumsum(axis=1)  # for each fold, what each threshold adds to the cost of flagging nobody
    chosen = np.round(added.sum(axis=0) - added, 9).argmin(axis=1)
    return float((cleared * counts).sum() + added[range(FOLDS), chosen].sum()) / few.mass


def reliability(sample: Sample, bins: int = 10) -> tuple[Floats, Floats, Floats]:
    """How often class 1 really occurs at each score.

    Parameters
    ----------
    sample : Sample
        With more than two classes, the score is the confidence, and a positive is a case decided rightly.
    bins : int
        They are of about equal size, and ties stay together.

    Returns
    -------
    scores, positives, cases : array
        Each bin's mean score, and its labelled cases.

    Examples
    --------
    >>> [column.tolist() for column in reliability(Sample([0.25, 0.25, 0.75, 0.75], [0, 1, 1, 1]))]
    [[0.25, 0.75], [1.0, 2.0], [2.0, 2.0]]
    """
    sample = sample.judged()[0]
    ladder = sample.from_low if sample.n_classes == 2 else sample.by_confidence.from_other_end()
    scores = sample.scored.at_levels(ladder.levels).probabilities
    edges = np.unique(ladder.cover(np.linspace(0, ladder.mass, bins + 1)))
    cases = np.diff(ladder.total[edges])
    return np.add.reduceat(scores * np.diff(ladder.total), edges[:-1]) / cases, np.diff(ladder.marked[edges]), cases
