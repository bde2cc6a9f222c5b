"""A rule's rates period by period, and when the evidence against one became too strong to be luck."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

import indecision_core as ic
from indecision_core.audit import Audit
from indecision_core.rules.split import members

from ..tables import InputError, Reading
from .signed import SignedRule
from .verdicts import Finding, cell_findings, findings

EVERY = ("day", "week", "month")
MOST_PERIODS, MOST_CELLS = 2000, 50_000
Key = tuple[str, ...]  # any group and decided class, then the rate's name


@dataclass(frozen=True, eq=False)
class Watch:
    """`series` has each rate's finding in each period, or None. The alarm is for those that are `watched`."""

    starts: list[str]
    series: dict[Key, list[Finding | None]]
    watched: list[Key]
    undated: int
    confidence: float
    expected: tuple[float, float]  # the share reviewed that the rule's own file leaves plausible

    @classmethod
    def of(cls, saved: SignedRule, reading: Reading, days: np.ndarray, every: str) -> Watch:
        sample, decisions, (starts, codes) = saved.population(reading), saved.decisions(reading), periods(days, every)
        target, layout, by_period = saved.target, saved.layout, []
        if len(starts) * max(len(layout.groups), 1) * (len(layout.classes) if target.each_class else 1) > MOST_CELLS:
            raise InputError(
                f"{len(starts):,} periods are too many for so many groups and classes: choose longer ones."
            )
        split = target.each_class or target.each_group
        for rows in members(codes, len(starts)):
            whole = findings(sample.count(decisions, rows), target, layout, labelled=sample.labels is not None)
            own: dict[Key, Finding] = {
                (name,): found for name, found in whole.items() if found.limit or name in ("gamma", "risk")
            }
            by_period.append(own | (cell_findings(sample.part(rows), decisions[rows], target, layout) if split else {}))
        series = {
            key: [own.get(key) for own in by_period] for key in dict.fromkeys(k for own in by_period for k in own)
        }
        audit = sample.count(decisions).audit
        watched = [key for key, found in series.items() if _fair(key, found, saved, sample, audit)]
        gamma, cases = saved.observed.get("gamma") or 0, saved.data.get("cases") or 10**12
        low, high = ic.exact_interval(gamma * cases, cases, 0.99)
        return cls(
            starts, series, watched, int((codes < 0).sum()), target.confidence or 0.95, (float(low), float(high))
        )

    @cached_property
    def alarms(self) -> dict[Key, int]:
        """For each rate that raised one, the period in which it did."""
        found: dict[Key, int] = {}
        for key in self.watched:
            limit = next(own.limit for own in self.series[key] if own and own.limit)
            events, trials = self._counts(key)
            period = self._first(trials - events if limit.at_least else events, trials, limit.most, len(self.watched))
            found |= {} if period is None else {key: period}
        return dict(sorted(found.items(), key=lambda alarm: alarm[1]))

    @cached_property
    def drift(self) -> tuple[int, str] | None:
        """When the share reviewed first plainly left what the rule expected, and which way."""
        (events, trials), (low, high) = self._counts(("gamma",)), self.expected
        ways = {
            "above": self._first(events, trials, high, 2),
            "below": self._first(trials - events, trials, 1 - low, 2),
        }
        return min(((period, way) for way, period in ways.items() if period is not None), default=None)

    def _counts(self, key: Key) -> np.ndarray:
        return np.transpose([(found.events, found.trials) if found else (0, 0) for found in self.series[key]])

    def _first(self, events: np.ndarray, trials: np.ndarray, most: float, rates: int) -> int | None:
        if most >= 1:
            return None
        raised = ic.evidence(events, trials, max(most, 1e-300)) >= np.log(rates / (1 - self.confidence))
        return int(raised.argmax()) if raised.any() else None


def _fair(key: Key, found: list[Finding | None], saved: SignedRule, sample: ic.Sample, audit: Audit | None) -> bool:
    """Whether a limited rate can be counted as it stands, with no weights to put it right."""
    limit = next((own.limit for own in found if own and own.limit), None)
    if limit is None:
        return False
    if sample.weighting:
        return (
            sample.weighting.prevalence is not None
            and limit.rate.out_of == "class"
            and not (audit and audit.uneven)
            and limit.rate is not ic.GAMMA
        )
    if limit.rate is ic.GAMMA:
        return not sample.repeats
    if not (audit and audit.uneven):
        return True
    by_class = saved.target.each_class and len(key) == 2 + bool(saved.target.each_group)
    one_decision = limit.rate.out_of == "side" or saved.layout.accepts or by_class
    return one_decision and len(set(audit.decisions.tolist())) == len(audit.decisions)


def periods(days: np.ndarray, every: str) -> tuple[list[str], np.ndarray]:
    """The first day of each period that has a case, and each row's period, or −1. Weeks start on Monday."""
    if every not in EVERY:
        raise InputError(f"every must be one of {', '.join(EVERY)}, got {every!r}.")
    dated = ~np.isnat(days)
    if not dated.any():
        raise InputError("No row has a date.")
    numbers = (days.astype("datetime64[M]").astype("datetime64[D]") if every == "month" else days)[dated].astype(
        np.int64
    )
    numbers -= (numbers + 3) % 7 if every == "week" else 0  # 1970 began on a Thursday
    present = np.bincount(numbers - numbers.min()) > 0
    if present.sum() > MOST_PERIODS:
        raise InputError(f"There are {present.sum():,} {every}s, and at most {MOST_PERIODS:,} periods can be shown.")
    codes = np.full(len(days), -1)
    codes[dated] = (np.cumsum(present) - 1)[numbers - numbers.min()]
    return [str(day) for day in (np.flatnonzero(present) + numbers.min()).astype("datetime64[D]")], codes
