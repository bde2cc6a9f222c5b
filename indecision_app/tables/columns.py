"""A column of cells, seen as numbers or as classes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import limits, names
from .cells import as_indices, as_lists, as_numbers, as_numpy, as_text, comma_votes
from .errors import InputError, listed, quoted

T = TypeVar("T")
SLACK = 1e-6  # rounding may put a probability this far outside [0, 1]
_MOST_SPELLINGS = 4 * limits.MAX_CLASSES
_VECTOR = re.compile(r"\s*\[[-+\d\s.,eE]+\]\s*")


@dataclass(frozen=True, eq=False)
class Levels:
    """A column's distinct values in sorted order, each in its commonest spelling. The empty cell is one of them."""

    names: tuple[str, ...]
    codes: np.ndarray
    totals: np.ndarray

    def seen(self, rows: np.ndarray | None = None) -> dict[str, int]:
        """How often each non-empty value occurs in the rows of this mask."""
        totals = self.totals if rows is None or rows.all() else np.bincount(self.codes[rows], minlength=len(self.names))
        return {name: int(total) for name, total in zip(self.names, totals, strict=True) if name and total}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pa.ChunkedArray
    decimal_comma: bool = False
    element: tuple[int, int] | None = None  # (place, length), when this is one element of a column of vectors

    def parse(self, per_cent: float = 100) -> np.ndarray:
        return parse_together([self], per_cent)[:, 0]

    @cached_property
    def numbers(self) -> np.ndarray:
        values = self.parse()
        values.flags.writeable = False  # every reading of the table shares them
        return values

    @cached_property
    def finite(self) -> np.ndarray:
        missing = np.isnan(self.numbers)
        return self.numbers[~missing] if missing.any() else self.numbers

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most cells that hold anything hold a number."""
        if len(self.finite) in (0, len(self.cells)):
            return len(self.finite) > 0
        seen = self.levels.seen() if self.levels else {"many": len(self.cells)}
        return 2 * len(self.finite) >= sum(n for name, n in seen.items() if names.key(name) not in names.MISSING)

    @cached_property
    def has_fractions(self) -> bool:
        fractions = int(np.count_nonzero(self.finite % 1))
        return self.is_numeric and fractions > min(3, len(self.finite) // 10)  # a few may be means under the data

    def share_within(self, top: float) -> float:
        inside = np.count_nonzero((self.finite >= -SLACK) & (self.finite <= top + SLACK))
        return inside / max(1, len(self.finite))

    @cached_property
    def levels(self) -> Levels | None:
        """None if there are far more distinct values than there can be classes."""
        parts = self._each(lambda chunk, _: _encoded(self._chunk(chunk)))
        spellings: Counter[str] = Counter()
        for part in parts:
            if part is None or len(spellings) > _MOST_SPELLINGS:
                return None
            for text, total in zip(part[0], part[2].tolist(), strict=True):
                spellings[text.strip()] += total
        best = {names.key(text): text for text in sorted(spellings, key=lambda text: (spellings[text], text))}
        ordered = tuple(names.in_order(best.values()))
        places = {names.key(name): place for place, name in enumerate(ordered)}
        place_of = {text: places[names.key(text)] for text in spellings}
        codes = [
            np.array([place_of[text.strip()] for text in part[0]], np.int16).take(part[1]) for part in parts if part
        ]
        totals = np.bincount(list(place_of.values()), list(spellings.values()))
        return Levels(ordered, np.concatenate(codes), totals)

    def classes(self) -> Levels:
        if self.levels is None:
            raise InputError(
                f"{quoted(self.name)} has over {limits.MAX_CLASSES:,} distinct values: too many for classes or groups."
            )
        return self.levels

    def texts(self, start: int, length: int) -> list[str]:
        return [
            text for cells in self.cells.slice(start, length).chunks for text in as_text(self._own(cells)).to_pylist()
        ]

    def text(self, row: int) -> str:
        return self.texts(row, 1)[0].strip()

    def every(self, step: int) -> "Column":
        """One row in `step`."""
        chunks = zip(self.cells.chunks, self._starts(), strict=True)
        taken = [cells.take(as_indices(np.arange(-start % step, len(cells), step))) for cells, start in chunks]
        return replace(self, cells=pa.chunked_array([pa.concat_arrays(taken)]))

    def _own(self, cells: pa.Array) -> pa.Array:
        lists = as_lists(cells) if self.element else None
        if self.element is None or lists is None:
            return cells
        place, length = self.element
        fits = pc.equal(pc.list_value_length(lists), length).fill_null(False).to_numpy(zero_copy_only=False)
        return pc.list_element(lists.filter(fits), place).take(pa.array(np.cumsum(fits) - 1, mask=~fits))

    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.cells.chunks))][:-1]

    def _each(self, convert: Callable[[int, int], T]) -> list[T]:
        """`convert(chunk, its first row)` for each chunk; in threads if they are many, as Arrow releases the GIL."""
        chunks = range(self.cells.num_chunks)
        if len(self.cells) < 50_000:
            return list(map(convert, chunks, self._starts()))
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return list(pool.map(convert, chunks, self._starts()))

    def _chunk(self, number: int) -> pa.Array:
        return self._own(self.cells.chunk(number))


def parse_together(columns: list[Column], per_cent: float) -> np.ndarray:
    """Columns of one table as a matrix, filled a chunk of rows at a time, since one strided column is slow to fill."""
    values = np.empty((len(columns[0].cells), len(columns)))

    def fill(chunk: int, start: int) -> None:
        part = np.array(
            [as_numbers(c._chunk(chunk), decimal_comma=c.decimal_comma, per_cent=per_cent) for c in columns]
        )
        part[np.isinf(part)] = np.nan
        values[start : start + part.shape[1]] = part.T

    columns[0]._each(fill)
    return values


def _encoded(cells: pa.Array) -> tuple[list[str], np.ndarray, np.ndarray] | None:
    """The distinct texts, each cell's place among them, and their totals."""
    encoded = as_text(cells).dictionary_encode()
    if len(encoded.dictionary) > _MOST_SPELLINGS:
        return None
    places = as_numpy(encoded.indices, np.int32)
    return (
        encoded.dictionary.to_pylist(),
        places.astype(np.int16),
        np.bincount(places, minlength=len(encoded.dictionary)),
    )


