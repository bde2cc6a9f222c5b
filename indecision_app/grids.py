"""Small tables of text, and how they are written for a browser or a terminal."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

import indecision_core as ic
from indecision_core.outcome import ratio

from .words import Words, capital, number, percent

MOST_MATRIX_CLASSES = 12


@dataclass(frozen=True)
class Grid:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    prose: bool = False  # cells are text to wrap, not numbers to align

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
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (self.header, *self.rows)]
        return "\n".join([self.title, *lines, self.note]).rstrip()


def with_interval(events: float, trials: float) -> str:
    if trials == 0:
        return "undefined"
    low, high = ic.exact_interval(events, trials)
    return f"{percent(events / trials)} ({percent(low)[:-1]}–{percent(high)})"


def confusion(words: Words, outcome: ic.Outcome, *, counted: bool) -> Grid:
    """Truth against decision, with each class's rates. Data shows its own counts, a mixture counts per volume."""
    digits = 0 if counted else 1  # whole numbers that were rounded would not add up

    def show(cases: float) -> str:
        return f"{cases * (1 if counted else words.volume):,.{digits}f}"

    title = f"What happens to {f'the {outcome.total:,.0f} {words.cases} in the data' if counted else words.of_volume}"
    undecided = capital(words.undecided)
    if not outcome.labelled:
        names = [*words.classes, undecided]
        return Grid(
            title, ["Decision", "Count"], [[name, show(n)] for name, n in zip(names, outcome.table[0], strict=True)]
        )
    table, errors, decided = outcome.table, outcome.class_errors, outcome.class_decided
    if len(table) <= MOST_MATRIX_CLASSES:
        header, cells = [f"Decided {name}" if len(table) < 5 else f"→ {name}" for name in words.classes], table
    else:
        header, cells = ["Right", "Wrong"], np.c_[table.diagonal(), errors, table[:, -1]]
    cells, errors, decided = (
        np.r_[cells, [cells.sum(axis=0)]],
        np.r_[errors, errors.sum()],
        np.r_[decided, decided.sum()],
    )
    rows = [
        [name, *map(show, row), percent(ratio(done, done + row[-1])), percent(ratio(wrong, done))]
        for name, row, wrong, done in zip([*words.classes, "All"], cells, errors, decided, strict=True)
    ]
    return Grid(title, ["Truth", *header, undecided, "Share decided", "Wrong among decided"], rows)


def both_meanings(words: Words, outcome: ic.Outcome) -> Grid:
    names = {"per_class": "Out of each true class (per-class)", "paper": "Out of all decisions (the paper's)"}
    rows = [[name, *map(percent, outcome.error_types(rates))] for rates, name in names.items()]
    return Grid("The same rule, counted both ways", ["Meaning", "False alarms (type I)", "Misses (type II)"], rows)


def arithmetic(words: Words, bill: ic.Bill, *, held_out: bool) -> Grid:
    """Count × price for every cell that costs anything; with many classes, for each true class."""
    table, spent, size = bill.outcome.table, bill.spent, len(bill.spent)
    items = [(capital(words.undecided), table[:, -1].sum(), spent[:, -1].sum())]
    for k in range(size):
        if size <= 4:
            items += [(f"{words.name(k)} decided {words.name(j)}", table[k, j], spent[k, j]) for j in range(size)]
        else:
            items.append((f"{words.name(k)}, decided", table[k, :-1].sum(), spent[k, :-1].sum()))
    total = bill.outcome.total
    rows = [
        [name, number(cases / total * words.volume), number(cost / cases), number(cost / total * words.volume)]
        for name, cases, cost in items
        if cost
    ]
    rows.append(["Total", "", "", number(bill.per_case * words.volume)])
    note = (
        "On held-out rows: each fifth is decided by a fit on the other four, so counts differ from the rule's own."
        * held_out
    )
    return Grid(f"The cost of {words.of_volume}", ["What happens", "How many", "× average cost", "= cost"], rows, note)
