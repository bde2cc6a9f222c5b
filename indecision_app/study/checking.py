"""A rule held against a later file. The page, the command line and Python all come through `check`."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from math import isclose
from typing import Any, Self

import numpy as np

import indecision_core as ic

from ..tables import InputError, Reading
from .breakdown import Breakdown
from .request import Spell
from .result import Result
from .signed import SignedRule
from .verdicts import CONFIDENCE, Claim, Counts, Finding, Verdict, cell_claims, overall_claims, together, worst
from .watching import Periods, Watch

COUNTLESS = 10**12  # the cases behind a mixture's rates


@dataclass(frozen=True)
class CheckRequest:
    """Each field is the flag of the same name."""

    by: str | None = None
    time: str | None = None
    every: str | None = None
    dates: str | None = None
    prevalence: float | None = None
    other_cost: float | None = None

    @classmethod
    def stated(cls, keywords: Mapping[str, Any]) -> Self:
        return cls(**{field.name: keywords.get(field.name) for field in fields(cls)})

    def require_fits(self, saved: SignedRule, spell: Spell) -> None:
        """Refuse what could only be ignored."""
        for name in ("every", "dates"):
            if getattr(self, name) and not self.time:
                raise InputError(f"{spell(name)} goes with a column of dates: give {spell('time')} as well.")
        if self.other_cost is not None and saved.target.objective != "cost":
            raise InputError(f"{spell('other_cost')} is a cost, and this rule was not made from costs.")


@dataclass(frozen=True, eq=False)
class Undated:
    """The rows that are in no period, and the one test that they get."""

    rows: int
    findings: dict[Claim, Finding]


@dataclass(frozen=True, eq=False)
class Check:
    """What one file says of a rule.

    `outcome` counts all the rows. Where units repeat, the promise is for one row of each, so `rates` and `within` are
    on those, and `all_rows` has the same rates on every row.
    """

    saved: SignedRule
    reading: Reading
    sample: ic.Sample  # weighted to the population
    outcome: ic.Outcome
    rates: dict[Claim, Finding]
    within: dict[Claim, Finding]
    all_rows: dict[Claim, Finding]
    cost: float | None
    watch: Watch | None
    undated: Undated | None
    breakdown: Breakdown | None

    @property
    def result(self) -> Result:
        """What the rule does on all the rows."""
        outcome = self.outcome
        return Result(self.saved.target, self.saved.rule, outcome.gamma, outcome.risk, None, outcome, self.cost)

    @property
    def on_own_rows(self) -> bool:
        """Whether this is the rule's own file. Sorted or saved again, it is known by giving the very same figures."""
        saved = self.saved
        if saved.made_on(self.reading):
            return True
        rates = [rate for rate in (ic.GAMMA, ic.RISK, *ic.USUAL_RATES) if saved.observed.get(rate.name) is not None]
        same = (isclose(self.outcome.rate(rate) or 0, saved.observed[rate.name] or 0) for rate in rates)
        return self.sample.total == saved.data.get("cases") and len(rates) > 1 and all(same)

    @property
    def verdict(self) -> Verdict:
        """The worst finding. Over time, a test of all rows together stays out, since it cannot be repeated."""
        if self.watch is None:
            return worst(found.verdict for found in (self.rates | self.within).values())
        watched = [
            Verdict.CONTRADICTED if claim in self.watch.alarms else Verdict.CONSISTENT for claim in self.watch.watched
        ]
        undated = [found.verdict for found in self.undated.findings.values()] if self.undated else []
        return worst([*watched, *undated])


