"""The share that a target will send to review, against the number of labels, if the scores are true probabilities.

Labels are made up from the scores themselves, and the plan and the solver are run on them as they will be for real.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

import indecision_core as ic
from indecision_core.checks import Floats, Ints

from .drawing import Drawing

BUDGETS = (10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000)
LABELS_A_BUDGET, MOST_RUNS, FEWEST_RUNS = 50_000, 80, 4  # the more labels a run has, the less runs differ
STAND_INS = 20_000  # evenly spaced rows, on which a rule's share reviewed is counted


@dataclass(frozen=True, eq=False)
class Forecast:
    """The mean share reviewed at each number of `labels`. A run that gives no rule counts as reviewing everything."""

    labels: Floats
    planned: Floats
    at_random: Floats
    best_case: float  # with no limit on labels

    @classmethod
    def of(cls, drawing: Drawing) -> Forecast | None:
        """The result is None if the target makes no promise, or the scores are not probabilities."""
        if not (drawing.target.confidence and drawing.target.limits) or drawing.subject.source.direction:
            return None
        return drawing.subject.remember(("forecast", drawing.target), _Rehearsal(drawing).forecast)

    def at(self, labels: float) -> tuple[float, float]:
        """Read off the share with the plan's labels, and with random ones."""
        place, places = np.log(labels), np.log(self.labels)
        return float(np.interp(place, places, self.planned)), float(np.interp(place, places, self.at_random))


@dataclass(frozen=True, eq=False)
class _Rehearsal:
    drawing: Drawing

    def forecast(self) -> Forecast:
        drawing = self.drawing
        least, most = min(drawing.fewest_labels, drawing.pool.size), drawing.pool.size
        budgets = sorted({least, *(n for n in BUDGETS if least < n < most), min(most, max(BUDGETS[-1], 10 * least))})
        at_random = [self._mean(n, self._random_run) for n in budgets]
        planned = [
            share if drawing.at_random(n) else self._mean(n, self._planned_run)
            for n, share in zip(budgets, at_random, strict=True)
        ]
        best_case = self._best_case()
        return Forecast(
            np.array(budgets, float), _falling(planned, best_case), _falling(at_random, best_case), best_case
        )

    def _mean(self, labels: int, run: Callable[[int, np.random.Generator], float]) -> float:
        runs = np.clip(LABELS_A_BUDGET // labels, FEWEST_RUNS, MOST_RUNS)
        if self.drawing.target.each_class or self.drawing.target.each_group:  # each cell is a run of its own
            runs = max(runs // self._cells, 2)
        generator = np.random.default_rng(labels)
        return float(np.mean([run(labels, generator) for _ in range(runs)]))

    @property
    def _cells(self) -> int:
        classes = self._scores.n_classes if self.drawing.target.each_class else 1
        return classes * max(len(self._scores.group_names), 1)

    @cached_property
    def _scores(self) -> ic.Scores:
        """Of many classes, only the most probable one matters."""
        scored = self.drawing.pool.scored
        return scored if scored.n_classes == 2 else scored.top_only

    @cached_property
    def _eligible(self) -> Ints:
        return np.flatnonzero(self.drawing.pool.eligible)

    def _chances(self, scores: ic.Scores) -> tuple[Floats, Ints, Ints]:
        """Give each case's chance of one truth, that truth, and the truth that it has otherwise."""
        if scores.n_classes == 2:
            return np.nan_to_num(scores.probabilities, nan=0.5), np.ones(len(scores), int), np.zeros(len(scores), int)
        return np.nan_to_num(scores.confidence), scores.top[0], (scores.top[0] + 1) % scores.n_classes

    def _truths(self, scores: ic.Scores, generator: np.random.Generator) -> Ints:
        chances, one, other = self._chances(scores)
        return np.where(generator.random(len(scores)) < chances, one, other)

    def _random_run(self, labels: int, generator: np.random.Generator) -> float:
        return self._solved(generator.choice(self._eligible, labels), ic.Labelling(), generator)

    def _planned_run(self, labels: int, generator: np.random.Generator) -> float:
        planner, pilot = self.drawing.planner, self._pilot(labels)
        wrong = planner.mistakes(pilot, self._truths(self._scores[pilot], generator))
        window, inside = self._window(planner.share(labels, pilot, wrong))
        rows = generator.choice(inside, min(labels - len(pilot), len(inside)))
        return self._solved(rows, ic.Labelling(window), generator)

    @cached_property
    def _pilot(self) -> Callable[[int], Ints]:
        return cache(self.drawing.planner.pilot_rows)

    @cached_property
    def _window(self) -> Callable[[float], tuple[ic.Window, Ints]]:
        """Give the window that holds a share of the cases, and the rows that could be drawn in it."""

        def made(share: float) -> tuple[ic.Window, Ints]:
            window = self.drawing.planner.window(share)
            return window, self.drawing.pool.testable(window.holds(self.drawing.pool.scored))

        return cache(made)

    def _solved(self, rows: Ints, labelling: ic.Labelling, generator: np.random.Generator) -> float:
        target, scores, given = self.drawing.target, self._scores[rows], self.drawing.reading.sample.rows
        weights = None if given.sampling_weights is None else given.sampling_weights[rows]
        with suppress(ic.Unreachable, ValueError):  # a few rows may lack a class, or a score
            sample = ic.Sample(scores, self._truths(scores, generator), weights=weights, labelling=labelling)
            sample = sample.reweighted(prevalence=target.prevalence, max_weight=target.max_weight)
            gamma = self._reviewed(replace(target, max_gamma=None).preview(sample).rule)
            return gamma if gamma <= (target.max_gamma or 1) else 1.0
        return 1.0

    @cached_property
    def _stand_ins(self) -> tuple[ic.Scores, Floats]:
        """Give some of the pool's scores, and how much of the population each stands for."""
        rows = self.drawing.pool.evenly_spaced(STAND_INS)
        scores, given = self._scores[rows], self.drawing.reading.sample.rows.sampling_weights
        weights = np.ones(len(rows)) if given is None else given[rows]
        if prevalence := self.drawing.target.prevalence:
            positive = self._chances(scores)[0].clip(1e-9, 1 - 1e-9)
            weights = (
                prevalence * positive / positive.mean() + (1 - prevalence) * (1 - positive) / (1 - positive).mean()
            )
        return scores, weights / weights.sum()

    def _reviewed(self, rule: ic.Rule) -> float:
        scores, weights = self._stand_ins
        return float(weights.sum(where=rule.apply(scores) == ic.ABSTAIN))

    def _best_case(self) -> float:
        """Solve with no promise, on each stand-in taken once for each truth that it may have."""
        target, given = self.drawing.target, self.drawing.reading.sample.rows.sampling_weights
        scores, weights = self._stand_ins
        chances, one, other = self._chances(scores)
        twice = np.tile(np.arange(len(scores)), 2)
        masses = np.r_[chances, 1 - chances] * (1 if given is None else weights[twice])
        counts = np.round(masses / masses.max() * 1e6)
        with suppress(ic.Unreachable, ValueError):
            sample = ic.Sample(scores[twice], np.r_[one, other], counts=counts).reweighted(prevalence=target.prevalence)
            return self._reviewed(replace(target, confidence=None, max_gamma=None).preview(sample).rule)
        return 1.0


def _falling(shares: list[float], floor: float) -> Floats:
    """Smooth away the noise that would make more labels seem to cost more reviews."""
    from_left, from_right = np.minimum.accumulate(shares), np.maximum.accumulate(shares[::-1])[::-1]
    return ((from_left + from_right) / 2).clip(floor, 1)
