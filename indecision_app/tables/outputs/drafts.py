"""Replacing a file in one step, with a draft that was completed beside it."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .closing import abandon, opened


class Draft:
    """A hidden file that can take the place of `out`, or of the file that `out` links to."""

    def __init__(self, out: Path) -> None:
        self.target = Path(os.path.realpath(out))
        self.path = self.target.with_name(f".{secrets.token_hex(8)}.partial")

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        # The old file may be private, so its replacement is too until it takes the old one's permissions.
        mode = 0o600 if self.target.exists() else 0o666
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with opened(os.open(self.path, flags, mode)) as file:
            yield file

    def put_in_place(self) -> None:
        """Replace the target, keeping its permissions and hard links. If this fails, the target is as it was."""
        if not self.target.exists():
            self.path.replace(self.target)
            return
        with _writable(self.target):
            if self.target.stat().st_nlink > 1:
                _copy_into(self.target, self.path)
            else:
                _take_permissions(self.path, self.target)
                self.path.replace(self.target)

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()


@contextmanager
def _writable(path: Path) -> Iterator[None]:
    """Lift a file's read-only mark for a moment, since Windows will not replace a file that has one."""
    if path.stat().st_mode & stat.S_IWUSR:
        yield
        return
    with suppress(OSError):  # another user's file can still be replaced by renaming
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
    try:
        yield
    finally:
        with suppress(OSError):
            path.chmod(path.stat().st_mode & ~stat.S_IWUSR)


def _take_permissions(draft: Path, target: Path) -> None:
    """Give the draft the target's owner, group, mode and access list, as far as this user may set them."""
    old, written = target.stat(), draft.stat()
    if (written.st_uid, written.st_gid) != (old.st_uid, old.st_gid):
        for owner in (-1, old.st_uid):  # anyone may keep a group of theirs; only root may keep the owner
            with suppress(OSError):
                os.chown(draft, owner, old.st_gid)
    if draft.stat().st_gid != old.st_gid:
        draft.chmod(old.st_mode & 0o707)  # what one group was allowed is not for another
        return
    with suppress(OSError):  # some file systems have no permissions
        shutil.copystat(target, draft)
        os.utime(draft)


def _copy_into(target: Path, draft: Path) -> None:
    """Overwrite the target's contents with the draft's, since renaming would part it from its other hard links."""

    def copy() -> None:
        new.seek(0)
        file.seek(0)
        shutil.copyfileobj(new, file)
        file.truncate()

    with draft.open("rb") as new, target.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        try:  # the tail goes first, so that a full disk is met while the old contents are whole
            new.seek(size)
            shutil.copyfileobj(new, file)
            file.flush()
        except BaseException:
            abandon(file)
            os.truncate(target, size)
            raise
        try:
            copy()
        except BaseException:  # half of each would be worse than stopping a moment later
            copy()
            raise
