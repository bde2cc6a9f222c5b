"""Why a target cannot be met, and what to do about it. The core gives one sentence and the numbers."""

from collections.abc import Sequence
from copy import copy

import indecision_core as ic
from indecision_core import unreachable as why
from indecision_core.checks import rate_text

MOST_NAMES = 5
# What a window serves, by its side.
SERVED = {None: "an error rate, not within each class and with no free thresholds", 0: "an NPV", 1: "a PPV"}


def explained(refusal: ic.Unreachable) -> str:
    """Give the whole explanation: the reason, its numbers, and what would work instead."""
    reason = refusal.reason
    match refusal.details:
        case why.Unproven() as rows:
            return _unproven(refusal, rows)
        case why.SmallClasses(shortages, confidence):
            return " ".join(_shortage(shortage, confidence) for shortage in shortages)
        case why.NoSide() as sides:
            return _no_side(sides)
        case why.OverCap(nearest):
            return _over_cap(refusal, nearest)
        case why.OffCentre(_, gamma):
            return _continued(reason, f", but two free thresholds can (band: free), with {rate_text(gamma)} undecided")
        case why.BlankGroups():
            return f"{reason} Fill in the blank groups, or allow more."
        case why.FailedGroups(names):
            return _continued(reason, f": no rule meets the target for {_some_of(names)}")
        case why.OutsideWindow(side):
            return f"{reason} Set only {SERVED[side]}, or make a plan for this target."
        case why.AlmostWindow(gaps):
            return (
                f"{reason} The labels are those of the surest cases, but {gaps:,} of these have none. Once they are "
                "filled in, that side's rate can be promised."
            )
        case why.ThinWindow(nearest, planned):
            return _thin_window(reason, nearest, planned=planned)
    if refusal.cause == "uneven_labels":
        return f"{reason} Label a random sample of all cases, or let a plan say which."
    return reason


def with_advice(refusal: ic.Unreachable) -> ic.Unreachable:
    """Return the same refusal, with the whole explanation as its message and its `reason`."""
    advised = copy(refusal)
    advised.reason = explained(refusal)
    advised.args = (advised.reason,)
    return advised


def in_words(limits: Sequence[ic.Limit | why.StatedLimit]) -> str:
    """Name some limits as a message does.

    >>> in_words(ic.limits_of(ppv=0.7, npv=0.92))
    'a PPV of 70% and an NPV of 92%'
    """
    return " and ".join(f"{_article(limit.title)} {limit.title} of {rate_text(limit.value)}" for limit in limits)


def _article(title: str) -> str:
    return "an" if title[0] in "aeioN" else "a"


def _continued(sentence: str, more: str) -> str:
    return f"{sentence.removesuffix('.')}{more}."


def _unproven(refusal: ic.Unreachable, rows: why.Unproven) -> str:
    text, needed = refusal.reason, refusal.rows_needed
    if rows.may_be_luck:
        text = _continued(text, ", though that may be bad luck")
    if needed is not None:
        if rows.errorless:
            advice = f"at least {needed:,} are needed, even if none of them is wrong"
        else:
            advice = (
                f"about {needed:,} like them would do at least four times in five, if the scores can meet it at all"
            )
        text = _continued(text, f": there are {rows.rows:,} with labels, and {advice}")
    if refusal.best:
        text += f" The lowest that these rows can promise is {rate_text(refusal.best)}."
    return text


def _shortage(shortage: why.Shortage, confidence: float) -> str:
    cases = ("negatives", "positives")[shortage.truth]
    bound = "more" if shortage.limit.at_least else "less"
    return (
        f"Too few {cases} to promise {in_words([shortage.limit])} at {rate_text(confidence)} confidence: "
        f"{shortage.needed:,} are needed, and {shortage.rows:,} can show no {bound} than {rate_text(shortage.best)}."
    )


def _no_side(sides: why.NoSide) -> str:
    text = f"No rule that decides anything {'can promise' if sides.promised else 'has'} {in_words(sides.limits)}."
    if sides.nearest:
        text += f" The nearest is {', or '.join(map(in_words, sides.nearest))}."
    return text


def _thin_window(reason: str, nearest: Sequence[why.StatedLimit], *, planned: bool) -> str:
    text = f"{reason} The nearest that can is {in_words(nearest)}." if nearest else reason
    if planned:
        text += " Adding labels or planning again now would be a second try, which the promise does not allow for."
    return text


def _over_cap(refusal: ic.Unreachable, nearest: Sequence[why.StatedLimit]) -> str:
    assert refusal.best is not None
    text = f"{refusal.reason} The lowest cap that goes with them is {rate_text(refusal.best)}."
    if nearest:
        text += f" Within the cap, the nearest is {in_words(nearest)}."
    return text


def _some_of(names: Sequence[str]) -> str:
    text = ", ".join(f"“{name}”" for name in names[:MOST_NAMES])
    if len(names) > MOST_NAMES:
        text += f" and {len(names) - MOST_NAMES} more"
    return text
