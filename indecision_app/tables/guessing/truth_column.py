"""Which column holds the truth. Columns here are a table's probe.

A column is taken on its whole name or on its values. Part of a name only makes it a candidate to offer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

import numpy as np

from ..errors import Ambiguous, Answers, listed, quoted
from ..notice import Notice
from ..values import hints, names
from ..values.columns import Column, Columns
from ..values.hints import TruthName
from ..values.one_hot import one_hot_truths, parts_of
from .class_names import named_classes
from .column_kinds import is_index
from .relations import ENOUGH_ROWS, agree, codes_among, copies_score, follows_score, overlap, values_of
from .seen_values import Told, without_missing, without_strays
from .strays import Seen


class Evidence(IntEnum):
    """What a column's name says about its being the truth, from the weakest to the strongest."""

    AGAINST = auto()  # predicted, sex
    NONE = auto()  # diagnosis
    PART_OF_NAME = auto()  # target_group, ticket_class
    LIKELY = auto()  # label, which some tools call their prediction
    CERTAIN = auto()  # y_true; default beside p_default


@dataclass(frozen=True, eq=False)
class Model:
    """What is known of the model before its truth is found."""

    score: list[str]
    x: np.ndarray  # the scores in any form that keeps their order: (n,) for two classes, else (n, K)
    predicted: Column | None

    @cached_property
    def scored(self) -> np.ndarray:
        return ~np.isnan(self.x if self.x.ndim == 1 else self.x[:, 0])

    @property
    def headings(self) -> list[str]:
        """The names that may say what the model predicts."""
        return [self.score[0], self.predicted.name] if self.predicted else [self.score[0]]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column, and each test of whether it is the truth."""

    column: Column
    model: Model
    told: Told
    is_only_column: bool

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def seen(self) -> Seen:
        return self.told.applied(values_of(self.column, self.model.scored))

    @cached_property
    def evidence(self) -> Evidence:
        rank = hints.truth_rank(self.name)
        if rank is TruthName.NOT:
            return Evidence.AGAINST
        if self.is_named_by_model:
            is_the_model = self.model.score[0].startswith(f"{self.name} (")  # Orange's "Tree (Yes)" is by Tree
            return Evidence.AGAINST if is_the_model else Evidence.CERTAIN
        if rank is TruthName.NEUTRAL:
            return Evidence.NONE
        if not hints.is_truth(self.name, about=self.model.headings):
            return Evidence.PART_OF_NAME
        return Evidence.CERTAIN if rank is TruthName.SURELY else Evidence.LIKELY

    @property
    def is_named(self) -> bool:
        """Whether its whole name speaks for it."""
        return self.evidence >= Evidence.LIKELY

    @property
    def has_a_word_for_truth(self) -> bool:
        """Whether its name has a word such as "actual". No weaker name may beat it without a question."""
        return hints.truth_rank(self.name) is TruthName.SURELY

    @cached_property
    def is_named_by_model(self) -> bool:
        """Whether the model's columns are called after it, as `p_default` is after `default`."""
        own = set(names.words(self.name))
        mentioned = any(own < set(names.words(heading)) for heading in self.model.headings)
        return bool(own) and mentioned and not self.has_a_word_for_truth

    @cached_property
    def names_the_class_columns(self) -> bool:
        return len(self.model.score) > 1 and named_classes(self.model.score, self.seen) is not None

    @cached_property
    def repeats_the_score(self) -> bool:
        return copies_score(self.column, self.model.x)

    @property
    def is_prediction(self) -> bool:
        """Whether it is the model's decision. A column that is named as the truth is not, even in a file with no
        errors.
        """
        return self.evidence < Evidence.CERTAIN and not self.has_a_word_for_truth and self.repeats_the_score

    @property
    def follows_the_score(self) -> bool:
        return follows_score(self.column, self.model.x)

    @cached_property
    def fits(self) -> bool:
        """Whether its values could be the model's classes."""
        if self.evidence is Evidence.NONE and is_index(self.column):
            return False
        values = self.told.plain(self.seen) or without_missing(self.seen)
        if not values:
            return False
        if self.model.predicted:
            return self.is_named or overlap(values, values_of(self.model.predicted, self.model.scored))
        if len(values) == 1:
            return self.is_named or self._is_flag()
        n_classes = max(2, len(self.model.score))
        has_that_many = len(without_strays(values, n_classes)) == n_classes
        return has_that_many or self._has_the_positive(values) or self.names_the_class_columns

    def _is_flag(self) -> bool:
        """Tell whether it is set for an event, and otherwise left empty."""
        return "" in self.column.classes().names and (self.is_only_column or hints.means_event(self.name))

    def _has_the_positive(self, values: Seen) -> bool:
        """Tell whether it has the class that the user set against the rest.

        Too many columns have a 1 for that to count.
        """
        positive = self.told.positive
        return bool(positive and not positive.isdigit() and names.key(positive) in map(names.key, values))

    @property
    def is_misfit(self) -> bool:
        """Whether its name suggests the truth, while its values are not the model's classes."""
        return self.evidence > Evidence.NONE and not self.fits and bool(without_missing(self.seen))

    @property
    def is_vouched_for(self) -> bool:
        """Whether anything speaks for it but the number of its values."""
        if self.is_named or self.names_the_class_columns or self.repeats_the_score or self.follows_the_score:
            return True
        # `outcome_known` is the name of something else, unless there are too few rows for its values to tell.
        is_something_else = self.evidence is Evidence.PART_OF_NAME and len(self.model.x) >= ENOUGH_ROWS
        return self.is_only_column and not is_something_else


