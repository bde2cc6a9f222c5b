"""Rows as a one-sheet .xlsx workbook.

The sheet's XML goes straight into the archive. XlsxWriter and openpyxl round numbers to 16 digits, which changes one
score in four, and are 5 and 14 times slower.
"""

import datetime
import math
import re
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from .. import limits
from ..cells import as_text
from ..errors import InputError
from .closing import closed_quietly
from .rows import Batch, Decided, Rows
from .typed_cells import as_plain_numbers, decimal_marks
from .workbooks import SheetRows

SHEET = "decisions"
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_FIRST_DAY = 61  # Excel counts 29 February 1900, so it has earlier dates wrong
_DATE, _DATE_TIME, _TIME, _DURATION = 1, 2, 3, 4  # places among the styles below
_NOT_PLAIN = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;", "_": "_x005F_"}

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_PARTS = {
    "[Content_Types].xml": f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
        <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
        <Default Extension="xml" ContentType="application/xml"/>
        <Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>
        <Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>
        <Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
        <Relationship Id="rId1" Type="{_RELATION}/officeDocument" Target="xl/workbook.xml"/></Relationships>""",
    "xl/_rels/workbook.xml.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
        <Relationship Id="rId1" Type="{_RELATION}/worksheet" Target="worksheets/sheet1.xml"/>
        <Relationship Id="rId2" Type="{_RELATION}/styles" Target="styles.xml"/></Relationships>""",
    "xl/workbook.xml": f"""<workbook {_MAIN} xmlns:r="{_RELATION}">
        <sheets><sheet name="{SHEET}" sheetId="1" r:id="rId1"/></sheets></workbook>""",
    "xl/styles.xml": f"""<styleSheet {_MAIN}>
        <numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/>
        <numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
        <fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
        <fills count="2"><fill><patternFill patternType="none"/></fill>
        <fill><patternFill patternType="gray125"/></fill></fills>
        <borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
        <cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
        <cellXfs count="5"><xf numFmtId="0" xfId="0"/>
        <xf numFmtId="164" xfId="0" applyNumberFormat="1"/><xf numFmtId="165" xfId="0" applyNumberFormat="1"/>
        <xf numFmtId="21" xfId="0" applyNumberFormat="1"/><xf numFmtId="46" xfId="0" applyNumberFormat="1"/></cellXfs>
        <cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>""",
}


def write_workbook(file: BinaryIO, rows: Rows, batches: Decided, heading: str, words: list[str]) -> None:
    held = _within_a_sheet(batches, len(rows.headings) + 1)
    letters = [_letters(place) for place in range(len(rows.headings) + 1)]
    size = f"A1:{letters[-1]}{1 + sum(len(codes) for _, codes in held):d}"
    vast = sum(6 * batch.cells.nbytes + 80 * len(codes) * len(letters) for batch, codes in held) > 2**31
    with closed_quietly(zipfile.ZipFile(_ForwardOnly(file), "w"), file) as archive:
        for name, xml in _PARTS.items():
            archive.writestr(_entry(name), _XML + xml)
        with closed_quietly(archive.open(_entry("xl/worksheets/sheet1.xml"), "w", force_zip64=vast), file) as sheet:
            sheet.write(f'{_XML}<worksheet {_MAIN}><dimension ref="{size}"/><sheetData>'.encode())
            sheet.write(_rows_xml([[_text_cell(text)] for text in (*rows.headings, heading)], letters, 1))
            first = 2
            for columns in _cells(rows, held, words):
                sheet.write(_rows_xml(columns, letters, first))
                first += len(columns[0])
            sheet.write(b"</sheetData></worksheet>")


class _ForwardOnly:
    """A file that cannot seek. `zipfile` then never goes back to amend what it wrote, so a file gets the same bytes
    as a pipe, and they can be compared with an existing file's as they come.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, data: bytes, /) -> int:
        return self._file.write(data)

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        """The file is its opener's to close."""


