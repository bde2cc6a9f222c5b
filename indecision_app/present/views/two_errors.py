"""Limits on each kind of error: false alarms with misses or review (Neyman–Pearson), or the four usual rates."""

from dataclasses import replace
from functools import partial

import numpy as np

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.result import Attempt, Result, attempt, best_case, preview
from ...study.subject import Subject
from ...study.target import Target
from .. import grids, headlines
from ..figures import frontiers
from ..figures.chart import Chart, cap_marks, point_mark
from ..figures.specs import Mark
from ..sentences import cautions, outcomes, targets
from ..words import Words, capital, percent, stressed, without_blanks
from .common import at_a_glance, dots_of, leading_picture, rule_on_picture, under_the_rule, why_not
from .stops import affordable, gamma_stops, moved, thinned
from .view import Control, Frame, Track, View

ERROR_STOPS = [k / 400 for k in range(1, 101)]
USUAL_STOPS = [k / 1000 for k in (*range(20, 500, 20), *range(500, 950, 10), *range(950, 990, 2), *range(990, 1000))]
LIMITS_COLOUR = "#d55e00"


def two_errors_view(made: Calibration, words: Words, brief: bool) -> View:
    subject, target, result = made.subject, made.target, made.result
    builder = _TwoErrorsViewBuilder(subject, target, words)
    frame = builder.frame(made, subject.source, builder.curve(brief=brief))
    view = View(frame, builder.leading(), leading=2, dots=dots_of(subject, words))
    if brief:
        return view
    view.charts, view.controls = [*view.charts, *builder.more()], builder.controls()
    if result is None:
        return view
    view.warnings, view.grids = cautions.of_result(words, result), grids.of_result(words, made)
    if builder.limits_false_alarms:
        view.grids.insert(0, grids.both_meanings(words, made.point.outcome))
        view.notes += without_blanks(_most_useful_review(subject, target, words))
    if best := best_case(subject, target):
        view.notes.append(outcomes.best_case(words, best, with_misses=builder.limits_false_alarms))
    return view


def _most_useful_review(subject: Subject, target: Target, words: Words) -> str | None:
    if target.each_group:
        return None
    gamma = ic.exhaustion_gamma(subject.quick, target.alpha or 0, rates=target.rates, confidence=target.level)
    if gamma is None:
        return None
    return f"With more than {percent(gamma)} {words.undecided}, no case would be left to be decided {words.name(0)}."


def _slider_label(limit: ic.Limit) -> str:
    names = {"alpha": "False alarms at most", "beta": "Misses at most"}
    return names.get(limit.name) or f"{capital(limit.rate.title)} at least"


def _meets_first(result: Result) -> bool:
    """The trade-off chart is of the first limit, so it shows only rules that meet that."""
    return result.target.limits[0] in result.met


