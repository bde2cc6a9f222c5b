"""A reading in words: its one-line summary, and notices about its scores and classes."""

from collections.abc import Iterator

import numpy as np

import indecision_core as ic

from .errors import listed
from .guessing.relations import auc_noise
from .layout import Layout
from .table import Table
from .values.scales import NOUNS

_SMALL_ENOUGH_TO_SORT = 200_000


def summary(table: Table, layout: Layout, sample: ic.Sample) -> str:
    """Say in one line how the file was read, and how many rows lack something."""
    rows, k = table.n_cases, len(layout.classes)
    read = "read 1 row" if rows == 1 else f"read {rows:,} rows"
    if len(table.sheets) > 1:
        read += f" of sheet {table.sheet}"
    if layout.count:
        read += f" standing for {int(sample.total):,} cases, counted in {layout.count}"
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
        "of no class": sample.others - _skipped(sample),
        "asked for but still blank": _skipped(sample),
        "left out": len(table.set_aside),
    }
    return "; ".join([*parts, *(f"{int(n):,} {what}" for what, n in lacking.items() if n)])


def _skipped(sample: ic.Sample) -> int:
    return sample.rows.labelling.skipped if sample.rows.labelling else 0


def _describe_answers(layout: Layout, sample: ic.Sample) -> str:
    text = f"{layout.answer} is compared with {layout.label}" if layout.answer else f"truth is {layout.label}"
    if sample.labels is None or sample.unseen_share or not sample.class_totals.any():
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


def notices(sample: ic.Sample, layout: Layout) -> Iterator[str]:
    """Say what the user should know about the scores and the classes."""
    for edge, side in zip(layout.censored, ("below", "above"), strict=True):
        if edge is not None:
            yield f"Some scores are known only to be {side} {edge:.12g}, so all scores in that range count as tied."
    if not layout.sums_to_one:
        yield "The class scores do not add up to 1, so each is read as one class against the rest."
    if skipped := _skipped(sample):
        yield _describe_skipped(skipped)
    if sample.labels is None:
        yield "No truth column was found, so error rates cannot be measured yet. A plan says which rows to label."
    elif sample.unseen_share:  # the surest cases may well be of one class, and say little of the others
        return
    elif absent := _absent_classes(sample, sample.labels, layout):
        yield _describe_absent(absent, layout)
    elif len(layout.classes) == 2 and _looks_reversed(sample, sample.labels):
        yield _describe_reversed(layout)


def _describe_skipped(rows: int) -> str:
    if rows == 1:
        return "1 row that was asked for has no label, and counts as wrong until you fill it in."
    return f"{rows:,} rows that were asked for have no label, and count as wrong until you fill them in."


def _absent_classes(sample: ic.Sample, labels: np.ndarray, layout: Layout) -> list[str]:
    if sample.counts is None and sample.n_classes == 2:
        return [name for k, name in enumerate(layout.classes) if not (labels == k).any()]
    return [name for name, total in zip(layout.classes, sample.class_totals, strict=False) if not total > 0]


def _describe_absent(absent: list[str], layout: Layout) -> str:
    if len(layout.classes) > 2:
        return f"No row has the class {listed(absent, 6)}."
    lacks_positives = absent[0] == layout.classes[1]
    if layout.accepts:
        return f"No answer is {'right' if lacks_positives else 'wrong'}, so the AUC is undefined."
    kind, rate = ("positives", "miss") if lacks_positives else ("negatives", "false-alarm")
    return f"There are no {kind} (no row is {absent[0]}), so the AUC and the {rate} rate are undefined."


def _describe_reversed(layout: Layout) -> str:
    negative, positive = layout.classes
    if layout.accepts:
        sign, to_check = "they are surer of the wrong answers", "the direction"
    else:
        sign = f"they point to {positive} more often when the truth is {negative}"
        to_check = "the positive class and the direction"
    return f"These scores look reversed: {sign}. Check {to_check}; nothing was flipped."


def _looks_reversed(sample: ic.Sample, labels: np.ndarray) -> bool:
    """Tell whether the AUC is further under ½ than chance would take it."""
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
