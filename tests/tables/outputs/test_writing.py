"""The user's rows come back unchanged, with a decision."""

import datetime
import gc
import gzip
import io
import json
import os
import time
from compression import zstd
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import indecision_core as ic
from indecision_app.tables import InputError, Layout, spreadsheet_text, write_decisions
from indecision_app.tables.formats import decoding
from indecision_app.tables.outputs import workbook_writer

LAYOUT = Layout(("no", "yes"), ("p",), label="y")


def decide(scores, amounts):
    return np.select([scores.probabilities <= 0.2, scores.probabilities >= 0.8], [0, 1], ic.ABSTAIN)


@pytest.fixture
def write(tmp_path):
    def write(data, out="out.csv", layout=LAYOUT, name="in.csv", decide=decide, force=True):
        write.totals = write_decisions(data, name, layout, decide, tmp_path / out, force=force)
        return (tmp_path / out).read_bytes()

    return write


def cells(data):
    return [[cell.value for cell in row] for row in openpyxl.load_workbook(io.BytesIO(data)).active.rows]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_text_is_kept_to_the_byte(write, encoding):
    before = 'Été\r\nid;P;note\r\n007;0,10;"défaut"\r\n\r\n008;;"a\nb"\r\n009;0,90\r\n010;0,5;x\r\nTotal;0,9;'
    after = (
        'Été\r\nid;P;note;decision\r\n007;0,10;"défaut";no\r\n\r\n008;;"a\nb";undecided\r\n009;0,90;;yes\r\n'
        "010;0,5;x;undecided\r\nTotal;0,9;;\r\n"
    )
    assert write(before.encode(encoding)) == after.encode(encoding)
    assert write.totals == {"no": 1, "yes": 1, "undecided": 2}


def test_other_text_formats(write):
    data = b'decision,p\n"a,b",0.10\n'
    assert write(data, "out.tsv") == b"decision\tp\tdecision_2\na,b\t0.10\tno\n"
    assert zstd.decompress(write(zstd.compress(data), "out.csv.zst")) == b'decision,p,decision_2\n"a,b",0.10,no\n'
    assert gzip.decompress(write(gzip.compress(data), "out.csv.gz")) == b'decision,p,decision_2\n"a,b",0.10,no\n'
    assert write(b'"p"\t"y"\n"1"\t0.9\t1\n', "o.tsv", name="i.tsv") == b'"p"\t"y"\tdecision\n"1"\t0.9\t1\tyes\n'
    assert write(b"p\n0.1\n\n0.9\n") == b"p,decision\n0.1,no\n,undecided\n0.9,yes\n"


def test_parquet_keeps_its_types(write, parquet):
    data = parquet(id=[7, 8, None], p=pa.array([0.1, None, 0.9], pa.float32()), tags=[["a"], [], None])
    after = pq.read_table(io.BytesIO(write(data, "out.parquet")))
    assert after.drop_columns("decision").equals(pq.read_table(io.BytesIO(data)))
    assert after["decision"].to_pylist() == ["no", "undecided", "yes"]
    assert write(data).splitlines()[:2] == [b"id,p,tags,decision", b'7,0.1,"[""a""]",no']


def test_workbooks_keep_text_as_text_and_every_digit(write, workbook):
    layout = Layout(("<b>x</b>", "=1+1"), ("p",))
    data = write(b"id,p\n007,0.10\n=2+2,0.8000000000000002\n12,0.12345678901234566\n", "out.xlsx", layout)
    assert cells(data)[1:] == [
        ["007", 0.1, "<b>x</b>"],
        ["=2+2", 0.8000000000000002, "=1+1"],
        ["12", 0.12345678901234566, "<b>x</b>"],
    ]
    assert {cell.data_type for cell in openpyxl.load_workbook(io.BytesIO(data)).active[3]} == {"s", "n"}
    data = workbook(Notes=[["About", "this"]], Data=[["id", "p", "ok"], ["12", 0.9, True]])
    assert cells(write(data, "out.xlsx")) == [["id", "p", "ok", "decision"], ["12", 0.9, True, "yes"]]


def test_formulas_are_guarded_in_csv(write):
    assert write(b"p\n0.1\n0.9\n", layout=Layout(("-1", "=1+1"), ("p",))) == b"p,decision\n0.1,-1\n0.9,'=1+1\n"
    assert all(spreadsheet_text(text) == text for text in ["+1", "-0.5", "O'Brien", "<b>x</b>", ""])
    assert all(spreadsheet_text(text) == "'" + text for text in ["@a", "-1+1", "+a", " =1", "\tx"])


