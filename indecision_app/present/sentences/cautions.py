"""Warnings about what a reader of the headline alone would miss."""

from collections.abc import Sequence

import numpy as np

import indecision_core as ic

from ...study.result import Result
from ...study.target import Target
from ..refusals import in_words
from ..words import Words, capital, listing, percent, plain, without_blanks

RARELY = 0.05  # a class decided rightly less often than this is "almost never" decided
MOST_NAMED = 5


def of_result(words: Words, result: Result) -> list[str]:
    point = result.point
    assert point is not None
    if isinstance(point, ic.CostPoint) and point.always is not None:
        return [_scores_do_not_matter(words, point.always)]
    # A class that is neglected needs no warning of its own where one about the limits explains it.
    lines = _about_the_limits(words, result) or without_blanks(_neglected_classes(words, point.outcome))
    return lines + without_blanks(uneven_labels(point.outcome), _past_the_labels(words, point.outcome))


def _past_the_labels(words: Words, outcome: ic.Outcome) -> str | None:
    if not outcome.labelled or outcome.knows(ic.RISK):
        return None
    return f"This rule decides {words.cases} that no label speaks for, so its error rate is not known."


def _about_the_limits(words: Words, result: Result) -> list[str]:
    target, lines = result.target, []
    if isinstance(result.point, ic.TwoErrorPoint) and not result.not_met:
        lines += without_blanks(_extreme_band(words, target, result.point))
    if len(words.classes) == 2 and not words.accepts and (target.by_sides or target.each_class):
        lines += classes_never_decided(words, result)
    if isinstance(result.rule, ic.SplitRule):
        lines += without_blanks(_cells_with_no_rule(words, target, result.rule))
        lines += _not_met_in_some_groups(words, result, result.rule)
    return lines


def _scores_do_not_matter(words: Words, action: int) -> str:
    what = "review" if action == ic.ABSTAIN else f"deciding {words.name(action)}"
    return f"With these costs, {what} is the cheapest action whatever the truth, so the scores do not matter."


def _extreme_band(words: Words, target: Target, point: ic.TwoErrorPoint) -> str | None:
    """Warn of a review band that is empty, or that takes in every case that is not flagged."""
    if point.status == "no_abstention_needed":
        return "No abstention needed: one threshold already keeps both errors within their limits."
    if point.status == "exhausted" and target.objective == "neyman_pearson":
        return (
            f"So many {words.cases} are {words.undecided} that none is left to be decided {words.name(0)}. The rule "
            f"misses nothing only because everything that it does not flag is {words.undecided}."
        )
    return None


def classes_never_decided(words: Words, result: Result) -> list[str]:
    """Say why the rule never decides one of two classes."""
    target, lines = result.target, []
    how = "can promise" if target.confidence else "gives"
    for side in (1, 0):
        if result.rule.may_decide(side):
            continue
        never = f"{words.name(side)} is never decided"
        if limits := [limit for limit in target.limits if limit.rate.side in (side, None)]:
            lines.append(f"A limit is not met. {never}, since no threshold {how} {in_words(limits)} for it.")
        elif target.objective == "limits":
            lines.append(f"{never}, since no limit is set for it: those {words.cases} are {words.undecided}.")
    return lines


def _cells_with_no_rule(words: Words, target: Target, rule: ic.SplitRule) -> str | None:
    names = [name for name, own in zip(rule.groups or words.classes, rule.rules, strict=True) if own is None]
    if not names:
        return None
    how = "can be promised" if target.confidence else "meets the limits"
    return f"No threshold {how} for {_first_few(names)}, so all of those {words.cases} are {words.undecided}."


def _not_met_in_some_groups(words: Words, result: Result, rule: ic.SplitRule) -> list[str]:
    if rule.by != "group":
        return []
    lines = []
    for limit in result.met:
        parts = zip(rule.groups, rule.rules, strict=True)
        if names := [name for name, own in parts if own and not own.may_decide(limit.rate.side)]:
            never = words.name(limit.rate.side or 0)
            lines.append(
                f"{capital(in_words([limit]))} is not met for {_first_few(names)}, where {never} is never decided."
            )
    return lines


def _first_few(names: Sequence[str]) -> str:
    shown = [f"“{plain(name)}”" for name in names]
    if len(shown) <= MOST_NAMED + 1:
        return listing(shown)
    return listing([*shown[:MOST_NAMED], f"{len(shown) - MOST_NAMED} more"])


def _neglected_classes(words: Words, outcome: ic.Outcome) -> str | None:
    if not outcome.labelled or outcome.risk is None or words.accepts or not outcome.knows_classes:
        return None
    right, totals = outcome.table.diagonal(), outcome.class_totals
    rare = np.flatnonzero(right < RARELY * totals)
    if not rare.size:
        return None
    names = _first_few([words.classes[k] for k in rare])
    found, wrong = (percent(part[rare].sum() / totals[rare].sum()) for part in (right, outcome.class_errors))
    how_often = "almost never" if outcome.table[:, rare].any() else "never"
    return (
        f"This rule {how_often} decides {names}. Of those that truly are, it gets {found} right and {wrong} wrong; "
        f"the rest are {words.undecided}."
    )


def uneven_labels(outcome: ic.Outcome) -> str | None:
    if not outcome.weighted:
        return None
    return (
        "Which cases have a label depends on the score or the decision, so each labelled case is weighted to stand "
        "for the unlabelled ones like it."
    )
