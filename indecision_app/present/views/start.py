"""Figure 1 with one slider and no symbols."""

from dataclasses import replace

import indecision_core as ic

from ...study.families import FIGURE_1
from ...study.result import attempt, deciding_all
from ...study.subject import mixture_subject
from ...study.target import Target
from ..figures.chart import point_mark
from ..figures.error_curves import risk_chart
from ..words import Words, percent, stressed
from .view import Control, Frame, Track, View, at_a_glance, dots_of, leading_picture, rule_on_picture

STOPS = [k / 100 for k in range(91)]


def start_view(share: float, words: Words, reviewer_accuracy: float = 1) -> View:
    subject, system = mixture_subject(FIGURE_1), Target("abstention", reviewer_accuracy=reviewer_accuracy)
    before = deciding_all(subject, system).system_errors

    def frame(gamma: float) -> Frame:
        point = attempt(subject, replace(system, gamma=gamma), quick=True).required()
        after = point.system_errors
        change = words.difference(max(before, after), min(before, after))
        fewer = f"{change} {'fewer' if after <= before else 'more'} mistake{'s' * (change != '1')}"
        reviews = (
            words.counted(gamma, "review")
            if words.undecided == Words.undecided
            else f"{words.count(gamma)} {words.undecided}"
        )
        headline = f"{stressed(fewer)}, for {stressed(reviews)}, in every {words.of_volume}."
        reviewers = "assumed right" if reviewer_accuracy == 1 else f"right {percent(reviewer_accuracy)} of the time"
        standing = (
            f"The model is wrong on {percent(point.risk)} of what it decides, against {percent(before)} with no "
            f"review. Reviewers are {reviewers}."
        )
        if not gamma:
            mistakes = stressed(words.counted(before, "mistake"))
            headline = f"Deciding everything, the best possible model makes {mistakes} in {words.of_volume}."
            standing = "Drag the slider to let it say “I don't know”."
        marks = {
            "after": rule_on_picture(subject, words, point.rule, subject.quick)[1],
            "risk": [point_mark(gamma, point.risk or 0)],
        }
        return Frame(headline, [], marks, standing, **at_a_glance(subject, words, point, before))

    def still() -> tuple[Track, list]:
        picture = replace(
            leading_picture(subject, words, system), title="The mistakes sit where the two groups overlap", grips=[]
        )
        return Track(STOPS, lambda: list(map(frame, STOPS))), [
            picture,
            risk_chart(words, subject.source, ic.risk_curve(subject.quick)),
        ]

    track, charts = subject.remember(("start", words, reviewer_accuracy), still)
    control = Control("start", f"Drag: the share {words.undecided}", share, track)
    return View(frame(share), charts, [control], leading=2, dots=dots_of(subject, words))
