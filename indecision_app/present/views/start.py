"""Figure 1 with one slider."""

from dataclasses import replace

import indecision_core as ic

from ...study.families import FIGURE_1
from ...study.result import Result, attempt, deciding_all
from ...study.subject import mixture_subject
from ...study.target import Target
from ..figures.chart import Chart, point_mark
from ..figures.error_curves import risk_chart
from ..words import Words, percent, plural, stressed
from .common import at_a_glance, dots_of, leading_picture, rule_on_picture
from .view import Control, Frame, Track, View

STOPS = [k / 100 for k in range(91)]


def start_view(share: float, words: Words, reviewer_accuracy: float = 1) -> View:
    subject, system = mixture_subject(FIGURE_1), Target("abstention", reviewer_accuracy=reviewer_accuracy)
    before = deciding_all(subject, system).system_errors

    def frame(gamma: float) -> Frame:
        point = attempt(subject, replace(system, gamma=gamma), quick=True).required()
        headline, standing = _sentences(words, gamma, point, before)
        marks = {
            "after": rule_on_picture(subject, words, point.rule, subject.quick)[1],
            "risk": [point_mark(gamma, point.risk or 0)],
        }
        return Frame(headline, [], marks, standing, **at_a_glance(subject, words, point, before))

    def track_and_charts() -> tuple[Track, list[Chart]]:
        picture = replace(
            leading_picture(subject, words, system), title="The mistakes sit where the two groups overlap", grips=[]
        )
        return Track(STOPS, lambda: list(map(frame, STOPS))), [
            picture,
            risk_chart(words, subject.source, ic.risk_curve(subject.quick)),
        ]

    track, charts = subject.remember(("start", words, reviewer_accuracy), track_and_charts)
    control = Control("start", f"Drag: the share {words.undecided} (γ)", share, track)
    return View(frame(share), charts, [control], leading=2, dots=dots_of(subject, words))


def _sentences(words: Words, gamma: float, result: Result, before: float) -> tuple[str, str]:
    """Return the headline and the line under it. `before` is the share that is wrong with no review."""
    if not gamma:
        mistakes = stressed(words.counted(before, "mistake"))
        headline = f"Deciding everything, the best possible model makes {mistakes} in {words.of_volume}."
        return headline, "Drag the slider to let it say “I don't know”."
    change = words.change(before, result.system_errors)
    count, _ = change.rsplit(" ", 1)
    usual_noun = words.undecided == Words.undecided
    reviews = words.counted(gamma, "review") if usual_noun else f"{words.count(gamma)} {words.undecided}"
    accuracy = result.target.reviewer_accuracy
    reviewers = "assumed right" if accuracy == 1 else f"right {percent(accuracy)} of the time"
    return (
        f"{stressed(f'{change} {plural("mistake", count)}')}, for {stressed(reviews)}, in every {words.of_volume}.",
        f"The model is wrong on {percent(result.risk)} of what it decides, against {percent(before)} with no "
        f"review. Reviewers are {reviewers}.",
    )
