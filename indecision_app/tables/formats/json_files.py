"""JSON Lines, and JSON arrays of records. A nested key is a column named like `scores.spam`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from .. import limits
from ..errors import InputError
from ..values.cells import as_strings, encodable
from .decoding import next_lines, open_text, split_lines
from .flat_records import FlatRecords
from .rows import Batch, Rows

type _Json = str | bytes | bool | list[_Json] | _Record | None  # bytes spell a number
type _Record = dict[str, _Json]

BATCH_RECORDS = 20_000
FEWEST_FLAT = 200  # records in a block, for a few calls of Arrow a key to be quicker than parsing each
_BLOCK_SIZE = 1024**2  # as Python objects, records take many times their text
_GAP = re.compile(r"[\s,]*")
# A number is kept as the bytes that spell it, which loses no digit and tells it from a string.
_DECODER = json.JSONDecoder(parse_float=str.encode, parse_int=str.encode, parse_constant=str.encode)


@dataclass(frozen=True)
class _Records:
    lines: list[int]
    texts: list[str]
    values: list[_Json]  # None for a line that is not JSON
    flat: FlatRecords | None = None  # in place of `values`

    def rows(self) -> list[_Record]:
        """Return each record with its nested keys spelled out; empty for anything else."""
        rows = [value if type(value) is dict else {} for value in self.values]
        nested = dict in set(map(type, chain.from_iterable(map(dict.values, rows))))
        return list(map(_flat, rows)) if nested else rows


@dataclass(frozen=True, kw_only=True)
class JsonRows(Rows):
    quoted_columns: frozenset[str]  # those in which some value is a string


def is_json(head: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*("(?:[^"\\]|\\.)*"\s*:|\})|\s*\[\s*\]\s*$', head))


def json_rows(file: Path | bytes, encoding: str) -> JsonRows:
    """Open a file of JSON records. It is read once for its keys, since any record may bring a new one."""
    keys: dict[str, None] = {}
    quoted: set[str] = set()
    n_records = 0
    for records in _records(file, encoding):
        rows, flat = records.rows(), records.flat
        keys |= dict.fromkeys(flat.values if flat else chain.from_iterable(rows))
        limits.check(len(keys), limits.MAX_COLUMNS, "columns")
        quoted.update(key for key in keys if key not in quoted and str in map(type, _column(rows, key)))
        quoted.update(flat.quoted() if flat else ())
        n_records += len(records.lines)
    if n_records == 1:
        _check_is_one_case(records.values[0], records.lines[0])
    if not keys:
        raise InputError("The file is empty.")
    return JsonRows(
        tuple(map(encodable, keys)),
        lambda: (_batch(records, list(keys)) for records in _records(file, encoding)),
        quoted_columns=frozenset(quoted),
    )


def _check_is_one_case(record: _Json, line: int) -> None:
    """One object that holds a whole table, column by column or under a key, would pass for a single case."""
    if not isinstance(record, dict):
        raise _damaged(line)
    values = record.values()
    has_rows = any(isinstance(value, list) and value and isinstance(value[0], dict | list) for value in values)
    if values and (has_rows or all(isinstance(value, dict | list) for value in values)):
        raise InputError(
            'The JSON is one object, not a list of records. Save a record for each case (in pandas, orient="records").'
        )


def _damaged(line: int) -> InputError:
    return InputError(f"The JSON is damaged or cut short on line {line:,}.")


def _column(rows: list[_Record], key: str) -> list[_Json]:
    return [row.get(key) for row in rows]


def _batch(records: _Records, keys: list[str]) -> Batch:
    if flat := records.flat:
        empty = as_strings([""] * len(records.lines))
        cells = [flat.texts(key) if key in flat.values else empty for key in keys]
        table = pa.Table.from_arrays(cells, list(map(str, range(len(keys)))))
        return Batch(table, np.array(records.lines), json_records=records.texts)
    rows = records.rows()
    broken = {row: "not a JSON record" for row, value in enumerate(records.values) if type(value) is not dict}
    for row in broken:
        rows[row] = {keys[0]: records.texts[row]}
    columns = {}
    for place, key in enumerate(keys):
        texts = [cell if type(cell) in (str, bytes) else _cell_text(cell) for cell in _column(rows, key)]
        try:
            columns[str(place)] = pa.array(texts, pa.string())
        except UnicodeError:
            columns[str(place)] = pa.array([encodable(t) if type(t) is str else t for t in texts], pa.string())
    return Batch(pa.table(columns), np.array(records.lines), json_records=records.texts, unreadable=broken)


def _cell_text(value: _Json) -> str:
    return "" if value is None else encodable(json.dumps(value, ensure_ascii=False, default=json.loads))


def _flat(record: _Record) -> _Record:
    cells: _Record = {}
    for key, value in record.items():
        if isinstance(value, dict) and value:
            cells |= {f"{key}.{inner}": item for inner, item in _flat(value).items()}
        else:
            cells[key] = value
    return cells


def _records(file: Path | bytes, encoding: str) -> Iterator[_Records]:
    with open_text(file, encoding) as text:
        block, line = text.read(_BLOCK_SIZE) + text.readline(limits.MAX_BYTES), 1
        try:
            if re.match(r"\s*(\[|[^\r\n]*[{,] *[\r\n])", block):  # an array, or a first record that runs on
                block += text.read(limits.MAX_BYTES)
                limits.check_table(0, 0, len(block))
                records = _spread_records(block)
                while chunk := list(islice(records, BATCH_RECORDS)):
                    starts, spellings, values = zip(*chunk, strict=True)
                    yield _Records(list(starts), list(spellings), list(values))
                return
            while block:
                lines = list(map(str.strip, split_lines(block)))
                if texts := list(filter(None, lines)):
                    yield _line_records([n for n, own in enumerate(lines, line) if own], texts)
                block, line = next_lines(text, _BLOCK_SIZE), line + len(lines)
        except RecursionError as error:
            raise InputError("The JSON is nested too deeply.") from error


def _line_records(lines: list[int], texts: list[str]) -> _Records:
    first = _value(texts[0]) if len(texts) >= FEWEST_FLAT else None
    if type(first) is dict and (flat := FlatRecords.of(texts, list(first))):
        return _Records(lines, texts, [], flat)
    return _Records(lines, texts, list(map(_value, texts)))


def _value(text: str) -> _Json:
    try:
        value, end = _DECODER.raw_decode(text)
    except ValueError:
        return None
    return value if end == len(text) else None


def _spread_records(text: str) -> Iterator[tuple[int, str, _Json]]:
    """Records in an array, or one after another as `jq` prints them."""
    is_array = text.lstrip().startswith("[")
    end, closing = (text.index("[") + 1, "]") if is_array else (0, "")
    line, counted = 1, 0  # the line of the character at `counted`
    while True:
        at = _GAP.match(text, end).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if text[at : at + 1] in ("]", "") and text[at:].strip() == closing:
            return
        try:
            record, end = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise _damaged(error.lineno) from error
        own = text[at:end]
        yield line, re.sub(r"[\r\n]\s*", " ", own) if "\n" in own or "\r" in own else own, record
