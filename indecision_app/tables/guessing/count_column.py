"""Whether a column says how many cases each row stands for."""

import numpy as np

from ..errors import Ambiguous, quoted
from ..notice import Notice
from ..values import hints, names
from ..values.columns import Column, Columns
from .relations import ENOUGH_ROWS


def find_count(free: Columns, keys: list[Column], notices: list[Notice]) -> str | None:
    """Take a column that is named as a count if the file looks grouped by `keys`. Other files have features with such
    names.
    """
    found = [name for name, column in free.items() if _may_be_count(column)]
    if not found:
        return None
    others = [column for name, column in free.items() if name not in found and not column.name.startswith("column ")]
    is_row_number = names.key(found[0]) == "n" and bool((np.diff(free[found[0]].finite) == 1).all())
    if len(found) == 1 and not others and not is_row_number and _looks_grouped(keys, free[found[0]]):
        return found[0]
    if all(map(_may_be_grouping, others)):
        raise Ambiguous("Which column, if any, says how many cases each row stands for?", "count", found)
    notices.append(Notice(f"Each row is read as one case. If {quoted(found[0])} counts cases, choose it as the count."))
    return None


def _may_be_count(column: Column) -> bool:
    return hints.means_count(column.name) and any(
        _is_whole(column.with_thousands_mark(mark)) for mark in ("", ",", ".")
    )


def _may_be_grouping(column: Column) -> bool:
    return column.levels is not None and len(column.levels.names) <= 50 and not column.has_fractions


def _is_whole(column: Column) -> bool:
    return column.is_numeric and not column.has_fractions


def _looks_grouped(keys: list[Column], count: Column) -> bool:
    """Tell whether no row repeats another, although the scores are coarse enough that ungrouped rows would."""
    rows = np.column_stack([c.numbers if c.has_fractions or not c.levels else c.levels.codes for c in keys])
    rows, scores = rows[np.isfinite(rows).all(axis=1)], np.unique(keys[0].finite)
    if len(np.unique(rows, axis=0)) < len(rows):
        return False
    if len(rows) < ENOUGH_ROWS or len(scores) < 2 or (count.finite == 1).mean() >= 0.9:
        return True
    repeats_by_chance = len(scores) ** 2 / 2 * np.diff(scores).min() / np.ptp(scores)
    return bool(len(scores) < 0.9 * len(rows) or repeats_by_chance >= 5)
