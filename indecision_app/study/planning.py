"""From a pool with no labels to a labelled subject. The page, the command line and Python all come through `Plan`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real

import numpy as np

import indecision_core as ic

from ..tables import Choices, InputError, Layout, Table
from ..tables.errors import quoted
from ..tables.later_truths import has_unnamed_classes, read_truths, truth_column, usual_truth_column
from ..tables.layout import OTHER, UNLABELLED
from ..tables.limits import MAX_ROWS
from ..tables.opening import open_rows
from ..tables.outputs.sheet_writer import sheet_bytes
from ..tables.reading import with_truths
from ..tables.sheets import Filled
from .calibration import Calibration, calibrate
from .drawing import AtRandom, Drawing
from .plan_id import PlanId, Stage
from .request import Request, Stated
from .subject import Planned, Subject
from .target import Target
from .uploads import TRUTH


@dataclass(frozen=True, eq=False)
class Pilot:
    """What came of a pilot. Its `blank` rows are among the `wrong`."""

    wrong: int
    blank: np.ndarray
    layout: Layout


@dataclass(frozen=True, eq=False)
class Plan:
    """A budget of labels for a target, and the truths that have come back. Rows are numbered as the pool's cases."""

    pool: Subject
    target: Target
    labels: int
    has_window: bool | None = None  # as a sheet records it; until there is one, it is worked out
    window_share: float | None = None  # fixed by the pilot, and recorded in the main sheet
    column: str | None = None  # for the truth, as a sheet records it
    pilot: Pilot | None = None
    truths: Mapping[int, str] = field(default_factory=dict)
    moved: Mapping[int, int] = field(default_factory=dict)  # see `_found_again`
    told: Choices = field(default_factory=Choices)  # what the user said of the truths
    is_complete: bool = False  # whether the last sheet has come back

    @classmethod
    def of(cls, pool: Subject, target: Target, labels: object) -> Plan:
        """Raises ValueError for bad input, and Unreachable for a budget that could promise nothing."""
        budget, target = checked_budget(labels), _with_largest_weight(target, pool)
        Drawing.of(pool, target).require_enough(budget)
        return cls(pool, target, budget)._past_known_rows()

    @classmethod
    def stated(
        cls, pool: Subject, stated: Stated | None, labels: object, sheets: Sequence[Filled], told: Choices
    ) -> Plan:
        """Start a plan, or take one up. With sheets, the target and the budget need not be said again."""
        target = planned_target(pool, stated) if stated else None
        if target and not sheets:
            return cls.of(pool, target, labels)
        recorded = PlanId.parse(sheets[0].plan_id)
        budget = checked_budget(recorded.labels if labels is None else labels)
        return cls(pool, target or recorded.target, budget).with_sheets(sheets, told)

    # The sheet that is due

    @cached_property
    def drawing(self) -> Drawing:
        return Drawing.of(self.pool, self.target)

    @cached_property
    def at_random(self) -> AtRandom | None:
        if self.has_window or self.window_share:
            return None
        why = self.drawing.at_random(self.labels)
        return why if self.has_window is None else why or AtRandom.NO_GAIN

    @property
    def stage(self) -> Stage:
        if self.at_random:
            return "random"
        return "main" if self.window_share else "pilot"

    @cached_property
    def window(self) -> ic.Window | None:
        return self.drawing.planner.window(self.window_share) if self.window_share else None

    @property
    def pilot_size(self) -> int:
        return 0 if self.at_random else self.drawing.planner.pilot_size(self.labels)

    @cached_property
    def asked(self) -> np.ndarray:
        """The rows that this stage draws, in random order. Their number is fixed before any of them is labelled."""
        if self.at_random:
            rows = self.drawing.pool.random_rows(self.labels)
        elif self.window:
            rows = self.drawing.planner.main_rows(self.labels, self.window)
        else:
            rows = self.drawing.planner.pilot_rows(self.labels)
        return np.array([self.moved.get(row, row) for row in rows.tolist()], np.intp) if self.moved else rows

    @cached_property
    def new_rows(self) -> np.ndarray:
        """Those of them that the pool has no label for."""
        return self.asked[~self.drawing.reading.sample.rows.labelled[self.asked]]

    @property
    def to_label(self) -> np.ndarray:
        return self.new_rows[:0] if self.is_complete else self.new_rows

    @cached_property
    def truth_column(self) -> str:
        return self.column or truth_column(self.drawing.reading)

    @cached_property
    def id(self) -> PlanId:
        layout, positive = self.pool.layout, self.told.positive
        if positive and has_unnamed_classes(layout):  # so that nobody is asked twice
            layout = replace(layout, classes=(f"not {positive}", positive))
        made = PlanId.of(self.drawing.pool.digest, self.stage, self.labels, self.target, self.window_share, layout)
        return made if self.truth_column == usual_truth_column(layout) else replace(made, column=self.truth_column)

    def sheet(self, suffix: str) -> bytes:
        """Write the rows to label as ".csv" or ".xlsx"."""
        pool, table = self.pool, self.drawing.reading.table
        assert pool.file is not None
        rows = open_rows(pool.file, table.name, pool.layout, table.sheet, pool.encoding)
        return sheet_bytes(rows, self.to_label, self.truth_column, str(self.id), suffix)

    # Taking truths back

    def with_truths(self, truths: Mapping[int, str], told: Choices) -> Plan:
        """Take this stage's truths. The last stage may be given again, with more of its rows filled in."""
        filled = {row: text for row, text in truths.items() if text}
        plan = replace(self, truths={**self.truths, **filled}, told=_merged(self.told, told))
        if len(plan.blank) == len(plan.new_rows) > 0:
            column = quoted(self.truth_column)
            raise InputError(f"None of the {len(self.new_rows):,} rows to label has anything in the column {column}.")
        return plan._after_this_stage()._past_known_rows()

    def _after_this_stage(self) -> Plan:
        if self.stage != "pilot":
            return replace(self, is_complete=True)
        planner, (layout, codes) = self.drawing.planner, self._read
        wrong = planner.mistakes(self.asked, codes)
        share, pilot = planner.share(self.labels, self.asked, wrong), Pilot(int(wrong.sum()), self.blank, layout)
        return replace(self, window_share=share, pilot=pilot, truths={}, moved={})

    def _past_known_rows(self) -> Plan:
        """Go on past any stage whose rows all have labels in the pool."""
        plan = self
        while not (plan.is_complete or len(plan.new_rows)):
            plan = plan._after_this_stage()
        return plan

    def with_sheets(self, sheets: Iterable[Filled], told: Choices) -> Plan:
        """Take filled sheets. A main sheet records its window, so the pilot then has nothing more to say."""
        plan, by_id = self, [(PlanId.parse(sheet.plan_id), sheet) for sheet in sheets]
        for recorded, sheet in by_id:
            has_window = recorded.stage != "random" if plan.has_window is None else plan.has_window
            plan = replace(plan, has_window=has_window, window_share=plan.window_share or recorded.window)
            plan = replace(plan, column=recorded.column or usual_truth_column(plan.pool.layout))
            plan._require_own(recorded, sheet.table)
        current = [sheet for recorded, sheet in by_id if recorded.stage == plan.stage]
        truths: dict[int, str] = {}
        for sheet in current:
            plan, rows = plan._matched(sheet)
            truths |= sheet.truths(plan.truth_column, rows)
        return plan.with_truths(truths, told) if current else plan._past_known_rows()

    def _require_own(self, recorded: PlanId, table: Table) -> None:
        name, same_aim = quoted(table.name), (recorded.target, recorded.labels) == (self.target, self.labels)
        if not same_aim:
            raise InputError(f"{name} is from another plan, which has another target or number of labels.")
        digest, share = self.drawing.pool.digest, recorded.window
        if recorded.code != PlanId.of(digest, recorded.stage, self.labels, self.target, share, self.pool.layout).code:
            raise InputError(
                f"{name} is from another plan: it was not drawn from the scores in {quoted(self.pool.title)}. Give the "
                "file that it was drawn from, with no rows added or removed."
            )
        if share not in (None, self.window_share) or (recorded.stage == "random") != (self.stage == "random"):
            raise InputError(f"{name} is from another plan, whose window is not this one's.")

    def _matched(self, sheet: Filled) -> tuple[Plan, np.ndarray]:
        """Find the pool's row for each of the sheet's."""
        table = self.drawing.reading.table
        if (rows := sheet.rows_of(table, self.pool.layout.score[0], self.asked)) is not None:
            return self, rows
        rows = sheet.rows_by_content(table)
        if rows is None or (plan := self._found_again(rows)) is None:
            raise InputError(
                f"The rows of {quoted(sheet.table.name)} do not match their ids in {quoted(table.name)}. The ids may "
                "have been edited or sorted by themselves, or the pool may be in another order and have no column "
                "that tells its rows apart."
            )
        return plan, rows

    def _found_again(self, rows: np.ndarray) -> Plan | None:
        """In a pool that is in another order, the draw meets the same scores, but perhaps on other rows of a tie."""
        levels, moved = self.drawing.pool.levels, dict(self.moved)
        spare: dict[float, list[int]] = {}
        for row in np.setdiff1d(self.asked, [*rows, *self.truths, *moved.values()]).tolist():
            spare.setdefault(float(levels[row]), []).append(row)
        for row in np.setdiff1d(rows, self.asked).tolist():
            if not (tied := spare.get(float(levels[row]))):
                return None
            moved[tied.pop()] = row
        return replace(self, moved=moved)

    # The result

    @cached_property
    def _read(self) -> tuple[Layout, np.ndarray]:
        return read_truths(self.drawing.reading, self.asked, self.truth_column, self.truths, self.told)

    @property
    def blank(self) -> np.ndarray:
        """The rows that were asked for and have no label. People skip the hard ones, so these count as wrong."""
        return self.asked[self._read[1] == UNLABELLED]

    @property
    def left_blank(self) -> np.ndarray:
        """The blank rows of the latest sheet to have come back."""
        if self.is_complete:
            return self.blank
        return self.pilot.blank if self.pilot else self.asked[:0]

    @cached_property
    def labelled(self) -> Subject:
        """The pool with the labels of the last sheet, and no others: the pilot's are never tested on."""
        if not self.is_complete:
            raise InputError(f"The plan is not finished: {len(self.to_label):,} rows are still to be labelled.")
        (layout, codes), reading = self._read, self.drawing.reading
        truths = np.full(reading.table.n_cases, UNLABELLED, np.int16)
        truths[self.asked] = np.where(codes == UNLABELLED, OTHER, codes)
        reading = with_truths(reading, layout, truths, ic.Labelling(self.window, len(self.blank)))
        assert self.pool.file is not None
        planned = Planned(str(self.id), self.pilot_size, len(self.asked), len(self.blank))
        return replace(Subject.of(reading.grouped_by(None), self.pool.file, self.pool.encoding), planned=planned)

    def calibration(self) -> Calibration:
        return calibrate(self.labelled, Request(self.target))


