"""A sample's rows in each order that a rule can take them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..checks import Floats, Mask
from ..ladder import CountedLadder, count_ladder
from .rows import UNLABELLED, pick
from .source import Loss
from .weighting import WeightedRows


@dataclass(frozen=True, eq=False)
class Ladders:
    """Each ladder is sorted when it is first needed. `Cases` says what each one marks."""

    weighted: WeightedRows

    @cached_property
    def by_confidence(self) -> CountedLadder:
        best, confidence = self.weighted.rows.scored.top
        return self.by(confidence, lambda truth: best != truth)

    @cached_property
    def from_low(self) -> CountedLadder:
        return self.by(self.weighted.rows.scored.levels, lambda truth: truth == 1, descending=False)

    @cached_property
    def from_high(self) -> CountedLadder:
        ladder = self.from_low.from_other_end()
        if self.weighted.weights is None and not self.weighted.rows.uneven_labels:
            return ladder
        # Differences of weighted sums carry rounding, and a running sum must not fall.
        return replace(ladder, marked=np.minimum(np.maximum.accumulate(ladder.marked), ladder.judged))

    def deciding(self, decision: int | None) -> CountedLadder:
        """Give the ladder along which one class is decided, or for None, the most probable class."""
        if decision is None:
            return self.by_confidence
        return self.from_high if decision == 1 else self.from_low

    def by(self, levels: Floats, loss: Loss, *, descending: bool = True) -> CountedLadder:
        """Order the scored rows by level, marking `loss(true class)` on those whose truth is a class."""
        weighted, rows = self.weighted, self.weighted.rows
        scored = rows.with_scores
        levels = levels[scored]
        ladder = count_ladder(levels, self._marks(loss)[scored], pick(weighted.masses, scored), descending=descending)
        if rows.labels is None:
            return replace(ladder, unlabelled=ladder.total, unscored=weighted.unscored_mass)
        labels, masses = rows.labels[scored], pick(weighted.label_masses, scored)

        def running(chosen: Mask) -> Floats:
            return ladder.accumulate(levels[chosen], pick(masses, chosen))

        others = running(labels == rows.n_classes) if rows.others else None
        unlabelled = None
        if weighted.label_weights is not None:  # the labelled rows stand in for the others
            unlabelled = ladder.total - running(labels != UNLABELLED)
        elif rows.unlabelled:
            unlabelled = running(labels == UNLABELLED)
        return replace(ladder, others=others, unlabelled=unlabelled, unscored=weighted.unscored_mass)

    def _marks(self, loss: Loss) -> Floats | Mask:
        rows, label_weights = self.weighted.rows, self.weighted.label_weights
        if rows.labels is None:
            return np.zeros(len(rows), bool)
        marks = loss(rows.labels)
        if rows.unlabelled or rows.others:
            marks = np.multiply(marks, rows.labelled & (rows.labels != rows.n_classes))
        return marks if label_weights is None else marks * label_weights