def find_label(free: Columns, model: Model, told: Told, notices: list[Notice]) -> str | None:
    """Find the truth: the best-named column with the right classes, unless it only repeats the model's decision."""
    columns = [Candidate(column, model, told, is_only_column=len(free) == 1) for column in free.values()]
    candidates = [each for each in columns if each.evidence > Evidence.AGAINST]
    fitting = _without_features([each for each in candidates if each.fits])
    misfits = [each for each in candidates if each.is_misfit]
    if misfits and not any(each.is_named for each in fitting):
        return _named_misfit(misfits, fitting, free, model).name
    truth = _best_fitting(fitting, free, model)
    if truth is None:
        return None
    notices += _passed_over(fitting, truth)
    return truth.name


def _named_misfit(misfits: list[Candidate], fitting: list[Candidate], free: Columns, model: Model) -> Candidate:
    """Take a column with the wrong values only if it is named as the truth and has no rival, and otherwise ask.

    Reading that column will then say what is wrong with it.
    """
    surest = [each for each in misfits if each.evidence is Evidence.CERTAIN] or misfits
    if not fitting and len(surest) == 1 and surest[0].is_named:
        return surest[0]
    raise _question([*misfits, *fitting], free, model)


def _best_fitting(fitting: list[Candidate], free: Columns, model: Model) -> Candidate | None:
    """Take the one strongest candidate if something vouches for it, and otherwise ask."""
    predictions = [each for each in fitting if each.is_prediction]
    best = _strongest([each for each in fitting if not each.is_prediction] or predictions)
    if not best and not _one_hot_sets(free, model):
        return None
    if len(best) != 1 or not best[0].is_vouched_for:
        raise _question([*best, *predictions], free, model)
    return best[0]


def _passed_over(fitting: list[Candidate], truth: Candidate) -> Iterator[Notice]:
    """Name the columns that could have been taken for the truth, had they not been the model's predictions."""
    for each in fitting:
        was_a_rival = each.evidence > Evidence.NONE or truth.evidence < Evidence.CERTAIN
        if each.is_prediction and each is not truth and was_a_rival:
            yield Notice(
                f"{quoted(each.name)} only repeats the score's decision, so it is a prediction, not the truth."
            )


def check_not_one_of_a_set(label: str, columns: Columns, model: Model) -> None:
    """Ask if the chosen truth is one of a column a class. Its 0 and 1 would pass for the first two of many classes."""
    if own := {name: parts for name, parts in _one_hot_sets(columns, model).items() if label in parts}:
        asked = f"{quoted(label)} tells only one class from the rest. Which columns are the truth?"
        raise Ambiguous(asked, "label", own, _together(own))


def _together(sets: dict[str, list[str]]) -> Answers:
    return {
        f"{listed(parts, 3)} together, with a 1 for the true class": {"label": label} for label, parts in sets.items()
    }


def _without_features(fitting: list[Candidate]) -> list[Candidate]:
    """Drop candidates that merely have enough values, if the score columns are named after another's classes."""
    if not any(each.names_the_class_columns for each in fitting):
        return fitting
    return [each for each in fitting if each.is_named or each.has_a_word_for_truth or each.names_the_class_columns]


def _strongest(candidates: list[Candidate]) -> list[Candidate]:
    """Return the candidates that no other beats by its whole name."""
    if certain := [each for each in candidates if each.evidence is Evidence.CERTAIN]:
        # `flagged` beside `flagged_score` may be the score's own verdict, so its name settles nothing.
        if any(each.is_named_by_model and each.repeats_the_score for each in certain):
            return [each for each in candidates if each in certain or each.follows_the_score]
        return certain
    if any(each.is_named for each in candidates):
        return [each for each in candidates if each.is_named or each.has_a_word_for_truth]
    return candidates


def _one_hot_sets(columns: Columns, model: Model) -> dict[str, list[str]]:
    """Sets of yes-or-no columns that go with the class columns by name or by position, each under its joined name."""
    if len(model.score) == 1:
        return {}
    likeliest = model.x.argmax(axis=1) if model.x.ndim > 1 else (model.x > 0).astype(int)
    likeliest = np.where(model.scored, likeliest, -1)
    found = {}
    for truth in one_hot_truths(columns, len(model.score)):
        parts = parts_of(truth.name, list(columns)) or []
        by_name = named_classes(model.score, truth.classes().seen()) is not None
        if parts and (by_name or agree(codes_among(truth, names.own_names(parts)), likeliest)):
            found[truth.name] = parts
    return found


def _question(candidates: list[Candidate], free: Columns, model: Model) -> Ambiguous:
    single = list(dict.fromkeys(each.name for each in candidates))
    together = _one_hot_sets(free, model)
    if not together:
        return Ambiguous("Which column is the truth, if any?", "label", single)
    answers = _together(together)
    # One column of such a set cannot tell all the classes apart.
    single = [name for name in single if not any(name in parts for parts in together.values())]
    answers |= {name: {"label": name} for name in single}
    answers["there is no such column"] = {"label": ""}
    return Ambiguous("Which columns are the truth, if any?", "label", [*together, *single], answers)
