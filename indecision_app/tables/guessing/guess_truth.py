"""Which columns hold the predicted class and the truth. Columns here are a table's probe."""

import numpy as np

from .. import names
from ..columns import Column, Columns
from ..errors import Ambiguous, quoted
from ..notice import Notice
from ..strays import Seen
from .guess_classes import named_classes
from .guess_scores import is_index
from .guess_values import Told, case_matters, merged, without_markers, without_missing, without_strays

ENOUGH_ROWS = 30  # for a pattern in every row to be no accident
_LOWEST = 0.01  # the quantile that stands for the least score, which may be a slip


def values_of(column: Column, rows: np.ndarray) -> Seen:
    """The column's would-be classes, in rows that have a score."""
    if column.has_fractions and (names.truth_rank(column.name) < 1 or len(np.unique(column.finite)) > 5):
        return {}
    return column.levels.seen(rows) if column.levels else {}


def _classes_of(column: Column, rows: np.ndarray) -> Seen:
    return without_markers(without_missing(merged(values_of(column, rows))))


def codes_among(column: Column, classes: list[str]) -> np.ndarray:
    levels = column.classes()
    return np.array(names.class_indices(levels.names, classes))[levels.codes]


def two_classes(column: Column, x: np.ndarray) -> list[str] | None:
    """The column's values in rows that have a score, if they are two."""
    pair = list(without_strays(_classes_of(column, ~np.isnan(x)), 2))
    return pair if len(pair) == 2 else None


