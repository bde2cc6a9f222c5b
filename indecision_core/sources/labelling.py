"""How the labelled rows were chosen, where that is known. See "Labels in a window" in docs/methods.md."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..checks import Floats, Mask
from ..promises.walks import Starts, side_walks, window_walks
from ..rules.rule import ABSTAIN, BandRule, ConfidenceRule, Rule
from ..scores import Scores


@dataclass(frozen=True)
class Window:
    """The surest cases, up to an edge. The labelled rows are a plain sample of these, and of no others.

    Attributes
    ----------
    rule : Rule
        It decides just the cases inside, and so is the laxest rule that the labels can speak for.
    side : int or None
        The one class that is decided there, or None for each case's most probable class.
    planned : bool
        Whether a plan put the edge near the limit. If not, the labelled rows are all those past some cut-off.
    """

    rule: Rule
    side: int | None
    planned: bool = False

    @classmethod
    def around(cls, scored: Scores, labelled: Mask) -> Window | None:
        """Find the window of a file in which every row past some score is labelled, and no other."""
        for side, edge, gaps in edges(scored, labelled):
            if not gaps:
                return cls(_deciding_down_to(edge, scored, side), side)
        return None

    @property
    def starts(self) -> Starts:
        return window_walks if self.planned else side_walks

    def holds(self, scored: Scores) -> Mask:
        return self.rule.apply(scored) != ABSTAIN

    def confining(self, rule: Rule) -> Rule:
        """Keep a band within the edge, which a cut in a wide gap of its own side's scores could pass."""
        if isinstance(rule, BandRule) and isinstance(self.rule, BandRule) and rule.log_odds is None:
            return replace(rule, lower=min(rule.lower, self.rule.lower), upper=max(rule.upper, self.rule.upper))
        return rule


@dataclass(frozen=True)
class Labelling:
    """The labelled rows were drawn at random, from a `window` or else from all the rows.

    `skipped` rows were asked for and came back with no label. They are given a truth that is no class.
    """

    window: Window | None = None
    skipped: int = 0


def edges(scored: Scores, labelled: Mask) -> Iterator[tuple[int | None, float, int]]:
    """For each side, give the level of the last labelled row, and how many rows that are as sure have no label."""
    has_score = ~np.isnan(sureness(scored, None))
    inside, outside = labelled & has_score, ~labelled & has_score
    if not (inside.any() and outside.any()):
        return
    for side in (1, 0) if scored.n_classes == 2 else (None,):
        levels = sureness(scored, side)
        edge = float(levels[inside].min())
        yield side, edge, int(np.count_nonzero(levels[outside] >= edge))


def sureness(scored: Scores, side: int | None) -> Floats:
    """Give each case a level that is higher the sooner it is decided, and NaN if it has no score."""
    if side is None:
        return scored.top[1] if scored.missing is None else np.where(scored.missing, np.nan, scored.top[1])
    return scored.levels if side == 1 else -scored.levels


def _deciding_down_to(edge: float, scored: Scores, side: int | None) -> Rule:
    if side is not None:
        return (BandRule(-np.inf, edge) if side == 1 else BandRule(-edge, np.inf)).facing(scored)
    if scored.in_log_odds:
        return ConfidenceRule(float(special.expit(edge)), scored.n_classes, log_odds=edge)
    return ConfidenceRule(edge, scored.n_classes)
