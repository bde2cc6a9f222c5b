"""The phase transition for two Gaussians at ±Δ, Δ = c·√(2 log(1/δ)) (the paper's sections 6 and 7).

The rule abstains on |x| < t. γ = 1 - δ^m left of c = ½ and δ^m right of it. Everything is carried in logarithms,
since γ or 1 - γ can be 1e-100.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .checks import Floats, as_floats, check_range

LOG_ROOT_2PI = 0.5 * np.log(2 * np.pi)
CHUNK = 2**14  # cells at a time, to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class PhasePoint:
    """Numbers, or arrays of one shape."""

    separation: Any
    t: Any
    m: Any
    log_gamma: Any
    log_decided: Any
    risk_over_delta: Any

    @property
    def gamma(self) -> Any:
        return np.exp(self.log_gamma)

    @property
    def decided(self) -> Any:
        return np.exp(self.log_decided)


def phase_diagram(c: ArrayLike, m: ArrayLike, delta: ArrayLike) -> Floats:
    """R(γ)/δ, broadcasting; NaN at c = ½ and where nothing is decided.

    Parameters
    ----------
    c, m, delta : array
        As for `phase_cell`.

    Returns
    -------
    array

    Examples
    --------
    >>> round(float(phase_diagram(0.75, 0.4, 1e-15)), 6)
    6.120112
    """
    return phase_cell(c, m, delta).risk_over_delta


def phase_boundary(c: ArrayLike, delta: ArrayLike) -> Floats:
    """The m at which R(γ) = δ exactly; NaN at c = ½ and where no abstention is needed.

    Parameters
    ----------
    c, delta : array
        As for `phase_cell`.

    Returns
    -------
    array

    Examples
    --------
    >>> round(float(phase_boundary(0.3, 1e-7)), 4)
    0.3738
    """
    return phase_need(c, delta).m


@np.errstate(all="ignore")
def phase_cell(c: ArrayLike, m: ArrayLike, delta: ArrayLike) -> PhasePoint:
    """Δ, t, γ and R/δ for each cell of the diagram.

    Parameters
    ----------
    c : array
        The separation: 1 needs no abstention, and ½ is the transition.
    m : array
        The exponent that sets γ.
    delta : array
        The target. All three broadcast.

    Returns
    -------
    PhasePoint

    Examples
    --------
    >>> round(1 / float(phase_cell(0.75, 0.3, 1e-15).gamma))
    31623
    """
    c, log_delta, separation = _parameters(c, delta)
    m = as_floats("m", m)
    check_range("m", np.atleast_1d(m), 0, np.inf, "finite and at least 0")
    power = m * log_delta
    rest = _log_complement(power)
    log_gamma, log_decided = (
        np.where(c < 0.5, a, np.where(c > 0.5, b, np.nan)) for a, b in ((rest, power), (power, rest))
    )
    separation = np.broadcast_to(separation, log_gamma.shape)
    t = np.where(log_gamma == -np.inf, 0.0, np.nan)
    few, most = (
        np.isfinite(log_gamma) & (log_gamma <= log_decided),
        np.isfinite(log_decided) & (log_decided < log_gamma),
    )
    t[few] = _in_chunks(_solve_gamma, separation[few], log_gamma[few])
    t[most] = _in_chunks(_solve_decided, separation[most], log_decided[most])
    ratio = np.exp(special.log_ndtr(-separation - t) - log_decided - log_delta)
    return PhasePoint(separation[()], t[()], m[()], log_gamma[()], log_decided[()], ratio[()])


@np.errstate(all="ignore")
def phase_need(c: ArrayLike, delta: ArrayLike) -> PhasePoint:
    """The least abstention that reaches δ: t solves Q(t - Δ) / Q(t + Δ) = (1 - δ) / δ.

    Parameters
    ----------
    c, delta : array
        As for `phase_cell`.

    Returns
    -------
    PhasePoint
        Its γ is defined at c = ½ too.

    Examples
    --------
    >>> round(float(phase_need(0.3, 1e-7).m), 4)
    0.3738
    """
    c, log_delta, separation = _parameters(c, delta)
    log_odds = _log_complement(log_delta) - log_delta
    needed = special.log_ndtr(-separation) > log_delta

    def step(t: Floats, gap: Floats, goal: Floats) -> Floats:
        near, far = special.erfcx((t - gap) / np.sqrt(2)), special.erfcx((t + gap) / np.sqrt(2))
        slope = np.where(t > 1e4, 2 * gap, np.sqrt(2 / np.pi) * (1 / far - 1 / near))  # far out, the two terms cancel
        return (2 * gap * t + np.log(near / far) - goal) / slope

    t = np.zeros(separation.shape)
    gap, goal = separation[needed], np.broadcast_to(log_odds, t.shape)[needed]
    t[needed] = _newton(step, goal / (2 * gap), gap, goal)
    log_gamma = _log_gamma(t.ravel(), separation.ravel()).reshape(t.shape)
    log_decided = _log_decided(t, separation)
    small = log_gamma < log_decided  # the smaller of the two keeps its digits
    log_gamma, log_decided = (
        np.where(small, log_gamma, _log_complement(log_decided)),
        np.where(small, _log_complement(log_gamma), log_decided),
    )
    m = np.where(needed & (c != 0.5), np.where(c < 0.5, log_decided, log_gamma) / log_delta, np.nan)
    ratio = np.exp(special.log_ndtr(-separation - t) - log_decided - log_delta)
    return PhasePoint(separation[()], t[()], m[()], log_gamma[()], log_decided[()], ratio[()])


@np.errstate(all="ignore")
def phase_asymptotes(c: ArrayLike, delta: ArrayLike) -> tuple[Floats, Floats]:
    """The paper's m* (4) and m₍*₎ (7), with ε taken from δ. They are limits as δ → 0, not bounds.

    Parameters
    ----------
    c, delta : array
        As for `phase_cell`.

    Returns
    -------
    m_star, m_substar : array

    Examples
    --------
    >>> [round(float(m), 4) for m in phase_asymptotes(0.75, 1e-15)]
    [0.25, 0.3456]
    """
    c, log_delta, _ = _parameters(c, delta)

    def curve(epsilon: Floats) -> Floats:
        return np.where(c < 0.5, c - (1 - epsilon) / (4 * c), np.where(c > 0.5, 2 * c - 1 + epsilon, np.nan))[()] ** 2

    return curve(0 * log_delta), curve(np.log(-4 * np.pi * log_delta) / (-2 * log_delta))


def _parameters(c: ArrayLike, delta: ArrayLike) -> tuple[Floats, Floats, Floats]:
    c, delta = as_floats("c", c), as_floats("delta", delta)
    check_range("c", np.atleast_1d(c), 0, np.inf, "finite and at least 0")
    check_range("delta", np.atleast_1d(delta), 1e-300, 1 - 1e-16, "from 1e-300 to below 1")
    return c, np.log(delta), np.asarray(c * np.sqrt(-2 * np.log(delta)))


def _log_complement(log_p: Floats) -> Floats:
    return np.where(log_p > -np.log(2), np.log(-np.expm1(log_p)), np.log1p(-np.exp(log_p)))


def _log_slope(t: Floats, gap: Floats) -> Floats:
    """log dγ/dt = log(φ(t - Δ) + φ(t + Δ))."""
    return np.log1p(np.exp(-2 * t * gap)) - (t - gap) ** 2 / 2 - LOG_ROOT_2PI


def _log_decided(t: Floats, gap: Floats) -> Floats:
    near = special.log_ndtr(gap - t)
    return near + np.log1p(np.exp(special.log_ndtr(-gap - t) - near))


def _log_gamma(t: Floats, gap: Floats) -> Floats:
    """A narrow band's two tails cancel, so there γ = 2φ(Δ) Σ He₂ₖ(Δ) t²ᵏ⁺¹ / (2k + 1)! is used instead."""
    logs, narrow = np.empty(t.shape), t * np.maximum(gap, 1) < 0.1
    near = special.log_ndtr((t - gap)[~narrow])
    logs[~narrow] = near + np.log1p(-np.exp(special.log_ndtr((-t - gap)[~narrow]) - near))
    t, gap = t[narrow], gap[narrow]
    series, before, term = np.ones(t.shape), np.zeros(t.shape), np.ones(t.shape)  # term = Heₙ(Δ) tⁿ / n!
    for n in range(1, 11):
        before, term = term, (gap * t * term - t * t * before) / n
        series = series + term / (n + 1) if n % 2 == 0 else series
    logs[narrow] = np.log(2 * t * series) - gap**2 / 2 - LOG_ROOT_2PI
    return logs


