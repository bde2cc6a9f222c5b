"""Code that reads a score cell as `apply` does, from a column of numbers or of text as the file wrote it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indecision_core.tolerances import FAR

from ..tables import Layout
from ..tables.values.names import key, twins
from ..tables.values.numerals import NAMED_LIMITS, UNIT_LETTERS
from ..tables.values.scales import value_range
from .languages import Cases, Sql

INFINITIES = {FAR: ("inf", "+inf", "infinity", "+infinity"), -FAR: ("-inf", "-infinity")}
SIGNS = {-1: "<≤", 1: ">≥"}  # of a score that is known only to lie below, or above, a limit
SPACES = " \u00a0\u202f"
AROUND = {"percent sign": "%", "decoration": "$€£*", "censored": "<>≤≥=", "plus": "+"}


@dataclass(frozen=True)
class CellCode:
    layout: Layout
    language: Sql

    def checked(self, name: str, *, far_end: bool = False) -> str:
        """The score, or nothing where there is none. A censored one gives its limit, or else its range's `far_end`."""
        language, written = self.language, self.layout.written
        text = language.as_text(self.column(name))
        spelled = language.call("lower", language.call("trim", text))
        words = [
            (language.among(spelled, spellings), language.number(value)) for value, spellings in INFINITIES.items()
        ]
        value = self._parsed(name, words if self._unbounded else ())
        if "percent sign" in written and self.layout.scale != "percent":
            value = language.choose([(language.has(text, "%"), f"{value} / {language.number(100)}")], value)
        cases = []
        if "named limit" in written:
            word = language.call("replace", language.call("lower", text), language.text(" "), language.text(""))
            cases += [
                (language.among(word, names), language.number(np.sign(end) * FAR))
                for end, names in NAMED_LIMITS.items()
            ]
        if "censored" in written:
            cases += self._far_ends(text) if far_end else self._limits(text, value)
        return language.choose(cases, value)

    def _far_ends(self, text: str) -> Cases:
        language = self.language
        ends = dict(zip(SIGNS, np.clip(value_range(self.layout.scale), -FAR, FAR), strict=True))
        marks = {sign: ends[side] for side, signs in SIGNS.items() for sign in signs}
        if "plus" in self.layout.written:  # 40+, and not +40 or 4e+1
            marks |= {f"{digit}+": ends[1] for digit in range(10)}
        return [(language.has(text, mark), language.number(end)) for mark, end in marks.items()]

    def _limits(self, text: str, value: str) -> Cases:
        """Read a cell with < or > as the next float beyond its limit."""
        language, cases = self.language, []
        for side, signs in SIGNS.items():
            relative = f"{language.call('abs', value)} * {language.number(side * 1.2e-16)}"
            step = f"({relative} + {language.number(side * 1e-300)})"
            cases += [(language.has(text, f"{signs[0]}="), value), (language.has(text, signs[0]), f"{value} + {step}")]
        return cases

    def value(self, name: str, *, far_end: bool = False) -> str:
        """The same for a cell that is known to hold a score, which is shorter where numbers are written plainly."""
        if self.layout.written:
            return self.checked(name, far_end=far_end)
        return (self.language.as_extended if self._unbounded else self.language.as_number)(self.column(name))

    def amount(self) -> str:
        return self._parsed(self.layout.amount or "")

    def _parsed(self, name: str, words: Cases = ()) -> str:
        # A cell that is a numeral as it stands is taken so, unless it may be 6.895 for 6895.
        stored = None if name in self.layout.thousands_points else self.column(name)
        return self.language.parsed(self._cleaned(name), words, stored)

    def column(self, name: str) -> str:
        """Refer to a column. Names that differ only by case are quoted, as they must have been when created."""
        return self.language.quoted(name) if key(name) in self._twins else self.language.column(name)

    @cached_property
    def _twins(self) -> set[str]:
        layout = self.layout
        others = (layout.complement, layout.predicted, layout.label, layout.amount, layout.group)
        return twins({*layout.score, *filter(None, others)})

    @property
    def _unbounded(self) -> bool:
        return value_range(self.layout.scale)[0] == -np.inf

    def _cleaned(self, name: str) -> str:
        """Write code that turns a cell, as the file wrote it, into a plain numeral."""
        if not self.layout.written:
            return self.column(name)
        text = self._without_signs(self.language.as_text(self.column(name)))
        text = self._with_decimal_point(text, name)
        return self._replaced(text, "−", "-") if "decoration" in self.layout.written else text

    def _without_signs(self, text: str) -> str:
        """Strip what stands around the number: a percent or currency sign, a limit's sign and its unit."""
        language, written = self.language, self.layout.written
        marks = "".join(AROUND.get(kind, "") for kind in written)
        if not marks:
            return text
        cases = []
        if "unit" in written:  # only a limit may have one
            limit = language.either([language.has(text, sign) for signs in SIGNS.values() for sign in signs])
            apart = language.either([language.has(text, mark) for mark in " /"])
            cases = [(language.every([limit, apart]), language.stripped(text, marks + SPACES + UNIT_LETTERS))]
        return language.choose(cases, language.stripped(text, marks + SPACES))

    def _with_decimal_point(self, text: str, name: str) -> str:
        """Remove the marks between thousands, and turn a decimal comma into a point."""
        language = self.language
        thousands, comma = "thousands" in self.layout.written, "decimal comma" in self.layout.written
        if thousands:
            for mark in f"'{SPACES}":
                text = self._replaced(text, mark, "")
        if name in self.layout.thousands_points:
            is_grouped = language.either([language.has(text, ","), language.has_thousands_points(text)])
            text = language.choose([(is_grouped, self._replaced(text, ".", ""))], text)
        elif thousands and comma:  # without a decimal comma beside it, a point may be a database's own
            text = language.choose([(language.has(text, ","), self._replaced(text, ".", ""))], text)
        if comma:
            return self._replaced(text, ",", ".")
        return self._replaced(text, ",", "") if thousands else text

    def _replaced(self, text: str, old: str, new: str) -> str:
        return self.language.call("replace", text, self.language.text(old), self.language.text(new))
