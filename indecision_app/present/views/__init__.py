"""What a page or a report shows for one target: the answer, its charts and its tables. No Streamlit here."""

from dataclasses import replace

from ...study.calibration import Calibration, calibrate
from ...study.subject import Subject
from ..words import Words
from .costs import cost_view
from .error_target import error_view
from .two_errors import two_errors_view
from .view import View
lazy from ...study.scenario import Scenario  # it brings in the slow scipy.stats, which the command does not need
lazy from ..audience import words_for


def view_of(made: Calibration, words: Words, *, brief: bool = False) -> View:
    """Make the view for any kind of target. A `brief` view has only what leads, for while a class is dragged."""
    words = replace(words, layout=made.subject.layout)
    if made.target.objective == "cost":
        return cost_view(made, words, brief)
    if made.target.by_sides:
        return two_errors_view(made, words, brief)
    return error_view(made, words, brief)


def scenario_view(scenario: Scenario, subject: Subject, *, brief: bool = False) -> View:
    made = calibrate(subject, scenario.request(subject), quick=brief)
    return view_of(made, words_for(scenario, subject), brief=brief)
