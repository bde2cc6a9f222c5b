"""A layout's arithmetic: cells to the scores that a rule compares, and on to its decisions. Exported SQL repeats it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

import indecision_core as ic
from indecision_core.tolerances import FAR

from .errors import InputError, quoted
from .guessing.strays import most_slips
from .layout import UNKNOWN, WRITTEN, Layout
from .values.columns import Column, Columns, parse_together
from .values.decimals import Convention
from .values.names import find_name, match_names
from .values.numerals import ABOVE, BELOW, Numbers
from .values.scales import off_one, outside, outside_in_words, row_sums, value_range

Decide = Callable[[ic.Scores, np.ndarray | None], np.ndarray]


@dataclass(frozen=True)
class Fault:
    """Rows with something wrong, and the reason for any one of them."""

    rows: np.ndarray
    reason: Callable[[int], str]
    off_scale: bool = False  # a number is there, but not one that the scale allows


def cell_fault(rows: np.ndarray, column: Column, problem: str) -> Fault:
    """Make a fault whose reason quotes the row's cell in this column."""

    def reason(row: int) -> str:
        text = column.text(row)
        return f"{column.name} is {quoted(text)}, {problem}" if text else f"{column.name} is empty"

    return Fault(rows, reason)


def any_fault(faults: list[Fault], n_rows: int) -> np.ndarray:
    found = np.zeros(n_rows, bool)
    for fault in faults:
        found |= fault.rows
    return found


def with_file_spelling(layout: Layout, columns: Columns) -> Layout:
    """Spell the layout's columns as this file does. Those that no decision needs may be absent."""

    def required(name: str | None) -> str | None:
        return name and match_names([name], columns)[0]

    def optional(name: str | None) -> str | None:
        return name and find_name(name, columns)

    score, complement = match_names(layout.score, columns), optional(layout.complement)
    if complement and layout.scale == "logit":  # unlike a probability, one class's logit says nothing alone
        score = [complement, *score]
    label, answer = optional(layout.label), optional(layout.answer)
    if layout.answer and not (label and answer):
        label = answer = None
    return replace(
        layout,
        score=tuple(score),
        complement=None if len(score) > 1 else complement,
        predicted=required(layout.predicted),
        amount=required(layout.amount),
        group=required(layout.group),
        count=optional(layout.count),
        weight=optional(layout.weight),
        unit=optional(layout.unit),
        label=label,
        answer=answer,
    )


def thousands_marks(
    layout: Layout, convention: Convention, parts: Callable[[str], Iterable[pa.Array]], *, stored: bool
) -> dict[str, str]:
    """Return the mark that groups thousands in each of the layout's columns that may hold thousands."""
    score = layout.score[0] if layout.scale == "measurement" else None
    told = layout.decimal if not stored or "decimal" in layout.stated else None

    def mark(name: str) -> str:
        if stored and not (layout.quantiles or told):  # such a rule was made on numbers that were read this way
            return convention.first_release_thousands(name)
        expected = layout.quantiles if name == score and stored else ()
        return convention.thousands(name, parts(name), told, usual=layout.decimal, expected=expected)

    return {name: mark(name) for name in (score, layout.amount, layout.count, layout.weight) if name}


def with_marks(columns: Columns, marks: dict[str, str]) -> Columns:
    return {**columns, **{name: columns[name].with_thousands_mark(mark) for name, mark in marks.items()}}


def score_numbers(columns: Columns, layout: Layout) -> Numbers:
    """Return the score columns in their own units: (n,) for one, else (n, K)."""
    if len(layout.score) > 1:
        return parse_together([columns[name] for name in layout.score], layout.scale)
    return columns[layout.score[0]].parse(layout.scale)


