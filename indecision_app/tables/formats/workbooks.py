"""Excel workbooks: each sheet's cells are read as text."""

import datetime
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

lazy from python_calamine import CalamineWorkbook, CellError

from .. import limits
from ..errors import InputError
from .header import HEAD_ROWS, find_header
from .inputs import open_bytes
from .non_cases import mark_non_cases
from .rows import Batch, Rows, SheetValue, text_cells
from .typed_values import float_text, timedelta_text


class Workbook:
    def __init__(self, file: Path | bytes) -> None:
        with _damage_reported(), open_bytes(file) as raw:
            if raw.read(2) == b"PK":
                _check_size(zipfile.ZipFile(raw))
            raw.seek(0)
            self._book = CalamineWorkbook.from_filelike(raw)
        self.sheets = tuple(self._book.sheet_names)

    def rows(self, sheet: str) -> Rows:
        with _damage_reported():
            found = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            top = found.start[0] if found.start else 0
            rows: list[Sequence[SheetValue]] = [[]] * top
            rows += found.to_python(preserve_errors=True)
        header = find_header([list(map(_text, row)) for row in rows[: top + HEAD_ROWS]])
        rows = rows[header.start :]
        cells = text_cells([list(map(_text, row)) for row in rows], len(header.headings))
        batch = Batch(cells, range(header.start + 1, header.start + 1 + len(rows)), sheet_values=rows)
        return Rows(header.headings, lambda: mark_non_cases(iter([batch] if rows else []), header), header.notices)


def value_text(value: SheetValue) -> str:
    """Return a value as a cell of a CSV file."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return float_text(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.timedelta):
        return timedelta_text(value)
    return value.value if isinstance(value, CellError) else str(value)


def _text(value: SheetValue) -> str:
    """Give the text that a value is read as.

    An error such as #N/A is no score and no class, so it is read as an empty cell. It is written back as it was.
    """
    return "" if isinstance(value, CellError) else value_text(value)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # A panic in the Rust reader is not an Exception, but neither is a request to stop.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError("The file is damaged, protected by a password, or not an Excel workbook.") from error


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that is too large to open.

    The reader allocates a sheet's whole rectangle, so two far-apart cells could exhaust memory.
    """
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError("The file is a zip archive but not an .xlsx workbook. Unpack it, or save it as .xlsx or CSV.")
    limits.check(sum(member.file_size for member in archive.infolist()), limits.MAX_BYTES, "bytes once unpacked")
    for member in archive.infolist():
        height = width = 0
        with archive.open(member) as xml:
            for chunk in iter(partial(xml.read, 1 << 24), b""):
                filled = re.findall(rb' r="([A-Z]{1,7})(\d{1,10})"[^>/]*>', chunk)
                height = max([height, *(int(row) for _, row in filled)])
                width = max([width, *map(_column_number, {letters for letters, _ in filled})])
                limits.check(height * width, limits.MAX_SHEET_CELLS, "cells in a sheet")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
