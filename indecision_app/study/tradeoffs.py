"""What a target comes to at many values of its limits. Each row is what `calibrate` gives for those values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from math import prod
from typing import Any, Self

import numpy as np

import indecision_core as ic
from indecision_core.checks import Floats, Mask

from ..tables import InputError, Layout
from .calibration import Calibration, calibrate
from .cutoffs import thresholds_of
from .request import Request
from .subject import Subject
from .target import LIMITS, Target
from .verdicts import unmet_cells

VARIED = (*LIMITS, "gamma", "max_gamma")
MOST_ROWS = 10_000

type Shipped = tuple[ic.Rule | None, Layout]  # a rule, and the columns that it reads
type Values = Mapping[str, Sequence[float]]  # for each limit, by its keyword


@dataclass(frozen=True, eq=False)
class TradeOffs:
    """A row for each combination of the limits, with the last limit changing fastest. A figure is NaN if unknown.

    A row is `reachable` if its rule meets every limit, in every class and group in which that is to hold.
    """

    limits: dict[str, Floats]
    reachable: Mask
    figures: dict[str, Floats]
    rules: Callable[[], Sequence[Shipped]]
    picks_score: bool = False

    @classmethod
    def of(cls, subject: Subject, request: Request, values: Values, *, rough: bool = False) -> Self:
        """`rough` is enough for a picture: it leaves a mixture unrefined, and gives no figure but γ."""
        if not 0 < (size := prod(map(len, values.values()))) <= MOST_ROWS:
            raise InputError(f"These lists make {size:,} combinations, and a table may have from 1 to {MOST_ROWS:,}.")
        rows = list(product(*values.values()))
        limits = dict(zip(values, np.transpose(rows).astype(float), strict=True))
        studied, target = request.target.studied(subject), request.target
        rates = () if rough else _rates(studied, target)
        if in_one_pass(studied, request, rough=rough):
            bands = ic.Bands.within(studied.quick, _limits_of_each(target, values), target.level)
            figures = {"gamma": bands.gamma} | {rate.name: bands.rate(rate) for rate in rates}
            return cls(
                limits,
                bands.meeting(target.limits),
                figures,
                lambda: [(rule, studied.layout) for rule in bands.rules()],
            )

        def solved(row: Sequence[float]) -> Calibration:
            changes: dict[str, Any] = dict(zip(values, row, strict=True))
            quick = rough or subject.sample is not None  # on data, a quick rule is the exact one
            return calibrate(subject, replace(request, target=replace(target, **changes)), quick=quick)

        reachable, figures, rules = _one_by_one(list(map(solved, rows)), rates, rough=rough)
        return cls(limits, reachable, figures, lambda: rules, request.pick_best)

    def columns(self) -> dict[str, np.ndarray]:
        limits, rules = {f"{name}_limit": values for name, values in self.limits.items()}, self.rules()
        columns = {**limits, "reachable": self.reachable, **self.figures}
        if self.picks_score:
            columns["score"] = np.array([layout.score[-1] if rule else "" for rule, layout in rules])
        return columns | _thresholds(rules)


def in_one_pass(subject: Subject, request: Request, *, rough: bool) -> bool:
    """Whether each side's threshold follows from its own limits alone, on ladders that hold every figure."""
    target, sample = request.target, subject.sample
    further = target.cap or target.each_group or target.each_class or request.compare or target.gamma is not None
    if further or not target.by_sides or (target.objective == "neyman_pearson" and len(target.limits) == 1):
        return False
    return not sample.unlabelled if sample else rough


def _limits_of_each(target: Target, values: Values) -> list[tuple[ic.Limit, ...]]:
    """List each row's limits, in the order of the rows."""
    held = [[limit] for limit in target.limits if limit.name not in values]
    varied = [[ic.limits_of(target.rates, **{name: value})[0] for value in own] for name, own in values.items()]
    return list(product(*held, *varied))


def _rates(subject: Subject, target: Target) -> tuple[ic.Rate, ...]:
    if not subject.labelled:
        return ()
    if subject.n_classes > 2 or subject.layout.accepts:
        return (ic.RISK,)
    errors = ic.ERROR_TYPES[target.rates] if target.alpha or target.beta else ()
    return (ic.RISK, *errors, *ic.USUAL_RATES)


def _one_by_one(
    previews: Sequence[Calibration], rates: Sequence[ic.Rate], *, rough: bool
) -> tuple[Mask, dict[str, Floats], list[Shipped]]:
    """Gather the figures of each row's rule. Rows that come to one rule share one count of the cases."""
    tally = cache(lambda subject, rule: subject.source.tally(rule))

    def figures(made: Calibration) -> tuple[ic.Rule | None, dict[str, float | None]]:
        result = made.result
        if result is None:
            return None, {}
        if rough:
            return result.rule, {"gamma": result.gamma}
        outcome = result.point.outcome if result.point else tally(made.subject, result.rule)
        own = {"gamma": outcome.gamma} | {rate.name: outcome.rate(rate) for rate in rates}
        if isinstance(result.point, ic.CostPoint):
            own["expected_cost"] = result.point.expected_cost
        return result.rule, own

    rules, rows = zip(*map(figures, previews), strict=True)
    names = ["gamma", *(rate.name for rate in rates)]
    if previews[0].target.objective == "cost":
        names.append("expected_cost")
    columns = {name: np.array([row.get(name) for row in rows], float) for name in names}
    reachable = [rule is not None and _meets_all(made) for rule, made in zip(rules, previews, strict=True)]
    layouts = [made.subject.layout for made in previews]
    return np.array(reachable), columns, list(zip(rules, layouts, strict=True))


def _meets_all(made: Calibration) -> bool:
    result = made.required()
    return not (result.not_met or unmet_cells(result.rule, made.target, made.subject.layout))


def _thresholds(rules: Sequence[Shipped]) -> dict[str, Floats]:
    """Give each threshold a column. One of a class or a group has that in its name, as in "lower[north]"."""
    rows = [thresholds_of(*own) for own in rules]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: np.array([row.get(name) for row in rows], float) for name in names}


def varied(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, list[float]]]:
    """Split keywords in which any limit may be a list: those of the first row, and each limit's values."""
    values = {name: _listed(name, own) for name, own in keywords.items() if name in VARIED and own is not None}
    if not values:
        raise InputError("Give at least one limit, with the values to try.")
    return {**keywords, **{name: own[0] for name, own in values.items()}}, values


def _listed(name: str, values: Any) -> list[float]:
    try:
        numbers = np.atleast_1d(np.asarray(values, float))
    except TypeError, ValueError:
        numbers = np.empty(0)
    if numbers.ndim != 1 or not numbers.size:
        raise InputError(f"{name} must be a number, or a list of numbers.")
    return numbers.tolist()
