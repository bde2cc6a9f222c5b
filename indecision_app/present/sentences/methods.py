"""A paragraph that says how a rule was made, for a paper or a model card."""

from collections.abc import Sequence

import indecision_core as ic

from ...study.checking import Check
from ...study.signed import SignedRule
from ...study.target import Target
from ...study.verdicts import Verdict, unmet_cells
from ..grids import claim_name, with_interval
from ..rule_words import parts_in_words, rule_in_words
from ..words import Words, capital, listing, number, percent, plain, without_blanks
from . import plans, targets

SOURCE = "The approach follows Ndaoud, Radchenko and Rava, “Ask for More Than Bayes Optimal” (2024)."
MOST_PARTS = 6
VERDICTS = {
    Verdict.CONFIRMED: " That confirms the limits.",
    Verdict.CONSISTENT: " That neither confirms nor contradicts the limits.",
    Verdict.CONTRADICTED: " The rule failed that check.",
    Verdict.DESCRIBED: "",
}


def methods(saved: SignedRule, words: Words, checks: Sequence[Check] = ()) -> str:
    """Every figure in it is in the rule file, or comes from one of the checks."""
    sentences = [
        f"We used Indecision to choose a rule with a reject option, on {_data(saved, words)}.",
        plans.for_methods(saved.data),
        targets.asked_for(words, saved.target),
        _how(saved),
        _rule(saved, words),
        _figures(saved, words),
        *_promise(saved),
        *(_checked(check, words) for check in checks),
        SOURCE,
    ]
    return plain(" ".join(without_blanks(*sentences)))


def _data(saved: SignedRule, words: Words) -> str:
    if "cases" not in saved.data:
        return saved.origin
    lacking = {"unlabelled": "no label", "unscored": "no usable score"}
    gaps = [f"{saved.data[key]:,} had {what}" for key, what in lacking.items() if saved.data.get(key)]
    return f"{words.so_many(saved.data['cases'])} ({saved.origin})" + (f", of which {listing(gaps)}" if gaps else "")


def _how(saved: SignedRule) -> str:
    target = saved.target
    if target.objective == "cost":
        return _costs(target)
    if not saved.kept_promise:
        return ""
    if all(limit.rate.out_of == "class" for limit in target.limits):
        return "Each threshold is an order statistic of one class, chosen by an exact binomial bound."
    return "Thresholds were tested from strict to lax with exact binomial tests, in fixed sequences."


def _costs(target: Target) -> str:
    price = target.abstain_cost
    if len(target.costs) > 2:
        return ""
    parts = [f"a false alarm cost {number(target.costs[0][1])}"]
    if not target.amount:
        parts.append(f"a miss {number(target.costs[1][0])}")
    if isinstance(price, int | float):
        parts.append(f"a review {number(price)}")
    return f"{capital(listing(parts))}."


def _rule(saved: SignedRule, words: Words) -> str:
    rule, exact = saved.rule, saved.shows_every_digit
    if not isinstance(rule, ic.SplitRule):
        return f"The rule is as follows. {rule_in_words(words, rule, exact=exact)}"
    parts = parts_in_words(words, rule, exact=exact)
    if len(parts) > MOST_PARTS:
        return f"Each {rule.by} has thresholds of its own, which the rule file lists."
    return " ".join(f"For {name}: {text}" for name, text in parts)


def _figures(saved: SignedRule, words: Words) -> str:
    result, observed = saved.recorded, saved.observed
    where = "Weighted to the population" if saved.target.prevalence or saved.layout.weight else "On that source"
    sentence = f"{where}, {percent(result.gamma)} were {words.undecided} (a coverage of {percent(1 - result.gamma)})"
    rates = {"error rate among the rest": result.risk}
    rates |= {limit.title: observed.get(limit.stated.name) for limit in result.met if limit.rate is not ic.RISK}
    known = [f"the {title} was {percent(value)}" for title, value in rates.items() if value is not None]
    sentence = f"{listing([sentence, *known])}."
    if result.not_met:
        sentence += f" It could not meet {targets.limits_in_words(result.not_met)}, and never decides that class."
    if unmet := unmet_cells(saved.rule, saved.target, saved.layout):
        sentence += f" It could not meet {targets.where_not_met(unmet)}, and leaves those decisions to review."
    return sentence


def _promise(saved: SignedRule) -> list[str]:
    if promise := saved.kept_promise:
        things = targets.independent_things(promise)
        assumed = f"the {things} are independent draws, and that the model was not fitted on them"
        return [targets.promise(promise), f"This assumes that {assumed}."]
    return [] if "mixture" in saved.data else ["These figures carry no guarantee for new data."]


def _checked(check: Check, words: Words) -> str:
    found, rates = check.rates | check.within, check.saved.target.rates
    shown = [claim for claim in check.rates if claim.limit] or list(check.rates)[:2]
    shown += [claim for claim, own in check.within.items() if own.verdict is Verdict.CONTRADICTED][:MOST_PARTS]
    figures = "; ".join(f"{claim_name(words, claim, rates)}, {with_interval(found[claim])}" for claim in shown)
    name = f"{check.reading.table.name} ({words.so_many(check.sample.total)})"
    first_alarm = check.watch.alarm if check.watch else None
    alarm = f" Watched over time, it raised an alarm from {first_alarm}." if first_alarm else ""
    own = " That is the rule's own data, and so no independent check." if check.on_own_rows else ""
    return f"On {name}, the rates with 95% intervals were: {figures}.{alarm}{VERDICTS[check.verdict]}{own}"
