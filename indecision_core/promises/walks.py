"""Promises from a finite sample, by exact binomial tests. See "Three walks" in docs/methods.md.

Rules are nested from strict to lax. A walk starts at some rank and certifies rules for as long as each passes its test.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from math import ceil, log

import numpy as np
from scipy import special

from ..checks import Floats, Ints, Mask, Numbers, rate_text, rounded_up
from ..ladder import Ladder, Stretches
from ..tolerances import NEGLIGIBLE, ROUNDING, TINY
from ..unreachable import Unproven, Unreachable

MOST_TESTS, MOST_WALKS = 4096, 6
CRAMPED = (2.5, 6)  # rows, as multiples of the fewest that could show δ
ADVICE_CHANCE = 0.8  # that the number of rows named in a refusal will do
QUANTILES = (np.arange(32) + 0.5) / 32

type Walks = tuple[tuple[int, float], ...]  # the rank at which each starts, and its level
type Starts = Callable[[int, float, float], Walks]  # from the number of rows, δ and the confidence


def binomial_cdf(events: Numbers, trials: Numbers, rate: Numbers) -> Floats:
    spare = np.subtract(trials, events)
    return np.where(spare > 0, special.betaincc(np.add(events, 1), np.maximum(spare, 1), rate), 1.0)


def rows_for(rate: float, confidence: float) -> int:
    """The fewest cases that can show a rate, if none of them is an error.

    >>> rows_for(0.05, 0.95)
    59
    """
    return ceil(log(1 - confidence) / np.log1p(-rate) - NEGLIGIBLE)


def allowed_errors(trials: float, rate: Numbers, confidence: float) -> Floats:
    """The most errors in `trials` cases that still show each rate; -1 where even none would not.

    >>> allowed_errors(100, np.array([0.01, 0.05]), 0.95).tolist()
    [-1.0, 1.0]
    """
    return _allowed(trials, rate, confidence) if np.ndim(rate) else _allowed_once(trials, float(rate), confidence)


def _allowed(trials: float, rate: Numbers, confidence: float) -> Floats:
    passing, failing = np.full(np.shape(rate), -1.0), np.full(np.shape(rate), float(trials))
    for _ in range(int(trials + 1).bit_length()):
        middle = np.maximum(np.floor((passing + failing) / 2), 0)
        passes = binomial_cdf(middle, trials, rate) <= 1 - confidence
        passing, failing = np.where(passes, middle, passing), np.where(passes, failing, middle)
    return passing


_allowed_once = lru_cache(maxsize=4096)(_allowed)  # a slider asks again for the limit that it does not move


@lru_cache(maxsize=4096)
def walks(rows: int, delta: float, confidence: float) -> Walks:
    """The rank at which each walk starts, and its level. A choice is valid if it depends on nothing else.

    >>> [(rank, round(level, 3)) for rank, level in walks(1000, 0.05, 0.9)]
    [(130, 0.01), (267, 0.08), (1000, 0.01)]
    """
    alpha, quarter, start = 1 - confidence, -(-rows // 4), partial(_start, rows, delta)
    main = start(quarter, 0.8 * alpha)
    early = start(int(np.clip(np.sqrt(rows_for(delta, confidence) * quarter), 1, rows)), 0.1 * alpha)
    if main[0] == rows:
        return ((rows, alpha),)
    if early[0] >= main[0]:  # too few rows for an earlier start
        return start(quarter, 0.9 * alpha), (rows, 0.1 * alpha)
    return early, main, (rows, 0.1 * alpha)


@lru_cache(maxsize=4096)
def side_walks(rows: int, delta: float, confidence: float) -> Walks:
    """One side of a band may be any part of the file, so these start at n/2, n/6, n/18, … with equal levels."""
    ranks = [-(-rows // 2)]
    while ranks[-1] // 3 >= rows_for(delta, confidence) and len(ranks) < MOST_WALKS:
        ranks.append(ranks[-1] // 3)
    return tuple(_start(rows, delta, rank, (1 - confidence) / len(ranks)) for rank in ranks)


@lru_cache(maxsize=4096)
def window_walks(rows: int, delta: float, confidence: float) -> Walks:
    """A planned window ends near the limit, so its main walk starts late, at n/2. Another starts at n/5."""
    alpha, start = 1 - confidence, partial(_start, rows, delta)
    half, fifth = -(-rows // 2), -(-rows // 5)
    early, main = start(fifth, 0.1 * alpha), start(half, 0.9 * alpha)
    return (early, main) if early[0] < main[0] else (start(half, alpha),)


@lru_cache(maxsize=4096)
def class_walks(rows: int, delta: float, confidence: float) -> Walks:
    """For one class of many, whose level is so small that one or two early errors can stop the main walk.

    That happens where the main walk has room to start but allows almost no errors. A second start is added there.
    """
    if not CRAMPED[0] <= rows / rows_for(delta, confidence) < CRAMPED[1]:
        return walks(rows, delta, confidence)
    alpha, start = 1 - confidence, partial(_start, rows, delta)
    return start(-(-rows // 4), 0.7 * alpha), start(-(-rows // 2), 0.2 * alpha), (rows, 0.1 * alpha)


def _start(rows: int, delta: float, rank: int, level: float) -> tuple[int, float]:
    """Moved up to where the test first allows one more error."""

    def passes(errors: int, trials: int) -> bool:
        return errors < trials and special.betaincc(errors + 1, trials - errors, delta) <= level

    errors = bisect_left(range(rank), True, key=lambda errors: not passes(errors, rank - 1))
    return bisect_left(range(rows), True, rank, key=lambda trials: passes(errors, trials)), level


@dataclass(frozen=True, eq=False)
class Tests(ABC):
    """Some of a ladder's rules, from strict to lax, with the evidence for each.

    Where the evidence is only some of the rows, `observed` is each rule's error rate on all of them.
    """

    positions: Ints
    observed: Floats | None = field(default=None, kw_only=True)

    @abstractmethod
    def passes(self, rate: float, confidence: float) -> Mask:
        """Which rules do. The chance that any of those has a true rate above this one is within 1 − confidence."""

    def observing(self, ladder: Ladder) -> Tests:
        """The same tests, for rules that must also be within the limit on this ladder's rows."""
        errors, judged = ladder.errors[self.positions], ladder.judged[self.positions]
        return replace(self, observed=errors / np.maximum(judged, TINY))

    def certified(self, rate: float, confidence: float) -> Mask:
        passed = self.passes(rate, confidence)
        return passed if self.observed is None else passed & (self.observed <= rate * (1 + ROUNDING))

    def refusal(self, delta: float, confidence: float, rows: int) -> Unreachable:
        """Say why none of these rules is certified. `rows` is how many independent labelled cases there are."""
        goal = _goal(delta, confidence)
        if self.passes(delta, confidence).any():
            reason = f"Every rule that can promise {goal} has a higher one when all the rows are counted."
        else:
            reason = f"These rows cannot promise {goal} for the population that they are weighted to."
        return Unreachable(reason, cause="weak_scores", best=self.lowest_delta(confidence), details=Unproven(rows))

    def stretches(self, rate: float, confidence: float) -> Stretches:
        """The first and last ladder position of each stretch of certified rules."""
        passed = self.certified(rate, confidence)
        if self.observed is not None:  # it is known only at the end of each run
            return self.positions[passed], self.positions[passed]
        changes = np.flatnonzero(np.diff(passed, prepend=False, append=False))
        bounds = np.r_[0, self.positions]
        return bounds[changes[::2]] + 1, bounds[changes[1::2]]

    def certify(self, delta: float, confidence: float) -> int | None:
        """The ladder position of the laxest certified rule, or None if there is none."""
        return int(self.positions[self.certified(delta, confidence)].max(initial=0)) or None

    def lowest_delta(self, confidence: float) -> float | None:
        """About the lowest δ that `certify` accepts, checked at the four digits that a message shows."""
        low, high = 1e-16, 0.999
        if self.certify(high, confidence) is None:
            return None
        while high > low * 1.0002:
            middle = (low * high) ** 0.5
            low, high = (middle, high) if self.certify(middle, confidence) is None else (low, middle)
        shown = (rounded_up(min(high * 1.0002**step, 0.999)) for step in range(200))
        return next((delta for delta in shown if self.certify(delta, confidence) is not None), high)


