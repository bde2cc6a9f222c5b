"""CSV and its relatives, read in blocks: by Arrow where each line is one whole row, else row by row.

Neither would do alone: Arrow lets a stray quote swallow rows and cannot read short ones, and `csv` is far slower.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from . import decoding
from .decoding import split_lines, utf8_blocks
from .dialect import Dialect, guess_dialect, split_rows
from .header import HEAD_ROWS, Header, find_header
from .non_cases import mark_non_cases
from .rows import Batch, Rows, text_cells


@dataclass(frozen=True, kw_only=True)
class TextRows(Rows):
    dialect: Dialect
    header: Header
    above: str  # the text before the first row of data

    @property
    def separator(self) -> str:
        return self.dialect.separator


def text_rows(file: Path | bytes, encoding: str, head: str) -> TextRows:
    """Open a file of separated cells, whose text starts with `head`."""
    lines = split_lines(head)
    dialect = guess_dialect(lines, encoding)
    rows = list(islice(split_rows(lines, dialect), HEAD_ROWS))
    header = find_header([[] if row and re.match(r"sep=.?$|#\s", row[0]) else row for row, _ in rows])
    n_above = rows[header.start - 1][1] if header.start else 0
    above = "".join(lines[:n_above])
    if dialect.separator == " " and header.present:
        spans = tuple(range(*word.span()) for word in re.finditer(r"\S+", lines[n_above - 1]))
        dialect = replace(dialect, headings=spans)

    def batches() -> Iterator[Batch]:
        line, unfinished, width = n_above + 1, "", len(header.headings)
        blocks = utf8_blocks(file, encoding, dialect.newline, above, decoding.BLOCK_SIZE * _block_factor(width))
        while (fresh := next(blocks, b"")) or unfinished:
            block, unfinished = unfinished.encode() + fresh, ""
            if batch := _regular_batch(block, dialect, width, line):
                line += len(batch.cells)
            else:
                batch, unfinished, line = _irregular_batch(block.decode(), dialect, header, line, more=bool(fresh))
            if len(batch.cells):
                yield batch

    return TextRows(
        header.headings,
        lambda: mark_non_cases(batches(), header),
        header.notices,
        dialect=dialect,
        header=header,
        above=above,
    )


def _block_factor(width: int) -> int:
    """Say how many times larger than usual a block should be. Each block costs something for each column."""
    return 4 if width > 20 else 1


def _regular_batch(block: bytes, dialect: Dialect, width: int, line: int) -> Batch | None:
    """Return the block's rows, if each line is one row of the right width."""
    if dialect.spaced:
        return None
    columns, quotes = [str(place) for place in range(width)], b'"' in block
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=columns, block_size=_block_factor(width) * 1024**2),
            pyarrow.csv.ParseOptions(delimiter=dialect.separator, newlines_in_values=quotes, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if quotes:
        n_lines = block.count(b"\n") + (block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0)
        if len(cells) != n_lines or cells.column(width - 1)[-1].as_py().endswith(("\n", "\r")):
            return None
    return Batch(cells, range(line, line + len(cells)), block.splitlines)


def _irregular_batch(block: str, dialect: Dialect, header: Header, line: int, *, more: bool) -> tuple[Batch, str, int]:
    """Return the block's rows, the text of a last row whose quote is still open, and the line at which that starts."""
    lines, width = split_lines(block), len(header.headings)
    rows, starts = [], [0]
    for row, end in split_rows(lines, dialect, header, first_line=line, more=more):
        if len(row) < width == len(dialect.headings):
            row = _lined_up(lines[starts[-1]], dialect) or row
        rows.append(row)
        starts.append(end)
    ragged = {i: row for i, row in enumerate(rows) if len(row) != width}
    too_wide = {i: f"{len(row)} cells, not {width}" for i, row in ragged.items() if "".join(row[width:]).strip()}
    for i, row in ragged.items():
        if i in too_wide:  # nothing is lost: the last cell takes the rest
            rows[i] = [*row[: width - 1], dialect.separator.join(row[width - 1 :])]
        else:
            rows[i] = [*row, *[""] * width][:width] if "".join(row).strip() else [""] * width

    def raw_lines() -> list[bytes]:
        texts = ["".join(lines[start:end]).rstrip("\r\n") for start, end in pairwise(starts)]
        for i, row in ragged.items():
            texts[i] = _fitted_text(texts[i], row, rows[i], dialect)
        return [text.encode() for text in texts]

    batch = Batch(text_cells(rows, width), line + np.array(starts[:-1], int), raw_lines, unreadable=too_wide)
    return batch, "".join(lines[starts[-1] :]), line + starts[-1]


def _fitted_text(text: str, row: list[str], fitted: list[str], dialect: Dialect) -> str:
    """Return a ragged row's text at the header's width, so that a cell added to it lands under its heading."""
    missing = len(fitted) - len(row)
    if missing > 0:
        empty = ' ""' if dialect.separator == " " else dialect.separator
        return text + empty * missing if row else text
    if text.endswith(dialect.separator * -missing) and not any(row[missing:]):
        return text[:missing]
    return dialect.written([fitted]).removesuffix(dialect.newline)


def _lined_up(line: str, dialect: Dialect) -> list[str] | None:
    """Cut a line of columns that are lined up with spaces.

    Among spaces an empty cell leaves no trace, so each word goes to the one heading that it stands under.
    """
    cells = [""] * len(dialect.headings)
    for word in re.finditer(r"\S+", line):
        under = [j for j, span in enumerate(dialect.headings) if span.start < word.end() and word.start() < span.stop]
        if len(under) != 1 or cells[under[0]]:
            return None
        cells[under[0]] = word[0]
    return cells
