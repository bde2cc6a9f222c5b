"""A chart as a small picture with no text, for a card."""

import numpy as np

from .chart import REVIEW, Chart
from .specs import Mark

WIDTH, HEIGHT = 300, 84


def thumbnail(chart: Chart, marks: list[Mark]) -> str:
    def across(x: object) -> np.ndarray:
        return np.interp(np.array(x, float), chart.x["range"], [0, WIDTH])

    parts = []
    for left, right in (across(mark["band"]) for mark in marks if "band" in mark):
        parts.append(
            f'<rect x="{left:.1f}" width="{right - left:.1f}" height="{HEIGHT}" fill="{REVIEW}" opacity=".3"/>'
        )
    for curve in (curve for curve in chart.data if "line" in curve):
        heights = np.interp(np.array(curve["y"], float), chart.y["range"], [HEIGHT - 1, 1])
        points = " ".join(
            f"{x:.1f},{y:.1f}" for x, y in zip(across(curve["x"]), heights, strict=True) if np.isfinite(y)
        )
        if "fillcolor" in curve:
            parts.append(f'<polygon points="0,{HEIGHT} {points} {WIDTH},{HEIGHT}" fill="{curve["fillcolor"]}"/>')
        parts.append(f'<polyline points="{points}" fill="none" stroke="{curve["line"]["color"]}" stroke-width="2"/>')
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">{"".join(parts)}</svg>'
