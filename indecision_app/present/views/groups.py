"""Who carries the burden: a rule's rates, group by group."""

import numpy as np

from ...study.breakdown import Breakdown
from ...study.target import USUAL
from .. import sentences
from ..figures import error_curves
from ..grids import Grid, with_interval
from ..words import Words, capital, percent, stressed
from .view import Frame, View

DATES_HINT = (
    "These groups are dates. To see a decay, watch the rule over time (check --time), which adds up the evidence."
)


def group_view(breakdown: Breakdown, words: Words) -> View:
    groups, column, titles = breakdown.groups, breakdown.column, sentences.rate_names(words, "per_class")
    names, charts = tuple(group.name for group in groups), []
    for key in (key for key in breakdown.overall if key not in USUAL):
        rates = [group.rates[key] for group in groups]
        values, limits = np.array([rate.value for rate in rates], float), np.transpose([r.interval for r in rates])
        overall = breakdown.overall[key] or 0
        charts.append(error_curves.group_chart(f"group-{key}", titles[key], names, values, limits, overall))
    shown = [key for key, rate in groups[0].rates.items() if key not in USUAL or rate.limit]
    rows = [
        [group.name, f"{group.outcome.plain.sum():,.0f}", *(with_interval(group.rates[key]) for key in shown)]
        for group in groups
    ]
    weighted = any(group.outcome.spread or group.outcome.weighted for group in groups)
    note = f"{'Weighted' if weighted else 'Exact'} 95% intervals."
    if not breakdown.promised_in_each:
        note += " A promise is for all cases together, not for each group."
    tables = [Grid(f"By {column}, on {breakdown.file}", [column, "Count", *(titles[key] for key in shown)], rows, note)]
    if groups[0].by_truth:
        tables.append(_by_true_class(words, breakdown))
    details = [
        f"{titles[own.rate]}: {percent(own.group.rates[own.rate].value)} for {own.group.name}, against "
        f"{percent(own.rest)} for the rest."
        for own in breakdown.outliers
    ]
    headline = "The burden is not shared evenly" if details else "No group clearly stands out"
    frame = Frame(f"{stressed(headline)} by {column}.", details)
    return View(frame, charts, warnings=[DATES_HINT] if breakdown.of_dates else [], grids=tables)


def _by_true_class(words: Words, breakdown: Breakdown) -> Grid:
    rows = [
        [f"{group.name}, truly {truth}", f"{reviewed.trials:,.0f}", with_interval(reviewed), with_interval(wrong)]
        for group in breakdown.groups
        for truth, (reviewed, wrong) in zip(words.classes, group.by_truth, strict=True)
    ]
    header = [breakdown.column, "Count", capital(words.undecided), f"Wrong among {words.decided}"]
    return Grid(f"By {breakdown.column} and true class", header, rows)
