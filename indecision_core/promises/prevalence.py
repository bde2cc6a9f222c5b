"""PPV and NPV for a population whose share of positives differs from the file's.

See "Rows that are not a plain sample" in docs/methods.md.
"""

from dataclasses import dataclass

import numpy as np

from ..checks import Floats, Mask
from ..intervals import exact_interval
from ..tolerances import LEAST_SHARE, NEGLIGIBLE, TINY
from .walks import Tests, Trials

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
