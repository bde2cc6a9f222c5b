"""Scored rows that could be labelled, each with a random key. A sheet is always the lowest keys among some rows."""

import hashlib
from functools import cached_property

import numpy as np

from ..checks import Floats, Ints, Mask
from ..ordering import ranked
from ..scores import Scores

ASIDE_SHARE = 0.1
LANDMARKS, KEPT_BITS = 65, 12  # so many of the sorted scores make the digest, each rounded to so many bits


class Pool:
    """The keys depend on the scores alone: not on their order, nor on digits that a spreadsheet may drop.

    Parameters
    ----------
    scored : Scores
    units : (n,) array of int, optional
        Only one row of each unit is then ever asked for.
    """

    def __init__(self, scored: Scores, units: Ints | None = None) -> None:
        self.scored, self._units = scored, units
        self.levels = scored.levels if scored.n_classes == 2 else scored.top[1]
        if scored.missing is not None:
            self.levels = np.where(scored.missing, np.inf, self.levels)
        ranking = ranked(self.levels)
        self._order, self.digest = ranking.rows, _digest(ranking.values)

    def __len__(self) -> int:
        return len(self.scored)

    def _draws(self, stream: int) -> Floats:
        """Give a uniform number for each row, dealt out by rank, so that identical rows get different ones."""
        draws = np.empty(len(self))
        draws[self._order] = np.random.default_rng([int(self.digest, 16), stream]).random(len(self))
        return draws

    @cached_property
    def _keys(self) -> Floats:
        return self._draws(0)

    @cached_property
    def eligible(self) -> Mask:
        """Every row, or else one row of each unit."""
        if self._units is None:
            return np.ones(len(self), bool)
        draws, lowest = self._draws(1), np.ones(self._units.max() + 1)
        np.minimum.at(lowest, self._units, draws)
        return draws == lowest[self._units]

    @cached_property
    def size(self) -> int:
        """How many rows could be asked for."""
        return int(np.count_nonzero(self.eligible))

    @cached_property
    def aside(self) -> Ints:
        """The rows that choose a window, and so are never tested on. They have the highest keys."""
        return np.flatnonzero(self.eligible & (self._keys >= 1 - ASIDE_SHARE))

    def random_rows(self, count: int) -> Ints:
        """Draw from all the rows."""
        return self._lowest(np.flatnonzero(self.eligible), count)

    def testable(self, inside: Mask) -> Ints:
        """List some rows, but for those that are set aside."""
        return np.flatnonzero(inside & self.eligible & (self._keys < 1 - ASIDE_SHARE))

    def rows_within(self, inside: Mask, count: int) -> Ints:
        return self._lowest(self.testable(inside), count)

    def evenly_spaced(self, most: int) -> Ints:
        """Give every row, or so many that stand for them all."""
        count = min(most, len(self))
        return self._order[((np.arange(count) + 0.5) * len(self) / count).astype(np.intp)]

    def aside_rows(self, rows: Ints, appeal: Floats, count: int) -> Ints:
        """Draw from some of the rows that are set aside, each with a chance that follows its appeal."""
        uniform = (1 - self._keys[rows]) / ASIDE_SHARE
        drawn = rows[lowest_first(-np.log(uniform) / appeal, count)]
        return drawn[np.argsort(self._keys[drawn])]

    def _lowest(self, rows: Ints, count: int) -> Ints:
        return rows[lowest_first(self._keys[rows], count)]


def lowest_first(keys: Floats, count: int) -> Ints:
    """Find the places of the lowest few keys, in their order."""
    places = np.argpartition(keys, count)[:count] if count < len(keys) else np.arange(len(keys))
    return places[np.argsort(keys[places])]


def _digest(ordered: Floats) -> str:
    """Know a pool by its size, some of its quantiles, and the ties at them."""
    landmarks = ordered[np.linspace(0, len(ordered) - 1, LANDMARKS).astype(np.intp)]
    fractions, powers = np.frexp(np.nan_to_num(landmarks) + 0.0)
    rounded = np.ldexp(np.round(fractions * 2**KEPT_BITS), powers - KEPT_BITS - 1)
    facts = np.r_[len(ordered), rounded, np.searchsorted(ordered, landmarks)]
    return hashlib.sha256(facts.astype("<f8").tobytes()).hexdigest()[:16]
