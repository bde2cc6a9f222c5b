"""Whatever a notebook holds, as a table with named columns and the keywords that name them."""

from collections.abc import Iterator, Mapping, Sequence, Set, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from indecision_app.tables import Ambiguous, Choices, InputError, Table, open_table
from indecision_app.tables.formats.frames import FRAME, plain_cells
from indecision_app.tables.formats.inputs import Input, file_or_bytes
from indecision_app.tables.values import names
from indecision_app.tables.values.cells import as_text, encodable

from .aligning import aligned, index_of, shared_index
from .keywords import Keywords

# Each names a column, or holds one.
COLUMNS = ("label", "predicted", "correct", "count", "weight", "unit", "amount", "each_group", "by", "group", "time")
LISTS = ("ignore", "other", "compare")
ANSWERS_SHOWN = 10

type Cells = pa.Array | pa.ChunkedArray
type Named = tuple[str, Cells]


@dataclass(frozen=True)
class Given:
    """`keywords` are as the command's flags would be: names of columns, and values as text."""

    source: Input
    name: str
    keywords: Keywords
    index: pd.Index | None = None

    @classmethod
    def of(
        cls, data: object, keywords: Mapping[str, object], scores: Sequence[str] = (), needed: Sequence[str] = ()
    ) -> Given:
        """A rule says what bare `scores` are called, and which columns are `needed` of a frame."""
        data, stated, held = _sorted_out(data, keywords)
        if isinstance(data, str | PathLike):
            if held:
                raise InputError(f"With a file, {next(iter(held))} must be the name of one of its columns.")
            return cls(file_or_bytes(Path(data).absolute()), Path(data).name, stated)
        data, held, index = _matched(data, held)
        columns = _named_columns(data, [*needed, *_names_in(stated)] if needed else ())
        if columns is None:
            columns, held["score"] = [], data
        if "score" in held:
            added = _bare_columns(held.pop("score"), scores, held.get("label"))
            columns = [column for column in columns if column[0] not in dict(added)] + added
            stated["score"] = None if scores else tuple(name for name, _ in added)
        for role, cells in held.items():
            stated[role] = heading = names.unused(_own_name(cells) or role, [name for name, _ in columns])
            columns.append((heading, _cells(cells, role)))
        return cls(_as_table(columns), FRAME, stated, index)

    @property
    def choices(self) -> Choices:
        return Choices.stated(self.keywords)

    @property
    def opening(self) -> dict[str, str | None]:
        return {name: str(value) if (value := self.keywords.get(name)) else None for name in ("sheet", "encoding")}

    def table(self) -> Table:
        return open_table(self.source, self.name, sheet=self.opening["sheet"], encoding=self.opening["encoding"])


def _sorted_out(data: object, keywords: Mapping[str, object]) -> tuple[object, Keywords, Keywords]:
    """The data; the keywords that name things, written as flags are; and the keywords that hold whole columns."""
    stated = {name: _heading(value, data) for name, value in keywords.items() if value is not None}
    if data is None and not _is_names(stated.get("score", "")):
        data = stated.pop("score")
    held = {role: stated.pop(role) for role in COLUMNS if _is_column(stated.get(role))}
    if "score" in stated and not _is_names(stated["score"], data):
        held["score"] = stated.pop("score")
    return data, {name: _as_flag(name, value) for name, value in stated.items()}, held


def _names_in(stated: Keywords) -> list[str]:
    """The columns that these keywords name."""
    scores = stated.get("score")
    return [*(scores if isinstance(scores, tuple) else ()), *(str(stated[role]) for role in COLUMNS if role in stated)]


def _own_name(cells: object) -> str | None:
    name = getattr(cells, "name", None)
    return name if isinstance(name, str) else None


def _as_table(columns: list[Named]) -> pa.Table:
    if len(lengths := {len(cells): name for name, cells in columns}) > 1:
        raise InputError(f"Lengths differ: {', '.join(f'{name} has {n:,}' for n, name in lengths.items())}.")
    return pa.Table.from_arrays([cells for _, cells in columns], [name for name, _ in columns])


