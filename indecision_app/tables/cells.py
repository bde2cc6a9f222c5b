"""Arrow cells as numbers and as text. A cell's value never depends on its neighbours, so batches agree."""

import json
import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_PLAIN = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_DECORATION = "[\\s\u00a0\u202f]*[%$€£*][\\s\u00a0\u202f]*"  # Weka stars the largest probability
_NUMBER_LIKE = re.compile(r"[*$€£]?[-+−]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s*[%€]?")
_DECIMAL = r"[-+−]?(0{0}\d+|\d{{4,}}{0}\d+|[\d.,' ]*\d{0}(\d\d?|\d{{4,}}))([eE][-+]?\d+)?\s*[%€]?"


def looks_numeric(cell: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(cell.strip()))


def comma_votes(cells: Iterable[str]) -> int:
    """Cells that can only have a decimal comma, less those that can only have a point. 1,234 is neither."""
    comma, point = re.compile(_DECIMAL.format(",")), re.compile(_DECIMAL.format(r"\."))
    return sum(bool(comma.fullmatch(cell)) - bool(point.fullmatch(cell)) for cell in map(str.strip, cells))


def as_numpy(array: pa.Array, dtype: type) -> np.ndarray:
    """A view of the values. Arrow's own conversions import pandas, which costs as much as reading 5e6 rows."""
    if array.null_count:
        array = array.fill_null(np.nan)
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array), array.offset * np.dtype(dtype).itemsize)


def as_indices(rows: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows.astype(np.int64))])


def as_text(cells: pa.Array) -> pa.Array:
    """Any cells as strings, with "" for nulls."""
    try:
        text = cells.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, structs, raw bytes
        text = pa.array(["" if cell is None else json.dumps(cell, default=str) for cell in cells.to_pylist()], "str")
    return text.fill_null("") if text.null_count else text


def as_numbers(cells: pa.Array, *, decimal_comma: bool, per_cent: float = 100) -> np.ndarray:
    """Correctly rounded floats, NaN where there is none. A cell such as 65% is divided by `per_cent`."""
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        return as_numpy(cells.cast(pa.float64(), safe=False), np.float64)
    text = as_text(cells)
    if not decimal_comma:
        plain = _plain_numbers(text)
    elif not pc.any(pc.match_substring(text, ".")).as_py():
        plain = _plain_numbers(pc.replace_substring(text, ",", ".", max_replacements=1))
    else:
        plain = None
    return _typed_numbers(text, decimal_comma, per_cent) if plain is None else plain


def _plain_numbers(text: pa.Array) -> np.ndarray | None:
    """The quick way, for cells as programs write them."""
    for has_gaps in (False, True):
        if has_gaps:
            text = pc.if_else(pc.is_in(text, pa.array(["", "NA"])), None, pc.ascii_trim_whitespace(text))
        try:
            return as_numpy(text.cast(pa.float64()), np.float64)
        except pa.ArrowInvalid:
            continue
    return None


def _typed_numbers(text: pa.Array, decimal_comma: bool, per_cent: float) -> np.ndarray:
    """Numbers as people type them: 0,65 or 65 % or $1,200.50 or −2."""
    percent = pc.match_substring(text, "%").to_numpy(zero_copy_only=False)
    text = pc.replace_substring_regex(pc.utf8_trim_whitespace(text), f"^{_DECORATION}|{_DECORATION}$", "")
    text = pc.replace_substring(text, "−", "-")
    thousands, decimal = (".", ",") if decimal_comma else (",", ".")
    gap = f"[{thousands}' \u00a0\u202f]"
    grouped = pc.match_substring_regex(text, rf"^[+-]?[1-9]\d{{0,2}}({gap}\d{{3}})+([{decimal}]\d*)?$")
    text = pc.replace_substring(pc.if_else(grouped, pc.replace_substring_regex(text, gap, ""), text), ",", ".")
    text = pc.if_else(pc.match_substring_regex(text, f"^{_PLAIN}$"), text, None)
    values = as_numpy(text.cast(pa.float64()), np.float64)
    return np.where(percent, values / per_cent, values)


def as_lists(cells: pa.Array) -> pa.Array | None:
    """Vectors, whether Parquet lists, Spark's structs or text such as [0.2, 0.8]; None for other types."""
    if pa.types.is_struct(cells.type) and cells.type.get_field_index("values") >= 0:
        cells = pc.struct_field(cells, "values")
    if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type) or pa.types.is_fixed_size_list(cells.type):
        return cells
    if pa.types.is_nested(cells.type):
        return None
    return pc.split_pattern_regex(pc.utf8_trim(as_text(cells), "[] \n"), r"[,\s]+")