def test_rows_with_no_amount_go_to_review(write):
    layout = Layout(("no", "yes"), ("p",), amount="a")
    write(b"p,a\n0.1,500\n0.1,5\n0.9,\n0.9,-1\n", layout=layout, decide=lambda p, a: (p.values * a > 10) * 1)
    assert write.totals == {"no": 1, "yes": 1, "undecided": 2}


def test_batches_get_the_floats_that_reading_gets(write, read, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", 500)
    values = (np.random.default_rng(0).random(300) * 100).tolist()
    data = ("y;pct\n" + "".join(f"{i % 2};{x!r}{'%' * (i == 99)}\n" for i, x in enumerate(values))).replace(".", ",")
    reading, batches = read(data.encode()), []
    write(
        data.encode(),
        layout=reading.layout,
        decide=lambda p, _: batches.append(p.probabilities) or np.zeros(len(p), int),
    )
    assert len(batches) > 5
    assert np.concatenate(batches).tolist() == reading.sample.scores.tolist() == [x / 100 for x in values]


@pytest.mark.parametrize("out", ["out.csv", "out.gz", "out.parquet", "out.xlsx"])
def test_a_failure_leaves_what_was_there(write, tmp_path, monkeypatch, out):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", 100)
    (tmp_path / out).write_text("before")
    with pytest.raises(InputError, match="could be one row or several"):
        write(b"p,note\n" + b"0.9,a\n" * 300 + b'0.9,"a\n0.1,b"\n', out, force=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(out, "before")]


def test_refusals(write, tmp_path):
    (tmp_path / "in.csv").write_bytes(b"p\n0.9\n")
    percent = Layout(("no", "yes"), ("p",), "percent")
    for arguments, cause in [
        ((tmp_path / "in.csv", "in.csv"), "is the input file"),
        ((b"p\n0.9\n", "out.json"), "Cannot tell the format"),
        ((b"p\n0.9\n", "nowhere/out.csv"), "Cannot write"),
        ((b"q\n0.9\n",), 'no column "p"'),
        ((b"p\n" + b"90\n" * 20,), "outside 0 to 1"),
        ((b"p\n" + b"0.9\n" * 20, "out.csv", percent), "like a probability"),
    ]:
        with pytest.raises(InputError, match=cause):
            write(*arguments)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"p\n0.9\n"]


def test_a_carriage_return_inside_a_cell(write):
    assert write(b'note,p\n"a\rb",0.1\nc,0.9\n') == b'note,p,decision\n"a\rb",0.1,no\nc,0.9,yes\n'


def test_every_decision_lands_under_its_heading(write):
    before = b'id,p\n(n),(share)\n1,0.9\n2,0.1,\n3,0.1,"a, b",c\n"4,0.9\nid,p\n5\n6,0.9\n7,0.9\nSource: us\n'
    assert write(before).decode().splitlines() == [
        "id,p,decision",
        "(n),(share),",
        "1,0.9,yes",
        "2,0.1,no",
        '3,"0.1,a, b,c",undecided',
        '"4,0.9,yes',
        "id,p,",
        "5,,undecided",
        "6,0.9,yes",
        "7,0.9,yes",
        "Source: us,,",
    ]


def test_json_records_keep_their_text(write):
    before = b'{"id": 12345678901234567890, "p": 0.10, "x": {"a": [1]}}\n\n{}\n{"p":"0.9"}\n{"p": 0.\n'
    assert write(before, "out.jsonl").decode().splitlines() == [
        '{"id": 12345678901234567890, "p": 0.10, "x": {"a": [1]},"decision":"no"}',
        '{"decision":"undecided"}',
        '{"p":"0.9","decision":"yes"}',
        '{"unreadable": "{\\"p\\": 0.","decision":"undecided"}',
    ]
    assert gzip.decompress(write(b'[\n {\n  "p": 9e-1\n }\n]', "out.gz")) == b'{ "p": 9e-1 ,"decision":"yes"}\n'
    assert cells(write(b'{"id":"12","n":12,"p":0.1}\n', "out.xlsx"))[1] == ["12", 12, 0.1, "no"]


