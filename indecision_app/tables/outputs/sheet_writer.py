"""A sheet for people to label: some of the pool's rows, with an empty truth, a row id and a plan id."""

import io
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..errors import InputError, quoted
from ..formats.dialect import Dialect
from ..formats.rows import Batch, Rows, SheetValue
from ..sheets import PLAN_ID, ROW_ID
from ..values.cells import as_strings
from .text_writers import text_columns
from .workbook_writer import write_workbook
from .writing import spreadsheet_text

SHEET_FORMATS = (".csv", ".xlsx")


def check_sheet_format(name: str, suffix: str) -> None:
    if suffix not in SHEET_FORMATS:
        raise InputError(f"A sheet is CSV or Excel, so {quoted(name)} must end in .csv or .xlsx.")


def sheet_bytes(pool: Rows, rows: np.ndarray, truth: str, plan_id: str, suffix: str) -> bytes:
    """Write these rows of the pool, in this order. `suffix` is one of `SHEET_FORMATS`."""
    kept = [place for place, name in enumerate(pool.columns) if name != truth]
    headings = (*(pool.columns[place] for place in kept), truth, ROW_ID)
    batch = _with_ids(_taken(pool, rows, kept), rows + 1, typed=pool.typed)
    if suffix == ".xlsx":
        file, batches = io.BytesIO(), iter([(batch, np.zeros(len(rows), int))])
        write_workbook(file, replace(pool, headings=headings), batches, PLAN_ID, [plan_id], sheet="to label")
        return file.getvalue()
    lines = [(*headings, PLAN_ID), *((*cells, plan_id) for cells in zip(*text_columns(batch), strict=True))]
    dialect = Dialect(separator=";" if pool.separator == ";" else ",")  # semicolons go with decimal commas
    # The mark at the start tells Excel that this is UTF-8.
    return dialect.written([list(map(spreadsheet_text, line)) for line in lines]).encode("utf-8-sig")


def _taken(pool: Rows, rows: np.ndarray, columns: list[int]) -> Batch:
    """Read some columns of some rows, which are numbered among the cases."""
    ascending, first = np.sort(rows), 0
    parts: list[pa.Table] = []
    values: list[list[SheetValue]] = []
    for batch in pool.batches():
        cells, cases = batch.cases()
        own = ascending[(ascending >= first) & (ascending < first + len(cells))] - first
        first += len(cells)
        parts.append(cells.select(columns).take(own))
        if batch.sheet_values:
            lines = np.arange(len(batch.cells))[cases][own]
            values += [[batch.sheet_values[line][place] for place in columns] for line in lines]
    places = np.searchsorted(ascending, rows)
    in_order = [values[place] for place in places] if values else None
    return Batch(pa.concat_tables(parts).take(places), range(len(rows)), sheet_values=in_order)


def _with_ids(batch: Batch, ids: np.ndarray, *, typed: bool) -> Batch:
    """Add the empty truth, and the row ids."""
    numbers = pa.array(ids) if typed else as_strings([str(own) for own in ids.tolist()])
    cells = batch.cells.append_column("truth", as_strings([""] * len(ids))).append_column("row", numbers)
    if batch.sheet_values is None:
        return replace(batch, cells=cells)
    values = [[*line, "", float(own)] for line, own in zip(batch.sheet_values, ids.tolist(), strict=True)]
    return replace(batch, cells=cells, sheet_values=values)
