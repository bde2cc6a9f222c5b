"""A table that is in memory already. A "line" is a row, counted from 1."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ..values.cells import is_list
from .rows import Batch, Rows

FRAME = "a data frame"  # what messages and rule files call one
BATCH_ROWS = 2**21


def frame_rows(frame: pa.Table) -> Rows:
    def batches() -> Iterator[Batch]:
        line = 1
        for batch in frame.to_batches(BATCH_ROWS):
            if len(batch):
                yield Batch(pa.Table.from_batches([batch]), range(line, line + len(batch)))
                line += len(batch)

    return Rows(tuple(frame.column_names), batches, typed=True)


def plain_cells(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Convert Arrow's newer layouts, which few of its functions accept, to the ordinary ones."""
    if pa.types.is_run_end_encoded(cells.type):
        cells = pc.run_end_decode(cells)
    kind = _plain_type(cells.type)
    return cells if kind == cells.type else cells.cast(kind)


def _plain_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind) and _plain_type(kind.value_type) != kind.value_type:
        return pa.dictionary(pa.int32(), _plain_type(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_plain_type(field.type)) for field in kind])
    if is_list(kind) and _plain_type(kind.value_type) != kind.value_type:
        return pa.large_list(_plain_type(kind.value_type))
    if pa.types.is_string_view(kind):
        return pa.string()
    return pa.binary() if pa.types.is_binary_view(kind) else kind
