"""A table read as a `Sample`, with an account of how."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

import indecision_core as ic

from . import guess_classes, guess_scores, limits, names
from .columns import Column, match_names
from .errors import InputError, listed, quoted
from .guessing import guess_layout
from .layout import Choices, Layout
from .scoring import Fault, ScaleWatch, any_fault, cell_fault, class_codes, respelled, scores_of
from .table import Table

MOST_LISTED = 1_000
MOST_GROUPS = 50
_SMALL_ENOUGH_TO_SORT = 200_000
_GUESS = Choices()


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table
    layout: Layout
    sample: ic.Sample
    amounts: np.ndarray | None  # aligned with the sample's rows
    notices: tuple[str, ...]
    skipped_count: int
    skipped: tuple[tuple[int, str], ...]  # (line, reason), the first MOST_LISTED
    used: np.ndarray | slice = field(repr=False)  # the table's rows that are in the sample

    @property
    def summary(self) -> str:
        layout, rows = self.layout, len(self.sample.scores)
        read = f"read {rows:,} row{'s' * (rows != 1)}"
        read += f" of sheet {self.table.sheet}" if len(self.table.sheets) > 1 else ""
        read += f" standing for {int(self.sample.total):,} cases, counted in {layout.count}" if layout.count else ""
        truth = f"truth is {layout.label}" if layout.label else "no truth column"
        k = len(layout.classes)
        parts = [read, f"{truth}, positive is {layout.classes[1]}" if k == 2 else f"{truth}, with {k:,} classes"]
        parts.append(_describe_scores(layout))
        parts += [f"amount is {layout.amount}"] if layout.amount else []
        parts += [f"{self.skipped_count:,} left out"] if self.skipped_count else []
        return "; ".join(parts)

    @property
    def spare_numbers(self) -> tuple[str, ...]:
        """Numeric columns with no role yet: amounts, or other models' scores."""
        return tuple(column.name for column in self._others() if column.is_numeric)

    @cached_property
    def group_columns(self) -> tuple[str, ...]:
        def few(column: Column) -> bool:
            return column.levels is not None and len(column.levels.names) <= MOST_GROUPS

        found = [c.name for c in self._others() if few(c) and few(self.table.by_name[c.name])]
        return tuple(name for name in found if len(self.groups(name)[0]) >= 2)

    def groups(self, column: str) -> tuple[tuple[str, ...], np.ndarray]:
        """The column's values in sorted order, and the place among them of each of the sample's rows."""
        levels = self.table.by_name[match_names([column], self.table.columns)[0]].classes()
        codes = levels.codes[self.used]
        present = np.bincount(codes, minlength=len(levels.names)) > 0
        found = tuple(name or "(empty)" for name, here in zip(levels.names, present, strict=True) if here)
        return found, (np.cumsum(present) - 1)[codes]

    @cached_property
    def rival_columns(self) -> tuple[str, ...]:
        """Other columns that could each be another model's score for the same two classes."""
        if len(self.layout.classes) > 2 or self.layout.label is None:
            return ()
        own = self.table.probe[self.layout.score[-1]]
        return tuple(
            column.name
            for column in self._others()
            if (guess_scores.is_probability(column) or (names.says(column.name, names.SCORE) and _graded(column)))
            and column.name != self.layout.amount
            and guess_scores.total_of([own, column]) is None
        )

    def _others(self) -> Iterator[Column]:
        taken = {*self.layout.score, self.layout.label, self.layout.count}
        return (column for name, column in self.table.probe.items() if name not in taken)


def _graded(column: Column) -> bool:
    return column.is_numeric and len(np.unique(column.finite)) > 2


def _describe_scores(layout: Layout) -> str:
    if len(layout.score) > 1:
        kind = {"probability": "probabilities", "percent": "percentages", "logit": "logits"}[layout.scale]
        return f"scores are {layout.score[0]} {'and' if len(layout.score) == 2 else '…'} {layout.score[-1]}, {kind}"
    kind = "percentage" if layout.scale == "percent" else layout.scale
    text = f"score is {layout.score[0]}, a {kind}"
    if layout.predicted:
        return f"{text}, the confidence in {layout.predicted}"
    if layout.scale == "measurement" or layout.direction == "lower":
        return f"{text}, {layout.direction} values pointing to {layout.classes[1]}"
    return text


def read_scores(table: Table, choices: Choices = _GUESS) -> Reading:
    """Read the table, guessing whatever `choices` leaves open. Raises `Ambiguous` rather than pick one of two."""
    return _read(table, *guess_layout(table, choices))


def read_as(table: Table, layout: Layout) -> Reading:
    """Read the table under a stored layout, guessing nothing."""
    found = respelled(layout, table.by_name)
    limits.check(table.n_cases * (len(found.classes) if len(found.classes) > 2 else 1), limits.MAX_SCORES, "scores")
    watch = ScaleWatch(found)
    watch.add(table.by_name)
    watch.check()
    for name in filter(None, (found.label, found.predicted)):
        _check_classes(table.by_name[name], found)
    lost = (
        [f"There is no column {quoted(layout.count)}: each row is one case."]
        if layout.count and not found.count
        else []
    )
    return _read(table, found, lost)


