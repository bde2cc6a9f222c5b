"""A pilot among the rows that are set aside, then a window, and the rows to label in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from ..checks import Floats, Ints, Mask
from ..ordering import ranked
from ..promises.walks import side_walks, walks, window_walks
from ..scores import Scores
from ..solvers.nested import Centred, OneSide
from ..sources.labelling import Window, sureness
from ..sources.sample import Sample
from .pool import ASIDE_SHARE, Pool
from .prospects import LOG_PRIOR, WIDEST_ODDS, Prospects

PILOT_SHARE, LARGEST_PILOT = 0.08, 400
NEAR = 2.5  # a pilot looks among this many times the rows that the stated odds would decide
ELSEWHERE = 0.1  # and gives about this share of itself to all the others
HEDGE = 0.05  # the most of the expected decisions that is given up for a wider window
IMAGINED_PILOTS = 200
LEAST_GAIN = 1.03  # in cases decided, for a window to be worth a second sheet


def stated_odds(scored: Scores, side: int | None) -> Floats:
    """Give each case's log-odds of being wrong, if it is decided as this class, or else as its most probable one."""
    if scored.n_classes > 2:
        odds = -special.logit(scored.confidence)
    else:
        odds = -np.abs(scored.log_odds) if side is None else scored.log_odds * (-1 if side == 1 else 1)
    return odds.clip(-WIDEST_ODDS, WIDEST_ODDS)


@dataclass(frozen=True, eq=False)
class Planner:
    """For a limit `delta` on the errors among the cases that are decided as `side`, or among all that are decided.

    The window depends only on the rows that are set aside, so the others are a fair test of any rule inside it.
    """

    pool: Pool
    side: int | None
    delta: float
    confidence: float

    @cached_property
    def _ranked(self) -> Ints:
        """The rows that are set aside and have a score, surest first."""
        rows = self.pool.aside
        levels = sureness(self.pool.scored[rows], self.side)
        has_score = ~np.isnan(levels)
        return rows[has_score][ranked(-levels[has_score]).rows]

    @cached_property
    def _prospects(self) -> Prospects:
        scored = self.pool.scored[self._ranked]
        return Prospects(stated_odds(scored, self.side), scored.n_classes, self.delta, self.confidence)

    @cached_property
    def _sample(self) -> Sample:
        return Sample(self.pool.scored[self._ranked])

    @cached_property
    def _tables(self) -> dict[int, Floats]:
        return {}

    def _table(self, labels: int) -> Floats:
        """Estimate the share decided in each way (rows) with each window (columns)."""
        if labels not in self._tables:
            rows = round((1 - ASIDE_SHARE) * self.pool.size)
            self._tables[labels] = self._prospects.decided(labels - self.pilot_size(labels), rows, window_walks)
        return self._tables[labels]

    def pays(self, labels: int) -> bool:
        """Whether a pilot and a window are expected to get clearly more cases decided than random labels would."""
        if labels >= self.pool.size or not self.pilot_size(labels):
            return False
        generator, odds = np.random.default_rng(0), stated_odds(self.pool.scored[self.pilot_rows(labels)], self.side)
        prior = np.cumsum(special.softmax(LOG_PRIOR))
        ways = np.searchsorted(prior, (np.arange(IMAGINED_PILOTS) + 0.5) / IMAGINED_PILOTS)
        wrong = generator.random((IMAGINED_PILOTS, len(odds))) < self._prospects.error_chances(odds)[ways]
        table = self._table(labels)
        planned = table[ways, (self._prospects.belief_after(odds, wrong) @ table).argmax(axis=1)]
        usual = side_walks if self.side is not None else walks
        at_random = self._prospects.decided(labels, self.pool.size, usual, slice(-1, None))[ways]
        return bool(planned.mean() > LEAST_GAIN * at_random.mean())

    def pilot_size(self, labels: int) -> int:
        return min(round(PILOT_SHARE * labels), LARGEST_PILOT, len(self._ranked))

    def pilot_rows(self, labels: int) -> Ints:
        """Draw mostly among the rows that the stated odds would decide, and those just past them."""
        ranks = np.arange(1, len(self._ranked) + 1)
        within = np.cumsum(special.expit(self._prospects.odds)) <= self.delta * ranks
        near = ranks <= NEAR * np.count_nonzero(within)
        return self.pool.aside_rows(self._ranked, near + ELSEWHERE * near.mean() + 1e-9, self.pilot_size(labels))

    def mistakes(self, rows: Ints, truths: Ints) -> Mask:
        """Say which of these rows would be decided wrongly. A truth that is no class index is always a mistake."""
        return truths != (self.pool.scored[rows].top[0] if self.side is None else self.side)

    def share(self, labels: int, pilot: Ints, wrong: Mask) -> float:
        """Choose the share of the cases for the window to hold, given which of the pilot's rows were wrong."""
        belief = self._prospects.belief_after(stated_odds(self.pool.scored[pilot], self.side), wrong)
        expected = belief @ self._table(labels)
        # An edge stops a rule for good. So where most cases will be decided anyway, the widest good window is taken.
        is_good = expected >= expected.max() * (1 - HEDGE * expected.max() ** 2)
        return float(self._prospects.shares[is_good].max())

    def window(self, share: float) -> Window:
        """Put the edge at a short number between two of the rows that are set aside."""
        family = Centred(self._sample) if self.side is None else OneSide(self._sample, side=self.side)
        return Window(family.spending(1 - share).rule, self.side, planned=True)

    def main_rows(self, labels: int, window: Window) -> Ints:
        return self.pool.rows_within(window.holds(self.pool.scored), labels - self.pilot_size(labels))
