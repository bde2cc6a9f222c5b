"""The post's two-dimensional example, where a miss costs exp(k·x₁) and so the boundary turns."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special, stats

import indecision_core as ic

PRIORS = np.array([0.4, 0.6])
LAWS = (
    stats.multivariate_normal([-0.3, -0.9], [[1.2, 0.3], [0.3, 0.8]]),
    stats.multivariate_normal([0.3, 0.9], [[1.2, 0.3], [0.3, 0.8]]),
)
REACH = 4
STEPS = np.linspace(-REACH, REACH, 65)


@cache
def grid() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """x₁, the density and the posterior of class 1 on the grid."""
    points = np.stack(np.meshgrid(STEPS, STEPS), axis=-1)
    joint = np.stack([law.pdf(points) for law in LAWS], axis=-1) * PRIORS
    return points[..., 0], joint.sum(axis=-1), joint[..., 1] / joint.sum(axis=-1)


def drawn(n: int) -> list[np.ndarray]:
    """About n points, class by class."""
    random = np.random.default_rng(0)
    return [law.rvs(int(n * prior), random) for law, prior in zip(LAWS, PRIORS, strict=True)]


@dataclass(frozen=True, eq=False)
class Boundary:
    """On the grid: flagging is cheaper where `surface` exceeds `level`, and review where `review` exceeds 0."""

    surface: np.ndarray
    level: float
    review: np.ndarray  # the log of deciding's cost over reviewing's
    gamma: float

    @classmethod
    def of(cls, steepness: float, alarm: float, price: float) -> Boundary:
        x1, density, posterior = grid()
        amounts = np.exp(steepness * x1)
        rule = ic.CostRule(((0, alarm), (1, 0)), (price, price), by_case=True)
        saving = rule.weigh(ic.Scores(posterior.ravel()), amounts.ravel())[1].reshape(x1.shape)
        review, gamma = np.log(np.maximum(1 + saving / price, 1e-9)), density[saving > 0].sum() / density.sum()
        # p·amount > (1 − p)·c, so each c's boundary is a level line of one surface.
        return cls(special.logit(posterior) + np.log(amounts), float(np.log(alarm)), review, float(gamma))
