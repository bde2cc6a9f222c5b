"""Every case is a row, and nothing else is."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indecision_app.tables import InputError, Layout, open_table
from indecision_app.tables.formats import decoding
from indecision_app.tables.opening import open_rows


def column(text, name):
    table = open_table(text.encode(), "x.csv")
    return table.by_name[name].texts(0, table.n_cases)


def reviews(notes, separator=",", order=("id", "note", "y", "p"), n=40):
    rows = [{"id": str(i), "note": notes.get(i, "fine"), "y": str(i % 2), "p": f"0.{i}1"} for i in range(n)]
    return "".join(separator.join(row) + "\n" for row in [order, *([row[key] for key in order] for row in rows)])


@pytest.mark.parametrize("block_size", [50, 1 << 20])
@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("order", [("id", "note", "y", "p"), ("note", "y", "p"), ("y", "p", "note")])
@pytest.mark.parametrize(
    "notes",
    [
        {0: '"never closed'},
        {39: '"never closed'},
        {3: '"'},
        {3: '"Great film', 6: 'a 27" monitor'},
        {3: '"Great film', 4: '"Another'},
        {0: '"Great film', 38: 'it is 27"'},
    ],
)
def test_a_stray_quote_swallows_no_row(monkeypatch, notes, order, separator, block_size):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", block_size)
    assert column(reviews(notes, separator, order), "note") == [notes.get(i, "fine") for i in range(40)]


def test_stray_quotes_beside_real_ones():
    notes = {1: '"stray', 3: '"a, b"', 5: '"two\nlines"', 7: '"paired', 8: '27"'}
    expected = ['"stray', "fine", "a, b", "fine", "two\nlines", "fine", '"paired', '27"']
    assert column(reviews(notes), "note")[1:9] == expected
    assert column('a,b,p\n"x,27" y,0.1\nc,d,0.2\ne,f,0.3\n', "p") == ["0.1", "0.2", "0.3"]
    assert column('p,a\n0.1,b\n0.2,"c', "a") == ["b", '"c']


def test_rows_that_could_be_one_cell_are_refused_by_line():
    with pytest.raises(InputError, match="opens on line 5 and closes on line 7"):
        column(reviews({3: '"see', 5: 'these"'}, order=("y", "p", "note")), "p")


@pytest.mark.parametrize(
    "note", ["Steps:\n1, 2, 3", "Pasted:\n7,a,1,0.5\n8,b,0,0.5\nend", "a,b,c,d\ne,f,g,h", "x\n" * 99_999]
)
@pytest.mark.parametrize("order", [("id", "note", "y", "p"), ("y", "p", "note")])
def test_cells_with_lines_in_them(note, order):
    assert column(reviews({2: f'"{note}"'}, order=order), "note")[1:4] == ["fine", note, "fine"]


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.lists(st.text('ab ,"\n', max_size=12), min_size=6, max_size=12), st.integers(0, 2))
def test_whatever_a_csv_writer_quotes_is_read_back(notes, place):
    text = io.StringIO()
    for note, *row in [("note", "y", "p"), *((f"x{note}", i % 2, i / 16) for i, note in enumerate(notes))]:
        csv.writer(text).writerow([*row[:place], note, *row[place:]])
    assert column(text.getvalue(), "note") == [f"x{note}" for note in notes]


BODY = "a1,ham,0.1\na2,spam,0.9\na3,ham,0.2\na4,spam,0.8\n"
NAMED = "Ann Lee,0,0.1\nBo,1,0.9\nCy Young,0,0.2\nDi,1,0.8\n"


@pytest.mark.parametrize(
    ("rows", "set_aside"),
    [
        (BODY + "Source: our warehouse\n", [(6, "a footnote")]),
        (BODY + "Source: finance, sales, ops, 2024\n", [(6, "a footnote")]),
        (BODY + "All figures are provisional,,\n", [(6, "a footnote")]),
        (BODY + "\nExported by,Ann\n(4 rows)\n", [(7, "a footnote"), (8, "a footnote")]),
        (NAMED + "* provisional\n", [(6, "a footnote")]),
        (NAMED + "\nAll figures are provisional\n", [(7, "a footnote")]),
        (BODY + "Total,,2\nMax,,0.9\nNote: rounded\n", [(6, "a summary row"), (7, "a summary row"), (8, "a footnote")]),
        (BODY + "North Total,,0.5\n" + BODY, [(6, "a summary row")]),
        (NAMED + "Subtotal,2,0.5\n" + NAMED + "Total,1,0.5\n" + NAMED, [(6, "a summary row")]),
        (BODY + "id,y,p\n" + BODY, [(6, "the header again")]),
        (BODY + "\ufeffid,y,p\n" + BODY, [(6, "the header again")]),
        (",(class),(share)\n" + BODY, [(2, "part of the header")]),
        (",,-\n" + BODY, [(2, "part of the header")]),
        (",,mg/dL\n" + BODY, [(2, "part of the header")]),
        ("Case number,True class,Model output\n" + BODY, [(2, "part of the header")]),
        (
            "string,ham spam,continuous\nmeta,class,meta\n" + BODY,
            [(2, "part of the header"), (3, "part of the header")],
        ),
        *((BODY + case, []) for case in ["a5,,\n", "a5\n", ",spam,\n", "\na5,,\n", "a5,ham,timed out\n", ",other,\n"]),
        *((NAMED + case, []) for case in ["Mary Ann Evans,,\n", "Max,1,0.7\n", "Note: a name,1,0.7\n"]),
        *((case + BODY, []) for case in ["a0,ham,error\n", "a0,,\n", "a0,,oops\n", ",,<2\n"]),
        ("Eve,,oops\n" + NAMED, []),
    ],
)
@pytest.mark.parametrize("block_size", [60, 1 << 20])
def test_only_rows_that_are_not_cases_are_set_aside(monkeypatch, rows, set_aside, block_size):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", block_size)
    table = open_table(f"id,y,p\n{rows}".encode(), "x.csv")
    assert (table.columns, sorted(table.set_aside)) == (("id", "y", "p"), set_aside)
    assert table.n_cases == len([row for row in rows.splitlines() if row]) - len(set_aside)


def test_a_sheet_has_its_decoration_set_aside(workbook):
    rows = [["y", "p"], ["(class)", "(share)"], [0, 0.1], [1, 0.9], [0, 0.3], [], ["Source: our warehouse"]]
    table = open_table(workbook(a=rows), "x.xlsx")
    assert (table.n_cases, sorted(table.set_aside)) == (3, [(2, "part of the header"), (7, "a footnote")])


def test_a_row_with_too_many_cells_is_a_case_that_cannot_be_read():
    data = b"y,p\n0,0.1\n1,0,9\n0,0.2,\n1,0.8\n1,0.7\n"
    (batch,) = open_rows(data, "x.csv", Layout(("0", "1"), ("p",)), None, None).batches()
    assert (batch.unreadable, batch.set_aside) == ({1: "3 cells, not 2"}, {})


def test_files_joined_end_to_end():
    text = "".join(f"Scores for {month}\n\nid,y,p\n,(class),(share)\n{BODY}" for month in ("May", "June"))
    assert column(text, "id") == ["a1", "a2", "a3", "a4"] * 2


def test_a_title_is_not_taken_for_a_header_above_units():
    assert column("Results,for,March\nid,class,probability\n" + BODY, "class") == ["ham", "spam"] * 2


def test_empty_lines_that_end_a_single_column_are_not_cases():
    assert column('p\n0.1\n\n0.9\n""\n\nSource: ours\n\n', "p") == ["0.1", "", "0.9", ""]


def test_progress_is_the_share_of_the_file():
    text, told = b"y,p,note\n" + b"1,0.123456,some words\n" * 900_000, []
    open_table(text, "f.csv", progress=lambda *now: told.append(now))
    assert len(told) > 2 and [share for _, share in told] == pytest.approx(
        [rows / 900_000 for rows, _ in told], abs=0.01
    )
