"""Rules learnt from samples, against the oracle."""

import numpy as np

from ...study.picture import Picture
from ...study.simulations import LEARNERS, Study
from ..words import Words, percent
from .chart import ACCENT, NEUTRAL, SECOND, Chart, axis, class_colour, line_mark, rate_axis, trace

STYLES = {"right": (ACCENT, "solid"), "wrong": (SECOND, "dash")}


def fit_chart(words: Words, picture: Picture, truth: np.ndarray, fitted: np.ndarray) -> Chart:
    chart = Chart(
        "fit",
        "The first draw's fit of the posterior (η̂)",
        axis("Measurement x", *picture.x_range),
        rate_axis("Posterior", 0, 1.02),
    )
    shown = [1] if len(words.classes) == 2 else range(len(words.classes))  # of two classes, one curve says it all
    for k in shown:
        chart.line(f"{words.classes[k]}: true", picture.x, truth[:, k], class_colour(k))
        colour = ACCENT if len(words.classes) == 2 else class_colour(k)
        chart.line(f"{words.classes[k]}: fitted", picture.x, fitted[:, k], colour, "dot")
    return chart


def promise_chart(study: Study, delta: float) -> Chart:
    """One dot a draw, sorted, so that the share above the line can be read off."""
    highest = float(np.nanmax(np.r_[study.plug_in[:, 1], study.guaranteed[:, 1], delta]))
    draws = len(study.plug_in)
    across = axis(
        "Draws, from the lowest true error to the highest", -0.02 * draws, 1.02 * draws + 1, showticklabels=draws > 1
    )
    chart = Chart("promise", "The true error of each draw's rule", across, rate_axis("True error", 0, 1.15 * highest))
    for name, runs, colour, symbol in (
        ("plug-in", study.plug_in, "#d55e00", "x"),
        ("guaranteed", study.guaranteed, "#2b7bd6", "circle"),
    ):
        risks = np.sort(runs[:, 1])
        marker = {"color": colour, "symbol": symbol, "size": 5 if draws > 1 else 12}
        chart.data.append(trace(name, np.arange(draws) + 1, risks, mode="markers", marker=marker))
        chart.key(name, "✕" if symbol == "x" else "●", colour)
    chart.marks = [line_mark([-draws, 1.02 * draws + 1], [delta] * 2, f"δ = {percent(delta)}")]
    return chart


def excess_chart(name: str, title: str, sizes: tuple[int, ...], excess: dict[str, np.ndarray]) -> Chart:
    across = axis("Training rows n", type="log", tickvals=list(sizes))
    chart = Chart(name, title, across, axis("Above the oracle", type="log", dtick=1, exponentformat="power"))
    for learner, values in excess.items():
        chart.line(
            LEARNERS[learner], sizes, np.where(values > 1e-12, values, np.nan), *STYLES[learner], mode="lines+markers"
        )
    anchor, ends = max(excess["right"][0], 1e-9), np.array([sizes[0], sizes[-1]])
    for label, slope, dash in (("slope −½", -0.5, "dot"), ("slope −1", -1, "dashdot")):
        chart.line(label, ends, anchor * (ends / sizes[0]) ** slope, NEUTRAL, dash)
    return chart
