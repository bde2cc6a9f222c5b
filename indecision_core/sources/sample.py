"""Scored data: a source that supplies masses by counting. Every row is a case that a rule will meet.

A `Sample` joins four things, each built on the one before: the `Rows` as they were given, those rows weighted to the
population, their `Ladders`, and the `Evidence` that a promise rests on.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike

from ..audit import Audit, Strata
from ..checks import Floats, Index, Ints, Numbers, check_option, check_rate, rate_text
from ..ladder import CountedLadder, Stretches
from ..ordering import members
from ..outcome import Answer, OperatingPoint, Outcome
from ..promises.cap import least_cap
from ..promises.walks import Starts, Tests
from ..rates import ratio
from ..rules.rule import ABSTAIN, BandRule, ConfidenceRule, Rule
from ..scores import Scores
from ..tolerances import ROUNDING
from ..unreachable import AlmostWindow, Unreachable
from . import counting, inputs, overlap, thresholds
from .evidence import Evidence
from .labelling import Labelling, Window, edges
from .ladders import Ladders
from .memory import Memory
from .rows import Rows
from .source import Cases, Loss, Source
from .weighting import WeightedRows, Weighting

FEW_GAPS = 0.2  # unlabelled rows among the surest, as a share of the labelled ones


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
    labelling : Labelling, optional
        How a plan chose the labelled rows.

    Examples
    --------
    >>> Sample([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1]).auc
    0.75
    """

    counted = True
    least_delta = 0.0
    weakness = "weak_scores"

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
        labelling: Labelling | None = None,
    ) -> None:
        check_option("direction", direction, (None, "higher", "lower"))
        scored = scores if isinstance(scores, Scores) else inputs.checked_scores(scores, direction)
        if groups is not None:
            scored = scored.grouped(groups)
        if units is not None and counts is not None:
            raise ValueError("give counts or units, not both: a row that stands for many cases is no one unit's")
        rows = Rows(
            scored,
            inputs.checked_labels(labels, others, scored),
            inputs.checked_counts(counts, len(scored)),
            inputs.checked_weights(weights, len(scored)),
            inputs.unit_numbers(units, len(scored)),
            labelling,
        )
        if rows.unscored == rows.total:
            raise ValueError("no row has a score")
        self._hold(Evidence(Ladders(WeightedRows(rows).reweighted(None, None))))
        if hasattr(scores, "columns") and self.has_labels and self.class_totals.all():
            inputs.check_column_order(rows, list(scores.columns))

    def _hold(self, evidence: Evidence) -> None:
        weighted, rows = evidence.ladders.weighted, evidence.ladders.weighted.rows
        self.rows, self._weighted, self._ladders, self.evidence = rows, weighted, evidence.ladders, evidence
        self.scored, self.labels, self.counts, self.units = rows.scored, rows.labels, rows.counts, rows.units
        self.direction, self.n_classes, self.has_labels = rows.scored.measured, rows.n_classes, rows.labels is not None
        self.total, self.unscored, self.unlabelled, self.others = (
            rows.total,
            rows.unscored,
            rows.unlabelled,
            rows.others,
        )
        self.weights, self.weighting = weighted.weights, weighted.weighting
        self._memory = Memory(16)

    @classmethod
    def _of(cls, weighted: WeightedRows, whole: Evidence | None = None, index: Index = slice(None)) -> Sample:
        """Make a sample of rows that are checked already."""
        sample = cls.__new__(cls)
        sample._hold(Evidence(Ladders(weighted), whole, index))
        return sample

    def __repr__(self) -> str:
        return f"Sample({self.total:,} cases, {self.n_classes} classes)"

    def remember[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._memory.recall(key, compute)

    # Other samples from the same rows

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
        return Sample._of(self._weighted.reweighted(prevalence, max_weight))

    def at_prevalence(self, prevalence: float) -> Sample:
        """As `reweighted`, but a file that cannot be weighted is kept, for what it can still show."""
        if self.labels is None or self.n_classes != 2 or (self.class_totals.all() and self.rows.labels_reach_all):
            return self.reweighted(prevalence=prevalence)
        return Sample._of(replace(self._weighted, weighting=Weighting(prevalence=check_rate("prevalence", prevalence))))

    def part(self, rows: Index, *, counts: Floats | None = None, scored: Scores | None = None) -> Sample:
        """Take some rows with their weights as they are, perhaps with other counts or another form of score."""
        return Sample._of(self._weighted.part(rows, counts, None if scored is None else scored[rows]))

    def _tested_part(self, rows: Index, scored: Scores | None = None) -> Sample:
        """Take some rows, for a promise that rests on the same draws as the whole file's."""
        return Sample._of(self._weighted.part(rows, scored=scored), self.evidence, rows)

    @cached_property
    def _labelled_part(self) -> Sample:
        return self._tested_part(self.rows.labelled)

    @property
    def labelled_part(self) -> Sample:
        return self._labelled_part if self.has_labels and self.unlabelled else self

    def judged(self) -> tuple[Sample, Index]:
        """Give the rows that have both a score and a label as a sample, and say which they are."""
        self.require_labels()
        if not self.unlabelled and not self.unscored:
            return self, slice(None)
        return self.part(self.rows.judged), self.rows.judged

    def one_row_a_unit(self) -> tuple[Sample, Ints | slice]:
        """Give a sample in which no unit repeats, and say which rows it holds."""
        if self.units is None:
            return self, slice(None)
        kept = np.flatnonzero(self.evidence.one_row_a_unit())
        part = self._weighted.part(kept)
        rows = Rows(part.rows.scored, part.rows.labels, None, part.rows.sampling_weights, None, part.rows.labelling)
        return Sample._of(replace(part, rows=rows)), kept

    def cells(self, by: str) -> list[Source | None]:
        return self.remember(("cells", by), lambda: self._split(by))

    def _split(self, by: str) -> list[Source | None]:
        scored = self.scored
        if by == "class":
            classes = np.where(self.rows.has_score, scored.top[0], -1)
            cells = [(rows, scored.top_only[rows]) for rows in members(classes, self.n_classes)]
        elif scored.groups is None:
            raise ValueError("limits for each group need a Sample with groups")
        else:
            cells = scored.each_group
        parts = [self._tested_part(rows, own) for rows, own in cells]
        return [part if part.mass and part.least_gamma < 1 else None for part in parts]

    # What the rows add up to

    @property
    def scores(self) -> Floats:
        """Probabilities or measurements, with NaN for a row that has none."""
        return self.scored.probabilities

    @property
    def masses(self) -> Floats | None:
        return self._weighted.masses

    @property
    def mass(self) -> float:
        return self._weighted.mass

    @property
    def class_totals(self) -> Floats:
        return self._weighted.class_totals

    @property
    def heaviest(self) -> float:
        return self._weighted.heaviest

    @property
    def prevalence(self) -> float | None:
        return self._weighted.prevalence

    @property
    def repeats(self) -> int:
        return self.rows.repeats

    @property
    def by_unit(self) -> bool:
        return self.rows.by_unit

    @property
    def window(self) -> Window | None:
        return self.rows.window if self.has_labels else None

    @cached_property
    def unseen_share(self) -> float:
        return self._weighted.mass_of(~self.rows.in_window) / self.mass if self.window else 0.0

    @property
    def uneven_labels(self) -> bool:
        return self.rows.uneven_labels

    @property
    def least_gamma(self) -> float:
        return self._weighted.unscored_mass / self.mass if self.unscored else 0.0

    @cached_property
    def ungrouped(self) -> float:
        return 0.0 if self.scored.groups is None else self._weighted.mass_of(self.scored.groups < 0) / self.mass

    @cached_property
    def auc(self) -> float | None:
        """P(a positive outscores a negative), ties counting half; None unless two classes occur."""
        if self.labels is None or self.n_classes > 2 or self.unseen_share:
            return None
        positives, negatives = self.from_low.marked, self.from_low.unmarked
        return ratio(np.diff(positives) @ (negatives[1:] + negatives[:-1]) / 2, positives[-1] * negatives[-1])

    @cached_property
    def accuracy(self) -> float | None:
        """Of the cases with a score and a label, the share whose most probable class is the true one."""
        if self.labels is None or self.direction or self.unseen_share:
            return None
        judged, right = self.rows.judged, self.scored.top[0] == self.labels
        return ratio(self._weighted.mass_of(judged & right), self._weighted.mass_of(judged))

    # Ladders, and the rules that cut them

    @property
    def by_confidence(self) -> CountedLadder:
        return self._ladders.by_confidence

    @property
    def from_low(self) -> CountedLadder:
        return self._ladders.from_low

    @property
    def from_high(self) -> CountedLadder:
        return self._ladders.from_high

    def ladder(self, levels: Floats, loss: Loss, scale: float | None = None) -> CountedLadder:
        return self._ladders.by(levels, loss)

    def cases(self, *, fine: bool = False) -> Cases:
        return self

    def finer(self, parts: int) -> Cases:
        return self

    def solve[Solved: tuple[Rule, *tuple[object, ...]]](self, solver: Callable[[Cases], Solved]) -> Solved:
        return solver(self)

    def confidence_rule(self, position: float) -> Rule:
        return thresholds.confidence_in_gap(self, int(position), self._are_tied)

    def _are_tied(self, position: int) -> bool:
        ladder = self.by_confidence
        if self.weights is None:
            return bool(ladder.total[position + 1] - ladder.total[position - 1] > 2)
        confidence = self.scored.top[1]  # a heavy row is no tie, so the rows themselves are counted
        on_steps = (confidence == ladder.levels[position - 1]) | (confidence == ladder.levels[position])
        return self.rows.count(on_steps & (self.weights > 0)) > 2

    def band_rule(self, zeros: float, ones: float) -> BandRule:
        return thresholds.band_in_gaps(self.from_low, self._cut_after, int(zeros), int(ones)).facing(self.scored)

    @cached_property
    def _cut_after(self) -> Callable[[int], float]:
        """Many rules share one of their two thresholds."""
        return lru_cache(maxsize=1024)(partial(thresholds.cut_after, self.from_low, self.scored))

    def best_pair(self, lows: Stretches, highs: Stretches) -> tuple[int, int]:
        low, high = self.from_low, self.from_high
        zeros, ones = int(lows[1][-1]), int(highs[1][-1])
        if zeros + ones < low.size:
            return zeros, ones
        edges, allowed = overlap.cuts_allowed_by_both(low.size, lows, highs)
        if not allowed.any():
            return overlap.narrowest_band(low, high, lows, highs)
        cut = self.remember("mistakes", lambda: overlap.Mistakes(low, high)).best_cut(edges, allowed)
        return cut, low.size - cut

    def gammas_to_try(self) -> Floats:
        return np.arange(1000) / 1000

    # Promises and refusals

    def confidence_needed(self, confidence: float | None) -> float | None:
        return confidence

    def class_rows(self, truth: int) -> float:
        return self.evidence.class_rows(truth)

    def allowing(self, decision: int, errors: Numbers) -> Ints:
        return self.evidence.allowing(decision, errors)

    def tests(self, decision: int | None, starts: Starts) -> Tests:
        return self.remember(("tests", decision, starts), lambda: self.evidence.tests(decision, starts))

    def lowest_cap(self, found: Answer, thresholds: int, confidence: float | None) -> float:
        if confidence is None:
            return found.gamma
        rows, undecided = float(self.total), found.gamma * self.total
        if not self.evidence.is_plain:
            tested, reviewed = self.evidence.tested, found.rule.apply(self.scored) == ABSTAIN
            rows, undecided = float(tested.sum()), float((tested * reviewed).sum())
        return least_cap(found.gamma, undecided, rows, thresholds, confidence)

    def out_of_reach(self, delta: float, least_risk: float) -> Unreachable:
        why = f"the lowest on these rows is {rate_text(least_risk, up=True)}"
        reason = f"The scores are too weak for an error rate of {rate_text(delta)}: {why}."
        return Unreachable(reason, cause="weak_scores", best=least_risk)

    def require_labels(self) -> Ints:
        return self.rows.require_labels()

    def require_room(self, gamma: float) -> None:
        if (least := self.least_gamma) > gamma * (1 + ROUNDING):
            why = f"{self.unscored:,} of {self.total:,} cases ({rate_text(least, up=True)}) have no usable score"
            raise Unreachable(
                f"{rate_text(gamma)} sent to review is out of reach: {why}.", cause="unscored", best=least
            )

    def require_fair_labels(self, *, by_class: bool = False) -> None:
        """Rates `by_class` also look too good if cases with no score are labelled more often than the others."""
        if self.uneven_labels or (by_class and not self.weighting and self.rows.unscored_labelled_more):
            raise Unreachable(
                f"Nothing can be promised: {self.unlabelled:,} of {self.total:,} cases have no label, and their scores "
                "plainly differ from those of the labelled ones.",
                cause="uneven_labels",
                details=self._almost_a_window(),
            )

    def _almost_a_window(self) -> AlmostWindow | None:
        labelled = self.rows.labelled
        gaps = min((gaps for _, _, gaps in edges(self.scored, labelled)), default=0)
        return AlmostWindow(gaps) if 0 < gaps <= FEW_GAPS * np.count_nonzero(labelled) else None

    # Counting decisions

    def tally(self, rule: Rule, amounts: Floats | None = None) -> Outcome:
        """What `rule` does to these rows; on a plateau, its expected counts."""
        rule.check_fits(self.scored)
        if rule.is_random:
            tables = [chance * self.count(rule.apply(self.scored, at, amounts)).counts for at, chance in rule.lottery()]
            return Outcome(np.sum(tables, axis=0), self.unscored)
        return self.count(rule.apply(self.scored, 0.5, amounts))

    def operating_point(self, found: Answer) -> OperatingPoint:
        outcome = self.tally(found.rule)
        return OperatingPoint(found.rule, outcome.gamma, outcome.risk, outcome, promise=found.promise)

    def share_undecided(self, rule: Rule) -> float:
        """γ for a rule with one or two thresholds, with no pass over the rows."""
        if isinstance(rule, BandRule):
            ladder, (zeros, below_ones) = self.from_low, thresholds.positions(self, rule)
            return float(ladder.total[below_ones] - ladder.total[zeros] + ladder.unscored) / ladder.cases
        assert isinstance(rule, ConfidenceRule)
        ladder, decided = self.by_confidence, self.by_confidence.size
        if rule.tau > self.scored.least_confidence:
            cut = rule.tau if rule.log_odds is None else rule.log_odds
            decided -= int(np.searchsorted(ladder.levels[::-1], cut))
        return float(1 - ladder.total[decided] / ladder.cases)

    def count(self, decisions: Ints, strata: Strata | None = None) -> Outcome:
        """The outcome of giving these decisions, one a row. `strata` are found from these rows unless given."""
        outcome = counting.as_sampled(self._weighted, decisions, strata)
        return outcome.at_prevalence(self.prevalence, outcome) if self.prevalence else outcome

    def count_each(self, decisions: Ints, cells: Ints, n_cells: int, strata: Strata | None = None) -> list[Outcome]:
        """The outcome within each of some cells, such as groups. A prevalence is that of all the rows together."""
        outcomes = [
            counting.as_sampled(self._weighted.part(rows), decisions[rows], strata and strata[rows])
            for rows in members(cells, n_cells)
        ]
        if not self.prevalence:
            return outcomes
        whole = counting.as_sampled(self._weighted, decisions, strata)
        return [outcome.at_prevalence(self.prevalence, whole) for outcome in outcomes]

    def strata(self, decisions: Ints, batches: Ints | None = None) -> Strata:
        """Find strata within which labels look random. Each of any `batches` may have its own share of labels."""
        if batches is None:
            return counting.strata_of(self.rows, decisions)
        return counting.strata_in_batches(self.rows, decisions, batches)

    def audit(self, decisions: Ints, strata: Strata) -> Audit:
        return counting.audit(self.rows, self.counts, decisions, strata)


def as_sample(source: Source, otherwise: str) -> Sample:
    """Check the source for an option that needs rows."""
    if not isinstance(source, Sample):
        raise ValueError(otherwise)
    return source
