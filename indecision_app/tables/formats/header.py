"""Finding the header among a file's first rows, under any title."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from .. import limits
from ..errors import InputError
from ..values import names
from ..values.cells import looks_numeric

HEAD_ROWS = 200
_KNOWN = names.SCORE | names.SURELY_TRUTH | names.MAYBE_TRUTH | {"y"}
_DESCRIPTION = re.compile(
    r"[(\[].*[)\]]|<\w+>|[%$€£]|:?-{3,}:?|[a-zµ]{1,4}/[a-zµ]{1,3}\d?|0 ?(-|–|to) ?10*|units?|percent|prob(ability)?"
    r"|continuous|discrete|meta|class|ignore"  # Orange
    r"|numeric|nominal|categorical|string|text|(float|int)\d*|integer|double|bool(ean)?"
)


@dataclass(frozen=True)
class Header:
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
    """Whether a cell gives a unit or a type, as rows under a header do."""
    return bool(_DESCRIPTION.fullmatch(cell.casefold()))


def find_header(rows: list[list[str]]) -> Header:
    filled = {i: [cell.strip() for cell in row] for i, row in enumerate(rows) if "".join(row).strip()}
    if not filled:
        raise InputError("The file is empty.")
    with_numbers = [row for row in filled.values() if any(map(looks_numeric, row))] or list(filled.values())
    width = max(Counter(map(len, with_numbers)).items(), key=lambda item: item[::-1])[0]
    limits.check(max(map(len, rows)), limits.MAX_COLUMNS, "columns")
    body = [row for row in with_numbers if len(row) == width]
    columns = list(zip(*body, strict=True))
    numeric = [j for j, column in enumerate(columns) if 2 * sum(map(looks_numeric, column)) > sum(map(bool, column))]
    # The first heading is often empty (an index), and so is the last in Weka's distributions.
    least = max(min(2, width), sum(all(column) for column in columns) // 2)
    wide = {i: row for i, row in filled.items() if sum(map(bool, row)) >= least or (len(row) > 1 and not row[0])}
    wide = wide or filled
    ranks = {i: _rank(row, width, numeric, columns) for i, row in wide.items()}
    data = next((i for i, j in pairwise(wide) if j == i + 1 and not ranks[i] and not ranks[j]), len(rows))
    above = [i for i in wide if i < data and ranks[i]] if numeric else [min(wide)]
    if not above:
        return replace(_no_header(rows, filled, min(wide), width), numeric=tuple(numeric))
    at = max(above, key=lambda i: (ranks[i], sum(names.says(c, _KNOWN) for c in wide[i]), i - 1 not in filled, -i))
    while at - 1 in wide and sum(map(bool, wide[at - 1])) >= sum(map(bool, wide[at])) and _only_describes(wide[at]):
        at -= 1
    header = _fitted(rows[at], at, [row for i, row in filled.items() if i > at and len(row) == width], width)
    return replace(header, numeric=tuple(j for j in numeric if j < len(header.headings)))


def _only_describes(row: list[str]) -> bool:
    """Whether a row is one of units or types. A word such as class is as likely to be a heading."""
    sure = [cell for cell in row if describes_column(cell) and cell.casefold() not in _KNOWN | {"text"}]
    return 2 * len(sure) > sum(map(bool, row)) or "continuous" in row


def _rank(row: list[str], width: int, numeric: list[int], columns: list[tuple[str, ...]]) -> int:
    """How many columns of numbers this row gives a name to."""
    if len(row) == width - 1 and not any(map(looks_numeric, row)):
        row = ["row names", *row]
    cells = {j: row[j] for j in numeric if j < len(row)}
    named = sum(not looks_numeric(c) and not names.is_missing(c) and c[0] != "#" for c in cells.values())
    over_fractions = [c for j, c in cells.items() if c.isdigit() and not all(x.isdigit() for x in columns[j])]
    class_numbers = len(set(over_fractions)) == len(over_fractions) > 1
    recurs = any(cell and columns[j].count(cell) > 1 for j, cell in enumerate(row[:width]) if j not in cells)
    return 0 if recurs else named + class_numbers * len(over_fractions)


def _no_header(rows: list[list[str]], filled: dict[int, list[str]], first: int, width: int) -> Header:
    if first - 1 in filled and len(rows[first - 1]) == width > 1 and names.says(rows[first - 1][0], _KNOWN):
        return Header(tuple(rows[first - 1]), first)
    return Header(("",) * width, first, present=False)


def _fitted(headings: list[str], at: int, body: list[list[str]], width: int) -> Header:
    """The header, made as wide as the rows under it."""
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
