"""Finding the cheapest rule: take the action whose expected cost is least, with review as one more action.

Under a cap on reviews, the price of review is raised until few enough cases are worth it. This follows the post
"Taking Risks and Making Decisions". See "Costs" in docs/methods.md.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..checks import Floats, Ints
from ..ladder import Ladder
from ..rules.cost import CostRule
from ..rules.curves import recalibrated
from ..rules.rule import ABSTAIN, BandRule, Rule, Tie
from ..sources.sample import Sample
from ..sources.source import Cases
from ..sources.thresholds import positions
from ..tolerances import ROUNDING, SINGLE_STEP
from .billing import Bill, Prices
from .recalibration import Recalibration
from .thresholds import widened


def problem_of(prices: Prices, recalibrate: str | None) -> Problem:
    if isinstance(prices.source, Sample):
        return data_problem(prices, prices.source, recalibrate)
    if recalibrate:
        raise ValueError("recalibrate is for data; a mixture's scores are exact")
    return Problem(prices)


def data_problem(prices: Prices, source: Sample, recalibrate: str | None) -> DataProblem:
    """Pose the problem with the scores made probabilities, if they are not or if that is asked for."""
    if source.scored.predicted is not None and source.n_classes > 2:
        raise ValueError("Costs need every class's probability, and this data has only the predicted class's.")
    are_probabilities = not source.direction and source.scored.sums_to_one
    if are_probabilities and not recalibrate:
        return DataProblem(prices, source)
    method, amounts = recalibrate or "isotonic", prices.amounts
    key = ("recalibration", method, None if amounts is None else hash(amounts.tobytes()))
    return DataProblem(prices, source, source.remember(key, lambda: Recalibration.of(source, method, amounts)))


@dataclass(frozen=True, eq=False)
class Problem:
    """The search where posteriors are exact. `review` is always the price of a review for each true class."""

    prices: Prices

    @property
    def amounts(self) -> Floats | None:
        return self.prices.amounts

    @property
    def is_recalibrated(self) -> bool:
        return False

    @cached_property
    def scale(self) -> float:
        """The size of the costs."""
        typical = 0 if self.amounts is None else float(self.amounts.mean())
        return max(float(np.abs(self.prices.costs).max()), typical) or 1.0

    @property
    def precision(self) -> float:
        """The relative error of a score."""
        return ROUNDING

    @cached_property
    def margin(self) -> float:
        """Costs this close are equal, so that an error in a score's last digits moves no case at a tie."""
        # A tie is between actions that cost no more than the alternatives, so the cheapest mistake sets the scale.
        gaps = np.ptp(self.prices.costs, axis=1)
        cheapest_mistake = np.min(gaps[gaps > 0], initial=gaps.max()) if self.amounts is None else gaps[0]
        return self.precision * (float(cheapest_mistake) or 1.0)

    def rule(self, review: Floats | None, tie: Tie | None = None) -> CostRule:
        """Make the Bayes rule for these prices."""
        prices, by_case = self.prices, self.amounts is not None
        costs = tuple(map(tuple, prices.costs.tolist()))
        tie = tie or Tie(1.0, max(self.margin, ROUNDING * float(np.abs(prices.costs).max())))
        if review is None or not prices.slip:
            return CostRule(costs, None if review is None else tuple(review.tolist()), tie, by_case)
        with_slips = tuple(float(f"{price:.15g}") for price in review + prices.slips)  # so thresholds stay short
        return CostRule(costs, with_slips, tie, by_case, review_misses=prices.slip if by_case else 0.0)

    def shipped(self, rule: CostRule, *, chosen: bool = False) -> Rule:
        """Give a rule its final form: two thresholds, where it is that. It was `chosen` if a cap placed them."""
        return rule.simplified()

    def expected_savings(self, cases: Cases, review: Floats) -> tuple[Ints, Floats]:
        """Give each case's cheapest class, and what a review is expected to save on it."""
        best, saving = self.rule(review).weigh(cases.scored, self.amounts)
        if cases.scored.n_classes > 2:  # a price is charged per case, even where rounded scores do not quite sum to 1
            saving /= self._probabilities(cases).sum(axis=1)
        return best, saving

    def _probabilities(self, cases: Cases) -> Floats:
        return cases.scored.probabilities

    def savings(self, cases: Cases, review: Floats) -> Ladder:
        """Order cases by what review is expected to save, marking what it really does save, but for its price."""
        prices, (best, saving) = self.prices, self.expected_savings(cases, review)
        return cases.ladder(
            saving, lambda truth: prices.losses(truth, best, self.amounts) - prices.slipped(truth), self.scale
        )

    def within_cap(self, savings: Ladder, review: Floats, cap: float) -> Rule:
        """Raise the price of review until no more than `cap` of the cases are worth it."""
        position = float(reviewed_under(cap, savings))
        if position == savings.size or savings.levels[int(position)] <= 0:  # all that are worth a review fit
            return self.shipped(self.rule(review), chosen=True)
        surcharge, tie = savings.level_past(position, self.scale)
        return self.shipped(self.rule(review + surcharge, tie), chosen=True)

    def solve(self, review: Floats | None, cap: float | None) -> tuple[Rule, Bill]:
        rule = self.shipped(self.rule(review))
        bill = self.prices.bill(rule, review)
        if review is None or cap is None or bill.outcome.gamma <= cap:
            return rule, bill
        source = self.prices.source
        source.require_room(cap)
        (rule,) = source.solve(lambda cases: (self.within_cap(self.savings(cases, review), review, cap),))
        return rule, self.prices.bill(rule, review)

    def optimism(self, rule: Rule) -> float:
        """Say how much cheaper, per case, a rule looks on the rows that it was fitted to."""
        return 0.0

    def slips_per_case(self) -> float:
        """Give the cost of reviewers' mistakes, per case, if they saw every case."""
        return float(self.prices.source.class_totals @ self.prices.slips)


