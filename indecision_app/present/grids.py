"""Small tables of text, and how they are written for a browser or a terminal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape

import numpy as np

import indecision_core as ic

from ..study.calibration import Calibration
from ..study.target import Target
from ..study.verdicts import Claim, Finding, Verdict
from .rule_words import parts_in_words
from .sentences.targets import rate_names
from .words import Words, capital, money, number, percent, plain

MOST_MATRIX_CLASSES = 12
EACH_LIMIT = "Each limit, where it is to hold"
WIDENED = "The intervals are widened, so that all of them hold together with 95% confidence."
OTHER_TRUTHS = ("None of the classes", "Not labelled")


@dataclass(frozen=True)
class Grid:
    """A table of text. The first cell of each row is its heading."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    prose: bool = False  # cells are text to wrap, not numbers to align
    leads: bool = False  # it is part of the answer, and so is never folded away

    def html(self) -> str:
        style = "ind-table ind-text-table" if self.prose else "ind-table"
        head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in self.header)
        body = "".join(
            f'<tr><th scope="row">{escape(first)}</th>{"".join(f"<td>{escape(cell)}</td>" for cell in rest)}</tr>'
            for first, *rest in self.rows
        )
        return (
            f'<p class="ind-table-title">{escape(self.title)}</p>'
            f'<div class="ind-scroll" tabindex="0" role="group" aria-label="{escape(self.title)}">'
            f'<table class="{style}"><thead><tr>{head}</tr></thead>'
            f'<tbody>{body}</tbody></table></div><p class="ind-caption">{escape(self.note)}</p>'
        )

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in (self.header, *self.rows)]
        return "\n".join([self.title, *lines, self.note]).rstrip()


def with_interval(rate: Finding) -> str:
    low, high = rate.interval
    span = f"({percent(low)[:-1]}–{percent(high)})"
    if rate.value is not None:
        return f"{percent(rate.value)} {span}"
    if rate.known:
        return "undefined"
    return "not known" if rate.verdict in (Verdict.DESCRIBED, Verdict.CONSISTENT) else f"not known exactly {span}"


def events_of_trials(rate: Finding) -> str:
    return f"{rate.events:,.0f} of {rate.trials:,.0f}"


def confusions(words: Words, outcome: ic.Outcome, *, counted: bool) -> list[Grid]:
    """Set truth against decision. Data shows its own counts, then any weighted ones; a mixture, its `volume`."""
    if not counted:
        return [_confusion(words, outcome, f"What happens to {words.of_volume}", words.volume)]
    cases = f"the {words.so_many(outcome.plain.sum())} in the data"
    if outcome.unweighted is None:
        return [_confusion(words, outcome, f"What happens to {cases}")]
    weighted = _confusion(words, replace(outcome, unscored=0), "The same, weighted to the population")
    return [_confusion(words, replace(outcome.as_counted, unseen=outcome.unseen), f"What happens to {cases}"), weighted]


def _confusion(words: Words, outcome: ic.Outcome, title: str, volume: int | None = None) -> Grid:
    def show(cases: float) -> str:  # a mixture's shares, rounded to whole numbers, would not add up
        return f"{cases * volume:,.1f}" if volume else f"{cases:,.0f}"

    note = f"Of those {words.undecided}, {outcome.unscored:,.0f} had no usable score." if outcome.unscored else ""
    if not outcome.labelled:
        rows = [[name, show(cases)] for name, cases in _cases_by_decision(words, outcome)]
        return Grid(title, ["Decision", "Count"], rows, note)
    columns, cells = _decision_columns(words, outcome)
    size, rows = len(words.classes), []
    for k, (name, (decided, wrong)) in enumerate(zip([*words.classes, *OTHER_TRUTHS], outcome.by_truth, strict=True)):
        is_class, is_unlabelled = k < size, k > size
        if is_class or outcome.counts[k].any():
            share = percent(decided) if outcome.knows_classes or is_unlabelled else "not known"
            rows.append([name, *map(show, cells[k]), share, "not known" if is_unlabelled else percent(wrong)])
    risk = percent(outcome.risk) if outcome.knows(ic.RISK) else "not known"
    rows.append(["All", *map(show, cells.sum(axis=0)), percent(1 - outcome.gamma), risk])
    header = ["Truth", *columns, capital(words.undecided), f"Share {words.decided}", f"Wrong among {words.decided}"]
    return Grid(title, header, rows, note)


