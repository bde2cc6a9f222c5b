"""Several scores set the same target on the same rows, and the best of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import indecision_core as ic

from .result import Attempt, Result, attempt, best_case
from .rivals import Rival
from .subject import Subject
from .target import Target

type Measure = Literal["gamma", "risk", "type1", "type2", "expected_cost"]

FOLLOW_FIRST = "Which cases have labels depends on the first score, so no other can be measured on them."


@dataclass(frozen=True, eq=False)
class Comparison:
    """`attempts` are by the score's name, with the file's own score first."""

    attempts: dict[str, Attempt]
    measure: Measure
    picking: bool

    @classmethod
    def of(cls, subject: Subject, rivals: Sequence[Rival], target: Target, *, picking: bool) -> Self:
        """When the best is to be picked, the scores share the confidence, so that choosing keeps the promise."""
        subject = target.studied(subject)
        subjects = {_name(own): own for own in (subject, *(rival.beside(subject) for rival in rivals))}
        if picking and target.confidence:
            target = replace(target, best_of=len(subjects))
        first, *others = subjects
        attempts = {first: attempt(subject, target)}
        for name in others:
            attempts[name] = (
                _unmeasured(subjects[name], target) if subject.source.uneven_labels else attempt(subjects[name], target)
            )
        return cls(attempts, _measure(target), picking)

    @property
    def measurable(self) -> dict[str, Attempt]:
        """Labels that were chosen by the first score say nothing fair about another."""
        attempts = list(self.attempts.items())
        return dict(attempts[:1] if self.first.subject.source.uneven_labels else attempts)

    def value(self, result: Result | None) -> float | None:
        """What the target leaves to be made least."""
        if result is None:
            return None
        if isinstance(result.point, ic.CostPoint):
            return result.point.expected_cost
        false_alarms, misses = ic.ERROR_TYPES[result.target.rates]
        if self.measure in ("type1", "type2"):
            return result.rate(false_alarms if self.measure == "type1" else misses)
        return result.risk if self.measure == "risk" else result.gamma

    @cached_property
    def winners(self) -> list[str]:
        """The scores that meet the most limits and, among those, do best."""
        ranks = {
            name: (len(own.result.not_met), value)
            for name, own in self.attempts.items()
            if own.result and (value := self.value(own.result)) is not None
        }
        return [name for name, rank in ranks.items() if rank == min(ranks.values())]

    @property
    def first(self) -> Attempt:
        return next(iter(self.attempts.values()))

    @property
    def best(self) -> Attempt:
        return self.attempts[self.winners[0]] if self.winners else self.first

    @cached_property
    def best_cases(self) -> dict[str, float | None]:
        """Each score's value with no promise."""
        found = {name: self.value(best_case(own.subject, own.target)) for name, own in self.measurable.items()}
        return dict.fromkeys(self.attempts) | found

    @cached_property
    def curves(self) -> dict[str, ic.RiskCurve]:
        labelled = {name: own for name, own in self.measurable.items() if own.subject.labelled}
        curves = {name: ic.risk_curve(own.subject.source, band=own.target.band) for name, own in labelled.items()}
        return {name: curve for name, curve in curves.items() if len(curve.gamma)}


def _unmeasured(rival: Subject, target: Target) -> Attempt:
    return Attempt(target.studied(rival), target, None, ic.Unreachable(FOLLOW_FIRST, cause="uneven_labels"), None)


def _name(subject: Subject) -> str:
    columns = subject.layout.score
    return columns[-1] if subject.n_classes == 2 or not columns[1:] else f"{columns[0]} … {columns[-1]}"


def _measure(target: Target) -> Measure:
    if target.objective == "cost":
        return "expected_cost"
    if target.objective == "abstention":
        return "risk"
    if target.objective == "neyman_pearson" and target.beta is None:
        return "type2"
    if target.objective == "neyman_pearson" and target.alpha is None:
        return "type1"
    return "gamma"
