"""Telling cases from the other rows of a table: empty rows, more headers, totals and footnotes.

A case with no score goes to review and is counted, so a row is set aside only on evidence that it is something else.
"""

import re
from collections.abc import Iterator, Sequence, Sized
from functools import cached_property
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..values import names
from ..values.cells import as_numpy, holds, looks_numeric
from .header import Header, describes_column
from .rows import Batch

_MOST_HEADER_ROWS = 4
_MOST_FOOTER_ROWS = 20
_SUMMARY = re.compile(
    r"(grand |sub ?|overall )?(totals?|sum|mean|average|avg|overall|moyenne|summe|gesamt|mittelwert)"
    r"( (score|rows|n|\d+))*"
)
_STATISTIC = re.compile(r"count|n|rows|median|min|max|minimum|maximum|std|sd|stdev|auc|accuracy")
_NOTE = re.compile(
    r"(sources?|notes?|quelle|fuente|n\.?b\.?)\s*:|[*†©]|(#+|-{2,}|//)(\s|$)|[-=_]{3,}$|\(?\d+ (rows?|records?)\b"
    r"|(generated|exported|created|printed|downloaded|extracted|prepared|updated)( (on|at|by|from|with)\b|:|$)"
    r"|copyright\b|confidential\b|end of (report|file|data)|```|\x1a",
    re.IGNORECASE,
)
_FAILURE = re.compile(r"err|fail|time.?out|timed|pending|unknown|missing|invalid|no score|avail|^#\w|^[<>≤≥]|^.?inf")


def mark_non_cases(batches: Iterator[Batch], header: Header) -> Iterator[Batch]:
    """Pass on batches of text cells, marking the rows that are not cases."""
    held: list[Batch] = []  # the rows under the data may straddle the last two batches
    more_header: list[tuple[str, ...]] = []
    for batch in batches:
        cells = batch.cells
        batch.blank = _blank_rows(cells)
        _set_aside(batch, dict.fromkeys(_subtotals(cells), "a summary row"))
        if header.present and not held:
            rows = list(_more_header_rows(cells))
            more_header = [_row(cells, row) for row in rows]
            _set_aside(batch, dict.fromkeys(rows, "part of the header"))
        if header.present:
            _set_aside(batch, dict.fromkeys(_repeated_headers(cells, header, more_header), "the header again"))
        if len(held) == 2:
            yield held.pop(0)
        held.append(batch)
    if held:
        _mark_the_end(held)
    yield from held


def _mark_the_end(batches: list[Batch]) -> None:
    footer, start = _footer(pa.concat_tables(batch.cells for batch in batches)), 0
    for batch in batches:
        _set_aside(batch, {row - start: why for row, why in footer.items() if 0 <= row - start < len(batch.cells)})
        start += len(batch.cells)
    # In a single column an empty line is a missing score, but not those that merely end the file.
    if batch.cells.num_columns == 1 and (lines := _uncut_rows(batch)):
        ending = takewhile(lambda row: not lines[row] or row in batch.set_aside, reversed(range(len(lines))))
        batch.blank = np.array(sorted(set(ending) - set(batch.set_aside)), int)


def _uncut_rows(batch: Batch) -> Sequence[Sized]:
    return batch.raw_lines() if batch.raw_lines else batch.sheet_values or ()


def _set_aside(batch: Batch, rows: dict[int, str]) -> None:
    batch.set_aside = rows | batch.set_aside
    for row in rows:
        batch.unreadable.pop(row, None)


