"""A rule with its evidence, and all that can be done with it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go

import indecision_core as ic
from indecision_app.exports import RuleFile, figures, to_numpy, to_sql
from indecision_app.exports.report import report_on
from indecision_app.exports.saving import Destinations
from indecision_app.present.figures.dots import dots_spec, dots_svg
from indecision_app.present.figures.plotly_figure import to_figure
from indecision_app.present.sentences.methods import methods
from indecision_app.present.views import view_of
from indecision_app.present.views.checks import check_views
from indecision_app.present.views.handover import handover_view
from indecision_app.present.views.signed_rule import loaded_rule_view, printed_views
from indecision_app.present.views.view import View, lines_of, lineup_of
from indecision_app.present.words import Audience, Words, plain
from indecision_app.study import checking
from indecision_app.study.calibration import Calibration
from indecision_app.tables import InputError
from indecision_app.tables.opening import open_rows
from indecision_app.tables.values import names

from . import frames
from .inputs import Given, questions_name_keywords
from .keywords import CheckKeywords, Column, Data, DecideKeywords, Keywords, Place, known
from .refusals import brief_refusals
from .showing import html_of


class Check:
    """What later data says of a rule.

    Attributes
    ----------
    verdict : {"confirmed", "consistent", "contradicted", "described"}
    alarm : str or None
        With `time`, the first day of the period that raised it, as YYYY-MM-DD.
    """

    def __init__(self, found: checking.Check, source: object, words: Words) -> None:
        self._found, self._source, self._words = found, source, words
        self.verdict: str = found.verdict.word
        self.alarm: str | None = found.watch.alarm if found.watch else None

    def to_dict(self) -> dict[str, Any]:
        """What `indecision check --json` prints."""
        return figures.of_check(self._found)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by name, as a data frame of numbers."""
        return frames.of_check(self._found, self._words)

    def _views(self) -> list[View]:
        return check_views(self._found, self._words)

    def __repr__(self) -> str:
        return plain("\n".join(lines_of(self._views()))).strip()

    def _repr_html_(self) -> str:
        return html_of(self._views())


