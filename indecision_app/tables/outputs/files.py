"""Output files: nothing of the user's is replaced, and a file appears only once it is complete."""

import errno
import io
import os
import shutil
import stat
import sys
from collections.abc import Buffer, Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError, quoted
from ..formats.inputs import descriptor
from .closing import abandon, opened
from .drafts import Draft

IsEarlierOutput = Callable[[Path], bool]
_WAYS_ON = "Choose another name, or replace it with --force (in Python, force=True)."


@dataclass(frozen=True)
class Output:
    """A file to write. `is_earlier` tells whether an existing file is an earlier output of the same kind."""

    path: Path
    content: bytes
    is_earlier: IsEarlierOutput


def is_stream(out: Path) -> bool:
    """Tell whether `out` is written into as it stands: `-`, an open descriptor, a pipe or a device."""
    return descriptor(out, dash=1) is not None or (out.exists() and not out.is_file() and not out.is_dir())


def is_standard_output(out: Path) -> bool:
    """Tell whether anything printed would be mixed into `out`."""
    return is_stream(out) and _same_file(_status(out, dash=1), _status(Path("-"), dash=1))


def is_closed_pipe(error: OSError) -> bool:
    """Tell whether a write to a stream failed because its reader has gone. Windows calls that an invalid argument."""
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


def check_outputs(
    outputs: Iterable[tuple[Path, IsEarlierOutput]], *, inputs: Iterable[Path | bytes] = (), force: bool = False
) -> None:
    """Raise `InputError` unless every output may be written. Nothing is changed.

    Each output comes with a test of whether a file is an earlier output of its kind. Any other file that holds
    something, or is read-only, needs `force`. Nothing allows an input to be replaced.
    """
    paths = [path for path in inputs if isinstance(path, Path)]
    taken: list[Path] = []
    for out, is_earlier_output in outputs:
        with _failure_reported(out):
            for path in paths:
                _check_not_input(out, path)
            if is_stream(out):
                continue
            target = Path(os.path.realpath(out))
            if any(target == other or _same_file(_status(target), _status(other)) for other in taken):
                raise InputError(f"{quoted(out.name)} is named for two outputs. Give each its own file.")
            taken.append(target)
            _check_replaceable(out, target, is_earlier_output, force)


def write_together(outputs: Sequence[Output], *, inputs: Iterable[Path | bytes], force: bool) -> None:
    """Write all the outputs, or raise `InputError` and leave every file as it was. `check_outputs` must allow them.

    Pipes and devices cannot be taken back, so they are written last. If a pipe's reader has gone, the files stay
    written and `BrokenPipeError` is raised.
    """
    check_outputs([(output.path, output.is_earlier) for output in outputs], inputs=inputs, force=force)
    streams = [output for output in outputs if is_stream(output.path)]
    drafts = [(output, Draft(output.path)) for output in outputs if output not in streams]
    with ExitStack() as stack:
        for output, draft in drafts:
            stack.callback(draft.discard)
            with _failure_reported(output.path), draft.open() as file:
                file.write(output.content)
        for output, draft in drafts:
            stack.enter_context(_in_place_unless_failure(output.path, draft))
        for output in streams:
            with _failure_reported(output.path), _stream(output.path) as file:
                file.write(output.content)


@contextmanager
def whole_or_nothing(
    out: Path,
    *,
    inputs: Iterable[Path | bytes] = (),
    force: bool = False,
) -> Iterator[BinaryIO]:
    """Yield a file to write piece by piece, which appears as `out` only once it is complete.

    Without `force`, an `out` that holds something is never touched. What is written is compared with it instead, and
    the first difference raises `InputError`.

    A pipe or device is written into directly; if its reader has gone, `BrokenPipeError` is raised.
    """
    check_outputs([(out, lambda _: True)], inputs=inputs, force=force)
    with _failure_reported(out):
        if is_stream(out):
            destination = _stream(out)
        elif force or not out.exists() or out.stat().st_size == 0:
            destination = _replacement(out)
        else:
            destination = _comparison(out)
        with destination as file:
            yield file


