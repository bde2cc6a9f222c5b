"""Before signing off: a second file, groups, other models, and what more labels would buy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import indecision_core as ic
from indecision_core.outcome import ratio

from .. import grids
from ..exports.rule_file import RuleFile
from ..figures import error_curves
from ..grids import Grid, with_interval
from ..subject import Subject
from ..tables import Choices, InputError, Reading, read_scores
from ..target import Target
from ..words import Words, capital, exact_percent, number, percent, stressed
from .view import Frame, View

VERDICTS = {
    "confirmed": "The rule holds on this file",
    "consistent": "This file neither confirms nor contradicts the rule",
    "contradicted": "The rule fails on this file",
    "described": "Here is what the rule does on this file",
}
MORE_LABELS = (2, 5, 10)
MOST_GROUP_CLASSES = 12


@dataclass(frozen=True)
class Rate:
    """An event over a stated denominator, with the limit that the target set for it."""

    name: str
    events: float
    trials: float
    limit: float | None = None

    @property
    def verdict(self) -> str:
        if self.limit is None:
            return "described"
        low, high = ic.exact_interval(self.events, self.trials)
        return "confirmed" if high <= self.limit else "contradicted" if low > self.limit else "consistent"

    def to_dict(self) -> dict[str, Any]:
        interval = [float(end) for end in ic.exact_interval(self.events, self.trials)]
        counts = {"events": float(self.events), "trials": float(self.trials)}
        return {"rate": ratio(self.events, self.trials), "interval": interval, "limit": self.limit, **counts}


def _plain(rates: dict[str, Rate]) -> dict[str, Any]:
    return {key: rate.to_dict() for key, rate in rates.items()}


def rates_of(words: Words, outcome: ic.Outcome, target: Target) -> dict[str, Rate]:
    rates = {
        "gamma": Rate(capital(words.undecided), outcome.undecided, outcome.total, target.gamma or target.max_gamma)
    }
    if outcome.labelled:
        rates["risk"] = Rate("Wrong among decided", outcome.errors, outcome.decided, target.delta)
    if len(outcome.table) == 2:
        paper = target.rates == "paper"
        out_of = [outcome.decided] * 2 if paper else outcome.class_totals
        where = ["of all decisions"] * 2 if paper else [f"of {words.name(k)}" for k in (0, 1)]
        rates["type1"] = Rate(f"False alarms, {where[0]}", outcome.table[0, 1], out_of[0], target.alpha)
        rates["type2"] = Rate(f"Misses, {where[1]}", outcome.table[1, 0], out_of[1], target.beta)
    return rates


def verdict_of(rates: dict[str, Rate]) -> str:
    found = {rate.verdict for rate in rates.values()}
    return next(verdict for verdict in ("contradicted", "consistent", "confirmed", "described") if verdict in found)


def tally(saved: RuleFile, reading: Reading) -> ic.Outcome:
    if reading.sample.labels is None and saved.target.objective != "abstention":
        raise InputError(f'Checking a rule needs the true classes, and this file has no column "{saved.layout.label}".')
    return reading.sample.tally(saved.rule, reading.amounts)


def second_file_view(saved: RuleFile, reading: Reading, words: Words) -> View:
    outcome, target = tally(saved, reading), saved.target
    rates = rates_of(words, outcome, target)
    meanings = {
        "confirmed": "the whole interval is within the limit",
        "consistent": "the limit lies inside the interval, so more rows would be needed to tell",
        "contradicted": "the whole interval is above the limit",
    }
    details = [
        f"{rate.name}: {with_interval(rate.events, rate.trials)} against "
        f"{exact_percent(rate.limit)}; {meanings[rate.verdict]}."
        for rate in rates.values()
        if rate.limit is not None
    ]
    figures = {"verdict": verdict_of(rates), **_plain(rates)}
    if target.objective == "cost":
        cost = ic.bill(reading.sample, saved.rule, target.costs, target.abstain_cost, amounts=reading.amounts).per_case
        figures["expected_cost"] = cost
        here, there = (number((value or 0) * words.volume) for value in (cost, saved.observed.get("expected_cost")))
        details.append(f"{capital(words.of_volume)} cost {here} here, against {there} when the rule was made.")
    rows = [
        [
            rate.name,
            f"{rate.events:,.0f} of {rate.trials:,.0f}",
            with_interval(rate.events, rate.trials),
            percent(saved.observed[key]) if key in saved.observed else "",
        ]
        for key, rate in rates.items()
    ]
    header = ["Rate", "Count", "Here (exact 95% interval)", "When the rule was made"]
    same = reading.table.digest == saved.data.get("sha256") and reading.table.sheet == saved.data.get("sheet")
    warnings = ["This is the file that the rule was made on, so it is no independent check."] * same
    tables = [Grid(f"On {reading.table.name}", header, rows), grids.confusion(words, outcome, counted=True)]
    return View(
        Frame(f"{stressed(VERDICTS[verdict_of(rates)])}.", details),
        warnings=[*warnings, *reading.notices],
        grids=tables,
        figures=figures,
    )


def group_view(saved: RuleFile, reading: Reading, column: str, words: Words) -> View:
    names, codes = reading.groups(column)
    sample = reading.sample
    if len(names) > 200 or len(names) * sample.n_classes**2 > 2e7:
        raise InputError(f'"{column}" has {len(names):,} different values, which is too many to compare as groups.')
    decisions = saved.rule.decide(sample.scores, amounts=reading.amounts, seed=0)
    outcomes = [ic.Outcome(table) for table in sample.count(decisions, codes, len(names))]
    by_group = [rates_of(words, outcome, replace(saved.target, rates="per_class")) for outcome in outcomes]
    findings, charts = [], []
    for key, example in by_group[0].items():
        events, trials = np.array([(rates[key].events, rates[key].trials) for rates in by_group]).T
        findings += _standing_out(example.name, names, events, trials)
        charts.append(error_curves.group_chart(f"group-{key}", example.name, names, events, trials))
    rows = [
        [name, f"{outcome.total:,.0f}", *(with_interval(rate.events, rate.trials) for rate in rates.values())]
        for name, outcome, rates in zip(names, outcomes, by_group, strict=True)
    ]
    note = "Exact 95% intervals. A promise is for all cases together, not for each group."
    tables = [Grid(f"By {column}", [column, "Count", *(rate.name for rate in by_group[0].values())], rows, note)]
    if sample.labels is not None and sample.n_classes <= MOST_GROUP_CLASSES:
        rows = [
            [
                f"{name}, truly {words.classes[k]}",
                f"{o.class_totals[k]:,.0f}",
                with_interval(o.table[k, -1], o.class_totals[k]),
                with_interval(o.class_errors[k], o.class_decided[k]),
            ]
            for name, o in zip(names, outcomes, strict=True)
            for k in range(sample.n_classes)
        ]
        tables.append(
            Grid(
                f"By {column} and true class", [column, "Count", capital(words.undecided), "Wrong among decided"], rows
            )
        )
    headline = "The burden is not shared evenly" if findings else "No group clearly stands out"
    return View(
        Frame(f"{stressed(headline)} by {column}.", findings),
        charts,
        grids=tables,
        figures={"groups": dict(zip(names, map(_plain, by_group), strict=True))},
    )


def _standing_out(rate: str, names: Sequence[str], events: np.ndarray, trials: np.ndarray) -> list[str]:
    """The group, if any, whose interval lies furthest above that of everyone else together."""
    other_events, other_trials = events.sum() - events, trials.sum() - trials
    # Many groups give chance many tries, so their intervals are widened to match.
    low = ic.exact_interval(events, trials, 1 - 0.1 / max(len(names), 2))[0]
    gap = low - ic.exact_interval(other_events, other_trials)[1]
    k = int(gap.argmax())
    if gap[k] <= 0:
        return []
    return [
        f"{rate}: {percent(events[k] / trials[k])} for {names[k]}, against "
        f"{percent(other_events[k] / other_trials[k])} for the rest."
    ]


def models_view(subject: Subject, columns: Sequence[str], target: Target, words: Words) -> View:
    """`columns` are other models' scores: one each for two classes, else K each, in class order."""
    layout, reading = subject.layout, subject.reading
    assert reading is not None and target.delta is not None
    size = 1 if subject.n_classes == 2 else subject.n_classes
    if len(columns) % size:
        raise InputError(f"Each model needs {size} score columns, one for each class; {len(columns)} were given.")
    models, warnings = {_model_name(layout.score[-size:]): reading.sample}, []
    for start in range(0, len(columns), size):
        own, positive = tuple(columns[start : start + size]), layout.classes[1] if size == 1 else None
        choices = Choices(layout.label, own, positive, predicted="", count=layout.count or "")
        rival = subject.remember(("rival", own), lambda choices=choices: read_scores(reading.table, choices))  # type: ignore[misc]
        models[_model_name(own)] = rival.sample
        warnings += [f"{_model_name(own)}: {notice}" for notice in rival.notices if notice not in reading.notices]
    rows, needs = [], {}
    for name, sample in models.items():
        found = [_gamma(sample, replace(target, confidence=level), subject) for level in (target.confidence, None)]
        needs[name] = 2 if found[0] is None else found[0]
        shown = ["out of reach" if gamma is None else percent(gamma) for gamma in found]
        rows.append([name, f"{sample.total:,}", *shown, f"{ic.risk_curve(sample, band=target.band).aurc:.4f}"])
    best, goal = min(needs, key=needs.__getitem__), exact_percent(target.delta)
    equals = [name for name in needs if needs[name] == needs[best]]
    headline = (
        f"{stressed(' and '.join(equals))} need{'s' * (len(equals) == 1)} the least review "
        f"for {goal} wrong: {stressed(percent(needs[best]))}."
    )
    curves = {name: ic.risk_curve(sample, band=target.band) for name, sample in models.items()}
    header = ["Model", "Rows", capital(words.undecided), "Best case on this file", "AURC"]
    note = "Picking the winner is one more look at this file, so confirm it on a second."
    frame = Frame(headline if needs[best] <= 1 else f"{stressed('No model')} reaches {goal} wrong.")
    chart = error_curves.comparison_chart(words, curves, target.delta)
    return View(
        frame,
        [chart],
        warnings=warnings,
        grids=[Grid(f"At {goal} wrong", header, rows, note)],
        figures={"models": {name: gamma if gamma <= 1 else None for name, gamma in needs.items()}},
    )