def _cases_by_decision(words: Words, outcome: ic.Outcome) -> list[tuple[str, float]]:
    *by_class, reviewed = outcome.counts.sum(axis=0)
    decided = [("Accepted", by_class[1])] if words.accepts else list(zip(words.classes, by_class, strict=True))
    return [*decided, (capital(words.undecided), reviewed)]


def _decision_columns(words: Words, outcome: ic.Outcome) -> tuple[list[str], np.ndarray]:
    """Return the headings of the decisions, and their counts with the reviews last. Many classes are summed up."""
    counts, size = outcome.counts, len(words.classes)
    if words.accepts:
        return ["Accepted"], counts[:, 1:]
    if size <= MOST_MATRIX_CLASSES:
        return [f"Decided {name}" if size < 5 else f"→ {name}" for name in words.classes], counts
    wrong = np.r_[outcome.class_errors, counts[size, :-1].sum(), 0]
    return ["Decided", "Of those, wrong"], np.c_[counts[:, :-1].sum(axis=1), wrong, counts[:, -1]]


def of_result(words: Words, made: Calibration) -> list[Grid]:
    """Return the tables that every result has."""
    counted, point = made.subject.sample is not None, made.point
    tables = [*of_rule(words, point.rule, exact=counted), *of_cells(words, made)]
    tables += confusions(words, point.outcome, counted=counted)
    return [*tables, four_rates(words, made.usual_rates, counted=counted)] if made.usual_rates else tables


def of_cells(words: Words, made: Calibration) -> list[Grid]:
    """Return the tables for a target that applies within each group or class."""
    tables = [_each_group(words, made)] if made.counts.groups else []
    if any(claim.limit for claim in made.within):
        tables.append(_each_limit(words, made))
    return tables


def _each_group(words: Words, made: Calibration) -> Grid:
    rows = [
        [plain(name), f"{own.plain.sum():,.0f}", f"{own.decisions[-1]:,.0f}", percent(own.rate(ic.GAMMA))]
        for name, own in zip(made.subject.layout.groups, made.counts.groups, strict=True)
    ]
    weighted = ", weighted" if made.point.outcome.unweighted is not None else ""
    header = ["Group", capital(words.cases), capital(words.undecided), f"Share {words.undecided}{weighted}"]
    return Grid("What happens in each group", header, rows, leads=True)


def _each_limit(words: Words, made: Calibration) -> Grid:
    counted = made.subject.sample is not None
    rows = [
        [
            claim_name(words, claim, made.target.rates),
            events_of_trials(found) if counted else "",
            with_interval(found) if counted else percent(found.value),
            "met" if claim.met else "not met: none is decided",
        ]
        for claim, found in made.within.items()
        if claim.limit
    ]
    return Grid(EACH_LIMIT, ["Rate", "Count", "Here", "The limit is"], rows, WIDENED if counted else "", leads=True)


def claim_name(words: Words, claim: Claim, rates: str) -> str:
    title = rate_names(words, rates)[claim.rate.name]
    return f"{title}, for {': '.join(map(plain, claim.cell))}" if claim.cell else title


def of_rule(words: Words, rule: ic.Rule, *, exact: bool = True) -> list[Grid]:
    if not isinstance(rule, ic.SplitRule):
        return []
    header = ["Most probable class" if rule.by == "class" else "Group", "Rule"]
    return [
        Grid(f"The rule for each {rule.by}", header, parts_in_words(words, rule, exact=exact), prose=True, leads=True)
    ]


