"""Limits on each kind of error: false alarms with misses or review (Neyman–Pearson), or the four usual rates."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial

import numpy as np

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.limit_map import LimitMap, Span, mapped_limits
from ...study.result import Attempt, Result, attempt, best_case, preview
from ...study.subject import Subject
from ...study.target import Target
from .. import grids, headlines
from ..figures import frontiers
from ..figures.chart import Chart, cap_marks, point_mark, rate_axis
from ..figures.limit_map import map_chart
from ..figures.specs import Mark
from ..sentences import cautions, outcomes, targets
from ..words import Words, capital, percent, stressed, without_blanks
from .common import at_a_glance, beyond_the_counts, dots_of, leading_picture, rule_on_picture, why_not
from .stops import affordable, gamma_stops, moved, thinned
from .view import Control, Frame, Surface, Track, View

ERROR_STOPS = [k / 400 for k in range(1, 101)]
USUAL_STOPS = [k / 1000 for k in (*range(20, 500, 20), *range(500, 950, 10), *range(950, 990, 2), *range(990, 1000))]
STOPS_CARRIED = range(15)


def two_errors_view(made: Calibration, words: Words, brief: bool) -> View:
    subject, target, result = made.subject, made.target, made.result
    limits = mapped_limits(target)
    builder = _Mapped(subject, target, words, limits) if limits else _OneLimit(subject, target, words)
    charts = [leading_picture(subject, words, target), *builder.charts(brief=brief)]
    frame = builder.frame(made, subject.source, builder.curve(brief=brief))
    view = View(frame, charts, leading=len(charts), dots=dots_of(subject, words))
    if brief:
        return view
    view.controls, view.surface = builder.controls(), builder.surface()
    if result is None:
        return view
    view.warnings, view.grids = cautions.of_result(words, result), grids.of_result(words, made)
    if is_classical := _limits_false_alarms(target):
        view.grids.insert(0, grids.both_meanings(words, made.point.outcome))
        view.notes += without_blanks(_most_useful_review(subject, target, words))
    if best := best_case(subject, target):
        view.notes.append(outcomes.best_case(words, best, with_misses=is_classical))
    return view


def _limits_false_alarms(target: Target) -> bool:
    return target.objective == "neyman_pearson" and target.alpha is not None


def _most_useful_review(subject: Subject, target: Target, words: Words) -> str | None:
    if target.each_group:
        return None
    gamma = ic.exhaustion_gamma(subject.quick, target.alpha or 0, rates=target.rates, confidence=target.level)
    if gamma is None:
        return None
    return f"With more than {percent(gamma)} {words.undecided}, no case would be left to be decided {words.name(0)}."


def _slider_label(limit: ic.Limit) -> str:
    return f"{targets.limit_title(limit.name)} at {'least' if limit.at_least else 'most'}"


class _Builder(ABC):
    """Makes a target's charts, and a slider for each limit. A slider's frames hold while the others stay put."""

    def __init__(self, subject: Subject, target: Target, words: Words) -> None:
        self.subject, self.target, self.words = subject, target, words

    @abstractmethod
    def charts(self, *, brief: bool) -> list[Chart]:
        """Return the charts that go beside the picture."""

    @abstractmethod
    def marks(self, made: Attempt, curve: list[Mark]) -> dict[str, list[Mark]]:
        """Show where a rule, or a refused target, lies on each of those charts."""

    def curve(self, *, brief: bool = False) -> list[Mark]:
        return []

    def curves(self, setting: str, stops: list[float]) -> list[list[Mark]]:
        """Return the curve at each stop of a slider."""
        return [self.curve()] * len(stops)

    def surface(self) -> Surface | None:
        return None

    def stops(self, setting: str) -> list[float]:
        stops = {"alpha": ERROR_STOPS, "beta": ERROR_STOPS, "gamma": gamma_stops(self.target)}
        return affordable(stops.get(setting, USUAL_STOPS), self.subject, self.target)

    def controls(self) -> list[Control]:
        target = self.target
        controls = [self._control(limit.name, _slider_label(limit), limit.rate.side) for limit in target.limits]
        if target.gamma is not None:
            other_side = 1 - (controls[0].side or 0)
            controls.append(self._control("gamma", f"{capital(self.words.undecided)} (γ) at most", other_side))
        return controls

    def _control(self, setting: str, label: str, side: int | None) -> Control:
        stops = self.stops(setting)
        key = ("track", setting, moved(self.target, setting, None), self.words, stops[0], stops[-1])
        track = self.subject.remember(key, lambda: Track(stops, partial(self._frames, setting, stops)))
        return Control(setting, label, getattr(self.target, setting), track, side=side)

    def _frames(self, setting: str, stops: list[float]) -> list[Frame]:
        curves = zip(stops, self.curves(setting, stops), strict=True)
        return [self.frame_for(moved(self.target, setting, stop), curve) for stop, curve in curves]

    def frame_for(self, target: Target, curve: list[Mark]) -> Frame:
        return self.frame(attempt(self.subject, target, quick=True), self.subject.quick, curve)

    def frame(self, made: Attempt, source: ic.Source, curve: list[Mark]) -> Frame:
        words, subject, result, marks = self.words, self.subject, made.result, self.marks(made, curve)
        if result is None:
            headline = f"{stressed('These limits are out of reach')} for these {words.cases}."
            return Frame(headline, [], marks, why_not(made))
        rule, marks["after"] = rule_on_picture(subject, words, result.rule, source)
        achieved = outcomes.achieved(words, result) if subject.sample else None
        details = [rule, *without_blanks(achieved), *beyond_the_counts(subject, words, result)]
        standing, glance = headlines.evidence(words, source, result), at_a_glance(subject, words, result)
        if result.not_met:
            standing = f"Not met: {targets.limits_in_words(result.not_met)}. {standing}"
        return Frame(headlines.of_target(words, result), details, marks, standing, **glance)


class _Mapped(_Builder):
    """Two limits or more: a map of the share reviewed over two of them, and their frontiers."""

    def __init__(self, subject: Subject, target: Target, words: Words, limits: tuple[ic.Limit, ic.Limit]) -> None:
        super().__init__(subject, target, words)
        self.limits = limits
        self.across, self.up = (Span.of(subject, limit) for limit in limits)
        unmapped = moved(moved(target, self.across.name, None), self.up.name, None)
        self.key = (unmapped, self.across, self.up, words)

    def charts(self, *, brief: bool) -> list[Chart]:
        def made() -> list[Chart]:
            one_threshold = self.limits[0].rate.side == self.limits[1].rate.side  # it sets both, whatever is reviewed
            if one_threshold or self.subject.source.window:  # frontiers need labels for cases of every score
                return [replace(self._map(brief=brief), tab="")]
            return [self._map(brief=brief), self._frontiers()]

        return self.subject.remember(("map", *self.key), made)

    def _map(self, *, brief: bool) -> Chart:
        found = LimitMap.of(self.subject, self.target, self.across, self.up, brief=brief)
        spans = zip(self.limits, (self.across, self.up), strict=True)
        across, up = (rate_axis(_slider_label(limit), span.low, span.high) for limit, span in spans)
        chart = map_chart(found, f"{targets.reviewed_title(self.words)}: drag the point", across, up)
        return replace(chart, click="limits", tab="Map", place=self._on_map)

    def _on_map(self, result: Result) -> tuple[float | None, float | None]:
        return result.asked(self.limits[0]), result.asked(self.limits[1])

    def _frontiers(self) -> Chart:
        return replace(frontiers.frontier_chart(self.words, self.subject.quick, self.across, self.up), click="limits")

    def stops(self, setting: str) -> list[float]:
        spans = {span.name: span for span in (self.across, self.up)}
        if setting not in spans:
            return super().stops(setting)
        return affordable(spans[setting].stops, self.subject, self.target)

    def surface(self) -> Surface:
        across, up = self.across, self.up

        def frame_at(x: float, y: float) -> Frame:
            return self.frame_for(moved(moved(self.target, across.name, x), up.name, y), [])

        carried = len(affordable(STOPS_CARRIED, self.subject, self.target))
        surface = Surface((across.name, up.name), (across.stops, up.stops), frame_at, carried)
        return self.subject.remember(("surface", *self.key), lambda: surface)

    def marks(self, made: Attempt, curve: list[Mark]) -> dict[str, list[Mark]]:
        asked = point_mark(getattr(made.target, self.across.name), getattr(made.target, self.up.name))
        x, y = (made.result.rate(span.rate) if made.result else None for span in (self.across, self.up))
        return {"map": [asked], "frontier": [] if x is None or y is None else [point_mark(x, y)]}


class _OneLimit(_Builder):
    """One limit against the share reviewed. With false alarms held, the curve is of the misses."""

    def __init__(self, subject: Subject, target: Target, words: Words) -> None:
        super().__init__(subject, target, words)
        self.is_classical = _limits_false_alarms(target)
        if self.is_classical:
            lax = ic.frontier(subject.quick, min(target.alpha or 0, 0.02), rates=target.rates, confidence=None)
            tallest = min(max(float(np.nan_to_num(lax.type2)), 0.06), 1)
            self.trade_off = frontiers.misses_chart(words, tallest, ic.ERROR_TYPES[target.rates][1])
        else:
            self.trade_off = frontiers.limit_chart(words, target.limits[0])
        self.cap_marks = cap_marks(self.trade_off, target.max_gamma)

    def charts(self, *, brief: bool) -> list[Chart]:
        if not self.is_classical or self.subject.source.window:
            return [replace(self.trade_off, tab="")]
        subject, words = self.subject, self.words
        limits = ic.limits_of(self.target.rates, alpha=self.target.alpha, beta=self.target.alpha)
        spans = tuple(Span.of(subject, limit) for limit in limits)
        made = partial(frontiers.frontier_chart, words, subject.quick, *spans)
        return [self.trade_off, subject.remember(("frontiers", spans, words), made)]

    def curves(self, setting: str, stops: list[float]) -> list[list[Mark]]:
        return self._misses(stops) if self.is_classical and setting == "alpha" else super().curves(setting, stops)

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
        if self.is_classical:
            return self._misses([self.target.alpha or 0])[0]
        setting, uncapped = self.target.limits[0].name, replace(self.target, max_gamma=None)

        def marks() -> list[Mark]:
            stops = thinned(self.stops(setting), 2)
            results = (preview(self.subject, moved(uncapped, setting, stop)) for stop in stops)
            return frontiers.curve_marks([own.gamma if own and own.met else np.nan for own in results], stops)

        if brief:
            return self.cap_marks
        return self.cap_marks + self.subject.remember(("curve", moved(uncapped, setting, None), setting), marks)

    def marks(self, made: Attempt, curve: list[Mark]) -> dict[str, list[Mark]]:
        result, name = made.result, self.trade_off.name
        if result is None or not result.met:
            return {name: curve}
        if not self.is_classical:
            return {name: [*curve, point_mark(result.gamma, made.target.limits[0].value)]}
        false_alarms, misses = (result.rate(rate) or 0 for rate in ic.ERROR_TYPES[made.target.rates])
        return {name: [*curve, point_mark(result.gamma, misses)], "frontier": [point_mark(false_alarms, misses)]}
