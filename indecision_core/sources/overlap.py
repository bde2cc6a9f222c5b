"""Choosing the two thresholds of a band together, where the furthest that each side allows may overlap the other.

A pair (zeros, ones) decides class 0 for the first `zeros` groups from the low end, and class 1 for the first `ones`
from the high end. See "Several limits at once" in docs/methods.md.
"""

import numpy as np

from ..checks import Ints, Mask
from ..ladder import Ladder, Positions, Stretches

BLOCK = 1024


def best_exact_pair(low: Ladder, high: Ladder, zeros: float, ones: float) -> tuple[float, float]:
    """Take each side as far as it may go. Sides that overlap meet at the cut that makes the fewest mistakes."""
    size = low.size
    if zeros + ones <= size:
        return zeros, ones
    cuts = np.r_[size - ones, np.arange(np.ceil(size - ones), zeros), zeros]
    mistakes = low.read(low.errors, cuts) + high.read(high.errors, size - cuts)
    best = cuts[mistakes.argmin()]
    return best, size - best


def cuts_allowed_by_both(size: int, lows: Stretches, highs: Stretches) -> tuple[Ints, Mask]:
    """Split the cuts that decide both classes into runs, and say which runs both sides allow.

    Run i is from `edges[i]` up to, but without, `edges[i + 1]`. An edge is wherever a stretch begins or ends.
    """
    (low_starts, low_ends), (high_starts, high_ends) = lows, highs
    edges = np.unique(np.r_[low_starts, low_ends + 1, size - high_ends, size - high_starts + 1].clip(1, size))
    zeros, ones = edges[:-1], size - edges[:-1]
    return edges, (_last_allowed(lows, zeros) == zeros) & (_last_allowed(highs, ones) == ones)


class Mistakes:
    """The mistakes of every single cut. The least of each block is kept, so that a long run is searched quickly."""

    def __init__(self, low: Ladder, high: Ladder) -> None:
        self.by_cut = low.errors + high.errors[::-1]
        self.by_block = np.minimum.reduceat(self.by_cut, np.arange(0, len(self.by_cut), BLOCK))

    def best_cut(self, edges: Ints, allowed: Mask) -> int:
        """Find the allowed cut with the fewest mistakes; of several, the lowest."""
        runs = zip(edges[:-1][allowed].tolist(), edges[1:][allowed].tolist(), strict=True)
        return min((self._best_between(start, end) for start, end in runs), key=self.by_cut.__getitem__)

    def _best_between(self, start: int, end: int) -> int:
        first, last = start // BLOCK + 1, end // BLOCK  # the blocks that lie wholly inside
        stretches = [(start, end)]
        if first < last:
            best = first + int(self.by_block[first:last].argmin())
            stretches = [(start, first * BLOCK), (best * BLOCK, (best + 1) * BLOCK), (last * BLOCK - 1, end)]
        cuts = (begin + int(self.by_cut[begin:stop].argmin()) for begin, stop in stretches)
        return min(cuts, key=self.by_cut.__getitem__)


def narrowest_band(low: Ladder, high: Ladder, lows: Stretches, highs: Stretches) -> tuple[int, int]:
    """Find the allowed pair that does not overlap and decides most; of several, that with the fewest mistakes."""
    size = low.size
    # One side of the best pair is at an end of a stretch, or else the gap could be narrowed. So these are enough.
    high_ends, facing_low_ends = np.concatenate(highs), size - np.concatenate(lows)
    ones = _last_allowed(highs, np.r_[high_ends, facing_low_ends])
    # From each, class 0 comes as near as it may, and then class 1 takes up any room that is left.
    zeros = _last_allowed(lows, size - ones)
    ones = _last_allowed(highs, size - zeros)

    decided = low.read(low.total, zeros) + high.read(high.total, ones)
    decided[zeros + ones == size] = np.inf  # pairs with no gap tie, whatever the rounding of weighted sums
    mistakes = low.read(low.errors, zeros) + high.read(high.errors, ones)
    best = np.lexsort((mistakes, -decided))[0]
    return zeros[best], ones[best]


def _last_allowed(allowed: Stretches, most: Positions) -> Ints:
    """Find the furthest allowed position that is not past each of these."""
    starts, ends = allowed
    return np.minimum(most, ends[np.searchsorted(starts, most, side="right") - 1])