def as_written(layout: Layout, columns: Columns, numbers: Numbers) -> Layout:
    """Record in the layout how this file writes its scores and amounts, which exported code must undo."""
    written = set(numbers.written)
    used = [columns[name] for name in (*layout.score, layout.amount) if name]
    if layout.amount:
        written |= columns[layout.amount].parse().written - {"censored"}  # a limit is no amount
    points = [column.name for column in used if column.thousands == "." and "thousands" in column.parse().written]
    return replace(layout, written=tuple(word for word in WRITTEN if word in written), thousands_points=tuple(points))


def with_observed_scores(layout: Layout, numbers: Numbers) -> Layout:
    """Record in the layout what its own file shows of the scores: their sign, their censored ends and their sums."""
    if layout.scale == "measurement":
        layout = replace(layout, never_negative=not _is_negative(_at_inner_ends(numbers)).any())
    if numbers.sides is not None:
        limits = _at_inner_ends(numbers)
        sides = np.where(outside(limits, layout.scale), 0, numbers.sides)
        limits = limits.clip(*value_range(layout.scale))
        low = float(limits[sides < 0].max()) if (sides < 0).any() else None
        high = float(limits[sides > 0].min()) if (sides > 0).any() else None
        if low is not None and high is not None and low >= high:
            raise InputError(
                f"{quoted(layout.score[0])} has values given only as below {low:g} and as above {high:g}. "
                "Those ranges overlap, so no cut-off can part them."
            )
        layout = replace(layout, censored=(low, high))
    if len(layout.score) > 1 and layout.scale != "logit":
        sums = row_sums(_clipped(numbers.values, layout), layout.scale)
        sums = sums[~np.isnan(sums)]
        off = np.count_nonzero(off_one(sums, len(layout.score)))
        layout = replace(layout, sums_to_one=bool(off <= most_slips(len(sums))))
    return layout


