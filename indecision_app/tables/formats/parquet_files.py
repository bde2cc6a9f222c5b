"""Parquet files and folders, whose cells keep their types. A "line" is a row, counted from 1."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
lazy import pyarrow.parquet as pq

from .. import limits
from ..errors import InputError, quoted
from .inputs import parts_of
from .rows import Batch, Rows

BATCH_CELLS = 1_000_000
_TABLE_LOGS = ("_delta_log", ".hoodie")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True, kw_only=True)
class ParquetRows(Rows):
    schema: pa.Schema
    n_rows: int
    int96: bool  # every timestamp is in Spark's older form


def parquet_rows(file: Path | bytes, *, whole: bool) -> ParquetRows:
    """Open a Parquet file or folder.

    With `whole`, the file is about to be held in memory: its size is checked and repeated text stays packed.
    """
    parts = _parts(file)
    schemas, n_rows, size, timestamps = [], 0, 0, set()
    for part in parts:
        with _opened(part, file) as parquet:
            schemas.append(parquet.schema_arrow)
            metadata = parquet.metadata
            # Nothing finer than a row group is asked for: on a damaged footer, `group.column` aborts the process.
            size += sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
            n_rows += metadata.num_rows
            timestamps |= set(re.findall(r"(?m)^\s*\w+ int96 |\(Timestamp\(", str(parquet.schema)))
    stored, partitions = _common_schema(schemas), _partitions(file, parts)
    added = [pa.field(key, values.type) for key, values in partitions.items() if key not in stored.names]
    schema = pa.schema([*stored, *added], stored.metadata)
    if not schema.names:
        raise InputError("The file is empty.")
    if whole:
        limits.check_table(n_rows, len(schema), size)
    alike = all(other.equals(stored) for other in schemas)
    text = [f.name for f in stored if whole and alike and f.type in (pa.string(), pa.large_string(), pa.binary())]

    def batches() -> Iterator[Batch]:
        line = 1
        for place, part in enumerate(parts):
            with _opened(part, file, read_dictionary=text) as parquet:
                for batch in parquet.iter_batches(max(1000, BATCH_CELLS // len(schema))):
                    batch.validate(full=True)
                    cells = pa.Table.from_batches([batch])
                    if not alike:
                        cells = _conformed(cells, stored)
                    for field in added:
                        cells = cells.append_column(field, pa.repeat(partitions[field.name][place], len(cells)))
                    yield Batch(cells, range(line, line + len(cells)))
                    line += len(cells)

    int96 = bool(timestamps) and all("int96" in kind for kind in timestamps)
    return ParquetRows(tuple(schema.names), batches, typed=True, schema=schema, n_rows=n_rows, int96=int96)


def _parts(file: Path | bytes) -> Sequence[Path | bytes]:
    if isinstance(file, bytes) or not file.is_dir():
        return [file]
    if any((file / log).exists() for log in _TABLE_LOGS):
        raise InputError(
            f"{quoted(file.name)} is a Delta or Hudi table, whose files include deleted and outdated rows. "
            "Write its current rows as plain Parquet."
        )
    if not (parts := parts_of(file)):
        raise InputError(f"The folder {quoted(file.name)} has no Parquet files.")
    return parts


def _common_schema(schemas: list[pa.Schema]) -> pa.Schema:
    """Find a schema that fits every part.

    Parts written at different times may have more columns, or wider types.
    """
    if all(schema.equals(schemas[0]) for schema in schemas):
        return schemas[0]
    try:
        return pa.schema(f.with_nullable(True) for f in pa.unify_schemas(schemas, promote_options="permissive"))
    except pa.ArrowException as error:
        raise InputError(f"The folder's files are not parts of one table. {error}.") from error


def _conformed(cells: pa.Table, schema: pa.Schema) -> pa.Table:
    columns = [cells[f.name] if f.name in cells.column_names else pa.nulls(len(cells), f.type) for f in schema]
    return pa.table(columns, schema.names).cast(schema)


def _partitions(folder: Path | bytes, parts: Sequence[Path | bytes]) -> dict[str, pa.Array]:
    """Make a column for each `key=value` in the names of the folders, with its value in each part."""
    if isinstance(folder, bytes):
        return {}
    found = [_partition_values(part.relative_to(folder)) for part in parts if isinstance(part, Path)]
    columns = {}
    for key in dict.fromkeys(key for values in found for key in values):
        texts = [None if values.get(key, _HIVE_NULL) == _HIVE_NULL else values[key] for values in found]
        whole_numbers = all(text is None or re.fullmatch(r"0|-?[1-9][0-9]{0,8}", text) for text in texts)
        columns[key] = pa.array(texts, pa.string()).cast(pa.int32() if whole_numbers else pa.string())
    return columns


def _partition_values(part: Path) -> dict[str, str]:
    pairs = [name.split("=", 1) for name in part.parent.parts if "=" in name]
    return {unquote(key): unquote(value) for key, value in pairs}


@contextmanager
def _opened(
    part: Path | bytes, file: Path | bytes, read_dictionary: list[str] | None = None
) -> Iterator[pq.ParquetFile]:
    try:
        with pa.BufferReader(part) if isinstance(part, bytes) else pa.OSFile(str(part)) as raw:
            # In nanoseconds, Arrow's default for INT96, years before 1677 and after 2262 wrap round.
            yield pq.ParquetFile(
                raw,
                pre_buffer=False,
                buffer_size=1 << 20,
                coerce_int96_timestamp_unit="us",
                read_dictionary=read_dictionary,
            )
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if isinstance(part, Path) and part != file:
            raise InputError(f"A folder is read as Parquet, but {quoted(part.name)} is not, or is damaged.") from error
        raise InputError("The Parquet file is damaged or cut short.") from error
