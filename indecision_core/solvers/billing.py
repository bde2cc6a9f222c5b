"""What decisions cost: a price for each cell of the table, and the bill for a rule. See "Costs" in docs/methods.md."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Ints, as_floats, check_length, check_range, check_rate
from ..outcome import Outcome
from ..rules.rule import ABSTAIN, Rule
from ..sources.sample import as_sample
from ..sources.source import Source, check_source

LARGEST_COST = 1e15
NEEDS_ROWS = "costs by case need data with 2 classes"


@dataclass(frozen=True, eq=False)
class Bill:
    """The arithmetic of a cost: how many `cases` fall in each cell of `outcome.counts`, and what is `spent` on each.

    Where only some cases are labelled, `cases` weights them back to each decision's full count.
    """

    outcome: Outcome
    cases: Floats
    spent: Floats
    slips: float = 0  # the part of what is spent on reviews that is the cost of reviewers' mistakes

    @property
    def per_case(self) -> float:
        return float(self.spent.sum() / self.outcome.total)


@dataclass(frozen=True, eq=False)
class Prices:
    """A source and what mistakes cost on it. `amounts`, if any, replace the cost of a miss row by row."""

    source: Source
    costs: Floats
    amounts: Floats | None = None
    other_cost: float = 0
    slip: float = 0  # the share of reviews that come out wrong

    @classmethod
    def of(
        cls,
        source: Source,
        costs: ArrayLike,
        amounts: ArrayLike | None,
        other_cost: float | None,
        reviewer_accuracy: float = 1,
    ) -> Prices:
        check_source(source)
        matrix = checked_costs("costs", costs, (source.n_classes, source.n_classes))
        source.require_labels()
        if source.others and other_cost is None:
            raise ValueError(
                f"{source.others:,} cases are none of the classes: give other_cost, the cost of deciding one"
            )
        slip = round(1 - check_rate("reviewer_accuracy", reviewer_accuracy, one=True), 15)
        no_class = float(checked_costs("other_cost", other_cost or 0, ()))
        return cls(source, matrix, None if amounts is None else _checked_amounts(amounts, source), no_class, slip)

    @cached_property
    def slips(self) -> Floats:
        """What reviewers' mistakes add to a review of each class. They fall evenly on the wrong classes."""
        extra = self.costs - self.costs.diagonal()[:, None]
        if self.amounts is not None:  # the missed amount is added row by row
            extra[1, 0] = -self.costs[1, 1]
        return self.slip * extra.sum(axis=1) / (len(extra) - 1)

    def table(self, review: Floats | None) -> Floats:
        """Give the price of each cell of an outcome. A case whose class is unknown costs the average."""
        by_class = np.c_[self.costs, np.zeros(len(self.costs)) if review is None else review + self.slips]
        average = self.source.class_totals @ by_class / (self.source.class_totals.sum() or 1)
        no_class = np.r_[np.full(len(self.costs), self.other_cost), average[-1]]
        return np.vstack([by_class, no_class, average])

    def slipped(self, truth: Ints) -> Floats | float:
        """What reviewers' mistakes would cost on each case."""
        if not self.slip:
            return 0
        fixed = np.r_[self.slips, 0, 0][truth]
        return fixed if self.amounts is None else fixed + self.slip * self.amounts * (truth == 1)

    def losses(self, truth: Ints, decided: Ints, amounts: Floats | None) -> Floats:
        """Give what each case costs when it is decided."""
        fixed = self.table(None)[truth, decided]
        return fixed if amounts is None else np.where((truth == 1) & (decided == 0), amounts, fixed)

    def by_row(self, truth: Ints, decisions: Ints, review: Floats | None) -> Floats:
        """What each of a labelled sample's rows costs, given these decisions."""
        costs = self.table(review)[truth, decisions]
        if self.amounts is None:
            return costs
        costs = np.where((truth == 1) & (decisions == 0), self.amounts, costs)
        return costs + self.slip * self.amounts * ((truth == 1) & (decisions == ABSTAIN))

    def bill(self, rule: Rule, review: Floats | None) -> Bill:
        if self.amounts is None:
            return self._priced(self.source.tally(rule), review)
        return self.bill_of(rule.apply(self.source.cases().scored, 0.5, self.amounts), review)

    def bill_of(self, decisions: Ints, review: Floats | None) -> Bill:
        """What it costs to give these decisions to a sample's rows."""
        sample = as_sample(self.source, "a decision for each row needs data")
        bill = self._priced(sample.count(decisions), review)
        if self.amounts is None:
            return bill
        rows = np.flatnonzero(sample.labels == 1)
        amounts = self.amounts[rows] * (1 if sample.masses is None else sample.masses[rows])
        if bill.outcome.audit:
            amounts *= bill.outcome.audit.weights[sample.strata(decisions).of_row[rows]]
        missed_in_review = 0.0 if review is None else float(self.slip * amounts @ (decisions[rows] == ABSTAIN))
        bill.spent[1, 0] = amounts @ (decisions[rows] == 0)
        bill.spent[1, ABSTAIN] += missed_in_review
        return replace(bill, slips=bill.slips + missed_in_review)

    def _priced(self, outcome: Outcome, review: Floats | None) -> Bill:
        cases = outcome.audit.weighted() if outcome.audit else outcome.counts
        spent = cases * self.table(review)
        unerring = cases * replace(self, slip=0).table(review) if self.slip else spent
        return Bill(outcome, cases, spent, float((spent - unerring).sum()))


def _checked_amounts(given: ArrayLike, source: Source) -> Floats:
    scored = as_sample(source, NEEDS_ROWS).scored
    if scored.n_classes != 2:
        raise ValueError(NEEDS_ROWS)
    amounts = as_floats("amounts", given)
    check_length("amounts", amounts, len(scored))
    if scored.missing is not None:
        amounts = np.where(scored.missing, 0, amounts)
    check_range("amounts", amounts, 0, LARGEST_COST, "numbers from 0 to 1e15")
    return amounts


def review_prices(abstain_cost: ArrayLike | None, n_classes: int) -> Floats | None:
    if abstain_cost is None:
        return None
    return np.broadcast_to(checked_costs("abstain_cost", abstain_cost, (), (n_classes,)), n_classes)


def checked_costs(name: str, given: ArrayLike, *shapes: tuple[int, ...]) -> Floats:
    values = as_floats(name, given)
    if values.shape not in shapes:
        wanted = " or ".join(" × ".join(map(str, shape)) + " numbers" if shape else "one number" for shape in shapes)
        raise ValueError(f"{name} must be {wanted}, got shape {values.shape}")
    check_range(name, np.atleast_1d(values), -LARGEST_COST, LARGEST_COST, "numbers within ±1e15")
    return values