class _Neighbours:
    """A column's cells in nearby rows, against which one cell is judged."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = [cell for cell in cells if not names.is_missing(cell)]

    @cached_property
    def numeric(self) -> bool:
        return 2 * sum(map(_is_number, self.cells)) > len(self.cells)

    @cached_property
    def coded(self) -> bool:
        """Whether the cells are numbers, or ids such as A17."""
        codes = sum(any(map(str.isdigit, cell)) and " " not in cell for cell in self.cells)
        return self.numeric or 2 * codes > len(self.cells)

    @cached_property
    def free(self) -> bool:
        """Whether any text could belong here, as among names or comments."""
        return not self.coded and 2 * len(set(self.cells)) > len(self.cells)

    @cached_property
    def prose(self) -> bool:
        return not self.numeric and any(" " in cell for cell in self.cells)

    def resemble(self, cell: str) -> bool:
        return _is_number(cell) if self.numeric else _shape(cell) in map(_shape, self.cells)


def _is_number(cell: str) -> bool:
    return looks_numeric(cell) and not re.search(r"\d \d{1,2}\b", cell)  # Orange lists a column's values: 0 1


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.casefold())


def _texts(cells: pa.Table, start: int, stop: int) -> list[tuple[str, ...]]:
    columns = cells.slice(start, max(0, stop - start)).columns
    return list(zip(*([cell.strip() for cell in column.to_pylist()] for column in columns), strict=True))


def _row(cells: pa.Table, row: int) -> tuple[str, ...]:
    return _texts(cells, row, row + 1)[0]


def _filled(row: Sequence[str], others: list[tuple[str, ...]]) -> list[tuple[str, _Neighbours]]:
    """Return the row's first filled cells, each with its column's cells in the other rows."""
    places = [j for j, cell in enumerate(row) if not names.is_missing(cell)][:30]
    return [(row[j], _Neighbours([other[j] for other in others])) for j in places]


def _n_neighbours(cells: pa.Table) -> int:
    return max(10, min(200, 20_000 // cells.num_columns))


def _blank_rows(cells: pa.Table) -> np.ndarray:
    blank = np.full(len(cells), cells.num_columns > 1)  # in a single column, an empty line is a missing score
    for column in cells.columns:
        if blank.any():
            blank &= np.concatenate([as_numpy(pc.binary_length(chunk), np.int32) == 0 for chunk in column.chunks])
    return np.flatnonzero(blank)


def _rows_ending(column: pa.ChunkedArray, text: str) -> list[int]:
    """Return the rows whose cell ends with `text`. A look through the raw bytes rules out most columns at once."""
    if not any(holds(chunk, text) for chunk in column.chunks):
        return []
    return pc.indices_nonzero(pc.ends_with(column, text).combine_chunks()).to_pylist()


def _subtotals(cells: pa.Table) -> list[int]:
    """Find totals between groups of rows. Only among ids is a plain "Total" sure not to be a value."""
    first = cells.column(0)
    if not (rows := _rows_ending(first, "otal")):
        return []
    among_ids = _Neighbours(first.slice(0, 200).to_pylist()).coded
    pattern = re.compile(r"(.+ )?(sub[- ]?)?total" if among_ids else "sub[- ]?total", re.IGNORECASE)
    return [row for row, text in zip(rows, first.take(rows).to_pylist(), strict=True) if pattern.fullmatch(text)]


def _repeated_headers(cells: pa.Table, header: Header, more_header: list[tuple[str, ...]]) -> Iterator[int]:
    """Find the headers that recur where files were joined end to end, with their titles and units."""
    headings = [heading.strip() for heading in header.headings]
    places = [j for j in (*header.numeric, *range(len(headings))) if headings[j] and not looks_numeric(headings[j])]
    for row in _rows_ending(cells.column(places[0]), header.headings[places[0]]) if places else []:
        if [cell.strip('\ufeff"') for cell in _row(cells, row)] != headings:
            continue
        yield row
        for above in range(max(0, row - header.start + 1), row):
            if len(filled := list(filter(None, _row(cells, above)))) == 1 and not looks_numeric(filled[0]):
                yield above
        under = _texts(cells, row + 1, row + 1 + len(more_header))
        yield from (at for at, texts in enumerate(under, row + 1) if texts in more_header)


def _more_header_rows(cells: pa.Table) -> Iterator[int]:
    """Find the rows of units, types or descriptions between the header and the first case."""
    rows = _texts(cells, 0, _MOST_HEADER_ROWS + _n_neighbours(cells))
    data = [row for row in rows if any(map(_is_number, row))]
    for at, row in enumerate(rows[:_MOST_HEADER_ROWS]):
        filled = _filled(row, [other for other in data if other is not row])
        if not filled:
            if len(row) > 1 and set(row) - {""} == {"-"}:  # no column has a unit
                yield at
        elif data and _describes_the_columns(filled, width=len(row)):
            yield at
        else:
            return


def _describes_the_columns(filled: list[tuple[str, _Neighbours]], width: int) -> bool:
    """Tell a row of units or descriptions from a case, even from one whose score is an error message."""
    for cell, column in filled:
        if column.resemble(cell) or (column.numeric and _FAILURE.search(cell.casefold())):
            return False
    if any(describes_column(cell) for cell, _ in filled):
        return True
    misfits = [column for _, column in filled if not column.free]
    # One misfit beside free text may be a name and a broken score.
    enough = min(2, width, len(filled) + 1)
    return len(misfits) >= enough and any(column.numeric for column in misfits)


def _footer(cells: pa.Table) -> dict[int, str]:
    """Find the summary rows and footnotes under the last case, and say which each is."""
    end = len(cells) if any(_row(cells, len(cells) - 1)) else _end_of_text(cells)
    start = max(0, end - _MOST_FOOTER_ROWS - _n_neighbours(cells))
    rows = _texts(cells, start, end)
    data = [at for at, row in enumerate(rows) if _is_like_a_case(row)]
    found: dict[int, str] = {}
    doubtful: list[int] = []  # alone, Max may be somebody's name
    for at in reversed(range(max(1, len(rows) - _MOST_FOOTER_ROWS), len(rows))):
        filled = _filled(rows[at], [rows[above] for above in data if above < at])
        if not filled:
            continue
        text, column = filled[0]
        word = " ".join(names.words(text))
        if text in column.cells:
            break
        if _SUMMARY.fullmatch(word) or (_STATISTIC.fullmatch(word) and len(word) > 1 and not column.free):
            found[start + at] = "a summary row"
        elif _STATISTIC.fullmatch(word):
            doubtful.append(start + at)
        elif _is_footnote(filled, apart=len(rows[at]) > 1 and not any(rows[at - 1])):
            found[start + at] = "a footnote"
        else:
            break
    if "a summary row" in found.values():
        found |= dict.fromkeys(doubtful, "a summary row")
    return found


def _is_like_a_case(row: Sequence[str]) -> bool:
    n_filled = sum(1 for cell in row if cell)
    return n_filled >= min(2, len(row)) and any(map(_is_number, row))


def _end_of_text(cells: pa.Table) -> int:
    """Find where the filled rows end, since a sheet may run on for thousands of empty ones."""
    blank = _blank_rows(cells)
    return len(cells) - int(np.count_nonzero(blank == np.arange(len(cells) - len(blank), len(cells))))


def _is_footnote(filled: list[tuple[str, _Neighbours]], *, apart: bool) -> bool:
    """Tell whether a last row is a remark. An id or a class with no score is not."""
    (text, column), *rest = filled
    if column.resemble(text) or not column.cells:
        return False
    has_data = any(other.resemble(cell) for cell, other in rest)
    if _NOTE.match(text) and not (has_data and (column.free or (text.isalpha() and not column.numeric))):
        return True
    if has_data or (_FAILURE.search(text.casefold()) and len(text.split()) < 4):
        return False
    is_sentence = ": " in text or len(text.split()) > (1 if column.numeric else 2)
    return apart or (is_sentence and not column.prose)
