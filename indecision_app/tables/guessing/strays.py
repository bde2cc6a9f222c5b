"""Truths and predictions that are none of a layout's classes: which are slips, and which need a question."""

from collections.abc import Sequence

from ..errors import Ambiguous, Answers, listed, quoted
from ..layout import FEW_CLASSES, UNKNOWN, UNLABELLED, Layout
from ..values import names

Seen = dict[str, int]  # how many rows have each value of a column


def stray_truths(seen: Seen, layout: Layout, *, stored: bool) -> list[str]:
    """Return the truths that can safely count as no class. `seen` includes the empty cell."""
    column, classes = layout.label or "", layout.classes
    strays, absent = _strays_and_absent(seen, layout, predicted=False)
    own_class = not stored and bool(layout.predicted or absent)
    markers = [value for value in strays if names.is_marker(value)]
    if markers:
        raise question(column, markers, classes, "which may mean not labelled", "ignore", own_class=own_class)
    for value in strays[:FEW_CLASSES]:
        if near := names.similar_class(value, classes):
            raise question(column, [value], classes, f"which may mean {quoted(near)}", "read_as", own_class=own_class)
    too_many = (stored or layout.accepts) and _too_many(seen, strays)
    may_replace_a_class = absent and len(classes) <= FEW_CLASSES
    if strays and (too_many or may_replace_a_class):
        raise _recoding_question(column, strays, absent, layout, stored=stored, predicted=False)
    if len(classes) == 2 and len(absent) == 1:
        _check_gaps(seen, layout, absent[0])
    return strays


def stray_predictions(seen: Seen, layout: Layout, *, stored: bool) -> list[str]:
    """Return the predictions that can safely go undecided."""
    strays, absent = _strays_and_absent(seen, layout, predicted=True)
    renamed = [
        value
        for value in (strays[:FEW_CLASSES] if absent and len(layout.classes) <= FEW_CLASSES else ())
        if not names.is_marker(value) and (seen[value] > 2 or (not stored and names.similar_class(value, absent)))
    ]
    if renamed or (stored and _too_many(seen, strays)):
        raise _recoding_question(
            layout.predicted or "", renamed or strays, absent, layout, stored=stored, predicted=True
        )
    return strays


def the_rest(seen: Seen, layout: Layout) -> list[str]:
    """Return the truths to pool against the positive class: all but those that need a question."""
    strays, _ = _strays_and_absent(seen, layout, predicted=False)
    return [
        value for value in strays if not names.is_marker(value) and not names.similar_class(value, layout.classes[1:])
    ]


def _strays_and_absent(seen: Seen, layout: Layout, *, predicted: bool) -> tuple[list[str], list[str]]:
    """Return the values that nothing explains, commonest first, and the classes that do not occur."""
    places = dict(zip(seen, layout.places(seen, predicted=predicted), strict=True))
    strays = sorted((value for value in seen if places[value] == UNKNOWN), key=lambda value: (-seen[value], value))
    present = set(places.values())
    return strays, [name for place, name in enumerate(layout.classes) if place not in present]


def most_slips(n_rows: float) -> float:
    """Say how many rows may be odd by accident: 1%, or two of a small file."""
    return min(max(2, n_rows / 100), n_rows / 3)


def _too_many(seen: Seen, strays: list[str]) -> bool:
    total = sum(n for value, n in seen.items() if not names.is_missing(value))
    return sum(seen[value] for value in strays) > most_slips(total)


def _check_gaps(seen: Seen, layout: Layout, absent: str) -> None:
    """Ask what a gap means where only one class is ever written down, since it may be the other."""
    told = set(map(names.key, layout.ignore))
    places = zip(seen, layout.places(seen), strict=True)
    gaps = [value for value, place in places if place == UNLABELLED and names.key(value) not in told]
    if gaps:
        present = next(name for name in layout.classes if name != absent)
        gap = "an empty cell" if gaps == [""] else listed(gaps)
        answers: Answers = {
            f"it means {quoted(absent)}": {"read_as": tuple(f"{value}={absent}" for value in gaps)},
            "it means not labelled": {"ignore": tuple(gaps)},
        }
        asked = f"The only class in {quoted(layout.label or '')} is {quoted(present)}. What does {gap} there mean?"
        raise Ambiguous(asked, "read_as", gaps, answers)


def _recoding_question(
    column: str, strays: list[str], absent: list[str], layout: Layout, *, stored: bool, predicted: bool
) -> Ambiguous:
    if layout.accepts:
        why = "which says neither right nor wrong"
    else:
        why = f"but the {'rule' if stored else 'file'}'s classes are {listed(layout.classes)}"
        if absent:
            why += f" and it has no {listed(absent, 3)}"
    values = strays[:1] if absent and len(strays) <= FEW_CLASSES else strays
    return question(column, values, [*absent, *layout.classes], why, "read_as", predicted=predicted)


def question(
    column: str,
    values: list[str],
    classes: Sequence[str],
    why: str,
    field: str,
    *,
    predicted: bool = False,
    own_class: bool = False,
) -> Ambiguous:
    """Ask what some values mean. The answers that set `field` come first."""
    near = names.similar_class(values[0], classes)
    answers: Answers = {
        f"it means {quoted(name)}": {"read_as": tuple(f"{value}={name}" for value in values)}
        for name in list(dict.fromkeys([near, *classes] if near else classes))[:5]
    }
    answers["it is never decided" if predicted else "it means not labelled"] = {"ignore": tuple(values)}
    if not predicted:
        answers["it is no class, so deciding such a case is a mistake"] = {"other": tuple(values)}
    if own_class:
        answers["it is a class of its own"] = {"read_as": tuple(f"{value}={value}" for value in values)}
    answers = dict(sorted(answers.items(), key=lambda answer: field not in answer[1]))
    return Ambiguous(f"{quoted(column)} has {listed(values, 6)}, {why}. What does it mean?", field, values, answers)
