"""Reading the columns beside the scores: the truth, weights, counts and amounts."""

import numpy as np

from .errors import InputError
from .layout import UNLABELLED, Layout
from .scoring import (
    Fault,
    cell_fault,
    class_codes,
    is_amount,
)
from .table import Table
from .values.answers import mark_answers
from .values.columns import Column, Columns


def truths(columns: Columns, layout: Layout, label: str) -> np.ndarray:
    """Give each row's class index, or a negative code (see `Layout.places`). An answer is 1 if right and 0 if wrong."""
    if layout.answer:
        return mark_answers(columns[layout.answer], columns[label], layout.ignore)
    return class_codes(columns[label], layout)


def weights(table: Table, column: Column, truths: np.ndarray | None) -> np.ndarray:
    """Read the sampling weights. Only a row with no label may lack one, and it then weighs 0."""
    known = is_amount(column.exact_numbers)
    if not known.all():
        excused = column.gaps & (truths is None or truths == UNLABELLED)
        _refuse(
            table, cell_fault(~known & ~excused, column, "not a weight"), "Every weight must be a number, 0 or more."
        )
    return np.where(known, column.numbers, 0)


def counts(table: Table, column: Column) -> np.ndarray:
    """Read how many cases each row stands for."""
    counts = np.where(table.readable, column.exact_numbers, 1)
    whole = (counts >= 0) & (counts == np.floor(counts)) & (counts < 2**53)
    _refuse(table, cell_fault(~whole, column, "not a count"), "Every count must be a whole number, 0 or more.")
    return counts.astype(np.int64)


def amounts(table: Table, column: Column, unscored: np.ndarray) -> np.ndarray:
    """Read each row's cost of a miss.

    A row that goes to review anyway needs none. Guessing one for any other row would bias every cost.
    """
    known = is_amount(column.exact_numbers)
    _refuse(table, cell_fault(~known & ~unscored, column, "not an amount"), "Every amount must be a number, 0 or more.")
    return np.where(known, column.numbers, 0)


def _refuse(table: Table, fault: Fault, rule: str) -> None:
    if fault.rows.any():
        row = int(fault.rows.argmax())
        raise InputError(f"On line {table.line(row):,}, {fault.reason(row)}. {rule}")
