"""Parquet files, whose cells keep their types. A "line" is a row, counted from 1."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from . import limits
from .errors import InputError
from .source import Batch, Source

BATCH_CELLS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class ParquetSource(Source):
    schema: pa.Schema


def parquet_source(file: Path | bytes, *, whole: bool) -> ParquetSource:
    """With `whole`, the file is about to be held in memory: its size is checked and repeated text stays packed."""
    with _opened(file) as parquet:
        schema, metadata = parquet.schema_arrow, parquet.metadata
        if whole:
            # Nothing finer than a row group is asked for: on a damaged footer, `group.column` aborts the process.
            groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
            limits.check_table(metadata.num_rows, len(schema), sum(group.total_byte_size for group in groups))
        headings = tuple(schema.names)
        text = [field.name for field in schema if whole and field.type in (pa.string(), pa.large_string(), pa.binary())]
    if not headings:
        raise InputError("The file is empty.")

    def batches() -> Iterator[Batch]:
        with _opened(file, read_dictionary=text) as parquet:
            line = 1
            for batch in parquet.iter_batches(max(1000, BATCH_CELLS // len(headings))):
                batch.validate(full=True)
                yield Batch(pa.Table.from_batches([batch]), range(line, line + len(batch)))
                line += len(batch)

    return ParquetSource(headings, batches, schema=schema)


@contextmanager
def _opened(file: Path | bytes, **options: Any) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with pa.BufferReader(file) if isinstance(file, bytes) else pa.OSFile(str(file)) as raw:
            yield pyarrow.parquet.ParquetFile(raw, pre_buffer=False, buffer_size=1 << 20, **options)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError("The Parquet file is damaged or cut short.") from error