@dataclass(frozen=True, eq=False)
class Scored:
    """Every row's score, NaN where a fault leaves none."""

    scores: ic.Scores
    faults: list[Fault]
    unscored: np.ndarray
    far_ends: ic.Scores | None  # the same rows, with each censored score at the other end of its range

    def grouped(self, columns: Columns, layout: Layout) -> Scored:
        """With each row's place among the layout's groups, or with none if it has no group column."""
        codes = _group_codes(columns[layout.group], layout) if layout.group else None
        scores = replace(self.scores, groups=codes, group_names=layout.groups)
        far_ends = self.far_ends and replace(self.far_ends, groups=codes, group_names=layout.groups)
        return replace(self, scores=scores, far_ends=far_ends)

    def decisions(self, decide: Decide, amounts: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's class index or ABSTAIN, and a mask of the rows with no usable score or amount."""
        unusable = self.unscored
        if amounts is not None:
            unusable = unusable | ~is_amount(amounts)
            amounts = np.where(unusable, 0, amounts)
        codes = decide(self.scores, amounts)
        if self.far_ends is not None:
            unusable = unusable | ((codes != decide(self.far_ends, amounts)) & _differ(self.scores, self.far_ends))
        return np.where(unusable, ic.ABSTAIN, codes), unusable


def _group_codes(column: Column, layout: Layout) -> np.ndarray:
    levels = column.exact_levels
    values, codes = (levels.names, levels.codes) if levels else (column.distinct[0].to_pylist(), column.distinct[1])
    return np.array(layout.group_places(values), np.int16)[codes]


def _differ(scores: ic.Scores, others: ic.Scores) -> np.ndarray:
    return (scores.values != others.values).reshape(len(scores.values), -1).any(axis=1)


def is_amount(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values < np.inf)


def class_codes(column: Column, layout: Layout, *, predicted: bool = False) -> np.ndarray:
    """Return each row's place among the classes, or a negative one (see `Layout.places`)."""
    levels = column.classes(exact=True)
    places = layout.places(levels.names, predicted=predicted)
    return levels.codes if places == list(range(len(places))) else np.array(places, np.int16)[levels.codes]


def scored(columns: Columns, layout: Layout, numbers: Numbers) -> Scored:
    """Turn each row's numbers into the score that a rule compares, and note the rows that have none."""
    predicted, faults = None, []
    if layout.predicted:
        column = columns[layout.predicted]
        predicted = class_codes(column, layout, predicted=True)
        faults.append(cell_fault(predicted == UNKNOWN, column, "not one of the classes"))
        faults.append(cell_fault(predicted < 0, column, "which is never decided"))
        predicted = predicted.clip(0)

    def usable(given: np.ndarray) -> tuple[ic.Scores, list[Fault], np.ndarray]:
        x, found = _checked(given, [columns[name] for name in layout.score], layout)
        unscored = any_fault(found + faults, len(x))
        x = np.where(unscored if x.ndim == 1 else unscored[:, None], np.nan, x) if unscored.any() else x
        x.flags.writeable = False
        scores = ic.Scores(x, layout.scale, layout.direction, predicted, len(layout.classes), layout.sums_to_one)
        return scores, found + faults, unscored

    scores, found, unscored = usable(_at_inner_ends(numbers))
    if numbers.sides is None:
        return Scored(scores, found, unscored, None).grouped(columns, layout)
    low, high = value_range(layout.scale)
    far_ends = usable(np.select([numbers.sides < 0, numbers.sides > 0], [low, high], numbers.values))[0]
    ranged = (_differ(scores, far_ends) & ~unscored).any()
    return Scored(scores, found, unscored, far_ends if ranged else None).grouped(columns, layout)


def _at_inner_ends(numbers: Numbers) -> np.ndarray:
    """Put each censored value at the inner end of its range, so that <2 is the last float below 2."""
    if numbers.sides is None:
        return numbers.values
    strict = np.isin(numbers.sides, (BELOW, ABOVE))
    return np.where(
        strict, np.nextafter(numbers.values, np.copysign(np.inf, numbers.sides.astype(float))), numbers.values
    )


def _is_negative(x: np.ndarray) -> np.ndarray:
    """Find the negative values. Minus infinity is not one: it stands for <LOD, which is low but no code."""
    return (x < 0) & (x > -FAR)


def _clipped(x: np.ndarray, layout: Layout) -> np.ndarray:
    ends = zip(layout.censored, value_range(layout.scale), strict=True)
    low, high = (end if edge is None else edge for edge, end in ends)
    return x if low <= x.min(initial=np.inf) and x.max(initial=-np.inf) <= high else x.clip(low, high)


def _checked(given: np.ndarray, columns: list[Column], layout: Layout) -> tuple[np.ndarray, list[Fault]]:
    """Return the values brought within their range, and the rows for which that is not enough."""

    def first_of(bad: np.ndarray, problem: str, *, off_scale: bool = False) -> Fault:
        rows = bad if bad.ndim == 1 else np.asarray(bad.any(axis=1))
        return Fault(rows, lambda row: cell_fault(rows, columns[bad[row].argmax()], problem).reason(row), off_scale)

    x, scale = _clipped(given, layout), layout.scale
    faults = [first_of(np.isnan(x), "not a number")] if np.isnan(x.min(initial=0)) else []
    if x is not given:
        faults.append(first_of(outside(given, scale), outside_in_words(scale), off_scale=True))
    if layout.never_negative:
        faults.append(first_of(_is_negative(given), "which is negative, as no value in the rule's own file was"))
    if x.ndim == 2 and scale == "logit":
        if np.isinf(x).any():
            no_winner = (np.isposinf(x).sum(axis=1) > 1) | np.isneginf(x).all(axis=1)
            faults.append(Fault(no_winner, lambda _: "infinite logits leave the classes in no order"))
    elif x.ndim == 2 and layout.sums_to_one:
        sums = row_sums(x, scale)
        off = off_one(sums, len(columns))
        faults.append(Fault(off, lambda row: f"the probabilities sum to {sums[row]:.4g}, not 1", off_scale=True))
    return x, faults