@contextmanager
def _stream(out: Path) -> Iterator[BinaryIO]:
    number = descriptor(out, dash=1)
    own_number = os.open(out, os.O_WRONLY) if number is None else os.dup(number)
    try:
        with opened(own_number) as file:
            yield file
    except OSError as error:
        if is_closed_pipe(error):
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
        raise


@contextmanager
def _replacement(out: Path) -> Iterator[BinaryIO]:
    draft = Draft(out)
    try:
        with draft.open() as file:
            yield file
        draft.put_in_place()
    finally:
        draft.discard()


@contextmanager
def _comparison(out: Path) -> Iterator[BinaryIO]:
    refusal = InputError(f"{quoted(out.name)} exists, and what it holds would be lost. {_WAYS_ON}")
    with out.open("rb") as old:
        file = io.BufferedWriter(_Comparer(old, refusal))
        try:
            yield file
            file.flush()
        finally:
            abandon(file)
        if old.read(1):  # the old file goes on
            raise refusal


class _Comparer(io.RawIOBase):
    """Writes nothing, and raises `refusal` as soon as the bytes that it is given differ from an old file's."""

    def __init__(self, old: BinaryIO, refusal: InputError) -> None:
        self._old, self._refusal = old, refusal

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer, /) -> int:
        new = bytes(data)
        if self._old.read(len(new)) != new:
            raise self._refusal
        return len(new)


@contextmanager
def _in_place_unless_failure(out: Path, draft: Draft) -> Iterator[None]:
    """Put a draft in place, and bring back what was there if the block then fails."""
    spare = Draft(out)
    with ExitStack() as tidying:
        tidying.callback(spare.discard)
        with _failure_reported(out):
            existed = draft.target.exists()
            if existed:
                with draft.target.open("rb") as old, spare.open() as copy:
                    shutil.copyfileobj(old, copy)
            draft.put_in_place()
        try:
            yield
        except BrokenPipeError:  # a reader that has seen enough is no failure
            raise
        except BaseException:
            tidying.pop_all()  # the spare is now the only copy
            if existed:
                _restore(out, spare)
            else:
                draft.target.unlink()
            raise


def _restore(out: Path, spare: Draft) -> None:
    try:
        spare.put_in_place()
    except OSError as error:
        raise InputError(
            f"The outputs could not all be written, and {quoted(out.name)} could not be restored. "
            f"What it held is in {spare.path}."
        ) from error
    spare.discard()


@contextmanager
def _failure_reported(out: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {quoted(out.name)}: {error.strerror or error}.") from error


def _status(path: Path, dash: int = 0) -> os.stat_result | None:
    number = descriptor(path, dash=dash)
    try:
        return path.stat() if number is None else os.fstat(number)
    except FileNotFoundError:
        return None


def _same_file(one: os.stat_result | None, other: os.stat_result | None) -> bool:
    return one is not None and other is not None and os.path.samestat(one, other)


def _check_not_input(out: Path, source: Path) -> None:
    status = _status(out, dash=1)
    if status and not stat.S_ISREG(status.st_mode):
        return  # a terminal may be both
    if source.is_dir() and Path(os.path.realpath(out)).is_relative_to(source.resolve()):
        raise InputError(f"{quoted(out.name)} is inside the input folder. Write it somewhere else.")
    files = source.rglob("*") if source.is_dir() else [source]
    if status and any(_same_file(status, _status(file)) for file in files):
        raise InputError(f"{quoted(out.name)} is the input file. Write to another one.")


def _check_replaceable(out: Path, target: Path, is_earlier_output: IsEarlierOutput, force: bool) -> None:
    name, old = quoted(out.name), _status(target)
    if target.is_dir():
        raise InputError(f"Cannot write {name}: it is a folder.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {name}: there is no folder {quoted(str(out.parent))}.")
    if not os.access(target.parent, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write {name}: its folder is read-only.")
    if old is None or force:
        return
    if not old.st_mode & 0o222 or not os.access(target, os.W_OK):
        raise InputError(f"{name} is read-only. {_WAYS_ON}")
    if old.st_size and not is_earlier_output(target):
        raise InputError(
            f"{name} exists and is not an earlier output of this kind, or has been changed since. {_WAYS_ON}"
        )
