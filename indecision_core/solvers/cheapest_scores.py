"""Whether a cost rule does better on the scores as they are, or recalibrated, judged on held-out folds.

See "Costs" in docs/methods.md.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats
from ..scores import Scores
from ..sources.draws import own_order, row_hashes
from ..sources.rows import pick
from ..sources.sample import Sample
from .billing import Prices, review_prices
from .cheapest import DataProblem
from .recalibration import FOLDS, Recalibration

STANDARD_ERRORS = 2  # by which a saving must stand clear of chance
LEAST_SAVING = 0.02  # as a share of what mistakes and reviews cost; less is not worth a harder rule to explain
MOST_ROWS = 100_000  # of weighted rows, an even selection of this many settles the question


@dataclass(frozen=True)
class RecalibrationTrial:
    """The cost of a case on held-out folds: with the scores as they are, and recalibrated by the better `method`."""

    method: str
    as_they_are: float
    recalibrated: float
    clearly_cheaper: bool


def try_recalibration(
    sample: Sample,
    costs: ArrayLike,
    abstain_cost: ArrayLike | None = None,
    *,
    max_gamma: float | None = None,
    amounts: ArrayLike | None = None,
    other_cost: float | None = None,
    reviewer_accuracy: float = 1,
) -> RecalibrationTrial | None:
    """Compare what the cheapest rule costs with and without recalibration, under any prevalence or weights.

    Parameters
    ----------
    sample, costs, abstain_cost, max_gamma, amounts, other_cost, reviewer_accuracy
        As for `min_cost`.

    Returns
    -------
    RecalibrationTrial or None
        None unless the scores are probabilities of two classes, with enough labelled cases of both.

    Examples
    --------
    >>> too_high = Sample([0.6, 0.9], [0, 1], counts=[100, 100])
    >>> try_recalibration(too_high, [[0, 1], [1, 0]])
    RecalibrationTrial(method='logistic', as_they_are=0.5, recalibrated=0.0, clearly_cheaper=True)
    """
    prices = Prices.of(sample, costs, amounts, other_cost, reviewer_accuracy)
    if sample.n_classes != 2 or sample.direction or not sample.scored.sums_to_one or not sample.class_totals.all():
        return None
    key = ("recalibrations", None if prices.amounts is None else hash(prices.amounts.tobytes()))
    fits = sample.remember(key, lambda: _fits(sample, prices.amounts))
    if not fits:
        return None
    rows, review = fits[0].rows, review_prices(abstain_cost, 2)
    cap = None
    if max_gamma is not None:  # the cases with no score take their part of it first
        cap = max(max_gamma - sample.least_gamma, 0) / (1 - sample.least_gamma)

    def costs_with(scores: Scores) -> Floats:
        part = rows.part(slice(None), scored=scores)
        own = replace(prices, source=part, amounts=fits[0].amounts)
        rule, _ = DataProblem(own, part).solve(review, cap)
        return own.by_row(part.require_labels(), rule.apply(scores, 0.5, own.amounts), review)

    plain, logistic, isotonic = map(costs_with, (rows.scored, *(fit.held_out for fit in fits)))
    unavoidable = np.r_[prices.costs.diagonal(), 0][rows.require_labels()]

    def mean(values: Floats) -> float:
        return float(np.average(values, weights=rows.masses))

    def clearly_below(challenger: Floats, holder: Floats) -> bool:
        saving = holder - challenger
        weights = 1 if rows.weights is None else rows.weights
        # A rule that decides more may have been spared its rare, dear mistake, so it is charged with one more.
        spared = float(np.max(weights * (challenger - unavoidable))) / rows.mass
        error = np.sqrt(mean(weights * (saving - mean(saving)) ** 2) / rows.mass + spared**2)
        least = max(STANDARD_ERRORS * float(error), LEAST_SAVING * abs(mean(holder - unavoidable)))
        return mean(saving) - spared > least

    # The logistic curve has two parameters and smooth thresholds, so the isotonic one must earn its place.
    holder = logistic if clearly_below(logistic, plain) else plain
    method, best = ("isotonic", isotonic) if clearly_below(isotonic, holder) else ("logistic", logistic)
    return RecalibrationTrial(method, mean(plain), mean(best), clearly_below(best, plain))


def _fits(sample: Sample, amounts: Floats | None) -> list[Recalibration]:
    """A logistic and an isotonic recalibration on the same folds; none if there are too few rows."""
    rows, judged = sample.judged()
    amounts = pick(amounts, judged)
    if rows.total < 2 * FOLDS:
        return []
    if len(rows.scored) > MOST_ROWS and (rows.weighting or amounts is not None):
        hashes = rows.rows.hashes
        kept = own_order(hashes if amounts is None else row_hashes([amounts]) + hashes)[0]
        kept = kept[:: -(-len(kept) // MOST_ROWS)]
        rows, amounts = rows.part(kept), pick(amounts, kept)
    return [Recalibration.of(rows, method, amounts) for method in ("logistic", "isotonic")]
