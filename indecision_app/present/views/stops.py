"""The values at which a slider stops. Each stop has a frame that is worked out ahead."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...study.subject import Subject
from ...study.target import Target

MOST_STOPS, FEWEST_STOPS, CELLS_A_STOP = 125, 6, 12


def round_stops(highest: float, *, zero: bool = False) -> list[float]:
    """Return round values, up to just past `highest`.

    >>> stops = round_stops(0.1587)
    >>> stops[:2], stops[-1]
    ([0.002, 0.004], 0.16)
    """
    unit = 10.0 ** np.floor(np.log10(highest / MOST_STOPS))
    step = next(unit * size for size in (1, 2, 2.5, 5, 10, 20) if highest / (unit * size) <= MOST_STOPS)
    return [float(f"{step * k:.6g}") for k in range(0 if zero else 1, int(np.ceil(highest / step - 1e-9)) + 1)]


def gamma_stops(target: Target) -> list[float]:
    """Return whole percentages to review, up to any cap."""
    return [k / 100 for k in range(100) if k / 100 <= (target.max_gamma or 1)]


def affordable(stops: Sequence[float], subject: Subject, target: Target) -> list[float]:
    """Thin the stops if there are many classes and groups, since each stop solves every one of them again."""
    cells = (subject.n_classes if target.each_class else 1) * max(len(subject.layout.groups), 1)
    stride = min(cells // CELLS_A_STOP + 1, max(len(stops) // FEWEST_STOPS, 1))
    return thinned(stops, stride)


def thinned(stops: Sequence[float], stride: int) -> list[float]:
    """Keep one stop in every `stride`, and always the last.

    >>> thinned([1, 2, 3, 4, 5, 6], 2)
    [2, 4, 6]
    """
    return list(reversed(stops[::-stride]))


def moved(target: Target, setting: str, value: float | None) -> Target:
    """Return the target with the slider for `setting` at `value`."""
    change: dict[str, Any] = {setting: value}
    return replace(target, **change)
