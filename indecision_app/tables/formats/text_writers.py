"""Rows and their decisions as separated text or JSON Lines."""

import codecs
import json
import math
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from ..cells import as_text
from ..errors import InputError, quoted
from .dialect import Dialect
from .json_files import JsonRows
from .packing import packed
from .parquet_files import ParquetRows
from .rows import Batch, Decided, Rows
from .text_files import TextRows
from .typed_cells import as_plain_numbers, decimal_marks
from .workbooks import SheetRows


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
    """Each line's own text, quotes and all, with one more cell."""
    dialect, header = rows.dialect, rows.header
    if header.present:
        yield rows.above.rstrip("\r\n") + dialect.separator * (header.padding + 1) + heading + dialect.newline
    else:
        yield rows.above
    cells = [*(dialect.written([[word]]) for word in words), dialect.newline]
    endings = np.array([(dialect.separator + cell).encode() for cell in cells], object)
    for batch, codes in batches:
        assert batch.original
        ends = endings[codes]
        ends[batch.blank] = dialect.newline.encode()
        pieces = [b""] * (2 * len(codes))
        pieces[::2], pieces[1::2] = batch.original(), ends.tolist()
        yield b"".join(pieces).decode()


def _rewritten(rows: Rows, batches: Decided, heading: str, words: list[str], dialect: Dialect) -> Iterator[str]:
    yield dialect.written([[*rows.headings, heading]])
    for batch, codes in batches:
        columns = [as_text(column).to_pylist() for column in batch.cells.columns]
        yield dialect.written(zip(*columns, np.array([*words, ""], object)[codes], strict=True))


def write_json_lines(
    file: BinaryIO, rows: Rows, batches: Decided, heading: str, words: list[str], *, suffix: str
) -> None:
    endings = [f"{_json(heading)}:{_json(word)}}}\n" for word in (*words, None)]
    _write(file, _json_lines(rows, batches, endings), "utf-8", suffix)


def _json_lines(rows: Rows, batches: Decided, endings: list[str]) -> Iterator[str]:
    marks = None
    for batch, codes in batches:
        if isinstance(rows, JsonRows) and batch.original:
            records = list(batch.original())
            for row in batch.unreadable:
                records[row] = _json({"unreadable": records[row]})
            starts = [record[:-1] + "," * bool(record[1:-1].strip()) for record in records]
        else:
            marks = marks or decimal_marks(rows, batch.cells)
            keys = [f"{_json(name)}:" for name in rows.columns]
            cells_by_row = zip(*_json_columns(rows, batch, marks), strict=True)
            starts = [
                "{" + "".join([f"{key}{cell}," for key, cell in zip(keys, row, strict=True)]) for row in cells_by_row
            ]
        lines = [start + endings[code] for start, code in zip(starts, codes.tolist(), strict=True)]
        yield "".join(np.delete(np.array(lines, object), batch.blank))


def _json_columns(rows: Rows, batch: Batch, marks: list[str | None]) -> Iterator[list[str]]:
    if isinstance(rows, SheetRows) and batch.original:
        for values in zip(*batch.original(), strict=True):
            yield ["null" if value == "" else _json(value).removesuffix(".0") for value in values]
        return
    for column, mark in zip(batch.cells.columns, marks, strict=True):
        cells = column.combine_chunks()
        if isinstance(rows, ParquetRows) and not pa.types.is_decimal(cells.type):
            yield list(map(_json, (cells.cast(pa.string()) if pa.types.is_temporal(cells.type) else cells).to_pylist()))
        else:
            text = as_text(cells)
            numbers = as_plain_numbers(text, mark) if mark else [None] * len(text)
            yield [number or _json(own or None) for number, own in zip(numbers, text.to_pylist(), strict=True)]


def _json(value: Any) -> str:
    return json.dumps(_finite(value), ensure_ascii=False, default=str)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    return list(map(_finite, value)) if isinstance(value, list | tuple) else value
