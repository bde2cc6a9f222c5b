"""A file that is not the population: how many of the population's cases each of its own stands for.

See "Rows that are not a plain sample" in docs/methods.md.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..checks import Floats, Index, Mask, check_rate
from ..scores import Scores
from .rows import Rows, pick


@dataclass(frozen=True)
class Weighting:
    """How a file differs from the population: by sampling weights up to `max_weight`, or by a `prevalence`."""

    max_weight: float | None = None
    prevalence: float | None = None


@dataclass(frozen=True, eq=False)
class WeightedRows:
    """Rows with the weights that make them like the population.

    The `weights` are divided by their `average` over the whole file. A part of the file keeps them as they are.
    """

    rows: Rows
    weighting: Weighting | None = None
    weights: Floats | None = None
    average: float = 1

    def reweighted(self, prevalence: float | None, max_weight: float | None) -> WeightedRows:
        """Weight the rows by their sampling weights, or else to a prevalence."""
        rows, given = self.rows, self.rows.sampling_weights
        if given is not None and prevalence is not None:
            raise ValueError(
                "give sampling weights or a prevalence, not both: the weights already say how common each class is"
            )
        if given is not None:
            of_labelled = given * rows.labelled if rows.labels is not None and rows.unlabelled else given
            weights = of_labelled if rows.weights_undo_labelling else given
            of_cases = of_labelled if rows.counts is None else of_labelled * (rows.counts > 0)
            weighting = Weighting(max_weight=_largest_weight(of_cases, max_weight))
        elif max_weight is not None:
            raise ValueError("max_weight goes with sampling weights")
        elif prevalence is not None:
            weights, weighting = _prevalence_weights(rows, prevalence), Weighting(prevalence=float(prevalence))
        else:
            return self
        average = float(weights.sum() if rows.counts is None else weights @ rows.counts) / rows.total
        return WeightedRows(rows, weighting, weights / average, average)

    def part(self, index: Index, counts: Floats | None = None, scored: Scores | None = None) -> WeightedRows:
        return replace(self, rows=self.rows.part(index, counts, scored), weights=pick(self.weights, index))

    @property
    def prevalence(self) -> float | None:
        return self.weighting.prevalence if self.weighting else None

    @property
    def max_weight(self) -> float | None:
        return self.weighting.max_weight if self.weighting else None

    @cached_property
    def masses(self) -> Floats | None:
        """How much of the population each row stands for; None if each is one case."""
        return _product(self.rows.counts, self.weights)

    def mass_of(self, chosen: Mask) -> float:
        return float(np.count_nonzero(chosen) if self.masses is None else self.masses.sum(where=chosen))

    @cached_property
    def mass(self) -> float:
        if self.weights is None or self.masses is None:
            return self.rows.total
        return float(self.masses.sum(where=np.True_))

    @cached_property
    def unscored_mass(self) -> float:
        return self.mass_of(~self.rows.has_score) if self.rows.unscored else 0

    @cached_property
    def labelled_stand_for_all(self) -> bool:
        """Whether the labelled rows carry all the weight, so that the others need not be allowed for."""
        return not self.rows.unlabelled or (self.weights is not None and not self.mass_of(~self.rows.labelled))

    @property
    def label_weights(self) -> Floats | None:
        """The weights for uneven labels, unless `weights` include them already."""
        return None if self.labelled_stand_for_all else self.rows.label_weights

    @property
    def label_masses(self) -> Floats | None:
        """How much of the population each row's label stands for."""
        return _product(self.masses, self.label_weights)

    @cached_property
    def class_totals(self) -> Floats:
        return _class_totals(self.rows, self.label_masses)

    @cached_property
    def heaviest(self) -> float:
        """The most cases that one independent case stands for: through its weight, its unit or uneven labels."""
        weights = _product(self.weights, self.label_weights)
        if self.rows.units is not None:
            return float(np.bincount(self.rows.units, weights).max())
        if weights is None:
            return 1.0
        return max(self.heaviest_unseen, float(weights.max()))

    @property
    def heaviest_unseen(self) -> float:
        """The largest sampling weight that the population may hold, on the scale of `weights`."""
        return (self.max_weight or 0) / self.average


def _product(first: Floats | None, second: Floats | None) -> Floats | None:
    """Multiply two columns, where None is a column of ones."""
    if first is None or second is None:
        return second if first is None else first
    return first * second


def _class_totals(rows: Rows, masses: Floats | None) -> Floats:
    labels, n_classes = rows.require_labels(), rows.n_classes
    if n_classes == 2 and masses is None:  # two comparisons are several times quicker than a bincount
        return np.array([np.count_nonzero(labels == k) for k in (0, 1)], np.float64)
    if labels.min(initial=0) < 0:
        labels = labels % (n_classes + 2)  # "not labelled" comes last
    return np.bincount(labels, masses, n_classes)[:n_classes].astype(np.float64)


def _largest_weight(weights: Floats, stated: float | None) -> float:
    """The largest weight in the population: the one stated, or else the largest of these."""
    largest = float(weights.max())
    if not largest:
        raise ValueError("every labelled row has a weight of 0")
    if stated is not None and not largest <= stated < np.inf:
        raise ValueError(f"max_weight is {stated:g}, but the data has a weight of {largest:g}")
    return stated or largest


def _prevalence_weights(rows: Rows, prevalence: float) -> Floats:
    """Give each row a weight, in proportion, so that class 1 has this share. A row with no label has none."""
    if rows.n_classes != 2 or rows.others:
        raise ValueError("a prevalence is for two classes, with no truth that is neither")
    share, labels = check_rate("prevalence", prevalence), rows.require_labels()
    if not rows.labels_reach_all:
        raise ValueError(
            "a prevalence needs labels for cases of every score, and whole ranges of these scores have none, so the "
            "file does not show how either class is scored"
        )
    totals = _class_totals(rows, _product(rows.counts, rows.label_weights))
    if not totals.all():
        raise ValueError("a prevalence needs labelled cases of both classes")
    by_class = np.r_[np.array([1 - share, share]) / totals, 0].take(labels)
    return by_class if rows.label_weights is None else by_class * rows.label_weights
