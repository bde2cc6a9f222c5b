"""What is asked for, and how flags and keywords become that. A flag and a keyword of one name get the same checks."""

from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from indecision_core.solvers.costs import checked_costs

from ..tables import InputError
from .rivals import Rival
from .subject import Subject, has_probabilities
from .target import (
    AUTO,
    FIELDS,
    LIMITS,
    OPTIONAL,
    POPULATION,
    USUAL,
    Matrix,
    Objective,
    Target,
    as_matrix,
    preset_costs,
)

# The first of these keywords that is given settles the kind of target.
LEADING: dict[str, Objective] = {
    "costs": "cost",
    **dict.fromkeys(USUAL, "limits"),
    "alpha": "neyman_pearson",
    "beta": "neyman_pearson",
    "delta": "error",
    "gamma": "abstention",
}
TARGET_FIELDS = {name for names in (*FIELDS.values(), *OPTIONAL.values()) for name in names} - {"best_of"}
KEYWORDS = (*sorted(TARGET_FIELDS), "shares", "no_guarantee")
SINGLE_NUMBERS = (*LIMITS, *POPULATION, "gamma", "max_gamma", "confidence", "other_cost")
RECALIBRATIONS = ("none", "isotonic", "logistic")
PRESET_COSTS = ("accuracy", "balanced")
DEFAULT_CONFIDENCE = 0.95

type Spell = Callable[[str], str]  # how the user writes a keyword: as it is in Python, or as a flag


@dataclass(frozen=True)
class Request:
    """A target, with the other scores to set it and what else to work out."""

    target: Target
    compare: tuple[Rival, ...] = ()
    pick_best: bool = False
    by: str | None = None
    more_labels: bool = False


