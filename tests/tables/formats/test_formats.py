"""However a file is saved, it reads as the clean one does, or is refused with the cause."""

import gzip
import hashlib
import subprocess
import sys
from compression import zstd
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

from indecision_app.tables import Ambiguous, Choices, InputError, limits, open_table, read_scores
from indecision_app.tables.formats import decoding

CLEAN = "y,p\n0,0.1\n0,0.65\n1,0.6\n1,0.9\n"
SCORES, LABELS = [0.1, 0.65, 0.6, 0.9], [0, 0, 1, 1]
ROWS = [["y", "p"], *map(list, zip(LABELS, SCORES, strict=True))]
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'y,p\n0,"0,1"\n0,"0,65"\n1,"0,6"\n1,"0,9"\n',
    "spaces after commas": '"y", "p"\n"0", 0.1\n"0", 0.65\n"1", 0.6\n"1", 0.9\n',
    "R write.table": '"y" "p"\n"1" 0 0.1\n"2" 0 0.65\n"3" 1 0.6\n"4" 1 0.9\n',
    "pandas index": ",y,p\n0,0.0,0.1\n1,0.0,0.65\n2,1.0,0.6\n3,1.0,0.9\n",
    "title": "Model scores, March\n\n" + CLEAN,
    "padded title": "Model scores,\n,\n" + CLEAN,
    "metadata": "Exported by,Ann\nRows,4\n\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "units row": CLEAN.replace("p\n", "p\n(class),(share)\n"),
    "empty rows": CLEAN.replace("5\n", "5\n\n,\n  \n") + "\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": "y,p\n" + CLEAN[4:].replace("\n", ",\n"),
    "summary rows": CLEAN + "\nMean,0.5625\nMax,0.9\n",
    "summary with a class in it": "id,y,p\na,0,0.1\nb,0,0.65\nc,1,0.6\nd,1,0.9\nAverage,1,0.56\n",
    "footnote": CLEAN + "Source: our warehouse\n",
    "no header": CLEAN[4:],
    "percent signs": "y,p\n0,10%\n0,65 %\n1,60%\n1,90%\n",
    "percentages": "y,p\n0,10\n0,65\n1,60\n1,90\n",
    "exponents": "y,p\n0,1E-1\n0,+.65\n1,6e-01\n1, 0.90 \n",
    "notes with newlines": 'y,p,note\n0,0.1,"a\nb"\n0,0.65,5" disk\n1,0.6,\n1,0.9,"x,""y"""\n',
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "zstandard": zstd.compress(CLEAN.encode()),
}


def assert_clean(reading, unscored=0):
    assert reading.layout.classes[1] in ("1", "1.0")
    assert (reading.sample.total, reading.sample.unscored) == (4 + unscored, unscored)
    assert reading.sample.scores[:4].tolist() == SCORES
    assert reading.sample.labels[:4].tolist() == LABELS


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_text_files(read, content):
    assert_clean(read(content if isinstance(content, bytes) else content.encode()))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_french_excel(read, encoding):
    reading = read("état;score\nsain;0,1\nsain;0,65\ndéfaut;0,6\ndéfaut;0,9\n".encode(encoding), positive="défaut")
    assert (reading.layout.label, reading.layout.classes, reading.sample.auc) == ("état", ("sain", "défaut"), 0.75)


def test_a_named_encoding():
    table = open_table("y,p\nзло,0.9\nдобро,0.1\n".encode("cp1251"), "x.csv", encoding="cp1251")
    assert read_scores(table, Choices(positive="зло")).layout.classes == ("добро", "зло")
    for encoding in ("klingon", "hex"):
        with pytest.raises(InputError, match="not a known text encoding"):
            open_table(CLEAN.encode(), "x.csv", encoding=encoding)


def test_one_column_with_decimal_commas(read):
    assert read("score / 0,1 / 0,65 / 1 / 0,9").sample.scores.tolist() == [0.1, 0.65, 1, 0.9]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ('y,p,a / 0,0.1,"1,234" / 1,0.9,"$1,200.50"', [1234, 1200.5]),
        ("y;p;a / 0;0,1;1.234 / 1;0,9;1 200,50 €", [1234, 1200.5]),
        ("y;p;a / 0;0,1;1,234 / 1;0,9;2", [1.234, 2]),
        ("y;p;a / 0;0,1;1.234 / 1;0,9;2.5", [1.234, 2.5]),
    ],
)
def test_thousands_follow_the_decimal_mark(read, text, amounts):
    assert read(text, amount="a").amounts.tolist() == amounts


def test_floats_keep_every_digit(read):
    scores = [*np.random.default_rng(0).random(500).tolist(), 1 - 2**-53, 5e-324, 0.0, 1.0]
    for mark in ".,":
        text = "y;p\n" + "".join(f"{i % 2};{p!r}\n" for i, p in enumerate(scores)).replace(".", mark)
        assert read(text.encode()).sample.scores.tolist() == scores


