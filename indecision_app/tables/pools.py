"""Reading a pool of scored rows that are yet to be labelled, and the files that bring its labels back."""

from dataclasses import replace

from .choices import Choices
from .errors import InputError, quoted
from .formats.inputs import Input
from .opening import open_every_sheet
from .reading import read_scores
from .result import Reading
from .sheets import Filled, is_sheet
from .table import Table
from .values import hints


def read_pool(table: Table, choices: Choices) -> Reading:
    """A pool is expected to have no truth, so a column is taken for one only if the user or a whole name says so."""
    if is_sheet(table):
        raise InputError(
            f"{quoted(table.name)} is a sheet. Give the file that it was drawn from first, then the sheet."
        )
    if choices.label is not None or choices.correct is not None:
        return read_scores(table, choices)
    named = list(filter(_names_a_truth, table.columns))
    if all(table.by_name[name].is_empty for name in named):
        awaits_verdicts = any(map(hints.is_verdict, named)) and len(choices.score or ()) < 2
        choices = replace(choices, label="", answers=choices.answers or awaits_verdicts or None)
    return read_scores(table, choices)


def _names_a_truth(name: str) -> bool:
    is_right_answer = hints.is_answer(name) and hints.answer_rank(name) > hints.AnswerName.ANSWER
    return hints.is_truth(name) or hints.is_verdict(name) or is_right_answer


def filled_in(source: Input, name: str) -> list[Filled]:
    """Find a plan's sheets in a file. A workbook may have a tab for each labeller, and others for notes."""
    tables = open_every_sheet(source, name)
    return [own for table in list(filter(is_sheet, tables)) or tables[:1] for own in Filled.all_in(table)]
