"""Finite-sample promises by exact binomial tests. The argument is written out in docs/methods.md."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .checks import Floats, Ints, Unreachable, percent
from .ladder import Ladder

MOST_TESTS = 4096
# Where a walk from strict to lax rules may start: at no fewer cases than a multiple of the fewest that can
# pass, and than a share of all cases. The third number is the start's share of 1 - confidence.
STARTS = ((1, 0.003, 0.03), (1, 0.05, 0.1), (1, 0.15, 0.72), (2.5, 0.3, 0.06), (4, 0.6, 0.05), (1.5, 1, 0.04))
WINDOW_SHARE = 0.04  # of 1 - confidence: spent on finding the starts by rank


def binomial_cdf(events: ArrayLike, trials: ArrayLike, rate: ArrayLike) -> Any:
    spare = np.subtract(trials, events)
    return np.where(spare > 0, special.betaincc(np.add(events, 1), np.maximum(spare, 1), rate), 1.0)


def rows_for(rate: float, confidence: float) -> int:
    """The fewest cases that can show a rate, if none of them is an error.

    >>> rows_for(0.05, 0.95)
    59
    """
    return ceil(log(1 - confidence) / np.log1p(-rate) - 1e-9)


def allowed_errors(trials: float, rate: ArrayLike, confidence: float) -> Any:
    """The most errors in `trials` cases that still show each rate; -1 where even none would not.

    >>> allowed_errors(100, [0.01, 0.05], 0.95).tolist()
    [-1.0, 1.0]
    """
    passing, failing = np.full(np.shape(rate), -1.0), np.full(np.shape(rate), float(trials))
    for _ in range(int(trials + 1).bit_length()):
        middle = np.maximum(np.floor((passing + failing) / 2), 0)
        passes = binomial_cdf(middle, trials, rate) <= 1 - confidence
        passing, failing = np.where(passes, middle, passing), np.where(passes, failing, middle)
    return passing


@dataclass(frozen=True, eq=False)
class Trials:
    """Nested rules from strict to lax, in runs that are tested as one.

    A run is judged on the errors of its last rule and the cases of its first, so passing it passes all of them.
    """

    positions: Ints  # the last rule of each run, on the ladder
    first: Floats  # cases decided by its first rule
    last: Floats  # and by its last
    errors: Floats
    also: "Trials | None" = None  # the same rules on more rows, which they must pass as well

    @classmethod
    def of(cls, ladder: Ladder, also: Ladder | None = None) -> "Trials":
        marks = ladder.marks(MOST_TESTS)

        def runs(rows: Ladder, other: "Trials | None") -> "Trials":
            return cls(marks[1:], rows.total[marks[:-1] + 1], rows.total[marks[1:]], rows.marked[marks[1:]], other)

        return runs(ladder, runs(also, None) if also else None)

    def scaled(self, factor: float) -> "Trials":
        """As if there were `factor` times the rows, with the same rates."""
        also = self.also and self.also.scaled(factor)
        return Trials(self.positions, self.first * factor, np.round(self.last * factor), self.errors * factor, also)

    def p_values(self, delta: float) -> Floats:
        """Exact where it can matter: far below δ Chernoff's bound serves, and above δ a run just fails."""
        seen = np.minimum(self.errors / np.maximum(self.first, 1), delta)
        bound = np.exp(-self.first * (special.rel_entr(seen, delta) + special.rel_entr(1 - seen, 1 - delta)))
        close = (bound > 1e-9) & (seen < delta)
        bound[close] = binomial_cdf(self.errors[close], self.first[close], delta)
        return bound if self.also is None else np.maximum(bound, self.also.p_values(delta))

    def certify(self, delta: float, confidence: float) -> int | None:
        """The ladder position of the laxest rule whose true risk is at most δ, or None if there is none."""
        p, joins = self.p_values(delta), []
        for fewest, most, level in _starts(int(self.last[-1]), delta, confidence):
            opens = np.searchsorted(self.last, fewest)
            closes = min(int(np.searchsorted(self.last, most, side="right")), len(p) - 1)
            if p[opens : closes + 1].max() <= level:
                joins.append((closes, level))
        if not joins:
            return None
        pooled = 0.0
        for (run, level), (until, _) in zip(joins, [*joins[1:], (len(p) - 1, 0)], strict=True):
            pooled += level
            failures = np.flatnonzero(p[run + 1 : until + 1] > pooled)
            reached, pooled = (run + failures[0], 0.0) if failures.size else (until, pooled)
        return int(self.positions[reached])

    def lowest_delta(self, confidence: float) -> float | None:
        """About the lowest δ that `certify` accepts, checked at the four digits that a message shows."""
        low, high = 1e-16, 0.999
        if self.certify(high, confidence) is None:
            return None
        while high > low * 1.0002:
            middle = (low * high) ** 0.5
            low, high = (middle, high) if self.certify(middle, confidence) is None else (low, middle)
        shown = (float(percent(min(high * 1.0002**step, 0.999), up=True)[:-1]) / 100 for step in range(200))
        return next((delta for delta in shown if self.certify(delta, confidence) is not None), high)

    def rows_factor(self, delta: float, confidence: float) -> float | None:
        """How many times the rows would show δ at the rates seen; None if the rates themselves fall short."""
        rows = self.last[-1]
        telling = self.last >= min(max(20, 0.05 * rows), rows / 2)  # a lucky top few say nothing about the scores
        if not (telling & (self.errors < delta * self.last)).any():
            return None
        evidence = Trials(self.positions[telling], self.last[telling], self.last[telling], self.errors[telling])
        factors = 1.05 ** np.arange(1, 300)
        enough = bisect_left(factors, True, key=lambda factor: bool(evidence.scaled(factor).certify(delta, confidence)))
        return float(factors[enough]) if enough < len(factors) else None

    def refusal(self, delta: float, confidence: float, rows: int) -> Unreachable:
        best, factor = self.lowest_delta(confidence), self.rows_factor(delta, confidence)
        goal = f"an error rate of {percent(delta)} at {percent(confidence)} confidence"
        instead = f" The lowest that these rows can promise is {percent(best)}." if best else ""
        if factor is None:
            return Unreachable(f"The scores are too weak to promise {goal}.{instead}", cause="weak_scores", best=best)
        unit = 10 ** max(int(np.log10(rows * factor)) - 1, 0)
        needed = ceil(rows * factor / unit) * unit
        reason = f"Too few rows to promise {goal}: there are {rows:,}, and about {needed:,} like them would do."
        return Unreachable(reason + instead, cause="too_few_rows", best=best, rows_needed=needed)


