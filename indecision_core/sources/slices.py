"""A mixture cut into slices along x, each with its exact mass under every class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np
from scipy import special

from ..checks import Floats, Ints, Mask
from ..ladder import ExactLadder, Stretches, running_sum
from ..outcome import Outcome
from ..rules.rule import BandRule, Rule
from ..scores import Scores
from ..tolerances import LEAST_SHARE, NEGLIGIBLE, ROUNDING, TINY
from .laws import Law, components, is_discrete, log_joint, name_of
from .overlap import best_exact_pair
from .source import Cases, Loss, Source
from .thresholds import band_at_levels, confidence_at_level

TAIL_SIGMAS = 7.9  # slices reach the 1e-15 quantiles; the two outermost take the rest
ROUGH_SIGMAS = 4
START_SLICES, ROUGH_SLICES = 4096, 1024
MOST_ATOMS = 1_000_000


def normalise(logs: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return special.softmax(logs, axis=-1)


@dataclass(frozen=True, eq=False)
class Slices(Source):
    """Slice i spans `edges[i]` to `edges[i + 1]`. For discrete laws it is the one value `x[i]`."""

    laws: tuple[Law, ...]
    priors: Floats
    edges: Floats  # (m + 1,)
    x: Floats  # (m,) where the posterior was taken
    masses: Floats  # (m, K) P(Y = k and X in the slice)
    logits: Floats  # (m, K) the posterior, in a form that does not round to 1

    @classmethod
    def cover(cls, laws: tuple[Law, ...], priors: Floats, size: int) -> Slices:
        if is_discrete(laws[0]):
            x = np.unique(np.concatenate([_atoms(law) for law in laws]))
            logs = log_joint(laws, priors, x)
            occurs = np.isfinite(logs).any(axis=1)
            x, logs = x[occurs], logs[occurs]
            return cls(laws, priors, np.r_[x[0] - 0.5, (x[1:] + x[:-1]) / 2, x[-1] + 0.5], x, np.exp(logs), logs)
        knots = np.unique([_knots(law, size) for law in components(laws)])
        inner = knots[np.isfinite(knots)]
        edges = np.unique(np.r_[knots[~np.isnan(knots)], _subdivide(inner[:-1], inner[1:], max(8, size // len(inner)))])
        return cls(laws, priors, edges, *_measure(laws, priors, edges))

    def split(self, chosen: Mask, parts: int) -> Slices:
        """The same slices with the chosen ones cut into equal parts."""
        chosen = chosen & np.isfinite(np.diff(self.edges))
        fresh = _subdivide(self.edges[:-1][chosen], self.edges[1:][chosen], parts)
        repeats = np.where(chosen, parts, 1)
        is_new = np.repeat(chosen, repeats)
        edges, *columns = (
            np.repeat(old, repeats, axis=0) for old in (self.edges[:-1], self.x, self.masses, self.logits)
        )
        edges[is_new] = fresh.reshape(-1, parts + 1)[:, :-1].ravel()
        within = np.arange(len(fresh) - 1) % (parts + 1) != parts  # not the gaps between chosen slices
        for column, measured in zip(columns, _measure(self.laws, self.priors, fresh), strict=True):
            column[is_new] = measured[within]
        return Slices(self.laws, self.priors, np.r_[edges, self.edges[-1]], *columns)

    def finer(self, parts: int) -> Slices:
        """For a whole curve, where no one border can be refined. Rough slices stay as they are."""
        return (
            self if self.discrete or len(self.x) < 2 * ROUGH_SLICES else self.split(np.ones(len(self.x), bool), parts)
        )

    @property
    def discrete(self) -> bool:
        return is_discrete(self.laws[0])

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_classes", len(self.laws))

    @property
    def mass(self) -> float:
        return float(self.sizes.sum())

    def cases(self, *, fine: bool = False) -> Cases:
        return self

    def solve[Solved: tuple[Rule, *tuple[object, ...]]](self, solver: Callable[[Cases], Solved]) -> Solved:
        return solver(self)

    def cells(self, by: str) -> list[Source | None]:
        if by != "class":
            raise ValueError("a mixture has no groups")
        parts = [replace(self, masses=self.masses * (self.scored.top[0] == k)[:, None]) for k in range(self.n_classes)]
        return [part if part.mass > LEAST_SHARE else None for part in parts]

    def tally(self, rule: Rule, amounts: Floats | None = None) -> Outcome:
        actions = np.eye(self.n_classes + 1)
        chances = np.sum([chance * actions[decided] for decided, chance in self.decisions(rule)], axis=0)
        table = self.masses.T @ chances
        return Outcome(np.r_[table, np.zeros((2, self.n_classes + 1))])

    @cached_property
    def sizes(self) -> Floats:
        return self.masses.sum(axis=1)

    @cached_property
    def scored(self) -> Scores:
        return Scores(self.logits, "logit")

    @property
    def class_totals(self) -> Floats:
        return self.priors

    @cached_property
    def by_confidence(self) -> ExactLadder:
        return self.ladder(self.scored.top[1], lambda truth: self.scored.top[0] != truth)

    @cached_property
    def from_low(self) -> ExactLadder:
        return self.ladder(self.scored.levels, lambda truth: truth == 1, descending=False)

    @cached_property
    def from_high(self) -> ExactLadder:
        return self.ladder(self.scored.levels, lambda truth: truth == 0)

    def ladder(self, levels: Floats, loss: Loss, scale: float | None = None, *, descending: bool = True) -> ExactLadder:
        """Slices by level, marking `loss(true class)`. Levels are log-odds unless a `scale` is given.

        Rounding makes a flat posterior wobble, so levels that close are one group.
        """
        slack = 1e-11 + 4e-15 * np.abs(levels) if scale is None else LEAST_SHARE * scale
        slack = np.broadcast_to(slack + TINY, levels.shape)
        like_next = np.abs(np.diff(levels)) <= slack[1:]
        flat = self.discrete | (np.r_[False, like_next] & np.r_[like_next, False])
        marks = reduce(np.add, (self.masses[:, k] * loss(np.array(k)) for k in range(self.n_classes)))
        order = np.argsort(levels, kind="stable")[:: -1 if descending else 1]
        order = order[self.sizes[order] > 0]
        levels, slack, mass = levels[order], slack[order], self.sizes[order]
        starts = np.flatnonzero(np.r_[True, np.abs(np.diff(levels)) > np.maximum(slack[1:], slack[:-1])])
        ends = np.r_[starts[1:], len(order)]
        first, last = levels[starts], levels[ends - 1]
        plateau = np.add.reduceat(mass * flat[order], starts) > (0 if self.discrete else NEGLIGIBLE)
        widths = np.where(plateau, np.abs(first - last) / 2 + slack[starts] / 2, 0.0)
        positions = np.r_[0, ends]
        total, marked = running_sum(mass)[positions], running_sum(marks[order])[positions]
        return ExactLadder((first + last) / 2, total, marked, widths=widths)

    def confidence_rule(self, position: float) -> Rule:
        return confidence_at_level(self.by_confidence, self.scored, position)

    def band_rule(self, zeros: float, ones: float) -> BandRule:
        return band_at_levels(self.from_low, self.from_high, zeros, ones).facing(self.scored)

    def best_pair(self, lows: Stretches, highs: Stretches) -> tuple[float, float]:
        (_, low_ends), (_, high_ends) = lows, highs
        return best_exact_pair(self.from_low, self.from_high, float(low_ends[-1]), float(high_ends[-1]))

    @cached_property
    def least_error(self) -> float:
        """The least chance of error at any x."""
        slices = self
        for _ in range(0 if self.discrete else 2):
            near = np.abs(np.arange(len(slices.x)) - slices.scored.top[1].argmax()) <= 1
            if near[[0, -1]].any():  # the best is out in a tail, not on a peak between two slices
                break
            slices = slices.split(near, 256)
        # An unbounded likelihood ratio may show itself only far beyond the last slice, or at the edge of a support.
        ends = np.array([law.support() for law in self.laws], dtype=np.float64)
        finite, span = ends[np.isfinite(ends)], slices.x[-1] - slices.x[0]
        far, close = np.ceil(span * np.geomspace(1e-2, 1e140, 200)), span * np.geomspace(1e-3, 1e-290, 100)
        beside_ends = finite if self.discrete else np.add.outer(finite, np.r_[close, -close]).ravel()
        x = np.r_[slices.x[0] - far, slices.x[-1] + far, beside_ends]
        logs = log_joint(self.laws, self.priors, x)
        inside = (x[:, None] >= ends[:, 0]) & (x[:, None] <= ends[:, 1])
        underflown = ~np.isfinite(logs) | (np.abs(logs + 730) < 30)  # exp(−730) has few digits left
        logs = np.sort(logs[~(inside & underflown).any(axis=1)], axis=1)
        with np.errstate(invalid="ignore"):
            logs[:, -1] -= ROUNDING * np.abs(logs[:, -1])  # a lead that rounding could have made does not count
        posteriors = np.r_[np.sort(normalise(slices.logits[slices.sizes > 0]), axis=1), normalise(logs)]
        return float(np.nanmin(posteriors[:, :-1].sum(axis=1)))

    def decisions(self, rule: Rule) -> list[tuple[Ints, float]]:
        """The rule's decision in every slice under each draw of its lottery, with the chance of that draw."""
        return [(rule.apply(self.scored, draw), chance) for draw, chance in rule.lottery()]

    def unsettled(self, near: Mask) -> Mask:
        """Of the slices `near` something that matters, those still worth splitting."""
        width = np.diff(self.edges)
        coarse = (self.sizes > 1e-11) | ((width > 1e-9 * np.maximum(np.abs(self.x), 1)) & (self.sizes > 1e-22))
        splittable = np.isfinite(width) & (width > ROUNDING * np.abs(self.x))
        return near & coarse & splittable


