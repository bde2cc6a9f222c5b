"""What a path given as input stands for: a file, a folder of parts, or a pipe."""

import hashlib
import io
import os
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from .. import limits
from ..errors import InputError, quoted

type Input = Path | bytes | pa.Table


def file_or_bytes(path: Path) -> Path | bytes:
    """Return the path of a file or folder, or all that a pipe holds, since it can be read only once.

    `-` is standard input.
    """
    number = descriptor(path, dash=0)
    try:
        if number is None and (path.is_file() or path.is_dir()):
            return path
        with path.open("rb") if number is None else os.fdopen(os.dup(number), "rb") as pipe:
            held = io.BytesIO()
            for block in iter(partial(pipe.read, 1 << 20), b""):
                held.write(block)
                limits.check(held.tell(), limits.MAX_BYTES, "bytes")
            return held.getvalue()
    except OSError as error:
        raise InputError(f"Cannot open {quoted(path.name)}: {error.strerror}.") from error


def descriptor(path: Path, *, dash: int) -> int | None:
    """Return the open descriptor that a path such as /dev/stdout or /dev/fd/63 names, or `dash` for `-`."""
    if str(path) == "-":
        return dash
    for _ in range(8):  # links may form a loop
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def open_bytes(file: Path | bytes) -> BinaryIO:
    return io.BytesIO(file) if isinstance(file, bytes) else file.open("rb")


def parts_of(path: Path) -> list[Path]:
    """Return a file itself, or a folder's files in order, less the bookkeeping that Spark hides behind `_` and `.`."""
    if not path.is_dir():
        return [path]
    entries = [e for e in sorted(path.iterdir()) if e.name[0] != "." and (e.name[0] != "_" or "=" in e.name)]
    return [part for entry in entries for part in parts_of(entry)]


def size_of(file: Input) -> int:
    if isinstance(file, pa.Table):
        return file.nbytes
    return len(file) if isinstance(file, bytes) else sum(part.stat().st_size for part in parts_of(file))


def sha256_of(file: Input) -> str:
    """Compute a file's SHA-256.

    For a folder it is that of its parts' paths and digests, and for a table that of its Arrow stream.
    """
    if isinstance(file, pa.Table):
        with pa.ipc.new_stream(stream := pa.BufferOutputStream(), file.schema) as writer:
            writer.write_table(file)
        return hashlib.sha256(stream.getvalue()).hexdigest()
    if isinstance(file, bytes):
        return hashlib.sha256(file).hexdigest()
    if file.is_dir():
        listing = "".join(f"{sha256_of(part)}  {part.relative_to(file).as_posix()}\n" for part in parts_of(file))
        return sha256_of(os.fsencode(listing))
    with file.open("rb") as raw:
        return hashlib.file_digest(raw, "sha256").hexdigest()
