"""Results in plain words: the same on a page, in a report and in the terminal. All of it is plain text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import indecision_core as ic
from indecision_core.solvers.refusals import in_words

from ..study.target import Target
from .rule_words import rule_in_words
from .words import NOISE, Words, capital, exact_percent, money, number, percent, plain, stressed

RARELY = 0.05  # a class decided rightly less often than this is "almost never" decided


def split(words: Words, gamma: float, risk: float | None) -> str:
    """How the cases divide: the headline of an error or abstention target."""
    reviewed = words.count(gamma)
    decided = words.difference(1, gamma) if gamma < 0.5 else words.count(1 - gamma)
    start = f"Of {words.of_volume}, {stressed(f'{reviewed} are {words.undecided}')} and {decided} are {words.decided}"
    if risk is None:
        return f"{start}."
    return f"{start}, {stressed(f'{words.count(risk * (1 - gamma))} of them wrongly ({percent(risk)})')}."


def benefit(words: Words, target: Target, point: ic.Answer, everything: ic.Answer) -> str:
    """Against `everything`, the rule that decides every case that has a score."""
    before, after = target.mistakes(everything), target.mistakes(point)
    whom = "all that have a score" if everything.gamma else "all of them"
    start = f"{capital(words.deciding)} {whom} makes {words.counted(before, 'mistake')} ({percent(everything.risk)})"
    if point.gamma <= everything.gamma:
        return f"{start}, and that is what this rule does."
    sent = f"{words.difference(point.gamma, everything.gamma)}{' more' * bool(everything.gamma)} {words.undecided}"
    change = f"{words.difference(max(before, after), min(before, after))} {'fewer' if after <= before else 'more'}"
    if target.reviewer_accuracy == 1:
        return f"{start}. This rule makes {change}, for {sent}; reviewers are assumed right."
    return f"{start}. With {sent} and {_erring(target)}, the whole system makes {words.count(after)}: {change}."


def reviewers(words: Words, target: Target, found: ic.Answer) -> str | None:
    if not found.gamma or found.risk is None:
        return None
    if target.reviewer_accuracy == 1:
        return "Reviewers are assumed right."
    mistakes = words.counted(target.mistakes(found), "mistake")
    return f"With {_erring(target)}, the whole system makes {mistakes} in {words.of_volume}."


def _erring(target: Target) -> str:
    return f"reviewers who are right {exact_percent(target.reviewer_accuracy)} of the time"


def listing(parts: Sequence[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if parts[1:] else parts[0]


def limited_rates(words: Words, gamma: float, limits: Sequence[ic.Limit], outcome: ic.Outcome) -> str:
    """The headline for any mix of limits on two sides."""
    values = [(limit.rate.title, outcome.rate(limit.stated)) for limit in limits]
    rates = [stressed(f"{title} {percent(value)}") for title, value in values if value is not None]
    reviewed = stressed(f"{words.count(gamma)} are {words.undecided}")
    return f"Of {words.of_volume}, {reviewed}{f', with {listing(rates)}' if rates else ''}."


def closed_sides(words: Words, target: Target, outcome: ic.Outcome) -> list[str]:
    """Why a class of two is never decided."""
    lines = []
    for side in (k for k in (1, 0) if outcome.decisions[k] <= NOISE):
        own = [limit for limit in target.limits if limit.rate.side == side] or [
            x for x in target.limits if x.rate.side is None
        ]
        why = (
            f"no threshold {'can promise' if target.confidence else 'gives'} {in_words(own)} for it"
            if own
            else "no limit is set for it"
        )
        lines.append(f"{words.name(side)} is never decided, since {why}: those {words.cases} are {words.undecided}.")
    return lines if outcome.undecided > NOISE else []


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
    def against(other: float, what: str) -> str:
        gap = round((other - cost) * words.volume, 4)
        compared = f"{number(abs(gap))} {'less' if gap > 0 else 'more'} than" if gap else "the same as"
        return f"{compared} {what} ({money(other * words.volume)})"

    if always is None:
        return "Review is not an option: every case that has a score is decided."
    return f"That is {against(never, 'with no review')}, and {against(always, 'reviewing all')}."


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
    }
    holds = [words(given[name]) for name, words in scope.items() if name in given]
    return f"Promised at {exact_percent(made.confidence)} confidence: {claims}." + (
        f" It is for {listing(holds)}." if holds else ""
    )


def _within(each_class: bool | None, group: str | None) -> str:
    cells = [name for name in (each_class and "decided class", group) if name]
    return f", within each {' of each '.join(cells)}" if cells else ""


def limit_in_words(limit: ic.Limit) -> str:
    return f"{limit.rate.title} is at {'least' if limit.at_least else 'most'} {exact_percent(limit.value)}"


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
                "The least expected cost",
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
    """What was set under Options, and so is out of sight."""
    unseen = (
        target.max_gamma is not None
        or target.recalibrate
        or target.prevalence
        or target.each_class
        or target.each_group
    )
    unseen = unseen or (target.objective == "cost" and target.reviewer_accuracy < 1)
    return f"{asked(words, target)}." if unseen and not target.confidence else None


def rate_names(words: Words, rates: str) -> dict[str, str]:
    where = ["all decisions"] * 2 if rates == "paper" else [words.name(0), words.name(1)]
    errors = {"type1": f"False alarms, of {where[0]}", "type2": f"Misses, of {where[1]}"}
    usual = {rate.name: capital(rate.title) for rate in ic.USUAL_RATES}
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


UNEVEN_CHARTS = (
    "Which cases have a label depends on their score. The sentence weights them back; the charts show the labelled "
    "cases as they are, and so are no fair picture."
)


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


def cautions(words: Words, target: Target, point: ic.OperatingPoint) -> list[str]:
    """What a reader of the headline alone would miss."""
    if isinstance(point, ic.CostPoint) and point.always is not None:
        return [always_wins(words, point.always)]
    lines: list[str | None] = [status(words, target, point)] if isinstance(point, ic.TwoErrorPoint) else []
    if len(words.classes) == 2 and not words.accepts and (target.objective == "limits" or target.each_class):
        lines += closed_sides(words, target, point.outcome)
    lines += [empty_cells(words, target, point.rule)] if isinstance(point.rule, ic.SplitRule) else []
    return [line for line in (lines if any(lines) else [neglected_classes(words, point.outcome)]) if line]


def empty_cells(words: Words, target: Target, rule: ic.SplitRule) -> str | None:
    names = [
        f"“{plain(name)}”" for name, own in zip(rule.groups or words.classes, rule.rules, strict=True) if own is None
    ]
    if not names:
        return None
    names = names if len(names) <= 6 else [*names[:5], f"{len(names) - 5} more"]
    how = "can be promised" if target.confidence else "meets the limits"
    return f"No threshold {how} for {listing(names)}, so all of those {words.cases} are {words.undecided}."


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


def headline(words: Words, target: Target, point: Any) -> str:
    if isinstance(point, ic.CostPoint):
        return spending(words, point.gamma, point.bill.per_case)
    if target.objective == "limits":
        return limited_rates(words, point.gamma, target.limits, point.outcome)
    if isinstance(point, ic.TwoErrorPoint):
        return two_errors(words, point.gamma, point.type1, point.type2)
    return split(words, point.gamma, point.risk)