def borders(decisions: list[tuple[Ints, float]]) -> Mask:
    """For each pair of neighbouring slices, whether the rule treats them differently."""
    return reduce(np.logical_or, [decided[1:] != decided[:-1] for decided, _ in decisions])


@lru_cache(maxsize=64)
def _knots(law: Law, size: int) -> Floats:
    """Its ends and some quantiles. While one class is dragged, the others' are asked for again and again."""
    tails = special.ndtr(np.linspace(-(TAIL_SIGMAS if size > ROUGH_SLICES else ROUGH_SIGMAS), 0, size // 128 + 1))
    with np.errstate(all="ignore"):
        return np.r_[law.support(), law.ppf(tails), law.isf(tails[:-1])]


def _subdivide(left: Floats, right: Floats, parts: int) -> Floats:
    points = left[:, None] + (right - left)[:, None] * np.linspace(0, 1, parts + 1)
    points[:, -1] = right
    return points.ravel()


def _measure(laws: tuple[Law, ...], priors: Floats, edges: Floats) -> tuple[Floats, Floats, Floats]:
    """Midpoints, masses and logits between consecutive edges."""
    left, right = edges[:-1], edges[1:]
    x = np.where(np.isinf(left), right, np.where(np.isinf(right), left, left / 2 + right / 2))
    masses = np.empty((len(x), len(laws)))
    with np.errstate(all="ignore"):
        for k, law in enumerate(laws):
            below = law.cdf(edges)
            far = below > 0.99  # 1 - cdf has no digits left in the upper tail
            above = np.zeros(len(edges))
            above[far] = law.sf(edges[far]) if far.any() else 0
            masses[:, k] = priors[k] * np.maximum(np.where(far[:-1], -np.diff(above), np.diff(below)), 0)
    logits = log_joint(laws, priors, x)
    # Where no law has a finite density (a gap, a pole), the slice's own masses or else the priors stand in.
    unknown = ~np.isfinite(logits.max(axis=1))
    logits[unknown] = np.log(masses[unknown] + TINY * priors)
    return x, masses, logits


def _atoms(law: Any) -> Floats:
    if hasattr(getattr(law, "dist", None), "xk"):
        return law.dist.xk + (law.support()[0] - law.dist.xk[0])
    start, end = law.support()
    middle, spread = law.median(), 16.0
    while law.cdf(middle - spread) + law.sf(middle + spread) > 1e-17:
        spread *= 2
        if spread > MOST_ATOMS:
            raise ValueError(
                f"a discrete law may spread over at most {MOST_ATOMS:,} values; {name_of(law)} does not fit"
            )
    return np.arange(max(start, middle - spread), min(end, middle + spread) + 0.5, dtype=np.float64).round(10)
