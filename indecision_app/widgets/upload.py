"""Taking a file, asking what cannot be guessed, and showing how it was read. A bad file never displaces a good one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..grids import Grid
from ..subject import Subject
from ..tables import DIRECTIONS, SCALES, Ambiguous, Choices, Layout, Table, read_scores
from ..uploads import Upload
from . import state, text
from .locker import locker

NONE = "(none)"


def uploader(label: str, key: str, receive: Callable[[Upload], object]) -> None:
    """The widget is emptied after each file, since Streamlit would copy a filled one on every rerun."""
    turn = st.session_state.get(f"{key}_turn", 0)
    if file := st.file_uploader(label, key=f"{key}_{turn}"):
        st.session_state[f"{key}_turn"] = turn + 1
        with st.spinner("Reading the file…", show_time=True):
            try:
                receive(Upload(file.name, file.getvalue()))
            except ValueError as error:
                state.complain(f"{file.name}: {error}")
        context: Any = get_script_run_ctx()
        if context:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        st.rerun()


def receive_scores(upload: Upload) -> None:
    now = state.scenario()
    if now.source == "file" and now.file and locker().subject is None:  # a link is waiting for its file
        if upload.mark == now.file:
            try_reading(upload, link=now.reading)
            return
        state.complain(
            "This is not the file that the link was made with. Its targets are kept; its columns are guessed afresh."
        )
    try_reading(upload)


def try_reading(upload: Upload, link: tuple[str, ...] = ()) -> None:
    held = locker()
    try:
        upload = upload.as_in_link(link) if link else upload
        upload = upload.opened()
        assert upload.table is not None
        reading = read_scores(upload.table, upload.choices)
    except ValueError as error:
        held.pending = (upload, error.with_traceback(None))
        return
    now = state.scenario()
    if now.source != "file" or (now.file != upload.mark and held.upload):
        state.put(now.with_source("file"))
    elif held.subject and held.subject.layout.classes != reading.layout.classes:
        state.change(names="")  # they were given in the old order
    held.subject, held.upload, held.pending = Subject.of(reading, upload.data, upload.encoding), upload, None
    state.change(**upload.link_values())


def _choose(upload: Upload, field: str, value: Any) -> None:
    try_reading(upload.choosing(field, "" if value == NONE else value))


def question() -> None:
    """Why the last attempt could not be read, and the pickers that could settle it."""
    if not (pending := locker().pending):
        return
    upload, error = pending
    kept = f" {subject.title} stays loaded as it was." if (subject := locker().subject) else ""
    text.warning(f"{upload.name}: {error}{kept}")
    if isinstance(error, Ambiguous):
        options = [*error.candidates, *[NONE] * (error.field in ("label", "predicted", "count"))]
        _picker(error.field, None, options, "Your answer", key="answer")
    st.button("Discard this attempt", on_click=_discard)
    columns_editor(upload, None, expanded=not isinstance(error, Ambiguous))


def _discard() -> None:
    locker().pending = None


def _picker(field: str, value: Any, options: Any, label: str, key: str = "") -> None:
    widget: Any = st.multiselect if isinstance(value, list) else st.selectbox
    shown = value if isinstance(value, list) or value in options else None
    choose = partial(_choose_later, field)
    state.bound(
        widget,
        label,
        key or f"choose_{field}",
        shown,
        choose,
        options=options,
        placeholder="Choose" if key else "Guess",
        width=250,
    )


def _choose_later(field: str, value: Any) -> None:
    """Looks the upload up when called, so that no widget keeps a file alive."""
    held = locker()
    if upload := held.pending[0] if held.pending else held.upload:
        _choose(upload, field, value)


def columns_editor(upload: Upload, layout: Layout | None, *, expanded: bool = True) -> None:
    table, asked = upload.table, upload.choices
    shown: Choices | Layout = layout or asked
    with st.expander("How the file is read", expanded=expanded), st.container(horizontal=True):
        if table:
            optional = [NONE, *table.columns]
            _picker("label", shown.label or (NONE if layout or asked.label == "" else None), optional, "True class")
            _picker("score", list(shown.score or ()), table.columns, "Score (one column, or one a class)")
            classes = layout.classes if layout else upload.classes()
            if len(classes) == 2:
                _picker("positive", classes[1] if layout else asked.positive, sorted(classes), "Positive class")
            _picker("scale", shown.scale, SCALES, "Kind of score")
            _picker("direction", shown.direction, DIRECTIONS, "Values that point to the positive class")
            _picker(
                "predicted",
                shown.predicted or (NONE if layout else None),
                optional,
                "Predicted class (the score is its confidence)",
            )
            _picker("count", shown.count or (NONE if layout else None), optional, "Count of cases in each row")
        if table and len(table.sheets) > 1:
            _picker("sheet", table.sheet, table.sheets, "Sheet")
        encode = partial(_choose_later, "encoding")
        state.bound(
            st.text_input,
            "Text encoding",
            "choose_encoding",
            upload.encoding or "",
            encode,
            placeholder="Guess",
            width=250,
        )
    if table:
        preview(table)


def preview(table: Table) -> None:
    head = table.head(5).iloc[:, :30].map(lambda cell: cell[:40])
    st.html(Grid("The first rows", list(head.columns), head.to_numpy().tolist()).html())
