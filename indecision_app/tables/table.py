"""A file held in memory, before anything is known about what its columns mean."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from . import limits
from .errors import InputError
from .formats.inputs import Input, sha256_of, size_of
from .formats.rows import Rows
from .values import hints
from .values.cells import is_varied
from .values.columns import Column, ColumnPlan, Columns, Levels
from .values.number_block import NumberBlock

Progress = Callable[[int, int], object]  # told the rows so far, and about how many bytes they would be as CSV
PROBE_ROWS = 20_000
PROBE_CELLS = 1_000_000
RARE_ROWS = 30  # of each value that the probe would hardly see
MOST_SEARCHED = 30  # columns, for such values
DIGESTED_MEANWHILE = 50e6  # bytes; such a file is digested on another core while its scores are studied


class Table:
    """The cells of a file, or of one sheet, as `open_table` returns them.

    Attributes
    ----------
    name, sheet, sheets, size
        The file's name, the sheet that was read, all its sheets, and its size in bytes.
    columns : tuple of str
        A distinct name for each column. `by_name` has their cells.
    n_cases, n_rows : int
        Without and with the rows that are `set_aside`, such as totals. Empty rows are in neither.

    Examples
    --------
    >>> from indecision_app.tables import open_table
    >>> table = open_table(b"id,p\\na1,0.1\\na2,0.9\\nTotal,1", "scores.csv")
    >>> table.n_cases, table.set_aside
    (2, [(4, 'a summary row')])
    """

    def __init__(
        self,
        rows: Rows,
        file: Input,
        name: str,
        sheet: str | None = None,
        sheets: tuple[str, ...] = (),
        *,
        progress: Progress | None = None,
    ) -> None:
        self.name, self.sheet, self.sheets, self.notices = name, sheet, sheets, rows.notices
        self.size, self.typed = size_of(file), rows.typed
        # An upload is digested now, so that its bytes need not be kept.
        self._digest: str | Callable[[], str] = sha256_of(file) if isinstance(file, bytes) else partial(sha256_of, file)
        self.set_aside: list[tuple[int, str]] = []
        self.unreadable: dict[int, str] = {}  # by row; these cases are kept, with empty cells
        self._lines: list[range | np.ndarray] = []
        plan, cells, block = self._load(rows, progress)
        self.by_name, self.convention = plan.columns(cells, block), plan.convention
        self.columns = tuple(self.by_name)
        self.n_cases = sum(map(len, self._lines))
        self.n_rows = self.n_cases + len(self.set_aside)
        if isinstance(file, Path) and self.size > DIGESTED_MEANWHILE:
            self._digest = ThreadPoolExecutor(1).submit(sha256_of, file).result

    def _load(self, rows: Rows, progress: Progress | None) -> tuple[ColumnPlan, pa.Table, NumberBlock | None]:
        parts: list[pa.Table] = []
        plan, block, n_cases, size = None, None, 0, 0
        for batch in rows.batches():
            if plan is None:
                plan = ColumnPlan(rows, batch)
                block = None if rows.typed else NumberBlock.fitting(batch.cells, self.size)
            self.set_aside += [(int(batch.lines[row]), reason) for row, reason in batch.set_aside.items()]
            cells, cases = batch.cases()
            lines = batch.lines if isinstance(cases, slice) else np.asarray(batch.lines)[cases]
            for row, reason in batch.unreadable.items():
                if row not in batch.set_aside:
                    self.unreadable[n_cases + int(np.searchsorted(lines, batch.lines[row]))] = reason
            n_cases += len(cells)
            size += cells.nbytes - 4 * len(cells) * cells.num_columns  # less the offsets, which the file has not
            limits.check_table(n_cases, cells.num_columns, size)
            if block:
                block.add(cells)
            else:
                parts.append(cells)
            self._lines.append(lines)
            if progress:
                progress(n_cases, size + n_cases * cells.num_columns)
        if plan is None or not n_cases:
            first = " Line {:,} is unusable: {}.".format(*self.set_aside[0]) if self.set_aside else ""
            raise InputError(f"The file has a header but no rows of data.{first}")
        return plan, pa.concat_tables(block.finish() if block else parts), block

    @cached_property
    def digest(self) -> str:
        """The file's SHA-256, in hex."""
        return self._digest if isinstance(self._digest, str) else self._digest()

    @cached_property
    def readable(self) -> np.ndarray:
        rows = np.ones(self.n_cases, bool)
        rows[list(self.unreadable)] = False
        return rows

    def seen(self, name: str, rows: np.ndarray | None = None) -> dict[str, int]:
        """Say how often each value of a column occurs, the empty cell included, in the rows of this mask."""
        return self.by_name[name].classes(exact=True).seen(self.readable if rows is None else rows, empty=True)

    @cached_property
    def probe(self) -> dict[str, Column]:
        """A sample of each column that is enough to guess from: evenly spaced rows, and those of rare classes."""
        step = self.n_cases // max(1000, min(PROBE_ROWS, PROBE_CELLS // len(self.columns)))
        if step <= 1:
            return self.by_name
        while any(step % period == 0 for period in (2, 3, 5, 7)):  # classes may take turns, row by row
            step += 1
        rows = np.arange(0, self.n_cases, step)
        probe = {name: column.at(rows) for name, column in self.by_name.items()}
        if rare := self._rare_rows(probe):
            rows = np.unique(np.concatenate([rows, *rare]))
            probe = {name: column.at(rows) for name, column in self.by_name.items()}
        return probe

    def _rare_rows(self, probe: Columns) -> list[np.ndarray]:
        """Find rows with the rare values of columns that look constant, since one may be the truth of a rare event."""
        constant: list[Levels | None] = []
        for name in sorted(probe, key=hints.truth_rank, reverse=True):
            searched = hints.truth_rank(name) > hints.TruthName.NOT and len(constant) < MOST_SEARCHED
            levels = probe[name].levels if searched and not is_varied(next(probe[name].parts())) else None
            if levels and sum(n >= RARE_ROWS for n in levels.seen().values()) < 2 and len(levels.names) <= 5:
                constant.append(self.by_name[name].levels)
        return [
            np.flatnonzero(levels.codes == code)[:RARE_ROWS]
            for levels in constant
            if levels and 1 < len(levels.names) <= 10
            for code in np.argsort(levels.totals)[:-1]
        ]

    def merging(self, parts: list[str], merge: Callable[[list[Column]], Column]) -> Table:
        """Return the same rows, with the column that `merge` makes of these in their place."""

        def merged(columns: Columns) -> dict[str, Column]:
            new = merge([columns[name] for name in parts])
            return {name: column for name, column in columns.items() if name not in parts} | {new.name: new}

        table = copy(self)
        table.by_name = merged(self.by_name)
        table.probe = table.by_name if self.probe is self.by_name else merged(self.probe)
        table.columns = tuple(table.by_name)
        return table

    def line(self, row: int) -> int:
        """Return the line of the file on which a row starts."""
        for lines in self._lines:
            if row < len(lines):
                return int(lines[row])
            row -= len(lines)
        raise IndexError(row)

    def rows(self, rows: np.ndarray) -> pd.DataFrame:
        """Return these rows, in this order. A column of text that holds only numbers is given as numbers."""
        order = np.argsort(rows)
        if not len(rows):
            return pd.DataFrame(columns=self.columns)

        def values(column: Column) -> object:
            own = column.at(rows[order])
            if self.typed and not own.element:
                return own.cells.to_pandas()
            return own.numbers if len(own.finite) == len(rows) else own.trimmed().to_pandas()

        return pd.DataFrame({name: values(column) for name, column in self.by_name.items()}).iloc[np.argsort(order)]

    def head(self, n: int = 5) -> pd.DataFrame:
        """Return the first rows as text, for a preview."""
        return pd.DataFrame({name: column.texts(0, n) for name, column in self.by_name.items()})