@dataclass(frozen=True)
class Stated:
    """The keywords of `calibrate` that say what is wanted, before the data is read. None is a keyword not given."""

    spell: Spell
    delta: float | None = None
    gamma: float | None = None
    alpha: float | None = None
    beta: float | None = None
    ppv: float | None = None
    npv: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    rates: str | None = None
    band: str | None = None
    confidence: float | None = None
    no_guarantee: bool = False
    each_class: bool = False
    each_group: str | None = None
    max_gamma: float | None = None
    prevalence: float | None = None
    max_weight: float | None = None
    reviewer_accuracy: float | None = None
    costs: ArrayLike | str | None = None
    shares: Sequence[float] | None = None
    abstain_cost: ArrayLike | None = None
    amount: str | None = None
    other_cost: float | None = None
    recalibrate: str | None = None
    compare: Sequence[str] = ()
    pick_best: bool = False
    by: str | None = None
    more_labels: bool = False

    @classmethod
    def of(cls, keywords: Mapping[str, Any], spell: Spell = str) -> Self:
        """Refuses all that can be refused without the data, since reading that may take a while."""
        given = {field.name: keywords[field.name] for field in fields(cls) if keywords.get(field.name) is not None}
        stated = cls(spell, **{name: own.item() if isinstance(own, np.generic) else own for name, own in given.items()})
        stated._check_numbers()
        stated._check_target()
        stated._check_costs()
        stated._check_promise()
        if stated.pick_best and not stated.compare:
            raise InputError(f"{spell('pick_best')} chooses among scores: name the others with {spell('compare')}.")
        return stated

    @property
    def _given(self) -> list[str]:
        """The names of the target's fields that were given."""
        values = {name: getattr(self, name) for name in sorted(TARGET_FIELDS)}
        return [name for name, value in values.items() if value is not None and value is not False]

    @property
    def _lead(self) -> str:
        for name in LEADING:
            if name in self._given:
                return name
        names = list(map(self.spell, ("delta", "gamma", *USUAL, "alpha", "beta")))
        raise InputError(f"Give a target: {', '.join(names)} or {self.spell('costs')}.")

    @property
    def objective(self) -> Objective:
        return LEADING[self._lead]

    @property
    def _promised(self) -> bool:
        return "confidence" in FIELDS[self.objective] and not self.no_guarantee

    def _check_numbers(self) -> None:
        for name in SINGLE_NUMBERS:
            if isinstance(value := getattr(self, name), Sized) and not isinstance(value, str):
                raise InputError(f"{self.spell(name)} must be one number.")

    def _check_target(self) -> None:
        spell, allowed = self.spell, (*FIELDS[self.objective], *OPTIONAL[self.objective])
        for name in self._given:
            if name not in allowed:
                instead = f" To cap the reviews, give {spell('max_gamma')}." if name == "gamma" else ""
                raise InputError(f"{spell(name)} does not go with {spell(self._lead)}.{instead}")

    def _check_costs(self) -> None:
        spell, preset = self.spell, self.costs if isinstance(self.costs, str) else None
        if preset is not None and preset not in PRESET_COSTS:
            raise InputError(f"{spell('costs')} must be a matrix, or one of {', '.join(PRESET_COSTS)}.")
        if preset and self.amount is not None:
            why = f"so it needs a matrix in money too, not {spell('costs')} {preset}"
            raise InputError(f"{spell('amount')} prices a miss in money, {why}.")
        if self.shares is not None and preset != "balanced":
            raise InputError(f"{spell('shares')} goes with {spell('costs')} balanced.")
        if self.costs is not None and self.max_gamma is not None and self.abstain_cost is None:
            raise InputError(f"{spell('max_gamma')} caps review, which needs a price: add {spell('abstain_cost')}.")
        if self.recalibrate not in (None, *RECALIBRATIONS):
            allowed = ", ".join(RECALIBRATIONS)
            raise InputError(f"{spell('recalibrate')} must be one of {allowed}, got {self.recalibrate!r}.")

    def _check_promise(self) -> None:
        spell = self.spell
        if self.no_guarantee and self.confidence is not None:
            raise InputError(f"{spell('confidence')} does not go with {spell('no_guarantee')}.")
        if self.rates == "paper" and self._promised:
            raise InputError(f"{spell('rates')} paper carries no guarantee on data; add {spell('no_guarantee')}.")
        if self.max_weight is not None and not self._promised:
            raise InputError(f"{spell('max_weight')} is a condition of a promise, and this target makes none.")
        if self.more_labels and not (self.objective == "error" and self._promised):
            raise InputError(f"{spell('more_labels')} is about the promise of {spell('delta')}, and needs that.")

    @staticmethod
    def is_given(keywords: Mapping[str, Any]) -> bool:
        """Whether these keywords say anything about a target."""
        return any(keywords.get(name) is not None and keywords.get(name) is not False for name in KEYWORDS)

    def request(self, subject: Subject) -> Request:
        """What these keywords ask of this data or mixture."""
        target = self._target(subject)
        rivals = tuple(Rival.all_of(self.compare, subject)) if self.compare else ()
        return Request(target, rivals, bool(self.pick_best), self.by, bool(self.more_labels))

    def _target(self, subject: Subject) -> Target:
        spell, layout = self.spell, subject.layout
        if self.reviewer_accuracy is not None and not subject.labelled:
            raise InputError(
                f"{spell('reviewer_accuracy')} adds to the model's mistakes, which need labels to be counted."
            )
        if layout.accepts and (self.objective not in ("error", "abstention") or self.band):
            raise InputError(
                f"The score is a confidence in an answer, which is accepted or escalated: give {spell('delta')} or "
                f'{spell("gamma")}. To read "{layout.label}" as two classes instead, give {spell("correct")} as "".'
            )
        target = Target(self.objective, **{name: getattr(self, name) for name in self._given})
        if self._promised and subject.sample and self.confidence is None:
            target = replace(target, confidence=DEFAULT_CONFIDENCE)
        if layout.accepts:
            return replace(target, band="accept")
        if self.costs is None:
            return target
        costs, prices = self._matrix(subject, self.costs), self._prices(subject)
        return replace(
            target, costs=costs, abstain_cost=prices, amount=layout.amount, recalibrate=self._method(subject)
        )

    def _matrix(self, subject: Subject, costs: ArrayLike | str) -> Matrix:
        if not isinstance(costs, str):
            return as_matrix(checked_costs("costs", costs, (subject.n_classes, subject.n_classes)))
        population = subject.within(None, self.prevalence, None)
        return preset_costs(population, costs, () if self.shares is None else tuple(self.shares))

    def _prices(self, subject: Subject) -> float | tuple[float, ...] | None:
        if self.abstain_cost is None:
            return None
        prices = checked_costs("abstain_cost", self.abstain_cost, (), (subject.n_classes,))
        return tuple(prices.tolist()) if prices.ndim else float(prices)

    def _method(self, subject: Subject) -> str | None:
        if self.recalibrate != "none":
            return self.recalibrate or AUTO
        if not has_probabilities(subject.layout):
            keyword = self.spell("recalibrate")
            raise InputError(f"Costs need probabilities, and these scores are not, so {keyword} cannot be none.")
        return None
