"""A column's values as would-be classes: spellings merged, and what the user says of them applied."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..values import names
from .strays import Seen


def without_missing(seen: Seen, also_seen: Collection[str] = ()) -> Seen:
    """Leave out NA and the like, unless the model knows that class or it is the only value beside one plain word."""
    known = set(map(names.key, also_seen))
    real = {name: n for name, n in seen.items() if not names.is_missing(name) or names.key(name) in known}
    lone_word = len(real) == 1 and not any(names.opposite(name) or name.isdigit() for name in real)
    return seen if lone_word and len(seen) == 2 and "?" not in seen else real


def without_markers(seen: Seen, classes: Collection[str] = ()) -> Seen:
    """Leave out −100, "pending" and the like, unless they are known `classes`. Beside 1 alone, −1 is a class."""
    plain = {names.key(name) for name in seen if not names.is_marker(name)}
    kept = plain | set(map(names.key, classes)) | ({"-1"} if plain <= {"1"} else set())
    return {name: n for name, n in seen.items() if names.key(name) in kept}


def without_strays(seen: Seen, n_classes: int) -> Seen:
    """Return the `n_classes` commonest values, if the rest are so rare that they can only be slips."""
    ranked = sorted(seen, key=seen.__getitem__, reverse=True)
    strays, total = sum(seen[name] for name in ranked[n_classes:]), sum(seen.values())
    if not strays or strays > max(total / 100, min(2, total / 10)) or seen[ranked[n_classes - 1]] < 2 * strays:
        return seen
    return {name: n for name, n in seen.items() if name in ranked[:n_classes]}


def case_matters(columns: Sequence[Seen]) -> bool:
    """Tell whether every column has a class in two letter cases, and too often for that to be a slip."""

    def twins(seen: Seen) -> set[str]:
        totals = Counter[str]()
        for name, n in seen.items():
            totals[names.key(name)] += n
        common = [name for name, n in seen.items() if n >= max(2, totals[names.key(name)] / 20)]
        yes_or_no = all(names.digit(name) or names.is_missing(name) for name in common)
        return {key for key in names.twins(common) if not (names.digit(key) and (yes_or_no or len(key) > 1))}

    return bool(columns) and bool(set.intersection(*map(twins, columns)) - names.MISSING)


def merged(seen: Seen, *, cased: bool = False) -> Seen:
    """Count the spellings of one value, such as Yes, yes, TRUE and 1, together under the commonest of them."""
    yes_or_no = not cased and _is_yes_or_no(seen)

    def meaning(name: str) -> str:
        if cased:
            return names.cased_key(name)
        digit = names.digit(name) if yes_or_no else None
        return digit or names.bare(name)

    groups = defaultdict(list)
    for name in seen:
        groups[meaning(name)].append(name)
    totals = {}
    for spellings in groups.values():
        commonest = max(spellings, key=lambda name: (seen[name], name))
        totals[commonest] = sum(seen[name] for name in spellings)
    return {name: totals[name] for name in names.in_order(totals)}


def _is_yes_or_no(seen: Seen) -> bool:
    """Tell whether the values say both yes and no, and are not a wider set of numbers or letters."""
    letters = {names.key(name) for name in seen if len(name) == 1 and name.isalpha()}
    numbers = [name for name in seen if names.bare(name).isdigit() and not names.is_marker(name)]
    if not all(map(names.digit, numbers)) or not (letters <= {"y", "n"} or letters <= {"t", "f"}):
        return False
    return {"0", "1"} <= set(map(names.digit, seen))


@dataclass(frozen=True)
class Told:
    """What the user says some values mean, through --ignore, --other, --read-as and --positive."""

    dropped: tuple[str, ...]  # not labelled, or no class
    pairs: tuple[tuple[str, str], ...]
    positive: str | None

    @property
    def classes(self) -> list[str]:
        return [*(name for _, name in self.pairs), *filter(None, [self.positive])]

    def applied(self, seen: Seen, *, cased: bool = False) -> Seen:
        """Return the values that may be classes. The empty cell is one only if it is read as one."""
        key = names.cased_key if cased else names.key
        dropped, renamed = set(map(key, self.dropped)), {key(value): name for value, name in self.pairs}
        spelled, found = {key(name): name for name in sorted(seen, key=seen.__getitem__)}, Counter[str]()
        for value, n in seen.items():
            name = renamed.get(key(value), value)
            if name and key(value) not in dropped:
                found[spelled.get(key(name), name)] += n
        return merged(found, cased=cased)

    def plain(self, seen: Seen, also_seen: Collection[str] = ()) -> Seen:
        """Leave out the values that only say that there is no answer."""
        known = [*self.classes, *also_seen]
        return without_markers(without_missing(seen, known), known)
