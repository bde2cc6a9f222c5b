"""Results in plain words: the same on a page, in a report and in the terminal. All of it is plain text."""

from collections.abc import Sequence

import numpy as np

import indecision_core as ic

from ..study.result import Result
from ..study.target import Target
from .refusals import in_words
from .rule_words import rule_in_words
from .words import Words, capital, exact_percent, money, number, percent, plain, stressed

COUNTS_REVIEWS = {"sensitivity": " (caught or reviewed)", "specificity": " (cleared or reviewed)"}
RARELY = 0.05  # a class decided rightly less often than this is "almost never" decided


def split(words: Words, gamma: float, risk: float | None) -> str:
    """How the cases divide: the headline of an error or abstention target."""
    reviewed = words.count(gamma)
    decided = words.difference(1, gamma) if gamma < 0.5 else words.count(1 - gamma)
    start = f"Of {words.of_volume}, {stressed(f'{reviewed} are {words.undecided}')} and {decided} are {words.decided}"
    if risk is None:
        return f"{start}."
    return f"{start}, {stressed(f'{words.count(risk * (1 - gamma))} of them wrongly ({percent(risk)})')}."


def benefit(words: Words, result: Result, everything: Result) -> str:
    """Against `everything`, the rule that decides every case that has a score."""
    target, before, after = result.target, everything.system_errors, result.system_errors
    whom = "all that have a score" if everything.gamma else "all of them"
    start = f"{capital(words.deciding)} {whom} makes {words.counted(before, 'mistake')} ({percent(everything.risk)})"
    if result.gamma <= everything.gamma:
        return f"{start}, and that is what this rule does."
    more = " more" if everything.gamma else ""
    sent = f"{words.difference(result.gamma, everything.gamma)}{more} {words.undecided}"
    change = f"{words.difference(max(before, after), min(before, after))} {'fewer' if after <= before else 'more'}"
    if target.reviewer_accuracy == 1:
        return f"{start}. This rule makes {change}, for {sent}; reviewers are assumed right."
    return f"{start}. With {sent} and {_erring(target)}, the whole system makes {words.count(after)}: {change}."


def reviewers(words: Words, result: Result) -> str | None:
    """What comes out in the end, once reviewers have decided the rest."""
    if not result.gamma or result.risk is None:
        return None
    if result.target.reviewer_accuracy == 1:
        return "Reviewers are assumed right."
    mistakes = words.counted(result.system_errors, "mistake")
    sentence = f"With {_erring(result.target)}, the whole system makes {mistakes} in {words.of_volume}."
    caught, cleared = result.system_sensitivity, result.system_specificity
    if words.accepts or caught is None or cleared is None:
        return sentence
    ends = f"catches {percent(caught)} of {words.name(1)} and clears {percent(cleared)} of {words.name(0)}"
    return f"{sentence} In the end it {ends}."


def _erring(target: Target) -> str:
    return f"reviewers who are right {exact_percent(target.reviewer_accuracy)} of the time"


