"""A rule with all that is needed to apply it and to defend it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np

import indecision_core as ic

from ..tables import Choices, Layout, Reading, Table, read_as
from ..tables.deciding import Totals, decided
from ..tables.formats.rows import Rows
from ..tables.scoring import Decide
from .calibration import Calibration
from .plan_id import PlanId
from .request import Request
from .result import Result
from .target import Target

VERSION = 3  # of the rule file
RATES = ("gamma", "risk", "type1", "type2", "expected_cost")


@dataclass(frozen=True)
class SignedRule:
    """`observed` is what the rule did on its source, `data` says what that was, and `made` says when."""

    rule: ic.Rule
    layout: Layout
    target: Target
    promise: ic.Promise | None
    observed: dict[str, float | None]
    data: dict[str, Any]
    version: int = VERSION
    made: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        by_case = isinstance(self.rule, ic.CostRule) and self.rule.by_case
        if (
            self.rule.n_classes != len(self.layout.classes)
            or self.rule.takes_measurements != (self.layout.scale == "measurement")
            or by_case != (self.layout.amount is not None)
            or getattr(self.rule, "groups", ()) != self.layout.groups
        ):
            raise ValueError("the rule does not fit its columns")

    @classmethod
    def of(cls, made: Calibration) -> Self:
        subject, target, point = made.subject, made.target, made.point
        data: dict[str, Any] = {"mixture": str(subject.spec or subject.source), "title": subject.title}
        if reading := subject.reading:
            table, sample = reading.table, reading.sample
            data = {"name": table.name, "sheet": table.sheet, "sha256": table.digest, "bytes": table.size}
            data |= {"rows": len(sample.scored), "cases": sample.total, "encoding": subject.encoding}
            data |= {name: cases for name in ("unlabelled", "unscored") if (cases := getattr(sample, name))}
            data |= {"text_classes": True} if reading.numerals_are_text else {}
            data |= {"window": 1 - sample.unseen_share} if sample.window else {}
        if planned := subject.planned:
            data |= {"plan": planned.id, "pilot": planned.pilot, "tested": planned.tested, "blank": planned.blank}
        if made.comparison and made.request.pick_best:
            data["picked_from"] = _picked_from(made.comparison.first.subject.layout, made.request)
        observed = rates_of(point) | {name: found.value for name, found in made.usual_rates.items()}
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return cls(point.rule, subject.layout_with(target.amount), target, point.promise, observed, data, made=now)

    @property
    def kept_promise(self) -> ic.Promise | None:
        """Version 2 files may name a limit on a class that their rule never decides."""
        return self.promise and self.promise.kept_by(self.rule)

    @property
    def recorded(self) -> Result:
        """What the rule did on its source, as far as the file records that."""
        gamma, risk, cost = map(self.observed.get, ("gamma", "risk", "expected_cost"))
        return Result(self.target, self.rule, gamma or 0, risk, self.kept_promise, cost=cost)

    @property
    def origin(self) -> str:
        return str(self.data.get("name") or self.data.get("title") or f"the mixture {self.data.get('mixture')}")

    @property
    def shows_every_digit(self) -> bool:
        """Thresholds chosen on rows are short numbers. Those that follow from costs, or a mixture, are not."""
        return "mixture" not in self.data and self.target.objective != "cost"

    @property
    def plan(self) -> PlanId | None:
        """The plan that the labels came from."""
        return PlanId.parse(self.data["plan"]) if "plan" in self.data else None

    def made_on(self, reading: Reading) -> bool:
        return (reading.table.digest, reading.table.sheet) == (self.data.get("sha256"), self.data.get("sheet"))

    def read(self, table: Table, choices: Choices | None = None) -> Reading:
        """A file as this rule meets it. `choices` says how it differs from the rule's own."""
        return read_as(table, self.layout, self._told(choices or Choices(), table.size, lambda: table.digest))

    def for_file(self, reading: Reading) -> Self:
        """The same rule, for columns as a later file has them."""
        return replace(self, layout=reading.layout)

    def _told(self, choices: Choices, size: int, digest: Callable[[], str]) -> Choices:
        """Version 1 recorded nothing of its scores, so its own file is known by its digest, and is on its scale."""
        own = self.version == 1 and size == self.data.get("bytes") and digest() == self.data.get("sha256")
        return replace(choices, scale=choices.scale or self.layout.scale) if own else choices

    def decisions(self, reading: Reading) -> np.ndarray:
        """Each row's class index or ABSTAIN, just as `apply` gives them."""
        return reading.decisions(self._decider())

    def decide_rows(self, rows: Rows, choices: Choices) -> np.ndarray:
        """The same for rows that have not been read yet."""
        size = len(self.layout.classes)
        parts = [codes for _, codes in decided(rows, self.layout.given(choices), self._decider(), Totals())]
        codes = np.concatenate(parts)
        return np.where(codes >= size, ic.ABSTAIN, codes)

    def _decider(self) -> Decide:
        """A plateau is settled the same way on every run, however the rows come in batches."""
        if not self.rule.is_random:
            return lambda scores, amounts: self.rule.apply(scores, 0.5, amounts)
        draws = np.random.default_rng(np.random.default_rng(0).integers(2**62)).spawn(1)[0]

        return lambda scores, amounts: self.rule.apply(scores, draws.random(len(scores)), amounts)


def rates_of(point: ic.OperatingPoint) -> dict[str, float | None]:
    return {name: getattr(point, name) for name in RATES if hasattr(point, name)}


def _picked_from(first: Layout, request: Request) -> dict[str, str | list[str] | None]:
    """The keywords that name all the scores that were tested."""
    choices, rivals = Choices.of(first), [entry for rival in request.compare for entry in rival.entries]
    own = {"scale": choices.scale, "direction": choices.direction, "predicted": choices.predicted}
    return {"score": list(choices.score or ()), **own, "compare": rivals}
