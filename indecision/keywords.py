"""The keywords of `calibrate`, each named as the command's flag is. Its docstring says what they mean."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from os import PathLike
from typing import Literal, Protocol, TypedDict

from numpy.typing import ArrayLike

from indecision_core import Mixture

from .refusals import WrongKeyword

Column = str | int | ArrayLike  # its name, or the column itself
Place = str | PathLike[str]
Value = Hashable  # a class, as the data spells it
Keywords = dict[str, object]


class ArrowStream(Protocol):
    """A polars frame, an Arrow table and the like."""

    def __arrow_c_stream__(self) -> object: ...


Data = ArrowStream | Mapping[str, object] | ArrayLike | Place | Mixture


class LaterKeywords(TypedDict, total=False):
    """What may differ in data that meets an existing rule."""

    score: Column | Sequence[str] | None
    predicted: Column | None
    scale: Literal["probability", "percent", "logit", "log", "measurement"] | None
    decimal: Literal["point", "comma"] | None
    ignore: Value | Iterable[Value]
    other: Value | Iterable[Value]
    read_as: Mapping[Value, Value] | str | Sequence[str] | None
    sheet: str | None
    encoding: str | None


class TruthKeywords(LaterKeywords, total=False):
    correct: Column | None
    count: Column | None
    weight: Column | None
    unit: Column | None


class ReadingKeywords(TruthKeywords, total=False):
    positive: Value
    direction: Literal["higher", "lower"] | None
    answers: bool | None


class DecideKeywords(LaterKeywords, total=False):
    group: Column | None
    amount: Column | None


class CheckKeywords(TruthKeywords, DecideKeywords, total=False):
    by: Column | None
    time: Column | None
    every: Literal["day", "week", "month"] | None
    dates: str | None
    prevalence: float | None
    other_cost: float | None


class WordKeywords(TypedDict, total=False):
    """The audience's own words."""

    cases: str | None
    names: Sequence[str] | None
    undecided: str | None
    volume: int | None
    title: str | None


class TargetKeywords[Limit](ReadingKeywords, total=False):
    delta: Limit | None
    gamma: Limit | None
    alpha: Limit | None
    beta: Limit | None
    ppv: Limit | None
    npv: Limit | None
    sensitivity: Limit | None
    specificity: Limit | None
    rates: Literal["per_class", "paper"] | None
    band: Literal["symmetric", "free"] | None
    confidence: float | None
    no_guarantee: bool
    each_class: bool
    each_group: Column | None
    max_gamma: Limit | None
    prevalence: float | None
    max_weight: float | None
    reviewer_accuracy: float | None
    costs: ArrayLike | Literal["accuracy", "balanced"] | None
    shares: Sequence[float] | None
    abstain_cost: float | Sequence[float] | None
    amount: Column | None
    other_cost: float | None
    recalibrate: Literal["none", "isotonic", "logistic"] | None
    compare: str | Sequence[str] | None
    pick_best: bool


class CalibrateKeywords(TargetKeywords[float], WordKeywords, total=False):
    by: Column | None
    more_labels: bool
    out: Place | None
    report: Place | None
    force: bool


class PlanKeywords(TargetKeywords[float], WordKeywords, total=False):
    pass


class AddKeywords(TypedDict, total=False):
    """What new truths mean."""

    positive: Value
    ignore: Value | Iterable[Value]
    other: Value | Iterable[Value]
    read_as: Mapping[Value, Value] | str | Sequence[str] | None


# What other libraries call a limit, and how it is stated here.
OTHER_NAMES = {
    "recall": "use sensitivity=, which counts a reviewed case as caught",
    "tpr": "use sensitivity=, which counts a reviewed case as caught",
    "precision": "use ppv=, the share right among the cases decided positive",
    "coverage": "use gamma=, the share left undecided, which is 1 − coverage",
    "accuracy": "use delta=, the error rate among decided cases, which is 1 − accuracy",
    "risk": "use delta=, the error rate among decided cases",
    "fpr": "use alpha=, the share of negatives that are flagged",
    "fnr": "use beta=, the share of positives that are missed",
    "sample_weight": "use weight=",
}


def known(keywords: Mapping[str, object], kinds: type) -> Keywords:
    allowed = kinds.__annotations__
    for name in sorted(keywords.keys() - allowed.keys()):
        near = get_close_matches(name, ["label", *allowed], 1)
        hint = f"; did you mean {near[0]!r}?" if near else ""
        if name in OTHER_NAMES:
            hint = f"; {OTHER_NAMES[name]}" if "delta" in allowed or name == "sample_weight" else ""
        raise WrongKeyword(f"unexpected keyword {name!r}{hint}")
    return dict(keywords)
