"""How a pool's rows are drawn for a target: in a window, or else at random, and why."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

import indecision_core as ic
from indecision_core.checks import rate_text
from indecision_core.promises.walks import rows_for
from indecision_core.solvers.windowed import window_sides

from ..tables import InputError, Reading
from .result import attempt
from .subject import Subject
from .target import Target

TRIAL_ROWS = 64


class AtRandom(Enum):
    """Why a plan is one sheet drawn at random."""

    TARGET = auto()  # no window serves it
    NO_CHANCES = auto()  # the scores do not say how likely a mistake is
    NO_GAIN = auto()


@dataclass(frozen=True, eq=False)
class Drawing:
    """The work that does not depend on the budget. `subject` has the target's groups."""

    subject: Subject
    target: Target

    @classmethod
    def of(cls, subject: Subject, target: Target) -> Drawing:
        """Raises ValueError for a pool that cannot be labelled, or a target that its labels could not serve."""
        return subject.remember(("drawing", target), lambda: cls._checked(subject, target))

    @classmethod
    def _checked(cls, subject: Subject, target: Target) -> Drawing:
        drawing = cls(subject.within(target.each_group, None, None), target)
        if column := subject.layout.count:
            raise InputError(f'Each row stands for several cases, counted in "{column}", so none can be labelled.')
        if target.confidence:
            drawing.reading.require_unit()
        drawing._try_target()
        return drawing

    def _try_target(self) -> None:
        """Solve it on made-up labels, so that nobody labels a sheet for a target that is then refused as bad input."""
        sample = self.reading.sample
        rows = np.resize(np.flatnonzero(sample.rows.has_score)[:TRIAL_ROWS], max(TRIAL_ROWS, sample.n_classes))
        weights = None if sample.rows.sampling_weights is None else np.ones(len(rows))
        trial = ic.Sample(sample.scored[rows], np.arange(len(rows)) % sample.n_classes, weights=weights)
        trial = trial.reweighted(prevalence=self.target.prevalence, max_weight=self.target.max_weight and 1)
        self.subject.amounts(self.target.amount)
        attempt(Subject(trial, self.subject.layout, ""), replace(self.target, amount=None), quick=True)

    @property
    def reading(self) -> Reading:
        assert self.subject.reading is not None
        return self.subject.reading

    @cached_property
    def pool(self) -> ic.Pool:
        sample = self.reading.sample
        return self.subject.remember("pool", lambda: ic.Pool(sample.scored, sample.units))

    @cached_property
    def _side(self) -> tuple[int | None, ...]:
        """The side that a window would have, if the target is one that a window serves."""
        target, layout = self.target, self.subject.layout
        further = target.each_group or target.prevalence or layout.weight or (target.cap and layout.unit)
        if further or not target.confidence:
            return ()
        return window_sides(target.limits, target.band, each_class=target.each_class)

    @cached_property
    def planner(self) -> ic.Planner:
        assert self.target.confidence is not None
        return ic.Planner(self.pool, self._side[0], self.target.limits[0].most, self.target.confidence)

    def at_random(self, labels: int) -> AtRandom | None:
        """Say why so many labels are best drawn at random. The result is None if they go into a window."""
        if not self._side:
            return AtRandom.TARGET
        if self.subject.source.direction:
            return AtRandom.NO_CHANCES
        return None if self.planner.pays(labels) else AtRandom.NO_GAIN

    @property
    def fewest_labels(self) -> int:
        """With fewer, no limit of the target could be promised even if no row were wrong."""
        limits, confidence = self.target.limits, self.target.confidence
        return min(rows_for(limit.most, confidence) for limit in limits) if limits and confidence else 1

    def require_enough(self, labels: int) -> None:
        available, fewest = min(labels, self.pool.size), self.fewest_labels
        if available < fewest:
            what = "labels" if labels <= self.pool.size else "rows to label"
            raise ic.Unreachable(
                f"{available:,} {what} are too few to promise this at {rate_text(self.target.confidence or 0)} "
                f"confidence: at least {fewest:,} are needed, even if none of them is wrong.",
                cause="too_few_rows",
                rows_needed=fewest,
            )
