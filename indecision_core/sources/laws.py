"""A class's law: a frozen scipy distribution, or one of scipy's newer kind, which may itself be a mixture."""

from collections.abc import Hashable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats
from ..tolerances import NEGLIGIBLE


class Law(Hashable, Protocol):
    """What is used of a law, under the names that frozen distributions have."""

    def cdf(self, x: ArrayLike, /) -> Floats: ...
    def sf(self, x: ArrayLike, /) -> Floats: ...
    def ppf(self, share: ArrayLike, /) -> Floats: ...
    def isf(self, share: ArrayLike, /) -> Floats: ...
    def logpdf(self, x: Floats, /) -> Floats: ...
    def median(self) -> float: ...
    def support(self) -> tuple[float, float]: ...
    def rvs(self, size: int, random_state: np.random.Generator) -> Floats: ...


class Newer:
    """`stats.Normal`, `stats.Mixture` and their kin, under the names that frozen distributions use."""

    def __init__(self, law: Any) -> None:
        self.law, self.name = law, type(law).__name__
        self.discrete = any(kind.__name__ == "DiscreteDistribution" for kind in type(law).__mro__)
        self.cdf, self.sf, self.ppf, self.isf = law.cdf, law.ccdf, law.icdf, law.iccdf
        self.support, self.median, self.logpdf = law.support, law.median, law.logpmf if self.discrete else law.logpdf

    def rvs(self, size: int, random_state: np.random.Generator) -> Floats:
        return self.law.sample(size, rng=random_state)


def is_discrete(law: Law) -> bool:
    return law.discrete if isinstance(law, Newer) else hasattr(law, "pmf")


def name_of(law: Any) -> str:
    return law.name if isinstance(law, Newer) else law.dist.name


def components(laws: Sequence[Law]) -> list[Law]:
    """The laws, with each that is a mixture taken apart, so that a narrow part of one is not overlooked."""
    inner = [getattr(law.law, "components", None) if isinstance(law, Newer) else None for law in laws]
    return [part for law, parts in zip(laws, inner, strict=True) for part in (map(Newer, parts) if parts else [law])]


def log_joint(laws: Sequence[Law], priors: Floats, x: Floats) -> Floats:
    """log(prior × density), shape (n, K)."""
    with np.errstate(all="ignore"):
        logs = [_log_mass(law, x) if hasattr(law, "pmf") else law.logpdf(x) for law in laws]
        return np.stack(logs, -1) + np.log(priors)


def _log_mass(law: Any, x: Floats) -> Floats:
    """With a fractional loc, x - loc misses its whole number by a rounding error, and scipy then gives no mass."""
    shapes, named = law.args[: law.dist.numargs], dict(law.kwds)
    k = x - named.pop("loc", sum(law.args[len(shapes) :]))
    return law.dist.logpmf(np.where(np.abs(k - np.round(k)) < NEGLIGIBLE, np.round(k), k), *shapes, **named)


def checked_laws(given: Sequence[object]) -> tuple[Law, ...]:
    if len(given) < 2:
        raise ValueError(f"a mixture needs at least 2 laws, got {len(given)}")
    laws = tuple(_checked_law(f"laws[{k}]", law) for k, law in enumerate(given))
    if len({is_discrete(law) for law in laws}) > 1:
        raise ValueError("laws must be all continuous or all discrete")
    return laws


def _checked_law(name: str, given: Any) -> Law:
    if hasattr(given, "iccdf") and not isinstance(given, type):
        law, parameters = Newer(given), ""
    elif hasattr(given, "dist"):
        law, parameters = given, f"{given.args} {given.kwds or ''}"
    else:
        raise ValueError(
            f"{name} must be a frozen scipy law, stats.norm(0, 1), or a newer one, stats.Normal(); got {given!r}"
        )
    with np.errstate(all="ignore"):
        if np.shape(law.support()) != (2,) or np.isnan(law.support()).any():
            raise ValueError(f"{name} has invalid parameters: {name_of(law)}{parameters}")
    return law