def test_other_formats_to_json_lines(write, parquet, workbook):
    for data, name in [
        (b"id;p;n\n007;0,10;3\n008;;4\n", "a"),
        (parquet(id=["007", "008"], p=[0.1, np.nan], n=[3, 4]), "b"),
        (workbook(a=[["id", "p", "n"], ["007", 0.1, 3], ["008", None, 4]]), "c"),
    ]:
        assert list(map(json.loads, write(data, f"{name}.jsonl").splitlines())) == [
            {"id": "007", "p": 0.1, "n": 3, "decision": "no"},
            {"id": "008", "p": None, "n": 4, "decision": "undecided"},
        ]


@pytest.mark.parametrize(
    ("separator", "texts", "values"),
    [
        (",", ["100.0", "250.50", "1e-05", "-.5", "NA"], [100, 250.5, 1e-05, -0.5, "NA"]),
        (";", ["100,0", "1.234,50", "1,013", "7"], [100, 1234.5, 1.013, 7]),
        (",", ['"1,234.50"', '"1,234"'], [1234.5, 1234]),
        (";", ["192.168.100.200", "555 123 456"], ["192.168.100.200", "555 123 456"]),
        (",", ["007", "123"], ["007", "123"]),
        (",", ["123456789012345678", "1"], ["123456789012345678", "1"]),
        (",", ["+4915112345678", "=1+1"], ["+4915112345678", "=1+1"]),
        (",", ["12e3", "a7f3", "b2c4"], ["12e3", "a7f3", "b2c4"]),
        (",", ["1e999", " a&<b> ", "2"], ["1e999", " a&<b> ", "2"]),
    ],
)
def test_numbers_in_a_workbook(write, separator, texts, values):
    data = f"x{separator}p\n" + "".join(f"{text}{separator}1\n" for text in texts)
    assert [row[0] for row in cells(write(data.encode(), "out.xlsx"))[1:]] == values


def test_a_list_beside_decimal_points_is_no_number(write):
    assert cells(write(b'tags,p\n"1,2",0.9\n', "out.xlsx"))[1] == ["1,2", 0.9, "yes"]


def test_typed_values_in_a_workbook(write, parquet, workbook):
    data = parquet(amount=[Decimal("100.00")], id=[123456789012345678], n=[3], p=[0.9], x=[np.inf])
    assert cells(write(data, "a.xlsx"))[1] == [100, "123456789012345678", 3, 0.9, "inf", "yes"]
    row = [0.9, datetime.datetime(2024, 5, 6), datetime.datetime(2024, 5, 6, 7, 8), datetime.time(7, 8)]
    assert cells(write(workbook(a=[["p", "a", "b", "c"], row]), "b.xlsx"))[1] == [*row, "yes"]


@pytest.mark.parametrize(("limit", "what"), [("SHEET_ROWS", "2 rows"), ("SHEET_COLUMNS", "2 columns")])
def test_too_much_for_a_sheet(write, monkeypatch, limit, what):
    monkeypatch.setattr(workbook_writer, limit, 2)
    with pytest.raises(InputError, match=what):
        write(b"y,p\n0,0.1\n1,0.9\n", "out.xlsx")


def test_spark_sees_the_decision_and_its_own_timestamps(write, tmp_path):
    key = b"org.apache.spark.sql.parquet.row.metadata"
    times = [datetime.datetime(9999, 12, 31, 23, 59, 59, 999_999), datetime.datetime(1, 1, 1)]
    fields = [{"name": "t", "type": "timestamp"}, {"name": "p", "type": {"type": "udt"}}]
    metadata = {key: json.dumps({"fields": fields}), "parquet.avro.schema": "{}", "owner": "Ann"}
    (part := tmp_path / "in" / "day=3").mkdir(parents=True)
    before = pa.table({"t": times, "p": [0.1, 0.9]}, metadata=metadata)
    pq.write_table(before, part / "part-0.parquet", use_deprecated_int96_timestamps=True)
    after = pq.ParquetFile(io.BytesIO(write(tmp_path / "in", "out.parquet")), coerce_int96_timestamp_unit="us")
    assert after.read().to_pydict() == {"t": times, "p": [0.1, 0.9], "day": [3, 3], "decision": ["no", "yes"]}
    assert after.schema.column(0).physical_type == "INT96"
    assert set(after.metadata.metadata) == {key, b"owner", b"ARROW:schema"}
    described = json.loads(after.metadata.metadata[key])["fields"]
    assert described[:2] == fields
    assert [(field["name"], field["type"]) for field in described[2:]] == [("day", "integer"), ("decision", "string")]


