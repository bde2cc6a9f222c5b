"""The parts of the sign-off page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from .. import sentences
from ..exports import RuleFile, to_numpy, to_sql
from ..report import to_html
from ..subject import Subject
from ..tables import read_as
from ..target import Target
from ..uploads import Upload
from ..views import checks, view_of
from ..views.view import View
from ..words import Words
from . import board, state, text
from .locker import locker
from .upload import uploader

LONGEST_CODE = 20_000
LANGUAGES: dict[str, tuple[str, str, Callable[[RuleFile], str]]] = {
    "SQL": ("sql", "rule.sql", to_sql),
    "Spark SQL": ("sql", "rule.spark.sql", lambda saved: to_sql(saved, "spark")),
    "numpy": ("python", "rule.py", to_numpy),
}


def attempt(build: Callable[[], View], key: str) -> list[View]:
    """Show a check, or why it cannot be made; return it for the report."""
    try:
        with st.spinner("Working through the rows…"):
            view = build()
    except ValueError as error:
        text.warning(str(error))
        return []
    board.show(view, key)
    return [view]


def load_rule() -> None:
    def receive(upload: Upload) -> None:
        locker().rule = RuleFile.loads(upload.data)

    uploader("A rule file saved earlier", "rule", receive)


def describe(saved: RuleFile, words: Words) -> None:
    """A loaded rule, which stands without its data."""
    origin = saved.data.get("name") or f"the mixture {saved.data.get('mixture')}"
    text.note(f"A rule loaded from a file, made on {origin}. Asked for: {sentences.asked(words, saved.target)}.")
    text.paragraph(sentences.rule_in_words(words, saved.rule))
    text.paragraph(sentences.split(words, saved.observed.get("gamma") or 0, saved.observed.get("risk")))
    text.paragraph(sentences.promise(saved.promise) if saved.promise else "It carries no promise.")


def _decisions(label: str, saved: RuleFile, upload: Upload | Subject, key: str) -> None:
    file = upload.data if isinstance(upload, Upload) else upload.file
    table = upload.table if isinstance(upload, Upload) else upload.reading.table if upload.reading else None
    assert file is not None and table is not None
    name, sheet, encoding = table.name, table.sheet, upload.encoding
    suffix = Path(name.removesuffix(".gz")).suffix.lower()
    out = f"decisions{suffix if suffix in ('.tsv', '.parquet', '.xlsx') else '.xlsx' if sheet else '.csv'}"

    def write() -> bytes:
        with TemporaryDirectory() as folder:
            saved.apply(file, name, Path(folder) / out, sheet=sheet, encoding=encoding)
            return (Path(folder) / out).read_bytes()

    st.download_button(label, write, out, key=key, on_click="ignore")


def downloads(saved: RuleFile, subject: Subject | None, words: Words, extras: Sequence[View]) -> None:
    with st.container(horizontal=True):
        st.download_button(
            "Download the rule", saved.dumps, "rule.json", "application/json", on_click="ignore", type="primary"
        )
        if subject:

            def report() -> str:
                return to_html(subject, words, saved, view_of(subject, saved.target, words), extras)

            st.download_button("Download the report", report, "report.html", "text/html", on_click="ignore")
        if subject and subject.reading:
            _decisions("Download the rows with decisions", saved, subject, "own_decisions")


def code(saved: RuleFile) -> None:
    chosen = st.segmented_control(
        "Language", list(LANGUAGES), default="SQL", required=True, label_visibility="collapsed"
    )
    language, file_name, write = LANGUAGES[chosen]
    try:
        source = write(saved)
    except ValueError as error:
        text.note(str(error))
        return
    if "mixture" in saved.data:
        text.caption("For a mixture, the columns hold posterior probabilities, not x.")
    if len(source) <= LONGEST_CODE:
        st.code(source, language, wrap_lines=True)
    st.download_button("Download the code", lambda: source, file_name, on_click="ignore")


def second_file(saved: RuleFile, words: Words) -> list[View]:
    def receive(upload: Upload) -> None:
        opened = upload.opened()
        assert opened.table is not None
        read_as(opened.table, saved.layout)  # so that a bad file does not displace a good one
        locker().second = opened

    uploader(
        "A file that played no part in choosing the rule. Without true classes, it just gets decisions.",
        "second",
        receive,
    )
    upload = locker().second
    if upload is None or upload.table is None:
        return []
    try:
        reading = upload.memory.recall(saved.layout, lambda: read_as(upload.table, saved.layout))  # type: ignore[arg-type]
    except ValueError as error:
        text.warning(f"{upload.name}: {error}")
        return []
    text.caption(f"{upload.name}: {reading.summary}.")
    _decisions("Download this file with decisions", saved, upload, "second_decisions")
    if reading.sample.labels is None and saved.target.objective != "abstention":
        return []
    return attempt(lambda: checks.second_file_view(saved, reading, words), "second_board")


def _set_columns(name: str, chosen: str | list[str]) -> None:
    if subject := state.subject():
        state.change(**{name: subject.token(chosen) if isinstance(chosen, str) else tuple(map(subject.token, chosen))})


def groups(saved: RuleFile, subject: Subject, words: Words) -> list[View]:
    reading = subject.reading
    assert reading is not None
    if not (columns := reading.group_columns):
        text.paragraph("This data has no column to group by (one with 2 to 50 different values).")
        return []
    column = subject.column(state.scenario().group)
    column = column if column in columns else None
    state.bound(
        st.selectbox, "Group by", "group", column, lambda name: _set_columns("group", name), options=columns, width=320
    )
    if column is None:
        return []
    with_amounts = replace(reading, amounts=subject.amounts(saved.target.amount))
    return attempt(lambda: checks.group_view(saved, with_amounts, column, words), "group_board")


def models(subject: Subject, target: Target, words: Words) -> list[View]:
    reading = subject.reading
    assert reading is not None
    columns = sorted(reading.spare_numbers, key=lambda name: name not in reading.rival_columns)
    if not columns:
        text.paragraph("This data has no other numeric column that could be another model's score.")
        return []
    chosen = [name for name in map(subject.column, state.scenario().rivals) if name in columns and name]
    label = (
        "Other models' scores"
        if subject.n_classes == 2
        else "Other models' scores: a column for each class, model by model"
    )
    state.bound(st.multiselect, label, "rivals", chosen, lambda names: _set_columns("rivals", names), options=columns)
    return attempt(lambda: checks.models_view(subject, chosen, target, words), "models_board") if chosen else []
