"""Whether an answer in free text is the right one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..layout import UNLABELLED
from .columns import Column

_NO_ANSWER = ("", "na", "n/a", "nan", "null", "<na>", "#n/a", "\\n")  # "none" and "-" may well be answers
LEAST_RIGHT = 0.02  # two columns that agree less often are not about the same thing


def sometimes_agree(answer: Column, right: Column) -> bool:
    return bool(np.count_nonzero(mark_answers(answer, right) == 1) > LEAST_RIGHT * np.count_nonzero(~right.gaps))


def mark_answers(answer: Column, right: Column, ignore: tuple[str, ...] = ()) -> np.ndarray:
    """Mark each answer 1 if it is the same text or number as the right one, and 0 if not.

    A row whose right answer is unknown is marked UNLABELLED.
    """
    given, wanted = _as_compared(answer), _as_compared(right)
    x, y = (column.with_thousands_mark(",").exact_numbers for column in (answer, right))
    same = pc.equal(given, wanted).to_numpy() | ((x == y) & (np.abs(y) < 2**53))  # longer numbers lose digits
    unknown = pc.is_in(wanted, pa.array([*_NO_ANSWER, *(value.strip().lower() for value in ignore)]))
    return np.where(unknown.to_numpy(), UNLABELLED, same).astype(np.int8)


def _as_compared(column: Column) -> pa.ChunkedArray:
    """Remove the differences that a reader does not see: case, the kind of space, and how an accent is encoded."""
    text = pc.utf8_normalize(pc.utf8_lower(column.trimmed()), "NFD")
    return pc.replace_substring_regex(text, r"[\s\p{Zs}]+", " ")
