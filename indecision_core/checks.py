"""The types of arrays, checks of arguments, and rates as a message shows them."""

from math import ceil, floor, log10
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .tolerances import NEGLIGIBLE

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]
Numbers = Floats | Ints | float  # one number, or an array of them
Index = Ints | Mask | slice  # picks some rows of an array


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


def check_range(name: str, values: Floats | Ints, low: float, high: float, allowed: str) -> None:
    """Refuse NaN, infinity and anything outside [low, high], naming the first offender."""
    least, most = (values.min(), values.max()) if values.size else (0, 0)
    if values.size and not (low <= least and most <= high and np.isfinite([least, most]).all()):
        at = np.argwhere(~(np.isfinite(values) & (values >= low) & (values <= high)))[0]
        found = "NaN" if np.isnan(values[tuple(at)]) else values[tuple(at)]
        raise ValueError(f"{name} must be {allowed}, but {name}{at.tolist()} is {found}")


def check_length(name: str, values: NDArray[np.generic], rows: int) -> None:
    if values.shape != (rows,):
        raise ValueError(f"lengths differ: {rows} scores, but {name} has shape {values.shape}")


def rounded_up(rate: float) -> float:
    """Round a rate up to four significant digits, so that a lowest target can be typed back in and met."""
    if not rate > 0:
        return rate
    magnitude = floor(log10(rate))
    unit = 10.0 ** (magnitude - 3)
    percent = 100 * (ceil(rate / unit - NEGLIGIBLE) * unit)
    return round(percent, 1 - magnitude) / 100


def rate_text(rate: float, *, up: bool = False) -> str:
    """Write a rate as a percentage with four significant digits.

    >>> rate_text(0.119202), rate_text(0.119202, up=True)
    ('11.92%', '11.93%')
    """
    return f"{100 * (rounded_up(rate) if up else rate):.4g}%"
