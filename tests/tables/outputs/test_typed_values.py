"""Values from Parquet, a workbook or JSON reach every other format as they were."""

import csv
import datetime
import io
import json
import uuid
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from indecision_app.tables import Layout, write_decisions

ID = "0f8fad5b-d9cb-469f-a165-70867728950e"
PRINTABLE_ID = "41414141-4141-4141-4141-414141414141"  # its bytes are valid text too
DAY = datetime.date(2024, 5, 6)
MOMENT = datetime.datetime(2024, 5, 6, 7, 8, 9)
MIDNIGHT = datetime.datetime(2024, 5, 6)  # how openpyxl gives a date
SPAN = datetime.timedelta(hours=26, milliseconds=500)


@pytest.fixture
def write(tmp_path):
    def write(data, suffix):
        out = tmp_path / f"out.{suffix}"
        write_decisions(data, "in", Layout(("no", "yes"), ("p",)), lambda scores, _: np.ones(len(scores), int), out)
        return out

    return write


def in_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return [row["x"] for row in csv.DictReader(file)]


def in_json(path):
    """The JSON of each value, as it is written."""
    lines = path.read_text(encoding="utf-8").splitlines()
    assert all(map(json.loads, lines))
    return [line.removeprefix('{"x":').partition(',"p":')[0] for line in lines]


def in_sheet(path):
    return list(openpyxl.load_workbook(path).active["A"][1:])


# A value and its type; then what CSV, JSON Lines and a sheet hold. Text stands for itself in all three.
TEXT = object()
FROM_PARQUET = [
    (uuid.UUID(ID).bytes, pa.uuid(), ID, TEXT, TEXT),
    (uuid.UUID(PRINTABLE_ID).bytes, pa.uuid(), PRINTABLE_ID, TEXT, TEXT),
    (0.1, pa.float16(), "0.1", "0.1", 0.1),
    (0.1, pa.float32(), "0.1", "0.1", 0.1),
    (0.1 + 0.2, pa.float64(), "0.30000000000000004", "0.30000000000000004", 0.1 + 0.2),
    (123456789012.0, pa.float64(), "123456789012", "123456789012.0", 123456789012),
    (True, pa.bool_(), "true", "true", True),
    (1, pa.bool8(), "true", "true", True),
    (-999_999_999_999_999, pa.int64(), "-999999999999999", "-999999999999999", -999_999_999_999_999),
    (10**18, pa.int64(), "1000000000000000000", "1000000000000000000", TEXT),
    (2**64 - 1, pa.uint64(), "18446744073709551615", "18446744073709551615", TEXT),
    (Decimal("1200.5"), pa.decimal128(38, 18), "1200.500000000000000000", "1200.500000000000000000", 1200.5),
    (Decimal(0), pa.decimal128(20, 10), "0.0000000000", "0.0000000000", 0.0),
    (Decimal("1234567890.123456789"), pa.decimal128(20, 9), "1234567890.123456789", "1234567890.123456789", TEXT),
    (DAY, pa.date32(), "2024-05-06", TEXT, MIDNIGHT),
    (DAY, pa.date64(), "2024-05-06", TEXT, MIDNIGHT),
    (datetime.date(1899, 1, 2), pa.date32(), "1899-01-02", TEXT, TEXT),
    (datetime.date(9999, 12, 31), pa.date32(), "9999-12-31", TEXT, datetime.datetime(9999, 12, 31)),
    (MOMENT, pa.timestamp("ms"), "2024-05-06 07:08:09.000", TEXT, MOMENT),
    (MOMENT, pa.timestamp("ns"), "2024-05-06 07:08:09.000000000", TEXT, MOMENT),
    (1, pa.timestamp("ns"), "1970-01-01 00:00:00.000000001", TEXT, TEXT),
    (datetime.datetime.max, pa.timestamp("us"), "9999-12-31 23:59:59.999999", TEXT, TEXT),
    (MOMENT, pa.timestamp("ms", "UTC"), "2024-05-06 07:08:09.000Z", TEXT, MOMENT),
    (MOMENT, pa.timestamp("ms", "Europe/Paris"), "2024-05-06 09:08:09.000+0200", TEXT, TEXT),
    (MOMENT.time(), pa.time32("ms"), "07:08:09.000", TEXT, MOMENT.time()),
    (MOMENT.time(), pa.time64("us"), "07:08:09.000000", TEXT, MOMENT.time()),
    (SPAN, pa.duration("ns"), "26:00:00.5", TEXT, SPAN),
    (-SPAN, pa.duration("ms"), "-26:00:00.5", TEXT, TEXT),
    ("007", pa.dictionary(pa.int8(), pa.string()), "007", TEXT, TEXT),
    ("=1+1", pa.string(), "=1+1", TEXT, TEXT),
    ("#N/A", pa.large_string(), "#N/A", TEXT, TEXT),
    ("2024-05-06", pa.string_view(), "2024-05-06", TEXT, TEXT),
    ("été".encode(), pa.binary(), "été", TEXT, TEXT),
    (b"\xff\x00", pa.binary(2), "0xff00", TEXT, TEXT),
    ([0.1, None], pa.list_(pa.float32()), "[0.1, null]", "[0.1, null]", TEXT),
    ([[DAY], []], pa.large_list(pa.list_(pa.date32())), '[["2024-05-06"], []]', '[["2024-05-06"], []]', TEXT),
    (
        {"é": Decimal("1.10"), "b": "é"},
        pa.struct({"é": pa.decimal128(3, 2), "b": pa.string()}),
        '{"é": 1.10, "b": "é"}',
        '{"é": 1.10, "b": "é"}',
        TEXT,
    ),
    ([(7, 0.1)], pa.map_(pa.int8(), pa.float32()), '{"7": 0.1}', '{"7": 0.1}', TEXT),
]


