"""The user's rows, unchanged and in order, plus a decision."""

import re
from pathlib import Path

from ..deciding import Totals, decided
from ..errors import InputError, listed, quoted
from ..formats.json_files import JsonRows
from ..formats.packing import PACKED_SUFFIXES, inner_suffix
from ..formats.rows import Rows
from ..layout import Layout
from ..opening import open_rows
from ..scoring import Decide
from ..values import names
from .files import is_stream, whole_or_nothing
from .parquet_writer import write_parquet
from .text_writers import write_json_lines, write_text
from .workbook_writer import write_workbook

_FORMATS = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", *PACKED_SUFFIXES, ".parquet", ".xlsx")


def spreadsheet_text(text: str) -> str:
    """Return the text for a CSV cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    risky = re.match(r"[\t\r]|\s*[=+\-@]", text) and not re.fullmatch(r"[+-](\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", text)
    return f"'{text}" if risky else text


def write_decisions(
    source: Path | bytes,
    name: str,
    layout: Layout,
    decide: Decide,
    out: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    force: bool = False,
) -> Totals:
    """Write a file's rows, unchanged and in order, with a decision for each.

    Parameters
    ----------
    source, name, sheet, encoding
        As for `open_table`.
    layout : Layout
        The rule's.
    decide : callable
        From a batch's `Scores` (NaN where there is none) and its amounts (or None) to class indices or `ABSTAIN`.
    out : Path
        Its extension gives the format. `-` or a pipe with none gets the input's text format, or CSV.
    force : bool
        Whether to replace an existing file. Without it, `out` must be new, empty, or hold these very bytes already.

    Returns
    -------
    Totals
        A dict of how many rows got each decision.

    Examples
    --------
    >>> import os
    >>> layout, nowhere = Layout(("no", "yes"), ("p",)), Path(os.devnull)
    >>> write_decisions(b"p\\n0.1\\n0.9\\nNA", "new.csv", layout, lambda p, _: 1 * (p.values > 0.5), nowhere)
    {'no': 1, 'yes': 1, 'undecided': 1}
    """
    suffix = out.suffix.lower()
    if suffix not in _FORMATS and not is_stream(out):
        raise InputError(f"Cannot tell the format of {quoted(out.name)}: end its name in one of {listed(_FORMATS)}.")
    rows = open_rows(source, name, layout, sheet, encoding)
    heading, words = names.unused("decision", rows.columns), [*layout.classes, layout.undecided]
    totals = Totals()
    with whole_or_nothing(out, inputs=[source], force=force) as file:
        batches = decided(rows, layout, decide, totals, final=is_stream(out))
        if suffix == ".parquet":
            write_parquet(file, rows, batches, heading, words)
        elif suffix == ".xlsx":
            write_workbook(file, rows, batches, heading, words)
        elif separator := _separator(rows, name, out.name):
            guarded = list(map(spreadsheet_text, words))
            write_text(file, rows, batches, heading, guarded, separator, suffix=suffix)
        else:
            write_json_lines(file, rows, batches, heading, words, suffix=suffix)
    return totals


def _separator(rows: Rows, name: str, out_name: str) -> str | None:
    """Choose the output's separator, or None for JSON Lines. It is the input's unless the name asks for another."""
    before, after = inner_suffix(name), inner_suffix(out_name)
    if after in (".jsonl", ".ndjson") or (isinstance(rows, JsonRows) and after not in (".csv", ".tsv")):
        return None
    own = rows.separator
    if own and (before == after or after not in (".csv", ".tsv") or (after == ".csv" and own == ";")):
        return own
    return "\t" if after == ".tsv" else ","
