"""The filled sheets that a visitor has uploaded, which may arrive before their pool does."""

from dataclasses import dataclass, field, replace

from ..tables import Choices
from ..tables.pools import read_pool
from ..tables.sheets import Filled
from .planning import Plan, pool_choices
from .subject import Subject
from .uploads import Upload


@dataclass(frozen=True)
class Returned:
    """`plan` is where the `sheets` leave things. Those that are `waiting` lack their pool, or have a `problem`."""

    sheets: tuple[Filled, ...] = ()
    plan: Plan | None = None
    pool: Upload | None = None  # as the sheets say to read it
    waiting: tuple[Filled, ...] = ()
    problem: ValueError | None = None
    told: Choices = field(default_factory=Choices)  # what the visitor said of the truths

    @property
    def every_sheet(self) -> tuple[Filled, ...]:
        return (*self.sheets, *self.waiting)

    def taken_for(self, pool: Upload) -> Returned:
        """Take the sheets that are waiting. If that fails, what was taken before stays as it is."""
        try:
            pool = replace(pool.opened(), choices=pool_choices(self.every_sheet, pool.choices))
            assert pool.table is not None
            subject = Subject.of(read_pool(pool.table, pool.choices), pool.data, pool.encoding)
            plan = Plan.stated(subject, None, None, self.every_sheet, self.told)
        except ValueError as error:
            return replace(self, problem=error.with_traceback(None))
        return Returned(self.every_sheet, plan, pool, told=self.told)
