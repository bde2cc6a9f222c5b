"""The classes: what they are called, which score column is whose, and which is positive."""

import re
from collections.abc import Sequence
from os.path import commonprefix

from . import names
from .errors import Ambiguous, InputError, listed, quoted

Seen = dict[str, int]  # how many rows have each value of a column


def without_missing(seen: Seen, also_seen: Sequence[str] = ()) -> Seen:
    """Less NA and the like, unless the model knows that class or it is the only other one beside a plain word."""
    known = set(map(names.key, also_seen))
    real = {name: n for name, n in seen.items() if names.key(name) not in names.MISSING or names.key(name) in known}
    lone_word = len(real) == 1 and not any(names.opposite(name) or name.isdigit() for name in real)
    return seen if lone_word and len(seen) == 2 and "?" not in seen else real


def without_strays(seen: Seen, n_classes: int) -> Seen:
    """The `n_classes` commonest values, if the rest are so rare that they can only be slips."""
    ranked = sorted(seen, key=seen.__getitem__, reverse=True)
    strays, total = sum(seen[name] for name in ranked[n_classes:]), sum(seen.values())
    if not strays or strays > max(total / 100, min(2, total / 10)) or seen[ranked[n_classes - 1]] <= strays:
        return seen
    return {name: n for name, n in seen.items() if name in ranked[:n_classes]}


def _affixes(columns: Sequence[str]) -> tuple[str, str]:
    return commonprefix(columns), commonprefix([name[::-1] for name in columns])[::-1]  # noqa: RUF071 (not paths)


def own_names(columns: Sequence[str]) -> list[str]:
    """The columns' names less the words that they share: `p_cat` and `p_car` give `cat` and `car`."""
    prefix, suffix = _affixes(columns)
    numbered = all(name[len(prefix) : len(name) - len(suffix)].isdigit() for name in columns)
    start = len(re.sub(r"\d+$" if numbered else r"[^\W_]+$", "", prefix))
    end = len(re.sub(r"^[^\W_]+", "", suffix))
    own = [name[start : len(name) - end].strip() for name in columns]
    return own if all(own) and len(set(map(names.key, own))) == len(own) else list(columns)


def named_classes(columns: Sequence[str], seen: Seen) -> list[str] | None:
    """Each column's class, if the columns are named after (nearly) all the rows' classes."""
    prefix, suffix = _affixes([name.lower() for name in columns])
    own, total = own_names(columns), sum(without_missing(seen).values())
    cuts = [(start, end) for start in range(len(prefix) + 1)[:-40:-1] for end in range(len(suffix) + 1)[:-10:-1]]
    for spelling in (str, lambda name: "".join(names.words(name))):  # R and SQL rewrite punctuation in names
        values = list(map(spelling, seen))
        for start, end in cuts:
            stems = [spelling(name[start : len(name) - end]) for name in columns]
            found = {place: name for name, place in zip(seen, names.class_indices(values, stems), strict=True)}
            found.pop(-1, None)
            unmatched = total - sum(seen[name] for name in found.values())
            shifted = unmatched > 0 and len(found) < len(columns)  # classes 1 and 2, one rare, beside p0 and p1
            if found and not shifted and unmatched <= max(total / 100, min(2, total / 10)):
                return [found.get(place, name) for place, name in enumerate(own)]
    return None


def classes_by_position(n_columns: int, label: str, seen: Seen) -> list[str]:
    values = list(without_strays(seen if len(seen) == n_columns else without_missing(seen), n_columns))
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
    """The class whose probability a lone column claims to be, as `prob_good` and `P(y=0)` do."""
    filler = names.PROBABILITY | names.PREDICTION | {"class", "of", "is"} | set(names.words(label or ""))
    words = names.words(score)
    for name in sorted(pair, key=len, reverse=True):
        own = names.words(name)
        for start in range(len(words)):
            rest = set(words[:start] + words[start + len(own) :])
            # score_1 may be the first model's, and 0 is what pandas calls any unnamed column.
            claims = rest and rest <= filler if names.key(name).isdigit() else rest <= filler | names.SCORE
            if own and words[start : start + len(own)] == own and claims:
                return name
    return None


def complete_pair(values: list[str], positive: str | None) -> list[str]:
    """Two classes, from a file that shows one or none."""
    if not values:
        values = [positive or "1"]
    if len(values) == 2:
        return values
    (only,) = values
    if positive and names.key(positive) != names.key(only):
        return [only, positive]
    other = names.opposite(only) or (positive and f"not {only}")
    if not other:
        question = f"Every row is {quoted(only)}. Which class is positive: that one, or another (name it)?"
        raise Ambiguous(question, "positive", [only])
    return [only, other]


def chosen_positive(positive: str, pair: Sequence[str]) -> str:
    (place,) = names.class_indices([positive], pair)
    if place < 0:
        raise InputError(f"The positive class {quoted(positive)} is not in the file, whose classes are {listed(pair)}.")
    return pair[place]
