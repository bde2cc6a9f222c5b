"""Files that meet a rule on Sign off. Each keeps its own verdict, and one without true classes is only decided."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from ..exports import RuleFile
from ..present import sentences
from ..present.views.checks import check_views
from ..present.words import Words
from ..study.checking import Check, CheckRequest, check
from ..study.scenario import MOST_WATCHED
from ..study.uploads import Changes
from ..study.watching import EVERY
from ..tables import Reading
from . import cost_editor, downloads, pickers, state, text
from .board import board
from .locker import locker
from .upload import reading_shown, uploader

NOT_WATCHED = "(all rows together)"


@dataclass
class LaterFiles:
    """What came of the files, the newest first."""

    readings: list[Reading] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    unsettled: list[str] = field(default_factory=list)  # the names of those that cannot be used yet

    @property
    def labelled(self) -> Reading | None:
        return next((reading for reading in self.readings if reading.sample.labels is not None), None)


def later_files(saved: RuleFile, words: Words) -> LaterFiles:
    label = "A file that played no part in choosing the rule. One without true classes just gets decisions."
    uploader(label, "later", locker().add_later)
    files = LaterFiles()
    for mark in list(locker().later):
        with st.container(border=True):
            _file(mark, saved, words, files)
    return files


def _file(mark: str, saved: RuleFile, words: Words, files: LaterFiles) -> None:
    """One file's account of itself, its controls and its verdict; or why the rule cannot use it."""
    found, choose = _read(mark, saved), partial(_choose, mark)
    upload, reading = locker().later[mark], found if isinstance(found, Reading) else None
    if isinstance(found, ValueError):
        text.warning(f"{upload.name} cannot be used yet. {pickers.problem(found)}")
        pickers.question(found, choose, mark)
        files.unsettled.append(upload.name)
    else:
        text.caption(f"{upload.name}: {found.summary}.")
    with st.container(horizontal=True):
        if reading:
            rows = "the new rows" if reading.sample.labels is None else "this file"
            downloads.decisions(f"Download {rows} with decisions", saved, upload)
        with st.popover("How it is read", key=f"{mark}_reading"):
            pickers.how_it_is_read(upload, reading.layout if reading else None, choose, mark, for_rule=True)
        st.button("Remove this file", key=f"{mark}_remove", on_click=_remove, args=(mark,), icon=":material/close:")
    if reading:
        files.readings.append(reading)
        _judge(mark, saved, reading, words, files)


def _judge(mark: str, saved: RuleFile, reading: Reading, words: Words, files: LaterFiles) -> None:
    """On all the rows, or over time if the file has dates and one is chosen."""
    upload, labelled = locker().later[mark], reading.sample.labels is not None
    if not labelled:
        text.paragraph(sentences.decided(words, reading.sample.count(saved.decisions(reading))))
    other_cost = None
    if saved.target.objective == "cost" and reading.sample.others and saved.target.other_cost is None:
        cost_editor.other_cost(f"{mark}_other_cost")
        other_cost = state.scenario().other_cost
    request = CheckRequest(other_cost=other_cost)
    if column := _time_column(mark, reading):
        request = CheckRequest(None, column, state.scenario().every, upload.choices.dates, None, other_cost)
    if not labelled and not column:
        return
    try:
        with st.spinner("Working through the rows…"):
            found = upload.memory.recall(
                (saved.rule, saved.target, saved.layout, request), partial(check, saved, reading, request)
            )
    except ValueError as error:
        text.warning(pickers.problem(error))
        pickers.question(error, partial(_choose, mark), f"{mark}_check")
        files.unsettled.append(upload.name)
        return
    files.checks.append(found)
    for place, view in enumerate(check_views(found, words)):
        board(view, f"{mark}_board_{place}")


def _time_column(mark: str, reading: Reading) -> str | None:
    if not (columns := reading.date_columns):
        return None
    now, tokens = state.scenario(), {name: locker().later[mark].token(name) for name in columns}
    column = next((name for name in columns if tokens[name] in now.time), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        style = {"options": [NOT_WATCHED, *columns], "width": 260}
        choose = partial(_set_time, tokens)
        state.bound(st.selectbox, "Watch it over time, by", f"{mark}_time", column or NOT_WATCHED, choose, **style)
        if column:
            state.bound(st.selectbox, "Every", f"{mark}_every", now.every, _set_every, options=EVERY, width=130)
    return column


def _set_time(tokens: dict[str, str], column: str) -> None:
    """The other files' columns stay as they are."""
    others = [token for token in state.scenario().time if token not in tokens.values()]
    chosen = [tokens[column]] if column in tokens else []
    state.change(time=tuple([*others, *chosen][-MOST_WATCHED:]))


def _set_every(period: str) -> None:
    state.change(every=period)


def _read(mark: str, saved: RuleFile) -> Reading | ValueError:
    files = locker().later

    def read() -> Reading | ValueError:
        assert upload.table is not None
        try:
            reading = saved.read(upload.table, upload.choices)
            reading.require_truth_settled()
            return reading
        except ValueError as error:
            return error.with_traceback(None)

    with reading_shown() as progress:
        try:
            upload = files[mark] = files[mark].opened(progress)
        except ValueError as error:
            return error
        return upload.memory.recall(saved.layout, read)


def _choose(mark: str, changes: Changes) -> None:
    files = locker().later
    files[mark] = files[mark].choosing(changes)


def _remove(mark: str) -> None:
    locker().later.pop(mark, None)
