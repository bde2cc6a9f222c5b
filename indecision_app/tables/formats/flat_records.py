"""JSON Lines as programs mostly write them, cut into columns by Arrow: the same keys in each, no nesting, no escapes.

Arrow's own JSON reader would not keep a number as it is spelled, and refuses a column with one word among its numbers.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..values.cells import as_arrow, as_strings, holds

_VALUE = r' *(-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|true|false|null|NaN|"[^"\x00-\x1f]*") *'


@dataclass(frozen=True)
class FlatRecords:
    values: dict[str, pa.Array]  # by key, as JSON spells them

    @classmethod
    def of(cls, lines: list[str], keys: list[str]) -> FlatRecords | None:
        """Cut lines into columns, or return None unless each is a record with just these keys, in this order."""
        text = as_strings(lines)
        if not keys or holds(text, "\\") or any('"' in key or "\\" in key for key in keys):
            return None
        pieces, width = pc.split_pattern(text, '":'), len(keys) + 1
        if pc.list_value_length(pieces).unique().to_pylist() != [width]:
            return None
        # Between one key's end and the next key's are a value and that next key.
        starts, ends = [r"\{ *", *[f"{_VALUE}, *"] * (width - 2), _VALUE], [*(f'"{key}' for key in keys), "}"]
        values = []
        for place, (start, end) in enumerate(zip(starts, ends, strict=True)):
            own = pieces.values.take(as_arrow(np.arange(place, width * len(lines), width)))
            if pc.match_substring_regex(own, rf"^{start}\Q{end}\E$").false_count:
                return None
            values.append(pc.ascii_trim(pc.utf8_slice_codeunits(own, 0, -len(end)), " ,"))
        return cls(dict(zip(keys, values[1:], strict=True)))

    def quoted(self) -> list[str]:
        """Return the keys of which some value is a string."""
        return [key for key, values in self.values.items() if holds(values, '"')]

    def texts(self, key: str) -> pa.Array:
        values = self.values[key]
        if holds(values, "null"):
            values = pc.replace_substring_regex(values, "^null$", "")
        return pc.ascii_trim(values, '"')
