"""Taking a file, asking what cannot be guessed, and showing how it was read. A bad file never displaces a good one."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..study.pins import carried_over
from ..study.returned import Returned
from ..study.subject import Subject
from ..study.uploads import Changes, Progress, Upload
from ..tables import Ambiguous, read_scores
from ..tables.errors import SheetError
from . import pickers, state, text
from .lending import lent
from .locker import MOST_LATER_FILES, locker

PROGRESS_SECONDS = 0.3
ADOPTED = (
    "This score is one of those that you compared. So that the promise allows for the choice, the rule now uses the "
    "best of them. You can turn that off on Sign off."
)


class UnlabelledError(ValueError):
    """A file with no true classes is more often meant to be decided than to replace one that has them."""


def uploader(label: str, key: str, receive: Callable[[Upload], object]) -> None:
    """The widget is emptied after each file, since Streamlit would copy a filled one on every rerun."""
    turn = st.session_state.get(f"{key}_turn", 0)
    if file := st.file_uploader(label, key=f"{key}_{turn}"):
        st.session_state[f"{key}_turn"] = turn + 1
        try:
            receive(Upload(file.name, file.getvalue()))
        except ValueError as error:
            state.complain(f"{file.name}: {error}")
        context = get_script_run_ctx()
        if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        st.rerun()


def take_lent() -> None:
    held, now = locker(), state.scenario()
    if now.source == "file" and not (held.subject or held.pending) and (upload := lent(now.file)):
        try_reading(upload, link=now.reading)


@contextmanager
def reading_shown() -> Iterator[Progress]:
    """How far a long file has been read."""
    bar, due = st.empty(), time.monotonic() + PROGRESS_SECONDS

    def show(rows: int, share: float | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + PROGRESS_SECONDS
            bar.caption(f"{rows:,} rows so far") if share is None else bar.progress(
                share, f"{rows:,} rows, {share:.0%}"
            )

    with st.spinner("Reading the file…", show_time=True):
        yield show
    bar.empty()


def receive_scores(upload: Upload) -> None:
    now, held = state.scenario(), locker()
    is_awaited = now.source == "file" and now.file and held.subject is None  # by a link
    with reading_shown() as progress:
        try_reading(upload, now.reading if is_awaited and upload.mark == now.file else (), progress)
    if is_awaited and upload.mark != now.file and not (held.pending and isinstance(held.pending[1], SheetError)):
        state.complain(
            "This is not the file that the link was made with. Its targets are kept; its columns are guessed afresh."
        )


def try_reading(upload: Upload, link: tuple[str, ...] = (), progress: Progress | None = None) -> None:
    held = locker()
    try:
        upload = upload.as_in_link(link, progress) if link else upload
        upload = upload.opened(progress)
        assert upload.table is not None
        reading = read_scores(upload.table, upload.choices)
        replaces_labels = held.subject and held.subject.labelled and held.upload and held.upload.data != upload.data
        if reading.sample.labels is None and upload.choices.label != "" and replaces_labels:
            raise UnlabelledError("It has no true classes, so no error rate can be measured on it.")
    except ValueError as error:
        held.pending = (upload, error.with_traceback(None))
        return
    take(upload, Subject.of(reading, upload.data, upload.encoding))


def take(upload: Upload, subject: Subject) -> None:
    """Make this the visitor's data. Their settings follow it, whether it is a new file or a new reading of one."""
    held, now = locker(), state.scenario()
    before, same_file = held.subject, now.source == "file" and (now.file == upload.mark or not held.upload)
    held.subject, held.upload, held.pending = subject, upload, None
    held.returned = Returned(waiting=held.returned.waiting)  # the sheets that were taken go with the old data
    if not same_file:
        state.put(carried_over(now, before, subject) if before else now)
        state.use_source("file")
        return
    if before:
        state.put(now.adopting(before, subject))
    if before and before.layout.classes != subject.layout.classes:
        state.change(names="")  # they were given in the old order
    if state.scenario().pick_best and not now.pick_best:
        state.complain(ADOPTED)
    state.change(**upload.link_values())


def choose(changes: Changes) -> None:
    held = locker()
    if upload := held.pending[0] if held.pending else held.upload:
        try_reading(upload.choosing(changes))


def question() -> None:
    """Why the last attempt could not be read, and the pickers that could settle it."""
    if not (pending := locker().pending):
        return
    upload, error = pending
    kept = f" {subject.title} stays loaded as it was." if (subject := locker().subject) else ""
    text.warning(f"{upload.name}: {pickers.problem(error)}{kept}")
    pickers.question(error, choose, "scores")
    with st.container(horizontal=True):
        if isinstance(error, UnlabelledError):
            if st.button("Get decisions for it", type="primary", disabled=len(locker().later) >= MOST_LATER_FILES):
                locker().add_later(upload)
                locker().pending = None
                st.switch_page("pages/sign_off.py")
            st.button("Study it instead", on_click=choose, args=({"label": ""},))
        st.button("Discard this attempt", on_click=_discard)
    with st.expander("How the file is read", expanded=not isinstance(error, Ambiguous)):
        pickers.how_it_is_read(upload, None, choose, "scores")


def _discard() -> None:
    locker().pending = None