def check(saved: SignedRule, reading: Reading, request: CheckRequest) -> Check:
    """Raises ValueError if the file cannot check this rule, or if there is a question about it."""
    saved = _as_told(saved, request)
    _require_checkable(saved, reading, request)
    sample, decisions = population(saved, reading, required=request.prevalence is not None), saved.decisions(reading)
    target, labelled = saved.target, sample.labels is not None
    overall = overall_claims(saved.rule, target, saved.layout, labelled=labelled)
    cells = [claim for claim in cell_claims(saved.rule, target, saved.layout) if claim.met] if labelled else []

    independent, rows = sample.one_row_a_unit()
    counts = Counts.of(independent, decisions[rows])
    outcome = counts.whole if independent is sample else sample.count(decisions)
    watch, undated = None, None
    if request.time:
        periods = Periods.of(reading.days(request.time, request.dates)[rows], request.every or "week")
        watch, undated = _over_time(saved, independent, decisions[rows], [*overall, *cells], periods)
    priced = target.objective == "cost" and labelled and outcome.knows(ic.RISK)
    return Check(
        saved,
        reading,
        sample,
        outcome,
        rates=_findings(overall, counts),
        within=together([claim for claim in cells if claim.outcome(counts).plain.any()], counts),
        all_rows=_findings(overall, Counts(outcome, [])) if sample.repeats else {},
        cost=target.bill(sample, decisions, reading.amounts).per_case if priced else None,
        watch=watch,
        undated=undated,
        breakdown=broken_down(saved, reading, request.by) if request.by else None,
    )


def _as_told(saved: SignedRule, request: CheckRequest) -> SignedRule:
    """A check may assume another prevalence than the rule did, or price cases that the rule's file lacked."""
    target = saved.target
    if request.prevalence is not None:
        target = replace(target, prevalence=request.prevalence)
    if request.other_cost is not None:
        target = replace(target, other_cost=request.other_cost)
    return replace(saved, target=target)


def _require_checkable(saved: SignedRule, reading: Reading, request: CheckRequest) -> None:
    reading.require_truth_settled()
    labelled = reading.sample.labels is not None
    if not labelled and not request.time and saved.target.objective != "abstention":
        raise InputError(f'Checking a rule needs the true classes, and this file has none in "{saved.layout.label}".')
    if labelled and saved.target.limits:
        reading.require_unit()


def _findings(claims: list[Claim], counts: Counts) -> dict[Claim, Finding]:
    return {claim: claim.finding(counts) for claim in claims}


def population(saved: SignedRule, reading: Reading, *, required: bool = False) -> ic.Sample:
    """A file's cases, weighted to the share of positives that the rule was made for, if the file has labels."""
    sample, prevalence = reading.sample, saved.target.prevalence
    if prevalence is None or (sample.labels is None and not required):
        return sample
    return sample.at_prevalence(prevalence)


def broken_down(saved: SignedRule, reading: Reading, column: str) -> Breakdown:
    return Breakdown.of(reading, population(saved, reading), saved.decisions(reading), saved.rule, saved.target, column)


def _over_time(
    saved: SignedRule, sample: ic.Sample, decisions: np.ndarray, claims: list[Claim], periods: Periods
) -> tuple[Watch, Undated | None]:
    """The alarms and the test of any undated rows share the chance of a false verdict."""
    claims = [claim for claim in claims if claim.limit or claim.rate in (ic.GAMMA, ic.RISK)]
    doubt, undated = round(1 - (saved.target.confidence or CONFIDENCE), 12), None
    if len(rows := np.flatnonzero(periods.of_row < 0)):
        counts = Counts.of(sample.part(rows), decisions[rows])
        judged = [claim for claim in claims if claim.limit and claim.rate.count(claim.outcome(counts).plain)[1]]
        if judged:
            doubt /= 2
        # Only one end of an interval can contradict a limit, so the two ends together get twice the share.
        undated = Undated(round(counts.whole.plain.sum()), together(judged, counts, min(2 * doubt, 0.5)))
    gamma, cases = saved.observed.get("gamma") or 0, saved.data.get("cases") or COUNTLESS
    low, high = ic.exact_interval(gamma * cases, cases, 0.99)
    return Watch.of(sample, decisions, claims, periods, doubt, (float(low), float(high))), undated
