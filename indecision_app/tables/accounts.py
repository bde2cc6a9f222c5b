"""A reading in words: its summary, its notices, and the rows that lack something."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import indecision_core as ic

from .errors import listed
from .guessing.relations import auc_noise
from .layout import UNLABELLED, Layout
from .notice import Notice
from .scoring import Fault, any_fault, cell_fault
from .table import Table
from .values.scales import NOUNS

MOST_LISTED = 1_000
_SMALL_ENOUGH_TO_SORT = 200_000


def summary(table: Table, layout: Layout, sample: ic.Sample) -> str:
    rows, k = table.n_cases, len(layout.classes)
    read = f"read {rows:,} row{'s' * (rows != 1)}"
    read += f" of sheet {table.sheet}" if len(table.sheets) > 1 else ""
    read += f" standing for {int(sample.total):,} cases, counted in {layout.count}" if layout.count else ""
    truth = f"truth is {layout.label}" if layout.label else "no truth column"
    if layout.accepts:
        truth = _describe_answers(layout, sample) if layout.label else truth
    else:
        truth += f", positive is {layout.classes[1]}" if k == 2 else f", with {k:,} classes"
    roles = {"amount": layout.amount, "weight": layout.weight, "unit": layout.unit, "group": layout.group}
    parts = [read, truth, _describe_scores(layout), *(f"{role} is {name}" for role, name in roles.items() if name)]
    lacking = {
        "unscored": sample.unscored,
        "not labelled": sample.unlabelled if layout.label else 0,
        "that repeat a unit": sample.repeats,
        "of no class": sample.others,
        "left out": len(table.set_aside),
    }
    return "; ".join([*parts, *(f"{int(n):,} {what}" for what, n in lacking.items() if n)])


def _describe_answers(layout: Layout, sample: ic.Sample) -> str:
    text = f"{layout.answer} is compared with {layout.label}" if layout.answer else f"truth is {layout.label}"
    if sample.labels is None or not sample.class_totals.any():
        return text
    return f"{text}, {sample.class_totals[1] / (sample.class_totals.sum() + sample.others):.1%} right"


def _describe_scores(layout: Layout) -> str:
    one, many = NOUNS[layout.scale]
    if len(layout.score) > 1:
        return f"scores are {layout.score[0]} {'and' if len(layout.score) == 2 else '…'} {layout.score[-1]}, {many}"
    text = f"score is {layout.score[0]}, {'from 0 to 1' if layout.only_bounded else one}"
    if layout.predicted:
        return f"{text}, the confidence in {layout.predicted}"
    if layout.scale == "measurement" or layout.direction == "lower":
        meaning = "being surer" if layout.accepts else f"pointing to {layout.classes[1]}"
        return f"{text}, {layout.direction} values {meaning}"
    return text


@dataclass(frozen=True)
class Listing:
    """The rows that are not cases, or that lack a score or a true class."""

    count: int
    first: tuple[tuple[int, str], ...]  # (line, reason)
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, table: Table, layout: Layout, faults: list[Fault], truths: np.ndarray | None) -> Listing:
        kinds = [("no usable score", "counted as sent to review", faults)]
        if layout.label and truths is not None and truths.min() < 0:
            column = table.by_name[layout.label]
            gaps = cell_fault(truths == UNLABELLED, column, "which is no label")
            others = cell_fault(truths < UNLABELLED, column, "not one of the classes")
            kinds.append(("no label", "counted only in the share reviewed", [faults[0], gaps]))
            kinds.append(("a truth that is no class", "counted as a mistake if decided", [others]))
        reasons: dict[int, str] = {}
        notices, lacking = [], np.zeros(table.n_cases, bool)
        for what, effect, found in kinds:
            if not any(fault.rows.any() for fault in found):
                continue
            mask = any_fault(found, table.n_cases)
            lacking |= mask
            rows = np.flatnonzero(mask)[:MOST_LISTED].tolist()
            causes = [next(fault.reason(row) for fault in found if fault.rows[row]) for row in rows]
            reasons = {row: f"{cause}: {effect}" for row, cause in zip(rows, causes, strict=True)} | reasons
            found_in = f"{np.count_nonzero(mask):,} of {table.n_cases:,} rows with {what}: {effect}."
            notices.append(Notice(found_in, f"The first is on line {table.line(rows[0]):,}: {causes[0]}."))
        if table.set_aside:
            line, cause = min(table.set_aside)
            left_out = f"{len(table.set_aside):,} left out as not cases."
            notices.append(Notice(left_out, f"The first is on line {line:,}: {cause}."))
        listing = [(table.line(row), reasons[row]) for row in sorted(reasons)[:MOST_LISTED]]
        listing += [(line, f"{cause}: not a case") for line, cause in table.set_aside]
        count = int(np.count_nonzero(lacking)) + len(table.set_aside)
        return cls(count, tuple(sorted(listing)[:MOST_LISTED]), tuple(notices))


def notices(sample: ic.Sample, layout: Layout) -> Iterator[str]:
    for edge, side in zip(layout.censored, ("below", "above"), strict=True):
        if edge is not None:
            yield f"Some scores are known only to be {side} {edge:.12g}, so all that are count as tied."
    if not layout.sums_to_one:
        yield "The class scores do not add up to 1, so they are read as one class against the rest each."
    if sample.labels is None:
        yield "No truth column: a share to review can be set, but error rates cannot be measured."
        return
    weighted = sample.counts is not None or sample.n_classes > 2
    present = sample.class_totals > 0 if weighted else [(sample.labels == k).any() for k in (0, 1)]  # the quicker
    absent = [name for name, here in zip(layout.classes, present, strict=False) if not here]
    if absent and len(layout.classes) > 2:
        yield f"No row has the class {listed(absent, 6)}."
    elif absent and layout.accepts:
        yield f"No answer is {'wrong' if absent[0] == layout.classes[0] else 'right'}, so the AUC is undefined."
    elif absent:
        kind, rate = ("positives", "miss") if absent[0] == layout.classes[1] else ("negatives", "false-alarm")
        yield f"There are no {kind} (no row is {absent[0]}), so the AUC and the {rate} rate are undefined."
    elif len(layout.classes) == 2 and _looks_reversed(sample, sample.labels):
        sign = (
            "they are surer of the wrong answers. Check the direction"
            if layout.accepts
            else f"they point to {layout.classes[1]} more often when the truth is {layout.classes[0]}. Check the "
            "positive class and the direction"
        )
        yield f"These scores look reversed: {sign}; nothing was flipped."


def _looks_reversed(sample: ic.Sample, labels: np.ndarray) -> bool:
    """Whether the AUC is further under ½ than chance would take it."""
    if len(labels) > _SMALL_ENOUGH_TO_SORT:  # the AUC does not depend on the classes' shares, so each is thinned alone
        rows = np.concatenate([_some_of(labels == k) for k in (0, 1)])
        counts = None if sample.counts is None else sample.counts[rows]
        sample = ic.Sample(sample.scored[rows], labels[rows], counts=counts)
        labels = labels[rows]
    if sample.auc is None or sample.auc >= 0.5:
        return False
    cases = ~np.isnan(sample.scored.levels) * (1 if sample.counts is None else sample.counts)
    return sample.auc < 0.5 - auc_noise(*(float(cases[labels == k].sum()) for k in (0, 1)))


def _some_of(mask: np.ndarray) -> np.ndarray:
    step = (10 * np.count_nonzero(mask) // _SMALL_ENOUGH_TO_SORT) | 1  # odd, since classes may take turns row by row
    return np.flatnonzero(mask[::step]) * step
