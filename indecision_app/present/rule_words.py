"""A rule as a sentence. On data its cut-offs are in the column's own units, and typed in by hand they are the rule."""

from collections.abc import Callable

import numpy as np

import indecision_core as ic
from indecision_core.scores import READABLE_LOG_ODDS
from indecision_core.solvers.thresholds import is_short, rounded

from ..study.cutoffs import OPERATORS, Cutoff, cutoffs
from ..tables import Layout
from .words import Words, capital, number, percent, plain

Show = Callable[[float], str]


def rule_in_words(words: Words, rule: ic.Rule, sample: ic.Sample | None = None, *, exact: bool = True) -> str:
    """State a rule. Given the `sample` that it was made on, cut-offs are shortened as far as changes no decision."""
    layout, show = words.layout, _every_digit if exact else number
    assert layout is not None
    if isinstance(rule, ic.SplitRule):
        return _one_rule_each(words, rule, layout)
    if isinstance(rule, ic.ConfidenceRule):
        return _most_probable(rule, layout, show)
    if isinstance(rule, ic.BandRule):
        at_an_edge = sample and sample.window and rule == sample.window.rule  # a shorter number could lie past it
        band = rounded(rule, sample) if sample and not at_an_edge else rule
        if layout.predicted:
            return _by_prediction(words, band, layout, sample, show)
        return _by_score(words, cutoffs(band, layout, nominal=True), layout, show)
    if isinstance(rule, ic.CostRule) and rule.by_case:
        return "Each case gets the action with the least expected cost, with its own amount as the cost of a miss."
    return "Each case gets the action with the least expected cost."


def _one_rule_each(words: Words, rule: ic.SplitRule, layout: Layout) -> str:
    if rule.by != "group":
        return "Each class has a rule of its own, listed below."
    column = plain(layout.group or "")
    return f"Each value of {column} has a rule of its own, listed below; a value that is new is {words.undecided}."


def _by_score(words: Words, cuts: list[Cutoff], layout: Layout, show: Show) -> str:
    """State a rule for two classes that reads one score. An infinite cut-off is one that every score passes."""
    if not cuts:
        return f"Everything is {words.undecided}."
    if words.accepts:
        (cut,) = cuts
        if np.isinf(cut.value):
            return "Accept every answer."
        return f"Accept when {plain(layout.score[0])} is {_comparison(cut, show)}, and escalate the rest."
    sentence = capital(_tests(words.name, cuts, _column(words, layout), show))
    if len(cuts) == 1 and not np.isinf(cuts[0].value):
        sentence += f"; never {words.name(1 - cuts[0].decision)}"
    return f"{sentence}."


def _comparison(cut: Cutoff, show: Show) -> str:
    return f"{OPERATORS[cut.operator]} {show(cut.value)}"


def parts_in_words(words: Words, rule: ic.SplitRule, *, exact: bool = True) -> list[list[str]]:
    """Return a row for each class or group, with its name and its rule."""
    rows = []
    for name, own in zip(rule.groups or words.classes, rule.rules, strict=True):
        if isinstance(own, ic.SplitRule):
            rows += [[f"{plain(name)}: {inner}", text] for inner, text in parts_in_words(words, own, exact=exact)]
        else:
            text = rule_in_words(words, own, exact=exact) if own else f"Everything is {words.undecided}."
            rows.append([plain(name), text])
    return rows


