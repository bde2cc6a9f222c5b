"""A layout's arithmetic: cells to the scores that a rule compares. Exported SQL repeats it bit for bit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from indecision_core.sample import sum_tolerance

from . import names
from .columns import SLACK, Column, match_names, parse_together
from .errors import InputError, quoted
from .layout import Layout

Columns = Mapping[str, Column]
TOP = {"probability": 1, "percent": 100}


@dataclass(frozen=True)
class Fault:
    """Rows that cannot be used, and the reason for any one of them."""

    rows: np.ndarray
    reason: Callable[[int], str]
    off_scale: bool = False  # a number is there, but not one that the scale allows


def cell_fault(rows: np.ndarray, column: Column, problem: str, *, off_scale: bool = False) -> Fault:
    def reason(row: int) -> str:
        text = column.text(row)
        return f"{column.name} is {quoted(text)}, {problem}" if text else f"{column.name} is empty"

    return Fault(rows, reason, off_scale)


def any_fault(faults: list[Fault], n_rows: int) -> np.ndarray:
    unusable = np.zeros(n_rows, bool)
    for fault in faults:
        unusable |= fault.rows
    return unusable


def respelled(layout: Layout, columns: Columns) -> Layout:
    """The layout with this file's spelling of its columns. Truth and counts may be absent."""
    present = {names.key(name): name for name in columns}

    def required(name: str | None) -> str | None:
        return name and match_names([name], columns)[0]

    return replace(
        layout,
        score=tuple(match_names(layout.score, columns)),
        predicted=required(layout.predicted),
        amount=required(layout.amount),
        label=present.get(names.key(layout.label or "")),
        count=present.get(names.key(layout.count or "")),
    )


def class_codes(column: Column, classes: tuple[str, ...]) -> np.ndarray:
    """Each row's class index, or −1."""
    levels = column.classes()
    indices = names.class_indices(levels.names, classes)
    return levels.codes if indices == list(range(len(indices))) else np.array(indices, np.int16)[levels.codes]


def as_probability(x: np.ndarray, scale: str) -> np.ndarray:
    return _expit(x) if scale == "logit" else x / 100 if scale == "percent" else x


def scores_of(columns: Columns, layout: Layout) -> tuple[np.ndarray, list[Fault]]:
    """Scores for every row, (n,) for two classes and (n, K) for more; those of faulty rows mean nothing."""
    if len(layout.score) > 1:
        return _class_scores([columns[name] for name in layout.score], layout.scale)
    column = columns[layout.score[0]]
    x = column.parse(per_cent=1) if layout.scale == "percent" else column.numbers
    faults = [cell_fault(np.isnan(x), column, "not a number")]
    if layout.scale == "measurement":
        return x, faults
    v = as_probability(x, layout.scale)
    outside = (v < 0) | (v > 1)
    if outside.any():
        far = (v < -SLACK) | (v > 1 + SLACK)
        faults.append(cell_fault(far, column, f"outside 0 to {TOP[layout.scale]}", off_scale=True))
        v = v.clip(0, 1)
    if layout.predicted is None:
        return (v if layout.direction == "higher" else 1 - v), faults
    return _confidence_scores(v, column, columns[layout.predicted], layout.classes, faults)


def _confidence_scores(
    v: np.ndarray, column: Column, predicted: Column, classes: tuple[str, ...], faults: list[Fault]
) -> tuple[np.ndarray, list[Fault]]:
    codes, k = class_codes(predicted, classes), len(classes)
    faults = [*faults, cell_fault(codes < 0, predicted, "not one of the classes")]
    if k == 2:
        return np.where(codes == 1, v, 1 - v), faults
    scores = np.repeat(((1 - v) / (k - 1))[:, None], k, axis=1)
    scores[np.arange(len(v)), codes] = v
    return scores, [*faults, cell_fault(v <= 1 / k, column, f"too low for the likeliest of {k} classes")]


def _class_scores(columns: list[Column], scale: str) -> tuple[np.ndarray, list[Fault]]:
    x = parse_together(columns, per_cent=1 if scale == "percent" else 100)

    def first_of(bad: np.ndarray, problem: str, *, off_scale: bool = False) -> Fault:
        rows = np.asarray(bad.any(axis=1))
        return Fault(rows, lambda row: cell_fault(rows, columns[bad[row].argmax()], problem).reason(row), off_scale)

    faults = [first_of(np.isnan(x), "not a number")]
    with np.errstate(over="ignore", invalid="ignore"):
        if scale == "logit":
            from scipy.special import softmax

            return (_expit(x[:, 1] - x[:, 0]) if len(columns) == 2 else softmax(x, axis=1)), faults
        if scale == "percent":
            x /= 100
    if not 0 <= x.min(initial=0) <= x.max(initial=0) <= 1:
        faults.append(first_of((x < -SLACK) | (x > 1 + SLACK), f"outside 0 to {TOP[scale]}", off_scale=True))
        x.clip(0, 1, out=x)
    totals = x.sum(axis=1)
    off = np.abs(totals - 1) > sum_tolerance(len(columns))
    faults.append(Fault(off, lambda row: f"the probabilities sum to {totals[row]:.4g}, not 1", off_scale=True))
    return (x[:, 1].copy() if len(columns) == 2 else x), faults


def _expit(x: np.ndarray) -> np.ndarray:
    from scipy.special import expit

    return expit(x)


class ScaleWatch:
    """Notices a file whose scores are on another scale than a stored layout's, however it is cut into batches."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._seen, self._outside, self._largest = layout, 0, 0, 0.0

    def add(self, columns: Columns) -> None:
        column = columns[self._layout.score[0]]
        if self._layout.scale != "measurement" and "%" not in "".join(column.texts(0, 20)):
            self._seen += len(column.finite)
            self._outside += round(len(column.finite) * (1 - column.share_within(TOP.get(self._layout.scale, 1))))
            self._largest = max(self._largest, column.finite.max(initial=0))

    def check(self) -> None:
        name, scale = quoted(self._layout.score[0]), self._layout.scale
        if scale == "logit" and self._seen >= 20 and not self._outside and len(self._layout.score) == 1:
            raise InputError(
                f"The rule reads {name} as a logit, but every value here is in 0 to 1, like a probability."
            )
        if self._seen >= 10 and scale in TOP and self._outside > self._seen / 2:
            raise InputError(f"The rule reads {name} as a {scale}, but most values here are outside 0 to {TOP[scale]}.")
        if self._seen >= 20 and scale == "percent" and 0.5 < self._largest <= 1:
            raise InputError(
                f"The rule reads {name} as a percentage, but every value here is at most 1, like a probability. "
                "Multiply them by 100, or write them with a % sign if they are percentages."
            )