def _entry(name: str) -> zipfile.ZipInfo:
    """A member of the archive that does not say when it was written, so that the same rows give the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED
    entry.compress_level = 2
    return entry


def _within_a_sheet(batches: Decided, n_columns: int) -> list[tuple[Batch, np.ndarray]]:
    """All the rows. Reading is quick beside writing, so too many are refused before any is written."""
    _check_fits(n_columns, SHEET_COLUMNS, "columns")
    held, n_rows = [], 1
    for batch, codes in batches:
        held.append((batch, codes))
        n_rows += len(codes)
        _check_fits(n_rows, SHEET_ROWS, "rows")
        _check_fits(n_rows * n_columns, limits.MAX_CELLS, "cells")
    return held


def _check_fits(size: int, most: int, what: str) -> None:
    if size > most:
        raise InputError(f"A sheet holds {most:,} {what} at most. Write the decisions as CSV or Parquet.")


def _cells(rows: Rows, held: list[tuple[Batch, np.ndarray]], words: list[str]) -> Iterator[list[list[str]]]:
    """Columns of cells, a few thousand rows at a time. A cell is its XML after the reference, or "" if empty."""
    marks = decimal_marks(rows, pa.concat_tables(batch.cells for batch, _ in held))
    decisions, step = [*map(_text_cell, words), ""], max(1, 100_000 // len(marks))
    for batch, codes in held:
        for start in range(0, len(codes), step):
            if isinstance(rows, SheetRows) and batch.original:
                columns = [list(map(_cell, c)) for c in zip(*batch.original()[start : start + step], strict=True)]
            else:
                part = batch.cells.slice(start, step).columns
                columns = [_column(cells.combine_chunks(), mark) for cells, mark in zip(part, marks, strict=True)]
            yield [*columns, [decisions[code] for code in codes[start : start + step].tolist()]]


def _column(cells: pa.Array, mark: str | None) -> list[str]:
    if pa.types.is_floating(cells.type) or pa.types.is_boolean(cells.type):
        return list(map(_cell, cells.to_pylist()))
    text = as_text(cells)
    if mark is None:
        return list(map(_text_cell, text.to_pylist()))
    numbers = zip(as_plain_numbers(text, mark), text.to_pylist(), strict=True)
    return [f"><v>{number}</v></c>" if number else _text_cell(own) for number, own in numbers]


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float) and math.isfinite(value):
        return f"><v>{repr(value).removesuffix('.0')}</v></c>"
    if isinstance(value, datetime.date):
        timed = isinstance(value, datetime.datetime)
        moment = value if isinstance(value, datetime.datetime) else datetime.datetime.combine(value, datetime.time())
        if (moment - _DAY_ZERO).days >= _FIRST_DAY:
            return _time_cell(moment - _DAY_ZERO, _DATE_TIME if timed else _DATE)
    if isinstance(value, datetime.time):
        return _time_cell(datetime.datetime.combine(_DAY_ZERO, value) - _DAY_ZERO, _TIME)
    if isinstance(value, datetime.timedelta):
        return _time_cell(value, _DURATION)
    return "" if value is None else _text_cell(str(value))


def _time_cell(span: datetime.timedelta, style: int) -> str:
    return f' s="{style}"><v>{span / datetime.timedelta(days=1)!r}</v></c>'


def _text_cell(text: str) -> str:
    _check_fits(len(text), _LONGEST_TEXT, "characters in a cell")
    escaped = _NOT_PLAIN.sub(lambda found: _ESCAPES.get(found[0], "\ufffd"), text)
    return text and f' t="inlineStr"><is><t xml:space="preserve">{escaped}</t></is></c>'


def _rows_xml(columns: list[list[str]], letters: list[str], first: int) -> bytes:
    rows = [str(row) for row in range(first, first + len(columns[0]))]
    placed = [
        [cell and f'<c r="{letter}{row}"{cell}' for row, cell in zip(rows, cells, strict=True)]
        for letter, cells in zip(letters, columns, strict=True)
    ]
    starts, ends = [f'<row r="{row}">' for row in rows], ["</row>"] * len(rows)
    return "".join(map("".join, zip(starts, *placed, ends, strict=True))).encode()


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)
