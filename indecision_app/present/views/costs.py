"""The costs view: the cheapest rule, its arithmetic, and how it moves with the price of review."""

from functools import cached_property

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.costing import Costing, Front
from ...study.result import Result
from .. import grids, headlines
from ..figures import cost_charts, distributions
from ..figures.chart import Chart, point_mark
from ..grids import Grid
from ..rule_words import rule_in_words
from ..sentences import cautions, costs, outcomes
from ..words import Words, number, percent, percent_if_known, stressed, without_blanks
from .common import at_a_glance, dots_of, leading_picture, rule_on_picture, why_not
from .stops import round_stops
from .view import Control, Frame, Track, View, picture_of

ALARM_LEVELS = (0.1, 0.2, 0.3)
METRIC_RULES = {"accuracy": "Most probable class", "balanced": "Balanced rule", "own": "The rule for these costs"}
SIMPLER_POLICY = "A simpler policy did better here. The scores may not be true probabilities: recalibrate them."


def cost_view(made: Calibration, words: Words, brief: bool) -> View:
    subject, target, result = made.subject, made.target, made.result
    if result is None:
        no_labels = made.refusal and made.refusal.cause == "uneven_labels"
        what = "The cost cannot be measured" if no_labels else "This cap on reviews is out of reach"
        headline = f"{stressed(what)} for these {words.cases}."
        return View(Frame(headline, [why_not(made)]))
    point, costing = made.point, Costing.of(subject, target)
    assert isinstance(point, ic.CostPoint)
    builder = subject.remember((costing.target, words), lambda: _CostViewBuilder(costing, words))
    price = costing.average_price(target.abstain_cost)
    charts = builder.charts(with_review=price is not None, brief=brief)
    may_lead = [chart for chart in charts if chart.name != "reliability"]
    frame = builder.frame(result, subject.source)
    view = View(frame, charts, leading=min(len(may_lead), 2), dots=dots_of(subject, words, target.amount))
    if brief:
        return view
    view.warnings = without_blanks(
        costs.why_recalibrated(words, made.recalibration), *cautions.of_result(words, result)
    )
    view.notes = without_blanks(costs.held_out_cost(words, point), _implied(words, result, costing), *builder.notes())
    if price is not None:
        view.controls = [Control("price", cost_charts.PRICE, price, builder.track, in_percent=False)]
        view.notes += without_blanks(outcomes.end_to_end(words, result), outcomes.perfect_reviewers(result))
        if costing.is_beaten(point, price):
            view.warnings.append(SIMPLER_POLICY)
    view.grids = [grids.arithmetic(words, point.bill, target), *builder.grids()]
    view.grids += grids.of_result(words, made)
    return view


def _implied(words: Words, result: Result, costing: Costing) -> str:
    """Restate a cost rule in the terms of an error target."""
    sentence = (
        f"These costs imply {percent(result.gamma)} {words.undecided} (γ) and an error rate of "
        f"{percent_if_known(result.risk)} (δ)."
    )
    if result.target.abstain_cost is not None:
        sentence += f" Review stops paying at a price of {number(costing.curve.highest_price)}."
    return sentence


class _CostViewBuilder:
    """Holds what does not change with the price of review, and makes a frame for any price."""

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

    def charts(self, *, with_review: bool, brief: bool) -> list[Chart]:
        """Return the charts in order. The first two lead."""
        charts = [*self.picture, *self.price_charts] if with_review else self.picture
        if brief and len(charts) > 1:
            return charts
        if self.pictured:
            order = ["after", "cost", "front", "reviews", "reliability"]
        elif self.subject.n_classes == 2:
            order = ["front", "cost", "reviews", "reliability"]
        else:
            order = ["reviews", "cost"]
        return sorted([*charts, *self._explaining], key=lambda chart: order.index(chart.name))

    def frame(self, result: Result, source: ic.Source) -> Frame:
        words, subject, costing, marks = self.words, self.subject, self.costing, {}
        price, gamma, cost = costing.average_price(result.target.abstain_cost), result.gamma, result.cost or 0
        if self.pictured:
            sentence, marks["after"] = rule_on_picture(subject, words, result.rule, source)
        else:
            sentence = rule_in_words(words, result.rule)
        reviewing_all = None
        if price is not None:
            marks |= {"cost": [point_mark(price, cost * words.volume)], "reviews": [point_mark(price, gamma)]}
            reviewing_all = costing.reviewing_all(price)
        standing = costs.savings(words, cost, costing.deciding_all(price or 0), reviewing_all)
        details = [sentence]
        if costing.amounts is not None and costing.best_threshold:
            details.append(costs.saving_by_amount(words, costing.unreviewed.bill.per_case, costing.best_threshold))
        details += without_blanks(outcomes.unscored(words, gamma, subject.sample))
        glance = at_a_glance(subject, words, result, Result.of(costing.target, costing.unreviewed).system_errors)
        return Frame(headlines.of_costs(words, price, gamma, cost), details, marks, standing, **glance)

    def _front_chart(self, front: Front) -> Chart:
        """Draw misses against false alarms, with the rule for these costs and the line of equal cost through it."""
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
        """Compare the threshold that follows from the costs with the one that did best on this file."""
        words, sample, best = self.words, self.subject.sample, self.costing.best_threshold
        if not (sample and best):
            return []
        on_this_file = costs.best_threshold(words, best, sample)
        if self.costing.amounts is not None:
            return [on_this_file]
        unreviewed = self.costing.unreviewed
        rule, cost = rule_in_words(words, unreviewed.rule, sample), number(unreviewed.bill.per_case * words.volume)
        return [
            f"With no review, one threshold follows from the costs alone. {rule} That costs {cost}.",
            f"{on_this_file} A gap between the two comes from chance, or from scores that are not calibrated.",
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
        header, asked = ["Rule", "Accuracy", "Balanced accuracy"], "own" not in self.costing.by_metric
        return [Grid("Rule by metric, with no review", header, rows, leads=asked)] if rows else []
