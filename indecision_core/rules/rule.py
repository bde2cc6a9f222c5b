"""Rules turn scores into decisions. Counting, certifying and exporting all go through these comparisons."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields, replace
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..checks import Floats, Ints, Mask, as_floats, check_option, check_range, check_rate
from ..scores import Scores
from ..tolerances import LAST_DIGIT

PROBES = 85  # floats that a search tries at once, which takes it ten rounds
ABSTAIN = -1
LARGEST = float(np.finfo(np.float64).max)
LATER = {"later": True}  # marks a field that stored rules may lack, and that is stored only where it is used


@dataclass(frozen=True)
class Tie:
    """Cases within `width` of a threshold are decided with probability `share`: by default, all that equal it."""

    share: float = 1.0
    width: float = 0.0

    def __post_init__(self) -> None:
        check_rate("share", self.share, zero=True, one=True)
        if not 0 <= self.width < np.inf:
            raise ValueError(f"width must be a finite number of at least 0, got {self.width!r}")

    def admits(self, values: Floats, threshold: float, draws: Floats | float) -> Mask:
        """Which values are above the threshold, or tie with it and win their draw."""
        if self.share == 1:
            return values >= threshold - self.width
        return (values > threshold + self.width) | ((values >= threshold - self.width) & (draws < self.share))

    def on_probabilities(self, threshold: float) -> Tie:
        """The same tie with its width, given in log-odds, carried to a probability."""
        return replace(self, width=self.width * threshold * (1 - threshold) + LAST_DIGIT) if self.width else self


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

    @property
    def takes_log_odds(self) -> bool:
        return getattr(self, "log_odds", None) is not None

    def may_decide(self, decision: int | None) -> bool:
        """False for a class that no score is ever given. None stands for any class."""
        return True

    @abstractmethod
    def _decisions(self, scores: Scores, draws: Floats | float, amounts: Floats | None) -> Ints:
        """Those for rows with no score mean nothing."""

    def apply(self, scores: Scores, draws: Floats | float = 0.5, amounts: Floats | None = None) -> Ints:
        """`decide` for checked scores, with the uniform draws that settle a plateau given."""
        decisions = self._decisions(scores, draws, amounts)
        return decisions if scores.missing is None else np.where(scores.missing, ABSTAIN, decisions)

    def check_fits(self, scores: Scores) -> None:
        if self.n_classes != scores.n_classes:
            raise ValueError(f"the rule has {self.n_classes} classes, but the data has {scores.n_classes}")
        if scores.measured and not self.takes_measurements:
            raise ValueError("the rule takes probabilities, but the data holds raw measurements")

    def decide(
        self,
        scores: ArrayLike | Scores,
        *,
        amounts: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        seed: int | None = None,
    ) -> Ints:
        """A class index or ABSTAIN for each case.

        Parameters
        ----------
        scores : (n,) or (n, K) array, or Scores
            Probabilities (posteriors, for a mixture), or measurements if the rule was made on those. Give other
            units as `Scores`. A case whose score is NaN or masked is left undecided.
        amounts : (n,) array, optional
            Each case's cost of a miss, for a rule with costs by case.
        groups : (n,) array, optional
            Each case's group, for a rule that differs by group.
        seed : int, optional
            Settles a plateau.

        Returns
        -------
        (n,) array of int

        Examples
        --------
        >>> BandRule(0.2, 0.8).decide([0.1, 0.2, 0.5, np.nan]).tolist()
        [0, 0, -1, -1]
        """
        scores = scores if isinstance(scores, Scores) else self._checked(scores)
        scores = scores if groups is None else scores.grouped(groups)
        self.check_fits(scores)
        # A stream of its own: scores simulated with the same seed must not be tied to the draws that decide them.
        draws = np.random.default_rng(seed).spawn(1)[0].random(len(scores)) if self.is_random else 0.5
        return self.apply(scores, draws, None if amounts is None else as_floats("amounts", amounts)).astype(np.intp)

    def _checked(self, scores: ArrayLike) -> Scores:
        values = np.atleast_1d(as_floats("scores", scores))
        if values.shape[1:] != (self.n_classes,) and not (self.n_classes == 2 and values.ndim == 1):
            shape = "(n,)" if self.n_classes == 2 else f"(n, {self.n_classes})"
            raise ValueError(f"scores must have shape {shape} for this rule, got {values.shape}")
        if self.takes_measurements:
            return Scores(values[:, 1] if values.ndim == 2 else values, "measurement")
        finite = np.isfinite(values)
        check_range("scores", np.where(finite, values, 0), 0, 1, "probabilities in [0, 1]")
        values = np.where(finite, values, np.nan)
        if values.ndim == 1 or not self.takes_log_odds:
            return Scores(values, sums_to_one=False)
        with np.errstate(divide="ignore"):  # the small columns hold the digits that one near 1 has lost
            return Scores(np.log(values), "logit")

    @property
    def is_random(self) -> bool:
        return any(0 < tie.share < 1 for tie in self.ties)

    def lottery(self) -> list[tuple[float, float]]:
        """One draw for each way the rule can behave, with its probability."""
        edges = sorted({0.0, 1.0, *(edge for tie in self.ties for edge in (tie.share, 1 - tie.share))})
        return [((low + high) / 2, high - low) for low, high in pairwise(edges)]

    def to_dict(self) -> dict[str, Any]:
        """Plain values that strict JSON can hold; a threshold that nothing reaches is None."""
        rule: Any = self
        unused = {f.name for f in fields(rule) if f.metadata == LATER and getattr(self, f.name) == f.default}
        return {"kind": self.kind} | {name: _plain(value) for name, value in asdict(rule).items() if name not in unused}

    @staticmethod
    def from_dict(data: dict[str, Any]) -> Rule:
        kinds: dict[str, Any] = {rule.kind: rule for rule in Rule.__subclasses__()}
        try:
            check_option("kind", data["kind"], tuple(kinds))
            rule = kinds[data["kind"]]
            values = {f.name: data[f.name] for f in fields(rule) if f.name in data or f.metadata != LATER}
            values |= {name: Tie(**value) for name, value in values.items() if name.endswith("tie")}
            return rule.restore(values)
        except KeyError as error:
            raise ValueError(f"not a rule: {error} is missing") from None
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"not a rule: {error}") from None

    @classmethod
    def restore(cls, values: dict[str, Any]) -> Rule:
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

    Parameters
    ----------
    lower, upper : float
        Probabilities of class 1, or raw measurements. An infinite one is never reached.
    lower_tie, upper_tie : Tie
    direction : {"higher", "lower"}, optional
        For raw measurements, which values point to class 1. "lower" swaps the two classes.
    log_odds : pair of float, optional
        The thresholds again, for a rule found on logits or a mixture. They still differ where the probabilities
        have rounded to 1, and the widths of the ties are then in log-odds.

    Examples
    --------
    >>> BandRule(0.2, 0.8).decide([0.1, 0.2, 0.5, 0.8]).tolist()
    [0, 0, -1, 1]
    """

    lower: float
    upper: float
    lower_tie: Tie = Tie()
    upper_tie: Tie = Tie()
    direction: str | None = None
    log_odds: tuple[float, float] | None = field(default=None, metadata=LATER)
    kind = "band"
    n_classes = 2

    def __post_init__(self) -> None:
        check_option("direction", self.direction, (None, "higher", "lower"))
        if not self.lower <= self.upper:
            raise ValueError(f"lower must not exceed upper, got {self.lower!r} and {self.upper!r}")

    @classmethod
    def restore(cls, values: dict[str, Any]) -> Rule:
        def ends(lower: float | None, upper: float | None) -> tuple[float, float]:
            return -np.inf if lower is None else float(lower), np.inf if upper is None else float(upper)

        values["lower"], values["upper"] = ends(values["lower"], values["upper"])
        values["log_odds"] = ends(*values["log_odds"]) if values.get("log_odds") is not None else None
        return cls(**values)

    @classmethod
    def single(cls, threshold: float, share: float, width: float = 0.0) -> BandRule:
        """No abstention: class 1 above the threshold, and for `share` of the cases at it."""
        if threshold == np.inf:
            return cls(LARGEST, np.inf)
        return cls(threshold, threshold, Tie(1 - share, width), Tie(share, width))

    def facing(self, scores: Scores) -> BandRule:
        """A rule found on the `levels` of these scores, in the units that `decide` takes."""
        if scores.in_log_odds:
            return self.from_log_odds()
        if scores.measured == "lower":
            return BandRule(0.0 - self.upper, 0.0 - self.lower, self.upper_tie, self.lower_tie, "lower")
        return replace(self, direction=scores.measured)

    def from_log_odds(self) -> BandRule:
        lower, upper = (end if np.isinf(end) else float(special.expit(end)) for end in (self.lower, self.upper))
        return replace(self, lower=lower, upper=upper, log_odds=(self.lower, self.upper))

    @property
    def takes_measurements(self) -> bool:
        return self.direction is not None

    def may_decide(self, decision: int | None) -> bool:
        at_the_top = 0 if self.direction == "lower" else 1
        if decision is None:
            return True
        return self.upper < np.inf if decision == at_the_top else self.lower > -np.inf

    @property
    def tau(self) -> float:
        """The least confidence at which class 1 is decided: τ, when the band is symmetric."""
        return self.upper

    def _decisions(self, scores: Scores, draws: Floats | float, amounts: Floats | None) -> Ints:
        lower, upper, lower_tie, upper_tie = self.lower, self.upper, self.lower_tie, self.upper_tie
        if self.log_odds and scores.in_log_odds:
            values, (lower, upper) = scores.log_odds, self.log_odds
        else:
            values = scores.probabilities
            if self.log_odds:
                lower_tie, upper_tie = (
                    lower_tie.on_probabilities(max(lower, 0)),
                    upper_tie.on_probabilities(min(upper, 1)),
                )
        high = upper_tie.admits(values, upper, draws)
        low = lower_tie.admits(-values, -lower, 1 - draws) & ~high
        zero, one = (high, low) if self.direction == "lower" else (low, high)
        return ABSTAIN + zero.view(np.int8) + 2 * one.view(np.int8)  # 0 or 1, many times quicker than np.where