@pytest.mark.parametrize("block_size", [64, 101, 1 << 20])
def test_lines_are_an_editors_wherever_blocks_end(read, monkeypatch, block_size):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", block_size)
    unit = '0,0.25,a\n\n1,0.75,"two\nlines"\n1,,b\n0,0,5,c\n1,1,"d\n0,0,e\n'
    reading = read(("Title\ny,p,note\n" + unit * 30).encode())
    assert np.array_equal(reading.sample.scores, [0.25, 0.75, np.nan, np.nan, 1, 0] * 30, equal_nan=True)
    expected = [pair for at in range(0, 240, 8) for pair in ((7 + at, "p is empty"), (8 + at, "4 cells, not 3"))]
    assert [(line, reason.split(":")[0]) for line, reason in reading.skipped] == expected
    assert (reading.table.n_rows, reading.skipped_count) == (180, 60)


def test_table_facts(tmp_path):
    path = tmp_path / "x.csv"
    path.write_bytes(data := b"id, p ,P,,p\n007,0.10,0.2,x,1\n008,0.5,0.3,y,2\n")
    for table in (open_table(path, "x.csv"), open_table(data, "x.csv")):
        assert (table.size, table.digest, table.n_rows) == (len(data), hashlib.sha256(data).hexdigest(), 2)
        assert table.columns == ("id", "p", "P", "column 4", "p (2)")
        assert table.head(1).to_numpy().tolist() == [["007", "0.10", "0.2", "x", "1"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"y,p\n", "no rows"),
        (b"y,p\na,b\nc,d\n", "No column holds scores"),
        (b"y,p\n0,0,1\n0,0,65\n1,0,6\n", "decimal commas"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged or cut short"),
        (zstd.compress(CLEAN.encode())[:-9], "damaged or cut short"),
        (b"PAR1 and no more", "Parquet file is damaged"),
        (b"PK\x03\x04 and no more", "not an Excel workbook"),
    ],
)
def test_bad_files(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r'Cannot open "x\.csv"'):
        open_table(tmp_path / "x.csv", "x.csv")


def test_the_sheet_with_scores_is_picked(workbook):
    notes = [["About"], ["Made in March", 2024]]
    data = workbook(Notes=notes, Empty=[], Data=[[], [None, "Title"], *([None, *row] for row in ROWS), [None, 1]])
    reading = read_scores(open_table(data, "x.xlsx"))
    assert_clean(reading, unscored=1)
    assert (reading.table.sheet, reading.table.sheets) == ("Data", ("Notes", "Empty", "Data"))
    assert reading.skipped == ((8, "p is empty: counted as sent to review"),)


def test_two_sheets_with_scores_are_asked_about(workbook):
    data = workbook(Train=ROWS, Test=ROWS)
    with pytest.raises(Ambiguous) as asked:
        open_table(data, "x.xlsx")
    assert (asked.value.field, asked.value.candidates) == ("sheet", ("Train", "Test"))
    assert open_table(data, "x.xlsx", sheet="test").sheet == "Test"


def test_parquet_types(read, parquet):
    reading = read(parquet(y=[False, None, True], p=pa.array([0.1, 0.5, 0.7], pa.float32()), tags=[["a"], [], None]))
    assert reading.layout.classes == ("false", "true")
    assert reading.sample.scores.tolist() == np.float32([0.1, 0.5, 0.7]).tolist()
    assert reading.skipped == ((2, "y is empty: counted only in the share reviewed"),)


def test_spark_vectors_in_parquet(read, parquet):
    vectors = [{"type": 1, "values": [1 - p, p]} for p in SCORES]
    reading = read(parquet(label=[*map(float, LABELS), 0.0], probability=[*vectors, None]))
    assert_clean(reading, unscored=1)
    assert reading.layout.score == ("probability[1]",)


@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 500), ("MAX_BYTES", 2_000), ("MAX_SCORES", 500)])
def test_limits_point_to_counts(read, parquet, workbook, monkeypatch, limit, value):
    text = CLEAN + CLEAN[4:] * 250
    rows = [ROWS[0], *ROWS[1:] * 250]
    files = [text.encode(), gzip.compress(text.encode()), parquet(y=LABELS * 250, p=SCORES * 250), workbook(a=rows)]
    monkeypatch.setattr(limits, limit, value)
    for data in files:
        with pytest.raises(InputError, match=f"more than {value:,} .* count column"):
            read(data)


def test_a_tiny_workbook_with_a_vast_sheet_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD9000"] = 1, 2
    book.save(tmp_path / "x.xlsx")
    with pytest.raises(InputError, match="cells in a sheet"):
        open_table(tmp_path / "x.xlsx", "x.xlsx")


def test_a_plain_csv_needs_no_heavy_import():
    script = (
        "import sys; from indecision_app.tables import *;"
        f"read_scores(open_table({CLEAN.encode()!r}, 'x.csv'));"
        "assert not {'pandas', 'openpyxl', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[3])


def test_a_trailing_separator_raises_no_question(read):
    assert read("id,y,ferritin, / a,0,31.5, / b,1,620.1, / c,0,48.2,").layout.score == ("ferritin",)
