"""Whether the score is a confidence in an answer, and which columns say if the answer was right."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import limits
from ..choices import Choices
from ..errors import Ambiguous, Answers, InputError, quoted
from ..layout import FEW_CLASSES, VERDICTS, Layout, fingerprints
from ..notice import Notice
from ..table import Table
from ..values import hints, names
from ..values.answers import mark_answers, sometimes_agree
from ..values.columns import Column, Columns
from ..values.hints import AnswerName, TruthName
from . import class_columns, column_kinds, count_column, relations, signal_column, strays
from .roles import free_columns, require_numbers
from .seen_values import without_markers, without_missing

MOST_PAIRED = 12  # columns of either kind
MOST_UNREPEATED = 0.1  # of the rows; about as many later ones would be of a class never seen


class Marking(NamedTuple):
    """How answers are marked: `label` says whether each was right, or is the right answer to compare `answer` with."""

    label: str
    answer: str | None = None


def answers_layout(table: Table, choices: Choices, notices: list[Notice]) -> Layout | None:
    """Read the file as a confidence in answers. The result is None for a file of classes."""
    free = free_columns(table, choices)
    if choices.correct and table.by_name[choices.correct].is_empty:
        return _unmarked(table, choices, free, notices)
    markings = [_chosen(table, choices)] if choices.correct else _possible_markings(table, choices, free)
    if not markings:
        return _unmarked(table, choices, free, notices) if choices.answers else None
    if len(markings) > 1:
        raise _marking_question(markings, choices)
    label, answer = marking = markings[0]
    free = {name: column for name, column in free.items() if name not in marking}
    score = list(choices.score or signal_column.find_signal(free, notices))
    require_numbers(table, score[0])
    signal = table.probe[score[0]]
    free.pop(signal.name, None)
    right = mark_answers(table.probe[answer], table.probe[label]) if answer else _verdicts(table.probe[label])
    is_guessed_verdict = not (choices.correct or choices.label or choices.answers or answer)
    if is_guessed_verdict and not _is_about_being_right(signal, label, right, free):
        return None
    if not _is_sure(marking, choices):
        raise _marking_question(markings, choices)
    direction = choices.direction or signal_column.find_direction(signal, right)
    return _layout(table, choices, marking, score, direction, free, notices)


def _unmarked(table: Table, choices: Choices, free: Columns, notices: list[Notice]) -> Layout:
    """Read a confidence in answers that nobody has marked yet."""
    score = list(choices.score or signal_column.find_signal(free, notices))
    require_numbers(table, score[0])
    signal = table.probe[score[0]]
    direction = choices.direction or signal_column.find_direction(signal, np.full(len(signal.numbers), -1))
    free = {name: column for name, column in free.items() if name not in score}
    return _layout(table, choices, None, score, direction, free, notices)


def _layout(
    table: Table,
    choices: Choices,
    marking: Marking | None,
    score: list[str],
    direction: str,
    free: Columns,
    notices: list[Notice],
) -> Layout:
    """Complete the layout with the scale, the count column and the verdicts that say neither right nor wrong."""
    label, answer = marking or (None, None)
    keys = [table.by_name[name] for name in (*score, label, answer) if name]
    count = count_column.find_count(free, keys, notices) if choices.count is None else choices.count
    layout = Layout(
        VERDICTS,
        tuple(score),
        choices.scale or signal_column.find_scale(table, score[0], direction, notices),
        direction,
        label=label,
        count=count or None,
        amount=choices.amount or None,
        ignore=choices.ignore or (),
        other=choices.other or (),
        read_as=choices.pairs(VERDICTS),
        decimal=choices.decimal,
        accepts=True,
        answer=answer,
    )
    if label and not answer:
        found = strays.stray_truths(table.seen(label), layout, stored=False)
        layout = replace(layout, stray_truths=fingerprints(found))
    return layout


def _chosen(table: Table, choices: Choices) -> Marking:
    label = choices.correct or ""
    if choices.predicted and _holds_right_answers(table.probe[label], table.probe[choices.predicted]):
        return Marking(label, choices.predicted)
    if table.probe[label].levels is None or not (_verdicts(table.by_name[label]) >= 0).any():
        raise InputError(
            f"{quoted(label)} does not say whether each answer was right, as True and False or 1 and 0 do. If it "
            "holds the right answer, choose the model's answer as the predicted column."
        )
    return Marking(label)


def _holds_right_answers(column: Column, answer: Column) -> bool:
    """Tell a column of right answers from one of verdicts. Both may be yes and no, and then the name decides."""
    if not _holds_verdicts(column):
        return True
    named = hints.answer_rank(column.name) > AnswerName.MODELS and not hints.means_verdict(column.name)
    return named and sometimes_agree(answer, column)


def _possible_markings(table: Table, choices: Choices, free: Columns) -> list[Marking]:
    """List the ways to mark answers between which nothing decides. A file of classes has none."""
    if _user_says_classes(choices):
        return []
    verdicts = _verdict_columns(table, [choices.label] if choices.label else free)
    if choices.label and verdicts:
        return verdicts
    taken = {*(marking.label for marking in verdicts), *(choices.score or ())}
    pairs = _pairs(table, choices, [name for name in free if name not in taken])
    if not (verdicts or pairs):
        return []
    if any(_is_pair_of_classes(table, choices, pair, beside_verdicts=bool(verdicts)) for pair in pairs):
        return []
    if _has_class_columns(table, choices, free):
        return []
    return _preferred(verdicts, pairs, choices)


def _user_says_classes(choices: Choices) -> bool:
    has_class_scores = len(choices.score or ()) > 1
    positive_is_a_class = names.verdict(choices.positive or "1") != 1
    return has_class_scores or positive_is_a_class or "" in (choices.correct, choices.label)


def _verdict_columns(table: Table, columns: Iterable[str]) -> list[Marking]:
    return [Marking(name) for name in columns if hints.means_verdict(name) and _holds_verdicts(table.probe[name])]


def _preferred(verdicts: list[Marking], pairs: list[Marking], choices: Choices) -> list[Marking]:
    """Prefer a comparison if the user named the answer, and otherwise verdicts under a name that leaves no doubt."""
    sure_pairs = [marking for marking in pairs if _is_sure(marking, choices)]
    best_pairs = [marking for marking in sure_pairs if marking.label == sure_pairs[0].label] or pairs
    if pairs and choices.predicted:
        return best_pairs
    sure_verdicts = [marking for marking in verdicts if _is_sure(marking, choices)]
    return sure_verdicts or [*best_pairs, *verdicts]


def _is_sure(marking: Marking, choices: Choices) -> bool:
    """Tell whether the user chose it or a whole name says so. Of two columns that agree, one such name is enough."""
    if choices.correct or choices.label:
        return True
    if marking.answer is None:
        return hints.is_verdict(marking.label)
    return bool(choices.predicted) or hints.is_answer(marking.label) or hints.is_answer(marking.answer)


def _is_pair_of_classes(table: Table, choices: Choices, pair: Marking, *, beside_verdicts: bool) -> bool:
    """Tell whether two columns are a true and a predicted class, and not answers in free text.

    Beside verdicts, that takes a column that is named as a prediction or a label.
    """
    truth, answer = pair.label, pair.answer or ""
    known = bool(choices.label or choices.predicted) or hints.truth_rank(truth) > TruthName.NOT
    predicts = not beside_verdicts or choices.predicted or hints.says(answer, hints.PREDICTION | hints.MAYBE_TRUTH)
    return bool(known and predicts) and _are_classes(table.by_name[truth], table.by_name[answer])


def _has_class_columns(table: Table, choices: Choices, free: Columns) -> bool:
    sets = class_columns.class_sets(free, table.probe[choices.label] if choices.label else None)
    # A confidence and an uncertainty may add up to 1 too.
    sets = [s for s in sets if not all(hints.says(" ".join(s), kind) for kind in (hints.CONFIDENCE, hints.DOUBT))]
    return any(not choices.score or choices.score[0] in members for members in sets)


def _marking_question(markings: list[Marking], choices: Choices) -> Ambiguous:
    answers: Answers = {}
    for label, answer in markings:
        if answer:
            answers[f"{quoted(answer)} is compared with {quoted(label)}"] = {"correct": label, "predicted": answer}
        else:
            answers[f"{quoted(label)} says whether it was right"] = {"correct": label}
    if not any(_is_sure(marking, choices) for marking in markings):
        answers["nothing does: the score is that of a class"] = {"correct": ""}
    candidates = dict.fromkeys(marking.label for marking in markings)
    return Ambiguous("What says whether an answer was right?", "correct", candidates, answers)


def verdict_answers(table: Table, columns: Iterable[str]) -> Answers:
    """Offer, in a question about classes, to read each of these columns as whether an answer was right.

    Any two classes may be written 1 and 0, so those count only beside a column that is named like a confidence.
    """
    has_confidence = any(map(hints.means_sureness, table.columns))

    def says_right_or_wrong(column: Column) -> bool:
        return _holds_verdicts(column) and (has_confidence or not any(map(names.digit, column.classes().names)))

    return {
        f"the score is the confidence in an answer, and {quoted(name)} says if that was right": {"correct": name}
        for name in columns
        if name in table.probe and says_right_or_wrong(table.probe[name])
    }


def _verdicts(column: Column) -> np.ndarray:
    levels = column.classes()
    return np.array(list(map(names.verdict, levels.names)), np.int8)[levels.codes]


def _holds_verdicts(column: Column) -> bool:
    seen = without_markers(without_missing(column.levels.seen())) if column.levels else {}
    return sum(n for value, n in seen.items() if names.verdict(value) >= 0) > 0.75 * sum(seen.values())


def _pairs(table: Table, choices: Choices, free: list[str]) -> list[Marking]:
    """Find pairs of columns that are named as a right answer and an answer and sometimes agree, likeliest first."""
    named = [name for name in free if hints.answer_rank(name) > AnswerName.NONE]
    named = [name for name in named if not column_kinds.is_probability(table.probe[name])]
    named.sort(key=lambda name: (hints.is_answer(name), hints.answer_rank(name)), reverse=True)
    truths = [name for name in named if hints.answer_rank(name) > AnswerName.MODELS]
    answers = named if choices.predicted is None else list(filter(None, [choices.predicted]))

    def in_order(truth: str, answer: str) -> bool:
        return bool(choices.label or choices.predicted) or hints.answer_rank(answer) < hints.answer_rank(truth)

    return [
        Marking(truth, answer)
        for truth in ([choices.label] if choices.label else truths[:MOST_PAIRED])
        for answer in answers[:MOST_PAIRED]
        if in_order(truth, answer) and sometimes_agree(table.probe[answer], table.probe[truth])
    ]


def _are_classes(truth: Column, answer: Column) -> bool:
    if truth.levels is None or answer.levels is None:
        return False
    totals = list(truth.levels.seen().values())
    repeated = len(totals) <= FEW_CLASSES or totals.count(1) <= MOST_UNREPEATED * sum(totals)
    return repeated and len(without_markers(without_missing(truth.levels.seen()))) <= limits.MAX_CLASSES


def _may_be_truth(column: Column, x: np.ndarray) -> bool:
    rank = hints.truth_rank(column.name)
    return rank > TruthName.NEUTRAL or (rank is TruthName.NEUTRAL and relations.follows_score(column, x))


def _is_about_being_right(signal: Column, label: str, right: np.ndarray, others: Columns) -> bool:
    """Tell whether the score speaks of being right, and not of a class that another column holds."""
    x, truths = signal.numbers, []
    for name, column in others.items():
        pair = relations.two_classes(column, x)
        if pair and hints.says(name, hints.PREDICTION) and relations.copies_score(column, x):
            return False
        if pair and _may_be_truth(column, x):
            codes = relations.codes_among(column, pair)
            known = (codes >= 0) & (right >= 0) & ~np.isnan(x)
            if relations.apart(x[known & (codes == right)], x[known & (codes != right)]):
                return False  # the verdicts are those of the score's own cut-off
            truths.append(column)
    if not truths or hints.means_sureness(signal.name):
        return True
    if not relations.differ(x[(right == 0) & ~np.isnan(x)], x[(right == 1) & ~np.isnan(x)]):
        return False
    if not any(relations.follows_score(column, x) for column in truths):
        return True
    answers: Answers = {
        f"it is the confidence in an answer, and {quoted(label)} says if that was right": {"correct": label},
        "it is the score of a class": {"correct": ""},
    }
    asked = f"{quoted(signal.name)} goes with both {quoted(label)} and {quoted(truths[0].name)}. What is it?"
    raise Ambiguous(asked, "correct", [label], answers)
