"""Results in plain words: the same on a page, in a report and in the terminal. All of it is plain text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import indecision_core as ic

from .target import Target
from .words import Words, capital, exact_percent, number, percent, stressed

RARELY = 0.05  # a class decided rightly less often than this is "almost never" decided


def split(words: Words, gamma: float, risk: float | None) -> str:
    """How the cases divide: the headline of an error or abstention target."""
    reviewed = words.count(gamma)
    decided = words.difference(1, gamma) if gamma < 0.5 else words.count(1 - gamma)
    start = f"Of {words.of_volume}, {stressed(f'{reviewed} are {words.undecided}')} and {decided} are decided"
    if risk is None:
        return f"{start}."
    return f"{start}, {stressed(f'{words.count(risk * (1 - gamma))} of them wrongly ({percent(risk)})')}."


def benefit(words: Words, gamma: float, risk: float, bayes: float) -> str:
    before = f"Deciding all of them makes {words.count(bayes)} mistakes ({percent(bayes)})"
    if gamma == 0:
        return f"{before}, so nothing needs to be {words.undecided}."
    fewer = words.difference(bayes, risk * (1 - gamma))
    return f"{before}. This rule makes {fewer} fewer, for {words.count(gamma)} {words.undecided}."


def two_errors(words: Words, gamma: float, type1: float | None, type2: float | None) -> str:
    reviewed = stressed(f"{words.count(gamma)} are {words.undecided}")
    alarms, misses = stressed(f"{percent(type1)} false alarms"), stressed(f"{percent(type2)} misses")
    return f"Of {words.of_volume}, {reviewed}, with {alarms} and {misses}."


def denominators(words: Words, rates: str, other: Sequence[float | None]) -> str:
    """What the headline's two rates are out of, and the same errors counted the other way."""
    meanings = [f"out of all {words.name(0)} and all {words.name(1)}", "out of all decisions"]
    used, unused = meanings if rates == "per_class" else meanings[::-1]
    return f"Those rates are {used}; {unused} they are {percent(other[0])} and {percent(other[1])}."


def status(words: Words, point: ic.TwoErrorPoint) -> str | None:
    if point.status == "no_abstention_needed":
        return "No abstention needed: one threshold already keeps both errors within their limits."
    if point.status == "exhausted":
        return (
            f"The rule ran out of mass: it never decides {words.name(0)}. It misses nothing only because "
            f"everything that it does not flag is {words.undecided}."
        )
    return None


def spending(words: Words, gamma: float, cost: float) -> str:
    total = stressed(f"{'cost' if cost >= 0 else 'gain'} {number(abs(cost) * words.volume)}")
    return f"{capital(words.of_volume)} {total}, with {stressed(f'{words.count(gamma)} {words.undecided}')}."


def savings(words: Words, cost: float, never: float, always: float | None) -> str:
    def against(other: float, what: str) -> str:
        gap = round((other - cost) * words.volume, 9)
        compared = f"{number(abs(gap))} {'less' if gap > 0 else 'more'} than" if gap else "the same as"
        return f"{compared} {what} ({number(other * words.volume)})"

    if always is None:
        return "Every case is decided; review is not an option."
    return f"That is {against(never, 'deciding all')}, and {against(always, 'reviewing all')}."


def luckiest(words: Words, best: ic.BestThreshold) -> str:
    found = "it flags nobody." if best.false_alarms == 0 and best.misses == 1 else rule_in_words(words, best.rule)
    cost = best.held_out_cost
    fair = "" if cost is None else f" Chosen that way, it costs {number(cost * words.volume)} on held-out rows."
    return f"With no review, the threshold that did best on this file: {found}{fair}"


def always_wins(words: Words, action: int) -> str:
    what = "review" if action == ic.ABSTAIN else f"deciding {words.name(action)}"
    return (
        f"With these costs {what} is never dearer than anything else, whatever the truth, so the scores do not matter."
    )


def promise(made: ic.Promise) -> str:
    limits = {"error rate": made.delta, "false-alarm rate": made.alpha, "miss rate": made.beta}
    claims = " and ".join(f"the true {name} is at most {exact_percent(rate)}" for name, rate in limits.items() if rate)
    return f"Promised at {exact_percent(made.confidence)} confidence: {claims}."


NO_PROMISE = "No promise: this is the best case on this file, and new data will exceed the target about half the time."
ASSUMPTION = (
    "The promise assumes only that the rows are independent draws from the population that the rule will meet, and "
    "that the model was not fitted on them. It does not assume calibrated scores. It is for one target: if you tried "
    "several and kept the luckiest, confirm on a second file."
)


def best_case(words: Words, gamma: float) -> str:
    return f"Best case on this file, with no promise: {words.count(gamma)} {words.undecided}."


