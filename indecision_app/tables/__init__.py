"""Files to a `Sample`, and files to the same rows plus a decision.

`formats` turns bytes into `Rows`, which are batches of cells, and back. `columns` reads cells as numbers or classes.
`guessing` finds a `Layout`, and `scoring` applies one, for `reading` and `writing` alike.
"""

from indecision_core.scores import SCALES

from .errors import Ambiguous, InputError
from .layout import DECIMALS, DIRECTIONS, Choices, Layout
from .opening import open_table
from .outputs.writing import spreadsheet_text, write_decisions
from .reading import Reading, read_as, read_scores
from .table import Table
from .values.dates import DATE_FORMS

__all__ = [
    "DATE_FORMS",
    "DECIMALS",
    "DIRECTIONS",
    "SCALES",
    "Ambiguous",
    "Choices",
    "InputError",
    "Layout",
    "Reading",
    "Table",
    "open_table",
    "read_as",
    "read_scores",
    "spreadsheet_text",
    "write_decisions",
]
