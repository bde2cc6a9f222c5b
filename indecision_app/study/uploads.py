"""An uploaded file with the choices made about it, and how a link records those without naming anything in it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from indecision_core.sources.memory import Memory

from ..tables import Ambiguous, Choices, InputError, Table, open_table
from ..tables.values import one_hot
from ..tables.values.names import opposite
from .subject import disguise

Changes = Mapping[str, str | tuple[str, ...] | None]  # to choices; None forgets one
Progress = Callable[[int, float | None], object]
# These are ours, not the file's, so a link may spell them out.
OPEN_WORDS = ("scale", "direction", "decimal", "encoding", "answers")
LISTS = ("score", "ignore", "other", "read_as")
TRUTH = ("positive", "ignore", "other", "read_as")
DEPENDENT = {"label": TRUTH, "correct": ("label", *TRUTH), "score": ("scale", "direction", "predicted")}


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    table: Table | None = None
    choices: Choices = field(default_factory=Choices)
    sheet: str | None = None
    encoding: str | None = None
    memory: Memory = field(default_factory=lambda: Memory(2), init=False, repr=False)

    @cached_property
    def digest(self) -> str:
        return self.table.digest if self.table else hashlib.sha256(self.data).hexdigest()

    @property
    def mark(self) -> str:
        return disguise(self.digest, "")

    def opened(self, progress: Progress | None = None) -> Upload:
        if self.table:
            return self
        table = open_table(self.data, self.name, sheet=self.sheet, encoding=self.encoding, progress=progress)
        return replace(self, table=table)

    def token(self, name: str) -> str:
        return name and disguise(self.digest, name)

    def choosing(self, changes: Changes) -> Upload:
        """With some choices changed, and those that depended on the old ones left to be guessed again."""
        if changes.keys() & {"sheet", "encoding"}:
            reopened: dict[str, Any] = {name: value or None for name, value in changes.items()}
            return replace(self, table=None, choices=Choices(), **reopened)
        stale = dict.fromkeys(name for changed in changes for name in DEPENDENT.get(changed, ()))
        cleared = stale | {name: None for name, value in changes.items() if value is None}
        given = {name: value for name, value in changes.items() if value is not None}
        return replace(self, choices=replace(self.choices, **cleared).answered(given))

    def classes(self) -> tuple[str, ...]:
        """The values of the chosen truth column, if they are few."""
        label = self.choices.label or ""
        column = one_hot.with_truth_joined(self.table, label).by_name.get(label) if self.table else None
        return tuple(filter(None, column.levels.names)) if column and column.levels else ()

    def link_values(self) -> dict[str, object]:
        chosen = {"sheet": self.sheet, "encoding": self.encoding} | vars(self.choices)
        if self.table and (parts := one_hot.parts_of(self.choices.label or "", self.table.columns)):
            chosen["label"] = tuple(parts)
        reading = [
            f"{name}.{item if name in OPEN_WORDS else self._hidden(name, item)}"
            for name, value in chosen.items()
            if value is not None
            for item in (value if isinstance(value, tuple) else [value])
        ]
        return {"file": self.mark, "reading": tuple(reading)}

    def _hidden(self, choice: str, value: str) -> str:
        return "=".join(map(self.token, value.split("="))) if choice == "read_as" else self.token(value)

    def as_in_link(self, reading: tuple[str, ...], progress: Progress | None = None) -> Upload:
        """The reverse of `link_values`."""
        asked: dict[str, list[str]] = {}
        for entry in reading:
            name, _, token = entry.partition(".")
            asked.setdefault(name, []).append(token)
        upload = replace(self, encoding=asked.pop("encoding", [None])[0])
        if "sheet" in asked:
            upload = replace(upload, sheet=self._reveal(asked.pop("sheet"), upload._sheets())[0])
        upload = upload.opened(progress)
        if not set(asked) <= set(vars(self.choices)):
            raise InputError("The link's way of reading the file is damaged.")
        assert upload.table is not None
        names = ["", *upload.table.columns]
        label = one_hot.JOIN.join(self._reveal(asked.pop("label"), names)) if "label" in asked else None
        if asked.keys() & set(TRUTH):
            names += _possible_classes(one_hot.with_truth_joined(upload.table, label))
        found = {name: tokens if name in OPEN_WORDS else self._reveal(tokens, names) for name, tokens in asked.items()}
        chosen = {name: tuple(values) if name in LISTS else values[0] for name, values in found.items()}
        return replace(upload, choices=Choices.stated({"label": label, **chosen}))

    def _sheets(self) -> tuple[str, ...]:
        try:
            return open_table(self.data, self.name).sheets
        except Ambiguous as question:
            return question.candidates

    def _reveal(self, tokens: list[str], names: Iterable[str]) -> list[str]:
        known = {self.token(name): name for name in names}
        if not {part for token in tokens for part in token.split("=")} <= set(known):
            raise InputError("The link's columns are not in this file.")
        return ["=".join(known[part] for part in token.split("=")) for token in tokens]


def _possible_classes(table: Table) -> Iterator[str]:
    """Every value that a choice about the truth could name."""
    for name in (name for name, column in table.probe.items() if column.levels):
        levels = table.by_name[name].levels
        for value in levels.names if levels else ():
            yield from (value, *value.split("="), opposite(value) or f"not {value}")
