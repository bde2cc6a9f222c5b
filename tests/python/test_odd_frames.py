"""However a frame holds its columns, it gets the answer of a plain frame with the same values, or a ValueError."""

import datetime
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import indecision
from indecision_app.tables import InputError

ROWS = 120


def sliced(cells):
    return pa.concat_arrays([cells[:3], cells])[3:]


def chunked(cells):
    return pa.chunked_array([cells[:0], cells[:7], cells[7:]])


def arrow_series(values, kind=None):
    return pd.Series(pd.arrays.ArrowExtensionArray(chunked(pa.array(values).cast(kind or pa.array(values).type))))


def with_null_entry(values):
    return pa.array(values).dictionary_encode(null_encoding="encode")


# Each holds a list, in which None is a gap, without changing a value.
ANY_VALUES = {
    "objects": lambda v: pd.Series(v, dtype=object),
    "objects with NA": lambda v: pd.Series([pd.NA if x is None else x for x in v], dtype=object),
    "nullable": pd.array,
    "categorical": pd.Categorical,
    "unused category": lambda v: pd.Categorical([*v, max(x for x in v if x is not None) * 3])[:-1],
    "sparse": lambda v: pd.arrays.SparseArray([np.nan if x is None else x for x in v]),
    "masked": lambda v: np.ma.masked_array([v[0] if x is None else x for x in v], [x is None for x in v]),
    "backwards": lambda v: pd.Series(v[::-1]).to_numpy()[::-1],
    "arrow series": arrow_series,
    "sliced": lambda v: sliced(pa.array(v)),
    "chunked": lambda v: chunked(sliced(pa.array(v))),
    "dictionary": lambda v: pa.chunked_array([with_null_entry(v[:50]), with_null_entry(v[50:])]),
    "run ends": lambda v: pa.compute.run_end_encode(pa.array(v)),
    "polars": pl.Series,
    "tuple": tuple,
}
SCORES = ANY_VALUES | {
    **{kind: lambda v, kind=kind: np.array(v, kind) for kind in ("float16", "float32", "longdouble", ">f8")},
    "decimals": lambda v: [x if x is None else Decimal(x) for x in v],
    "arrow decimals": lambda v: arrow_series(v, pa.decimal128(9, 6)),
    "arrow halves": lambda v: pa.array(v).cast(pa.float16()),
    "text": lambda v: pd.Series([x if x is None else str(x) for x in v], dtype="string"),
    "some text": lambda v: [str(x) if k % 9 == 0 and x else x for k, x in enumerate(v)],
}
NUMBERS = ANY_VALUES | {
    **{kind: lambda v, kind=kind: pd.array(v, kind) for kind in ("UInt8", "Float32", "boolean")},
    "halves": lambda v: np.array(v, "float16"),
    "decimals": lambda v: [x if x is None else Decimal(x) for x in v],
}
WORDS = ANY_VALUES | {
    "enum": lambda v: pl.Series(v, dtype=pl.Enum(["yes", "unused", "no"])),
    "polars categorical": lambda v: pl.Series(v, dtype=pl.Categorical),
    "views": lambda v: pa.array(v, pa.string_view()),
    "bytes": lambda v: [x and x.encode() for x in v],
    "fixed width": lambda v: np.array([x or "" for x in v]),
    "numpy strings": lambda v: np.array([x or "" for x in v], np.dtypes.StringDType()),
}
# Columns that are neither score nor truth.
BYSTANDERS = {
    "dates": lambda: pd.date_range("2024-01-01", periods=ROWS, tz="Europe/Paris"),
    "days": lambda: np.arange(ROWS).astype("datetime64[D]"),
    "months": lambda: np.arange(ROWS).astype("datetime64[M]"),
    "periods": lambda: pd.period_range("2024-01", periods=ROWS, freq="M"),
    "spans": lambda: pd.to_timedelta(np.arange(ROWS), "ns"),
    "times": lambda: [datetime.time(k % 24) for k in range(ROWS)],
    "intervals": lambda: pd.cut(np.arange(ROWS), 3),
    "complex": lambda: np.arange(ROWS) * 1j,
    "huge": lambda: [10**30 + k for k in range(ROWS)],
    "nothing": lambda: [None] * ROWS,
    "no category": lambda: pd.Categorical([None] * ROWS),
    "lists": lambda: pd.Series([[k] * (k % 3) for k in range(ROWS)]),
    "ragged": lambda: [[k] * (k % 3) for k in range(ROWS)],
    "lists of words": lambda: pl.Series([["a", "b"]] * ROWS),
    "arrays": lambda: pl.Series(np.ones((ROWS, 2))),
    "matrices": lambda: pd.Series([np.ones((2, 2))] * ROWS),
    "records": lambda: [{"a": k, "values": "x"} for k in range(ROWS)],
    "empty records": lambda: [{}] * ROWS,
    "maps": lambda: pa.array([[("a", 1)]] * ROWS, pa.map_(pa.string(), pa.int8())),
    "sets": lambda: [{k} for k in range(ROWS)],
    "raw bytes": lambda: [bytes([255, k]) for k in range(ROWS)],
    "polars bytes": lambda: pl.Series([bytes([255, k]) for k in range(ROWS)]),
    "half an emoji": lambda: pd.Series(["\ud83d"] * ROWS, dtype=object),
    "things": lambda: [object()] * ROWS,
    "polars things": lambda: pl.Series([object()] * ROWS, dtype=pl.Object),
    "wide integers": lambda: pl.Series(range(ROWS), dtype=pl.Int128),
    "infinite decimals": lambda: [Decimal("Infinity"), Decimal("NaN")] * (ROWS // 2),
}


def cases(seed, *, words=False):
    """Scores that every kind of float holds exactly, and their truths, with gaps for odd seeds."""
    rng = random.Random(seed)
    p = [rng.randrange(1, 64) / 64 for _ in range(ROWS)]
    y = [(("no", "yes") if words else (0, 1))[rng.random() < x] for x in p]
    if seed % 2:
        p[5] = y[9] = y[70] = None
    return p, y


def answer(data, **keywords):
    fit = indecision.calibrate(data, gamma=0.3, confidence=None, **keywords)
    decided = fit.decide(data).map(dict(zip(fit.classes, "01", strict=True)), na_action="ignore")
    assert repr(fit)
    return fit.rule, fit.gamma, fit.risk, decided.astype(object).fillna("").tolist()


def containers(columns):
    """The columns in each kind of frame that will take them as they are."""
    yield columns
    kinds = (pa.Array, pa.ChunkedArray, pl.Series)
    if not any(isinstance(cells, kinds) for cells in columns.values()):
        try:
            yield pd.DataFrame(columns)
        except TypeError, ValueError:
            return
    elif any(isinstance(cells, pl.Series) for cells in columns.values()):
        if all(isinstance(cells, pl.Series | list) for cells in columns.values()):
            yield pl.DataFrame(columns)
    elif all(isinstance(cells, (*kinds, list)) for cells in columns.values()):
        yield pa.table(columns)


@pytest.mark.parametrize(
    ("role", "holders", "words"), [("p", SCORES, False), ("y", NUMBERS, False), ("y", WORDS, True)]
)
@pytest.mark.parametrize("seed", [0, 1])
def test_any_type_gives_the_same_answer(role, holders, words, seed):
    plain = dict(zip("py", cases(seed, words=words), strict=True))
    expected = answer(plain, label="y", score="p")
    for name, hold in holders.items():
        for data in containers(plain | {role: hold(plain[role])}):
            assert answer(data, label="y", score="p") == expected, name


@pytest.mark.parametrize("name", BYSTANDERS)
def test_an_odd_column_is_no_obstacle(name):
    plain = dict(zip("py", cases(1), strict=True))
    expected = answer(plain)
    for data in containers(plain | {"x": BYSTANDERS[name]()}):
        assert answer(data) == expected


def test_an_odd_column_in_any_role_is_used_or_refused():
    roles = ["score", "label", "predicted", "correct", "count", "weight", "unit", "by", "each_group"]
    refused = 0
    for seed, make in enumerate(BYSTANDERS.values()):
        rng, plain = random.Random(seed), dict(zip("py", cases(seed), strict=True))
        for role in rng.sample(roles, 3):
            data = rng.choice(list(containers(plain | {"x": make()})))
            keywords = {"score": "p", "label": None if role == "correct" else "y", role: rng.choice(["x", make()])}
            try:
                assert repr(indecision.calibrate(data, delta=0.3, confidence=None, **keywords))
            except indecision.Unreachable:
                continue
            except ValueError as error:
                assert isinstance(error, InputError) or "has no labels" in str(error), (seed, role, error)
                refused += 1
    assert refused > len(BYSTANDERS)


@pytest.mark.parametrize(("name", "first"), [("intervals", "(-0.119, 39.667]"), ("periods", "2024-01")])
def test_groups_are_named_as_pandas_prints_them(name, first):
    p, y = cases(0)
    groups = pd.Series(BYSTANDERS[name]()).iloc[[0, -1] * (ROWS // 2)].to_numpy()
    assert first in repr(indecision.calibrate(p, y, gamma=0.3, by=pd.Series(groups)))


@pytest.mark.parametrize(
    "headings",
    [
        ["p", "y", "y"],
        [0, 1, 2],
        [("model", "p"), ("truth", "y"), ("site", "x")],
        pd.MultiIndex.from_tuples([("model", "p"), ("truth", "y"), ("site", "")]),
        [None, 1.5, np.nan],
        ["1", 1, " "],
    ],
)
def test_odd_headings(headings):
    p, y = cases(1)
    frame = pd.DataFrame({"p": p, "y": y, "x": "a"})
    expected = answer(frame)
    frame.columns = headings
    assert answer(frame) == expected
    if frame.columns.is_unique and isinstance(headings[0], int | tuple):
        assert answer(frame, score=headings[0], label=headings[1]) == expected


@pytest.mark.parametrize("name", ["nullable", "categorical", "masked", "objects", "float32"])
def test_a_later_edit_changes_nothing(name):
    p, y = cases(0)
    columns = {"p": SCORES[name](p), "y": ANY_VALUES.get(name, np.array)(y)}
    frame = pd.DataFrame({key: pd.Series(cells, copy=False) for key, cells in columns.items()}, copy=False)
    fits = [indecision.calibrate(data, gamma=0.3) for data in (frame, columns, {"p": p, "y": y})]
    for cells in columns.values():
        cells[:] = cells[0]
    tables = [fit._calibration.subject.reading.table.head(ROWS) for fit in fits]
    assert [table.astype(float).to_numpy().tolist() for table in tables] == [np.c_[p, y].tolist()] * 3


@pytest.mark.parametrize("costs", ["balanced", 1 + np.arange(1600).reshape(40, 40) % 3 - 3 * np.eye(40)])
def test_close_calls_among_many_classes_are_decided_as_exported_code_does(costs):
    rng = np.random.default_rng(0)
    scores = pd.DataFrame(rng.multinomial(10, rng.dirichlet(np.full(40, 0.03), 4000)) / 10).add_prefix("p_")
    fit = indecision.calibrate(scores, np.arange(4000) % 40, costs=costs, abstain_cost=0.5)
    exec(fit.to_numpy(), exported := {})
    decided = fit.decide(scores)
    assert 0.05 < decided.isna().mean() < 0.95
    assert decided.astype(str).fillna("undecided").tolist() == list(map(str, exported["decide"](scores)))
