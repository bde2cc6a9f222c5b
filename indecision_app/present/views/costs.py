"""The costs view: the cheapest rule, its arithmetic, and how it moves with the price of review."""

from functools import cached_property

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.costing import Costing, Front
from ...study.result import Result
from .. import grids, headlines, sentences
from ..figures import cost_charts, distributions
from ..figures.chart import Chart, point_mark
from ..grids import Grid
from ..rule_words import rule_in_words
from ..words import Words, number, percent, stressed
from .view import (
    Control,
    Frame,
    Track,
    View,
    at_a_glance,
    dots_of,
    leading_picture,
    picture_of,
    present,
    round_stops,
    rule_on_picture,
    why_not,
)

ALARM_LEVELS = (0.1, 0.2, 0.3)
METRIC_RULES = {"accuracy": "Most probable class", "balanced": "Balanced rule", "own": "The rule for these costs"}
SIMPLER_POLICY = "A simpler policy did better here. The scores may not be true probabilities: recalibrate them."


def cost_view(made: Calibration, words: Words, brief: bool) -> View:
    subject, target, result = made.subject, made.target, made.result
    if result is None:
        headline = f"{stressed('This cap on reviews is out of reach')} for these {words.cases}."
        return View(Frame(headline, [why_not(made)]))
    point, costing = made.point, Costing.of(subject, target)
    assert isinstance(point, ic.CostPoint)
    scene = subject.remember((costing.target, words), lambda: _Scene(costing, words))
    price = costing.average_price(target.abstain_cost)
    charts = [*scene.picture, *(scene.price_charts if price is not None else [])]
    charts = charts if brief and charts[1:] else scene.arranged(charts)
    leading = min(len([chart for chart in charts if chart.name != "reliability"]), 2)
    frame = scene.frame(result, subject.source)
    view = View(frame, charts, leading=leading, dots=dots_of(subject, words, target.amount))
    if brief:
        return view
    view.warnings = present(sentences.recalibration(words, made.recalibration), *sentences.cautions(words, result))
    implied = f"These costs imply {percent(result.gamma)} {words.undecided} (γ) and an error rate of "
    implied += f"{sentences.rate_or_unknown(result.risk)} (δ)."
    if price is not None:
        view.controls = [Control("price", cost_charts.PRICE, price, scene.track, in_percent=False)]
        view.warnings += [SIMPLER_POLICY] if costing.is_beaten(point, price) else []
        implied += f" Review stops paying at a price of {number(costing.curve.highest_price)}."
    view.notes = present(sentences.held_out(words, point), implied, *scene.notes())
    view.notes += present(None if price is None else sentences.reviewers(words, result))
    view.grids = [grids.arithmetic(words, point.bill, target.reviewer_accuracy), *scene.grids()]
    view.grids += grids.of_result(words, made)
    return view


