"""Where the cases lie, and where a rule leaves them undecided or gets them wrong."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import special

import indecision_core as ic

from ...study.picture import Picture, some_cases
from ..words import Words, capital, number, percent
from .chart import (
    CLASS_COLOURS,
    MISTAKE,
    NEUTRAL,
    REVIEW,
    Chart,
    Mark,
    axis,
    class_style,
    line_mark,
    plotly_text,
    rate_axis,
    short,
    tint,
    trace,
)
from .lettering import odds_ticks
lazy from ...study.families import MixtureSpec

TRIANGLE_POINTS = 600
GRIP_NAMES = {"centres": "Move {} sideways", "priors": "Make {} commoner or rarer", "spreads": "Widen or narrow {}"}


def picture_chart(picture: Picture, words: Words, name: str, title: str, *, review: bool = True) -> Chart:
    is_data = picture.source.counted
    across = capital(words.score)
    tallest, typical = picture.heights.max(), np.quantile(picture.heights.max(axis=1), 0.75)
    top = tallest if is_data else min(tallest, 10 * typical or tallest)  # a pole must not set the scale
    up = axis("", 0, 1.22 * top or 1, showticklabels=False, showgrid=False)
    marked = odds_ticks(*picture.x_range) if picture.warped else {}
    across = f"{across} (on a log-odds scale)" if picture.warped else across if is_data else "Test result, x"
    chart = Chart(name, title, axis(across, *picture.x_range, showgrid=False, **marked), up)
    labels = (
        ("all",) if picture.heights.shape[1] == 1 else ("right", "wrong") if picture.by_confidence else words.classes
    )
    for k, label in enumerate(labels):
        colour = (CLASS_COLOURS[0], NEUTRAL)[k] if picture.by_confidence else class_style(k)["colour"]
        chart.line(label, picture.x, picture.heights[:, k], colour, fill="tozeroy", fillcolor=tint(colour))
    if len(labels) > 1:
        chart.key("mistakes", "hatch", MISTAKE)
    if review:
        chart.key(words.undecided, "fill", REVIEW)
    return chart


def region_marks(picture: Picture, words: Words, regions: list[ic.Region]) -> list[Mark]:
    low, high = picture.x_range
    seen = [(r, [short(max(r.start, low)), short(min(r.end, high))]) for r in regions if r.start < high and r.end > low]
    marks: list[Mark] = []
    for region, span in seen:
        if (share := round(region.abstain_share, 6)) > 0:
            marks.append(
                {
                    "band": span,
                    "share": share,
                    "label": words.undecided if share == 1 else f"{percent(share)} at random",
                }
            )
        elif not picture.by_confidence:
            decided = "accepted" if words.accepts else f"decide {words.name(int(np.argmax(region.chances)))}"
            marks.append({"zone": span, "label": decided})
    for k in range(picture.heights.shape[1] if picture.heights.shape[1] > 1 else 0):
        marks.append({"under": k, "spans": [span for r, span in seen if r.chances[k] + r.abstain_share < 1 - 1e-9]})
    return marks


def edge_marks(picture: Picture, regions: list[ic.Region]) -> list[Mark]:
    """A handle at each edge of the review band. Of two classes, its `side` is the one decided beyond it."""
    (low, high), marks = picture.x_range, []
    for left, right in pairwise(regions):
        for way, region in (("start", left), ("end", right)):
            if not region.abstain_share and low < left.end < high:
                side = int(np.argmax(region.chances)) if len(region.chances) == 3 else None
                marks.append({"edge": short(left.end), "way": way, "side": side})
    if len(marks) > 4:  # handles on the widest band are enough
        widest = max(
            (r for r in regions if r.abstain_share), key=lambda r: min(r.end, high) - max(r.start, low), default=None
        )
        ends = [short(widest.start), short(widest.end)] if widest else [marks[0]["edge"]]
        marks = [mark | {"spare": mark["edge"] not in ends} for mark in marks]
    return marks


def grip_marks(picture: Picture, words: Words, spec: MixtureSpec) -> list[Mark]:
    """Handles on each class. One moves by `rate` along its axis for each unit of its value."""
    (low, high), marks = picture.x_range, []
    for k, (family, heights) in enumerate(zip(spec.families, picture.heights.T, strict=True)):
        top, colour = float(np.nanmax(heights[np.isfinite(heights)], initial=0)), class_style(k)["colour"]
        peak = float(picture.x[heights >= top].mean()) if top else low
        per_unit = spec.shape if family.discrete and family.shape else 1  # a binomial's mean is trials × chance
        step = 10.0 ** np.floor(np.log10((high - low) / per_unit / 90))
        step *= 5 if (high - low) / per_unit / step > 450 else 2 if (high - low) / per_unit / step > 180 else 1
        shoulder = peak + spec.spreads[k] * (1 if 2 * k >= len(spec.priors) - 1 else -1)
        grips = [
            ("centres", family.centre, (peak, 0.45 * top), "x", per_unit, step),
            ("priors", family.share, (peak, top), "y", top / spec.priors[k], 0.01),
        ]
        if family.spread:
            at = (shoulder, float(np.interp(shoulder, picture.x, heights)))
            grips.append(("spreads", family.spread, at, "x", np.sign(shoulder - peak), step / 2))
        for field, parameter, at, along, rate, unit in grips if top else ():
            limits = {"least": parameter.least, "most": parameter.most, "step": short(unit), "rate": short(rate)}
            named = {
                "label": GRIP_NAMES[field].format(words.name(k)),
                "colour": colour,
                "value": getattr(spec, field)[k],
            }
            marks.append({"grip": field, "k": k, "at": list(map(short, at)), "along": along} | limits | named)
    return marks


def posterior_chart(words: Words, picture: Picture) -> Chart:
    """The paper's Figures 2 and 3. For data, how often class 1 really occurs at each score."""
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
        chart.line(name, picture.x, posterior[:, k], **class_style(k))
    chart.caption = "A case is decided where some class's probability reaches the threshold τ."
    return chart


