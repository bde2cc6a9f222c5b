"""A long file's columns of probabilities, held as one matrix in place of their text, which is larger still.

Text is dropped only where nobody will ask for it: not in the first batch, nor near any cell but a number from 0 to 1.
"""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from .. import limits
from ..formats import decoding
from ..layout import MOST_GROUPS
from .decimals import shows_point
from .numerals import as_numbers, as_plain_floats

_LIKELY_FEATURES = range(3, 20)  # so many columns of fractions are seldom all scores, and may never need parsing
_SHORT_CELL = 4  # bytes; a file of shorter ones, or a compressed one, makes the matrix grow


class NumberBlock:
    """`values` has a row for each case, and a column for each of the file's `places`."""

    def __init__(self, fractions: list[int], most_rows: int) -> None:
        self.places, self._fractions = range(fractions[0], fractions[-1] + 1), fractions
        self.values = np.empty((most_rows, len(self.places)))  # untouched pages cost nothing
        self.plain = True  # whether every number is written in a way that no setting reads differently
        self._n_rows, self._worker = 0, ThreadPoolExecutor(1)
        self._parts: list[Future[pa.Table]] = []

    @classmethod
    def fitting(cls, first: pa.Table, size: int) -> NumberBlock | None:
        """Return a block for a text file of `size` bytes that starts with these cells, if it would gain by one."""
        if size < 8 * decoding.BLOCK_SIZE:
            return None
        heads = (column.combine_chunks() for column in first.slice(0, 2000).columns)
        found = [place for place, head in enumerate(heads) if _are_probabilities(head)]
        if not found or len(found) in _LIKELY_FEATURES or found[-1] - found[0] >= 2 * len(found):
            return None
        return cls(found, min(size // _SHORT_CELL, limits.MAX_CELLS) // first.num_columns)

    def add(self, cells: pa.Table) -> None:
        """Take a batch of cells. They are parsed while the next batch is read, and never lag further than that."""
        self._parts.append(self._worker.submit(self._parsed, cells, keep_text=not self._parts))
        if len(self._parts) > 1:
            self._parts[-2].result()

    def finish(self) -> list[pa.Table]:
        """Return the cells that were added, with a chunk of nulls wherever text was dropped."""
        self._worker.shutdown()
        self.values.resize((self._n_rows, len(self.places)), refcheck=False)
        self.values.flags.writeable = False
        return [part.result() for part in self._parts]

    def _parsed(self, cells: pa.Table, *, keep_text: bool) -> pa.Table:
        if (needed := self._n_rows + len(cells)) > len(self.values):
            self.values.resize((needed, len(self.places)), refcheck=False)  # in place: nothing views it yet
        chunks = []
        for chunk in filter(len, cells.to_batches()):
            columns, nothing = chunk.columns, pa.nulls(len(chunk), pa.string())
            numbers = self._numbers(columns[self.places.start : self.places.stop])
            self.values[self._n_rows : self._n_rows + len(chunk)] = numbers.T
            self._n_rows += len(chunk)
            if self.plain and not keep_text:
                in_range = (numbers.min(axis=1) >= 0) & (numbers.max(axis=1) <= 1)
                for place in self._fractions:
                    if in_range[place - self.places.start]:
                        columns[place] = nothing
            chunks.append(pa.RecordBatch.from_arrays(columns, schema=cells.schema))
        return pa.Table.from_batches(chunks, cells.schema)

    def _numbers(self, columns: list[pa.Array]) -> np.ndarray:
        """Parse the columns into a matrix that has a row for each of them."""
        if (together := as_plain_floats(pa.concat_arrays(columns) if columns[1:] else columns[0])) is not None:
            return together.reshape(len(columns), -1)
        parts = list(map(as_numbers, columns))
        self.plain &= not any(part.written for part in parts)
        return np.array([part.values for part in parts])


def _are_probabilities(head: pa.Array) -> bool:
    """Tell whether cells are numbers from 0 to 1 that are too varied to be groups, whose spelling would matter."""
    if len(head.unique()) <= MOST_GROUPS or not shows_point(head):
        return False
    numbers = as_numbers(head).values
    return not ((numbers < 0) | (numbers > 1)).any()
