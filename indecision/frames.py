"""The tables of a fit or a check, as data frames of numbers. Rates are fractions, and NaN is a rate not known."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

import indecision_core as ic
from indecision_app.present.grids import OTHER_TRUTHS, cost_items
from indecision_app.present.words import Words
from indecision_app.study.breakdown import Breakdown
from indecision_app.study.calibration import Calibration
from indecision_app.study.checking import Check
from indecision_app.study.comparison import Comparison
from indecision_app.study.cutoffs import thresholds_of
from indecision_app.study.more_labels import FACTORS, MoreLabels
from indecision_app.study.signed import rates_of
from indecision_app.study.verdicts import Claim, Finding, overall_claims

type Frames = dict[str, pd.DataFrame]


def of_calibration(made: Calibration, words: Words) -> Frames:
    point, subject = made.point, made.subject
    claims = overall_claims(point.rule, made.target, subject.layout, labelled=subject.labelled)
    rates = _findings({claim.rate.name: claim.finding(made.counts) for claim in claims}, ["rate"])
    frames = {"rates": rates if subject.sample else rates[["value", "limit"]], **_confusions(point.outcome, words)}
    if thresholds := thresholds_of(point.rule, subject.layout):
        frames["thresholds"] = pd.Series(thresholds, name="value").to_frame()
    if made.target.objective == "neyman_pearson":
        both = {rates: point.outcome.error_types(rates) for rates in ic.ERROR_TYPES}
        frames["error_types"] = pd.DataFrame.from_dict(both, "index", float, ["type1", "type2"])
    if made.counts.groups:
        rows = [(own.plain.sum(), own.decisions[-1], own.rate(ic.GAMMA)) for own in made.counts.groups]
        frames["each_group"] = pd.DataFrame(rows, list(subject.layout.groups), ["cases", "reviewed", "gamma"], float)
    if isinstance(point, ic.CostPoint):
        items = {name: (cases, cost) for name, cases, cost in cost_items(words, point.bill, made.target)}
        frames["costs"] = pd.DataFrame.from_dict(items, "index", float, ["cases", "cost"])
    if made.comparison:
        frames["models"] = _models(made.comparison)
    if made.more_labels:
        frames["more_labels"] = _more_labels(made.more_labels)
    return frames | _within(made.within) | _by_group(made.breakdown)


def of_check(check: Check, words: Words) -> Frames:
    frames = {"rates": _findings({claim.rate.name: found for claim, found in check.rates.items()}, ["rate"])}
    if check.all_rows:
        frames["all_rows"] = _findings({claim.rate.name: found for claim, found in check.all_rows.items()}, ["rate"])
    if watch := check.watch:
        by_period = {
            (start, ": ".join(claim.cell), claim.rate.name): series[period]
            for period, start in enumerate(watch.starts)
            for claim, series in watch.series.items()
        }
        frames["periods"] = _findings(by_period, ["start", "cell", "rate"])
    return frames | _confusions(check.outcome, words) | _within(check.within) | _by_group(check.breakdown)


def _findings[Key](found: Mapping[Key, Finding], index_names: list[str]) -> pd.DataFrame:
    rows = [
        (own.events, own.trials, own.value, *own.interval, own.limit.value if own.limit else None)
        for own in found.values()
    ]
    index = pd.Index(list(found)).set_names(index_names)
    return pd.DataFrame(rows, index, ["events", "trials", "value", "low", "high", "limit"], float)


def _confusions(outcome: ic.Outcome, words: Words) -> Frames:
    """Truth down the rows and decision across. A mixture's cells are probabilities."""

    def frame(counts: np.ndarray) -> pd.DataFrame:
        truths, decisions = pd.Index([*words.classes, *OTHER_TRUTHS], name="truth"), [*words.classes, words.undecided]
        kept = (np.arange(len(counts)) < len(words.classes)) | counts.any(axis=1)
        return pd.DataFrame(counts, truths, pd.Index(decisions, name="decision"))[kept]

    weighted = {} if outcome.unweighted is None else {"weighted_confusion": frame(outcome.counts)}
    return {"confusion": frame(outcome.plain), **weighted}


def _within(found: Mapping[Claim, Finding]) -> Frames:
    by_cell = {(": ".join(claim.cell), claim.rate.name): own for claim, own in found.items()}
    return {"within": _findings(by_cell, ["cell", "rate"])} if found else {}


def _by_group(breakdown: Breakdown | None) -> Frames:
    if breakdown is None:
        return {}
    rates = {(group.name, rate): found for group in breakdown.groups for rate, found in group.rates.items()}
    by_truth = {
        (group.name, truth, rate): found
        for group in breakdown.groups
        for truth, pair in enumerate(group.by_truth)
        for rate, found in zip(("gamma", "risk"), pair, strict=True)
    }
    frames = {"groups": _findings(rates, ["group", "rate"])}
    return frames | {"groups_by_truth": _findings(by_truth, ["group", "truth", "rate"])} if by_truth else frames


def _models(comparison: Comparison) -> pd.DataFrame:
    rows = [rates_of(own.point) if own.result else {} for own in comparison.attempts.values()]
    return pd.DataFrame(rows, pd.Index(list(comparison.attempts), name="score"), dtype=float)


def _more_labels(more: MoreLabels) -> pd.DataFrame:
    rows = [(more.now, None, None), *((more.estimates[k], *more.ranges[k]) for k in FACTORS)]
    labels = pd.Index([k * more.labelled for k in (1, *FACTORS)], name="labels")
    return pd.DataFrame(rows, labels, ["gamma", "low", "high"], float)
