"""The mixtures that the app offers. A new family is one more entry in FAMILIES."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from scipy import stats
from scipy.stats.distributions import rv_frozen

import indecision_core as ic

MOST_CLASSES = 5


@dataclass(frozen=True)
class Parameter:
    label: str
    least: float
    most: float
    step: float

    def check(self, value: float) -> None:
        if not self.least <= value <= self.most or (self.step == 1 and value % 1):
            kind = "a whole number " if self.step == 1 else ""
            raise ValueError(f"{self.label} must be {kind}from {self.least:g} to {self.most:g}, got {value:g}")


@dataclass(frozen=True)
class Family:
    """`law(centre, spread, shape)` makes a class's law, and `fit(x, shape)` estimates its (centre, spread)."""

    title: str
    law: Callable[[float, float, float], rv_frozen]
    fit: Callable[[np.ndarray, float], tuple[float, float]]
    centre: Parameter
    first_centres: tuple[float, ...]
    spread: Parameter | None = None
    shape: Parameter | None = None
    first_shape: float = 0
    discrete: bool = False
    share: ClassVar = Parameter("Share", 0.01, 0.99, 0.05)  # within reach of a drag


def _fit_student(x: np.ndarray, df: float) -> tuple[float, float]:
    centre, spread = np.median(x), x.std() + 1e-6
    for _ in range(25):  # the EM steps for known degrees of freedom
        weights = (df + 1) / (df + ((x - centre) / spread) ** 2)
        centre = weights @ x / weights.sum()
        spread = np.sqrt(weights @ (x - centre) ** 2 / weights.sum()) + 1e-9
    return centre, spread


_CENTRE, _SPREAD = Parameter("Centre", -1000, 1000, 0.25), Parameter("Spread", 0.01, 1000, 0.25)
_DF, _SPACED = Parameter("Degrees of freedom", 1, 100, 0.5), (0.0, 2.0, 4.0, 6.0, 8.0)
FAMILIES = {
    "gaussian": Family(
        "Gaussian", lambda at, by, _: stats.norm(at, by), lambda x, _: (x.mean(), x.std()), _CENTRE, _SPACED, _SPREAD
    ),
    "laplace": Family(
        "Laplace",
        lambda at, by, _: stats.laplace(at, by),
        lambda x, _: (np.median(x), np.abs(x - np.median(x)).mean()),
        _CENTRE,
        _SPACED,
        _SPREAD,
    ),
    "student": Family(
        "Student-t", lambda at, by, df: stats.t(df, at, by), _fit_student, _CENTRE, _SPACED, _SPREAD, _DF, 3
    ),
    "chi2": Family(
        "Chi-square",
        lambda at, _, df: stats.ncx2(df, at) if at else stats.chi2(df),
        lambda x, df: (x.mean() - df, 1),
        Parameter("Non-centrality", 0, 200, 0.5),
        (0.0, 6.0, 16.0, 30.0, 48.0),
        shape=_DF,
        first_shape=3,
    ),
    "poisson": Family(
        "Poisson",
        lambda at, *_: stats.poisson(at),
        lambda x, _: (x.mean(), 1),
        Parameter("Rate", 0.01, 200, 0.5),
        (2.0, 6.0, 12.0, 20.0, 30.0),
        discrete=True,
    ),
    "binomial": Family(
        "Binomial",
        lambda at, _, trials: stats.binom(int(trials), at),
        lambda x, trials: (x.mean() / trials, 1),
        Parameter("Chance", 0.001, 0.999, 0.05),
        (0.3, 0.7, 0.95, 0.05, 0.5),
        shape=Parameter("Trials", 1, 200, 1),
        first_shape=10,
        discrete=True,
    ),
}


