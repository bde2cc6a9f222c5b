"""Which column is what: scores and their scale, predicted class, truth and counts."""

from dataclasses import replace

import numpy as np

from indecision_core.scores import SCALES

from .. import limits
from ..choices import Choices
from ..errors import Ambiguous, InputError, quoted
from ..layout import Layout
from ..notice import Notice
from ..scoring import with_marks
from ..table import Table
from ..values import hints
from ..values.columns import Column, Columns
from ..values.names import match_names
from ..values.scales import converted, outside
from . import (
    class_columns,
    class_names,
    count_column,
    predicted_column,
    relations,
    score_columns,
    score_scale,
    seen_values,
    truth_column,
)


def checked_choices(choices: Choices, table: Table) -> Choices:
    """Spell the chosen columns as the file does, and refuse choices that contradict each other."""

    def column(name: str | None) -> str | None:
        return name and match_names([name], table.columns)[0]

    choices = replace(
        choices,
        score=tuple(match_names(choices.score, table.columns)) if choices.score else None,
        label=column(choices.label),
        predicted=column(choices.predicted),
        count=column(choices.count),
        amount=column(choices.amount),
        correct=column(choices.correct),
        weight=column(choices.weight),
        unit=column(choices.unit),
    )
    Layout(("0", "1"), ("score",), choices.scale or "probability", decimal=choices.decimal)  # refuses unknown words
    truths = {choices.label, choices.correct}
    jobs = (*(choices.score or ()), *truths, choices.predicted, choices.count, choices.weight, choices.unit)
    used = list(filter(None, jobs))
    for name in used:
        if used.count(name) > 1:
            raise InputError(f"The column {quoted(name)} is chosen twice; each column has one job.")
    return choices


def free_columns(table: Table, choices: Choices) -> dict[str, Column]:
    """Return the probe's columns that the user gave no job, but for that of a score."""
    taken = (choices.label, choices.predicted, choices.count, choices.amount, choices.weight, choices.unit)
    return {name: column for name, column in table.probe.items() if name not in taken}


def require_numbers(table: Table, name: str) -> None:
    if not len(table.probe[name].finite) and not len(table.by_name[name].finite):
        example = f"line {table.line(0):,} has {quoted(table.probe[name].text(0))}"
        raise InputError(f"The score column {quoted(name)} has no numbers: {example}.")


