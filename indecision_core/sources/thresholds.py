"""From positions on a ladder to the rule that ships.

On a mixture, a threshold is the level of the last group taken. On data it may lie anywhere between the last row
decided and the next: the counts, and so the promise, are the same. It is put at a short number well inside that gap,
where typing it in or storing the scores in single precision moves no row.
"""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from scipy import special

from ..ladder import ExactLadder, Ladder
from ..rules.rule import BandRule, ConfidenceRule, Rule, Tie
from ..scores import READABLE_LOG_ODDS, Scores
from ..tolerances import FAR, LEAST_SHARE, SINGLE_STEP
from .source import Cases


def confidence_at_level(ladder: ExactLadder, scores: Scores, position: float) -> Rule:
    if position >= ladder.size:
        return _deciding_all(scores)
    cut, tie = ladder.threshold(position)
    if scores.n_classes == 2:
        return _centred_in_log_odds(cut, tie, scores)
    return ConfidenceRule(float(special.expit(cut)), scores.n_classes, tie, cut)


def confidence_in_gap(cases: Cases, position: int, are_tied: Callable[[int], bool]) -> Rule:
    """`are_tied` says whether the two steps around a position hold more than two cases."""
    ladder, scores = cases.by_confidence, cases.scored
    if position >= ladder.size:
        return _deciding_all(scores)
    last, following = ladder.levels[position - 1], ladder.levels[position]
    cut, n_classes = float(scores.cut_between(following, last)), scores.n_classes
    if scores.in_log_odds:
        if n_classes == 2:
            return _centred_in_log_odds(cut, Tie(), scores)
        tau = float(special.expit(cut))
        return ConfidenceRule(round(tau, 14) if cut < READABLE_LOG_ODDS else tau, n_classes, log_odds=cut)
    if n_classes > 2:  # a τ of exactly 1/K would mean "decide all"
        return ConfidenceRule(float(np.nextafter(cut, 1)) if cut == 1 / n_classes else cut, n_classes)
    gap = last - following
    if gap < LEAST_SHARE or (gap < 2 * SINGLE_STEP and are_tied(position)):  # and not just neighbours in a large file
        return _between_mirror_images(cases, position)
    return BandRule(round(1 - cut, 12) if round(cut, 12) == cut else 1 - cut, cut)


def _deciding_all(scores: Scores) -> Rule:
    if scores.n_classes == 2:
        return BandRule.single(0.5, 0)
    return ConfidenceRule(scores.least_confidence, scores.n_classes)


def _centred_in_log_odds(cut: float, tie: Tie, scores: Scores) -> BandRule:
    if cut > tie.width:
        return BandRule(-cut, cut, tie, tie).facing(scores)
    return BandRule(0, 0, tie, Tie(0, tie.width)).facing(scores)  # a plateau at even odds goes to class 0


def _between_mirror_images(sample: Cases, position: int) -> BandRule:
    """As floats, 1 − 0.07 is just under 0.93, and no τ fits between. Each side then takes a cut in a gap of its own."""
    confidences, low = sample.by_confidence.levels, sample.from_low
    tau = confidences[position - 1]
    zeros, ones = np.searchsorted(-np.maximum(1 - low.levels, 0.5), -tau, "right"), np.searchsorted(low.levels, tau)
    # Neither cut may stray past the confidences on either side of the pair.
    surer, laxer = confidences[position - 2] if position > 1 else 1.0, np.r_[confidences[position + 1 :][:1], 0.5][0]
    rows = np.r_[-np.inf, low.levels, np.inf]
    lower = -sample.scored.cut_between(max(-rows[zeros + 1], laxer - 1), min(-rows[zeros], surer - 1 + 1e-16))
    upper = sample.scored.cut_between(max(rows[ones], laxer), min(rows[ones + 1], surer))
    return BandRule(max(float(lower), rows[zeros]) + 0.0, float(upper))


def band_at_levels(low: ExactLadder, high: ExactLadder, zeros: float, ones: float) -> BandRule:
    (lower, lower_tie), (upper, upper_tie) = low.threshold(zeros), high.threshold(ones)
    upper = upper if ones else np.inf
    if zeros + ones >= low.size:
        return BandRule.single(upper, upper_tie.share, upper_tie.width)
    return BandRule(min(lower, upper) if zeros else -np.inf, upper, lower_tie, upper_tie)


def cut_after(low: Ladder, scores: Scores, groups: int) -> float:
    """Find a cut above the first so many groups, and no higher than the next."""
    return float(scores.cut_between(low.levels[groups - 1], low.levels[groups]))


def band_in_gaps(low: Ladder, cut_after: Callable[[int], float], zeros: int, ones: int) -> BandRule:
    if ones >= low.size:
        return BandRule(-np.inf, -FAR)
    upper = cut_after(low.size - ones) if ones else np.inf
    if zeros + ones >= low.size:
        return BandRule.single(upper, 1.0)
    if not zeros:
        return BandRule(-np.inf, upper)
    lower = cut_after(zeros)
    if lower == low.levels[zeros]:  # the gap has no room, and a case at the lower threshold would be decided
        lower = float(low.levels[zeros - 1])
    return BandRule(min(lower, upper), upper)


def positions(cases: Cases, rule: Rule) -> tuple[int, int]:
    """Find where along `from_low` a band's class 0 ends and its class 1 begins, by asking the rule a few times."""
    levels = cases.from_low.levels

    def decision(step: int) -> int:
        return rule.apply(cases.scored.at_levels(levels[step : step + 1]))[0]

    zeros = bisect_left(range(len(levels)), True, key=lambda step: decision(step) != 0)
    below_ones = bisect_left(range(len(levels)), True, key=lambda step: decision(step) == 1)
    return zeros, below_ones
