"""A truth that is spread over a column a class, with a 1 in the true class's. It is named as `cat+dog+fox`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..table import Table
from . import names
from .columns import Column, Columns

JOIN = "+"
NEARLY_EVERY = 0.9  # of the rows that have any cell filled in
NONE_SET, SEVERAL_SET = "none set", "several set"  # the truths of rows that do not have exactly one 1


def parts_of(label: str, columns: Sequence[str]) -> list[str] | None:
    """Split a name such as `cat+dog+fox` into the columns that it joins, or return None if it joins none."""
    if JOIN not in label or names.find_name(label, columns):
        return None
    pieces, parts = label.split(JOIN), []
    most_pieces = 1 + max(name.count(JOIN) for name in columns)  # a column may be called HER2+
    while pieces:
        for size in range(min(most_pieces, len(pieces)), 0, -1):
            if part := names.find_name(JOIN.join(pieces[:size]), columns):
                break
        else:
            return None
        parts.append(part)
        pieces = pieces[size:]
    return parts if len(set(parts)) == len(parts) else None


def with_truth_joined(table: Table, label: str | None) -> Table:
    """Return the table with one column of class names in the place of those that `label` joins, if it joins any."""
    if not label or (parts := parts_of(label, table.columns)) is None:
        return table
    return table.merging(parts, lambda columns: joined(label, columns))


def joined(label: str, parts: list[Column]) -> Column:
    """Return each row's class, called after the column that is set. A row of empty cells has no truth."""
    n_rows, n_classes = len(parts[0].cells), len(parts)
    codes, n_set, any_filled = np.zeros(n_rows, int), np.zeros(n_rows, int), np.zeros(n_rows, bool)
    for place, part in enumerate(parts):
        is_set = _is_set(part)
        codes[is_set] = place
        n_set[is_set] += 1
        any_filled |= ~part.gaps
    truths = [*names.own_names([part.name for part in parts]), "", NONE_SET, SEVERAL_SET]
    codes = np.select([~any_filled, n_set == 0, n_set > 1], [n_classes, n_classes + 1, n_classes + 2], codes)
    return Column(label, pa.chunked_array([pa.array(truths).take(codes)]))


def one_hot_truths(columns: Columns, n_classes: int) -> list[Column]:
    """Return each run of `n_classes` yes-or-no columns of which nearly every row sets just one, joined."""
    flags = [column for column in columns.values() if _is_flag(column)]
    if len(flags) < n_classes:
        return []
    is_set, is_filled = np.array(list(map(_is_set, flags))), np.array([~flag.gaps for flag in flags])
    found = []
    for start in range(len(flags) - n_classes + 1):
        run = slice(start, start + n_classes)
        n_with_one = np.count_nonzero(is_set[run].sum(axis=0) == 1)
        if n_with_one >= NEARLY_EVERY * np.count_nonzero(is_filled[run].any(axis=0)):
            found.append(joined(JOIN.join(flag.name for flag in flags[run]), flags[run]))
    return found


def _is_flag(column: Column) -> bool:
    if column.has_fractions or column.levels is None:
        return False
    values = [value for value in column.levels.names if not names.is_missing(value)]
    return bool(values) and all(map(names.digit, values))


def _is_set(column: Column) -> np.ndarray:
    levels = column.classes()
    return np.array([names.digit(value) == "1" for value in levels.names])[levels.codes]
