"""Closing a file whose writing has failed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, Protocol


class _Closable(Protocol):
    def close(self) -> None: ...


def abandon(file: BinaryIO) -> None:
    """Close without flushing, which could fail again or wait for ever on a full pipe."""
    with suppress(OSError):
        getattr(file, "raw", file).close()


@contextmanager
def opened(number: int) -> Iterator[BinaryIO]:
    """Open a descriptor as a file to write, which is flushed only if all goes well."""
    file = os.fdopen(number, "wb")
    try:
        yield file
        file.flush()
        file.close()
    finally:
        abandon(file)


@contextmanager
def closed_quietly[Writer: _Closable](writer: Writer, file: BinaryIO) -> Iterator[Writer]:
    """Close a library's writer at the end.

    After a failure, a library's writer must neither complete the file nor try again when it is collected.
    """
    try:
        yield writer
        writer.close()
    except BaseException:
        abandon(file)
        with suppress(Exception):
            writer.close()
        raise
