"""Which text cells are numbers, for the formats that tell the two apart. A column is judged as a whole."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ..values import names
from .json_files import JsonRows
from .rows import Rows
from .text_files import TextRows

_IDENTIFIER = r"^(-?0\d+|\+\d{6,}|-?\d{16,}([.,]\d*)?)$"  # a sheet keeps 15 digits, and no leading zero
_EXPONENT = r"([eE][-+]?0?[012]?\d?\d)?"


def _number_pattern(decimal: str) -> str:
    # Without decimals, 192.168.100.200 and 555 123 456 are no amounts.
    thousands, whole = (".", r"(\.\d{3}){1,2}") if decimal == "," else (",", r"(,\d{3}){1,4}")
    grouped = rf"[1-9]\d{{0,2}}(([{thousands} \xa0]\d{{3}}){{1,4}}[{decimal}]\d+|{whole}|[ \xa0]\d{{3}})"
    return rf"^[-+]?(((0|[1-9]\d*)([{decimal}]\d+)?|[{decimal}]\d+){_EXPONENT}|{grouped})$"


def decimal_marks(rows: Rows, cells: pa.Table) -> list[str | None]:
    """Find the decimal mark of each column's numbers, or None for a column that is to stay text."""
    if isinstance(rows, TextRows):
        texts = [pc.utf8_trim_whitespace(column) for column in cells.columns]
        fits = [{mark: _count(text, _number_pattern(mark)) for mark in ".,"} for text in texts]
        settled = {max(fit, key=fit.__getitem__) for fit in fits if fit["."] != fit[","]}
        return [_mark(text, fit, settled, rows.separator) for text, fit in zip(texts, fits, strict=True)]
    if isinstance(rows, JsonRows):
        return [
            None if heading in rows.quoted_columns or _count(column, _IDENTIFIER) else "."
            for heading, column in zip(rows.headings, cells.columns, strict=True)
        ]
    return [None] * cells.num_columns  # the other formats say themselves what is a number


def as_plain_numbers(text: pa.Array, mark: str) -> list[str | None]:
    """Return each cell as a program would write its number, digit for digit; None where it holds none."""
    text = pc.utf8_trim_whitespace(text)
    plain = pc.replace_substring_regex(text, r"^\+|[. \xa0]" if mark == "," else r"^\+|[, \xa0]", "")
    plain = pc.replace_substring_regex(pc.replace_substring(plain, ",", "."), r"^(-?)\.", r"\10.")
    fits = pc.match_substring_regex(text, _number_pattern(mark))
    fits = pc.and_not(fits, pc.match_substring_regex(text, _IDENTIFIER))
    return pc.if_else(fits, plain, None).to_pylist()


def _mark(text: pa.ChunkedArray, fit: dict[str, int], settled: set[str], separator: str) -> str | None:
    n_missing = _count(text, f"(?i)^({'|'.join(map(re.escape, names.MISSING))})$")
    if 2 * max(fit.values()) < len(text) - n_missing or _count(text, _IDENTIFIER):
        return None
    if fit[","] > fit["."] and "." in settled and separator != ";":
        return None  # beside decimal points, 1,2 is a list
    if fit["."] != fit[","]:
        return max(fit, key=fit.__getitem__)
    if len(settled) == 1:
        return min(settled)
    # Nothing says whether 1,234 is a thousand, so it stays as written. Among commas or tabs, 1.234 is not.
    return None if _count(text, r"\d[.,]\d" if separator == ";" else r"\d,\d") else "."


def _count(text: pa.Array | pa.ChunkedArray, pattern: str) -> int:
    return pc.sum(pc.match_substring_regex(text, pattern)).as_py() or 0
