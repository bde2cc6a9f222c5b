"""Where a source's cases lie along one axis, and where a rule cuts that axis."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

import indecision_core as ic
from indecision_core.ladder import CountedLadder
from indecision_core.sources.laws import components
from indecision_core.tolerances import FAR

BINS, CURVE_POINTS = 40, 241
PILED, WIDEST_ODDS = 0.15, 16
SKEWED = 0.1  # a measurement is drawn on a log scale if its median lies in this first share of its range

type Scale = Literal["linear", "log-odds", "log"]


@dataclass(frozen=True, eq=False)
class Picture:
    """One curve a class along x. For data of many classes x is the confidence, and the curves are right and wrong."""

    source: Any  # a Sample or a Mixture, each with much of its own to draw
    x: np.ndarray
    heights: np.ndarray  # (len(x), curves)
    values: np.ndarray | None = None  # where each distinct score has a bar of its own
    scale: Scale = "linear"  # x is the score, the log-odds of a probability, or a measurement's logarithm to base ten

    @classmethod
    def of(cls, source: ic.Source, window: tuple[float, float] | None = None) -> Picture:
        if isinstance(source, ic.Sample):
            return _histogram(source)
        assert isinstance(source, ic.Mixture)
        if window and source.discrete:
            edges = np.arange(window[0], window[1] + 0.5)
            return cls(source, *_steps(edges, source.density(edges[:-1] + 0.5)))
        if window:
            return cls(source, x := np.linspace(*window, CURVE_POINTS), source.density(x))
        laws = components(source.laws)
        ends = np.array([law.ppf([0.004, 0.996]) for law in laws])
        if source.discrete:
            values = np.arange(ends.min(), ends.max() + 1)
            return cls(source, *_steps(np.r_[values - 0.5, values[-1] + 0.5], source.density(values)))
        inner = np.array([law.ppf([0.25, 0.75]) for law in laws])
        reach = 3.5 * np.ptp(inner, axis=1).max()  # heavy tails would squeeze the picture into a spike
        low, high = max(ends.min(), inner.min() - reach), min(ends.max(), inner.max() + reach)
        # Points of its own keep a narrow class visible beside a wide one.
        own = np.linspace(ends[:, 0], ends[:, 1], 24).ravel().clip(low, high)
        x = np.unique(np.r_[np.linspace(low, high, CURVE_POINTS), own, [law.median() for law in laws]])
        return cls(source, x, source.density(x))

    @property
    def by_confidence(self) -> bool:
        return self.source.counted and self.source.n_classes > 2

    @property
    def x_range(self) -> tuple[float, float]:
        return float(self.x[0]), float(self.x[-1])

    def regions(self, rule: ic.Rule, source: ic.Source | None = None) -> list[ic.Region]:
        """The rule along this picture's x; empty if it is no function of x. `source` may be a quick preview."""
        source = source or self.source
        if isinstance(source, ic.Mixture):
            return source.regions(rule)
        assert isinstance(source, ic.Sample)
        regions = self._on_scores(rule, source)
        return [ic.Region(self._place(own.start), self._place(own.end), own.chances) for own in regions]

    def _place(self, score: float) -> float:
        if self.scale == "log":
            return float(np.log10(score)) if score > 0 else -np.inf
        return float(_log_odds(score)) if self.scale == "log-odds" else score

    def score_at(self, x: float) -> float:
        if self.scale == "log":
            return 10**x
        return float(special.expit(x)) if self.scale == "log-odds" else x

    def _on_scores(self, rule: ic.Rule, source: ic.Sample) -> list[ic.Region]:
        if isinstance(rule, ic.ConfidenceRule):  # decided cases are mistakes exactly when they are on the "wrong" curve
            tau = rule.tau if rule.log_odds is None or not source.scored.in_log_odds else rule.log_odds
            sides = [ic.Region(-np.inf, tau, (0, 0, 1)), ic.Region(tau, np.inf, (1, 0, 0))]
            return [ic.Region(-np.inf, np.inf, (1, 0, 0))] if rule.tau in (0, 1 / rule.classes) else sides
        if not isinstance(rule, ic.BandRule):
            return []
        low, high = (1, 0) if rule.direction == "lower" else (0, 1)
        cuts = [rule.lower, rule.upper]
        if source.scored.in_log_odds:
            cuts = list(rule.log_odds or special.logit(np.clip(cuts, 0, 1)))
        if self.values is not None:
            decisions, edges = rule.decide(self.values), np.r_[self.x[::2], self.x[-1]]
            cuts = [edges[np.sum(decisions == low)], edges[np.sum(decisions != high)]]
        ends, actions = [-np.inf, *cuts, np.inf], np.eye(3)[[low, 2, high]].tolist()
        return [ic.Region(ends[i], ends[i + 1], tuple(actions[i])) for i in range(3) if ends[i] < ends[i + 1]]


def _log_odds(p: np.ndarray | float) -> np.ndarray:
    return special.logit(np.clip(p, 0, 1))


