"""The forms that a date may be written in, and the day that one cell states in each of them."""

import re
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from dateutil.parser import parse

from . import names

SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Epoch:
    """Dates as a count of days, or of parts of a day, since `start`."""

    meaning: str
    start: str
    per_day: float = 1

    def days(self, counts: np.ndarray, span: tuple[np.datetime64, np.datetime64]) -> np.ndarray:
        """Return the day that each count gives, or NaT if that is outside the span."""
        start, elapsed = np.datetime64(self.start), np.floor(counts / self.per_day)
        least, most = ((end - start).astype(int) for end in span)
        within = (least <= elapsed) & (elapsed < most)
        return start + np.where(within, elapsed, np.nan).astype("timedelta64[D]")


CALENDAR_FORMS = {
    "year-first": "the year comes first",
    "day-first": "the day comes first",
    "month-first": "the month comes first",
    "year-month": "the digits are a year and a month",
}
EPOCHS = {
    "spreadsheet-days": Epoch("it is a spreadsheet's day number", "1899-12-30"),
    "sas-days": Epoch("it counts days since 1960, as SAS and Stata do", "1960-01-01"),
    "unix-days": Epoch("it counts days since 1970, as R does", "1970-01-01"),
    "sas-seconds": Epoch("it counts seconds since 1960, as SAS does", "1960-01-01", SECONDS_A_DAY),
    "unix-seconds": Epoch("it counts seconds since 1970", "1970-01-01", SECONDS_A_DAY),
    "unix-milliseconds": Epoch("it counts milliseconds since 1970", "1970-01-01", SECONDS_A_DAY * 1e3),
    "unix-microseconds": Epoch("it counts microseconds since 1970", "1970-01-01", SECONDS_A_DAY * 1e6),
    "unix-nanoseconds": Epoch("it counts nanoseconds since 1970", "1970-01-01", SECONDS_A_DAY * 1e9),
}

_ZONE = r"( ?(Z|UTC|[A-Z]{1,3}T\b))?( ?[-+]\d\d(:?\d\d)?)?"
_CLOCK = r"(?i)(,? +(at +)?|T|_)\d{1,2}[:h]\d\d([:.,]\d+)*( ?[ap]\.?m\.?)?" + _ZONE
_YEAR = r"(?:19|20|21)\d\d"
_HOUR = r"(?:[01]\d|2[0-3])"

# These say by themselves which part is which.
_FULL_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})(?:月|[-/.月] ?(\d{1,2})[.日]?)?")  # 2026-03-31, 2026-03
_DIGITS = re.compile(rf"({_YEAR})(\d\d)(\d\d)(?:{_HOUR}(?:[0-5]\d)?)?")  # 20260331, 2026033123
_ISO_WEEK = re.compile(r"\d{4}-?W\d\d(-?\d)?")  # 2026-W14
_PERIOD = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")  # how pandas writes a week

# These need a form.
_THREE_PARTS = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)\.?")  # 31/03/2026, 26-03-31
_THREE_PARTS_JOINED = re.compile(rf"(\d\d)(\d\d)({_YEAR}|\d\d)")  # 31032026, 260331
_YEAR_AND_MONTH = re.compile(rf"({_YEAR})(\d\d)")  # 202603
_ORDERS = {"year-first": "%y %m %d", "day-first": "%d %m %y", "month-first": "%m %d %y"}


def without_clocks(texts: pa.Array) -> pa.Array:
    """Return the cells without their time of day, which leaves few distinct ones."""
    texts = pc.replace_substring_regex(texts, _CLOCK, "")
    texts = pc.replace_substring_regex(texts, rf"^({_YEAR}\d{{4}})T?{_HOUR}[0-5]\d[0-5]\dZ?$", r"\1")
    return pc.utf8_trim_whitespace(texts)


def written_day(text: str, form: str) -> date | None:
    """Return the day that a cell spells out in this form, if any. A week or a month gives its first day."""
    try:
        return _day(names.cased_key(text), form)
    except ValueError, OverflowError:  # the calendar has no such day
        return None


def has_short_year(text: str) -> bool:
    """Tell whether the cell is three numbers of which none is plainly the year."""
    parts = _three_parts(names.cased_key(text))
    return parts is not None and len(parts[3]) == 2


def _day(text: str, form: str) -> date | None:
    if match := _FULL_YEAR_FIRST.fullmatch(text) or _DIGITS.fullmatch(text):
        return date(int(match[1]), int(match[2]), int(match[3] or 1))
    if _ISO_WEEK.fullmatch(text):
        return date.fromisoformat(text)
    if match := _PERIOD.fullmatch(text):
        return date.fromisoformat(match[1])
    if form == "year-month" and (match := _YEAR_AND_MONTH.fullmatch(text)):
        return date(int(match[1]), int(match[2]), 1)
    if form in _ORDERS and (match := _three_parts(text)):
        return _in_order(match, form)
    if form in _ORDERS and re.search("[A-Za-z]{3}", text):
        return _in_words(text, year_first=form == "year-first")
    return None


def _three_parts(text: str) -> re.Match[str] | None:
    return _THREE_PARTS.fullmatch(text) or _THREE_PARTS_JOINED.fullmatch(text)


def _in_order(parts: re.Match[str], form: str) -> date:
    pattern = _ORDERS[form]
    if len(parts[3]) == 4:
        pattern = pattern.replace("%y", "%Y")
    return datetime.strptime(" ".join(parts.groups()), pattern).date()


def _in_words(text: str, *, year_first: bool) -> date | None:
    """Read a date such as "31 March 2026".

    A cell must name its year and month. It has left one out if two different defaults give two dates.
    """
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 1))
    one, other = (parse(text, default=default, yearfirst=year_first, ignoretz=True) for default in defaults)
    return one.date() if one == other else None
