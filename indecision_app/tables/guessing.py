"""From a table and the user's choices to a layout: scores, scale, predicted class, truth, classes, counts."""

from dataclasses import replace

import numpy as np

from . import guess_classes, guess_roles, guess_scores, limits, names
from .columns import Column, match_names
from .errors import Ambiguous, InputError, listed, quoted
from .guess_classes import Seen
from .layout import Choices, Layout
from .scoring import class_codes, scores_of
from .table import Table


def guess_layout(table: Table, choices: Choices) -> tuple[Layout, list[str]]:
    """The layout, and notices of whatever in it a user should check."""
    guess = _Guess(table, _respelled(choices, table))
    return guess.layout(), guess.notices


def _respelled(choices: Choices, table: Table) -> Choices:
    def column(name: str | None) -> str | None:
        return name and match_names([name], table.columns)[0]

    choices = replace(
        choices,
        score=tuple(match_names(choices.score, table.columns)) if choices.score else None,
        label=column(choices.label),
        predicted=column(choices.predicted),
        count=column(choices.count),
        amount=column(choices.amount),
    )
    used = [name for name in (*(choices.score or ()), choices.label, choices.predicted, choices.count) if name]
    for name in used:
        if used.count(name) > 1:
            raise InputError(f"The column {quoted(name)} is chosen twice; each column has one job.")
    return choices


