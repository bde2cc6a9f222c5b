"""Which scale the scores of a first file are on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indecision_core.scores import SCALES

from ..errors import Ambiguous, listed, quoted
from ..notice import Notice
from ..table import Table
from ..values import hints
from ..values.columns import Column, Columns
from ..values.scales import CONVERTIBLE, outside
from .column_kinds import has_a_word_for_score, summed_scale

NEARLY_ALL = 0.95  # of a column's values; the rest may be codes for no score


def may_hold_thousands(name: str) -> bool:
    return not hints.says(name, hints.PROBABILITY | hints.CONFIDENCE | hints.PERCENT | hints.LOGIT | hints.LOG)


def find_scale(table: Table, columns: Columns, score: list[str], notices: list[Notice]) -> str:
    """Choose the scale from the columns' names and values, or ask for it."""
    if all(hints.says(name, hints.LOGIT) for name in score):
        return "logit"
    if all(hints.means_log(name) and table.probe[name].share_within("log") >= NEARLY_ALL for name in score):
        return "log"
    if len(score) == 1:
        return _single_scale(table, columns[score[0]], notices)
    if scale := summed_scale([table.probe[name] for name in score]):
        return scale
    question = f"The columns {listed(score, 4)} do not add up to 1 or 100 in each row. What do they hold?"
    raise Ambiguous(question, "scale", CONVERTIBLE)


def _single_scale(table: Table, column: Column, notices: list[Notice]) -> str:
    """Judge one column on every row, so that late rows cannot change the meaning of the rest unseen."""
    score = _LoneScore(column, column.finite.min(), column.finite.max())
    if not outside(np.array([score.least, score.most]), "probability").any():
        return "probability"
    if score.is_named_percent():
        return "percent"
    row = int(np.argmax(outside(column.numbers, "probability")))
    cell, line = quoted(column.text(row)), f"line {table.line(row):,}"
    found, example = f"{quoted(column.name)} has values outside 0 to 1", f"The first is on {line}: {cell}."
    if score.is_probability_with_slips():
        notices.append(Notice(f"{found}. It is read as a probability, and those rows have no score.", example))
        return "probability"
    if score.spans_percentages():
        notices.append(Notice(f"{quoted(column.name)} runs from 0 to 100 and is read as a percentage."))
        return "percent"
    if score.may_stand_for_a_probability(table.probe[column.name]):
        raise Ambiguous(f"{found}, such as {cell} on {line}. What does it hold?", "scale", SCALES)
    hint = " If these are log-odds, set the scale to logit." if score.least < 0 else ""
    notices.append(Notice(f"{found}, so it is read as a measurement, not as a probability.{hint}", example))
    return "measurement"


@dataclass(frozen=True)
class _LoneScore:
    """A single score column, and the tests of what it holds if some of its values are outside 0 to 1."""

    column: Column
    least: float
    most: float

    @cached_property
    def share_inside(self) -> float:
        return self.column.share_within("probability")

    @cached_property
    def fits_percent(self) -> bool:
        return self.column.share_within("percent") >= NEARLY_ALL

    @property
    def named_as_chance(self) -> bool:
        return hints.says(self.column.name, hints.PROBABILITY | hints.CONFIDENCE | hints.PERCENT)

    @property
    def named_as_score(self) -> bool:
        """A column with no heading counts as one."""
        return has_a_word_for_score(self.column) or self.column.name.startswith("column ")

    def is_named_percent(self) -> bool:
        return hints.says(self.column.name, hints.PERCENT) and self.fits_percent and self.share_inside < NEARLY_ALL

    def is_probability_with_slips(self) -> bool:
        n_outside = len(self.column.finite) * (1 - self.share_inside)
        few_outside = self.share_inside >= NEARLY_ALL and (n_outside < 3 or self.share_inside >= 0.99)
        return self.named_as_chance and few_outside

    def spans_percentages(self) -> bool:
        if self.share_inside >= 0.5:
            return False
        if self.named_as_chance and self.most > 10 and self.fits_percent:
            return True
        return self.named_as_score and 0 <= self.least <= 50 < self.most <= 100

    def may_stand_for_a_probability(self, probe: Column) -> bool:
        if self.named_as_chance:
            return True
        may_be_logs = not outside(np.asarray(self.most), "log")
        mostly_inside = self.share_inside >= (0.5 if probe.has_fractions else NEARLY_ALL)
        return self.named_as_score and (may_be_logs or mostly_inside)
