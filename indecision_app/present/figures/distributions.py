"""Where the cases lie along the score, and how sure the score is there."""

import numpy as np
from scipy import special

import indecision_core as ic

from ...study.picture import Picture
from ..words import Words, capital, number
from .chart import (
    CLASS_COLOURS,
    MISTAKE,
    NEUTRAL,
    REVIEW,
    Chart,
    axis,
    class_colour,
    class_dash,
    line_mark,
    rate_axis,
    tint,
)
from .lettering import decade_ticks, odds_ticks
from .specs import Axis, Mark

RIGHT_AND_WRONG = {"right": CLASS_COLOURS[0], "wrong": NEUTRAL, "all": CLASS_COLOURS[0]}


def picture_chart(picture: Picture, words: Words, name: str, title: str, *, review: bool = True) -> Chart:
    """Draw a curve for each class. `review` adds the review band to the legend; the band itself is a mark."""
    up = axis("", 0, 1.22 * _highest_shown(picture) or 1, showticklabels=False, showgrid=False)
    chart = Chart(name, title, _score_axis(picture, _score_title(picture, words)), up)
    labels = _curve_names(picture, words)
    for k, label in enumerate(labels):
        colour = RIGHT_AND_WRONG[label] if picture.by_confidence or words.accepts else class_colour(k)
        chart.line(label, picture.x, picture.heights[:, k], colour, fill="tozeroy", fillcolor=tint(colour))
    if picture.source.unseen_share:
        chart.line("not known", picture.x, picture.heights[:, -1], NEUTRAL, "dot")
    if len(labels) > 1:
        chart.key("mistakes", "hatch", MISTAKE)
    if review:
        chart.key(words.undecided, "fill", REVIEW)
    return chart


def _highest_shown(picture: Picture) -> float:
    """A mixture's density may have a pole, which must not set the scale."""
    tallest = picture.heights.max()
    if isinstance(picture.source, ic.Sample):
        return tallest
    typical = np.quantile(picture.heights.max(axis=1), 0.75)
    return min(tallest, 10 * typical or tallest)


def _score_title(picture: Picture, words: Words) -> str:
    if picture.scale != "linear":
        return f"{capital(words.score)} (on a {picture.scale} scale)"
    return capital(words.score) if isinstance(picture.source, ic.Sample) else "Test result, x"


def _score_axis(picture: Picture, title: str) -> Axis:
    low, high = picture.x_range
    across = axis(title, low, high, showgrid=False)
    if picture.scale == "linear":
        return across
    return {**across, **(decade_ticks if picture.scale == "log" else odds_ticks)(low, high)}


def _curve_names(picture: Picture, words: Words) -> tuple[str, ...]:
    if picture.heights.shape[1] == 1:
        return ("all",)
    return ("right", "wrong") if picture.by_confidence else words.classes


def posterior_chart(words: Words, picture: Picture) -> Chart:
    """Draw the paper's Figures 2 and 3 or, for data, how often class 1 really occurs at each score."""
    source = picture.source
    if isinstance(source, ic.Sample):
        return reliability_chart(words, picture)
    chart = Chart(
        "posterior",
        "How sure the rule is",
        axis("Test result, x", *picture.x_range, showgrid=False),
        rate_axis("Posterior", 0, 1.02),
    )
    values = (picture.x[::2] + picture.x[1::2]) / 2 if source.discrete else picture.x
    posterior = np.repeat(source.posterior(values), 2 if source.discrete else 1, axis=0)
    for k, name in enumerate(words.classes):
        chart.line(name, picture.x, posterior[:, k], class_colour(k), class_dash(k))
    chart.caption = "A case is decided where some class's probability reaches the threshold τ."
    return chart


def threshold_mark(picture: Picture, tau: float) -> Mark:
    """Mark the probability that a class must reach, on a mixture's posterior chart."""
    return line_mark(picture.x_range, [tau] * 2, f"τ = {number(tau)}")


def reliability_chart(words: Words, picture: Picture) -> Chart:
    """Draw the share of the cases at each score that really are class 1."""
    sample, x_range = picture.source, picture.x_range
    up = rate_axis(f"Really {words.classes[1][:20]}", 0, 1.02)
    chart = Chart("reliability", "What the scores turned out to mean", _score_axis(picture, capital(words.score)), up)
    scores, positives, cases = ic.reliability(sample)
    ends = ic.exact_interval(positives / sample.heaviest, cases / sample.heaviest)
    in_log_odds = sample.scored.in_log_odds or picture.scale == "log-odds"
    x = special.logit(scores) if in_log_odds else scores
    if picture.scale == "log":
        x = np.log10(np.maximum(scores, 10 ** x_range[0]))
    chart.intervals("observed, with 95% interval", x.clip(*x_range), positives / cases, ends, CLASS_COLOURS[1])
    if not sample.direction:
        x = np.linspace(*x_range, 81 if in_log_odds else 2)
        chart.line("perfectly calibrated", x, special.expit(x) if in_log_odds else x, NEUTRAL, "dot")
    return chart
