"""Frames for what cannot be worked out ahead: a class being reshaped, or the phase diagram under the pointer."""

from dataclasses import replace

from ...study.scenario import Scenario
from ...study.subject import Subject
from ..figures.chart import Chart
from ..figures.specs import ChartParts
from ..words import Words
from . import scenario_view
from .theory import phase_view
from .view import Frame

PHASE_WORDS, PREVIEW_CELLS = Words(("class 0", "class 1")), 250
FOLLOWING = ("map", "frontier")  # charts whose axes follow the mixture, since only that range is worked out


def mixture_frame(scenario: Scenario, field: str, k: int, value: float, window: tuple[float, float]) -> Frame:
    """Make the frame for class `k` with its `field` at `value`. The picture's axes stay as they were."""
    spec = scenario.mixture.dragged(field, k, value)
    subject = replace(Subject.of_mixture(spec.build(rough=True), spec), window=window)
    view = scenario_view(scenario, subject, brief=True)
    specs = {chart.name: _redrawn(chart, axes=chart.name in FOLLOWING) for chart in view.charts[: view.leading]}
    return replace(view.frame, specs=specs)


def phase_frame(scenario: Scenario, *, diagram: bool) -> Frame:
    view = phase_view(scenario.power, scenario.c, scenario.m, PHASE_WORDS, PREVIEW_CELLS)
    charts = view.charts[0 if diagram else 1 : view.leading]
    return replace(view.frame, specs={chart.name: _redrawn(chart, axes=True) for chart in charts})


def _redrawn(chart: Chart, *, axes: bool = False) -> ChartParts:
    spec = chart.spec()
    parts = ChartParts(data=spec["data"], labels=spec["labels"], grips=spec["grips"])
    if axes:
        parts["layout"], parts["ticks"] = spec["layout"], spec["ticks"]
    return parts
