"""Finding a set of columns that gives one score for each class."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..values import hints, names
from ..values.columns import Column, Columns
from ..values.scales import MOSTLY, TOP
from .class_names import named_classes
from .column_kinds import has_a_word_for_score, is_index, is_probability, summed_scale

type Members = tuple[str, ...]  # the names of a set's columns


class Support(NamedTuple):
    """The evidence that some columns are the scores of classes. Sets are compared field by field, in this order."""

    adds_up: bool
    matches_a_truth: bool
    named_as_scores: bool


def class_sets(free: Columns, label: Column | None) -> list[list[str]]:
    """Find the sets of columns that give one score for each class, keeping only the best supported."""
    numeric = [column for column in free.values() if column.is_numeric]
    truths = [label] if label else list(filter(_may_hold_classes, free.values()))
    found = _supported_sets(numeric, truths)
    lone_scores = {column.name for column in numeric if has_a_word_for_score(column) and is_probability(column)}

    def loses_to_a_lone_score(members: Members) -> bool:
        """Features may be shares of a whole too, so adding up does not beat another column's name."""
        only_adds_up = not (found[members].matches_a_truth or found[members].named_as_scores)
        return only_adds_up and bool(lone_scores) and lone_scores.isdisjoint(members)

    return [list(members) for members in _best(found) if not loses_to_a_lone_score(members)]


def _may_hold_classes(column: Column) -> bool:
    return not column.has_fractions and not is_index(column) and column.levels is not None


def _supported_sets(numeric: list[Column], truths: list[Column]) -> dict[Members, Support]:
    named_as_classes = [_named_as_classes_of(truth, numeric) for truth in truths]
    found: dict[Members, Support] = {}
    for columns in [*named_as_classes, *_candidate_sets(numeric)]:
        members = tuple(column.name for column in columns)
        if len(members) < 2 or any(support.adds_up and set(members) <= set(other) for other, support in found.items()):
            continue
        named_as_scores = columns in named_as_classes or all(map(has_a_word_for_score, columns))
        if support := _support(columns, truths, named_as_scores=named_as_scores):
            found[members] = support
    return found


def _named_as_classes_of(truth: Column, numeric: list[Column]) -> list[Column]:
    """Find the columns whose whole name is one of this truth's classes."""
    return [column for column in numeric if truth.levels and column.name in truth.levels.names]


def _support(columns: list[Column], truths: list[Column], *, named_as_scores: bool) -> Support | None:
    """Weigh the evidence for one set. The result is None if it is not enough."""
    members = tuple(column.name for column in columns)
    adds_up = summed_scale(columns) is not None
    are_shares = adds_up and any(column.has_fractions for column in columns)
    if not (named_as_scores or are_shares):
        return None
    matches = _matches_a_truth(columns, truths, more_than=1 if named_as_scores else len(members) / 2)
    if len(set(map(names.key, members))) == 1 and not matches:
        return None  # Score and score are two scores, and name no classes
    # Two probabilities that do not add up may be those of two models.
    may_be_two_models = len(members) == 2 and all(map(is_probability, columns))
    if adds_up or _are_numbered_logits(members) or (matches and not may_be_two_models):
        return Support(adds_up, matches, named_as_scores)
    return None


def _matches_a_truth(columns: list[Column], truths: list[Column], *, more_than: float) -> bool:
    """Tell whether the columns are named after the classes of some truth that has `more_than` so many."""
    members = [column.name for column in columns]
    tallies = [truth.levels.seen() for truth in truths if truth not in columns and truth.levels]
    return any(len(seen) > more_than and named_classes(members, seen) for seen in tallies)


def _are_numbered_logits(members: Members) -> bool:
    are_logits = all(hints.says(name, hints.LOGIT) or hints.means_log(name) for name in members)
    return are_logits and any(re.search(r"(?<!\d)0\W*$", name) for name in members)


def _best(found: dict[Members, Support]) -> list[Members]:
    """Keep the sets with the most support, except for those that are part of another such set."""
    most = max(found.values(), default=None)
    best = [members for members, support in found.items() if support == most]
    return [members for members in best if not any(set(members) < set(other) for other in best)]


def _candidate_sets(numeric: list[Column]) -> Iterator[list[Column]]:
    """Propose sets by their names, by their range and by their place in the file."""
    for columns in _named_alike(numeric):
        yield columns
        yield [column for column in columns if column.has_fractions]
    yield list(filter(is_probability, numeric))
    yield [column for column in numeric if column.has_fractions and column.share_within("log") == 1]
    for scale in TOP:
        yield from _neighbours_adding_up(numeric, scale)


def _named_alike(numeric: list[Column]) -> list[list[Column]]:
    """Group the columns whose names begin or end alike, with the largest group first."""
    alike = defaultdict(list)
    for column in numeric:
        words = names.words(column.name)
        for stem in {("first", *words[:1]), ("last", *words[-1:]), ("but last", *words[:-1]), ("rest", *words[1:])}:
            alike[stem].append(column)
    return [alike[stem] for stem in sorted(alike, key=lambda stem: (-len(alike[stem]), stem))]


def _neighbours_adding_up(numeric: list[Column], scale: str) -> Iterator[list[Column]]:
    """Find runs of neighbouring columns whose means add up to the top of the scale."""
    top = TOP[scale]
    within = [column for column in numeric if column.share_within(scale) >= MOSTLY and not is_index(column)]
    running_total = np.cumsum([0, *(column.finite.clip(0, top).mean() / top for column in within)])
    for start in range(len(within)):
        # Among hundreds of columns, a run is tried only near the beginning or after a column of whole numbers.
        if len(within) < 100 or start < 20 or not within[start - 1].has_fractions:
            ends = np.flatnonzero(np.abs(running_total - running_total[start] - 1) < 0.05)
            yield from (within[start:end] for end in ends[-3:])