@lru_cache(maxsize=4096)
def _window_end(rows: int, fewest: int, tail: float) -> float:
    """Take the quantile above which at least `fewest` rows fall, except with chance `tail`: at most this many do."""
    coverage = special.betaincinv(fewest, rows - fewest + 1, 1 - tail)
    return rows - 1 - float(allowed_errors(rows, 1 - coverage, 1 - tail))


def _starts(rows: int, delta: float, confidence: float) -> list[tuple[int, float, float]]:
    """(fewest, most, level): between `fewest` and `most` cases lie above each start, except by a tiny chance."""
    tail = (1 - confidence) * WINDOW_SHARE / (2 * len(STARTS))
    windows: dict[tuple[int, float], float] = {}
    spendable = (1 - confidence) * (1 - WINDOW_SHARE)
    earliest = rows_for(delta, 1 - spendable * sum(weight for multiple, _, weight in STARTS if multiple == 1))
    for multiple, least_share, weight in STARTS:
        level = spendable * weight
        fewest = ceil(max(1.02 * multiple * earliest, least_share * rows))  # 2% covers the width of a run
        most = _window_end(rows, fewest, tail) if fewest < rows else rows
        window = (fewest, most) if most < rows else (rows, float(rows))  # deciding every case needs no window
        windows[window] = windows.get(window, 0) + level
    if len(windows) == 1:
        return [(rows, rows, 1 - confidence)]
    return sorted((*window, level) for window, level in windows.items())
