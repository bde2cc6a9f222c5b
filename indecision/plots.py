"""Mixtures and curves as Plotly figures, in one call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

lazy import plotly.graph_objects as go

import indecision_core as ic
from indecision_app.present.figures.distributions import picture_chart
from indecision_app.present.figures.error_curves import comparison_chart
from indecision_app.present.figures.plotly_figure import to_figure
from indecision_app.present.views.view import picture_of
from indecision_app.present.words import Words
from indecision_app.study.subject import Subject
from indecision_app.tables import InputError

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
    thing: ic.Mixture | Fit | ic.RiskCurve | Mapping[str, ic.RiskCurve],
    *,
    classes: Sequence[str] = (),
    **target: Unpack[CalibrateKeywords],
) -> go.Figure:
    """Draw a mixture, a fit, or curves of error against review.

    Parameters
    ----------
    thing : Mixture, Fit, indecision_core.RiskCurve, or a dict of curves by name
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
    if isinstance(thing, Fit):
        return thing.plot()
    curves = dict(thing) if isinstance(thing, Mapping) else {"R(γ)": thing}
    if not curves or not all(isinstance(curve, ic.RiskCurve) for curve in curves.values()):
        raise InputError(f"plot takes a mixture, a fit or risk curves, got {type(thing).__name__}.")
    chart = comparison_chart(Words(()), {str(name): curve for name, curve in curves.items()}, None)
    return to_figure(replace(chart, title="Error against review"))
