"""A column of dates has one reading, or is a question."""

from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from indecision_app.tables import DATE_FORMS, Ambiguous, Choices, InputError, open_table, read_scores
from indecision_app.tables.values import dates

MOMENTS = [datetime(2026, 3, 4, 23, 30), datetime(2025, 12, 31, 0, 5)]
DAYS = [moment.date() for moment in MOMENTS]


def dated(cells, name="date"):
    table = open_table(pa.table({"p": np.linspace(0.1, 0.9, len(cells)), name: cells}), "frame")
    return read_scores(table, Choices(label="", score=("p",)))


def spelled(pattern):
    return lambda moment: moment.strftime(pattern)


def counted(start, **unit):
    return lambda moment: (moment - datetime.fromisoformat(start)) // timedelta(**unit)


def offered(reading):
    """The days that each answer to the question gives, by its form."""
    with pytest.raises(Ambiguous) as asked:
        reading.days("date")
    assert asked.value.field == "dates"
    forms = [answer["dates"] for answer in asked.value.answers.values()]
    assert set(forms) <= set(DATE_FORMS)
    return {form: reading.days("date", form).tolist() for form in forms}


@pytest.mark.parametrize(
    "write",
    [
        spelled("%Y-%m-%d"),
        spelled("%Y/%m/%d %H:%M"),
        spelled("%Y-%m-%dT%H:%M:%S.%f-08:00"),
        spelled("%Y-%m-%d %H:%M:%S UTC"),
        spelled("%Y%m%d"),
        spelled("%Y%m%d.0"),
        spelled("%Y%m%d%H%M%S"),
        spelled("%Y%m%dT%H%M%SZ"),
        spelled("%d/%m/%Y"),
        spelled("%m/%d/%y %I:%M %p"),
        spelled("%d.%m.%Y"),
        spelled("%d%m%Y"),
        spelled("%d-%b-%Y"),
        spelled("%B %d, %Y"),
        spelled("%a, %d %b %Y %H:%M:%S +0100"),
        spelled("%A %d %B %Y at %H:%M"),
        spelled("%Y年%m月%d日"),
        spelled("%G-W%V-%u"),
        lambda moment: moment,
        datetime.date,
        lambda moment: pd.Timestamp(moment, tz="Asia/Tokyo"),
        lambda moment: int(moment.strftime("%Y%m%d")),
    ],
)
def test_dates_with_one_reading(write):
    reading = dated([*map(write, MOMENTS), None])
    assert reading.days("date").tolist() == [*DAYS, None]
    assert reading.date_columns == ("date",)


@pytest.mark.parametrize(
    ("cells", "starts"),
    [
        ([202603, 202512], ["2026-03-01", "2025-12-01"]),
        (["2026-03", "2025/12"], ["2026-03-01", "2025-12-01"]),
        (["March 2026", "Dec 2025"], ["2026-03-01", "2025-12-01"]),
        (["2026-03-02/2026-03-08", "2025-12-29/2026-01-04"], ["2026-03-02", "2025-12-29"]),
        (["2026-W10", "2026-W01"], ["2026-03-02", "2025-12-29"]),
    ],
)
def test_a_month_or_a_week_is_its_first_day(cells, starts):
    reading = dated(cells, "period")
    assert reading.days("period").tolist() == list(map(date.fromisoformat, starts))
    assert reading.date_columns == ("period",)


@pytest.mark.parametrize(
    ("write", "form"),
    [
        (spelled("%y-%m-%d"), "year-first"),
        (spelled("%y%m%d"), "year-first"),
        (spelled("%y-%b-%d"), "year-first"),
        (spelled("%d/%m/%y"), "day-first"),
        (spelled("%d-%b-%y"), "day-first"),
        (spelled("%Y%m%d%H"), "year-first"),
        (lambda moment: (moment - datetime(1899, 12, 30)) / timedelta(1), "spreadsheet-days"),
        (counted("1960-01-01", days=1), "sas-days"),
        (counted("1970-01-01", days=1), "unix-days"),
        (counted("1960-01-01", seconds=1), "sas-seconds"),
        (counted("1970-01-01", seconds=1), "unix-seconds"),
        (counted("1970-01-01", milliseconds=1), "unix-milliseconds"),
        (counted("1970-01-01", microseconds=1), "unix-microseconds"),
        (lambda moment: pd.Timestamp(moment).value, "unix-nanoseconds"),
    ],
)
def test_short_years_and_bare_numbers_are_asked_about(write, form):
    reading = dated([*map(write, MOMENTS), None])
    assert offered(reading)[form] == [*DAYS, None]
    assert reading.date_columns == ("date",)


def test_each_answer_shows_the_date_that_it_gives():
    with pytest.raises(Ambiguous, match='which date is "03/04/2026"') as asked:
        dated(["01/01/2026", "03/04/2026"]).days("date")
    assert asked.value.answers == {
        "the day comes first: 2026-04-03": {"dates": "day-first"},
        "the month comes first: 2026-03-04": {"dates": "month-first"},
    }


def test_six_digits_may_be_a_month_or_a_day():
    readings = offered(dated([201203, 201204]))
    assert readings["year-month"][0] == date(2012, 3, 1)
    assert readings["year-first"][0] == date(2020, 12, 3)


def test_a_mistyped_cell_does_not_settle_the_order_of_a_short_year():
    reading = dated(["26-02-27", "26-02-28", "26-02-30"])
    with pytest.raises(Ambiguous):
        reading.days("date")
    with pytest.raises(InputError, match=r"line 3, .* not a date if the year comes first"):
        reading.days("date", "year-first")


def test_seconds_may_all_differ(monkeypatch):
    monkeypatch.setattr(dates, "MOST_SPELLINGS", 10)
    assert set(offered(dated(1_772_582_400 + np.arange(50)))["unix-seconds"]) == {date(2026, 3, 4)}


@pytest.mark.parametrize("cell", ["2026-02-30", "Monday", "4 March", "north", "0.5", "7", "1e999", "46085"])
def test_a_cell_that_is_no_date_is_refused_with_its_line(read, cell):
    reading = read("Scores for March / y,p,date" + " / 0,.1,31/03/2026 / 1,.8,30/03/2026" * 3 + f" / 1,.9,{cell}")
    with pytest.raises(InputError, match=f'On line 9, "date" has "{cell}"'):
        reading.days("date")


def test_a_column_with_a_slip_is_still_offered():
    assert dated([f"2026-03-{day:02}" for day in range(1, 20)] + ["soon"]).date_columns == ("date",)


def test_mixed_orders_are_refused():
    with pytest.raises(InputError, match=r'line 3, "date" has "01/13/2026".* all one way'):
        dated(["13/01/2026", "14/01/2026", "01/13/2026"]).days("date")


def test_plain_numbers_are_offered_only_under_the_name_of_a_date():
    assert dated([46085, 46022, 46023], "income").date_columns == ()
    assert dated([3, 12, 30], "days").date_columns == ()


def test_an_unknown_form_is_refused_with_the_list():
    with pytest.raises(InputError, match="year-first, day-first"):
        dated(["2026-03-04", "2026-03-05"]).days("date", "julian")
