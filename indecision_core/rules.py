"""Rules turn scores into decisions. Counting, certifying and exporting all go through these comparisons."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, replace
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats, Ints, as_floats, check_option, check_range, check_rate

ABSTAIN = -1
LARGEST = float(np.finfo(np.float64).max)


@dataclass(frozen=True)
class Tie:
    """Cases within `width` of a threshold are decided with probability `share`: by default, all that equal it."""

    share: float = 1.0
    width: float = 0.0

    def __post_init__(self) -> None:
        check_rate("share", self.share, zero=True, one=True)
        if not 0 <= self.width < np.inf:
            raise ValueError(f"width must be a finite number of at least 0, got {self.width!r}")

    def admits(self, values: Floats, threshold: float, draws: Floats | float) -> Any:
        """Which values are above the threshold, or tie with it and win their draw."""
        if self.share == 1:
            return values >= threshold - self.width
        return (values > threshold + self.width) | ((values >= threshold - self.width) & (draws < self.share))


class Rule(ABC):
    """Decides a class for each case, or abstains. Made by the solvers, stored by `to_dict`."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def n_classes(self) -> int: ...

    @property
    def ties(self) -> tuple[Tie, ...]:
        return tuple(value for value in vars(self).values() if isinstance(value, Tie))

    @property
    def takes_measurements(self) -> bool:
        return False

    @abstractmethod
    def apply(self, scores: Floats, draws: Floats | float = 0.5, amounts: Floats | None = None) -> Ints:
        """`decide` for checked scores, with the uniform draws that settle a plateau given."""

    def decide(self, scores: ArrayLike, *, amounts: ArrayLike | None = None, seed: int | None = None) -> Ints:
        """A class index or ABSTAIN for each case; a case with a missing (NaN) score is left undecided.

        `scores` has shape (n,) or (n, K), as the source had them (posteriors for a mixture). `amounts` is for
        rules with costs by case, and `seed` settles a plateau.
        """
        values = np.atleast_1d(as_floats("scores", scores))
        if values.shape[1:] != (self.n_classes,) and not (self.n_classes == 2 and values.ndim == 1):
            shape = "(n,)" if self.n_classes == 2 else f"(n, {self.n_classes})"
            raise ValueError(f"scores must have shape {shape} for this rule, got {values.shape}")
        missing = ~np.isfinite(values)
        values = np.where(missing, 0.0, values) if missing.any() else values
        if not self.takes_measurements:
            check_range("scores", values, 0, 1, "probabilities in [0, 1]")
        # A stream of its own: scores simulated with the same seed must not be tied to the draws that decide them.
        draws = np.random.default_rng(seed).spawn(1)[0].random(len(values)) if self.is_random else 0.5
        values = values[:, 1] if values.shape[1:] == (2,) else values
        decisions = self.apply(values, draws, None if amounts is None else as_floats("amounts", amounts))
        return np.where(missing.any(axis=1) if missing.ndim == 2 else missing, ABSTAIN, decisions).astype(np.intp)

    @property
    def is_random(self) -> bool:
        return any(0 < tie.share < 1 for tie in self.ties)

    def lottery(self) -> list[tuple[float, float]]:
        """One draw for each way the rule can behave, with its probability."""
        edges = sorted({0.0, 1.0, *(edge for tie in self.ties for edge in (tie.share, 1 - tie.share))})
        return [((low + high) / 2, high - low) for low, high in pairwise(edges)]

    def to_dict(self) -> dict[str, Any]:
        """Plain values that strict JSON can hold; a threshold that nothing reaches is None."""
        return {"kind": self.kind} | {name: _plain(value) for name, value in asdict(self).items()}  # type: ignore[call-overload]

    @staticmethod
    def from_dict(data: dict[str, Any]) -> "Rule":
        kinds: dict[str, Any] = {rule.kind: rule for rule in Rule.__subclasses__()}
        try:
            check_option("kind", data["kind"], tuple(kinds))
            rule = kinds[data["kind"]]
            values = {field.name: data[field.name] for field in fields(rule)}
            values |= {name: Tie(**value) for name, value in values.items() if name.endswith("tie")}
            return rule.restore(values)
        except KeyError as error:
            raise ValueError(f"not a rule: {error} is missing") from None
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"not a rule: {error}") from None

    @classmethod
    def restore(cls, values: dict[str, Any]) -> "Rule":
        return cls(**values)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and np.isinf(value) else value


