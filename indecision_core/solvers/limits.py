"""The one solver for limits on rates. It picks a shape of rule from the rates' cells, and promises them together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..checks import Unreachable, check_option, check_rate, rate_text
from ..outcome import Answer, OperatingPoint, Outcome, Promise
from ..promises.cap import CAP_SHARE, least_cap
from ..promises.walks import Starts, class_walks, walks
from ..rates import GAMMA, Limit, limits_of
from ..rules.rule import BandRule, Rule
from ..rules.split import SplitRule
from ..sources.sample import Sample
from ..sources.source import Cases, Source, check_source
from ..tolerances import LEAST_SHARE, NEGLIGIBLE
from . import refusals
from .free_band import FreePair
from .nested import Accepting, Centred, Family, rates_at
from .sides import Pair, Sides

MOST_GROUPS = 200


def meet(
    source: Source,
    limits: Sequence[Limit],
    *,
    confidence: float | None = 0.95,
    band: str | None = None,
    spend: float | None = None,
    each_class: bool = False,
    each_group: bool = False,
) -> OperatingPoint:
    """The rule that decides most while every limit holds.

    Parameters
    ----------
    source : Sample or Mixture
    limits : list of Limit
        As `limits_of` makes them.
    confidence : float or None
        On data, P(a rule is returned and some true rate breaks its limit) ≤ 1 − confidence. None promises nothing.
    band : {"symmetric", "free", "accept"}, optional
        For a limit on all errors: whether two thresholds mirror each other. Raw measurements are always free.
        "accept" decides class 1 alone: that an answer is right.
    spend : float, optional
        A share to leave undecided, spent on making errors few. It goes with no limit, or with `alpha` or `beta`.
    each_class, each_group : bool
        Whether the limits hold within each decided class, or each of a sample's groups, with thresholds of its own.

    Returns
    -------
    OperatingPoint

    Raises
    ------
    Unreachable
        With the reason, if no rule will do.

    Examples
    --------
    >>> from indecision_core import limits_of
    >>> sample = Sample([0.1, 0.4, 0.6, 0.9], [0, 1, 0, 1])
    >>> meet(sample, limits_of(alpha=0.1, beta=0.1), confidence=None).gamma
    0.5
    """
    request = Request.of(source, limits, confidence, band, spend, each_class, each_group)
    try:
        found = request.answer(source)
    except Unreachable as refusal:
        if refusal.cause != "cap":
            raise
        nearest = refusals.nearest_limits(
            request.limits, lambda laxer: replace(request, limits=laxer, explain=False).answer(source)
        )
        raise Unreachable(refusal.reason + nearest, cause="cap", best=refusal.best) from None
    outcome = source.tally(found.rule)
    # A mixture's own ladder has more digits than its table. On data, every figure comes from the one table.
    exact = not source.counted and not isinstance(found.rule, SplitRule)
    gamma, risk = (found.gamma, found.risk) if exact else (outcome.gamma, outcome.risk)
    return OperatingPoint(found.rule, gamma, risk, outcome, promise=found.promise)


def find(
    source: Source,
    limits: Sequence[Limit],
    *,
    confidence: float | None = 0.95,
    band: str | None = None,
    spend: float | None = None,
    each_class: bool = False,
    each_group: bool = False,
) -> Answer:
    """`meet` without the outcome or a reason for a refusal, for the many stops of a slider."""
    request = Request.of(source, limits, confidence, band, spend, each_class, each_group)
    return replace(request, explain=False).answer(source)


@dataclass(frozen=True)
class Request:
    """What `meet` was asked. The cap on reviews is kept apart, since it is tested on the rule that the rest allow."""

    limits: tuple[Limit, ...]
    cap: Limit | None
    confidence: float | None
    band: str | None
    spend: float | None
    each_class: bool
    each_group: bool
    explain: bool = True  # whether a refusal is worth the time that its advice takes
    starts: Starts = walks

    @classmethod
    def of(
        cls,
        source: Source,
        given: Sequence[Limit],
        confidence: float | None,
        band: str | None,
        spend: float | None,
        each_class: bool,
        each_group: bool,
    ) -> Request:
        limits = tuple(limit for limit in given if limit.rate is not GAMMA)
        cap = next((limit for limit in given if limit.rate is GAMMA), None)
        refusals.check_together(limits, cap, spend, each_class)
        if each_class and band == "symmetric":
            raise ValueError("each_class gives each class a threshold of its own, so the band cannot be symmetric")
        return cls(limits, cap, promised_at(source, limits, confidence), band, spend, each_class, each_group)

    @property
    def by_sides(self) -> bool:
        return any(limit.rate.side is not None for limit in self.limits)

    def answer(self, source: Source) -> Answer:
        confidence, cap = self.confidence, self.cap
        for share in (self.spend, cap.value if cap else None):
            if share is not None:
                source.require_room(share)
                if self.each_group and source.ungrouped > share and not self._decides_all(source):
                    raise refusals.no_group(share, source.ungrouped)
        if confidence is not None:
            source.require_fair_labels(by_class=any(limit.rate.out_of == "class" for limit in self.limits))
        level = 1 - (1 - CAP_SHARE) * (1 - confidence) if cap and confidence else confidence
        found = replace(self, confidence=level)._rule_for(source)
        if cap and (least := least_cap(source, found, self._thresholds(source), confidence)) > cap.value + NEGLIGIBLE:
            raise refusals.over_cap(cap.value, least, promised=bool(confidence))
        if confidence is None:
            return found
        promise = Promise.of(
            confidence,
            (*self.limits, cap) if cap else self.limits,
            each_class=self.each_class,
            each_group=self.each_group,
            prevalence=source.prevalence,
            max_weight=source.weighting and source.weighting.max_weight,
            units=source.repeats > 0,
        )
        return replace(found, promise=promise.kept_by(found.rule))

    def _decides_all(self, source: Source) -> bool:
        """Whether this is the classical test, which reviews only what it must."""
        return bool(self.limits) and self.spend == source.least_gamma

    def _rule_for(self, source: Source) -> Answer:
        if self.each_group:
            return replace(self, each_group=False)._by_cell(source, "group")
        if self.by_sides:
            return self._by_sides(source, self.limits)
        family = family_of(source.labelled_part if self.confidence else source, self.band, self.starts)
        if not self.limits:
            return family.spending(self.spend or 0)
        delta = self.limits[0].most
        if self.each_class and source.n_classes > 2:
            return replace(self, each_class=False, starts=class_walks)._by_cell(source, "class")
        if self.each_class and self.band != "accept":
            return self._by_sides(source, limits_of(ppv=1 - delta, npv=1 - delta))
        if found := _nested(source, family, delta, self.confidence):
            return found
        raise _too_strict(source, family, delta, self.confidence) if self.explain else Unreachable("")

    def _by_sides(self, source: Source, limits: Sequence[Limit]) -> Answer:
        each = shared_confidence(limits, self.confidence)
        judged = source.labelled_part if each and self.spend is None else source

        def solver(cases: Cases) -> tuple[Rule, Sides, Pair]:
            sides = Sides(judged, cases, each)
            pair = sides.within(limits) if self.spend is None else sides.spending(limits[0], self.spend)
            return sides.rule(pair), sides, pair

        rule, sides, pair = judged.solve(solver)
        if np.isnan(sides.gamma(pair)):
            raise self._no_side(judged, limits, each) if self.explain else Unreachable("")
        if isinstance(source, Sample) and isinstance(rule, BandRule) and judged is not source:
            zeros, below_ones = source.positions(rule)
            sides, pair = Sides(source, source, each), (zeros, source.from_low.size - below_ones)
        sketch = sides.outcome(pair)
        return Answer(rule, float(sides.gamma(pair)), sketch.risk, sketch=sketch)

    def _no_side(self, source: Source, limits: Sequence[Limit], each: float | None) -> Unreachable:
        if self.confidence and each and (refusal := refusals.too_few_rows(source, limits, self.confidence, each)):
            return refusal
        return refusals.no_side(source, limits, each)

    def _thresholds(self, source: Source) -> int:
        """How many are chosen apart from each other."""
        if self.by_sides:
            each = 2 if self.spend is not None else len({limit.rate.side for limit in self.limits})
        elif self.each_class and self.band != "accept":
            each = source.n_classes
        else:
            each = 2 if self.band == "free" or (source.direction and self.band != "accept") else 1
        return each * (len(source.cases().scored.group_names) if self.each_group else 1)

    def _by_cell(self, source: Source, by: str) -> Answer:
        """Cells hold different rows, so their promises are independent, unless they share an estimated prevalence."""

        def solver(cases: Cases) -> tuple[Rule, Answer]:
            names = cases.scored.group_names if by == "group" else ()
            if len(names) > MOST_GROUPS:
                raise ValueError(f"limits can hold in at most {MOST_GROUPS:,} groups, and there are {len(names):,}")
            cells = cases.cells(by)
            level = each_of(sum(cell is not None for cell in cells), self.confidence, independent=not source.prevalence)
            request = replace(self, confidence=level, explain=False)
            answers = [request._attempt(cell, self._spend_in(cell, source)) if cell else None for cell in cells]
            if self.spend is not None and not self._decides_all(source):
                failed = [name for name, cell, own in zip(names, cells, answers, strict=True) if cell and not own]
                if failed:
                    raise refusals.groups_over(self.spend, failed)
            found = [
                (own, cell.mass * (1 - own.gamma)) for own, cell in zip(answers, cells, strict=True) if own and cell
            ]
            if not found:
                raise refusals.no_cell(by, source.counted, promised=bool(self.confidence))
            rule = SplitRule(by, tuple(answer.rule if answer else None for answer in answers), names)
            decided = sum(mass for _, mass in found)
            errors = sum(mass * (answer.risk or 0) for answer, mass in found)
            risk = None if all(answer.risk is None for answer, _ in found) else errors / decided
            tables = [answer.sketch.counts[:, :-1] for answer, _ in found if answer.sketch]
            sketch = Outcome.from_decided(np.sum(tables, axis=0), cases.class_totals, cases.mass) if tables else None
            return rule, Answer(rule, max(1 - decided / cases.mass, 0), risk, sketch=sketch)

        return source.solve(solver)[1]

    def _spend_in(self, cell: Source, whole: Source) -> float | None:
        """The cases with no group are all reviewed, which leaves less for each group."""
        if self.spend is None:
            return None
        if self._decides_all(whole):
            return cell.least_gamma
        return (self.spend - whole.ungrouped) / (1 - whole.ungrouped)

    def _attempt(self, cell: Source, spend: float | None) -> Answer | None:
        """A cell with no rule goes to review."""
        if isinstance(cell, Sample) and cell.labels is None and (self.limits or cell.direction or self.band == "free"):
            return None
        with suppress(Unreachable):
            if spend is not None:
                cell.require_room(spend)
            if self.confidence is not None:
                cell.require_fair_labels()
            return replace(self, spend=spend)._rule_for(cell)
        return None


def promised_at(source: Source, limits: Sequence[Limit], confidence: float | None) -> float | None:
    """Check a request, and return its confidence, or None where there is nothing to promise."""
    check_source(source)
    confidence = None if confidence is None else check_rate("confidence", confidence)
    for limit in limits:
        source.require_labels()
        side = limit.rate.side
        if side is not None and source.n_classes != 2:
            raise ValueError(f"limits on the {limit.rate.title} need 2 classes, got {source.n_classes}")
        if side is not None and not source.class_totals[1 - side]:
            raise ValueError(f"there are no {refusals.CLASS_NOUNS[1 - side]}, so the {limit.rate.title} is undefined")
        if side is not None and limit.rate.out_of == "decisions" and source.counted and confidence:
            raise ValueError('on data, rates="paper" carries no guarantee; pass confidence=None for the plug-in rule')
    return confidence if source.counted and limits else None


def family_of(source: Source, band: str | None, starts: Starts = walks) -> Family:
    check_source(source)
    check_option("band", band, (None, "symmetric", "free", "accept"))
    if band == "symmetric" and source.direction:
        raise ValueError("raw measurements have no centre to be symmetric about; leave band unset")
    if band in ("free", "accept") and source.n_classes > 2:
        raise ValueError(f'band="{band}" needs 2 classes, got {source.n_classes}')
    if band == "accept":
        return Accepting(source)
    # A mixture's posteriors are true, so its best pair of thresholds is the centred one.
    if isinstance(source, Sample) and (band == "free" or source.direction):
        return FreePair(source)
    return Centred(source, starts)


def _nested(source: Source, family: Family, delta: float, confidence: float | None) -> Answer | None:
    if not source.counted and delta < LEAST_SHARE:
        raise ValueError(f"delta must be at least {LEAST_SHARE} for a mixture, got {delta}; phase_need goes further")
    if confidence is None:
        return family.within(delta)
    position = family.tested()[0].certify(delta, confidence)
    return promised_answer(source, family, position) if position else None


def promised_answer(source: Source, family: Family, position: int) -> Answer:
    """One of the nested rules of the source's labelled part, with its share undecided on all the rows."""
    rule, (gamma, risk) = family.rule(position), rates_at(family.tested()[1], position)
    return Answer(rule, source.share_undecided(rule) if source.unlabelled else gamma, risk)


