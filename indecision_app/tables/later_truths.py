"""Truths that arrive after their scores were read. They may name the classes, but cannot change the scores."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

import indecision_core as ic

from . import case_columns
from .choices import Choices
from .errors import Ambiguous, InputError, listed, quoted
from .guessing.guess import guess_layout
from .guessing.strays import stray_truths
from .layout import UNKNOWN, Layout, fingerprints
from .opening import open_table
from .result import Reading
from .table import Table
from .values import hints, names
from .values.cells import as_strings

STAND_INS = ("0", "1")  # the classes of a lone score, until truths name them
SURE = 5  # log-odds; no one row may outweigh many
FEWEST_OF_EACH, PLAINLY_REVERSED = 5, 0.2  # rows of each class, and an AUC


def usual_truth_column(layout: Layout) -> str:
    return layout.label or ("correct" if layout.accepts else "truth")


def truth_column(pool: Reading) -> str:
    """Name the column for the truth: the pool's own, which may still be empty, or else a new one."""
    if pool.layout.label:
        return pool.layout.label
    is_named = hints.is_verdict if pool.layout.accepts else hints.is_truth
    for name in filter(is_named, pool.table.columns):
        if pool.table.by_name[name].is_empty:
            return name
    return names.unused(usual_truth_column(pool.layout), pool.table.columns)


def read_truths(
    pool: Reading, rows: np.ndarray, name: str, given: Mapping[int, str], told: Choices
) -> tuple[Layout, np.ndarray]:
    """Read the truth of some of the pool's rows, as it is `given`, or else as the pool has it.

    Returns
    -------
    tuple
        The layout with its truth column, and each row's class index or a negative code (see `Layout.places`).
    """
    order = np.argsort(rows)
    layout, table = replace(pool.layout, label=name), _rows_with_truths(pool, rows[order], given, name)
    if not layout.answer:
        seen = table.seen(name)
        if _needs_names(pool.layout, seen):
            layout = _with_named_classes(layout, table, told)
        layout = layout.given(Choices(ignore=told.ignore, other=told.other, read_as=told.read_as))
        strays = stray_truths({value: n for value, n in seen.items() if value}, layout, stored=True)
        layout = replace(layout, stray_truths=tuple(sorted({*layout.stray_truths, *fingerprints(strays)})))
    codes = np.empty(len(rows), np.intp)
    codes[order] = case_columns.truths(table.by_name, layout, name)
    if has_unnamed_classes(pool.layout) and not told.positive and _seem_swapped(pool, rows, codes, layout):
        asked = f"These labels do not show that high scores mean {quoted(layout.classes[1])}. Which class do they mean?"
        raise Ambiguous(asked, "positive", layout.classes, {own: {"positive": own} for own in layout.classes})
    return layout, codes


def has_unnamed_classes(layout: Layout) -> bool:
    """Whether nothing has said yet which class the lone score is for."""
    return _has_lone_score(layout) and not layout.label and layout.classes == STAND_INS


def _has_lone_score(layout: Layout) -> bool:
    return len(layout.score) == 1 and not (layout.complement or layout.predicted)


def _seem_swapped(pool: Reading, rows: np.ndarray, codes: np.ndarray, layout: Layout) -> bool:
    """A word such as "fraud" is usually the positive class, but here a wrong guess would waste the whole budget.

    Ones and zeros are doubted only if the scores plainly rank them the wrong way round.
    """
    known = codes >= 0
    if pool.sample.direction or not (known & pool.sample.rows.has_score[rows]).any():
        return False
    sample = ic.Sample(pool.sample.scored[rows[known]], codes[known])
    support = np.nansum(sample.scored.log_odds.clip(-SURE, SURE) * np.where(codes[known] == 1, 1, -1))
    if all(map(names.digit, layout.classes)):
        return bool(
            support < 0 and sample.class_totals.min() >= FEWEST_OF_EACH and (sample.auc or 0) < PLAINLY_REVERSED
        )
    return bool(support < 0)


def _rows_with_truths(pool: Reading, rows: np.ndarray, given: Mapping[int, str], name: str) -> Table:
    """Make a small table of these rows. A truth that only says "I cannot tell" is left blank."""
    layout, columns = pool.layout, pool.table.by_name
    needed = filter(None, (layout.complement, *layout.score, layout.predicted, layout.answer, layout.label))
    cells = {column: columns[column].at(rows).trimmed() for column in needed}
    own = cells[name].to_pylist() if name in cells else [""] * len(rows)
    texts = [given.get(row) or text for row, text in zip(rows.tolist(), own, strict=True)]
    if not layout.answer:
        values = list(set(texts))
        no_class = [value for value, place in zip(values, layout.places(values), strict=True) if place < 0]
        blanks = {value for value in no_class if names.is_missing(value) or names.is_marker(value)}
        texts = ["" if text in blanks else text for text in texts]
    return open_table(pa.table(cells | {name: as_strings(texts)}), pool.table.name)


def _needs_names(layout: Layout, seen: dict[str, int]) -> bool:
    """Whether the classes have only the names that stand in until there are truths."""
    values = [value for value in seen if value]
    if layout.label or layout.accepts or layout.predicted or not values:
        return False
    return _has_lone_score(layout) or UNKNOWN in layout.places(values)


def _with_named_classes(layout: Layout, table: Table, told: Choices) -> Layout:
    """Guess the classes as for any file, and keep each score pointing to the class that it was planned for."""
    name = layout.label or ""
    filled = ~table.by_name[name].gaps
    table = open_table(pa.table({own: column.cells.filter(filled) for own, column in table.by_name.items()}), name)
    named = layout.classes[1] if _has_lone_score(layout) and layout.classes != STAND_INS else None
    known = replace(Choices.of(layout), direction=None, correct="", weight=None, unit=None, group=None, amount=None)
    known = replace(known, positive=told.positive or named, ignore=told.ignore, other=told.other, read_as=told.read_as)
    guessed, _ = guess_layout(table, known)
    classes = guessed.classes
    is_turned = guessed.score != layout.score or (guessed.direction, layout.direction) == ("lower", "higher")
    if len(classes) != len(layout.classes) or (is_turned and (len(classes) > 2 or known.positive)):
        raise InputError(
            f"The classes in {quoted(name)}, which are {listed(classes, 6)}, do not fit the scores as they were read "
            "for the plan. Name the classes as the score columns do, and let the positive one be that of high scores."
        )
    carried = ("read_as", "stray_truths", "pooled_truths")
    layout = replace(layout, classes=classes[::-1] if is_turned else classes, read_as=())
    return replace(layout, **{field: getattr(guessed, field) for field in carried})
