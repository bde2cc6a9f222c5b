"""Compressed text files: gzip and Zstandard."""

import zlib
from collections.abc import Iterable, Iterator
from compression import gzip, zstd
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from .inputs import open_bytes

GZIP, ZSTANDARD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"  # how each kind of file begins
PACKED_SUFFIXES = (".gz", ".zst")


def is_packed(start: bytes) -> bool:
    return start.startswith((GZIP, ZSTANDARD))


def inner_suffix(name: str) -> str:
    """Return the extension that gives a file's format.

    >>> inner_suffix("scores.CSV.zst"), inner_suffix("scores.parquet")
    ('.csv', '.parquet')
    """
    path = Path(name.lower())
    return Path(path.stem).suffix if path.suffix in PACKED_SUFFIXES else path.suffix


@contextmanager
def unpacked(file: Path | bytes) -> Iterator[BinaryIO | gzip.GzipFile | zstd.ZstdFile]:
    """Yield a stream of the file's bytes, unpacked if they are compressed."""
    with open_bytes(file) as raw:
        start = raw.read(len(ZSTANDARD))
        raw.seek(0)
        try:
            if start.startswith(GZIP):
                yield gzip.GzipFile(fileobj=raw)
            elif start == ZSTANDARD:
                yield zstd.ZstdFile(raw)
            else:
                yield raw
        except (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError) as error:
            raise InputError("The compressed file is damaged or cut short.") from error


def packed(blocks: Iterable[bytes], suffix: str) -> Iterator[bytes]:
    """Yield the blocks, compressed if a file name's last extension asks for that."""
    if suffix not in PACKED_SUFFIXES:
        yield from blocks
        return
    # This form of gzip holds no name or time, so the same rows give the same bytes.
    packer = zlib.compressobj(3, wbits=16 + zlib.MAX_WBITS) if suffix == ".gz" else zstd.ZstdCompressor()
    for block in blocks:
        yield packer.compress(block)
    yield packer.flush()