def _too_strict(source: Source, family: Family, delta: float, confidence: float | None) -> Unreachable:
    """Scores that rank well but are far from true probabilities fail only because the band is centred."""
    refusal = refusals.no_threshold(source.labelled_part, family, delta, confidence)
    if isinstance(source, Sample) and source.n_classes == 2 and type(family) is Centred:
        with suppress(Unreachable):
            if free := _nested(source, FreePair(source.labelled_part if confidence else source), delta, confidence):
                reason = (
                    f"A band centred on 50% cannot reach an error rate of {rate_text(delta)} on these rows, but two "
                    f"free thresholds can (band: free), with {rate_text(free.gamma)} undecided."
                )
                return Unreachable(reason, cause=refusal.cause, best=refusal.best, rows_needed=refusal.rows_needed)
    return refusal


def each_of(parts: int, confidence: float | None, *, independent: bool) -> float | None:
    """The confidence that each of several promises needs, for all of them to hold together."""
    return confidence and (confidence ** (1 / parts) if independent else 1 - (1 - confidence) / parts)


def shared_confidence(limits: Sequence[Limit], confidence: float | None) -> float | None:
    """Rates out of different true classes are counted on different rows."""
    return each_of(len(limits), confidence, independent=all(limit.rate.out_of == "class" for limit in limits))
