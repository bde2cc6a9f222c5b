"""Where a chart's text goes: ticks on its axes, and names beside its curves."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from ..words import exact_percent, number, percent
from .specs import Axis, AxisOptions, Trace

USUAL, NARROW = 420, 220  # widths in pixels: of the smallest usual chart, and of one beside the picture
HEIGHT, LETTER, LINE = 200, 7.0, 15.0
LONGEST_NAME = 28
ODDS_TICKS = ((0.5,), (0.01, 0.99), (0.1, 0.9), (1e-4, 1 - 1e-4), (1e-3, 0.999), (1e-6, 1 - 1e-6), (0.25, 0.75))


def ticks(axis: Axis) -> list[tuple[float, str]]:
    """Return each tick's value and text, for the charts that are drawn without Plotly.

    >>> ticks({"range": [0, 0.21], "tickformat": "%"})
    [(0.0, '0%'), (0.05, '5%'), (0.1, '10%'), (0.15, '15%'), (0.2, '20%')]
    """
    if "ticktext" in axis:
        return list(zip(axis["tickvals"], axis["ticktext"], strict=True))
    low, high = axis.get("range", (0, 0))
    if not high > low or "type" in axis or axis.get("showticklabels") is False:
        return []
    step = _round_step(high - low)
    first, last = int(np.ceil(low / step - 1e-9)), int(np.floor(high / step + 1e-9))
    values = [float(f"{k * step:.12g}") for k in range(first, last + 1)]
    if "%" in axis.get("tickformat", ""):
        return [(value, exact_percent(value)) for value in values]
    return [(value, _compact(value) if step >= 1000 else f"{value:,.10g}") for value in values]


def _round_step(span: float) -> float:
    """Return the least round step that cuts `span` into about six parts or fewer."""
    unit = 10.0 ** np.floor(np.log10(span / 5))
    return next(unit * size for size in (1, 2, 5, 10) if span / (unit * size) <= 6.5)


def _compact(value: float) -> str:
    power = min(int(np.log10(max(abs(value), 1)) // 3), 4)
    return number(value / 1000**power) + ("", "k", "M", "G", "T")[power]


def odds_ticks(low: float, high: float) -> AxisOptions:
    """Label an axis of log-odds with as many probabilities as there is room for."""
    kept: dict[float, str] = {}
    for p in (p for pair in ODDS_TICKS for p in pair):
        at = float(special.logit(p))
        if low <= at <= high and all(abs(at - other) > (high - low) / 9 for other in kept):
            kept[at] = percent(p) if 1e-5 < p < 1 - 1e-5 else f"{100 * p:.4f}%"
    return {"tickvals": sorted(kept), "ticktext": [kept[at] for at in sorted(kept)]}


def decade_ticks(low: float, high: float) -> AxisOptions:
    """Label an axis of logarithms to base ten with the values that they stand for."""
    digits = (1,) if high - low > 2.5 else (1, 2, 5)
    powers = range(int(np.floor(low)), int(np.ceil(high)) + 1, int((high - low) // 8) + 1)
    values = [value for power in powers for digit in digits if low <= np.log10(value := digit * 10.0**power) <= high]
    return {"tickvals": np.log10(values).tolist(), "ticktext": list(map(number, values))}


def label_places(
    curves: Sequence[Trace], texts: Sequence[str], x_range: Sequence[float], y_range: Sequence[float], width: int
) -> list[tuple[float, float] | None]:
    """Find the middle of each curve's label: beside it, and far from the others. It is None if there is no room."""
    origin, size = np.array([x_range[0], y_range[0]]), np.array([np.ptp(x_range), np.ptp(y_range)]) / [width, HEIGHT]
    lines = [_evenly((np.array([curve["x"], curve["y"]], dtype=float).T - origin) / size) for curve in curves]
    blocked: list[np.ndarray] = []
    places: list[tuple[float, float] | None] = []
    for k, (own, text) in enumerate(zip(lines, texts, strict=True)):
        half = np.array([LETTER * len(text) / 2, LINE / 2])
        offsets = np.array([[0, 1], [-1, 0.8], [1, 0.8], [0, -1]]) * (half + 4)
        middles = (own[::3, None] + offsets).reshape(-1, 2)
        middles = middles[((middles >= half) & (middles <= np.array([width, HEIGHT + 6]) - half)).all(axis=1)]
        if not len(middles) or len(text) > LONGEST_NAME:
            places.append(None)
            continue
        clear_of_others = _clearance(middles, half, np.concatenate([*lines[:k], *lines[k + 1 :], *blocked]))
        clear_of_own = _clearance(middles, half, own)
        off_centre = np.abs(middles[:, 1] - 0.6 * HEIGHT)
        worth = np.minimum(clear_of_others, 40) + 20 * np.minimum(clear_of_own, 2) - off_centre / 8
        best = worth.argmax()
        places.append(tuple(origin + middles[best] * size) if clear_of_others[best] > 0 else None)
        blocked += [_box(middles[best], half[0]) + np.array([0, dy]) for dy in (-half[1], half[1])]
    return places


def _clearance(middles: np.ndarray, half: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For a box of half-size `half` at each of `middles`, return the pixels between it and the nearest point."""
    apart = (middles[:, None, axis] - points[:, axis] for axis in (0, 1))
    across, up = (abs(distance) - size for distance, size in zip(apart, half, strict=True))
    return np.maximum(across, up).min(axis=1, initial=USUAL)


def _evenly(points: np.ndarray) -> np.ndarray:
    """Points at equal steps along the part of a curve that shows."""
    points = points[np.isfinite(points).all(axis=1)].clip(-20, [USUAL + 20, HEIGHT + 20])
    if len(points) < 2:
        return points
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    steps = np.linspace(0, along[-1], 54)
    return np.c_[np.interp(steps, along, points[:, 0]), np.interp(steps, along, points[:, 1])]


def _box(middle: np.ndarray, half_width: float) -> np.ndarray:
    return middle + np.c_[np.linspace(-half_width, half_width, 7), np.zeros(7)]