def _matched(data: object, held: dict[str, object]) -> tuple[object, dict[str, object], pd.Index | None]:
    """The data and the columns held by keywords, with every Series in one order; and the index of that order."""
    index = index_of(data)
    if index is None:
        own = {str(name): cells for name, cells in data.items()} if isinstance(data, Mapping) else {"the data": data}
        index = shared_index(own | {f"{role}=": cells for role, cells in held.items()})
    if index is None:
        return data, held, None

    def in_order(cells: object, name: str) -> object:
        return cells if index_of(cells) is None else aligned(cells, index, name)

    if isinstance(data, Mapping):
        data = {name: in_order(cells, str(name)) for name, cells in data.items()}
    return data, {role: in_order(cells, f"{role}=") for role, cells in held.items()}, index


def _heading(value: object, data: object) -> object:
    """A tuple is the name of one column, where a frame has such a column."""
    if isinstance(value, tuple) and isinstance(data, pd.DataFrame) and str(value) in map(str, data.columns):
        return str(value)
    return value


def _is_names(score: object, data: object = None) -> bool:
    """A frame's columns may be named by numbers, so a few of those are names too."""
    if isinstance(score, str | int | pd.Index):
        return True
    known = getattr(data, "columns", ()) if isinstance(data, pd.DataFrame) else ()
    return isinstance(score, list | tuple) and all(
        isinstance(name, str) or (isinstance(name, int) and name in known) for name in score
    )


def spelt(values: Sequence[object]) -> list[str]:
    """As the cells of a table are."""
    return [value if isinstance(value, str) else as_text(_cells([value], "a value"))[0].as_py() for value in values]


def as_texts(column: object) -> list[str]:
    """Spell a column's values as the cells of a table are, with "" for a gap."""
    cells = _cells(column, "the labels")
    whole = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return [text.strip() for text in as_text(whole).to_pylist()]


def choices_of(keywords: Mapping[str, object]) -> Choices:
    """Read keywords that hold no column."""
    return Choices.stated({name: _as_flag(name, value) for name, value in keywords.items() if value is not None})


def _as_flag(name: str, value: Any) -> object:
    if name == "read_as" and isinstance(value, Mapping):
        return tuple("=".join(spelt(pair)) for pair in value.items())
    if name in (*LISTS, "score", "read_as"):
        several = list(value) if _is_column(value) or isinstance(value, Set) else [value]
        return tuple(spelt(several) if name in ("ignore", "other") else map(str, several))
    if name == "positive":
        return spelt([value])[0]
    return str(value) if name in COLUMNS else value


def _named_columns(data: Any, needed: Sequence[str]) -> list[Named] | None:
    """None for bare scores."""
    if data is None:
        raise InputError("Give a data frame, a path, or scores.")
    wanted = {names.key(name.partition("[")[0]) for name in needed} | set(map(names.key, needed))

    def kept(every: Sequence[object]) -> list[int]:
        places = [k for k, name in enumerate(every) if names.key(str(name)) in wanted]
        return places or list(range(len(every)))

    if isinstance(data, pd.DataFrame):
        headings = data.columns.tolist()
        columns = [
            (str(headings[k]), _cells(data[headings[k]] if data.columns.is_unique else data.iloc[:, k], headings[k]))
            for k in kept(headings)
        ]
        levels = [name for name in data.index.names if name is not None and name not in headings]
        return columns + [(str(name), _cells(data.index.get_level_values(name), name)) for name in levels]
    if isinstance(data, Mapping):
        return [(str(name), _cells(cells if _is_column(cells) else [cells], name)) for name, cells in data.items()]
    if hasattr(data, "collect") and hasattr(data, "explain"):
        raise InputError("This frame is lazy: collect it first.")
    if hasattr(data, "get_columns"):  # polars, in which a column may be of a type that Arrow lacks
        parts = data.get_columns()
        return [(parts[k].name, _cells(parts[k], parts[k].name)) for k in kept(data.columns)]
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        table = pa.table(data)
        return [(table.column_names[k], plain_cells(table.column(k))) for k in kept(table.column_names)]
    return None


