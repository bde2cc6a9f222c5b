"""Many bands on one source at once: one for each set of limits, or every band that reviews a given share.

Each threshold depends on its own side's limits alone, so a table of n × n limits needs only 2n tests.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..checks import Floats, Mask
from ..promises.promise import shared_confidence
from ..rates import Limit, Rate
from ..rules.rule import Rule
from ..sources.source import Source
from . import validity
from .sides import Columns, Pair, Sides, is_neyman_pearson, side_of


@dataclass(frozen=True, eq=False)
class Bands:
    """Pairs of thresholds, with what each does. Every figure is NaN where there is no rule."""

    sides: Sides
    pairs: Pair

    @classmethod
    def within(cls, source: Source, each: Sequence[Sequence[Limit]], confidence: float | None) -> Self:
        """Find the rule that `meet` gives for each set of limits, if all the cases are labelled.

        The sets differ only in their values. A mixture is solved roughly.
        """
        first = each[0]
        validity.check_together(first)
        level = shared_confidence(first, validity.promised_at(source, first, confidence))
        sides = Sides(source, source.cases(), level, may_drop_a_side=True)
        if is_neyman_pearson(first):
            values = np.transpose([[limit.value for limit in limits] for limits in each])
            together = [Limit(own.name, own.stated, column) for own, column in zip(first, values, strict=True)]
            return cls(sides, sides.within(together))
        return cls(sides, Pair(*np.transpose([sides.within(limits) for limits in each])))

    @classmethod
    def reviewing(cls, source: Source, gamma: float, steps: int, least: float = 0) -> Self:
        """Slide a band that holds a share γ of the cases from the lowest scores to the highest.

        Each side keeps at `least` that share of the decided cases.
        """
        sides = Sides(source, source.cases(), None)
        low, high = sides.ladders
        decided = min((1 - gamma) * low.cases, low.mass)
        along = 0.5 - (0.5 - least) * np.cos(np.linspace(0, np.pi, steps))  # the ends of a rate's curve are steep
        zeros = low.cover(along * decided)
        ones = np.minimum(high.cover(np.maximum(decided - low.read(low.total, zeros), 0)), low.size - zeros)
        return cls(sides, Pair(zeros, ones))

    @cached_property
    def gamma(self) -> Floats:
        return self.sides.gamma(self.pairs)

    @cached_property
    def _columns(self) -> Columns:
        return self.sides.columns(self.pairs)

    def rate(self, rate: Rate) -> Floats:
        return np.where(np.isnan(self.gamma), np.nan, self.sides.value(rate, self._columns))

    def meeting(self, limits: Sequence[Limit]) -> Mask:
        """Say which rules decide the class that each limit is on."""
        decided = [np.asarray(self.pairs[side_of(limit)]) > 0 for limit in limits]
        return np.all(decided, axis=0) & ~np.isnan(self.gamma)

    def rules(self) -> list[Rule | None]:
        pairs = np.array(self.pairs).T.tolist()
        has_rule = (~np.isnan(self.gamma)).tolist()
        return [self.sides.cases.band_rule(*pair) if own else None for pair, own in zip(pairs, has_rule, strict=True)]
