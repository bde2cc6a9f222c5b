"""The probabilities of three classes, drawn as points in a triangle."""

import numpy as np

import indecision_core as ic

from ...study.picture import some_cases
from ..words import Words
from .chart import CLASS_COLOURS, NEUTRAL, REVIEW, Chart, axis, plotly_text, trace
from .specs import AxisOptions, Mark

TRIANGLE_POINTS = 600
CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])


def triangle_chart(words: Words, source: ic.Source) -> Chart:
    """Draw some of the cases, with each class at a corner."""
    scores, truth = some_cases(source, TRIANGLE_POINTS)
    hidden: AxisOptions = {"visible": False, "constrain": "domain"}
    chart = Chart(
        "triangle",
        "The probability triangle",
        axis("", -0.2, 1.2, **hidden),
        {**axis("", -0.12, 0.98, **hidden), "scaleanchor": "x"},
        height=250,
    )
    chart.caption = f"A sample of the {words.cases}. The nearer a corner, the surer the model is of that class."
    outline = CORNERS[[0, 1, 2, 0]]
    chart.data.append(trace("outline", *outline.T, mode="lines", line={"color": NEUTRAL, "width": 1}, hoverinfo="skip"))
    for k in np.unique(truth):
        name, colour = ("class unknown", NEUTRAL) if k < 0 else (words.classes[k], CLASS_COLOURS[k])
        marker = {"color": colour, "symbol": ("circle", "x", "triangle-up")[k], "size": 6, "opacity": 0.6}
        chart.data.append(
            trace(name, *(scores[truth == k] @ CORNERS).T, mode="markers", marker=marker, hoverinfo="name")
        )
        chart.key(name, "●✕▲"[k], colour)
    chart.key(words.undecided, "fill", REVIEW)
    names = [plotly_text(name[:24]) for name in words.classes]
    chart.extras["annotations"] = [
        {"x": x, "y": y + (0.06 if y else -0.06), "text": name, "showarrow": False}
        for (x, y), name in zip(CORNERS.tolist(), names, strict=True)
    ]
    chart.extras["margin"] = {"l": 4, "r": 4, "t": 4, "b": 4}
    return chart


def triangle_marks(tau: float) -> list[Mark]:
    """Shade where no class reaches τ. That is a small triangle up to τ = ½, and a hexagon beyond."""
    near, far = min(tau, 1 - tau), max(1 - 2 * tau, 0)
    a, b, c = tau, near, far
    corners = np.array([[a, b, c], [b, a, c], [c, a, b], [c, b, a], [b, c, a], [a, c, b]]) @ CORNERS
    return [{"polygon": corners.T.round(4).tolist()}]
