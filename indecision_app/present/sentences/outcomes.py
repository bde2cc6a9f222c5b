"""Sentences about what a rule does: how many cases it reviews, and how many it gets wrong."""

import indecision_core as ic

from ...study.result import Result
from ..words import Words, listing, percent, percent_if_known, stressed
from .costs import total_cost
from .targets import imperfect_reviewers, rate_title

MOST_CLASSES_LISTED = 10
PERFECT_REVIEWERS = "The figures assume that reviewers are always right."


def headline(words: Words, result: Result) -> str:
    """Sum up a result in one sentence, in the terms of its target."""
    target = result.target
    if result.cost is not None:
        return total_cost(words, result.gamma, result.cost)
    if result.outcome and (target.objective == "limits" or result.not_met):
        return _with_limited_rates(words, result)
    if result.outcome and target.by_sides:
        return _with_two_errors(words, result.gamma, *result.outcome.error_types(target.rates))
    return reviewed_and_wrong(words, result)


def _of_all_cases(words: Words, gamma: float) -> str:
    return f"Of {words.of_volume}, {stressed(f'{words.count(gamma)} are {words.undecided}')}"


def reviewed_and_wrong(words: Words, result: Result) -> str:
    """Say how many cases are reviewed, how many are decided, and how many of those are wrong."""
    gamma = result.gamma
    decided = words.difference(1, gamma) if gamma < 0.5 else words.count(1 - gamma)
    start = f"{_of_all_cases(words, gamma)} and {decided} are {words.decided}"
    if result.risk is None:
        return f"{start}."
    return f"{start}, {stressed(f'{words.count(result.model_errors)} of them wrongly ({percent(result.risk)})')}."


def _with_limited_rates(words: Words, result: Result) -> str:
    values = [(rate_title(limit.stated), result.rate(limit.stated)) for limit in result.met]
    rates = [stressed(f"{title} {percent(value)}") for title, value in values if value is not None]
    start = _of_all_cases(words, result.gamma)
    return f"{start}, with {listing(rates)}." if rates else f"{start}."


def _with_two_errors(words: Words, gamma: float, type1: float | None, type2: float | None) -> str:
    alarms, misses = stressed(f"{percent(type1)} false alarms"), stressed(f"{percent(type2)} misses")
    return f"{_of_all_cases(words, gamma)}, with {alarms} and {misses}."


def achieved(words: Words, result: Result) -> str | None:
    """Give the rates that a rule has on its file, which a promise keeps clear of their limits."""
    values = [(rate_title(limit.stated), result.rate(limit.stated)) for limit in result.met]
    rates = [f"the {title} is {percent(value)}" for title, value in values if value is not None]
    return f"On these {words.cases}, {listing(rates)}." if rates else None


def end_to_end(words: Words, result: Result) -> str | None:
    """Give the figures for model and reviewers together, if reviewers make mistakes."""
    if not result.gamma or result.risk is None or result.target.reviewer_accuracy == 1:
        return None
    mistakes = words.counted(result.system_errors, "mistake")
    sentence = f"With {imperfect_reviewers(result.target)}, the whole system makes {mistakes} in {words.of_volume}."
    caught, cleared = result.system_sensitivity, result.system_specificity
    if words.accepts or caught is None or cleared is None:
        return sentence
    ends = f"catches {percent(caught)} of {words.name(1)} and clears {percent(cleared)} of {words.name(0)}"
    return f"{sentence} In the end it {ends}."


def perfect_reviewers(result: Result) -> str | None:
    """State the assumption that reviewers never err, where it bears on the figures."""
    if result.gamma and result.risk is not None and result.target.reviewer_accuracy == 1:
        return PERFECT_REVIEWERS
    return None


def best_case(words: Words, best: Result, *, with_misses: bool = False) -> str:
    """Say what the same target would take with no promise."""
    sentence = f"With no promise, the best case on this file is {percent(best.gamma)} {words.undecided}"
    if with_misses:
        _, misses = ic.ERROR_TYPES[best.target.rates]
        sentence += f", and {percent(best.rate(misses))} missed"
    return f"{sentence}."


def as_counted(words: Words, outcome: ic.Outcome) -> str | None:
    """Give the file's plain figures beside the weighted ones, if there are weights."""
    if outcome.unweighted is None:
        return None
    plain = outcome.as_counted
    counted = f"On all rows, as counted, {percent(plain.gamma)} are {words.undecided}"
    weighted = f"Weighted to the population, {percent(outcome.gamma)} are {words.undecided}"
    if plain.risk is None and outcome.risk is None:
        return f"{counted}. {weighted}."
    return (
        f"{counted} and the error rate is {percent_if_known(plain.risk)}. "
        f"{weighted} and the error rate is {percent_if_known(outcome.risk)}."
    )


def repeated_units(sample: ic.Sample) -> str | None:
    if not sample.repeats:
        return None
    return "Some units have several rows, and these figures count every row."


def unscored(words: Words, gamma: float, sample: ic.Sample | None) -> str | None:
    """Tell the cases that had no score from those that the rule itself held back."""
    if sample is None or not sample.unscored:
        return None
    share = sample.least_gamma
    return (
        f"Of the {words.count(gamma)} {words.undecided}, {words.count(share)} had no usable score; the rule itself "
        f"held back {words.difference(gamma, share)}."
    )


def ungrouped(words: Words, share: float) -> str | None:
    if not share:
        return None
    return f"{words.count(share)} of {words.of_volume} have a blank group, and so are {words.undecided}."


def decided(words: Words, outcome: ic.Outcome) -> str:
    """Say how many cases got each decision."""
    *classes, undecided = outcome.decisions
    if words.accepts:
        given = f"{classes[1]:,.0f} accepted"
    elif len(classes) > MOST_CLASSES_LISTED:
        given = f"{sum(classes):,.0f} given a class"
    else:
        given = ", ".join(f"{cases:,.0f} {words.name(k)}" for k, cases in enumerate(classes))
    lacking = f", of which {outcome.unscored:,.0f} had no usable score" if outcome.unscored else ""
    return f"{given}, and {undecided:,.0f} {words.undecided}{lacking}."
