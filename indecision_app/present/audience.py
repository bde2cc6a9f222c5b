"""The words that a visitor has chosen for the cases, their classes and review."""

from dataclasses import replace

from ..study.examples import EXAMPLES
from ..study.families import FIGURE_1
from ..study.scenario import Scenario
from ..study.subject import Subject, mixture_subject
from .words import Words


def words_for(scenario: Scenario, subject: Subject) -> Words:
    own = [name.strip() for name in scenario.names.split(",")]
    classes = tuple((own[k] if k < len(own) else "") or name for k, name in enumerate(subject.layout.classes))
    cases = scenario.cases or (EXAMPLES[subject.example].cases if subject.example else "")
    return Words.of(subject.layout, classes, cases=cases, undecided=scenario.undecided, volume=scenario.volume)


def figure_words(scenario: Scenario) -> Words:
    """Choose words for a page with its own two-class example. Class names carry over only from such a mixture."""
    fitting = scenario.source == "mixture" and len(scenario.mixture.priors) == 2
    return words_for(scenario if fitting else replace(scenario, names=""), mixture_subject(FIGURE_1))