@dataclass(frozen=True)
class MixtureSpec:
    """A mixture as plain values. `family` is one name, or one for each class with `_` between."""

    family: str = "gaussian"
    priors: tuple[float, ...] = (0.5, 0.5)
    centres: tuple[float, ...] = (0.0, 2.0)
    spreads: tuple[float, ...] = (1.0, 1.0)
    shape: float = 0

    def __post_init__(self) -> None:
        if not set(self.family.split("_")) <= FAMILIES.keys() or self.family.count("_") not in (
            0,
            len(self.priors) - 1,
        ):
            raise ValueError(f"the family must be one of {', '.join(FAMILIES)}")
        if not 2 <= len(self.priors) == len(self.centres) == len(self.spreads) <= MOST_CLASSES:
            raise ValueError(f"a mixture needs a prior, a centre and a spread for each of 2 to {MOST_CLASSES} classes")
        if not (min(self.priors) >= 1e-6 and abs(sum(self.priors) - 1) < 1e-9):
            shares = ", ".join(f"{100 * prior:g}%" for prior in self.priors)
            raise ValueError(f"the class shares (priors) must each be above 0 and sum to 100%, got {shares}")
        if len({family.discrete for family in self.families}) > 1:
            raise ValueError("the families must be all of counts (Poisson, binomial) or all of measurements")
        for family, centre, spread in zip(self.families, self.centres, self.spreads, strict=True):
            for parameter, value in ((family.centre, centre), (_SPREAD, spread), (family.shape, self.shape)):
                if parameter:
                    parameter.check(value)

    @property
    def names(self) -> list[str]:
        """Each class's family."""
        return (self.family.split("_") * MOST_CLASSES)[: len(self.priors)]

    @property
    def families(self) -> list[Family]:
        return [FAMILIES[name] for name in self.names]

    @property
    def mixed(self) -> bool:
        return "_" in self.family

    def with_family(self, k: int, name: str) -> MixtureSpec:
        """One class in another family, at about the same place."""
        names, new = self.names, FAMILIES[name]
        shape = self.shape if any(family.shape for family in self.families) else new.first_shape
        middle = self.laws()[k].median()
        centre = float(np.clip(round(new.fit(np.array([middle]), shape)[0], 3), new.centre.least, new.centre.most))
        names[k], centres = name, (*self.centres[:k], centre, *self.centres[k + 1 :])
        return replace(self, family="_".join(names), centres=centres, shape=shape)

    @classmethod
    def first(cls, family: str, n_classes: int) -> MixtureSpec:
        share, known = round(1 / n_classes, 3), FAMILIES[family]
        priors = (*[share] * (n_classes - 1), round(1 - share * (n_classes - 1), 3))
        return cls(family, priors, known.first_centres[:n_classes], (1.0,) * n_classes, known.first_shape)

    def recast(self, family: str, n_classes: int, earlier: MixtureSpec | None = None) -> MixtureSpec:
        """With another family or number of classes, keeping all that still has a meaning.

        `earlier` is the widest mixture that this family has had; it supplies what this one cannot.
        """
        if family == self.family and self.mixed:  # new classes take the first one's family
            plain = self.first(self.names[0], MOST_CLASSES)
            names = (self.names + plain.names[len(self.names) :])[:n_classes]
            centres, spreads = (
                (own + more[len(own) :])[:n_classes]
                for own, more in ((self.centres, plain.centres), (self.spreads, plain.spreads))
            )
            return MixtureSpec("_".join(names), self._shares(n_classes), centres, spreads, self.shape)
        spare = earlier or self.first(family, n_classes)
        alike = all(FAMILIES[family].centre is own.centre for own in self.families)
        base = self if alike else spare
        fresh = self.first(family, MOST_CLASSES)

        def filled(field: str) -> tuple[float, ...]:
            values = getattr(base, field)
            for source in (spare, fresh):
                values += getattr(source, field)[len(values) :]
            return values[:n_classes]

        shape = self.shape if family == self.family else spare.shape
        priors = (
            spare.priors
            if len(spare.priors) == n_classes != len(self.priors) and spare._shares(len(self.priors)) == self.priors
            else self._shares(n_classes)
        )
        return MixtureSpec(family, priors, filled("centres"), filled("spreads"), shape)

    def _shares(self, n_classes: int) -> tuple[float, ...]:
        """In the same proportions, with an even share for any new class."""
        if n_classes == len(self.priors):
            return self.priors
        weights = np.r_[self.priors, np.full(MOST_CLASSES, 1 / len(self.priors))][:n_classes]
        rest = [
            max(float(f"{share:.{4 if n_classes < len(self.priors) else 6}g}"), 1e-6)
            for share in weights[1:] / weights.sum()
        ]
        return (round(1 - sum(rest), 12), *rest)

    def changed(self, field: str, k: int, value: float) -> MixtureSpec:
        """One class's value replaced. The first class takes whatever share the others leave."""
        values = [*getattr(self, field)]
        values[k] = value
        if field == "priors":
            values[0] = round(1 - sum(values[1:]), 12)
        changes: dict[str, Any] = {field: tuple(values)}
        return replace(self, **changes)

    def dragged(self, field: str, k: int, value: float) -> MixtureSpec:
        """As `changed`, but a share takes from all the others alike."""
        if field not in ("priors", "centres", "spreads") or k not in range(len(self.priors)):
            raise ValueError("there is no such handle")
        if field != "priors":
            return self.changed(field, k, value)
        shares = [
            value if j == k else max(round(own * (1 - value) / (1 - self.priors[k]), 4), 1e-4)
            for j, own in enumerate(self.priors)
        ]
        largest = max((j for j in range(len(shares)) if j != k), key=shares.__getitem__)
        shares[largest] = round(shares[largest] + 1 - sum(shares), 12)
        return replace(self, priors=tuple(shares))

    def laws(self) -> list[rv_frozen]:
        return [_law(*own, self.shape) for own in zip(self.names, self.centres, self.spreads, strict=True)]

    def build(self, *, rough: bool = False) -> ic.Mixture:
        return ic.Mixture(self.laws(), self.priors, rough=rough)

    @property
    def title(self) -> str:
        """As in "a mixture of Gaussian classes, at 0 and 2"."""
        *first, last = (f"{centre:g}" for centre in self.centres)
        kinds = " and ".join(dict.fromkeys(family.title for family in self.families))
        return f"a mixture of {kinds} classes, at {', '.join(first)} and {last}"

    def __str__(self) -> str:
        lists = (self.priors, self.centres, self.spreads, [self.shape])
        return "~".join([self.family, *("_".join(f"{value:.15g}" for value in values) for values in lists)])

    @classmethod
    def parse(cls, text: str) -> MixtureSpec:
        """The reverse of `str`: family~priors~centres~spreads~shape."""
        family, *parts = text.split("~")
        priors, centres, spreads, (shape,) = (tuple(map(float, part.split("_"))) for part in parts)
        return cls(family, priors, centres, spreads, shape)


@lru_cache(maxsize=256)
def _law(family: str, centre: float, spread: float, shape: float) -> rv_frozen:
    """scipy takes a millisecond to make one, and a drag moves only one class."""
    return FAMILIES[family].law(centre, spread, shape)


FIGURE_1 = MixtureSpec()
