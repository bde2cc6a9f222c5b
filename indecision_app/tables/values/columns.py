"""A column of cells, seen as numbers or as classes."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import limits
from ..errors import InputError, quoted
from ..formats.rows import Batch, Rows
from . import names
from .cells import as_arrow, as_letters, as_lists, as_mask, as_numpy, as_strings, as_text
from .decimals import Convention
from .number_block import NumberBlock
from .numerals import Numbers, as_numbers
from .scales import outside

_MOST_SPELLINGS = 4 * limits.MAX_CLASSES
_COMPARABLE = ("int", "uint", "bool", "string", "large_string")
_VECTOR = re.compile(r"\s*\[[-+\d\s.,eE]+\]\s*")


@dataclass(frozen=True, eq=False)
class Levels:
    """A column's distinct values in sorted order, each in its commonest spelling. The empty cell is one of them."""

    names: tuple[str, ...]
    codes: np.ndarray
    totals: np.ndarray

    def seen(self, rows: np.ndarray | None = None, *, empty: bool = False) -> dict[str, int]:
        """Say how often each value occurs in the rows of this mask; the empty cell only if asked for."""
        totals = self.totals if rows is None or rows.all() else np.bincount(self.codes[rows], minlength=len(self.names))
        return {name: int(total) for name, total in zip(self.names, totals, strict=True) if (name or empty) and total}


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table, which can be read as numbers or as classes. Each reading is made once and kept."""

    name: str
    cells: pa.ChunkedArray
    element: tuple[int, int] | None = None  # (place, length), when this is one element of a column of vectors
    thousands: str = ""  # the mark that makes 1,234 or 1.234 over a thousand
    held: tuple[NumberBlock, int] | None = None  # a block that has its numbers, and its place among the block's
    _by_mark: dict[str, Column] = field(default_factory=dict, init=False, repr=False)

    def with_thousands_mark(self, mark: str) -> Column:
        """Return the column with this mark read as one between thousands."""
        if mark == self.thousands or (mark == "," and "decimal comma" not in self._parsed.written):
            return self
        return self._by_mark.setdefault(mark, replace(self, thousands=mark))

    def parse(self, scale: str = "probability") -> Numbers:
        """Return the numbers, where 65% is 0.65 on any scale but percent."""
        same = scale != "percent" or "percent sign" not in self._parsed.written
        return self._parsed if same else parse_together([self], scale)

    @cached_property
    def _parsed(self) -> Numbers:
        parsed = parse_together([self], "probability")
        parsed.values.flags.writeable = False  # every reading of the table shares them
        return parsed

    @property
    def numbers(self) -> np.ndarray:
        return self._parsed.values

    @property
    def exact_numbers(self) -> np.ndarray:
        """The numbers, with NaN for a cell such as <2 that only gives a limit."""
        return self.numbers if self._parsed.sides is None else np.where(self._parsed.sides, np.nan, self.numbers)

    @cached_property
    def finite(self) -> np.ndarray:
        finite = np.isfinite(self.numbers)
        return self.numbers if finite.all() else self.numbers[finite]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most cells that hold anything hold a number."""
        if len(self.finite) in (0, len(self.cells)):
            return len(self.finite) > 0
        seen = self.levels.seen() if self.levels else {"many": len(self.cells)}
        filled = sum(n for name, n in seen.items() if not names.is_missing(name))
        return 2 * int(np.count_nonzero(~np.isnan(self.numbers))) >= filled

    @cached_property
    def has_fractions(self) -> bool:
        fractions = int(np.count_nonzero(self.finite != np.floor(self.finite)))
        return self.is_numeric and fractions > min(3, len(self.finite) // 10)  # a few may be means under the data

    @property
    def is_empty(self) -> bool:
        """Whether every cell is blank, NA or the like."""
        return self.levels is not None and all(map(names.is_missing, self.levels.seen()))

    def share_within(self, scale: str) -> float:
        return np.count_nonzero(~outside(self.finite, scale)) / max(1, len(self.finite))

    @cached_property
    def exact_levels(self) -> Levels | None:
        """The distinct values, keeping apart those that differ by case. It is None if they are too many."""
        parts = self._each(lambda chunk: _encoded(self._chunk(chunk)))
        spellings: Counter[str] = Counter()
        for part in parts:
            if part is None or len(spellings) > _MOST_SPELLINGS:
                return None
            for text, total in zip(part.texts, part.totals.tolist(), strict=True):
                spellings[text.strip()] += total
        ordered, place_of, totals = _merged(spellings, names.cased_key)
        codes = [_recoded(part.places, [place_of[text.strip()] for text in part.texts]) for part in parts if part]
        return Levels(ordered, np.concatenate(codes, dtype=np.int16), totals)

    @cached_property
    def levels(self) -> Levels | None:
        """The distinct values, whatever their case. It is None if they are too many to be classes."""
        exact = self.exact_levels
        if exact is None or not names.twins(exact.names):
            return exact
        ordered, place_of, totals = _merged(exact.seen(empty=True), names.key)
        return Levels(ordered, _recoded(exact.codes, [place_of[name] for name in exact.names]), totals)

    def classes(self, *, exact: bool = False) -> Levels:
        """Return `levels` or `exact_levels`, and refuse a column that has too many."""
        levels = self.exact_levels if exact else self.levels
        if levels is None:
            raise InputError(
                f"{quoted(self.name)} has over {limits.MAX_CLASSES:,} distinct values: too many for classes or groups."
            )
        return levels

    def trimmed(self) -> pa.ChunkedArray:
        parts = self._each(lambda chunk: pc.utf8_trim_whitespace(as_text(self._chunk(chunk))))
        return pa.chunked_array(parts, pa.string())

    @cached_property
    def distinct(self) -> tuple[pa.Array, np.ndarray]:
        """The trimmed texts, of which there may be millions, and each row's place among them."""
        texts = self.trimmed()
        if self.held and self.cells.null_count:  # 0.10 is one value, whether or not its text was dropped
            numbers = as_arrow(self.numbers)
            texts = pc.if_else(pc.is_nan(numbers), texts, as_text(numbers))
        chunks = texts.dictionary_encode().chunks  # they share one dictionary
        return chunks[-1].dictionary, np.concatenate([as_numpy(chunk.indices, np.int32) for chunk in chunks])

    @cached_property
    def gaps(self) -> np.ndarray:
        """Which cells are empty, NA or the like."""
        values, places = self.distinct
        return as_mask(pc.is_in(pc.ascii_lower(values), as_strings(tuple(names.MISSING))))[places]

    def parts(self) -> Iterator[pa.Array]:
        return map(self._chunk, range(self.cells.num_chunks))

    def texts(self, start: int, length: int) -> list[str]:
        rows = np.arange(start, min(start + length, len(self.cells)))
        return as_text(self.at(rows)._chunk(0)).to_pylist() if len(rows) else []

    def text(self, row: int) -> str:
        return self.texts(row, 1)[0].strip()

    def at(self, rows: np.ndarray) -> Column:
        """Take these rows, which must be in order. If the text of any was dropped, all are taken as numbers."""
        bounds, taken = np.searchsorted(rows, self._starts), []
        for chunk in np.flatnonzero(np.diff(bounds)).tolist():
            own = rows[bounds[chunk] : bounds[chunk + 1]] - self._starts[chunk]
            if self.held and self._in_place_of(chunk) is not None:
                taken = [as_arrow(self.held[0].values[rows, self.held[1]])]
                break
            cells = self.cells.chunk(chunk).take(as_arrow(own))
            taken.append(cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells)
        return replace(self, cells=pa.chunked_array([pa.concat_arrays(taken)]), held=None)

    def _in_place_of(self, chunk: int) -> np.ndarray | None:
        """Return the numbers of a chunk whose text was dropped."""
        if self.held is None or (cells := self.cells.chunk(chunk)).null_count < len(cells):
            return None
        numbers = self.held[0].values[self._starts[chunk] : self._starts[chunk + 1], self.held[1]]
        return None if np.isnan(numbers[:1]).all() else numbers

    def _chunk(self, chunk: int) -> pa.Array:
        if (numbers := self._in_place_of(chunk)) is not None:
            return as_arrow(numbers)
        cells = self.cells.chunk(chunk)
        lists = as_lists(cells) if self.element else None
        if self.element is None or lists is None:
            return cells
        place, length = self.element
        fits = pc.equal(pc.list_value_length(lists), length).fill_null(False).to_numpy(zero_copy_only=False)
        return pc.list_element(lists.filter(fits), place).take(pa.array(np.cumsum(fits) - 1, mask=~fits))

    @cached_property
    def _starts(self) -> np.ndarray:
        """Each chunk's first row, and then the end."""
        return np.cumsum([0, *map(len, self.cells.chunks)])

    def _each[T](self, convert: Callable[[int], T]) -> list[T]:
        """Call `convert` with the number of each chunk."""
        return _mapped(convert, range(self.cells.num_chunks), in_threads=len(self.cells) >= 50_000)


Columns = Mapping[str, Column]


def _mapped[Item, T](work: Callable[[Item], T], items: Collection[Item], *, in_threads: bool) -> list[T]:
    """Do the work for each item. Threads pay on long columns, since Arrow releases the GIL."""
    if not in_threads or len(items) == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, items))


