"""The rows that a promise rests on. See "Rows that are not a plain sample" in docs/methods.md.

The binomial tests need independent draws from the population. So one labelled row of each unit is kept, and those
are thinned at random until they match the population.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..checks import Floats, Index, Ints, Mask, Numbers
from ..cores import all_of
from ..ladder import CountedLadder
from ..ordering import rows_of
from ..promises.prevalence import Shift, ShiftedTrials
from ..promises.walks import Starts, Tests, Trials
from . import draws
from .ladders import Ladders
from .rows import Rows, pick
from .weighting import WeightedRows


@dataclass(frozen=True, eq=False)
class Evidence:
    """The draws from the rows of `ladders`. If those are the rows `index` of a `whole` file, they share its draws."""

    ladders: Ladders
    whole: Evidence | None = None
    index: Index = slice(None)

    @property
    def _weighted(self) -> WeightedRows:
        return self.ladders.weighted

    @property
    def is_plain(self) -> bool:
        """Whether the labelled rows are independent draws from the population, just as they stand."""
        return self._weighted.weighting is None and self._weighted.rows.units is None

    @cached_property
    def independent(self) -> Mask:
        """The labelled rows, or one of each unit's."""
        if self.whole:
            return self.whole.independent[self.index]
        rows = self._weighted.rows
        if rows.units is None:
            return rows.labelled
        if rows.window and not rows.window.planned:  # a unit with one alert in many rows must not count in full
            return rows.any_row_of_each_unit & rows.labelled
        return draws.one_row_each(rows.hashes, rows.units, rows.labelled)

    @cached_property
    def tested(self) -> Floats | Mask:
        """How many cases of each row are left when the independent rows are thinned to match the population."""
        if self.whole:
            return self.whole.tested[self.index]
        rows, max_weight, prevalence = self._weighted.rows, self._weighted.max_weight, self._weighted.prevalence
        kept, cases = rows_of(self.independent), self._independent_cases.copy()
        if rows.sampling_weights is not None and max_weight:
            chances = rows.sampling_weights[kept] / max_weight
            cases[kept] = draws.thinned(rows.hashes[kept], chances, pick(rows.counts, kept))
        elif prevalence:
            positive = rows.require_labels()[kept] == 1
            cases[kept] = draws.at_prevalence(rows.hashes[kept], positive, pick(rows.counts, kept), prevalence)
        return cases

    @property
    def _independent_cases(self) -> Floats | Mask:
        """A mask serves where each row is one case."""
        counts = self._weighted.rows.counts
        return self.independent if counts is None else counts * self.independent

    @cached_property
    def like_population(self) -> Ladders:
        """A plain sample of the population."""
        return self.ladders if self.is_plain else self._plain(self.tested)

    @cached_property
    def like_each_class(self) -> Ladders:
        """A plain sample of each class, which is enough for one side of a band. A prevalence needs no thinning."""
        if self._weighted.prevalence:
            return self._plain(self._independent_cases)
        return self.like_population

    def _plain(self, cases: Floats | Mask) -> Ladders:
        """Keep so many cases of each row, with no weights and no units."""
        rows, kept = self._weighted.rows, rows_of(cases.astype(bool, copy=False))
        counts = None if rows.counts is None else cases[kept].astype(np.float64)
        return Ladders(WeightedRows(Rows(rows.scored[kept], pick(rows.labels, kept), counts)))

    def class_rows(self, truth: int) -> float:
        plain = self.like_each_class.weighted
        return 0.0 if plain.rows.labels is None else float(plain.class_totals[truth])

    @cached_property
    def shift(self) -> Shift | None:
        if self.whole:
            return self.whole.shift
        prevalence = self._weighted.prevalence
        return Shift(prevalence, (self.class_rows(0), self.class_rows(1))) if prevalence else None

    def allowing(self, decision: int, errors: Numbers) -> Ints:
        own, labelling = self.like_each_class.deciding(decision), self._weighted.rows.labelling
        mistakes = own.errors if labelling and labelling.skipped else own.marked  # a skipped row may be of either class
        positions = own.reach(mistakes, errors + 0.5)
        return self.ladders.deciding(decision).furthest_with(own, positions, descending=decision == 1)

    def tests(self, decision: int | None, starts: Starts) -> Tests:
        """Count the trials on the plain sample, and give their positions on the ladder of all the rows."""
        own, ladder = self._both_ladders(decision)
        trials = Trials.of(own, starts=starts)
        if self.is_plain:
            return trials
        positions = ladder.furthest_with(own, trials.positions, descending=decision != 0)
        if decision is not None and self.shift:
            return ShiftedTrials(positions, trials, self.shift, decision).observing(ladder)
        return replace(trials, positions=positions).observing(ladder)

    def _both_ladders(self, decision: int | None) -> list[CountedLadder]:
        """Order the plain sample, and all the rows."""
        if self.is_plain:
            return [self.ladders.deciding(decision)] * 2

        def of_plain() -> CountedLadder:
            return (self.like_population if decision is None else self.like_each_class).deciding(decision)

        return all_of([of_plain, partial(self.ladders.deciding, decision)], len(self._weighted.rows))

    def one_row_a_unit(self) -> Mask:
        """Choose one row of every unit. A labelled one is preferred, unless labels follow the score."""
        rows = self._weighted.rows
        if rows.units is None or not rows.unlabelled:
            return self.independent
        if rows.uneven_labels:
            return rows.any_row_of_each_unit
        has_label = np.bincount(rows.units, rows.labelled) > 0
        return np.where(has_label[rows.units], self.independent, rows.any_row_of_each_unit)
