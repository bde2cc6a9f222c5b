"""Choosing how an upload is read. `choose` gets the changes and looks the upload up, so that no widget holds one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from ..present.grids import Grid
from ..study.uploads import Changes, Upload
from ..tables import DIRECTIONS, SCALES, Ambiguous, Choices, Layout, Table
from ..tables.values.one_hot import parts_of
from . import state, text

type Choose = Callable[[Changes], None]

NONE = "(none)"
STYLE = {"placeholder": "Guess", "width": 250}


def question(error: ValueError, choose: Choose, key: str) -> None:
    """The readings that a question offers, if it is one."""
    if isinstance(error, Ambiguous):
        answers = error.answers
        options = {"options": list(answers), "placeholder": "Choose", "width": 480}
        state.bound(st.selectbox, "Your answer", f"{key}_answer", None, lambda way: choose(answers[way]), **options)


def problem(error: ValueError) -> str:
    return error.question if isinstance(error, Ambiguous) else str(error)


def how_it_is_read(upload: Upload, layout: Layout | None, choose: Choose, key: str, *, for_rule: bool = False) -> None:
    """A file that meets an existing rule takes the classes and their direction from it."""
    pickers, table = _Pickers(upload, layout, choose, key, for_rule), upload.table
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if table:
            pickers.truth_and_scores(table)
            pickers.meaning_of_scores()
            pickers.further_columns(table)
        if table and len(table.sheets) > 1:
            pickers.one_of("sheet", table.sheet, table.sheets, "Sheet")
        pickers.encoding()
        if table and len(pickers.scores) < 2:
            st.checkbox("Pick a score column for each class", key=f"{key}_several")
    _answers_so_far(upload.choices, choose, key)
    if table:
        preview(table)


@dataclass(frozen=True)
class _Pickers:
    """They show how the file was read, or what has been chosen so far if it could not be."""

    upload: Upload
    layout: Layout | None
    choose: Choose
    key: str
    for_rule: bool

    @property
    def shown(self) -> Choices | Layout:
        return self.layout or self.upload.choices

    @property
    def scores(self) -> list[str]:
        return list(self.shown.score or ())

    @property
    def accepts(self) -> bool:
        return self.layout.accepts if self.layout else bool(self.upload.choices.correct)

    def truth_and_scores(self, table: Table) -> None:
        if not self.accepts:
            self.column(table, "label", "True class")
        if len(self.scores) > 1 or st.session_state.get(f"{self.key}_several"):
            label, apply = "Scores (a column for each class)", partial(_choose_scores, self.choose)
            state.bound(st.multiselect, label, f"{self.key}_score", self.scores, apply, options=table.columns, **STYLE)
        else:
            self.one_of("score", next(iter(self.scores), None), table.columns, "Score")

    def meaning_of_scores(self) -> None:
        layout, asked = self.layout, self.upload.choices
        classes = layout.classes if layout else self.upload.classes()
        has_positive = len(classes) == 2 or (classes and not layout)
        if has_positive and not self.for_rule and not self.accepts:
            self.one_of("positive", classes[1] if layout else asked.positive, sorted(classes), "Positive class")
        self.one_of("scale", self.shown.scale, SCALES, "Kind of score")
        if not self.for_rule:
            meaning = "are surer" if self.accepts else "point to the positive class"
            self.one_of("direction", self.shown.direction, DIRECTIONS, f"Values that {meaning}")

    def further_columns(self, table: Table) -> None:
        if not self.for_rule or self.shown.predicted:
            label = "The answer" if self.accepts else "Predicted class (the score is its confidence)"
            self.column(table, "predicted", label)
        if not self.for_rule or self.accepts:
            self.column(table, "correct", "Whether an answer was right, or the right answer")
        if self.layout and not self.for_rule and not self.layout.label and len(self.scores) == 1:
            label, apply = "The score is the confidence in an answer", partial(_choose_answers, self.choose)
            state.bound(st.checkbox, label, f"{self.key}_answers", self.accepts, apply)
        self.column(table, "count", "Count of cases in each row")
        self.column(table, "weight", "Sampling weight")
        self.column(table, "unit", "Patient or customer, if rows repeat")

    def encoding(self) -> None:
        encoding, apply = self.upload.encoding or "", partial(_choose_one, self.choose, "encoding")
        state.bound(st.text_input, "Text encoding", f"{self.key}_encoding", encoding, apply, **STYLE)

    def column(self, table: Table, field: str, label: str) -> None:
        settled = self.layout or getattr(self.upload.choices, field) == ""
        named = Choices.of(self.layout) if self.layout and field in ("correct", "predicted") else self.shown
        chosen = getattr(named, field)
        joined = [chosen] if chosen and parts_of(chosen, table.columns) else []  # a truth with a column a class
        self.one_of(field, chosen or (NONE if settled else None), [NONE, *table.columns, *joined], label)

    def one_of(self, field: str, value: str | None, options: Sequence[str], label: str) -> None:
        # The callback must not hold this object, which holds the upload.
        shown, apply = value if value in options else None, partial(_choose_one, self.choose, field)
        state.bound(st.selectbox, label, f"{self.key}_{field}", shown, apply, options=options, **STYLE)


def _choose_one(choose: Choose, field: str, value: str) -> None:
    if field == "score":
        choose({"score": (value,)})
    else:
        choose({field: "" if value == NONE else value})


def _choose_answers(choose: Choose, is_confidence: bool) -> None:
    choose({"answers": "yes" if is_confidence else None})


def _choose_scores(choose: Choose, columns: list[str]) -> None:
    choose({"score": tuple(columns) or None})


def _answers_so_far(asked: Choices, choose: Choose, key: str) -> None:
    told = [*(asked.ignore or ()), *(asked.other or ()), *(asked.read_as or ())]
    told += filter(None, [asked.decimal, asked.dates])
    if told:
        text.caption(f"You have answered for: {', '.join(value or '(empty)' for value in told)}.")
        forgotten = dict.fromkeys(("ignore", "other", "read_as", "decimal", "dates"))
        st.button("Ask me again", key=f"{key}_forget", on_click=choose, args=(forgotten,))


def preview(table: Table) -> None:
    head = table.head(5).iloc[:, :30].map(lambda cell: cell[:40])
    st.html(Grid("The first rows", list(head.columns), head.to_numpy().tolist()).html())
