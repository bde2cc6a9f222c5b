"""A table of trade-offs, for people to read."""

import numpy as np

from ..study.tradeoffs import TradeOffs
from .grids import Grid
from .words import Words, capital, exact_percent, number, percent

NOTE = "Where a row is not reachable, any figures are those of the rule that meets the other limits."


def tradeoffs_grid(words: Words, table: TradeOffs) -> Grid:
    def shown(name: str, value: float | str) -> str:
        if isinstance(value, str):
            return value
        if name == "reachable":
            return "yes" if value else "no"
        if not np.isfinite(value):
            return ""
        if name.endswith("_limit"):
            return exact_percent(value)
        if name == "expected_cost":
            return number(value)
        return percent(value) if name in table.figures else repr(value)

    columns = table.columns()
    cells = [[shown(name, value) for value in column.tolist()] for name, column in columns.items()]
    title = f"{capital(words.undecided)} (gamma), and what else each rule does"
    return Grid(title, list(columns), list(zip(*cells, strict=True)), "" if table.reachable.all() else NOTE)
