"""Starting with no labels: how many to get, and which."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go

from indecision_app.exports import figures
from indecision_app.exports.saving import write_sheet
from indecision_app.present.figures.plotly_figure import to_figure
from indecision_app.present.refusals import with_advice
from indecision_app.present.sentences import plans
from indecision_app.present.views.plans import forecast_view, printed_forecast
from indecision_app.present.views.view import Frame, View, lines_of
from indecision_app.present.words import Audience, plain
from indecision_app.study import planning
from indecision_app.study.forecast import Forecast
from indecision_app.study.request import Stated
from indecision_app.study.subject import Subject
from indecision_app.tables import InputError
from indecision_app.tables.pools import filled_in, read_pool
from indecision_app.tables.sheets import PLAN_ID, ROW_ID, Filled

from .calibrating import promising
from .fit import Fit
from .inputs import Given, as_texts, choices_of, questions_name_keywords
from .keywords import AddKeywords, Column, Data, Place, PlanKeywords, known
from .refusals import brief_refusals
from .showing import html_of


class Plan:
    """A budget of labels for a target, as `plan` returns it. `add` gives a new plan, and leaves this one as it is.

    Attributes
    ----------
    stage : {"pilot", "main", "random", "done"}
        The sheet that is due. "random" is the only sheet of a plan that has no window.
    """

    def __init__(self, made: planning.Plan, frame: pd.DataFrame | None, index: pd.Index, audience: Audience) -> None:
        self._made, self._frame, self._index, self._audience = made, frame, index, audience
        self._words = audience.words(made.pool.layout)
        self.stage: str = "done" if made.is_complete else made.stage

    @cached_property
    def to_label(self) -> pd.DataFrame:
        """The rows that need a label next, on the pool's index and in random order. It is empty when all are in.

        It has the columns of a sheet, so it may be saved, filled in, and given to `add`.
        """
        return self._sheet(self._made.to_label)

    @property
    def blank(self) -> pd.DataFrame:
        """The rows of the latest sheet that came back with no label, and so count as wrong."""
        return self._sheet(self._made.left_blank)

    def _sheet(self, rows: np.ndarray) -> pd.DataFrame:
        made = self._made
        own = made.drawing.reading.table.rows(rows) if self._frame is None else self._frame.iloc[rows]
        own = own.set_axis(self._index[rows]).drop(columns=made.truth_column, errors="ignore")
        return own.assign(**{made.truth_column: None, ROW_ID: rows + 1, PLAN_ID: str(made.id)})

    @brief_refusals
    def save(self, path: Place, *, force: bool = False) -> None:
        """Write the rows to label as a sheet, in CSV or xlsx. `force` replaces a file that holds anything else."""
        if self._made.is_complete:
            raise InputError("The last sheet is in, so there is no other to write. Call fit().")
        source = self._made.pool.file
        write_sheet(self._made, Path(path), inputs=[source] if isinstance(source, Path) else [], force=force)

    @brief_refusals
    def add(self, truths: Data, **keywords: Unpack[AddKeywords]) -> Plan:
        """Take the labels of the rows in `to_label`. Any that are missing count as wrong.

        Parameters
        ----------
        truths : Series, array, data frame or path
            The true classes or, for answers, whether each was right. A Series is matched by index, and an array or a
            list goes in the order of `to_label`. A data frame or a path is a sheet that has been filled in.
        **keywords
            `positive`, `ignore`, `other` and `read_as`, as for `calibrate`.

        Returns
        -------
        Plan
        """
        told = choices_of(known(keywords, AddKeywords))
        with questions_name_keywords():
            if isinstance(truths, str | PathLike) or hasattr(truths, "columns"):
                made = self._made.with_sheets(_filled(truths), told)
            else:
                made = self._made.with_truths(self._by_row(truths), told)
        return Plan(made, self._frame, self._index, self._audience)

    def _by_row(self, truths: Any) -> dict[int, str]:
        """Labels for rows that were not asked for are left out, since they could be any choice of rows."""
        rows = self._made.new_rows
        if isinstance(truths, Mapping):
            truths = pd.Series(truths)
        if not isinstance(truths, pd.Series):
            if np.ndim(truths) != 1 or len(truths) != len(rows):
                raise InputError(f"Give one label for each of the {len(rows):,} rows, or a Series on their index.")
            return dict(zip(rows.tolist(), as_texts(truths), strict=True))
        if not truths.index.is_unique:
            raise InputError("The index of the labels has repeated values, so they cannot be matched to the rows.")
        places = truths.index.get_indexer(self._index[rows])
        found = places >= 0
        return dict(zip(rows[found].tolist(), as_texts(truths.iloc[places[found]]), strict=True))

    @brief_refusals
    def fit(self) -> Fit:
        """Find the rule, once `to_label` is empty. It raises `Unreachable` if the labels can promise none."""
        with questions_name_keywords():
            made = self._made.calibration()
        if made.refusal:
            raise with_advice(made.refusal)
        return Fit(made, self._audience)

    @property
    def expected(self) -> pd.DataFrame | None:
        """The expected share reviewed for each number of labels, as planned (`gamma`) and if drawn at random.

        It trusts the scores. It is None if they are not probabilities, or if the target makes no promise.
        """
        if (found := Forecast.of(self._made.drawing)) is None:
            return None
        index = pd.Index(found.labels.astype(int), name="labels")
        return pd.DataFrame({"gamma": found.planned, "gamma_at_random": found.at_random}, index)

    @brief_refusals
    def plot(self) -> go.Figure:
        """A Plotly figure of `expected`."""
        view = forecast_view(self._made.drawing, self._made.labels, self._words)
        if not view.charts:
            raise InputError(view.frame.headline)
        return to_figure(view.charts[0], view.frame.marks["labels"])

    def to_dict(self) -> dict[str, Any]:
        """Where the plan stands, with the keys that `indecision plan --json` has for that."""
        return figures.of_plan(self._made)

    def _views(self) -> list[View]:
        made = self._made
        if made.is_complete:
            assert made.labelled.reading is not None
            return [View(Frame("The last sheet is in. Call fit() for the rule.", made.labelled.reading.notices))]
        steps = View(Frame(plans.sheets(made), [*plans.pilot(made), plans.next_step(made)]))
        return [steps] if made.window else [printed_forecast(made.drawing, made.labels, self._words), steps]

    def __repr__(self) -> str:
        return plain("\n".join(lines_of(self._views()))).strip()

    def _repr_html_(self) -> str:
        return html_of(self._views())


@brief_refusals
def plan(
    pool: Data | None = None,
    label: Column | None = None,
    *,
    labels: int | None = None,
    sheets: Sequence[Data] | Place = (),
    **keywords: Unpack[PlanKeywords],
) -> Plan:
    """Say which rows to label, so that a budget of labels sends as few cases to review as it can.

    For `delta`, or for `ppv` or `npv` alone, a small pilot is followed by rows from a window on the surest cases. For
    any other target, and where a window would gain nothing, the rows are drawn at random. The same pool, target and
    budget always give the same rows.

    Parameters
    ----------
    pool : data frame, Arrow table, dict of columns, array of scores, or path
        Scored cases like those to come, which the model was not trained on.
    label : column, optional
        Any true classes that are known already. They play no part in the choice, and are not asked for again.
    labels : int
        How many rows can be labelled. Fix it first: topping up after a poor result would break the promise.
    sheets : list of paths or data frames, optional
        Filled sheets of an earlier plan. They record its target and its budget, which then need not be given.
    **keywords
        The target and the columns, as for `calibrate`. `answers=True` says that the score is a confidence.

    Returns
    -------
    Plan

    Raises
    ------
    Unreachable
        If so few labels could promise nothing.

    Examples
    --------
    >>> scores = pd.Series(np.linspace(0, 1, 5000))
    >>> made = plan(scores, delta=0.1, labels=300)
    >>> while len(made.to_label):
    ...     made = made.add(scores[made.to_label.index] > 0.5)
    >>> made.fit().promise.delta
    0.1
    """
    stated_keywords = promising(known(keywords, PlanKeywords) | {"label": label})
    for name in ("compare", "pick_best"):
        if stated_keywords.get(name):
            raise InputError(f"A plan is for one score, so {name} does not go with it.")
    given, filled = Given.of(pool, stated_keywords), _filled(sheets)
    stated = Stated.of(given.keywords) if Stated.is_given(given.keywords) or not filled else None
    if labels is None and not filled:
        raise InputError("Say how many rows can be labelled, as in labels=500.")
    if given.index is not None and not given.index.is_unique:
        raise InputError("The pool's index has repeated values, so labels could not be matched to it. Reset it first.")
    with questions_name_keywords():
        choices = planning.pool_choices(filled, given.choices) if filled else given.choices
        reading = read_pool(given.table(), choices)
        subject = Subject.of(reading, given.source, given.opening["encoding"])
        made = planning.Plan.stated(subject, stated, labels, filled, given.choices)
    index = pd.RangeIndex(reading.table.n_cases) if given.index is None else given.index
    # With copy on write, a shallow copy is safe from the caller's later edits.
    frame = pool.copy(deep=False) if isinstance(pool, pd.DataFrame) else None
    return Plan(made, frame, index, Audience.stated(keywords))


def _filled(sheets: object) -> list[Filled]:
    """Read one sheet, or a list of them."""
    several = sheets if isinstance(sheets, list | tuple) else [sheets]
    given = [Given.of(sheet, {}) for sheet in several]
    return [own for sheet in given for own in filled_in(sheet.source, sheet.name)]