def threshold_marks(picture: Picture, rule: Any) -> list[Mark]:
    if picture.source.counted:
        return []
    return [line_mark(picture.x_range, [rule.tau] * 2, f"τ = {number(rule.tau)}")]


def reliability_chart(words: Words, picture: Picture) -> Chart:
    sample, x_range = picture.source, picture.x_range
    marked = odds_ticks(*x_range) if picture.warped else {}
    scores, positives, cases = ic.reliability(sample)
    across, up = (
        axis(capital(words.score), *x_range, showgrid=False, **marked),
        rate_axis(f"Really {words.classes[1][:20]}", 0, 1.02),
    )
    chart = Chart("reliability", "What the scores turned out to mean", across, up)
    logits, limits = (
        sample.scored.in_log_odds or picture.warped,
        ic.exact_interval(positives / sample.heaviest, cases / sample.heaviest),
    )
    x = special.logit(scores).clip(*x_range) if logits else scores.clip(*x_range)
    chart.intervals("observed, with 95% interval", x, positives / cases, limits, CLASS_COLOURS[1])
    if not sample.direction:
        x = np.linspace(*x_range, 81 if logits else 2)
        chart.line("perfectly calibrated", x, special.expit(x) if logits else x, NEUTRAL, "dot")
    return chart


CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])


def triangle_chart(words: Words, source: ic.Source) -> Chart:
    """Three probabilities as a point in a triangle, with each class at its corner."""
    scores, truth = some_cases(source, TRIANGLE_POINTS)
    hidden = {"visible": False, "constrain": "domain"}
    chart = Chart(
        "triangle",
        "The probability triangle",
        axis("", -0.2, 1.2, **hidden),
        axis("", -0.12, 0.98, scaleanchor="x", **hidden),
        height=250,
    )
    chart.caption = f"A sample of the {words.cases}. The nearer a corner, the surer the model is of that class."
    outline = CORNERS[[0, 1, 2, 0]]
    chart.data.append(trace("outline", *outline.T, mode="lines", line={"color": NEUTRAL, "width": 1}, hoverinfo="skip"))
    for k in np.unique(truth):
        name, colour = ("class unknown", NEUTRAL) if k < 0 else (words.classes[k], CLASS_COLOURS[k])
        marker = {"color": colour, "symbol": ("circle", "x", "triangle-up")[k], "size": 6, "opacity": 0.6}
        chart.data.append(
            trace(name, *(scores[truth == k] @ CORNERS).T, mode="markers", marker=marker, hoverinfo="name")
        )
        chart.key(name, "●✕▲"[k], colour)
    chart.key(words.undecided, "fill", REVIEW)
    names = [plotly_text(name[:24]) for name in words.classes]
    chart.extras["annotations"] = [
        {"x": x, "y": y + (0.06 if y else -0.06), "text": name, "showarrow": False}
        for (x, y), name in zip(CORNERS.tolist(), names, strict=True)
    ]
    chart.extras["margin"] = {"l": 4, "r": 4, "t": 4, "b": 4}
    return chart


def triangle_marks(tau: float) -> list[Mark]:
    """Where no class reaches τ: a small triangle up to τ = ½, and a hexagon beyond."""
    near, far = min(tau, 1 - tau), max(1 - 2 * tau, 0)
    a, b, c = tau, near, far
    corners = np.array([[a, b, c], [b, a, c], [c, a, b], [c, b, a], [b, c, a], [a, c, b]]) @ CORNERS
    return [{"polygon": corners.T.round(4).tolist()}]
