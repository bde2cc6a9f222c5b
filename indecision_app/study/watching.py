"""A rule's rates period by period, and when the evidence against one became too strong to be luck."""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

import indecision_core as ic
from indecision_core.audit import Strata
from indecision_core.intervals import WeightSum
from indecision_core.ordering import members
from indecision_core.promises.watch import weighted_alarms
from indecision_core.tolerances import TINY

from ..tables import InputError
from .verdicts import Claim, Counts, Finding

EVERY = ("day", "week", "month")
MOST_PERIODS, MOST_CELLS = 2000, 50_000
NOTHING = WeightSum(0, 0, 0)


@dataclass(frozen=True)
class Drift:
    """The share reviewed has plainly left what the rule's own file led one to expect."""

    period: int
    way: Literal["above", "below"]


@dataclass(frozen=True, eq=False)
class Watch:
    """`series` has each rate's finding in each period. `alarms` has the period in which a rate raised one."""

    every: str
    starts: list[str]
    series: dict[Claim, list[Finding]]
    alarms: dict[Claim, int]
    drift: Drift | None
    doubt: float  # the chance of a false alarm, ever

    @classmethod
    def of(
        cls,
        sample: ic.Sample,
        decisions: np.ndarray,
        claims: list[Claim],
        periods: Periods,
        doubt: float,
        expected: tuple[float, float],
    ) -> Self:
        """`claims` starts with the share reviewed, and `expected` is the range that the rule's own file gives it."""
        if len(periods.starts) * len(claims) > MOST_CELLS:
            raise InputError(
                f"{len(periods.starts):,} periods are too many for so many groups and classes: choose longer ones."
            )
        records = _records(sample, decisions, claims, periods)
        limited = {claim: claim.limit for claim in claims if claim.limit}
        found = {
            claim: records[claim].first_past(limit.value, doubt / len(limited), below=limit.at_least)
            for claim, limit in limited.items()
        }
        raised = [(claim, period) for claim, period in found.items() if period is not None]
        alarms = dict(sorted(raised, key=lambda alarm: alarm[1]))
        series = {claim: record.findings for claim, record in records.items()}
        return cls(periods.every, periods.starts, series, alarms, _drift(records[claims[0]], expected, doubt), doubt)

    @property
    def watched(self) -> list[Claim]:
        return [claim for claim in self.series if claim.limit]

    @property
    def alarm(self) -> str | None:
        """The first day of the period that raised the first alarm."""
        return self.starts[min(self.alarms.values())] if self.alarms else None


@dataclass
class _Record:
    """One rate, period by period. One that `needs_weights` also has the weight of its events and of the rest."""

    needs_weights: bool
    findings: list[Finding] = field(default_factory=list)
    sums: list[tuple[WeightSum, WeightSum]] = field(default_factory=list)

    def first_past(self, limit: float, level: float, *, below: bool) -> int | None:
        """The first period after which the rate is plainly above the limit, or plainly `below` it."""
        most = max(1 - limit if below else limit, TINY)
        if most >= 1:
            return None
        if self.needs_weights:
            events, rest = (_stacked(sums) for sums in zip(*self.sums, strict=True))
            raised = weighted_alarms(rest, events, most, level) if below else weighted_alarms(events, rest, most, level)
        else:
            hits, trials = np.transpose([(found.events, found.trials) for found in self.findings])
            raised = ic.evidence(trials - hits if below else hits, trials, most) >= -np.log(level)
        return int(raised.argmax()) if raised.any() else None


def _stacked(sums: tuple[WeightSum, ...]) -> WeightSum:
    return WeightSum(*np.transpose([(own.total, own.squares, own.largest) for own in sums]))


