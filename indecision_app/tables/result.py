"""The result of reading a table: its sample, and what else the file has to offer."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

import indecision_core as ic

from . import accounts, case_columns
from .errors import Ambiguous, InputError, quoted
from .guessing import column_kinds, signal_column, units
from .guessing.renamed_truth import truth_question
from .layout import MOST_GROUPS, Layout
from .scoring import (
    Decide,
    Scored,
)
from .table import Table
from .values import hints, names
from .values.columns import Column, Levels
from .values.dates import days_of, looks_like_dates
from .values.names import match_names

MOST_STRAYS = 0.01  # as a share of the rows; if more values occur only once, they are the column's own
MOST_OFFERED = 50  # values, for a column to be offered as a grouping


@dataclass(frozen=True, eq=False)
class Reading:
    """A table's scores and truth, as `read_scores` and `read_as` return them.

    Attributes
    ----------
    table, layout
        The file, and how it was read.
    sample : indecision_core.Sample
        A row for each case, with or without a score.
    amounts : (n,) array or None
        Each case's cost of a miss.
    notices, public_notices : tuple of str
        What a user should check; and the same without any cell's text or line, for what is passed on to others.
    skipped_count, skipped
        How many rows are not cases, or lack a score or a true class; and (line, reason) for the first 1,000.
    problem_count, problem_rows
        The same without the rows that merely have no label. These are the ones to show to a user.

    Examples
    --------
    >>> from indecision_app.tables import open_table, read_scores
    >>> read_scores(open_table(b"y,p\\n0,0.1\\n1,\\n1,0.9", "scores.csv")).skipped
    ((3, 'p is empty: counted as sent to review'),)
    """

    table: Table
    layout: Layout
    sample: ic.Sample
    amounts: np.ndarray | None
    notices: tuple[str, ...]
    public_notices: tuple[str, ...]
    skipped_count: int
    skipped: tuple[tuple[int, str], ...]
    problem_count: int
    problem_rows: tuple[tuple[int, str], ...]
    _scored: Scored = field(repr=False)
    _sample_of: Callable[[ic.Scores], ic.Sample] = field(repr=False)
    _lacks_truth_of: Layout | None = field(default=None, repr=False)  # the rule's, if its truth column is not here

    @property
    def summary(self) -> str:
        return accounts.summary(self.table, self.layout, self.sample)

    @property
    def numerals_are_text(self) -> bool:
        """Whether classes that look like numbers or truth values are typed as text, as only a typed table can say."""
        truth = self.table.by_name.get(self.layout.label or "")
        if not (truth and self.table.typed and names.typed_values(self.layout.classes)):
            return False
        return "string" in str(truth.cells.type)

    @property
    def accuracy(self) -> float | None:
        """The share of answers that are right or, for classes, the accuracy of the most probable class."""
        sample = self.sample
        if not self.layout.accepts or sample.labels is None or sample.unseen_share:
            return sample.accuracy
        return float(sample.class_totals[1] / (sample.class_totals.sum() + sample.others))

    def decisions(self, decide: Decide) -> np.ndarray:
        """Return each row's class index or ABSTAIN, just as `write_decisions` gives them."""
        return self._scored.decisions(decide, self.amounts)[0]

    @property
    def spare_numbers(self) -> tuple[str, ...]:
        """Numeric columns with no role yet: amounts, or other models' scores."""
        return tuple(column.name for column in self._spare_columns() if column.is_numeric)

    @cached_property
    def group_columns(self) -> tuple[str, ...]:
        """The columns with few enough values to be offered as a grouping."""

        def few(column: Column) -> bool:
            return column.levels is not None and len(column.levels.names) <= MOST_OFFERED

        found = [c.name for c in self._spare_columns() if few(c) and few(self.table.by_name[c.name])]
        return tuple(name for name in found if len(self.groups(name)[0]) >= 2)

    @cached_property
    def date_columns(self) -> tuple[str, ...]:
        return tuple(column.name for column in self._spare_columns() if looks_like_dates(column))

    def days(self, column: str, order: str | None = None) -> np.ndarray:
        """Read each row's day from this column, with NaT for none. `order` is one of `DATE_FORMS`."""
        return days_of(self.table.by_name[match_names([column], self.table.columns)[0]], order, self.table.line)

    def groups(self, column: str) -> tuple[tuple[str, ...], np.ndarray]:
        """Return the column's values in sorted order, and the place among them of each of the sample's rows."""
        levels = self.table.by_name[match_names([column], self.table.columns)[0]].classes()
        found, codes = tuple(name or "(empty)" for name in levels.names), levels.codes.astype(np.intp)
        if not (strays := _strays(levels)).any():
            return found, codes
        kept = tuple(name for name, is_stray in zip(found, strays, strict=True) if not is_stray)
        return (*kept, "(values seen once)"), np.where(strays, len(kept), np.cumsum(~strays) - 1)[codes]

    def grouped_by(self, column: str | None) -> Reading:
        """Return the same reading, with each row's value of this column as its group; or with no groups."""
        name = match_names([column], self.table.columns)[0] if column else None
        if name == self.layout.group:
            return self
        if name and name in (self.layout.label, *self.layout.score):
            raise InputError(f"{quoted(name)} is the truth or a score, so it cannot give the groups.")
        layout = replace(self.layout, group=name, groups=_group_names(self.table.by_name[name]) if name else ())
        scores = self._scored.grouped(self.table.by_name, layout)
        return replace(self, layout=layout, sample=self._sample_of(scores.scores), _scored=scores)

    def for_population(self, prevalence: float | None, max_weight: float | None = None) -> Reading:
        """Reweight the sample to a population with this share of positives, or cap its weights."""
        if prevalence is None and max_weight is None:
            return self
        return replace(self, sample=self.sample.reweighted(prevalence=prevalence, max_weight=max_weight))

    @cached_property
    def unit_question(self) -> Ambiguous | None:
        """The question to ask before a promise, if an identifier repeats and nobody has said whether it is the unit."""
        if self.layout.unit or self.layout.independent or self.layout.count:
            return None
        return units.unit_question(
            self.table.by_name[c.name] for c in self._spare_columns() if c.name != self.layout.predicted
        )

    def require_unit(self) -> None:
        """Raise `unit_question`, if there is one."""
        if question := self.unit_question:
            raise copy(question)  # the one that is kept must not hold on to a traceback

    @cached_property
    def truth_question(self) -> Ambiguous | None:
        """What to ask before a later file passes as unlabelled, if its truth may be there under another name."""
        if self._lacks_truth_of is None:
            return None
        taken = (self.layout.predicted, self.layout.complement, self.layout.amount, self.layout.group)
        spare = [column.name for column in self._spare_columns() if column.name not in taken]
        return truth_question(self.table, self._lacks_truth_of, spare)

    def require_truth_settled(self) -> None:
        """Raise `truth_question`, if there is one."""
        if question := self.truth_question:
            raise copy(question)

    @cached_property
    def rival_columns(self) -> tuple[str, ...]:
        """Other columns that could each be another model's score for the same two classes, or the same answers."""
        if len(self.layout.classes) > 2 or self.layout.label is None or self.layout.label not in self.table.probe:
            return ()
        if self.layout.accepts:
            right = case_columns.truths(self.table.probe, self.layout, self.layout.label)
            signals = (c for c in self._spare_columns() if column_kinds.is_graded(c) and c.name != self.layout.amount)
            return tuple(column.name for column in signals if signal_column.surer(column, right))
        own = self.table.probe[self.layout.score[-1]]
        return tuple(
            column.name
            for column in self._spare_columns()
            if (
                column_kinds.is_probability(column)
                or (hints.says(column.name, hints.SCORE) and column_kinds.is_graded(column))
            )
            and column.name != self.layout.amount
            and column_kinds.summed_scale([own, column]) is None
        )

    def _spare_columns(self) -> Iterator[Column]:
        layout = self.layout
        taken = {*layout.score, layout.label, layout.answer, layout.count, layout.weight, layout.unit}
        return (column for name, column in self.table.probe.items() if name not in taken)


def _strays(levels: Levels) -> np.ndarray:
    """Mark values that occur once in a column that otherwise repeats. Such a cell may be somebody's private note."""
    once = (levels.totals == 1) & np.array([bool(name) for name in levels.names])
    return once & (once.sum() <= MOST_STRAYS * levels.totals.sum())


def _repeated(levels: Levels) -> tuple[str, ...]:
    strays = {levels.names[place] for place in np.flatnonzero(_strays(levels))}
    return tuple(name for name in levels.seen() if name not in strays)


def _group_names(column: Column) -> tuple[str, ...]:
    levels = column.levels
    found = _repeated(levels) if levels else None
    if found is None or len(found) > MOST_GROUPS:
        raise InputError(f"{quoted(column.name)} has over {MOST_GROUPS} distinct values: too many for groups.")
    if not found:
        raise InputError(f"{quoted(column.name)} is empty, so it gives no groups.")
    return found
