"""A threshold for each of two classes, each as far in as the limits on its own mistakes allow.

With the cases in order of score, class 0 is decided from the low end and class 1 from the high end. Each end is a
*side*, and what lies between them goes to review. A limit on misses, sensitivity or NPV holds back side 0; one on
false alarms, specificity or PPV holds back side 1.

This is the paper's section 2.1. See "Neyman–Pearson" and "Several limits at once" in docs/methods.md.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..checks import Floats, Mask, Numbers
from ..ladder import Ladder, Stretches
from ..outcome import Outcome
from ..promises.walks import allowed_errors, side_walks
from ..rates import RISK, Limit, Rate
from ..rules.rule import Rule
from ..sources.source import Cases, Source

TOO_FEW_ROWS = -1  # in place of a position: not even a side with no errors would show its limit

type Columns = tuple[list[Floats], list[Floats]]  # of the table, for the two decisions


class Pair(NamedTuple):
    """How far class 0 is decided along `from_low`, and class 1 along `from_high`. Arrays hold many pairs at once."""

    zeros: Numbers
    ones: Numbers


@dataclass(frozen=True, eq=False)
class Sides:
    """Chooses pairs for limits, and counts what a pair does. A limit that holds an array gives an array of pairs."""

    source: Source
    cases: Cases
    confidence: float | None  # for each limit by itself
    may_drop_a_side: bool = False  # whether a side with too few rows is left undecided, or leaves no rule at all
    _allowed_by: dict[tuple[tuple[Limit, ...], float], Stretches] = field(default_factory=dict, init=False)

    @property
    def ladders(self) -> tuple[Ladder, Ladder]:
        """By the class decided. Each marks the other class."""
        return self.cases.from_low, self.cases.from_high

    # Choosing a pair

    def within(self, limits: Sequence[Limit]) -> Pair:
        """Find the pair that decides most within the limits. A side that none of them limits is not decided."""
        low = self.cases.from_low
        on_zeros, on_ones = by_side(limits)
        classical = is_neyman_pearson(limits)

        def widest(judged: Floats) -> Pair:
            """Take each side as far as its limits allow, if `judged` labelled cases are decided in all."""
            if classical:
                return Pair(self._furthest_for_all(on_zeros, judged), self._furthest_for_all(on_ones, judged))
            lows, highs = self._allowed(on_zeros, float(judged)), self._allowed(on_ones, float(judged))
            return Pair(*self.cases.best_pair(lows, highs))

        shape = np.broadcast(*(limit.most for limit in limits)).shape if classical else ()
        zeros, ones = self._self_supporting(limits, widest, np.full(shape, low.judged[-1]))
        # Sides that overlap need no review. Class 1 keeps its ground, which gives the paper's level-α test.
        return Pair(np.minimum(zeros, low.size - ones), ones)

    def _furthest_for_all(self, limits: Sequence[Limit], judged: Numbers) -> Numbers:
        if not limits:
            return np.zeros_like(judged, int)
        return reduce(np.minimum, [self._furthest(limit, judged) for limit in limits])

    def _furthest(self, limit: Limit, judged: Numbers) -> Numbers:
        """Find the last position on a limit's side at which the errors are within the budget that it gives."""
        side = side_of(limit)
        ladder, other_class = self.ladders[side], 1 - side
        if limit.rate.out_of == "side":  # its budget grows with the side itself, which `_allowed` sees to
            return ladder.size
        out_of = self.class_total(other_class) if limit.rate.out_of == "class" else judged
        observed = ladder.reach(ladder.marked, limit.most * out_of)
        if self.confidence is None:
            return observed
        errors = allowed_errors(self.source.class_rows(other_class), limit.most, self.confidence)
        promised = np.minimum(self.source.allowing(side, np.maximum(errors, 0)), observed)
        # A case in review counts as caught or cleared, so deciding nothing keeps any sensitivity or specificity.
        return np.where(errors < 0, 0 if limit.at_least or self.may_drop_a_side else TOO_FEW_ROWS, promised)

    def _allowed(self, limits: tuple[Limit, ...], judged: float) -> Stretches:
        """Find where on one side a threshold may lie. Position 0, which decides nothing, is always allowed.

        On data a PPV or NPV rises and falls, so a threshold stricter than an allowed one need not be allowed.
        """
        if known := self._allowed_by.get((limits, judged)):  # a table asks for each side's limits many times
            return known
        furthest = np.maximum(self._furthest_for_all(limits, judged), 0)
        stretches: Stretches = np.array([1]), np.array([furthest])
        for limit in limits:
            if limit.rate.out_of == "side":
                stretches = self._stretches(limit)
        starts, ends = stretches
        reached = starts <= np.ceil(furthest)
        allowed = np.r_[0, starts[reached]], np.r_[0, np.minimum(ends[reached], furthest)]
        self._allowed_by[limits, judged] = allowed
        return allowed

    def _stretches(self, limit: Limit) -> Stretches:
        if self.confidence is None:
            return self.ladders[side_of(limit)].stretches_within(limit.most)
        return self.source.tests(side_of(limit), side_walks).stretches(limit.most, self.confidence)

    def spending(self, limit: Limit, gamma: Floats | float) -> Pair:
        """Take one side as far as its limit allows, and the other until no more than γ is left undecided."""
        free_side = 1 - side_of(limit)
        free = self.ladders[free_side]
        wanted = np.minimum((1 - gamma) * free.cases, free.mass)
        pair = self._deciding(limit, wanted)
        if limit.rate.out_of == "class":
            return pair
        # Ties may force more decisions than were wanted, and a rate out of all decisions then allows more errors.
        forced = self.decided(pair) > wanted + free.negligible
        if not forced.any():
            return pair
        other = self._deciding(limit, self.decided(pair))
        errors, other_errors = (free.read(free.marked, each[free_side]) for each in (pair, other))
        better = forced & (other_errors * self.judged(pair) < errors * self.judged(other))
        return Pair(np.where(better, other.zeros, pair.zeros), np.where(better, other.ones, pair.ones))

    def _deciding(self, limit: Limit, wanted: Floats) -> Pair:
        """Find the pair that decides at least the `wanted` mass, with as much of it as may be on the limited side."""
        side = side_of(limit)
        limited, free = self.ladders[side], self.ladders[1 - side]
        enough_alone = limited.cover(wanted)

        def pair_for(judged: Floats) -> Pair:
            own = np.minimum(self._furthest(limit, judged), enough_alone)
            still_wanted = wanted - limited.read(limited.total, own)
            rest = np.where(own >= enough_alone, 0, free.cover(still_wanted))
            rest = np.where(wanted >= free.mass, free.size - own, rest)  # with no review, the two sides meet exactly
            return Pair(rest, own) if side == 1 else Pair(own, rest)

        if free.unlabelled is None:  # every decided case is judged, so their number is known
            return pair_for(wanted)
        return self._self_supporting([limit], pair_for, wanted)

    def _self_supporting(self, limits: Sequence[Limit], pair_for: Callable[[Floats], Pair], most: Floats) -> Pair:
        """Find the widest pair that decides as many labelled cases as its budget of errors assumed.

        Only a rate out of all decisions needs this: more decisions allow more errors, and those allow more decisions.
        """
        if all(limit.rate.out_of != "decisions" for limit in limits):
            return pair_for(most)
        return pair_for(self.cases.from_low.most_affordable(lambda judged: self.judged(pair_for(judged)), most))

    # What a pair does

    def rule(self, pair: Pair) -> Rule:
        zeros, ones = np.array(pair, float).clip(0, self.cases.from_low.size).tolist()
        return self.cases.band_rule(zeros, ones)

    def decided(self, pair: Pair) -> Floats:
        low, high = self.ladders
        return low.read(low.total, pair.zeros) + high.read(high.total, pair.ones)

    def judged(self, pair: Pair) -> Floats:
        low, high = self.ladders
        return low.read(low.judged, pair.zeros) + high.read(high.judged, pair.ones)

    def gamma(self, pair: Pair) -> Floats:
        """Give the share undecided, or NaN where there is no rule or it decides nothing."""
        low, decided = self.cases.from_low, self.decided(pair)
        is_rule = (np.minimum(pair.zeros, pair.ones) >= 0) & (decided > low.negligible)
        sides_meet = pair.zeros + pair.ones >= low.size
        undecided = np.where(sides_meet, low.unscored, low.cases - decided)
        return np.where(is_rule, undecided / low.cases, np.nan)

    def class_total(self, truth: int) -> float:
        """Give the mass of a true class, cases with no score included."""
        ladder = self.ladders[1 - truth]
        return self.cases.class_totals[truth] if ladder.unscored else ladder.marked[-1]

    def _by_truth(self, side: int, position: Numbers) -> list[Floats]:
        """Give one side's column of the table: its cases of class 0, class 1, no class and no label."""
        ladder = self.ladders[side]
        other_class, errors, judged, total = (
            ladder.read(sums, position) for sums in (ladder.marked, ladder.errors, ladder.judged, ladder.total)
        )
        right = judged - errors
        classes = [other_class, right] if side == 1 else [right, other_class]
        return [*classes, errors - other_class, total - judged]

    def outcome(self, pair: Pair) -> Outcome:
        decided = np.transpose(self.columns(pair))
        class_totals = np.array([self.class_total(0), self.class_total(1)])
        return Outcome.from_decided(decided, class_totals, self.cases.from_low.cases)

    def columns(self, pair: Pair) -> Columns:
        return self._by_truth(0, pair.zeros), self._by_truth(1, pair.ones)

    def value(self, rate: Rate, columns: Columns) -> Floats:
        events, rest = rate.cells(2)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.divide(self._mass(events, columns), self._mass(events | rest, columns))

    def _mass(self, cells: Mask, columns: Columns) -> Floats | float:
        """Add up some cells of the table. Of the undecided cases, only those of the two classes can be among them."""
        total: Floats | float = 0
        for truth, (zeros, ones) in enumerate(zip(*columns, strict=True)):
            as_zeros, as_ones, undecided = cells[truth]
            if undecided:  # the whole class, less the decisions that do not count
                total = total + self.class_total(truth) - (0 if as_zeros else zeros) - (0 if as_ones else ones)
            elif as_zeros or as_ones:
                total = total + (zeros if as_zeros else 0) + (ones if as_ones else 0)
        return total


