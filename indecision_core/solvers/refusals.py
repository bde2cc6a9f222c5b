"""The numbers behind a refusal: why limits cannot be met, and what comes nearest.

See "When nothing can be promised" in docs/methods.md.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..checks import rate_text, rounded_up
from ..intervals import exact_interval
from ..promises.promise import shared_confidence
from ..promises.walks import allowed_errors, rows_for
from ..rates import Limit
from ..rules.rule import Rule
from ..sources.source import Cases, Source
from ..tolerances import NEGLIGIBLE
from ..unreachable import (
    BlankGroups,
    FailedGroups,
    NoSide,
    OffCentre,
    OverCap,
    Shortage,
    SmallClasses,
    Unreachable,
    as_stated,
)
from .families import family_of
from .nested import Centred, Family, laxest_within
from .sides import Pair, Sides, by_side, side_of
from .validity import CLASS_NOUNS


def no_threshold(source: Source, family: Family, delta: float, confidence: float | None) -> Unreachable:
    """Refuse a limit on all errors. Scores that rank well may fail only because the band is centred."""
    if confidence is None:
        refusal = source.out_of_reach(delta, family.least_risk())
    else:
        tests, ladder = family.tested()
        refusal = tests.refusal(delta, confidence, round(ladder.cases) - source.labelled_part.repeats)
    if type(family) is not Centred or source.n_classes != 2:
        return refusal
    with suppress(Unreachable):  # too few rows to plan a free pair
        if free := laxest_within(source, family_of(family.source, "free"), delta, confidence):
            reason = f"A band centred on 50% cannot reach an error rate of {rate_text(delta)} on these rows."
            cause, details = refusal.cause, OffCentre(delta, free.gamma)
            return Unreachable(reason, cause=cause, best=refusal.best, rows_needed=refusal.rows_needed, details=details)
    return refusal


def no_side(source: Source, limits: Sequence[Limit], confidence: float | None) -> Unreachable:
    """Refuse limits under which neither class can be decided."""
    each = shared_confidence(limits, confidence)
    if confidence and each and (shortages := _shortages(source, limits, each)):
        first, details = shortages[0], SmallClasses(shortages, confidence)
        reason = f"Too few {CLASS_NOUNS[first.truth]} to promise the {first.limit.title}."
        return Unreachable(reason, cause="too_few_rows", best=first.best, rows_needed=first.needed, details=details)
    if len(limits) == 2 and not source.weighting and not any(limit.at_least for limit in limits):
        return _second_under_first(source, limits, each)
    return _nearest_on_each_side(source, limits, each)


def _shortages(source: Source, limits: Sequence[Limit], each: float) -> tuple[Shortage, ...]:
    """Find the limits out of one true class that has too few cases to show them, even with no errors."""
    found = []
    for limit, stated in zip(limits, as_stated(limits), strict=True):
        if limit.rate.out_of != "class":
            continue
        truth = 1 - side_of(limit)
        rows = int(source.class_rows(truth))
        if allowed_errors(rows, limit.most, each) < 0:
            least_errors = 1 - (1 - each) ** (1 / max(rows, 1))
            best = 1 - least_errors if limit.at_least else least_errors
            found.append(Shortage(stated, truth, rows, rows_for(limit.most, each), best))
    return tuple(found)


def _nearest_on_each_side(source: Source, limits: Sequence[Limit], each: float | None) -> Unreachable:
    sides = Sides(source, source.cases(), each)

    def decides(laxer: Sequence[Limit]) -> bool:
        return not np.isnan(sides.gamma(sides.within(laxer)))

    on_zeros, on_ones = by_side(limits)
    nearest = tuple(as_stated(laxer) for own in (on_ones, on_zeros) if (laxer := loosened(own, decides)))
    reason = f"No rule that decides anything {'can promise' if each else 'meets'} these limits."
    best = nearest[0][0].value if nearest else None
    return Unreachable(reason, cause=source.weakness, best=best, details=NoSide(as_stated(limits), bool(each), nearest))


def _second_under_first(source: Source, limits: Sequence[Limit], each: float | None) -> Unreachable:
    """Of two kinds of error, keep the first within its limit, and find the lowest that the second can be."""
    first, second = limits

    def solver(cases: Cases) -> tuple[Rule, float]:
        sides = Sides(source, cases, each)
        pairs = sides.spending(first, source.gammas_to_try())
        strictest = Pair(*np.array(pairs)[:, -1])
        return sides.rule(strictest), float(np.nanmin(np.r_[sides.value(second.rate, sides.columns(pairs)), 1]))

    _, best = source.solve(solver)
    if each:  # what can be promised, and not only seen
        rows = source.class_totals[1 - side_of(second)]
        best = float(exact_interval(round(best * rows), rows, max(2 * each - 1, NEGLIGIBLE))[1])
    reason = (
        f"With a {first.title} of at most {rate_text(first.most)}, no rule that decides anything meets this "
        f"{second.title}: the lowest is {rate_text(best, up=True)}."
    )
    return Unreachable(reason, cause=source.weakness, best=best)


def no_cell(source: Source, by: str, *, promised: bool) -> Unreachable:
    why = "none meets them"
    if promised:
        why = f"no {by} has enough labelled rows, with strong enough scores, to promise them"
    return Unreachable(f"The limits cannot hold within each {by}: {why}.", cause=source.weakness)


def no_group(share: float, ungrouped: float) -> Unreachable:
    why = f"{rate_text(ungrouped, up=True)} of the cases have a blank group, and those always go to review"
    reason = f"{rate_text(share)} sent to review is out of reach: {why}."
    return Unreachable(reason, cause="unscored", best=ungrouped, details=BlankGroups())


def groups_over(share: float, names: Sequence[str]) -> Unreachable:
    reason = f"{rate_text(share)} sent to review is out of reach in each group."
    return Unreachable(reason, cause="too_few_rows", details=FailedGroups(tuple(names)))


def over_cap(cap: float, least: float, nearest: Sequence[Limit], *, promised: bool) -> Unreachable:
    reason = f"These limits cannot be {'promised' if promised else 'met'} with at most {rate_text(cap)} sent to review."
    return Unreachable(reason, cause="cap", best=rounded_up(least), details=OverCap(as_stated(nearest)))


def loosened(limits: Sequence[Limit], will_do: Callable[[tuple[Limit, ...]], bool]) -> tuple[Limit, ...]:
    """Find about the nearest limits that will do, at two digits, by raising the odds of every error alike.

    The result is empty if none will.
    """
    if not limits:
        return ()

    def scaled(factor: float) -> tuple[Limit, ...]:
        mosts = np.array([1 / (1 + (1 / limit.most - 1) / factor) for limit in limits])
        units = 10.0 ** (np.floor(np.log10(mosts)) - 1)
        mosts = np.minimum(np.ceil(mosts / units - NEGLIGIBLE) * units, 0.99)
        return tuple(
            replace(limit, value=round(float(1 - most if limit.at_least else most), 14))
            for limit, most in zip(limits, mosts, strict=True)
        )

    low, high = 1.0, 100 / min(limit.most for limit in limits)
    if not will_do(scaled(high)):
        return ()
    while high > 1.004 * low:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if will_do(scaled(middle)) else (middle, high)
    return scaled(high)
