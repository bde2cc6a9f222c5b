"""JSON records, Parquet folders and pipes read as a plain file does."""

import gzip
import json
import os
import threading
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from indecision_app.tables import InputError, limits, open_table
from indecision_app.tables.formats.inputs import file_or_bytes

RECORDS = [
    {"id": "007", "m": {"p": 0.1}},
    {"id": "é", "m": {"p": None}, "y": True},
    {"v": [0.25, 0.75], "id": "\u2028"},
]
LINES = "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)


def texts(table):
    return {name: column.texts(0, 99) for name, column in table.by_name.items() if "[" not in name}


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (LINES.encode(), [1, 2, 3]),
        (LINES.replace("\n", "\r\n\r\n").encode("utf-16"), [1, 3, 5]),
        (gzip.compress(LINES.encode("utf-8-sig"), mtime=0), [1, 2, 3]),
        (json.dumps(RECORDS).encode(), [1, 1, 1]),
        (gzip.compress(json.dumps(RECORDS, indent=2).encode(), mtime=0), [2, 8, 15]),
        ("\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(), [1, 7, 14]),
    ],
)
def test_json_records(data, lines):
    table = open_table(data, "x")
    assert texts(table) == {
        "id": ["007", "é", "\u2028"],
        "m.p": ["0.1", "", ""],
        "y": ["", "true", ""],
        "v": ["", "", "[0.25, 0.75]"],
    }
    assert list(map(table.line, range(3))) == lines


def test_a_key_may_first_appear_in_the_last_record():
    table = open_table(b'{"p":0.5}\n' * 25_000 + b'{"p":0.10,"y":"\\ud83d"}', "x.jsonl")
    assert [table.by_name[name].text(25_000) for name in table.columns] == ["0.10", "\\ud83d"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[]", "empty"),
        (b'[{"p":0.1},\n{"p":0.2},\n{"p":', "cut short on line 3"),
        (b'[{"p":0.1},\n{"p":0.2}', "cut short on line 2"),
        (b'{"p":{"0":0.1,"1":0.9},"y":{"0":0,"1":1}}', "not a list of records"),
        (b'{"n":1,"data":[{"p":0.1}]}', "not a list of records"),
    ],
)
def test_bad_json(data, cause):
    with pytest.raises(InputError, match=cause):
        open_table(data, "x.json")


@pytest.fixture
def folder(tmp_path):
    parts = {
        "day=1/site=a%2Fb/part-0.parquet": {"p": [0.1, 0.2]},
        "day=1/site=a%2Fb/part-1.parquet": {"p": pa.array([], pa.float64())},
        "day=2/site=__HIVE_DEFAULT_PARTITION__/part-0.parquet": {"y": ["yes"], "p": [0.9]},
        "_temporary/part-9.parquet": {"p": [0.5]},
    }
    for name, columns in parts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name)
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "day=1" / ".part-0.parquet.crc").write_bytes(b"crc")
    return tmp_path


def test_a_parquet_folder_is_one_table(folder):
    table = open_table(folder, "scores")
    assert texts(table) == {
        "p": ["0.1", "0.2", "0.9"],
        "y": ["", "", "yes"],
        "day": ["1", "1", "2"],
        "site": ["a/b", "a/b", ""],
    }
    assert table.size == sum(part.stat().st_size for part in folder.glob("day*/*/*.parquet"))
    digest = table.digest
    (folder / "_SUCCESS").write_text("again")
    assert open_table(folder, "scores").digest == digest
    (folder / "day=2").rename(folder / "day=3")
    assert open_table(folder, "scores").digest != digest


@pytest.mark.parametrize(("extra", "cause"), [("notes.csv", r'"notes\.csv" is not'), ("_delta_log", "deleted")])
def test_folders_that_are_not_one_table(folder, extra, cause):
    (folder / extra).write_text("p\n0.1\n")
    with pytest.raises(InputError, match=cause):
        open_table(folder, "scores")


def test_a_named_pipe(tmp_path, parquet):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[parquet(p=[0.1, 0.9])], daemon=True).start()
    assert texts(open_table(pipe, "pipe")) == {"p": ["0.1", "0.9"]}


def test_a_pipe_is_read_within_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 5)
    reading, writing = os.pipe()
    os.write(writing, b"p\n0.1\n")
    os.close(writing)
    with pytest.raises(InputError, match="more than 5 bytes"):
        file_or_bytes(Path(f"/dev/fd/{reading}"))
    os.close(reading)
