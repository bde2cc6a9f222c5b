"""Learning from data (the paper's section 3): fit a posterior on a sample, and score it against the known mixture."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

import indecision_core as ic
from indecision_core.sources.laws import log_joint

from .families import MixtureSpec

LEARNERS = {"right": "well specified", "wrong": "misspecified"}
SIZES = (50, 200, 800, 3200)
AVERAGED = 20, 80  # the fewest and most draws: one draw's excess is mostly noise, and each takes time
Model = Callable[[np.ndarray], np.ndarray]


def fit(spec: MixtureSpec, learner: str, x: np.ndarray, labels: np.ndarray) -> Model:
    """Both estimate the true family's parameters; the "wrong" one takes the class shares as given, wrongly."""
    size = len(spec.priors)
    laws = []
    for k, family in enumerate(spec.families):
        own = x[labels == k]
        centre, spread = family.fit(own if len(own) > 1 else x, spec.shape)  # a class hardly seen looks like the rest
        laws.append(family.law(np.clip(centre, family.centre.least, family.centre.most), max(spread, 1e-3), spec.shape))
    priors = (np.bincount(labels, minlength=size) + 0.5) / (len(labels) + size / 2)
    if learner == "wrong":
        priors = np.multiply(spec.priors, np.where(np.arange(size) % 2, 4, 1))
    return lambda at: special.softmax(np.maximum(log_joint(laws, priors, at), -1e300).clip(max=1e300), axis=1)


@dataclass(frozen=True, eq=False)
class Study:
    """Excesses are means over the first draws, for each learner at each of SIZES.

    `plug_in` and `guaranteed` hold each draw's true (γ, risk), or NaN where no rule was returned.
    """

    excess_risk: dict[str, np.ndarray]
    excess_gamma: dict[str, np.ndarray]
    plug_in: np.ndarray
    guaranteed: np.ndarray
    first_model: Model


@dataclass(frozen=True)
class Design:
    spec: MixtureSpec
    delta: float
    confidence: float
    rows: int  # in the training sample, and again in the calibration sample
    learner: str
    draws: int
    seed: int

    @property
    def averaged(self) -> int:
        return int(np.clip(self.draws, *AVERAGED))

    def run(self, mixture: ic.Mixture, progress: Callable[[float], object] = lambda done: None) -> Study:
        """Raises Unreachable if even the oracle cannot reach δ."""
        oracle = ic.for_error(mixture.coarse(), self.delta)
        excess = np.empty((self.averaged, len(LEARNERS), len(SIZES), 2))
        rules, models = np.empty((self.draws, 2, 2)), []
        for draw in range(max(self.draws, self.averaged)):
            random = np.random.default_rng([self.seed, draw])
            x, labels = mixture.draw(max(SIZES[-1], self.rows), random)
            if draw < self.averaged:
                fits = ([fit(self.spec, learner, x[:n], labels[:n]) for n in SIZES] for learner in LEARNERS)
                excess[draw] = [[self._excess(mixture.scored_by(model), oracle) for model in own] for own in fits]
            if draw >= self.draws:
                continue
            models.append(fit(self.spec, self.learner, x[: self.rows], labels[: self.rows]))
            x, labels = mixture.draw(self.rows, random)
            sample, seen = ic.Sample(models[-1](x), labels), mixture.scored_by(models[-1])
            rules[draw] = [self._truth(sample, seen, confidence) for confidence in (None, self.confidence)]
            progress((draw + 1) / self.draws)
        risk, gamma = (dict(zip(LEARNERS, excess[..., which].mean(axis=0), strict=True)) for which in (0, 1))
        return Study(risk, gamma, rules[:, 0], rules[:, 1], models[0])

    def _excess(self, seen: ic.Mixture, oracle: ic.OperatingPoint) -> tuple[float, float]:
        """Theorem 3's risk at the oracle's γ, and Theorem 4's γ at δ; thresholds are set on the population."""
        try:
            gamma = ic.for_error(seen, self.delta).gamma
        except ic.Unreachable:
            gamma = 1.0
        return (ic.for_abstention(seen, min(oracle.gamma, 1 - 1e-12)).risk or 0) - (
            oracle.risk or 0
        ), gamma - oracle.gamma

    def _truth(self, sample: ic.Sample, seen: ic.Mixture, confidence: float | None) -> tuple[float, float]:
        try:
            outcome = seen.tally(ic.for_error(sample, self.delta, confidence=confidence).rule)
        except ic.Unreachable:
            return np.nan, np.nan
        return outcome.gamma, outcome.risk or 0.0
