"""The classes: what they are called, which score column is whose, and which is positive."""

from collections.abc import Sequence

from ..errors import Ambiguous, Answers, InputError, listed, quoted
from ..values import hints, names
from .seen_values import without_markers, without_missing, without_strays
from .strays import FEW_CLASSES, Seen, question


def named_classes(columns: Sequence[str], seen: Seen) -> list[str] | None:
    """Return each column's class, if the columns are named after the classes of most rows."""
    prefix, suffix = names.affixes([name.lower() for name in columns])
    own, total = names.own_names(columns), sum(without_markers(without_missing(seen)).values())
    cuts = [(start, end) for start in range(len(prefix) + 1)[:-40:-1] for end in range(len(suffix) + 1)[:-10:-1]]
    for spelling in (str, lambda name: "".join(names.words(name))):  # R and SQL rewrite punctuation in names
        values = list(map(spelling, seen))
        for start, end in cuts:
            stems = [spelling(name[start : len(name) - end]) for name in columns]
            found = {place: name for name, place in zip(seen, names.class_indices(values, stems), strict=True)}
            found.pop(-1, None)
            unmatched = total - sum(seen[name] for name in found.values())
            if _is_convincing(list(found.values()), len(columns), unmatched, total):
                return [found.get(place, name) for place, name in enumerate(own)]
    return None


def _is_convincing(matched: list[str], n_columns: int, n_unmatched_rows: int, n_rows: int) -> bool:
    if not matched:
        return False
    if n_unmatched_rows <= 0:
        return True
    # Classes 1 and 2 beside p0 and p1 are matched by position. Words that match are no accident.
    are_words = len(matched) > 1 and not any(names.key(name).isdigit() for name in matched)
    return (len(matched) == n_columns or are_words) and 2 * n_unmatched_rows < n_rows


def classes_by_position(n_columns: int, label: str, seen: Seen) -> list[str]:
    real = seen if len(seen) == n_columns else without_missing(seen)
    values = list(without_strays(real if len(real) == n_columns else without_markers(real), n_columns))
    if len(values) == n_columns:
        return values
    numbers = [str(place) for place in range(n_columns)]
    if "0" in map(names.key, values) and min(names.class_indices(values, numbers)) >= 0:
        return numbers
    raise InputError(
        f"{quoted(label)} has {len(values):,} classes ({listed(values, 6)}), which do not match the {n_columns:,} "
        "score columns by name or in number."
    )


def class_in_name(score: str, label: str | None, pair: Sequence[str]) -> str | None:
    """Return the class whose probability a lone column claims to be, as `prob_good` and `P(y=0)` do."""
    filler = hints.PROBABILITY | hints.PREDICTION | {"class", "of", "is"} | set(names.words(label or ""))
    words = names.words(score)
    for name in sorted(pair, key=len, reverse=True):
        own = names.words(name)
        for start in range(len(words)):
            rest = set(words[:start] + words[start + len(own) :])
            # score_1 may be the first model's, and 0 is what pandas calls any unnamed column.
            claims = rest and rest <= filler if names.key(name).isdigit() else rest <= filler | hints.SCORE
            if own and words[start : start + len(own)] == own and claims:
                return name
    return None


def complete_pair(values: list[str], positive: str | None, *, gaps: bool = False) -> list[str]:
    """Make two classes from a file that shows one or none. If the truth has `gaps`, they may be the other class."""
    if not values:
        values = [positive or "1"]
    if len(values) == 2:
        return values
    (only,) = values
    if positive and names.class_indices([positive], [only, names.opposite(only) or ""]) != [0]:
        return [only, positive]
    other = names.opposite(only) or ((positive or gaps) and f"not {only}")
    if not other:
        asked = f"Every row is {quoted(only)}. Which class is positive: that one, or another (name it)?"
        raise Ambiguous(asked, "positive", [only])
    return [only, other]


def chosen_positive(positive: str, pair: Sequence[str]) -> str:
    (place,) = names.class_indices([positive], pair)
    if place < 0:
        raise InputError(f"The positive class {quoted(positive)} is not in the file, whose classes are {listed(pair)}.")
    return pair[place]


