"""What the user asks for, in one shape for pages, the command line and rule files."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

import indecision_core as ic
from indecision_core.checks import check_rate
from indecision_core.solvers.limits import find

from ..tables import Ambiguous, InputError
from .subject import Subject

type Objective = Literal["error", "abstention", "neyman_pearson", "limits", "cost"]
type Matrix = tuple[tuple[float, ...], ...]

USUAL = ("ppv", "npv", "sensitivity", "specificity")
FIELDS = {
    "error": ("delta", "confidence", "band"),
    "abstention": ("gamma", "band"),
    "neyman_pearson": ("alpha", "beta", "gamma", "rates", "confidence"),
    "limits": (*USUAL, "alpha", "beta", "confidence"),
    "cost": ("costs", "abstain_cost", "max_gamma", "recalibrate", "amount"),
}
POPULATION = ("prevalence", "max_weight", "reviewer_accuracy")
AUTO = "auto"  # recalibrate if that is clearly cheaper; a target that was solved says what was done instead
# Further fields, which are stored only where they are set.
OPTIONAL = dict.fromkeys(FIELDS, ("max_gamma", "each_class", "each_group", "best_of", *POPULATION)) | {
    "abstention": ("max_gamma", "each_group", *POPULATION),
    "cost": ("other_cost", *POPULATION),
}
LIMITS = ("delta", *USUAL, "alpha", "beta")


class Solving(TypedDict):
    """What the core's solver for limits takes."""

    limits: tuple[ic.Limit, ...]
    confidence: float | None
    band: str | None
    spend: float | None
    each_class: bool
    each_group: bool


class Pricing(TypedDict):
    """What the core's cost functions take besides the prices."""

    other_cost: float | None
    reviewer_accuracy: float


