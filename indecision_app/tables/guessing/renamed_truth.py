"""A later file lacks the rule's truth column. Which of its other columns could be that truth under another name?"""

from collections.abc import Sequence

import numpy as np

from ..errors import Ambiguous, Answers, quoted
from ..layout import FEW_CLASSES, Layout
from ..table import Table
from ..values import hints, names
from ..values.answers import sometimes_agree
from ..values.columns import Column
from ..values.one_hot import one_hot_truths


def truth_question(table: Table, layout: Layout, spare: Sequence[str]) -> Ambiguous | None:
    """Return the question, if any of the `spare` columns could be the truth. `layout` still names the rule's own."""
    field = "correct" if layout.accepts else "label"
    columns = {name: table.probe[name] for name in spare}
    found = [name for name, column in columns.items() if _may_be_truth(column, layout)]
    if not layout.accepts:
        joined = one_hot_truths(columns, len(layout.classes))
        found += [truth.name for truth in joined if _holds_classes(truth, layout)]
    answers: Answers = {f"the truth is {quoted(name)}": {field: name} for name in found}
    for truth, answer in _comparisons(table, layout, spare):
        answers[f"{quoted(answer)} is compared with {quoted(truth)}"] = {"correct": truth, "predicted": answer}
        found.append(truth if truth in spare else answer)
    if not answers:
        return None
    answers["there is no truth"] = {"label": ""}
    absent = next(name for name in (layout.label, layout.answer) if name and not names.find_name(name, table.columns))
    asked = f"The rule's column {quoted(absent)} is not in this file. Does another column give the truth?"
    return Ambiguous(asked, field, dict.fromkeys(found), answers)


def _may_be_truth(column: Column, layout: Layout) -> bool:
    if column.levels is None or column.has_fractions:
        return False
    seen = column.levels.seen()
    if layout.undecided in seen:  # these are the rule's own decisions
        return False
    # A column that is named as the truth may spell the classes another way, which a further question settles.
    recoded = not layout.accepts and hints.is_truth(column.name) and 0 < len(seen) <= FEW_CLASSES
    return recoded or _holds_classes(column, layout)


def _holds_classes(column: Column, layout: Layout) -> bool:
    """Tell whether most of the cells that give any answer give one of the rule's classes."""
    seen = column.classes().seen()
    totals, is_class = np.array(list(seen.values())), np.array(layout.places(seen)) >= 0
    is_gap = np.array([names.is_missing(value) or names.is_marker(value) for value in seen], bool)
    return bool(totals[is_class].sum() > 3 * totals[~is_class & ~is_gap].sum())


def _comparisons(table: Table, layout: Layout, spare: Sequence[str]) -> list[tuple[str, str]]:
    """Propose pairs of a right answer and an answer, for a rule that compares two columns that are not both here."""
    if not (layout.label and layout.answer):
        return []
    truth, answer = (names.find_name(name, table.columns) for name in (layout.label, layout.answer))
    if truth:
        pairs = [(truth, name) for name in spare if name != truth]
    elif answer:
        pairs = [(name, answer) for name in spare if name != answer]
    else:
        named = sorted(filter(hints.is_answer, spare), key=hints.answer_rank, reverse=True)
        pairs = [(named[0], name) for name in named[1:]]
    return [(truth, answer) for truth, answer in pairs if sometimes_agree(table.probe[answer], table.probe[truth])]
