"""What the user says about a file, which overrides the guesses."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from .errors import InputError, quoted
from .values import names

if TYPE_CHECKING:
    from .layout import Layout

type Pairs = tuple[tuple[str, str], ...]  # each value with the class that it is read as

DIRECTIONS = ("higher", "lower")
DECIMALS = ("point", "comma")


@dataclass(frozen=True)
class Choices:
    """What the user says of a file. Each is the flag of the same name, and None leaves it to be guessed.

    Parameters
    ----------
    label, predicted, count, amount : str
        The columns of the truth, the predicted class, the cases in a row and the cost of a miss; "" for none.
        A truth with a column a class, of which each row has a 1 in one, is named as `cat+dog+fox`.
    score : tuple of str
        One column, or one for each class.
    positive : str
        The positive class.
    scale, direction, decimal : str
        One of `SCALES`, of `DIRECTIONS` and of `DECIMALS`.
    ignore, other, read_as : tuple of str
        Truths that mean "not labelled", truths that are no class, and other spellings as VALUE=CLASS.
    correct : str
        The column that says whether an answer was right, which makes the score a confidence in it; "" for none.
        With free text in `predicted`, it may hold the right answer.
    answers : bool
        The score is the confidence in an answer, although no column says yet whether it was right.
    weight, unit : str
        The columns of sampling weights, and of the patient or customer; "" for none.
    group : str
        The column whose every value gets thresholds of its own.
    dates : str
        One of `DATE_FORMS`, for dates such as 03/04/2026, 26-03-04 or 20516.

    Examples
    --------
    >>> Choices(ignore=("-100",)).answered({"ignore": ("pending",)}).ignore
    ('-100', 'pending')
    """

    label: str | None = None
    score: tuple[str, ...] | None = None
    positive: str | None = None
    scale: str | None = None
    direction: str | None = None
    predicted: str | None = None
    count: str | None = None
    amount: str | None = None
    ignore: tuple[str, ...] | None = None
    other: tuple[str, ...] | None = None
    read_as: tuple[str, ...] | None = None
    decimal: str | None = None
    correct: str | None = None
    weight: str | None = None
    unit: str | None = None
    group: str | None = None
    dates: str | None = None
    answers: bool | None = None

    @classmethod
    def stated(cls, keywords: Mapping[str, Any]) -> Choices:
        """Pick the choices out of a command's flags or a function's keywords."""
        given = {choice.name: keywords[choice.name] for choice in fields(cls) if choice.name in keywords}
        for name, value in given.items():
            if isinstance(value, list):
                given[name] = tuple(value)
        return cls(**given)

    @classmethod
    def of(cls, layout: Layout) -> Choices:
        """Give the choices that yield this layout again on its own file, with no question."""
        score = (layout.complement, *layout.score) if layout.complement else layout.score
        if len(score) == 2 and names.in_order(layout.classes) != list(layout.classes):
            score = score[::-1]  # columns that are not named after their classes go by sorted order
        if layout.accepts:
            label, positive, predicted, correct = None, None, layout.answer, layout.label
        else:
            label, predicted = layout.label or "", layout.predicted or ""
            positive = layout.classes[1] if len(layout.classes) == 2 else None
            correct = "" if layout.may_seem_answers else None
        return cls(
            label=label,
            score=score,
            positive=positive,
            scale=layout.scale,
            direction=layout.direction,
            predicted=predicted,
            count=layout.count or "",
            amount=layout.amount,
            ignore=layout.ignore or None,
            other=layout.other or None,
            read_as=tuple(map("=".join, layout.read_as)) or None,
            decimal=layout.decimal,
            correct=correct,
            weight=layout.weight,
            unit="" if layout.independent else layout.unit,
            group=layout.group,
            answers=True if layout.accepts and not layout.label else None,
        )

    def answered(self, changes: Mapping[str, Any]) -> Choices:
        """Apply one of a question's answers. Lists of values grow, and any other choice is replaced."""
        changes = dict(changes)
        for name in changes.keys() & {"ignore", "other", "read_as"}:
            changes[name] = (*(getattr(self, name) or ()), *changes[name])
        return replace(self, **changes)

    def pairs(self, known: Iterable[str]) -> Pairs:
        """Split each `read_as` into a value and a class.

        Either may itself hold "=", so the cut is made where it gives the most `known` names.
        """
        keys, pairs = set(map(names.key, known)), []
        for text in self.read_as or ():
            cuts = [(text[: at.start()].strip(), text[at.end() :].strip()) for at in re.finditer(r"=(?=\s*\S)", text)]
            if not cuts:
                raise InputError(f"{quoted(text)} does not say what to read as what: write VALUE=CLASS.")
            pairs.append(max(cuts, key=lambda cut: sum(names.key(side) in keys for side in cut if side)))
        return tuple(pairs)
