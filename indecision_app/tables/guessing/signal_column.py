"""Which column tells how sure an answer is, on what scale, and which way."""

import numpy as np

from ..choices import DIRECTIONS
from ..errors import Ambiguous, quoted
from ..notice import Notice
from ..table import Table
from ..values import hints
from ..values.columns import Column, Columns
from . import column_kinds, score_columns, score_scale


def find_signal(free: Columns, notices: list[Notice]) -> list[str]:
    hinted = [c for c in free.values() if hints.surer_direction(c.name) and column_kinds.is_graded(c)]
    likely = [c for c in hinted if hints.says(c.name, hints.SCORE) and column_kinds.is_probability(c)] or hinted
    if not likely:
        return score_columns.find_scores(free, None, notices)
    if not any(hints.is_signal(column.name) for column in likely):
        likely = _with_rivals(likely, free)
    if len(likely) > 1:
        raise Ambiguous("Which column is the score?", "score", [column.name for column in likely])
    return [likely[0].name]


def _with_rivals(likely: list[Column], free: Columns) -> list[Column]:
    """Add the other columns of the same kind, since part of a name, as in `max_tokens`, rules none of them out."""
    all_chances = all(map(column_kinds.is_probability, likely))
    same_kind = column_kinds.is_probability if all_chances else column_kinds.is_graded
    rivals = [column for column in free.values() if same_kind(column) and not column_kinds.is_index(column)]
    return list(dict.fromkeys([*likely, *rivals]))


def surer(signal: Column, right: np.ndarray) -> str | None:
    """Say which values are surer, by the column's name. Failing that, numbers from 0 to 1 may show it by rising with
    `right`.
    """
    if (named := hints.surer_direction(signal.name)) or not column_kinds.is_probability(signal):
        return named
    wrong, sound = (signal.numbers[(right == k) & np.isfinite(signal.numbers)] for k in (0, 1))
    return "higher" if not (len(wrong) and len(sound)) or np.median(sound) >= np.median(wrong) else None


def find_direction(signal: Column, right: np.ndarray) -> str:
    if direction := surer(signal, right):
        return direction
    raise Ambiguous(f"Which values of {quoted(signal.name)} mean a surer answer?", "direction", DIRECTIONS)


def find_scale(table: Table, name: str, direction: str, notices: list[Notice]) -> str:
    """Choose a signal's scale. An entropy is no probability, even between 0 and 1, but the chance of an error is."""
    chance = hints.says(name, hints.PROBABILITY) and not hints.says(name, hints.NEGATED)
    if (direction == "lower" or hints.says(name, hints.DOUBT)) and not chance:
        return "measurement"
    return score_scale.find_scale(table, table.by_name, [name], notices)