def _steps(edges: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(edges, 2)[1:-1], np.repeat(counts, 2, axis=0)


@dataclass(frozen=True, eq=False)
class _Axis:
    """A sample's sorted scores from left to right. Ten million rows are then binned as quickly as a thousand."""

    levels: np.ndarray  # rising
    running: list[np.ndarray]  # for each curve, a running count at each gap between the levels
    total: np.ndarray

    @classmethod
    def of(cls, sample: ic.Sample) -> _Axis:
        many = sample.n_classes > 2
        ladder = sample.by_confidence if many else sample.from_low
        second = ladder.errors if many else ladder.marked
        curves = [ladder.total] if sample.labels is None else [ladder.unmarked, second]
        if sample.unseen_share:
            curves.append(_outside_window(sample, ladder))
        if not many and sample.direction != "lower":
            return cls(ladder.levels, curves, ladder.total)
        # These ladders run from right to left.
        levels = ladder.levels[::-1] if many else -ladder.levels[::-1]
        return cls(levels, [curve[::-1] for curve in curves], ladder.mass - ladder.total[::-1])

    def counts(self, edges: np.ndarray) -> np.ndarray:
        """Each curve's cases in each bin. The two end bins take the tails."""
        gaps = np.r_[0, np.searchsorted(self.levels, edges[1:-1]), len(self.levels)]
        at_gaps = [curve[gaps] for curve in self.running]
        return np.abs(np.diff(at_gaps)).T

    def without_tails(self, tail: float, low: float, high: float) -> np.ndarray:
        """The range of the scores that lie strictly between `low` and `high`, less a share at each end."""
        inside = self.between(low, high)
        gaps = np.searchsorted(self.total, np.array([tail, 1 - tail]) * self.total[-1])
        ends = self.levels[(gaps - 1).clip(0, len(self.levels) - 1)]
        return ends.clip(inside[0], inside[-1]) if inside.size else ends.clip(-1, 1)

    def between(self, low: float, high: float) -> np.ndarray:
        return self.levels[np.searchsorted(self.levels, low, "right") : np.searchsorted(self.levels, high)]


def _outside_window(sample: ic.Sample, ladder: CountedLadder) -> np.ndarray:
    """Count the cases that no label speaks for, along a ladder."""
    rows, scored = sample.rows.has_score & ~sample.rows.in_window, sample.scored
    levels = scored.levels if sample.n_classes == 2 else scored.top[1]
    return ladder.accumulate(levels[rows], None if sample.masses is None else sample.masses[rows])


def _histogram(sample: ic.Sample) -> Picture:
    axis = _Axis.of(sample)
    if sample.direction and 1 < len(axis.levels) <= BINS and np.abs(axis.levels).max() < FAR:
        return _bar_for_each_value(sample, axis)
    if sample.direction or sample.scored.in_log_odds:
        low, high = axis.without_tails(0.005, -FAR, FAR)
        median = axis.without_tails(0.5, -FAR, FAR)[0]
        if sample.direction and low >= 0 and 0 < median < low + SKEWED * (high - low):
            least, most = np.log10(axis.without_tails(0.005, 0, FAR))
            edges = np.linspace(least, max(most, least + 1), BINS + 1)
            return Picture(sample, *_steps(edges, axis.counts(10**edges)), scale="log")
        edges = np.linspace(low, high, BINS + 1) if low < high else low + np.linspace(-1, 1, BINS + 1)
        return Picture(sample, *_steps(edges, axis.counts(edges)))
    return _probability_histogram(sample, axis)


def _bar_for_each_value(sample: ic.Sample, axis: _Axis) -> Picture:
    values = axis.levels
    middles = (values[1:] + values[:-1]) / 2
    edges = np.r_[2 * values[0] - middles[0], middles, 2 * values[-1] - middles[-1]]
    widths = np.diff(edges)  # they may differ, and a bar's area must be its cases
    return Picture(sample, *_steps(edges, axis.counts(edges) * widths.min() / widths[:, None]), values)


def _probability_histogram(sample: ic.Sample, axis: _Axis) -> Picture:
    edges = np.linspace(sample.scored.least_confidence if sample.n_classes > 2 else 0, 1, BINS + 1)
    counts = axis.counts(edges)
    piled = counts[[0, -1]].sum(axis=1).max() > PILED * counts.sum()
    if not piled or len(axis.between(0, 1)) <= BINS:
        return Picture(sample, *_steps(edges, counts))
    # A good model piles its probabilities at the ends, which would flatten the overlap that matters.
    low, high = _log_odds(axis.without_tails(0.002, 0, 1)).clip(-WIDEST_ODDS, WIDEST_ODDS)
    edges = np.linspace(min(low, -1), max(high, 1), BINS + 1)
    return Picture(sample, *_steps(edges, axis.counts(special.expit(edges))), scale="log-odds")


def some_cases(source: ic.Source, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities of up to n cases, and their classes; −1 where that is unknown."""
    if isinstance(source, ic.Mixture):
        x, truth = source.draw(n, seed=0)
        scores = source.posterior(x)
    else:
        assert isinstance(source, ic.Sample)
        weights = None if source.masses is None else source.masses / source.mass
        rows = np.random.default_rng(0).choice(len(source.scores), min(n, source.total), weights is not None, weights)
        scores = source.scored[rows].probabilities
        scores = scores / np.maximum(scores.sum(axis=1, keepdims=True), 1e-300)
        truth = (
            np.full(len(rows), -1) if source.labels is None else np.where(source.labels < 3, source.labels, -1)[rows]
        )
    return scores, truth
