"""The cheapest rule's γ and cost at any price of review, from one ordering of the cases.

A case is reviewed when that is expected to save more than its price. So with the cases in order of their savings, each
price is one cut. See "Costs" in docs/methods.md.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats
from ..ladder import Ladder
from ..rules.rule import Rule
from ..sources.source import Source
from ..tolerances import ROUNDING
from .billing import Prices
from .cheapest import Problem, problem_of, reviewed_under


@dataclass(frozen=True, eq=False)
class ReviewCurve:
    """The cheapest rule's γ and cost per case at any price of review, from one ordering of the cases."""

    ladder: Ladder
    problem: Problem

    @property
    def highest_price(self) -> float:
        """The price at which review stops paying for any case."""
        return max(float(self.ladder.levels[0]), 0.0)

    def at(self, price: ArrayLike, max_gamma: float | None = None) -> tuple[Floats, Floats]:
        """γ and the cost per case, as `min_cost` bills them."""
        ladder, problem = self.ladder, self.problem
        tied = np.add(price, max(problem.margin, ROUNDING * problem.scale))
        position = ladder.size - np.searchsorted(ladder.levels[::-1], tied, "right")
        if max_gamma is not None:
            position = np.minimum(position, reviewed_under(max_gamma, ladder))
        losses = ladder.marked if ladder.others is None else ladder.marked + problem.prices.other_cost * ladder.others
        decided, judged, lost = (
            sums[-1] - ladder.read(sums, position) for sums in (ladder.total, ladder.judged, losses)
        )
        reviewed = ladder.read(ladder.total, position) + ladder.unscored
        if ladder.unlabelled is not None and not problem.prices.source.weighting:
            lost = lost * decided / np.maximum(judged, 1)
        return reviewed / ladder.cases, (lost + reviewed * price) / ladder.cases + self.all_slips

    @cached_property
    def all_slips(self) -> float:
        """Reviewers' mistakes, per case, if they saw every case. The ladder's marks are net of these."""
        return self.problem.slips_per_case() if self.problem.prices.slip else 0.0

    def rule(self, price: float, max_gamma: float | None = None) -> Rule:
        """A quick preview of the rule at a price; `min_cost` gives the exact one."""
        problem, free = self.problem, np.zeros(len(self.problem.prices.costs))
        if max_gamma is not None and self.at(price)[0] > max_gamma:
            return problem.within_cap(self.ladder, free, max_gamma)
        rule = problem.rule(free + price)
        return problem.shipped(rule) if problem.is_recalibrated else rule.simplified()


def review_curve(
    source: Source,
    costs: ArrayLike,
    *,
    amounts: ArrayLike | None = None,
    recalibrate: str | None = None,
    other_cost: float | None = None,
    reviewer_accuracy: float = 1,
) -> ReviewCurve:
    """The cheapest rule's γ and cost at any price of review.

    Parameters
    ----------
    source, costs, amounts, recalibrate, other_cost, reviewer_accuracy
        As for `min_cost`.

    Returns
    -------
    ReviewCurve

    Examples
    --------
    >>> [round(float(value), 3) for value in review_curve(figure_1, [[0, 1], [1, 0]]).at(0.2)]
    [0.334, 0.112]
    """
    problem = problem_of(Prices.of(source, costs, amounts, other_cost, reviewer_accuracy), recalibrate)
    # Review saves most where two classes meet, so a mixture is refined there.
    cases = source.solve(lambda cases: (problem.rule(None).simplified(), cases))[1].finer(4)
    return ReviewCurve(problem.savings(cases, np.zeros(source.n_classes)), problem)
