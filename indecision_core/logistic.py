"""Logistic regression by Newton's method, for the few small fits that the product needs."""

import numpy as np
from scipy import special

from .checks import Floats


def fit_softmax(features: Floats, counts: Floats, ridge: float = 1e-3) -> Floats:
    """Weights (d, K) such that softmax(features @ weights) fits `counts` (n, K); class 0 has weights 0.

    The small ridge keeps the fit finite when the classes are separable.
    """
    (_, d), others = features.shape, counts.shape[1] - 1
    cases, weights = counts.sum(axis=1, keepdims=True), np.zeros((d, others + 1))

    def loss(trial: Floats) -> float:
        return float(ridge / 2 * (trial**2).sum() - (counts * special.log_softmax(features @ trial, axis=1)).sum())

    current = loss(weights)
    for _ in range(60):
        fitted = special.softmax(features @ weights, axis=1)[:, 1:]
        gradient = features.T @ (cases * fitted - counts[:, 1:]) + ridge * weights[:, 1:]
        spread = (cases * fitted)[:, :, None] * (np.eye(others) - fitted[:, None, :])
        hessian = np.tensordot(features[:, :, None] * features[:, None, :], spread, (0, 0)).transpose(0, 2, 1, 3)
        step = np.linalg.lstsq(hessian.reshape(d * others, -1) + ridge * np.eye(d * others), gradient.ravel())[0]
        if step @ gradient.ravel() < 1e-11 * max(current, 1):
            break
        step = np.c_[np.zeros(d), step.reshape(d, others)]
        while (lower := loss(weights - step)) > current:
            step /= 2
        weights, current = weights - step, lower
    return weights
