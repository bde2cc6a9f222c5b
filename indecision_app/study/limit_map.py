"""The share reviewed over a range of two limits, and the pairs of rates that each share can buy."""

from bisect import bisect_left
from dataclasses import dataclass
from math import isqrt
from typing import Self

import numpy as np

import indecision_core as ic
from indecision_core.checks import Floats, Mask

from .request import Request
from .subject import Subject
from .target import Target
from .tradeoffs import TradeOffs, in_one_pass

SIDE, BRIEF_SIDE = 33, 11  # rules along each axis
MOST_SOLVES, LEAST_SIDE = 230, 5  # where each rule must be solved by itself, in each group
FEWEST_CASES = 40  # on either side of a frontier's band, since the rate of fewer is mostly noise
ROOM = 1.5  # an axis reaches this many times the error of a rule that reviews nothing
SUREST = 0.05  # and starts near the error of this share of the cases


@dataclass(frozen=True)
class Span:
    """The values of a limit that are worth showing. They stay put while the limit moves among them."""

    name: str
    rate: ic.Rate
    low: float
    high: float
    at_least: bool

    @classmethod
    def of(cls, subject: Subject, limit: ic.Limit) -> Self:
        least, most = subject.remember(("span", limit.rate), lambda: _errors_in_reach(subject.quick, limit))
        least, most = min(least, limit.most), max(most, limit.most)
        step = round_step(most - least, 10)
        least, most = step * np.floor(least / step + 1e-9), min(step * np.ceil(most / step - 1e-9), 1)
        low, high = (1 - most, 1 - least) if limit.at_least else (least, most)
        return cls(limit.name, limit.stated, round(low, 12), round(high, 12), limit.at_least)

    @property
    def stops(self) -> list[float]:
        """Round values for a pointer to stop at."""
        step = round_step(self.high - self.low, 125)
        stops = [round(k * step, 12) for k in range(round(self.low / step), round(self.high / step) + 1)]
        return [stop for stop in stops if 0 < stop < 1 and self.low <= stop <= self.high]

    @property
    def from_lax_to_strict(self) -> list[float]:
        return self.stops if self.at_least else self.stops[::-1]

    def spread(self, size: int) -> Floats:
        margin = (self.high - self.low) / 1000  # no limit can be 0% or 100%
        return np.linspace(self.low, self.high, size).clip(margin, 1 - margin)


def round_step(span: float, most_parts: int) -> float:
    """The least round step that cuts `span` into no more than so many parts."""
    unit = 10.0 ** np.floor(np.log10(span / most_parts))
    return float(next(unit * size for size in (1, 2, 5, 10, 20) if span / (unit * size) <= most_parts * (1 + 1e-9)))


def _errors_in_reach(source: ic.Source, limit: ic.Limit) -> tuple[float, float]:
    cuts = ic.Bands.reviewing(source, 0, 101)
    errors = np.nan_to_num(cuts.rate(limit.rate))
    both_kinds = sum(cuts.rate(rate) for rate in ic.ERROR_TYPES["per_class"])
    most = min(max(ROOM * errors[np.nan_to_num(both_kinds, nan=2).argmin()], 0.001), 1)
    surest = ic.Bands.reviewing(source, 1 - SUREST, 2).rate(limit.rate)  # all on one side, then all on the other
    least = 0.8 * np.nan_to_num(surest[0 if limit.rate.side == 1 else 1])
    return (least if most / 10 < least < most / 2 else 0), most


def mapped_limits(target: Target) -> tuple[ic.Limit, ic.Limit] | None:
    """The limits that go across and up the map: one on each class, where there is one."""
    if len(target.limits) < 2:
        return None
    across = next((limit for limit in target.limits if limit.rate.side == 1), target.limits[0])
    others = [limit for limit in target.limits if limit != across]
    return across, next((limit for limit in others if limit.rate.side != across.rate.side), others[0])


@dataclass(frozen=True, eq=False)
class LimitMap:
    """`gamma` and `met` have a row for each `y` and a column for each `x`. Each cell is the rule that would ship."""

    x: Floats
    y: Floats
    gamma: Floats
    met: Mask

    @classmethod
    def of(cls, subject: Subject, target: Target, across: Span, up: Span, *, brief: bool) -> Self:
        """A `brief` map is coarse, for while a class is dragged."""
        request = Request(target)
        side = BRIEF_SIDE if brief else SIDE
        if not in_one_pass(subject, request, rough=True):
            solves = MOST_SOLVES // max(len(subject.layout.groups) // 2, 1)
            side = LEAST_SIDE if brief else max(isqrt(solves), LEAST_SIDE)
        x, y = across.spread(side), up.spread(side)
        if not brief:
            x = np.union1d(x.round(12), _edge(subject, request, across, up))
            y = np.union1d(y.round(12), _edge(subject, request, up, across))
        table = TradeOffs.of(subject, request, {up.name: y.tolist(), across.name: x.tolist()}, rough=True)
        return cls(x, y, table.figures["gamma"].reshape(len(y), -1), table.reachable.reshape(len(y), -1))


def _edge(subject: Subject, request: Request, span: Span, other: Span) -> list[float]:
    """Find the two stops between which a limit goes out of reach, so that the hatching begins just there."""

    def is_unmet(value: float) -> bool:
        values = {span.name: [value], other.name: other.from_lax_to_strict[:1]}
        return not TradeOffs.of(subject, request, values, rough=True).reachable[0]

    stops = span.from_lax_to_strict
    first = bisect_left(stops, True, key=is_unmet)
    return stops[max(first - 1, 0) : first + 1]


def frontier(source: ic.Source, gamma: float, across: Span, up: Span) -> tuple[Floats, Floats]:
    """The two rates of every band that reviews a share γ, or less where scores tie. Nothing is promised."""
    least = FEWEST_CASES / ((1 - gamma) * source.total) if isinstance(source, ic.Sample) else 0
    bands = ic.Bands.reviewing(source, gamma, 80, min(least, 0.1))
    return bands.rate(across.rate), bands.rate(up.rate)
