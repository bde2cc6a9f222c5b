"""Cells as numbers, however they are written. A cell's value never depends on its neighbours, so batches agree."""

from dataclasses import dataclass
from string import ascii_letters

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import as_mask, as_numpy, as_strings, as_text, holds, is_varied

BELOW, AT_MOST, AT_LEAST, ABOVE = -2, -1, 1, 2
TWO_WAY = r"[1-9]\d{0,2}[.,]\d{3}"  # 1,234 may be one and a bit, or over a thousand
_SIGNS = {"<": BELOW, ">": ABOVE, "(<=|≤)": AT_MOST, "(>=|≥)": AT_LEAST}
UNIT_LETTERS = ascii_letters + "µμ/"
# A laboratory's limits of detection and quantification, which lie beyond every number that it reports.
NAMED_LIMITS = {
    -np.inf: (*(f"<{name}" for name in ("lod", "llod", "loq", "lloq", "dl", "mdl")), "blq", "bloq", "bdl"),
    np.inf: (">uloq", ">ulq", ">ulod", "alq"),
}
_WITH_UNIT = rf"^([<>≤≥].*\d)( +[{UNIT_LETTERS}]+|[{UNIT_LETTERS}]*/[{UNIT_LETTERS}]+)$"  # not the k of <5k
_PLAIN = r"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?i:inf|infinity))"
_SPACE = "[\\s\u00a0\u202f]*"
_DECORATION = f"{_SPACE}[%$€£*]{_SPACE}"  # Weka stars the largest probability
_GAP = "[' \u00a0\u202f]"
_NAN = as_strings(["nan"])[0]
_MANY = 2000  # cells


@dataclass(frozen=True, eq=False)
class Numbers:
    """Cells read as numbers, with a record of how they were written."""

    values: np.ndarray  # NaN where there is none; of a censored cell such as <2, its limit
    sides: np.ndarray | None = None  # BELOW to ABOVE for censored cells, 0 for the rest
    written: frozenset[str] = frozenset()  # see `layout.WRITTEN`


def is_typed(cells: pa.Array) -> bool:
    return pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)


def as_numbers(cells: pa.Array, thousands: str = "", per_cent: float = 100) -> Numbers:
    """Read cells as correctly rounded floats. A cell such as 65% is divided by `per_cent`.

    In 1,234 or 1.234 the mark is a decimal one unless it is `thousands`. No other cell can be read two ways.
    """
    if is_typed(cells):
        return Numbers(as_numpy(cells.cast(pa.float64(), safe=False), np.float64))
    text = as_text(cells)
    if len(text) < _MANY or as_plain_floats(text.slice(0, 20)) is not None or is_varied(text):
        return _text_numbers(text, thousands, per_cent)
    encoded = text.dictionary_encode()  # a few words, each of which is slow to rule out as a number
    found, places = _text_numbers(encoded.dictionary, thousands, per_cent), as_numpy(encoded.indices, np.int32)
    return Numbers(found.values[places], None if found.sides is None else found.sides[places], found.written)


def _text_numbers(text: pa.Array, thousands: str, per_cent: float) -> Numbers:
    commas, plain = holds(text, ","), None
    if not thousands or not holds(text, thousands):
        plain = _plain_numbers(pc.replace_substring(text, ",", ".", max_replacements=1) if commas else text)
    if plain is None:
        return _handwritten_numbers(text, thousands, per_cent)
    return Numbers(plain, written=frozenset(["decimal comma"] if commas else []))


def _plain_numbers(text: pa.Array) -> np.ndarray | None:
    """Parse cells as programs write them, which is quick. The result is None if any is written another way."""
    if (values := as_plain_floats(text)) is not None:
        return values
    gaps = pc.is_in(text, as_strings(["", "NA"]))
    return as_plain_floats(pc.if_else(gaps, _NAN, pc.ascii_trim_whitespace(text)))


def as_plain_floats(text: pa.Array) -> np.ndarray | None:
    """Cast cells to floats, or return None unless every one is a bare number or null."""
    try:
        return as_numpy(text.cast(pa.float64()), np.float64)
    except pa.ArrowInvalid:
        return None


def _matching(text: pa.Array, pattern: str) -> np.ndarray:
    return as_mask(pc.match_substring_regex(text, pattern))


def _handwritten_numbers(text: pa.Array, thousands: str, per_cent: float) -> Numbers:
    """Parse numbers as people type them, such as 0,65 or 65 % or $1,200.50 or −2 or <0.001."""
    text, found = _usual_limits(pc.utf8_trim_whitespace(text))
    sides = np.zeros(len(text), np.int8)
    if _matching(text, "^[<>≤≥]").any():
        for sign, side in _SIGNS.items():
            sides[_matching(text, f"^{sign}")] = side
        text = pc.replace_substring_regex(text, f"^([<>]=?|[≤≥]){_SPACE}", "")
    found |= {"censored": sides != 0, "percent sign": _matching(text, "%"), "decoration": _matching(text, "[$€£*−∞]")}
    text = pc.replace_substring_regex(text, f"^{_DECORATION}|{_DECORATION}$", "")
    text = pc.replace_substring(pc.replace_substring(text, "−", "-"), "∞", "inf")
    text, found["thousands"] = _ungrouped(text, thousands)
    found["decimal comma"] = _matching(text, ",")
    text = pc.replace_substring(text, ",", ".")
    values = as_numpy(
        pc.if_else(pc.match_substring_regex(text, f"^{_PLAIN}$"), text, _NAN).cast(pa.float64()), np.float64
    )
    sides[~np.isfinite(values)] = 0
    written = frozenset(name for name, rows in found.items() if not np.isnan(values[rows]).all())
    return Numbers(np.where(found["percent sign"], values / per_cent, values), sides if sides.any() else None, written)


def _usual_limits(text: pa.Array) -> tuple[pa.Array, dict[str, np.ndarray]]:
    """Rewrite <2 ng/L as <2, 40+ as ≥40 and <LOD as -inf, and say which cells were written in each way."""
    named = {
        value: f"(?i)^({'|'.join(words)})$".replace("<", "< *").replace(">", "> *")
        for value, words in NAMED_LIMITS.items()
    }
    ways = [("unit", _WITH_UNIT, r"\1"), ("plus", r"^([^<>≤≥]*\d)\+$", r"≥\1")]
    ways += [("named limit", pattern, str(value)) for value, pattern in named.items()]
    found: dict[str, np.ndarray] = {}
    for way, pattern, usual in ways:
        if (rows := _matching(text, pattern)).any():
            text, found[way] = pc.replace_substring_regex(text, pattern, usual), rows | found.get(way, False)
    return text, found


def _ungrouped(text: pa.Array, thousands: str) -> tuple[pa.Array, np.ndarray]:
    """Return the cells without their marks between thousands, and which had them."""
    grouped = np.zeros(len(text), bool)
    for gap, decimal in ((_GAP, "[.,]"), ("[,]", "[.]"), ("[.]", ",")):
        rows = _matching(text, rf"^[+-]?[1-9]\d{{0,2}}({gap}\d{{3}})+({decimal}\d*)?$")
        if rows.any() and gap != f"[{thousands}]":
            rows = rows & ~_matching(text, f"^[+-]?{TWO_WAY}$")
        if rows.any():
            text, grouped = pc.if_else(rows, pc.replace_substring_regex(text, gap, ""), text), grouped | rows
    return text, grouped