def test_pandas_keeps_its_index_and_types(write):
    frame = pd.DataFrame({"p": [0.1, 0.9], "n": pd.array([1, None], "Int64"), "c": pd.Categorical(["a", "b"])}, [7, 5])
    after = pd.read_parquet(io.BytesIO(write(frame.to_parquet(), "out.parquet")))
    pd.testing.assert_frame_equal(after.drop(columns="decision"), frame)
    assert after["decision"].tolist() == ["no", "yes"]


OUTPUTS = ["out.csv", "out.tsv", "out.csv.gz", "out.csv.zst", "out.jsonl", "out.parquet", "out.xlsx"]


@pytest.mark.parametrize("out", OUTPUTS)
def test_only_force_changes_a_file(write, tmp_path, out):
    (tmp_path / out).touch()
    first = write(b"y,p\n0,0.1\n1,0.9\n", out, force=False)
    for other in (b"y,p\n0,0.1\n1,0.5\n", b"y,p\n0,0.1\n", b"y,p\n0,0.1\n1,0.9\n1,0.9\n"):
        with pytest.raises(InputError, match="--force"):
            write(other, out, force=False)
        assert [path.read_bytes() for path in tmp_path.iterdir()] == [first]
    gc.collect()  # an exception in a finaliser fails the test
    assert write(other, out, force=True) != first


@pytest.mark.parametrize("out", OUTPUTS)
def test_the_same_run_a_day_later_leaves_its_file_alone(write, tmp_path, monkeypatch, out):
    data = ("p\n" + "".join(f"{p}\n" for p in np.random.default_rng(0).random(20_000))).encode()
    first, totals = write(data, out, force=False), write.totals
    before, tomorrow = (tmp_path / out).stat(), time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert write(data, out, force=False) == first
    assert write.totals == totals
    after = (tmp_path / out).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("out", OUTPUTS)
def test_a_refusal_comes_before_most_rows_are_written(write, tmp_path, monkeypatch, out):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", 100_000)
    (tmp_path / out).write_text("mine")
    written = []

    class Counting(io.BufferedWriter):
        def write(self, data):
            written.append(len(data))
            return super().write(data)

    data = ("p\n" + "".join(f"{p}\n" for p in np.random.default_rng(0).random(200_000))).encode()
    monkeypatch.setattr(io, "BufferedWriter", Counting)
    with pytest.raises(InputError, match="--force"):
        write(data, out, force=False)
    assert 0 < sum(written) < len(data) / 10


def test_reviews_that_were_saved_by_renaming_are_kept(write, tmp_path):
    data = b"id,p\n1,0.5\n2,0.5\n"
    reviewed = write(data, force=False).replace(b"undecided", b"yes", 1)
    (tmp_path / "saved").write_bytes(reviewed)
    (tmp_path / "saved").replace(tmp_path / "out.csv")
    with pytest.raises(InputError, match="--force"):
        write(data, force=False)
    assert (tmp_path / "out.csv").read_bytes() == reviewed


def test_a_pipe_gets_the_inputs_format(capfd, parquet):
    for data in (b"y;p\n1;0,9\n", b'{"p":0.9}\n', parquet(p=[0.9])):
        write_decisions(data, "-", LAYOUT, decide, Path("/dev/stdout"))
    assert capfd.readouterr().out == 'y;p;decision\n1;0,9;yes\n{"p":0.9,"decision":"yes"}\np,decision\n0.9,yes\n'


@pytest.mark.parametrize("rows", [2, 20_000])
@pytest.mark.parametrize("out", OUTPUTS)
def test_a_closed_pipe_leaves_no_writer_to_complain(tmp_path, out, rows):
    reading, writing = os.pipe()
    os.close(reading)
    (tmp_path / out).symlink_to(f"/dev/fd/{writing}")
    data = "p\n" + "".join(f"{p}\n" for p in np.random.default_rng(0).random(rows))
    with pytest.raises(BrokenPipeError):
        write_decisions(data.encode(), "in.csv", LAYOUT, decide, tmp_path / out)
    os.close(writing)
    gc.collect()  # an exception in a finaliser fails the test
