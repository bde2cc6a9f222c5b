"""What a labelled file says of a rule: each rate with its interval, held against what was promised."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import indecision_core as ic
from indecision_core.rules.split import members

from ..tables import Layout
from .target import Target

WORST_FIRST = ("contradicted", "consistent", "confirmed", "described")


@dataclass(frozen=True)
class Finding:
    """`events` and `trials` are as counted. `value` and `interval` allow for weights, and for uneven labels."""

    events: float
    trials: float
    value: float | None
    interval: tuple[float, float]
    limit: ic.Limit | None = None

    @classmethod
    def of(cls, outcome: ic.Outcome, rate: ic.Rate, limit: ic.Limit | None = None, level: float = 0.95) -> Finding:
        counted = rate.count(outcome.counts if outcome.unweighted is None else outcome.unweighted)
        return cls(*counted, outcome.rate(rate), outcome.interval(rate, level), limit)

    @property
    def verdict(self) -> str:
        if self.limit is None:
            return "described"
        best, worst = (1 - end for end in self.interval[::-1]) if self.limit.at_least else self.interval
        return "confirmed" if worst <= self.limit.most else "contradicted" if best > self.limit.most else "consistent"

    def to_dict(self) -> dict[str, Any]:
        counts = {"events": self.events, "trials": self.trials}
        return {"rate": self.value, "interval": list(self.interval), "limit": self.limit and self.limit.value, **counts}


def usual_rates(layout: Layout, outcome: ic.Outcome) -> tuple[ic.Rate, ...]:
    return ic.USUAL_RATES if len(layout.classes) == 2 and outcome.labelled and not layout.accepts else ()


def findings(outcome: ic.Outcome, target: Target, layout: Layout, *, labelled: bool = False) -> dict[str, Finding]:
    """A share to review is a limit on the next file only where it was promised: else half of all files exceed it."""
    rates = [ic.GAMMA]
    if labelled or outcome.labelled:
        two_sided = len(layout.classes) == 2 and not layout.accepts
        rates += [ic.RISK, *ic.ERROR_TYPES[target.rates], *ic.USUAL_RATES] if two_sided else [ic.RISK]
    cap = ic.limits_of(max_gamma=target.max_gamma if target.confidence and target.max_gamma != 1 else None)
    limits = {limit.stated: limit for limit in (*target.limits, *cap)}
    return {rate.name: Finding.of(outcome, rate, limits.get(rate)) for rate in rates}


def cell_findings(
    sample: ic.Sample, decisions: np.ndarray, target: Target, layout: Layout
) -> dict[tuple[str, ...], Finding]:
    """Each limit within each group or decided class, by those names and the rate's. The 5% of doubt is shared out."""

    def cells() -> Iterator[tuple[tuple[str, ...], ic.Outcome, ic.Rate, ic.Limit]]:
        groups: dict[tuple[str, ...], Any] = {(): slice(None)}
        if target.each_group and sample.scored.groups is not None:
            rows = members(sample.scored.groups, len(layout.groups))
            groups = {(name,): own for name, own in zip(layout.groups, rows, strict=True) if len(own)}
        for names, own in groups.items():
            outcome = sample.count(decisions, own)
            for limit in target.limits:
                if target.each_class and limit.rate.side is None and not layout.accepts:
                    for k, name in enumerate(layout.classes):
                        yield (*names, name), outcome, limit.stated.of_decision(k), limit
                elif names:
                    yield names, outcome, limit.stated, limit

    if not (target.each_group or target.each_class) or sample.labels is None:
        return {}
    judged = [
        (names, outcome, rate, limit) for names, outcome, rate, limit in cells() if outcome.rate(rate) is not None
    ]
    level = 1 - 0.05 / max(len(judged), 1)
    return {(*names, rate.name): Finding.of(outcome, rate, limit, level) for names, outcome, rate, limit in judged}


def verdict_of(found: Iterable[Finding]) -> str:
    return min((finding.verdict for finding in found), key=WORST_FIRST.index)