def parse_together(columns: list[Column], scale: str) -> Numbers:
    """Read columns as numbers: an array of shape (n,) for one column, and (n, K) for several.

    The matrix is filled a chunk of rows at a time, since filling it column by column is slow.
    """
    per_cent = 1 if scale == "percent" else 100
    if len(columns) == 1 == columns[0].cells.num_chunks:
        return as_numbers(columns[0]._chunk(0), columns[0].thousands, per_cent)
    if (held := _held_together(columns)) is not None:
        return Numbers(held)
    values = np.empty((len(columns[0].cells), len(columns)))
    sides = np.zeros(values.shape, np.int8)  # untouched pages cost nothing

    def fill(chunk: int) -> set[str]:
        parts = [as_numbers(column._chunk(chunk), column.thousands, per_cent) for column in columns]
        rows = slice(*columns[0]._starts[chunk : chunk + 2])
        values[rows] = np.array([part.values for part in parts]).T if parts[1:] else parts[0].values[:, None]
        for place, part in enumerate(parts):
            if part.sides is not None:
                sides[rows, place] = part.sides
        return {word for part in parts for word in part.written}

    written = frozenset[str]().union(*columns[0]._each(fill))
    shape = values.shape[:1] if len(columns) == 1 else values.shape
    return Numbers(values.reshape(shape), sides.reshape(shape) if "censored" in written else None, written)


