"""What a target page says first: one sentence with the share in percent, and three large counts."""

from typing import TypedDict

import indecision_core as ic

from ..study.result import Result
from .sentences.costs import cost_or_gain
from .sentences.targets import limits_in_words
from .words import Words, exact_percent, number, percent, stressed

EXACT = "These figures are exact for this mixture."
ERROR_NOUNS = {"alpha": "false alarms", "beta": "misses"}


class LargeCounts(TypedDict):
    items: list[tuple[str, str, str]]  # each count, its label, and its kind: "right", "wrong" or "review"
    note: str


def of_target(words: Words, result: Result) -> str:
    """Say what the target takes in reviews. Only the limits that are met are named."""
    target, limits = result.target, result.met
    reviewed = stressed(f"{percent(result.gamma)} are {words.undecided}")
    with_reviewed = stressed(f"{percent(result.gamma)} {words.undecided}")
    if not limits and result.risk is None:
        return f"{reviewed}."
    if not limits:
        return f"With {with_reviewed}, {stressed(f'{percent(result.risk)} of the rest are wrong')}."
    if target.objective == "limits":
        return f"For {limits_in_words(limits)}, {reviewed}."
    wrong = "wrong answers" if words.accepts else "wrong decisions"
    kept = " and ".join(f"{ERROR_NOUNS.get(limit.name, wrong)} within {exact_percent(limit.value)}" for limit in limits)
    if target.objective == "neyman_pearson" and len(target.limits) == 1:
        false_alarms, misses = map(result.rate, ic.ERROR_TYPES[target.rates])
        other = f"misses are {percent(misses)}" if target.alpha else f"false alarms are {percent(false_alarms)}"
        return f"With {kept} and {with_reviewed}, {stressed(other)}."
    return f"To keep {kept}, {reviewed}."


def of_costs(words: Words, price: float | None, gamma: float, cost: float) -> str:
    total = cost_or_gain(words, cost)
    if price is None:
        return f"With no review, {words.of_volume} {total} at best."
    return (
        f"At {number(price)} a review, {stressed(f'{percent(gamma)} are {words.undecided}')} and {words.of_volume} "
        f"{total}."
    )


def evidence(words: Words, source: ic.Source, result: Result) -> str:
    """Say what the headline rests on, and so how far it can be trusted."""
    if not isinstance(source, ic.Sample):
        return EXACT
    labelled = words.so_many(source.total - source.unlabelled, "labelled")
    if promise := result.promise:
        sentence = f"Promised at {exact_percent(promise.confidence)} confidence, from {labelled}."
        if result.target.best_of > 1:
            sentence += f" It uses {words.score_columns}, the best of {result.target.best_of} scores."
        return sentence
    if result.met:
        return f"This is the best case on {labelled}, with no promise."
    return f"These figures are counted on {words.so_many(source.total)}."


def large_counts(words: Words, result: Result, wrong_unreviewed: float | None = None) -> LargeCounts:
    """Count the cases that are right, wrong and reviewed. `wrong_unreviewed` is the share wrong with no review."""
    rest = words.rest(result.model_errors, result.gamma)
    note = f"of {words.of_volume}"
    if result.risk is None:
        items = [(rest, words.decided, "right")]
    else:
        items = [(rest, "right", "right"), (words.count(result.system_errors), "wrong", "wrong")]
        if result.reviewer_errors:
            by_reviewers = words.difference(result.system_errors, result.model_errors)
            note += f"; {by_reviewers} of the wrong are reviewers' mistakes"
    if wrong_unreviewed is not None and result.gamma:
        note += f"; with no review, {words.count(wrong_unreviewed)} are wrong"
    return {"items": [*items, (words.count(result.gamma), words.undecided, "review")], "note": note}