def listing(parts: Sequence[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if parts[1:] else parts[0]


def rate_title(rate: ic.Rate) -> str:
    """A rate's name, with what it counts where that differs from its usual meaning."""
    return rate.title + COUNTS_REVIEWS.get(rate.name, "")


def limits_in_words(limits: Sequence[ic.Limit]) -> str:
    return " and ".join(in_words([limit]) + COUNTS_REVIEWS.get(limit.name, "") for limit in limits)


def limited_rates(words: Words, result: Result) -> str:
    """The headline for any mix of limits on two sides."""
    values = [(rate_title(limit.stated), result.rate(limit.stated)) for limit in result.met]
    rates = [stressed(f"{title} {percent(value)}") for title, value in values if value is not None]
    reviewed = stressed(f"{words.count(result.gamma)} are {words.undecided}")
    return f"Of {words.of_volume}, {reviewed}{f', with {listing(rates)}' if rates else ''}."


def closed_sides(words: Words, result: Result) -> list[str]:
    """Why a class of two is never decided."""
    target, lines = result.target, []
    how = "can promise" if target.confidence else "gives"
    for side in (k for k in (1, 0) if not result.rule.may_decide(k)):
        own = [limit for limit in target.limits if limit.rate.side in (side, None)]
        if own:
            lines.append(
                f"A limit is not met. {words.name(side)} is never decided, since no threshold {how} {in_words(own)} "
                "for it."
            )
        elif target.objective == "limits":
            lines.append(
                f"{words.name(side)} is never decided, since no limit is set for it: those {words.cases} are "
                f"{words.undecided}."
            )
    return lines


def two_errors(words: Words, gamma: float, type1: float | None, type2: float | None) -> str:
    reviewed = stressed(f"{words.count(gamma)} are {words.undecided}")
    alarms, misses = stressed(f"{percent(type1)} false alarms"), stressed(f"{percent(type2)} misses")
    return f"Of {words.of_volume}, {reviewed}, with {alarms} and {misses}."


def denominators(words: Words, rates: str, other: Sequence[float | None]) -> str:
    """What the headline's two rates are out of, and the same errors counted the other way."""
    meanings = [f"out of all {words.name(0)} and all {words.name(1)}", "out of all decisions"]
    used, unused = meanings if rates == "per_class" else meanings[::-1]
    return f"Those rates are {used}; {unused} they are {percent(other[0])} and {percent(other[1])}."


def status(words: Words, target: Target, point: ic.TwoErrorPoint) -> str | None:
    if point.status == "no_abstention_needed":
        return "No abstention needed: one threshold already keeps both errors within their limits."
    if point.status == "exhausted" and target.objective == "neyman_pearson":
        return (
            f"The rule ran out of mass: it never decides {words.name(0)}. It misses nothing only because "
            f"everything that it does not flag is {words.undecided}."
        )
    return None


def spending(words: Words, gamma: float, cost: float) -> str:
    total = stressed(f"{'cost' if cost >= 0 else 'gain'} {money(abs(cost) * words.volume)}")
    return f"{capital(words.of_volume)} {total}, with {stressed(f'{words.count(gamma)} {words.undecided}')}."


def savings(words: Words, cost: float, never: float, always: float | None) -> str:
    """The difference is in the terms of the headline, which speaks of a gain if the cost is negative."""

    def against(other: float, what: str) -> str:
        saved = round((other - cost) * words.volume, 4)
        better, worse = ("less", "more") if cost >= 0 else ("more", "less")
        compared = f"{number(abs(saved))} {better if saved > 0 else worse} than" if saved else "the same as"
        amount = money(abs(other) * words.volume)
        if (other >= 0) != (cost >= 0):
            amount = f"a {'cost' if other >= 0 else 'gain'} of {amount}"
        return f"{compared} {what} ({amount})"

    if always is None:
        return "Review is not an option: every case that has a score is decided."
    return f"That is {against(never, 'with no review')}, and {against(always, 'reviewing all')}."


def recalibration(words: Words, trial: ic.RecalibrationTrial | None) -> str | None:
    if trial is None or not trial.clearly_cheaper:
        return None
    saved = money((trial.as_they_are - trial.recalibrated) * words.volume)
    return (
        f"The scores are recalibrated ({trial.method}), because that is clearly cheaper: on held-out rows it saves "
        f"about {saved} on {words.of_volume}."
    )


def by_amount(words: Words, own: float, best: ic.BestThreshold) -> str:
    """The post's point: what weighing each case's amount saves, apart from any review."""
    saved = round((best.cost - own) * words.volume, 9)
    return (
        f"With no review, weighing each amount {'saves' if saved >= 0 else 'loses'} {number(abs(saved))} against the "
        f"best plain threshold ({number(own * words.volume)} against {number(best.cost * words.volume)})."
    )


def luckiest(words: Words, best: ic.BestThreshold, sample: ic.Sample) -> str:
    nobody = best.false_alarms == 0 and best.misses == 1
    found = "it flags nobody." if nobody else rule_in_words(words, best.rule, sample)
    cost = best.held_out_cost
    fair = "" if cost is None else f" Chosen that way, it costs {number(cost * words.volume)} on held-out rows."
    return f"With no review, the threshold that did best on this file: {found}{fair}"


def held_out(words: Words, point: ic.CostPoint) -> str | None:
    if not point.held_out:
        return None
    cost = number(point.expected_cost * words.volume)
    return f"The scores were recalibrated on these same rows. On held-out rows, expect a cost of about {cost}."


def always_wins(words: Words, action: int) -> str:
    what = "review" if action == ic.ABSTAIN else f"deciding {words.name(action)}"
    return (
        f"With these costs {what} is never dearer than anything else, whatever the truth, so the scores do not matter."
    )


def promise(made: ic.Promise) -> str:
    given, (*limits, last) = made.conditions, made.limits
    capped = last.rate is ic.GAMMA
    claims = listing([f"the true {limit_in_words(limit)}" for limit in (limits if capped else made.limits)])
    claims += _within(given.get("each_class"), given.get("each_group") and "group")
    claims += f", and the true {limit_in_words(last)}" * capped
    scope = {
        "prevalence": lambda share: f"a population with {exact_percent(share)} positives",
        "max_weight": lambda most: f"the weighted population, if no weight in it is above {most:.6g}",
        "units": lambda _: "one row of a new unit",
        "best_of": lambda count: f"whichever of the {count} compared scores is chosen",
    }
    holds = [words(given[name]) for name, words in scope.items() if name in given]
    return f"Promised at {exact_percent(made.confidence)} confidence: {claims}." + (
        f" It is for {listing(holds)}." if holds else ""
    )


def _within(each_class: bool | None, group: str | None) -> str:
    cells = [name for name in (each_class and "decided class", group) if name]
    return f", within each {' of each '.join(cells)}" if cells else ""


def limit_in_words(limit: ic.Limit) -> str:
    return f"{rate_title(limit.stated)} is at {'least' if limit.at_least else 'most'} {exact_percent(limit.value)}"


NO_PROMISE = "No promise: this is the best case on this file, and new data will exceed the target about half the time."
ASSUMPTION = (
    "The promise assumes only that the labelled rows are independent draws from the cases that the rule will meet, and "
    "that the model was not fitted on them. It does not assume calibrated scores. It is for one target: if you tried "
    "several and kept the luckiest, confirm on a second file."
)


def best_case(words: Words, gamma: float) -> str:
    return f"Best case on this file, with no promise: {words.count(gamma)} {words.undecided}."


def asked(words: Words, target: Target) -> str:
    extras = [f"at most {exact_percent(target.max_gamma)} {words.undecided}"] if target.max_gamma is not None else []
    extras += [f"{exact_percent(target.prevalence)} really {words.name(1)}"] if target.prevalence else []
    extras += [_erring(target)] * (target.reviewer_accuracy < 1)
    if target.objective == "cost":
        amount = [f"a miss costs the row's {target.amount}"] if target.amount else []
        return "; ".join(
            [
                "The least expected cost" if target.recalibrate else "The least expected cost, if the scores are true",
                *amount,
                *extras,
                *[f"{target.recalibrate} recalibration"] * bool(target.recalibrate),
            ]
        )
    shares = [] if target.gamma is None else [f"at most {exact_percent(target.gamma)} are {words.undecided}"]
    limits = listing([*(f"the {limit_in_words(limit)}" for limit in target.limits), *shares])
    group = target.each_group and f"value of {plain(target.each_group)}"
    return "; ".join([capital(limits) + _within(target.each_class, group), *extras])


def set_aside(words: Words, target: Target) -> str | None:
    """What was set under Options, and so is out of sight. A promise names it already."""
    unseen = (target.cap, target.recalibrate, target.prevalence, target.each_class, target.each_group)
    return f"{asked(words, target)}." if any(unseen) and not target.confidence else None


def assurance(words: Words, result: Result) -> list[str]:
    """For data: what is promised, with the end-to-end figures beside it."""
    lines = [promise(result.promise)] if result.promise else []
    if result.target.limits and not result.target.confidence:
        lines = [NO_PROMISE]
    return [*lines, *filter(None, [reviewers(words, result), set_aside(words, result.target)])]


def on_all_rows(result: Result) -> str:
    """The plain figures of the file, then those for the population if they differ."""
    outcome, weighted = result.outcome, f"gamma {percent(result.gamma)}, risk {rate_or_unknown(result.risk)}"
    if outcome is None or outcome.unweighted is None:
        return f"On all rows: {weighted}."
    plain = outcome.as_counted
    counted = f"gamma {percent(plain.gamma)}, risk {rate_or_unknown(plain.risk)}"
    return f"On all rows, as counted: {counted}. Weighted to the population: {weighted}."


def rate_or_unknown(rate: float | None) -> str:
    return "not known" if rate is None else percent(rate)


def rate_names(words: Words, rates: str) -> dict[str, str]:
    where = ["all decisions"] * 2 if rates == "paper" else [words.name(0), words.name(1)]
    errors = {"type1": f"False alarms, of {where[0]}", "type2": f"Misses, of {where[1]}"}
    usual = {rate.name: capital(rate_title(rate)) for rate in ic.USUAL_RATES}
    return {"gamma": capital(words.undecided), "risk": f"Wrong among {words.decided}", **errors, **usual}


def unscored(words: Words, gamma: float, sample: ic.Sample | None) -> str | None:
    """Tells the cases that had no score from those that the rule itself held back."""
    if sample is None or not sample.unscored:
        return None
    share = sample.least_gamma
    return (
        f"Of the {words.count(gamma)} {words.undecided}, {words.count(share)} had no usable score; the rule itself "
        f"held back {words.difference(gamma, share)}."
    )


def decided(words: Words, outcome: ic.Outcome) -> str:
    """How many cases got each decision."""
    *classes, undecided = outcome.decisions
    parts = [f"{cases:,.0f} {words.name(k)}" for k, cases in enumerate(classes)]
    parts = [f"{classes[1]:,.0f} accepted"] if words.accepts else parts
    parts = parts if len(parts) <= 10 else [f"{sum(classes):,.0f} given a class"]
    lacking = f", of which {outcome.unscored:,.0f} had no usable score" * bool(outcome.unscored)
    return f"{', '.join(parts)}, and {undecided:,.0f} {words.undecided}{lacking}."


def weighting(outcome: ic.Outcome) -> str | None:
    if not outcome.weighted:
        return None
    return (
        "Which cases have a label depends on the score or the decision, so the labelled ones are weighted back to "
        "the full count of those like them."
    )


def neglected_classes(words: Words, outcome: ic.Outcome) -> str | None:
    if not outcome.labelled or outcome.decided == 0 or words.accepts:
        return None
    right, totals = outcome.table.diagonal(), outcome.class_totals
    rare = np.flatnonzero(right < RARELY * totals)
    if not rare.size:
        return None
    names = ", ".join(words.name(k) for k in rare[:5].tolist()) + (
        f" and {len(rare) - 5} more" if len(rare) > 5 else ""
    )
    found, wrong = (percent(part[rare].sum() / totals[rare].sum()) for part in (right, outcome.class_errors))
    how_often = "almost never" if outcome.table[:, rare].any() else "never"
    return (
        f"This rule {how_often} decides {names}. Of those that truly are, it gets {found} right and {wrong} wrong; "
        f"the rest are {words.undecided}."
    )


def cautions(words: Words, result: Result) -> list[str]:
    """What a reader of the headline alone would miss."""
    target, point = result.target, result.point
    assert point is not None
    if isinstance(point, ic.CostPoint) and point.always is not None:
        return [always_wins(words, point.always)]
    lines: list[str | None] = []
    if isinstance(point, ic.TwoErrorPoint) and not result.not_met:
        lines.append(status(words, target, point))
    if len(words.classes) == 2 and not words.accepts and (target.by_sides or target.each_class):
        lines += closed_sides(words, result)
    if isinstance(point.rule, ic.SplitRule):
        lines += [empty_cells(words, target, point.rule), *closed_in_groups(words, result, point.rule)]
    if not any(lines):
        lines = [neglected_classes(words, point.outcome)]
    return [line for line in (*lines, weighting(point.outcome)) if line]


def closed_in_groups(words: Words, result: Result, rule: ic.SplitRule) -> list[str]:
    """The limits that are met in some groups, but not in all that have a rule."""
    lines = []
    for limit in result.met if rule.by == "group" else ():
        parts = zip(rule.groups, rule.rules, strict=True)
        if names := [name for name, own in parts if own and not own.may_decide(limit.rate.side)]:
            never = words.name(limit.rate.side or 0)
            lines.append(f"{capital(in_words([limit]))} is not met for {_some(names)}, where {never} is never decided.")
    return lines


def _some(names: Sequence[str]) -> str:
    shown = [f"“{plain(name)}”" for name in names]
    return listing(shown if len(shown) <= 6 else [*shown[:5], f"{len(shown) - 5} more"])


def ungrouped(words: Words, share: float) -> str | None:
    if not share:
        return None
    return f"{words.count(share)} of {words.of_volume} have a blank group, and so are {words.undecided}."


def empty_cells(words: Words, target: Target, rule: ic.SplitRule) -> str | None:
    names = [name for name, own in zip(rule.groups or words.classes, rule.rules, strict=True) if own is None]
    if not names:
        return None
    how = "can be promised" if target.confidence else "meets the limits"
    return f"No threshold {how} for {_some(names)}, so all of those {words.cases} are {words.undecided}."


def implied_price(rule: ic.Rule) -> str | None:
    """Chow's rule read backwards: the price of review at which these thresholds are the cheapest."""
    start = "If the probabilities are right, this is the cheapest rule when a review costs"
    if isinstance(rule, ic.ConfidenceRule) and rule.tau > 1 / rule.classes:
        return f"{start} {percent(1 - rule.tau)} of what a mistake costs."
    if not isinstance(rule, ic.BandRule) or rule.direction or not 0 <= rule.lower < rule.upper <= 1:
        return None
    if abs(rule.lower + rule.upper - 1) < 1e-12:
        return f"{start} {percent(rule.lower)} of what a mistake costs."
    return f"{start} {percent(rule.lower)} of a miss, and {percent(1 - rule.upper)} of a false alarm."


def headline(words: Words, result: Result) -> str:
    target = result.target
    if result.cost is not None:
        return spending(words, result.gamma, result.cost)
    if result.outcome and (target.objective == "limits" or result.not_met):
        return limited_rates(words, result)
    if result.outcome and target.by_sides:
        return two_errors(words, result.gamma, *result.outcome.error_types(target.rates))
    return split(words, result.gamma, result.risk)
