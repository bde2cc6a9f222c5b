"""What a target page says first: one sentence with the share in percent, and three large counts."""

from typing import Any

import indecision_core as ic

from ..study.result import Result
from .sentences import limits_in_words
from .words import Words, exact_percent, money, number, percent, stressed

ERROR_NOUNS = {"alpha": "false alarms", "beta": "misses"}


def of_target(words: Words, result: Result) -> str:
    """It names only the limits that are met."""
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
    total = stressed(f"{'cost' if cost >= 0 else 'gain'} {money(abs(cost) * words.volume)}")
    if price is None:
        return f"With no review, {words.of_volume} {total} at best."
    return (
        f"At {number(price)} a review, {stressed(f'{percent(gamma)} are {words.undecided}')} and {words.of_volume} "
        f"{total}."
    )


def standing(words: Words, source: ic.Source, result: Result) -> str:
    """How far the headline can be trusted."""
    if not isinstance(source, ic.Sample):
        return "Exact for this mixture."
    labelled = f"{source.total - source.unlabelled:,} labelled {words.cases}"
    if promise := result.promise:
        sentence = f"Promised at {exact_percent(promise.confidence)} confidence, from {labelled}."
        if result.target.best_of > 1:
            sentence += f" It uses {words.score_columns}, the best of {result.target.best_of} scores."
        return sentence
    if result.met:
        return f"The best case on {labelled}, with no promise."
    return f"As counted on {source.total:,} {words.cases}."


def counts(words: Words, result: Result, unreviewed: float | None = None) -> dict[str, Any]:
    """`unreviewed` is the share that would be wrong with no review."""
    known = result.risk is not None
    wrong = result.system_errors if known else 0
    shown = sum(words.rounded(share) for share in (result.model_errors, result.gamma))
    items = [(words.count(max(1 - shown / words.volume, 0)), "right" if known else words.decided, "right")]
    note = f"of {words.of_volume}"
    if known:
        items.append((words.count(wrong), "wrong", "wrong"))
    if known and result.reviewer_errors:
        note += f"; {words.difference(wrong, result.model_errors)} of the wrong are reviewers' mistakes"
    if unreviewed is not None and result.gamma:
        note += f"; with no review, {words.count(unreviewed)} are wrong"
    return {"items": [*items, (words.count(result.gamma), words.undecided, "review")], "note": note}
