"""Error against abstention (the paper's sections 2, 4 and 5): decide the most probable class, skip the least sure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .cells import Cells
from .checks import Floats, Unreachable, check_option, check_range, check_rate, percent
from .free_band import Cuts, Path
from .guarantee import Trials
from .ladder import Ladder
from .mixture import Mixture
from .outcome import OperatingPoint, Promise
from .rules import BandRule, ConfidenceRule, Rule, Tie
from .sample import Sample

Source = Mixture | Sample
Answer = tuple[Rule, float, float]  # a rule, its γ and its risk
LEAST_DECIDED = 1e-12  # below this share of a mixture, floats cannot tell γ from 1
LEAST_DELTA = 1e-12  # and below this risk they cannot tell the posteriors from 1
FREE_CURVE_POINTS = 200


@dataclass(frozen=True, eq=False)
class RiskCurve:
    """R(γ), ascending in γ and without γ = 1. `decided` counts the cases (a mixture's share) at each point."""

    gamma: Floats
    risk: Floats
    decided: Floats
    continuous: bool

    @cached_property
    def aurc(self) -> float:
        """The area under R. On data, every case of a tie group counts the risk with the whole group decided."""
        if self.continuous:
            return float(np.trapezoid(np.r_[self.risk, self.risk[-1]], np.r_[self.gamma, 1]))
        return float(self.risk @ np.diff(np.r_[self.gamma, 1]))

    @cached_property
    def augrc(self) -> float:
        """The area under errors ÷ all cases, straight across a tie group as if its order were random."""
        return float(np.trapezoid(np.r_[self.risk * (1 - self.gamma), 0], np.r_[self.gamma, 1]))


def risk_curve(source: Source, *, band: str | None = None) -> RiskCurve:
    """Errors ÷ decided cases against the share left undecided. On data, one point per distinct confidence.

    >>> curve = risk_curve(Sample([0.9, 0.9, 0.7, 0.7], [1, 0, 1, 1]))
    >>> curve.gamma.tolist(), curve.risk.tolist()
    ([0.0, 0.5], [0.25, 0.5])
    """
    if _is_free(source, band) and isinstance(source, Sample):
        return source.remember("free curve", lambda: _free_curve(source))
    if isinstance(source, Sample):
        source.require_labels()
        ladder = source.by_confidence
        decided, errors = ladder.total[:0:-1], ladder.marked[:0:-1]
        gamma = ladder.mass - decided
        gamma /= ladder.mass
        return RiskCurve(gamma, errors / decided, decided, continuous=False)
    ladder = source.fine_cells().by_confidence
    # R bends inside a plateau, so an even grid joins the ladder's own steps.
    gamma = np.unique(np.r_[1 - ladder.total / ladder.mass, np.linspace(0, 1, 2001)].round(12))
    gamma = gamma[gamma < 1 - 1e-9]
    decided = (1 - gamma) * ladder.mass
    return RiskCurve(gamma, ladder.read(ladder.marked, ladder.cover(decided)) / decided, decided, continuous=True)


def for_abstention(source: Source, gamma: float, *, band: str | None = None) -> OperatingPoint:
    """The rule that leaves γ undecided. On data ties move together, so it leaves the most that is not above γ."""
    gamma = check_rate("gamma", gamma, zero=True)
    if _is_free(source, band) and isinstance(source, Sample):
        return _free_point(source, _cuts(source).for_abstention(gamma))

    def solver(cases: Any) -> Answer:
        ladder = cases.by_confidence
        return _answer(cases, max(float(ladder.cover((1 - gamma) * ladder.mass)), 0 if ladder.divisible else 1))

    rule, achieved, risk = source.solve(solver)
    labelled = isinstance(source, Mixture) or source.labels is not None
    return OperatingPoint(rule, achieved, risk if labelled else None, None, source)


def for_error(
    source: Source, delta: float, *, confidence: float | None = 0.95, band: str | None = None
) -> OperatingPoint:
    """The rule that abstains least while at most δ of its decisions are wrong.

    On data, P(a rule is returned and its true risk exceeds δ) ≤ 1 - confidence; `confidence=None` gives the paper's
    plug-in rule, the best case on these rows. `band="free"` places the two thresholds of a binary rule separately,
    as raw measurements always do. Raises Unreachable, with the reason.

    >>> from scipy import stats
    >>> round(for_error(Mixture([stats.norm(0, 1), stats.norm(2, 1)]), delta=0.05).gamma, 5)
    0.43463
    """
    delta, free = check_rate("delta", delta), _is_free(source, band)
    confidence = None if confidence is None else check_rate("confidence", confidence)
    if isinstance(source, Mixture):
        return _exact_point(source, delta)
    source.require_labels()
    if confidence is None:
        return _plug_in_point(source, delta, free)
    position = _certified(source, delta, confidence, free)
    if position is None:
        raise _trials(source, free).refusal(delta, confidence, source.total)
    return OperatingPoint(*_certified_answer(source, position, free), Promise(confidence, delta=delta), source)


def lowest_delta(source: Source, *, confidence: float | None = 0.95, band: str | None = None) -> float | None:
    """The lowest δ that `for_error` meets on this source; None if it meets none."""
    free = _is_free(source, band)
    if isinstance(source, Mixture):
        ladder = source.cells.by_confidence
        at_least = ladder.read(ladder.marked, ladder.cover(10 * LEAST_DECIDED)) / (10 * LEAST_DECIDED)
        return max(source.floor, float(at_least), LEAST_DELTA)
    if confidence is None:
        return float(risk_curve(source, band=band).risk.min() if free else _least_risk_onward(source)[0])
    return source.remember(("lowest", free, confidence), lambda: _trials(source, free).lowest_delta(confidence))


def projected_gamma(
    sample: Sample, delta: float, factor: float, *, confidence: float = 0.95, band: str | None = None
) -> float | None:
    """An estimate of the guaranteed γ with `factor` times the rows, at the rates seen here; None if there is none."""
    free = _is_free(sample, band)
    check_range("factor", np.array([factor]), 1, 1e15 / sample.total, "at least 1")
    position = _certified(sample, check_rate("delta", delta), check_rate("confidence", confidence), free, factor)
    return None if position is None else _certified_answer(sample, position, free)[1]


def check_source(source: object) -> None:
    if not isinstance(source, Source):
        raise ValueError(f"source must be a Mixture or a Sample, got {type(source).__name__}")


def _is_free(source: Source, band: str | None) -> bool:
    check_source(source)
    check_option("band", band, (None, "symmetric", "free"))
    if band == "symmetric" and source.direction:
        raise ValueError("raw measurements have no centre to be symmetric about; leave band unset")
    if band == "free" and source.n_classes > 2:
        raise ValueError(f"a free pair of thresholds needs 2 classes, got {source.n_classes}")
    return isinstance(source, Sample) and (band == "free" or source.direction is not None)


def _answer(cases: Sample | Cells, position: float) -> Answer:
    ladder, n_classes = cases.by_confidence, cases.n_classes
    tau, tie = (1 / n_classes, Tie()) if position >= ladder.size else ladder.threshold(position)
    rule = BandRule.symmetric(tau, tie) if n_classes == 2 else ConfidenceRule(tau, n_classes, tie)
    decided = ladder.read(ladder.total, position)
    return rule, float((ladder.mass - decided) / ladder.mass), float(ladder.read(ladder.marked, position) / decided)


def _exact_point(mixture: Mixture, delta: float) -> OperatingPoint:
    if delta < LEAST_DELTA:
        raise ValueError(f"delta must be at least {LEAST_DELTA} for a mixture, got {delta}; phase_need goes further")

    def solver(cells: Cells) -> tuple[Rule, float, float, bool]:
        ladder = cells.by_confidence
        excess = ladder.marked - delta * (1 + 1e-12) * ladder.total  # a δ equal to a plateau's risk is met on it
        step = int(np.flatnonzero(excess <= 0)[-1])
        position = step if step == ladder.size else step + excess[step] / (excess[step] - excess[step + 1])
        met = ladder.read(ladder.total, position) >= LEAST_DECIDED
        # If nothing meets δ yet, deciding the best cell alone makes the next round look closer at it.
        return *_answer(cells, position if met else 1), met

    rule, gamma, risk, met = mixture.solve(solver)
    if met:
        return OperatingPoint(rule, gamma, risk, None, mixture)
    if delta < mixture.floor:
        why = f"even the clearest cases are wrong {percent(mixture.floor)} of the time"
        raise Unreachable(f"No rule reaches an error rate of {percent(delta)}: {why}.", best=mixture.floor)
    why = "it would decide fewer than one case in a trillion"
    raise Unreachable(f"No usable rule reaches an error rate of {percent(delta)}: {why}.", best=lowest_delta(mixture))


def _least_risk_onward(sample: Sample) -> Floats:
    """The least risk at or beyond each step: it rises, so the laxest rule within δ is one search away."""
    return sample.remember("least risk", lambda: np.minimum.accumulate(risk_curve(sample).risk)[::-1].copy())


def _plug_in_point(sample: Sample, delta: float, free: bool) -> OperatingPoint:
    if free:
        if pair := _cuts(sample).for_error(delta):
            return _free_point(sample, pair)
    elif position := int(np.searchsorted(_least_risk_onward(sample), delta, side="right")):
        return OperatingPoint(*_answer(sample, position), None, sample)
    best = lowest_delta(sample, confidence=None, band="free" if free else None) or 0.0
    reason = f"The scores are too weak for an error rate of {percent(delta)}: the lowest on these rows is "
    raise Unreachable(f"{reason}{percent(best, up=True)}.", cause="weak_scores", best=best)


def _cuts(sample: Sample) -> Cuts:
    sample.require_labels()
    return sample.remember("cuts", lambda: Cuts.of(sample))


def _free_point(sample: Sample, pair: tuple[int, int]) -> OperatingPoint:
    decided, risk = _cuts(sample).rates(*pair)
    gamma = float((sample.total - decided) / sample.total)
    return OperatingPoint(_cuts(sample).rule(sample, *pair), gamma, float(risk), None, sample)


def _free_curve(sample: Sample) -> RiskCurve:
    cuts, targets = _cuts(sample), np.arange(FREE_CURVE_POINTS) / FREE_CURVE_POINTS
    decided, risk = cuts.rates(*np.transpose([cuts.for_abstention(gamma) for gamma in targets]))
    order = np.lexsort((risk, -decided))
    gamma, first = np.unique((sample.total - decided[order]) / sample.total, return_index=True)
    return RiskCurve(gamma, risk[order][first], decided[order][first], continuous=False)


def _path(sample: Sample) -> Path:
    return sample.remember("path", lambda: Path.of(sample))


def _trials(sample: Sample, free: bool) -> Trials:
    sample.require_labels()
    if free:
        return sample.remember("free trials", lambda: Trials.of(_path(sample).ladder, also=_path(sample).all_rows))
    return sample.remember("trials", lambda: Trials.of(sample.by_confidence))


def _certified(sample: Sample, delta: float, confidence: float, free: bool, factor: float = 1) -> int | None:
    return _trials(sample, free).scaled(factor).certify(delta, confidence)


def _certified_answer(sample: Sample, position: int, free: bool) -> Answer:
    if not free:
        return _answer(sample, position)
    rows: Ladder = _path(sample).all_rows
    gamma, risk = (rows.mass - rows.total[position]) / rows.mass, rows.marked[position] / rows.total[position]
    return _path(sample).rule(position, sample.direction), float(gamma), float(risk)