@dataclass(frozen=True)
class ConfidenceRule(Rule):
    """The most probable of K classes (the first, if several), where its probability is at least `tau`.

    A rule found on logits or a mixture also has τ as `log_odds`, as a `BandRule` does.
    """

    tau: float
    classes: int
    tie: Tie = Tie()
    log_odds: float | None = field(default=None, metadata=LATER)
    kind = "confidence"

    def __post_init__(self) -> None:
        check_rate("tau", self.tau, zero=True, one=True)
        check_range("log_odds", np.array([self.log_odds or 0], dtype=float), -np.inf, np.inf, "finite")
        if not isinstance(self.classes, int) or self.classes < 3:
            raise ValueError(f"classes must be a whole number of at least 3, got {self.classes!r}")

    @property
    def n_classes(self) -> int:
        return self.classes

    def _decisions(self, scores: Scores, draws: Floats | float, amounts: Floats | None) -> Ints:
        best, level = scores.top
        if self.log_odds is not None and scores.in_log_odds:
            return np.where(self.tie.admits(level, self.log_odds, draws), best, ABSTAIN)
        confidence = scores.confidence
        if self.tau == 1 / self.classes:  # rounding must not keep a case from a rule that decides all
            confidence = np.maximum(confidence, self.tau)
        tie = self.tie if self.log_odds is None else self.tie.on_probabilities(self.tau)
        return np.where(tie.admits(confidence, self.tau, draws), best, ABSTAIN)


def first_float(holds: Callable[[Floats], Mask]) -> float:
    """The least finite float at which a rising condition holds, or infinity if there is none.

    >>> first_float(lambda x: x / 100 >= 0.25)
    25.0
    """

    def at(ranks: list[int]) -> Floats:  # floats order as their bits do, mirrored below zero
        return np.copysign(np.abs(ranks).view(np.float64), ranks)

    high = int(np.float64(np.inf).view(np.int64))
    low = -high
    while high - low > 1:
        step = max((high - low) // PROBES, 1)
        probes = list(range(low + step, high, step))
        first = int(np.append(holds(at(probes)), True).argmax())
        low, high = [low, *probes, high][first : first + 2]
    return float(at([high])[0])
