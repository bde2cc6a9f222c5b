"""What kind of numbers a column holds, whatever its role turns out to be."""

import numpy as np

from ..values import hints
from ..values.columns import Column
from ..values.scales import MOSTLY, RANGES, share_adding_up


def has_a_word_for_score(column: Column) -> bool:
    return hints.says(column.name, hints.SCORE)


def is_index(column: Column) -> bool:
    """Tell whether a column holds row numbers or identifiers."""
    if column.has_fractions or has_a_word_for_score(column):
        return False
    counts_up = len(column.finite) > 3 and bool((np.diff(np.sort(column.finite)) == 1).all())
    return counts_up or hints.says(column.name, hints.INDEX)


def is_probability(column: Column) -> bool:
    return column.has_fractions and column.share_within("probability") >= MOSTLY


def is_graded(column: Column) -> bool:
    """Tell whether a column holds numbers that say more than yes or no."""
    return column.is_numeric and (column.has_fractions or len(np.unique(column.finite)) > 2)


def summed_scale(columns: list[Column]) -> str | None:
    """Find the scale on which the columns add up to one in most rows, if there is one."""
    for scale in RANGES:
        if not all(column.share_within(scale) >= MOSTLY for column in columns):
            continue
        # A couple of hundred features between 0 and 1 add up to about 100 too.
        if scale == "percent" and all(column.share_within("probability") == 1 for column in columns):
            continue
        if share_adding_up(np.column_stack([column.numbers for column in columns]), scale) >= MOSTLY:
            return scale
    return None