@pytest.mark.parametrize(("value", "kind", "text", "as_json", "in_a_cell"), FROM_PARQUET)
def test_from_parquet(write, parquet, value, kind, text, as_json, in_a_cell):
    data = parquet(x=pa.array([value, None, value], kind), p=[0.9] * 3)
    assert in_csv(write(data, "csv")) == [text, "", text]
    as_json = f'"{text}"' if as_json is TEXT else as_json
    assert in_json(write(data, "jsonl")) == [as_json, "null", as_json]
    cells = in_sheet(write(data, "xlsx"))
    expected = text if in_a_cell is TEXT else in_a_cell
    assert [cell.value for cell in cells] == [expected, None, expected]
    assert type(cells[0].value) is type(expected)
    assert (cells[0].data_type == "s") == (in_a_cell is TEXT)


def test_a_sheet_says_which_times_are_utc(write, parquet):
    data = parquet(x=pa.array([MOMENT], pa.timestamp("us", "UTC")), p=[0.9])
    assert in_sheet(write(data, "xlsx"))[0].number_format == 'yyyy-mm-dd hh:mm:ss "UTC"'


def test_one_long_number_makes_its_whole_column_text(write, parquet):
    data = parquet(x=[1, 2**62], p=[0.9, 0.9])
    assert [cell.value for cell in in_sheet(write(data, "xlsx"))] == ["1", str(2**62)]


@pytest.mark.parametrize(
    ("value", "text", "as_json"),
    [
        ("#N/A", "#N/A", TEXT),  # openpyxl stores these two as errors
        ("#DIV/0!", "#DIV/0!", TEXT),
        ("007", "007", TEXT),
        ("1.0", "1.0", TEXT),
        (True, "TRUE", "true"),
        (123456789012345, "123456789012345", "123456789012345"),
        (MIDNIGHT, "2024-05-06", TEXT),
        (MOMENT, "2024-05-06 07:08:09", TEXT),
        (MOMENT.time(), "07:08:09", TEXT),
        (SPAN, "26:00:00.5", TEXT),
    ],
)
def test_from_a_workbook(write, workbook, value, text, as_json):
    data = workbook(a=[["x", "p"], [value, 0.9]])
    assert in_csv(write(data, "csv")) == [text]
    assert in_json(write(data, "jsonl")) == [f'"{text}"' if as_json is TEXT else as_json]
    (before,), (after,) = in_sheet(io.BytesIO(data)), in_sheet(write(data, "xlsx"))
    assert (after.value, after.data_type) == (value, before.data_type)


def test_an_error_is_no_score_and_no_class(read, write, workbook):
    data = workbook(a=[["x", "p"], [0, 0.1], [1, 0.9], ["#DIV/0!", 0.8], [1, "#N/A"], ["#N/A", "#REF!"], [0, 0.2]])
    reading = read(data, label="x")
    assert reading.layout.classes == ("0", "1")
    assert (reading.sample.unlabelled, reading.sample.unscored) == (1, 1)
    assert in_json(write(data, "jsonl")) == ["0", "1", '"#DIV/0!"', "1", '"#N/A"', "0"]


def test_booleans_from_json(write):
    for line, expected in [(b'{"x": true, "p": 0.9}\n', True), (b'{"x": "true", "p": 0.9}\n', "true")]:
        out = write(line, "xlsx")
        assert in_sheet(out)[0].value == expected
        out.unlink()


def test_control_characters_reach_a_sheet(write, parquet):
    texts = ["a\x01b\x1f", "_x0041_", "a\r\nb"]
    book = CalamineWorkbook.from_path(write(parquet(x=texts, p=[0.9] * 3), "xlsx"))
    assert [row[0] for row in book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1:]] == texts


def test_a_uuid_is_read_as_it_prints(read, parquet):
    ids = pa.array([uuid.UUID(text).bytes for text in (ID, PRINTABLE_ID)], pa.uuid())
    reading = read(parquet(x=ids, y=[0, 1], p=[0.1, 0.9]))
    assert set(reading.groups("x")[0]) == {ID, PRINTABLE_ID}