def of_costs(words: Words, target: Target) -> list[Grid]:
    """Return the costs that a rule was made for, if they are few enough to show."""
    size, price = len(target.costs), target.abstain_cost
    if not 0 < size <= MOST_MATRIX_CLASSES:
        return []
    header = ["Truth", *(f"Decided {name}" for name in words.classes)]
    rows = [[name, *map(number, costs)] for name, costs in zip(words.classes, target.costs, strict=True)]
    if target.amount:
        rows[1][1] = f"its {plain(target.amount)}"
    if price is not None:
        header.append(capital(words.undecided))
        rows = [[*row, number(own)] for row, own in zip(rows, np.broadcast_to(price, size), strict=True)]
    return [Grid("The costs", header, rows, leads=True)]


def four_rates(words: Words, found: dict[str, Finding], *, counted: bool) -> Grid:
    no, yes = words.name(0), words.name(1)
    described = {
        "sensitivity": ("Sensitivity (recall)", f"of all {yes}, the share caught or {words.undecided}"),
        "specificity": ("Specificity", f"of all {no}, the share cleared or {words.undecided}"),
        "ppv": ("PPV (precision)", f"of those decided {yes}, the share that truly are"),
        "npv": ("NPV", f"of those decided {no}, the share that truly are"),
    }
    rows = [
        [title, with_interval(found[name]) if counted else percent(found[name].value), meaning]
        for name, (title, meaning) in described.items()
    ]
    return Grid(
        "The four usual rates", ["Rate", "Here (95% interval)" if counted else "Exactly", "Meaning"], rows, prose=True
    )


def both_meanings(words: Words, outcome: ic.Outcome) -> Grid:
    names = {"per_class": "Out of each true class (per-class)", "paper": "Out of all decisions (the paper's)"}
    rows = [[name, *map(percent, outcome.error_types(rates))] for rates, name in names.items()]
    return Grid("The same rule, counted both ways", ["Meaning", "False alarms (type I)", "Misses (type II)"], rows)


def cost_items(words: Words, bill: ic.Bill, target: Target) -> list[tuple[str, float, float]]:
    """List each outcome that costs anything, with its cases and its cost in `volume` cases.

    Many classes get one item for each true class.
    """
    table, spent, size = bill.cases, bill.spent, len(words.classes)
    reviews = table[:, -1].sum()
    items: list[tuple[str, float, float]] = [(capital(words.undecided), reviews, spent[:, -1].sum() - bill.slips)]
    items.append(("Reviewers' mistakes", reviews * (1 - target.reviewer_accuracy), bill.slips))
    for k in range(size):
        if size <= 4:
            items += [(f"{words.name(k)} decided {words.name(j)}", table[k, j], spent[k, j]) for j in range(size)]
        else:
            items.append((f"{words.name(k)}, decided", table[k, :-1].sum(), spent[k, :-1].sum()))
    items += [
        (f"{name}, decided", table[k, :-1].sum(), spent[k, :-1].sum()) for k, name in enumerate(OTHER_TRUTHS, size)
    ]
    scale = words.volume / bill.outcome.total
    return [(name, cases * scale, cost * scale) for name, cases, cost in items if cost]


def arithmetic(words: Words, bill: ic.Bill, target: Target) -> Grid:
    """Show count × price for each outcome that costs anything."""
    items = cost_items(words, bill, target)
    rows = [[name, money(cases), number(cost / cases), money(cost)] for name, cases, cost in items]
    rows.append(["Total", "", "", money(bill.per_case * words.volume)])
    note = "Labelled cases stand for all those that got the same decision." if bill.outcome.audit else ""
    return Grid(f"The cost of {words.of_volume}", ["What happens", "How many", "× average cost", "= cost"], rows, note)
