"""Frames for what cannot be worked out ahead: a class being reshaped, or the phase diagram under the pointer."""

from dataclasses import replace

from ...study.scenario import Scenario
from ...study.subject import Subject
from ..words import Words
from . import scenario_view
from .theory import phase_view
from .view import Frame, View

PHASE_WORDS, PREVIEW_CELLS = Words(("class 0", "class 1")), 250
REDRAWN = ("data", "labels", "grips")


def mixture_frame(scenario: Scenario, field: str, k: int, value: float, window: tuple[float, float]) -> Frame:
    """The axes stay as they were when the class was grabbed."""
    spec = scenario.mixture.dragged(field, k, value)
    subject = replace(Subject.of_mixture(spec.build(rough=True), spec), window=window)
    view = scenario_view(scenario, subject, brief=True)
    return _with_charts(view, dict.fromkeys(range(view.leading), REDRAWN))


def phase_frame(scenario: Scenario, *, diagram: bool) -> Frame:
    view = phase_view(scenario.power, scenario.c, scenario.m, PHASE_WORDS, PREVIEW_CELLS)
    whole = (*REDRAWN, "layout", "ticks")
    return _with_charts(view, {k: whole for k in range(view.leading) if k or diagram})


def _with_charts(view: View, parts: dict[int, tuple[str, ...]]) -> Frame:
    specs = {view.charts[k].name: (view.charts[k].spec(), names) for k, names in parts.items()}
    return replace(
        view.frame, specs={name: {part: spec[part] for part in names} for name, (spec, names) in specs.items()}
    )
