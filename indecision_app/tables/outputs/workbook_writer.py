"""Rows as a one-sheet .xlsx workbook.

The sheet's XML goes straight into the archive. XlsxWriter and openpyxl round numbers to 16 digits, which changes one
score in four, and are 5 and 14 times slower.
"""

import zipfile
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from .. import limits
from ..errors import InputError
from ..formats.json_files import JsonRows
from ..formats.rows import Batch, Decided, Rows
from ..formats.text_numbers import decimal_marks
from .closing import closed_quietly
from .sheet_cells import (
    NUMBER_FORMATS,
    ColumnWriter,
    Style,
    json_literal_cells,
    text_cell,
    text_writer,
    typed_writer,
    value_cell,
)

SHEET = "decisions"
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
_CELLS_AT_A_TIME = 100_000

_OWN_FORMATS = 164  # lower numbers are Excel's
_FORMATS = [f'<numFmt numFmtId="{_OWN_FORMATS + style}" formatCode="{NUMBER_FORMATS[style]}"/>' for style in Style]
_STYLES = [f'<xf numFmtId="{_OWN_FORMATS + style}" xfId="0" applyNumberFormat="1"/>' for style in Style]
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
        <sheets><sheet name="{{sheet}}" sheetId="1" r:id="rId1"/></sheets></workbook>""",
    "xl/styles.xml": f"""<styleSheet {_MAIN}>
        <numFmts count="{len(_FORMATS)}">{"".join(_FORMATS)}</numFmts>
        <fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
        <fills count="2"><fill><patternFill patternType="none"/></fill>
        <fill><patternFill patternType="gray125"/></fill></fills>
        <borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
        <cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
        <cellXfs count="{1 + len(_STYLES)}"><xf numFmtId="0" xfId="0"/>{"".join(_STYLES)}</cellXfs>
        <cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>""",
}


def write_workbook(
    file: BinaryIO, rows: Rows, batches: Decided, heading: str, words: list[str], sheet: str = SHEET
) -> None:
    held = _within_a_sheet(batches, len(rows.headings) + 1)
    letters = [_letters(place) for place in range(len(rows.headings) + 1)]
    size = f"A1:{letters[-1]}{1 + sum(len(codes) for _, codes in held):d}"
    vast = sum(6 * batch.cells.nbytes + 80 * len(codes) * len(letters) for batch, codes in held) > 2**31
    with closed_quietly(zipfile.ZipFile(_ForwardOnly(file), "w"), file) as archive:
        for name, xml in _PARTS.items():
            archive.writestr(_entry(name), _XML + xml.format(sheet=sheet))
        with closed_quietly(archive.open(_entry("xl/worksheets/sheet1.xml"), "w", force_zip64=vast), file) as part:
            part.write(f'{_XML}<worksheet {_MAIN}><dimension ref="{size}"/><sheetData>'.encode())
            part.write(_rows_xml([[text_cell(text)] for text in (*rows.headings, heading)], letters, 1))
            first = 2
            for columns in _cells(rows, held, words):
                part.write(_rows_xml(columns, letters, first))
                first += len(columns[0])
            part.write(b"</sheetData></worksheet>")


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
        """Do nothing, since whoever opened the file closes it."""


def _entry(name: str) -> zipfile.ZipInfo:
    """Make an archive member that does not say when it was written, so that the same rows give the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED
    entry.compress_level = 2
    return entry


def _within_a_sheet(batches: Decided, n_columns: int) -> list[tuple[Batch, np.ndarray]]:
    """Read all the rows, so that too many are refused before any is written. Reading is quick beside writing."""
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
    """Yield columns of cells, a few thousand rows at a time."""
    writers = _column_writers(rows, pa.concat_tables(batch.cells for batch, _ in held))
    decisions = [*map(text_cell, words), ""]
    step = max(1, _CELLS_AT_A_TIME // len(writers))
    for batch, codes in held:
        for start in range(0, len(codes), step):
            if batch.sheet_values:
                values_by_column = zip(*batch.sheet_values[start : start + step], strict=True)
                columns = [list(map(value_cell, values)) for values in values_by_column]
            else:
                part = batch.cells.slice(start, step).columns
                columns = [write(cells.combine_chunks()) for write, cells in zip(writers, part, strict=True)]
            yield [*columns, [decisions[code] for code in codes[start : start + step].tolist()]]


def _column_writers(rows: Rows, cells: pa.Table) -> list[ColumnWriter]:
    if rows.typed:
        return list(map(typed_writer, cells.columns))
    marks = decimal_marks(rows, cells)
    if isinstance(rows, JsonRows):
        return [json_literal_cells if mark else text_writer(None) for mark in marks]
    return list(map(text_writer, marks))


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
