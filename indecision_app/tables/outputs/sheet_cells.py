"""Values as the cells of an .xlsx sheet. A cell here is its XML after the reference, or "" if it is empty.

A value that a sheet cannot hold as a number or a date is written as text, so that nothing is lost.
"""

import datetime
import math
import re
from collections.abc import Callable
from enum import IntEnum
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
lazy from python_calamine import CellError

from ..errors import InputError
from ..formats.rows import SheetValue
from ..formats.text_numbers import as_plain_numbers
from ..formats.typed_values import TICKS_A_SECOND, as_doubles, cell_texts, float_text, simplified
from ..formats.workbooks import value_text
from ..values.cells import as_text

type ColumnWriter = Callable[[pa.Array], list[str]]


class Style(IntEnum):
    """The workbook's cell styles, numbered by their place among them. Style 0 is for all other cells."""

    DATE = 1
    DATE_TIME = 2
    UTC_DATE_TIME = 3
    TIME = 4
    DURATION = 5


NUMBER_FORMATS = {
    Style.DATE: "yyyy-mm-dd",
    Style.DATE_TIME: "yyyy-mm-dd hh:mm:ss",
    Style.UTC_DATE_TIME: "yyyy-mm-dd hh:mm:ss &quot;UTC&quot;",
    Style.TIME: "h:mm:ss",
    Style.DURATION: "[h]:mm:ss",
}

# A sheet holds a date as a number of days since day zero.
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_DAY = datetime.timedelta(days=1)
_DAYS_TO_1970 = (datetime.datetime(1970, 1, 1) - _DAY_ZERO).days
_FIRST_DAY = 61  # Excel counts 29 February 1900, so it has earlier dates wrong
_LAST_DAY = (datetime.datetime(9999, 12, 31, 23, 59, 59) - _DAY_ZERO) / _DAY
_UTC = ("UTC", "Etc/UTC", "+00:00")

_DIGITS = 15  # how many a sheet keeps
_LONGEST_TEXT = 32_767
_ERRORS = ("#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")  # those that every Excel opens
# XML cannot hold most control characters. A sheet spells them like _x0001_, so text of that form is escaped too.
_NOT_PLAIN = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}


def typed_writer(column: pa.ChunkedArray) -> ColumnWriter:
    """Say how to write any part of a typed column. It is judged as a whole, so that its cells are of one kind."""
    kind = simplified(column.chunk(0).slice(0, 0)).type
    parts = map(simplified, column.chunks)
    if pa.types.is_floating(kind):
        return _float_cells
    if pa.types.is_boolean(kind):
        return _boolean_cells
    if (pa.types.is_integer(kind) or pa.types.is_decimal(kind)) and all(map(_has_few_digits, parts)):
        return _exact_number_cells
    if pa.types.is_temporal(kind) and all(map(_is_sheet_time, parts)):
        return _time_cells
    return _text_cells


def text_writer(decimal_mark: str | None) -> ColumnWriter:
    """Say how to write a column that was read as text. With a decimal mark, its numbers become numbers."""
    return partial(_numeral_cells, mark=decimal_mark) if decimal_mark else _text_cells


def json_literal_cells(text: pa.Array) -> list[str]:
    """Write a column of JSON that holds no strings, so that `true` and `false` are booleans."""
    booleans = {"true": value_cell(True), "false": value_cell(False)}
    cells = zip(text.to_pylist(), _numeral_cells(text, "."), strict=True)
    return [booleans.get(literal, cell) for literal, cell in cells]


