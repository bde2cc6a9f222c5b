"""The user's rows, unchanged and in order, plus a decision."""

import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

import indecision_core as ic

from . import names, writers
from .errors import InputError, listed, quoted
from .layout import Layout
from .opening import open_stream
from .scoring import Columns, ScaleWatch, any_fault, respelled, scores_of
from .source import Batch, Source
from .table import plan_columns
from .text_files import TextSource

Decide = Callable[[np.ndarray, np.ndarray | None], np.ndarray]
_FORMATS = (".csv", ".tsv", ".txt", ".gz", ".parquet", ".xlsx")


def spreadsheet_text(text: str) -> str:
    """The text for a CSV cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    risky = re.match(r"[\t\r]|\s*[=+\-@]", text) and not re.fullmatch(r"[+-](\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", text)
    return f"'{text}" if risky else text


@contextmanager
def whole_or_nothing(out: Path) -> Iterator[BinaryIO]:
    """A file that appears as `out` only once it is complete."""
    partial = out.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(out)
    except OSError as error:
        raise InputError(f"Cannot write {quoted(out.name)}: {error.strerror or error}.") from error
    finally:
        if partial.exists():
            partial.unlink()


def write_decisions(
    source: Path | bytes,
    name: str,
    layout: Layout,
    decide: Decide,
    out: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
) -> dict[str, int]:
    """Write `out` in the format of its extension, and return how many rows got each decision.

    `decide(scores, amounts)` is called once a batch, with the rows that have a usable score.
    """
    suffix = out.suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"Cannot tell the format of {quoted(out.name)}: end its name in one of {listed(_FORMATS)}.")
    rows = open_stream(source, name, layout, sheet, encoding)
    heading, words = names.unused("decision", rows.columns), [*layout.classes, layout.undecided]
    totals: Counter[int] = Counter()
    batches = _decided(rows, layout, decide, totals)
    with whole_or_nothing(out) as file:
        if isinstance(source, Path) and out.exists() and out.samefile(source):
            raise InputError(f"{quoted(out.name)} is the input file. Write the decisions to another one.")
        if suffix == ".parquet":
            writers.write_parquet(file, rows, batches, heading, words)
        elif suffix == ".xlsx":
            writers.write_workbook(file, rows, batches, heading, words)
        else:
            separator, guarded = _separator(rows, name, out.name), list(map(spreadsheet_text, words))
            writers.write_text(file, rows, batches, heading, guarded, separator, packed=suffix == ".gz")
    return {word: totals[place] for place, word in enumerate(words)}


def _separator(rows: Source, name: str, out_name: str) -> str:
    """The input's own, unless the output's name asks for the other of CSV and TSV."""
    before, after = (Path(text.lower().removesuffix(".gz")).suffix for text in (name, out_name))
    own = rows.dialect.separator if isinstance(rows, TextSource) else None
    if own and (before == after or after not in (".csv", ".tsv") or (after == ".csv" and own == ";")):
        return own
    return "\t" if after == ".tsv" else ","


def _decided(rows: Source, layout: Layout, decide: Decide, totals: Counter[int]) -> Iterator[tuple[Batch, np.ndarray]]:
    """Each batch with a code a row: a class's index, K for undecided, K + 1 for a blank row."""
    plan, watch, k = None, None, len(layout.classes)
    for batch in rows.batches():
        plan = plan or plan_columns(rows, batch.cells)
        columns = plan.columns(batch.cells)
        layout = respelled(layout, columns)
        watch = watch or ScaleWatch(layout)
        watch.add(columns)
        codes = _codes(columns, layout, decide, list(batch.set_aside))
        codes[batch.blank] = k + 1
        totals.update(dict(enumerate(np.bincount(codes).tolist())))
        yield batch, codes
    if watch is None:
        raise InputError("The file has a header but no rows of data.")
    watch.check()


def _codes(columns: Columns, layout: Layout, decide: Decide, set_aside: list[int]) -> np.ndarray:
    scores, faults = scores_of(columns, layout)
    usable = ~any_fault(faults, len(scores))
    usable[set_aside] = False
    amounts = columns[layout.amount].numbers if layout.amount else None
    if amounts is not None:
        usable &= amounts >= 0
    codes = np.full(len(scores), ic.ABSTAIN)
    if usable.any():
        codes[usable] = decide(scores[usable], None if amounts is None else amounts[usable])
    return np.where(codes == ic.ABSTAIN, len(layout.classes), codes)
