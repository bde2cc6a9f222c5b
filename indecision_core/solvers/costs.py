"""The cheapest rule for given costs ("Taking Risks and Making Decisions"), with review as one more action."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Ints, as_floats, check_range, check_rate
from ..ladder import Ladder
from ..outcome import OperatingPoint, Outcome
from ..rules.cost import CostRule
from ..rules.curves import recalibrated
from ..rules.rule import ABSTAIN, BandRule, Rule, Tie
from ..sources.mixture import check_shares
from ..sources.sample import UNLABELLED, Sample
from ..sources.source import Cases, Source, check_source
from ..tolerances import ROUNDING, SINGLE_STEP
from .recalibration import Recalibration
from .thresholds import band_between, widened

LARGEST_COST = 1e15


@dataclass(frozen=True, eq=False)
class Bill:
    """The arithmetic of a cost: how many `cases` fall in each cell of `outcome.counts`, and what is `spent` on each.

    Where only some cases are labelled, `cases` weights them back to each decision's full count.
    """

    outcome: Outcome
    cases: Floats
    spent: Floats
    slips: float = 0  # the part of what is spent on reviews that is the cost of reviewers' mistakes

    @property
    def per_case(self) -> float:
        return float(self.spent.sum() / self.outcome.total)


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


@dataclass(frozen=True, eq=False)
class Problem:
    """A source and what mistakes cost on it. `amounts`, if any, replace the cost of a miss row by row."""

    source: Source
    costs: Floats
    amounts: Floats | None = None
    other_cost: float = 0
    slip: float = 0  # the share of reviews that come out wrong
    fit: Recalibration | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        source: Source,
        costs: ArrayLike,
        amounts: ArrayLike | None,
        other_cost: float | None,
        reviewer_accuracy: float = 1,
    ) -> Problem:
        check_source(source)
        matrix = checked_costs("costs", costs, (source.n_classes, source.n_classes))
        source.require_labels()
        if source.others and other_cost is None:
            raise ValueError(
                f"{source.others:,} cases are none of the classes: give other_cost, the cost of deciding one"
            )
        slip = round(1 - check_rate("reviewer_accuracy", reviewer_accuracy, one=True), 15)
        problem = cls(source, matrix, None, float(checked_costs("other_cost", other_cost or 0, ())), slip)
        if amounts is None:
            return problem
        if not isinstance(source, Sample) or source.n_classes != 2:
            raise ValueError("costs by case need data with 2 classes")
        values = as_floats("amounts", amounts)
        if values.shape != (len(source.scored),):
            raise ValueError(f"lengths differ: {len(source.scored)} scores, but amounts has shape {values.shape}")
        values = values if source.scored.missing is None else np.where(source.scored.missing, 0, values)
        check_range("amounts", values, 0, LARGEST_COST, "numbers from 0 to 1e15")
        return replace(problem, amounts=values)

    def recalibrated(self, method: str | None) -> Problem:
        """Ready to be solved: with its scores made probabilities, if they are not or if that is asked for."""
        source, amounts = self.sample, self.amounts
        if source is None:
            if method:
                raise ValueError("recalibrate is for data; a mixture's scores are exact")
            return self
        if source.scored.predicted is not None and source.n_classes > 2:
            raise ValueError("Costs need every class's probability, and this data has only the predicted class's.")
        method = method or ("isotonic" if source.direction or not source.scored.sums_to_one else None)
        if method is None:
            return self
        key = ("recalibration", method, None if amounts is None else hash(amounts.tobytes()))
        return replace(self, fit=source.remember(key, lambda: Recalibration.of(source, method, amounts)))

    @property
    def sample(self) -> Sample | None:
        """Amounts, recalibration and ties belong to rows."""
        return self.source if isinstance(self.source, Sample) else None

    @cached_property
    def scale(self) -> float:
        typical = 0 if self.amounts is None else float(self.amounts.mean())
        return max(float(np.abs(self.costs).max()), typical) or 1.0

    @cached_property
    def margin(self) -> float:
        """Costs this close are equal, so that rounding, or scores stored in single precision, move no case at a tie."""
        return (2 * SINGLE_STEP if self.fit is None and self.sample else ROUNDING) * self._dearest

    @property
    def _dearest(self) -> float:
        """Of the cheapest mistake, since a tie is between actions that cost no more than the alternatives."""
        gaps = np.ptp(self.costs, axis=1)
        return float(np.min(gaps[gaps > 0], initial=gaps.max()) if self.amounts is None else gaps[0]) or 1.0

    @cached_property
    def slips(self) -> Floats:
        """What reviewers' mistakes add to a review of each class. They fall evenly on the wrong classes."""
        extra = self.costs - self.costs.diagonal()[:, None]
        if self.amounts is not None:  # the missed amount is added row by row
            extra[1, 0] = -self.costs[1, 1]
        return self.slip * extra.sum(axis=1) / (len(extra) - 1)

    def rule(self, review: Floats | None, tie: Tie | None = None) -> CostRule:
        prices = None if review is None else tuple(review.tolist())
        if review is not None and self.slip:  # as decimals, so that thresholds stay short
            prices = tuple(float(f"{price:.15g}") for price in review + self.slips)
        costs = tuple(map(tuple, self.costs.tolist()))
        source, curves = self.source, self.fit.curves if self.fit else ()
        tie = tie or Tie(1.0, max(self.margin, ROUNDING * float(np.abs(self.costs).max())))
        rule = CostRule(costs, prices, tie, self.amounts is not None, curves, source.direction)
        rule = replace(rule, review_misses=self.slip) if rule.by_case and prices else rule
        logits = bool(curves) and source.n_classes == 2 and source.cases().scored.in_log_odds
        return replace(rule, margin=self.margin, on_log_odds=logits) if source.counted else rule

    def shipped(self, rule: CostRule, *, chosen: bool = False) -> Rule:
        """As two thresholds where it is that. Those that were `chosen` on data, or fitted, move to short numbers."""
        simple, source = rule.simplified(), self.sample
        if not isinstance(simple, BandRule) or source is None:
            return simple
        if not chosen and not self.fit:
            return widened(simple, source)
        zeros, below_ones = source.positions(simple)
        return band_between(source, zeros, source.from_low.size - below_ones)

    def savings(self, cases: Cases, review: Floats) -> Ladder:
        """Cases by what review is expected to save, most first, marking what it really does save, but for its price."""
        best, saving = self.rule(review).weigh(cases.scored, self.amounts)
        if self.source.n_classes > 2:  # a price is charged per case, even where rounded scores do not quite sum to 1
            scores = cases.scored.probabilities
            saving /= (recalibrated(self.fit.curves, scores) if self.fit else scores).sum(axis=1)
        if self.source.counted:
            saving = np.round(saving / self.scale, 13) * self.scale  # equal savings that floats have split
        return cases.ladder(
            saving, lambda truth: self.losses(truth, best, self.amounts) - self.slipped(truth), self.scale
        )

    def slipped(self, truth: Any) -> Any:
        """What reviewers' mistakes would cost on each case."""
        if not self.slip:
            return 0
        fixed = np.r_[self.slips, 0, 0][truth]
        return fixed if self.amounts is None else fixed + self.slip * self.amounts * (truth == 1)

    def losses(self, truth: Any, decided: Ints, amounts: Floats | None) -> Floats:
        fixed = self.prices(None)[truth, decided]
        return fixed if amounts is None else np.where((truth == 1) & (decided == 0), amounts, fixed)

    def costs_by_row(self, decisions: Ints, review: Floats | None) -> Floats:
        """What each of a labelled sample's rows costs, given these decisions."""
        truth = self.source.require_labels()
        costs = self.prices(review)[truth, decisions]
        if self.amounts is None:
            return costs
        costs = np.where((truth == 1) & (decisions == 0), self.amounts, costs)
        return costs + self.slip * self.amounts * ((truth == 1) & (decisions == ABSTAIN))

    def within_cap(self, ladder: Ladder, review: Floats, cap: float) -> CostRule:
        """Raise the price of review until no more than `cap` of the cases are worth it."""
        position = float(ladder.reach(ladder.total, max(cap * ladder.cases - ladder.unscored, 0)))
        step = min(int(position), ladder.size - 1)
        if ladder.levels[step] <= 0 or position == ladder.size:
            return self.rule(review)
        if ladder.widths is None:  # halfway between two groups, where rounding cannot move either
            surcharge = ladder.levels[step - 1 : step + 1].mean() if step else ladder.levels[0] + 1e-6 * self.scale
            return self.rule(review + surcharge, Tie())
        width = float(ladder.widths[step])
        tie = Tie(min(1 - (position - step), 1 - 1e-15), 2 * width) if width else None
        return self.rule(review + ladder.levels[step], tie)

    def solve(self, review: Floats | None, cap: float | None) -> tuple[Rule, Bill]:
        rule = self.shipped(self.rule(review))
        bill = self.bill(rule, review)
        if review is None or cap is None or bill.outcome.gamma <= cap:
            return rule, bill
        self.source.require_room(cap)

        def solver(cases: Cases) -> tuple[Rule]:
            return (self.shipped(self.within_cap(self.savings(cases, review), review, cap), chosen=True),)

        (rule,) = self.source.solve(solver)
        return rule, self.bill(rule, review)

    def prices(self, review: Floats | None) -> Floats:
        """For each cell of an outcome. A case whose class is unknown is priced as the average of the known."""
        by_class = np.c_[self.costs, np.zeros(len(self.costs)) if review is None else review + self.slips]
        average = self.source.class_totals @ by_class / (self.source.class_totals.sum() or 1)
        return np.r_[by_class, [np.r_[np.full(len(self.costs), self.other_cost), average[-1]], average]]

    def bill(self, rule: Rule, review: Floats | None) -> Bill:
        if self.amounts is None:
            return self._priced(self.source.tally(rule), review)
        return self.bill_of(rule.apply(self.source.cases().scored, 0.5, self.amounts), review)

    def bill_of(self, decisions: Ints, review: Floats | None) -> Bill:
        """What it costs to give these decisions to a sample's rows."""
        sample = self.sample
        assert sample is not None
        bill = self._priced(sample.count(decisions), review)
        if self.amounts is not None:
            rows = np.flatnonzero(sample.labels == 1)
            amounts = self.amounts[rows] * (1 if sample.masses is None else sample.masses[rows])
            if bill.outcome.audit:
                amounts *= bill.outcome.audit.weights[sample.strata(decisions).of_row[rows]]
            bill.spent[1, 0] = amounts @ (decisions[rows] == 0)
            if self.slip and review is not None:
                missed = self.slip * amounts @ (decisions[rows] == ABSTAIN)
                bill.spent[1, -1] += missed
                bill = replace(bill, slips=bill.slips + missed)
        return bill

    def _priced(self, outcome: Outcome, review: Floats | None) -> Bill:
        cases = outcome.audit.weighted() if outcome.audit else outcome.counts
        spent = cases * self.prices(review)
        unerring = cases * replace(self, slip=0).prices(review) if self.slip else spent
        return Bill(outcome, cases, spent, float((spent - unerring).sum()))

    def flattery(self, rule: Rule) -> float:
        """How much cheaper, per case, a recalibrated rule's decisions look on the rows that it was fitted to."""
        if self.fit is None:
            return 0.0
        rows, amounts = self.fit.rows, self.fit.amounts
        own = rule.apply(rows.scored, 0.5, amounts)
        fair = replace(self.rule(None), curves=(), direction=None, on_log_odds=False).weigh(self.fit.held_out, amounts)[
            0
        ]
        dearer = self.losses(rows.labels, fair, amounts) - self.losses(rows.labels, own, amounts)
        return float(np.average(dearer * (own != ABSTAIN), weights=rows.masses)) * (1 - self.source.least_gamma)

    def always(self, review: Floats | None, cap: float | None) -> int | None:
        if self.amounts is not None:
            return None
        matrix = self.costs if review is None else np.c_[self.costs, review + self.slips]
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
    problem: Problem

    @property
    def highest_price(self) -> float:
        """The price at which review stops paying for any case."""
        return max(float(self.ladder.levels[0]), 0.0)

    def at(self, price: ArrayLike, max_gamma: float | None = None) -> tuple[Any, Any]:
        """γ and the cost per case, as `min_cost` bills them."""
        ladder, problem = self.ladder, self.problem
        tied = np.add(price, max(problem.margin, ROUNDING * problem.scale))
        position = ladder.size - np.searchsorted(ladder.levels[::-1], tied, "right")
        if max_gamma is not None:
            room = max(max_gamma * ladder.cases - ladder.unscored, 0)
            position = np.minimum(position, ladder.reach(ladder.total, room))
        losses = ladder.marked if ladder.others is None else ladder.marked + problem.other_cost * ladder.others
        decided, judged, lost = (
            sums[-1] - ladder.read(sums, position) for sums in (ladder.total, ladder.judged, losses)
        )
        reviewed = ladder.read(ladder.total, position) + ladder.unscored
        if ladder.unlabelled is not None and not problem.source.weighting:
            lost = lost * decided / np.maximum(judged, 1)
        return reviewed / ladder.cases, (lost + reviewed * price) / ladder.cases + self.all_slips

    @cached_property
    def all_slips(self) -> float:
        """Reviewers' mistakes, per case, if they saw every case. The ladder's marks are net of these."""
        problem, sample = self.problem, self.problem.sample
        if not problem.slip:
            return 0.0
        if sample is None:
            return float(problem.source.class_totals @ problem.slips)
        labels = sample.require_labels()
        known = (labels != UNLABELLED) * (1.0 if sample.masses is None else sample.masses)
        return float(np.average(problem.slipped(labels), weights=known))

    def rule(self, price: float, max_gamma: float | None = None) -> Rule:
        """A quick preview of the rule at a price; `min_cost` gives the exact one."""
        problem, free = self.problem, np.zeros(len(self.problem.costs))
        if max_gamma is not None and self.at(price)[0] > max_gamma:
            return problem.shipped(problem.within_cap(self.ladder, free, max_gamma), chosen=True)
        rule = problem.rule(free + price)
        return problem.shipped(rule) if problem.fit else rule.simplified()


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
    problem = Problem.of(source, costs, amounts, other_cost, reviewer_accuracy).recalibrated(recalibrate)
    cap = None if max_gamma is None else check_rate("max_gamma", max_gamma, zero=True, one=True)
    review = review_prices(abstain_cost, source.n_classes)
    rule, own = problem.solve(review, cap)
    cost, held_out = own.per_case + problem.flattery(rule), problem.fit is not None
    outcome = own.outcome
    return CostPoint(rule, outcome.gamma, outcome.risk, outcome, own, cost, held_out, problem.always(review, cap))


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
    problem = Problem.of(source, costs, amounts, other_cost, reviewer_accuracy).recalibrated(recalibrate)
    # Review saves most where two classes meet, so a mixture is refined there.
    cases = source.solve(lambda cases: (problem.rule(None).simplified(), cases))[1].finer(4)
    return ReviewCurve(problem.savings(cases, np.zeros(source.n_classes)), problem)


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
    >>> bill(Sample([0.1, 0.5, 0.9], [1, 0, 1]), BandRule(0.2, 0.8), [[0, 1], [4, 0]], 2).per_case
    2.0
    """
    problem, review = (
        Problem.of(source, costs, amounts, other_cost, reviewer_accuracy),
        review_prices(abstain_cost, source.n_classes),
    )
    return problem.bill(rule, review) if isinstance(rule, Rule) else problem.bill_of(rule, review)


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


def review_prices(abstain_cost: ArrayLike | None, n_classes: int) -> Floats | None:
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
