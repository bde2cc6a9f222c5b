"""The text in a sheet's column of plan ids, which is all that is needed to take the sheet back.

See "Sheets" in docs/file-formats.md.
"""

import hashlib
import json
import re
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self
from urllib.parse import parse_qs, urlencode

from ..tables import Choices, InputError, Layout
from ..tables.later_truths import STAND_INS
from .target import Target
from .uploads import LISTS

type Stage = Literal["pilot", "main", "random"]

VERSION = 1
_FORM = re.compile(r"plan(\d{1,3})-([0-9a-f]{10})-(pilot|main|random)\?(.*)")
_TEXTS = ("objective", "rates", "band", "recalibrate", "amount", "each_group")  # of a target; the rest are JSON
_USUAL = Choices(label="", scale="probability", direction="higher", predicted="", count="")  # left out of an id


@dataclass(frozen=True)
class PlanId:
    """`code` is a digest of the pool's scores and of the rest, but for how it is read and filled in."""

    code: str
    stage: Stage
    labels: int
    target: Target
    window: float | None  # a share of the cases
    reading: Choices
    column: str | None = None  # the one to fill in, if it has not the usual name

    @classmethod
    def of(cls, pool: str, stage: Stage, labels: int, target: Target, window: float | None, layout: Layout) -> Self:
        """`pool` is the digest of its scores."""
        unsigned = cls("", stage, labels, target, window, _reading(layout))
        code = hashlib.sha256(f"{pool} {stage} {urlencode(unsigned._asked())}".encode()).hexdigest()[:10]
        return replace(unsigned, code=code)

    def _asked(self) -> dict[str, object]:
        given = {name: value for name, value in self.target.arguments.items() if value != getattr(Target, name)}
        target = {name: value if name in _TEXTS else json.dumps(value) for name, value in given.items()}
        window = {} if self.window is None else {"window": self.window}
        return {"labels": self.labels, **window, "objective": self.target.objective, **target}

    def __str__(self) -> str:
        usual = vars(_USUAL)
        reading = {name: own for name, own in vars(self.reading).items() if own not in (None, usual[name])}
        reading |= {"fill": self.column} if self.column else {}
        return f"plan{VERSION}-{self.code}-{self.stage}?{urlencode(self._asked() | reading, doseq=True)}"

    @classmethod
    def parse(cls, text: str) -> Self:
        if (found := _FORM.fullmatch(text)) and int(found[1]) > VERSION:
            raise InputError(f"This sheet is of version {found[1]}, and this release reads version {VERSION}.")
        try:
            if found is None:
                raise ValueError(text)
            return cls._from_query(found[2], found[3], parse_qs(found[4], keep_blank_values=True))
        except KeyError, TypeError, ValueError, OverflowError, RecursionError:
            raise InputError("The sheet's plan id is damaged. Copy it back from the sheet as it was written.") from None

    @classmethod
    def _from_query(cls, code: str, stage: Any, query: dict[str, list[str]]) -> Self:
        labels, window = int(query.pop("labels")[0]), float(query.pop("window")[0]) if stage == "main" else None
        if window is not None and not 0 < window <= 1:
            raise ValueError(window)
        given = {field.name: query.pop(field.name)[0] for field in fields(Target) if field.name in query}
        stated: dict[str, Any] = {name: text if name in _TEXTS else json.loads(text) for name, text in given.items()}
        target = Target.from_dict(Target(stated["objective"]).to_dict() | stated)
        column = query.pop("fill")[0] if "fill" in query else None
        reading: dict[str, Any] = {name: tuple(own) if name in LISTS else own[0] for name, own in query.items()}
        return cls(code, stage, labels, target, window, replace(_USUAL, **reading), column)


def _reading(layout: Layout) -> Choices:
    """Say how the pool was read. A long list of score columns is found again, as it was found at first."""
    choices = replace(Choices.of(layout), amount=None, group=None)
    score = choices.score if len(choices.score or ()) <= 2 else None
    return replace(choices, score=score, positive=None if layout.classes == STAND_INS else choices.positive)
