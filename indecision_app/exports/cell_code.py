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
    say: Sql

    def checked(self, name: str, *, far_end: bool = False) -> str:
        """The score, or nothing where there is none. A censored one gives its limit, or else its range's `far_end`."""
        say, written = self.say, self.layout.written
        text = say.as_text(self.column(name))
        spelled = say.call("lower", say.call("trim", text))
        words = [(say.among(spelled, spellings), say.number(value)) for value, spellings in INFINITIES.items()]
        value = self._parsed(name, words if self._unbounded else ())
        if "percent sign" in written and self.layout.scale != "percent":
            value = say.choose([(say.has(text, "%"), f"{value} / {say.number(100)}")], value)
        cases = []
        if "named limit" in written:
            word = say.call("replace", say.call("lower", text), say.text(" "), say.text(""))
            cases += [(say.among(word, names), say.number(np.sign(end) * FAR)) for end, names in NAMED_LIMITS.items()]
        if "censored" in written:
            cases += self._far_ends(text) if far_end else self._limits(text, value)
        return say.choose(cases, value)

    def _far_ends(self, text: str) -> Cases:
        say = self.say
        ends = dict(zip(SIGNS, np.clip(value_range(self.layout.scale), -FAR, FAR), strict=True))
        marks = {sign: ends[side] for side, signs in SIGNS.items() for sign in signs}
        if "plus" in self.layout.written:  # 40+, and not +40 or 4e+1
            marks |= {f"{digit}+": ends[1] for digit in range(10)}
        return [(say.has(text, mark), say.number(end)) for mark, end in marks.items()]

    def _limits(self, text: str, value: str) -> Cases:
        """After < or >, the next float beyond the limit."""
        say, cases = self.say, []
        for side, signs in SIGNS.items():
            step = f"({say.call('abs', value)} * {say.number(side * 1.2e-16)} + {say.number(side * 1e-300)})"
            cases += [(say.has(text, f"{signs[0]}="), value), (say.has(text, signs[0]), f"{value} + {step}")]
        return cases

    def value(self, name: str, *, far_end: bool = False) -> str:
        """The same for a cell that is known to hold a score, which is shorter where numbers are written plainly."""
        if self.layout.written:
            return self.checked(name, far_end=far_end)
        return (self.say.as_extended if self._unbounded else self.say.as_number)(self.column(name))

    def amount(self) -> str:
        return self._parsed(self.layout.amount or "")

    def _parsed(self, name: str, words: Cases = ()) -> str:
        # A cell that is a numeral as it stands is taken so, unless it may be 6.895 for 6895.
        stored = None if name in self.layout.thousands_points else self.column(name)
        return self.say.parsed(self._cleaned(name), words, stored)

    def column(self, name: str) -> str:
        """Names that differ only by case can have been created only in quotes."""
        return self.say.quoted(name) if key(name) in self._twins else self.say.column(name)

    @cached_property
    def _twins(self) -> set[str]:
        layout = self.layout
        others = (layout.complement, layout.predicted, layout.label, layout.amount, layout.group)
        return twins({*layout.score, *filter(None, others)})

    @property
    def _unbounded(self) -> bool:
        return value_range(self.layout.scale)[0] == -np.inf

    def _cleaned(self, name: str) -> str:
        say, written = self.say, self.layout.written
        if not written:
            return self.column(name)
        text, comma = say.as_text(self.column(name)), "decimal comma" in written

        def replaced(text: str, old: str, new: str) -> str:
            return say.call("replace", text, say.text(old), say.text(new))

        if marks := "".join(AROUND.get(kind, "") for kind in written):
            cases = []
            if "unit" in written:  # only a limit may have one
                limit = say.either([say.has(text, sign) for signs in SIGNS.values() for sign in signs])
                apart = say.either([say.has(text, mark) for mark in " /"])
                cases = [(say.every([limit, apart]), say.stripped(text, marks + SPACES + UNIT_LETTERS))]
            text = say.choose(cases, say.stripped(text, marks + SPACES))
        for mark in f"'{SPACES}" if "thousands" in written else "":
            text = replaced(text, mark, "")
        if name in self.layout.thousands_points:
            is_grouped = say.either([say.has(text, ","), say.has_thousands_points(text)])
            text = say.choose([(is_grouped, replaced(text, ".", ""))], text)
        elif "thousands" in written and comma:  # without a decimal comma beside it, a point may be a database's own
            text = say.choose([(say.has(text, ","), replaced(text, ".", ""))], text)
        if comma or "thousands" in written:
            text = replaced(text, ",", "." * comma)
        return replaced(text, "−", "-") if "decoration" in written else text
