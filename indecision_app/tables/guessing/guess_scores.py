"""Which columns hold the scores, and on what scale."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from indecision_core.scores import SCALES

from ..errors import Ambiguous, InputError, listed, quoted
from ..layout import FEW_CLASSES
from ..notice import Notice
from ..table import Table
from ..values import names
from ..values.columns import Column, Columns
from ..values.scales import CONVERTIBLE, MOSTLY, RANGES, TOP, outside, share_adding_up
from .guess_classes import named_classes
from .relations import follows_score

NEARLY_ALL = 0.95  # of a column's values; the rest may be codes for no score


def is_index(column: Column) -> bool:
    """Row numbers and identifiers."""
    if column.has_fractions or names.says(column.name, names.SCORE):
        return False
    counts_up = len(column.finite) > 3 and bool((np.diff(np.sort(column.finite)) == 1).all())
    return counts_up or names.says(column.name, names.INDEX)


def is_probability(column: Column) -> bool:
    return column.has_fractions and column.share_within("probability") >= MOSTLY


def is_graded(column: Column) -> bool:
    return column.is_numeric and (column.has_fractions or len(np.unique(column.finite)) > 2)


def find_scores(free: Columns, label: Column | None, notices: list[Notice]) -> list[str]:
    """The score columns among those with no other job."""
    numeric = [column for column in free.values() if column.is_numeric and not is_index(column)]
    sets = class_sets(free, label)
    if len(sets) > 1:
        raise Ambiguous("Several sets of columns give a score a class. Which one?", "score", [s[-1] for s in sets])
    if sets:
        return sets[0]
    numeric = [column for column in numeric if column.has_fractions or not _is_truth_or_count(column.name)]
    if not numeric:
        raise InputError(f"No column holds scores: none of {listed(free)} is a column of numbers that could be one.")
    truths = [label] if label else [column for column in free.values() if _has_few_values(column)]
    about = _names_and_classes(truths)
    named = [column for column in numeric if names.is_score(column.name, about)]
    graded = list(filter(is_graded, numeric))
    likely = _likeliest(graded, named) or named or numeric
    n_filled = sum(1 for column in free.values() if not column.levels or column.levels.seen())
    score = likely[0]
    vouched = score in named or _is_on_unit_scale(score) or n_filled <= 3 or _goes_with_a_truth(score, truths)
    if len(likely) > 1 or not vouched:
        raise Ambiguous("Which column is the score?", "score", [column.name for column in likely])
    if len(graded) > 1 and not any(names.says(column.name, names.SCORE) for column in graded):
        notices.append(Notice(f"{quoted(score.name)} is taken as the score, being the only column between 0 and 1."))
    return [score.name]


def _is_truth_or_count(name: str) -> bool:
    return names.truth_rank(name) > names.TruthName.NEUTRAL or names.means_count(name)


def _has_few_values(column: Column) -> bool:
    return not column.has_fractions and column.levels is not None and len(column.levels.names) <= FEW_CLASSES


def _names_and_classes(truths: list[Column]) -> list[str]:
    """What a score may be called after, as `p_default` is after a column and `prob_good` after a class."""
    possible = [column for column in truths if not names.says(column.name, names.SCORE)]
    classes = [name for column in possible if column.levels for name in column.levels.names]
    return [*(column.name for column in possible), *classes]


def _is_on_unit_scale(column: Column) -> bool:
    """A column with a word for a score in its name may have more codes among its probabilities."""
    return is_probability(column) and (
        names.says(column.name, names.SCORE) or column.share_within("probability") > 0.995
    )


def _likeliest(graded: list[Column], named: list[Column]) -> list[Column]:
    """The columns that could be the score. Only one that is `named`, by its whole name, puts others out."""
    unit = list(filter(_is_on_unit_scale, graded))
    hinted = [column for column in graded if names.says(column.name, names.SCORE)]
    if hinted_unit := [column for column in hinted if column in unit]:
        return hinted_unit if any(column in named for column in hinted_unit) else unit
    if unit:
        return [*hinted, *unit]
    return hinted if any(column in named for column in hinted) else graded


def _goes_with_a_truth(score: Column, truths: list[Column]) -> bool:
    """Whether the values bear out a name such as `decile_score`."""
    others = [truth for truth in truths if truth is not score]
    return names.says(score.name, names.SCORE) and any(follows_score(truth, score.numbers) for truth in others)


def class_sets(free: Columns, label: Column | None) -> list[list[str]]:
    """Sets of columns that give one score a class, keeping only the most convincing kind."""
    numeric = [column for column in free.values() if column.is_numeric]
    labels = [label] if label else [c for c in free.values() if not c.has_fractions and not is_index(c) and c.levels]
    ranks: dict[tuple[str, ...], tuple[bool, bool, bool]] = {}
    bare = [[c for c in numeric if c.name in label.levels.names] for label in labels if label.levels]
    bare = [columns for columns in bare if len(columns) > 1]  # named just as the classes are
    for columns in [*bare, *_candidate_sets(numeric)]:
        members = tuple(column.name for column in columns)
        if len(members) < 2 or any(rank[0] and set(members) <= set(found) for found, rank in ranks.items()):
            continue
        sums = summed_scale(columns) is not None
        scored = columns in bare or all(names.says(name, names.SCORE) for name in members)
        logits = all(names.says(name, names.LOGIT) or names.means_log(name) for name in members) and _numbered(members)
        if not (sums or scored) or not (scored or any(column.has_fractions for column in columns)):
            continue
        seen = [c.classes().seen() for c in labels if c not in columns and c.levels]
        matched = any(
            len(values) > (1 if scored else len(members) / 2) and named_classes(members, values) for values in seen
        )
        if len(set(map(names.key, members))) == 1 and not matched:
            continue  # Score and score are two scores, and name no classes
        if sums or logits or (matched and (len(members) > 2 or not all(map(is_probability, columns)))):
            ranks[members] = (sums, matched, scored)
    best = [members for members, rank in ranks.items() if rank == max(ranks.values())]
    best = [members for members in best if not any(set(members) < set(other) for other in best)]
    rivals = [c for c in numeric if names.says(c.name, names.SCORE) and is_probability(c)]
    # Features may be shares of a whole too; a column named as a score beats a set that nothing vouches for.
    return [list(s) for s in best if any(ranks[s][1:]) or not rivals or any(c.name in s for c in rivals)]


def _numbered(members: tuple[str, ...]) -> bool:
    return any(re.search(r"(?<!\d)0\W*$", name) for name in members)


def _candidate_sets(numeric: list[Column]) -> Iterator[list[Column]]:
    """Columns whose names begin or end alike, and neighbours whose means add up to 1 or 100."""
    alike = defaultdict(list)
    for column in numeric:
        words = names.words(column.name)
        for stem in {("first", *words[:1]), ("last", *words[-1:]), ("but last", *words[:-1]), ("rest", *words[1:])}:
            alike[stem].append(column)
    for stem in sorted(alike, key=lambda stem: (-len(alike[stem]), stem)):
        yield alike[stem]
        yield [column for column in alike[stem] if column.has_fractions]
    yield [column for column in numeric if is_probability(column)]
    yield [column for column in numeric if column.has_fractions and column.share_within("log") == 1]
    for scale, top in TOP.items():
        within = [column for column in numeric if column.share_within(scale) >= MOSTLY and not is_index(column)]
        edges = np.cumsum([0, *(column.finite.clip(0, top).mean() / top for column in within)])
        for start in range(len(within)):
            ends = np.flatnonzero(np.abs(edges - edges[start] - 1) < 0.05)
            if len(within) < 100 or start < 20 or not within[start - 1].has_fractions:  # not every start of 1,000
                yield from (within[start:end] for end in ends[-3:])


def summed_scale(columns: list[Column]) -> str | None:
    """The scale on which the columns add up to one in most rows, if any."""
    for scale in RANGES:
        if not all(column.share_within(scale) >= MOSTLY for column in columns):
            continue
        # A couple of hundred features between 0 and 1 add up to about 100 too.
        if scale == "percent" and all(column.share_within("probability") == 1 for column in columns):
            continue
        if share_adding_up(np.column_stack([column.numbers for column in columns]), scale) >= MOSTLY:
            return scale
    return None


def may_hold_thousands(name: str) -> bool:
    return not names.says(name, names.PROBABILITY | names.CONFIDENCE | names.PERCENT | names.LOGIT | names.LOG)


def find_scale(table: Table, columns: Columns, score: list[str], notices: list[Notice]) -> str:
    if all(names.says(name, names.LOGIT) for name in score):
        return "logit"
    if all(names.means_log(name) and table.probe[name].share_within("log") >= NEARLY_ALL for name in score):
        return "log"
    if len(score) == 1:
        return _single_scale(table, columns[score[0]], notices)
    if scale := summed_scale([table.probe[name] for name in score]):
        return scale
    question = f"The columns {listed(score, 4)} do not add up to 1 or 100 in each row. What do they hold?"
    raise Ambiguous(question, "scale", CONVERTIBLE)


def _single_scale(table: Table, column: Column, notices: list[Notice]) -> str:
    """Judged on every row, so that late rows cannot change the meaning of the rest unseen."""
    name, values = quoted(column.name), column.finite
    low, high = values.min(), values.max()
    if not outside(np.array([low, high]), "probability").any():
        return "probability"
    inside = column.share_within("probability")
    chance = names.says(column.name, names.PROBABILITY | names.CONFIDENCE | names.PERCENT)
    scored = names.says(column.name, names.SCORE) or column.name.startswith("column ")
    row = int(np.argmax(outside(column.numbers, "probability")))
    found = f"{name} has values outside 0 to 1"
    cell, line = quoted(column.text(row)), f"line {table.line(row):,}"
    example = f"The first is on {line}: {cell}."
    if names.says(column.name, names.PERCENT) and column.share_within("percent") >= NEARLY_ALL and inside < NEARLY_ALL:
        return "percent"
    if chance and inside >= NEARLY_ALL and (len(values) * (1 - inside) < 3 or inside >= 0.99):
        notices.append(Notice(f"{found}. It is read as a probability, and those rows have no score.", example))
        return "probability"
    chance_in_percent = chance and high > 10 and column.share_within("percent") >= NEARLY_ALL
    if inside < 0.5 and (chance_in_percent or (scored and 0 <= low <= 50 < high <= 100)):
        notices.append(Notice(f"{name} runs from 0 to 100 and is read as a percentage."))
        return "percent"
    if (
        chance
        or (scored and not outside(high, "log"))
        or (scored and inside >= (0.5 if table.probe[column.name].has_fractions else NEARLY_ALL))
    ):
        raise Ambiguous(f"{found}, such as {cell} on {line}. What does it hold?", "scale", SCALES)
    hint = " If these are log-odds, set the scale to logit." if low < 0 else ""
    notices.append(Notice(f"{found}, so it is read as a measurement, not as a probability.{hint}", example))
    return "measurement"
