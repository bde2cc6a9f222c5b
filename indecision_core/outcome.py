"""What a rule does, and the result that every solver returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .audit import Audit
from .checks import Floats, check_rate
from .rates import GAMMA, RISK, Limit, Rate, error_types, exact_interval, limits_of, ratio
from .rules.rule import Rule


@dataclass(frozen=True, eq=False)
class Outcome:
    """Truth against decision: counts for data, probabilities for a mixture.

    Attributes
    ----------
    counts : (K + 2, K + 1) array
        A row for each class, then for a truth that is no class, then for no label. "Undecided" is the last column.
    unscored : float
        How many of the undecided cases had no score.
    audit : Audit or None
        Set where only some cases are labelled. If that is uneven, rates weight the labelled cases back.
    unweighted, squares : array or None
        Where `counts` holds weights: the cases themselves, and the sums of their squared weights.
    """

    counts: Floats
    unscored: float = 0
    audit: Audit | None = None
    unweighted: Floats | None = None
    squares: Floats | None = None

    @classmethod
    def from_decided(cls, decided: Floats, class_totals: Floats, total: float) -> Outcome:
        """From the columns of the classes: whatever they leave is undecided."""
        counts, size = np.c_[decided, np.zeros(len(decided))], len(class_totals)
        counts[:size, -1] = np.maximum(class_totals - decided[:size].sum(axis=1), 0)
        counts[-1, -1] = max(total - counts.sum(), 0)
        return cls(counts)

    @property
    def labelled(self) -> bool:
        return bool(self.counts[:-1].any())

    @property
    def table(self) -> Floats:
        """`table[truth, decision]` for the classes. Data with no labels has a single row."""
        return self.counts[:-2] if self.labelled else self.counts[-1:]

    @property
    def decisions(self) -> Floats:
        """How many cases got each decision, labelled or not, and whatever their weights."""
        return (self.counts if self.unweighted is None else self.unweighted).sum(axis=0)

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    @property
    def undecided(self) -> float:
        return float(self.counts[:, -1].sum())

    @property
    def decided(self) -> float:
        return float(self.counts[:, :-1].sum())

    @property
    def class_totals(self) -> Floats:
        return self.table.sum(axis=1)

    @property
    def class_decided(self) -> Floats:
        return self.table[:, :-1].sum(axis=1)

    @cached_property
    def class_errors(self) -> Floats:
        return self.table[:, :-1].sum(axis=1, where=~np.eye(len(self.table), dtype=bool))

    @property
    def errors(self) -> float:
        return RISK.count(self.counts)[0]

    @property
    def weighted(self) -> bool:
        return self.audit is not None and self.audit.uneven

    def rate(self, rate: Rate) -> float | None:
        """Its value here; None if there is nothing for it to be out of."""
        weigh = self.audit is not None and self.weighted and rate is not GAMMA
        return ratio(*rate.count(self.audit.weighted() if weigh and self.audit else self.counts))

    def interval(self, rate: Rate, confidence: float = 0.95) -> tuple[float, float]:
        """A two-sided interval for a rate on data: exact, or under weights exact for the effective number of cases."""
        if self.audit and self.weighted and rate is not GAMMA:
            return self.audit.interval(rate, confidence)
        events, trials = rate.count(self.counts)
        worth = 1 if self.squares is None else ratio(trials, rate.count(self.squares)[1]) or 0
        low, high = exact_interval(events * worth, trials * worth, confidence)
        return float(low), float(high)

    @property
    def gamma(self) -> float:
        return self.undecided / self.total

    @property
    def risk(self) -> float | None:
        return self.rate(RISK)

    @property
    def balanced_accuracy(self) -> float:
        """The mean, over the classes that occur, of the share of their decided cases that are right."""
        present = self.class_decided > 0
        return float(np.mean(self.table.diagonal()[present] / self.class_decided[present]))

    def error_types(self, rates: str = "per_class") -> tuple[float | None, float | None]:
        """Type I and type II error: out of each true class, or (`"paper"`) out of the decided cases."""
        type1, type2 = map(self.rate, error_types(rates))
        return type1, type2


CONDITIONS = ("each_class", "each_group", "prevalence", "max_weight", "units")


def _stated(name: str) -> Any:
    return property(lambda promise: promise.stated.get(name))


@dataclass(frozen=True)
class Promise:
    """With probability `confidence` over the draw of the data, a returned rule's true rates are within the limits.

    Attributes
    ----------
    confidence : float
    stated : dict
        Each limit, by the keyword that stated it. `delta`, `alpha` and `beta` are also attributes.
    conditions : dict
        What else it is for: `each_class`, `each_group`, `prevalence`, `max_weight` (weights up to this) or `units`.
    """

    confidence: float
    stated: dict[str, float]
    conditions: dict[str, Any] = field(default_factory=dict)

    delta, alpha, beta = map(_stated, ("delta", "alpha", "beta"))

    def __repr__(self) -> str:
        return f"Promise({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"

    @classmethod
    def of(cls, confidence: float, limits: Sequence[Limit], **conditions: Any) -> Promise:
        given = {name: value for name, value in conditions.items() if value}
        return cls(confidence, {limit.name: limit.value for limit in limits}, given)

    @property
    def limits(self) -> tuple[Limit, ...]:
        return limits_of("per_class", **self.stated)

    def to_dict(self) -> dict[str, Any]:
        return (
            {"confidence": self.confidence, "delta": None, "alpha": None, "beta": None} | self.stated | self.conditions
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Promise:
        stated = dict(data)
        conditions = {name: stated.pop(name, None) for name in CONDITIONS}
        return cls.of(
            check_rate("confidence", stated.pop("confidence")), limits_of("per_class", **stated), **conditions
        )


@dataclass(frozen=True, eq=False)
class Answer:
    """A rule, with the share that it leaves undecided and its error rate on the rest."""

    rule: Rule
    gamma: float
    risk: float | None
    promise: Promise | None = field(default=None, kw_only=True)
    sketch: Outcome | None = field(default=None, kw_only=True, repr=False)  # of two sides, with no pass over the rows


@dataclass(frozen=True, eq=False)
class OperatingPoint(Answer):
    """A rule and what it does on its source. It keeps counts, and none of the rows.

    Attributes
    ----------
    rule : Rule
    gamma : float
        The share left undecided.
    risk : float or None
        Errors ÷ decided cases; None without labels, or when nothing is decided.
    promise : Promise or None
    outcome : Outcome
    """

    outcome: Outcome = field(repr=False)
