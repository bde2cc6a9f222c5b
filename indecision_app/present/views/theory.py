"""Views of the paper's theory: the phase diagram, learning from data, and the post's plane."""

import numpy as np
from scipy import stats

import indecision_core as ic

from ...study.families import FIGURE_1
from ...study.phase import SIDE, delta_at
from ...study.picture import Picture
from ...study.plane import Boundary
from ...study.simulations import SIZES, Design, Study
from ...study.subject import Subject, mixture_subject
from ..figures import learning, phase, plane
from ..figures.chart import point_mark
from ..figures.distributions import picture_chart
from ..figures.picture_marks import region_marks
from ..grids import Grid
from ..words import Words, exact_percent, number, percent, power_of_ten, stressed
from .view import Control, Frame, Track, View, picture_of

POWERS = Track(range(1, 51))
MEANING = (
    "For a very strict target, review is all or nothing: if the classes are more than half as far apart as deciding "
    "everything would need, a handful of reviews is enough; if less, almost every case must be reviewed."
)


def phase_view(power: int, c: float, m: float, words: Words, side: int = SIDE) -> View:
    """`side` is the number of cells across the picture."""
    delta, diagram = float(delta_at(c, power)), phase.diagram_chart(power, side)
    marks, cell = {"phase": [*diagram.marks, point_mark(c, m, "ring", phase.INK)]}, ic.phase_cell(c, m, delta)
    slider = Control("power", "Error target (δ)", round(-np.log10(delta)), POWERS, in_percent=False, is_power=True)
    if c == 0.5:
        return View(
            Frame(f"At c = ½ exactly, {stressed('the diagram is undefined')}.", [MEANING], marks),
            [diagram],
            [slider],
            leading=1,
        )
    share = f"reviews {_one_in(cell.gamma)}" if cell.gamma < 0.5 else f"decides {_one_in(cell.decided)}"
    verdict = stressed("reaches" if cell.risk_over_delta <= 1 else "misses")
    headline = (
        f"This cell {stressed(share)} and {verdict} the target δ = {power_of_ten(delta)}: "
        f"its error is {_ratio(cell.risk_over_delta)} × δ."
    )
    x = np.linspace(-1, 1, 241) * max(cell.separation + 2.7, 1.15 * cell.t)
    picture = Picture(
        mixture_subject(FIGURE_1).source, x, stats.norm.pdf(x[:, None], [-cell.separation, cell.separation]) / 2
    )
    densities = picture_chart(picture, words, "cell", "The two classes in this cell")
    ends, actions = [-np.inf, -cell.t, cell.t, np.inf], [(1, 0, 0), (0, 0, 1), (0, 1, 0)]
    marks["cell"] = region_marks(picture, words, [ic.Region(ends[i], ends[i + 1], actions[i]) for i in range(3)])
    boundary = ic.phase_boundary(c, delta)
    values = [cell.separation, cell.t, cell.gamma, cell.decided, cell.risk_over_delta]
    row = [
        f"{c:g}, {m:g}",
        *(f"{value:.6g}" for value in values),
        "none needed" if np.isnan(boundary) else f"{boundary:.6g}",
    ]
    header = ["c, m", "Means at ±Δ", "Review if |x| < t", "γ", "1 − γ", "R/δ", "Boundary m at this c"]
    charts, tables = [diagram, densities, phase.jump_chart()], [Grid("This cell", header, [row])]
    return View(Frame(headline, [MEANING], marks), charts, [slider], grids=tables, leading=2)


def _one_in(share: float) -> str:
    if share > 0.01:
        return f"{percent(share)} of cases"
    return f"1 case in {1 / share:,.0f}" if share > 1e-9 else f"1 case in {power_of_ten(1 / share)}"


def _ratio(value: float) -> str:
    return f"{value:,.3g}" if 0.001 <= value < 999 or value == 0 else power_of_ten(value)


def learning_view(subject: Subject, design: Design, study: Study, words: Words) -> View:
    assert isinstance(subject.source, ic.Mixture)
    picture, delta, draws = picture_of(subject), design.delta, design.draws
    runs = {"Plug-in (the paper's)": study.plug_in, "Guaranteed": study.guaranteed}
    misses = [int((found[:, 1] > delta).sum()) for found in runs.values()]
    if draws == 1:
        plug_in, promised = (
            stressed("no rule" if np.isnan(run[0, 1]) else f"a true error of {run[0, 1]:.2%}") for run in runs.values()
        )
        headline = (
            f"Aiming at {exact_percent(delta)}, this draw gives {plug_in} by "
            f"plug-in, and {promised} with the guarantee."
        )
        detail = "One draw shows little. Draw 200 times to see how often each misses."
    else:
        plug_in, promised = (_how_often_missed(found, delta) for found in runs.values())
        headline = f"In {draws} draws aiming at {exact_percent(delta)}, the plug-in rule {plug_in}."
        headline += f" The guaranteed rule {promised}."
        allowed = number((1 - design.confidence) * draws)
        detail = (
            f"At {exact_percent(design.confidence)} confidence the guarantee allows "
            f"about {allowed}. It pays for that in reviews."
        )
    rows = [
        [
            name,
            f"{missed} of {draws}",
            str(np.isnan(found[:, 0]).sum()),
            percent(np.nan_to_num(found[:, 0], nan=1).mean()),
        ]
        for (name, found), missed in zip(runs.items(), misses, strict=True)
    ]
    rows.append(["Oracle", "never", "0", percent(ic.for_error(subject.source, delta).gamma)])
    header = ["Rule", "Exceeded δ", "Gave no rule", f"Mean share {words.undecided}"]
    x = picture.x if not subject.source.discrete else np.repeat((picture.x[::2] + picture.x[1::2]) / 2, 2)
    charts = [
        learning.promise_chart(study, delta),
        learning.fit_chart(words, picture, subject.source.posterior(x), study.first_model(x)),
        learning.excess_chart("excess-risk", "Extra error at the oracle's γ (Theorem 3)", SIZES, study.excess_risk),
        learning.excess_chart("excess-gamma", "Extra review to reach δ (Theorem 4)", SIZES, study.excess_gamma),
    ]
    for chart in charts[2:]:
        chart.caption = f"The mean of {design.averaged} draws."
    note = "A draw that gives no rule counts as reviewing everything."
    return View(Frame(headline, [detail]), charts, grids=[Grid("Across the draws", header, rows, note)])


def _how_often_missed(found: np.ndarray, delta: float) -> str:
    """Say how often a rule missed the target, out of the draws that gave a rule."""
    given, missed = int(np.isfinite(found[:, 0]).sum()), int((found[:, 1] > delta).sum())
    if not given:
        return stressed("gave no rule in any of them")
    times = stressed({0: "never exceeded it", 1: "exceeded it once"}.get(missed, f"exceeded it {missed} times"))
    return times if given == len(found) else f"gave a rule in {stressed(f'only {given}')}, and {times}"


def plane_view(steepness: float, alarm: float, price: float, words: Words) -> View:
    boundary = Boundary.of(steepness, alarm, price)
    turn = (
        "follows the probability alone"
        if steepness == 0
        else f"turns: where x₁ is large, less evidence is enough for {words.name(1)}"
    )
    headline = f"A miss costs exp({steepness:g}·x₁), so the boundary {stressed(turn)}."
    detail = (
        f"About {boundary.gamma:.0%} of {words.cases} are {words.undecided}: those where either "
        f"decision is expected to cost more than {price:g}."
    )
    return View(Frame(headline, [detail]), [plane.sample_chart(words), plane.boundary_chart(words, boundary)])
