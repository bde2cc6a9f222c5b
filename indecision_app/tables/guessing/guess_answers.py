"""Whether the score is a confidence in an answer, and which columns say if the answer was right."""

from dataclasses import replace

import numpy as np

from .. import limits, names, strays
from ..answers import marked
from ..columns import Column, Columns
from ..errors import Ambiguous, Answers, InputError, quoted
from ..layout import FEW_CLASSES, VERDICTS, Choices, Layout, fingerprints
from ..notice import Notice
from ..table import Table
from . import guess_counts, guess_scores, guess_signals, guess_truth
from .guess_values import without_markers, without_missing
from .roles import free_columns, require_numbers

Marking = tuple[str, str | None]  # the column of verdicts and None, or those of the right answer and the answer
LEAST_RIGHT = 0.02  # two columns that agree less often are not about the same thing
MOST_PAIRED = 12  # columns of either kind
MOST_UNREPEATED = 0.1  # of the rows; about as many later ones would be of a class never seen


def answers_layout(table: Table, choices: Choices, notices: list[Notice]) -> Layout | None:
    """The layout of a confidence in an answer; None for a file of classes."""
    free = free_columns(table, choices)
    marking = _chosen(table, choices) if choices.correct else _found(table, choices, free)
    if marking is None:
        return None
    label, answer = marking
    free = {name: column for name, column in free.items() if name not in marking}
    score = list(choices.score or guess_signals.find_signal(free, notices))
    require_numbers(table, score[0])
    signal = table.probe[score[0]]
    free.pop(signal.name, None)
    right = marked(table.probe[answer], table.probe[label]) if answer else _verdicts(table.probe[label])
    if not (choices.correct or choices.label or answer) and not _is_about(signal, label, right, free):
        return None
    direction = choices.direction or guess_signals.find_direction(signal, right)
    keys = [table.by_name[name] for name in (*score, label, answer) if name]
    count = guess_counts.find_count(free, keys, notices) if choices.count is None else choices.count
    layout = Layout(
        VERDICTS,
        tuple(score),
        choices.scale or guess_signals.find_scale(table, signal.name, direction, notices),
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
    if not answer:
        found = strays.stray_truths(table.seen(label), layout, stored=False)
        layout = replace(layout, stray_truths=fingerprints(found))
    return layout


def _chosen(table: Table, choices: Choices) -> Marking:
    label = choices.correct or ""
    if choices.predicted and not _holds_verdicts(table.probe[label]):
        return label, choices.predicted
    if table.probe[label].levels is None or not (_verdicts(table.by_name[label]) >= 0).any():
        raise InputError(
            f"{quoted(label)} does not say whether each answer was right, as True and False or 1 and 0 do. If it "
            "holds the right answer, choose the model's answer as the predicted column."
        )
    return label, None


def _found(table: Table, choices: Choices, free: Columns) -> Marking | None:
    of_classes = len(choices.score or ()) > 1 or names.verdict(choices.positive or "1") != 1
    if of_classes or "" in (choices.correct, choices.label):
        return None
    named = [name for name in ([choices.label] if choices.label else free) if names.means_verdict(name)]
    verdicts = [name for name in named if _holds_verdicts(table.probe[name])]
    if choices.label and verdicts:
        return choices.label, None
    pairs = _pairs(table, choices, [name for name in free if name not in (*verdicts, *(choices.score or ()))])
    if not (verdicts or pairs):
        return None
    # Beside verdicts, only a column named as a prediction or a label keeps a file of few answers one of classes.
    for truth, answer in pairs:
        known = bool(choices.label or choices.predicted) or names.truth_rank(truth) >= 0
        predicts = not verdicts or choices.predicted or names.says(answer, names.PREDICTION | names.MAYBE_TRUTH)
        if known and predicts and _are_classes(table.by_name[truth], table.by_name[answer]):
            return None
    sets = guess_scores.class_sets(free, table.probe[choices.label] if choices.label else None)
    # A confidence and an uncertainty may add up to 1 too.
    sets = [s for s in sets if not all(names.says(" ".join(s), kind) for kind in (names.CONFIDENCE, names.DOUBT))]
    if any(not choices.score or choices.score[0] in members for members in sets):
        return None
    if len(verdicts) > 1:
        raise Ambiguous("Which column says whether the answer was right?", "correct", verdicts)
    if verdicts and not (pairs and choices.predicted):
        return verdicts[0], None
    answers = [answer for truth, answer in pairs if truth == pairs[0][0]]
    if len(answers) > 1:
        asked = f"Which column has the answers to compare with {quoted(pairs[0][0])}?"
        raise Ambiguous(asked, "predicted", answers, {name: {"predicted": name} for name in answers})
    return pairs[0]


def _verdicts(column: Column) -> np.ndarray:
    levels = column.classes()
    return np.array(list(map(names.verdict, levels.names)), np.int8)[levels.codes]


def _holds_verdicts(column: Column) -> bool:
    seen = without_markers(without_missing(column.levels.seen())) if column.levels else {}
    return sum(n for value, n in seen.items() if names.verdict(value) >= 0) > 0.75 * sum(seen.values())


def _pairs(table: Table, choices: Choices, free: list[str]) -> list[tuple[str, str]]:
    """(the right answer, an answer) for columns that are named so and sometimes agree, the likeliest first."""
    named = [
        name for name in free if names.answer_rank(name) >= 0 and not guess_scores.is_probability(table.probe[name])
    ]
    ranks = {name: names.answer_rank(name) for name in sorted(named, key=names.answer_rank, reverse=True)}
    truths = [choices.label] if choices.label else [name for name in ranks if ranks[name] > 0]
    answers = list(ranks) if choices.predicted is None else [choices.predicted] * bool(choices.predicted)
    return [
        (truth, answer)
        for truth in truths[:MOST_PAIRED]
        for answer in answers[:MOST_PAIRED]
        if ranks.get(answer, -1) < ranks.get(truth, np.inf)
        and (marked(table.probe[answer], table.probe[truth]) == 1).sum()
        > LEAST_RIGHT * np.count_nonzero(~table.probe[truth].gaps)
    ]


def _are_classes(truth: Column, answer: Column) -> bool:
    if truth.levels is None or answer.levels is None:
        return False
    totals = list(truth.levels.seen().values())
    repeated = len(totals) <= FEW_CLASSES or totals.count(1) <= MOST_UNREPEATED * sum(totals)
    return repeated and len(without_markers(without_missing(truth.levels.seen()))) <= limits.MAX_CLASSES


def _is_about(signal: Column, label: str, right: np.ndarray, others: Columns) -> bool:
    """Whether the score speaks of being right, and not of a class that another column holds."""
    x, truths = signal.numbers, []
    for name, column in others.items():
        pair = guess_truth.two_classes(column, x)
        if pair and names.says(name, names.PREDICTION) and guess_truth.copies_score(column, x):
            return False
        if pair and names.truth_rank(name) + guess_truth.follows_score(column, x) > 0:
            codes = guess_truth.codes_among(column, pair)
            known = (codes >= 0) & (right >= 0) & ~np.isnan(x)
            if guess_truth.apart(x[known & (codes == right)], x[known & (codes != right)]):
                return False  # the verdicts are those of the score's own cut-off
            truths.append(column)
    if not truths or names.means_sureness(signal.name):
        return True
    if not guess_truth.differ(x[(right == 0) & ~np.isnan(x)], x[(right == 1) & ~np.isnan(x)]):
        return False
    if not any(guess_truth.follows_score(column, x) for column in truths):
        return True
    answers: Answers = {
        f"it is the confidence in an answer, and {quoted(label)} says if that was right": {"correct": label},
        "it is the score of a class": {"correct": ""},
    }
    asked = f"{quoted(signal.name)} goes with both {quoted(label)} and {quoted(truths[0].name)}. What is it?"
    raise Ambiguous(asked, "correct", [label], answers)