def _every_digit(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _column(words: Words, layout: Layout) -> str:
    if layout.scale == "logit" and len(layout.score) == 2:
        return plain(" minus ".join(layout.score[::-1]))
    plain_probability = layout.scale == "probability" and layout.direction == "higher" and not layout.predicted
    return words.score if plain_probability else plain(layout.score[-1])


def _tests(name: Callable[[int], str], cuts: list[Cutoff], column: str, show: Show) -> str:
    """Word the cut-offs, as in "decide A when p is at least 0.8, and B when it is at most 0.2"."""
    if always := [cut for cut in cuts if np.isinf(cut.value)]:
        return f"always decide {name(always[0].decision)}"
    parts = [
        f"{name(cut.decision)} when {tested} is {_comparison(cut, show)}"
        for cut, tested in zip(cuts, (column, "it"), strict=False)
    ]
    return f"decide {', and '.join(parts)}"


def _by_prediction(words: Words, rule: ic.BandRule, layout: Layout, sample: ic.Sample | None, show: Show) -> str:
    """State a rule that reads a predicted class and a confidence in it.

    A very low confidence speaks for the other class. That is left unsaid if no row has one so low.
    """
    least = sample.remember("least score", lambda: np.nanmin(sample.scored.values)) if sample else -np.inf
    by_class = [
        [cut for cut in cutoffs(rule, layout, k, nominal=True) if cut.decision == k or cut.value >= least]
        for k in (0, 1)
    ]
    column, predicted = _column(words, layout), plain(layout.predicted or "")
    same_for_both = abs(rule.lower + rule.upper - 1) < 1e-15 and rule.lower_tie == rule.upper_tie
    if same_for_both and by_class[1]:
        names = ("the other class", f"the class in {predicted}")
        return f"{capital(_tests(lambda k: names[k], by_class[1][::-1], column, show))}."
    sentences = []
    for k, cuts in enumerate(by_class):
        action = _tests(words.name, cuts, column, show) if cuts else f"everything is {words.undecided}"
        sentences.append(f"Where {predicted} is {words.name(k)}, {action}.")
    return " ".join(sentences)


def _most_probable(rule: ic.ConfidenceRule, layout: Layout, show: Show) -> str:
    chosen = f"the class in {plain(layout.predicted)}" if layout.predicted else "the most probable class"
    if rule.tau in (0, 1 / rule.classes):
        return f"Decide {chosen}, always."
    if layout.scale == "logit" and not layout.predicted:
        return f"Decide {chosen} when {_softmax_test(rule, show)}."
    cuts = cutoffs(rule, layout, 0, nominal=True)
    if not cuts:
        return "No case is decided."
    if layout.predicted:
        column = plain(layout.score[0])
    else:
        column = "its probability" if layout.scale == "probability" else "its score"
    return f"{capital(_tests(lambda _: chosen, cuts, column, show))}."


def _softmax_test(rule: ic.ConfidenceRule, show: Show) -> str:
    """Give the threshold in log-odds where a probability would be too near 1, or too long, to read."""
    too_long = show is _every_digit and not is_short(rule.tau)
    if rule.log_odds is not None and (rule.log_odds >= READABLE_LOG_ODDS or too_long):
        return f"the log-odds of its softmax probability are at least {show(rule.log_odds)}"
    return f"its softmax probability is at least {show(rule.tau)}"


def regions_in_words(words: Words, regions: list[ic.Region], discrete: bool) -> str:
    """State a mixture's rule as the stretches of x that it reviews or, if there are none, that it decides."""
    spans = _spans(regions, discrete)
    reviewed: dict[str, list[str]] = {}
    for region, span in zip(regions, spans, strict=True):
        if region.abstain_share > 0:
            who = "x" if region.abstain_share > 1 - 1e-9 else f"a random {percent(region.abstain_share)} of x"
            reviewed.setdefault(who, []).append(span)
    if reviewed:
        parts = [f"{who} {' and '.join(where)}" for who, where in sorted(reviewed.items(), reverse=True)]
        return f"{capital(words.undecided)}: {'; also '.join(parts)}."
    names = [words.name(int(np.argmax(region.chances))) for region in regions]
    return f"Decide {'; '.join(f'{name} for x {span}' for name, span in zip(names, spans, strict=True))}."


def _spans(regions: list[ic.Region], discrete: bool) -> list[str]:
    """Say where each region lies, as in "up to 1" or "from 1 to 3"."""
    if len(regions) == 1:
        return ["anywhere"]
    noise = 1e-6 * max(abs(region.end) for region in regions[:-1]) + 2e-7  # borders are found to about this
    inset = 0.5 if discrete else 0  # a border lies halfway between two whole values

    def shown(x: float) -> str:
        return number(x if abs(x) > noise else 0)

    first, *middle, last = regions
    ends = [(shown(region.start + inset), shown(region.end - inset)) for region in middle]
    between = [f"at {start}" if start == end else f"from {start} to {end}" for start, end in ends]
    return [f"up to {shown(first.end - inset)}", *between, f"from {shown(last.start + inset)} up"]
