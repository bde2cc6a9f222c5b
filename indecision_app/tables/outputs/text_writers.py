"""Rows and their decisions as separated text or JSON Lines."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from ..errors import InputError, quoted
from ..formats.dialect import Dialect
from ..formats.json_files import JsonRows
from ..formats.packing import packed
from ..formats.rows import Batch, Decided, Rows, SheetValue
from ..formats.text_files import TextRows
from ..formats.text_numbers import as_plain_numbers, decimal_marks
from ..formats.typed_values import cell_texts, json_text, json_texts
from ..formats.workbooks import value_text


def write_text(
    file: BinaryIO, rows: Rows, batches: Decided, heading: str, words: list[str], separator: str, *, suffix: str
) -> None:
    if isinstance(rows, TextRows) and rows.separator == separator:
        _write(file, _appended(rows, batches, heading, words), rows.dialect.encoding, suffix)
    else:
        _write(file, _rewritten(rows, batches, heading, words, Dialect(separator=separator)), "utf-8", suffix)


def _write(file: BinaryIO, texts: Iterator[str], encoding: str, suffix: str) -> None:
    try:
        file.writelines(packed(codecs.iterencode(texts, encoding), suffix))
    except UnicodeEncodeError as error:
        letters = quoted(error.object[error.start : error.end])
        raise InputError(
            f"A class has {letters}, which the file's encoding ({encoding}) lacks. Save it as UTF-8."
        ) from error


def _appended(rows: TextRows, batches: Decided, heading: str, words: list[str]) -> Iterator[str]:
    """Keep each line's own text, quotes and all, and add one cell to it."""
    dialect, header = rows.dialect, rows.header
    if header.present:
        yield rows.above.rstrip("\r\n") + dialect.separator * (header.padding + 1) + heading + dialect.newline
    else:
        yield rows.above
    cells = [*(dialect.written([[word]]) for word in words), dialect.newline]
    endings = np.array([(dialect.separator + cell).encode() for cell in cells], object)
    for batch, codes in batches:
        assert batch.raw_lines
        ends = endings[codes]
        ends[batch.blank] = dialect.newline.encode()
        pieces = [b""] * (2 * len(codes))
        pieces[::2], pieces[1::2] = batch.raw_lines(), ends.tolist()
        yield b"".join(pieces).decode()


def _rewritten(rows: Rows, batches: Decided, heading: str, words: list[str], dialect: Dialect) -> Iterator[str]:
    yield dialect.written([[*rows.headings, heading]])
    for batch, codes in batches:
        yield dialect.written(zip(*text_columns(batch), np.array([*words, ""], object)[codes], strict=True))


def text_columns(batch: Batch) -> list[list[str]]:
    """Give each column's cells as a CSV file would hold them."""
    if batch.sheet_values:
        return [list(map(value_text, values)) for values in zip(*batch.sheet_values, strict=True)]
    return [cell_texts(column.combine_chunks()) for column in batch.cells.columns]


def write_json_lines(
    file: BinaryIO, rows: Rows, batches: Decided, heading: str, words: list[str], *, suffix: str
) -> None:
    endings = [f"{json_text(heading)}:{json_text(word)}}}\n" for word in (*words, None)]
    _write(file, _json_lines(rows, batches, endings), "utf-8", suffix)


def _json_lines(rows: Rows, batches: Decided, endings: list[str]) -> Iterator[str]:
    keys = [f"{json_text(name)}:" for name in rows.columns]
    marks = None
    for batch, codes in batches:
        if isinstance(rows, JsonRows):
            starts = _reopened_records(batch)
        else:
            marks = marks or decimal_marks(rows, batch.cells)
            cells_by_row = zip(*_json_columns(rows, batch, marks), strict=True)
            starts = [
                "{" + "".join([f"{key}{cell}," for key, cell in zip(keys, row, strict=True)]) for row in cells_by_row
            ]
        lines = [start + endings[code] for start, code in zip(starts, codes.tolist(), strict=True)]
        yield "".join(np.delete(np.array(lines, object), _empty_rows(batch)))


def _reopened_records(batch: Batch) -> list[str]:
    """Return each record's own text without its closing brace, ready for one more key."""
    assert batch.json_records is not None
    records = list(batch.json_records)
    for row in batch.unreadable:
        records[row] = json_text({"unreadable": records[row]})
    return [f"{record[:-1]}," if record[1:-1].strip() else record[:-1] for record in records]


def _empty_rows(batch: Batch) -> list[int]:
    blank = batch.blank.tolist()
    if values := batch.sheet_values:  # a row of errors is read as blank, but has values to keep
        return [row for row in blank if not any(map(value_text, values[row]))]
    return blank


def _json_columns(rows: Rows, batch: Batch, marks: list[str | None]) -> Iterator[list[str]]:
    if batch.sheet_values:
        for values in zip(*batch.sheet_values, strict=True):
            yield list(map(_sheet_json, values))
        return
    for column, mark in zip(batch.cells.columns, marks, strict=True):
        cells = column.combine_chunks()
        if rows.typed:
            yield json_texts(cells)
        else:
            numbers = as_plain_numbers(cells, mark) if mark else [None] * len(cells)
            yield [number or json_text(own or None) for number, own in zip(numbers, cells.to_pylist(), strict=True)]


def _sheet_json(value: SheetValue) -> str:
    if isinstance(value, bool | int | float):
        return json_text(value).removesuffix(".0")
    return json_text(value_text(value) or None)
