"""Turn files into a `Sample`, and write files back with a decision for each row.

`opening` uses `formats/` to turn bytes into a `Table` of cells, and `values/` reads those cells as numbers, classes or
dates. `guessing/` works out a `Layout` from the table and from the `Choices` of the user. `scoring` applies a layout,
both for `reading`, which gives a `Reading`, and for `deciding`, whose decisions `outputs/` writes.
"""

from indecision_core.scores import SCALES

from .choices import DECIMALS, DIRECTIONS, Choices
from .errors import Ambiguous, InputError
from .layout import Layout
from .opening import open_table
from .outputs.writing import spreadsheet_text, write_decisions
from .reading import read_as, read_scores
from .result import Reading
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
