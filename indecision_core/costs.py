"""The cheapest rule for given costs ("Taking Risks and Making Decisions"), with review as one more action."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats, as_floats, check_range, check_rate
from .cost_rule import CostRule
from .error_target import Source, check_source
from .ladder import Ladder
from .mixture import Mixture, check_shares
from .outcome import OperatingPoint, Outcome
from .recalibration import Curve, Recalibration, recalibrated
from .rules import ABSTAIN, Rule, Tie
from .sample import Sample

LARGEST_COST = 1e15


@dataclass(frozen=True, eq=False)
class Bill:
    """The arithmetic of a cost: how many cases fall in each cell of `outcome`, and what is `spent` on each cell."""

    outcome: Outcome
    spent: Floats

    @property
    def per_case(self) -> float:
        return float(self.spent.sum() / self.outcome.total)


@dataclass(frozen=True, eq=False)
class CostPoint(OperatingPoint):
    """With recalibration, `bill` is `held_out`: each row is decided by a fit that did not see it.

    `always` is the one action (a class, or ABSTAIN) that no other ever beats, if there is one.
    """

    bill: Bill
    held_out: bool
    always: int | None
    applied: Outcome = field(repr=False)

    @property
    def expected_cost(self) -> float:
        return self.bill.per_case

    @cached_property
    def outcome(self) -> Outcome:
        return self.applied


@dataclass(frozen=True, eq=False)
class Problem:
    """A source and what mistakes cost on it. `amounts`, if any, replace the cost of a miss row by row."""

    source: Source
    costs: Floats
    amounts: Floats | None = None
    curves: tuple[Curve, ...] = ()

    @cached_property
    def scale(self) -> float:
        typical = 0 if self.amounts is None else float(self.amounts.mean())
        return max(float(np.abs(self.costs).max()), typical) or 1.0

    def rule(self, review: Floats | None, tie: Tie | None = None) -> CostRule:
        # Sums of products carry rounding error, and that must not send a case exactly at a threshold to review.
        tie = tie or Tie(1.0, 1e-14 * (float(np.abs(self.costs).max()) or 1.0))
        costs, prices = tuple(map(tuple, self.costs.tolist())), None if review is None else tuple(review.tolist())
        return CostRule(costs, prices, tie, self.amounts is not None, self.curves, self.source.direction)

    def savings(self, cases: Any, review: Floats) -> Ladder:
        """Cases by what review is expected to save, most first, marking what deciding them really costs."""
        rule = self.rule(review)
        best, saving = rule.weigh(cases.scores, self.amounts)
        if cases.n_classes > 2:  # a price is charged per case, even where rounded scores do not quite sum to 1
            saving /= (
                cases.scores.sum(axis=1) if not self.curves else recalibrated(self.curves, cases.scores).sum(axis=1)
            )

        def loss(truth: Any) -> Any:
            fixed = self.costs[truth, best]
            return fixed if self.amounts is None else np.where((truth == 1) & (best == 0), self.amounts, fixed)

        if isinstance(cases, Sample):
            saving = np.round(saving / self.scale, 13) * self.scale  # equal savings that floats have split
        return cases.ladder(saving, loss, self.scale)

    def within_cap(self, ladder: Ladder, review: Floats, cap: float) -> Rule:
        """Raise the price of review until no more than `cap` of the cases are worth it."""
        position = float(ladder.reach(ladder.total, cap * ladder.mass))
        step = min(int(position), ladder.size - 1)
        if ladder.levels[step] <= 0 or position == ladder.size:
            return self.rule(review).simplified()
        if ladder.widths is None:  # halfway between two groups, where rounding cannot move either
            surcharge = ladder.levels[step - 1 : step + 1].mean() if step else ladder.levels[0] + 1e-9 * self.scale
            return self.rule(review + surcharge).simplified()
        width = float(ladder.widths[step])
        tie = Tie(min(1 - (position - step), 1 - 1e-15), 2 * width) if width else None
        return self.rule(review + ladder.levels[step], tie).simplified()

    def solve(self, review: Floats | None, cap: float | None) -> tuple[Rule, Bill]:
        rule = self.rule(review).simplified()
        bill = self.bill(rule, review)
        if review is None or cap is None or bill.outcome.gamma <= cap:
            return rule, bill
        rule = self.source.solve(lambda cases: (self.within_cap(self.savings(cases, review), review, cap),))[0]
        return rule, self.bill(rule, review)

    def bill(self, rule: Rule, review: Floats | None) -> Bill:
        source, prices = self.source, np.c_[self.costs, np.zeros(len(self.costs)) if review is None else review]
        if self.amounts is None or isinstance(source, Mixture):
            outcome = source.tally(rule)
            return Bill(outcome, outcome.table * prices)
        decisions = rule.apply(source.scores, 0.5, self.amounts)
        outcome = Outcome(source.count(decisions)[0])
        spent, missed = outcome.table * prices, (decisions == 0) & (source.require_labels() == 1)
        spent[1, 0] = (self.amounts[missed] * (1 if source.counts is None else source.counts[missed])).sum()
        return Bill(outcome, spent)

    def always(self, review: Floats | None, cap: float | None) -> int | None:
        if self.amounts is not None:
            return None
        matrix = self.costs if review is None else np.c_[self.costs, review]
        unbeaten = np.flatnonzero((matrix == matrix.min(axis=1, keepdims=True)).all(axis=0))
        if not unbeaten.size:
            return None
        if unbeaten[0] < len(matrix):
            return int(unbeaten[0])
        return ABSTAIN if cap in (None, 1) else None  # under a cap, the scores still choose who is reviewed


@dataclass(frozen=True, eq=False)
class ReviewCurve:
    """The cheapest rule's γ and cost per case at any price of review, from one ordering of the cases."""

    ladder: Ladder
    held_out: Ladder  # the same, unless the scores are recalibrated
    shipped: Problem

    @property
    def highest_price(self) -> float:
        """The price at which review stops paying for any case."""
        return max(float(self.ladder.levels[0]), 0.0)

    def at(self, price: ArrayLike, max_gamma: float | None = None) -> tuple[Any, Any]:
        """γ is the shipped rule's, and the cost is measured on held-out rows."""
        return self._on(self.ladder, price, max_gamma)[0], self._on(self.held_out, price, max_gamma)[1]

    def _on(self, ladder: Ladder, price: ArrayLike, max_gamma: float | None) -> tuple[Any, Any]:
        position = ladder.size - np.searchsorted(
            ladder.levels[::-1], np.add(price, 1e-14 * self.shipped.scale), "right"
        )
        if max_gamma is not None:
            position = np.minimum(position, ladder.reach(ladder.total, max_gamma * ladder.mass))
        reviewed = ladder.read(ladder.total, position)
        cost = ladder.marked[-1] - ladder.read(ladder.marked, position) + reviewed * price
        return reviewed / ladder.mass, cost / ladder.mass

    def rule(self, price: float, max_gamma: float | None = None) -> Rule:
        """A quick preview of the rule at a price; `min_cost` gives the exact one."""
        free = np.zeros(len(self.shipped.costs))
        if max_gamma is not None and self.at(price)[0] > max_gamma:
            return self.shipped.within_cap(self.ladder, free, max_gamma)
        return self.shipped.rule(free + price).simplified()


