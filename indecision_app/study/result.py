"""What a target comes to on one score: numbers, and no words."""

from dataclasses import dataclass, replace
from typing import Self

import indecision_core as ic

from .subject import Subject
from .target import AUTO, Target

SENSITIVITY, SPECIFICITY = ic.USUAL_RATES[:2]


@dataclass(frozen=True, eq=False)
class Result:
    """A rule and what it does. Shares are of all cases, weighted to the population.

    A slider's preview has an `outcome` only for limits on two sides, and never a `point`.
    """

    target: Target
    rule: ic.Rule
    gamma: float
    risk: float | None
    promise: ic.Promise | None = None
    outcome: ic.Outcome | None = None
    cost: float | None = None  # of a case, on the source
    point: ic.OperatingPoint | None = None

    @classmethod
    def of(cls, target: Target, found: ic.Answer) -> Self:
        if not isinstance(found, ic.OperatingPoint):
            return cls(target, found.rule, found.gamma, found.risk, found.promise, found.sketch)
        cost = found.bill.per_case if isinstance(found, ic.CostPoint) else None
        return cls(target, found.rule, found.gamma, found.risk, found.promise, found.outcome, cost, found)

    @property
    def met(self) -> tuple[ic.Limit, ...]:
        return tuple(limit for limit in self.target.limits if self.rule.may_decide(limit.rate.side))

    @property
    def not_met(self) -> tuple[ic.Limit, ...]:
        """The limits on a class that the rule never decides. They hold only because nothing is done."""
        return tuple(limit for limit in self.target.limits if not self.rule.may_decide(limit.rate.side))

    def rate(self, rate: ic.Rate) -> float | None:
        return self.outcome.rate(rate) if self.outcome else None

    def asked(self, like: ic.Limit) -> float | None:
        """This target's value for a limit on the same rate, if it has one."""
        return next((limit.value for limit in self.target.limits if limit.stated is like.stated), None)

    @property
    def model_errors(self) -> float:
        return (self.risk or 0) * (1 - self.gamma)

    @property
    def reviewer_errors(self) -> float:
        return self.gamma * (1 - self.target.reviewer_accuracy)

    @property
    def system_errors(self) -> float:
        """The share that comes out wrong in the end."""
        return self.model_errors + self.reviewer_errors

    @property
    def system_sensitivity(self) -> float | None:
        """Of the positives, the share that is caught in the end."""
        return self._in_the_end(SENSITIVITY, truth=1)

    @property
    def system_specificity(self) -> float | None:
        return self._in_the_end(SPECIFICITY, truth=0)

    def _in_the_end(self, rate: ic.Rate, truth: int) -> float | None:
        """`rate` counts every review as right, so the reviewers' mistakes come off it."""
        if self.outcome is None or self.rule.n_classes != 2 or (with_reviews := self.outcome.rate(rate)) is None:
            return None
        row = self.outcome.counts[truth]
        return with_reviews - (1 - self.target.reviewer_accuracy) * float(row[-1] / row.sum())


@dataclass(frozen=True, eq=False)
class Attempt:
    """A target tried on one score. It has a `result` or a `refusal`.

    `subject` has the target's groups and population, and `target` says which recalibration was used, if any.
    """

    subject: Subject
    target: Target
    result: Result | None
    refusal: ic.Unreachable | None
    recalibration: ic.RecalibrationTrial | None

    def required(self) -> Result:
        """The result, or else the refusal is raised."""
        if self.result is None:
            raise self.refusal or ic.Unreachable("")
        return self.result

    @property
    def point(self) -> ic.OperatingPoint:
        point = self.required().point
        assert point is not None
        return point


def attempt(subject: Subject, target: Target, *, quick: bool = False) -> Attempt:
    """A `quick` attempt is for a drag: it skips the pass over the rows, and the advice in a refusal."""
    subject, trial = target.studied(subject), None
    if target.objective == "cost" and subject.sample and not subject.sample.rows.labels_reach_all:
        reason = "What a rule costs cannot be measured, because whole ranges of the scores have no labelled case."
        return Attempt(subject, target, None, ic.Unreachable(reason, cause="uneven_labels"), None)
    if target.recalibrate == AUTO:
        trial = target.try_recalibration(subject)
        target = replace(target, recalibrate=trial.method if trial and trial.clearly_cheaper else None)
    try:
        found = target.preview(subject.quick) if quick and target.objective != "cost" else target.solve(subject)
    except ic.Unreachable as refusal:
        return Attempt(subject, target, None, refusal.with_traceback(None), trial)
    return Attempt(subject, target, Result.of(target, found), None, trial)


def preview(subject: Subject, target: Target) -> Result | None:
    """For one stop of a slider."""
    return attempt(subject, target, quick=True).result


def best_case(subject: Subject, target: Target) -> Result | None:
    """What a promised target would come to with no promise."""
    return preview(subject, replace(target, confidence=None)) if target.confidence else None


def deciding_all(subject: Subject, target: Target) -> Result:
    """The rule that reviews only the cases with no score."""
    plain = Target("abstention", gamma=subject.source.least_gamma, band=target.band)
    return Result.of(replace(plain, reviewer_accuracy=target.reviewer_accuracy), plain.preview(subject.quick))
