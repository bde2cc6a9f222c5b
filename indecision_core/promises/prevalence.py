"""Promises for a population whose share of positives differs from the file's. See docs/methods.md."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..checks import Floats, Mask
from ..intervals import exact_interval
from ..tolerances import LEAST_SHARE, NEGLIGIBLE, TINY
from .walks import Tests, Trials

STAKES = np.array([0.005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.25, 0.4, 0.55, 0.7, 0.85, 0.95])[:, None]
SHARE_IN_DOUBT = 0.1  # of 1 − confidence, spent on the file's own share of positives


@dataclass(frozen=True)
class Shift:
    """The population's share of positives, and the file's independent cases of each class."""

    prevalence: float
    class_rows: tuple[float, float]

    def class_weights(self, doubt: float) -> Floats:
        """The weight of each class (columns), at each end (rows) of an interval for the file's share of positives."""
        ends = np.array([0.0, 1.0])
        if doubt >= LEAST_SHARE:
            ends = np.array(exact_interval(self.class_rows[1], sum(self.class_rows), 1 - doubt))
        ends = ends.clip(NEGLIGIBLE, 1 - NEGLIGIBLE)
        return np.c_[(1 - self.prevalence) / (1 - ends), self.prevalence / ends]


@dataclass(frozen=True, eq=False)
class ShiftedTrials(Tests):
    """For one side of a band. A prevalence multiplies its odds of error by a constant, so the limit's odds move."""

    trials: Trials
    shift: Shift
    decision: int

    def passes(self, rate: float, confidence: float) -> Mask:
        doubt = SHARE_IN_DOUBT * (1 - confidence)
        weights = self.shift.class_weights(2 * doubt)  # only the worse end can do harm
        odds = rate / (1 - rate) * (weights[:, self.decision] / weights[:, 1 - self.decision]).min()
        return self.trials.passes(float(np.clip(odds / (1 + odds), TINY, 1 - LEAST_SHARE)), confidence + doubt)


@dataclass(frozen=True, eq=False)
class Bets(Tests):
    """For a rate whose events are of both classes, and so differ in weight: a bet that it is below the limit."""

    events: Floats  # (true class, rule)
    rest: Floats
    shift: Shift

    def passes(self, rate: float, confidence: float) -> Mask:
        return self.wins(rate, 1 - confidence)

    def wins(self, rate: float, level: float) -> Mask:
        doubt = SHARE_IN_DOUBT * level
        weights = self.shift.class_weights(doubt)
        weights /= weights.max(axis=1, keepdims=True)  # no event may lose more than the stake
        won = np.log1p(STAKES * weights.min(axis=0) * rate / (1 - rate))
        lost = np.log1p(-STAKES * weights.max(axis=0))
        wealth = special.logsumexp(won @ self.rest + lost @ self.events, axis=0) - np.log(len(STAKES))
        return wealth >= -np.log(max(level - doubt, TINY))