def many_classes_question(label: str, seen: Seen) -> Ambiguous:
    """Ask about a truth that has more than two common values, although there is only one score."""
    ranked = sorted(seen, key=seen.__getitem__, reverse=True)
    for place, value in enumerate(ranked[1:FEW_CLASSES], 1):
        if near := names.similar_class(value, ranked[:place]):
            asked = question(label, [value], ranked[:place], f"which may mean {quoted(near)}", "read_as")
            asked.answers |= _against_the_rest(ranked)
            return asked
    rest, answers = tuple(ranked[2:]), _in_two_vocabularies(ranked) | _against_the_rest(ranked)
    if len(rest) < FEW_CLASSES:
        answers[f"{listed(rest, 3)}: no class, so deciding such a case is a mistake"] = {"other": rest}
        answers[f"{listed(rest, 3)}: not labelled"] = {"ignore": rest}
    return Ambiguous(
        f"{quoted(label)} has {len(seen):,} classes ({listed(seen, 6)}) but there is one score column. More than two "
        "classes need a column each, or the predicted class beside its confidence. Is this the score of one class "
        "against the rest, or are some of these no classes?",
        "positive",
        seen,
        answers,
    )


def _in_two_vocabularies(values: list[str]) -> Answers:
    """Offer to read yes and no as two named classes, since several people may have filled in the column."""
    named = [value for value in values if not names.digit(value)]
    if len(named) != 2:
        return {}
    answers: Answers = {}
    for classes in (named, named[::-1]):
        pairs = [(value, classes[int(digit)]) for value in values if (digit := names.digit(value))]
        meaning = " and ".join(f"{quoted(value)} means {quoted(name)}" for value, name in pairs)
        answers[meaning] = {"read_as": tuple(map("=".join, pairs))}
    return answers


def _against_the_rest(values: list[str]) -> Answers:
    return {f"the score is for {quoted(name)} against the rest": {"positive": name} for name in values[:FEW_CLASSES]}


def predicted_classes(column: str, truths: Seen, predictions: Seen, told: Sequence[str], *, cased: bool) -> list[str]:
    """Return the true classes, less what looks like a slip.

    Predictions add to them only where the truth shows too few.
    """
    places = dict(zip(predictions, names.class_indices(predictions, list(truths)), strict=True))
    new = [name for name in without_markers(predictions, told) if places[name] < 0]
    if len(truths) < 2:
        return names.in_order([*truths, *new])
    if max(places.values(), default=0) < 0:
        raise _unmatched(column, list(truths), new)
    sure = {name for place, name in enumerate(truths) if place in places.values()}
    sure |= {name for name, place in zip(truths, names.class_indices(truths, told), strict=True) if place >= 0}
    truths = _without_notes(truths, sure)
    if cased:  # a prediction of Z is wrong where the truth is z
        return names.in_order(
            {*truths, *(name for name in predictions if names.twins({name, *truths}) >= {names.key(name)})}
        )
    return _without_slips(truths, predictions, sure)


def _without_slips(truths: Seen, predictions: Seen, sure: set[str]) -> list[str]:
    """Leave out the rare truths of a model of two classes, and other spellings of the `sure` classes."""
    common = without_strays(truths, 2) if len(without_markers(predictions)) <= 2 else truths
    few = len(truths) <= FEW_CLASSES and len(sure) > 1
    return [
        name for name in truths if name in sure or (name in common and not (few and names.similar_class(name, sure)))
    ]


def _without_notes(truths: Seen, sure: set[str]) -> Seen:
    """Leave out what look like notes: values that occur once or twice, are never predicted and resemble no class."""
    most_rows = min(2, sum(truths.values()) / 10)

    def is_note(value: str) -> bool:
        if value in sure or truths[value] > most_rows:
            return False
        return not (names.bare(value).isdigit() or names.similar_class(value, sure))

    kept = {value: n for value, n in truths.items() if not is_note(value)}
    return kept if len(kept) >= 2 else truths


def _unmatched(column: str, truths: list[str], predictions: list[str]) -> InputError:
    said = (
        f"The classes in {quoted(column)} ({listed(predictions, 6)}) are not those of the truth ({listed(truths, 6)})."
    )
    if len(truths) != len(predictions):
        return InputError(said)
    answers: Answers = {}
    orders = [truths, truths[::-1]] if len(truths) == 2 else [truths]
    for order in orders:
        pairs = tuple(map("=".join, zip(predictions, order, strict=True)))
        answers[listed(pairs, 4)] = {"read_as": pairs}
    return Ambiguous(f"{said} Which is which?", "read_as", predictions, answers)
