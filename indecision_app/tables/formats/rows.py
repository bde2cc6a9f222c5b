"""What every file format gives: named columns, in batches of rows."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
lazy from python_calamine import CellError

from ..values.cells import as_arrow

type SheetValue = str | float | datetime.date | datetime.time | datetime.timedelta | CellError


@dataclass
class Batch:
    """Some consecutive rows of a file. For writing them back, a format may keep them in one of three original forms."""

    cells: pa.Table
    lines: range | np.ndarray  # where each row starts, as an editor counts
    raw_lines: Callable[[], list[bytes]] | None = None  # of separated text, in UTF-8
    json_records: list[str] | None = None
    sheet_values: Sequence[Sequence[SheetValue]] | None = None
    blank: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # rows with nothing in them
    set_aside: dict[int, str] = field(default_factory=dict)  # rows that are not cases, and why
    unreadable: dict[int, str] = field(default_factory=dict)  # cases whose cells cannot be trusted, and why

    def cases(self) -> tuple[pa.Table, np.ndarray | slice]:
        """Return the cells of the rows that are cases, empty where they cannot be trusted, and which rows those are."""
        if not (len(self.blank) or self.set_aside or self.unreadable):
            return self.cells, slice(None)
        rows = np.delete(np.arange(len(self.cells)), [*self.blank, *self.set_aside])
        taken = pa.array(rows, mask=np.isin(rows, list(self.unreadable))) if self.unreadable else as_arrow(rows)
        return self.cells.take(taken), rows


# Batches, each with a code a row: a place among the words for the decisions, or one past them for no decision.
Decided = Iterator[tuple[Batch, np.ndarray]]


@dataclass(frozen=True)
class Rows:
    """An opened file. Each call of `batches` reads its rows from the start."""

    headings: tuple[str, ...]  # as the file spells them: possibly empty or repeated
    batches: Callable[[], Iterator[Batch]]
    notices: tuple[str, ...] = ()
    typed: bool = False  # whether the format tells numbers from text

    @property
    def separator(self) -> str | None:
        """What parts the cells, if the file is CSV or a relative."""
        return None

    @property
    def columns(self) -> list[str]:
        """A distinct name for each column. Headings that differ only by case are distinct already."""
        seen: Counter[str] = Counter()
        columns = []
        for place, heading in enumerate(self.headings, 1):
            name = heading.strip() or f"column {place}"
            while seen[name]:
                seen[name] += 1
                name = f"{name} ({seen[name]})"
            seen[name] = 1
            columns.append(name)
        return columns


def text_cells(rows: Sequence[Sequence[str]], width: int) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pa.table({str(place): pa.array(column, pa.string()) for place, column in enumerate(columns)})
