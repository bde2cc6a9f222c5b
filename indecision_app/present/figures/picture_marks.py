"""What is drawn over the picture of the cases: a rule's regions, and the handles that can be dragged."""

from itertools import pairwise
from typing import Literal

import numpy as np

import indecision_core as ic

from ...study.picture import Picture
from ..words import Words, number, percent
from .chart import class_colour, short
from .specs import BandMark, EdgeMark, Grip, Mark, MistakesMark, ZoneMark
lazy from ...study.families import MixtureSpec, Parameter

MOST_EDGES = 4
GRIP_NAMES = {"centres": "Move {} sideways", "priors": "Make {} commoner or rarer", "spreads": "Widen or narrow {}"}


def region_marks(picture: Picture, words: Words, regions: list[ic.Region]) -> list[Mark]:
    """Shade where cases go to review, name the decision elsewhere, and hatch the mistakes."""
    low, high = picture.x_range
    visible = [region for region in regions if region.start < high and region.end > low]
    spans = [(region, [short(max(region.start, low)), short(min(region.end, high))]) for region in visible]
    marks: list[Mark] = []
    for region, span in spans:
        share = round(region.abstain_share, 6)
        if share > 0:
            label = words.undecided if share == 1 else f"{percent(share)} at random"
            marks.append(BandMark(band=span, share=share, label=label))
        elif not picture.by_confidence:
            label = "accepted" if words.accepts else f"decide {words.name(_decision(region))}"
            marks.append(ZoneMark(zone=span, label=label))
    return marks + _mistake_marks(spans, curves=picture.heights.shape[1] - bool(picture.source.unseen_share))


def _decision(region: ic.Region) -> int:
    return int(np.argmax(region.chances))


def _mistake_marks(spans: list[tuple[ic.Region, list[float]]], curves: int) -> list[Mark]:
    if curves == 1:  # the cases have no labels
        return []
    return [
        MistakesMark(under=k, spans=[span for own, span in spans if own.chances[k] + own.abstain_share < 1 - 1e-9])
        for k in range(curves)
    ]


def edge_marks(picture: Picture, regions: list[ic.Region], *, rough: bool = False) -> list[Mark]:
    """Put a handle at each edge of a review band. If there are many, only those of the widest band can be dragged."""
    low, high = picture.x_range
    edges = []
    for left, right in pairwise(regions):
        for way, region in (("start", left), ("end", right)):
            if not region.abstain_share and low < left.end < high:
                two_classes = len(region.chances) == 3
                side, label = _decision(region) if two_classes else None, _threshold(picture, left.end, rough)
                edges.append(EdgeMark(edge=short(left.end), way=way, side=side, label=label))
    if len(edges) > MOST_EDGES:
        draggable = _ends_of_widest_band(regions, low, high) or [edges[0]["edge"]]
        for edge in edges:
            edge["spare"] = edge["edge"] not in draggable
    return list(edges)


def _threshold(picture: Picture, x: float, rough: bool) -> str:
    """A threshold on data is a short number, and is given whole. A mixture's has fewer digits while it is `rough`."""
    score = picture.score_at(x)
    if isinstance(picture.source, ic.Mixture):
        decimals = max(2 - int(np.floor(np.log10(np.ptp(picture.x_range)))), 1)
        return number(round(score, decimals if rough else decimals + 4))
    whole = f"{score:.10g}"
    return whole if len(whole) <= 8 else number(score)


def _ends_of_widest_band(regions: list[ic.Region], low: float, high: float) -> list[float]:
    bands = [region for region in regions if region.abstain_share]
    widest = max(bands, key=lambda band: min(band.end, high) - max(band.start, low), default=None)
    return [short(widest.start), short(widest.end)] if widest else []


def grip_marks(picture: Picture, words: Words, spec: MixtureSpec) -> list[Grip]:
    """Put handles on each class of a mixture, to move it, to make it commoner and to widen it."""
    return [grip for k in range(len(spec.families)) for grip in _grips_of_class(picture, words, spec, k)]


def _grips_of_class(picture: Picture, words: Words, spec: MixtureSpec, k: int) -> list[Grip]:
    family, heights = spec.families[k], picture.heights[:, k]
    top = float(np.nanmax(heights[np.isfinite(heights)], initial=0))
    if not top:  # the class is out of the picture
        return []

    def grip(
        field: str, parameter: Parameter, at: tuple[float, float], along: Literal["x", "y"], rate: float, step: float
    ) -> Grip:
        return Grip(
            grip=field,
            k=k,
            at=list(map(short, at)),
            along=along,
            rate=short(rate),
            value=getattr(spec, field)[k],
            least=parameter.least,
            most=parameter.most,
            step=short(step),
            label=GRIP_NAMES[field].format(words.name(k)),
            colour=class_colour(k),
        )

    low, high = picture.x_range
    peak = float(picture.x[heights >= top].mean())
    per_unit = spec.shape if family.discrete and family.shape else 1  # a binomial's mean is trials × chance
    step = _drag_step((high - low) / per_unit)
    grips = [
        grip("centres", family.centre, (peak, 0.45 * top), "x", per_unit, step),
        grip("priors", family.share, (peak, top), "y", top / spec.priors[k], 0.01),
    ]
    if family.spread:
        outwards = 1 if 2 * k >= len(spec.priors) - 1 else -1
        shoulder = peak + outwards * spec.spreads[k]
        at = (shoulder, float(np.interp(shoulder, picture.x, heights)))
        grips.append(grip("spreads", family.spread, at, "x", np.sign(shoulder - peak), step / 2))
    return grips


def _drag_step(span: float) -> float:
    """Return a round step that cuts `span` into at least 90 parts."""
    unit = 10.0 ** np.floor(np.log10(span / 90))
    if span / unit > 450:
        return 5 * unit
    return 2 * unit if span / unit > 180 else unit
