"""Which columns hold the scores."""

from ..errors import Ambiguous, InputError, listed, quoted
from ..layout import FEW_CLASSES
from ..notice import Notice
from ..values import hints
from ..values.columns import Column, Columns
from .class_columns import class_sets
from .column_kinds import has_a_word_for_score, is_graded, is_index, is_probability
from .relations import follows_score


def find_scores(free: Columns, label: Column | None, notices: list[Notice]) -> list[str]:
    """Find the scores among the columns that have no other job: one for each class, or else a single column."""
    sets = class_sets(free, label)
    if len(sets) > 1:
        raise Ambiguous(
            "Several sets of columns give a score for each class. Which one?", "score", [s[-1] for s in sets]
        )
    return sets[0] if sets else [_single_score(free, label, notices)]


def _single_score(free: Columns, label: Column | None, notices: list[Notice]) -> str:
    numeric = list(filter(_may_be_score, free.values()))
    if not numeric:
        raise InputError(f"No column holds scores: none of {listed(free)} is a column of numbers that could be one.")
    truths = [label] if label else list(filter(_has_few_values, free.values()))
    about = _names_and_classes(truths)
    named = [column for column in numeric if hints.is_score(column.name, about)]
    graded = list(filter(is_graded, numeric))
    likely = _likeliest(graded, named) or named or numeric
    score = likely[0]
    if len(likely) > 1 or not (score in named or _is_borne_out(score, free, truths)):
        raise Ambiguous("Which column is the score?", "score", [column.name for column in likely])
    if len(graded) > 1 and not any(map(has_a_word_for_score, graded)):
        notices.append(Notice(f"{quoted(score.name)} is taken as the score, being the only column between 0 and 1."))
    return score.name


def _may_be_score(column: Column) -> bool:
    if not column.is_numeric or is_index(column):
        return False
    return column.has_fractions or not _is_truth_or_count(column.name)


def _is_borne_out(score: Column, free: Columns, truths: list[Column]) -> bool:
    """Tell whether a column that is not named as a score is one by its values, or because the file has little else."""
    n_filled = sum(1 for column in free.values() if not column.levels or column.levels.seen())
    return _is_on_unit_scale(score) or n_filled <= 3 or _goes_with_a_truth(score, truths)


def _is_truth_or_count(name: str) -> bool:
    return hints.truth_rank(name) > hints.TruthName.NEUTRAL or hints.means_count(name)


def _has_few_values(column: Column) -> bool:
    return not column.has_fractions and column.levels is not None and len(column.levels.names) <= FEW_CLASSES


def _names_and_classes(truths: list[Column]) -> list[str]:
    """Return what a score may be called after, as `p_default` is after a column and `prob_good` after a class."""
    possible = [column for column in truths if not has_a_word_for_score(column)]
    classes = [name for column in possible if column.levels for name in column.levels.names]
    return [*(column.name for column in possible), *classes]


def _is_on_unit_scale(column: Column) -> bool:
    """Tell whether a column holds probabilities. One that is named like a score may have more codes among them."""
    return is_probability(column) and (has_a_word_for_score(column) or column.share_within("probability") > 0.995)


def _likeliest(graded: list[Column], named: list[Column]) -> list[Column]:
    """Return the columns that could be the score. Only one that is `named`, by its whole name, puts others out."""
    unit = list(filter(_is_on_unit_scale, graded))
    hinted = [column for column in graded if has_a_word_for_score(column)]
    if hinted_unit := [column for column in hinted if column in unit]:
        return hinted_unit if any(column in named for column in hinted_unit) else unit
    if unit:
        return [*hinted, *unit]
    return hinted if any(column in named for column in hinted) else graded


def _goes_with_a_truth(score: Column, truths: list[Column]) -> bool:
    """Tell whether the values bear out a name such as `decile_score`."""
    others = [truth for truth in truths if truth is not score]
    return has_a_word_for_score(score) and any(follows_score(truth, score.numbers) for truth in others)
