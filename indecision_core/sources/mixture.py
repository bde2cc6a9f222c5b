"""Known class laws: a source that supplies masses exactly."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Ints, as_floats, check_range
from ..outcome import Outcome
from ..rules.rule import Rule
from ..tolerances import LEAST_SHARE, NEGLIGIBLE, TINY
from .laws import checked_laws, log_joint, name_of
from .slices import ROUGH_SLICES, START_SLICES, Slices, borders, normalise
from .source import Source

MOST_ROUNDS, PARTS, MOST_SPLITS = 40, 128, 32


@dataclass(frozen=True)
class Region:
    """A stretch of x that a rule treats alike. `chances` has one entry a class, and "undecided" last."""

    start: float
    end: float
    chances: tuple[float, ...]

    @property
    def abstain_share(self) -> float:
        return self.chances[-1]


class Mixture(Source):
    """Classes whose laws are known, so that every rate is exact.

    Parameters
    ----------
    laws : list of scipy distributions
        Frozen, or of the newer kind such as `stats.Normal` and `stats.Mixture`.
        One a class, all continuous or all discrete.
    priors : array, optional
        The share of each class; equal by default.
    rough : bool
        Rates to about three decimals, several times sooner, for while a law is being dragged.

    Examples
    --------
    >>> from scipy import stats
    >>> Mixture([stats.norm(0, 1), stats.norm(2, 1)]).posterior([1.0]).tolist()
    [[0.5, 0.5]]
    """

    def __init__(self, laws: Sequence[object], priors: ArrayLike | None = None, *, rough: bool = False) -> None:
        self.laws = checked_laws(laws)
        self.n_classes = len(self.laws)
        self.priors = check_shares("priors", np.full(len(laws), 1 / len(laws)) if priors is None else priors, len(laws))
        self.slices = Slices.cover(self.laws, self.priors, ROUGH_SLICES if rough else START_SLICES)
        if not abs(self.slices.sizes.sum() - 1) < 1e-8:
            raise ValueError(f"scipy's probabilities for these laws add up to {self.slices.sizes.sum():.9g}, not 1")
        self._exact = not rough
        self._settled: tuple[Rule | None, Slices] = (None, self.slices)  # the last rule refined for, and its slices

    def __repr__(self) -> str:
        return f"Mixture({', '.join(map(name_of, self.laws))}; priors {self.priors.tolist()})"

    @property
    def discrete(self) -> bool:
        return self.slices.discrete

    @property
    def class_totals(self) -> Floats:
        return self.priors

    def coarse(self) -> Mixture:
        """The same mixture without refinement: rates to about four decimals in microseconds, for previews."""
        rough = copy(self)
        rough._exact, rough._settled = False, (None, self.slices)
        return rough

    def scored_by(self, model: Callable[[Floats], Floats]) -> Mixture:
        """The same population, with a model's (n, K) estimates in place of the true posteriors; coarse."""
        seen = self.coarse()
        with np.errstate(divide="ignore"):
            seen.slices = replace(self.slices, logits=np.log(model(self.slices.x)))
        return seen

    def density(self, x: ArrayLike) -> Floats:
        """Prior × density (or mass) of each class, shape (n, K)."""
        return np.exp(log_joint(self.laws, self.priors, as_floats("x", x)))

    def posterior(self, x: ArrayLike) -> Floats:
        """P(Y = k given x), shape (n, K): the scores that this mixture's rules take."""
        return normalise(log_joint(self.laws, self.priors, as_floats("x", x)))

    def draw(self, n: int, seed: int | np.random.Generator | None = None) -> tuple[Floats, Ints]:
        """n independent cases: their x and their classes."""
        generator = np.random.default_rng(seed)
        labels, x = generator.choice(self.n_classes, n, p=self.priors), np.empty(n)
        for k, law in enumerate(self.laws):
            x[labels == k] = law.rvs(int(np.count_nonzero(labels == k)), random_state=generator)
        return x, labels

    def solve[Solved: tuple[Rule, *tuple[object, ...]]](self, solver: Callable[[Slices], Solved]) -> Solved:
        """Run a solver that returns (rule, ...), splitting the slices at the rule's borders until they vanish."""
        return self._refine(solver)[1]

    def _refine[Solved: tuple[Rule, *tuple[object, ...]]](
        self, solver: Callable[[Slices], Solved]
    ) -> tuple[Slices, Solved]:
        slices, answer = self.slices, solver(self.slices)
        for _ in range(MOST_ROUNDS if self._exact and not self.discrete else 0):
            differs = borders(slices.decisions(answer[0]))
            chosen = slices.unsettled(np.r_[False, differs] | np.r_[differs, False])
            if not chosen.any():
                break
            # Rounding noise can make borders without end; the heaviest matter first.
            chosen &= slices.sizes >= np.sort(slices.sizes[chosen])[-MOST_SPLITS:][0]
            slices = slices.split(chosen, PARTS)
            answer = solver(slices)
        self._settled = answer[0], slices
        return slices, answer

    def cases(self, *, fine: bool = False) -> Slices:
        return self.slices.finer(16) if fine and self._exact else self.slices

    def slices_for(self, rule: Rule) -> Slices:
        """Slices that are negligibly narrow at the rule's borders."""
        last, slices = self._settled
        return slices if last == rule else self._refine(lambda _: (rule,))[0]

    def _fitting(self, rule: Rule) -> Slices:
        if rule.n_classes != self.n_classes or rule.takes_measurements:
            raise ValueError(f"this mixture needs a rule for the probabilities of {self.n_classes} classes")
        return self.slices_for(rule)

    def tally(self, rule: Rule, amounts: Floats | None = None) -> Outcome:
        """The exact probability of each truth and decision under `rule`."""
        return self._fitting(rule).tally(rule)

    def regions(self, rule: Rule) -> list[Region]:
        """The rule along x, left to right. For discrete laws, regions end halfway between values."""
        slices = self._fitting(rule)
        decisions = slices.decisions(rule)
        starts = [0, *(np.flatnonzero(borders(decisions)) + 1).tolist()]
        found: list[tuple[int, tuple[float, ...]]] = []
        for start, mass in zip(starts, np.add.reduceat(slices.sizes, starts).tolist(), strict=True):
            chances = [0.0] * (self.n_classes + 1)
            for decided, chance in decisions:
                chances[decided[start]] += chance
            # Slivers left by rounding, and gaps where no case falls, join their neighbours.
            sliver = 0 if self.discrete else 1e-7 if max(chances) < 1 - LEAST_SHARE else 1e-13
            if mass > sliver and not (found and found[-1][1] == tuple(chances)):
                found.append((start if found else 0, tuple(chances)))
        edges = slices.edges[[*(start for start, _ in found), -1]].tolist()
        return [Region(edges[i], edges[i + 1], chances) for i, (_, chances) in enumerate(found)]

    @property
    def floor(self) -> float:
        """R*, the limit of the risk as γ approaches 1: the least chance of error at any x."""
        return self.slices.least_error


def check_shares(name: str, given: ArrayLike, n_classes: int) -> Floats:
    shares = as_floats(name, given)
    if shares.shape != (n_classes,):
        raise ValueError(f"{name} must have one entry for each of the {n_classes} classes, got shape {shares.shape}")
    check_range(name, shares, TINY, 1, "above 0 and at most 1")
    if abs(shares.sum() - 1) > NEGLIGIBLE:
        raise ValueError(f"{name} must sum to 1, but they sum to {shares.sum():.10g}")
    return shares / shares.sum()
