"""Sentences about what was asked for, and about what is promised."""

from collections.abc import Sequence

import indecision_core as ic

from ...study.target import Target
from ...study.verdicts import Claim
from ..refusals import in_words
from ..words import Words, capital, exact_percent, listing, number, plain, without_blanks

MOST_CELLS_NAMED = 5
COUNTS_REVIEWS = {"sensitivity": " (caught or reviewed)", "specificity": " (cleared or reviewed)"}
NO_PROMISE = (
    "No promise is made. This rule is the best case on this file, and on new data it will miss the target about half "
    "the time."
)
ASSUMPTION = (
    "The promise assumes only that the labelled {} are independent draws from the cases that the rule will meet, and "
    "that the model was not fitted on them. It does not assume calibrated scores. It covers one target: if you tried "
    "several and kept the one that looked best, check the rule on a second file."
)
LIMIT_TITLES = {
    "delta": "Error rate (δ)",
    "alpha": "False alarms (α)",
    "beta": "Misses (β)",
    "ppv": "PPV",
    "npv": "NPV",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "gamma": "Sent to review (γ)",
    "max_gamma": "Cap on reviews",
}


def limit_title(name: str) -> str:
    """Name a limit by its keyword, with its symbol, for a slider or an axis."""
    return LIMIT_TITLES[name]


def reviewed_title(words: Words) -> str:
    return f"{capital(words.undecided)} (γ)"


def rate_title(rate: ic.Rate) -> str:
    """Name a rate, and say so if it counts a reviewed case as right."""
    return rate.title + COUNTS_REVIEWS.get(rate.name, "")


def rate_names(words: Words, rates: str) -> dict[str, str]:
    """Return a heading for each rate, by its name. `rates` says what the two kinds of error are counted out of."""
    where = ["all decisions"] * 2 if rates == "paper" else [words.name(0), words.name(1)]
    errors = {"type1": f"False alarms, of {where[0]}", "type2": f"Misses, of {where[1]}"}
    usual = {rate.name: capital(rate_title(rate)) for rate in ic.USUAL_RATES}
    return {"gamma": capital(words.undecided), "risk": f"Wrong among {words.decided}", **errors, **usual}


def limits_in_words(limits: Sequence[ic.Limit]) -> str:
    """Word the limits as nouns, as in "a PPV of 70% and an NPV of 90%"."""
    return " and ".join(in_words([limit]) + COUNTS_REVIEWS.get(limit.name, "") for limit in limits)


def where_not_met(claims: Sequence[Claim]) -> str:
    """Word some limits with their groups or classes, as in "an NPV of 90% for “male”"."""
    limits = dict.fromkeys(claim.limit for claim in claims if claim.limit)

    def cells(limit: ic.Limit) -> str:
        names = [f"“{plain(': '.join(claim.cell))}”" for claim in claims if claim.limit == limit]
        more = [f"{len(names) - MOST_CELLS_NAMED} more"] if len(names) > MOST_CELLS_NAMED else []
        return listing([*names[:MOST_CELLS_NAMED], *more])

    return ", or ".join(f"{in_words([limit])} for {cells(limit)}" for limit in limits)


def _clause(limit: ic.Limit) -> str:
    """Word a limit as a clause, as in "PPV is at least 70%"."""
    return f"{rate_title(limit.stated)} is at {'least' if limit.at_least else 'most'} {exact_percent(limit.value)}"


def _within_each(each_class: bool, group: str | None) -> str:
    """Say where limits hold, as in "within each decided class of each group"."""
    cells = ["decided class"] if each_class else []
    if group:
        cells.append(group)
    return f"within each {' of each '.join(cells)}" if cells else ""


def imperfect_reviewers(target: Target) -> str:
    return f"reviewers who are right {exact_percent(target.reviewer_accuracy)} of the time"


def promise(made: ic.Promise) -> str:
    """State the promise. A cap on reviews comes last, since it is for all cases together."""
    claims = listing([f"the true {_clause(limit)}" for limit in made.limits if limit.rate is not ic.GAMMA])
    group = "group" if made.conditions.get("each_group") else None
    if where := _within_each(bool(made.conditions.get("each_class")), group):
        claims += f", {where}"
    for limit in made.limits:
        if limit.rate is ic.GAMMA:
            claims += f", and the true {_clause(limit)}"
    sentence = f"Promised at {exact_percent(made.confidence)} confidence: {claims}."
    if scope := _scope(made):
        sentence += f" It is for {listing(scope)}."
    return sentence


def _scope(made: ic.Promise) -> list[str]:
    """List what the promise is for, where that is not simply new rows like those of the file."""
    given, scope = made.conditions, []
    if "prevalence" in given:
        scope.append(f"a population with {exact_percent(given['prevalence'])} positives")
    if "max_weight" in given:
        scope.append(f"the weighted population, if no weight in it is above {given['max_weight']:.6g}")
    if "units" in given:
        scope.append("one row of a new unit")
    if "best_of" in given:
        scope.append(f"whichever of the {given['best_of']} compared scores is chosen")
    return scope


