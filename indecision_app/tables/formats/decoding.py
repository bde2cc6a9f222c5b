"""A file's bytes as text: unpacked if compressed, decoded, and cut into blocks of whole lines."""

import codecs
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol, TextIO

lazy import charset_normalizer

from .. import limits
from ..errors import InputError, quoted
from .header import HEAD_ROWS
from .packing import unpacked

BLOCK_SIZE = 2 * 1024**2
JUDGED_BYTES = 8 * 1024**2  # for the encoding
LONGEST_LINE = 8 * 1024**2


class _Readable[Text: (str, bytes)](Protocol):
    def read(self, size: int, /) -> Text: ...

    def readline(self, size: int, /) -> Text: ...


def guess_encoding(file: Path | bytes) -> str:
    """Judge from the start of a file whether it is UTF-8, UTF-16 or Windows-1252."""
    with unpacked(file) as stream:
        head = stream.read(JUDGED_BYTES) + stream.readline(LONGEST_LINE)
    wide = head[:100].count(b"\0") > 1
    if head.isascii() and not wide:
        return "utf-8"
    allowed = ["utf_16", "utf_16_le"] if wide else ["utf_8", "cp1252"]
    whole_characters = head + b"\0" if wide and len(head) % 2 else head
    matches = charset_normalizer.from_bytes(whole_characters, cp_isolation=allowed, threshold=math.inf)
    # Of the encodings that fit, the strictest is right: the library's own ranking is unsure on short files.
    match = min(matches, key=lambda match: match.encoding != allowed[0], default=None)
    if match is None:
        raise InputError("The file is not UTF-8, UTF-16 or Windows-1252 text. If it is text, name its encoding.")
    return "utf-8-sig" if match.encoding == "utf_8" and match.bom else match.encoding


@contextmanager
def open_text(file: Path | bytes, encoding: str) -> Iterator[TextIO]:
    """Open a file as text, keeping its line endings and skipping any byte order mark."""
    with unpacked(file) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding, newline="")
        except LookupError as error:
            raise InputError(f"{quoted(encoding)} is not a known text encoding.") from error
        try:
            with text:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text
        except UnicodeError as error:
            raise InputError(f"The file is not all {encoding} text. Name its encoding, for example cp1252.") from error


def next_lines(text: TextIO, size: int | None = None) -> str:
    """Read the next block of whole lines, each with its ending. The result is "" at the end of the file."""
    return _next_lines(text, size or BLOCK_SIZE, ("\n", "\r"))


def utf8_blocks(file: Path | bytes, encoding: str, newline: str, above: str, size: int) -> Iterator[bytes]:
    """Yield what follows the text `above`, in blocks of whole lines. Bytes that are UTF-8 already are only checked."""
    with open_text(file, encoding) as text:
        if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig") or newline == "\r":
            text.read(len(above))
            yield from map(str.encode, iter(partial(next_lines, text, size), ""))
            return
        raw = text.buffer
        raw.seek(0)
        start = len(codecs.BOM_UTF8) if raw.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8 else 0
        raw.seek(start + len(above.encode()))
        while block := _next_lines(raw, size, (b"\n", b"\r")):
            if not block.isascii():
                block.decode()
            yield block


def _next_lines[Text: (str, bytes)](stream: _Readable[Text], size: int, endings: tuple[Text, Text]) -> Text:
    block, rest = stream.read(size), stream.readline(LONGEST_LINE)
    if len(rest) == LONGEST_LINE:
        raise InputError(f"The file is not a table: a line is longer than {LONGEST_LINE:,} characters.")
    block += rest
    return block if not block or block.endswith(endings) else block + endings[0]


def split_lines(block: str) -> list[str]:
    """Split text into lines as an editor does. `str.splitlines` would also break at form feeds and the like."""
    return list(io.StringIO(block, newline=""))


def check_unpacked_size(file: Path | bytes) -> None:
    """Refuse a small compressed file that unpacks past the limits, before any of it is held in memory."""
    lines = 0
    with unpacked(file) as stream:
        while block := stream.read(BLOCK_SIZE):
            lines += block.count(b"\n")
            limits.check_table(lines - HEAD_ROWS, 1, stream.tell())
