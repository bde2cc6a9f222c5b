"""Rows that belong together, as a patient's visits do."""

from collections.abc import Iterable

import numpy as np

from ..errors import Ambiguous, Answers, listed, quoted
from ..values import hints
from ..values.columns import Column

STRAY_REPEATS = 2
FEWEST_NAMED, FEWEST_OTHER = 5, 50  # values; with fewer, `customer` is a kind of customer, and `shop_id` a grouping


def unit_codes(column: Column) -> np.ndarray:
    """Return a number for each row's unit. A row that names none is a unit of its own."""
    values, places = column.distinct
    codes, gaps = places.astype(np.int64), column.gaps
    codes[gaps] = len(values) + np.arange(np.count_nonzero(gaps))
    return codes


def unit_question(columns: Iterable[Column]) -> Ambiguous | None:
    found = [column.name for column in columns if _is_repeated_identifier(column)]
    if not found:
        return None
    answers: Answers = {f"rows with the same {quoted(name)} belong together": {"unit": name} for name in found}
    answers["the rows are independent"] = {"unit": ""}
    asked = (
        f"Values repeat in {listed(found)}. A promise needs independent cases, which the rows of one patient or "
        "customer are not. Do such rows belong together?"
    )
    return Ambiguous(asked, "unit", found, answers)


def _is_repeated_identifier(column: Column) -> bool:
    named = hints.means_unit(column.name)
    if not (named or hints.means_identifier(column.name)):
        return False
    filled = column.distinct[1][~column.gaps]
    n_values = np.count_nonzero(np.bincount(filled))
    many = n_values >= min(FEWEST_NAMED if named else FEWEST_OTHER, len(filled) / 5)
    return bool(many and len(filled) - n_values > STRAY_REPEATS)
