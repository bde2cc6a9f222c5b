"""A rate is a value: which cells of the truth × decision table are its events, and which it is out of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np

from .checks import Floats, Mask, check_option, check_rate


class Table:
    """Every cell of a table at once. The rows are the classes, "no class" and "not labelled"; review is last."""

    def __init__(self, n_classes: int) -> None:
        self.truth, self.decision = np.ogrid[: n_classes + 2, : n_classes + 1]
        self.decided = self.decision < n_classes
        self.labelled = self.truth <= n_classes


@dataclass(frozen=True)
class Rate:
    """The share of the cases `among` some cells that fall in the `event` cells.

    Parameters
    ----------
    name : str
        Its key in results.
    event, among : callable
        Each takes the table's cells (`truth`, `decision`, `decided`, `labelled`) and says which count.
    title : str
        What messages call it.

    Examples
    --------
    >>> false_discovery = Rate("fdr", lambda cell: cell.truth == 0, lambda cell: cell.labelled & (cell.decision == 1))
    >>> false_discovery.count(np.array([[50, 5, 9], [2, 20, 7], [0, 0, 0], [0, 0, 0]]))
    (5.0, 25.0)
    """

    name: str
    event: Callable[[Table], Mask | bool]
    among: Callable[[Table], Mask | bool]
    title: str = "rate"

    @cached_property
    def side(self) -> int | None:
        """Of two classes, the decision that all its events have, if they share one."""
        (decisions,) = np.nonzero(self.cells(2)[0].any(axis=0))
        return int(decisions[0]) if len(decisions) == 1 and decisions[0] < 2 else None

    @cached_property
    def out_of(self) -> Literal["class", "side", "decisions"]:
        """Its denominator: a true "class" whatever is decided, the cases of one "side", or all "decisions"."""
        zeros, ones, undecided = np.logical_or(*self.cells(2)).any(axis=0)
        if undecided:
            return "class"
        return "decisions" if zeros and ones else "side"

    @cached_property
    def complement(self) -> Rate:
        return Rate(self.name, lambda cell: ~np.asarray(self.event(cell)), self.among, self.title)

    def of_decision(self, k: int) -> Rate:
        """The same rate among the cases that are decided as class k."""
        return Rate(self.name, self.event, lambda cell: self.among(cell) & (cell.decision == k), self.title)

    def of_class(self, k: int) -> Rate:
        """The same rate among the cases that truly are class k."""
        return Rate(self.name, self.event, lambda cell: self.among(cell) & (cell.truth == k))

    def cells(self, n_classes: int) -> tuple[Mask, Mask]:
        """Masks of the events, and of the rest of the denominator."""
        return _cells(self, n_classes)

    def count(self, counts: Floats) -> tuple[float, float]:
        """Events and trials in a table of counts."""
        events, rest = (float(counts.sum(where=cells)) for cells in self.cells(len(counts) - 2))
        return events, events + rest


@lru_cache(maxsize=64)
def _cells(rate: Rate, n_classes: int) -> tuple[Mask, Mask]:
    cell = Table(n_classes)
    event, among, _, _ = np.broadcast_arrays(rate.event(cell), rate.among(cell), cell.truth, cell.decision)
    return among & event, among & ~event


def _judged(cell: Table) -> Mask:
    return cell.decided & cell.labelled


def _mistaken_for(decision: int) -> Callable[[Table], Mask | bool]:
    return lambda cell: (cell.decision == decision) & (cell.truth == 1 - decision)


GAMMA = Rate("gamma", lambda cell: ~cell.decided, lambda cell: True, "share to review")
RISK = Rate("risk", lambda cell: cell.decision != cell.truth, _judged, "error rate")
# Type I and type II errors: out of each true class, or, as the paper has them, out of the decisions.
ERROR_TYPES = {
    "per_class": (
        Rate("type1", _mistaken_for(1), lambda cell: cell.truth == 0, "false-alarm rate"),
        Rate("type2", _mistaken_for(0), lambda cell: cell.truth == 1, "miss rate"),
    ),
    "paper": (
        Rate("type1", _mistaken_for(1), _judged, "share of false alarms"),
        Rate("type2", _mistaken_for(0), _judged, "share of misses"),
    ),
}


# A case sent to review counts as caught, or cleared.
USUAL_RATES = (
    Rate("sensitivity", lambda cell: cell.decision != 0, lambda cell: cell.truth == 1, "sensitivity"),
    Rate("specificity", lambda cell: cell.decision != 1, lambda cell: cell.truth == 0, "specificity"),
    Rate("ppv", lambda cell: cell.truth == 1, lambda cell: cell.labelled & (cell.decision == 1), "PPV"),
    Rate("npv", lambda cell: cell.truth == 0, lambda cell: cell.labelled & (cell.decision == 0), "NPV"),
)


@dataclass(frozen=True)
class Limit:
    """A rate that must be at most, or `at_least`, some value. `name` is the keyword that states it."""

    name: str
    stated: Rate
    value: Any  # a float; only `frontier` puts an array of them here
    at_least: bool = False

    @property
    def rate(self) -> Rate:
        """The rate that must stay low."""
        return self.stated.complement if self.at_least else self.stated

    @property
    def title(self) -> str:
        return self.stated.title

    @property
    def most(self) -> Any:
        return round(1 - self.value, 15) if self.at_least else self.value


def error_types(rates: str) -> tuple[Rate, Rate]:
    check_option("rates", rates, tuple(ERROR_TYPES))
    return ERROR_TYPES[rates]


def limits_of(rates: str = "per_class", **stated: float | None) -> tuple[Limit, ...]:
    """Limits from the keywords that state them.

    Parameters
    ----------
    rates : {"per_class", "paper"}
        What `alpha` and `beta` are out of.
    **stated : float or None
        The most for `delta`, `alpha`, `beta` and `max_gamma`; the least for `ppv`, `npv`, `sensitivity` and
        `specificity`. None sets no limit.

    Returns
    -------
    tuple of Limit

    Examples
    --------
    >>> [(limit.rate.name, limit.most) for limit in limits_of(alpha=0.05, beta=None)]
    [('type1', 0.05)]
    """
    type1, type2 = error_types(rates)
    ceilings = {"delta": RISK, "alpha": type1, "beta": type2, "max_gamma": GAMMA}
    known = ceilings | {rate.name: rate for rate in USUAL_RATES}
    for name in stated:
        check_option("a limit", name, tuple(known))
    given = {name: check_rate(name, value) for name, value in stated.items() if value is not None}
    return tuple(Limit(name, known[name], value, name not in ceilings) for name, value in given.items())


def ratio(part: Floats | float, whole: Floats | float) -> float | None:
    """A rate over nothing is undefined, not zero."""
    return float(part / whole) if whole > 0 else None
