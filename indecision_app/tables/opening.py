"""Opening a file by what it holds, whatever its name says."""

from collections.abc import Callable
from enum import IntEnum, auto
from pathlib import Path

import pyarrow as pa

from . import limits
from .choices import Choices
from .errors import Ambiguous, InputError, TooLarge, listed, quoted
from .formats.decoding import check_unpacked_size, guess_encoding, next_lines, open_text
from .formats.frames import frame_rows
from .formats.inputs import Input, file_or_bytes, open_bytes, size_of
from .formats.json_files import is_json, json_rows
from .formats.packing import is_packed
from .formats.parquet_files import parquet_rows
from .formats.rows import Rows
from .formats.text_files import text_rows
from .formats.workbooks import Workbook
from .guessing.guess import guess_layout
from .layout import Layout
from .table import Table
from .values import hints, names
from .values.names import match_names

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1"
_HEAD_SIZE = 512 * 1024


def open_table(
    source: Input,
    name: str,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    progress: Callable[[int, float | None], object] | None = None,
) -> Table:
    """Read a file into memory, judging its format by what it holds.

    Parameters
    ----------
    source : Path, bytes or pyarrow.Table
        CSV, TSV or JSON records (compressed or not), Excel, or Parquet (a file or a folder). `-` is standard input.
    name : str
        What messages call the file.
    sheet : str, optional
        The workbook's sheet. By default, the one with scores.
    encoding : str, optional
        Needed for text that is not UTF-8, UTF-16 or Windows-1252.
    progress : callable, optional
        Told now and then how many rows have been read, and what share of the file that is, where it can be known.

    Returns
    -------
    Table

    Examples
    --------
    >>> open_table(b"y;p\\n0;0,1\\n1;0,9", "scores.csv").columns
    ('y', 'p')
    """
    if isinstance(source, pa.Table):
        return Table(frame_rows(source), source, name)
    source = source if isinstance(source, bytes) else file_or_bytes(source)
    magic = _magic(source, name)
    if magic in _WORKBOOK:
        book = Workbook(source)
        sheet, found = _pick_sheet(book, sheet, lambda sheet: _sheet_content(Table(sheet, b"", name)))
        return Table(found, source, name, sheet, book.sheets)
    if sheet is not None:
        raise InputError(f"{quoted(name)} is not a workbook, so it has no sheet {quoted(sheet)}.")
    if magic == _PARQUET:
        parquet = parquet_rows(source, whole=True)
        return Table(
            parquet, source, name, progress=progress and (lambda rows, _: progress(rows, rows / max(parquet.n_rows, 1)))
        )
    if is_packed(magic):
        check_unpacked_size(source)
    limits.check_table(0, 0, size_of(source))
    text, size = _text(source, encoding), size_of(source)

    def told(rows: int, read: int) -> None:
        if progress:
            progress(rows, min(read / size, 1) if text.separator and not is_packed(magic) else None)

    return Table(text, source, name, progress=told)


def open_every_sheet(source: Input, name: str) -> list[Table]:
    """Read each sheet of a workbook that has a table in it, or the one table of any other file."""
    if isinstance(source, pa.Table) or _magic(source, name) not in _WORKBOOK:
        return [open_table(source, name)]
    book = Workbook(source)
    tables = _read_each(book, lambda sheet, rows: Table(rows, source, name, sheet, book.sheets))
    return list(tables.values()) or [open_table(source, name)]


def _read_each[T](book: Workbook, read: Callable[[str, Rows], T]) -> dict[str, T]:
    """Read the sheets that have a table in them. One that is past a limit is refused, and not passed over."""
    found = {}
    for sheet in book.sheets:
        try:
            found[sheet] = read(sheet, book.rows(sheet))
        except TooLarge:
            raise
        except InputError:
            continue  # notes, a chart or an empty sheet
    return found


def open_rows(source: Input, name: str, layout: Layout, sheet: str | None, encoding: str | None) -> Rows:
    """Open a file without reading its rows yet. Of a workbook's sheets, take the one with the layout's scores."""
    if isinstance(source, pa.Table):
        return frame_rows(source)
    source = source if isinstance(source, bytes) else file_or_bytes(source)
    magic = _magic(source, name)
    if magic in _WORKBOOK:
        wanted = names.key(layout.score[0])
        return _pick_sheet(Workbook(source), sheet, lambda sheet: wanted in map(names.key, sheet.columns))[1]
    return parquet_rows(source, whole=False) if magic == _PARQUET else _text(source, encoding)


def _text(source: Path | bytes, encoding: str | None) -> Rows:
    encoding = encoding or guess_encoding(source)
    with open_text(source, encoding) as text:
        if is_json(text.read(4096)):
            return json_rows(source, encoding)
    with open_text(source, encoding) as text:
        head = next_lines(text, _HEAD_SIZE)
    return text_rows(source, encoding, head)


def _magic(source: Path | bytes, name: str) -> bytes:
    if isinstance(source, Path) and source.is_dir():
        return _PARQUET
    try:
        with open_bytes(source) as raw:
            return raw.read(4)
    except OSError as error:
        raise InputError(f"Cannot open {quoted(name)}: {error.strerror}.") from error


def _pick_sheet(book: Workbook, sheet: str | None, rank_of: Callable[[Rows], int]) -> tuple[str, Rows]:
    if sheet is not None or len(book.sheets) == 1:
        (sheet,) = book.sheets if sheet is None else match_names([sheet], book.sheets, "sheet")
        return sheet, book.rows(sheet)
    found = _read_each(book, lambda _, rows: (rows, rank_of(rows)))
    ranks = {sheet: rank for sheet, (_, rank) in found.items()}
    best = [sheet for sheet, rank in ranks.items() if rank == max(ranks.values())]
    if not best:
        raise InputError(f"No sheet has a table in it. The file has {listed(book.sheets)}.")
    if len(best) > 1:
        raise Ambiguous("Which sheet has the scores?", "sheet", best)
    return best[0], found[best[0]][0]


class _SheetContent(IntEnum):
    """What a sheet seems to hold, from the least promising to the most."""

    NO_SCORES = auto()
    NUMBERS = auto()
    SCORES = auto()  # beside a truth, or under the name of a score


def _sheet_content(table: Table) -> _SheetContent:
    try:
        layout, _ = guess_layout(table, Choices())
    except Ambiguous:
        return _SheetContent.SCORES if table.n_rows > 3 else _SheetContent.NO_SCORES
    except InputError:
        return _SheetContent.NO_SCORES
    return _SheetContent.SCORES if layout.label or hints.says(layout.score[0], hints.SCORE) else _SheetContent.NUMBERS
