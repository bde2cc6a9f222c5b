"""Which column tells how sure an answer is, on what scale, and which way."""

import numpy as np

from ..errors import Ambiguous, quoted
from ..layout import DIRECTIONS
from ..notice import Notice
from ..table import Table
from ..values import names
from ..values.columns import Column, Columns
from . import guess_scores


def find_signal(free: Columns, notices: list[Notice]) -> list[str]:
    hinted = [c for c in free.values() if names.surer(c.name) and guess_scores.is_graded(c)]
    likely = [c for c in hinted if names.says(c.name, names.SCORE) and guess_scores.is_probability(c)] or hinted
    if not likely:
        return guess_scores.find_scores(free, None, notices)
    if not any(names.is_signal(column.name) for column in likely):
        # Part of a name, as in `max_tokens`, puts no other column of the same kind out.
        all_chances = all(map(guess_scores.is_probability, likely))
        same_kind = guess_scores.is_probability if all_chances else guess_scores.is_graded
        rivals = [column for column in free.values() if same_kind(column) and not guess_scores.is_index(column)]
        likely = list(dict.fromkeys([*likely, *rivals]))
    if len(likely) > 1:
        raise Ambiguous("Which column is the score?", "score", [column.name for column in likely])
    return [likely[0].name]


def surer(signal: Column, right: np.ndarray) -> str | None:
    """The direction that the name gives. With none, numbers from 0 to 1 may show that they rise as a chance does."""
    if (named := names.surer(signal.name)) or not guess_scores.is_probability(signal):
        return named
    wrong, sound = (signal.numbers[(right == k) & np.isfinite(signal.numbers)] for k in (0, 1))
    return "higher" if not (len(wrong) and len(sound)) or np.median(sound) >= np.median(wrong) else None


def find_direction(signal: Column, right: np.ndarray) -> str:
    if direction := surer(signal, right):
        return direction
    raise Ambiguous(f"Which values of {quoted(signal.name)} mean a surer answer?", "direction", DIRECTIONS)


def find_scale(table: Table, name: str, direction: str, notices: list[Notice]) -> str:
    """An entropy is no probability, even between 0 and 1; the chance of an error is."""
    chance = names.says(name, names.PROBABILITY) and not names.says(name, names.NEGATED)
    if (direction == "lower" or names.says(name, names.DOUBT)) and not chance:
        return "measurement"
    return guess_scores.find_scale(table, table.by_name, [name], notices)