def min_cost(
    source: Source,
    costs: ArrayLike,
    abstain_cost: ArrayLike | None = None,
    *,
    max_gamma: float | None = None,
    amounts: ArrayLike | None = None,
    recalibrate: str | None = None,
) -> CostPoint:
    """Take the action with the least Σ_y costs[y][action] × P(y given x); a gain is a negative cost.

    abstain_cost: the price of review: None (never), one number, or one for each true class.
    max_gamma: review at most this share, the cases where it saves most.
    amounts: for binary data, each row's cost of a miss, in place of costs[1][0].
    recalibrate: "isotonic" or "logistic", carried inside the rule. Raw measurements default to "isotonic".

    >>> from scipy import stats
    >>> point = min_cost(Mixture([stats.norm(0, 1), stats.norm(2, 1)]), [[0, 1], [1, 0]], abstain_cost=0.2)
    >>> point.rule.lower, point.rule.upper, round(point.expected_cost, 5)
    (0.2, 0.8, 0.11207)
    """
    shipped, measured = pose(source, costs, amounts, recalibrate)
    cap = None if max_gamma is None else check_rate("max_gamma", max_gamma, zero=True, one=True)
    review = _review_prices(abstain_cost, source.n_classes)
    rule, own = shipped.solve(review, cap)
    fair = own if measured is shipped else measured.solve(review, cap)[1]
    gamma, risk, held_out = own.outcome.gamma, own.outcome.risk, measured is not shipped
    return CostPoint(rule, gamma, risk, None, source, fair, held_out, shipped.always(review, cap), own.outcome)