def _model_name(columns: Sequence[str]) -> str:
    return columns[0] if len(columns) == 1 else f"{columns[0]} … {columns[-1]}"


def _gamma(sample: ic.Sample, target: Target, subject: Subject) -> float | None:
    point = target.attempt(subject, sample)
    return point.gamma if point else None


def more_labels_view(subject: Subject, target: Target, words: Words) -> View:
    sample, delta, confidence = subject.sample, target.delta, target.confidence
    assert sample is not None and delta is not None and confidence is not None
    factors = (1, *MORE_LABELS)
    found = [ic.projected_gamma(sample, delta, factor, confidence=confidence, band=target.band) for factor in factors]
    found.append(_gamma(sample, replace(target, confidence=None), subject))
    labels = [f"{factor * sample.total:,} ({f'{factor}×, estimated' if factor > 1 else 'now'})" for factor in factors]
    shown = ["no promise" if gamma is None else percent(gamma) for gamma in found]
    rows = [list(row) for row in zip([*labels, "No limit (best case on this file)"], shown, strict=True)]
    headline = (
        f"An estimate: ten times the labels would take the share {words.undecided} from "
        f"{stressed(shown[0])} to about {stressed(shown[-2])}."
    )
    if found[-2] is None:
        headline = f"An estimate: {stressed('even ten times the labels')} would not be enough for this promise."
    note = "The estimate takes this file's error rates for the true ones, so it inherits the file's luck."
    return View(
        Frame(headline),
        grids=[Grid("What more labels would buy", ["Labelled rows", capital(words.undecided)], rows, note)],
        figures={"estimated_gamma": dict(zip(MORE_LABELS, found[1:], strict=False))},
    )
