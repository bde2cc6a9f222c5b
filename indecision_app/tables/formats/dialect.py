"""How a text file parts its cells, and where its rows end. A stray quote never joins rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from ..errors import InputError
from ..values import names
from ..values.cells import looks_numeric
from .decoding import LONGEST_LINE
from .header import HEAD_ROWS, Header

_MOST_ROWS_IN_A_CELL = 20  # a few rows may have been pasted into a cell; more are the table's own

csv.field_size_limit(max(csv.field_size_limit(), 4 * LONGEST_LINE))


@dataclass(frozen=True)
class Dialect:
    encoding: str = "utf-8"
    separator: str = ","
    spaced: bool = False  # spaces follow the separator, which Arrow cannot skip
    newline: str = "\n"
    headings: tuple[range, ...] = ()  # where each stands on its line, if columns are lined up with spaces

    def reader(self, lines: Iterable[str], *, strict: bool = False) -> Any:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=strict)

    def written(self, rows: Iterable[Sequence[str]]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.newline).writerows(rows)
        return text.getvalue()

    def cells_alone(self, line: str) -> list[str]:
        """The cells of one line, where a quote counts only if it closes at the end of a cell."""
        mark, gap = re.escape(self.separator), " *" * self.spaced
        cell = rf'{mark}{gap}(?:"((?:[^"]|"")*+)"(?={mark}|$)|([^{mark}]*))'
        found = re.findall(cell, self.separator + line.rstrip("\r\n"))
        return [inside.replace('""', '"') or bare for inside, bare in found]


def guess_dialect(lines: list[str], encoding: str) -> Dialect:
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
    return dialect(best if found[best] >= 0 else " " if numbers_found(" ") > 0 and " " in lines[-1].strip() else ",")


def split_rows(
    lines: list[str], dialect: Dialect, header: Header | None = None, *, first_line: int = 1, more: bool = False
) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, and how many lines have been used up to its end.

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
    """Whether lines that quotes would join into `row` are rows of their own."""
    long_enough = [text for text in lines if text.count(dialect.separator) >= width - 1]
    if len(long_enough) < 2 and len(row) == width:
        return False  # most cells with lines in them, quickly
    whole = [cells for cells in map(dialect.cells_alone, long_enough) if len(cells) >= width and not any(cells[width:])]
    if len(whole) < 2 and len(row) == width:
        return False
    if not _is_well_quoted(lines, dialect):
        return bool(whole) or len(row) != width
    if header is None:
        return len(row) != width and sum(len(cells) == width for cells in whole) == len(lines)

    first, last = dialect.cells_alone(lines[0]), dialect.cells_alone(lines[-1])
    n_rows = sum(_is_like_data(cells, header) for cells in whole)
    if n_rows < 2 or 2 * n_rows <= sum(bool(text.strip()) for text in lines):
        return False
    if len(row) != width:
        return True
    many = n_rows > _MOST_ROWS_IN_A_CELL
    if _is_like_data(first, header) and _is_like_data(last, header):
        opened = next(j for j, cell in enumerate(row) if "\n" in cell or "\r" in cell)
        if many or any(j > opened and looks_numeric(first[j]) for j in header.numeric):
            return True
        if any(last[j].startswith(" ") and not first[j].startswith(" ") for j in header.numeric):
            return False  # the commas of prose: 1, 2, 3
    elif not many:
        return False
    raise InputError(
        f"A quote opens on line {line:,} and closes on line {line + len(lines) - 1:,}, so those lines could be one row "
        "or several. If they are several, remove the quotes or double them inside a quoted cell. If they are one, "
        "save the file as Parquet, Excel or JSON Lines."
    )


def _is_like_data(cells: list[str], header: Header) -> bool:
    """Whether a line is as wide as the table, with numbers where the table has them."""
    width = len(header.headings)
    if len(cells) < width or any(cells[width:]):
        return False
    numbers = [cells[j] for j in header.numeric if not names.is_missing(cells[j])]
    return all(map(looks_numeric, numbers)) and bool(numbers or not header.numeric)


def _is_well_quoted(lines: list[str], dialect: Dialect) -> bool:
    """Whether each closing quote is at the end of a cell."""
    try:
        list(islice(dialect.reader(lines, strict=True), 1))
    except csv.Error:
        return False
    return True