def review_curve(
    source: Source, costs: ArrayLike, *, amounts: ArrayLike | None = None, recalibrate: str | None = None
) -> ReviewCurve:
    """γ and cost against the price of review."""
    shipped, measured = pose(source, costs, amounts, recalibrate)
    cases: Any = source
    if isinstance(cases, Mixture):  # review saves most where two classes meet
        cases = cases.cells_for(shipped.rule(None).simplified()).finer(4)
    free = np.zeros(source.n_classes)
    own = shipped.savings(cases, free)
    return ReviewCurve(own, own if measured is shipped else measured.savings(measured.source, free), shipped)


def bill(
    source: Source,
    rule: Rule,
    costs: ArrayLike,
    abstain_cost: ArrayLike | None = None,
    *,
    amounts: ArrayLike | None = None,
) -> Bill:
    """What any rule costs on a source: a second file, say."""
    return _problem(source, costs, amounts).bill(rule, _review_prices(abstain_cost, source.n_classes))


def balanced_costs(shares: ArrayLike) -> Floats:
    """The matrix whose cheapest rule has the best balanced accuracy: a mistake on class y costs 1 / (K × share of y).

    >>> balanced_costs([0.8, 0.2]).tolist()
    [[0.0, 0.625], [2.5, 0.0]]
    """
    given = as_floats("shares", shares)
    return (1 - np.eye(given.size)) / (given.size * check_shares("shares", given, given.size)[:, None])


def pose(source: Source, costs: ArrayLike, amounts: ArrayLike | None, method: str | None) -> tuple[Problem, Problem]:
    """The problem that the shipped rule solves, and the one on which its cost is fairly measured."""
    problem = _problem(source, costs, amounts)
    method = method or ("isotonic" if source.direction else None)
    if method is None:
        return problem, problem
    if isinstance(source, Mixture):
        raise ValueError("recalibrate is for data; a mixture's scores are exact")
    matrix, by_row = problem.costs, problem.amounts
    key = ("recalibration", method, None if by_row is None else hash(by_row.tobytes()))
    fit = source.remember(key, lambda: Recalibration.of(source, method, by_row))
    return replace(problem, curves=fit.curves), Problem(
        fit.held_out, matrix, None if by_row is None else by_row[fit.rows]
    )


def _problem(source: Source, costs: ArrayLike, amounts: ArrayLike | None) -> Problem:
    check_source(source)
    matrix = checked_costs("costs", costs, (source.n_classes, source.n_classes))
    if isinstance(source, Sample):
        source.require_labels()
    if amounts is None:
        return Problem(source, matrix)
    if isinstance(source, Mixture) or source.n_classes != 2:
        raise ValueError("costs by case need data with 2 classes")
    values = as_floats("amounts", amounts)
    if values.shape != source.scores.shape:
        raise ValueError(f"lengths differ: {len(source.scores)} scores, but amounts has shape {values.shape}")
    check_range("amounts", values, 0, LARGEST_COST, "numbers from 0 to 1e15")
    return Problem(source, matrix, values)


def _review_prices(abstain_cost: ArrayLike | None, n_classes: int) -> Floats | None:
    if abstain_cost is None:
        return None
    return np.broadcast_to(checked_costs("abstain_cost", abstain_cost, (), (n_classes,)), n_classes)


def checked_costs(name: str, given: ArrayLike, *shapes: tuple[int, ...]) -> Floats:
    values = as_floats(name, given)
    if values.shape not in shapes:
        wanted = " or ".join(" × ".join(map(str, shape)) + " numbers" if shape else "one number" for shape in shapes)
        raise ValueError(f"{name} must be {wanted}, got shape {values.shape}")
    check_range(name, np.atleast_1d(values), -LARGEST_COST, LARGEST_COST, "numbers within ±1e15")
    return values
