"""Small tables of text, and how they are written for a browser or a terminal."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

import indecision_core as ic
from indecision_core.rates import ratio

from ..study.verdicts import Finding, usual_rates
from .rule_words import parts_in_words
from .words import Words, capital, money, number, percent

MOST_MATRIX_CLASSES = 12
OTHER_TRUTHS = ("None of the classes", "Not labelled")


@dataclass(frozen=True)
class Grid:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    prose: bool = False  # cells are text to wrap, not numbers to align
    leads: bool = False  # it is part of the answer, and so is never folded away

    def html(self) -> str:
        head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in self.header)
        body = "".join(
            f'<tr><th scope="row">{escape(first)}</th>{"".join(f"<td>{escape(cell)}</td>" for cell in rest)}</tr>'
            for first, *rest in self.rows
        )
        return (
            f'<p class="ind-table-title">{escape(self.title)}</p>'
            f'<div class="ind-scroll" tabindex="0" role="group" aria-label="{escape(self.title)}">'
            f'<table class="ind-table{" ind-text-table" * self.prose}"><thead><tr>{head}</tr></thead>'
            f'<tbody>{body}</tbody></table></div><p class="ind-caption">{escape(self.note)}</p>'
        )

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in (self.header, *self.rows)]
        return "\n".join([self.title, *lines, self.note]).rstrip()


def with_interval(rate: Finding) -> str:
    low, high = rate.interval
    return "undefined" if rate.value is None else f"{percent(rate.value)} ({percent(low)[:-1]}–{percent(high)})"


def confusion(words: Words, outcome: ic.Outcome, *, counted: bool) -> Grid:
    """Truth against decision, with each class's rates. Data shows its own counts, a mixture counts per volume."""
    digits = 0 if counted else 1  # whole numbers that were rounded would not add up

    def show(cases: float) -> str:
        return f"{cases * (1 if counted else words.volume):,.{digits}f}"

    title = f"What happens to {f'the {outcome.total:,.0f} {words.cases} in the data' if counted else words.of_volume}"
    title += ", weighted" * (outcome.unweighted is not None)
    undecided, counts, size = capital(words.undecided), outcome.counts, len(words.classes)
    note = f"Of those {words.undecided}, {outcome.unscored:,.0f} had no usable score." * bool(outcome.unscored)
    if not outcome.labelled:
        rows = [[name, show(n)] for name, n in zip([*words.classes, undecided], counts.sum(axis=0), strict=True)]
        return Grid(title, ["Decision", "Count"], [["Accepted", rows[1][1]], rows[2]] if words.accepts else rows, note)
    decided, wrong = counts[:, :-1].sum(axis=1), np.r_[outcome.class_errors, counts[size, :-1].sum(), 0]
    if words.accepts:
        header, cells = ["Accepted"], counts[:, 1:]
    elif size <= MOST_MATRIX_CLASSES:
        header, cells = [f"Decided {name}" if size < 5 else f"→ {name}" for name in words.classes], counts
    else:
        header, cells = ["Decided", "Of those, wrong"], np.c_[decided, wrong, counts[:, -1]]
    risks = [*(percent(ratio(*pair)) for pair in zip(wrong[:-1], decided[:-1], strict=True)), "unknown"]
    rows = [
        [name, *map(show, cells[k]), percent(ratio(decided[k], counts[k].sum())), risks[k]]
        for k, name in enumerate([*words.classes, *OTHER_TRUTHS])
        if k < size or counts[k].any()
    ]
    rows.append(["All", *map(show, cells.sum(axis=0)), percent(1 - outcome.gamma), percent(outcome.risk)])
    note += " Only the last row is weighted back for uneven labels." * outcome.weighted
    return Grid(
        title,
        ["Truth", *header, undecided, f"Share {words.decided}", f"Wrong among {words.decided}"],
        rows,
        note.strip(),
    )


def of_result(words: Words, point: ic.OperatingPoint, *, counted: bool) -> list[Grid]:
    """The tables that every result has."""
    tables = [*of_rule(words, point.rule, exact=counted), confusion(words, point.outcome, counted=counted)]
    assert words.layout is not None
    return (
        [*tables, four_rates(words, point.outcome, counted=counted)]
        if usual_rates(words.layout, point.outcome)
        else tables
    )


def of_rule(words: Words, rule: ic.Rule, *, exact: bool = True) -> list[Grid]:
    if not isinstance(rule, ic.SplitRule):
        return []
    header = ["Most probable class" if rule.by == "class" else "Group", "Rule"]
    return [
        Grid(f"The rule for each {rule.by}", header, parts_in_words(words, rule, exact=exact), prose=True, leads=True)
    ]


def four_rates(words: Words, outcome: ic.Outcome, *, counted: bool) -> Grid:
    no, yes = words.name(0), words.name(1)
    meanings = (
        f"of all {yes}, those caught or {words.undecided}",
        f"of all {no}, those cleared or {words.undecided}",
        f"of those decided {yes}, those that truly are",
        f"of those decided {no}, those that truly are",
    )
    rows = [
        [
            capital(rate.title),
            with_interval(Finding.of(outcome, rate)) if counted else percent(outcome.rate(rate)),
            meaning,
        ]
        for rate, meaning in zip(ic.USUAL_RATES, meanings, strict=True)
    ]
    return Grid(
        "The four usual rates", ["Rate", "Here (95% interval)" if counted else "Exactly", "Meaning"], rows, prose=True
    )


def both_meanings(words: Words, outcome: ic.Outcome) -> Grid:
    names = {"per_class": "Out of each true class (per-class)", "paper": "Out of all decisions (the paper's)"}
    rows = [[name, *map(percent, outcome.error_types(rates))] for rates, name in names.items()]
    return Grid("The same rule, counted both ways", ["Meaning", "False alarms (type I)", "Misses (type II)"], rows)


def arithmetic(words: Words, bill: ic.Bill, reviewer_accuracy: float) -> Grid:
    """Count × price for every cell that costs anything; with many classes, for each true class."""
    table, spent, size = bill.cases, bill.spent, len(words.classes)
    reviews = table[:, -1].sum()
    items: list[tuple[str, float, float]] = [(capital(words.undecided), reviews, spent[:, -1].sum() - bill.slips)]
    items.append(("Reviewers' mistakes", reviews * (1 - reviewer_accuracy), bill.slips))
    for k in range(size):
        if size <= 4:
            items += [(f"{words.name(k)} decided {words.name(j)}", table[k, j], spent[k, j]) for j in range(size)]
        else:
            items.append((f"{words.name(k)}, decided", table[k, :-1].sum(), spent[k, :-1].sum()))
    items += [
        (f"{name}, decided", table[k, :-1].sum(), spent[k, :-1].sum()) for k, name in enumerate(OTHER_TRUTHS, size)
    ]
    total = bill.outcome.total
    rows = [
        [name, money(cases / total * words.volume), number(cost / cases), money(cost / total * words.volume)]
        for name, cases, cost in items
        if cost
    ]
    rows.append(["Total", "", "", money(bill.per_case * words.volume)])
    note = "Labelled cases stand for all those that got the same decision." * bool(bill.outcome.audit)
    return Grid(f"The cost of {words.of_volume}", ["What happens", "How many", "× average cost", "= cost"], rows, note)
