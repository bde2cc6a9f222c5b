"""The charts of two errors: what each pair of rates costs in review."""

import numpy as np
from numpy.typing import ArrayLike

import indecision_core as ic

from ...study.limit_map import Span, frontier
from ..sentences.targets import limit_title, reviewed_title
from ..words import Words, percent
from .chart import ACCENT, DASHES, NEUTRAL, Chart, line_mark, rate_axis
from .specs import Mark

FAMILY = (0.1, 0.2, 0.4, 0.6)
SHADES = (NEUTRAL, "#56b4e9", "#009e73", "#cc79a7", ACCENT)
GAMMAS = np.arange(0, 0.99, 0.02)


def frontier_chart(words: Words, source: ic.Source, across: Span, up: Span) -> Chart:
    x, y = (rate_axis(limit_title(span.name), span.low, span.high) for span in (across, up))
    chart = Chart("frontier", f"With at most this share {words.undecided} (γ)", x, y, height=380, tab="Frontiers")
    last = np.empty(0)
    shares = [source.least_gamma, *(gamma for gamma in FAMILY if gamma > source.least_gamma)]
    for gamma, shade, dash in zip(shares, SHADES, DASHES, strict=False):
        rates = frontier(source, gamma, across, up)
        if not np.array_equal(last, rates, equal_nan=True):  # with ties, two shares may buy the same rules
            chart.line(percent(gamma) if gamma else "γ = 0%", *rates, shade, dash)
            last = np.array(rates)
    chart.place = lambda result: (result.rate(across.rate), result.rate(up.rate))
    if isinstance(source, ic.Sample):
        chart.caption = "These are the rates on this file, with no promise."
    return chart


def misses_chart(words: Words, tallest: float, rate: ic.Rate) -> Chart:
    across, up = rate_axis(reviewed_title(words)), rate_axis(limit_title("beta"), 0, tallest)
    chart = Chart("misses", "The trade-off: drag the point", across, up, click="frame", slides=1, tab="Curve")
    chart.place = lambda result: (result.gamma, result.rate(rate))
    chart.key("this rule", "dot")
    return chart


def limit_chart(words: Words, limit: ic.Limit) -> Chart:
    low, high = (min(0.5, limit.value), 1.0) if limit.at_least else (0.0, max(0.25, limit.value))
    across, up = rate_axis(reviewed_title(words)), rate_axis(f"{limit_title(limit.name)} asked for", low, high)
    chart = Chart("limit", "The trade-off: drag the point", across, up, click="frame")
    chart.place = lambda result: (result.gamma, result.asked(limit))
    chart.key("this rule", "dot")
    return chart


def curve_marks(gammas: ArrayLike, rates: ArrayLike) -> list[Mark]:
    """Draw a trade-off as a mark, since it moves with a slider. NaN stands for a point with no rule."""
    x, y = np.asarray(gammas, dtype=float), np.asarray(rates, dtype=float)
    known = np.isfinite(x + y)
    if not known.any():
        return []
    return [line_mark(x[known].round(4), y[known].round(4), dash="solid", colour=ACCENT)]