class _TwoErrorsViewBuilder:
    """Makes a target's charts, and a slider for each limit. A slider's frames hold while the others stay put."""

    def __init__(self, subject: Subject, target: Target, words: Words) -> None:
        self.subject, self.target, self.words = subject, target, words
        self.limits_false_alarms = target.objective == "neyman_pearson" and target.alpha is not None
        self.widest = 0.25 if max(limit.most for limit in target.limits) <= 0.25 else 1.0
        if self.limits_false_alarms:
            lax = ic.frontier(subject.quick, min(target.alpha or 0, 0.02), rates=target.rates, confidence=None)
            self.trade_off = frontiers.misses_chart(
                words, min(max(float(np.nan_to_num(lax.type2)), 1.2 * (target.beta or 0.05)), 1)
            )
        else:
            self.trade_off = frontiers.limit_chart(words, target.limits[0])
        self.cap_marks = cap_marks(self.trade_off, target.max_gamma)

    def leading(self) -> list[Chart]:
        return [leading_picture(self.subject, self.words, self.target), self.trade_off]

    def more(self) -> list[Chart]:
        words, source, widest = self.words, self.subject.source, self.widest
        rates, level = self.target.rates, self.target.level

        def charts() -> list[Chart]:
            frontier = frontiers.frontier_chart(words, source, rates, widest)
            return [frontier, frontiers.map_chart(words, source, rates, level, widest)]

        return self.subject.remember((rates, level, widest, words), charts) if self.limits_false_alarms else []

    def controls(self) -> list[Control]:
        target = self.target
        controls = [self._control(limit.name, _slider_label(limit), limit.rate.side) for limit in target.limits]
        if target.gamma is not None:
            other_side = 1 - (controls[0].side or 0)
            controls.append(self._control("gamma", f"{capital(self.words.undecided)} at most", other_side))
        return controls

    def _control(self, setting: str, label: str, side: int | None) -> Control:
        return Control(setting, label, getattr(self.target, setting), self._track(setting), side=side)

    def _stops(self, setting: str) -> list[float]:
        stops = {"alpha": ERROR_STOPS, "beta": ERROR_STOPS, "gamma": gamma_stops(self.target)}
        return affordable(stops.get(setting, USUAL_STOPS), self.subject, self.target)

    def _track(self, setting: str) -> Track:
        key = ("track", setting, moved(self.target, setting, None), self.words)
        return self.subject.remember(key, lambda: Track(self._stops(setting), partial(self._frames, setting)))

    def _frames(self, setting: str) -> list[Frame]:
        stops, first = self._stops(setting), setting == self.target.limits[0].name
        if self.limits_false_alarms and first:
            curves = self._misses(stops)
        else:  # the curve is for the first limit, given the others, so it goes while one of those moves
            curves = [self.curve() if first or self.limits_false_alarms else self.cap_marks] * len(stops)
        tried = (attempt(self.subject, moved(self.target, setting, stop), quick=True) for stop in stops)
        return [self.frame(made, self.subject.quick, curve) for made, curve in zip(tried, curves, strict=True)]

    def _misses(self, alphas: list[float]) -> list[list[Mark]]:
        found = ic.frontier(
            self.subject.source,
            np.array(alphas)[:, None],
            gamma=frontiers.GAMMAS,
            rates=self.target.rates,
            confidence=self.target.level,
        )
        return [frontiers.curve_marks(frontiers.GAMMAS, misses) + self.cap_marks for misses in found.type2]

    def curve(self, *, brief: bool = False) -> list[Mark]:
        """Draw the trade-off between the first limit and the share reviewed, given the other limits."""
        if self.limits_false_alarms:
            return self._misses([self.target.alpha or 0])[0]
        setting, uncapped = self.target.limits[0].name, replace(self.target, max_gamma=None)

        def marks() -> list[Mark]:
            stops = thinned(self._stops(setting), 2)
            results = (preview(self.subject, moved(uncapped, setting, stop)) for stop in stops)
            return frontiers.curve_marks([own.gamma if own and _meets_first(own) else np.nan for own in results], stops)

        if brief:
            return self.cap_marks
        return self.cap_marks + self.subject.remember(("curve", moved(uncapped, setting, None), setting), marks)

    def refused(self, target: Target, reason: str, curve: list[Mark]) -> Frame:
        limits = [point_mark(target.alpha or 0, target.beta, colour=LIMITS_COLOUR)] if target.beta else []
        headline = f"{stressed('These limits are out of reach')} for these {self.words.cases}."
        return Frame(headline, [], {self.trade_off.name: curve, "map": limits}, reason)

    def frame(self, made: Attempt, source: ic.Source, curve: list[Mark]) -> Frame:
        words, target, result = self.words, made.target, made.result
        if result is None:
            return self.refused(target, why_not(made), curve)
        assert result.outcome is not None
        rule, shading = rule_on_picture(self.subject, words, result.rule, source)
        summary = outcomes.headline(words, result)
        if target.objective == "neyman_pearson" and not result.not_met:
            summary += f" {outcomes.denominators(words, target.rates, result.outcome)}"
        details = [summary, rule, *under_the_rule(self.subject, words, result)]
        marks = {"after": shading} | self._points(result, curve)
        standing, glance = headlines.evidence(words, source, result), at_a_glance(self.subject, words, result)
        if result.not_met:
            standing = f"Not met: {targets.limits_in_words(result.not_met)}. {standing}"
        return Frame(headlines.of_target(words, result), details, marks, standing, **glance)

    def _points(self, result: Result, curve: list[Mark]) -> dict[str, list[Mark]]:
        """Show where the rule lies on each chart of its rates, by the chart's name."""
        target, name = result.target, self.trade_off.name
        if not self.limits_false_alarms:
            point = [point_mark(result.gamma, target.limits[0].value)] if _meets_first(result) else []
            return {name: curve + point}
        false_alarms, misses = (result.rate(rate) or 0 for rate in ic.ERROR_TYPES[target.rates])
        return {
            name: [*curve, point_mark(result.gamma, misses)],
            "frontier": [point_mark(false_alarms, misses)],
            "map": [point_mark(target.alpha or 0, target.beta or misses, colour=LIMITS_COLOUR)],
        }
