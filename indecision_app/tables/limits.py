"""How much is read into memory at once."""

from .errors import TooLarge

MAX_ROWS = 20_000_000
MAX_BYTES = 2 * 1024**3  # unpacked
MAX_CLASSES = 1_000
MAX_SCORES = 100_000_000  # rows × score columns
MAX_COLUMNS = 20_000
MAX_CELLS = 300_000_000
MAX_SHEET_CELLS = 30_000_000  # a workbook's cells cost ten times a CSV's


def check(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise TooLarge(
            f"The file has more than {limit:,} {what}, which is the limit. Keep only the columns needed, or group "
            "the rows (SELECT score, label, COUNT(*) AS count … GROUP BY score, label, rounding the score if need "
            "be): a file with a count column gives the same answer as the rows behind it."
        )


def check_table(rows: int, columns: int, size: int) -> None:
    check(rows, MAX_ROWS, "rows")
    check(size, MAX_BYTES, "bytes once unpacked")
    check(columns, MAX_COLUMNS, "columns")
    check(rows * columns, MAX_CELLS, "cells")
