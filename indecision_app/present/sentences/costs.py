"""Sentences about what a rule costs."""

import indecision_core as ic

from ..rule_words import rule_in_words
from ..words import Words, capital, money, number, percent, stressed


def cost_or_gain(words: Words, cost: float) -> str:
    """Word the cost of a case as a verb and a total, as in "cost 1,200". A negative cost is a gain."""
    return stressed(f"{'cost' if cost >= 0 else 'gain'} {money(abs(cost) * words.volume)}")


def total_cost(words: Words, gamma: float, cost: float) -> str:
    reviewed = stressed(f"{words.count(gamma)} {words.undecided}")
    return f"{capital(words.of_volume)} {cost_or_gain(words, cost)}, with {reviewed}."


def savings(words: Words, cost: float, deciding_all: float, reviewing_all: float | None) -> str:
    """Compare the rule's cost with those of the two simplest policies."""
    if reviewing_all is None:
        return "Review is not an option: every case that has a score is decided."
    return (
        f"That is {_compared(words, cost, deciding_all, 'with no review')}, and "
        f"{_compared(words, cost, reviewing_all, 'reviewing all')}."
    )


def _compared(words: Words, cost: float, other: float, policy: str) -> str:
    """Word the difference in the terms of the headline, which speaks of a gain if the cost is negative."""
    saved = round((other - cost) * words.volume, 4)
    better, worse = ("less", "more") if cost >= 0 else ("more", "less")
    compared = f"{number(abs(saved))} {better if saved > 0 else worse} than" if saved else "the same as"
    amount = money(abs(other) * words.volume)
    if (other >= 0) != (cost >= 0):
        amount = f"a {'cost' if other >= 0 else 'gain'} of {amount}"
    return f"{compared} {policy} ({amount})"


def why_recalibrated(words: Words, trial: ic.RecalibrationTrial | None) -> str | None:
    """Explain a recalibration that was chosen for the user."""
    if trial is None or not trial.clearly_cheaper:
        return None
    saved = money((trial.as_they_are - trial.recalibrated) * words.volume)
    return (
        f"The scores are recalibrated ({trial.method}), because that is clearly cheaper: on held-out rows it saves "
        f"about {saved} on {words.of_volume}."
    )


def held_out_cost(words: Words, point: ic.CostPoint) -> str | None:
    if not point.held_out:
        return None
    cost = number(point.expected_cost * words.volume)
    return f"The recalibration was fitted on these same rows. On new rows, expect a cost of about {cost}."


def saving_by_amount(words: Words, cost: float, best: ic.BestThreshold) -> str:
    """Say what it saves to weigh each case's own amount, apart from any review."""
    saved = round((best.cost - cost) * words.volume, 9)
    return (
        f"With no review, weighing each amount {'saves' if saved >= 0 else 'loses'} {number(abs(saved))} against the "
        f"best plain threshold ({number(cost * words.volume)} against {number(best.cost * words.volume)})."
    )


def best_threshold(words: Words, best: ic.BestThreshold, sample: ic.Sample) -> str:
    """Describe the single threshold that cost least on this file, and what choosing that way costs on new rows."""
    flags_nobody = best.false_alarms == 0 and best.misses == 1
    if flags_nobody:
        sentence = "With no review, the threshold that did best on this file flags nobody."
    else:
        rule = rule_in_words(words, best.rule, sample)
        sentence = f"With no review, one threshold did best on this file. {rule}"
    if best.held_out_cost is not None:
        sentence += f" A threshold chosen that way costs {number(best.held_out_cost * words.volume)} on held-out rows."
    return sentence


def implied_price(rule: ic.Rule) -> str | None:
    """Give the price of review at which these thresholds are the cheapest. This is Chow's rule, read backwards."""
    start = "If the probabilities are right, this is the cheapest rule when a review costs"
    if isinstance(rule, ic.ConfidenceRule) and rule.tau > 1 / rule.classes:
        return f"{start} {percent(1 - rule.tau)} of what a mistake costs."
    if not isinstance(rule, ic.BandRule) or rule.direction or not 0 <= rule.lower < rule.upper <= 1:
        return None
    if abs(rule.lower + rule.upper - 1) < 1e-12:
        return f"{start} {percent(rule.lower)} of what a mistake costs."
    return f"{start} {percent(rule.lower)} of a miss, and {percent(1 - rule.upper)} of a false alarm."
