"""Why limits cannot be met, and what comes nearest."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..checks import Unreachable, rate_text
from ..intervals import exact_interval
from ..promises.walks import allowed_errors, rows_for
from ..rates import Limit
from ..rules.rule import Rule
from ..sources.source import Cases, Source
from ..tolerances import NEGLIGIBLE
from .nested import Family
from .sides import Sides

CLASS_NOUNS = ("negatives", "positives")


def check_together(limits: Sequence[Limit], cap: Limit | None, spend: float | None, each_class: bool) -> None:
    """Refuse limits that contradict each other, or that no one shape of rule serves."""
    for one, other in combinations(limits, 2):
        if (one.rate.side is None) != (other.rate.side is None):
            raise ValueError(
                f"{one.name} and {other.name} do not go together: limit all errors at once (delta), or each kind "
                "(ppv, npv, sensitivity, specificity, alpha, beta)"
            )
        if (one.rate.side, one.rate.out_of) == (other.rate.side, other.rate.out_of):
            raise ValueError(f"{one.name} and {other.name} limit the same errors twice: give one of them")
    if cap and spend is not None and spend > cap.value:
        raise ValueError(
            f"reviewing {rate_text(spend)} (gamma) contradicts a cap of {rate_text(cap.value)} (max_gamma)"
        )
    if cap and spend is None and not limits:
        raise ValueError("max_gamma caps the reviews of another target; to review a set share, give gamma")
    if spend is not None and (len(limits) > 1 or any(limit.name not in ("alpha", "beta") for limit in limits)):
        names = " and ".join(limit.name for limit in limits)
        raise ValueError(f"{names} will settle the share to review, so gamma cannot: to cap it, give max_gamma")
    if each_class and not limits:
        raise ValueError("each_class needs a limit on errors, such as delta")
    for limit in limits:
        if each_class and limit.rate.side is not None and limit.rate.out_of != "side":
            raise ValueError(f"each_class holds a limit within each decided class, and {limit.name} is not such a rate")


def no_threshold(source: Source, family: Family, delta: float, confidence: float | None) -> Unreachable:
    goal = f"an error rate of {rate_text(delta)}"
    if confidence is not None:
        tests, ladder = family.tested()
        return tests.refusal(delta, confidence, round(ladder.cases) - source.repeats)
    if source.counted:
        best = family.least_risk()
        reason = f"The scores are too weak for {goal}: the lowest on these rows is {rate_text(best, up=True)}."
        return Unreachable(reason, cause="weak_scores", best=best)
    if delta < source.floor:
        why = f"even the clearest cases are wrong {rate_text(source.floor)} of the time"
        return Unreachable(f"No rule reaches {goal}: {why}.", best=source.floor)
    why = "it would decide fewer than one case in a trillion"
    return Unreachable(f"No usable rule reaches {goal}: {why}.", best=family.least_risk())


def too_few_rows(source: Source, limits: Sequence[Limit], confidence: float, each: float) -> Unreachable | None:
    """For limits out of one true class that has too few cases to show them, even with no errors."""
    reasons, needs = [], []
    for limit in (limit for limit in limits if limit.rate.out_of == "class"):
        truth = 1 - (limit.rate.side or 0)
        rows, needed = int(source.class_rows(truth)), rows_for(limit.most, each)
        if allowed_errors(rows, limit.most, each) < 0:
            least_errors = 1 - (1 - each) ** (1 / max(rows, 1))
            best, bound = (1 - least_errors, "more") if limit.at_least else (least_errors, "less")
            needs.append((best, needed))
            reasons.append(
                f"Too few {CLASS_NOUNS[truth]} to promise {in_words([limit])} at {rate_text(confidence)} confidence: "
                f"{needed:,} are needed, and {rows:,} can show no {bound} than {rate_text(best)}."
            )
    if not reasons:
        return None
    return Unreachable(" ".join(reasons), cause="too_few_rows", best=needs[0][0], rows_needed=needs[0][1])


def no_side(source: Source, limits: Sequence[Limit], each: float | None) -> Unreachable:
    if len(limits) == 2 and not source.weighting and not any(limit.at_least for limit in limits):
        return _second_under_first(source, limits, each)
    sides = Sides(source, source.cases(), each)

    def decides(laxer: Sequence[Limit]) -> None:
        if np.isnan(sides.gamma(sides.within(laxer))):
            raise Unreachable("")

    by_side = [[limit for limit in limits if limit.rate.side == side] for side in (1, 0)]
    nearest = [laxer for own in by_side if own and (laxer := _loosened(own, decides))]
    reason = f"No rule that decides anything {'can promise' if each else 'has'} {in_words(limits)}."
    if nearest:
        reason += f" The nearest is {', or '.join(map(in_words, nearest))}."
    best = nearest[0][0].value if nearest else None
    return Unreachable(reason, cause="weak_scores" if source.counted else "floor", best=best)


def _second_under_first(source: Source, limits: Sequence[Limit], each: float | None) -> Unreachable:
    first, last = limits
    gammas = np.arange(1000) / 1000 if source.counted else np.array([1 - 10 * NEGLIGIBLE])

    def solver(cases: Cases) -> tuple[Rule, float]:
        sides = Sides(source, cases, each)
        zeros, ones = sides.spending(first, gammas)
        return sides.rule((zeros[-1], ones[-1])), float(np.nanmin(np.r_[sides.value(last.rate, (zeros, ones)), 1]))

    best = source.solve(solver)[1]
    if each:  # what can be promised, and not only seen
        rows = source.class_totals[1 - (last.rate.side or 0)]
        best = float(exact_interval(round(best * rows), rows, max(2 * each - 1, NEGLIGIBLE))[1])
    reason = (
        f"With a {first.rate.title} of at most {rate_text(first.most)}, no rule that decides anything meets this "
        f"{last.rate.title}: the lowest is {rate_text(best, up=True)}."
    )
    return Unreachable(reason, cause="weak_scores" if source.counted else "floor", best=best)


def no_cell(by: str, counted: bool, *, promised: bool) -> Unreachable:
    why = (
        f"no {by} has enough labelled rows, with strong enough scores, to promise them"
        if promised
        else "none meets them"
    )
    return Unreachable(f"The limits cannot hold within each {by}: {why}.", cause="weak_scores" if counted else "floor")


def no_group(share: float, ungrouped: float) -> Unreachable:
    why = f"{rate_text(ungrouped, up=True)} of the cases have a blank group, and those always go to review"
    reason = f"{rate_text(share)} sent to review is out of reach: {why}. Fill in the blank groups, or allow more."
    return Unreachable(reason, cause="unscored", best=ungrouped)


def groups_over(share: float, names: Sequence[str]) -> Unreachable:
    some = ", ".join(f"“{name}”" for name in names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
    why = f"no rule meets the target for {some}"
    return Unreachable(f"{rate_text(share)} sent to review is out of reach in each group: {why}.", cause="too_few_rows")


def over_cap(cap: float, least: float, *, promised: bool) -> Unreachable:
    reason = f"These limits cannot be {'promised' if promised else 'met'} with at most {rate_text(cap)} sent to review."
    best = float(rate_text(least, up=True)[:-1]) / 100
    return Unreachable(f"{reason} The lowest cap that goes with them is {rate_text(best)}.", cause="cap", best=best)


def nearest_limits(limits: Sequence[Limit], attempt: Callable[[tuple[Limit, ...]], object]) -> str:
    laxer = _loosened(limits, attempt)
    return f" Within the cap, the nearest is {in_words(laxer)}." if laxer else ""


def _loosened(limits: Sequence[Limit], attempt: Callable[[tuple[Limit, ...]], object]) -> tuple[Limit, ...] | None:
    """About the nearest limits, at two digits, that `attempt` does not refuse. The odds of every error rise alike."""

    def scaled(factor: float) -> tuple[Limit, ...]:
        mosts = np.array([1 / (1 + (1 / limit.most - 1) / factor) for limit in limits])
        units = 10.0 ** (np.floor(np.log10(mosts)) - 1)
        mosts = np.minimum(np.ceil(mosts / units - NEGLIGIBLE) * units, 0.99)
        return tuple(
            replace(limit, value=round(float(1 - most if limit.at_least else most), 14))
            for limit, most in zip(limits, mosts, strict=True)
        )

    def passes(factor: float) -> bool:
        try:
            attempt(scaled(factor))
        except Unreachable:
            return False
        return True

    low, high = 1.0, 100 / min(limit.most for limit in limits)
    if not passes(high):
        return None
    while high > 1.004 * low:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if passes(middle) else (middle, high)
    return scaled(high)


def in_words(limits: Sequence[Limit]) -> str:
    """Limits as a message names them.

    >>> from indecision_core import limits_of
    >>> in_words(limits_of(ppv=0.7, npv=0.92))
    'a PPV of 70% and an NPV of 92%'
    """
    titles = ((limit.rate.title, rate_text(limit.value)) for limit in limits)
    return " and ".join(f"{'an' if title[0] in 'aeioN' else 'a'} {title} of {value}" for title, value in titles)
