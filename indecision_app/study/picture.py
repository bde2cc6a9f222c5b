"""Where a source's cases lie along one axis, and where a rule cuts that axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

import indecision_core as ic
from indecision_core.sources.laws import components
from indecision_core.tolerances import FAR

BINS, CURVE_POINTS = 40, 241
PILED, WIDEST_ODDS = 0.15, 16


@dataclass(frozen=True, eq=False)
class Picture:
    """One curve a class along x. For data of many classes x is the confidence, and the curves are right and wrong."""

    source: Any
    x: np.ndarray
    heights: np.ndarray  # (len(x), curves)
    values: np.ndarray | None = None  # where each distinct score has a bar of its own
    warped: bool = False  # x is the log-odds of a probability

    @classmethod
    def of(cls, source: Any, window: tuple[float, float] | None = None) -> Picture:
        if source.counted:
            return _histogram(source)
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

    def regions(self, rule: ic.Rule, source: Any = None) -> list[ic.Region]:
        """The rule along this picture's x; empty if it is no function of x. `source` may be a quick preview."""
        source = source or self.source
        if not source.counted:
            return source.regions(rule)
        regions = self._on_scores(rule, source)
        return (
            [ic.Region(float(_log_odds(r.start)), float(_log_odds(r.end)), r.chances) for r in regions]
            if self.warped
            else regions
        )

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


def _log_odds(p: Any) -> np.ndarray:
    return special.logit(np.clip(p, 0, 1))


def _steps(edges: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(edges, 2)[1:-1], np.repeat(counts, 2, axis=0)


def _histogram(sample: ic.Sample) -> Picture:
    """Counted on the sorted rows, so ten million take no longer than a thousand."""
    many = sample.n_classes > 2
    ladder, values = sample.by_confidence if many else sample.from_low, None
    sign = -1 if many or sample.direction == "lower" else 1  # the ladder runs against the axis
    levels = (ladder.levels if many else sign * ladder.levels)[::sign] if sign < 0 else ladder.levels
    if not many and 1 < len(levels) <= BINS and sample.direction and np.abs(levels).max() < FAR:
        values, middles = levels, (levels[1:] + levels[:-1]) / 2
        edges = np.r_[2 * levels[0] - middles[0], middles, 2 * levels[-1] - middles[-1]]
    elif sample.direction or sample.scored.in_log_odds:
        finite = levels[np.searchsorted(levels, -FAR, "right") : np.searchsorted(levels, FAR)]
        ends = ladder.levels[ladder.cover(np.array([0.005, 0.995]) * ladder.mass) - 1] * (1 if many else sign)
        low, high = np.sort(ends).clip(*(finite[[0, -1]] if finite.size else (-1, 1)))
        edges = np.linspace(low, high, BINS + 1) if low < high else low + np.linspace(-1, 1, BINS + 1)
    else:
        edges = np.linspace(sample.scored.least_confidence if many else 0, 1, BINS + 1)
    curves = [ladder.total] if sample.labels is None else [ladder.unmarked, ladder.errors if many else ladder.marked]

    def counted(cuts: np.ndarray) -> np.ndarray:
        below = np.r_[0, np.searchsorted(levels, cuts[1:-1]), len(levels)]
        return np.abs(np.diff([curve[below if sign > 0 else len(levels) - below] for curve in curves])).T

    counts = counted(edges)
    # A good model piles its probabilities at the ends, which would flatten the overlap that matters.
    if not (sample.direction or sample.scored.in_log_odds) and counts[[0, -1]].sum(axis=1).max() > PILED * counts.sum():
        inside = levels[np.searchsorted(levels, 0, "right") : np.searchsorted(levels, 1)]
        if len(inside) > BINS:
            ends = np.sort(ladder.levels[ladder.cover(np.array([0.002, 0.998]) * ladder.mass) - 1])
            low, high = _log_odds(ends.clip(inside[0], inside[-1])).clip(-WIDEST_ODDS, WIDEST_ODDS)
            edges = np.linspace(min(low, -1), max(high, 1), BINS + 1)
            return Picture(sample, *_steps(edges, counted(special.expit(edges))), warped=True)
    if values is not None:  # bars of unequal width
        counts = counts * np.diff(edges).min() / np.diff(edges)[:, None]
    return Picture(sample, *_steps(edges, counts), values)


def some_cases(source: Any, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities of up to n cases, and their classes; −1 where that is unknown."""
    if not source.counted:
        x, truth = source.draw(n, seed=0)
        scores = source.posterior(x)
    else:
        weights = None if source.masses is None else source.masses / source.mass
        rows = np.random.default_rng(0).choice(len(source.scores), min(n, source.total), weights is not None, weights)
        scores = source.scored[rows].probabilities
        scores = scores / np.maximum(scores.sum(axis=1, keepdims=True), 1e-300)
        truth = (
            np.full(len(rows), -1) if source.labels is None else np.where(source.labels < 3, source.labels, -1)[rows]
        )
    return scores, truth
