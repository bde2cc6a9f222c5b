"""A rule's decision for each row of a file, batch by batch."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

import indecision_core as ic

from .errors import Ambiguous, InputError
from .formats.rows import Decided, Rows
from .guessing.scale_watch import ScaleWatch
from .guessing.strays import stray_predictions
from .layout import Layout
from .scoring import Decide, score_numbers, scored, thousands_marks, with_file_spelling, with_marks
from .values.columns import ColumnPlan


class Totals(dict[str, int]):
    """How many rows got each decision. `unscored` of the undecided had no usable score or amount."""

    unscored = 0


def decided(rows: Rows, layout: Layout, decide: Decide, totals: Totals, *, final: bool = False) -> Decided:
    """Yield each batch with a code for each row: a class's index, K if undecided, or K + 1 if it is no case.

    A file that the rule was not made for is refused after the last batch, since only the whole of it can tell. If
    what is written is `final`, as in a pipe, and the first batch looks wrong, the whole is judged before any is given.
    """
    batches, k = rows.batches(), len(layout.classes)
    if (first := next(batches, None)) is None:
        raise InputError("The file has a header but no rows of data.")
    plan = ColumnPlan(rows, first)
    stored = layout
    needed = replace(stored, label=None, answer=None, count=None, weight=None, unit=None)  # no decision uses these
    layout = with_file_spelling(needed, plan.columns(first.cells))
    marks = thousands_marks(layout, plan.convention, partial(_parts, rows, plan), stored=True)
    watch, predictions = ScaleWatch(layout), Counter[str]()

    def check() -> None:
        watch.check()
        if predictions:
            stray_predictions(predictions, layout, stored=True)

    for batch in chain([first], batches):
        cells, cases = batch.cases()
        codes = np.full(len(batch.cells), k + 1)
        if len(cells):
            columns = with_marks(plan.columns(cells), marks)
            numbers = score_numbers(columns, layout)
            watch.add(numbers)
            if layout.predicted:
                predictions.update(columns[layout.predicted].classes(exact=True).seen())
            amounts = columns[layout.amount].exact_numbers if layout.amount else None
            found, unscored = scored(columns, layout, numbers).decisions(decide, amounts)
            codes[cases] = np.where(found == ic.ABSTAIN, k, found)
            totals.unscored += int(np.count_nonzero(unscored))
        for word, n in zip((*layout.classes, layout.undecided), np.bincount(codes, minlength=k + 1), strict=False):
            totals[word] = totals.get(word, 0) + int(n)
        if final and batch is first:
            try:
                check()
            except Ambiguous:  # the start of a sorted file may look wrong too
                for _ in decided(rows, stored, decide, Totals()):
                    pass
        yield batch, codes
    check()
    if layout.accepts and not totals[layout.classes[0]]:  # an answer is accepted or escalated
        del totals[layout.classes[0]]


def _parts(rows: Rows, plan: ColumnPlan, name: str) -> Iterator[pa.Array]:
    """Read one column in another pass over the file, which seldom needs more than the first batch."""
    for batch in rows.batches():
        yield from plan.columns(batch.cases()[0])[name].parts()
