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
        """Weight the rows by their sampling weights, or else to a prevalence. Uneven labels are weighted back too."""
        rows, given = self.rows, self.rows.sampling_weights
        if given is not None and prevalence is not None:
            raise ValueError(
                "give sampling weights or a prevalence, not both: the weights already say how common each class is"
            )
        if given is not None:
            weights = given if rows.labels is None else given * rows.labelled
            weighting = Weighting(max_weight=_largest_weight(weights * (rows.cases > 0), max_weight))
        elif max_weight is not None:
            raise ValueError("max_weight goes with sampling weights")
        elif prevalence is not None:
            weights, weighting = _prevalence_weights(rows, prevalence), Weighting(prevalence=float(prevalence))
        else:
            return self
        if rows.label_weights is not None:
            weights = weights * rows.label_weights
        average = float(weights @ rows.cases) / rows.total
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
        if self.weights is None:
            return self.rows.counts
        return self.weights if self.rows.counts is None else self.rows.counts * self.weights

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

    @property
    def label_weights(self) -> Floats | None:
        """The weights for uneven labels, unless `weights` include them already."""
        return self.rows.label_weights if self.weights is None else None

    @property
    def label_masses(self) -> Floats | None:
        """How much of the population each row's label stands for."""
        return self.masses if self.label_weights is None else self.rows.cases * self.label_weights

    @cached_property
    def class_totals(self) -> Floats:
        labels, masses, n_classes = self.rows.require_labels(), self.label_masses, self.rows.n_classes
        if n_classes == 2 and masses is None:  # two comparisons are several times quicker than a bincount
            return np.array([np.count_nonzero(labels == k) for k in (0, 1)], np.float64)
        if self.rows.unlabelled:
            labels = labels % (n_classes + 2)  # "not labelled" comes last
        return np.bincount(labels, masses, n_classes)[:n_classes].astype(np.float64)

    @cached_property
    def heaviest(self) -> float:
        """The most cases that one independent case stands for: through its weight, its unit or uneven labels."""
        weights = self.label_weights if self.weights is None else self.weights
        if self.rows.units is not None:
            return float(np.bincount(self.rows.units, weights).max())
        if weights is None:
            return 1.0
        return max(self.heaviest_unseen, float(weights.max()))

    @property
    def heaviest_unseen(self) -> float:
        """The largest sampling weight that the population may hold, on the scale of `weights`."""
        return (self.max_weight or 0) / self.average


def _largest_weight(weights: Floats, stated: float | None) -> float:
    """The largest weight in the population: the one stated, or else the largest of these."""
    if not weights.any():
        raise ValueError("every labelled row has a weight of 0")
    if stated is not None and not weights.max() <= stated < np.inf:
        raise ValueError(f"max_weight is {stated:g}, but the data has a weight of {weights.max():g}")
    return stated or float(weights.max())


def _prevalence_weights(rows: Rows, prevalence: float) -> Floats:
    """Give each row a weight, in proportion, so that class 1 has this share. A row with no label has none."""
    if rows.n_classes != 2 or rows.others:
        raise ValueError("a prevalence is for two classes, with no truth that is neither")
    share, labels = check_rate("prevalence", prevalence), rows.require_labels()
    masses = rows.cases if rows.label_weights is None else rows.cases * rows.label_weights
    totals = np.array([masses.sum(where=labels == k) for k in (0, 1)])
    if not totals.all():
        raise ValueError("a prevalence needs labelled cases of both classes")
    return np.r_[np.array([1 - share, share]) / totals, 0][labels]
