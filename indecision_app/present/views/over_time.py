"""A rule watched over time: each promised rate by period, the alarm, and an early warning that needs no labels."""

from collections.abc import Sequence

import numpy as np

from ...study.checking import Check
from ...study.verdicts import Claim, Verdict
from ...study.watching import Watch
from ..figures.chart import ACCENT, MISTAKE, Chart, axis, line_mark, rate_axis
from ..figures.specs import Axis
from ..grids import Grid, claim_name, with_interval
from ..words import Words, exact_percent, percent, plural, stressed
from .second_file import against_limit
from .view import Frame, View

MOST_SHOWN, MOST_TICKS = 6, 4
PERIODS = {"day": "on {}", "week": "in the week of {}", "month": "in the month from {}"}


def time_view(check: Check, watch: Watch, words: Words) -> View:
    saved = check.saved
    names = {claim: claim_name(words, claim, saved.target.rates) for claim in watch.series}
    details = [_alarm(watch, claim, names[claim]) for claim in list(watch.alarms)[:MOST_SHOWN]]
    details += _undated(check, words, watch.every)
    details += _about_the_watch(check, watch, words)
    overall = [claim for claim in watch.series if not claim.cell]
    shown = {claim: names[claim] for claim in list(dict.fromkeys([*watch.alarms, *overall]))[:MOST_SHOWN]}
    charts = [_chart(watch, claim, name, saved.observed.get(claim.rate.name)) for claim, name in shown.items()]
    frame = Frame(time_headline(check, watch, words), details)
    return View(frame, charts, grids=[_by_period(watch, shown, check.reading.table.name)])


def _alarm(watch: Watch, claim: Claim, name: str) -> str:
    assert claim.limit is not None
    period = watch.alarms[claim]
    return (
        f"{name}: {with_interval(watch.series[claim][period])} {_when(watch, period)}, against a limit of "
        f"{exact_percent(claim.limit.value)}. Together with the {watch.every}s before, chance cannot explain that."
    )


def _about_the_watch(check: Check, watch: Watch, words: Words) -> list[str]:
    """Give any early warning, and say how far the alarm can be trusted."""
    lines = []
    if watch.drift:
        lines.append(
            f"Early warning: the share {words.undecided} has moved plainly {watch.drift.way} the "
            f"{percent(check.saved.observed.get('gamma'))} that the rule expected, first seen "
            f"{_when(watch, watch.drift.period)}. The cases or the scores have changed, so label some."
        )
    if watch.watched:
        doubt = exact_percent(watch.doubt)
        lines.append(f"However often you look, a rule within its limits raises the alarm at most {doubt} of the time.")
    if not check.outcome.labelled:
        lines.append("There are no true classes here, so no error rate can be watched yet.")
    return lines


def _by_period(watch: Watch, shown: dict[Claim, str], file: str) -> Grid:
    rows = [
        [
            f"{start} (alarm)" if period in watch.alarms.values() else start,
            *(with_interval(watch.series[claim][period]) for claim in shown),
        ]
        for period, start in enumerate(watch.starts)
    ]
    return Grid(f"By {watch.every}, on {file}", ["From", *shown.values()], rows, "Each rate has its 95% interval.")


def time_headline(check: Check, watch: Watch, words: Words) -> str:
    periods = f"{len(watch.starts):,}"
    span = f"{periods} {plural(watch.every, periods)}"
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
    ends = np.transpose([own.interval if own.value is not None else (np.nan, np.nan) for own in series])
    level, label = (claim.limit.value, "limit") if claim.limit else (expected, "expected")
    across, top = _date_axis(x, watch.starts), _top(values, ends[1], level or 0)
    chart = Chart(f"time-{'-'.join([*claim.cell, claim.rate.name])}", title, across, rate_axis("", 0, top))
    chart.intervals("with 95% interval", x, values, ends, ACCENT)
    if level is not None:
        chart.marks.append(line_mark(across["range"], [level] * 2, f"{label} {percent(level)}"))
    if claim in watch.alarms:
        chart.marks.append(line_mark([float(x[watch.alarms[claim]])] * 2, [0, 0.9 * top], "alarm", "dash", MISTAKE))
    return chart


def _date_axis(days: np.ndarray, dates: Sequence[str]) -> Axis:
    """Make an axis of days since the first period, labelled with a few dates."""
    marked = np.unique(np.linspace(0, len(days) - 1, MOST_TICKS).round().astype(int))
    margin = max(days[-1] / 15, 1)
    texts = [dates[k] for k in marked]
    return axis("", -margin, days[-1] + margin, tickvals=days[marked].tolist(), ticktext=texts, showgrid=False)


def _top(values: np.ndarray, high_ends: np.ndarray, level: float) -> float:
    """Leave room for every value and the level, but not for the few widest intervals."""
    most_ends = np.nanquantile(np.r_[high_ends, level], 0.9)
    highest = np.nan_to_num(np.r_[most_ends, values, level]).max()
    return min(1.15 * highest, 1.02) or 0.01
