"""From the columns' roles to a layout: the classes, their order, and what every other value means."""

import re
from dataclasses import replace

import numpy as np

from .. import limits
from ..choices import Choices, Pairs
from ..errors import Ambiguous, InputError, listed, quoted
from ..layout import Layout, fingerprints
from ..notice import Notice
from ..table import Table
from ..values import hints, names
from ..values.scales import NOUNS
from . import class_names, predicted_column, relations, seen_values, strays
from .answer_columns import answers_layout, verdict_answers
from .roles import Roles, checked_choices
from .strays import Seen


def guess_layout(table: Table, choices: Choices) -> tuple[Layout, list[Notice]]:
    """Work out whatever the choices leave open. Return the layout, and notices of what the user should check in it."""
    choices, notices = checked_choices(choices, table), list[Notice]()
    if (layout := answers_layout(table, choices, notices)) is None:
        layout, notices = _classes_layout(table, choices)
    if choices.weight is None:
        notices += [
            Notice(f"Every row counts the same. If {quoted(name)} holds sampling weights, choose it as the weight.")
            for name in table.columns
            if hints.means_weight(name) and name not in (*layout.score, layout.count, layout.amount)
        ]
    layout = replace(layout, weight=choices.weight or None, unit=choices.unit or None, independent=choices.unit == "")
    return layout, notices


def _classes_layout(table: Table, choices: Choices) -> tuple[Layout, list[Notice]]:
    """Read the file as one of classes. A question about the truth also offers to read it as verdicts on answers."""
    guess = None
    try:
        guess = _Guess(table, choices)
        return guess.layout(), guess.notices
    except Ambiguous as question:
        if choices.correct is None and question.field == "label":
            question.answers |= verdict_answers(table, question.candidates)
        elif choices.correct is None and question.field == "positive" and guess and guess.label:
            question.answers = verdict_answers(table, [guess.label]) | question.answers
        raise


