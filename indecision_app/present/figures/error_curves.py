"""Error against abstention, and each class's share of both."""

import numpy as np

import indecision_core as ic

from ..sentences.targets import reviewed_title
from ..words import Words, percent
from .chart import (
    ACCENT,
    NEUTRAL,
    REVIEW,
    Chart,
    category_axis,
    class_colour,
    class_dash,
    line_mark,
    rate_axis,
    tidy,
    trace,
)
from .specs import TraceStyle

SCREEN_POINTS = 240


def thinned(curve: ic.RiskCurve) -> np.ndarray:
    """Return the indices of the points that a screen can tell apart."""
    if len(curve.gamma) <= SCREEN_POINTS:
        return np.arange(len(curve.gamma))
    return np.unique(np.searchsorted(curve.gamma, np.linspace(0, curve.gamma[-1], SCREEN_POINTS)))


def _empty_chart(words: Words, name: str, title: str, highest: float) -> Chart:
    up = rate_axis(f"Wrong among {words.decided}, R(γ)", 0, min(max(1.25 * highest, 1e-9), 1.02))
    return Chart(name, title, rate_axis(reviewed_title(words)), up)


def risk_chart(words: Words, source: ic.Source, curve: ic.RiskCurve, floor: float = 0) -> Chart:
    """Draw the error rate against the share reviewed. `floor` is the least error that any review can reach."""
    kept = thinned(curve)
    gamma, risk, decided = curve.gamma[kept], curve.risk[kept], curve.decided[kept]
    chart = _empty_chart(
        words, "risk", "The trade-off: drag the point", risk[gamma <= max(0.9, gamma[0])].max() or 0.04
    )
    chart.click, chart.place = "frame", lambda result: (result.gamma, result.risk)
    if isinstance(source, ic.Sample):
        worth = decided / source.heaviest  # as if every case weighed as much as the heaviest, which errs wide
        low, high = ic.exact_interval(np.minimum((risk * worth).round(6), worth), worth)
        shading: TraceStyle = {
            "fill": "toself",
            "fillcolor": "rgba(142,111,216,0.2)",
            "mode": "none",
            "hoverinfo": "skip",
        }
        chart.data.append(trace("95% interval", np.r_[gamma, gamma[::-1]], np.r_[low, high[::-1]], **shading))
    chart.line("error rate", gamma, risk, mode="lines+markers" if len(kept) <= 30 else "lines")
    if isinstance(source, ic.Sample):
        chart.key("95% interval", "fill", "rgba(142,111,216,0.35)")
    elif 1e-4 * risk[0] < floor < 0.99 * risk[0]:
        chart.marks.append(line_mark([1, 0], [floor] * 2, f"floor {percent(floor)}", "dash"))  # named at the left
    chart.key("this rule", "dot")
    return chart


def comparison_chart(words: Words, curves: dict[str, ic.RiskCurve], delta: float | None) -> Chart:
    highest = max(delta or 0, *(curve.risk[0] for curve in curves.values()))
    chart = _empty_chart(words, "models", "Error against review, for each model", highest)
    chart.height, chart.wide = 280, True
    for k, (name, curve) in enumerate(curves.items()):
        chart.line(name, curve.gamma[thinned(curve)], curve.risk[thinned(curve)], class_colour(k), class_dash(k))
    chart.marks = [line_mark([0, 1], [delta] * 2, f"target {percent(delta)}")] if delta else []
    return chart


def class_chart(words: Words, outcome: ic.Outcome) -> Chart:
    decided, wrong = np.array(outcome.by_truth[: len(words.classes)], float).T  # NaN where a rate is undefined
    undecided = 1 - decided
    chart = Chart("classes", "Class by class", category_axis("True class", words.classes), rate_axis("Share", 0, 1))
    chart.y["range"][1] = min(1.15 * float(np.nanmax(np.r_[undecided, wrong, 0.01])), 1)
    places = np.arange(len(undecided))
    chart.data.append(trace(words.undecided, places, undecided, type="bar", marker={"color": REVIEW}))
    chart.data.append(
        trace("wrong among decided", places, wrong, type="bar", marker={"color": NEUTRAL, "pattern": {"shape": "/"}})
    )
    chart.key(words.undecided, "fill", REVIEW)
    chart.key("wrong among decided", "hatch")
    return chart


def group_chart(
    name: str, title: str, groups: tuple[str, ...], rates: np.ndarray, ends: np.ndarray, overall: float
) -> Chart:
    highest = max((end for end in tidy(ends[1][~np.isnan(rates)]) if end is not None), default=1)
    chart = Chart(name, title, category_axis("", groups), rate_axis("Share", 0, min(1.1 * highest, 1.02)))
    chart.intervals("with 95% interval", np.arange(len(groups)), rates, ends, ACCENT)
    chart.marks = [line_mark([-0.5, len(groups) - 0.5], [overall] * 2, "all")]
    return chart
