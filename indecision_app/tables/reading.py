"""Reading a table as a `Sample`: a first file by guessing its layout, and a later one by the layout of a rule."""

from dataclasses import replace

import numpy as np

import indecision_core as ic

from . import accounts, case_columns, limits, listing
from .choices import Choices
from .errors import Ambiguous, Answers, InputError, quoted
from .guessing import units
from .guessing.guess import guess_layout
from .guessing.scale_watch import ScaleWatch
from .guessing.strays import stray_predictions, stray_truths
from .layout import UNLABELLED, Layout
from .notice import Notice
from .result import Reading
from .scoring import (
    Fault,
    Scored,
    as_written,
    score_numbers,
    scored,
    thousands_marks,
    with_file_spelling,
    with_marks,
    with_observed_scores,
)
from .sheets import refuse_sheet
from .table import Table
from .values.columns import Columns
from .values.names import match_names
from .values.numerals import Numbers
from .values.one_hot import with_truth_joined

MOST_TRIED, MOST_CELLS_TRIED = 12, 5_000_000  # answers to a question, each of which takes a reading of the file
_GUESS = Choices()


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
    refuse_sheet(table)
    try:
        return _guessed(table, choices)
    except Ambiguous as question:
        question.answers = _working_answers(table, choices, question.answers)
        raise


def _guessed(table: Table, choices: Choices) -> Reading:
    table = with_truth_joined(table, choices.label)
    return read_first(table, *guess_layout(table, choices)).grouped_by(choices.group)


def _working_answers(table: Table, choices: Choices, answers: Answers) -> Answers:
    """Drop the answers that lead to a refusal. If all do, they are kept, and the refusal says what to mend."""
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
    layout = replace(with_observed_scores(as_written(layout, columns, numbers), numbers), quantiles=watch.quantiles())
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
    refuse_sheet(table)
    table = with_truth_joined(table, choices.label or layout.label)
    named = [choices.label, choices.correct, choices.predicted, choices.count, choices.weight, choices.unit]
    match_names(filter(None, named), table.columns)
    told = layout.given(choices)
    found = with_file_spelling(told, table.by_name)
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
    """Join the scores with the truth and the other columns, and account for every row."""
    truths = _known_truths(table, columns, layout)
    if truths is None and not layout.accepts:  # for answers, even an empty column says how to read the file
        layout = replace(layout, label=None)
    faults = [Fault(~table.readable, table.unreadable.__getitem__), *scores.faults]
    if scores.unscored.all():
        reason = next(fault.reason(0) for fault in faults if fault.rows[0])
        raise InputError(f"No row can be used. On line {table.line(0):,}, {reason}.")

    counts = case_columns.counts(table, columns[layout.count]) if layout.count else None
    amounts = case_columns.amounts(table, columns[layout.amount], scores.unscored) if layout.amount else None
    unit_codes = units.unit_codes(columns[layout.unit]) if layout.unit else None
    weights = case_columns.weights(table, columns[layout.weight], truths) if layout.weight else None
    labels, others = _labels_and_others(truths)

    def sample_of(scores: ic.Scores) -> ic.Sample:
        return ic.Sample(scores, labels, counts=counts, others=others, units=unit_codes, weights=weights)

    try:
        sample = sample_of(scores.scores)
    except ValueError as error:
        raise InputError(f"The file cannot be used: {error}") from error

    problems = listing.problems(table, layout, faults, truths)
    problem_rows = listing.Listing.of(table, problems)
    skipped = listing.Listing.of(table, [*problems, *listing.unlabelled(table, layout, truths)])
    notices = [
        *map(Notice, table.notices),
        *notices,
        *map(Notice, accounts.notices(sample, layout)),
        *listing.notices(table, problems),
    ]
    return Reading(
        table,
        layout,
        sample,
        amounts,
        notices=tuple(map(str, notices)),
        public_notices=tuple(notice.text for notice in notices),
        skipped_count=skipped.count,
        skipped=skipped.first,
        problem_count=problem_rows.count,
        problem_rows=problem_rows.first,
        _scored=scores,
        _sample_of=sample_of,
    )


def with_truths(pool: Reading, layout: Layout, truths: np.ndarray, labelling: ic.Labelling) -> Reading:
    """Give the pool's rows these truths in place of any of their own."""
    labels, others = _labels_and_others(truths)
    rows = pool.sample.rows

    def sample_of(scores: ic.Scores) -> ic.Sample:
        weights, units = rows.sampling_weights, rows.units
        return ic.Sample(scores, labels, others=others, units=units, weights=weights, labelling=labelling)

    sample, outdated = sample_of(rows.scored), set(accounts.notices(pool.sample, pool.layout))
    notices, public = (
        (*(notice for notice in own if notice not in outdated), *accounts.notices(sample, layout))
        for own in (pool.notices, pool.public_notices)
    )
    return replace(pool, layout=layout, sample=sample, notices=notices, public_notices=public, _sample_of=sample_of)


def _known_truths(table: Table, columns: Columns, layout: Layout) -> np.ndarray | None:
    """Read each row's truth. The result is None if there is no truth column, or nobody has filled it in yet."""
    if not layout.label:
        return None
    truths = case_columns.truths(columns, layout, layout.label)
    if table.unreadable:
        truths = np.where(table.readable, truths, UNLABELLED)
    return None if (truths == UNLABELLED).all() else truths


def _labels_and_others(truths: np.ndarray | None) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Put the truths as `Sample` takes them: labels that are masked where unknown, and a mask of those of no class."""
    if truths is None or truths.min() >= 0:
        return truths, None
    return np.ma.masked_array(truths.clip(0), truths == UNLABELLED), truths < UNLABELLED
