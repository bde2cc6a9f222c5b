"""The rows of a file as they were given, with their counts, and whether their labels are a fair sample."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..audit import MOST_UNSEEN, Strata, uneven_stretch, unlike_all
from ..checks import Floats, Index, Ints, Mask
from ..scores import Scores
from ..tolerances import FAR
from . import draws
from .labelling import Labelling, Window

UNLABELLED = -1


def pick[T: np.generic](column: NDArray[T] | None, index: Index) -> NDArray[T] | None:
    """Take some rows of a column that may be absent."""
    return None if column is None else column[index]


class Rows:
    """Checked columns of equal length, which are never changed.

    A label is a class index, K for a truth that is no class, or UNLABELLED. If no row has both a score and a label,
    no decision can be judged, and `labels` is None.
    """

    def __init__(
        self,
        scored: Scores,
        labels: Ints | None,
        counts: Floats | None = None,
        sampling_weights: Floats | None = None,
        units: Ints | None = None,
        labelling: Labelling | None = None,
    ) -> None:
        self.scored, self.labels, self.counts, self.labelling = scored, labels, counts, labelling
        self.sampling_weights, self.units, self.n_classes = sampling_weights, units, scored.n_classes
        self.total = len(scored) if counts is None else round(counts.sum())
        self.unscored = 0 if scored.missing is None else self.count(scored.missing)
        self.unlabelled = self.total if labels is None else self.count(labels == UNLABELLED)
        self.others = 0 if labels is None else self.count(labels == self.n_classes)
        if (self.unlabelled or self.unscored) and not self.count(self.judged):
            self.labels, self.unlabelled, self.others = None, self.total, 0

    def __len__(self) -> int:
        return len(self.scored)

    def part(self, index: Index, counts: Floats | None = None, scored: Scores | None = None) -> Rows:
        """Take some rows, perhaps with other counts, or with scores of their own."""
        return Rows(
            self.scored[index] if scored is None else scored,
            pick(self.labels, index),
            pick(self.counts, index) if counts is None else counts,
            pick(self.sampling_weights, index),
            pick(self.units, index),
            self.labelling or (Labelling(self.window) if self.window else None),
        )

    def count(self, chosen: Mask) -> int:
        return int(np.count_nonzero(chosen) if self.counts is None else self.counts.sum(where=chosen))

    def require_labels(self) -> Ints:
        if self.labels is None:
            raise ValueError("The data has no labels (true classes), so only a share to review (gamma) can be set.")
        return self.labels

    @property
    def cases(self) -> Floats:
        """How many cases each row stands for in the file."""
        return np.ones(len(self)) if self.counts is None else self.counts

    @property
    def labelled(self) -> Mask:
        return np.zeros(len(self), bool) if self.labels is None else self.labels != UNLABELLED

    @property
    def has_score(self) -> Mask:
        return np.ones(len(self), bool) if self.scored.missing is None else ~self.scored.missing

    @property
    def with_scores(self) -> Index:
        """The same rows as `has_score`, in a form that needs no copy when they are all of them."""
        return slice(None) if self.scored.missing is None else ~self.scored.missing

    @property
    def judged(self) -> Mask:
        return self.labelled & self.has_score

    @property
    def levels(self) -> Floats:
        """The order that labelling might follow. Rows with no score come first."""
        return np.nan_to_num(self.scored.levels if self.n_classes == 2 else self.scored.top[1], nan=-2 * FAR)

    @cached_property
    def hashes(self) -> draws.Hashes:
        scores = [self.scored.levels] if self.n_classes == 2 else list(self.scored.top)
        others = (self.labels, self.counts, self.sampling_weights, self.scored.groups)
        return draws.row_hashes([*scores, *(column for column in others if column is not None)])

    @cached_property
    def any_row_of_each_unit(self) -> Mask:
        assert self.units is not None
        return draws.one_row_each(self.hashes, self.units, np.ones(len(self), bool))

    @cached_property
    def unit_sizes(self) -> Ints:
        assert self.units is not None
        return np.bincount(self.units)

    @cached_property
    def repeats(self) -> int:
        """How many labelled cases repeat the unit of another."""
        if self.units is None:
            return 0
        sizes = np.bincount(self.units[self.labelled]) if self.unlabelled else self.unit_sizes
        return self.total - self.unlabelled - int(np.count_nonzero(sizes))

    @property
    def by_unit(self) -> bool:
        """Whether a promise rests on only one of each unit's rows. A plan, or a cut-off, labels few of the others."""
        if self.units is None:
            return False
        return self.repeats > 0 or bool((self.labelling or self.window) and self.unit_sizes.max() > 1)

    @property
    def _compared(self) -> tuple[list[Floats], Index]:
        """The orders that labelling might follow, and the independent rows on which to test that."""
        rows = self.with_scores if self.units is None else self.has_score & self.any_row_of_each_unit
        orders = [self.scored.levels] if self.n_classes == 2 else [self.scored.top[0].astype(float), self.scored.top[1]]
        return [order[rows] for order in orders], rows

    @cached_property
    def labels_follow_scores(self) -> bool:
        """Whether having a label plainly depends on the score."""
        if self.labels is None or not self.unlabelled:
            return False
        if self.labelling:
            return self.labelling.window is not None
        orders, rows = self._compared
        return any(uneven_stretch(order, self.labelled[rows], pick(self.counts, rows)) for order in orders)

    @cached_property
    def weights_undo_labelling(self) -> bool:
        """Whether the sampling weights make the labelled rows, which follow the score, like all the rows."""
        if self.sampling_weights is None or self.labelling or not self.labels_follow_scores:
            return False
        orders, rows = self._compared
        weights = (self.sampling_weights * self.labelled)[rows]
        return not any(unlike_all(order, weights, pick(self.counts, rows)) for order in orders)

    @property
    def uneven_labels(self) -> bool:
        return self.labels_follow_scores and not self.weights_undo_labelling

    @cached_property
    def window(self) -> Window | None:
        """The cases that the labels speak for, if those are only the surest: by a plan, or as with alerts."""
        if self.labelling:
            return self.labelling.window
        return Window.around(self.scored, self.labelled) if self.uneven_labels else None

    @cached_property
    def in_window(self) -> Mask:
        assert self.window is not None
        return self.window.holds(self.scored)

    @property
    def labels_reach_all(self) -> bool:
        """Whether nearly every row has labelled rows with scores like its own."""
        return self.label_weights is None or bool(self.cases @ self.label_weights >= (1 - MOST_UNSEEN) * self.total)

    @cached_property
    def label_weights(self) -> Floats | None:
        """Under uneven labels, how many rows with scores like its own each labelled row stands for."""
        if not self.uneven_labels:
            return None
        masses = self.cases if self.sampling_weights is None else self.cases * self.sampling_weights
        if self.window:
            return Strata(self.in_window.astype(np.intp), uneven=True).label_weights(self.labelled, masses)
        likeliest = np.zeros(len(self), np.int8) if self.n_classes == 2 else self.scored.top[0]
        return Strata.of(likeliest, self.levels, self.labelled, self.counts).label_weights(self.labelled, masses)

    @property
    def unscored_labelled_more(self) -> bool:
        """Whether the cases with no score are plainly more likely to have a label than the others."""
        missing, labelled = self.scored.missing, self.labelled
        if missing is None or self.labelling:
            return False
        if self.count(missing & labelled) * self.total <= self.unscored * self.count(labelled):
            return False
        return uneven_stretch(missing.astype(float), labelled, self.counts) is not None
