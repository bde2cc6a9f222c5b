"""How files and databases print a group's value. One time or one small number has many spellings."""

import re
from collections import Counter
from datetime import UTC, datetime
from functools import lru_cache
from itertools import product

import numpy as np

from . import names

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d)?)(?:\.(\d{1,9}))? ?(Z|[-+]\d\d(?::?\d\d)?)?)?")
_DECIMAL = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d{1,3})?")
_FRACTION_DIGITS = (0, 3, 6, 7, 9)  # of a second, as engines pad it
_PLAINLY_PRINTED = (1e-3, 1e7)  # no engine prints a number in this range with an exponent


@lru_cache(maxsize=16)
def other_spellings(groups: tuple[str, ...]) -> dict[str, int]:
    """Map other spellings of the groups, in lower case, to their group's place. One that fits two is left out."""
    own = set(map(names.key, groups))
    spelled = [{text.lower() for text in _of_moment(group) + _of_number(group)} - own for group in groups]
    uses = Counter(text for texts in spelled for text in texts)
    return {text: place for place, texts in enumerate(spelled) for text in sorted(texts) if uses[text] == 1}


def _of_number(text: str) -> list[str]:
    """List the ways to print a very small or large number, such as 0.00001, 1e-05, 1e-5 and 1.0e-05."""
    if not _DECIMAL.fullmatch(text):
        return []
    value, (least, most) = float(text), _PLAINLY_PRINTED
    if value == 0 or not np.isfinite(value) or least <= abs(value) < most:
        return []
    digits, exponent = np.format_float_scientific(value, trim="-").split("e")
    mantissas = [digits] if "." in digits else [digits, f"{digits}.0"]
    exponents = [exponent, f"{int(exponent):+}", str(int(exponent))]
    found = [np.format_float_positional(value, trim=trim) for trim in ("-", "0")]
    found += [f"{mantissa}e{power}" for mantissa, power in product(mantissas, exponents)]
    return found if text.lower() in found else []  # a code such as 0012345678 is text, and no float prints so


def _of_moment(text: str) -> list[str]:
    """List the ways to print a time: with a space or a T, any padding of the seconds, and any notation of its zone or
    UTC.
    """
    if not (match := _MOMENT.fullmatch(text)):
        return []
    day, clock, fraction, zone = match.groups("")
    fraction = fraction.rstrip("0")
    try:
        moment = datetime.fromisoformat(f"{day} {clock or '00:00'}{zone}")
        moments = [moment, moment.astimezone(UTC)] if zone else [moment]
    except ValueError, OverflowError:  # the calendar has no such day
        return []
    padded = [fraction.ljust(width, "0") for width in _FRACTION_DIGITS]
    fractions = [f".{digits}" if digits else "" for digits in padded]
    found = [
        f"{each:%Y-%m-%d}{separator}{each:%H:%M:%S}{part}{suffix}"
        for each in moments
        for separator, part, suffix in product(" T", fractions, _zone_spellings(each))
    ]
    is_midnight = f"{moment:%H%M%S}" == "000000" and not fraction
    return [day, *found] if is_midnight and not zone else found


def _zone_spellings(moment: datetime) -> list[str]:
    if not (offset := f"{moment:%z}"):
        return [""]
    hours, minutes = offset[:3], offset[3:]
    found = [offset, f" {offset}", f"{hours}:{minutes}", f" {hours}:{minutes}"]
    if minutes == "00":
        found.append(hours)
    if offset == "+0000":
        found += ["Z", " Z"]
    return found
