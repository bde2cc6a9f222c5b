"""Other models' scores in the same file, each read in its own way and set the same target on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..tables import DIRECTIONS, SCALES, Ambiguous, Choices, InputError, read_scores
from ..tables.errors import quoted
from .subject import Subject


@dataclass(frozen=True)
class Rival:
    """One column for two classes, else one a class. What is None is found from the file."""

    columns: tuple[str, ...]
    direction: str | None = None
    scale: str | None = None

    @classmethod
    def all_of(cls, entries: Sequence[str], subject: Subject) -> list[Rival]:
        """From entries such as `hemoglobin`, `hemoglobin:lower` or `margin:logit`."""
        assert subject.reading is not None
        size = 1 if subject.n_classes == 2 else subject.n_classes
        if len(entries) % size:
            raise InputError(f"Each model needs {size} score columns, one for each class; {len(entries)} were given.")
        rivals = []
        for start in range(0, len(entries), size):
            columns, ways = [], dict[str, str]()
            for name in entries[start : start + size]:
                while name not in subject.reading.table.columns and name.rpartition(":")[2] in (*DIRECTIONS, *SCALES):
                    name, _, way = name.rpartition(":")
                    ways["direction" if way in DIRECTIONS else "scale"] = way
                columns.append(name)
            rivals.append(cls(tuple(columns), **ways))
        return rivals

    @property
    def entries(self) -> list[str]:
        """The reverse of `all_of`."""
        return [":".join(filter(None, [self.columns[0], self.scale, self.direction])), *self.columns[1:]]

    def beside(self, subject: Subject) -> Subject:
        return subject.remember(self, partial(self._read, subject))

    def _read(self, subject: Subject) -> Subject:
        assert subject.reading is not None and subject.file is not None
        shared, table = replace(Choices.of(subject.layout), group=None), subject.reading.table
        choices = replace(shared, score=self.columns, scale=self.scale, direction=self.direction)
        choices = choices if subject.layout.accepts else replace(choices, predicted="")
        try:
            reading = read_scores(table, choices)
            # A direction that nobody gave is taken from the labels, as it is for the file's own score.
            if self.direction is None and (reading.sample.auc or 1) < 0.5:
                (opposite,) = set(DIRECTIONS) - {reading.layout.direction}
                reading = read_scores(table, replace(choices, direction=opposite, scale=reading.layout.scale))
        except Ambiguous as question:
            if question.field != "scale":
                raise
            raise InputError(f"{question} Give its scale, as in {quoted(self.columns[-1] + ':logit')}.") from None
        if reading.layout.classes != subject.layout.classes and subject.n_classes == 2:
            raise InputError(f"{quoted(self.columns[0])} is not a score for the same two classes.")
        rival = Subject.of(reading, subject.file, subject.encoding)
        return replace(rival, title=subject.title, example=subject.example).within(*subject.population)
