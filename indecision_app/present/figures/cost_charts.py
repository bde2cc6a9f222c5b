"""Cost and abstention against the price of review, and the front that a cost rule touches."""

import numpy as np

import indecision_core as ic

from ...study.costing import Costing
from ...study.result import Result
from ..sentences.targets import reviewed_title
from ..words import Words
from .chart import ACCENT, NEUTRAL, REVIEW, SECOND, Chart, axis, line_mark, rate_axis
from .specs import Mark

PRICE = "Price of one review"


def price_charts(words: Words, costing: Costing, dearest: float) -> list[Chart]:
    prices = np.linspace(0, dearest, 161)
    gamma, cost = costing.curve.at(prices, costing.target.max_gamma)
    cost = cost * words.volume
    never = [costing.deciding_all(price) * words.volume for price in (0, dearest)]
    always = [costing.reviewing_all(price) * words.volume for price in (0, dearest)]
    low, high = min(cost.min(), *never, 0), max(cost.max(), *never, always[0], 0)
    up = axis(f"Cost of {words.of_volume}", low, high + 0.2 * (high - low or 1))
    spending = Chart("cost", "The trade-off: drag the point", axis(PRICE, 0, dearest), up, click="frame")
    spending.line("cheapest rule", prices, cost)
    spending.line("deciding all", [0, dearest], never, NEUTRAL, "dot")
    spending.line("reviewing all", [0, dearest], always, REVIEW, "dash")
    up = rate_axis(reviewed_title(words), 0, 1.02)
    reviews = Chart("reviews", "Reviews against their price", axis(PRICE, 0, dearest), up, click="frame")
    reviews.line("cheapest rule", prices, gamma)
    spending.place = lambda result: (_price(result), result.cost and result.cost * words.volume)
    reviews.place = lambda result: (_price(result), result.gamma)
    for chart in (spending, reviews):
        chart.key("this rule", "dot")
    return [spending, reviews]


def _price(result: Result) -> float | None:
    price = result.target.abstain_cost
    return None if isinstance(price, tuple) else price


def front_chart(fronts: dict[str, ic.TradeOff], missed: str) -> Chart:
    chart = Chart(
        "front", "Misses and false alarms, with no review", rate_axis("False alarms (FPR)"), rate_axis(missed)
    )
    styles = ((SECOND if len(fronts) > 1 else ACCENT, "solid"), (NEUTRAL, "dash"))
    for (name, front), (colour, dash) in zip(reversed(fronts.items()), styles, strict=False):
        progress = front.false_alarms + 1 - front.misses  # even steps along the curve, whichever way it runs
        kept = np.unique(np.searchsorted(progress, np.linspace(0, progress[-1], 300)))
        chart.line(name, front.false_alarms[kept], front.misses[kept], colour, dash)
    return chart


def level_line(false_alarms: float, misses: float, per_alarm: float, per_miss: float) -> list[Mark]:
    """Draw the line through all the pairs of rates that cost the same as this pair."""
    if per_miss <= 0 or per_alarm <= 0:
        return []
    level = per_alarm * false_alarms + per_miss * misses
    return [line_mark([0, level / per_alarm], [level / per_miss, 0])]
