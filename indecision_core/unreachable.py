"""The exception for a target that cannot be met, and the numbers that it carries. The app words the advice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .rates import Limit

Cause = Literal["floor", "too_few_rows", "weak_scores", "unscored", "uneven_labels", "cap"]


@dataclass(frozen=True)
class StatedLimit:
    """A limit's keyword, the title of its rate, and its value. Unlike a `Limit`, it can be pickled."""

    name: str
    title: str
    value: float
    at_least: bool


def as_stated(limits: Sequence[Limit]) -> tuple[StatedLimit, ...]:
    return tuple(StatedLimit(limit.name, limit.title, limit.value, limit.at_least) for limit in limits)


@dataclass(frozen=True)
class Unproven:
    """So many labelled `rows` certify no rule. They may hold no error at all, or look weak only by bad luck."""

    rows: int
    errorless: bool = False
    may_be_luck: bool = False


@dataclass(frozen=True)
class Shortage:
    """A limit needs `needed` cases of one true class. The `rows` that there are can show only `best`."""

    limit: StatedLimit
    truth: int
    rows: int
    needed: int
    best: float


@dataclass(frozen=True)
class SmallClasses:
    """One class or both have too few cases to show their limits at this confidence, even with no errors."""

    shortages: tuple[Shortage, ...]
    confidence: float


@dataclass(frozen=True)
class NoSide:
    """Neither class can be decided within the limits. `nearest` has the nearest laxer limits for each side."""

    limits: tuple[StatedLimit, ...]
    promised: bool
    nearest: tuple[tuple[StatedLimit, ...], ...]


@dataclass(frozen=True)
class OverCap:
    """The limits send too many cases to review. The `nearest` limits, if there are any, stay within the cap."""

    nearest: tuple[StatedLimit, ...]


@dataclass(frozen=True)
class OffCentre:
    """A centred band cannot reach `delta`, but a free pair of thresholds can, with `gamma` undecided."""

    delta: float
    gamma: float


@dataclass(frozen=True)
class BlankGroups:
    """The cases with no group already exceed the share to review."""


@dataclass(frozen=True)
class FailedGroups:
    """These groups have no rule within the share to review."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class OutsideWindow:
    """The labels speak only for deciding this `side`: 1 for a PPV, 0 for an NPV, or None for an error rate."""

    side: int | None


@dataclass(frozen=True)
class AlmostWindow:
    """The labels would be those of every row past some score, but for a few `gaps`."""

    gaps: int


@dataclass(frozen=True)
class ThinWindow:
    """No rule in a window keeps the limit. The `nearest` limit, if there is one, can be kept."""

    nearest: tuple[StatedLimit, ...]
    planned: bool


Details = (
    Unproven
    | SmallClasses
    | NoSide
    | OverCap
    | OffCentre
    | BlankGroups
    | FailedGroups
    | AlmostWindow
    | OutsideWindow
    | ThinWindow
)


class Unreachable(Exception):
    """No rule meets the target.

    Attributes
    ----------
    reason : str
        One short sentence. It is empty if the caller asked for no explanation, as a slider does.
    cause : str
        "floor" (the classes overlap too much), "too_few_rows", "weak_scores", "unscored" (too many cases have no
        score, or no group), "uneven_labels" (the labelled rows are no fair sample) or "cap" (too many would go to
        review).
    best : float or None
        The lowest target that can be had.
    rows_needed : int or None
        How many rows would do, at least four times in five.
    details : one of the classes above, or None
        The further numbers that advice can be based on.
    """

    def __init__(
        self,
        reason: str,
        *,
        cause: Cause = "floor",
        best: float | None = None,
        rows_needed: int | None = None,
        details: Details | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason, self.cause, self.best, self.rows_needed, self.details = reason, cause, best, rows_needed, details
