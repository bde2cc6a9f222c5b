"""The parts that the views of all kinds of target have in common."""

from typing import TypedDict

import indecision_core as ic

from ...study.result import Attempt, Result
from ...study.subject import Subject
from ...study.target import Target
from .. import headlines
from ..figures.chart import Chart
from ..figures.distributions import picture_chart
from ..figures.dots import dots_spec
from ..figures.picture_marks import edge_marks, grip_marks, region_marks
from ..figures.specs import DotsSpec, Mark
from ..refusals import explained
from ..rule_words import regions_in_words, rule_in_words
from ..sentences import outcomes, plans, targets
from ..words import Words, without_blanks
from .view import lineup_of, picture_of

LET_GO = "Let go of the slider to see why."


class Glance(TypedDict):
    """The fields of a frame that show its result without words."""

    counts: headlines.LargeCounts
    dots: str


def rule_on_picture(subject: Subject, words: Words, rule: ic.Rule, source: ic.Source) -> tuple[str, list[Mark]]:
    """Return the rule as a sentence, and as marks on the picture of the cases."""
    picture = picture_of(subject)
    regions = picture.regions(rule, source)
    marks = region_marks(picture, words, regions) + edge_marks(picture, regions, rough=source is not subject.source)
    if isinstance(source, ic.Mixture):
        return regions_in_words(words, regions, source.discrete), marks
    return rule_in_words(words, rule, subject.sample), marks


def leading_picture(subject: Subject, words: Words, target: Target) -> Chart:
    """Draw where the cases lie. A mixture that the app made gets handles by which to reshape it."""

    def made() -> Chart:
        picture = picture_of(subject)
        chart = picture_chart(picture, words, "after", f"Where the {words.cases} lie")
        if subject.spec:
            chart.grips = grip_marks(picture, words, subject.spec)
            chart.title += ": drag a class, or an edge of the band"
        if subject.sample and (target.each_group or (target.each_class and subject.n_classes > 2)):
            chart.title += ": the thresholds differ, so no one band is drawn"
        return chart

    return subject.remember(("leading", words, target.each_class), made)


def at_a_glance(subject: Subject, words: Words, result: Result, wrong_unreviewed: float | None = None) -> Glance:
    return {
        "counts": headlines.large_counts(words, result, wrong_unreviewed),
        "dots": lineup_of(subject, result.target.amount).dots(result),
    }


def dots_of(subject: Subject, words: Words, amount: str | None = None) -> DotsSpec:
    return dots_spec(words, lineup_of(subject, amount))


def beyond_the_counts(subject: Subject, words: Words, result: Result) -> list[str]:
    """Say what the counts do not show: who is reviewed whatever the rule, and what reviewers' mistakes come to."""
    sample = subject.sample
    ungrouped = outcomes.ungrouped(words, sample.ungrouped) if sample else None
    unscored, window = outcomes.unscored(words, result.gamma, sample), plans.window(words, sample)
    return without_blanks(window, unscored, ungrouped, outcomes.end_to_end(words, result))


def what_is_promised(subject: Subject, result: Result) -> list[str]:
    """A mixture's figures are exact, so nothing is said of it."""
    if result.promise:
        return [targets.promise(result.promise)]
    return [targets.NO_PROMISE] if subject.sample and result.target.limits and not result.target.confidence else []


def why_not(made: Attempt) -> str:
    """Explain a refusal. A slider's preview is refused without a reason, since finding one takes time."""
    return explained(made.refusal) if made.refusal and made.refusal.reason else LET_GO
