"""Making thresholds that were not placed between a sample's rows, such as those from costs, safe to store and read."""

from dataclasses import replace

import numpy as np
from scipy import special

from ..checks import Floats
from ..rules.rule import BandRule, Tie
from ..sources.sample import Sample
from ..sources.thresholds import positions
from ..tolerances import FAR, LEAST_SHARE, SINGLE_STEP


def on_a_row(levels: Floats, cut: float) -> bool:
    """Whether some level is this cut, but for rounding in double or single precision."""
    if not abs(cut) < 1e38:
        return False
    return bool(((np.abs(levels - cut) <= LEAST_SHARE * abs(cut)) | (levels == float(np.float32(cut)))).any())


def widened(rule: BandRule, sample: Sample) -> BandRule:
    """Thresholds that costs dictate cannot move, so rows that sit on one tie with it, however they are stored."""
    if sample.scored.in_log_odds:
        return rule

    def tie(at: float, own: Tie) -> Tie:
        return replace(own, width=max(own.width, SINGLE_STEP)) if on_a_row(sample.scored.levels, at) else own

    return replace(rule, lower_tie=tie(rule.lower, rule.lower_tie), upper_tie=tie(rule.upper, rule.upper_tie))


def rounded(rule: BandRule, sample: Sample) -> BandRule:
    """For reading: the rule with any long threshold cut to the few digits that decide these rows alike."""
    scores = sample.scored
    ends = rule.log_odds or ((-rule.upper, -rule.lower) if rule.direction == "lower" else (rule.lower, rule.upper))
    if scores.in_log_odds and not rule.log_odds:
        ends = special.logit(np.clip(ends, 0, 1))
    elif scores.scale != "log" and all(is_short(end) for end in ends):
        return rule
    rows = np.r_[-np.inf, sample.from_low.levels, np.inf]

    def near(end: float, below: int) -> float:
        reach = 2e-4 * (abs(end) if scores.in_log_odds or scores.measured else min(end, 1 - end))
        if not abs(end) < FAR or (is_short(end) and scores.scale != "log" and rows[below] < end < rows[below + 1]):
            return float(end)
        low = max(rows[below], min(end, rows[below + 1]) - reach)
        return float(scores.cut_between(low, min(rows[below + 1], max(end, rows[below]) + reach)))

    zeros, below_ones = positions(sample, rule)
    lower, upper = near(ends[0], zeros), near(ends[1], below_ones)
    if lower > -np.inf and (rule.lower == rule.upper or lower >= upper):
        return BandRule.single(upper, 1).facing(scores)
    return BandRule(lower, upper, Tie(float(lower < rows[zeros + 1]))).facing(scores)


def is_short(value: float) -> bool:
    return float(f"{value:.12g}") == value
