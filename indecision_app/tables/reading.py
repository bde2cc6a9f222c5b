"""A table read as a `Sample` with a row for each case, and an account of how."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

import indecision_core as ic

from . import accounts, limits
from .errors import Ambiguous, Answers, InputError, quoted
from .guessing import guess_scores, guess_signals, units
from .guessing.guess import guess_layout
from .guessing.renamed_truth import truth_question
from .guessing.scale_watch import ScaleWatch
from .guessing.strays import stray_predictions, stray_truths
from .layout import MOST_GROUPS, UNLABELLED, Choices, Layout
from .notice import Notice
from .scoring import (
    Decide,
    Fault,
    Scored,
    as_written,
    cell_fault,
    class_codes,
    fitted,
    is_amount,
    respelled,
    score_numbers,
    scored,
    thousands_marks,
    with_marks,
)
from .table import Table
from .values import names
from .values.answers import marked
from .values.columns import Column, Columns
from .values.dates import days_of, looks_like_dates
from .values.names import match_names
from .values.numerals import Numbers
from .values.one_hot import with_truth_joined

MOST_OFFERED = 50  # values, for a column to be offered as a grouping
MOST_TRIED, MOST_CELLS_TRIED = 12, 5_000_000  # answers to a question, each of which takes a reading of the file
_GUESS = Choices()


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

    Examples
    --------
    >>> from indecision_app.tables import open_table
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
    _scored: Scored = field(repr=False)
    _sample_of: Callable[[ic.Scores], ic.Sample] = field(repr=False)
    _lacks_truth_of: Layout | None = field(default=None, repr=False)  # the rule's, if its truth column is not here

    @property
    def summary(self) -> str:
        return accounts.summary(self.table, self.layout, self.sample)

    @property
    def numerals_are_text(self) -> bool:
        """Whether classes that look like numbers or truth values are typed as text, as only a typed table can say."""
        if not (self.layout.label and self.table.typed and names.typed_values(self.layout.classes)):
            return False
        return "string" in str(self.table.by_name[self.layout.label].cells.type)

    @property
    def accuracy(self) -> float | None:
        """Of the answers, where the score is a confidence in them; else of the most probable class."""
        sample = self.sample
        if not self.layout.accepts or sample.labels is None:
            return sample.accuracy
        return float(sample.class_totals[1] / (sample.class_totals.sum() + sample.others))

    def decisions(self, decide: Decide) -> np.ndarray:
        """Each row's class index or ABSTAIN, just as `write_decisions` gives them."""
        return self._scored.decisions(decide, self.amounts)[0]

    @property
    def spare_numbers(self) -> tuple[str, ...]:
        """Numeric columns with no role yet: amounts, or other models' scores."""
        return tuple(column.name for column in self._others() if column.is_numeric)

    @cached_property
    def group_columns(self) -> tuple[str, ...]:
        def few(column: Column) -> bool:
            return column.levels is not None and len(column.levels.names) <= MOST_OFFERED

        found = [c.name for c in self._others() if few(c) and few(self.table.by_name[c.name])]
        return tuple(name for name in found if len(self.groups(name)[0]) >= 2)

    @cached_property
    def date_columns(self) -> tuple[str, ...]:
        return tuple(column.name for column in self._others() if looks_like_dates(column))

    def days(self, column: str, order: str | None = None) -> np.ndarray:
        """Each of the sample's rows' day in this column, or NaT. `order` is one of `DATE_FORMS`."""
        return days_of(self.table.by_name[match_names([column], self.table.columns)[0]], order, self.table.line)

    def groups(self, column: str) -> tuple[tuple[str, ...], np.ndarray]:
        """The column's values in sorted order, and the place among them of each of the sample's rows."""
        levels = self.table.by_name[match_names([column], self.table.columns)[0]].classes()
        return tuple(name or "(empty)" for name in levels.names), levels.codes.astype(np.intp)

    def grouped_by(self, column: str | None) -> Reading:
        """The same reading, with each row's value of this column as its group; or with no groups."""
        name = match_names([column], self.table.columns)[0] if column else None
        if name == self.layout.group:
            return self
        if name and name in (self.layout.label, *self.layout.score):
            raise InputError(f"{quoted(name)} is the truth or a score, so it cannot give the groups.")
        layout = replace(self.layout, group=name, groups=_group_names(self.table.by_name[name]) if name else ())
        scores = self._scored.grouped(self.table.by_name, layout)
        return replace(self, layout=layout, sample=self._sample_of(scores.scores), _scored=scores)

    def for_population(self, prevalence: float | None, max_weight: float | None = None) -> Reading:
        """The same reading, standing for a population with this share of positives, or with weights up to this."""
        if prevalence is None and max_weight is None:
            return self
        return replace(self, sample=self.sample.reweighted(prevalence=prevalence, max_weight=max_weight))

    @cached_property
    def unit_question(self) -> Ambiguous | None:
        """What to ask before a promise, if an identifier repeats and nobody has said whether it is the unit."""
        if self.layout.unit or self.layout.independent or self.layout.count:
            return None
        return units.unit_question(
            self.table.by_name[c.name] for c in self._others() if c.name != self.layout.predicted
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
        spare = [column.name for column in self._others() if column.name not in taken]
        return truth_question(self.table, self._lacks_truth_of, spare)

    def require_truth_settled(self) -> None:
        """Raise `truth_question`, if there is one."""
        if question := self.truth_question:
            raise copy(question)

    @cached_property
    def rival_columns(self) -> tuple[str, ...]:
        """Other columns that could each be another model's score for the same two classes, or the same answers."""
        if len(self.layout.classes) > 2 or self.layout.label is None:
            return ()
        if self.layout.accepts:
            right = _truths(self.table.probe, self.layout, self.layout.label)
            signals = (c for c in self._others() if guess_scores.is_graded(c) and c.name != self.layout.amount)
            return tuple(column.name for column in signals if guess_signals.surer(column, right))
        own = self.table.probe[self.layout.score[-1]]
        return tuple(
            column.name
            for column in self._others()
            if (
                guess_scores.is_probability(column)
                or (names.says(column.name, names.SCORE) and guess_scores.is_graded(column))
            )
            and column.name != self.layout.amount
            and guess_scores.summed_scale([own, column]) is None
        )

    def _others(self) -> Iterator[Column]:
        layout = self.layout
        taken = {*layout.score, layout.label, layout.answer, layout.count, layout.weight, layout.unit}
        return (column for name, column in self.table.probe.items() if name not in taken)


def _group_names(column: Column) -> tuple[str, ...]:
    found = tuple(column.levels.seen()) if column.levels else None
    if found is None or len(found) > MOST_GROUPS:
        raise InputError(f"{quoted(column.name)} has over {MOST_GROUPS} distinct values: too many for groups.")
    if not found:
        raise InputError(f"{quoted(column.name)} is empty, so it gives no groups.")
    return found


def read_scores(table: Table, choices: Choices = _GUESS) -> Reading:
    """Read a table's scores and truth. Raises `Ambiguous` rather than pick one of two plausible readings.

    Parameters
    ----------
    table : Table
    choices : Choices, optional
        What is known about the columns. The rest is guessed.

    Returns
    -------
    Reading

    Examples
    --------
    >>> from indecision_app.tables import open_table
    >>> read_scores(open_table(b"y,p\\n0,0.1\\n1,0.9", "scores.csv")).summary
    'read 2 rows; truth is y, positive is 1; score is p, a probability'
    """
    try:
        return _guessed(table, choices)
    except Ambiguous as question:
        question.answers = _working_answers(table, choices, question.answers)
        raise


def _guessed(table: Table, choices: Choices) -> Reading:
    table = with_truth_joined(table, choices.label)
    return read_first(table, *guess_layout(table, choices)).grouped_by(choices.group)


def _working_answers(table: Table, choices: Choices, answers: Answers) -> Answers:
    """Without the answers that lead to a refusal. If all do, they are kept, and the refusal says what to mend."""
    if len(answers) > MOST_TRIED or table.n_cases * len(table.columns) > MOST_CELLS_TRIED:
        return answers

    def works(changed: Choices) -> bool:
        try:
            _guessed(table, changed)
        except InputError as error:
            return isinstance(error, Ambiguous)
        return True

    return {meaning: changes for meaning, changes in answers.items() if works(choices.answered(changes))} or answers


def read_first(table: Table, layout: Layout, notices: list[Notice]) -> Reading:
    """Read the file that a rule will be made on, whose columns are known."""
    columns, numbers, watch = _numbers(table, layout, stored=False)
    layout = replace(fitted(as_written(layout, columns, numbers), numbers), quantiles=watch.quantiles())
    scores = scored(columns, layout, numbers)
    for fault in scores.faults:
        if fault.off_scale and np.count_nonzero(fault.rows) > table.n_cases / 2:
            row = int(fault.rows.argmax())
            raise InputError(f"Most scores do not fit their scale. On line {table.line(row):,}, {fault.reason(row)}.")
    return _read(table, columns, layout, scores, notices)


def read_as(table: Table, layout: Layout, choices: Choices = _GUESS) -> Reading:
    """Read a later file as a rule's own was read. Raises `Ambiguous` if it has another scale or other classes.

    Parameters
    ----------
    table : Table
    layout : Layout
        The rule's. Nothing is guessed.
    choices : Choices, optional
        How this file differs from the rule's own (see `Layout.given`).

    Returns
    -------
    Reading

    Examples
    --------
    >>> from indecision_app.tables import open_table
    >>> later = open_table(b"p\\n10\\n90", "later.csv")
    >>> read_as(later, Layout(("no", "yes"), ("p",)), Choices(scale="percent")).sample.scores.tolist()
    [0.1, 0.9]
    """
    table = with_truth_joined(table, choices.label or layout.label)
    named = [choices.label, choices.correct, choices.predicted, choices.count, choices.weight, choices.unit]
    match_names(filter(None, named), table.columns)
    told = layout.given(choices)
    found = respelled(told, table.by_name)
    limits.check(table.n_cases * len(found.score), limits.MAX_SCORES, "scores")
    columns, numbers, watch = _numbers(table, found, stored=True)
    watch.check()
    found = as_written(found, columns, numbers)
    if found.predicted:
        stray_predictions(table.seen(found.predicted), found, stored=True)
    if found.label and not found.answer:
        stray_truths(table.seen(found.label), found, stored=True)
    without = {"count": "each row is one case", "weight": "every row counts the same", "unit": "each row stands alone"}
    notices = [
        Notice(f"There is no column {quoted(getattr(told, role))}: {effect}.")
        for role, effect in without.items()
        if getattr(told, role) and not getattr(found, role)
    ]
    reading = _read(table, columns, found, scored(columns, found, numbers), notices)
    said_none = told.accepts and choices.correct == ""
    if told.label and not found.label and not said_none:
        return replace(reading, _lacks_truth_of=told)
    return reading


def _numbers(table: Table, layout: Layout, *, stored: bool) -> tuple[Columns, Numbers, ScaleWatch]:
    marks = thousands_marks(layout, table.convention, lambda name: table.by_name[name].parts(), stored=stored)
    columns, watch = with_marks(table.by_name, marks), ScaleWatch(layout)
    numbers = score_numbers(columns, layout)
    watch.add(numbers)
    return columns, numbers, watch


def _read(table: Table, columns: Columns, layout: Layout, scores: Scored, notices: list[Notice]) -> Reading:
    truths = _truths(columns, layout, layout.label) if layout.label else None
    if truths is not None and table.unreadable:
        truths = np.where(table.readable, truths, UNLABELLED)
    if truths is not None and (truths == UNLABELLED).all():
        # A truth column that nobody has filled in yet. For answers, it is still what says how to read the file.
        layout, truths = layout if layout.accepts else replace(layout, label=None), None
    faults = [Fault(~table.readable, table.unreadable.__getitem__), *scores.faults]
    if scores.unscored.all():
        reason = next(fault.reason(0) for fault in faults if fault.rows[0])
        raise InputError(f"No row can be used. On line {table.line(0):,}, {reason}.")
    counts = _counts(table, columns[layout.count]) if layout.count else None
    amounts = _amounts(table, columns[layout.amount], scores.unscored) if layout.amount else None
    labels, others = truths, None
    if truths is not None and truths.min() < 0:
        labels, others = np.ma.masked_array(truths.clip(0), truths == UNLABELLED), truths < UNLABELLED
    design: dict[str, Any] = {"units": units.unit_codes(columns[layout.unit])} if layout.unit else {}
    design |= {"weights": _weights(table, columns[layout.weight], truths)} if layout.weight else {}

    def sample_of(scores: ic.Scores) -> ic.Sample:
        return ic.Sample(scores, labels, counts=counts, others=others, **design)

    try:
        sample = sample_of(scores.scores)
    except ValueError as error:
        raise InputError(f"The file cannot be used: {error}") from error
    listing = accounts.Listing.of(table, layout, faults, truths)
    notices = [*map(Notice, table.notices), *notices, *map(Notice, accounts.notices(sample, layout)), *listing.notices]
    return Reading(
        table,
        layout,
        sample,
        amounts,
        notices=tuple(map(str, notices)),
        public_notices=tuple(notice.text for notice in notices),
        skipped_count=listing.count,
        skipped=listing.first,
        _scored=scores,
        _sample_of=sample_of,
    )


def _truths(columns: Columns, layout: Layout, label: str) -> np.ndarray:
    if layout.answer:
        return marked(columns[layout.answer], columns[label], layout.ignore)
    return class_codes(columns[label], layout)


def _weights(table: Table, column: Column, truths: np.ndarray | None) -> np.ndarray:
    known = is_amount(column.exact_numbers)
    if not known.all():
        excused = column.gaps & (truths is None or truths == UNLABELLED)
        _refuse(
            table, cell_fault(~known & ~excused, column, "not a weight"), "Every weight must be a number, 0 or more."
        )
    return np.where(known, column.numbers, 0)


def _counts(table: Table, column: Column) -> np.ndarray:
    counts = np.where(table.readable, column.exact_numbers, 1)
    whole = (counts >= 0) & (counts == np.floor(counts)) & (counts < 2**53)
    _refuse(table, cell_fault(~whole, column, "not a count"), "Every count must be a whole number, 0 or more.")
    return counts.astype(np.int64)


def _amounts(table: Table, column: Column, unscored: np.ndarray) -> np.ndarray:
    """A row that goes to review anyway needs no amount. Guessing one for any other would bias every cost."""
    known = is_amount(column.exact_numbers)
    _refuse(table, cell_fault(~known & ~unscored, column, "not an amount"), "Every amount must be a number, 0 or more.")
    return np.where(known, column.numbers, 0)


def _refuse(table: Table, fault: Fault, rule: str) -> None:
    if fault.rows.any():
        row = int(fault.rows.argmax())
        raise InputError(f"On line {table.line(row):,}, {fault.reason(row)}. {rule}")
