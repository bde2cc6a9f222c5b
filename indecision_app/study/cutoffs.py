"""A rule's thresholds carried back to the score column's own units, for sentences and exported code alike."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

import indecision_core as ic
from indecision_core.rules.rule import first_float
from indecision_core.solvers.thresholds import is_short
from indecision_core.tolerances import FAR

from ..tables import Layout
from ..tables.values.scales import value_range

OPERATORS = {"<": "below", "<=": "at most", ">=": "at least", ">": "above"}


@dataclass(frozen=True)
class Cutoff:
    """Class `decision` where the score is `operator` `value`. An infinite value stands for "always"."""

    decision: int
    operator: str
    value: float


def cutoffs(rule: ic.Rule, layout: Layout, predicted: int | None = None, *, nominal: bool = False) -> list[Cutoff]:
    """The tests on one score column (or the gap between two logits) that decide as the rule does, float for float.

    `predicted` is the class that the score is the confidence in. `nominal` leaves out the allowances for rounding.
    """
    if nominal and isinstance(rule, ic.BandRule):
        rule = replace(rule, lower_tie=ic.Tie(rule.lower_tie.share), upper_tie=ic.Tie(rule.upper_tie.share))
    return list(_cutoffs(rule, layout.scale, layout.direction, predicted, nominal))


@lru_cache(maxsize=1024)
def _cutoffs(rule: ic.Rule, scale: str, direction: str, predicted: int | None, nominal: bool) -> tuple[Cutoff, ...]:
    least, most = value_range(scale)

    def decisions(x: np.ndarray) -> np.ndarray:
        given = None if predicted is None else np.full(len(x), predicted)
        return rule.apply(ic.Scores(x.clip(least, most), scale, direction, given, rule.n_classes))

    def decision(x: float) -> int:
        return decisions(np.array([x]))[0]

    def cutoff(k: int, operator: str, edge: float) -> Cutoff:
        """Of "<= 4" and "< 4.000000000000001", which are one test, the shorter."""
        inside, outside = ("<=", "<") if operator == "<" else (">", ">=")
        if not abs(edge) < FAR:
            return Cutoff(k, operator, np.copysign(np.inf, edge))
        if nominal and _has_short_thresholds(rule, scale):
            value = float(f"{edge:.11g}") if abs(edge) > 1e-13 or scale == "measurement" else 0.0
            return Cutoff(k, f"{operator[0]}=" if decision(value) == k else operator[0], value)
        previous = float(np.nextafter(edge, -np.inf))
        return Cutoff(k, inside, previous) if len(repr(previous)) < len(repr(edge)) else Cutoff(k, outside, edge + 0.0)

    high = predicted if predicted is not None else int(direction == "higher")
    low = 1 - high if rule.n_classes == 2 else None
    found = []
    if low is not None and decision(-np.inf) == low:
        found.append(cutoff(low, "<", first_float(lambda x: decisions(x) != low)))
    if decision(np.inf) == high:
        found.append(cutoff(high, ">=", first_float(lambda x: decisions(x) == high)))
    return tuple(found)


def _has_short_thresholds(rule: ic.Rule, scale: str) -> bool:
    """Such thresholds stand clear of the rows, so the last digits that a change of units adds mean nothing."""
    if scale not in ("percent", "probability", "log"):
        return False
    ends = [rule.lower, rule.upper] if isinstance(rule, ic.BandRule) else [getattr(rule, "tau", 0.0)]
    return scale == "log" or all(map(is_short, ends))


def thresholds_of(rule: ic.Rule | None, layout: Layout) -> dict[str, float]:
    """Name a rule's thresholds. Cases are decided at or below `lower`, and at or above `upper` or `tau`.

    A band on one score is in that column's own units. Any other threshold is a probability.
    """
    if isinstance(rule, ic.SplitRule):
        cells = zip(rule.groups or layout.classes, rule.rules, strict=True)
        return {f"{name}[{cell}]": at for cell, own in cells for name, at in thresholds_of(own, layout).items()}
    if isinstance(rule, ic.ConfidenceRule):
        return {"tau": rule.tau}
    if not isinstance(rule, ic.BandRule):
        return {}
    as_the_rule_has_it = layout.scale == "measurement" or (layout.scale, layout.direction) == ("probability", "higher")
    if layout.predicted or as_the_rule_has_it:
        lower, upper = (np.copysign(np.inf, end) if abs(end) >= FAR else end for end in (rule.lower, rule.upper))
        return {"lower": lower, "upper": upper}
    found = {"lower" if "<" in cut.operator else "upper": cut.value for cut in cutoffs(rule, layout, nominal=True)}
    return {"lower": -np.inf, "upper": np.inf} | found