class _Guess(Roles):
    """What the columns' values mean, once their roles are known."""

    rest: str | None = None  # the class that pools all but the positive one

    def _seen(self) -> tuple[Seen, Seen, bool]:
        """Count the truths and predictions, and tell whether their case matters.

        Every row with a score is counted, so that no rare class is missed.
        """
        scored = ~np.isnan(self.table.by_name[self.score[0]].numbers)
        truths, predictions = (self.table.seen(name, scored) if name else {} for name in (self.label, self.predicted))
        predictions.pop("", None)
        if len(self.score) > 1:
            cased = bool(names.twins(names.own_names(self.score)))
        else:
            telling = self.predicted or len(seen_values.without_missing(seen_values.merged(truths))) == 1
            cased = bool(telling) and seen_values.case_matters([seen for seen in (truths, predictions) if any(seen)])
        return self.told.applied(truths, cased=cased), self.told.applied(predictions, cased=cased), cased

    def layout(self) -> Layout:
        (seen, predictions, cased), choices = self._seen(), self.choices
        score, direction, complement = self.score, choices.direction or "higher", None
        if len(score) > 1:
            classes, score = self._class_columns(seen)
        elif self.predicted:
            classes = self._predicted_classes(self.predicted, seen, predictions, cased=cased)
        else:
            classes, direction = self._lone_score_classes(seen)
        if len(classes) > 2 and choices.positive:
            classes, score = self._one_against_the_rest(choices.positive, classes, score)
        if len(score) == 2 and self.scale != "logit":
            complement, score = score[0], score[1:]
        for name in filter(names.is_missing, classes):
            self.notices.append(Notice(f"{quoted(name)} is read as a class, not as a missing value."))
        layout = Layout(
            tuple(classes),
            tuple(score),
            self.scale,
            direction,
            self.predicted,
            self.label,
            self.count,
            choices.amount or None,
            ignore=choices.ignore or (),
            other=choices.other or (),
            read_as=self._read_as(classes),
            decimal=choices.decimal,
            complement=complement,
        )
        return self._with_strays(layout)

    def _read_as(self, classes: list[str]) -> Pairs:
        """Spell the classes in the user's pairs as the layout does. A class that was pooled becomes the rest."""
        places = names.class_indices([name for _, name in self.told.pairs], classes)
        pairs = zip(self.told.pairs, places, strict=True)
        return tuple((value, classes[k] if k >= 0 else self.rest or name) for (value, name), k in pairs)

    def _with_strays(self, layout: Layout) -> Layout:
        """Record what the file's other values mean, so that the rule never has to ask about its own file."""
        if self.predicted:
            found = strays.stray_predictions(self.table.seen(self.predicted), layout, stored=False)
            layout = replace(layout, stray_predictions=fingerprints(found))
        if self.label and self.rest:
            pooled = strays.the_rest(self.table.seen(self.label), layout)
            # Reading the pooled class as itself records that it is one, so that `Choices.of` pools the rest again.
            read_as = tuple(dict.fromkeys([*layout.read_as, (self.rest, self.rest)]))
            layout = replace(layout, read_as=read_as, pooled_truths=fingerprints(pooled))
        if self.label:
            found = strays.stray_truths(self.table.seen(self.label), layout, stored=False)
            layout = replace(layout, stray_truths=fingerprints(found))
        return layout

    def _pooled(self, positive: str) -> list[str]:
        self.rest = f"not {positive}"
        self.notices.append(
            Notice(f"{quoted(positive)} is set against all other classes, which are {quoted(self.rest)}.")
        )
        return [self.rest, positive]

    def _one_against_the_rest(self, given: str, classes: list[str], score: list[str]) -> tuple[list[str], list[str]]:
        if self.predicted or self.scale == "logit":
            kind = "a confidence in another class" if self.predicted else f"one of several {NOUNS[self.scale][1]}"
            raise InputError(
                f"A positive class is for two classes, and this file has {len(classes):,}. One class against the "
                f"rest needs its own probability, which {kind} does not give."
            )
        positive = class_names.chosen_positive(given, classes)
        return self._pooled(positive), [score[classes.index(positive)]]

    def _pair(self, values: list[str]) -> list[str]:
        truths = self.table.seen(self.label) if self.label else {}
        gaps = any(names.is_missing(value) or names.is_marker(value) for value in truths)
        return class_names.complete_pair(values, self.choices.positive, gaps=gaps)

    def _positive_last(self, pair: list[str], seen: Seen) -> list[str]:
        """Order two classes that each have a score. Which is positive is then only a viewpoint, and by default it is
        the rarer.
        """
        if self.choices.positive:
            positive = class_names.chosen_positive(self.choices.positive, pair)
        else:
            positive = names.usual_positive(pair) or min(names.in_order(pair)[::-1], key=lambda c: seen.get(c, 0))
        return pair if pair[1] == positive else pair[::-1]

    def _class_columns(self, seen: Seen) -> tuple[list[str], list[str]]:
        score, classes = self.score, names.own_names(self.score)
        if self.label and self.told.plain(seen):
            named = class_names.named_classes(score, seen)
            if named is None and all(map(str.isdigit, classes)):
                score = [score[classes.index(number)] for number in names.in_order(classes)]
            classes = named or self._by_position(score, self.label, seen)
        column_of = dict(zip(classes, score, strict=True))
        classes = self._positive_last(classes, seen) if len(classes) == 2 else classes
        return classes, [column_of[name] for name in classes]

    def _by_position(self, score: list[str], label: str, seen: Seen) -> list[str]:
        classes = class_names.classes_by_position(len(score), label, seen)
        pairs = ", ".join(f"{quoted(column)} is {name}" for column, name in list(zip(score, classes, strict=True))[:4])
        more = ", …" if len(score) > 4 else ""
        self.notices.append(Notice(f"Score columns are matched to classes by position: {pairs}{more}."))
        codes, k = relations.codes_among(self.probe[label], classes), len(classes)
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

    def _predicted_classes(self, column: str, seen: Seen, predictions: Seen, *, cased: bool) -> list[str]:
        # A value in both columns is a class, but for a code such as −100.
        shared = [name for name in predictions if not re.fullmatch(r"-\d\d+", names.key(name))]
        truths = self.told.plain(seen, shared)
        predictions = seen_values.without_missing(predictions, truths)
        classes = class_names.predicted_classes(column, truths, predictions, self.told.classes, cased=cased)
        limits.check(len(classes), limits.MAX_CLASSES, "classes")
        return classes if len(classes) > 2 else self._positive_last(self._pair(classes), truths or predictions)

    def _stands_against_the_rest(self, positive: str, common: list[str]) -> bool:
        declared = [names.key(name) for value, name in self.told.pairs if value == name]
        rest_is_named = names.key(f"not {positive}") in declared
        return rest_is_named or len(common) > 2 or names.class_indices([positive], common) == [-1]

    def _lone_score_classes(self, seen: Seen) -> tuple[list[str], str]:
        given, seen = self.choices.positive, self.told.plain(seen)
        values = list(seen_values.without_strays(seen, 2))
        if given and len(seen) > 2 and self._stands_against_the_rest(given, values):
            values = self._pooled(class_names.chosen_positive(given, list(seen)))
        if len(values) > 2:
            raise class_names.many_classes_question(self.label or "", seen)
        return self._oriented(self._pair(values))

    def _oriented(self, pair: list[str]) -> tuple[list[str], str]:
        """Put the positive class last, and say whether higher or lower values of the lone score point to it."""
        given, (score,) = self.choices.positive, self.score
        named = class_names.class_in_name(score, self.label, pair) if self.scale != "measurement" else None
        positive = class_names.chosen_positive(given, pair) if given else names.usual_positive(pair) or named
        if positive is None and not self.choices.direction:
            positive = predicted_column.predicted_when_high(self.free, self.probe[score].numbers, pair)
        if positive is None:
            raise Ambiguous(f"Which class is positive, the one that {quoted(score)} points to?", "positive", pair)
        direction = self.choices.direction or ("lower" if named not in (None, positive) else "higher")
        if direction == "lower" and not self.choices.direction:
            self.notices.append(
                Notice(f"By its name {quoted(score)} is the score of {named}, so low values mean {positive}.")
            )
        return (pair if pair[1] == positive else pair[::-1]), direction
