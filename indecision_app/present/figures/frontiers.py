"""The Neyman–Pearson charts: what each pair of error rates costs in abstention."""

import numpy as np
from numpy.typing import ArrayLike

import indecision_core as ic

from ..words import Words, capital, percent
from .chart import ACCENT, DASHES, NEUTRAL, Chart, line_mark, rate_axis, tidy
from .specs import Mark

FAMILY = (0.0, 0.1, 0.2, 0.4, 0.6)
SHADES = (NEUTRAL, "#56b4e9", "#009e73", "#cc79a7", ACCENT)
GAMMAS = np.arange(0, 0.99, 0.02)
ALARMS, MISSES = "False alarms (α)", "Misses (β)"


def frontier_chart(words: Words, source: ic.Source, rates: str, widest: float) -> Chart:
    alphas = widest * np.linspace(0.02, 1, 70) ** 2
    found = ic.frontier(source, alphas, gamma=np.array(FAMILY)[:, None], rates=rates, confidence=None)
    tallest = max(float(np.nan_to_num(found.type2[0, 7:]).max()), 0.05)
    chart = Chart(
        "frontier", "Misses against false alarms", rate_axis(ALARMS, 0, widest), rate_axis(MISSES, 0, tallest)
    )
    for gamma, type1, type2, shade, dash in zip(FAMILY, found.type1, found.type2, SHADES, DASHES, strict=True):
        chart.line(percent(gamma) if gamma else "γ = 0%", type1, type2, shade, dash)
    chart.caption = f"A curve for each share {words.undecided} (γ); 0% is the classical test. The dot is this rule."
    return chart


def misses_chart(words: Words, tallest: float) -> Chart:
    across, up = rate_axis(capital(words.undecided)), rate_axis("Misses", 0, tallest)
    chart = Chart("misses", "The trade-off: drag the point", across, up, click="frame", slides=1)
    chart.key("this rule", "dot")
    return chart


def limit_chart(words: Words, limit: ic.Limit) -> Chart:
    title = f"{capital(limit.rate.title)} asked for"
    low, high = (min(0.5, limit.value), 1.0) if limit.at_least else (0.0, max(0.25, limit.value))
    across, up = rate_axis(capital(words.undecided)), rate_axis(title, low, high)
    chart = Chart("limit", "The trade-off: drag the point", across, up, click="frame")
    chart.key("this rule", "dot")
    return chart


def curve_marks(gammas: ArrayLike, rates: ArrayLike) -> list[Mark]:
    """Draw a trade-off as a mark, since it moves with a slider. NaN stands for a point with no rule."""
    x, y = np.asarray(gammas, dtype=float), np.asarray(rates, dtype=float)
    known = np.isfinite(x + y)
    if not known.any():
        return []
    return [line_mark(x[known].round(4), y[known].round(4), dash="solid", colour=ACCENT)]


def map_chart(words: Words, source: ic.Source, rates: str, confidence: float | None, widest: float) -> Chart:
    steps = widest * (np.arange(40) + 0.5) / 40
    gamma = ic.frontier(source, steps, steps[:, None], rates=rates, confidence=confidence).gamma
    across, up = rate_axis(ALARMS, 0, widest, showgrid=False), rate_axis(MISSES, 0, widest, showgrid=False)
    chart = Chart("map", "Review needed: click to choose both limits", across, up, click="pick")
    chart.data.append(
        {
            "type": "contour",
            "meta": "gamma",
            "x": tidy(steps),
            "y": tidy(steps),
            "z": tidy(gamma.round(4)),
            "colorscale": [(0, "#fffbe8"), (1, "#e0a800")],
            "contours": {
                "start": 0.001,
                "end": 0.901,
                "size": 0.1,
                "showlabels": True,
                "labelformat": ".0%",
                "labelfont": {"color": "#1b1f24"},
            },
            "zmin": 0,
            "zmax": 1,
            "showscale": False,
            "connectgaps": False,
            "line": {"color": "#8a6d00"},
            "hovertemplate": "α %{x:.1%}, β %{y:.1%}: γ %{z:.1%}<extra></extra>",
        }
    )
    chart.key("your limits", "dot", "#d55e00")
    chart.caption = f"The share {words.undecided}. Past the 0% line none is needed; blank means unreachable."
    return chart
