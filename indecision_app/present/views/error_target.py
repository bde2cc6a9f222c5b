"""The error-target view: δ or γ for any source."""

from dataclasses import replace
from functools import cached_property

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.result import Attempt, attempt, best_case, deciding_all, preview
from ...study.subject import Subject
from ...study.target import Target
from .. import grids, headlines, sentences
from ..figures import distributions, error_curves
from ..figures.chart import Chart, Mark, cap_marks, line_mark, point_mark
from ..figures.distributions import picture_chart, region_marks
from ..words import Words, capital, exact_percent, percent, stressed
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
    picture_of,
    present,
    round_stops,
    rule_on_picture,
    under_the_rule,
    why_not,
)


def error_view(made: Calibration, words: Words, brief: bool) -> View:
    subject, target, result = made.subject, made.target, made.result
    by_error = target.objective == "error"
    setting = "delta" if by_error else "gamma"
    scene = subject.remember(
        (moved(target, setting, None), words, brief), lambda: _Scene(subject, target, words, brief)
    )
    frame = scene.frame(made, subject.quick if brief else subject.source)
    view = View(frame, scene.leading, leading=len(scene.leading), dots=dots_of(subject, words))
    if brief:
        return view
    label = "Wrong at most" if by_error else f"{capital(words.undecided)} at most"
    control = Control(setting, label, getattr(target, setting), scene.track)
    view.charts, view.controls = [*scene.leading, *scene.more], [control]
    if result is None:
        lowest = _lowest(subject.source, target) if by_error else subject.source.least_gamma
        stops = (stop for stop in scene.track.stops if stop > max(lowest, getattr(target, setting)))
        nearest = next((stop for stop in stops if preview(subject, moved(target, setting, stop))), None)
        view.controls = [replace(control, within_reach=nearest)]
        return view
    view.warnings, view.grids = sentences.cautions(words, result), grids.of_result(words, made)
    view.notes = present(
        None if words.accepts else sentences.implied_price(result.rule), _free_saving(subject, target, words)
    )
    if scene.curve:
        view.notes.append(
            f"For comparing models, lower is better: AURC {scene.curve.aurc:.4g}, AUGRC {scene.curve.augrc:.4g}."
        )
    if subject.n_classes > 2 and subject.labelled:
        view.charts = [*view.charts, error_curves.class_chart(words, made.point.outcome)]
    return view


def _lowest(source: ic.Source, target: Target) -> float:
    """A class or a group may do better than all together, so for those nothing is ruled out in advance."""
    if target.each_class or target.each_group:
        return 0
    return ic.lowest_delta(source, confidence=target.level, band=target.band) or 0