class Fit:
    """A rule, as `calibrate` and `load` return it. Pickled, it keeps the rule and none of the data.

    Attributes
    ----------
    gamma : float
        The share that the rule left undecided on its data.
    risk : float or None
        Its errors ÷ decided cases there.
    promise : indecision_core.Promise or None
        It names only the limits that were met.
    not_met : list of str
        The limits on a class that the rule never decides.
    rule : indecision_core.Rule

    Examples
    --------
    >>> import indecision
    >>> fit = indecision.calibrate([0.1, 0.4, 0.6, 0.9], [False, True, False, True], gamma=0.5)
    >>> fit.classes, fit.decide([0.95, 0.5]).tolist()
    ([False, True], [True, <NA>])
    """

    def __init__(self, made: Calibration | RuleFile, audience: Audience | None = None) -> None:
        self._made, self._audience = made, audience or Audience()
        self._words = self._audience.words(made.layout if isinstance(made, RuleFile) else made.subject.layout)
        result = made.recorded if isinstance(made, RuleFile) else made.required()
        self.gamma: float = result.gamma
        self.risk: float | None = result.risk
        self.promise: ic.Promise | None = result.promise
        self.not_met: list[str] = [limit.name for limit in result.not_met]
        self.rule: ic.Rule = result.rule

    def __reduce__(self) -> tuple[Callable[..., Fit], tuple[str, dict[str, object]]]:
        return _restored, (self._saved.dumps(), vars(self._audience))

    def __deepcopy__(self, _: object) -> Fit:
        return self

    @cached_property
    def _saved(self) -> RuleFile:
        """Its digest takes a pass over the data."""
        return self._made if isinstance(self._made, RuleFile) else RuleFile.of(self._made)

    def _inputs(self, checks: Sequence[Check] = ()) -> list[Path]:
        """The data files, which no output may replace."""
        sources = [check._source for check in checks]
        sources.append(None if isinstance(self._made, RuleFile) else self._made.subject.file)
        return [source for source in sources if isinstance(source, Path)]

    @property
    def _calibration(self) -> Calibration:
        if isinstance(self._made, RuleFile):
            raise InputError("This needs the data that the rule was made on, which a saved rule does not hold.")
        return self._made

    @cached_property
    def classes(self) -> list[str | int | float | bool]:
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
    def _decisions(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(self.classes, "str" if isinstance(self.classes[0], str) else None)

    @brief_refusals
    def to_dict(self) -> dict[str, Any]:
        """What `indecision calibrate --json` prints."""
        return figures.of_calibration(self._calibration)

    @brief_refusals
    def decide(self, data: Data, **keywords: Unpack[DecideKeywords]) -> pd.Series:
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

    def _codes(self, data: Data, keywords: Keywords) -> tuple[np.ndarray, pd.Index | None]:
        layout = self._saved.layout
        if hasattr(data, "shape") and data.shape[:1] == (0,):
            return np.zeros(0, int), getattr(data, "index", None)
        needed = [
            name for name in (*layout.score, layout.complement, layout.predicted, layout.amount, layout.group) if name
        ]
        given = Given.of(data, keywords, self._score_order, needed)
        with questions_name_keywords():
            rows = open_rows(given.source, given.name, layout, **given.opening)
            return self._saved.decide_rows(rows, given.choices), given.index

    @brief_refusals
    def check(self, data: Data, label: Column | None = None, **keywords: Unpack[CheckKeywords]) -> Check:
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
        request = checking.CheckRequest.stated(given.keywords)
        request.require_fits(self._saved, str)
        with questions_name_keywords():
            reading = self._saved.read(given.table(), given.choices)
            return Check(checking.check(self._saved, reading, request), given.source, self._words)

    @brief_refusals
    def save(self, path: Place, *, force: bool = False) -> None:
        """Write the rule file. `force` replaces a file that is not an earlier one."""
        Destinations(Path(path), None, self._inputs(), force).write(rule=self._saved.dumps())

    @brief_refusals
    def report(self, path: Place, *checks: Check, force: bool = False) -> None:
        """Write the report, one HTML file, with any results of `check` in it."""
        made = None if isinstance(self._made, RuleFile) else self._made
        text = report_on(self._saved, self._words, made, self._own(checks))
        Destinations(None, Path(path), self._inputs(checks), force).write(report=text)

    @brief_refusals
    def methods(self, *checks: Check) -> str:
        """A paragraph for a paper or a model card, with this rule's own figures and any results of `check`."""
        return methods(self._saved, self._words, self._own(checks))

    def _own(self, checks: Sequence[Check]) -> list[checking.Check]:
        if not all(isinstance(check, Check) for check in checks):
            raise InputError("Pass the results of `check`, each as an argument of its own.")
        if any(check._found.saved.rule != self.rule for check in checks):
            raise InputError("One of these checks is of another rule, so it cannot go into this rule's report.")
        return [check._found for check in checks]

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by name, as a data frame of numbers."""
        return frames.of_calibration(self._calibration, self._words)

    @brief_refusals
    def to_sql(self, dialect: str = "standard") -> str:
        """The rule as a CASE expression, in a dialect of `indecision export --as`."""
        return to_sql(self._saved, dialect)

    @brief_refusals
    def to_numpy(self) -> str:
        """The rule as Python source that defines `decide(columns)`."""
        return to_numpy(self._saved)

    @cached_property
    def charts(self) -> dict[str, go.Figure]:
        """Every chart that the app has for this target, by name."""
        return {name: self.plot(name) for name in (chart.name for chart in self._view.charts)}

    @cached_property
    def _view(self) -> View:
        made = self._calibration
        view, handover = view_of(made, self._words), handover_view(self._saved, made, (), self._words)
        return replace(view, charts=[*view.charts, *handover.charts])

    @brief_refusals
    def plot(self, chart: str | None = None) -> go.Figure:
        """A Plotly figure: the cases and the rule, or one of `charts`."""
        charts = {own.name: own for own in self._view.charts}
        name = chart or ("after" if "after" in charts else next(iter(charts)))
        if name not in charts:
            raise InputError(f"There is no chart {name!r} for this target; choose from {', '.join(charts)}.")
        return to_figure(charts[name], self._view.frame.marks.get(name))

    def _views(self) -> list[View]:
        if isinstance(self._made, RuleFile):
            return [loaded_rule_view(self._made, self._words)]
        return printed_views(self._made, self._words)

    def _notes(self) -> list[str]:
        reading = None if isinstance(self._made, RuleFile) else self._made.subject.reading
        return [f"{reading.summary[0].upper()}{reading.summary[1:]}.", *reading.notices] if reading else []

    def __repr__(self) -> str:
        return plain("\n".join([*lines_of(self._views()), "", *self._notes()])).strip()

    def _repr_html_(self) -> str:
        made, picture = self._made, ""
        if isinstance(made, Calibration):
            lineup = lineup_of(made.subject, made.target.amount)
            spec = dots_spec(self._words, lineup)
            picture = dots_svg(spec, lineup.dots(made.required()))
            picture += f'<p class="ind-caption">{escape(spec["caption"])}</p>'
        return html_of(self._views(), picture, self._notes())


def _restored(text: str, words: Keywords | None = None) -> Fit:
    return Fit(RuleFile.loads(text), Audience.stated(words or {}))