def side_of(limit: Limit) -> int:
    assert limit.rate.side is not None
    return limit.rate.side


def by_side(limits: Sequence[Limit]) -> list[tuple[Limit, ...]]:
    """Sort limits into those on side 0 and those on side 1."""
    return [tuple(limit for limit in limits if limit.rate.side == side) for side in (0, 1)]


def is_neyman_pearson(limits: Sequence[Limit]) -> bool:
    """Whether the limits are only on false alarms and misses, stated as α and β."""
    return not any(limit.at_least or limit.rate.out_of == "side" for limit in limits)


@dataclass(frozen=True, eq=False)
class Frontier:
    """What the best rule does for each of an array of targets.

    Attributes
    ----------
    gamma, type1, type2, risk : array
        In the shape that the targets broadcast to; NaN where there is no rule.
    """

    gamma: Floats
    type1: Floats
    type2: Floats
    risk: Floats

    @classmethod
    def of(cls, sides: Sides, pair: Pair, types: Sequence[Rate], refused: Mask | bool = False) -> Frontier:
        gamma = np.where(refused, np.nan, sides.gamma(pair))
        columns = sides.columns(pair)
        type1, type2, risk = (np.where(np.isnan(gamma), np.nan, sides.value(rate, columns)) for rate in (*types, RISK))
        return cls(gamma, type1, type2, risk)