def _solve_gamma(gap: Floats, goal: Floats) -> Floats:
    def step(t: Floats, gap: Floats, goal: Floats) -> Floats:
        value = _log_gamma(t, gap)
        return (value - goal) * np.exp(value - _log_slope(t, gap))

    # Both guesses lie below the root, and log γ is concave in t, so Newton's method cannot overshoot.
    safe_gap = np.maximum(gap, 1e-100)
    narrow = np.arcsinh(np.exp(np.minimum(goal + gap**2 / 2 + LOG_ROOT_2PI, 700)) * safe_gap / 2) / safe_gap
    return _newton(step, np.maximum(narrow, gap + special.ndtri_exp(goal)), gap, goal)


def _solve_decided(gap: Floats, goal: Floats) -> Floats:
    def step(t: Floats, gap: Floats, goal: Floats) -> Floats:
        value = _log_decided(t, gap)
        return (goal - value) * np.exp(value - _log_slope(t, gap))

    return _newton(step, gap - special.ndtri_exp(goal), gap, goal)


def _newton(step: Callable[[Floats, Floats, Floats], Floats], t: Floats, gap: Floats, goal: Floats) -> Floats:
    active = np.flatnonzero(np.isfinite(t) & (t > 0))
    for _ in range(100):
        if not active.size:
            break
        change = step(t[active], gap[active], goal[active])
        t[active] -= change
        active = active[np.abs(change) > 1e-8 * t[active]]  # the error left is about the square of the last step
    return t


def _in_chunks(solve: Callable[[Floats, Floats], Floats], gap: Floats, goal: Floats) -> Floats:
    return np.concatenate([solve(gap[i : i + CHUNK], goal[i : i + CHUNK]) for i in range(0, len(gap) + 1, CHUNK)])