class ColumnPlan:
    """What a file's first rows say about its columns: the decimal mark, and which hold vectors."""

    def __init__(self, column_names: list[str], cells: pa.Table, *, comma_is_usual: bool) -> None:
        heads = [column.slice(0, max(20, 5_000 // len(column_names))).combine_chunks() for column in cells.columns]
        votes = [comma_votes(as_text(head).to_pylist()) for head in heads]
        usual = sum(votes) or (1 if comma_is_usual else -1)
        self._plan: list[tuple[int, str, bool, tuple[int, int] | None]] = []
        for place, (name, head, vote) in enumerate(zip(column_names, heads, votes, strict=True)):
            self._plan.append((place, name, (vote or usual) > 0, None))
            length = _vector_length(head)
            self._plan += [(place, f"{name}[{i}]", False, (i, length)) for i in range(length)]

    def columns(self, cells: pa.Table) -> dict[str, Column]:
        return {name: Column(name, cells.column(place), comma, element) for place, name, comma, element in self._plan}


def _vector_length(head: pa.Array) -> int:
    if not pa.types.is_nested(head.type) and not any(map(_VECTOR.fullmatch, as_text(head).to_pylist()[:20])):
        return 0
    lists = as_lists(head)
    lengths = Counter([] if lists is None else pc.list_value_length(lists).drop_null().to_pylist())
    length = max(lengths, key=lengths.__getitem__, default=0)
    return length if length <= limits.MAX_CLASSES else 0


def match_names(wanted: Iterable[str], among: Iterable[str], what: str = "column") -> list[str]:
    """Each wanted name as `among` spells it, ignoring case and surrounding spaces."""
    among = list(among)
    spelled = {names.key(name): name for name in among}
    for name in (wanted := list(wanted)):
        if names.key(name) not in spelled:
            raise InputError(f"There is no {what} {quoted(name)}. The file has {listed(among)}.")
    return [spelled[names.key(name)] for name in wanted]
