"""How a file is read: which column is what, and what its values mean."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import isfinite

from indecision_core.scores import FAR, SCALES

from . import limits
from .choices import DECIMALS, DIRECTIONS, Choices, Pairs
from .errors import InputError, listed, quoted
from .values import hints, names
from .values.group_spellings import other_spellings
from .values.scales import converted

WRITTEN = ("decimal comma", "thousands", "percent sign", "decoration", "censored", "unit", "plus", "named limit")
QUANTILES = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)
UNLABELLED, OTHER, UNKNOWN = -1, -2, -3  # the places of values that are no class
VERDICTS = ("wrong", "accept")  # the classes where the score is a confidence in an answer
MOST_GROUPS = 200
FEW_CLASSES = 20  # with more, some are absent from any file and many have like names
_LISTS_OF_TEXTS = (
    *("ignore", "other", "never_decided", "written", "stated", "groups", "thousands_points"),
    *("stray_truths", "stray_predictions", "pooled_truths"),
)


@dataclass(frozen=True)
class Layout:
    """Which column is what. Rule files store it, so a field never changes its meaning and a new one has a default.

    Parameters
    ----------
    classes : tuple of str
        Of two, the second is positive.
    score : tuple of str
        One column, or one for each class in their order.
    scale, direction, predicted, label, count, amount, decimal, weight, unit, group
        As in `Choices`, with None for no such column. Reading a file fills in the other fields.

    Examples
    --------
    >>> Layout(("legit", "fraud"), ("p",), label="y").places(["FRAUD", "legit", ""])
    [1, 0, -1]
    """

    classes: tuple[str, ...]
    score: tuple[str, ...]
    scale: str = "probability"
    direction: str = "higher"
    predicted: str | None = None
    label: str | None = None
    count: str | None = None
    amount: str | None = None
    ignore: tuple[str, ...] = ()  # as a truth, not labelled; as a prediction, never decided
    other: tuple[str, ...] = ()  # truths that the user said are no class
    read_as: tuple[tuple[str, str], ...] = ()  # (value, class)
    never_decided: tuple[str, ...] = ()  # predictions that are no true class, as versions 1 and 2 stored them
    decimal: str | None = None  # the user's word on cells such as 1,234
    sums_to_one: bool = True
    complement: str | None = None  # the negative class's column, where the positive's is enough
    written: tuple[str, ...] = ()  # what the score cells held besides plain numbers
    censored: tuple[float | None, float | None] = (None, None)  # scores beyond these edges tie at them
    quantiles: tuple[float, ...] = ()  # of the scores that the layout was made on, rounded
    stated: tuple[str, ...] = ()  # which of scale and decimal the user gave for a later file
    accepts: bool = False  # the score is a confidence in an answer, and the classes are `VERDICTS`
    answer: str | None = None  # free text, right where it equals `label`; without it, `label` says if it was right
    weight: str | None = None
    unit: str | None = None
    independent: bool = False  # the user said that there is no unit
    group: str | None = None
    groups: tuple[str, ...] = ()  # that column's values in the rule's own file
    never_negative: bool = False  # a measurement that was never below 0, so that a negative value is a code
    thousands_points: tuple[str, ...] = ()  # the columns, of the score and the amount, in which 6.895 is 6895
    # Values of the rule's own file that the user never named. Any may be a private note, so these are `fingerprints`.
    stray_truths: tuple[str, ...] = ()  # they are no class
    stray_predictions: tuple[str, ...] = ()  # they are never decided
    pooled_truths: tuple[str, ...] = ()  # they are the negative class, where one class is set against the rest

    def __post_init__(self) -> None:
        """Refuse a layout that makes no sense, since it may come from a rule file that was edited."""
        self._check_names()
        self._check_settings()
        self._check_what_was_observed()
        _require(self.accepts or not self.answer, "an answer goes with a confidence in it")
        _require(not (self.count and self.unit), "a row that counts several cases has no one unit")
        self._check_shape(len(self.classes), len(self.score))
        self._check_pairs()

    def _check_names(self) -> None:
        for field in ("classes", "score"):
            _require(all(map(_is_name, self._sequence(field))), f"{field} must be a list of names")
            given = getattr(self, field)
            _require(len(set(map(names.cased_key, given))) == len(given), f"{field} has a name twice: {listed(given)}")
        for field in _LISTS_OF_TEXTS:
            _require(all(isinstance(text, str) for text in self._sequence(field)), f"{field} must be a list of texts")
        for field in ("predicted", "label", "count", "amount", "complement", "answer", "weight", "unit", "group"):
            value = getattr(self, field)
            _require(value is None or _is_name(value), f"{field} must be a column's name")

    def _check_settings(self) -> None:
        _require(self.scale in SCALES, f"scale must be one of {listed(SCALES)}")
        _require(self.direction in DIRECTIONS, f"direction must be one of {listed(DIRECTIONS)}")
        _require(self.decimal in (None, *DECIMALS), f"decimal must be one of {listed(DECIMALS)}")
        for field in ("sums_to_one", "accepts", "independent", "never_negative"):
            _require(isinstance(getattr(self, field), bool), f"{field} must be true or false")

    def _check_what_was_observed(self) -> None:
        edges, quantiles = self._sequence("censored"), self._sequence("quantiles")
        _require(len(edges) == 2 and all(x is None or _is_number(x) for x in edges), "censored must be two edges")
        _require(len(quantiles) in (0, len(QUANTILES)) and all(map(_is_number, quantiles)), "quantiles are damaged")
        _require(len(self.groups) <= MOST_GROUPS and bool(self.group) == bool(self.groups), "the groups are damaged")

    def _sequence(self, field: str) -> tuple[object, ...]:
        """Turn a field that JSON gave as a list into a tuple, and return its items, which are not yet checked."""
        value = getattr(self, field)
        _require(isinstance(value, list | tuple), f"{field} must be a list")
        value = tuple(tuple(item) if isinstance(item, list) else item for item in value)
        object.__setattr__(self, field, value)
        return value

    def _check_shape(self, n_classes: int, n_scores: int) -> None:
        _require(2 <= n_classes <= limits.MAX_CLASSES, f"there must be 2 to {limits.MAX_CLASSES:,} classes")
        if self.accepts:
            alone = self.classes == VERDICTS and n_scores == 1 and self.predicted is None
            _require(alone, "whether an answer was right goes with one score column, the confidence in it")
        elif self.predicted is not None:
            _require(n_scores == 1, "a predicted class goes with one score column, its confidence")
        else:
            fits = n_scores == n_classes or (n_scores, n_classes) == (1, 2)
            _require(fits, f"{n_classes} classes need a score column each, not {n_scores}")
        if self.predicted is not None or n_scores > 1:
            _require(self.scale != "measurement", "a measurement is one column, with no predicted class")
            _require(self.direction == "higher", 'direction "lower" is for one column, with no predicted class')

    def _check_pairs(self) -> None:
        for pair in self._sequence("read_as"):
            is_pair = isinstance(pair, tuple) and len(pair) == 2 and all(isinstance(text, str) for text in pair)
            _require(is_pair, "read_as must be a list of pairs of texts")
        targets = [name for _, name in self.read_as]
        for name, place in zip(targets, self._indices(targets), strict=True):
            _require(place >= 0, f"{quoted(name)} is not one of the classes, {listed(self.classes)}")

    @property
    def correct(self) -> str | None:
        """The column that says whether an answer was right."""
        return self.label if self.accepts and not self.answer else None

    @property
    def may_seem_answers(self) -> bool:
        """Whether naming these columns could be taken to mean a confidence in an answer."""
        return len(self.classes) > FEW_CLASSES if self.predicted else hints.means_verdict(self.label or "")

    @property
    def undecided(self) -> str:
        """The decision written for a case sent to review: never the name of a class."""
        if self.accepts:
            return "escalate"
        taken = set(map(names.key, self.classes))
        free = [word for word in ("undecided", "review", "abstain") if word not in taken]
        return free[0] if free else names.unused("undecided", self.classes)

    @property
    def only_bounded(self) -> bool:
        """Whether the score is taken as a probability only because it lies from 0 to 1, and so is not called one."""
        lone = self.scale == "probability" and not (len(self.score) > 1 or self.complement or self.predicted)
        return lone and not hints.may_be_chance(self.score[0])

    @property
    def case_sensitive(self) -> bool:
        """Whether some classes differ only by case."""
        return bool(names.twins(self.classes))

    def places(self, values: Iterable[str], *, predicted: bool = False) -> list[int]:
        """Return each truth's (or prediction's) place among the classes, or UNLABELLED, OTHER or UNKNOWN."""
        values, key = list(values), names.key_among(self.classes)
        pairs = [pair for pair in self.read_as if pair[0] or not predicted]  # an empty prediction is never a class
        targets = self._indices([name for _, name in pairs])
        told = dict.fromkeys(map(key, self.never_decided if predicted else ()), OTHER)
        told |= {key(value): place for (value, _), place in zip(pairs, targets, strict=True)}
        told |= dict.fromkeys(map(key, self.other), OTHER) | dict.fromkeys(map(key, self.ignore), UNLABELLED)
        if predicted:
            met_before = dict.fromkeys(self.stray_predictions, OTHER)
        else:
            met_before = dict.fromkeys(self.stray_truths, OTHER) | dict.fromkeys(self.pooled_truths, 0)

        def place_of(value: str, index: int) -> int:
            if key(value) in told:
                return told[key(value)]
            if index >= 0:
                return index
            if names.is_missing(value):
                return UNLABELLED
            return met_before.get(_fingerprint(value), UNKNOWN)

        return list(map(place_of, values, self._indices(values), strict=True))

    def _indices(self, values: list[str]) -> list[int]:
        return list(map(names.verdict, values)) if self.accepts else names.class_indices(values, self.classes)

    def spellings(self, place: int) -> list[str]:
        """List the ways to write a predicted class, with the values that are read as it and without ignored ones."""
        told = [word for value, _ in self.read_as if value for word in names.variants(value)]
        words = list(dict.fromkeys([*names.spellings(self.classes, place), *told]))
        return [word for word, found in zip(words, self.places(words, predicted=True), strict=True) if found == place]

    def group_places(self, values: Iterable[str]) -> list[int]:
        """Return each value's place among the groups, or −1."""
        values, others = list(values), other_spellings(self.groups)
        places = zip(values, names.class_indices(values, self.groups), strict=True)
        return [place if place >= 0 else others.get(value.strip().lower(), -1) for value, place in places]

    def group_spellings(self, place: int) -> list[str]:
        """Return the ways in which a file or a database may write a group."""
        others = [text for text, own in other_spellings(self.groups).items() if own == place]
        return list(dict.fromkeys([*names.spellings(self.groups, place), *others]))

    def given(self, choices: Choices) -> Layout:
        """Adapt this stored layout to a later file, by what the user says of that file."""
        if choices == Choices():
            return self
        pairs = choices.pairs(self.classes)
        label, predicted, answer = self._truth_columns(choices)
        rescaled = self._on_scale(choices.scale or self.scale)
        ignore, other, read_as = self._values_not_restated(choices, pairs)
        return replace(
            rescaled,
            score=choices.score or self.score,
            complement=None if choices.score else self.complement,
            label=label,
            predicted=predicted,
            answer=answer,
            count=_chosen_column(choices.count, self.count),
            weight=_chosen_column(choices.weight, self.weight),
            unit=_chosen_column(choices.unit, self.unit),
            group=_renamed_column(choices.group, self.group),
            amount=_renamed_column(choices.amount, self.amount),
            ignore=(*ignore, *(choices.ignore or ())),
            other=(*other, *(choices.other or ())),
            read_as=(*read_as, *pairs),
            decimal=choices.decimal or self.decimal,
            independent=self.independent if choices.unit is None else not choices.unit,
            stated=tuple(name for name in ("scale", "decimal") if getattr(choices, name) or name in self.stated),
        )

    def _truth_columns(self, choices: Choices) -> tuple[str | None, str | None, str | None]:
        """Name a later file's `label`, `predicted` and `answer` columns."""
        if choices.correct:
            _require(self.accepts, "the rule decides among classes, so it needs the true class and not a verdict")
            return choices.correct, self.predicted, choices.predicted or None
        label = _chosen_column(choices.label, self.label)
        if self.accepts:
            return label, self.predicted, _chosen_column(choices.predicted, self.answer)
        return label, _chosen_column(choices.predicted, self.predicted), self.answer

    def _values_not_restated(self, choices: Choices, pairs: Pairs) -> tuple[list[str], list[str], Pairs]:
        """Keep what `ignore`, `other` and `read_as` say of the values to which the user gives no new meaning."""
        key = names.key_among(self.classes)
        restated = set(map(key, [*(choices.ignore or ()), *(choices.other or ()), *(value for value, _ in pairs)]))
        ignore = [value for value in self.ignore if key(value) not in restated]
        other = [value for value in self.other if key(value) not in restated]
        return ignore, other, tuple(pair for pair in self.read_as if key(pair[0]) not in restated)

    def _on_scale(self, scale: str) -> Layout:
        if scale == self.scale:
            return self
        _require(scale in SCALES, f"scale must be one of {listed(SCALES)}")
        if "measurement" in (scale, self.scale):
            raise InputError(
                f'The rule is for the scale "{self.scale}", and "{scale}" cannot be turned into it: a measurement '
                "is no probability. Make a rule on these scores."
            )
        edges = [None if edge is None else float(converted(edge, self.scale, scale)) for edge in self.censored]
        low, high = (edge if edge is not None and abs(edge) < FAR and len(self.score) == 1 else None for edge in edges)
        return replace(self, scale=scale, censored=(low, high))


def _chosen_column(chosen: str | None, stored: str | None) -> str | None:
    """Apply a choice of column, where None keeps the stored one and "" says that there is none."""
    return stored if chosen is None else chosen or None


def _renamed_column(chosen: str | None, stored: str | None) -> str | None:
    """Apply a choice of a column that decisions need. It can be renamed, but neither added nor dropped."""
    return chosen if stored and chosen else stored


def fingerprints(values: Iterable[str]) -> tuple[str, ...]:
    """Make short hashes by which a layout knows these values again without holding their text."""
    return tuple(sorted(set(map(_fingerprint, values))))


def _fingerprint(value: str) -> str:
    """Return four hex digits of a hash. Countless texts share them, so they cannot be turned back into a name or
    number.
    """
    return hashlib.sha256(names.key(value).encode(errors="backslashreplace")).hexdigest()[:4]


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and isfinite(value)


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise InputError(f"The columns cannot be read this way: {problem}.")
