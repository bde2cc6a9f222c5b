"""What labels will buy, before there are any: the share reviewed against their number."""

import numpy as np

from ...study.drawing import Drawing
from ...study.forecast import Forecast
from ..figures.chart import ACCENT, NEUTRAL, Chart, axis, line_mark, point_mark, rate_axis
from ..figures.lettering import decade_ticks
from ..grids import Grid
from ..sentences import plans, targets
from ..words import Words, capital, percent, stressed, without_blanks
from .view import Control, Frame, Track, View

ROUND_DIGITS = (1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
NEARLY_ALL = 0.97  # beyond, whole percentages would hide what little is decided


def forecast_view(drawing: Drawing, labels: int | None, words: Words) -> View:
    """With no number of `labels`, the headline says what ever more of them would come to."""
    found, asked = Forecast.of(drawing), targets.asked_for(words, drawing.target)
    if found is None:
        why = "The scores are not probabilities" if drawing.target.confidence else "This target makes no promise"
        return View(Frame(f"{why}, so what more labels would buy cannot be estimated yet.", [asked]))
    stops = _round_budgets(found)
    track = Track(stops, lambda: [_frame(found, int(stop), words) for stop in stops])
    frame = _frame(found, labels, words)
    control = Control("labels", "Number of labels", labels, track, in_percent=False, by_ratios=True)
    return View(frame, [_chart(found, words)], [control], grids=[_grid(found, words)], notes=[asked], leading=1)


def printed_forecast(drawing: Drawing, labels: int | None, words: Words) -> View:
    """Make the view for a terminal or a notebook, which show a frame's details but not its standing."""
    view = forecast_view(drawing, labels, words)
    details = without_blanks(view.frame.standing, *view.frame.details, *view.notes)
    return View(Frame(view.frame.headline, details), grids=view.grids)


def _round_budgets(found: Forecast) -> list[float]:
    least, most = found.labels[[0, -1]].tolist()
    stops = (round(digit * 10**power) for power in range(8) for digit in ROUND_DIGITS)
    return sorted({least, most, *(stop for stop in stops if least < stop < most)})


def _about(share: float) -> str:
    return percent(share if share > NEARLY_ALL else round(share, 2))


def _frame(found: Forecast, labels: int | None, words: Words) -> Frame:
    best = line_mark(np.log10(found.labels[[-1, 0]]), [found.best_case] * 2, "with no limit on labels", "dash")
    if labels is None:
        headline = f"With ever more labels, {stressed(f'about {_about(found.best_case)} would be {words.undecided}')}."
        return Frame(headline, [], {"labels": [best]}, plans.TRUSTS_SCORES)
    planned, at_random = found.at(labels)
    headline = f"With {labels:,} labels, {stressed(f'about {_about(planned)} would be {words.undecided}')}."
    gain = "" if _about(at_random) == _about(planned) else f"With random labels, it would be {_about(at_random)}. "
    point = point_mark(np.log10(np.clip(labels, *found.labels[[0, -1]])), planned)
    return Frame(headline, [], {"labels": [point, best]}, f"{gain}{plans.TRUSTS_SCORES}")


def _chart(found: Forecast, words: Words) -> Chart:
    places = np.log10(found.labels)
    low, high = places[0] - 0.03, places[-1] + 0.03
    across = axis("Number of labels", low, high, **decade_ticks(low, high))
    lowest = max(found.best_case - 0.25 * (1 - found.best_case), 0)
    up = rate_axis(targets.reviewed_title(words), lowest, 1 + 0.03 * (1 - lowest))
    chart = Chart("labels", "What labels are expected to buy: drag the point", across, up, click="frame", height=250)
    if (found.planned != found.at_random).any():
        chart.line("planned labels", places, found.planned, ACCENT)
        chart.line("random labels", places, found.at_random, NEUTRAL, "dash")
    else:
        chart.line("random labels", places, found.at_random, ACCENT)
    chart.rows = [["labels", "planned", "random"], *np.c_[found.labels, found.planned, found.at_random].tolist()]
    return chart


def _grid(found: Forecast, words: Words) -> Grid:
    figures = zip(found.labels, found.planned, found.at_random, strict=True)
    rows = [[f"{labels:,.0f}", _about(planned), _about(at_random)] for labels, planned, at_random in figures]
    rows.append(["No limit", *[_about(found.best_case)] * 2])
    note = "These are means over made-up labels. A try that gives no rule counts as sending every case to review."
    return Grid(f"{capital(words.undecided)}, as expected", ["Labels", "As planned", "At random"], rows, note)
