"""Scored data: a source that supplies masses by counting. Every row is a case that a rule will meet."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..audit import Audit, Strata, uneven_stretch, uneven_within, unlike_all
from ..checks import Floats, Ints, Mask, Unreachable, as_floats, check_option, check_range, check_rate, rate_text
from ..intervals import Spread
from ..ladder import Ladder, count_ladder
from ..outcome import Outcome
from ..promises.prevalence import Shift, ShiftedTrials
from ..promises.walks import Starts, Tests, Trials
from ..rates import ratio
from ..rules.rule import ABSTAIN, BandRule, ConfidenceRule, Rule
from ..rules.split import members
from ..scores import Scores, sum_tolerance
from ..tolerances import FAR, ROUNDING
from . import draws
from .memory import Memory
from .source import Cases, Source
from .weighting import Weighting, checked_weights, largest_weight, prevalence_weights, unit_numbers

UNLABELLED = -1


class Sample(Source):
    """Scores with, optionally, their true classes.

    Parameters
    ----------
    scores : (n,) or (n, K) array, or Scores
        Probabilities of class 1, or a column a class. A masked row has no score, and counts as sent to review.
    labels : (n,) array, optional
        Class indices from 0 to K − 1. A masked row is not labelled: it counts towards γ, and no error rate.
    counts : (n,) array, optional
        How many cases each row stands for.
    direction : {"higher", "lower"}, optional
        Marks the scores as raw measurements, and says which values point to class 1.
    others : (n,) array of bool, optional
        Rows whose truth is none of the classes. Deciding one is a mistake.
    groups : (n,) array, optional
        For limits that must hold within each group.
    weights : (n,) array, optional
        Sampling weights. The labelled rows then stand for the whole population.
    units : (n,) array, optional
        The patient or customer. A promise then rests on one row of each, drawn at random.

    Examples
    --------
    >>> Sample([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1]).auc
    0.75
    """

    counted = True

    def __init__(
        self,
        scores: ArrayLike | Scores,
        labels: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        direction: str | None = None,
        others: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        units: ArrayLike | None = None,
    ) -> None:
        check_option("direction", direction, (None, "higher", "lower"))
        self.scored = scores if isinstance(scores, Scores) else _checked_scores(scores, direction)
        self.scored = self.scored if groups is None else self.scored.grouped(groups)
        self.direction, self.n_classes = self.scored.measured, self.scored.n_classes
        self.counts = None if counts is None else self._whole_numbers("counts", counts, 10**15).astype(np.float64)
        self.total = len(self.scored) if self.counts is None else int(self.counts.sum())
        if not 0 < self.total <= 10**15:
            raise ValueError(f"counts must add up to between 1 and 10^15, got {self.total}")
        self.labels = None if labels is None else self._checked_labels(labels, others)
        if units is not None and counts is not None:
            raise ValueError("give counts or units, not both: a row that stands for many cases is no one unit's")
        self.units = None if units is None else unit_numbers(units, len(self.scored))
        self._given_weights = None if weights is None else checked_weights(weights, len(self.scored))
        self.weights: Floats | None = None  # they average 1
        self.weighting: Weighting | None = None
        self._take_stock()
        if self.unscored == self.total:
            raise ValueError("no row has a score")
        if weights is not None:
            self._weigh(None, None)
        if hasattr(scores, "columns") and self.labels is not None:
            self._check_column_order(list(scores.columns))

    def _check_column_order(self, names: list[Any]) -> None:
        """A data frame's columns are taken by position, which its user may not expect."""
        if len(names) != self.n_classes or self.labels is None or not self.class_totals.all():
            return
        means = np.array([np.nanmean(self.scored.values[self.labels == k], axis=0) for k in range(self.n_classes)])
        order = (means - means.mean(axis=0)).argmax(axis=1)
        if len(set(order)) == len(names) and (order != np.arange(len(names))).any() and self.total >= 20:
            raise ValueError(
                f"the columns of scores are taken as classes 0, 1, … by position, but the labels fit the order "
                f"{[names[k] for k in order]}: reorder them, or use indecision.calibrate, which matches them by name"
            )

    def _take_stock(self) -> None:
        self.total = len(self.scored) if self.counts is None else round(self.counts.sum())
        self.unscored = 0 if self.scored.missing is None else self._cases(self.scored.missing)
        self.unlabelled = self.total if self.labels is None else self._cases(self.labels == UNLABELLED)
        self.others = 0 if self.labels is None else self._cases(self.labels == self.n_classes)
        if self.labels is not None and (self.unlabelled or self.unscored) and not self._cases(self._judged):
            self.labels, self.unlabelled, self.others = None, self.total, 0  # no decision could be judged
        self._memory = Memory(16)

    def _weigh(self, prevalence: float | None, max_weight: float | None) -> None:
        given = self._given_weights
        if given is not None and prevalence is not None:
            raise ValueError(
                "give sampling weights or a prevalence, not both: the weights already say how common each class is"
            )
        if given is None and max_weight is not None:
            raise ValueError("max_weight goes with sampling weights")
        if given is not None:
            weights = given if self.labels is None else given * self._labelled
            self.weighting = Weighting(max_weight=largest_weight(weights * (self._row_cases > 0), max_weight))
        elif prevalence is not None:
            if self.n_classes != 2 or self.others:
                raise ValueError("a prevalence is for two classes, with no truth that is neither")
            cases = self._row_cases if self._label_weights is None else self._row_cases * self._label_weights
            weights = prevalence_weights(check_rate("prevalence", prevalence), self.require_labels(), cases)
            self.weighting = Weighting(prevalence=float(prevalence))
        else:
            return
        weights = weights if self._label_weights is None else weights * self._label_weights
        self._weight_unit = float(weights @ self._row_cases) / self.total
        self.weights = weights / self._weight_unit

    @property
    def _row_cases(self) -> Floats:
        return np.ones(len(self.scored)) if self.counts is None else self.counts

    @property
    def _labelled(self) -> Mask:
        return np.zeros(len(self.scored), bool) if self.labels is None else self.labels != UNLABELLED

    @property
    def prevalence(self) -> float | None:
        return self.weighting.prevalence if self.weighting else None

    def _fresh(self) -> Sample:
        """A copy without what has been worked out."""
        fresh = copy(self)
        for name in [name for name in vars(self) if isinstance(getattr(Sample, name, None), cached_property)]:
            del vars(fresh)[name]
        fresh._memory = Memory(16)
        return fresh

    def reweighted(self, *, prevalence: float | None = None, max_weight: float | None = None) -> Sample:
        """The same rows, for a population that differs from the file.

        Parameters
        ----------
        prevalence : float, optional
            The real share of class 1.
        max_weight : float, optional
            The largest sampling weight in the population, if the file may have missed it.

        Returns
        -------
        Sample

        Examples
        --------
        >>> Sample([0.1, 0.9], [0, 1]).reweighted(prevalence=0.25).class_totals.tolist()
        [1.5, 0.5]
        """
        fresh = self._fresh()
        fresh._weigh(prevalence, max_weight)
        return fresh

    def at_prevalence(self, prevalence: float) -> Sample:
        """As `reweighted`, but a file that lacks a class is kept: its rates within the other can still be known."""
        if self.labels is None or self.n_classes != 2 or self.class_totals.all():
            return self.reweighted(prevalence=prevalence)
        fresh = self._fresh()
        fresh.weighting = Weighting(prevalence=check_rate("prevalence", prevalence))
        return fresh

    def part(self, rows: Any, *, counts: Floats | None = None, scored: Scores | None = None) -> Sample:
        """Some of the rows, with their weights as they are; perhaps with other counts, or in another form of score."""
        part = self._fresh()
        part.scored = (self.scored if scored is None else scored)[rows]
        for name in ("labels", "counts", "weights", "_given_weights", "units"):
            setattr(part, name, None if getattr(self, name) is None else getattr(self, name)[rows])
        part.counts = part.counts if counts is None else counts
        part._take_stock()
        return part

    def _tested_part(self, rows: Ints | Mask, scored: Scores | None = None) -> Sample:
        """Some of the rows, for a promise that rests on the same draw as the whole file's."""
        part = self.part(rows, scored=scored)
        if not self.is_plain:
            part.tested, part._independent, part.shift = self.tested[rows], self._independent[rows], self.shift
        return part

    @property
    def labelled_part(self) -> Sample:
        if self.labels is None or not self.unlabelled:
            return self
        return self.remember("labelled part", lambda: self._tested_part(self._labelled))

    @cached_property
    def ungrouped(self) -> float:
        return 0.0 if self.scored.groups is None else self._mass(self.scored.groups < 0) / self.mass

    def cells(self, by: str) -> list[Source | None]:
        def split() -> list[Source | None]:
            scored, names = self.scored, self.scored.group_names
            if by == "group" and scored.groups is None:
                raise ValueError("limits for each group need a Sample with groups")
            cells = scored.groups if by == "group" else np.where(self._with_scores_mask, scored.top[0], -1)
            rows = members(np.asarray(cells), len(names) if by == "group" else self.n_classes)
            parts = [self._tested_part(own, None if by == "group" else scored.top_only) for own in rows]
            return [part if part.mass and part.least_gamma < 1 else None for part in parts]

        return self.remember(("cells", by), split)

    @cached_property
    def masses(self) -> Floats | None:
        """How much of the population each row stands for; None if each is one case."""
        if self.weights is None or self.counts is None:
            return self.counts if self.weights is None else self.weights
        return self.counts * self.weights

    @cached_property
    def mass(self) -> float:
        return self.total if self.weights is None else self._mass(np.True_)

    @cached_property
    def heaviest(self) -> float:
        """The most cases that one independent case stands for: through its weight, its unit or uneven labels."""
        weights = self.weights if self.weights is not None else self._label_weights
        if self.units is not None:
            return float(np.bincount(self.units, weights).max())
        if self.weighting and self.weighting.max_weight and weights is not None:
            return max(self.weighting.max_weight / self._weight_unit, float(weights.max()))
        return 1.0 if weights is None else float(weights.max())

    def _mass(self, rows: Any) -> float:
        return float(np.count_nonzero(rows) if self.masses is None else self.masses.sum(where=rows))

    def __repr__(self) -> str:
        return f"Sample({self.total:,} cases, {self.n_classes} classes)"

    def _cases(self, rows: Mask) -> int:
        return int(np.count_nonzero(rows) if self.counts is None else self.counts.sum(where=rows))

    def _whole_numbers(self, name: str, given: ArrayLike, most: int) -> Any:
        values = np.asarray(given)
        values = values if values.dtype.kind in "biu" and not np.ma.is_masked(given) else as_floats(name, given)
        if values.shape != (len(self.scored),):
            raise ValueError(f"lengths differ: {len(self.scored)} scores, but {name} has shape {values.shape}")
        check_range(name, values, 0, most, f"whole numbers from 0 to {most:,}")
        if values.dtype.kind == "f" and (values % 1).any():
            raise ValueError(f"{name} must be whole numbers, got {values[values % 1 > 0][0]}")
        return values

    def _checked_labels(self, given: Any, others: ArrayLike | None) -> Ints:
        """Class indices, with K for a truth that is no class and UNLABELLED for none."""
        strays = None if others is None else self._whole_numbers("others", others, 1).astype(bool)
        known = given.filled(0) if np.ma.isMaskedArray(given) else given
        if strays is not None and np.shape(known) == strays.shape:
            known = np.where(strays, 0, known)
        labels = self._whole_numbers("labels", known, self.n_classes - 1)
        labels = labels.astype(np.int8 if self.n_classes < 127 else np.int32)
        if np.ma.is_masked(given):
            labels[given.mask] = UNLABELLED
        if strays is not None:
            labels[strays] = self.n_classes
        return labels

    @property
    def scores(self) -> Floats:
        """Probabilities or measurements, with NaN for a row that has none."""
        return self.scored.probabilities

    def require_labels(self) -> Ints:
        if self.labels is None:
            raise ValueError("The data has no labels (true classes), so only a share to review (gamma) can be set.")
        return self.labels

    @cached_property
    def least_gamma(self) -> float:
        return self._mass(self.scored.missing) / self.mass if self.unscored else 0.0

    def require_room(self, gamma: float) -> None:
        if (least := self.least_gamma) > gamma * (1 + ROUNDING):
            why = f"{self.unscored:,} of {self.total:,} cases ({rate_text(least, up=True)}) have no usable score"
            raise Unreachable(
                f"{rate_text(gamma)} sent to review is out of reach: {why}.", cause="unscored", best=least
            )

    def require_fair_labels(self, *, by_class: bool = False) -> None:
        """Rates `by_class` are also flattered if cases with no score are labelled more often than the others."""
        if self.uneven_labels or (by_class and self._unscored_labelled_more()):
            raise Unreachable(
                f"Nothing can be promised: {self.unlabelled:,} of {self.total:,} cases have no label, and their scores "
                "plainly differ from those of the labelled ones. Label a random sample of all cases.",
                cause="uneven_labels",
            )

    @cached_property
    def uneven_labels(self) -> bool:
        if self.labels is None or not self.unlabelled:
            return False
        rows = self._with_scores if self.units is None else self._with_scores_mask & self._any_row_of_each_unit
        orders = [self.scored.levels] if self.n_classes == 2 else [self.scored.top[0].astype(float), self.scored.top[1]]
        labelled, counts = self._labelled[rows], self._counts(rows)
        uneven = any(uneven_stretch(by[rows], labelled, counts) for by in orders)
        if uneven and self._given_weights is not None:  # those may put it right
            return any(unlike_all(by[rows], self._given_weights[rows] * labelled, counts) for by in orders)
        return uneven

    @cached_property
    def _label_weights(self) -> Floats | None:
        """Under uneven labels, how many rows with scores like its own each labelled row stands for."""
        if not self.uneven_labels:
            return None
        likeliest = np.zeros(len(self.scored), np.int8) if self.n_classes == 2 else self.scored.top[0]
        masses = self._row_cases if self._given_weights is None else self._row_cases * self._given_weights
        return Strata.of(likeliest, self._levels, self._labelled, self.counts).label_weights(self._labelled, masses)

    @property
    def _levels(self) -> Floats:
        """What labelling might follow. Rows with no score come first."""
        return np.nan_to_num(self.scored.levels if self.n_classes == 2 else self.scored.top[1], nan=-2 * FAR)

    @cached_property
    def hashes(self) -> draws.Hashes:
        scores = [self.scored.levels] if self.n_classes == 2 else list(self.scored.top)
        others = (self.labels, self.counts, self._given_weights, self.scored.groups)
        return draws.row_hashes([*scores, *(column for column in others if column is not None)])

    @cached_property
    def _any_row_of_each_unit(self) -> Mask:
        assert self.units is not None
        return draws.one_row_each(self.hashes, self.units, np.ones(len(self.units), bool))

    @cached_property
    def _independent(self) -> Mask:
        """The labelled rows, or one of each unit's."""
        return self._labelled if self.units is None else draws.one_row_each(self.hashes, self.units, self._labelled)

    @cached_property
    def repeats(self) -> int:
        if self.units is None:
            return 0
        return self.total - self.unlabelled - int(np.count_nonzero(np.bincount(self.units[self._labelled])))

    def one_row_a_unit(self) -> tuple[Sample, Ints | slice]:
        """A sample in which no unit repeats, and which rows it holds. Labelled rows are preferred, if that is fair."""
        if self.units is None:
            return self, slice(None)
        kept = self._any_row_of_each_unit if self.unlabelled else self._independent
        if self.unlabelled and not self.uneven_labels:
            has_label = np.bincount(self.units, self._labelled) > 0
            kept = np.where(has_label[self.units], self._independent, kept)
        part = self.part(rows := np.flatnonzero(kept))
        part.units = None
        return part, rows

    @property
    def is_plain(self) -> bool:
        """Whether the labelled rows are independent draws from the population, just as they stand."""
        return self.weighting is None and self.units is None

    @cached_property
    def tested(self) -> Floats:
        """How many cases of each row a promise rests on: one row a unit, thinned to match the population."""
        cases, rows = self._row_cases * self._independent, np.flatnonzero(self._independent)
        if self._given_weights is not None and self.weighting and self.weighting.max_weight:
            chances = np.minimum(self._given_weights[rows] / self.weighting.max_weight, 1)
            cases[rows] = draws.thinned(self.hashes[rows], chances, self._counts(rows))
        elif self.prevalence:
            positive = self.require_labels()[rows] == 1
            cases[rows] = draws.at_prevalence(self.hashes[rows], positive, cases[rows], self.prevalence)
        return cases

    def _unweighted(self, cases: Floats) -> Sample:
        """So many cases of each row, as a plain sample."""
        rows = np.flatnonzero(cases)
        plain = self.part(rows, counts=None if self.counts is None else cases[rows])
        plain.weights = plain._given_weights = plain.weighting = plain.units = None
        return plain

    @property
    def like_population(self) -> Sample:
        """The rows that a promise rests on."""
        return self if self.is_plain else self.remember("like population", lambda: self._unweighted(self.tested))

    @property
    def like_each_class(self) -> Sample:
        """The same for rates within one true class, or one side. A prevalence then needs no thinning."""
        if not self.prevalence:
            return self.like_population
        return self.remember("like each class", lambda: self._unweighted(self._row_cases * self._independent))

    @cached_property
    def shift(self) -> Shift | None:
        return Shift(self.prevalence, (self.class_rows(0), self.class_rows(1))) if self.prevalence else None

    def _unscored_labelled_more(self) -> bool:
        missing, labelled = self.scored.missing, self.require_labels() != UNLABELLED
        if (
            missing is None
            or self.weighting
            or self._cases(missing & labelled) * self.total <= self.unscored * self._cases(labelled)
        ):
            return False
        return uneven_stretch(missing.astype(float), labelled, self.counts) is not None

    @cached_property
    def _with_scores(self) -> Any:
        return slice(None) if self.scored.missing is None else ~self.scored.missing

    @property
    def _judged(self) -> Any:
        return (self.labels != UNLABELLED) & self._with_scores_mask

    @property
    def _with_scores_mask(self) -> Any:
        return np.True_ if self.scored.missing is None else ~self.scored.missing

    def _counts(self, rows: Any) -> Floats | None:
        return None if self.counts is None else self.counts[rows]

    def judged(self) -> tuple[Sample, Any]:
        """The rows that have both a score and a label, as a sample, and which they are."""
        self.require_labels()
        if not self.unlabelled and not self.unscored:
            return self, slice(None)
        return self.part(self._judged), self._judged

    @cached_property
    def _backed_masses(self) -> Floats | None:
        """The cases that each labelled row stands for, where uneven labels are the only reason for weights."""
        if self.weights is not None or self._label_weights is None:
            return None
        return self._row_cases * self._label_weights

    @cached_property
    def class_totals(self) -> Floats:
        labels = self.require_labels()
        masses = self.masses if self._backed_masses is None else self._backed_masses
        if self.n_classes == 2 and masses is None:
            return np.array([np.count_nonzero(labels == k) for k in (0, 1)], np.float64)
        labels = labels % (self.n_classes + 2) if self.unlabelled else labels
        return np.bincount(labels, masses, self.n_classes)[: self.n_classes].astype(np.float64)

    def class_rows(self, truth: int) -> float:
        rows = self.like_each_class
        return 0.0 if rows.labels is None else float(rows.class_totals[truth])

    @cached_property
    def by_confidence(self) -> Ladder:
        best, confidence = self.scored.top
        return self.ladder(confidence, lambda truth: best != truth)

    @cached_property
    def from_low(self) -> Ladder:
        return self.ladder(self.scored.levels, lambda truth: truth == 1, descending=False)

    @cached_property
    def from_high(self) -> Ladder:
        ladder = self.from_low.from_other_end()
        if self.weights is None and not self.uneven_labels:
            return ladder
        # Differences of weighted sums carry rounding, and a running sum must not fall.
        return replace(ladder, marked=np.minimum(np.maximum.accumulate(ladder.marked), ladder.judged))

    def ladder(
        self, levels: Floats, loss: Callable[[Any], Any], scale: float | None = None, *, descending: bool = True
    ) -> Ladder:
        """The scored rows by level, marking `loss(true class)` on those whose truth is a class."""
        rows, labels = self._with_scores, self.labels
        marks = np.zeros(len(levels), bool) if labels is None else loss(labels)
        if labels is not None and (self.unlabelled or self.others):
            marks = marks * ((labels != UNLABELLED) & (labels != self.n_classes))
        backed = self._backed_masses
        if backed is not None:
            marks = marks * self._label_weights
        levels, counts = levels[rows], None if self.masses is None else self.masses[rows]
        unscored = self._mass(self.scored.missing) if self.unscored else 0
        ladder = count_ladder(levels, marks[rows], counts, descending=descending)
        if labels is None:
            return replace(ladder, unlabelled=ladder.total, unscored=unscored)
        masses = counts if backed is None else backed[rows]

        def running(own: Mask) -> Floats:
            return ladder.accumulate(levels[own], None if masses is None else masses[own])

        others = running(labels[rows] == self.n_classes) if self.others else None
        unlabelled = ladder.total - running(labels[rows] != UNLABELLED) if backed is not None else None
        if self.unlabelled and backed is None:
            unlabelled = running(labels[rows] == UNLABELLED)
        return replace(ladder, others=others, unlabelled=unlabelled, unscored=unscored)

    def _ladder_for(self, decision: int | None) -> Ladder:
        if decision is None:
            return self.by_confidence
        return self.from_high if decision else self.from_low

    def allowing(self, decision: int, errors: Floats) -> Ints:
        own = self.like_each_class._ladder_for(decision)
        return self._ladder_for(decision).furthest_with(
            own, own.reach(own.marked, errors + 0.5), descending=decision == 1
        )

    def tests(self, decision: int | None, starts: Starts) -> Tests:
        def made() -> Tests:
            ladder = self._ladder_for(decision)
            own = (self.like_population if decision is None else self.like_each_class)._ladder_for(decision)
            trials = Trials.of(own, starts=starts)
            if self.is_plain:
                return trials
            positions = ladder.furthest_with(own, trials.positions, descending=decision != 0)
            if self.shift and decision is not None:
                return ShiftedTrials(positions, trials, self.shift, decision).observing(ladder)
            return replace(trials, positions=positions).observing(ladder)

        return self.remember(("tests", decision, starts), made)

    def cases(self, *, fine: bool = False) -> Cases:
        return self

    def finer(self, parts: int) -> Cases:
        return self

    def solve[Solved: tuple[Any, ...]](self, solver: Callable[[Cases], Solved]) -> Solved:
        return solver(self)

    def remember[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._memory.recall(key, compute)

    @cached_property
    def auc(self) -> float | None:
        """P(a positive outscores a negative), ties counting half; None unless two classes occur."""
        if self.labels is None or self.n_classes > 2:
            return None
        positives, negatives = self.from_low.marked, self.from_low.unmarked
        return ratio(np.diff(positives) @ (negatives[1:] + negatives[:-1]) / 2, positives[-1] * negatives[-1])

    @cached_property
    def accuracy(self) -> float | None:
        """Of the cases with a score and a label, the share whose most probable class is the true one."""
        if self.labels is None or self.direction:
            return None
        return ratio(self._mass(self._judged & (self.scored.top[0] == self.labels)), self._mass(self._judged))

    def tally(self, rule: Rule, amounts: Floats | None = None) -> Outcome:
        """What `rule` does to these rows; on a plateau, its expected counts."""
        rule.check_fits(self.scored)
        if rule.is_random:
            tables = [chance * self.count(rule.apply(self.scored, at, amounts)).counts for at, chance in rule.lottery()]
            return Outcome(np.sum(tables, axis=0), self.unscored)
        return self.count(rule.apply(self.scored, 0.5, amounts))

    def positions(self, rule: BandRule) -> tuple[int, int]:
        """Where along `from_low` class 0 ends and class 1 begins, found by asking the rule itself a few times."""
        ladder = self.from_low

        def decision(step: int) -> int:
            return rule.apply(self.scored.at_levels(ladder.levels[step : step + 1]))[0]

        steps = range(ladder.size)
        return bisect_left(steps, True, key=lambda i: decision(i) != 0), bisect_left(
            steps, True, key=lambda i: decision(i) == 1
        )

    def share_undecided(self, rule: Rule) -> float:
        """γ for a rule with one or two thresholds, with no pass over the rows."""
        if isinstance(rule, BandRule):
            ladder, (zeros, below_ones) = self.from_low, self.positions(rule)
            return float(ladder.total[below_ones] - ladder.total[zeros] + ladder.unscored) / ladder.cases
        assert isinstance(rule, ConfidenceRule)
        ladder, decided = self.by_confidence, self.by_confidence.size
        if rule.tau > self.scored.least_confidence:
            cut = rule.tau if rule.log_odds is None else rule.log_odds
            decided -= int(np.searchsorted(ladder.levels[::-1], cut))
        return float(1 - ladder.total[decided] / ladder.cases)

    def count(self, decisions: Ints, strata: Strata | None = None) -> Outcome:
        """The outcome of giving these decisions, one a row. `strata` are found from these rows unless given."""
        outcome = self._count_as_sampled(decisions, strata)
        return outcome.by_class(outcome.class_weights(self.prevalence)) if self.prevalence else outcome

    def count_each(self, decisions: Ints, cells: Ints, n_cells: int, strata: Strata | None = None) -> list[Outcome]:
        """The outcome within each of some cells, such as groups. A prevalence is that of all the rows together."""
        outcomes = [
            self.part(rows)._count_as_sampled(decisions[rows], strata and strata[rows])
            for rows in members(cells, n_cells)
        ]
        if not self.prevalence:
            return outcomes
        weights = self._count_as_sampled(decisions, strata).class_weights(self.prevalence)
        return [outcome.by_class(weights) for outcome in outcomes]

    def _count_as_sampled(self, decisions: Ints, strata: Strata | None) -> Outcome:
        """Before any prevalence."""
        plain = self._table(decisions, self.counts)
        if self._given_weights is not None and self.masses is not None:
            unseen = None
            if self.uneven_labels:
                unseen = np.broadcast_to(plain.any(axis=0) & ~plain[:-1].any(axis=0), plain.shape)
            spread = self._spread(decisions, self.weights)
            return Outcome(self._table(decisions, self.masses), self.unscored, None, plain, spread, unseen)
        outcome = Outcome(plain, self.unscored, spread=None if self.units is None else self._spread(decisions, None))
        if self.labels is None or not self.unlabelled:
            return outcome
        return outcome.audited(self.audit(decisions, strata or self.strata(decisions)))

    def _spread(self, decisions: Ints, weights: Floats | None) -> Spread:
        """The rows of one unit may all go wrong together, so each counts as if it weighed as much as all of them."""
        own = np.ones(len(decisions)) if weights is None else weights
        together = own if self.units is None else np.bincount(self.units, own)[self.units]
        squares = self._table(decisions, self._row_cases * own * together)
        largest = float(together.max(initial=0))
        if self._given_weights is not None and self.weighting and self.weighting.max_weight:
            largest = max(largest, self.weighting.max_weight / self._weight_unit)
        return Spread(squares, np.full(squares.shape, largest))

    def _table(self, decisions: Ints, masses: Floats | None) -> Floats:
        """Truth against decision. "Not labelled" and "undecided" come last."""
        labels = np.full(len(decisions), UNLABELLED, np.int8) if self.labels is None else self.labels
        if self.n_classes == 2 and masses is None:  # a few comparisons are several times quicker than a bincount
            truths = [0, 1, *[2] * bool(self.others), *[UNLABELLED] * bool(self.unlabelled)]
            table, chosen = np.zeros((4, 3)), [decisions == decision for decision in (0, 1, ABSTAIN)]
            table[truths] = [
                [np.count_nonzero(own & given) for given in chosen] for own in (labels == k for k in truths)
            ]
            return table
        columns = self.n_classes + 1
        cells = (labels.astype(np.intp) + 1) * columns + decisions + 1
        table = np.bincount(cells, masses, (columns + 1) * columns).astype(np.float64).reshape(-1, columns)
        return np.roll(table, (-1, -1), axis=(0, 1))

    def strata(self, decisions: Ints, batches: Ints | None = None) -> Strata:
        """Strata within which labels look random. Each of any `batches` may have its own share of labels."""
        levels, labelled, counts = self._levels, self._labelled, self.counts
        if batches is not None and not any(
            uneven_within(batches, order, labelled, counts) for order in (decisions.astype(float), levels)
        ):
            return Strata(decisions.astype(np.intp) + 1, uneven=False)
        if batches is not None:  # a batch with no labels yet says nothing about how they are chosen
            counts = self._row_cases * (np.bincount(batches, labelled) > 0)[batches]
        strata = Strata.of(decisions, levels, labelled, counts)
        if batches is not None:
            return replace(strata, uneven=True)
        # The rows of a unit may lack labels together, which the test for strata would take for a pattern.
        return strata if self.units is None else replace(strata, uneven=strata.uneven and self.uneven_labels)

    def audit(self, decisions: Ints, strata: Strata) -> Audit:
        truths, decision_of = self.n_classes + 2, np.zeros(strata.of_row.max() + 1, np.intp)
        decision_of[strata.of_row] = decisions
        cells = strata.of_row * truths + self.require_labels() % truths
        table = np.bincount(cells, self.counts, len(decision_of) * truths).astype(np.float64)
        return Audit(decision_of, table.reshape(-1, truths), strata.uneven)


def _checked_scores(given: Any, direction: str | None) -> Scores:
    # Sorted copies are kept, so a caller's later edits must not reach the rows. A read-only view may still change.
    scores = as_floats("scores", given)
    scores = scores if scores.flags.owndata and not scores.flags.writeable else scores.copy()
    if scores.size == 0:
        raise ValueError("scores is empty: there are no rows")
    if scores.ndim != 1 and (direction or scores.ndim != 2 or scores.shape[1] < 2):
        raise ValueError(f"scores must have shape {'(n,)' if direction else '(n,) or (n, K)'}, got {scores.shape}")
    present = np.where(np.ma.getmaskarray(given), 0.0, scores) if np.ma.is_masked(given) else scores
    if direction:
        if np.isnan(present.min()):
            raise ValueError(f"scores must be numbers, but scores[{np.isnan(present).argmax()}] is NaN")
        return Scores(scores, "measurement", direction)
    # Floats from 0 to 1 order as their bits do, and a negative one or a NaN has higher bits: one pass finds all three.
    if present.view(np.uint64).max() > np.float64(1).view(np.uint64):
        check_range("scores", present, 0, 1, "probabilities in [0, 1] (give raw measurements a direction)")
    if scores.ndim == 2:
        off = np.abs(scores @ np.ones(scores.shape[1]) - 1)
        if (off > sum_tolerance(scores.shape[1])).any():
            row = np.nanargmax(off)
            raise ValueError(f"each row of scores must sum to 1, but row {row} sums to {scores[row].sum():.6g}")
    checked = Scores(scores)
    if present is scores:
        vars(checked)["missing"] = None  # known already, which saves a pass
    return checked
