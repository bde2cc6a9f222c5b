"""Scored data: a source that supplies masses by counting. Every row is a case that a rule will meet."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..audit import Audit, stratify, uneven_stretch, unlike_all
from ..bets import Bets, entries
from ..checks import Floats, Ints, Unreachable, as_floats, check_option, check_range, rate_text
from ..guarantee import Tests, Trials
from ..ladder import Ladder, count_ladder
from ..outcome import Outcome
from ..rates import ratio
from ..rules.rule import ABSTAIN, BandRule, Rule
from ..rules.split import members
from ..scores import Scores, sum_tolerance
from ..tolerances import FAR, ROUNDING
from .memory import Memory
from .source import Cases, Source
from .weighting import Weighting, one_row_each

UNLABELLED = -1
MOST_BETS = 1024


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
        The patient or customer. One labelled row of each counts as labelled, chosen without regard to its contents.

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
        self.weights: Floats | None = None
        self.weighting: Weighting | None = None
        self._set_aside: Any = None  # labelled rows that repeat a unit
        if units is not None and self.labels is not None:
            if counts is not None:
                raise ValueError("give counts or units, not both: a row that stands for many cases is no one unit's")
            self._set_aside = (self.labels != UNLABELLED) & ~one_row_each(units, self.labels != UNLABELLED)
            self.labels[self._set_aside] = UNLABELLED
        self._take_stock()
        if self.unscored == self.total:
            raise ValueError("no row has a score")
        self._given_weights = None if weights is None else np.array(as_floats("weights", weights))
        if self._given_weights is not None:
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
        self.repeats = 0 if self._set_aside is None else self._cases(self._set_aside)
        if self.labels is not None and (self.unlabelled or self.unscored) and not self._cases(self._judged):
            self.labels, self.unlabelled, self.others = None, self.total, 0  # no decision could be judged
        self._memory = Memory(16)

    def _weigh(self, prevalence: float | None, max_weight: float | None) -> None:
        cases = np.ones(len(self.scored)) if self.counts is None else self.counts
        if self._given_weights is not None:
            if prevalence is not None:
                raise ValueError(
                    "give sampling weights or a prevalence, not both: the weights already say how common each class is"
                )
            counting = cases if self.labels is None else cases * (self.labels != UNLABELLED)
            self.weighting, self.weights = Weighting.by_row(self._given_weights, max_weight, counting / self.total)
        elif prevalence is not None:
            if self.n_classes != 2 or self.others:
                raise ValueError("a prevalence is for two classes, with no truth that is neither")
            self.weighting, weights = Weighting.by_class(prevalence, self.require_labels(), cases)
            self.weights = weights * self.total
        if max_weight is not None and self._given_weights is None:
            raise ValueError("max_weight goes with sampling weights")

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

    def part(self, rows: Any, *, counts: Floats | None = None, scored: Scores | None = None) -> Sample:
        """Some of the rows, with their weights as they are; perhaps with other counts, or in another form of score."""
        part = self._fresh()
        part.scored = (self.scored if scored is None else scored)[rows]
        for name in ("labels", "counts", "weights", "_given_weights", "_set_aside"):
            setattr(part, name, None if getattr(self, name) is None else getattr(self, name)[rows])
        part.counts = part.counts if counts is None else counts
        part._take_stock()
        return part

    def cells(self, by: str) -> list[Source | None]:
        def split() -> list[Source | None]:
            scored, names = self.scored, self.scored.group_names
            if by == "group" and scored.groups is None:
                raise ValueError("limits for each group need a Sample with groups")
            cells = scored.groups if by == "group" else np.where(self._with_scores_mask, scored.top[0], -1)
            rows = members(np.asarray(cells), len(names) if by == "group" else self.n_classes)
            parts = [self.part(own, scored=None if by == "group" else scored.top_only) for own in rows]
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
    def effective_share(self) -> float:
        """What a unit of weighted mass is worth in plain cases, after Kish."""
        return 1.0 if self.weights is None or self.masses is None else self.mass / float(self.masses @ self.weights)

    def _mass(self, rows: Any) -> float:
        return float(np.count_nonzero(rows) if self.masses is None else self.masses.sum(where=rows))

    def __repr__(self) -> str:
        return f"Sample({self.total:,} cases, {self.n_classes} classes)"

    def _cases(self, rows: NDArray[np.bool_]) -> int:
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
        if self.labels is None or self.unlabelled == self.repeats:
            return False
        rows = self._with_scores if self._set_aside is None else self._with_scores_mask & ~self._set_aside
        orders = [self.scored.levels] if self.n_classes == 2 else [self.scored.top[0].astype(float), self.scored.top[1]]
        labelled, counts = self.labels[rows] != UNLABELLED, self._counts(rows)
        uneven = any(uneven_stretch(by[rows], labelled, counts) for by in orders)
        if uneven and self._given_weights is not None:  # those may put it right
            return any(unlike_all(by[rows], self._given_weights[rows] * labelled, counts) for by in orders)
        return uneven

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
    def class_totals(self) -> Floats:
        labels = self.require_labels()
        if self.n_classes == 2 and self.masses is None:
            return np.array([np.count_nonzero(labels == k) for k in (0, 1)], np.float64)
        labels = labels % (self.n_classes + 2) if self.unlabelled else labels
        return np.bincount(labels, self.masses, self.n_classes)[: self.n_classes].astype(np.float64)

    def class_rows(self, truth: int) -> float:
        return self.remember(("rows", truth), lambda: self._cases(self.require_labels() == truth))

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
        if self.weights is None:
            return ladder
        # Differences of weighted sums carry rounding, and a running sum must not fall.
        return replace(ladder, marked=np.minimum(np.maximum.accumulate(ladder.marked), ladder.total))

    def ladder(
        self, levels: Floats, loss: Callable[[Any], Any], scale: float | None = None, *, descending: bool = True
    ) -> Ladder:
        """The scored rows by level, marking `loss(true class)` on those whose truth is a class."""
        rows, labels = self._with_scores, self.labels
        marks = np.zeros(len(levels), bool) if labels is None else loss(labels)
        if labels is not None and (self.unlabelled or self.others):
            marks = marks * ((labels != UNLABELLED) & (labels != self.n_classes))
        levels, counts = levels[rows], None if self.masses is None else self.masses[rows]
        unscored = self._mass(self.scored.missing) if self.unscored else 0
        ladder = count_ladder(levels, marks[rows], counts, descending=descending)
        if labels is None:
            return replace(ladder, unlabelled=ladder.total, unscored=unscored)

        def running(label: int, cases: int) -> Floats | None:
            if not cases:
                return None
            own = labels[rows] == label
            return ladder.accumulate(levels[own], None if counts is None else counts[own])

        others, unlabelled = running(self.n_classes, self.others), running(UNLABELLED, self.unlabelled)
        return replace(ladder, others=others, unlabelled=unlabelled, unscored=unscored)

    def tests(self, decision: int | None) -> Tests:
        """Of the errors along `by_confidence`, or along the ladder from which one class is decided."""

        def made() -> Tests:
            ladder = self.by_confidence if decision is None else (self.from_low, self.from_high)[decision]
            if self.weighting is None:
                return replace(Trials.of(ladder), one_side=decision is not None)
            decided, levels = self.scored.top if decision is None else (decision, self.scored.levels)
            positions, sign = ladder.marks(MOST_BETS)[1:], 1 if decision == 0 else -1
            entry = entries(sign * ladder.levels[positions - 1], sign * levels)  # NaN comes last of all
            risky = tuple(truth for truth in (0, 1, 2) if truth != decision)
            return Bets.of(self, positions, entry, self.labels != decided, risky)

        return self.remember(("tests", decision), made)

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

    def count(self, decisions: Ints, rows: Any = slice(None)) -> Outcome:
        """The outcome of giving these decisions, one a row, to all the rows or to some."""
        decisions, counts, columns = decisions[rows], self._counts(rows), self.n_classes + 1
        labels = np.full(len(decisions), UNLABELLED, np.int8) if self.labels is None else self.labels[rows]

        def tabled(masses: Floats | None) -> Floats:
            cells = (labels.astype(np.intp) + 1) * columns + decisions + 1
            table = np.bincount(cells, masses, (columns + 1) * columns).astype(np.float64).reshape(-1, columns)
            return np.roll(table, (-1, -1), axis=(0, 1))  # "not labelled" and "undecided" come last

        if self.n_classes == 2 and counts is None:  # a few comparisons are several times quicker than a bincount
            truths = [0, 1, *[2] * bool(self.others), *[UNLABELLED] * bool(self.unlabelled)]
            table, chosen = np.zeros((4, 3)), [decisions == decision for decision in (0, 1, ABSTAIN)]
            table[truths] = [
                [np.count_nonzero(own & given) for given in chosen] for own in (labels == k for k in truths)
            ]
        else:
            table = tabled(counts)
        missing = None if self.scored.missing is None else self.scored.missing[rows]
        unscored = 0 if missing is None else np.sum(missing if counts is None else counts * missing)
        if self.weights is not None and self.masses is not None:
            masses = self.masses[rows]
            return Outcome(tabled(masses), float(unscored), None, table, tabled(masses * self.weights[rows]))
        audit = self.audit(decisions, rows)[0] if table[-1].any() and table[:-1].any() else None
        return Outcome(table, float(unscored), audit)

    def audit(self, decisions: Ints, rows: Any = slice(None)) -> tuple[Audit, Ints]:
        """Strata within which labels look random, and the stratum of each of the rows, whose decisions are given."""
        labels, counts, truths = self.require_labels()[rows], self._counts(rows), self.n_classes + 2
        strata: Ints
        if self.repeats and not self.uneven_labels:  # a unit's other rows were set aside, not missed
            strata, uneven = decisions.astype(np.intp) + 1, False
        else:
            levels = (self.scored.levels if self.n_classes == 2 else self.scored.top[1])[rows]
            strata, uneven = stratify(decisions, np.nan_to_num(levels, nan=-2 * FAR), labels != UNLABELLED, counts)
        own = np.zeros(strata.max() + 1, np.intp)
        own[strata] = decisions
        table = np.bincount(strata * truths + labels % truths, counts, len(own) * truths).astype(np.float64)
        return Audit(own, table.reshape(-1, truths), uneven), strata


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
