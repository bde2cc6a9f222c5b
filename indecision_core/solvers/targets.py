"""The paper's targets by name, and the curves behind them. Each is a few lines on the one solver in `limits`.

An error target and a share to review are the paper's section 2, and Neyman–Pearson is its section 2.1. See "The promise
for an error target" and "Neyman–Pearson" in docs/methods.md.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_floats, check_range, check_rate
from ..ladder import RiskCurve
from ..outcome import OperatingPoint
from ..promises.promise import shared_confidence
from ..promises.walks import Trials
from ..rates import Limit, error_types, limits_of
from ..rules.rule import Rule
from ..sources.sample import Sample
from ..sources.source import Cases, Source, check_source
from ..tolerances import NEGLIGIBLE
from ..unreachable import Unreachable
from .families import family_of
from .limits import meet
from .nested import promised_answer
from .sides import Frontier, Sides
from .validity import promised_at
from .windowed import window_family, window_sides

REDRAWS = 100


@dataclass(frozen=True, eq=False)
class TwoErrorPoint(OperatingPoint):
    """An operating point with its two kinds of error.

    Attributes
    ----------
    type1, type2 : float or None
        False alarms and misses, counted as `rates` says.
    status : {"ok", "no_abstention_needed", "exhausted"}
        "exhausted" means that type II is 0 only because class 0 is never decided.
    """

    type1: float | None
    type2: float | None
    rates: str
    status: str

    @classmethod
    def of(cls, point: OperatingPoint, rates: str = "per_class", *, both_sides: bool = True) -> TwoErrorPoint:
        outcome = point.outcome
        if not outcome.decisions[0]:
            status = "exhausted"
        elif both_sides and outcome.decisions[-1] <= outcome.unscored + NEGLIGIBLE:
            status = "no_abstention_needed"
        else:
            status = "ok"
        type1, type2 = outcome.error_types(rates)
        return cls(**vars(point), type1=type1, type2=type2, rates=rates, status=status)


def for_error(
    source: Source, delta: float, *, confidence: float | None = 0.95, band: str | None = None
) -> OperatingPoint:
    """The rule that abstains least while at most δ of its decisions are wrong.

    Parameters
    ----------
    source : Sample or Mixture
    delta : float
        The limit on errors ÷ decided cases.
    confidence : float or None
        On data, P(a rule is returned and its true risk exceeds δ) ≤ 1 − confidence. None gives the paper's plug-in
        rule, the best case on these rows.
    band : {"symmetric", "free"}, optional
        "free" places the two thresholds of a binary rule separately, as raw measurements always do.

    Returns
    -------
    OperatingPoint
        Or `Unreachable` is raised, with the reason.

    Examples
    --------
    >>> round(for_error(figure_1, delta=0.05).gamma, 5)
    0.43463
    """
    return meet(source, limits_of(delta=check_rate("delta", delta)), confidence=confidence, band=band)


def for_abstention(source: Source, gamma: float, *, band: str | None = None) -> OperatingPoint:
    """The rule that leaves a given share undecided. It needs no labels unless its band is free.

    Parameters
    ----------
    source : Sample or Mixture
    gamma : float
        On data ties move together, so the rule leaves the most that is not above this.
    band : {"symmetric", "free"}, optional
        A free band is that of least risk among those that cannot be widened within γ.

    Returns
    -------
    OperatingPoint

    Examples
    --------
    >>> round(for_abstention(figure_1, gamma=0.2).risk, 4)
    0.0984
    """
    return meet(source, (), band=band, spend=check_rate("gamma", gamma, zero=True))


def neyman_pearson(
    source: Source,
    alpha: float,
    beta: float | None = None,
    *,
    gamma: float | None = None,
    rates: str = "per_class",
    confidence: float | None = 0.95,
) -> TwoErrorPoint:
    """Limit false alarms, and either misses or review. With `alpha` alone it is the classical test.

    Parameters
    ----------
    source : Sample or Mixture
        Of two classes.
    alpha : float
        The limit on the type I error.
    beta : float, optional
        The limit on the type II error, met with the least γ.
    gamma : float, optional
        In place of `beta`: the share to leave undecided, with the least type II error.
    rates : {"per_class", "paper"}
        Whether each error is out of its true class, or out of the decided cases.
    confidence : float or None
        On data, the per-class errors asked for hold together with this probability. None promises nothing.

    Returns
    -------
    TwoErrorPoint

    Examples
    --------
    >>> round(neyman_pearson(figure_1, alpha=0.05, beta=0.05).gamma, 4)
    0.3112
    """
    _one_of(beta, gamma)
    limits = limits_of(rates, alpha=check_rate("alpha", alpha), beta=beta)
    check_source(source)
    spend = source.least_gamma if gamma is None else check_rate("gamma", gamma, zero=True)
    point = meet(source, limits, confidence=confidence, spend=spend if beta is None else None)
    return TwoErrorPoint.of(point, rates, both_sides=beta is not None)


def risk_curve(source: Source, *, band: str | None = None) -> RiskCurve:
    """Errors ÷ decided cases against the share left undecided. On data, one point for each distinct confidence.

    If the labels lie in a window, the curve has only the rules that stay inside it, and may be empty.

    Parameters
    ----------
    source : Sample or Mixture
    band : {"symmetric", "free"}, optional

    Returns
    -------
    RiskCurve

    Examples
    --------
    >>> curve = risk_curve(Sample([0.9, 0.9, 0.7, 0.7], [1, 0, 1, 1]))
    >>> curve.gamma.tolist(), curve.risk.tolist()
    ([0.0, 0.5], [0.25, 0.5])
    """
    family = family_of(source, band)
    source.require_labels()
    curve = family.curve()
    if source.window is None:
        return curve
    known = source.knows_errors(band, curve.gamma)
    return RiskCurve(curve.gamma[known], curve.risk[known], curve.decided[known])


def lowest_delta(source: Source, *, confidence: float | None = 0.95, band: str | None = None) -> float | None:
    """The lowest δ that `for_error` meets.

    Parameters
    ----------
    source, confidence, band
        As for `for_error`.

    Returns
    -------
    float or None
        None if it meets none.

    Examples
    --------
    >>> lowest_delta(Sample([0.1, 0.9], [0, 1], counts=[50, 50]))
    0.02952
    """
    family = family_of(source, band)
    level = promised_at(source, limits_of(delta=0.5), confidence)
    if window := source.window:
        if window.side not in window_sides(limits_of(delta=0.5), band, each_class=False):
            return None
        tests, ladder = window_family(source, window).tested()
        return tests.lowest_delta(level) if level else ladder.least_risk()
    if level is None:
        return family.least_risk()
    if source.uneven_labels:
        return None
    family = family_of(source.labelled_part, band)
    with suppress(Unreachable):  # too few rows to plan a free pair
        return source.remember(("lowest", type(family).__name__, level), lambda: family.tested()[0].lowest_delta(level))
    return None


def projected_gamma(
    sample: Sample, delta: float, factor: float, *, confidence: float = 0.95, band: str | None = None
) -> float | None:
    """An estimate of the promised γ with more rows, at the rates seen here.

    Parameters
    ----------
    sample, delta, confidence, band
        As for `for_error`.
    factor : float
        How many times the rows there would be.

    Returns
    -------
    float or None
        None if there would be no rule.

    Examples
    --------
    >>> few = Sample([0.1, 0.9], [0, 1], counts=[10, 10])
    >>> projected_gamma(few, 0.05, 1), projected_gamma(few, 0.05, 5)
    (None, 0.0)
    """
    return _projected(sample, delta, factor, confidence, band, lambda trials: [trials.scaled(factor)])[0]


def projected_range(
    sample: Sample, delta: float, factor: float, *, confidence: float = 0.95, band: str | None = None
) -> tuple[float | None, float | None]:
    """Where `projected_gamma` may really fall, four times in five, given the luck of this file and of the larger one.

    Parameters
    ----------
    sample, delta, factor, confidence, band
        As for `projected_gamma`.

    Returns
    -------
    tuple
        The least and the most γ. An end is None where there may be no rule at all.

    Examples
    --------
    >>> projected_range(Sample([0.1, 0.9, 0.9], [0, 1, 0], counts=[100, 100, 7]), 0.05, 5)
    (0.0, None)
    """
    generator = np.random.default_rng(0)
    found = _projected(
        sample,
        delta,
        factor,
        confidence,
        band,
        lambda trials: [trials.redrawn(factor, generator) for _ in range(REDRAWS)],
    )
    return found[REDRAWS // 10], found[-REDRAWS // 10]


def _projected(
    sample: Sample,
    delta: float,
    factor: float,
    confidence: float,
    band: str | None,
    files: Callable[[Trials], list[Trials]],
) -> list[float | None]:
    """The promised γ in each of some imagined files, least first."""
    check_source(sample)
    family = family_of(sample.labelled_part, band)
    sample.require_labels()
    if sample.weighting or sample.window:
        raise ValueError("what more labels would bring is not estimated for weighted rows, or for labels in a window")
    check_range("factor", np.array([factor]), 1, 1e15 / sample.total, "at least 1")
    trials, levels = family.tested()[0], (check_rate("delta", delta), check_rate("confidence", confidence))
    positions = sorted((file.certify(*levels) or 0 for file in files(cast(Trials, trials))), reverse=True)
    gammas = {position: promised_answer(sample, family, position).gamma for position in set(positions) - {0}}
    return [gammas.get(position) for position in positions]


def frontier(
    source: Source,
    alpha: ArrayLike,
    beta: ArrayLike | None = None,
    *,
    gamma: ArrayLike | None = None,
    rates: str = "per_class",
    confidence: float | None = 0.95,
) -> Frontier:
    """The rates of `neyman_pearson` for whole arrays of targets, for charts.

    Parameters
    ----------
    source, rates, confidence
        As for `neyman_pearson`.
    alpha, beta, gamma : array
        They broadcast against each other.

    Returns
    -------
    Frontier
        A mixture's rates are good to about 1e-5.

    Examples
    --------
    >>> frontier(figure_1, [0.05, 0.1], 0.05).gamma.round(3).tolist()
    [0.311, 0.224]
    """
    _one_of(beta, gamma)
    types = error_types(rates)
    given = {"alpha": alpha, "beta": beta, "gamma": gamma}
    values = {name: as_floats(name, value) for name, value in given.items() if value is not None}
    for name, value in values.items():
        check_range(name, np.atleast_1d(value), 0, 1, "from 0 to 1")
    limits = [
        Limit(name, rate, values[name]) for name, rate in zip(("alpha", "beta"), types, strict=True) if name in values
    ]
    sides = Sides(source, source.cases(), shared_confidence(limits, promised_at(source, limits, confidence)))
    pair = sides.within(limits) if beta is not None else sides.spending(limits[0], values.get("gamma", 0.0))
    if source.window or (sides.confidence and source.uneven_labels):
        return Frontier.of(sides, pair, types, refused=True)
    too_much_review = gamma is not None and sides.gamma(pair) > values["gamma"] + NEGLIGIBLE
    return Frontier.of(sides, pair, types, refused=too_much_review)


def exhaustion_gamma(
    source: Source, alpha: float, *, rates: str = "per_class", confidence: float | None = 0.95
) -> float | None:
    """The least γ at which the rule runs out of mass, and never decides class 0.

    Parameters
    ----------
    source, alpha, rates, confidence
        As for `neyman_pearson`.

    Returns
    -------
    float or None
        None if it never does.

    Examples
    --------
    >>> round(exhaustion_gamma(figure_1, 0.05, rates="paper"), 4)
    0.7173
    """
    limits = limits_of(rates, alpha=check_rate("alpha", alpha))
    level = promised_at(source, limits, confidence)

    def solver(cases: Cases) -> tuple[Rule, float]:
        sides = Sides(source, cases, level)
        pair = sides.within(limits)
        return sides.rule(pair), float(sides.gamma(pair))

    gamma = source.solve(solver)[1]
    return None if np.isnan(gamma) else gamma


def _one_of(beta: object, gamma: object) -> None:
    if beta is not None and gamma is not None:
        raise ValueError("give beta or gamma, not both")
