"""The filled sheets that a visitor has uploaded, which may arrive before their pool does."""

from dataclasses import dataclass, field, replace

from ..tables import Choices
from ..tables.sheets import Filled
from .planning import Plan
from .subject import Subject


@dataclass(frozen=True)
class Returned:
    """`plan` is where the `sheets` leave things. Those that are `waiting` lack their pool, or have a `problem`."""

    sheets: tuple[Filled, ...] = ()
    plan: Plan | None = None
    waiting: tuple[Filled, ...] = ()
    problem: ValueError | None = None
    told: Choices = field(default_factory=Choices)  # what the visitor said of the truths

    @property
    def every_sheet(self) -> tuple[Filled, ...]:
        return (*self.sheets, *self.waiting)

    def taken_for(self, pool: Subject) -> Returned:
        """Take the sheets that are waiting. If that fails, what was taken before stays as it is."""
        try:
            plan = Plan.stated(pool, None, None, self.every_sheet, self.told)
        except ValueError as error:
            return replace(self, problem=error.with_traceback(None))
        return Returned(self.every_sheet, plan, told=self.told)

    def without_waiting(self) -> Returned:
        return replace(self, waiting=(), problem=None)
