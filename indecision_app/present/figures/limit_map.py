"""The map of the share reviewed over two limits, as shaded contours."""

from typing import cast

import numpy as np
lazy from contourpy import ContourGenerator, contour_generator

from ...study.limit_map import LimitMap, round_step
from ..words import exact_percent
from .chart import NEUTRAL, Chart, tidy, trace
from .specs import Axis, Label, Trace, TraceStyle

LABEL_SIZE = np.array([0.1, 0.06])  # as shares of the width and the height
HATCH = {"shape": "/", "fgcolor": NEUTRAL, "fillmode": "replace"}
SHADE, CONTOUR = "rgba(224,168,0,0.13)", "#a07800"


def map_chart(found: LimitMap, title: str, across: Axis, up: Axis) -> Chart:
    """Each contour's shade lies over those of the lower ones, so more review is darker."""
    chart = Chart("map", title, {**across, "showgrid": False}, {**up, "showgrid": False}, height=380)
    gamma = np.ma.masked_array(np.nan_to_num(found.gamma), ~found.met)
    contours = contour_generator(found.x, found.y, gamma, line_type="Separate", fill_type="OuterOffset")
    step = round_step(float(gamma.filled(0).max()) or 1, 10)
    if gamma.filled(0).max() > 0:
        chart.data.append(_area(contours, step / 8, {"fillcolor": SHADE}))
    for place, level in enumerate(np.arange(step, gamma.filled(0).max(), step).round(12).tolist()):
        chart.data.append(_area(contours, level, {"fillcolor": SHADE}))
        if lines := cast(list[np.ndarray], contours.lines(level)):
            x, y = _joined(lines)
            chart.data.append(trace("", x, y, mode="lines", line={"color": CONTOUR, "width": 1}, hoverinfo="skip"))
            longest = max(lines, key=len)
            middle = longest[len(longest) // 2]
            if place % 2 == 0 and _has_room(middle, chart.notes, found):
                chart.notes.append(Label(text=exact_percent(level), at=middle.tolist(), colour="currentColor"))
    chart.notes += _free_corner(found)
    if not found.met.all():
        unmet = contour_generator(found.x, found.y, (~found.met).astype(float), fill_type="OuterOffset")
        chart.data.append(_area(unmet, 0.5, {"fillpattern": HATCH}))
        chart.key("a limit is not met", "hatch", NEUTRAL)
    chart.data.append(
        {
            "type": "heatmap",  # unseen, for the data download and for Plotly's hover
            "meta": "gamma",
            "x": tidy(found.x),
            "y": tidy(found.y),
            "z": tidy(gamma.filled(np.nan).round(4)),
            "opacity": 0,
            "showscale": False,
            "hovertemplate": "%{x:.1%}, %{y:.1%}: γ %{z:.1%}<extra></extra>",
        }
    )
    return chart


def _has_room(at: np.ndarray, notes: list[Label], found: LimitMap) -> bool:
    size = np.array([np.ptp(found.x), np.ptp(found.y)])
    return all((np.abs(at - note["at"]) > LABEL_SIZE * size).any() for note in notes)


def _free_corner(found: LimitMap) -> list[Label]:
    """Name the region in which one threshold meets both limits, if it is large enough."""
    rows, columns = np.nonzero(found.met & (found.gamma == 0))
    if len(rows) < found.gamma.size / 10:
        return []
    return [Label(text="no review", at=[float(found.x[columns].mean()), float(found.y[rows].mean())], colour=NEUTRAL)]


def _area(contours: ContourGenerator, level: float, style: TraceStyle) -> Trace:
    """Fill all that lies above a level."""
    shapes, offsets = cast(tuple[list[np.ndarray], list[np.ndarray]], contours.filled(level, 2))
    x, y = _joined([ring for shape, ends in zip(shapes, offsets, strict=True) for ring in np.split(shape, ends[1:-1])])
    filled: TraceStyle = {"mode": "none", "hoverinfo": "skip", "fill": "toself", **style}
    return trace("", x, y, **filled)


def _joined(lines: list[np.ndarray]) -> np.ndarray:
    """Every x, then every y, with a gap after each line."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([gap, *(part for line in lines for part in (line, gap))])[1:-1].T