def independent_things(made: ic.Promise) -> str:
    """Name what the promise takes to be independent."""
    return "units" if "units" in made.conditions else "rows"


def promise_explained(made: ic.Promise) -> str:
    """Say what the confidence means, and what the promise rests on."""
    doubt = exact_percent(round(1 - made.confidence, 12))
    return (
        f"If you repeated this with fresh labelled data, at most {doubt} of the time would you get a rule that breaks "
        f"its promise. {ASSUMPTION.format(independent_things(made))}"
    )


def asked_for(words: Words, target: Target) -> str:
    """State the whole target, with every option that was set."""
    sentences = _cost_goal(target) if target.objective == "cost" else [_limits_goal(words, target)]
    if target.max_gamma is not None:
        sentences.append(_cap(target.max_gamma))
    if target.prevalence:
        sentences.append(weighted_to(words, target.prevalence))
    if target.reviewer_accuracy < 1:
        sentences.append(f"The figures allow for {imperfect_reviewers(target)}.")
    return " ".join(sentences)


def _cost_goal(target: Target) -> list[str]:
    sentences = ["The target is the least expected cost."]
    if target.amount:
        sentences.append(f"A miss costs the row's {target.amount}.")
    return [*sentences, how_scores_are_used(target)]


def _limits_goal(words: Words, target: Target) -> str:
    clauses = [f"the {_clause(limit)}" for limit in target.limits]
    if target.gamma is not None:
        clauses.append(f"at most {exact_percent(target.gamma)} are {words.undecided}")
    where = _where_it_applies(target)
    return f"The target is that {listing(clauses)}{f', {where}' if where else ''}."


def _where_it_applies(target: Target) -> str:
    return _within_each(target.each_class, target.each_group and f"value of {plain(target.each_group)}")


def _cap(max_gamma: float) -> str:
    return f"Reviews are capped at {exact_percent(max_gamma)}."


def weighted_to(words: Words, prevalence: float) -> str:
    return f"The {words.cases} are weighted so that {exact_percent(prevalence)} are really {words.name(1)}."


def how_scores_are_used(target: Target) -> str:
    """Say whether a cost rule recalibrates the scores, or trusts them as they are."""
    if target.recalibrate:
        return f"The scores are recalibrated ({target.recalibrate})."
    return "The scores are taken to be true probabilities."


def options_in_force(words: Words, target: Target) -> str | None:
    """State the options that change the answer but are not in its headline. A promise names them itself."""
    if target.confidence:
        return None
    sentences = []
    if where := _where_it_applies(target):
        sentences.append(f"The target applies {where}.")
    if target.max_gamma is not None and target.gamma is None:  # a share to review is within the cap already
        sentences.append(_cap(target.max_gamma))
    if target.prevalence:
        sentences.append(weighted_to(words, target.prevalence))
    return " ".join(sentences) or None


def settings_in_force(words: Words, target: Target, *, on_data: bool) -> list[str]:
    """Name, in a few words each, the settings that change the answer and are not in its headline."""
    layout, chips = words.layout, own_settings(words, target)
    if target.objective == "cost" and on_data and not target.recalibrate:
        chips.append("scores taken as they are")
    if layout and layout.weight:
        largest = f", up to {number(target.max_weight)}" if target.max_weight else ""
        chips.append(f"weighted by {plain(layout.weight)}{largest}")
    if layout and layout.unit and target.confidence:
        chips.append(f"promised for one row of each {plain(layout.unit)}")
    return chips


def own_settings(words: Words, target: Target) -> list[str]:
    """Name those of the settings that belong to the target, and not to its file."""
    chips = without_blanks(_where_it_applies(target))
    if target.max_gamma is not None:
        chips.append(f"at most {exact_percent(target.max_gamma)} {words.undecided}")
    if target.band == "free":
        chips.append("two free thresholds")
    if target.rates == "paper":
        chips.append("errors counted out of all decisions")
    if target.prevalence:
        chips.append(f"{exact_percent(target.prevalence)} are really {words.name(1)}")
    if target.reviewer_accuracy < 1:
        chips.append(f"reviewers are right {exact_percent(target.reviewer_accuracy)} of the time")
    if target.amount:
        chips.append(f"a miss costs its {plain(target.amount)}")
    if target.recalibrate:
        chips.append(f"scores recalibrated ({target.recalibrate})")
    return chips


def in_brief(words: Words, target: Target) -> str:
    """Sum up a target for a row of a table, as in "PPV 60%, NPV 90%"."""
    parts = [f"{limit_title(limit.name)} {exact_percent(limit.value)}" for limit in target.limits]
    if target.gamma is not None:
        parts.append(f"{reviewed_title(words)} {exact_percent(target.gamma)}")
    if target.objective == "cost":
        parts.append(_prices_in_brief(target))
    return ", ".join(parts)


def _prices_in_brief(target: Target) -> str:
    price = target.abstain_cost
    text = f"A review costs {number(price)}" if isinstance(price, int | float) else "Least cost"
    if len(target.costs) == 2:
        text += f", with {number(target.costs[0][1])} for a false alarm"
        text += "" if target.amount else f" and {number(target.costs[1][0])} for a miss"
    return text
