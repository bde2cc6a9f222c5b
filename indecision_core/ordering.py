"""Putting rows in order quickly.

numpy sorts numbers several times quicker than it finds their order. So each row's number is packed into the last bits
of its key, the keys are sorted, and the order is read from those bits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from .checks import Floats, Ints, Mask

Bits = NDArray[np.uint64]
# Positive floats order as their bits do, and numpy sorts them quicker than whole numbers. Some programs make the
# processor take those below the least normal one for 0.
LEAST_NORMAL, INFINITY = 1 << 52, 0x7FF << 52  # as the bits of floats
KEY_BITS = 62  # so that a key, counted from LEAST_NORMAL, stays below INFINITY
PIECE = 2**15  # rows


@dataclass(frozen=True, eq=False)
class Ranking[T: (np.float64, np.uint64)]:
    """Row numbers in rising order of their values, with those values. Tied rows keep their order."""

    rows: Ints
    values: NDArray[T]

    def only(self, chosen: Mask) -> Ranking[T]:
        """Rank some of the rows, with no second sort. They keep their numbers."""
        if chosen.all():
            return self
        places = np.flatnonzero(gathered(chosen, self.rows))
        return Ranking(gathered(self.rows, places), gathered(self.values, places))


def ranked[T: (np.float64, np.uint64)](values: NDArray[T]) -> Ranking[T]:
    rows = _rough_order(_rising_bits(values))
    in_order = gathered(values, rows)
    if (in_order[1:] >= in_order[:-1]).all():
        return Ranking(rows, in_order)
    mended = np.argsort(in_order, kind="stable")  # quick on values that are nearly in order
    return Ranking(rows[mended], in_order[mended])


def _rising_bits(values: Floats | Bits) -> Bits:
    """Make new whole numbers that order as the values do."""
    if values.dtype.kind == "u":
        return values.astype(np.uint64)
    bits = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # adding zero makes -0.0 the same as 0.0
    if bits.min(initial=0) < 0:  # the bits of negative floats run backwards, and must come first
        bits ^= (bits >> 63) | np.int64(-(2**63))
    return bits.view(np.uint64)


def _rough_order(keys: Bits) -> Ints:
    """Order the rows by as many of their keys' first bits as leave room for a row's number. The keys are used up."""
    row_bits, least, most = _bits_to_number(len(keys)), int(keys.min(initial=2**64 - 1)), int(keys.max(initial=0))
    dropped = max((most - least).bit_length() + row_bits - KEY_BITS, 0)
    for piece in pieces(len(keys)):
        own = keys[piece]
        own -= least
        own >>= dropped
        own <<= row_bits
        own += np.arange(LEAST_NORMAL + piece.start, LEAST_NORMAL + piece.stop, dtype=np.uint64)
    keys.view(np.float64).sort()
    keys &= (1 << row_bits) - 1
    return keys.view(np.int64)


def _bits_to_number(things: int) -> int:
    return max(things - 1, 1).bit_length()


def _sort(keys: Bits) -> None:
    """Sort in place, as floats where that is safe."""
    are_floats = keys.min(initial=LEAST_NORMAL) >= LEAST_NORMAL and keys.max(initial=0) < INFINITY
    keys.view(np.float64 if are_floats else np.uint64).sort()


def sorted_with_flags(levels: Floats, flags: Mask) -> tuple[Floats, Mask]:
    """Sort levels that each carry a flag. The flag rides in the sign's bit, so no order need be found."""
    if levels.size and levels.min() < 0:
        below = levels < 0
        low, high = sorted_with_flags(-levels[below], flags[below]), sorted_with_flags(levels[~below], flags[~below])
        return np.r_[-low[0][::-1], high[0]], np.r_[low[1][::-1], high[1]]
    keys = levels.view(np.uint64) << 1
    keys |= flags
    _sort(keys)
    flags = (keys.astype(np.uint8) & 1).view(np.bool_)
    keys >>= 1
    return keys.view(np.float64), flags


def members(cells: Ints, n_cells: int) -> Sequence[Ints]:
    """The rows of each cell. Those in cell −1 are in none."""
    from scipy import sparse  # slow to load, and only groups need it

    # A table with one entry a row is turned into columns by a counting sort, several times quicker than numpy's.
    index = sparse.get_index_dtype(maxval=max(len(cells), n_cells) + 1)
    columns, row_starts = np.add(cells, 1, dtype=index), np.arange(len(cells) + 1, dtype=index)
    if columns.min(initial=0) < 0 or columns.max(initial=0) > n_cells:  # scipy would write outside its arrays
        raise ValueError(f"groups or classes must be numbered from -1 to {n_cells - 1}")
    by_row = sparse.csr_array((np.ones(len(cells), bool), columns, row_starts), shape=(len(cells), n_cells + 1))
    by_cell = by_row.tocsc()
    return np.split(by_cell.indices.astype(np.intp), by_cell.indptr[1:-1])[1:]


def gathered[Array: NDArray[np.generic]](values: Array, rows: Ints) -> Array:
    """`values[rows]`, for rows known to exist. With no error to raise, numpy fetches scattered rows much quicker."""
    return cast("Array", values.take(rows, axis=0, mode="wrap"))


def rows_of(chosen: Mask) -> Ints | slice:
    """Give an index that picks these rows quicker than their mask does, and with no copy if they are all of them."""
    return slice(None) if chosen.all() else np.flatnonzero(chosen)


def pieces(rows: int) -> Iterator[slice]:
    """Cut rows into runs that stay in the processor's cache, where many passes over them cost little more than one."""
    return (slice(start, min(start + PIECE, rows)) for start in range(0, rows, PIECE))
