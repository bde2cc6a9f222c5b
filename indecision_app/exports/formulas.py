"""A value that stands for code. The core's own arithmetic, run on formulas, writes itself out in SQL or numpy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy import special

from ..tables import InputError
from .languages import Sql

MOST_CHARACTERS = 20_000_000
LEAST_EXPONENT = -600  # PostgreSQL stops at an underflow
OPERATORS: dict[Any, str] = {np.add: "+", np.subtract: "-", np.multiply: "*", np.divide: "/"}
OPERATORS |= {np.less: "<", np.less_equal: "<=", np.greater: ">"}


class TooLongError(InputError):
    def __init__(self) -> None:
        super().__init__("With this many classes the formula would be too long to run. Apply the rule file instead.")


@dataclass(frozen=True, eq=False)
class Formula(NDArrayOperatorsMixin):
    code: str
    say: Sql

    def __post_init__(self) -> None:
        if len(self.code) > MOST_CHARACTERS:
            raise TooLongError

    def __str__(self) -> str:
        return self.code

    def written(self, value: Any) -> str:
        return value.code if isinstance(value, Formula) else self.say.number(value)

    def clip(self, low: float, high: float) -> Formula:
        return Formula(self.say.clipped(self.code, low, high), self.say)

    def __array_ufunc__(self, function: Any, method: str, *values: Any, **_: Any) -> Any:
        if function is special.expit:
            return 1 / (1 + np.exp(-self))
        if function is special.logit:
            return np.log(self / (1 - self))
        if function is np.exp:
            code = self.say.call("exp", self.clip(LEAST_EXPONENT, -LEAST_EXPONENT).code)
        elif function is np.log:
            code = self.say.call("log", self.code)
        elif function is np.negative:
            code = f"(-{self})"
        else:
            code = f"({f' {OPERATORS[function]} '.join(map(self.written, values))})"
        return Formula(code, self.say)

    def __array_function__(self, function: Any, _: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        if function is np.where:
            return self.chosen([arguments[0]], [arguments[1]], arguments[2])
        return (
            _Step(self, arguments[0])
            if function is np.searchsorted and options == {"side": "right"}
            else NotImplemented
        )

    def chosen(self, conditions: list[Any], values: list[Any], otherwise: Any) -> Formula:
        cases = [(str(condition), self.written(value)) for condition, value in zip(conditions, values, strict=True)]
        code = self.say.choose(cases, self.written(otherwise))
        if not any(isinstance(value, Formula) for value in (*values, otherwise)):
            code = self.say.as_double(code)  # PostgreSQL would go on in decimals, which round otherwise
        return Formula(f"({code})", self.say)


@dataclass(frozen=True)
class _Step:
    """Which step a formula's value is on, good only for taking that step's value."""

    of: Formula
    edges: Any

    def __array_function__(self, function: Any, _: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        *values, last = arguments[0]
        return self.of.chosen([self.of < edge for edge in self.edges], values, last)


def total(terms: list[Formula]) -> Formula:
    """One flat sum, since parsers limit how deeply brackets may nest."""
    return Formula(f"({' + '.join(map(str, terms))})", terms[0].say)
