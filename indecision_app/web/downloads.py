"""What leaves the app: the rule, decisions and code. Each is made from the very rule that the page shows."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import streamlit as st

from ..exports import LANGUAGES, RuleFile, to_code
from ..study.subject import Subject
from ..study.uploads import Upload
from ..tables import Reading
from ..tables.formats.packing import inner_suffix
from . import text

LONGEST_CODE = 20_000
KEPT_FORMATS = (".tsv", ".parquet", ".xlsx", ".jsonl")


def rule(saved: RuleFile, *, primary: bool = True) -> None:
    look: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    st.download_button("Download the rule", saved.dumps, "rule.json", "application/json", on_click="ignore", type=look)


def decisions(label: str, saved: RuleFile, rows: Upload | Subject) -> None:
    file, choices = (rows.data, rows.choices) if isinstance(rows, Upload) else (rows.file, None)
    table = rows.table if isinstance(rows, Upload) else rows.reading.table if rows.reading else None
    assert file is not None and table is not None
    name, sheet, encoding = table.name, table.sheet, rows.encoding
    suffix = inner_suffix(name)
    stem = re.sub(r"[^\w-]+", "_", name.split(".")[0])[:60]
    out = f"{stem}-decisions{suffix if suffix in KEPT_FORMATS else '.xlsx' if sheet else '.csv'}"

    def write() -> bytes:
        with TemporaryDirectory() as folder:
            saved.apply(file, name, Path(folder) / out, sheet=sheet, encoding=encoding, choices=choices)
            return (Path(folder) / out).read_bytes()

    st.download_button(label, write, out, on_click="ignore", key=f"decisions_{isinstance(rows, Upload) and rows.mark}")


def code(saved: RuleFile, later: Sequence[Reading]) -> None:
    """A later file may have other columns, or scores on another scale. The code is then for the one that is chosen."""
    forms = {reading.table.name: saved.for_file(reading) for reading in later}
    forms = {name: rule for name, rule in forms.items() if _sql_or_none(rule) != _sql_or_none(saved)}
    if forms:
        forms[f"the rule's own data ({saved.origin})"] = saved
        saved = forms[st.selectbox("For rows that are written as in", list(forms), width=420)]
    titles = {name: language.title for name, language in LANGUAGES.items()}
    chosen = st.segmented_control(
        "Where will it run?", list(titles), format_func=titles.__getitem__, default="sql", required=True, wrap=True
    )
    try:
        source = to_code(saved, chosen)
    except ValueError as error:
        text.note(str(error))
        return
    if "mixture" in saved.data:
        text.caption("For a mixture, the columns hold posterior probabilities, not x.")
    if len(source) <= LONGEST_CODE:
        st.code(source, "python" if chosen == "numpy" else "sql", wrap_lines=True)
    st.download_button("Download the code", lambda: source, f"rule.{LANGUAGES[chosen].suffix}", on_click="ignore")


def _sql_or_none(saved: RuleFile) -> str | None:
    try:
        return to_code(saved, "sql")
    except ValueError:
        return None
