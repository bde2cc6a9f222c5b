"""Whatever the bytes and the choices, only an `InputError` comes out."""

import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from indecision_app.tables import SCALES, Choices, InputError, open_table, read_as, read_scores, write_decisions

FUZZ = settings(
    max_examples=250, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
HEADINGS = [
    "y",
    "label",
    "p",
    "score",
    "p0",
    "p1",
    "p_a",
    "p_b",
    "logit0",
    "logit1",
    "pred",
    "confidence",
    "n",
    "",
    "0",
]
JUNK = [
    "",
    " ",
    "NA",
    "nan",
    "inf",
    "-1",
    "1e308",
    "-1e308",
    "50%",
    "0,5",
    "1.234",
    '"',
    "Total",
    "[1]",
    "²",
    "é",
    "\0",
]
KINDS = [["0", "1"], ["a", "b"], ["a", "b", "c"], ["0.5"], ["0.1", "0.6", "0.9"], ["3", "70"], ["[0.2 0.8]"], JUNK]
NAME = st.none() | st.none() | st.sampled_from(HEADINGS)
CHOICES = st.just(Choices()) | st.builds(
    Choices,
    label=NAME,
    score=st.none() | st.lists(st.sampled_from(HEADINGS), max_size=3).map(tuple),
    positive=st.sampled_from([None, None, "1", "a", "", " "]),
    scale=st.sampled_from([None, None, *SCALES, "odds"]),
    direction=st.sampled_from([None, None, "lower"]),
)


@st.composite
def tables(draw):
    rng = draw(st.randoms(use_true_random=True))
    headings = rng.sample(HEADINGS, rng.randint(1, 5))
    kinds = [rng.choice(KINDS) for _ in headings]
    rows = [
        [rng.choice(JUNK if rng.random() < 0.04 else kind) for kind in kinds] for _ in range(rng.choice([1, 4, 40]))
    ]
    separator = rng.choice(",;\t")
    data = "\n".join(map(separator.join, [headings, *rows])).encode()
    roles = {role: rng.choice(headings) for role in ("label", "predicted", "count", "amount") if rng.random() < 0.15}
    roles |= {"score": tuple(rng.choices(headings, k=rng.randint(1, 2)))} if rng.random() < 0.4 else {}
    return data, Choices(**vars(draw(CHOICES)) | roles)


def use(data, choices, out):
    with suppress(InputError):
        table = open_table(data, "x.csv")
        table.head(3)
        reading = read_scores(table, choices)
        assert len(reading.sample.scores) + reading.skipped_count == table.n_rows
        assert reading.summary
        assert all(len(reading.groups(name)[1]) == len(reading.sample.scores) for name in reading.group_columns)
        assert set(reading.rival_columns) <= set(reading.spare_numbers)
        totals = write_decisions(data, "x.csv", reading.layout, lambda p, _: np.zeros(len(p), int), out)
        assert sum(totals.values()) == table.n_rows
        assert np.array_equal(read_as(table, reading.layout).sample.scores, reading.sample.scores)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@FUZZ
@given(tables(), st.sampled_from(["csv", "csv", "tsv", "parquet", "xlsx"]))
def test_odd_tables(folder, table, suffix):
    use(*table, folder / f"out.{suffix}")


@pytest.fixture(scope="module")
def sound_files(workbook, parquet):
    text = b'y,p,note\n0,0.1,"a"\n1,0.9,b\n0,0.6,\n'
    return [b"", text, gzip.compress(text, mtime=0), workbook(a=[["y", "p"], [0, 0.1]]), parquet(y=["a"], p_a=[0.1])]


@FUZZ
@given(st.integers(0, 4), st.floats(0, 1), st.integers(0, 8), st.binary(max_size=40))
def test_damaged_files(folder, sound_files, which, where, removed, added):
    data = sound_files[which]
    at = int(where * len(data))
    use(data[:at] + added + data[at + removed :], Choices(), folder / "out.csv")


def test_every_byte_of_a_parquet_footer(folder, sound_files):
    data = sound_files[-1]
    for at in range(len(data) // 8, len(data) * 2 // 3):
        use(data[:at] + bytes([data[at] ^ 0x12]) + data[at + 1 :], Choices(), folder / "out.csv")
