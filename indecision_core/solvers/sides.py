"""A threshold for each class, each as far in as the limits on its own mistakes allow (the paper's section 2.1)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from ..checks import Floats, Ints
from ..ladder import Ladder
from ..outcome import Outcome
from ..promises.walks import allowed_errors, side_walks
from ..rates import RISK, Limit, Rate
from ..rules.rule import Rule
from ..sources.source import Cases, Source
from ..tolerances import NEGLIGIBLE, ROUNDING
from .thresholds import band_between

Pair = tuple[Any, Any]  # how far class 0 is decided from the low end, and class 1 from the high end
Stretches = tuple[Ints, Ints]  # first and last positions


@dataclass(frozen=True, eq=False)
class Sides:
    """Limits may hold arrays, and positions are then arrays too. A position of −1 means too few rows to promise."""

    source: Source
    cases: Cases
    confidence: float | None  # for each limit by itself

    @property
    def ladders(self) -> tuple[Ladder, Ladder]:
        """By the class decided. Each marks the other class."""
        return self.cases.from_low, self.cases.from_high

    def class_total(self, truth: int) -> float:
        """Those with no score included."""
        ladder = self.ladders[1 - truth]
        return self.cases.class_totals[truth] if ladder.unscored else ladder.marked[-1]

    def _by_truth(self, decision: int, position: Any) -> list[Any]:
        """One side's cases of class 0, class 1, no class and no label."""
        ladder = self.ladders[decision]
        marked, errors, judged, total = (
            ladder.read(sums, position) for sums in (ladder.marked, ladder.errors, ladder.judged, ladder.total)
        )
        classes = [marked, judged - errors] if decision else [judged - errors, marked]
        return [*classes, errors - marked, total - judged]

    def mass(self, cells: Any, pair: Pair) -> Any:
        """Of some cells of the table: whole rows for the classes, and otherwise decided cases."""
        whole = [truth for truth in (0, 1) if cells[truth].all()]
        return sum(map(self.class_total, whole)) + sum(
            part
            for decision, position in enumerate(pair)
            for truth, part in enumerate(self._by_truth(decision, position))
            if cells[truth, decision] and truth not in whole
        )

    def outcome(self, pair: Pair) -> Outcome:
        decided = np.transpose([self._by_truth(decision, position) for decision, position in enumerate(pair)])
        return Outcome.from_decided(
            decided, np.array([self.class_total(0), self.class_total(1)]), self.ladders[0].cases
        )

    def value(self, rate: Rate, pair: Pair) -> Any:
        events, rest = rate.cells(2)
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.mass(events, pair) / np.asarray(self.mass(events | rest, pair))

    def decided(self, pair: Pair) -> Any:
        return sum(ladder.read(ladder.total, at) for ladder, at in zip(self.ladders, pair, strict=True))

    def judged(self, pair: Pair) -> Any:
        return sum(ladder.read(ladder.judged, at) for ladder, at in zip(self.ladders, pair, strict=True))

    def gamma(self, pair: Pair) -> Any:
        """NaN where there is no rule, or it decides nothing."""
        low, decided = self.cases.from_low, self.decided(pair)
        possible = (pair[0] >= 0) & (pair[1] >= 0) & (decided > (NEGLIGIBLE if low.divisible else 0))
        return np.where(
            possible, np.where(sum(pair) >= low.size, low.unscored, low.cases - decided) / low.cases, np.nan
        )

    def furthest(self, limit: Limit, judged: Any) -> Any:
        """The last position on its side that a limit allows, if `judged` cases are decided in all."""
        side = limit.rate.side
        assert side is not None
        ladder, of_class = self.ladders[side], self.class_total(1 - side)
        if limit.rate.out_of == "side":  # on data it does not rise steadily, which `_apart` sees to
            return ladder.last_within(ladder.errors, ladder.judged, limit.most) if ladder.divisible else ladder.size
        observed = ladder.reach(ladder.marked, limit.most * (of_class if limit.rate.out_of == "class" else judged))
        if self.confidence is None:
            return observed
        allowed = allowed_errors(self.source.class_rows(1 - side), limit.most, self.confidence)
        position = np.where(allowed < 0, -1, np.minimum(self.source.allowing(side, np.maximum(allowed, 0)), observed))
        return np.maximum(position, 0) if limit.at_least else position  # a case in review is caught, or cleared

    def within(self, limits: Sequence[Limit]) -> Pair:
        """The most decisions that the limits allow. A side that none of them limits is not decided."""
        by_side = [[limit for limit in limits if limit.rate.side == side] for side in (0, 1)]

        def positions(judged: Any) -> Pair:
            zeros, ones = (self._tightest(own, judged) for own in by_side)
            if not any(limit.at_least or limit.rate.out_of == "side" for limit in limits):
                return zeros, ones  # where these overlap, the paper takes the level-α test
            if min(zeros, ones) < 0:
                return zeros, ones
            if self.cases.from_low.divisible:
                return self._apart_exactly(float(zeros), float(ones))
            return self._apart(self._allowed(by_side[0], zeros), self._allowed(by_side[1], ones))

        shape = np.broadcast(*(limit.most for limit in limits)).shape
        zeros, ones = self._affordable(limits, positions, np.full(shape, self.cases.from_low.judged[-1]))
        return np.minimum(zeros, self.cases.from_low.size - ones), ones

    def _tightest(self, limits: Sequence[Limit], judged: Any) -> Any:
        furthest = [self.furthest(limit, judged) for limit in limits]
        return reduce(np.minimum, furthest) if furthest else np.zeros_like(judged, int)

    def _allowed(self, limits: Sequence[Limit], furthest: Any) -> Stretches:
        """Where on one side a threshold may be: a stricter one than an allowed one need not be allowed."""
        starts: Ints = np.array([1])
        ends: Ints = np.array([furthest])
        for limit in (limit for limit in limits if limit.rate.out_of == "side"):
            side = limit.rate.side or 0
            if self.confidence is None:
                ladder = self.ladders[side]
                meets = (ladder.errors <= limit.most * (1 + ROUNDING) * ladder.judged) & (ladder.judged > 0)
                edges = np.flatnonzero(np.diff(meets, append=False))
                starts, ends = edges[::2] + 1, edges[1::2]
            else:
                starts, ends = self.source.tests(side, side_walks).stretches(limit.most, self.confidence)
        kept = starts <= furthest
        return np.r_[0, starts[kept]], np.r_[0, np.minimum(ends[kept], furthest)]

    def mistakes(self, pair: Pair) -> Any:
        return sum(ladder.read(ladder.errors, at) for ladder, at in zip(self.ladders, pair, strict=True))

    def _apart_exactly(self, zeros: float, ones: float) -> Pair:
        """On a mixture, sides that overlap meet at the cut between them that makes the fewest mistakes."""
        size = self.cases.from_low.size
        if zeros + ones <= size:
            return zeros, ones
        cuts = np.r_[size - ones, np.arange(np.ceil(size - ones), zeros), zeros]
        best = cuts[self.mistakes((cuts, size - cuts)).argmin()]
        return best, size - best

    def _apart(self, lows: Stretches, highs: Stretches) -> Pair:
        """The allowed pair that does not overlap and decides most; of several, that with the fewest mistakes."""
        size = self.cases.from_low.size
        if (cut := self._best_single_cut(lows, highs)) is not None:
            return cut, size - cut
        # One side of the best pair is at the end of a stretch, or the gap could be narrowed.
        tried_ones = np.r_[*highs, size - np.r_[*lows]]
        zeros = _last_allowed(lows, size - _last_allowed(highs, tried_ones))
        ones = _last_allowed(highs, size - zeros)
        decided = np.where(zeros + ones == size, np.inf, self.decided((zeros, ones)))
        best = np.lexsort((self.mistakes((zeros, ones)), -decided))[0]
        return zeros[best], ones[best]

    def _best_single_cut(self, lows: Stretches, highs: Stretches) -> int | None:
        """Of the allowed cuts that decide both classes and review nothing, that with the fewest mistakes."""
        low, high = self.ladders
        size = low.size
        # Between two neighbouring edges, either every cut is allowed or none is.
        edges = np.unique(np.r_[lows[0], lows[1] + 1, size - highs[1], size - highs[0] + 1].clip(1, size))
        firsts, lasts = edges[:-1], edges[1:] - 1
        allowed = (_last_allowed(lows, firsts) == firsts) & (_last_allowed(highs, size - firsts) == size - firsts)
        if not allowed.any():
            return None
        mistakes = self.source.remember("mistakes by cut", lambda: low.errors + high.errors[::-1])
        fewest = np.minimum.reduceat(mistakes[: edges[-1]], firsts)
        stretch = np.where(allowed, fewest, np.inf).argmin()
        return int(firsts[stretch] + mistakes[firsts[stretch] : lasts[stretch] + 1].argmin())

    def spending(self, limit: Limit, gamma: Any) -> Pair:
        """One side as far as a limit on it allows, and the other until no more than γ is left undecided."""
        side = limit.rate.side or 0
        free, limited = self.ladders[1 - side], self.ladders[side]

        def deciding(decided: Any) -> Pair:
            def positions(judged: Any) -> Pair:
                own = np.minimum(self.furthest(limit, judged), limited.cover(decided))
                left = decided - limited.read(limited.total, own)
                rest = np.where(own >= limited.cover(decided), 0, free.cover(left))
                rest = np.where(decided >= free.mass, free.size - own, rest)
                return (rest, own) if side else (own, rest)

            return positions(decided) if free.unlabelled is None else self._affordable([limit], positions, decided)

        def errors(pair: Pair) -> Any:
            return free.read(free.marked, pair[1 - side])

        pair = deciding(np.minimum((1 - gamma) * free.cases, free.mass))
        if limit.rate.out_of == "class" or free.divisible:
            return pair
        # Ties may force more decisions than asked for, and a rate out of all decisions then allows more errors.
        more = deciding(self.decided(pair))
        better = errors(more) * self.judged(pair) < errors(pair) * self.judged(more)
        return np.where(better, more[0], pair[0]), np.where(better, more[1], pair[1])

    def _affordable(self, limits: Sequence[Limit], positions: Callable[[Any], Pair], judged: Any) -> Pair:
        """A rate out of all decisions allows errors in proportion to them: the most that pay for themselves."""
        if all(limit.rate.out_of != "decisions" for limit in limits):
            return positions(judged)
        if self.cases.from_low.divisible:
            return positions(_last_true(lambda trial: self.judged(positions(trial)) >= trial, judged))
        while ((afforded := self.judged(positions(judged))) < judged).any():
            judged = np.minimum(judged, afforded)
        return positions(judged)

    def rule(self, pair: Pair) -> Rule:
        zeros, ones = np.clip(pair, 0, self.cases.from_low.size).astype(float).tolist()
        return band_between(self.cases, zeros, ones)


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
    pair: Pair = field(repr=False)
    sides: Sides = field(repr=False)

    @classmethod
    def of(cls, sides: Sides, pair: Pair, types: Sequence[Rate], refused: Any = False) -> Frontier:
        gamma = np.where(refused, np.nan, sides.gamma(pair))
        type1, type2, risk = (np.where(np.isnan(gamma), np.nan, sides.value(rate, pair)) for rate in (*types, RISK))
        return cls(gamma, type1, type2, risk, pair, sides)

    @property
    def exhausted(self) -> Any:
        """Where class 0 is never decided."""
        return (self.pair[0] == 0) & np.isfinite(self.gamma)

    def rule(self, index: Any) -> Rule:
        zeros, ones = np.broadcast_arrays(*self.pair)
        return self.sides.rule((zeros[index], ones[index]))


def _last_allowed(allowed: Stretches, most: Ints) -> Ints:
    """The furthest allowed position that is not past each of these."""
    starts, ends = allowed
    return np.minimum(most, ends[np.searchsorted(starts, most, side="right") - 1])


def _last_true(holds: Callable[[Floats], Any], most: Floats) -> Floats:
    """By bisection, the largest mass up to `most` at which a condition that starts true still holds."""
    low, high = np.where(holds(most), most, 0.0), most
    for _ in range(44):
        middle = (low + high) / 2
        passed = holds(middle)
        low, high = np.where(passed, middle, low), np.where(passed, high, middle)
    return low
