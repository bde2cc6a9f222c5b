"""Which column holds the predicted class, where the score is the confidence in it."""

import numpy as np

from ..errors import Ambiguous, quoted
from ..values import hints, names
from ..values.columns import Column, Columns
from ..values.hints import TruthName
from .relations import (
    ENOUGH_ROWS,
    agree,
    classes_of,
    codes_among,
    copies_score,
    follows_score,
    overlap,
    two_sides,
    values_of,
)
from .seen_values import Told, case_matters, without_strays
from .strays import Seen

_LOWEST = 0.01  # the quantile that stands for the least score, which may be a slip


def predicted_when_high(free: Columns, x: np.ndarray, pair: list[str]) -> str | None:
    """Return the class that the model's own prediction gives to high scores."""
    for column in free.values():
        if hints.says(column.name, hints.PREDICTION) and copies_score(column, x):
            levels = column.classes()
            (place,) = names.class_indices([levels.names[levels.codes[np.nanargmax(x)]]], pair)
            return pair[place] if place >= 0 else None
    return None


def find_predicted(free: Columns, score: str, v: np.ndarray, label: Column | None) -> str | None:
    """Find the column of predicted classes, if the probability `v` is the confidence in it and not P(positive)."""
    scored = ~np.isnan(v)
    # Listing a column's classes is slow where it has thousands, so only those that could matter are listed.
    named = [name for name in free if hints.says(name, hints.PREDICTION) or hints.truth_rank(name) > TruthName.NOT]
    seen = {name: values for name in named if (values := classes_of(free[name], scored))}
    truths = [label] if label else [free[name] for name in seen if hints.truth_rank(name) > TruthName.NOT]
    sure_truths = [truth for truth in truths if label or hints.truth_rank(truth.name) is TruthName.SURELY]
    candidates = _named_as_predictions(seen, score, sure_truths, scored)
    if not candidates:
        candidates = _labels_beside_a_truth(seen, truths if scored.sum() >= ENOUGH_ROWS else sure_truths, scored)
    found = [name for name in candidates if _is_confidence(free[name], v, seen[name], score)]
    if len(found) > 1:
        raise Ambiguous(f"{quoted(score)} is the confidence in a predicted class. In which column?", "predicted", found)
    if not found:
        return None
    (name,) = found
    if not _is_surely_predicted(free[name], list(seen[name]), score, truths):
        raise confidence_question(score, name)
    return name


def _is_named_as_confidence(score: str) -> bool:
    return hints.says(score, hints.CONFIDENCE | hints.LOG) or names.words(score) == ["prediction", "score"]


def _named_as_predictions(seen: dict[str, Seen], score: str, truths: list[Column], scored: np.ndarray) -> list[str]:
    named = [name for name in seen if hints.says(name, hints.PREDICTION)]
    is_binary = bool(truths) and all(len(classes_of(truth, scored)) == 2 for truth in truths)
    if is_binary and not _is_named_as_confidence(score):
        # A prediction of something else, or a decision with "undecided" in it, is not this model's class.
        return [name for name in named if len(seen[name]) <= 2]
    return named


def _labels_beside_a_truth(seen: dict[str, Seen], truths: list[Column], scored: np.ndarray) -> list[str]:
    """Find columns called "label" whose classes another column has too, since some tools call their prediction that."""
    return [
        name
        for name, values in seen.items()
        if hints.truth_rank(name) is TruthName.MAYBE
        and any(truth.name != name and overlap(values, values_of(truth, scored)) for truth in truths)
    ]


def _is_surely_predicted(column: Column, classes: list[str], score: str, truths: list[Column]) -> bool:
    """Tell whether a column is the prediction by its whole name, or because it mostly agrees with a truth."""
    truths = [truth for truth in truths if truth.name != column.name]
    if hints.is_prediction(column.name, about=[score, *(truth.name for truth in truths)]):
        return True
    codes = codes_among(column, classes)
    return any(truth.levels is not None and agree(codes, codes_among(truth, classes)) for truth in truths)


def _is_confidence(column: Column, v: np.ndarray, seen: Seen, score: str) -> bool:
    """Tell whether the probabilities `v` could be the confidence in the classes of this column."""
    exact = column.classes(exact=True).seen()
    if len(exact) > 2 and case_matters([exact]):
        return _is_confidence_among(len(exact), v, score)
    sides = two_sides(column, v)
    if sides is None:
        return _is_confidence_among(len(seen), v, score)

    negative, positive = sides
    named = _is_named_as_confidence(score)
    # A confidence is at least the threshold on one side and one minus the threshold on the other.
    high_enough = np.quantile(negative, _LOWEST) + np.quantile(positive, _LOWEST) >= 1 - 1e-3
    never_under_half = min(negative.min(), positive.min()) >= 0.5
    thresholded = copies_score(column, v)
    rising = negative.max() <= positive.min() or names.usual_positive(list(without_strays(seen, 2))) is None
    if not high_enough:
        if named and not thresholded:
            raise confidence_question(score, column.name)
        return False
    if not (thresholded and rising):
        return True
    # The column is also what a cut-off on P(positive) would give.
    if never_under_half and not named:
        raise confidence_question(score, column.name)
    return bool(never_under_half)


def _is_confidence_among(n_classes: int, v: np.ndarray, score: str) -> bool:
    """Tell whether `v` is high enough to be the confidence in one of so many classes.

    The likeliest of K classes has a probability of at least 1/K. A couple of classes may never be predicted.
    """
    least = 0.5 if n_classes == 1 else 1 / (n_classes + 2)
    return bool(np.nanquantile(v, _LOWEST) >= least) or (n_classes > 1 and _is_named_as_confidence(score))


def confidence_question(score: str, *columns: str) -> Ambiguous:
    return Ambiguous(
        f"{quoted(score)} may be the confidence in the class that {' or '.join(map(quoted, columns[:3]))} predicts, "
        "or the probability of the positive class. Which column is the predicted class (none, for the latter)?",
        "predicted",
        columns,
    )


def check_no_prediction(free: Columns, score: str, v: np.ndarray, label: Column, told: Told) -> None:
    """Ask before `v` is taken for P(positive), if it looks like a confidence and a column could be the prediction."""
    scored = ~np.isnan(v)
    truths = without_strays(told.plain(told.applied(values_of(label, scored))), 2)
    many = len(truths) > 2 and not told.positive
    never_unsure = np.count_nonzero(scored) >= ENOUGH_ROWS and np.nanquantile(v, _LOWEST) >= 0.5
    if not (many or never_unsure or hints.says(score, hints.CONFIDENCE)):
        return

    def could_be(column: Column) -> bool:
        values = classes_of(column, scored)
        if len(values) < 2 or (not many and copies_score(column, v)):
            return False
        if many:
            return overlap(values, truths)
        if len(values) > 2 or not (never_unsure or overlap(values, truths)):
            return False
        named = hints.says(column.name, hints.PREDICTION | hints.MAYBE_TRUTH)
        return (named and never_unsure) or follows_score(column, codes_among(label, list(truths)).astype(float))

    if found := [name for name, column in free.items() if could_be(column)]:
        raise confidence_question(score, *found)