def _bare_columns(data: object, given: Sequence[str], label: object) -> list[Named]:
    """A column a class is in the classes' sorted order, as scikit-learn has them."""
    if isinstance(data, pd.DataFrame):
        return [(str(name), _cells(cells, name)) for name, cells in data.items()]
    parts = _score_parts(data)
    if len(given) == 1 and len(parts) == 2:
        raise InputError(
            f'The rule takes one score, "{given[0]}", and these have two columns: pass the one that it is.'
        )
    if given and len(given) != len(parts):
        raise InputError(f"The rule takes a score for each of {len(given)} classes, and these have {len(parts)}.")
    headings = given or _score_headings(data, len(parts), label)
    return [(name, _cells(part, name)) for name, part in zip(headings, parts, strict=True)]


def _score_headings(data: object, columns: int, label: object) -> list[str]:
    if columns == 1:
        return [_own_name(data) or "score"]
    classes = [] if label is None else _sorted_classes(label)
    return [f"p_{suffix}" for suffix in (classes if len(classes) == columns else range(columns))]


def _score_parts(data: Any) -> list[object]:
    """The one column of bare scores, or one a class."""
    if not _is_column(data):
        return [[data]]
    if hasattr(data, "toarray"):  # a sparse matrix
        data = data.toarray()
    if len(data) and (len(data.shape) == 1 if hasattr(data, "shape") else not _is_column(data[0])):
        return [data]
    try:
        values = np.asanyarray(data)
    except ValueError:
        raise InputError("Scores must have shape (n,) or (n, classes), got rows of different lengths.") from None
    if values.ndim != 2 or not values.size:
        raise InputError(f"Scores must have shape (n,) or (n, classes), got {values.shape}.")
    return list(np.asarray(values).T if isinstance(values, np.matrix) else values.T)


def _sorted_classes(label: object) -> list[str]:
    cells = _cells(label, "label")
    try:
        plain = cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells
        return spelt(sorted(plain.unique().drop_null().to_pylist()))
    except pa.ArrowException, TypeError:  # values that have no order
        return []


def _is_column(value: object) -> bool:
    """Unlike `np.ndim`, it converts nothing, which may be slow or fail."""
    if hasattr(value, "shape"):
        return bool(value.shape)
    return isinstance(value, Sized) and not isinstance(value, str | bytes | Mapping | Set)


def _cells(values: Any, name: object) -> Cells:
    if isinstance(values, list) and all(isinstance(cell, list) and len(cell) == 1 for cell in values):
        values = [cell for (cell,) in values]
    if len(shape := getattr(values, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise InputError(f"{name} must be one column, got shape {shape}.")
        values = np.asanyarray(values)[:, 0]
    if isinstance(values, pd.Series | pd.Index):
        values = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    kind = getattr(getattr(values, "categories", values), "dtype", None)
    if isinstance(kind, pd.PeriodDtype | pd.IntervalDtype):  # Arrow has these as ordinals and as pairs of ends
        values = pd.Series(values).astype("str").array
    if isinstance(values, np.ndarray | pd.api.extensions.ExtensionArray) and values.dtype != object:
        values = values.copy()  # Arrow would share the memory, and a later edit would change the answers
    try:
        streams = hasattr(values, "__arrow_c_stream__")
        return plain_cells(pa.chunked_array(values) if streams else pa.array(values, from_pandas=True))
    except pa.ArrowException, OverflowError, TypeError, ValueError:  # mixed types, or one that Arrow lacks
        return pa.array([None if _is_gap(cell) else encodable(str(cell)) for cell in values], pa.string())


def _is_gap(cell: object) -> bool:
    return cell is np.ma.masked or pd.isna(cell) is True


@contextmanager
def questions_name_keywords() -> Iterator[None]:
    """A question names the keyword that answers it."""
    try:
        yield
    except Ambiguous as error:
        shown = list(error.answers.items())[:ANSWERS_SHOWN]
        ways = "".join(f"\n  {meaning}: {_as_keywords(changes)}" for meaning, changes in shown)
        only_some = ", for example" if len(error.answers) > len(shown) else ""
        error.args = (f"{error.question} Pass {error.field}={only_some}:{ways}",)
        raise error.with_traceback(None) from None


def _as_keywords(changes: Mapping[str, object]) -> str:
    single = {name: own[0] if isinstance(own, tuple) and len(own) == 1 else own for name, own in changes.items()}
    return ", ".join(f"{name}={value!r}" for name, value in single.items())
