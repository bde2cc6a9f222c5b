"""Arrow cells as arrays, text and vectors."""

import json
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NUMBER_LIKE = re.compile(r"([<>]=? ?|[≤≥] ?)?[*$€£]?[-+−]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s*[%€]?")


def looks_numeric(cell: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(cell.strip()))


def as_numpy(array: pa.Array, dtype: type) -> np.ndarray:
    """Return a view of the values. Arrow's own conversions import pandas, which costs as much as reading 5e6 rows."""
    if array.null_count:
        array = array.fill_null(np.nan)
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array), array.offset * np.dtype(dtype).itemsize)


def as_mask(array: pa.Array) -> np.ndarray:
    bits = np.unpackbits(np.frombuffer(array.buffers()[1], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def as_arrow(numbers: np.ndarray) -> pa.Array:
    """View a numpy array as an Arrow array."""
    buffer = pa.py_buffer(np.ascontiguousarray(numbers))
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), [None, buffer])


def as_strings(texts: Sequence[str]) -> pa.Array:
    """Make an Arrow array of strings. Unlike `pa.array`, this does not import pandas."""
    joined = "".join(texts)
    lengths = map(len, texts if joined.isascii() else map(str.encode, texts))
    ends = np.r_[0, np.fromiter(lengths, np.int32, len(texts))].cumsum(dtype=np.int32)
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(joined.encode()))


def as_text(cells: pa.Array) -> pa.Array:
    """Convert any cells to strings, with "" for nulls."""
    if isinstance(cells.type, pa.UuidType):
        return as_strings(["" if cell is None else str(cell) for cell in cells.to_pylist()])
    try:
        text = cells.cast(pa.string())
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:  # lists, structs, raw bytes
        text = pa.array(["" if cell is None else json.dumps(cell, default=str) for cell in cells.to_pylist()], "str")
    return text.fill_null("") if text.null_count else text


def is_varied(cells: pa.Array) -> bool:
    """Tell whether the first cells alone have far more values than a yes or no has spellings."""
    return len(as_text(cells.slice(0, 1000)).unique()) > 50


def as_letters(text: pa.Array) -> np.ndarray | None:
    """Return the cells' bytes, if each cell is one byte of text."""
    if text.type != pa.string():
        return None
    _, offsets, data = text.buffers()
    ends = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    single = ends[-1] - ends[0] == len(text) and (ends[1:] != ends[:-1]).all()
    return np.frombuffer(data, np.uint8, len(text), ends[0]) if single else None


def holds(text: pa.Array, wanted: str) -> bool:
    """Tell whether the cells' raw bytes hold this text: far quicker than asking cell by cell."""
    if not len(text):
        return False
    _, offsets, data = text.buffers()
    start, end = np.frombuffer(offsets, np.int32)[[text.offset, text.offset + len(text)]]
    raw, sought = bytes(memoryview(data or b"")[start:end]), wanted.encode()
    return sought[0] in raw and sought in raw  # one byte is far quicker to look for


def encodable(text: str) -> str:
    """Escape what UTF-8 cannot hold, such as half of an emoji, which JSON and Python allow."""
    return text.encode(errors="backslashreplace").decode()


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def as_lists(cells: pa.Array) -> pa.Array | None:
    """Read vectors from Parquet lists, Spark's structs or text such as [0.2, 0.8]. Other types give None."""
    if pa.types.is_struct(cells.type) and cells.type.get_field_index("values") >= 0:
        cells = pc.struct_field(cells, "values")
    if is_list(cells.type):
        return cells
    if pa.types.is_nested(cells.type):
        return None
    return pc.split_pattern_regex(pc.utf8_trim(as_text(cells), "[] \n"), r"[,\s]+")
