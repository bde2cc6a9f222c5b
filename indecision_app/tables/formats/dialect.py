"""How a text file parts its cells, and where its rows end. A stray quote never joins rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Protocol

from ..errors import InputError
from ..values import names
from ..values.cells import looks_numeric
from .decoding import LONGEST_LINE
from .header import HEAD_ROWS, Header

_MOST_ROWS_IN_A_CELL = 20  # a few rows may have been pasted into a cell; more are the table's own

csv.field_size_limit(max(csv.field_size_limit(), 4 * LONGEST_LINE))


class _CsvReader(Protocol):
    """What `csv.reader` returns. The standard library has no public name for it."""

    @property
    def line_num(self) -> int: ...

    def __iter__(self) -> Iterator[list[str]]: ...


@dataclass(frozen=True)
class Dialect:
    """How a text file encodes its characters and separates its cells and lines."""

    encoding: str = "utf-8"
    separator: str = ","
    spaced: bool = False  # spaces follow the separator, which Arrow cannot skip
    newline: str = "\n"
    headings: tuple[range, ...] = ()  # where each stands on its line, if columns are lined up with spaces

    def reader(self, lines: Iterable[str], *, strict: bool = False) -> _CsvReader:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=strict)

    def written(self, rows: Iterable[Sequence[str]]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.newline).writerows(rows)
        return text.getvalue()

    def cells_alone(self, line: str) -> list[str]:
        """Return the cells of one line, where a quote counts only if it closes at the end of a cell."""
        mark, gap = re.escape(self.separator), " *" if self.spaced else ""
        cell = rf'{mark}{gap}(?:"((?:[^"]|"")*+)"(?={mark}|$)|([^{mark}]*))'
        found = re.findall(cell, self.separator + line.rstrip("\r\n"))
        return [inside.replace('""', '"') or bare for inside, bare in found]


def guess_dialect(lines: list[str], encoding: str) -> Dialect:
    """Choose the separator that splits the first lines into the most numbers."""
    lines = [line for line in lines[:HEAD_ROWS] if line.strip()]
    newline = next((end for end in ("\r\n", "\n", "\r") if lines and lines[0].endswith(end)), "\n")

    def dialect(separator: str) -> Dialect:
        spaced = separator == " " or any(re.search(rf'{re.escape(separator)} +"[^"{separator}\r\n]', x) for x in lines)
        return Dialect(encoding, separator, spaced, newline)

    def numbers_found(separator: str) -> int:
        """How many cells are numbers if this is the separator; −1 if it does not split the usual row."""
        rows = [row for row, _ in split_rows(lines, dialect(separator))]
        widths = Counter(len(row) > 1 for row in rows)
        return sum(looks_numeric(c) for row in rows for c in row[:50]) if widths[True] > widths[False] / 2 else -1

    # In a single column, the comma of 0,65 separates nothing.
    one_number = re.compile(r"\s*[-+]?\d+,\d+\s*")
    if len(lines) > 1 and not re.search(r"[,;\t|]", lines[0]) and any(map(one_number.fullmatch, lines[1:2])):
        return dialect(";")
    found = {separator: numbers_found(separator) for separator in "\t;|,"}
    best = max(found, key=found.__getitem__)
    if found[best] >= 0:
        return dialect(best)
    is_lined_up = numbers_found(" ") > 0 and " " in lines[-1].strip()
    return dialect(" " if is_lined_up else ",")


def split_rows(
    lines: list[str], dialect: Dialect, header: Header | None = None, *, first_line: int = 1, more: bool = False
) -> Iterator[tuple[list[str], int]]:
    """Yield each row's cells, and how many lines have been used up to its end.

    With `more` text to come, this stops before a row whose quote is still open. Until the header is known, a row is
    expected to be as wide as the one above it.
    """
    at, width = 0, len(header.headings) if header else 0
    while at < len(lines):
        start, rest = at, map(lines.__getitem__, range(at, len(lines)))
        reader = dialect.reader(chain(rest, ["\n"]))  # an open quote swallows this last line
        for row in reader:
            end = start + reader.line_num
            if end - at > 1:
                if end > len(lines) and more and sum(map(len, lines[at:])) < LONGEST_LINE:
                    return
                if end > len(lines) or _is_stray(lines[at:end], row, dialect, width, header, first_line + at):
                    at += 1
                    yield dialect.cells_alone(lines[at - 1]), at
                    break
            elif end > len(lines):
                return
            elif len(row) < width and '"' in lines[at] and len(alone := dialect.cells_alone(lines[at])) == width:
                row = alone  # two stray quotes on one line
            at, width = end, width if header else len(row)
            yield row, at


def _is_stray(lines: list[str], row: list[str], dialect: Dialect, width: int, header: Header | None, line: int) -> bool:
    """Tell whether lines that quotes would join into `row` are really rows of their own."""
    row_fits = len(row) == width
    long_enough = [text for text in lines if text.count(dialect.separator) >= width - 1]
    if row_fits and len(long_enough) < 2:
        return False
    whole_rows = [cells for cells in map(dialect.cells_alone, long_enough) if _has_width(cells, width)]
    if row_fits and len(whole_rows) < 2:
        return False
    if not _is_well_quoted(lines, dialect):
        return bool(whole_rows) or not row_fits
    if header is None:
        return not row_fits and sum(len(cells) == width for cells in whole_rows) == len(lines)
    n_like_data = sum(_is_like_data(cells, header) for cells in whole_rows)
    if not _is_most(n_like_data, lines):
        return False
    if not row_fits:
        return True
    first, last = dialect.cells_alone(lines[0]), dialect.cells_alone(lines[-1])
    verdict = _judged_by_ends(first, last, row, header, too_many=n_like_data > _MOST_ROWS_IN_A_CELL)
    if verdict is None:
        raise _unclear_quote(line, line + len(lines) - 1)
    return verdict


def _is_most(count: int, lines: list[str]) -> bool:
    """Tell whether `count` is at least two, and over half of the lines that hold anything."""
    return count >= 2 and 2 * count > sum(1 for text in lines if text.strip())


def _judged_by_ends(
    first: list[str], last: list[str], row: list[str], header: Header, *, too_many: bool
) -> bool | None:
    """Judge lines that fit the table both as one row and as several, by the cells of the first and last of them.

    The result is True for several rows, False for one, and None if nothing tells.
    """
    if not (_is_like_data(first, header) and _is_like_data(last, header)):
        return None if too_many else False
    opened = next(j for j, cell in enumerate(row) if "\n" in cell or "\r" in cell)
    if too_many or any(j > opened and looks_numeric(first[j]) for j in header.numeric):
        return True
    if any(last[j].startswith(" ") and not first[j].startswith(" ") for j in header.numeric):
        return False  # these are the commas of prose, as in "1, 2, 3"
    return None


def _has_width(cells: list[str], width: int) -> bool:
    return len(cells) >= width and not any(cells[width:])


def _unclear_quote(first: int, last: int) -> InputError:
    return InputError(
        f"A quote opens on line {first:,} and closes on line {last:,}, so those lines could be one row "
        "or several. If they are several, remove the quotes or double them inside a quoted cell. If they are one, "
        "save the file as Parquet, Excel or JSON Lines."
    )


def _is_like_data(cells: list[str], header: Header) -> bool:
    """Tell whether a line is as wide as the table, with numbers where the table has them."""
    if not _has_width(cells, len(header.headings)):
        return False
    numbers = [cells[j] for j in header.numeric if not names.is_missing(cells[j])]
    return all(map(looks_numeric, numbers)) and bool(numbers or not header.numeric)


def _is_well_quoted(lines: list[str], dialect: Dialect) -> bool:
    """Tell whether each closing quote is at the end of a cell."""
    try:
        list(islice(dialect.reader(lines, strict=True), 1))
    except csv.Error:
        return False
    return True
