"""The cheapest rule for given costs, with review as one more action, and the bill for any rule.

This follows the post "Taking Risks and Making Decisions". See "Costs" in docs/methods.md. The search itself is in
`cheapest`, and the arithmetic of a bill in `billing`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Ints, as_floats, check_rate
from ..outcome import OperatingPoint
from ..rules.rule import ABSTAIN, Rule
from ..sources.mixture import check_shares
from ..sources.source import Source
from .billing import Bill, Prices, review_prices
from .billing import checked_costs as checked_costs
from .cheapest import problem_of


@dataclass(frozen=True, eq=False)
class CostPoint(OperatingPoint):
    """An operating point with its cost.

    Attributes
    ----------
    bill : Bill
        What the rule costs on its source.
    expected_cost : float
        The cost of a case. It is the bill's unless `held_out`.
    held_out : bool
        A recalibrated rule was fitted to these rows, so each that it decides is priced at the class that a fit on
        the other rows gives it.
    always : int or None
        The one action (a class, or ABSTAIN) that no other ever beats, if there is one.
    """

    bill: Bill
    expected_cost: float
    held_out: bool
    always: int | None


def min_cost(
    source: Source,
    costs: ArrayLike,
    abstain_cost: ArrayLike | None = None,
    *,
    max_gamma: float | None = None,
    amounts: ArrayLike | None = None,
    recalibrate: str | None = None,
    other_cost: float | None = None,
    reviewer_accuracy: float = 1,
) -> CostPoint:
    """Take the action whose expected cost, Σ_y costs[y][action] × P(y given x), is least.

    Parameters
    ----------
    source : Sample or Mixture
    costs : (K, K) array
        `costs[true][decided]`. A gain is a negative cost.
    abstain_cost : float or (K,) array, optional
        The price of review, or one for each true class. Without it, every case with a score is decided.
    max_gamma : float, optional
        Review at most this share: the cases where it saves most.
    amounts : (n,) array, optional
        For data of two classes, each row's cost of a miss, in place of `costs[1][0]`.
    recalibrate : {"isotonic", "logistic"}, optional
        Fit the scores to the labels first; the rule carries the fit. Scores that are no probabilities always are.
    other_cost : float, optional
        What it costs to decide a case whose truth is no class. It is needed if the data has any.
    reviewer_accuracy : float
        The share of reviews that come out right. The others cost what the mistake costs, on top of the review.

    Returns
    -------
    CostPoint

    Examples
    --------
    >>> point = min_cost(figure_1, [[0, 1], [1, 0]], abstain_cost=0.2)
    >>> point.rule.lower, point.rule.upper, round(point.expected_cost, 5)
    (0.2, 0.8, 0.11207)
    """
    prices = Prices.of(source, costs, amounts, other_cost, reviewer_accuracy)
    problem = problem_of(prices, recalibrate)
    cap = None if max_gamma is None else check_rate("max_gamma", max_gamma, zero=True, one=True)
    review = review_prices(abstain_cost, source.n_classes)
    rule, own = problem.solve(review, cap)
    outcome, cost = own.outcome, own.per_case + problem.optimism(rule)
    always = _unbeaten_action(prices, review, cap)
    return CostPoint(rule, outcome.gamma, outcome.risk, outcome, own, cost, problem.is_recalibrated, always)


def _unbeaten_action(prices: Prices, review: Floats | None, cap: float | None) -> int | None:
    """Find the one action that is cheapest whatever the truth, if there is one."""
    if prices.amounts is not None:
        return None
    matrix = prices.costs if review is None else np.c_[prices.costs, review + prices.slips]
    unbeaten = np.flatnonzero((matrix == matrix.min(axis=1, keepdims=True)).all(axis=0))
    if not unbeaten.size:
        return None
    if unbeaten[0] < len(matrix):
        return int(unbeaten[0])
    return ABSTAIN if cap in (None, 1) else None  # under a cap, the scores still choose who is reviewed


def bill(
    source: Source,
    rule: Rule | Ints,
    costs: ArrayLike,
    abstain_cost: ArrayLike | None = None,
    *,
    amounts: ArrayLike | None = None,
    other_cost: float | None = None,
    reviewer_accuracy: float = 1,
) -> Bill:
    """What any rule costs on a source: a second file, say.

    Parameters
    ----------
    source, costs, abstain_cost, amounts, other_cost, reviewer_accuracy
        As for `min_cost`.
    rule : Rule or array
        Or, for a sample, a decision for each row.

    Returns
    -------
    Bill

    Examples
    --------
    >>> from indecision_core import BandRule
    >>> bill(Sample([0.1, 0.5, 0.9], [1, 0, 1]), BandRule(0.2, 0.8), [[0, 1], [4, 0]], 2).per_case
    2.0
    """
    prices = Prices.of(source, costs, amounts, other_cost, reviewer_accuracy)
    review = review_prices(abstain_cost, source.n_classes)
    return prices.bill(rule, review) if isinstance(rule, Rule) else prices.bill_of(rule, review)


def balanced_costs(shares: ArrayLike) -> Floats:
    """The matrix whose cheapest rule has the best balanced accuracy: a mistake on class y costs 1 / (K × share of y).

    Parameters
    ----------
    shares : (K,) array
        Of the classes.

    Returns
    -------
    (K, K) array

    Examples
    --------
    >>> balanced_costs([0.8, 0.2]).tolist()
    [[0.0, 0.625], [2.5, 0.0]]
    """
    given = as_floats("shares", shares)
    return (1 - np.eye(given.size)) / (given.size * check_shares("shares", given, given.size)[:, None])
