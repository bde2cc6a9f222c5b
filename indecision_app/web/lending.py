"""A table lent by `indecision.explore`. It comes down a pipe, stays in memory, and goes when the lender does."""

import os
import sys
import threading
from pathlib import Path

from ..cli.arguments import start_app
from ..study.uploads import Upload

_lent: dict[str, Upload] = {}


def serve() -> None:
    """Standard input holds a line with the table's size and name, then the table."""
    size, _, name = sys.stdin.buffer.readline().decode().rstrip("\n").partition(" ")
    upload = Upload(name, sys.stdin.buffer.read(int(size)))
    _lent[upload.mark] = upload
    threading.Thread(target=_leave_with_lender, args=[_take_standard_input()], daemon=True).start()
    start_app(sys.argv[1:])


def _take_standard_input() -> int:
    """Move the lender's pipe to a descriptor of its own, and leave the null device as standard input.

    On Windows, loading SciPy or numpy inspects standard input, and hangs while another thread waits to read from it:
    https://github.com/numpy/numpy/issues/24290
    """
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return pipe


def _leave_with_lender(pipe: int) -> None:
    os.read(pipe, 1)  # returns when the lender's end closes
    os._exit(0)


def lent(mark: str) -> Upload | None:
    """Only a link that has the table's mark gets it."""
    return _lent.get(mark)
