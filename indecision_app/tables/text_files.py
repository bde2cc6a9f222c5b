"""CSV and its relatives, read in blocks of whole lines: by Arrow where a block is regular, else by `csv`."""

import codecs
import csv
import gzip
import io
import math
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from . import limits
from .cells import looks_numeric
from .errors import InputError, quoted
from .header import HEAD_ROWS, Header, find_header
from .source import Batch, Source, marked, open_bytes, text_cells

BLOCK_BYTES = 8 * 1024**2
GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class Dialect:
    encoding: str = "utf-8"
    separator: str = ","
    spaced: bool = False  # spaces follow the separator, which Arrow cannot skip
    newline: str = "\n"
    headings: tuple[range, ...] = ()  # where each stands on its line, if columns are lined up with spaces

    def rows(self, lines: Iterator[str] | list[str]) -> Any:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.spaced)


@dataclass(frozen=True, kw_only=True)
class TextSource(Source):
    dialect: Dialect
    header: Header
    above: str  # the text before the first row of data


def text_source(file: Path | bytes, encoding: str | None) -> TextSource:
    encoding = encoding or _encoding(next(_unpacked(file), b""))
    first_block = io.StringIO(_decoded(_first_lines(next(_blocks(file, encoding))), encoding), newline="")
    lines = list(islice(first_block, 10 * HEAD_ROWS))
    dialect = _dialect(lines, encoding)
    reader = dialect.rows(lines)
    try:
        head = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
    except csv.Error as error:
        raise _endless_cell(1) from error
    header = find_header([[] if row and re.match(r"sep=.?$|#\s", row[0]) else row for row, _ in head])
    n_above = head[header.start - 1][1] if header.start else 0
    above = "".join(lines[:n_above])
    if dialect.separator == " " and header.present:
        dialect = replace(
            dialect, headings=tuple(range(*word.span()) for word in re.finditer(r"\S+", lines[n_above - 1]))
        )
    batches = partial(_batches, file, dialect, len(header.headings), len(above.encode()), n_above + 1)
    return TextSource(
        header.headings, lambda: marked(batches()), header.notices, dialect=dialect, header=header, above=above
    )


def check_unpacked_size(file: Path | bytes) -> None:
    """Refuse a small gzip that unpacks past the limits, before any of it is held in memory."""
    rows = size = 0
    for block in _blocks(file, "utf-8"):  # only counted, so the true encoding does not matter
        rows, size = rows + block.count(b"\n"), size + len(block)
        limits.check_table(rows - HEAD_ROWS, 1, size)


def _unpacked(file: Path | bytes) -> Iterator[bytes]:
    with open_bytes(file) as raw:
        packed = raw.read(2) == GZIP
        raw.seek(0)
        try:
            yield from iter(partial((gzip.GzipFile(fileobj=raw) if packed else raw).read, BLOCK_BYTES), b"")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError("The gzip file is damaged or cut short.") from error


def _first_lines(block: bytes) -> bytes:
    return block[: block.find(b"\n", 512 * 1024) + 1 or None]


def _encoding(head: bytes) -> str:
    wide = head[:100].count(b"\0") > 1
    if head.isascii() and not wide:
        return "utf-8"
    import charset_normalizer

    cut = head.rfind(b"\n") if len(head) == BLOCK_BYTES else len(head)
    whole_characters = head[: cut + cut % 2]
    # Of the encodings that fit, the strictest is right: the library's own ranking is unsure on short files.
    allowed = ["utf_16", "utf_16_le"] if wide else ["utf_8", "cp1252"]
    matches = charset_normalizer.from_bytes(whole_characters, cp_isolation=allowed, threshold=math.inf)
    match = min(matches, key=lambda match: match.encoding != allowed[0], default=None)
    if match is None:
        raise InputError("The file is not UTF-8, UTF-16 or Windows-1252 text. If it is text, name its encoding.")
    return "utf-8-sig" if match.encoding == "utf_8" and match.bom else match.encoding


def _wrong_encoding(encoding: str) -> InputError:
    return InputError(f"The file is not all {encoding} text. Name its encoding, for example cp1252.")


def _decoded(text: bytes, encoding: str) -> str:
    try:
        return text.decode()
    except UnicodeError as error:
        raise _wrong_encoding(encoding) from error


def _utf8(file: Path | bytes, encoding: str) -> Iterator[bytes]:
    try:
        b"a".decode(encoding, "ignore")  # unlike a look-up, this refuses codecs that are not for text
        if codecs.lookup(encoding).name == "utf-8":
            yield from _unpacked(file)
        else:
            yield from (text.encode() for text in codecs.iterdecode(_unpacked(file), encoding))
    except LookupError as error:
        raise InputError(f"{quoted(encoding)} is not a known text encoding.") from error
    except UnicodeError as error:
        raise _wrong_encoding(encoding) from error


def _blocks(file: Path | bytes, encoding: str) -> Iterator[bytes]:
    """The text as UTF-8, in blocks of whole lines."""
    chunks = _utf8(file, encoding)
    rest, chunk = b"", next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    for following in chunks:
        cut = (chunk.rfind(b"\n") + 1) or (chunk.rfind(b"\r", 0, -1) + 1)
        if not cut:
            raise InputError(f"The file is not a table: a line is longer than {BLOCK_BYTES:,} bytes.")
        yield b"".join((rest, memoryview(chunk)[:cut]))
        rest, chunk = chunk[cut:], following
    yield rest + chunk


