"""Cells as calendar days, however people write them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from dateutil.parser import parse

from . import names
from .columns import Column
from .errors import Ambiguous, InputError, quoted

ORDERS = ("day-first", "month-first")
MOST_SPELLINGS = 100_000
_ZONE = r"( ?(Z|UTC|[A-Z]{1,3}T\b))?( ?[-+]\d\d(:?\d\d)?)?"
_CLOCK = r"(?i)(,? +(at +)?|T|_)\d{1,2}[:h]\d\d([:.,]\d+)*( ?[ap]\.?m\.?)?" + _ZONE
_NAMES = frozenset(["date", "day", "time", "timestamp", "datetime"])
_NUMERALS = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})\.?")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d{1,2})(?:月|(?:[-/.月] ?(\d{1,2})[.日]?))?|(\d\d)(\d\d))")
_SHEET_EPOCH, _SHEET_DAYS = date(1899, 12, 30), range(20_000, 80_000)  # 1954 to 2119


def days_of(column: Column, order: str | None = None) -> np.ndarray:
    """Each row's day where it happened, as the cell has it; NaT for an empty cell."""
    if order not in (None, *ORDERS):
        raise InputError(f"dates must be one of {', '.join(ORDERS)}, got {order!r}.")
    if pa.types.is_timestamp(column.cells.type) or pa.types.is_date(column.cells.type):
        local = pc.local_timestamp(column.cells) if getattr(column.cells.type, "tz", None) else column.cells
        return local.to_numpy().astype("datetime64[D]")
    if (
        len(column.finite) == np.count_nonzero(~column.gaps) > 0 and column.finite.min() > 3e8
    ):  # seconds since 1970, or finer
        seconds = column.numbers / 1000.0 ** np.floor(np.log10(column.finite.min() / 3e8) / 3)
        if np.nanmax(seconds) < 5e9:
            return np.floor(seconds / 86_400).astype("datetime64[D]")
    values, places = column.distinct
    parts = pc.utf8_trim_whitespace(pc.replace_substring_regex(values, _CLOCK, "")).dictionary_encode()
    if len(parts.dictionary) > MOST_SPELLINGS:
        raise InputError(f"{quoted(column.name)} does not hold dates: it has over {MOST_SPELLINGS:,} different days.")
    texts = parts.dictionary.to_pylist()
    day_first = order == ORDERS[0] if order else _day_first(column.name, texts)
    days = np.array([_day(column.name, text, day_first) for text in texts], "datetime64[D]")
    return days[parts.indices.to_numpy()][places]


def looks_like_dates(column: Column) -> bool:
    """Plain numbers pass only under a name that says so."""
    if column.is_numeric and not names.says(column.name, _NAMES):
        return False
    try:
        return not np.isnat(days_of(column.at(np.arange(min(len(column.cells), 50))))).all()
    except InputError as error:
        return isinstance(error, Ambiguous)


def _day_first(name: str, texts: list[str]) -> bool:
    found = [(match[0], int(match[1]), int(match[2])) for match in map(_NUMERALS.fullmatch, texts) if match]
    day_first = [text for text, first, _ in found if first > 12]
    month_first = [text for text, _, second in found if second > 12]
    if day_first and month_first:
        raise InputError(
            f"{quoted(name)} has the day first in {quoted(day_first[0])}, and the month first in "
            f"{quoted(month_first[0])}. Write them all one way."
        )
    if not (day_first or month_first) and (open_ones := [text for text, first, second in found if first != second]):
        answers = {f"the {way.replace('-', ' comes ')}": {"dates": way} for way in ORDERS}
        question = f"In {quoted(name)}, is {quoted(open_ones[0])} day then month, or month then day?"
        raise Ambiguous(question, "dates", ORDERS, answers)
    return bool(day_first)


def _day(name: str, text: str, day_first: bool) -> date | None:
    if names.is_missing(text) or text == "NaT":
        return None
    with suppress(ValueError, OverflowError):
        if match := _YEAR_FIRST.fullmatch(text):
            return date(int(match[1]), int(match[2] or match[4]), int(match[3] or match[5] or 1))
        if match := _NUMERALS.fullmatch(text):
            day, month = (match[1], match[2]) if day_first else (match[2], match[1])
            return datetime.strptime(f"{day} {month} {match[3]}", "%d %m %Y" if match[3][2:] else "%d %m %y").date()
        if re.fullmatch(r"\d{5}([.,]\d+)?", text) and int(text[:5]) in _SHEET_DAYS:
            return _SHEET_EPOCH + timedelta(int(text[:5]))
        if re.fullmatch(r"\d{4}-?W\d\d(-?\d)?", text):
            return date.fromisoformat(text)
        if re.search("[A-Za-z]{3}", text) and (found := _in_words(text)):
            return found
    raise InputError(
        f"{quoted(name)} has {quoted(text)}, which is not a date. Write it as 2026-03-31, or leave it empty."
    )


def _in_words(text: str) -> date | None:
    """It must name its year and month, which are otherwise filled in from a default."""
    one, other = (
        parse(text, default=datetime(year, month, 1), ignoretz=True) for year, month in ((2000, 1), (2004, 3))
    )
    return one.date() if one == other else None
