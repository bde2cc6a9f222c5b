"""One writer a format. Each takes batches with a code a row: a place in `words`, or one past them for no decision."""

import codecs
import csv
import datetime
import gzip
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from .cells import as_text
from .errors import InputError, quoted
from .parquet_files import ParquetSource
from .source import Batch, Source
from .text_files import Dialect, TextSource

Decided = Iterator[tuple[Batch, np.ndarray]]
SHEET_ROWS = 1_048_576


def write_text(
    file: BinaryIO, source: Source, batches: Decided, heading: str, words: list[str], separator: str, *, packed: bool
) -> None:
    if isinstance(source, TextSource) and source.dialect.separator == separator:
        encoding, texts = source.dialect.encoding, _appended(source, batches, heading, words)
    else:
        encoding, texts = "utf-8", _rewritten(source, batches, heading, words, Dialect(separator=separator))
    try:
        with gzip.GzipFile("", "wb", 3, file, mtime=0) if packed else nullcontext(file) as stream:
            for encoded in codecs.iterencode(texts, encoding):
                stream.write(encoded)
    except UnicodeEncodeError as error:
        letters = quoted(error.object[error.start : error.end])
        raise InputError(
            f"A class has {letters}, which the file's encoding ({encoding}) lacks. Save it as UTF-8."
        ) from error


def _csv(rows: Iterable[Sequence[str]], dialect: Dialect) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=dialect.separator, lineterminator=dialect.newline).writerows(rows)
    return text.getvalue()


def _appended(source: TextSource, batches: Decided, heading: str, words: list[str]) -> Iterator[str]:
    """Each line's own text, quotes and all, with one more cell."""
    dialect, header = source.dialect, source.header
    if header.present:
        yield (
            source.above.rstrip("\r\n")
            + dialect.separator * header.padding
            + dialect.separator
            + heading
            + dialect.newline
        )
    else:
        yield source.above
    endings = [(dialect.separator + _csv([[word]], dialect)).encode() for word in words]
    endings.append(dialect.newline.encode())
    for batch, codes in batches:
        assert batch.original
        rows = zip(batch.original(), map(endings.__getitem__, codes.tolist()), strict=True)
        yield "".join([(row + ending).decode() for row, ending in rows])


def _rewritten(source: Source, batches: Decided, heading: str, words: list[str], dialect: Dialect) -> Iterator[str]:
    yield _csv([[*source.headings, heading]], dialect)
    for batch, codes in batches:
        columns = [as_text(column.combine_chunks()).to_pylist() for column in batch.cells.columns]
        yield _csv(zip(*columns, np.array([*words, ""], object)[codes], strict=True), dialect)


def write_parquet(file: BinaryIO, source: Source, batches: Decided, heading: str, words: list[str]) -> None:
    import pyarrow.parquet

    with ExitStack() as stack:
        writer = None
        for batch, codes in batches:
            cells = batch.cells if isinstance(source, ParquetSource) else batch.cells.rename_columns(source.columns)
            cells = cells.append_column(heading, pa.array([*words, None]).take(codes))
            writer = writer or stack.enter_context(pyarrow.parquet.ParquetWriter(file, cells.schema))
            writer.write_table(cells)


def write_workbook(file: BinaryIO, source: Source, batches: Decided, heading: str, words: list[str]) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("decisions")
    try:
        for row in chain([[*source.headings, heading]], _typed_rows(source, batches, words)):
            sheet.append([_sheet_cell(sheet, value) for value in row])
    finally:
        book.save(file)  # only saving removes openpyxl's own temporary file


def _typed_rows(source: Source, batches: Decided, words: list[str]) -> Iterator[list[Any]]:
    n_rows, decisions = 1, [*words, ""]
    for batch, codes in batches:
        if (n_rows := n_rows + len(codes)) > SHEET_ROWS:
            raise InputError(f"A sheet holds {SHEET_ROWS:,} rows at most. Write the decisions as CSV or Parquet.")
        if batch.original and not isinstance(source, TextSource):
            rows: Iterable[Sequence[Any]] = batch.original()
        else:
            rows = zip(*(_typed(column.combine_chunks(), source) for column in batch.cells.columns), strict=True)
        yield from ([*row, decisions[code]] for row, code in zip(rows, codes.tolist(), strict=True))


def _typed(cells: pa.Array, source: Source) -> list[Any]:
    if pa.types.is_floating(cells.type) or pa.types.is_boolean(cells.type):
        return cells.to_pylist()
    texts = as_text(cells).to_pylist()
    if not isinstance(source, TextSource) and not pa.types.is_integer(cells.type):
        return texts
    # Only text that a number would show again becomes one: 007, 0.10 and long identifiers stay text.
    return [
        float(text) if re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?", text, re.ASCII) else text for text in texts
    ]


def _sheet_cell(sheet: Any, value: Any) -> Any:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell

    if value is None or value == "" or isinstance(value, bool | datetime.date | datetime.time | datetime.timedelta):
        return None if value == "" else value
    is_number = isinstance(value, int | float) and math.isfinite(value)
    # Left to itself, openpyxl rounds floats to 16 digits and takes =1+1 for a formula.
    text = repr(value).removesuffix(".0") if is_number else ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value))
    if len(text) > 32_767:
        raise InputError("A cell is longer than a sheet allows. Write the decisions as CSV or Parquet.")
    cell = Cell(sheet, row=1, column=1, value=text)
    cell.data_type = "n" if is_number else "s"
    return cell
