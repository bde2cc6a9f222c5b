"""Which column holds the predicted class, where the score is the confidence in it."""

import numpy as np

from ..errors import Ambiguous, quoted
from ..values import names
from ..values.columns import Column, Columns
from ..values.names import TruthName
from .guess_values import Told, case_matters, without_strays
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
from .strays import Seen

_LOWEST = 0.01  # the quantile that stands for the least score, which may be a slip


def predicted_when_high(free: Columns, x: np.ndarray, pair: list[str]) -> str | None:
    """The class that the model's own prediction gives to high scores."""
    for column in free.values():
        if names.says(column.name, names.PREDICTION) and copies_score(column, x):
            levels = column.classes()
            (place,) = names.class_indices([levels.names[levels.codes[np.nanargmax(x)]]], pair)
            return pair[place] if place >= 0 else None
    return None


def find_predicted(free: Columns, score: str, v: np.ndarray, label: Column | None) -> str | None:
    """The column of predicted classes, if the probability `v` is the confidence in it and not P(positive)."""
    scored = ~np.isnan(v)
    seen = {name: classes_of(column, scored) for name, column in free.items()}
    seen = {name: values for name, values in seen.items() if values}
    truths = [label] if label else [free[name] for name in seen if names.truth_rank(name) > TruthName.NOT]
    sure_truths = [truth for truth in truths if label or names.truth_rank(truth.name) is TruthName.SURELY]
    says_so = names.says(score, names.CONFIDENCE | names.LOG) or names.words(score) == ["prediction", "score"]

    found = [name for name in seen if names.says(name, names.PREDICTION)]
    if sure_truths and not says_so and all(len(classes_of(truth, scored)) == 2 for truth in sure_truths):
        # A prediction of something else, or a decision with "undecided" in it, is not this model's class.
        found = [name for name in found if len(seen[name]) <= 2]
    if not found:
        found = _labels_beside_a_truth(seen, truths if scored.sum() >= ENOUGH_ROWS else sure_truths, scored)
    found = [name for name in found if _is_confidence(free[name], v, seen[name], score, says_so)]
    if len(found) > 1:
        raise Ambiguous(f"{quoted(score)} is the confidence in a predicted class. In which column?", "predicted", found)
    if not found:
        return None
    others = [truth for truth in truths if truth.name != found[0]]
    if not _is_surely_predicted(free[found[0]], list(seen[found[0]]), score, others):
        raise confidence_question(score, found[0])
    return found[0]


def _labels_beside_a_truth(seen: dict[str, Seen], truths: list[Column], scored: np.ndarray) -> list[str]:
    """Some tools call their prediction "label". Another column then has the same classes."""
    return [
        name
        for name, values in seen.items()
        if names.truth_rank(name) is TruthName.MAYBE
        and any(truth.name != name and overlap(values, values_of(truth, scored)) for truth in truths)
    ]


def _is_surely_predicted(column: Column, classes: list[str], score: str, truths: list[Column]) -> bool:
    """By its whole name, as `predicted_species` beside `species` is, or because it mostly agrees with a truth."""
    if names.is_prediction(column.name, about=[score, *(truth.name for truth in truths)]):
        return True
    codes = codes_among(column, classes)
    return any(truth.levels is not None and agree(codes, codes_among(truth, classes)) for truth in truths)


def _is_confidence(column: Column, v: np.ndarray, seen: Seen, score: str, says_so: bool) -> bool:
    exact = column.classes(exact=True).seen()
    seen, sides = (exact, None) if len(exact) > 2 and case_matters([exact]) else (seen, two_sides(column, v))
    if sides is None:  # the likeliest of K classes has at least 1/K; some classes may never be predicted
        least = 0.5 if len(seen) == 1 else 1 / (len(seen) + 2)
        return bool(np.nanquantile(v, _LOWEST) >= least) or (says_so and len(seen) > 1)
    negative, positive = sides
    # A confidence is at least the threshold on one side and one minus the threshold on the other.
    could_be = np.quantile(negative, _LOWEST) + np.quantile(positive, _LOWEST) >= 1 - 1e-3
    thresholded = copies_score(column, v)
    rising = negative.max() <= positive.min() or names.usual_positive(list(without_strays(seen, 2))) is None
    if could_be and (says_so or not (thresholded and rising)):
        return not (thresholded and rising and min(negative.min(), positive.min()) < 0.5)
    if (could_be and min(negative.min(), positive.min()) >= 0.5) or (says_so and not thresholded):
        raise confidence_question(score, column.name)
    return False


def confidence_question(score: str, *columns: str) -> Ambiguous:
    return Ambiguous(
        f"{quoted(score)} may be the confidence in the class that {' or '.join(map(quoted, columns[:3]))} predicts, "
        "or the probability of the positive class. Which column is the predicted class (none, for the latter)?",
        "predicted",
        columns,
    )


def check_no_prediction(free: Columns, score: str, v: np.ndarray, label: Column, told: Told) -> None:
    """Before `v` is taken for P(positive): ask if it looks like a confidence and a column could be the prediction."""
    scored = ~np.isnan(v)
    truths = without_strays(told.plain(told.applied(values_of(label, scored))), 2)
    many = len(truths) > 2 and not told.positive
    never_unsure = np.count_nonzero(scored) >= ENOUGH_ROWS and np.nanquantile(v, _LOWEST) >= 0.5
    if not (many or never_unsure or names.says(score, names.CONFIDENCE)):
        return

    def could_be(column: Column) -> bool:
        values = classes_of(column, scored)
        if len(values) < 2 or (not many and copies_score(column, v)):
            return False
        if many:
            return overlap(values, truths)
        if len(values) > 2 or not (never_unsure or overlap(values, truths)):
            return False
        named = names.says(column.name, names.PREDICTION | names.MAYBE_TRUTH)
        return (named and never_unsure) or follows_score(column, codes_among(label, list(truths)).astype(float))

    if found := [name for name, column in free.items() if could_be(column)]:
        raise confidence_question(score, *found)