def _two_sides(column: Column, x: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The scores of a two-valued column's rows, value by value, the usual positive last."""
    if not (pair := two_classes(column, x)):
        return None
    scored, codes = ~np.isnan(x), codes_among(column, pair)
    low, high = x[scored & (codes == 0)], x[scored & (codes == 1)]
    return (high, low) if names.usual_positive(pair) == pair[0] else (low, high)


def copies_score(column: Column, x: np.ndarray) -> bool:
    """Whether the column is the score thresholded, or (for x of shape (n, K)) the likeliest class."""
    if x.ndim == 1:
        sides = _two_sides(column, x)
        return sides is not None and apart(*sides)
    scored = ~np.isnan(x).any(axis=1)
    codes, top = column.classes().codes[scored], x[scored]
    clear = (top == top.max(axis=1, keepdims=True)).sum(axis=1) == 1
    pairs = set(zip(codes[clear].tolist(), top.argmax(axis=1)[clear].tolist(), strict=True))
    return 1 < len(pairs) == len({code for code, _ in pairs}) == len({place for _, place in pairs})


def apart(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether one cut-off parts the two sets of scores."""
    return bool(len(one) and len(other)) and (_all_below(one, other) or _all_below(other, one))


def _all_below(low: np.ndarray, high: np.ndarray) -> bool:
    """Rounded scores may tie at the threshold, in a few rows."""
    tied = min(np.count_nonzero(low >= high.min()), np.count_nonzero(high <= low.max()))
    return bool(low.max() <= high.min() and tied <= min(len(low), len(high)) / 20)


def predicted_when_high(free: Columns, x: np.ndarray, pair: list[str]) -> str | None:
    """The class that the model's own prediction gives to high scores."""
    for column in free.values():
        if names.says(column.name, names.PREDICTION) and copies_score(column, x):
            levels = column.classes()
            (place,) = names.class_indices([levels.names[levels.codes[np.nanargmax(x)]]], pair)
            return pair[place] if place >= 0 else None
    return None


def follows_score(column: Column, x: np.ndarray) -> bool:
    """Whether a two-valued column is related to the score beyond chance."""
    sides = _two_sides(column, x) if x.ndim == 1 else None
    return x.ndim > 1 if sides is None else differ(*sides)


def differ(low: np.ndarray, high: np.ndarray) -> bool:
    """Whether one set of scores lies above the other beyond chance."""
    if not (len(low) and len(high)):
        return False
    low = np.sort(low)
    auc = (np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")).mean() / (2 * len(low))
    return bool(abs(auc - 0.5) > auc_noise(len(low), len(high)))


def auc_noise(n_low: float, n_high: float) -> float:
    """How far from ½ chance alone takes the AUC, but for once in a hundred."""
    return 2.5 * float(np.sqrt((n_low + n_high + 1) / (12 * n_low * n_high)))


def _overlap(seen: Seen, other: Seen) -> bool:
    places = names.class_indices(seen, list(other))
    return 2 * sum(n for n, place in zip(seen.values(), places, strict=True) if place >= 0) > sum(seen.values())


def find_predicted(free: Columns, score: str, v: np.ndarray, label: Column | None) -> str | None:
    """The column of predicted classes, if the probability `v` is the confidence in it and not P(positive)."""
    scored = ~np.isnan(v)
    seen = {name: _classes_of(column, scored) for name, column in free.items()}
    seen = {name: values for name, values in seen.items() if values}
    says_so = names.says(score, names.CONFIDENCE | names.LOG) or names.words(score) == ["prediction", "score"]
    found = [name for name in seen if names.says(name, names.PREDICTION)]
    named_truths = [label] if label else [free[name] for name in seen if names.truth_rank(name) == 2]
    if named_truths:  # a prediction of something else, or a decision with "undecided" in it, is not this model's class
        classes = [_classes_of(truth, scored) for truth in named_truths]
        found = [
            name for name in found if len(seen[name]) <= 2 or any(len(values) != 2 for values in classes) or says_so
        ]
    if not found:  # some tools call their prediction "label"
        truths = [label] if label else [free[name] for name in seen if names.truth_rank(name) >= 0]
        found = [
            name
            for name in seen
            if names.truth_rank(name) == 1
            and any(
                truth.name != name
                and _overlap(seen[name], values_of(truth, scored))
                and (label or names.truth_rank(truth.name) == 2 or scored.sum() >= ENOUGH_ROWS)
                for truth in truths
            )
        ]
    found = [name for name in found if _is_confidence(free[name], v, seen[name], score, says_so)]
    if len(found) > 1:
        raise Ambiguous(f"{quoted(score)} is the confidence in a predicted class. In which column?", "predicted", found)
    return found[0] if found else None


def _is_confidence(column: Column, v: np.ndarray, seen: Seen, score: str, says_so: bool) -> bool:
    exact = column.classes(exact=True).seen()
    seen, sides = (exact, None) if len(exact) > 2 and case_matters([exact]) else (seen, _two_sides(column, v))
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
        values = _classes_of(column, scored)
        if len(values) < 2 or (not many and copies_score(column, v)):
            return False
        if many:
            return _overlap(values, truths)
        if len(values) > 2 or not (never_unsure or _overlap(values, truths)):
            return False
        named = names.says(column.name, names.PREDICTION | names.MAYBE_TRUTH)
        return (named and never_unsure) or follows_score(column, codes_among(label, list(truths)).astype(float))

    if found := [name for name, column in free.items() if could_be(column)]:
        raise confidence_question(score, *found)


def find_label(
    free: Columns, score: list[str], x: np.ndarray, predicted: Column | None, told: Told, notices: list[Notice]
) -> str | None:
    """The truth: a column with the right classes, by name, unless it only repeats the model's own decision."""
    scored = ~np.isnan(x if x.ndim == 1 else x[:, 0])
    seen = {name: told.applied(values_of(column, scored)) for name, column in free.items()}
    mentions = [set(names.words(name)) for name in (*score[:1], *([predicted.name] if predicted else []))]
    ranks = {name: names.truth_rank(name) for name in free}
    for name in free:  # p_default is about default, but Orange's "Tree (Yes)" is by Tree
        if ranks[name] in (0, 1) and names.words(name) and any(set(names.words(name)) < words for words in mentions):
            ranks[name] = -1 if score[0].startswith(f"{name} (") else 2

    def is_flag(name: str) -> bool:
        """Whether the column is set for an event, and otherwise left empty."""
        return "" in free[name].classes().names and (len(free) == 1 or names.means_event(name))

    def fits(name: str) -> bool:
        values = told.plain(seen[name]) or without_missing(seen[name])
        if predicted:
            return _overlap(values, values_of(predicted, scored)) or (ranks[name] > 0 and len(values) > 0)
        if len(values) < 2:
            return len(values) == 1 and (ranks[name] > 0 or is_flag(name))
        k = max(2, len(score))
        against_rest = not (told.positive or "0").isdigit() and names.key(told.positive or "") in map(names.key, values)
        return (
            against_rest or len(without_strays(values, k)) == k or bool(score[1:] and named_classes(score, seen[name]))
        )

    fitting = [name for name in free if ranks[name] >= 0 and fits(name) and (ranks[name] or not is_index(free[name]))]
    misfits = [name for name in free if ranks[name] > 0 and name not in fitting and without_missing(seen[name])]
    if len(score) > 1:
        fitting = [name for name in fitting if ranks[name] or named_classes(score, seen[name])] or fitting
    if misfits and not any(ranks[name] for name in fitting):
        surest = [name for name in misfits if ranks[name] == 2] or misfits
        if not fitting and len(surest) == 1:
            return surest[0]  # reading it will say what is wrong with it
        raise Ambiguous("Which column is the truth?", "label", [*misfits, *fitting])
    # A column that is named as the truth stays so on a file with no errors.
    copies = [name for name in fitting if ranks[name] < 2 and copies_score(free[name], x)]
    rest = [name for name in fitting if name not in copies] or copies
    if any(names.truth_rank(name) < ranks[name] and copies_score(free[name], x) for name in rest):
        # `flagged` beside `flagged_score` may be the score's own verdict.
        rivals = [name for name in rest if ranks[name] == 2 or follows_score(free[name], x)]
        ranks |= dict.fromkeys(rivals, 2)
    best = [name for name in rest if ranks[name] == max(ranks[other] for other in rest)]
    if not best:
        return None
    vouched = ranks[best[0]] or len(free) == 1 or (len(score) > 1 and named_classes(score, seen[best[0]]))
    if len(best) > 1 or not (vouched or best[0] in copies or follows_score(free[best[0]], x)):
        raise Ambiguous("Which column is the truth, if any?", "label", dict.fromkeys([*best, *copies]))
    for name in copies:
        if name != best[0] and ranks[name] >= ranks[best[0]] - 1:
            notices.append(
                Notice(f"{quoted(name)} only repeats the score's decision, so it is a prediction, not the truth.")
            )
    return best[0]
