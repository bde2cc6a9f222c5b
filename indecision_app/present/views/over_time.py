"""A rule watched over time: each promised rate by period, the alarm, and an early warning that needs no labels."""

import numpy as np

from ...study.checking import Check
from ...study.verdicts import Claim, Verdict
from ...study.watching import Watch
from ..figures.chart import ACCENT, MISTAKE, Chart, axis, line_mark, rate_axis
from ..grids import Grid, claim_name, with_interval
from ..words import Words, exact_percent, percent, stressed
from .second_file import against_limit
from .view import Frame, View

MOST_SHOWN, MOST_TICKS = 6, 4
PERIODS = {"day": "on {}", "week": "in the week of {}", "month": "in the month from {}"}


def time_view(check: Check, watch: Watch, words: Words) -> View:
    saved, every = check.saved, watch.every
    names = {claim: claim_name(words, claim, saved.target.rates) for claim in watch.series}
    details = []
    for claim, period in list(watch.alarms.items())[:MOST_SHOWN]:
        assert claim.limit is not None
        details.append(
            f"{names[claim]}: {with_interval(watch.series[claim][period])} {_when(watch, period)}, against "
            f"{exact_percent(claim.limit.value)}. With the {every}s before, that is too much for luck."
        )
    details += _undated(check, words, every)
    if watch.drift:
        details.append(
            f"Early warning: the share {words.undecided} has moved plainly {watch.drift.way} the "
            f"{percent(saved.observed.get('gamma'))} that the rule expected, first seen "
            f"{_when(watch, watch.drift.period)}. The cases or the scores have changed, so label some."
        )
    if watch.watched:
        doubt = exact_percent(watch.doubt)
        details.append(
            f"However often you look, a rule within its limits raises the alarm at most {doubt} of the time."
        )
    if not check.outcome.labelled:
        details.append("There are no true classes here, so no error rate can be watched yet.")
    shown = list(dict.fromkeys([*watch.alarms, *(claim for claim in watch.series if not claim.cell)]))[:MOST_SHOWN]
    charts = [_chart(watch, claim, names[claim], saved.observed.get(claim.rate.name)) for claim in shown]
    rows = [
        [
            f"{start} (alarm)" if period in watch.alarms.values() else start,
            *(with_interval(watch.series[claim][period]) for claim in shown),
        ]
        for period, start in enumerate(watch.starts)
    ]
    header = ["From", *(names[claim] for claim in shown)]
    grid = Grid(f"By {every}, on {check.reading.table.name}", header, rows, "Each has its 95% interval.")
    return View(Frame(time_headline(check, watch, words), details), charts, grids=[grid])


def time_headline(check: Check, watch: Watch, words: Words) -> str:
    span = f"{len(watch.starts):,} {watch.every}{'s' if watch.starts[1:] else ''}"
    if watch.alarms:
        first = _when(watch, min(watch.alarms.values()))
        return f"{stressed('Alarm')}: the rule is past its limit, first seen {first}."
    if check.verdict is Verdict.CONTRADICTED:
        return f"{stressed('The rule fails on the rows that have no date')}. The others raise no alarm in {span}."
    if watch.watched:
        return f"{stressed('No alarm')} in {span}."
    return f"The share {words.undecided} {stressed('has moved' if watch.drift else 'is as expected')}, over {span}."


def _when(watch: Watch, period: int) -> str:
    return PERIODS[watch.every].format(watch.starts[period])


def _undated(check: Check, words: Words, every: str) -> list[str]:
    if check.undated is None:
        return []
    findings = sorted(check.undated.findings.items(), key=lambda item: item[1].verdict, reverse=True)[:MOST_SHOWN]
    rows = (
        "1 row has no date, and is" if check.undated.rows == 1 else f"{check.undated.rows:,} rows have no date, and are"
    )
    lines = [f"{rows} in no {every}." + (" Rows with no date get one test of their own." if findings else "")]
    rates = check.saved.target.rates
    return lines + [against_limit(f"{claim_name(words, own, rates)}, with no date", found) for own, found in findings]


def _chart(watch: Watch, claim: Claim, title: str, expected: float | None) -> Chart:
    days = np.array(watch.starts, "datetime64[D]").astype(np.int64)
    x, series = days - days[0], watch.series[claim]
    values = np.array([own.value for own in series], float)
    limits = np.transpose([own.interval if own.value is not None else (np.nan, np.nan) for own in series])
    level, label = (claim.limit.value, "limit") if claim.limit else (expected, "expected")
    heights = np.nan_to_num(np.r_[np.nanquantile(np.r_[limits[1], level or 0], 0.9), values, level or 0])
    marked, margin = np.unique(np.linspace(0, len(x) - 1, MOST_TICKS).round().astype(int)), max(x[-1] / 15, 1)
    ticks = {"tickvals": x[marked].tolist(), "ticktext": [watch.starts[k] for k in marked], "showgrid": False}
    up = rate_axis("", 0, min(1.15 * heights.max(), 1.02) or 0.01)
    chart = Chart(
        f"time-{'-'.join([*claim.cell, claim.rate.name])}", title, axis("", -margin, x[-1] + margin, **ticks), up
    )
    chart.intervals("with 95% interval", x, values, limits, ACCENT)
    chart.marks = (
        [] if level is None else [line_mark([-margin, x[-1] + margin], [level] * 2, f"{label} {percent(level)}")]
    )
    if claim in watch.alarms:
        chart.marks.append(line_mark([x[watch.alarms[claim]]] * 2, [0, 0.9 * up["range"][1]], "alarm", "dash", MISTAKE))
    return chart
