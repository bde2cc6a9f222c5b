"""Typed cells, such as Parquet's, as text and as JSON that hold the same values."""

import datetime
import json
import math
from decimal import Decimal
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..values.cells import as_text, holds

TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def simplified(cells: pa.Array) -> pa.Array:
    """Return the same values without their packing: categories are looked up, and UUIDs and bytes become text."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return simplified(cells.dictionary).take(cells.indices)
    if isinstance(kind, pa.UuidType):
        return pc.if_else(cells.is_valid(), as_text(cells), None)
    if isinstance(kind, pa.Bool8Type):
        return cells.storage.cast(pa.bool_())
    if isinstance(kind, pa.BaseExtensionType):
        return simplified(cells.storage)
    if kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(kind):
        return pa.array([None if raw is None else _bytes_text(raw) for raw in cells.to_pylist()], pa.string())
    return cells


def as_doubles(floats: pa.Array) -> pa.Array:
    """Widen floats to the numbers that they print as. A plain cast turns float32's 0.1 into 0.10000000149."""
    if pa.types.is_float16(floats.type):  # Arrow prints these as if they were wider
        halves = floats.to_numpy(zero_copy_only=False).astype(np.float16)
        return pc.if_else(floats.is_valid(), halves.astype(str).astype(float), None)
    if pa.types.is_float32(floats.type):
        return floats.cast(pa.string()).cast(pa.float64())
    return floats


def cell_texts(cells: pa.Array) -> list[str]:
    """Return each value as a cell of a CSV file, which is empty for a null. Lists and records are JSON."""
    cells = simplified(cells)
    kind = cells.type
    if pa.types.is_nested(kind):
        return ["" if text == "null" else text for text in json_texts(cells)]
    if pa.types.is_duration(kind):
        spans = cells.cast(pa.int64()).to_pylist()
        return ["" if ticks is None else _duration_text(ticks, kind.unit) for ticks in spans]
    text = as_text(as_doubles(cells) if pa.types.is_float16(kind) else cells)
    # Arrow writes 123456789012.0 as 1.23456789012e+11, and the decimal 0.0000000000 as 0E-10.
    if pa.types.is_floating(kind) and holds(text, "e+"):
        return [cell and float_text(float(cell)) for cell in text.to_pylist()]
    if pa.types.is_decimal(kind) and holds(text, "E"):
        return [cell and format(Decimal(cell), "f") for cell in text.to_pylist()]
    return text.to_pylist()


def json_texts(cells: pa.Array) -> list[str]:
    """Return each value as JSON. Numbers keep every digit, and dates and times are strings."""
    cells = simplified(cells)
    kind = cells.type
    if pa.types.is_floating(kind):
        return list(map(json_text, as_doubles(cells).to_pylist()))
    if pa.types.is_struct(kind):
        texts = _json_records(cells)
    elif pa.types.is_map(kind):
        texts = _json_maps(cells)
    elif pa.types.is_nested(kind):
        texts = [f"[{items}]" for items in _joined_by_list(json_texts(cells.flatten()), cells)]
    elif pa.types.is_integer(kind) or pa.types.is_decimal(kind) or pa.types.is_boolean(kind):
        texts = cell_texts(cells)
    else:
        texts = list(map(json_text, cell_texts(cells)))
    return [text if valid else "null" for text, valid in zip(texts, cells.is_valid().to_pylist(), strict=True)]


def json_text(value: str | float | dict[str, str] | None) -> str:
    """Write one value as JSON, which has no NaN or infinity. The first becomes null and the second a string."""
    if isinstance(value, float) and not math.isfinite(value):
        return "null" if math.isnan(value) else f'"{value}"'
    return _ENCODER.encode(value)


def float_text(number: float) -> str:
    return repr(number).removesuffix(".0")


def timedelta_text(span: datetime.timedelta) -> str:
    return _duration_text(span // datetime.timedelta(microseconds=1), "us")


def _duration_text(ticks: int, unit: str) -> str:
    """Hours, minutes and seconds, as a spreadsheet shows a duration.

    >>> _duration_text(93_600, "s"), _duration_text(-1500, "ms")
    ('26:00:00', '-0:00:01.5')
    """
    seconds, rest = divmod(abs(ticks), TICKS_A_SECOND[unit])
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    sign = "-" if ticks < 0 else ""
    nanoseconds = rest * TICKS_A_SECOND["ns"] // TICKS_A_SECOND[unit]
    fraction = f".{nanoseconds:09}".rstrip("0") if rest else ""
    return f"{sign}{hours}:{minutes:02}:{seconds:02}{fraction}"


def _bytes_text(raw: bytes) -> str:
    """Decode bytes that hold UTF-8 text, and write any others in hexadecimal."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return f"0x{raw.hex()}"


def _json_records(records: pa.StructArray) -> list[str]:
    fields = []
    for field, values in zip(records.type, records.flatten(), strict=True):
        key = json_text(field.name)
        fields.append([f"{key}: {value}" for value in json_texts(values)])
    return ["{" + ", ".join(field[row] for field in fields) + "}" for row in range(len(records))]


def _json_maps(maps: pa.MapArray) -> list[str]:
    lists = maps.cast(pa.list_(pa.struct([maps.type.key_field, maps.type.item_field])))
    keys, values = lists.flatten().flatten()
    entries = [f"{json_text(key)}: {value}" for key, value in zip(cell_texts(keys), json_texts(values), strict=True)]
    return ["{" + items + "}" for items in _joined_by_list(entries, lists)]


def _joined_by_list(items: list[str], lists: pa.Array) -> list[str]:
    """Join the items of each list with commas. `items` holds those of all the lists, end to end."""
    remaining = iter(items)
    return [", ".join(islice(remaining, length or 0)) for length in pc.list_value_length(lists).to_pylist()]
