"""A table of trade-offs as JSON and as CSV."""

import csv
import io
from math import isfinite

from ..study.tradeoffs import TradeOffs
from ..tables import spreadsheet_text


def as_rows(table: TradeOffs) -> list[dict[str, float | str | None]]:
    """A figure that is not known, or a threshold that is never passed, is None."""
    columns = table.columns()
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, map(_known, row), strict=True)) for row in rows]


def _known(cell: float | str) -> float | str | None:
    return cell if isinstance(cell, str) or isfinite(cell) else None


def as_csv(table: TradeOffs) -> bytes:
    rows, text = as_rows(table), io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    for row in rows:
        writer.writerow({name: spreadsheet_text(cell) if isinstance(cell, str) else cell for name, cell in row.items()})
    return text.getvalue().encode()
