"""One visitor's uploads. They are in no shared cache, and are dropped soon after the visitor leaves."""

import asyncio
import ctypes
import gc
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import pyarrow as pa
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..exports import RuleFile
from ..subject import Subject
from ..uploads import Upload

SWEEP_SECONDS = 10


@dataclass
class Locker:
    subject: Subject | None = None
    upload: Upload | None = None  # behind `subject`
    pending: tuple[Upload, ValueError] | None = None  # could not be read as it stands, and why
    second: Upload | None = None
    rule: RuleFile | None = None


_LAST_SEEN: dict[str, float] = {}


def locker() -> Locker:
    if context := get_script_run_ctx():
        _LAST_SEEN[context.session_id] = time.monotonic()
    return st.session_state.setdefault("locker", Locker())


def _sweep(grace: float) -> None:
    """Streamlit drops an expired session only when another one closes, which on a quiet server is never."""
    now, runtime = time.monotonic(), st.runtime.get_instance()
    for session, seen in list(_LAST_SEEN.items()):
        if runtime.is_active_session(session):
            _LAST_SEEN[session] = now
        elif now - seen > grace:
            runtime.close_session(session)
            del _LAST_SEEN[session]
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
            _sweep(grace)

    gc.freeze()  # the libraries loaded so far stay for good, so a collection need not walk them
    task = asyncio.create_task(keep_sweeping())
    yield
    task.cancel()