class _Scene:
    """All that does not change as the slider moves, with a frame for each of its stops."""

    def __init__(self, subject: Subject, target: Target, words: Words, brief: bool) -> None:
        self.subject, self.target, self.words, self.picture = subject, target, words, picture_of(subject)
        self.everything = deciding_all(subject, target)
        self.bayes = self.everything.risk
        self.curve = ic.risk_curve(subject.quick, band=target.band) if subject.labelled else None
        self.leading, self.fixed = [leading_picture(subject, words, target)], list[Mark]()
        if self.curve:
            chart = error_curves.risk_chart(words, subject.source, self.curve, 0 if brief else subject.source.floor)
            self.fixed = chart.marks = chart.marks + cap_marks(chart, target.max_gamma)
            if target.confidence:
                chart.key("best case", "ring")
            self.leading.append(chart)

    @cached_property
    def track(self) -> Track:
        target = self.target
        if target.objective == "error":
            return self._delta_track(target, self.subject.quick)
        stops = affordable(gamma_stops(target), self.subject, target)
        return Track(stops, lambda: [self._stop(replace(target, gamma=gamma)) for gamma in stops])

    def _delta_track(self, target: Target, quick: ic.Source) -> Track:
        lowest = _lowest(quick, target)
        counted = (
            self.subject.sample.total - quick.unlabelled - quick.repeats
            if self.subject.sample and target.confidence
            else 0
        )
        # Deciding everything needs more than the observed error before it can be promised.
        enough = ic.exact_interval(round(counted * (self.bayes or 0)), counted, 0.995)[1] if counted else self.bayes
        room = 2 if target.each_class or target.each_group else 1.03  # some cell is worse than the whole
        stops = [delta for delta in round_stops(max(room * (enough or 0), 1.2 * lowest, 1e-6)) if delta < 1]
        stops = affordable(stops, self.subject, target)

        def frame(delta: float) -> Frame:
            if delta < lowest:
                return self._refusal(
                    replace(target, delta=delta), f"The lowest error rate within reach is about {percent(lowest)}."
                )
            return self._stop(replace(target, delta=delta))

        return Track(stops, lambda: list(map(frame, stops)))

    @cached_property
    def more(self) -> list[Chart]:
        subject, words, picture, charts = self.subject, self.words, self.picture, []
        if subject.labelled:
            title = (
                f"{capital(words.deciding)} every {'answer' if words.accepts else 'case'}: {percent(self.bayes)} wrong"
            )
            charts.append(picture_chart(picture, words, "before", title, review=False))
            charts[0].marks = region_marks(picture, words, picture.regions(self.everything.rule, subject.quick))
        if subject.labelled and not picture.by_confidence:
            charts.append(distributions.posterior_chart(words, picture))
        if subject.n_classes == 3:
            charts.append(distributions.triangle_chart(words, subject.source))
        return charts

    def _stop(self, target: Target) -> Frame:
        return self.frame(attempt(self.subject, target, quick=True), self.subject.quick)

    def _refusal(self, target: Target, reason: str) -> Frame:
        words, delta = self.words, target.delta
        asked = f"{exact_percent(delta)} wrong" if delta else f"{exact_percent(target.gamma or 0)} {words.undecided}"
        verdict = "cannot be promised" if delta and self.subject.source.uneven_labels else "is out of reach"
        headline = f"{stressed(f'{asked} {verdict}')} for these {words.cases}."
        return Frame(headline, [], {"risk": self._limits(target)}, reason)

    def _limits(self, target: Target) -> list[Mark]:
        asked = (
            [line_mark([0, 1], [target.delta] * 2, f"at most {exact_percent(target.delta)}")] if target.delta else []
        )
        return [*self.fixed, *asked]

    def frame(self, made: Attempt, source: ic.Source) -> Frame:
        words, subject, target, result = self.words, self.subject, made.target, made.result
        best = best_case(subject, target)
        unpromised = [sentences.best_case(words, best.gamma)] if best else []
        if result is None:
            return replace(self._refusal(target, why_not(made)), details=unpromised)
        rule, shading = rule_on_picture(subject, words, result.rule, source)
        bands = [mark for mark in shading if "band" in mark]
        marks = {"after": shading, "reliability" if subject.sample else "posterior": bands}
        if not (subject.sample or target.each_class):
            marks["posterior"] = bands + distributions.threshold_marks(self.picture, result.rule)
        if source.n_classes == 3 and isinstance(result.rule, ic.ConfidenceRule):
            marks["triangle"] = distributions.triangle_marks(result.rule.tau)
        details = [f"{sentences.split(words, result.gamma, result.risk)} {rule}"]
        below = under_the_rule(subject, words, result)
        if result.risk is not None and self.bayes is not None:
            marks["risk"] = [point_mark(result.gamma, result.risk), *self._limits(target)]
            marks["risk"] += [point_mark(best.gamma, best.risk or 0, "ring")] if best else []
            details.append(sentences.benefit(words, result, self.everything))
            below = [line for line in below if line != sentences.reviewers(words, result)]  # the benefit says that
        unreviewed = None if self.bayes is None else self.everything.system_errors
        glance = at_a_glance(subject, words, result, unreviewed)
        standing = headlines.standing(words, source, result)
        return Frame(headlines.of_target(words, result), [*details, *below, *unpromised], marks, standing, **glance)


def _free_saving(subject: Subject, target: Target, words: Words) -> str | None:
    """What two separate thresholds would save over a band centred on 50%."""
    if target.objective != "error" or not subject.sample or subject.n_classes > 2 or subject.source.direction:
        return None
    if words.accepts or target.each_class:
        return None
    free, centred = (preview(subject, replace(target, band=band)) for band in ("free", None))
    if free is None:
        return None
    found = f"With two free thresholds, {words.count(free.gamma)} of {words.of_volume} are {words.undecided}"
    if centred is None:
        return f"{found}; a band centred on 50% cannot meet this target."
    gap = centred.gamma - free.gamma
    if gap <= 0 and not target.band:
        return None
    cost = " Under a promise they can do worse, since some rows go to placing them." * (gap < 0)
    return capital(
        f"{found}: {words.difference(*sorted([centred.gamma, free.gamma], reverse=True))} "
        f"{'fewer' if gap >= 0 else 'more'} than with a band centred on 50%.{cost}"
    )
