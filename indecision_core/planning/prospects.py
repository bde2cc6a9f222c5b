"""How much a window is likely to get decided. This bears on the share reviewed, and never on the promise.

A case's *odds* are its stated log-odds of being wrong if it is decided. They may be mistaken in many *ways*, and a
pilot says which of those to believe.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from ..checks import Floats, Mask
from ..promises.walks import Starts

# In each way, the stated odds are stretched by SLOPE, about those of a blind guess, and then moved by SHIFT.
# A slope under 1 is overconfidence.
SHIFT, SLOPE = (axis.reshape(-1, 1) for axis in np.meshgrid(np.linspace(-3, 6, 19), 1.4 ** np.arange(-6.0, 6)))
# Before a pilot, the likeliest way is that the odds are right, and the next that they are only stretched.
LOG_PRIOR = (
    np.log(2) * (SHIFT == 0)
    + np.log(3) * ((SHIFT == 0) & (SLOPE == 1))
    - 2 * np.log1p(SHIFT**2)
    - 0.6 * np.log(SLOPE / 0.9) ** 2
).ravel()

WIDEST_ODDS = 28
STOPS = np.arange(1, 17) / 16  # the rules that are weighed, as shares of a window
WANDERING = 0.3  # a walk must pass every test on its way, which costs it this many standard errors for each e-fold
PROBIT = 1.7  # the logistic function of this many times z is close to the normal one of z, and quicker


@dataclass(frozen=True, eq=False)
class Prospects:
    """For cases with these `odds`, from the surest on, and a limit `delta` on the errors among those decided."""

    odds: Floats
    n_classes: int
    delta: float
    confidence: float

    def error_chances(self, odds: Floats) -> Floats:
        """Give a row of chances for each way."""
        blind = np.log(self.n_classes - 1)
        return special.expit((blind + SHIFT + SLOPE * (odds - blind)).clip(-WIDEST_ODDS, WIDEST_ODDS))

    def belief_after(self, odds: Floats, wrong: Mask) -> Floats:
        """Weigh the ways by how well they explain a pilot. `wrong` may have a row for each of many pilots."""
        chances = self.error_chances(odds)
        return special.softmax(LOG_PRIOR + wrong @ np.log(chances).T + ~wrong @ np.log1p(-chances).T, axis=-1)

    @cached_property
    def shares(self) -> Floats:
        """The windows that are tried, in round numbers, since a sheet records the one that was chosen."""
        narrow = [float(f"{share:.2g}") for share in 0.3 / 1.12 ** np.arange(72)]
        shares = np.unique(np.r_[narrow, np.arange(34, 101, 3) / 100])
        return shares[(shares * len(self.odds) >= 1) | (shares == 1)]

    @cached_property
    def _risks(self) -> Floats:
        """Each rule's error rate, on the scale where one label has a standard error of 1: (way, window, stop)."""
        steps = np.diff(self.shares, prepend=0)
        middles = self.odds[((self.shares - steps / 2) * len(self.odds)).astype(np.intp)]
        risks = _steadied(np.cumsum(self.error_chances(middles) * steps, axis=1) / self.shares)
        rules = self.shares[:, None] * STOPS
        return np.array([np.interp(rules, self.shares, own) for own in risks], np.float32)

    def decided(self, labels: int, rows: int, starts: Starts, windows: slice = slice(None)) -> Floats:
        """Estimate the share that is decided, with so many labels drawn from so many rows: (way, window)."""
        shares, risks = self.shares[windows], self._risks[:, windows]
        tested = np.minimum(labels, rows * shares)[:, None] * STOPS
        walks = starts(labels, self.delta, self.confidence)
        reach = np.max([self._reach(risks, tested, rank / labels, level) for rank, level in walks], axis=0)
        return reach.mean(axis=2) * shares

    def _reach(self, risks: Floats, tested: Floats, start: float, level: float) -> Floats:
        """Estimate the chance that a walk gets to each stop or past it, from the tightest test on its way there."""
        walked = (start <= STOPS) & (tested * np.log1p(-self.delta) <= np.log(level))
        allowed = np.where(walked, special.bdtrik(level, tested, self.delta), 0)
        leeway = np.sqrt(tested, dtype=np.float32) * (_steadied(allowed / tested).astype(np.float32) - risks)
        tightest = np.minimum.accumulate(np.where(walked, leeway, np.inf), axis=2)
        first = np.where(walked, STOPS, 1).min(axis=1, keepdims=True)
        wandering = WANDERING * np.sqrt(np.log(np.maximum(STOPS / first, 1)), dtype=np.float32)
        reach = np.where(walked, special.expit(PROBIT * (tightest - wandering)), 0)
        return np.where(walked, reach, reach.max(axis=2, keepdims=True))


def _steadied(rates: Floats) -> Floats:
    return 2 * np.arcsin(np.sqrt(rates.clip(0, 1)))
