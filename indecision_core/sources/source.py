"""What a solver may ask of a source: masses by order and truth, whether counted or exact."""

from collections.abc import Callable, Hashable
from typing import Protocol

import numpy as np

from ..checks import Floats, Ints, Mask, Numbers, rate_text
from ..ladder import Ladder, Stretches
from ..outcome import Answer, OperatingPoint, Outcome
from ..promises.walks import Starts, Tests
from ..rules.rule import BandRule, Rule
from ..rules.split import SplitRule
from ..scores import Scores
from ..tolerances import LEAST_SHARE, NEGLIGIBLE
from ..unreachable import Cause, Unreachable
from .labelling import Window
from .weighting import Weighting

Loss = Callable[[Ints], Floats | Mask]  # from each case's true class to what is marked on it


class Cases(Protocol):
    """Scored cases, in each order that a rule can take them."""

    @property
    def scored(self) -> Scores: ...

    @property
    def class_totals(self) -> Floats: ...

    @property
    def by_confidence(self) -> Ladder:
        """Most confident first, marking the classes that are decided wrongly."""

    @property
    def from_low(self) -> Ladder:
        """Lowest score first, marking class 1."""

    @property
    def from_high(self) -> Ladder:
        """Highest score first, marking class 0."""

    def ladder(self, levels: Floats, loss: Loss, scale: float | None = None) -> Ladder:
        """Highest level first, marking `loss(true class)`."""

    def confidence_rule(self, position: float) -> Rule:
        """Make the rule that decides the most probable class, down to a position on `by_confidence`."""

    def band_rule(self, zeros: float, ones: float) -> BandRule:
        """Make the rule that decides class 0 up to a position on `from_low`, and class 1 to one on `from_high`."""

    def best_pair(self, lows: Stretches, highs: Stretches) -> tuple[float, float]:
        """Choose an allowed position on each side, so that they decide most and do not overlap."""

    def cells(self, by: str) -> list[Source | None]:
        """The cases of each most probable "class", or of each "group"; None where there are none."""

    @property
    def mass(self) -> float: ...

    def finer(self, parts: int) -> Cases:
        """With each of a mixture's slices cut into parts."""


