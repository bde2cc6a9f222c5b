"""The rows that are not cases, or that lack a score or a true class, listed by line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .layout import UNLABELLED, Layout
from .notice import Notice
from .scoring import Fault, any_fault, cell_fault
from .table import Table

MOST_LISTED = 1_000


@dataclass(frozen=True)
class Shortfall:
    """The rows that lack one thing, and how such rows are counted."""

    lack: str
    effect: str
    faults: list[Fault]

    @cached_property
    def rows(self) -> np.ndarray:
        """The indices of the rows that have any of the faults."""
        return np.flatnonzero(any_fault(self.faults, len(self.faults[0].rows)))

    @cached_property
    def causes(self) -> dict[int, str]:
        """The cause for each of the first rows."""
        first = self.rows[:MOST_LISTED].tolist()
        return {row: next(fault.reason(row) for fault in self.faults if fault.rows[row]) for row in first}


@dataclass(frozen=True)
class Listing:
    """How many rows there are of some kinds, and the line and reason of the first of them."""

    count: int
    first: tuple[tuple[int, str], ...]

    @classmethod
    def of(cls, table: Table, shortfalls: Sequence[Shortfall]) -> Listing:
        """List the rows with these shortfalls, and those that are not cases. A row gets the first reason that fits."""
        reasons: dict[int, str] = {}
        lacking = np.zeros(table.n_cases, bool)
        for shortfall in shortfalls:
            lacking[shortfall.rows] = True
            for row, cause in shortfall.causes.items():
                reasons.setdefault(row, f"{cause}: {shortfall.effect}")
        lines = [(table.line(row), reasons[row]) for row in sorted(reasons)[:MOST_LISTED]]
        lines += [(line, f"{cause}: not a case") for line, cause in table.set_aside]
        return cls(int(np.count_nonzero(lacking)) + len(table.set_aside), tuple(sorted(lines)[:MOST_LISTED]))


def problems(table: Table, layout: Layout, score_faults: list[Fault], truths: np.ndarray | None) -> list[Shortfall]:
    """Find the rows with no usable score, and those whose truth is no class."""
    found = [Shortfall("no usable score", "counted as sent to review", score_faults)]
    if layout.label and truths is not None and truths.min() < UNLABELLED:
        fault = cell_fault(truths < UNLABELLED, table.by_name[layout.label], "not one of the classes")
        found.append(Shortfall("a truth that is no class", "counted as a mistake if decided", [fault]))
    return found


def unlabelled(table: Table, layout: Layout, truths: np.ndarray | None) -> list[Shortfall]:
    """Find the rows with no truth. Labelling only some rows is usual, so they are no problem and get no notice."""
    if not layout.label or truths is None or truths.min() >= 0:
        return []
    fault = cell_fault(truths == UNLABELLED, table.by_name[layout.label], "which is no label")
    return [Shortfall("no label", "counted only in the share reviewed", [fault])]


def notices(table: Table, shortfalls: Sequence[Shortfall]) -> list[Notice]:
    """Give one notice for each shortfall that occurs, and one for the rows that are not cases."""
    found = []
    for shortfall in shortfalls:
        if n_rows := len(shortfall.rows):
            verb, subject = ("has", "It is") if n_rows == 1 else ("have", "They are")
            text = f"{n_rows:,} of {table.n_cases:,} rows {verb} {shortfall.lack}. {subject} {shortfall.effect}."
            row = int(shortfall.rows[0])
            found.append(Notice(text, f"The first is on line {table.line(row):,}: {shortfall.causes[row]}."))
    if n_rows := len(table.set_aside):
        line, cause = min(table.set_aside)
        text = (
            "1 row is not a case, and is left out."
            if n_rows == 1
            else f"{n_rows:,} rows are not cases, and are left out."
        )
        found.append(Notice(text, f"The first is on line {line:,}: {cause}."))
    return found
