"""Checks of arguments, and the exception for a target that cannot be met."""

from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .tolerances import NEGLIGIBLE

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Cause = Literal["floor", "too_few_rows", "weak_scores", "unscored", "uneven_labels", "cap"]


class Unreachable(Exception):
    """No rule meets the target.

    Attributes
    ----------
    reason : str
    cause : str
        "floor" (the classes overlap too much), "too_few_rows", "weak_scores", "unscored" (too many cases have no
        score, or no group), "uneven_labels" (the labelled rows are no fair sample) or "cap" (too many would go to
        review).
    best : float or None
        The lowest target that can be had.
    rows_needed : int or None
        How many rows would do, at least four times in five.
    """

    def __init__(
        self, reason: str, *, cause: Cause = "floor", best: float | None = None, rows_needed: int | None = None
    ) -> None:
        super().__init__(reason)
        self.reason, self.cause, self.best, self.rows_needed = reason, cause, best, rows_needed


def check_rate(name: str, value: object, *, zero: bool = False, one: bool = False) -> float:
    """`value` as a float in (0, 1); `zero` and `one` admit the ends."""
    if isinstance(value, Real) and not isinstance(value, bool):
        rate = float(value)
        if 0 < rate < 1 or (zero and rate == 0) or (one and rate == 1):
            return rate
    allowed = f"{'at least' if zero else 'above'} 0 and {'at most' if one else 'below'} 1"
    raise ValueError(f"{name} must be {allowed} (5% is 0.05), got {value!r}")


def check_option(name: str, value: object, options: tuple[str | None, ...]) -> None:
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")


def as_floats(name: str, values: ArrayLike) -> Floats:
    """With NaN for whatever is masked."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            return np.ma.filled(values.astype(np.float64), np.nan)
        return np.asarray(values, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{name} must be numbers, in rows of equal length") from None


def check_range(name: str, values: NDArray[Any], low: float, high: float, allowed: str) -> None:
    """Refuse NaN, infinity and anything outside [low, high], naming the first offender."""
    least, most = (values.min(), values.max()) if values.size else (0, 0)
    if values.size and not (low <= least and most <= high and np.isfinite([least, most]).all()):
        at = np.argwhere(~(np.isfinite(values) & (values >= low) & (values <= high)))[0]
        found = "NaN" if np.isnan(values[tuple(at)]) else values[tuple(at)]
        raise ValueError(f"{name} must be {allowed}, but {name}{at.tolist()} is {found}")


def rate_text(rate: float, *, up: bool = False) -> str:
    """A rate for a message. Rounded `up`, a lowest target can be typed back in and met.

    >>> rate_text(0.119202), rate_text(0.119202, up=True)
    ('11.92%', '11.93%')
    """
    if up and rate > 0:
        unit = 10.0 ** (np.floor(np.log10(rate)) - 3)
        rate = np.ceil(rate / unit - NEGLIGIBLE) * unit
    return f"{100 * rate:.4g}%"
