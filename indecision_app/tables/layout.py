"""What the user asks for (`Choices`) and how a file is then read (`Layout`)."""

from dataclasses import dataclass

from . import limits, names
from .errors import InputError, listed

SCALES = ("probability", "percent", "logit", "measurement")
DIRECTIONS = ("higher", "lower")


@dataclass(frozen=True)
class Choices:
    """Overrides of the guesses. None means guess; "" means there is no such column."""

    label: str | None = None
    score: tuple[str, ...] | None = None
    positive: str | None = None
    scale: str | None = None
    direction: str | None = None
    predicted: str | None = None
    count: str | None = None
    amount: str | None = None


@dataclass(frozen=True)
class Layout:
    """Which column is what. Rule files store it, so its fields and their meaning never change (see `scoring`)."""

    classes: tuple[str, ...]  # of two, the second is positive
    score: tuple[str, ...]
    scale: str = "probability"
    direction: str = "higher"
    predicted: str | None = None
    label: str | None = None
    count: str | None = None
    amount: str | None = None

    def __post_init__(self) -> None:
        for field in ("classes", "score"):
            value = getattr(self, field)
            _require(isinstance(value, list | tuple) and all(map(_is_name, value)), f"{field} must be a list of names")
            _require(len(set(map(names.key, value))) == len(value), f"{field} has a name twice: {listed(value)}")
            object.__setattr__(self, field, tuple(value))  # JSON gives lists
        for field in ("predicted", "label", "count", "amount"):
            value = getattr(self, field)
            _require(value is None or _is_name(value), f"{field} must be a column's name")
        _require(self.scale in SCALES, f"scale must be one of {listed(SCALES)}")
        _require(self.direction in DIRECTIONS, f"direction must be one of {listed(DIRECTIONS)}")
        self._check_shape(len(self.classes), len(self.score))

    def _check_shape(self, n_classes: int, n_scores: int) -> None:
        _require(2 <= n_classes <= limits.MAX_CLASSES, f"there must be 2 to {limits.MAX_CLASSES:,} classes")
        if self.predicted is not None:
            _require(n_scores == 1, "a predicted class goes with one score column, its confidence")
        else:
            fits = n_scores == n_classes or (n_scores, n_classes) == (1, 2)
            _require(fits, f"{n_classes} classes need a score column each, not {n_scores}")
        if self.predicted is not None or n_scores > 1:
            _require(self.scale != "measurement", "a measurement is one column, with no predicted class")
            _require(self.direction == "higher", 'direction "lower" is for one column, with no predicted class')

    @property
    def undecided(self) -> str:
        """The decision written for a case sent to review: never the name of a class."""
        taken = set(map(names.key, self.classes))
        free = [word for word in ("undecided", "review", "abstain") if word not in taken]
        return free[0] if free else names.unused("undecided", self.classes)


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise InputError(f"The columns cannot be read this way: {problem}.")