@dataclass(frozen=True, eq=False)
class Trials(Tests):
    """Nested rules from strict to lax, in runs that are tested as one. Only labelled cases are counted.

    A run is judged on the errors of its last rule and the cases of its first, so passing it passes all of them.
    """

    first: Floats  # cases decided by each run's first rule
    last: Floats  # and by its last
    errors: Floats
    also: Trials | None = None  # the same rules on more rows, which they must pass as well
    starts: Starts = walks

    @classmethod
    def of(cls, ladder: Ladder, also: Ladder | None = None, starts: Starts = walks) -> Trials:
        marks = ladder.marks(MOST_TESTS)

        def runs(rows: Ladder, other: Trials | None) -> Trials:
            first, last, errors = rows.judged[marks[:-1] + 1], rows.judged[marks[1:]], rows.errors[marks[1:]]
            return cls(marks[1:], first, last, errors, other, starts)

        return runs(ladder, runs(also, None) if also else None)

    @property
    def rows(self) -> int:
        return int(self.last[-1]) if len(self.last) else 0

    def scaled(self, factor: float) -> Trials:
        """As if there were `factor` times the rows, with the same rates."""
        also = self.also and self.also.scaled(factor)
        first, last, errors = self.first * factor, np.round(self.last * factor), self.errors * factor
        return replace(self, first=first, last=last, errors=errors, also=also)

    def redrawn(self, factor: float, generator: np.random.Generator) -> Trials:
        """A file with about `factor` times the rows, from a population that could have given this one."""
        kept = np.unique(np.linspace(0, len(self.last) - 1, 256).round().astype(np.intp))
        steps = np.diff([self.errors[kept], self.last[kept] - self.errors[kept]], prepend=0)
        errors, right = generator.poisson(factor * generator.gamma(steps)).cumsum(axis=1).astype(np.float64)
        observed = None if self.observed is None else self.observed[kept]
        return Trials(self.positions[kept], errors + right, errors + right, errors, observed=observed)

    def p_values(self, delta: float, enough: float) -> Floats:
        """Exact where it can matter. Chernoff's bound serves where it is small `enough`, and above δ a run fails."""
        seen = np.minimum(self.errors / np.maximum(self.first, 1), delta)
        bound = np.exp(-self.first * (special.rel_entr(seen, delta) + special.rel_entr(1 - seen, 1 - delta)))
        close = (bound > enough) & (seen < delta)
        bound[close] = binomial_cdf(self.errors[close], self.first[close], delta)
        return bound if self.also is None else np.maximum(bound, self.also.p_values(delta, enough))

    def passes(self, rate: float, confidence: float) -> Mask:
        starts = self.starts(self.rows, rate, confidence) if self.rows else ()
        p = np.r_[self.p_values(rate, min((level for _, level in starts), default=0)), np.inf]
        passed = np.zeros(len(p) - 1, bool)
        for rank, level in starts:
            start = int(np.searchsorted(self.last, rank))
            passed[start : start + int(np.argmax(p[start:] > level))] = True
        return passed

    def chance(self, rows: int, delta: float, confidence: float) -> float:
        """That a new file of this size gets a rule, allowing for the luck of both files, if δ can be met at all."""
        chances = []
        for rank, level in walks(rows, delta, confidence):
            run = min(int(np.searchsorted(self.last, rank / rows * self.rows)), len(self.last) - 1)
            errors, right = self.errors[run] + 0.5, self.last[run] - self.errors[run] + 0.5
            trials = max(rank, round(self.first[run] / self.rows * rows))
            allowed = float(allowed_errors(trials, delta, 1 - level))
            passing = binomial_cdf(max(allowed, 0), trials, special.betaincinv(errors, right, QUANTILES)).mean()
            chances.append((passing if allowed >= 0 else 0.0, special.betainc(errors, right, delta)))
        best, possible = np.max(chances, axis=0)
        return float(best / max(possible, 0.5))

    @property
    def _telling(self) -> Mask:
        """The runs that say something of the scores, as a lucky top few do not."""
        return self.last >= min(max(20, 0.05 * self.rows), self.rows / 2)

    def rows_factor(self, delta: float, confidence: float) -> float | None:
        """How many times the rows would do four times in five; None if the rates themselves fall short."""
        if not (self._telling & (self.errors < delta * self.last)).any():
            return None
        factors = 1.05 ** np.arange(1, 300)
        factors = factors[factors * self.rows < 1e15]

        def will_do(factor: float) -> bool:
            if not self.errors[-1]:  # nothing is known of the errors, so only the least can be named
                return bool(factor * self.rows >= rows_for(delta, confidence))
            return self.chance(ceil(factor * self.rows), delta, confidence) >= ADVICE_CHANCE

        enough = bisect_left(factors, True, key=will_do)
        return float(factors[enough]) if enough < len(factors) else None

    def refusal(self, delta: float, confidence: float, rows: int) -> Unreachable:
        if not self.rows or self.passes(delta, confidence).any():
            return super().refusal(delta, confidence, rows)
        best, factor = self.lowest_delta(confidence), self.rows_factor(delta, confidence)
        goal = _goal(delta, confidence)
        if factor is None:
            luck = (binomial_cdf(self.errors - 1, self.last, delta)[self._telling] < 0.9).any()
            reason = f"On these rows the scores are too weak to promise {goal}."
            return Unreachable(reason, cause="weak_scores", best=best, details=Unproven(rows, may_be_luck=bool(luck)))
        unit = 10 ** max(int(np.log10(rows * factor)) - 1, 0)
        needed = ceil(rows * factor / unit) * unit  # to two digits
        reason, details = f"Too few rows to promise {goal}.", Unproven(rows, errorless=not self.errors[-1])
        return Unreachable(reason, cause="too_few_rows", best=best, rows_needed=needed, details=details)


def _goal(delta: float, confidence: float) -> str:
    return f"an error rate of {rate_text(delta)} at {rate_text(confidence)} confidence"
