"""A rule with its evidence, and all that can be done with it."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go

import indecision_core as ic
from indecision_app.exports import RuleFile, to_numpy, to_sql
from indecision_app.exports.results import Calibration, checked, figures_of, lines_of, report_on, write
from indecision_app.present.figures.dots import dots_spec, dots_svg
from indecision_app.present.figures.plotly_figure import to_figure
from indecision_app.present.views import view_of
from indecision_app.present.views.signed_rule import loaded_rule_view
from indecision_app.present.views.view import View, lineup_of
from indecision_app.present.words import Words, plain
from indecision_app.tables import InputError, names
from indecision_app.tables.opening import open_rows

from .inputs import Given, asking
from .keywords import CheckKeywords, Column, DecideKeywords, Place, known
from .showing import html_of


class Check:
    """What later data says of a rule.

    Attributes
    ----------
    verdict : {"confirmed", "consistent", "contradicted", "described"}
    alarm : str or None
        With `time`, the first day of the period that raised it, as YYYY-MM-DD.
    """

    def __init__(self, views: Sequence[View]) -> None:
        self.views = views
        self.verdict: str = views[0].figures["verdict"]
        self.alarm: str | None = views[0].figures.get("alarm")

    def to_dict(self) -> dict[str, Any]:
        """What `indecision check --json` prints."""
        return figures_of(self.views)

    def __repr__(self) -> str:
        return plain("\n".join(lines_of(self.views))).strip()

    def _repr_html_(self) -> str:
        return html_of(self.views)


class Fit:
    """A rule, as `calibrate` and `load` return it. Pickled, it keeps the rule and none of the data.

    Attributes
    ----------
    gamma : float
        The share that the rule left undecided on its data.
    risk : float or None
        Its errors ÷ decided cases there.
    promise : indecision_core.Promise or None
    rule : indecision_core.Rule

    Examples
    --------
    >>> import indecision
    >>> fit = indecision.calibrate([0.1, 0.4, 0.6, 0.9], [False, True, False, True], gamma=0.5)
    >>> fit.classes, fit.decide([0.95, 0.5]).tolist()
    ([False, True], [True, <NA>])
    """

    def __init__(self, made: Calibration | RuleFile) -> None:
        self._made = made
        observed = made.observed if isinstance(made, RuleFile) else RuleFile.rates(made.point)
        found = made if isinstance(made, RuleFile) else made.point
        self.gamma: float = observed["gamma"] or 0.0
        self.risk: float | None = observed["risk"]
        self.promise: ic.Promise | None = found.promise
        self.rule: ic.Rule = found.rule

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._saved.dumps(),)

    def __deepcopy__(self, _: object) -> Fit:
        return self

    @property
    def _saved(self) -> RuleFile:
        return self._made if isinstance(self._made, RuleFile) else self._made.saved

    @property
    def _calibration(self) -> Calibration:
        if isinstance(self._made, RuleFile):
            raise InputError("This needs the data that the rule was made on, which a saved rule does not hold.")
        return self._made

    @cached_property
    def classes(self) -> list[Any]:
        """As the data spells them. Of two, the second is positive."""
        saved = self._saved
        typed = None if saved.data.get("text_classes") else names.typed_values(saved.layout.classes)
        return list(typed or saved.layout.classes)

    @cached_property
    def _score_order(self) -> tuple[str, ...]:
        """What the columns of bare scores are: the classes' in their sorted order."""
        layout = self._saved.layout
        columns = (layout.complement, *layout.score) if layout.complement else layout.score
        return tuple(name for _, name in sorted(zip(self.classes, columns, strict=True))) if columns[1:] else columns

    @cached_property
    def _decisions(self) -> Any:
        return pd.array(self.classes, "str" if isinstance(self.classes[0], str) else None)

    def to_dict(self) -> dict[str, Any]:
        """What `indecision calibrate --json` prints."""
        return self._calibration.figures()

    def decide(self, data: Any, **keywords: Unpack[DecideKeywords]) -> pd.Series:
        """The class of each case, or a missing value where it goes to review.

        Parameters
        ----------
        data : data frame, Arrow table, dict, array of scores, or path
            With the columns that the rule was made on. No truth is needed.
        **keywords
            What differs here: `score`, `predicted`, `scale` and the like. `group` and `amount` may hold a column.

        Returns
        -------
        pandas.Series
            On the index of `data`, if it has one.
        """
        codes, index = self._codes(data, known(keywords, DecideKeywords))
        return pd.Series(self._decisions.take(codes, allow_fill=True), index, name="decision", copy=False)

    def _codes(self, data: Any, keywords: dict[str, Any]) -> tuple[np.ndarray, pd.Index | None]:
        layout = self._saved.layout
        if hasattr(data, "shape") and data.shape[:1] == (0,):
            return np.zeros(0, int), getattr(data, "index", None)
        needed = [
            name for name in (*layout.score, layout.complement, layout.predicted, layout.amount, layout.group) if name
        ]
        given = Given.of(data, keywords, self._score_order, needed)
        with asking():
            rows = open_rows(given.source, given.name, layout, **given.opening)
            return self._saved.decide_rows(rows, given.choices), given.index

    def check(self, data: Any, label: Column | None = None, **keywords: Unpack[CheckKeywords]) -> Check:
        """Hold the rule against labelled cases that played no part in choosing it.

        Parameters
        ----------
        data, label
            As for `calibrate`.
        **keywords
            The flags of `indecision check`, such as `by`, or `time` and `every` to watch the rule over time.

        Returns
        -------
        Check
        """
        given = Given.of(data, known(keywords, CheckKeywords) | {"label": label}, self._score_order)
        with asking():
            return Check(checked(self._saved, given.table(), given.choices, given.keywords)[1])

    def save(self, path: Place, *, force: bool = False) -> None:
        """Write the rule file. `force` replaces a file that is not an earlier one."""
        write("out", Path(path), self._saved.dumps(), force=force)

    def report(self, path: Place, *checks: Check, force: bool = False) -> None:
        """Write the report, one HTML file, with any results of `check` in it."""
        made, further = self._made, [view for check in checks for view in check.views]
        text = report_on(made, further) if isinstance(made, RuleFile) else made.report(further)
        write("report", Path(path), text, force=force)

    def to_sql(self, dialect: str = "standard") -> str:
        """The rule as a CASE expression, in a dialect of `indecision export --as`."""
        return to_sql(self._saved, dialect)

    def to_numpy(self) -> str:
        """The rule as Python source that defines `decide(columns)`."""
        return to_numpy(self._saved)

    @cached_property
    def charts(self) -> dict[str, go.Figure]:
        """Every chart of the app's page for this target, by name."""
        return {name: self.plot(name) for name in (chart.name for chart in self._view.charts)}

    @cached_property
    def _view(self) -> View:
        made = self._calibration
        return view_of(made.subject, made.target, made.words)

    def plot(self, chart: str | None = None) -> go.Figure:
        """A Plotly figure: the cases and the rule, or one of `charts`."""
        charts = {own.name: own for own in self._view.charts}
        name = chart or ("after" if "after" in charts else next(iter(charts)))
        if name not in charts:
            raise InputError(f"There is no chart {name!r} for this target; choose from {', '.join(charts)}.")
        return to_figure(charts[name], self._view.frame.marks.get(name))

    def _views(self) -> list[View]:
        made = self._made
        return (
            [loaded_rule_view(made, Words.of(made.layout))]
            if isinstance(made, RuleFile)
            else [made.answer, *made.sections]
        )

    def _notes(self) -> list[str]:
        reading = None if isinstance(self._made, RuleFile) else self._made.subject.reading
        return [f"{reading.summary[0].upper()}{reading.summary[1:]}.", *reading.notices] if reading else []

    def __repr__(self) -> str:
        return plain("\n".join([*lines_of(self._views()), "", *self._notes()])).strip()

    def _repr_html_(self) -> str:
        made, picture = self._made, ""
        if isinstance(made, Calibration):
            lineup = lineup_of(made.subject, made.target.amount)
            spec = dots_spec(made.words, lineup)
            picture = dots_svg(spec, lineup.dots(self.rule, self.gamma, self.risk))
            picture += f'<p class="ind-caption">{escape(spec["caption"])}</p>'
        return html_of(self._views(), picture, self._notes())


def _restored(text: str) -> Fit:
    return Fit(RuleFile.loads(text))
