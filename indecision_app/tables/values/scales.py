"""The scales that scores come on, and the values that each allows."""

import numpy as np
from numpy.typing import ArrayLike

import indecision_core as ic
from indecision_core.scores import sum_tolerance

NOUNS = {
    "probability": ("a probability", "probabilities"),
    "percent": ("a percentage", "percentages"),
    "logit": ("a logit", "logits"),
    "log": ("a log-probability", "log-probabilities"),
    "measurement": ("a measurement", "measurements"),
}
CONVERTIBLE = ("probability", "percent", "logit", "log")  # each stands for a probability
RANGES = {"probability": (0, 1), "percent": (0, 100), "log": (-np.inf, 0)}
TOP = {"probability": 1, "percent": 100}
SLACK = 0.002  # smoothing or half-precision arithmetic may put a probability this far outside [0, 1]
MOSTLY = 0.75  # the share of rows that must fit a scale for it to be theirs


def value_range(scale: str) -> tuple[float, float]:
    return RANGES.get(scale, (-np.inf, np.inf))


def outside(x: np.ndarray, scale: str) -> np.ndarray:
    """Tell which values are further outside the scale's range than rounding explains."""
    (low, high), slack = value_range(scale), SLACK * TOP.get(scale, 1)
    return (x < low - slack) | (x > high + slack)


def outside_in_words(scale: str) -> str:
    return f"outside 0 to {TOP[scale]}" if scale in TOP else "above 0"


def converted(values: ArrayLike, scale: str, to: str = "probability") -> np.ndarray:
    """Convert values from one scale to another, each by itself, after bringing them within their range."""
    scores = ic.Scores(np.clip(np.ravel(values), *value_range(scale)), scale)
    with np.errstate(divide="ignore"):
        if to == "logit":
            x = scores.log_odds
        elif to == "log":
            x = np.log(scores.probabilities)
        else:
            x = scores.probabilities
    return x.reshape(np.shape(values)) * TOP.get(to, 1)


def row_sums(rows: np.ndarray, scale: str) -> np.ndarray:
    """Return what each row of class columns adds up to, as probabilities."""
    return np.einsum("ij->i", np.exp(rows) if scale == "log" else rows) / TOP.get(scale, 1)


def off_one(sums: np.ndarray, n_classes: int) -> np.ndarray:
    """Tell which sums are further from 1 than rounding explains."""
    return np.abs(sums - 1) > sum_tolerance(n_classes)


def share_adding_up(rows: np.ndarray, scale: str) -> float:
    """Return the share of complete rows that are a distribution over the classes on this scale."""
    rows = rows[~np.isnan(rows).any(axis=1)]
    off = off_one(row_sums(rows.clip(*value_range(scale)), scale), rows.shape[1]) | outside(rows, scale).any(axis=1)
    return np.count_nonzero(~off) / max(1, len(rows))