class _Guess:
    """Each step takes its column out of `free`, the columns that have no job yet."""

    def __init__(self, table: Table, choices: Choices) -> None:
        self.table, self.choices, self.probe = table, choices, table.probe
        self.notices: list[str] = []
        taken = (choices.label, choices.predicted, choices.count, choices.amount)
        self.free = {name: column for name, column in self.probe.items() if name not in taken}
        self.given_label = self.probe[choices.label] if choices.label else None
        self.score = self._score()
        self.scale = choices.scale or guess_scores.find_scale(table, self.score, self.notices)
        self.predicted = self._take(self._predicted() if choices.predicted is None else choices.predicted)
        self.label = self._take(self._label() if choices.label is None else choices.label)
        self.count = (
            guess_roles.find_count(self.free, self.notices) if choices.count is None else choices.count
        ) or None

    def _take(self, name: str | None) -> str | None:
        self.free.pop(name or "", None)
        return name or None

    def _score(self) -> list[str]:
        score = list(self.choices.score or guess_scores.find_scores(self.free, self.given_label, self.notices))
        if (
            self.choices.score
            and len(score) == 1
            and self.choices.scale != "measurement"
            and not self.choices.predicted
        ):
            sets = guess_scores.class_sets(self.free, self.given_label)  # one column may stand for its set
            score = next((members for members in sets if score[0] in members and len(members) > 2), score)
        limits.check(len(score), limits.MAX_CLASSES, "score columns")
        limits.check(len(score) * self.table.n_cases, limits.MAX_SCORES, "scores")
        for name in score:
            self._take(name)
            if not len(self.probe[name].finite) and not len(self.table.by_name[name].finite):
                example = f"line {self.table.line(0):,} has {quoted(self.probe[name].text(0))}"
                raise InputError(f"The score column {quoted(name)} has no numbers: {example}.")
        if not len(self.probe[score[0]].finite):  # scores so sparse that the probe missed them all
            self.probe = self.table.by_name
            self.free = {name: self.probe[name] for name in self.free}
            self.given_label = self.given_label and self.probe[self.given_label.name]
        return score

    def _probabilities(self) -> np.ndarray:
        lone = Layout(("0", "1"), tuple(self.score), self.scale)
        v, _ = scores_of(self.probe, lone)
        return v

    def _predicted(self) -> str | None:
        if len(self.score) > 1 or self.scale not in ("probability", "percent") or self.choices.direction == "lower":
            return None
        return guess_roles.find_predicted(self.free, self.score[0], self._probabilities(), self.given_label)

    def _ordering(self) -> np.ndarray:
        """The probe's scores, in any form that keeps their order: (n,) for two classes, else (n, K)."""
        x = np.column_stack([self.probe[name].numbers for name in self.score])
        if self.predicted and len(self.score) == 1 and self.scale != "measurement":
            v, predicted = self._probabilities(), self.probe[self.predicted]
            values = list(guess_classes.without_missing(predicted.classes().seen(~np.isnan(v))))
            codes = class_codes(predicted, tuple(values))
            if len(values) > 2:
                return np.where(np.isnan(v)[:, None], np.nan, codes[:, None] == np.arange(len(values)))
            return np.where(codes == 1, v, 1 - v)
        return x[:, 0] if len(self.score) == 1 else x[:, 1] / 2 - x[:, 0] / 2 if len(self.score) == 2 else x

    def _label(self) -> str | None:
        predicted = self.probe[self.predicted] if self.predicted else None
        x = self._ordering()
        label = guess_roles.find_label(self.free, self.score, x, predicted, self.notices)
        if label is None:
            return None
        if guess_roles.copies_score(self.probe[label], x):
            self.notices.append(
                f"{quoted(label)} follows from the score in every row. If it is the model's prediction and not the "
                "truth, the error rates here mean nothing."
            )
        elif self._looks_like_confidence(label, x):
            raise guess_roles.confidence_question(self.score[0], label)
        return label

    def _looks_like_confidence(self, label: str, x: np.ndarray) -> bool:
        """`label,score` with no score under a half is how many tools write a prediction and its confidence."""
        unsettled = self.choices.predicted is None and self.predicted is None and names.truth_rank(label) == 1
        if not unsettled or len(self.score) > 1 or self.scale != "probability":
            return False
        return len(x) >= guess_roles.ENOUGH_ROWS and bool(np.nanmin(x) >= 0.5)

    def _seen(self, name: str | None) -> Seen:
        """A column's values over all the rows that have a score, so that a rare class is never missed."""
        if name is None:
            return {}
        first: Column = self.table.by_name[self.score[0]]
        return self.table.by_name[name].classes().seen(~np.isnan(first.numbers))

    def layout(self) -> Layout:
        seen, score, direction = self._seen(self.label), self.score, self.choices.direction or "higher"
        if len(score) > 1:
            classes, score = self._class_columns(seen)
        elif self.predicted:
            classes = self._predicted_classes(seen)
        else:
            classes, direction = self._lone_score_classes(seen)
        if len(classes) > 2 and self.choices.positive:
            raise InputError(f"A positive class is for two classes, and this file has {len(classes):,}.")
        if len(score) == 2 and self.scale in ("probability", "percent"):
            score = score[1:]
        for name in classes:
            if names.key(name) in names.MISSING:
                self.notices.append(f"{quoted(name)} is read as a class, not as a missing value.")
        amount = self.choices.amount or None
        return Layout(
            tuple(classes), tuple(score), self.scale, direction, self.predicted, self.label, self.count, amount
        )

    def _positive_last(self, pair: list[str], seen: Seen) -> list[str]:
        """Where the scores say which class is which, the positive one is only a viewpoint: by default the rarer."""
        if self.choices.positive:
            positive = guess_classes.chosen_positive(self.choices.positive, pair)
        else:
            positive = names.usual_positive(pair) or min(names.in_order(pair)[::-1], key=lambda c: seen.get(c, 0))
        return pair if pair[1] == positive else pair[::-1]

    def _class_columns(self, seen: Seen) -> tuple[list[str], list[str]]:
        score, classes = self.score, guess_classes.own_names(self.score)
        if self.label and guess_classes.without_missing(seen):
            named = guess_classes.named_classes(score, seen)
            if named is None and all(map(str.isdigit, classes)):
                score = [score[classes.index(number)] for number in names.in_order(classes)]
            classes = named or self._by_position(score, self.label, seen)
        column_of = dict(zip(classes, score, strict=True))
        classes = self._positive_last(classes, seen) if len(classes) == 2 else classes
        return classes, [column_of[name] for name in classes]

    def _by_position(self, score: list[str], label: str, seen: Seen) -> list[str]:
        classes = guess_classes.classes_by_position(len(score), label, seen)
        pairs = ", ".join(f"{quoted(column)} is {name}" for column, name in list(zip(score, classes, strict=True))[:4])
        self.notices.append(f"Score columns are matched to classes by position: {pairs}{', …' * (len(score) > 4)}.")
        codes, k = class_codes(self.probe[label], tuple(classes)), len(classes)
        likeliest = np.argmax([self.probe[name].numbers for name in score], axis=0)
        confusion = np.bincount((codes.astype(int) * k + likeliest)[codes >= 0], minlength=k * k).reshape(k, k)
        best = confusion.argmax(axis=1)
        reordered = len(set(best)) == k and confusion.max(axis=1).sum() > 1.2 * confusion.trace() + 2
        if reordered and list(self.choices.score or ()) != score:
            raise InputError(
                f"The score columns are not named after the classes ({listed(classes, 6)}) and do not seem to be in "
                f"their order. Choose them in class order, which looks like {listed([score[i] for i in best], 6)}."
            )
        return classes

    def _predicted_classes(self, seen: Seen) -> list[str]:
        predictions = self._seen(self.predicted)
        truths = guess_classes.without_missing(seen, list(predictions))
        predictions = guess_classes.without_missing(predictions, list(seen))
        truths = guess_classes.without_strays(truths, 2) if len(predictions) <= 2 else truths
        places = names.class_indices(predictions, list(truths))
        new = [name for name, place in zip(predictions, places, strict=True) if place < 0]
        if len(truths) > 1 and len(new) == len(predictions):
            raise InputError(
                f"The predicted classes ({listed(predictions, 6)}) are not those of the truth ({listed(truths, 6)})."
            )
        classes = names.in_order([*truths, *new])
        limits.check(len(classes), limits.MAX_CLASSES, "classes")
        if len(classes) > 2:
            limits.check(len(classes) * self.table.n_cases, limits.MAX_SCORES, "scores")
            return classes
        return self._positive_last(guess_classes.complete_pair(classes, self.choices.positive), truths or predictions)

    def _lone_score_classes(self, seen: Seen) -> tuple[list[str], str]:
        given, (score,) = self.choices.positive, self.score
        values = list(guess_classes.without_strays(guess_classes.without_missing(seen, [given] if given else []), 2))
        if len(values) > 2:
            raise InputError(
                f"{quoted(self.label or '')} has {len(values):,} classes ({listed(values, 6)}) but there is one score "
                "column. More than two classes need a column each, or the predicted class beside its confidence."
            )
        pair = guess_classes.complete_pair(values, given)
        named = guess_classes.class_in_name(score, self.label, pair) if self.scale != "measurement" else None
        positive = guess_classes.chosen_positive(given, pair) if given else names.usual_positive(pair) or named
        if positive is None and not self.choices.direction:
            positive = guess_roles.predicted_when_high(self.free, self._ordering(), pair)
        if positive is None:
            raise Ambiguous(f"Which class is positive, the one that {quoted(score)} points to?", "positive", pair)
        direction = self.choices.direction or ("lower" if named not in (None, positive) else "higher")
        if direction == "lower" and not self.choices.direction:
            self.notices.append(f"By its name {quoted(score)} is the score of {named}, so low values mean {positive}.")
        return (pair if pair[1] == positive else pair[::-1]), direction