class Source(Protocol):
    """A `Sample` or a `Mixture`. The defaults suit one whose masses are exact.

    Attributes
    ----------
    counted : bool
        Whether the masses are counts of rows.
    direction : str or None
        Which raw measurements point to class 1; None if the scores stand for probabilities.
    unscored, others, unlabelled : int
        How many cases have no score, a truth that is no class, and no label.
    weighting : Weighting or None
    least_delta : float
        The lowest limit on the error rate that may be asked for.
    weakness : str
        The cause to name when the scores cannot meet a target.
    """

    n_classes: int = 2
    counted: bool = False
    direction: str | None = None
    unscored: int = 0
    others: int = 0
    unlabelled: int = 0
    weighting: Weighting | None = None
    has_labels: bool = True
    least_delta: float = LEAST_SHARE
    weakness: Cause = "floor"

    @property
    def class_totals(self) -> Floats: ...

    @property
    def uneven_labels(self) -> bool:
        """Whether having a label plainly depends on the score."""
        return False

    @property
    def window(self) -> Window | None:
        """The cases that the labels speak for, if those are only the surest."""
        return None

    @property
    def unseen_share(self) -> float:
        """The share that lies outside the window."""
        return 0.0

    def knows_errors(self, band: str | None, gamma: Floats | float) -> Mask:
        """Whether the labels speak for all that a rule of this shape decides, with each share γ undecided."""
        if self.window is None or not self.unseen_share:
            return np.full(np.shape(gamma), True)
        own_shape = band == "accept" if self.window.side == 1 else self.window.side is None and band != "free"
        return np.asarray(gamma >= self.unseen_share - NEGLIGIBLE) & own_shape

    @property
    def least_gamma(self) -> float:
        """The share that has no score, and so goes to review under any rule."""
        return 0.0

    @property
    def floor(self) -> float:
        """The error rate that no rule can get below."""
        return 0.0

    @property
    def mass(self) -> float:
        return 1.0

    @property
    def labelled_part(self) -> Source:
        """The cases that a promise rests on. Rows with no label then cannot change a promised rule."""
        return self

    @property
    def repeats(self) -> int:
        """How many labelled cases repeat the unit of another."""
        return 0

    @property
    def by_unit(self) -> bool:
        """Whether a promise rests on only one of each unit's rows."""
        return False

    @property
    def prevalence(self) -> float | None:
        """The share of class 1 that the cases are weighted to."""
        return None

    @property
    def ungrouped(self) -> float:
        """The share that is in no group, and so goes to review under any rule that differs by group."""
        return 0.0

    def confidence_needed(self, confidence: float | None) -> float | None:
        """Give the confidence at which to promise, or None if there is nothing to promise."""
        return None

    def lowest_cap(self, found: Answer, thresholds: int, confidence: float | None) -> float:
        """Give the lowest cap on reviews that a rule keeps. `thresholds` is how many were chosen apart."""
        return found.gamma

    def operating_point(self, found: Answer) -> OperatingPoint:
        """Add the rule's table to an answer. One exact ladder has more digits than the table, so its figures stay."""
        outcome = self.tally(found.rule)
        figures = outcome if isinstance(found.rule, SplitRule) else found
        return OperatingPoint(found.rule, figures.gamma, figures.risk, outcome, promise=found.promise)

    def out_of_reach(self, delta: float, least_risk: float) -> Unreachable:
        """Refuse an error rate below the least that any rule has here."""
        goal = f"an error rate of {rate_text(delta)}"
        if delta < self.floor:
            why = f"even the clearest cases are wrong {rate_text(self.floor)} of the time"
            return Unreachable(f"No rule reaches {goal}: {why}.", best=self.floor)
        why = "it would decide fewer than one case in a trillion"
        return Unreachable(f"No usable rule reaches {goal}: {why}.", best=least_risk)

    def gammas_to_try(self) -> Floats:
        """Give the shares to review among which errors are fewest. Exact errors only fall as the share grows."""
        return np.array([1 - 10 * NEGLIGIBLE])

    def class_rows(self, truth: int) -> float:
        """The independent cases of a class."""
        return float(self.class_totals[truth])

    def allowing(self, decision: int, errors: Numbers) -> Ints:
        """How far one class can be decided with at most so many of the other's independent cases among them."""
        raise ValueError("exact masses need no promise")

    def tests(self, decision: int | None, starts: Starts) -> Tests:
        """The evidence about the errors along `by_confidence`, or along the ladder from which one class is decided."""
        raise ValueError("exact masses need no promise")

    def share_undecided(self, rule: Rule) -> float:
        return self.tally(rule).gamma

    def cases(self, *, fine: bool = False) -> Cases:
        """For whole curves, where no one rule's borders can be refined."""

    def solve[Solved: tuple[Rule, *tuple[object, ...]]](self, solver: Callable[[Cases], Solved]) -> Solved:
        """Run a solver that returns (rule, ...) on cases fine enough to make its answer exact."""

    def tally(self, rule: Rule, amounts: Floats | None = None) -> Outcome: ...

    def remember[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        return compute()

    def require_labels(self) -> Ints | None:
        """Refuse to measure errors without true classes."""
        return None

    def require_room(self, gamma: float) -> None:
        """Refuse a limit on review that the cases with no score already exceed."""
        return

    def require_fair_labels(self, *, by_class: bool = False) -> None:
        """Refuse to promise on labelled rows that are plainly not like the rest."""
        return


def check_source(source: object) -> None:
    if Source not in type(source).__mro__:
        raise ValueError(f"source must be a Mixture or a Sample, got {type(source).__name__}")
