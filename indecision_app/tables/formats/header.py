"""Finding the header among a file's first rows, under any title."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .. import limits
from ..errors import InputError
from ..values import hints, names
from ..values.cells import looks_numeric

type _NumberedRows = dict[int, list[str]]  # by their index in the file

HEAD_ROWS = 200
_KNOWN = hints.SCORE | hints.SURELY_TRUTH | hints.MAYBE_TRUTH | {"y"}
_DESCRIPTION = re.compile(
    r"[(\[].*[)\]]|<\w+>|[%$€£]|:?-{3,}:?|[a-zµ]{1,4}/[a-zµ]{1,3}\d?|0 ?(-|–|to) ?10*|units?|percent|prob(ability)?"
    r"|continuous|discrete|meta|class|ignore"  # Orange
    r"|numeric|nominal|categorical|string|text|(float|int)\d*|integer|double|bool(ean)?"
)


@dataclass(frozen=True)
class Header:
    """The headings of a table, and where its data start."""

    headings: tuple[str, ...]
    start: int  # index of the first row of data
    present: bool = True
    padding: int = 0  # how many empty headings were added at the end
    numeric: tuple[int, ...] = ()  # the columns that mostly hold numbers

    @property
    def notices(self) -> tuple[str, ...]:
        if not self.present:
            return (f"The file has no header, so its columns are numbered and the data start at row {self.start + 1}.",)
        return (f"The header is row {self.start}; what is above it is ignored.",) if self.start > 1 else ()


def describes_column(cell: str) -> bool:
    """Tell whether a cell gives a unit or a type, as rows under a header do."""
    return bool(_DESCRIPTION.fullmatch(cell.casefold()))


@dataclass(frozen=True)
class _Body:
    """The shape of the data, judged on the rows that hold a number and have the commonest width."""

    width: int
    columns: list[tuple[str, ...]]
    numeric: list[int]  # the places of the columns that mostly hold numbers

    @classmethod
    def of(cls, rows: list[list[str]]) -> _Body:
        with_numbers = [row for row in rows if _has_number(row)] or rows
        widths = Counter(map(len, with_numbers))
        width = max(widths, key=lambda width: (widths[width], width))
        columns = list(zip(*(row for row in with_numbers if len(row) == width), strict=True))
        numeric = [j for j, cells in enumerate(columns) if 2 * sum(map(looks_numeric, cells)) > _n_filled(cells)]
        return cls(width, columns, numeric)

    def without_titles(self, rows: _NumberedRows) -> _NumberedRows:
        """Keep the rows that fill enough cells to be a header or data, or all of them if none does."""
        # The first heading is often empty (an index), and so is the last in Weka's distributions.
        fewest = max(min(2, self.width), sum(map(all, self.columns)) // 2)
        kept = {i: row for i, row in rows.items() if _n_filled(row) >= fewest or (len(row) > 1 and not row[0])}
        return kept or rows

    def columns_named_by(self, row: list[str]) -> int:
        """Count the columns of numbers to which this row gives a name. A row of data names none."""
        if len(row) == self.width - 1 and not _has_number(row):
            row = ["row names", *row]
        if self._repeats_a_text(row):
            return 0
        cells = {j: row[j] for j in self.numeric if j < len(row)}
        n_words = sum(map(_is_word, cells.values()))
        # Distinct whole numbers above columns of fractions are the names of classes.
        numbers = [cell for j, cell in cells.items() if cell.isdigit() and not all(map(str.isdigit, self.columns[j]))]
        are_classes = len(set(numbers)) == len(numbers) > 1
        return n_words + len(numbers) if are_classes else n_words

    def _repeats_a_text(self, row: list[str]) -> bool:
        numeric = set(self.numeric)
        texts = {j: cell for j, cell in enumerate(row[: self.width]) if cell and j not in numeric}
        return any(self.columns[j].count(cell) > 1 for j, cell in texts.items())


def find_header(rows: list[list[str]]) -> Header:
    """Find the header among a file's first rows, or conclude that the file has none."""
    filled = {i: [cell.strip() for cell in row] for i, row in enumerate(rows) if "".join(row).strip()}
    if not filled:
        raise InputError("The file is empty.")
    limits.check(max(map(len, rows)), limits.MAX_COLUMNS, "columns")
    body = _Body.of(list(filled.values()))
    candidates = body.without_titles(filled)
    at = _likeliest_header(candidates, filled, body) if body.numeric else min(candidates)
    if at is None:
        header = _no_header(rows, filled, min(candidates), body.width)
    else:
        at = _above_units(at, candidates)
        below = [row for i, row in filled.items() if i > at and len(row) == body.width]
        header = _widened(rows[at], at, below, body.width)
    return replace(header, numeric=tuple(j for j in body.numeric if j < len(header.headings)))


def _likeliest_header(candidates: _NumberedRows, filled: _NumberedRows, body: _Body) -> int | None:
    """Choose the row above the data that names the most columns of numbers."""
    n_named = {i: body.columns_named_by(row) for i, row in candidates.items()}
    # The data start at the first two rows in succession that name nothing.
    starts = [i for i in candidates if n_named[i] == 0 and n_named.get(i + 1) == 0]
    first_data = min(starts, default=max(candidates) + 1)

    def merit(i: int) -> tuple[int, int, bool]:
        n_familiar = sum(hints.says(cell, _KNOWN) for cell in candidates[i])
        follows_a_gap = i - 1 not in filled
        return n_named[i], n_familiar, follows_a_gap

    return max((i for i in candidates if i < first_data and n_named[i]), key=merit, default=None)


def _above_units(at: int, rows: _NumberedRows) -> int:
    """Move up from a row of units or types to the headings that it describes."""
    while at - 1 in rows and _n_filled(rows[at - 1]) >= _n_filled(rows[at]) and _only_describes(rows[at]):
        at -= 1
    return at


def _n_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell)


def _has_number(row: list[str]) -> bool:
    return any(map(looks_numeric, row))


def _is_word(cell: str) -> bool:
    return not (looks_numeric(cell) or names.is_missing(cell) or cell.startswith("#"))


def _only_describes(row: list[str]) -> bool:
    """Tell whether a row is one of units or types. A word such as class is as likely to be a heading."""
    sure = [cell for cell in row if describes_column(cell) and cell.casefold() not in _KNOWN | {"text"}]
    return 2 * len(sure) > _n_filled(row) or "continuous" in row


def _no_header(rows: list[list[str]], filled: dict[int, list[str]], first: int, width: int) -> Header:
    if first - 1 in filled and len(rows[first - 1]) == width > 1 and hints.says(rows[first - 1][0], _KNOWN):
        return Header(tuple(rows[first - 1]), first)
    return Header(("",) * width, first, present=False)


def _widened(headings: list[str], at: int, body: list[list[str]], width: int) -> Header:
    """Make the header as wide as the rows under it."""
    missing = width - len(headings)
    if missing <= 0 or not body:
        return Header(tuple(headings), at + 1)
    if not any(row[-1] for row in body) or not headings[-1].strip() or names.key(headings[-1]) == "distribution":
        return Header((*headings, *[""] * missing), at + 1, padding=missing)
    if missing == 1 and len({row[0] for row in body}) == len(body):
        return Header(("", *headings), at + 1)  # R's write.table gives its row names no heading
    raise InputError(
        f"The header (row {at + 1}) has {len(headings)} cells but the rows have {width}. If numbers have decimal "
        "commas, separate the columns with semicolons or put the numbers in quotes."
    )
