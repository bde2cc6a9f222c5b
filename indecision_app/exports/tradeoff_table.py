"""A table of trade-offs as JSON and as CSV."""

import csv
import io
from math import isfinite

from ..study.tradeoffs import TradeOffs


def as_rows(table: TradeOffs) -> list[dict[str, float | None]]:
    """A figure that is not known, or a threshold that is never passed, is None."""
    columns = table.columns()
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [{name: cell if isfinite(cell) else None for name, cell in zip(columns, row, strict=True)} for row in rows]


def as_csv(table: TradeOffs) -> bytes:
    rows, text = as_rows(table), io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