def _records(sample: ic.Sample, decisions: np.ndarray, claims: list[Claim], periods: Periods) -> dict[Claim, _Record]:
    """Each period is weighted on its own, so that later rows, labelled or not, never change what it showed."""
    strata = None
    if sample.labels is not None and sample.unlabelled:
        strata = sample.strata(decisions, batches=periods.of_row + 1)
    weighing = _Weighing.of(sample, decisions, strata)
    records = {claim: _Record(weighing.is_needed(claim.rate)) for claim in claims}
    for rows in members(periods.of_row, len(periods.starts)):
        counts = Counts.of(sample.part(rows), decisions[rows], strata and strata[rows])
        for claim, record in records.items():
            record.findings.append(claim.finding(counts))
            if record.needs_weights:
                record.sums.append(_sums(claim, claim.outcome(counts)))
    return records


def _sums(claim: Claim, outcome: ic.Outcome) -> tuple[WeightSum, WeightSum]:
    """The cases that no label speaks for are given the benefit of the doubt, so that an alarm is deserved."""
    if claim.rate is ic.GAMMA:  # it is watched both ways, so a period that lacks a class is left out
        return (NOTHING, NOTHING) if outcome.absent else outcome.sums(claim.rate)
    if outcome.knows(claim.rate):
        return outcome.sums(claim.rate)
    if claim.limit and (outcome.audit or outcome.absent):
        return outcome.extreme_sums(claim.rate, highest=claim.limit.at_least)
    return NOTHING, NOTHING


@dataclass(frozen=True)
class _Weighing:
    """The reasons that a file's rows may not all count the same."""

    sample: ic.Sample
    strata_decisions: np.ndarray | None  # the decision of each stratum, if labels are uneven

    @classmethod
    def of(cls, sample: ic.Sample, decisions: np.ndarray, strata: Strata | None) -> Self:
        return cls(sample, sample.audit(decisions, strata).decisions if strata and strata.uneven else None)

    def is_needed(self, rate: ic.Rate) -> bool:
        """False if all the cases that the rate is out of have one weight, so that they can be counted as they are."""
        sample = self.sample
        cells = np.logical_or(*rate.cells(sample.n_classes))
        if sample.weighting and not sample.prevalence:
            return True
        if sample.prevalence and cells[:2].any(axis=1).all():
            return True
        if rate is ic.GAMMA or self.strata_decisions is None:
            return False
        return bool(cells.any(axis=0)[self.strata_decisions].sum() > 1)


def _drift(reviewed: _Record, expected: tuple[float, float], doubt: float) -> Drift | None:
    above = reviewed.first_past(expected[1], doubt / 2, below=False)
    below = reviewed.first_past(expected[0], doubt / 2, below=True)
    if above is not None and (below is None or above <= below):
        return Drift(above, "above")
    return None if below is None else Drift(below, "below")


@dataclass(frozen=True, eq=False)
class Periods:
    """The first day of each period that has a case, and each row's period, or −1. Weeks start on Monday."""

    every: str
    starts: list[str]
    of_row: np.ndarray

    @classmethod
    def of(cls, days: np.ndarray, every: str) -> Self:
        if every not in EVERY:
            raise InputError(f"every must be one of {', '.join(EVERY)}, got {every!r}.")
        dated = ~np.isnat(days)
        if not dated.any():
            raise InputError("No row has a date.")
        first_days = days.astype("datetime64[M]").astype("datetime64[D]") if every == "month" else days
        numbers = first_days[dated].astype(np.int64)
        if every == "week":
            numbers -= (numbers + 3) % 7  # 1970 began on a Thursday
        present = np.bincount(numbers - numbers.min()) > 0
        if present.sum() > MOST_PERIODS:
            raise InputError(
                f"There are {present.sum():,} {every}s, and at most {MOST_PERIODS:,} periods can be shown."
            )
        of_row = np.full(len(days), -1)
        of_row[dated] = (np.cumsum(present) - 1)[numbers - numbers.min()]
        starts = (np.flatnonzero(present) + numbers.min()).astype("datetime64[D]")
        return cls(every, [str(day) for day in starts], of_row)
