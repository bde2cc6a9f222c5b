"""Reading a plan's sheet: which rows of the pool it holds, and what was filled in for each."""

from dataclasses import dataclass

import numpy as np

from .errors import InputError, SheetError, quoted
from .table import Table
from .values.names import find_name

ROW_ID, PLAN_ID = "indecision_row", "indecision_plan"
ROUNDED_BY = 0.0051  # a spreadsheet may save a score as it shows it, with two decimals


def is_sheet(table: Table) -> bool:
    return any(find_name(name, table.columns) for name in (ROW_ID, PLAN_ID))


def refuse_sheet(table: Table) -> None:
    if is_sheet(table):
        raise SheetError(
            f"{quoted(table.name)} is a sheet of a plan, and its rows may be no fair sample of all cases. Give it to "
            "plan, together with the file that it was drawn from."
        )


@dataclass(frozen=True, eq=False)
class Filled:
    """The `places` in a table that carry one plan id. A file may hold the pilot and the main sheet together."""

    table: Table
    plan_id: str
    places: np.ndarray

    @classmethod
    def all_in(cls, table: Table) -> list[Filled]:
        found = [find_name(name, table.columns) for name in (ROW_ID, PLAN_ID)]
        if not (found[0] and found[1]):
            raise InputError(
                f"{quoted(table.name)} is not a whole sheet of a plan: it needs the columns {quoted(ROW_ID)} and "
                f"{quoted(PLAN_ID)}, as they were written."
            )
        ids, codes = table.by_name[found[1]].distinct
        own = table.by_name[found[0]].numbers
        has_id = ~table.by_name[found[1]].gaps
        if (odd := has_id != ((own >= 1) & (own % 1 == 0))).any() or not has_id.any():
            line = table.line(int(odd.argmax()))
            raise InputError(f"On line {line:,} of {quoted(table.name)}, the row id or the plan id is lost.")
        return [cls(table, ids[code].as_py(), np.flatnonzero(codes == code)) for code in np.unique(codes[has_id])]

    def texts(self, column: str) -> list[str] | None:
        """Give the sheet's cells in a column, or None if it has no such column."""
        name = find_name(column, self.table.columns)
        return self.table.by_name[name].at(self.places).trimmed().to_pylist() if name else None

    def numbers(self, column: str) -> np.ndarray | None:
        name = find_name(column, self.table.columns)
        return self.table.by_name[name].numbers[self.places] if name else None

    def rows_of(self, pool: Table, score: str, asked: np.ndarray) -> np.ndarray | None:
        """Give the pool's row for each of the sheet's, if its ids are among those asked for and the scores agree."""
        ids = self.numbers(ROW_ID)
        assert ids is not None
        if not np.isin(ids - 1, asked).all():
            return None
        rows = ids.astype(np.intp) - 1
        return rows if self._scores_agree(pool, score, rows) else None

    def _scores_agree(self, pool: Table, score: str, rows: np.ndarray) -> bool:
        theirs, own = self.numbers(score), pool.by_name[score].numbers[rows]
        if theirs is None:
            return True
        with np.errstate(invalid="ignore"):  # infinite scores
            return not (np.abs(theirs - own) > ROUNDED_BY * np.maximum(np.abs(own), 1)).any()

    def rows_by_content(self, pool: Table) -> np.ndarray | None:
        """Find the rows in a pool that has been put in another order, by a column that tells them all apart."""
        for name, column in pool.by_name.items():
            if (texts := self.texts(name)) is None:
                continue
            values, codes = column.distinct
            place_of = dict.fromkeys(texts, -1)
            place_of |= {text: place for place, text in enumerate(values.to_pylist()) if text in place_of}
            places = np.array([place_of[text] for text in texts])
            if (places >= 0).all() and (np.bincount(codes)[places] == 1).all():
                row_at = np.empty(len(values), np.intp)
                row_at[codes] = np.arange(len(codes))
                return row_at[places]
        return None

    def truths(self, column: str, rows: np.ndarray) -> dict[int, str]:
        """Give the truths that were filled in, by the pool's row."""
        name, texts = quoted(self.table.name), self.texts(column)
        if texts is None:
            raise InputError(f"{name} has no column {quoted(column)}, which is where the true classes go.")
        found: dict[int, str] = {}
        for row, text, place in zip(rows.tolist(), texts, self.places.tolist(), strict=True):
            if text and found.setdefault(row, text).casefold() != text.casefold():
                raise InputError(f"Line {self.table.line(place):,} of {name} repeats a row, with another truth.")
        return found
