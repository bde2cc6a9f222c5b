"""A column as calendar days. It is read only if it has one reading; otherwise the user is asked for its form."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import Ambiguous, Answers, InputError, quoted
from . import hints, names
from .columns import Column
from .date_cells import CALENDAR_FORMS, EPOCHS, has_short_year, without_clocks, written_day
from .numerals import as_numbers

DATE_FORMS = (*CALENDAR_FORMS, *EPOCHS)  # the values of `Choices.dates`
MOST_SPELLINGS = 100_000
ROWS_SAMPLED = 50
# A count of days or seconds is offered as a date only if it gives a recent one. A stated epoch may give any.
_RECENT = (np.datetime64("1980-01-01"), np.datetime64("2150-01-01"))
_ANY_TIME = (np.datetime64("1000-01-01"), np.datetime64("9999-01-01"))
_NAMES = frozenset(["date", "day", "days", "week", "month", "time", "timestamp", "datetime"])

Readings = dict[str, np.ndarray]  # for each form, the day of each distinct cell, or NaT


def days_of(column: Column, form: str | None, line: Callable[[int], int]) -> np.ndarray:
    """Return each row's day as its cell states it, or NaT for an empty cell.

    `line` gives a row's line, for messages.
    """
    if form not in (None, *DATE_FORMS):
        raise InputError(f"dates must be one of {', '.join(DATE_FORMS)}, got {form!r}.")
    if _is_typed(column):
        local = pc.local_timestamp(column.cells) if getattr(column.cells.type, "tz", None) else column.cells
        return local.to_numpy().astype("datetime64[D]")
    cells = _Cells(column)
    tried = {form: cells.read(form, _ANY_TIME)} if form else cells.read_every_way()
    complete = _without_repeats({way: days for way, days in tried.items() if not cells.unread(days).any()})
    if not complete:
        raise _no_date(cells, tried, line)
    first_form, days = next(iter(complete.items()))
    if form is None and (len(complete) > 1 or _is_a_guess(first_form, cells)):
        raise _question(cells, complete)
    return days[cells.places]


def looks_like_dates(column: Column) -> bool:
    """Tell whether most of the first cells can be dates. A count of days or seconds needs a name that says so."""
    if _is_typed(column):
        return column.cells.null_count < len(column.cells)
    cells = _Cells(column.at(np.arange(min(len(column.cells), ROWS_SAMPLED))))
    forms = DATE_FORMS if hints.says(column.name, _NAMES) else CALENDAR_FORMS
    most_read = max(np.count_nonzero(~np.isnat(cells.read(form, _RECENT))) for form in forms)
    return bool(most_read > 0.75 * np.count_nonzero(~cells.empty))


def _is_typed(column: Column) -> bool:
    return bool(pa.types.is_timestamp(column.cells.type) or pa.types.is_date(column.cells.type))


class _Cells:
    """A column's distinct cells without their clock times. `places` gives each row's place among them."""

    def __init__(self, column: Column) -> None:
        values, places = column.distinct
        encoded = without_clocks(values).dictionary_encode()
        self.column = column
        self.texts: pa.Array = encoded.dictionary
        self.places: np.ndarray = encoded.indices.to_numpy()[places]
        gaps = pc.is_in(pc.ascii_lower(self.texts), pa.array([*names.MISSING, "nat"]))
        self.empty: np.ndarray = gaps.to_numpy(zero_copy_only=False)

    @cached_property
    def numbers(self) -> np.ndarray:
        return as_numbers(self.texts).values

    def read_every_way(self) -> Readings:
        return {form: self.read(form, _RECENT) for form in DATE_FORMS}

    def read(self, form: str, span: tuple[np.datetime64, np.datetime64]) -> np.ndarray:
        """Return each cell's day in this form, or NaT. A count of days or seconds must give a day within the span."""
        days = np.full(len(self.texts), np.datetime64("NaT", "D"))
        is_number = ~np.isnan(self.numbers)
        written = ~self.empty
        if form in EPOCHS:
            days[is_number] = EPOCHS[form].days(self.numbers[is_number], span)
            written &= ~is_number
        elif np.count_nonzero(is_number) > MOST_SPELLINGS:  # too many to be days, so they count seconds or the like
            written &= ~is_number
        if np.count_nonzero(written) > MOST_SPELLINGS:
            raise InputError(
                f"{quoted(self.column.name)} does not hold dates: it has over {MOST_SPELLINGS:,} different days."
            )
        texts = self.texts.filter(written).to_pylist()
        days[written] = np.array([written_day(text, form) for text in texts], "datetime64[D]")
        return days

    def unread(self, days: np.ndarray) -> np.ndarray:
        """Tell which cells hold something, and yet got no day."""
        return np.isnat(days) & ~self.empty

    def first_row(self, among: np.ndarray) -> int:
        """Return the first row whose cell is one of those in this mask."""
        return int(among[self.places].argmax())


def _without_repeats(readings: Readings) -> Readings:
    """Forms that give the same days are one reading, which goes by the first of them."""
    kept: Readings = {}
    for form, days in readings.items():
        if not any(np.array_equal(days, other, equal_nan=True) for other in kept.values()):
            kept[form] = days
    return kept


def _is_a_guess(form: str, cells: _Cells) -> bool:
    """Tell whether the only form that fits must still be confirmed."""
    if form in EPOCHS:
        return True
    # A two-digit year and a day can change places, so a single mistyped cell could be all that rules one order out.
    return form in ("year-first", "day-first") and any(map(has_short_year, cells.texts.to_pylist()))


def _meaning(form: str) -> str:
    return EPOCHS[form].meaning if form in EPOCHS else CALENDAR_FORMS[form]


def _question(cells: _Cells, readings: Readings) -> Ambiguous:
    first, *others = readings.values()
    in_doubt = ~cells.empty
    if others:
        in_doubt &= first != others[0]
    row = cells.first_row(in_doubt)
    answers: Answers = {
        f"{_meaning(form)}: {days[cells.places[row]]}": {"dates": form} for form, days in readings.items()
    }
    asked = f"In {quoted(cells.column.name)}, which date is {quoted(cells.column.text(row))}?"
    return Ambiguous(asked, "dates", readings, answers)


def _no_date(cells: _Cells, tried: Readings, line: Callable[[int], int]) -> InputError:
    """Return the refusal of the first cell that does not fit the form of most rows."""
    rows_per_cell = np.bincount(cells.places, minlength=len(cells.texts))
    form = min(tried, key=lambda way: rows_per_cell[cells.unread(tried[way])].sum())
    row = cells.first_row(cells.unread(tried[form]))
    found = f"On line {line(row):,}, {quoted(cells.column.name)} has {quoted(cells.column.text(row))}"
    place = int(cells.places[row])
    fits_another_form = any(not np.isnat(days[place]) for days in tried.values())
    if fits_another_form:
        return InputError(f"{found}, which is not written as the other dates are. Write them all one way.")
    condition = f" if {_meaning(form)}" if len(tried) == 1 else ""
    return InputError(f"{found}, which is not a date{condition}. Write it as 2026-03-31, or leave it empty.")
