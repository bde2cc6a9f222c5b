"""Rows and their decisions as Parquet."""

import json
from typing import BinaryIO

import pyarrow as pa
lazy import pyarrow.parquet as pq

from ..formats.parquet_files import ParquetRows
from ..formats.rows import Decided, Rows
from .closing import closed_quietly

_SPARK = b"org.apache.spark.sql.parquet.row.metadata"
_PANDAS = b"pandas"


def write_parquet(file: BinaryIO, rows: Rows, batches: Decided, heading: str, words: list[str]) -> None:
    own = rows.schema if isinstance(rows, ParquetRows) else pa.schema((c, pa.string()) for c in rows.columns)
    schema = own.append(pa.field(heading, pa.string()))
    schema = schema.with_metadata(_updated_metadata(schema))
    int96 = isinstance(rows, ParquetRows) and rows.int96
    writer = pq.ParquetWriter(file, schema, use_deprecated_int96_timestamps=int96)
    try:
        with closed_quietly(writer, file):
            for batch, codes in batches:
                decisions = pa.array([*words, None], pa.string()).take(codes)
                writer.write_table(pa.Table.from_arrays([*batch.cells.columns, decisions], schema=schema))
    finally:
        writer.is_open = False  # or it would close itself again when collected


def _updated_metadata(schema: pa.Schema) -> dict[bytes, bytes]:
    """Return the schema's metadata, made true of the columns added at its end: partitions and the decision.

    Other programs keep their own copy of the schema there, and trust it over the file's. Spark's and pandas' are
    updated, since only they say what is a vector or an index. Others are dropped.
    """
    updates = {_SPARK: _updated_for_spark, _PANDAS: _updated_for_pandas}
    kept = {}
    for key, value in (schema.metadata or {}).items():
        if key in updates:
            try:
                kept[key] = updates[key](value, schema).encode()
            except ValueError, LookupError, TypeError:
                continue
        elif b"schema" not in key.lower() and key != b"huggingface":
            kept[key] = value
    return kept


def _updated_for_spark(stored: bytes, schema: pa.Schema) -> str:
    described = json.loads(stored)
    known = {field["name"]: field for field in described["fields"]}
    kinds = {pa.string(): "string", pa.int32(): "integer"}
    described["fields"] = [
        known.get(field.name) or {"name": field.name, "type": kinds[field.type], "nullable": True, "metadata": {}}
        for field in schema
    ]
    return json.dumps(described)


def _updated_for_pandas(stored: bytes, schema: pa.Schema) -> str:
    described = json.loads(stored)
    name = schema.names[-1]
    column = {"name": name, "field_name": name, "pandas_type": "unicode", "numpy_type": "object", "metadata": None}
    described["columns"].append(column)
    # Columns numbered 0, 1, 2 now have a word among them.
    levels = described["column_indexes"]
    described["column_indexes"] = levels if [level["pandas_type"] for level in levels] == ["unicode"] else []
    return json.dumps(described)