def value_cell(value: SheetValue | None) -> str:
    """Write a Python value, such as one from another sheet, as a cell."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float) and math.isfinite(value):
        return _number_cell(float_text(value))
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        days, style = _days_and_style(value)
        return _time_cell(days, style, value_text(value))
    if isinstance(value, CellError) and value.value in _ERRORS:
        return f' t="e"><v>{value.value}</v></c>'
    return text_cell(value_text(value))


def text_cell(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        raise InputError(
            f"A sheet holds {_LONGEST_TEXT:,} characters in a cell at most. Write the decisions as CSV or Parquet."
        )
    return text and f' t="inlineStr"><is><t xml:space="preserve">{_NOT_PLAIN.sub(_escaped, text)}</t></is></c>'


def _escaped(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"


def _number_cell(numeral: str) -> str:
    return numeral and f"><v>{numeral}</v></c>"


def _text_cells(cells: pa.Array) -> list[str]:
    return list(map(text_cell, cell_texts(cells)))


def _numeral_cells(text: pa.Array, mark: str) -> list[str]:
    numbers = zip(as_plain_numbers(text, mark), text.to_pylist(), strict=True)
    return [_number_cell(number) if number else text_cell(own) for number, own in numbers]


def _float_cells(cells: pa.Array) -> list[str]:
    return list(map(value_cell, as_doubles(simplified(cells)).to_pylist()))


def _boolean_cells(cells: pa.Array) -> list[str]:
    return list(map(value_cell, simplified(cells).to_pylist()))


def _exact_number_cells(cells: pa.Array) -> list[str]:
    return list(map(_number_cell, cell_texts(cells)))


def _has_few_digits(numbers: pa.Array) -> bool:
    """Tell whether a sheet keeps every digit of these integers or decimals."""
    exponent_or_last_zeros = r"E.*|(\.\d*?)0+$"
    significant = pc.replace_substring_regex(as_text(numbers), exponent_or_last_zeros, r"\1")
    digits = pc.ascii_ltrim(pc.replace_substring(significant, ".", ""), "-0")
    return not pc.any(pc.greater(pc.binary_length(digits), _DIGITS)).as_py()


def _is_sheet_time(times: pa.Array) -> bool:
    """Tell whether a sheet can hold these times.

    A sheet has no time zones, and its times are too coarse for nanoseconds. UTC can be shown as a label.
    """
    if pa.types.is_timestamp(times.type) and times.type.tz not in (None, *_UTC):
        return False
    if getattr(times.type, "unit", None) == "ns":
        return all(tick % 1000 == 0 for tick in times.drop_null().cast(pa.int64()).to_pylist())
    return True


def _time_cells(cells: pa.Array) -> list[str]:
    times = simplified(cells)
    if pa.types.is_date(times.type):
        times, style = times.cast(pa.timestamp("s")), Style.DATE
    elif pa.types.is_timestamp(times.type):
        style = Style.UTC_DATE_TIME if times.type.tz else Style.DATE_TIME
    else:
        style = Style.TIME if pa.types.is_time(times.type) else Style.DURATION
    # Whole numbers of ticks are exact, and reach years that Python's dates do not.
    ticks_a_day = 86_400 * TICKS_A_SECOND[times.type.unit]
    start = _DAYS_TO_1970 * ticks_a_day if pa.types.is_timestamp(times.type) else 0
    ticks = times.view(pa.int32() if pa.types.is_time32(times.type) else pa.int64()).to_pylist()
    return [
        "" if tick is None else _time_cell((start + tick) / ticks_a_day, style, text)
        for tick, text in zip(ticks, cell_texts(cells), strict=True)
    ]


def _days_and_style(value: datetime.date | datetime.time | datetime.timedelta) -> tuple[float, Style]:
    if isinstance(value, datetime.datetime):
        return (value - _DAY_ZERO) / _DAY, Style.DATE_TIME
    if isinstance(value, datetime.date):
        return (value - _DAY_ZERO.date()) / _DAY, Style.DATE
    if isinstance(value, datetime.time):
        return (datetime.datetime.combine(_DAY_ZERO, value) - _DAY_ZERO) / _DAY, Style.TIME
    return value / _DAY, Style.DURATION


def _time_cell(days: float, style: Style, text: str) -> str:
    """Write a date or a duration, or else `text` if it is outside a sheet's range."""
    first_day = 0 if style in (Style.TIME, Style.DURATION) else _FIRST_DAY
    if first_day <= days <= _LAST_DAY:
        return f' s="{style:d}"><v>{days!r}</v></c>'
    return text_cell(text)
