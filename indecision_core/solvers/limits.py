"""The one solver for limits on rates: the rule that decides most while every limit holds.

A limit on all errors goes to `nested` or `free_band`, and limits on each kind of error go to `sides`. Limits within
each class or group are solved cell by cell. A cap on reviews is then tested on the rule that the rest allow. See
"Several limits at once" in docs/methods.md.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..cores import all_of
from ..outcome import Answer, OperatingPoint, Outcome
from ..promises.cap import CAP_SHARE
from ..promises.promise import Promise, each_of, shared_confidence
from ..promises.walks import Starts, class_walks, walks
from ..rates import GAMMA, Limit, limits_of
from ..rules.rule import Rule
from ..rules.split import SplitRule
from ..sources.labelling import Window
from ..sources.source import Cases, Source
from ..sources.thresholds import positions
from ..tolerances import NEGLIGIBLE
from ..unreachable import Unreachable
from . import refusals, validity, windowed
from .families import family_of
from .nested import laxest_within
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
    >>> sample = Sample([0.1, 0.4, 0.6, 0.9], [0, 1, 0, 1])
    >>> meet(sample, limits_of(alpha=0.1, beta=0.1), confidence=None).gamma
    0.5
    """
    request = Request.of(source, limits, confidence, band, spend, each_class, each_group)
    return source.operating_point(request.answer(source))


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
    explain: bool = True  # whether a refusal is worth the time that its numbers take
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
        validity.check_together(limits)
        validity.check_reviews(limits, cap, spend)
        if each_class:
            validity.check_each_class(limits, band)
        return cls(limits, cap, validity.promised_at(source, limits, confidence), band, spend, each_class, each_group)

    @property
    def by_sides(self) -> bool:
        return any(limit.rate.side is not None for limit in self.limits)

    def answer(self, source: Source) -> Answer:
        if self.spend is not None:
            self._require_room(source, self.spend)
        if self.cap:
            self._require_room(source, self.cap.value)
        self._require_labels_fit(source)
        found = self._rule_under(self.cap, source) if self.cap else self._rule_for(source)
        if self.confidence is None:
            return found
        promise = Promise.of(
            self.confidence,
            (*self.limits, self.cap) if self.cap else self.limits,
            each_class=self.each_class,
            each_group=self.each_group,
            prevalence=source.prevalence,
            max_weight=source.weighting.max_weight if source.weighting else None,
            units=source.by_unit,
        )
        return replace(found, promise=promise.kept_by(found.rule))

    def _require_labels_fit(self, source: Source) -> None:
        """Refuse labels that do not speak for the cases that these limits are about."""
        if (window := source.window) and self.limits:
            sides = windowed.window_sides(self.limits, self.band, each_class=self.each_class)
            # With weights or units, a cap is tested on the labelled rows.
            cap_needs_all = self.cap and self.confidence and (source.weighting or source.by_unit)
            if window.side not in sides or cap_needs_all:
                raise windowed.not_served(window, self.band)
        elif self.confidence is not None:
            source.require_fair_labels(by_class=any(limit.rate.out_of == "class" for limit in self.limits))

    def _require_room(self, source: Source, share: float) -> None:
        """Refuse a share to review that the cases with no score, or no group, already exceed."""
        source.require_room(share)
        if self.each_group and source.ungrouped > share and not self._is_classical_test(source):
            raise refusals.no_group(share, source.ungrouped)

    def _is_classical_test(self, source: Source) -> bool:
        """The classical test limits one kind of error, and reviews only the cases that it must."""
        return bool(self.limits) and self.spend == source.least_gamma

    def _rule_under(self, cap: Limit, source: Source) -> Answer:
        """Find the rule that the limits allow, and test the cap on it. The cap takes a share of 1 − confidence."""
        level = None if self.confidence is None else 1 - (1 - CAP_SHARE) * (1 - self.confidence)
        found = replace(self, confidence=level)._rule_for(source)
        least = source.lowest_cap(found, self._thresholds(source), self.confidence)
        if least <= cap.value + NEGLIGIBLE:
            return found

        def will_do(laxer: tuple[Limit, ...]) -> bool:
            try:
                replace(self, limits=laxer, explain=False).answer(source)
            except Unreachable:
                return False
            return True

        nearest = refusals.loosened(self.limits, will_do) if self.explain else ()
        raise refusals.over_cap(cap.value, least, nearest, promised=self.confidence is not None)

    def _thresholds(self, source: Source) -> int:
        """Count the thresholds that are chosen apart from each other."""
        if self.by_sides:
            each = 2 if self.spend is not None else len({limit.rate.side for limit in self.limits})
        elif self.band == "accept":
            each = 1
        elif self.each_class:
            each = source.n_classes
        else:
            each = 2 if self.band == "free" or source.direction else 1
        return each * len(source.cases().scored.group_names) if self.each_group else each

    def _rule_for(self, source: Source) -> Answer:
        """Hand the limits to the shape of rule that serves them."""
        if self.each_group:
            return replace(self, each_group=False)._by_cell(source, "group")
        if source.window and self.limits:
            return self._in_window(source, source.window)
        if self.by_sides:
            return self._by_sides(source, self.limits)
        family = family_of(source.labelled_part if self.confidence else source, self.band, self.starts)
        if not self.limits:
            spent = family.spending(self.spend or 0)
            return spent if source.knows_errors(self.band, spent.gamma) else replace(spent, risk=None)
        delta = self.limits[0].most
        if self.each_class and source.n_classes > 2:
            return replace(self, each_class=False, starts=class_walks)._by_cell(source, "class")
        if self.each_class and self.band != "accept":
            return self._by_sides(source, limits_of(ppv=1 - delta, npv=1 - delta))
        if found := laxest_within(source, family, delta, self.confidence):
            return found
        raise refusals.no_threshold(source, family, delta, self.confidence) if self.explain else Unreachable("")

    def _in_window(self, source: Source, window: Window) -> Answer:
        limit = self.limits[0]
        if found := windowed.laxest_inside(source, window, limit, self.confidence):
            return found
        raise windowed.nothing_inside(source, window, limit, self.confidence) if self.explain else Unreachable("")

    def _by_sides(self, source: Source, limits: Sequence[Limit]) -> Answer:
        each = shared_confidence(limits, self.confidence)
        judged = source.labelled_part if each and self.spend is None else source

        def solver(cases: Cases) -> tuple[Rule, Sides, Pair]:
            sides = Sides(judged, cases, each, may_drop_a_side=self.spend is None)
            pair = sides.within(limits) if self.spend is None else sides.spending(limits[0], self.spend)
            return sides.rule(pair), sides, pair

        rule, sides, pair = judged.solve(solver)
        if np.isnan(sides.gamma(pair)):
            raise refusals.no_side(judged, limits, self.confidence) if self.explain else Unreachable("")
        if judged is not source:  # the labelled rows chose the rule, and its figures are for all the rows
            cases = source.cases()
            zeros, below_ones = positions(cases, rule)
            sides, pair = Sides(source, cases, each), Pair(zeros, cases.from_low.size - below_ones)
        sketch = sides.outcome(pair)
        return Answer(rule, float(sides.gamma(pair)), sketch.risk, sketch=sketch)

    def _by_cell(self, source: Source, by: str) -> Answer:
        """Give each "class" or "group" a rule of its own. A cell with none goes to review."""

        def solver(cases: Cases) -> tuple[Rule, Answer]:
            names = cases.scored.group_names if by == "group" else ()
            if len(names) > MOST_GROUPS:
                raise ValueError(f"limits can hold in at most {MOST_GROUPS:,} groups, and there are {len(names):,}")
            cells = cases.cells(by)
            answers = self._in_each(cells, source)
            if self.spend is not None and not self._is_classical_test(source):
                failed = [name for name, cell, own in zip(names, cells, answers, strict=True) if cell and not own]
                if failed:
                    raise refusals.groups_over(self.spend, failed)
            if not any(answers):
                raise refusals.no_cell(source, by, promised=self.confidence is not None)
            rule = SplitRule(by, tuple(answer.rule if answer else None for answer in answers), names)
            return rule, _combined(rule, cases, cells, answers)

        return source.solve(solver)[1]

    def _in_each(self, cells: list[Source | None], whole: Source) -> list[Answer | None]:
        # Cells hold different rows, so their promises are independent, unless they share an estimated prevalence.
        level = each_of(len(cells) - cells.count(None), self.confidence, independent=not whole.prevalence)
        request = replace(self, confidence=level, explain=False)

        def attempt(cell: Source | None) -> Answer | None:
            return request._attempt(cell, self._spend_in(cell, whole)) if cell else None

        return all_of([partial(attempt, cell) for cell in cells], whole.mass)

    def _spend_in(self, cell: Source, whole: Source) -> float | None:
        """The cases with no group are all reviewed, which leaves less for each group."""
        if self.spend is None:
            return None
        if self._is_classical_test(whole):
            return cell.least_gamma
        return (self.spend - whole.ungrouped) / (1 - whole.ungrouped)

    def _attempt(self, cell: Source, spend: float | None) -> Answer | None:
        needs_labels = self.limits or cell.direction or self.band == "free"
        if needs_labels and not cell.has_labels:
            return None
        with suppress(Unreachable):
            if spend is not None:
                cell.require_room(spend)
            if cell.window:
                self._require_labels_fit(cell)
            elif self.confidence is not None:
                cell.require_fair_labels()
            return replace(self, spend=spend)._rule_for(cell)
        return None


def _combined(rule: SplitRule, cases: Cases, cells: list[Source | None], answers: list[Answer | None]) -> Answer:
    """Add up the figures of the cells that have a rule."""
    found = [(own, cell.mass * (1 - own.gamma)) for own, cell in zip(answers, cells, strict=True) if own and cell]
    decided = sum(mass for _, mass in found)
    errors = [mass * own.risk for own, mass in found if own.risk is not None]
    tables = [own.sketch.counts[:, :-1] for own, _ in found if own.sketch]
    sketch = Outcome.from_decided(np.sum(tables, axis=0), cases.class_totals, cases.mass) if tables else None
    return Answer(rule, max(1 - decided / cases.mass, 0), sum(errors) / decided if errors else None, sketch=sketch)
