"""From a request to its result. The pages, the command line and Python all come through `calibrate`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

import indecision_core as ic

from .breakdown import Breakdown
from .comparison import Comparison
from .more_labels import MoreLabels
from .request import Request
from .result import Attempt, attempt
from .subject import Subject
from .verdicts import Claim, Counts, Finding, cell_claims, overall_claims, together, usual_rates


@dataclass(frozen=True, eq=False)
class Calibration(Attempt):
    """The attempt that ships, with the rest of what was asked for. Its tables are worked out when first read."""

    request: Request
    comparison: Comparison | None = None
    more_labels: MoreLabels | None = None
    breakdown: Breakdown | None = None

    @cached_property
    def decisions(self) -> np.ndarray:
        """Each row's class index or ABSTAIN."""
        assert self.subject.sample is not None
        return self.point.rule.apply(self.subject.sample.scored, 0.5, self.subject.amounts(self.target.amount))

    @cached_property
    def usual_rates(self) -> dict[str, Finding]:
        outcome = self.point.outcome
        return {rate.name: Finding.of(outcome, rate) for rate in usual_rates(self.subject.layout, outcome)}

    @cached_property
    def counts(self) -> Counts:
        if self.target.each_group and self.subject.sample:
            return Counts.of(self.subject.sample, self.decisions)
        return Counts(self.point.outcome, [])

    @cached_property
    def within(self) -> dict[Claim, Finding]:
        """Each limit within each group or decided class. With no limit, each group's share reviewed."""
        claims = cell_claims(self.point.rule, self.target, self.subject.layout)
        if not self.target.limits:
            claims = [Claim(ic.GAMMA, None, (name,), k) for k, name in enumerate(self.subject.layout.groups)]
        return together(claims, self.counts)

    @cached_property
    def limited(self) -> dict[Claim, Finding]:
        """Each rate of all the cases that has a limit, as a check would report it."""
        claims = overall_claims(self.point.rule, self.target, self.subject.layout, labelled=self.subject.labelled)
        return {claim: claim.finding(self.counts) for claim in claims if claim.limit}

    def broken_down(self, column: str) -> Breakdown:
        reading = self.subject.reading
        assert reading is not None
        return Breakdown.of(reading, reading.sample, self.decisions, self.point.rule, self.target, column)

    @cached_property
    def best_threshold(self) -> ic.BestThreshold | None:
        """For costs on a file of two classes, the single threshold that did best on it."""
        sample = self.subject.sample
        if self.target.objective != "cost" or not sample or sample.n_classes != 2 or not sample.class_totals.all():
            return None
        return self.target.best_threshold(self.subject)


def calibrate(subject: Subject, request: Request, *, quick: bool = False) -> Calibration:
    """Raises ValueError for a request that does not fit the subject. A target out of reach gives a `refusal`."""
    comparison = None
    if request.compare:
        comparison = Comparison.of(subject, request.compare, request.target, picking=request.pick_best)
        shipped = comparison.best if request.pick_best else comparison.first
    else:
        shipped = attempt(subject, request.target, quick=quick)
    more_labels = MoreLabels.of(shipped.subject, shipped.target) if request.more_labels else None
    made = Calibration(**vars(shipped), request=request, comparison=comparison, more_labels=more_labels)
    return replace(made, breakdown=made.broken_down(request.by)) if request.by and made.result else made
