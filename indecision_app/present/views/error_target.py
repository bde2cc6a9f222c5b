"""The error-target view: δ or γ for any source."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.result import Attempt, Result, attempt, best_case, deciding_all, preview
from ...study.subject import Subject
from ...study.target import Target
from .. import grids, headlines
from ..figures import distributions, error_curves, triangle
from ..figures.chart import Chart, cap_marks, line_mark, point_mark
from ..figures.distributions import picture_chart
from ..figures.picture_marks import region_marks
from ..figures.specs import Mark
from ..sentences import cautions, costs, outcomes
from ..words import Words, capital, exact_percent, percent, stressed, without_blanks
from .common import at_a_glance, beyond_the_counts, dots_of, leading_picture, rule_on_picture, why_not
from .stops import affordable, gamma_stops, moved, round_stops
from .view import Control, Frame, Track, View, picture_of


def error_view(made: Calibration, words: Words, brief: bool) -> View:
    subject, target, result = made.subject, made.target, made.result
    setting = "delta" if target.objective == "error" else "gamma"
    builder = subject.remember(
        (moved(target, setting, None), words, brief), lambda: _ErrorViewBuilder(subject, target, words, brief)
    )
    frame = builder.frame(made, subject.quick if brief else subject.source)
    view = View(frame, builder.leading, leading=len(builder.leading), dots=dots_of(subject, words))
    if brief:
        return view
    label = "Wrong at most (δ)" if setting == "delta" else f"{capital(words.undecided)} at most (γ)"
    within_reach = None if result else _nearest_within_reach(subject, target, setting, builder.track.stops)
    view.controls = [Control(setting, label, getattr(target, setting), builder.track, within_reach=within_reach)]
    view.charts = [*builder.leading, *builder.more]
    if result is None:
        return view
    view.warnings, view.grids = cautions.of_result(words, result), grids.of_result(words, made)
    view.notes = _notes(subject, words, result, builder.curve)
    if subject.n_classes > 2 and subject.labelled and made.point.outcome.knows_classes:
        view.charts = [*view.charts, error_curves.class_chart(words, made.point.outcome)]
    return view


def _nearest_within_reach(subject: Subject, target: Target, setting: str, stops: Sequence[float]) -> float | None:
    """Find the first stop past a refused target that has a rule."""
    lowest = _lowest(subject.source, target) if setting == "delta" else subject.source.least_gamma
    laxer = (stop for stop in stops if stop > max(lowest, getattr(target, setting)))
    return next((stop for stop in laxer if preview(subject, moved(target, setting, stop))), None)


def _notes(subject: Subject, words: Words, result: Result, curve: ic.RiskCurve | None) -> list[str]:
    notes = []
    if not words.accepts:
        notes += without_blanks(costs.implied_price(result.rule), _free_saving(subject, result.target, words))
    if curve and not subject.source.unseen_share:
        notes.append(
            f"The area under the risk–coverage curve (AURC) is {curve.aurc:.4g}, and its generalised form (AUGRC) is "
            f"{curve.augrc:.4g}. When you compare models, lower is better."
        )
    return notes


def _lowest(source: ic.Source, target: Target) -> float:
    """Return the lowest error rate within reach. A class or a group may beat the whole, so for those it is 0."""
    if target.each_class or target.each_group:
        return 0
    return ic.lowest_delta(source, confidence=target.level, band=target.band) or 0


class _ErrorViewBuilder:
    """Holds what does not change as the slider moves, and makes a frame for any of its stops."""

    def __init__(self, subject: Subject, target: Target, words: Words, brief: bool) -> None:
        self.subject, self.target, self.words, self.picture = subject, target, words, picture_of(subject)
        self.deciding_all = deciding_all(subject, target)
        curve = ic.risk_curve(subject.quick, band=target.band) if subject.labelled else None
        self.curve = curve if curve and len(curve.gamma) else None  # labels in a window may show none of it
        self.leading, self.fixed_marks = [leading_picture(subject, words, target)], list[Mark]()
        if self.curve:
            chart = error_curves.risk_chart(words, subject.source, self.curve, 0 if brief else subject.source.floor)
            self.fixed_marks = chart.marks = chart.marks + cap_marks(chart, target.max_gamma)
            if target.confidence:
                chart.key("best case", "ring")
            self.leading.append(chart)

    @cached_property
    def track(self) -> Track:
        target = self.target
        if target.objective == "error":
            return self._delta_track(target, self.subject.quick)
        stops = affordable(gamma_stops(target), self.subject, target)
        return Track(stops, lambda: [self._frame_at(replace(target, gamma=gamma)) for gamma in stops])

    def _delta_track(self, target: Target, quick: ic.Source) -> Track:
        lowest = _lowest(quick, target)
        enough = self._error_needing_no_review(quick)
        room = 2 if target.each_class or target.each_group else 1.03  # some cell is worse than the whole
        stops = [delta for delta in round_stops(max(room * enough, 1.2 * lowest, 1e-6)) if delta < 1]
        stops = affordable(stops, self.subject, target)

        def frame(delta: float) -> Frame:
            if delta < lowest:
                return self._refusal(
                    replace(target, delta=delta), f"The lowest error rate within reach is about {percent(lowest)}."
                )
            return self._frame_at(replace(target, delta=delta))

        return Track(stops, lambda: list(map(frame, stops)))

    def _error_needing_no_review(self, quick: ic.Source) -> float:
        """Return a target that deciding everything meets. To be promised, it must be above the observed error."""
        observed, sample = self.deciding_all.risk or 0, self.subject.sample
        if self.curve and quick.window:  # the laxest rule stops at the edge
            observed = float(self.curve.risk[0])
        if not (sample and self.target.confidence):
            return observed
        rows = sample.total - quick.unlabelled - quick.repeats
        return float(ic.exact_interval(round(rows * observed), rows, 0.995)[1]) if rows else observed

    @cached_property
    def more(self) -> list[Chart]:
        """The charts that are a click away."""
        subject, words, picture, charts = self.subject, self.words, self.picture, []
        if subject.labelled and not subject.source.unseen_share:
            noun = "answer" if words.accepts else "case"
            title = f"{capital(words.deciding)} every {noun}: {percent(self.deciding_all.risk)} wrong"
            charts.append(picture_chart(picture, words, "before", title, review=False))
            charts[0].marks = region_marks(picture, words, picture.regions(self.deciding_all.rule, subject.quick))
        if subject.labelled and not picture.by_confidence:
            charts.append(distributions.posterior_chart(words, picture))
        if subject.n_classes == 3:
            charts.append(triangle.triangle_chart(words, subject.source))
        return charts

    def _frame_at(self, target: Target) -> Frame:
        return self.frame(attempt(self.subject, target, quick=True), self.subject.quick)

    def _refusal(self, target: Target, reason: str) -> Frame:
        words, delta = self.words, target.delta
        asked = f"{exact_percent(delta)} wrong" if delta else f"{exact_percent(target.gamma or 0)} {words.undecided}"
        verdict = "cannot be promised" if delta and self.subject.source.uneven_labels else "is out of reach"
        headline = f"{stressed(f'{asked} {verdict}')} for these {words.cases}."
        return Frame(headline, [], {"risk": self._limit_marks(target)}, reason)

    def _limit_marks(self, target: Target) -> list[Mark]:
        asked = [line_mark([0, 1], [target.delta] * 2, f"δ = {exact_percent(target.delta)}")] if target.delta else []
        return [*self.fixed_marks, *asked]

    def frame(self, made: Attempt, source: ic.Source) -> Frame:
        words, subject, target, result = self.words, self.subject, made.target, made.result
        best = best_case(subject, target)
        unpromised = [outcomes.best_case(words, best)] if best else []
        if result is None:
            return replace(self._refusal(target, why_not(made)), details=unpromised)
        rule, shading = rule_on_picture(subject, words, result.rule, source)
        marks = self._rule_marks(result, shading)
        details = [rule, *beyond_the_counts(subject, words, result), *unpromised]
        errors_known = self.deciding_all.risk is not None
        if self.curve and result.risk is not None:
            marks["risk"] = [point_mark(result.gamma, result.risk), *self._limit_marks(target)]
            if best:
                marks["risk"].append(point_mark(best.gamma, best.risk or 0, "ring"))
        glance = at_a_glance(subject, words, result, self.deciding_all.system_errors if errors_known else None)
        standing = headlines.evidence(words, source, result)
        return Frame(headlines.of_target(words, result), details, marks, standing, **glance)

    def _rule_marks(self, result: Result, shading: list[Mark]) -> dict[str, list[Mark]]:
        """Show the rule on each chart of the scores, by the chart's name."""
        rule, marks = result.rule, {"after": shading}
        bands: list[Mark] = [mark for mark in shading if "band" in mark]
        if self.subject.sample:
            marks["reliability"] = bands
        elif isinstance(rule, ic.BandRule | ic.ConfidenceRule) and not result.target.each_class:
            marks["posterior"] = [*bands, distributions.threshold_mark(self.picture, rule.tau)]
        else:
            marks["posterior"] = bands
        if self.subject.n_classes == 3 and isinstance(rule, ic.ConfidenceRule):
            marks["triangle"] = triangle.triangle_marks(rule.tau)
        return marks


def _free_saving(subject: Subject, target: Target, words: Words) -> str | None:
    """Say what two separate thresholds would save over a band that is centred on 50%."""
    two_class_probabilities = subject.sample and subject.n_classes == 2 and not subject.source.direction
    if target.objective != "error" or target.each_class or subject.source.window or not two_class_probabilities:
        return None
    free, centred = (preview(subject, replace(target, band=band)) for band in ("free", None))
    if free is None:
        return None
    found = f"With two free thresholds, {words.count(free.gamma)} of {words.of_volume} are {words.undecided}"
    if centred is None:
        return f"{found}; a band centred on 50% cannot meet this target."
    if free.gamma >= centred.gamma and not target.band:
        return None
    sentence = f"{found}: {words.change(centred.gamma, free.gamma)} than with a band centred on 50%."
    if free.gamma > centred.gamma:
        sentence += " Under a promise they can do worse, since some rows go to placing them."
    return sentence
