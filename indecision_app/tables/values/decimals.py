"""Whether 1,234 and 1.234 are one and a bit or over a thousand. Only measurements, amounts and counts can be either."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..choices import DECIMALS
from ..errors import Ambiguous, Answers, quoted
from .cells import as_text, holds
from .numerals import TWO_WAY, as_numbers, is_typed

ENOUGH_CELLS = 20
_MARK = {"point": ".", "comma": ","}
_OTHER = {".": ",", ",": "."}
_CELL = "^[-+−<>=≤≥*$€£ ]*({})[ \u00a0\u202f%€]*$"
_CLEAR = (
    r"(0?|\d{4,})D\d+|\d+D(\d\d?|\d{4,})|\d*D\d+[eE][-+]?\d+|[1-9]\d{0,2}(([T' ]\d{3})+D\d+|(T\d{3}){2,})"  # not dates
)
_SHOWS = {
    mark: _CELL.format(_CLEAR.replace("D", re.escape(mark)).replace("T", re.escape(other)))
    for mark, other in _OTHER.items()
}
_FIRST_RELEASE = r"[-+−]?(0{0}\d+|\d{{4,}}{0}\d+|[\d.,' ]*\d{0}(\d\d?|\d{{4,}}))([eE][-+]?\d+)?\s*[%€]?"


@dataclass(frozen=True)
class Convention:
    """What a file's first rows and its separator say about its decimal mark."""

    heads: dict[str, list[str]]
    separator: str | None  # None for a file that is not text

    def thousands(
        self,
        name: str,
        parts: Iterable[pa.Array],
        told: str | None = None,
        *,
        usual: str | None = None,
        expected: tuple[float, ...] = (),
    ) -> str:
        """Return the mark that groups thousands in a column, or "".

        In order: the column's own cells; what the user `told` of this file; the reading nearer to the `expected`
        quantiles; the `usual` mark of the rule's own file; the rest of this file. Failing these, a question.
        """
        own, doubtful = _evidence(parts)
        if own or not doubtful:
            return _OTHER.get(own, "")
        mark = "," if 2 * sum("," in cell for cell in doubtful) > len(doubtful) else "."
        decimal = _MARK.get(told or "") or _nearer(doubtful, mark, expected) or _MARK.get(usual or "")
        decimal = decimal or self._suggested(name, mark)
        if not decimal:
            raise _question(name, next(cell for cell in doubtful if mark in cell), mark)
        return _OTHER[decimal]

    def _suggested(self, name: str, mark: str) -> str | None:
        """Infer the decimal mark of a column whose doubtful cells hold `mark` from the rest of the file."""
        if mark == "." and self.separator is None:
            return mark  # as a sheet's own numbers are read
        head = self.heads.get(name, [])
        if any(re.match("-?[$£]", cell) for cell in head):
            return "."
        shown = self._shown_by_other_columns(name)
        customary = {";": ",", ",": "."}.get(self.separator or "")
        if shown == mark:
            return mark
        if any(re.fullmatch(r"-?[1-9]\d\d", cell) for cell in head) and customary != mark:
            return _OTHER[mark]  # beside 950, the cell 1,013 is over a thousand
        if shown:
            return None if customary == mark else shown
        # With nothing against it, a point is decimal as programs write it, and a comma is between semicolons.
        return mark if mark == (customary or ".") else None

    def _shown_by_other_columns(self, name: str) -> str | None:
        votes = self._votes(_SHOWS[","], _SHOWS["."], [other for other in self.heads if other != name])
        if votes == 0:
            return None
        return "," if votes > 0 else "."

    def first_release_thousands(self, name: str) -> str:
        """Find the thousands mark as the first release did. The thresholds of its rules are in those units."""
        comma, point = _FIRST_RELEASE.format(","), _FIRST_RELEASE.format(r"\.")
        votes = self._votes(comma, point, [name]) or self._votes(comma, point, self.heads)
        return "." if votes > 0 or (not votes and self.separator == ";") else ","

    def _votes(self, comma: str, point: str, columns: Iterable[str]) -> int:
        """Count how many more cells match the pattern for a decimal comma than the one for a point."""
        cells = (cell for name in columns for cell in self.heads.get(name, []))
        return sum(bool(re.fullmatch(comma, cell)) - bool(re.fullmatch(point, cell)) for cell in cells)


def shows_point(text: pa.Array) -> bool:
    """Tell whether a column's first cells settle that its decimal mark is a point, whatever follows."""
    return not holds(text, ",") and len(_first(text, _SHOWS["."], ENOUGH_CELLS)) == ENOUGH_CELLS


def _evidence(parts: Iterable[pa.Array]) -> tuple[str, list[str]]:
    """Return the decimal mark that a column's first clear cells agree on (or ""), and its first cells that read two
    ways.
    """
    clear: list[str] = []
    doubtful: list[str] = []
    for cells in parts:
        if is_typed(cells):
            break
        text = as_text(cells)
        if holds(text, ".") or holds(text, ","):
            clear += _first(text, "|".join(_SHOWS.values()), ENOUGH_CELLS - len(clear))
            if len(clear) == ENOUGH_CELLS and _agreed(clear):
                return _agreed(clear), []
            doubtful += _first(text, _CELL.format(TWO_WAY), 50 * ENOUGH_CELLS - len(doubtful))
    own = _agreed(clear)
    # One mistyped 0,5 must not turn every 6.895 into thousands.
    outvoted = own and sum(own not in cell for cell in doubtful) > len(clear)
    return "" if outvoted else own, doubtful


def _first(text: pa.Array, pattern: str, most: int) -> list[str]:
    return text.filter(pc.match_substring_regex(text, pattern))[:most].to_pylist() if most else []


def _agreed(clear: list[str]) -> str:
    if not clear:
        return ""
    share_of_commas = sum(1 for cell in clear if re.match(_SHOWS[","], cell)) / len(clear)
    if share_of_commas >= 0.75:
        return ","
    return "." if share_of_commas <= 0.25 else ""


def _nearer(doubtful: list[str], mark: str, expected: tuple[float, ...]) -> str | None:
    """Return the decimal mark that puts the cells nearer to the expected range, if one does."""
    if not expected:
        return None
    size = float(np.median(np.abs(as_numbers(pa.array(doubtful)).values)))
    least, most = max(expected[0], -expected[-1], 0), max(-expected[0], expected[-1], 1e-9)
    small, large = (max(least / x, x / most, 1.01) for x in (size, 1000 * size))
    if small < large:
        return mark
    return _OTHER[mark] if large < small else None


def _question(name: str, cell: str, mark: str) -> Ambiguous:
    small, large = cell.strip().replace(",", "."), cell.strip().replace(mark, "")
    answers: Answers = {
        f"{small if _MARK[word] == mark else large}: the decimal mark is a {word}": {"decimal": word}
        for word in DECIMALS
    }
    return Ambiguous(f"{quoted(name)} has {quoted(cell)}. Is that {small} or {large}?", "decimal", DECIMALS, answers)
