"""Charts of the plane on which costs vary."""

from typing import Unpack

import numpy as np

from ...study.plane import REACH, STEPS, Boundary, drawn, grid
from ..words import Words
from .chart import ACCENT, CLASS_COLOURS, NEUTRAL, REVIEW, Chart, axis, plotly_text, tidy, trace
from .specs import LineStyle, Style, Trace, TraceStyle


def _contour(name: str, values: np.ndarray, contours: Style, **style: Unpack[TraceStyle]) -> Trace:
    return {
        "type": "contour",
        "x": tidy(STEPS),
        "y": tidy(STEPS),
        "z": values.round(3).tolist(),
        "meta": name,
        "contours": contours,
        "showscale": False,
        "hoverinfo": "skip",
        **style,
    }


def _lines(start: float, end: float, size: float) -> dict[str, object]:
    """Ask for unfilled contours from `start` to `end`, in steps of `size`."""
    return {"start": start, "end": end, "size": size, "coloring": "none"}


def _plane(name: str, title: str) -> Chart:
    return Chart(
        name, title, axis("x₁", -REACH, REACH, showgrid=False), axis("x₂", -REACH, REACH, showgrid=False), height=330
    )


def sample_chart(words: Words) -> Chart:
    _, density, posterior = grid()
    chart = _plane("plane-sample", "A sample, the density and the posterior")
    shades = [(0.0, "rgba(125,133,144,0)"), (1.0, "rgba(125,133,144,0.55)")]
    chart.data.append(_contour("density × 10", 10 * density, {"showlines": False}, colorscale=shades))
    labelled = _lines(0.1, 0.9, 0.4) | {"showlabels": True, "labelfont": {"color": ACCENT, "size": 13}}
    chart.data.append(_contour("posterior", posterior, labelled, line={"color": ACCENT, "width": 1.5}))
    for k, points in enumerate(drawn(300)):
        marker = {"color": CLASS_COLOURS[k], "symbol": ("circle", "x")[k], "size": 5}
        chart.data.append(trace(words.classes[k], *points.T, mode="markers", marker=marker))
        chart.key(words.classes[k], "●✕"[k], CLASS_COLOURS[k])
    chart.key(f"probability of {words.name(1)}", "line", ACCENT)
    return chart


def boundary_chart(words: Words, boundary: Boundary) -> Chart:
    surface, level = boundary.surface, boundary.level
    chart = _plane("plane-rule", "Where each action is cheapest")
    # Plotly shades where a constraint fails.
    region = {"type": "constraint", "operation": "<", "value": 0}
    shading: TraceStyle = {"fillcolor": "rgba(224,168,0,0.35)", "line": {"color": REVIEW, "width": 1}}
    chart.data.append(_contour("log(deciding / reviewing)", boundary.review, region, **shading))
    others: LineStyle = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    chart.data.append(_contour("", surface, _lines(level - np.log(100), level + np.log(101), np.log(10)), line=others))
    chart.data.append(
        _contour("log c on the boundary", surface, _lines(level, level, 1), line={"color": ACCENT, "width": 3})
    )
    chart.key("boundary with no review", "line", ACCENT)
    chart.key("c × 10, ÷ 10, …", "line", NEUTRAL, "dot")
    chart.key(words.undecided, "fill", REVIEW)
    corners = zip((-3.2, 3.2), ("left", "right"), (0, 1), strict=True)
    chart.extras["annotations"] = [
        {
            "x": 1.2 * at,
            "y": 1.1 * at,
            "xanchor": side,
            "text": plotly_text(f"decide {words.classes[k][:20]}"),
            "showarrow": False,
        }
        for at, side, k in corners
    ]
    return chart