def planned_target(pool: Subject, stated: Stated) -> Target:
    return _with_largest_weight(stated.request(pool.to_be_labelled()).target, pool)


def _with_largest_weight(target: Target, pool: Subject) -> Target:
    """A sheet may well miss the largest weight, which a promise must allow for. The pool shows it."""
    weights = pool.sample.rows.sampling_weights if pool.sample else None
    if weights is None or not target.confidence:
        return target
    return replace(target, max_weight=max(target.max_weight or 0, float(weights.max())))


def checked_budget(labels: object) -> int:
    budget = float(labels) if isinstance(labels, Real) and not isinstance(labels, bool) else 0.0
    if not (1 <= budget <= MAX_ROWS and budget.is_integer()):
        raise InputError(f"The number of labels must be a whole number from 1 to {MAX_ROWS:,}.")
    return int(budget)


def pool_choices(sheets: Sequence[Filled], given: Choices) -> Choices:
    """Read a pool as it was read for these sheets. What the user says now fills in only what they do not record."""
    recorded = PlanId.parse(sheets[0].plan_id).reading
    return replace(recorded, score=recorded.score or given.score, decimal=recorded.decimal or given.decimal)


def _merged(earlier: Choices, later: Choices) -> Choices:
    return earlier.answered({name: value for name in TRUTH if (value := getattr(later, name))})
