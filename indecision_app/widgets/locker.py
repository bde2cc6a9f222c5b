"""One visitor's uploads. They are in no shared cache, and are dropped soon after the visitor leaves."""

import asyncio
import ctypes
import gc
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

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
    last_seen: float = field(default_factory=time.monotonic)

    def empty(self) -> None:
        self.subject = self.upload = self.pending = self.second = self.rule = None


_LOCKERS: WeakValueDictionary[str, Locker] = WeakValueDictionary()


def locker() -> Locker:
    if "locker" not in st.session_state:
        st.session_state.locker = Locker()
    if context := get_script_run_ctx():
        _LOCKERS[context.session_id] = st.session_state.locker
    return st.session_state.locker


def _sweep() -> None:
    """Streamlit expires a closed session only when another opens or closes, which on a quiet server is never."""
    now, runtime, emptied = time.monotonic(), st.runtime.get_instance(), False
    for session, held in list(_LOCKERS.items()):
        if runtime.is_active_session(session):
            held.last_seen = now
        elif now - held.last_seen > st.get_option("server.disconnectedSessionTTL"):
            held.empty()
            runtime.media_file_mgr.clear_session_refs(session)  # downloads made from the upload
            runtime.uploaded_file_mgr.remove_session_files(session)
            emptied = _LOCKERS.pop(session, None) is not None
    if emptied:
        runtime.media_file_mgr.remove_orphaned_files()
    gc.collect()  # Python counts objects, not bytes, so it is in no hurry to free a replaced upload
    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError):  # only glibc has this, and only glibc hoards freed memory
        ctypes.CDLL("libc.so.6").malloc_trim(0)


@asynccontextmanager
async def sweeping(_: object) -> AsyncIterator[None]:
    async def keep_sweeping() -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            _sweep()

    gc.freeze()  # the libraries loaded so far stay for good, so a collection need not walk them
    task = asyncio.create_task(keep_sweeping())
    yield
    task.cancel()
