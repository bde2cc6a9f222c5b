"""Who carries the burden: a rule's rates, group by group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

import indecision_core as ic

from ..tables import InputError, Reading
from ..tables.layout import MOST_GROUPS
from .target import USUAL, Target
from .verdicts import Finding, overall_claims

MOST_CELLS = 2e7
MOST_GROUP_CLASSES = 12


@dataclass(frozen=True)
class Group:
    name: str
    outcome: ic.Outcome
    rates: dict[str, Finding]
    by_truth: list[tuple[Finding, Finding]]  # the share reviewed and the error rate, for each of a few true classes


@dataclass(frozen=True)
class Outlier:
    """A group whose rate lies plainly above that of everyone else together."""

    rate: str
    group: Group
    rest: float


@dataclass(frozen=True)
class Breakdown:
    column: str
    file: str
    groups: list[Group]
    overall: dict[str, float | None]
    outliers: list[Outlier]
    promised_in_each: bool
    of_dates: bool

    @classmethod
    def of(
        cls, reading: Reading, sample: ic.Sample, decisions: np.ndarray, rule: ic.Rule, target: Target, column: str
    ) -> Self:
        """`sample` has the reading's rows, weighted to the population."""
        names, codes = reading.groups(column)
        if len(names) > MOST_GROUPS or len(names) * sample.n_classes**2 > MOST_CELLS:
            raise InputError(
                f'"{column}" has {len(names):,} different values, and at most {MOST_GROUPS} groups can be compared.'
            )
        labelled, whole = sample.labels is not None, sample.count(decisions)
        claims = overall_claims(rule, replace(target, rates="per_class"), reading.layout, labelled=labelled)
        truths = range(sample.n_classes if labelled and sample.n_classes <= MOST_GROUP_CLASSES else 0)

        def group(name: str, outcome: ic.Outcome) -> Group:
            rates = {claim.rate.name: Finding.of(outcome, claim.rate, claim.limit) for claim in claims}
            by_truth = [
                (Finding.of(outcome, ic.GAMMA.of_class(k)), Finding.of(outcome, ic.RISK.of_class(k))) for k in truths
            ]
            return Group(name, outcome, rates, by_truth)

        groups = list(map(group, names, sample.count_each(decisions, codes, len(names)), strict=True))
        overall = {claim.rate.name: whole.rate(claim.rate) for claim in claims}
        outliers = [found for name in overall if name not in USUAL and (found := _standing_out(name, groups))]
        promised = column == reading.layout.group
        return cls(column, reading.table.name, groups, overall, outliers, promised, column in reading.date_columns)


def _standing_out(rate: str, groups: Sequence[Group]) -> Outlier | None:
    """The group, if any, whose interval lies furthest above that of everyone else together."""
    found = [group.rates[rate] for group in groups]
    known = np.array([own.value is not None for own in found])
    values, trials = np.array([own.value or 0 for own in found]), np.array([own.trials for own in found]) * known
    events = values * trials
    other_trials = trials.sum() - trials
    other_events = np.clip(events.sum() - events, 0, other_trials)
    # Many groups give chance many tries, so their intervals are widened to match.
    low = ic.exact_interval(events, trials, 1 - 0.1 / max(len(groups), 2))[0]
    gap = np.minimum(low, [own.interval[0] for own in found]) - ic.exact_interval(other_events, other_trials)[1]
    k = int(gap.argmax())
    if gap[k] <= 0:
        return None
    rest = np.sum([group.outcome.counts for group in groups if group is not groups[k]], axis=0)
    wanted = next(own for own in (ic.GAMMA, ic.RISK, *ic.ERROR_TYPES["per_class"]) if own.name == rate)
    return Outlier(rate, groups[k], ic.Outcome(rest).rate(wanted) or 0)