def asked(words: Words, target: Target) -> str:
    if target.objective == "cost":
        extras = [f"a miss costs the row's {target.amount}"] if target.amount else []
        extras += (
            [f"at most {exact_percent(target.max_gamma)} {words.undecided}"] if target.max_gamma is not None else []
        )
        extras += (
            [f"{target.recalibrate} recalibration, with the cost measured on held-out rows"]
            if target.recalibrate
            else []
        )
        return "; ".join(["The least expected cost", *extras])
    out_of = "of all decisions" if target.rates == "paper" else "of the class"
    limits = {"wrong decisions": target.delta, f"false alarms {out_of}": target.alpha, f"misses {out_of}": target.beta}
    limits[words.undecided] = target.gamma
    return "At most " + " and ".join(
        f"{exact_percent(rate)} {name}" for name, rate in limits.items() if rate is not None
    )


def rule_in_words(words: Words, rule: ic.Rule, regions: list[ic.Region] | None = None, discrete: bool = False) -> str:
    if regions is not None:
        return _regions(words, regions, discrete)
    if isinstance(rule, ic.ConfidenceRule):
        sure = f" when its probability is at least {number(rule.tau)}" if rule.tau > 1 / rule.classes else ", always"
        return f"Decide the most probable class{sure}."
    if isinstance(rule, ic.BandRule):
        return _band(words, rule)
    by_case = ", with its own amount as the cost of a miss" if isinstance(rule, ic.CostRule) and rule.by_case else ""
    return f"Each case gets the action with the least expected cost{by_case}."


def _band(words: Words, rule: ic.BandRule) -> str:
    low, high = (1, 0) if rule.direction == "lower" else (0, 1)
    floor, ceiling = (-1e300, 1e300) if rule.direction else (0, 1)
    if rule.lower > ceiling or rule.upper < floor:
        return f"Always decide {words.name(low if rule.lower > ceiling else high)}."
    sides = [
        (low, "at most" if rule.lower_tie.share else "below", rule.lower),
        (high, "at least" if rule.upper_tie.share else "above", rule.upper),
    ]
    parts = [f"{words.name(k)} when {{}} is {how} {number(at)}" for k, how, at in sides if floor <= at <= ceiling]
    named = [subject.join(part.rsplit("{}", 1)) for part, subject in zip(parts, (words.score, "it"), strict=False)]
    never = "".join(f"; never {words.name(k)}" for k, _, at in sides if not floor <= at <= ceiling)
    return f"Decide {', and '.join(named)}{never}." if named else f"Everything is {words.undecided}."


def _regions(words: Words, regions: list[ic.Region], discrete: bool) -> str:
    def span(region: ic.Region) -> str:
        inset = 0.5 if discrete else 0
        start, end = number(region.start + inset), number(region.end - inset)
        if region is regions[0] or region is regions[-1]:
            return "anywhere" if len(regions) == 1 else f"up to {end}" if region is regions[0] else f"from {start} up"
        return f"at {start}" if start == end else f"from {start} to {end}"

    parts: dict[str, list[str]] = {}
    for region in regions:
        if region.abstain_share > 0:
            who = "x" if region.abstain_share > 1 - 1e-9 else f"a random {percent(region.abstain_share)} of x"
            parts.setdefault(who, []).append(span(region))
    if not parts:
        return "Decide " + "; ".join(f"{words.name(int(np.argmax(r.chances)))} for x {span(r)}" for r in regions) + "."
    listed = sorted(parts.items(), reverse=True)
    return (
        f"{capital(words.undecided)}: " + "; also ".join(f"{who} {' and '.join(spans)}" for who, spans in listed) + "."
    )


def neglected_classes(words: Words, outcome: ic.Outcome) -> str | None:
    if not outcome.labelled or outcome.decided == 0:
        return None
    right, totals = outcome.table.diagonal(), outcome.class_totals
    rare = np.flatnonzero(right < RARELY * totals)
    if not rare.size:
        return None
    names = ", ".join(words.name(k) for k in rare[:5]) + (f" and {len(rare) - 5} more" if len(rare) > 5 else "")
    found, wrong = (percent(part[rare].sum() / totals[rare].sum()) for part in (right, outcome.class_errors))
    how_often = "almost never" if outcome.table[:, rare].any() else "never"
    return (
        f"This rule {how_often} decides {names}. Of those that truly are, it gets {found} right and {wrong} wrong; "
        f"the rest are {words.undecided}."
    )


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


def headline(words: Words, point: Any) -> str:
    if isinstance(point, ic.CostPoint):
        return spending(words, point.gamma, point.expected_cost)
    if isinstance(point, ic.TwoErrorPoint):
        return two_errors(words, point.gamma, point.type1, point.type2)
    return split(words, point.gamma, point.risk)
