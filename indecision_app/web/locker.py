"""One visitor's uploads. They are in no shared cache, and are dropped soon after the visitor leaves."""

import asyncio
import ctypes
import gc
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field

import pyarrow as pa
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..exports import RuleFile
from ..present.views.view import Surface, Track
from ..study.returned import Returned
from ..study.subject import Subject
from ..study.uploads import Upload

SWEEP_SECONDS = 10
MOST_LATER_FILES = 12


@dataclass
class Locker:
    subject: Subject | None = None
    upload: Upload | None = None  # behind `subject`
    pending: tuple[Upload, ValueError] | None = None  # could not be read as it stands, and why
    later: dict[str, Upload] = field(default_factory=dict)  # on Sign off, by their marks, the newest first
    returned: Returned = field(default_factory=Returned)  # a plan's filled sheets
    rule: RuleFile | None = None
    tracks: list[Track | Surface] = field(default_factory=list)  # those on screen, kept for `routes`
    last_seen: float = 0

    def add_later(self, upload: Upload) -> None:
        """No file displaces another, since that would take its verdict with it."""
        if upload.mark not in self.later and len(self.later) >= MOST_LATER_FILES:
            raise ValueError(f"Sign off holds at most {MOST_LATER_FILES} files. Remove one first.")
        self.later = {upload.mark: self.later.get(upload.mark, upload)} | self.later

    def empty(self) -> None:
        self.subject = self.upload = self.pending = self.rule = None
        self.returned = Returned()
        self.later.clear()
        self.tracks = []


_LOCKERS: dict[str, Locker] = {}


def locker() -> Locker:
    held = st.session_state.setdefault("locker", Locker())
    if context := get_script_run_ctx():
        held.last_seen, _LOCKERS[context.session_id] = time.monotonic(), held
    return held


@contextmanager
def _survived() -> Iterator[None]:
    """No failure may stop other uploads, or later ones, from being dropped."""
    try:
        yield
    except Exception:
        logging.getLogger(__name__).exception("Dropping uploads failed; it will be tried again.")


def _sweep(grace: float) -> None:
    """Streamlit drops an expired session only when another one closes, which on a quiet server is never.

    Even a closed one stays referenced until the next visitor comes. So the locker is emptied, and no callback may
    hold an upload: nor a function defined in a page, whose globals would.
    """
    now, runtime = time.monotonic(), st.runtime.get_instance()
    for session, held in list(_LOCKERS.items()):
        with _survived():
            if runtime.is_active_session(session):
                held.last_seen = now
            elif now - held.last_seen > grace:
                _LOCKERS.pop(session).empty()
                runtime.close_session(session)
    gc.collect()  # Python counts objects, not bytes, so it is in no hurry to free an upload
    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError):  # only glibc has this, and only glibc hoards freed memory
        ctypes.CDLL("libc.so.6").malloc_trim(0)


@asynccontextmanager
async def sweeping(_: object) -> AsyncIterator[None]:
    # A session can be closed only until it expires, so that is done at half time.
    grace = max(st.get_option("server.disconnectedSessionTTL"), 1) / 2

    async def keep_sweeping() -> None:
        while True:
            await asyncio.sleep(min(grace / 3, SWEEP_SECONDS))
            with _survived():
                _sweep(grace)

    gc.freeze()  # the libraries loaded so far stay for good, so a collection need not walk them
    task = asyncio.create_task(keep_sweeping())
    yield
    task.cancel()
