"""The statement that a solver makes about the rule that it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..checks import check_rate
from ..rates import GAMMA, Limit, limits_of
from ..rules.rule import Rule

CONDITIONS = ("each_class", "each_group", "prevalence", "max_weight", "units", "best_of")


@dataclass(frozen=True)
class Promise:
    """With probability `confidence` over the draw of the data, a returned rule's true rates are within the limits.

    Attributes
    ----------
    confidence : float
    stated : dict
        Each limit, by the keyword that stated it. `delta`, `alpha` and `beta` are also attributes.
    conditions : dict
        What else it is for: `each_class`, `each_group`, `prevalence`, `max_weight` (weights up to this), `units`, or
        `best_of` (how many scores the rule was chosen from).
    """

    confidence: float
    stated: dict[str, float]
    conditions: dict[str, Any] = field(default_factory=dict)

    @property
    def delta(self) -> float | None:
        return self.stated.get("delta")

    @property
    def alpha(self) -> float | None:
        return self.stated.get("alpha")

    @property
    def beta(self) -> float | None:
        return self.stated.get("beta")

    def __repr__(self) -> str:
        return f"Promise({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"

    @classmethod
    def of(cls, confidence: float, limits: Sequence[Limit], **conditions: float | None) -> Promise:
        given = {name: value for name, value in conditions.items() if value}
        return cls(confidence, {limit.name: limit.value for limit in limits}, given)

    @property
    def limits(self) -> tuple[Limit, ...]:
        return limits_of("per_class", **self.stated)

    def kept_by(self, rule: Rule) -> Promise | None:
        """Without the limits on a class that the rule never decides. None if no limit on errors is left."""
        met = [limit for limit in self.limits if rule.may_decide(limit.rate.side)]
        if all(limit.rate is GAMMA for limit in met):
            return None
        return Promise.of(self.confidence, met, **self.conditions)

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


def each_of(parts: int, confidence: float | None, *, independent: bool) -> float | None:
    """Give the confidence that each of several promises needs, for all of them to hold together."""
    if confidence is None:
        return None
    return confidence ** (1 / parts) if independent else 1 - (1 - confidence) / parts


def shared_confidence(limits: Sequence[Limit], confidence: float | None) -> float | None:
    """Give the confidence for each limit. Rates out of different true classes are independent, and others are not."""
    return each_of(len(limits), confidence, independent=all(limit.rate.out_of == "class" for limit in limits))