def _check_classes(column: Column, layout: Layout) -> None:
    """A few unknown values are slips, to be listed; many mean that the file codes its classes another way."""
    seen = guess_classes.without_missing(column.classes().seen(), layout.classes)
    unknown = [name for name, place in zip(seen, names.class_indices(seen, layout.classes), strict=True) if place < 0]
    if sum(seen[name] for name in unknown) > min(max(2, sum(seen.values()) / 100), sum(seen.values()) / 3):
        raise InputError(
            f"{quoted(column.name)} has {listed(unknown, 6)}, but the rule's classes are {listed(layout.classes)}."
        )


def _read(table: Table, layout: Layout, notices: list[str]) -> Reading:
    columns = table.by_name
    scores, faults = scores_of(columns, layout)
    labels = class_codes(columns[layout.label], layout.classes) if layout.label else None
    if labels is not None and labels.max() < 0:
        layout, labels = replace(layout, label=None), None  # a truth column that nobody has filled in yet
    if layout.label and labels is not None:
        faults.append(cell_fault(labels < 0, columns[layout.label], "not one of the classes"))
    counts = columns[layout.count].numbers if layout.count else None
    if layout.count and counts is not None:
        whole = (counts >= 0) & (counts == np.floor(counts)) & (counts < 2**53)
        faults.append(cell_fault(~whole, columns[layout.count], "not a whole number of cases"))
    unusable = any_fault(faults, table.n_cases)
    skipped_count, skipped = _skipped(table, unusable, faults)
    used = np.flatnonzero(~unusable) if unusable.any() else slice(None)
    amounts = _amounts(table, columns[layout.amount], unusable)[used] if layout.amount else None
    scores = scores[used]
    scores.flags.writeable = False  # so that the sample need not copy them
    try:
        sample = ic.Sample(
            scores,
            None if labels is None else labels[used],
            counts=None if counts is None else counts[used].astype(np.int64),
            direction=layout.direction if layout.scale == "measurement" else None,
        )
    except ValueError as error:
        raise InputError(f"The file cannot be used: {error}") from error
    notices = [*table.notices, *notices, *_sample_notices(sample, layout)]
    if skipped:
        line, reason = skipped[0]
        notices.append(f"{skipped_count:,} of {table.n_rows:,} rows left out, the first on line {line:,}: {reason}.")
    return Reading(table, layout, sample, amounts, tuple(notices), skipped_count, skipped, used)


def _skipped(table: Table, unusable: np.ndarray, faults: list[Fault]) -> tuple[int, tuple[tuple[int, str], ...]]:
    for fault in faults:
        if fault.off_scale and np.count_nonzero(fault.rows) > table.n_cases / 2:  # the rest would be no fair sample
            row = int(fault.rows.argmax())
            raise InputError(f"Most scores do not fit their scale. On line {table.line(row):,}, {fault.reason(row)}.")
    rows = np.flatnonzero(unusable)
    listing = [
        (table.line(row), next(fault.reason(row) for fault in faults if fault.rows[row]))
        for row in rows[:MOST_LISTED].tolist()
    ]
    if len(rows) == table.n_cases:
        raise InputError("No row can be used. On line {:,}, {}.".format(*listing[0]))
    return len(rows) + len(table.set_aside), tuple(sorted(listing + table.set_aside)[:MOST_LISTED])


def _amounts(table: Table, column: Column, unusable: np.ndarray) -> np.ndarray:
    """Leaving out rows with no amount would bias every cost, so one is an error."""
    fault = cell_fault(~(column.numbers >= 0) & ~unusable, column, "not an amount")
    if fault.rows.any():
        row = int(fault.rows.argmax())
        raise InputError(f"On line {table.line(row):,}, {fault.reason(row)}. Every amount must be a number, 0 or more.")
    return column.numbers


def _sample_notices(sample: ic.Sample, layout: Layout) -> Iterator[str]:
    if sample.labels is None:
        yield "No truth column: a share to review can be set, but error rates cannot be measured."
        return
    weighted = sample.counts is not None or sample.n_classes > 2
    present = sample.class_totals > 0 if weighted else [not sample.labels.all(), sample.labels.any()]  # the quicker
    absent = [name for name, here in zip(layout.classes, present, strict=True) if not here]
    if absent and len(layout.classes) > 2:
        yield f"No row has the class {listed(absent, 6)}."
    elif absent:
        kind, rate = ("positives", "miss") if absent[0] == layout.classes[1] else ("negatives", "false-alarm")
        yield f"There are no {kind} (no row is {absent[0]}), so the AUC and the {rate} rate are undefined."
    elif len(layout.classes) == 2 and _looks_reversed(sample, layout):
        yield (
            f"These scores look reversed: they point to {layout.classes[1]} more often when the truth is "
            f"{layout.classes[0]}. Check the positive class and the direction; nothing was flipped."
        )


def _looks_reversed(sample: ic.Sample, layout: Layout) -> bool:
    if len(sample.scores) <= _SMALL_ENOUGH_TO_SORT:
        return sample.auc is not None and sample.auc < 0.5
    # On many rows, the share of each class above the mean score tells the same without a sort.
    with np.errstate(over="ignore", invalid="ignore"):
        high = sample.scores > sample.scores.mean()
    if layout.scale == "measurement" and layout.direction == "lower":
        high = ~high
    positive = sample.labels == 1
    high_cases, high_positives, positives = (
        np.count_nonzero(rows) if sample.counts is None else sample.counts[rows].sum()
        for rows in (high, high & positive, positive)
    )
    return bool(high_positives / positives < high_cases / sample.total)
