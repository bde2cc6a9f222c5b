"""Choosing how an upload is read. `choose` gets the changes and looks the upload up, so that no widget holds one."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from ..present.grids import Grid
from ..study.uploads import Upload
from ..tables import DIRECTIONS, SCALES, Ambiguous, Choices, Layout, Table
from ..tables.values.one_hot import parts_of
from . import state, text

Choose = Callable[[dict[str, Any]], None]
NONE = "(none)"


def question(error: ValueError, choose: Choose, key: str) -> None:
    """The readings that a question offers, if it is one."""
    if isinstance(error, Ambiguous):
        answers = error.answers
        options: dict[str, Any] = {"options": list(answers), "placeholder": "Choose", "width": 480}
        state.bound(st.selectbox, "Your answer", f"{key}_answer", None, lambda way: choose(answers[way]), **options)


def problem(error: ValueError) -> str:
    return error.question if isinstance(error, Ambiguous) else str(error)


def how_it_is_read(upload: Upload, layout: Layout | None, choose: Choose, key: str, *, for_rule: bool = False) -> None:
    """A file that meets an existing rule takes the classes and their direction from it."""
    table, asked = upload.table, upload.choices
    shown: Choices | Layout = layout or asked

    def pick(field: str, value: Any, options: Sequence[str], label: str) -> None:
        widget: Any = st.multiselect if isinstance(value, list) else st.selectbox
        value = value if isinstance(value, list) or value in options else None
        style: dict[str, Any] = {"options": options, "placeholder": "Guess", "width": 250}
        state.bound(
            widget, label, f"{key}_{field}", value, lambda new: choose({field: _as_choice(field, new)}), **style
        )

    def column(field: str, label: str) -> None:
        settled = layout or getattr(asked, field) == ""
        named = Choices.of(layout) if layout and field in ("correct", "predicted") else shown
        chosen = getattr(named, field)
        joined = [chosen] if chosen and parts_of(chosen, columns) else []  # a truth with a column a class
        pick(field, chosen or (NONE if settled else None), [NONE, *columns, *joined], label)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if table:
            columns, score = table.columns, list(shown.score or ())
            accepts = layout.accepts if layout else bool(asked.correct)
            if not accepts:
                column("label", "True class")
            if score[1:] or st.session_state.get(f"{key}_several"):
                pick("score", score, columns, "Scores (a column for each class)")
            else:
                pick("score", next(iter(score), None), columns, "Score")
            classes = layout.classes if layout else upload.classes()
            if not for_rule and not accepts and (len(classes) == 2 or (classes and not layout)):
                pick("positive", classes[1] if layout else asked.positive, sorted(classes), "Positive class")
            pick("scale", shown.scale, SCALES, "Kind of score")
            if not for_rule:
                pick(
                    "direction",
                    shown.direction,
                    DIRECTIONS,
                    f"Values that {'are surer' if accepts else 'point to the positive class'}",
                )
            if not for_rule or shown.predicted:
                column("predicted", "The answer" if accepts else "Predicted class (the score is its confidence)")
            if not for_rule or accepts:
                column("correct", "Whether an answer was right, or the right answer")
            column("count", "Count of cases in each row")
            column("weight", "Sampling weight")
            column("unit", "Patient or customer, if rows repeat")
        if table and len(table.sheets) > 1:
            pick("sheet", table.sheet, table.sheets, "Sheet")
        encoding, style = upload.encoding or "", {"placeholder": "Guess", "width": 250}
        state.bound(
            st.text_input, "Text encoding", f"{key}_encoding", encoding, lambda e: choose({"encoding": e}), **style
        )
        if table and not score[1:]:
            st.checkbox("Pick a score column for each class", key=f"{key}_several")
    if told := [
        *(asked.ignore or ()),
        *(asked.other or ()),
        *(asked.read_as or ()),
        *filter(None, [asked.decimal, asked.dates]),
    ]:
        text.caption(f"You have answered for: {', '.join(value or '(empty)' for value in told)}.")
        forgotten = dict.fromkeys(("ignore", "other", "read_as", "decimal", "dates"))
        st.button("Ask me again", key=f"{key}_forget", on_click=choose, args=(forgotten,))
    if table:
        preview(table)


def _as_choice(field: str, value: Any) -> Any:
    if field == "score":
        return (value,) if isinstance(value, str) else tuple(value) or None
    return "" if value == NONE else value


def preview(table: Table) -> None:
    head = table.head(5).iloc[:, :30].map(lambda cell: cell[:40])
    st.html(Grid("The first rows", list(head.columns), head.to_numpy().tolist()).html())