class Roles:
    """Find the scores, their scale, the predicted class, the truth and the count, in that order.

    Each step takes its column out of `free`, the columns that have no job yet.
    """

    def __init__(self, table: Table, choices: Choices) -> None:
        self.table, self.choices = table, choices
        self.columns: Columns = table.by_name
        self.probe: Columns = table.probe
        self.notices: list[Notice] = []
        self.free = free_columns(table, choices)
        self.given_label = self.probe[choices.label] if choices.label else None
        self.told = self._told()
        self.score = self._score()
        self.scale = self._scale()
        self.predicted = self._take(self._predicted() if choices.predicted is None else choices.predicted)
        self.label = self._take(self._label() if choices.label is None else choices.label)
        if choices.label and len(self.score) > 2:
            truth_column.check_not_one_of_a_set(choices.label, self.probe, self._model())
        if self.label and choices.predicted is None and self.predicted is None and self._may_be_confidence():
            label = self.probe[self.label]
            predicted_column.check_no_prediction(self.free, self.score[0], self._probabilities(), label, self.told)
        if self._is_too_low_for_a_probability():
            self.scale = "measurement"
        keys = [self.columns[name] for name in (*self.score, self.predicted, self.label) if name]
        count = count_column.find_count(self.free, keys, self.notices) if choices.count is None else choices.count
        self.count = count or None

    def _told(self) -> seen_values.Told:
        choices = self.choices
        known = (name for c in self.probe.values() if c.levels for name in c.levels.names) if choices.read_as else ()
        dropped = (*(choices.ignore or ()), *(choices.other or ()))
        return seen_values.Told(dropped, choices.pairs(known), choices.positive)

    def _take(self, name: str | None) -> str | None:
        self.free.pop(name or "", None)
        return name or None

    def _score(self) -> list[str]:
        score = list(self.choices.score or score_columns.find_scores(self.free, self.given_label, self.notices))
        alone = self.choices.scale == "measurement" or self.choices.predicted or self.choices.positive
        if self.choices.score and len(score) == 1 and not alone:
            sets = class_columns.class_sets(self.free, self.given_label)  # one column may stand for its set
            score = next((members for members in sets if score[0] in members and self._one_a_class(members)), score)
        limits.check(len(score), limits.MAX_CLASSES, "score columns")
        limits.check(len(score) * self.table.n_cases, limits.MAX_SCORES, "scores")
        for name in score:
            self._take(name)
            require_numbers(self.table, name)
        if not len(self.probe[score[0]].finite):  # scores so sparse that the probe missed them all
            self.probe = self.table.by_name
            self.free = {name: self.probe[name] for name in self.free}
            self.given_label = self.given_label and self.probe[self.given_label.name]
        return score

    def _one_a_class(self, members: list[str]) -> bool:
        """Tell whether the set has three or more columns, and the truth is not just that of one of them."""
        levels = self.given_label and self.columns[self.given_label.name].levels
        seen = self.told.plain(self.told.applied(levels.seen())) if levels else {}
        return len(members) > 2 and (len(seen) != 2 or bool(class_names.named_classes(members, seen)))

    def _scale(self) -> str:
        name, scale = self.score[0], self.choices.scale
        if len(self.score) == 1 and (scale == "measurement" or (not scale and score_scale.may_hold_thousands(name))):
            marks = {name: self.table.convention.thousands(name, self.columns[name].parts(), self.choices.decimal)}
            self.columns, self.probe = with_marks(self.columns, marks), with_marks(self.probe, marks)
        if scale:
            return scale
        scale = score_scale.find_scale(self.table, self.columns, self.score, self.notices)
        predicts = self.choices.predicted or any(hints.says(other, hints.PREDICTION) for other in self.free)
        if scale == "measurement" and predicts and self.columns[name].share_within("log") == 1:
            raise Ambiguous(
                f"{quoted(name)} is never above 0, like a log-probability. What does it hold?", "scale", SCALES
            )
        return scale

    def _is_too_low_for_a_probability(self) -> bool:
        """Tell whether a score from 0 to 1 is really a measurement, and give a notice if so.

        A marker such as troponin may stay under 1 too, but its mean is then far from the share of positives.
        """
        name, levels = self.score[0], self.label and self.probe[self.label].levels
        guessed = not self.choices.scale and self.scale == "probability" and len(self.score) == 1 and not self.predicted
        if not guessed or hints.may_be_chance(name) or not levels or len(seen := self.told.plain(levels.seen())) != 2:
            return False
        cases, mean = sum(seen.values()), self.probe[name].finite.mean()
        rarer = min(seen.values()) / cases
        if mean >= rarer / 2 - np.sqrt(rarer / cases):
            return False
        self.notices.append(
            Notice(f"{quoted(name)} is far too low to be a probability here, so it is read as a measurement.")
        )
        return True

    def _probabilities(self) -> np.ndarray:
        x = self.probe[self.score[0]].parse(self.scale).values
        return converted(x, self.scale)

    def _may_be_confidence(self) -> bool:
        if len(self.score) > 1 or self.scale in ("logit", "measurement") or self.choices.direction == "lower":
            return False
        return not outside(self.probe[self.score[0]].finite, self.scale).all()

    def _predicted(self) -> str | None:
        if not self._may_be_confidence():
            return None
        return predicted_column.find_predicted(self.free, self.score[0], self._probabilities(), self.given_label)

    @np.errstate(invalid="ignore")
    def _ordering(self) -> np.ndarray:
        """Return the probe's scores, in any form that keeps their order: (n,) for two classes, else (n, K)."""
        x = np.column_stack([self.probe[name].numbers for name in self.score])
        if self.predicted and len(self.score) == 1 and self.scale != "measurement":
            v, predicted = self._probabilities(), self.probe[self.predicted]
            values = list(self.told.plain(seen_values.merged(predicted.classes().seen(~np.isnan(v)))))
            codes = relations.codes_among(predicted, values)
            if len(values) > 2:
                return np.where(np.isnan(v)[:, None], np.nan, codes[:, None] == np.arange(len(values)))
            return np.where(codes == 1, v, 1 - v)
        if len(self.score) == 1:
            return x[:, 0]
        return x[:, 1] / 2 - x[:, 0] / 2 if len(self.score) == 2 else x

    def _model(self) -> truth_column.Model:
        return truth_column.Model(self.score, self._ordering(), self.probe[self.predicted] if self.predicted else None)

    def _label(self) -> str | None:
        model = self._model()
        label = truth_column.find_label(self.free, model, self.told, self.notices)
        if label is None:
            return None
        if relations.copies_score(self.probe[label], model.x):
            self.notices.append(
                Notice(
                    f"{quoted(label)} follows from the score in every row. If it is the model's prediction and not the "
                    "truth, the error rates here mean nothing."
                )
            )
        elif self._looks_like_confidence(label, model.x):
            raise predicted_column.confidence_question(self.score[0], label)
        return label

    def _looks_like_confidence(self, label: str, x: np.ndarray) -> bool:
        """Tell whether the supposed truth may be a prediction.

        `label,score` with no score under a half is how many tools write a prediction and its confidence.
        """
        unsettled = self.choices.predicted is None and self.predicted is None
        if not (unsettled and hints.truth_rank(label) is hints.TruthName.MAYBE and self._may_be_confidence()):
            return False
        return len(x) >= relations.ENOUGH_ROWS and bool(np.nanmin(self._probabilities()) >= 0.5)
