"""What users are told when a file cannot be read. Messages are plain text."""

from collections.abc import Iterable

Changes = dict[str, str | tuple[str, ...]]  # new values for some fields of `Choices`
Answers = dict[str, Changes]  # for each answer to a question, in words, the changes that it makes


class InputError(ValueError):
    """The file, or a choice made about it, cannot be used. The message names the cause.

    Examples
    --------
    >>> from indecision_app.tables import open_table
    >>> open_table(b"", "scores.csv")
    Traceback (most recent call last):
    indecision_app.tables.errors.InputError: The file is empty.
    """


class TooLarge(InputError):
    """The file is past a limit."""


class SheetError(InputError):
    """The file is a sheet of a plan, where a sample of all cases was wanted."""


class Ambiguous(InputError):
    """Several readings are plausible, and the user must choose.

    Parameters
    ----------
    question : str
    field : str
        The field of `Choices` (or "sheet") that most often settles it.
    candidates : iterable of str
        The columns or values in doubt.
    answers : dict, optional
        For each reading in plain words, the changes for `Choices.answered`. By default, one for each candidate.

    Examples
    --------
    >>> Ambiguous("Which class is positive?", "positive", ["cat", "dog"]).answers
    {'cat': {'positive': 'cat'}, 'dog': {'positive': 'dog'}}
    """

    def __init__(self, question: str, field: str, candidates: Iterable[str], answers: Answers | None = None) -> None:
        self.question, self.field, self.candidates = question, field, tuple(candidates)
        self.answers: Answers = answers or {
            name: {field: (name,) if field == "score" else name} for name in self.candidates
        }
        if not answers and field in ("label", "predicted", "count"):
            self.answers["there is no such column"] = {field: ""}
        super().__init__(question if answers else f"{question} Candidates: {listed(self.candidates)}.")

    def __reduce__(self) -> tuple[type[Ambiguous], tuple[str, str, tuple[str, ...], Answers]]:
        return Ambiguous, (self.question, self.field, self.candidates, self.answers)


def listed(names: Iterable[str], most: int = 12) -> str:
    """List names for a message, in quotes, and say how many more there are after the first few."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:59]}…"'