def _dialect(lines: list[str], encoding: str) -> Dialect:
    lines = [line for line in lines[:HEAD_ROWS] if line.strip()]
    newline = next((end for end in ("\r\n", "\n", "\r") if lines and lines[0].endswith(end)), "\n")

    def dialect(separator: str) -> Dialect:
        spaced = separator == " " or any(re.search(rf'{re.escape(separator)} +"[^"{separator}\r\n]', x) for x in lines)
        return Dialect(encoding, separator, spaced, newline)

    def numbers_found(separator: str) -> int:
        """How many cells are numbers if this is the separator; −1 if it does not split the usual row."""
        try:
            rows = list(dialect(separator).rows(lines))
        except csv.Error:
            return -1
        widths = Counter(len(row) > 1 for row in rows)
        return sum(looks_numeric(c) for row in rows for c in row[:50]) if widths[True] > widths[False] / 2 else -1

    # In a single column, the comma of 0,65 separates nothing.
    one_number = re.compile(r"\s*[-+]?\d+,\d+\s*")
    if len(lines) > 1 and not re.search(r"[,;\t|]", lines[0]) and any(map(one_number.fullmatch, lines[1:2])):
        return dialect(";")
    found = {separator: numbers_found(separator) for separator in "\t;|,"}
    best = max(found, key=found.__getitem__)
    return dialect(best if found[best] >= 0 else " " if numbers_found(" ") > 0 and " " in lines[-1].strip() else ",")


def _batches(file: Path | bytes, dialect: Dialect, width: int, skip: int, line: int) -> Iterator[Batch]:
    blocks = _blocks(file, dialect.encoding)
    unfinished = b""
    for block in chain([next(blocks)[skip:]], blocks):
        block = unfinished + block
        cells = None if dialect.spaced else _regular_cells(block, dialect, width)
        if cells is not None:
            batch, unfinished = Batch(cells, range(line, line + len(cells)), block.splitlines), b""
            line += len(cells)
        else:
            batch, unfinished, line = _irregular_batch(block, dialect, width, line)
        if len(batch.cells):
            yield batch
    if unfinished:
        raise _endless_cell(line)


def _regular_cells(block: bytes, dialect: Dialect, width: int) -> pa.Table | None:
    """The block's cells, if each line is one row of the right width."""
    columns, quotes = [str(place) for place in range(width)], b'"' in block
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=columns, block_size=(4 if width > 20 else 1) * 1024**2),
            pyarrow.csv.ParseOptions(delimiter=dialect.separator, newlines_in_values=quotes, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if quotes:
        n_lines = block.count(b"\n") + (not block.endswith((b"\n", b"\r")))
        n_lines += block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0
        if len(cells) != n_lines or block[block.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2:
            return None
    return cells


def _irregular_batch(block: bytes, dialect: Dialect, width: int, line: int) -> tuple[Batch, bytes, int]:
    """The block's rows, the text of a last row whose quote is still open, and the line at which that starts."""
    lines = list(io.StringIO(_decoded(block, dialect.encoding), newline=""))
    reader = dialect.rows([*lines, "\n"])  # an open quote swallows this last line
    rows, starts = [], [0]
    try:
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num)
    except csv.Error as error:
        raise _endless_cell(line + starts[-1]) from error
    del rows[-1], starts[-1]
    if len(dialect.headings) == width:
        rows = [
            row if len(row) >= width else _lined_up(lines[at], dialect) or row
            for row, at in zip(rows, starts, strict=False)
        ]
    widths = list(map(len, rows))
    too_wide = {i: f"{n} cells, not {width}" for i, n in enumerate(widths) if n > width and any(rows[i][width:])}
    rows = [row if len(row) == width else _resized(row, width, dialect.separator) for row in rows]

    def original() -> list[bytes]:
        texts = ("".join(lines[start:end]).rstrip("\r\n") for start, end in pairwise(starts))
        padded = (text + dialect.separator * (n and width - n) for text, n in zip(texts, widths, strict=True))
        return [text.encode() for text in padded]

    batch = Batch(text_cells(rows, width), line + np.array(starts[:-1], int), original, set_aside=too_wide)
    return batch, "".join(lines[starts[-1] :]).encode(), line + starts[-1]


def _lined_up(line: str, dialect: Dialect) -> list[str] | None:
    """Among spaces an empty cell leaves no trace, so each word goes to the one heading that it stands under."""
    cells = [""] * len(dialect.headings)
    for word in re.finditer(r"\S+", line):
        under = [j for j, span in enumerate(dialect.headings) if span.start < word.end() and word.start() < span.stop]
        if len(under) != 1 or cells[under[0]]:
            return None
        cells[under[0]] = word[0]
    return cells


def _resized(row: list[str], width: int, separator: str) -> list[str]:
    """Padded with empty cells, or with the extra ones gathered in the last."""
    if not "".join(row).strip():
        return [""] * width
    return [*row[: width - 1], *[""] * (width - 1 - len(row)), separator.join(row[width - 1 :]).rstrip(separator)]


def _endless_cell(line: int) -> InputError:
    return InputError(f"A cell that starts on line {line:,} or soon after never ends: a closing quote is missing.")
