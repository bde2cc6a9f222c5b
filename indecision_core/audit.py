"""Labels for only some rows: whether they are a fair sample, and how to weight them back if they are not."""

from dataclasses import dataclass

import numpy as np

from .checks import Floats, Ints, Mask
from .intervals import exact_interval
from .ladder import count_ladder
from .rates import Rate

PLAIN_GAP = 2.2  # Kuiper's statistic exceeds this in about 1 of 500 files whose labels are missing at random
MOST_UNSEEN = 0.05  # of a decision's cases may be unlike any labelled one, as a few often are by chance
MOST_SPLITS = 2  # rounds of cutting a decision's rows into stretches of score


def uneven_stretch(levels: Floats, labelled: Mask, counts: Floats | None) -> tuple[float, float] | None:
    """The ends of the stretch of scores where the share labelled plainly differs from the rest, if there is one."""
    if counts is not None and not counts.any():
        return None
    ladder = count_ladder(levels, labelled, counts, descending=False)
    known, unknown = ladder.marked[-1], ladder.mass - ladder.marked[-1]
    if not known or not unknown:
        return None
    gap = (ladder.marked / known - (ladder.total - ladder.marked) / unknown)[1:]
    if np.ptp(gap) * np.sqrt(known * unknown / ladder.mass) <= PLAIN_GAP:
        return None
    low, high = sorted(ladder.levels[[gap.argmin(), gap.argmax()]])
    return low, high


def unlike_all(levels: Floats, weights: Floats, counts: Floats | None) -> bool:
    """Whether the weighted rows' scores plainly differ from those of all the rows."""
    cases = np.ones(len(levels)) if counts is None else counts
    effective = cases * weights * (cases @ weights) / (cases @ weights**2)
    return (
        uneven_stretch(np.tile(levels, 2), np.repeat([True, False], len(levels)), np.r_[effective, cases]) is not None
    )


def uneven_within(batches: Ints, levels: Floats, labelled: Mask, counts: Floats | None) -> bool:
    """Whether having a label plainly follows the level, when each batch may have its own share of labels."""
    cases = np.ones(len(levels)) if counts is None else counts
    shares = (np.bincount(batches, cases * labelled) / np.maximum(np.bincount(batches, cases), 1))[batches]
    surplus = count_ladder(levels, labelled - shares, counts, descending=False).marked
    return bool(np.ptp(surplus) > PLAIN_GAP * np.sqrt(cases @ (shares * (1 - shares))))


@dataclass(frozen=True, eq=False)
class Strata:
    """A stratum for each row, within which labels look random. They are `uneven` if the strata plainly differ."""

    of_row: Ints
    uneven: bool

    def __getitem__(self, rows: Ints) -> Strata:
        return Strata(self.of_row[rows], self.uneven)

    @classmethod
    def of(cls, decisions: Ints, levels: Floats, labelled: Mask, counts: Floats | None) -> Strata:
        """Each decision is a stratum, cut further where labelling follows the score."""
        uneven = uneven_stretch(decisions.astype(float), labelled, counts) is not None
        strata = np.unique(decisions, return_inverse=True)[1]
        for _ in range(MOST_SPLITS):
            parts = np.zeros(len(strata), np.intp)
            for rows in np.split(np.argsort(strata, kind="stable"), np.cumsum(np.bincount(strata))[:-1]):
                if ends := uneven_stretch(levels[rows], labelled[rows], None if counts is None else counts[rows]):
                    parts[rows] = np.searchsorted(ends, levels[rows])
            if not parts.any():
                break
            strata, uneven = np.unique(3 * strata + parts, return_inverse=True)[1], True
        return cls(strata, uneven)

    def label_weights(self, labelled: Mask, masses: Floats) -> Floats:
        """How many rows of its stratum each labelled row stands for. The others stand for none."""
        everything, known = np.bincount(self.of_row, masses), np.bincount(self.of_row, masses * labelled)
        return np.divide(everything, known, out=np.zeros(len(known)), where=known > 0)[self.of_row] * labelled


@dataclass(frozen=True, eq=False)
class Audit:
    """Strata, each with one decision and its `counts` by truth (the classes, "no class", "not labelled")."""

    decisions: Ints
    counts: Floats
    uneven: bool

    @property
    def weights(self) -> Floats:
        """How many cases each labelled one stands for, by stratum; 0 where none is labelled."""
        known = self.counts[:, :-1].sum(axis=1)
        return np.divide(self.counts.sum(axis=1), known, out=np.zeros(len(known)), where=known > 0)

    @property
    def largest_weights(self) -> Floats:
        """The most cases that a labelled one stands for, by decision."""
        largest = np.ones(self.counts.shape[1] - 1)
        np.maximum.at(largest, self.decisions, self.weights)
        return largest

    def weighted(self) -> Floats:
        """The table as if every case were labelled. A stratum with no label at all stays as it is."""
        counts = self.counts * self.weights[:, None]
        counts[:, -1] = self.counts[:, -1] * (self.weights == 0)
        table = np.zeros((counts.shape[1] - 1, counts.shape[1]))
        np.add.at(table, self.decisions, counts)
        return table.T

    def interval(self, rate: Rate, confidence: float) -> tuple[float, float]:
        """Exact intervals within the strata, which share the level, taken at their worst corners."""
        events, rest = (cells[:-1, self.decisions].T for cells in rate.cells(self.counts.shape[1] - 2))
        known = self.counts[:, :-1]

        def in_doubt(cells: Mask) -> Mask:
            return cells.any(axis=1) & ~cells.all(axis=1)

        # Where the rest is all that is not an event, one interval serves both.
        tests = in_doubt(events).sum() + (in_doubt(rest) & (rest == events).any(axis=1)).sum()

        def bounds(cells: Mask) -> Floats:
            level = 1 - (1 - confidence) / max(int(tests), 1)
            shares = exact_interval((known * cells).sum(axis=1), known.sum(axis=1), level)
            return np.where(in_doubt(cells), shares, cells.all(axis=1)) @ self.counts.sum(axis=1)

        (fewest, most), (least_rest, most_rest) = bounds(events), bounds(rest)
        low = fewest / (fewest + most_rest) if fewest else 0.0
        return float(low), float(most / (most + least_rest) if least_rest else 1.0)