@dataclass(frozen=True)
class Target:
    """`objective` says which other fields count (see FIELDS); they are named as the core's arguments are."""

    objective: Objective
    delta: float | None = None
    gamma: float | None = None
    alpha: float | None = None
    beta: float | None = None
    rates: str = "per_class"
    confidence: float | None = None
    band: str | None = None
    costs: Matrix = ()
    abstain_cost: float | tuple[float, ...] | None = None
    max_gamma: float | None = None
    recalibrate: str | None = None
    amount: str | None = None
    other_cost: float | None = None
    ppv: float | None = None
    npv: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    each_class: bool = False
    each_group: str | None = None  # a column
    prevalence: float | None = None
    max_weight: float | None = None
    reviewer_accuracy: float = 1.0
    best_of: int = 1  # how many scores share the confidence

    def __post_init__(self) -> None:
        check_rate("reviewer_accuracy", self.reviewer_accuracy, one=True)

    @property
    def arguments(self) -> dict[str, object]:
        """The fields that count, by name."""
        optional = [name for name in OPTIONAL[self.objective] if getattr(self, name) != getattr(Target, name)]
        return {name: getattr(self, name) for name in (*FIELDS[self.objective], *optional)}

    @property
    def limits(self) -> tuple[ic.Limit, ...]:
        """Those on errors."""
        return ic.limits_of(self.rates, **{name: getattr(self, name) for name in LIMITS})

    @property
    def by_sides(self) -> bool:
        return self.objective in ("neyman_pearson", "limits")

    @property
    def cap(self) -> tuple[ic.Limit, ...]:
        """The limit on the share reviewed, if there is one."""
        if self.objective == "cost":  # here alone it may be 0
            return () if self.max_gamma in (None, 1) else (ic.Limit("max_gamma", ic.GAMMA, self.max_gamma),)
        return ic.limits_of(max_gamma=self.max_gamma if self.max_gamma != 1 else None)

    @property
    def level(self) -> float | None:
        """The confidence at which one score is tested, so that the promise holds for whichever is chosen."""
        if self.confidence is None or self.best_of == 1:
            return self.confidence
        return 1 - (1 - check_rate("confidence", self.confidence)) / self.best_of

    def studied(self, subject: Subject) -> Subject:
        """The subject with this target's groups and population."""
        return subject.within(self.each_group, self.prevalence, self.max_weight)

    def _solving(self, source: ic.Source) -> Solving:
        spend = None if self.gamma is None else check_rate("gamma", self.gamma, zero=True)
        if spend is None and self.objective == "neyman_pearson" and len(self.limits) == 1:
            spend = source.least_gamma  # the classical test
        return {
            "limits": (*self.limits, *self.cap),
            "confidence": self.level,
            "band": self.band,
            "spend": spend,
            "each_class": self.each_class,
            "each_group": bool(self.each_group),
        }

    def preview(self, source: ic.Source) -> ic.Answer:
        """The rule and its rates without its counts, for a slider's many stops. Not for costs."""
        return self._chosen_among(find(source, **self._solving(source)))

    def solve(self, subject: Subject) -> ic.OperatingPoint:
        """Raises ic.Unreachable, or ValueError for a target that does not fit the subject."""
        subject = self.studied(subject)
        if self.objective == "cost":
            return self.cheapest(subject)
        if self.confidence and subject.reading:
            subject.reading.require_unit()
        point = self._chosen_among(ic.meet(subject.source, **self._solving(subject.source)))
        both_sides = len({limit.rate.side for limit in self.limits}) == 2
        return ic.TwoErrorPoint.of(point, self.rates, both_sides=both_sides) if self.by_sides else point

    def _chosen_among[Found: ic.Answer](self, found: Found) -> Found:
        if not (found.promise and self.confidence and self.best_of > 1):
            return found
        conditions = found.promise.conditions | {"best_of": self.best_of}
        return replace(found, promise=ic.Promise(self.confidence, found.promise.stated, conditions))

    def cheapest(self, subject: Subject) -> ic.CostPoint:
        return ic.min_cost(
            subject.source,
            self.costs,
            self.abstain_cost,
            max_gamma=self.max_gamma,
            amounts=subject.amounts(self.amount),
            recalibrate=self.recalibrate,
            **self.pricing(subject.source),
        )

    def try_recalibration(self, subject: Subject) -> ic.RecalibrationTrial | None:
        if subject.sample is None:
            return None
        amounts, pricing = subject.amounts(self.amount), self.pricing(subject.sample)
        return ic.try_recalibration(
            subject.sample, self.costs, self.abstain_cost, max_gamma=self.max_gamma, amounts=amounts, **pricing
        )

    def pricing(self, source: ic.Source) -> Pricing:
        if source.others and self.other_cost is None:
            question = f"The truth of {source.others:,} cases is none of the classes. What does deciding one cost?"
            raise Ambiguous(question, "other_cost", (), {"a number": {"other_cost": "COST"}})
        return {"other_cost": self.other_cost, "reviewer_accuracy": self.reviewer_accuracy}

    def bill(self, sample: ic.Sample, decisions: np.ndarray, amounts: np.ndarray | None) -> ic.Bill:
        return ic.bill(sample, decisions, self.costs, self.abstain_cost, amounts=amounts, **self.pricing(sample))

    def best_threshold(self, subject: Subject) -> ic.BestThreshold:
        """The single threshold on the score that these costs favour most, on a file of two classes."""
        assert subject.sample is not None
        amounts = subject.amounts(self.amount)
        return ic.best_threshold(subject.sample, self.costs, amounts=amounts, other_cost=self.other_cost)

    def to_dict(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if name in ("objective", *self.arguments)}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Target:
        stored = [*FIELDS[data["objective"]], *(name for name in OPTIONAL[data["objective"]] if name in data)]
        return cls(data["objective"], **{name: _frozen(data[name]) for name in stored})


def _frozen(value: Any) -> Any:
    """JSON's lists as tuples, so that a target can be a key."""
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def as_matrix(values: ArrayLike) -> Matrix:
    return tuple(map(tuple, np.asarray(values, dtype=float).tolist()))


def preset_costs(subject: Subject, name: str, shares: tuple[float, ...] = ()) -> Matrix:
    """The matrix for "accuracy" or "balanced" accuracy; class shares default to the subject's own."""
    if name == "accuracy":
        return as_matrix(1 - np.eye(subject.n_classes))
    totals = subject.source.class_totals
    if shares and len(shares) != subject.n_classes:
        raise InputError(f"There must be one class share for each of the {subject.n_classes} classes.")
    if not shares and not totals.all():
        absent = subject.layout.classes[int(totals.argmin())]
        raise InputError(f'No row has the class "{absent}", so balanced accuracy needs the class shares typed in.')
    return as_matrix(ic.balanced_costs(shares or totals / totals.sum()))
