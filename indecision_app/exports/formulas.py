"""A value that stands for code. The core's own arithmetic, run on formulas, writes itself out in SQL or numpy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy import special

from ..tables import InputError
from .languages import Sql

MOST_CHARACTERS = 20_000_000
LEAST_EXPONENT = -600  # PostgreSQL stops at an underflow
OPERATORS: dict[np.ufunc, str] = {np.add: "+", np.subtract: "-", np.multiply: "*", np.divide: "/"}
OPERATORS |= {np.less: "<", np.less_equal: "<=", np.greater: ">"}


class TooLongError(InputError):
    def __init__(self) -> None:
        super().__init__("With this many classes the formula would be too long to run. Apply the rule file instead.")


@dataclass(frozen=True, eq=False)
class Formula(NDArrayOperatorsMixin):
    code: str
    language: Sql

    def __post_init__(self) -> None:
        if len(self.code) > MOST_CHARACTERS:
            raise TooLongError

    def __str__(self) -> str:
        return self.code

    def written(self, value: Formula | float) -> str:
        return value.code if isinstance(value, Formula) else self.language.number(value)

    def clip(self, low: float, high: float) -> Formula:
        return Formula(self.language.clipped(self.code, low, high), self.language)

    def __array_ufunc__(self, function: np.ufunc, method: str, *values: Any, **_: object) -> Formula:
        if function is special.expit:
            return 1 / (1 + np.exp(-self))
        if function is special.logit:
            return np.log(self / (1 - self))
        if function is np.exp:
            code = self.language.call("exp", self.clip(LEAST_EXPONENT, -LEAST_EXPONENT).code)
        elif function is np.log:
            code = self.language.call("log", self.code)
        elif function is np.negative:
            code = f"(-{self})"
        else:
            code = f"({f' {OPERATORS[function]} '.join(map(self.written, values))})"
        return Formula(code, self.language)

    def __array_function__(
        self, function: object, _: object, arguments: tuple[Any, ...], options: dict[str, object]
    ) -> Formula | _Step:
        if function is np.where:
            return self.chosen([arguments[0]], [arguments[1]], arguments[2])
        if function is np.searchsorted and options == {"side": "right"}:
            return _Step(self, arguments[0])
        return NotImplemented

    def chosen(
        self, conditions: Sequence[Formula | str], values: Sequence[Formula | float], otherwise: Formula | float
    ) -> Formula:
        """Write the value of the first condition that holds, or `otherwise`."""
        cases = [(str(condition), self.written(value)) for condition, value in zip(conditions, values, strict=True)]
        code = self.language.choose(cases, self.written(otherwise))
        if not any(isinstance(value, Formula) for value in (*values, otherwise)):
            code = self.language.as_double(code)  # PostgreSQL would go on in decimals, which round otherwise
        return Formula(f"({code})", self.language)


@dataclass(frozen=True)
class _Step:
    """The result of `np.searchsorted` on a formula, which a step function then gives to `np.take_along_axis`."""

    of: Formula
    edges: Sequence[float]

    def __array_function__(
        self, function: object, _: object, arguments: tuple[Sequence[float], _Step], options: dict[str, object]
    ) -> Formula:
        *values, last = arguments[0]
        return self.of.chosen([self.of < edge for edge in self.edges], values, last)


def total(terms: list[Formula]) -> Formula:
    """Write a sum without inner brackets, since parsers limit how deeply those may nest."""
    return Formula(f"({' + '.join(map(str, terms))})", terms[0].language)