def _held_together(columns: list[Column]) -> np.ndarray | None:
    """Return the columns' numbers from a block that has them all: its own matrix, if they are all of it and in its
    order.
    """
    held = [column.held for column in columns if column.held and column.thousands != "."]
    if len(held) < len(columns) or not (block := held[0][0]).plain:
        return None
    places = [place for _, place in held]
    if places == list(range(len(block.places))):
        return block.values if places[1:] else block.values[:, 0]
    return block.values.take(places if places[1:] else places[0], axis=1)


def _recoded(codes: np.ndarray, places: list[int]) -> np.ndarray:
    return np.array(places, np.int16).take(codes)


def _merged(
    spellings: Mapping[str, int], key: Callable[[str], str]
) -> tuple[tuple[str, ...], dict[str, int], np.ndarray]:
    """Return each key's commonest spelling in sorted order, every spelling's place among them, and their totals."""
    best = {key(text): text for text in sorted(spellings, key=lambda text: (spellings[text], text))}
    ordered = tuple(names.in_order(best.values()))
    places = {key(name): place for place, name in enumerate(ordered)}
    place_of = {text: places[key(text)] for text in spellings}
    return ordered, place_of, np.bincount(list(place_of.values()), list(spellings.values()))


class _Encoded(NamedTuple):
    texts: list[str]  # each distinct text once
    places: np.ndarray  # each cell's place among them
    totals: np.ndarray  # how many cells have each


def _encoded(cells: pa.Array) -> _Encoded | None:
    """Tally the texts of some cells. The result is None if they are too varied to be classes."""
    if found := _few_values(cells):
        return found
    encoded = as_text(cells).dictionary_encode()
    if len(encoded.dictionary) > _MOST_SPELLINGS:
        return None
    places = as_numpy(encoded.indices, np.int32)
    totals = np.bincount(places, minlength=len(encoded.dictionary))
    return _Encoded(encoded.dictionary.to_pylist(), places.astype(np.int16), totals)


def _few_values(cells: pa.Array) -> _Encoded | None:
    """Tally cells that have at most three values, or return None.

    Most truths have two values, and comparing with each is several times quicker than hashing.
    """
    coded = cells.indices if pa.types.is_dictionary(cells.type) else cells
    if len(cells) < 10_000 or cells.null_count or not str(coded.type).startswith(_COMPARABLE):
        return None
    if len(values := coded.slice(0, 1000).unique()) > 3:
        return None
    if (letters := as_letters(coded)) is not None:
        masks = [letters == ord(value) for value in values.to_pylist()]
    else:
        masks = _mapped(lambda value: as_mask(pc.equal(coded, value)), values, in_threads=len(cells) > 500_000)
    totals = np.array(list(map(np.count_nonzero, masks)))
    if totals.sum() < len(cells):
        return None
    places = sum((k * mask.view(np.int8) for k, mask in enumerate(masks) if k), np.zeros(len(cells), np.int8))
    return _Encoded(as_text(values if coded is cells else cells.dictionary.take(values)).to_pylist(), places, totals)


class ColumnPlan:
    """What a file's first rows say about its columns: how numbers are written, and which hold vectors."""

    def __init__(self, rows: Rows, first: Batch) -> None:
        column_names, n_rows = rows.columns, max(20, 5_000 // len(rows.headings))
        heads = [column.combine_chunks() for column in first.cells.slice(0, n_rows).columns]
        texts = ([text.strip() for text in as_text(head).to_pylist()] for head in heads)
        self.convention = Convention(dict(zip(column_names, texts, strict=True)), rows.separator)
        self._plan: list[tuple[int, str, tuple[int, int] | None]] = []
        for place, (name, head) in enumerate(zip(column_names, heads, strict=True)):
            length = _vector_length(head)
            self._plan += [(place, name, None), *((place, f"{name}[{i}]", (i, length)) for i in range(length))]

    def columns(self, cells: pa.Table, block: NumberBlock | None = None) -> dict[str, Column]:
        held = {place: (block, own) for own, place in enumerate(block.places)} if block else {}
        return {
            name: Column(name, cells.column(place), element, held=None if element else held.get(place))
            for place, name, element in self._plan
        }


def _vector_length(head: pa.Array) -> int:
    if not pa.types.is_nested(head.type) and not any(map(_VECTOR.fullmatch, as_text(head).to_pylist()[:20])):
        return 0
    lists = as_lists(head)
    lengths = Counter([] if lists is None else pc.list_value_length(lists).drop_null().to_pylist())
    length = max(lengths, key=lengths.__getitem__, default=0)
    return length if length <= limits.MAX_CLASSES else 0
