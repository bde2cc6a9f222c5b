"""The cheapest rule at every price of review, and the figures that explain it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

import indecision_core as ic
from indecision_core.ladder import Ladder
from indecision_core.solvers.nested import rates_at
from indecision_core.tolerances import LEAST_SHARE

from .result import Result, attempt
from .subject import Subject
from .target import Target, preset_costs


@dataclass(frozen=True)
class Front:
    """False alarms against misses with no review, by each way of ordering the cases, and where the rule sits.

    With amounts, misses are the missed share of the money, and there is a `by_amount` front too.
    """

    by_score: ic.TradeOff
    by_amount: ic.TradeOff | None
    false_alarms: float
    misses: float
    cost_of_all_false_alarms: float
    cost_of_all_misses: float


class Costing:
    """All that does not change with the price of review. The target has none."""

    def __init__(self, subject: Subject, target: Target) -> None:
        self.subject, self.target, self.amounts = subject, target, subject.amounts(target.amount)
        self.unreviewed = target.cheapest(subject)
        self.curve = ic.review_curve(
            subject.source,
            target.costs,
            amounts=self.amounts,
            recalibrate=target.recalibrate,
            **target.pricing(subject.source),
        )

    @staticmethod
    def of(subject: Subject, target: Target) -> Costing:
        unpriced = replace(target, abstain_cost=None)
        return subject.remember(("costing", unpriced), lambda: Costing(subject, unpriced))

    def average_price(self, prices: float | tuple[float, ...] | None) -> float | None:
        if isinstance(prices, tuple):
            return float(np.average(prices, weights=self.subject.source.class_totals))
        return prices

    def deciding_all(self, price: float) -> float:
        """The cost of a case with no review. One with no score is reviewed all the same."""
        reviewed = self.subject.source.least_gamma
        return self.unreviewed.bill.per_case + reviewed * self.reviewing_all(price)

    def reviewing_all(self, price: float) -> float:
        return price + self.curve.all_slips

    def is_beaten(self, point: ic.CostPoint, price: float) -> bool:
        """Whether deciding all, or reviewing all, cost less on this file. That takes scores that are not true."""
        if self.subject.sample is None or point.held_out:
            return False
        simpler = [self.deciding_all(price), *([] if self.target.cap else [self.reviewing_all(price)])]
        return point.expected_cost > 1.001 * min(simpler) > 0

    def previews(self, prices: list[float]) -> list[Result]:
        cap, mistakes, results = self.target.max_gamma, self._mistakes, []
        for price, gamma, cost in zip(prices, *self.curve.at(prices, cap), strict=True):
            risk = rates_at(mistakes, mistakes.cover((1 - gamma - LEAST_SHARE) * mistakes.cases))[1]
            rule = self.curve.rule(price, cap)
            results.append(Result(replace(self.target, abstain_cost=price), rule, gamma, risk, cost=cost))
        return results

    @cached_property
    def _mistakes(self) -> Ladder:
        """Whatever its price, review takes the cases that it saves most on. So one ordering gives every error rate."""
        cases, problem = self.subject.quick.cases(), self.curve.problem
        best, saving = problem.rule(np.zeros(self.subject.n_classes)).weigh(cases.scored, problem.amounts)
        return cases.ladder(-saving, lambda truth: best != truth, problem.scale)

    @cached_property
    def best_threshold(self) -> ic.BestThreshold | None:
        return self.target.best_threshold(self.subject) if self.subject.sample and self._has_front else None

    @property
    def _has_front(self) -> bool:
        return self.subject.n_classes == 2 and bool(self.subject.source.class_totals.all())

    @cached_property
    def front(self) -> Front | None:
        if not self._has_front:
            return None
        source, bill, amounts = self.subject.source, self.unreviewed.bill, self.amounts
        (cleared, alarm), (miss, caught) = self.target.costs
        (false_alarms, misses), (negatives, positives) = bill.outcome.error_types(), bill.outcome.class_totals
        all_alarms = (alarm - cleared) * negatives
        if amounts is None or self.subject.sample is None:
            all_misses = (miss - caught) * positives
            return Front(ic.error_front(source), None, false_alarms or 0, misses or 0, all_alarms, all_misses)
        at_stake = self.target.bill(self.subject.sample, np.zeros(len(amounts), int), amounts).spent[1, 0]
        by_score = ic.error_front(source, amounts=amounts)
        by_amount = ic.error_front(source, amounts=amounts, cost_aware=True, recalibrate=self.target.recalibrate)
        return Front(by_score, by_amount, false_alarms or 0, bill.spent[1, 0] / at_stake, all_alarms, at_stake)

    @cached_property
    def by_metric(self) -> dict[str, ic.Outcome]:
        """With no review: the rule for "accuracy", and the "balanced" rule or else this target's "own"."""
        subject, totals = self.subject, self.subject.source.class_totals
        # For two equally common classes these would be one number four times.
        if self.amounts is not None or not totals.all() or (subject.n_classes == 2 and np.ptp(totals) == 0):
            return {}
        outcomes = {}
        for preset in ("accuracy", "balanced"):
            plain = replace(self.target, costs=preset_costs(subject, preset), other_cost=1, max_gamma=None)
            outcomes[preset] = subject.remember(plain, partial(attempt, subject, plain)).point.outcome
        own = self.unreviewed.outcome
        if any(np.array_equal(outcome.counts, own.counts) for outcome in outcomes.values()):
            return outcomes
        return {"accuracy": outcomes["accuracy"], "own": own}
