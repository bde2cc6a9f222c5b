"""The whole idea in seven steps, for someone with ten minutes and no statistics. Each has one live picture."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TypedDict

import numpy as np
from scipy import special

import indecision_core as ic

from ..study.families import FIGURE_1
from ..study.result import Result
from ..study.scenario import Scenario
from ..study.subject import mixture_subject
from ..study.target import Target
from .audience import words_for
from .figures.chart import ACCENT, MISTAKE, SECOND, Chart, axis, line_mark, point_mark, rate_axis
from .figures.specs import AxisOptions
from .headlines import EXACT
from .views import scenario_view
from .views.common import at_a_glance, dots_of, rule_on_picture
from .views.start import start_view
from .views.view import BoardData, Control, Frame, Track, View, to_json
from .words import percent, stressed

TITLE = "When should a model say “I don't know”?"
CLINIC = Scenario(cases="patients", names="healthy, ill", undecided="sent to a doctor")
HOSPITALS, SIZES = 60, (500, 1000, 2000, 3000, 5000, 8000, 12_000)


@dataclass(frozen=True)
class Guess:
    question: str
    options: tuple[str, ...]
    right: int
    reveal: str
    after_picture: bool = False  # else the picture waits for the guess, which it would give away


class StepText(TypedDict):
    title: str
    text: str
    guess: dict[str, object] | None  # the fields of a Guess


class StepData(BoardData):
    step: StepText


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    view: View
    guess: Guess | None = None

    def data(self) -> StepData:
        guess = vars(self.guess) if self.guess else None
        return {**self.view.data(whole=True), "step": {"title": self.title, "text": self.text, "guess": guess}}


@cache
def story_json() -> str:
    return to_json([step.data() for step in story()])


def story() -> list[Step]:
    words = words_for(CLINIC, subject := mixture_subject(FIGURE_1))
    best, fifth, strict = (
        ic.for_abstention(subject.source, 0),
        ic.for_abstention(subject.source, 0.2),
        ic.for_error(subject.source, 0.01),
    )
    fewest, saved = words.count(best.risk or 0), words.difference(best.risk or 0, 0.8 * (fifth.risk or 0))
    steps = [
        Step(
            "Why does even the best model err?",
            "A thousand patients take a blood test, and half are ill. A model calls everyone above a line ill.",
            _one_line(),
            Guess(
                "With the line in the best place, how many of the 1,000 are told the wrong thing?",
                ("None", "About 50", "About 160"),
                2,
                f"{fewest}. Move the line and try to do better: where the groups overlap, the test cannot tell them "
                "apart.",
                after_picture=True,
            ),
        ),
        Step(
            "Let it say “I don't know”",
            "Most of the mistakes sit close to the line. So let the model pass its closest calls to a doctor, and "
            "decide only the rest.",
            _simplified(start_view(0.2, words)),
            Guess(
                "It passes on a fifth of the patients. How many of its mistakes go with them?",
                ("A fifth", "Half", "Nearly all"),
                1,
                f"{saved} of the {fewest}, since the doubtful cases are where the mistakes were.",
            ),
        ),
        Step(
            "Each step of certainty costs more",
            "Now turn it round. Say how often the model may be wrong, and see how many reviews that takes. The curve "
            "flattens: the last mistakes are spread thinly among cases that look clear.",
            _page(CLINIC),
            Guess(
                "Being wrong only 5% of the time takes 43% reviewed. What does 1% take?",
                ("About 50%", "About 65%", "About 80%"),
                2,
                f"{percent(strict.gamma)}. Drag the slider to the left, or drag the point along the curve.",
            ),
        ),
        Step(
            "There are two ways to be wrong",
            "Alarming a healthy person is one mistake, and sending an ill one home is another. Each edge of the band "
            "guards against one of them, so each can have a limit of its own. Drag an edge, or the point on the map.",
            _page(replace(CLINIC, objective="types", beta=0.02)),
        ),
        Step(
            "When mistakes have a price",
            "Say that a false alarm costs 100 and a miss 300. A review is worth having when it costs less than the "
            "mistake that it is likely to prevent. Make doctors dearer, and the band narrows until it is gone.",
            _page(replace(CLINIC, objective="costs")),
        ),
        Step(
            "A sample can be lucky",
            f"In real life nobody knows the curves. Each of {HOSPITALS} hospitals sets its band so that 5% of its own "
            "past cases come out wrong. A promise makes the band a little wider, by as much as luck could have "
            "hidden.",
            _luck(),
            Guess(
                "With no promise, how many hospitals are wrong more than 5% of the time on new patients?",
                ("Hardly any", "About half"),
                1,
                "About half, however many past cases they have. More cases only make the promise cheaper.",
            ),
        ),
        Step(
            "All or nothing",
            "Ask for one mistake in a million, or a billion, and the middle ground vanishes. If the groups are far "
            "enough apart, a handful of reviews is enough. If not, nearly everyone must be reviewed, and only a "
            "better test will help.",
            _cliff(),
        ),
    ]
    return [replace(step, title=f"{number}. {step.title}") for number, step in enumerate(steps, 1)]


def _simplified(view: View) -> View:
    """Keep only the sliders and the charts that lead, which must need no server. Drop the small print."""
    leading = view.charts[: min(view.leading, 2)]

    def simplified(frame: Frame) -> Frame:
        marks = {chart.name: frame.marks.get(chart.name, []) for chart in leading}
        return replace(frame, details=[], marks=marks, standing="" if frame.standing == EXACT else frame.standing)

    controls = [replace(control, track=control.track.changed(simplified)) for control in view.controls]
    charts = [replace(chart, grips=[], tab="", title=chart.title.split(": drag a class")[0]) for chart in leading]
    surface = view.surface.changed(simplified) if view.surface else None
    return View(simplified(view.frame), charts, controls, leading=len(charts), dots=view.dots, surface=surface)


def _page(scenario: Scenario) -> View:
    return _simplified(scenario_view(scenario, mixture_subject(scenario.mixture)))


def _sliding[Stop: float](
    label: str, value: Stop, stops: Sequence[Stop], frame: Callable[[Stop], Frame], charts: list[Chart]
) -> View:
    control = Control("", label, value, Track(stops, lambda: list(map(frame, stops))), in_percent=False)
    return View(frame(value), charts, [control], leading=len(charts))


def _one_line() -> View:
    subject = mixture_subject(FIGURE_1)
    words = words_for(CLINIC, subject)
    like = start_view(0, words)

    def frame(cut: float) -> Frame:
        rule = ic.BandRule.single(float(special.expit(2 * cut - 2)), 1)
        risk = subject.source.tally(rule).risk or 0
        glance = at_a_glance(subject, words, Result(Target("abstention", gamma=0), rule, 0, risk))
        glance["counts"]["items"].pop()  # nobody is reviewed yet
        _, shading = rule_on_picture(subject, words, rule, subject.source)
        marks = [mark for mark in shading if not ("edge" in mark and mark["way"] == "end")]  # one line needs one handle
        headline = f"With the line at {cut:g}, the model makes {stressed(words.counted(risk, 'mistake'))}."
        return Frame(headline, [], {"after": marks}, **glance)

    view = _sliding(
        "The line",
        0.2,
        [k / 10 for k in range(-10, 31)],
        frame,
        [replace(like.charts[0], title="The two groups overlap: drag the line")],
    )
    caption = f"1,000 {words.cases}, from the lowest result to the highest: ✕ wrong."
    return replace(view, dots={**dots_of(subject, words), "caption": caption})


def _true_rates(rule: ic.Rule) -> tuple[float, float]:
    """Return the share reviewed and the error rate of a centred band on Figure 1."""
    assert isinstance(rule, ic.BandRule | ic.ConfidenceRule)
    half_width = special.logit(rule.tau) / 2
    wrong, right = special.ndtr(-half_width - 1), special.ndtr(1 - half_width)
    return 1 - wrong - right, wrong / (wrong + right)


def _luck() -> View:
    random = np.random.default_rng(1)
    truth = random.integers(0, 2, (HOSPITALS, SIZES[-1]))
    scores = special.expit(2 * random.normal(2 * truth) - 2)
    across, up = rate_axis("Sent to a doctor (γ)", 0.25, 0.85), rate_axis("Really wrong, on new patients", 0, 0.09)
    chart = Chart("luck", "Each mark is a hospital", across, up, height=280)
    chart.notes = [
        {"text": "○ no promise", "at": [0.36, 0.082], "colour": MISTAKE},
        {"text": "● with a promise", "at": [0.5, 0.015], "colour": SECOND},
    ]

    def frame(rows: int) -> Frame:
        found: dict[float | None, list[tuple[float, float]]] = {None: [], 0.95: []}
        for sample in map(ic.Sample, scores[:, :rows], truth[:, :rows], strict=True):
            for confidence, rates in found.items():
                with suppress(ic.Unreachable):
                    rates.append(_true_rates(ic.for_error(sample, 0.05, confidence=confidence).rule))
        marks = [line_mark([0, 1], [0.05] * 2, "at most 5%")]
        marks += [point_mark(*rates, "ring", MISTAKE) for rates in found[None]]
        marks += [point_mark(*rates, "dot", SECOND) for rates in found[0.95]]
        bare, promised = (sum(risk > 0.05 for _, risk in rates) for rates in found.values())
        headline = (
            f"{stressed(f'{bare} of {HOSPITALS}')} miss the target with no promise, and {stressed(str(promised))} "
            "with one."
        )
        refused = HOSPITALS - len(found[0.95])
        return Frame(
            headline, [], {"luck": marks}, f"{refused} have too few cases to promise anything." if refused else ""
        )

    return _sliding("Past cases at each hospital", 2000, SIZES, frame, [chart])


def _cliff() -> View:
    ticks: AxisOptions = {
        "tickvals": [0, 0.5, 1],
        "ticktext": ["not at all", "halfway", "far enough to need no review"],
    }
    across, up = axis("How far apart the two groups are", 0, 1, **ticks), rate_axis("Sent to a doctor (γ)", 0, 1.02)
    apart, names = (
        np.linspace(0.01, 1, 100),
        {1: "ten", 2: "a hundred", 3: "a thousand", 6: "a million", 9: "a billion", 12: "a trillion"},
    )

    def frame(zeros: int) -> Frame:
        gamma = ic.phase_need(apart, 10.0**-zeros).gamma
        near, far = (stressed(percent(float(gamma[k]))) for k in (39, 59))
        wanted = names.get(zeros) or f"a 1 with {zeros} zeros"
        headline = f"For one mistake in {wanted}: review {near} just short of halfway, and {far} just past it."
        return Frame(headline, [], {"cliff": [line_mark(apart, gamma.round(4), dash="solid", colour=ACCENT)]})

    return _sliding(
        "Zeros in the target",
        2,
        range(1, 41),
        frame,
        [Chart("cliff", "The review that it takes", across, up, height=280)],
    )
