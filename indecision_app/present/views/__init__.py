"""What a page or a report shows for one target: the answer, its charts and its tables. No Streamlit here."""

from dataclasses import replace

from ...study.calibration import Calibration, calibrate
from ...study.subject import Subject
from ..sentences import targets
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
        view = cost_view(made, words, brief)
    elif made.target.by_sides:
        view = two_errors_view(made, words, brief)
    else:
        view = error_view(made, words, brief)
    view.chips = targets.settings_in_force(words, made.target, on_data=made.subject.sample is not None)
    if made.result and made.result.promise:
        view.notes.insert(0, targets.promise(made.result.promise))
    return view


def scenario_view(scenario: Scenario, subject: Subject, *, brief: bool = False) -> View:
    made = calibrate(subject, scenario.request(subject), quick=brief)
    return view_of(made, words_for(scenario, subject), brief=brief)
