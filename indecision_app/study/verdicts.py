"""What a labelled file says of a rule: each rate with its interval, held against what was promised."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

import indecision_core as ic
from indecision_core.audit import Strata

from ..tables import Layout
from .target import Target

CONFIDENCE = 0.95  # of an interval


class Verdict(IntEnum):
    """From nothing to judge, to the worst."""

    DESCRIBED = 0
    CONFIRMED = 1
    CONSISTENT = 2
    CONTRADICTED = 3

    @property
    def word(self) -> str:
        return self.name.lower()


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, default=Verdict.DESCRIBED)


@dataclass(frozen=True)
class Finding:
    """`events` and `trials` are as counted. `value` and `interval` allow for weights, and for uneven labels."""

    events: float
    trials: float
    value: float | None
    interval: tuple[float, float]
    limit: ic.Limit | None = None
    known: bool = True  # False where the cases that would settle it have no labels

    @classmethod
    def of(cls, outcome: ic.Outcome, rate: ic.Rate, limit: ic.Limit | None = None, level: float = CONFIDENCE) -> Self:
        interval = outcome.interval(rate, level)
        return cls(*rate.count(outcome.plain), outcome.rate(rate), interval, limit, outcome.knows(rate))

    @property
    def verdict(self) -> Verdict:
        if self.limit is None:
            return Verdict.DESCRIBED
        low, high = self.interval
        best, worst = (1 - high, 1 - low) if self.limit.at_least else (low, high)
        if best > self.limit.most:
            return Verdict.CONTRADICTED
        return Verdict.CONFIRMED if worst <= self.limit.most else Verdict.CONSISTENT


@dataclass(frozen=True, eq=False)
class Counts:
    """What some decisions come to: on all the rows, and within each of the layout's groups."""

    whole: ic.Outcome
    groups: list[ic.Outcome]

    @classmethod
    def of(cls, sample: ic.Sample, decisions: np.ndarray, strata: Strata | None = None) -> Self:
        groups, size = sample.scored.groups, len(sample.scored.group_names)
        by_group = [] if groups is None else sample.count_each(decisions, groups, size, strata)
        return cls(sample.count(decisions, strata), by_group)


@dataclass(frozen=True, eq=False)
class Claim:
    """A rate in one place: among all cases, or within a group, a decided class or both.

    It is `met` unless the rule decides nothing there that the limit is about.
    """

    rate: ic.Rate
    limit: ic.Limit | None = None
    cell: tuple[str, ...] = ()
    group: int | None = None
    met: bool = True

    def outcome(self, counts: Counts) -> ic.Outcome:
        return counts.whole if self.group is None else counts.groups[self.group]

    def finding(self, counts: Counts, level: float = CONFIDENCE) -> Finding:
        return Finding.of(self.outcome(counts), self.rate, self.limit if self.met else None, level)


def usual_rates(layout: Layout, outcome: ic.Outcome) -> tuple[ic.Rate, ...]:
    return ic.USUAL_RATES if len(layout.classes) == 2 and outcome.labelled and not layout.accepts else ()


def overall_claims(rule: ic.Rule, target: Target, layout: Layout, *, labelled: bool) -> list[Claim]:
    """Every rate that is reported for all cases together, with any limit on it."""
    rates = [ic.GAMMA]
    if labelled:
        rates.append(ic.RISK)
    if labelled and len(layout.classes) == 2 and not layout.accepts:
        rates += [*ic.ERROR_TYPES[target.rates], *ic.USUAL_RATES]
    # A share to review is a limit on the next file only where it was promised: else half of all files exceed it.
    cap = target.cap if target.confidence else ()
    limits = {limit.stated: limit for limit in (*target.limits, *cap) if rule.may_decide(limit.rate.side)}
    if labelled:
        rates += [rate for rate in limits if rate not in rates]
    return [Claim(rate, limits.get(rate)) for rate in rates]


def cell_claims(rule: ic.Rule, target: Target, layout: Layout) -> list[Claim]:
    """Each limit within each group or decided class in which it is to hold."""

    def within(own: ic.Rule | None, names: tuple[str, ...], group: int | None) -> Iterator[Claim]:
        for limit in target.limits:
            if target.each_class and limit.rate.side is None and not layout.accepts:
                for k, name in enumerate(layout.classes):
                    met = own is not None and own.may_decide(k)
                    yield Claim(limit.stated.of_decision(k), limit, (*names, name), group, met)
            elif names:
                yield Claim(limit.stated, limit, names, group, own is not None and own.may_decide(limit.rate.side))

    if not (isinstance(rule, ic.SplitRule) and rule.by == "group"):
        return list(within(rule, (), None))
    groups = enumerate(zip(rule.groups, rule.rules, strict=True))
    return [claim for group, (name, own) in groups for claim in within(own, (name,), group)]


def unmet_cells(rule: ic.Rule, target: Target, layout: Layout) -> list[Claim]:
    """The limits that are met somewhere, but not in these groups or classes, where nothing is decided for them."""
    claims = cell_claims(rule, target, layout)
    return [claim for claim in claims if not claim.met and claim.limit and rule.may_decide(claim.limit.rate.side)]


def together(claims: list[Claim], counts: Counts, doubt: float = 1 - CONFIDENCE) -> dict[Claim, Finding]:
    """Findings whose intervals are widened, so that the chance that any of them misses is within `doubt`."""
    judged = [claim for claim in claims if claim.met and claim.rate.count(claim.outcome(counts).plain)[1]]
    level = 1 - doubt / max(len(judged), 1)
    return {claim: claim.finding(counts, level) for claim in claims}
