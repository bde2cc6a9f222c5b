"""Limits on each kind of error: false alarms with misses or review (Neyman–Pearson), or the four usual rates."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.result import Attempt, Result, attempt, best_case, preview
from ...study.subject import Subject
from ...study.target import Target
from .. import grids, headlines, sentences
from ..figures import frontiers
from ..figures.chart import Chart, Mark, cap_marks, point_mark
from ..words import Words, capital, percent, stressed
from .view import (
    Control,
    Frame,
    Track,
    View,
    affordable,
    at_a_glance,
    dots_of,
    gamma_stops,
    leading_picture,
    moved,
    present,
    rule_on_picture,
    under_the_rule,
    why_not,
)

ERROR_STOPS = [k / 400 for k in range(1, 101)]
USUAL_STOPS = [k / 1000 for k in (*range(20, 500, 20), *range(500, 950, 10), *range(950, 990, 2), *range(990, 1000))]
LIMITS_COLOUR = "#d55e00"


def two_errors_view(made: Calibration, words: Words, brief: bool) -> View:
    subject, target, result = made.subject, made.target, made.result
    scene = _Scene(subject, target, words)
    frame = scene.frame(made, subject.source, scene.curve(brief=brief))
    view = View(frame, scene.leading(), leading=2, dots=dots_of(subject, words))
    if brief:
        return view
    view.charts, view.controls = [*view.charts, *scene.more()], scene.controls()
    if result is None:
        return view
    view.warnings, view.grids = sentences.cautions(words, result), grids.of_result(words, made)
    if scene.classical:
        view.grids.insert(0, grids.both_meanings(words, made.point.outcome))
        view.notes += present(None if target.each_group else _runs_out(subject, target, words))
    if best := best_case(subject, target):
        missed = f", and {percent(best.rate(ic.ERROR_TYPES[target.rates][1]))} missed" if scene.classical else ""
        view.notes.append(f"{sentences.best_case(words, best.gamma)[:-1]}{missed}.")
    return view


def _runs_out(subject: Subject, target: Target, words: Words) -> str | None:
    gamma = ic.exhaustion_gamma(subject.quick, target.alpha or 0, rates=target.rates, confidence=target.level)
    if gamma is None:
        return None
    return f"Review beyond {percent(gamma)} would leave nobody to call {words.name(0)}: the rule runs out of mass."


def _meets_first(result: Result) -> bool:
    """The trade-off chart is of the first limit, so it shows only rules that meet that."""
    return result.target.limits[0] in result.met


class _Scene:
    """A target's charts, and a slider for each of its limits. A slider's frames hold while only it moves."""

    def __init__(self, subject: Subject, target: Target, words: Words) -> None:
        self.subject, self.target, self.words = subject, target, words
        self.classical = target.objective == "neyman_pearson" and target.alpha is not None
        self.options: dict[str, Any] = {"rates": target.rates, "confidence": target.level}
        self.widest = 0.25 if max(limit.most for limit in target.limits) <= 0.25 else 1.0
        if self.classical:
            lax = ic.frontier(subject.quick, min(target.alpha or 0, 0.02), rates=target.rates, confidence=None)
            self.side = frontiers.misses_chart(
                words, min(max(float(np.nan_to_num(lax.type2)), 1.2 * (target.beta or 0.05)), 1)
            )
        else:
            self.side = frontiers.limit_chart(words, target.limits[0])
        self.cap = cap_marks(self.side, target.max_gamma)

    def leading(self) -> list[Chart]:
        return [leading_picture(self.subject, self.words, self.target), self.side]

    def more(self) -> list[Chart]:
        words, source, widest = self.words, self.subject.source, self.widest

        def charts() -> list[Chart]:
            frontier = frontiers.frontier_chart(words, source, self.target.rates, widest)
            return [frontier, frontiers.map_chart(words, source, self.options, widest)]

        return self.subject.remember((*self.options.values(), widest, words), charts) if self.classical else []

    def controls(self) -> list[Control]:
        target, names = self.target, {"alpha": "False alarms at most", "beta": "Misses at most"}
        sliders = [
            (x.name, names.get(x.name) or f"{capital(x.rate.title)} at least", x.rate.side) for x in target.limits
        ]
        if target.gamma is not None:
            sliders.append(("gamma", f"{capital(self.words.undecided)} at most", 1 - (sliders[0][2] or 0)))
        return [
            Control(name, label, getattr(target, name), self._track(name), side=side) for name, label, side in sliders
        ]

    def _stops(self, setting: str) -> list[float]:
        stops = {"alpha": ERROR_STOPS, "beta": ERROR_STOPS, "gamma": gamma_stops(self.target)}
        return affordable(stops.get(setting, USUAL_STOPS), self.subject, self.target)

    def _track(self, setting: str) -> Track:
        key = ("track", setting, moved(self.target, setting, None), self.words)
        return self.subject.remember(key, lambda: Track(self._stops(setting), partial(self._frames, setting)))

    def _frames(self, setting: str) -> list[Frame]:
        stops, first = self._stops(setting), setting == self.target.limits[0].name
        if self.classical and first:
            curves = self._misses(stops)
        else:  # the curve is for the first limit, given the others, so it goes while one of those moves
            curves = [self.curve() if first or self.classical else self.cap] * len(stops)
        tried = (attempt(self.subject, moved(self.target, setting, stop), quick=True) for stop in stops)
        return [self.frame(made, self.subject.quick, curve) for made, curve in zip(tried, curves, strict=True)]

    def _misses(self, alphas: list[float]) -> list[list[Mark]]:
        found = ic.frontier(self.subject.source, np.array(alphas)[:, None], gamma=frontiers.GAMMAS, **self.options)
        return [frontiers.curve_marks(frontiers.GAMMAS, misses) + self.cap for misses in found.type2]

    def curve(self, *, brief: bool = False) -> list[Mark]:
        if self.classical:
            return self._misses([self.target.alpha or 0])[0]
        setting, uncapped = self.target.limits[0].name, replace(self.target, max_gamma=None)

        def marks() -> list[Mark]:
            stops = self._stops(setting)[::-2][::-1]
            results = (preview(self.subject, moved(uncapped, setting, stop)) for stop in stops)
            return frontiers.curve_marks([own.gamma if own and _meets_first(own) else np.nan for own in results], stops)

        return self.cap + (
            [] if brief else self.subject.remember(("curve", moved(uncapped, setting, None), setting), marks)
        )

    def refused(self, target: Target, reason: str, curve: list[Mark]) -> Frame:
        limits = [point_mark(target.alpha or 0, target.beta, colour=LIMITS_COLOUR)] if target.beta else []
        headline = f"{stressed('These limits are out of reach')} for these {self.words.cases}."
        return Frame(headline, [], {self.side.name: curve, "map": limits}, reason)

    def frame(self, made: Attempt, source: ic.Source, curve: list[Mark]) -> Frame:
        words, target, result = self.words, made.target, made.result
        if result is None:
            return self.refused(target, why_not(made), curve)
        assert result.outcome is not None
        type1, type2 = result.outcome.error_types(target.rates)
        sentence, shading = rule_on_picture(self.subject, words, result.rule, source)
        details = [sentences.headline(words, result), sentence, *under_the_rule(self.subject, words, result)]
        if target.objective == "neyman_pearson" and not result.not_met:
            other = result.outcome.error_types("paper" if target.rates == "per_class" else "per_class")
            details[0] += f" {sentences.denominators(words, target.rates, other)}"
        marks = {"after": shading, self.side.name: list(curve)}
        if self.classical:
            marks[self.side.name].append(point_mark(result.gamma, type2 or 0))
            marks["frontier"] = [point_mark(type1 or 0, type2 or 0)]
            marks["map"] = [point_mark(target.alpha or 0, target.beta or type2 or 0, colour=LIMITS_COLOUR)]
        elif _meets_first(result):
            marks[self.side.name].append(point_mark(result.gamma, target.limits[0].value))
        standing, glance = headlines.standing(words, source, result), at_a_glance(self.subject, words, result)
        if result.not_met:
            standing = f"Not met: {sentences.limits_in_words(result.not_met)}. {standing}"
        return Frame(headlines.of_target(words, result), details, marks, standing, **glance)