@dataclass(frozen=True)
class BandRule(Rule):
    """Class 0 at or below `lower`, class 1 at or above `upper`, undecided between.

    `direction` is None for probabilities. For raw measurements it says which values point to class 1, and
    "lower" swaps the two classes.

    >>> BandRule(0.2, 0.8).decide([0.1, 0.2, 0.5, 0.8]).tolist()
    [0, 0, -1, 1]
    """

    lower: float
    upper: float
    lower_tie: Tie = Tie()
    upper_tie: Tie = Tie()
    direction: str | None = None
    kind = "band"
    n_classes = 2

    def __post_init__(self) -> None:
        check_option("direction", self.direction, (None, "higher", "lower"))
        if not self.lower <= self.upper:
            raise ValueError(f"lower must not exceed upper, got {self.lower!r} and {self.upper!r}")

    @classmethod
    def restore(cls, values: dict[str, Any]) -> "Rule":
        never = {"lower": -np.inf, "upper": np.inf}
        values.update({end: never[end] if values[end] is None else float(values[end]) for end in never})
        return cls(**values)

    @classmethod
    def single(cls, threshold: float, share: float, width: float = 0.0) -> "BandRule":
        """No abstention: class 1 above the threshold, and for `share` of the cases at it."""
        if threshold == np.inf:
            return cls(LARGEST, np.inf)
        return cls(threshold, threshold, Tie(1 - share, width), Tie(share, width))

    @classmethod
    def symmetric(cls, tau: float, tie: Tie) -> "BandRule":
        """Decide where max(p, 1 - p) >= tau, exactly as floats compute it."""
        if tau <= 0.5:
            return cls(0.5, 0.5, tie, Tie(0, tie.width))
        # Several floats p share one value of 1 - p; the last of them is half a step beyond 1 - tau.
        lower = 1 - tau + 2.0**-54
        return cls(lower if 1 - lower >= tau else float(np.nextafter(lower, 0)), tau, tie, tie)

    def facing(self, direction: str | None) -> "BandRule":
        """A rule found on oriented scores (negated, for "lower"), in the user's own units."""
        if direction == "lower":
            return BandRule(0.0 - self.upper, 0.0 - self.lower, self.upper_tie, self.lower_tie, direction)
        return replace(self, direction=direction)

    @property
    def takes_measurements(self) -> bool:
        return self.direction is not None

    @property
    def tau(self) -> float:
        """The least confidence at which class 1 is decided: τ, when the band is symmetric."""
        return self.upper

    def apply(self, scores: Floats, draws: Floats | float = 0.5, amounts: Floats | None = None) -> Ints:
        high = self.upper_tie.admits(scores, self.upper, draws)
        low = self.lower_tie.admits(-scores, -self.lower, 1 - draws) & ~high
        zero, one = (high, low) if self.direction == "lower" else (low, high)
        return zero.view(np.int8) + 2 * one.view(np.int8) - 1


@dataclass(frozen=True)
class ConfidenceRule(Rule):
    """The most probable of K classes (the first, if several), where its probability is at least `tau`."""

    tau: float
    classes: int
    tie: Tie = Tie()
    kind = "confidence"

    def __post_init__(self) -> None:
        check_rate("tau", self.tau, one=True)
        if not isinstance(self.classes, int) or self.classes < 3:
            raise ValueError(f"classes must be a whole number of at least 3, got {self.classes!r}")

    @property
    def n_classes(self) -> int:
        return self.classes

    def apply(self, scores: Floats, draws: Floats | float = 0.5, amounts: Floats | None = None) -> Ints:
        return self.apply_to_top(*most_probable(scores), draws)

    def apply_to_top(self, best: Ints, confidence: Floats, draws: Floats | float) -> Ints:
        return np.where(self.tie.admits(confidence, self.tau, draws), best, ABSTAIN)


def most_probable(scores: Floats) -> tuple[Ints, Floats]:
    """Each case's most probable class and the confidence in it, which rounding may not push below 1/K."""
    if scores.ndim == 1:
        confidence = 1 - scores
        return (scores > 0.5).view(np.int8), np.maximum(scores, confidence, out=confidence)
    # argmax copies a read-only array first, so it gets a little at a time.
    best = np.concatenate([rows.argmax(axis=1) for rows in np.array_split(scores, scores.size // 2**17 + 1)])
    return best, np.maximum(scores[np.arange(len(best)), best], 1 / scores.shape[1])


def first_float(holds: Callable[[float], Any]) -> float:
    """The least finite float at which a rising condition holds, or infinity if there is none.

    >>> first_float(lambda x: x / 100 >= 0.25)
    25.0
    """

    def at(rank: int) -> float:  # floats order as their bits do, mirrored below zero
        return float(np.copysign(np.int64(abs(rank)).view(np.float64), rank))

    high = int(np.float64(np.inf).view(np.int64))
    low = -high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(at(middle)) else (middle, high)
    return at(high)