class _Scene:
    """All that does not change with the price of review, with a frame for each stop of its slider."""

    def __init__(self, costing: Costing, words: Words) -> None:
        self.costing, self.subject, self.words = costing, costing.subject, words
        stops = round_stops(1.02 * costing.curve.highest_price or 1.0, zero=True)
        is_band = self.subject.sample is None or isinstance(costing.unreviewed.rule, ic.BandRule)
        self.pictured = costing.amounts is None and is_band
        self.picture = [leading_picture(self.subject, words, costing.target)] if self.pictured else []
        self.price_charts = cost_charts.price_charts(words, costing, stops[-1])
        self.track = Track(stops, lambda: [self.frame(own, self.subject.quick) for own in costing.previews(stops)])

    @cached_property
    def _explaining(self) -> list[Chart]:
        charts = [self._front_chart(front)] if (front := self.costing.front) else []
        if self.subject.sample and self.subject.n_classes == 2:
            charts.append(distributions.reliability_chart(self.words, picture_of(self.subject)))
        return charts

    def arranged(self, charts: list[Chart]) -> list[Chart]:
        """With no picture of the rule, the front leads, or else the reviews; the cost is beside it."""
        order = ["after", "cost", "front", "reviews"] if self.pictured else ["front", "cost", "reviews"]
        order = order if self.subject.n_classes == 2 or self.pictured else ["reviews", "cost"]
        return sorted([*charts, *self._explaining], key=lambda chart: [*order, "reliability"].index(chart.name))

    def frame(self, result: Result, source: ic.Source) -> Frame:
        words, subject, costing, marks = self.words, self.subject, self.costing, {}
        price, gamma, cost = costing.average_price(result.target.abstain_cost), result.gamma, result.cost or 0
        if self.pictured:
            sentence, marks["after"] = rule_on_picture(subject, words, result.rule, source)
        else:
            sentence = rule_in_words(words, result.rule)
        always = None
        if price is not None:
            marks |= {"cost": [point_mark(price, cost * words.volume)], "reviews": [point_mark(price, gamma)]}
            always = costing.reviewing_all(price)
        standing = sentences.savings(words, cost, costing.deciding_all(price or 0), always)
        details = [f"{sentences.spending(words, gamma, cost)} {sentence}"]
        if costing.amounts is not None and costing.best_threshold:
            details.append(sentences.by_amount(words, costing.unreviewed.bill.per_case, costing.best_threshold))
        details += present(sentences.unscored(words, gamma, subject.sample), sentences.set_aside(words, result.target))
        glance = at_a_glance(subject, words, result, Result.of(costing.target, costing.unreviewed).system_errors)
        return Frame(headlines.of_costs(words, price, gamma, cost), details, marks, standing, **glance)

    def _front_chart(self, front: Front) -> Chart:
        """With the theory's rule on it, and the line of equal cost through that."""
        if front.by_amount:
            curves = {"one threshold": front.by_score, "cost-aware rule": front.by_amount}
            chart = cost_charts.front_chart(curves, "Money missed ($FNR)")
        else:
            chart = cost_charts.front_chart({"every threshold": front.by_score}, "Misses (FNR)")
        place = front.false_alarms, front.misses
        line = cost_charts.level_line(*place, front.cost_of_all_false_alarms, front.cost_of_all_misses)
        chart.marks = [*line, point_mark(*place)]
        chart.key("the theory's rule", "dot")
        chart.key("equal cost", "line", dash="dot")
        if (best := self.costing.best_threshold) and not front.by_amount:
            chart.marks.append(point_mark(best.false_alarms, best.misses, "diamond"))
            chart.key("best on this file", "diamond")
        return chart

    def notes(self) -> list[str]:
        words, sample, best, never = (
            self.words,
            self.subject.sample,
            self.costing.best_threshold,
            self.costing.unreviewed,
        )
        if not (sample and best):
            return []
        luckiest = sentences.luckiest(words, best, sample)
        if self.costing.amounts is not None:
            return [luckiest]
        theory, cost = rule_in_words(words, never.rule, sample), number(never.bill.per_case * words.volume)
        return [
            f"With no review, theory says: {theory} That costs {cost}.",
            f"{luckiest} A gap between the two is chance, or scores that are not calibrated.",
        ]

    def grids(self) -> list[Grid]:
        front = self.costing.front
        if front and front.by_amount:
            rows = [
                [name, *(f"{curve.least_misses(level):.2%}" for level in ALARM_LEVELS)]
                for name, curve in (("one threshold", front.by_score), ("cost-aware rule", front.by_amount))
            ]
            header = ["Rule", *(f"False alarms ≤ {percent(level)}" for level in ALARM_LEVELS)]
            return [Grid("The least share of the money missed ($FNR), along each curve", header, rows)]
        rows = [
            [METRIC_RULES[name], f"{1 - (found.risk or 0):.2%}", f"{found.balanced_accuracy:.2%}"]
            for name, found in self.costing.by_metric.items()
        ]
        return [Grid("Rule by metric, with no review", ["Rule", "Accuracy", "Balanced accuracy"], rows)] if rows else []
