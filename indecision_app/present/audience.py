"""The words that a visitor has chosen for the cases, their classes and review."""

from dataclasses import replace

from ..study.examples import EXAMPLES
from ..study.families import FIGURE_1
from ..study.scenario import Scenario
from ..study.subject import Subject, mixture_subject
from .words import Audience, Words


def words_for(scenario: Scenario, subject: Subject) -> Words:
    names = tuple(name.strip() for name in scenario.names.split(","))
    cases = scenario.cases or (EXAMPLES[subject.example].cases if subject.example else "")
    return Words.of(subject.layout, Audience(cases, names, scenario.undecided, scenario.volume, scenario.title))


def figure_words(scenario: Scenario) -> Words:
    """Choose words for a page with its own two-class example. Class names carry over only from such a mixture."""
    fitting = scenario.source == "mixture" and len(scenario.mixture.priors) == 2
    return words_for(scenario if fitting else replace(scenario, names=""), mixture_subject(FIGURE_1))
