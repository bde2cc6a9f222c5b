"""Who carries the burden: a rule's rates, group by group."""

import numpy as np

from ...study.breakdown import Breakdown, Outlier
from ...study.target import USUAL
from ..figures import error_curves
from ..figures.chart import Chart
from ..grids import Grid, with_interval
from ..sentences.targets import rate_names
from ..words import Words, capital, percent, stressed
from .view import Frame, View

DATES_HINT = (
    "These groups are dates. To see a decay, watch the rule over time (check --time), which adds up the evidence."
)


def group_view(breakdown: Breakdown, words: Words) -> View:
    titles = rate_names(words, "per_class")
    details = [_outlier(outlier, titles[outlier.rate]) for outlier in breakdown.outliers]
    headline = "The burden is not shared evenly" if details else "No group clearly stands out"
    charts = [_chart(breakdown, rate, titles[rate]) for rate in breakdown.overall if rate not in USUAL]
    tables = [_by_group(breakdown, titles)]
    if breakdown.groups[0].by_truth:
        tables.append(_by_true_class(words, breakdown))
    frame = Frame(f"{stressed(headline)} by {breakdown.column}.", details)
    return View(frame, charts, warnings=[DATES_HINT] if breakdown.of_dates else [], grids=tables)


def _outlier(outlier: Outlier, title: str) -> str:
    own = outlier.group.rates[outlier.rate].value
    return f"{title}: {percent(own)} for {outlier.group.name}, against {percent(outlier.rest)} for the rest."


def _chart(breakdown: Breakdown, rate: str, title: str) -> Chart:
    names = tuple(group.name for group in breakdown.groups)
    findings = [group.rates[rate] for group in breakdown.groups]
    values = np.array([found.value for found in findings], float)
    ends = np.transpose([found.interval for found in findings])
    return error_curves.group_chart(f"group-{rate}", title, names, values, ends, breakdown.overall[rate] or 0)


def _by_group(breakdown: Breakdown, titles: dict[str, str]) -> Grid:
    """Tabulate each group's rates. Of the four usual rates, only those that have a limit are shown."""
    groups, column = breakdown.groups, breakdown.column
    shown = [rate for rate, found in groups[0].rates.items() if rate not in USUAL or found.limit]
    rows = [
        [group.name, f"{group.outcome.plain.sum():,.0f}", *(with_interval(group.rates[rate]) for rate in shown)]
        for group in groups
    ]
    header = [column, "Count", *(titles[rate] for rate in shown)]
    return Grid(f"By {column}, on {breakdown.file}", header, rows, _about_the_intervals(breakdown))


def _about_the_intervals(breakdown: Breakdown) -> str:
    weighted = any(group.outcome.spread or group.outcome.weighted for group in breakdown.groups)
    note = f"Each rate has {'a weighted' if weighted else 'an exact'} 95% interval."
    if not breakdown.promised_in_each:
        note += " A promise is for all cases together, not for each group."
    return note


def _by_true_class(words: Words, breakdown: Breakdown) -> Grid:
    rows = [
        [f"{group.name}, truly {truth}", f"{reviewed.trials:,.0f}", with_interval(reviewed), with_interval(wrong)]
        for group in breakdown.groups
        for truth, (reviewed, wrong) in zip(words.classes, group.by_truth, strict=True)
    ]
    header = [breakdown.column, "Count", capital(words.undecided), f"Wrong among {words.decided}"]
    return Grid(f"By {breakdown.column} and true class", header, rows)
