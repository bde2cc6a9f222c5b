"""Mixtures and curves as Plotly figures, in one call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import pandas as pd
lazy import plotly.graph_objects as go

import indecision_core as ic
from indecision_app.present.figures.chart import Chart, rate_axis
from indecision_app.present.figures.distributions import picture_chart
from indecision_app.present.figures.error_curves import comparison_chart
from indecision_app.present.figures.limit_map import map_chart
from indecision_app.present.figures.plotly_figure import to_figure
from indecision_app.present.sentences.targets import LIMIT_TITLES, limit_title, reviewed_title
from indecision_app.present.views.view import picture_of
from indecision_app.present.words import Words, power_of_ten
from indecision_app.study.limit_map import LimitMap
from indecision_app.study.subject import Subject
from indecision_app.tables import InputError
lazy from indecision_app.present.figures.phase import diagram_chart
lazy from indecision_app.study.phase import SIDE, phase_power

from .calibrating import on_mixture
from .fit import Fit
from .keywords import CalibrateKeywords, known
from .refusals import brief_refusals


class Mixture(ic.Mixture):
    """The core's `Mixture`, which also plots itself.

    Examples
    --------
    >>> from scipy import stats
    >>> Mixture([stats.Normal(mu=0), stats.Normal(mu=2)]).plot(delta=0.05).layout.title.text
    'Where the cases lie'
    """

    @brief_refusals
    def plot(self, *, classes: Sequence[str] = (), **target: Unpack[CalibrateKeywords]) -> go.Figure:
        """As `indecision.plot`."""
        return plot(self, classes=classes, **target)


@brief_refusals
def plot(
    thing: ic.Mixture | Fit | pd.DataFrame | ic.RiskCurve | Mapping[str, ic.RiskCurve],
    *,
    classes: Sequence[str] = (),
    **target: Unpack[CalibrateKeywords],
) -> go.Figure:
    """Draw a mixture, a fit, a table of trade-offs, or curves of error against review.

    Parameters
    ----------
    thing : Mixture, Fit, DataFrame, indecision_core.RiskCurve, or a dict of curves by name
        A table from `tradeoffs` gives a curve if one limit varies in it, and a map if two do.
    classes : list of str, optional
        Names for a mixture's classes.
    **target
        For a mixture, a target as for `calibrate`, whose rule is then drawn too.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import indecision_core as ic
    >>> [trace.name for trace in plot({"Figure 1": ic.risk_curve(figure_1)}).data]
    ['Figure 1']
    """
    if isinstance(thing, ic.Mixture):
        subject = Subject.of_mixture(thing)
        if classes and len(classes) != thing.n_classes:
            raise InputError(f"classes must have a name for each of the {thing.n_classes}.")
        subject = replace(subject, layout=replace(subject.layout, classes=tuple(classes) or subject.layout.classes))
        if target:
            return on_mixture(subject, known(target, CalibrateKeywords)).plot()
        chart = picture_chart(picture_of(subject), Words.of(subject.layout), "classes", "The classes", review=False)
        return to_figure(replace(chart, legend=[key for key in chart.legend if key["kind"] == "line"]))
    if classes or target:
        raise InputError("Only a mixture is plotted with classes or a target.")
    if isinstance(thing, Fit):
        return thing.plot()
    if isinstance(thing, pd.DataFrame):
        return to_figure(_table_chart(thing))
    curves = dict(thing) if isinstance(thing, Mapping) else {"R(γ)": thing}
    if not curves or not all(isinstance(curve, ic.RiskCurve) for curve in curves.values()):
        raise InputError(f"plot takes a mixture, a fit, trade-offs or risk curves, got {type(thing).__name__}.")
    chart = comparison_chart(Words(()), {str(name): curve for name, curve in curves.items()}, None)
    return to_figure(replace(chart, title="Error against review"))


def _table_chart(table: pd.DataFrame) -> Chart:
    limits = [name for name in LIMIT_TITLES if f"{name}_limit" in table]
    if not limits or not {"gamma", "reachable"} <= set(table):
        raise InputError("plot takes a data frame only if it comes from tradeoffs.")
    varied = [name for name in limits if table[f"{name}_limit"].nunique() > 1]
    if len(varied) not in (1, 2):
        raise InputError(f"One or two limits must vary in a table that is plotted, and {len(varied)} vary in this one.")
    columns, reviewed = [f"{name}_limit" for name in varied], reviewed_title(Words(()))
    rows = table.drop_duplicates(columns).sort_values(columns)
    axes = [
        rate_axis(f"Limit: {limit_title(name)}", rows[column].min(), rows[column].max())
        for name, column in zip(varied, columns, strict=True)
    ]
    if len(varied) == 1:
        # A share to review is spent on making errors few, so there it is the errors that are drawn.
        figure, title = ("risk", "Wrong among decided, R(γ)") if varied == ["gamma"] else ("gamma", reviewed)
        if figure not in rows:
            raise InputError("This table has no error rates to draw, since its data has no labels.")
        heights = rows[figure].where(rows.reachable)
        chart = Chart("tradeoff", "The trade-off", axes[0], rate_axis(title, 0, 1.1 * heights.fillna(0).max() or 1))
        chart.line(figure, rows[columns[0]], heights, mode="lines+markers")
        return chart
    gamma = rows.assign(gamma=rows.gamma.where(rows.reachable)).pivot(index=columns[1], columns=columns[0])["gamma"]
    found = LimitMap(gamma.columns.to_numpy(), gamma.index.to_numpy(), gamma.to_numpy(), gamma.notna().to_numpy())
    return map_chart(found, reviewed, *axes)


@brief_refusals
def plot_phase(delta: float | None = None) -> go.Figure:
    """Draw the paper's Figure 4: where a few reviews reach a very low error rate, and where nothing less than all will.

    Parameters
    ----------
    delta : float, optional
        The error target, as a power of ten such as 1e-9. By default it is the paper's: 10⁻⁷ left of c = ½, and 10⁻¹⁵
        right of it.

    Returns
    -------
    plotly.graph_objects.Figure
    """
    power = 0 if delta is None else phase_power(delta)
    target = "the paper's δ" if delta is None else f"δ = {power_of_ten(delta)}"
    return to_figure(replace(diagram_chart(power, SIDE), title=f"Is the target reached, at {target}?"))