def reviewed_under(cap: float, savings: Ladder) -> Floats | Ints:
    """Find how far along the ladder review can go. The cases with no score take their part of the cap first."""
    return savings.reach(savings.total, max(cap * savings.cases - savings.unscored, 0))


@dataclass(frozen=True, eq=False)
class DataProblem(Problem):
    """The search on a sample, whose scores may be rounded or need a recalibration, and whose rows may tie."""

    sample: Sample
    fit: Recalibration | None = field(default=None, repr=False)

    @property
    def is_recalibrated(self) -> bool:
        return self.fit is not None

    @property
    def precision(self) -> float:
        return ROUNDING if self.fit else 2 * SINGLE_STEP  # scores may be stored in single precision

    def rule(self, review: Floats | None, tie: Tie | None = None) -> CostRule:
        rule = replace(super().rule(review, tie), margin=self.margin)
        if self.fit is None:
            return rule
        on_log_odds = self.sample.n_classes == 2 and self.sample.scored.in_log_odds
        return replace(rule, curves=self.fit.curves, direction=self.sample.direction, on_log_odds=on_log_odds)

    def shipped(self, rule: CostRule, *, chosen: bool = False) -> Rule:
        """Thresholds that came from these rows move to short numbers in the gaps between them."""
        simple, sample = rule.simplified(), self.sample
        if not isinstance(simple, BandRule):
            return simple
        if not chosen and not self.fit:
            return widened(simple, sample)
        zeros, below_ones = positions(sample, simple)
        return sample.band_rule(zeros, sample.from_low.size - below_ones)

    def expected_savings(self, cases: Cases, review: Floats) -> tuple[Ints, Floats]:
        best, saving = super().expected_savings(cases, review)
        return best, np.round(saving / self.scale, 13) * self.scale  # equal savings that floats have split

    def _probabilities(self, cases: Cases) -> Floats:
        scores = cases.scored.probabilities
        return recalibrated(self.fit.curves, scores) if self.fit else scores

    def optimism(self, rule: Rule) -> float:
        """Each row that the rule decides is priced again, at the class that a fit on the other rows gives it."""
        if self.fit is None:
            return 0.0
        rows, amounts = self.fit.rows, self.fit.amounts
        truth, own = rows.require_labels(), rule.apply(rows.scored, 0.5, amounts)
        on_probabilities = replace(self.rule(None), curves=(), direction=None, on_log_odds=False)
        fair, _ = on_probabilities.weigh(self.fit.held_out, amounts)
        dearer = self.prices.losses(truth, fair, amounts) - self.prices.losses(truth, own, amounts)
        return float(np.average(dearer * (own != ABSTAIN), weights=rows.masses)) * (1 - self.sample.least_gamma)

    def slips_per_case(self) -> float:
        sample = self.sample
        known = sample.rows.labelled * (1.0 if sample.masses is None else sample.masses)
        return float(np.average(self.prices.slipped(sample.require_labels()), weights=known))
