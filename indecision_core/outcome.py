"""What a rule does, and the result that every solver returns."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .audit import MOST_UNSEEN, Audit
from .checks import Floats, Mask
from .intervals import Spread, WeightSum, exact_interval, weighted_lower_bound, weighted_upper_bound
from .promises.promise import Promise
from .rates import GAMMA, RISK, Rate, error_types, ratio
from .rules.rule import Rule


@dataclass(frozen=True, eq=False)
class Outcome:
    """Truth against decision: counts for data, probabilities for a mixture.

    Attributes
    ----------
    counts : (K + 2, K + 1) array
        A row for each class, then for a truth that is no class, then for no label. "Undecided" is the last column.
    unscored : float
        How many of the undecided cases had no score.
    audit : Audit or None
        Set where only some cases are labelled, unless they were weighted to a prevalence.
    unweighted : array or None
        The cases as they are in the file, where `counts` weights them to the population.
    spread : Spread or None
        Set where cases are weighted, or come in units, so that intervals must be wider than the counts suggest.
    unseen : array of bool or None
        The cells that the labels say nothing about. A rate that needs one of them is not known.
    weighted : bool
        Whether uneven labels were weighted back.
    absent : (int, float) or None
        A class with no case here, and the weight that it would have at the prevalence.
    """

    counts: Floats
    unscored: float = 0
    audit: Audit | None = None
    unweighted: Floats | None = None
    spread: Spread | None = None
    unseen: Mask | None = None
    weighted: bool = False
    absent: tuple[int, float] | None = None

    @classmethod
    def from_decided(cls, decided: Floats, class_totals: Floats, total: float) -> Outcome:
        """From the columns of the classes: whatever they leave is undecided."""
        counts, size = np.c_[decided, np.zeros(len(decided))], len(class_totals)
        counts[:size, -1] = np.maximum(class_totals - decided[:size].sum(axis=1), 0)
        counts[-1, -1] = max(total - counts.sum(), 0)
        return cls(counts)

    def audited(self, audit: Audit) -> Outcome:
        """With uneven labels weighted back to the full count of the cases like them."""
        if not audit.uneven:
            return replace(self, audit=audit)
        counts = audit.weighted()
        unseen = np.broadcast_to(counts[-1] > MOST_UNSEEN * counts.sum(axis=0), counts.shape)
        spread = self.spread and self.spread.scaled(audit.largest_weights)
        return Outcome(counts, self.unscored, audit, self.plain, spread, unseen, weighted=True)

    def at_prevalence(self, prevalence: float, whole: Outcome) -> Outcome:
        """With a weight for each of two classes, so that class 1 has this share of the `whole` that these are part of.

        If a class is absent, only rates within the other can be known. If the labels miss some cases, none can.
        """
        shares, totals = np.array([1 - prevalence, prevalence]), whole.counts[:2].sum(axis=1)
        misses_some = whole.counts[-1].sum() > MOST_UNSEEN * whole.total if whole.weighted else not whole.knows_classes
        if misses_some or not totals.any():
            return replace(self.as_counted, spread=self.spread, unseen=np.ones(self.counts.shape, bool))
        if not totals.all():
            unseen, lacking = np.zeros(self.counts.shape, bool), int(totals.argmin())
            unseen[lacking] = True
            unseen = unseen if self.unseen is None else unseen | self.unseen
            mass = float(totals.sum() * shares[lacking] / shares[1 - lacking])
            return replace(self, unseen=unseen, absent=(lacking, mass))
        factors = np.r_[whole.total * shares / totals, 0, 0][:, None]
        spread = self._spread.scaled(factors)
        return replace(self, counts=self.counts * factors, audit=None, unweighted=self.plain, spread=spread)

    @property
    def plain(self) -> Floats:
        """The counts as they are in the file."""
        return self.counts if self.unweighted is None else self.unweighted

    @property
    def _spread(self) -> Spread:
        if self.spread:
            return self.spread
        plain = Spread.of_plain(self.plain)
        return plain.scaled(self.audit.largest_weights) if self.audit and self.weighted else plain

    @property
    def labelled(self) -> bool:
        return bool(self.plain[:-1].any())

    @property
    def table(self) -> Floats:
        """`table[truth, decision]` for the classes. Data with no labels has a single row."""
        return self.counts[:-2] if self.labelled else self.counts[-1:]

    @property
    def decisions(self) -> Floats:
        """How many cases got each decision, labelled or not, and whatever their weights."""
        return self.plain.sum(axis=0)

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    @property
    def undecided(self) -> float:
        return float(self.counts[:, -1].sum())

    @property
    def decided(self) -> float:
        return float(self.counts[:, :-1].sum())

    @property
    def class_totals(self) -> Floats:
        return self.table.sum(axis=1)

    @property
    def class_decided(self) -> Floats:
        return self.table[:, :-1].sum(axis=1)

    @cached_property
    def class_errors(self) -> Floats:
        return self.table[:, :-1].sum(axis=1, where=~np.eye(len(self.table), dtype=bool))

    @property
    def as_counted(self) -> Outcome:
        """The file's own cases, with no weights."""
        return Outcome(self.plain, self.unscored)

    @property
    def by_truth(self) -> list[tuple[float | None, float | None]]:
        """For each row of the table, the share that is decided and the share of those decisions that are wrong."""
        decided = self.counts[:, :-1].sum(axis=1)
        wrong = [*self.class_errors, decided[-2]]
        risks = [*(ratio(*pair) for pair in zip(wrong, decided[:-1], strict=True)), None]
        shares = [ratio(own, row.sum()) for own, row in zip(decided, self.counts, strict=True)]
        if not self.knows_classes:
            shares[:-1] = [None] * (len(shares) - 1)
        return list(zip(shares, risks, strict=True))

    @property
    def knows_classes(self) -> bool:
        """Whether the labels show how each class is shared out, which they do not if some decision lacks them."""
        return self.unseen is None or not self.unseen.all(axis=0).any()

    @property
    def errors(self) -> float:
        return RISK.count(self.counts)[0]

    def knows(self, rate: Rate) -> bool:
        """False where the cases that would settle a rate have no labels."""
        if rate is GAMMA:
            return True
        events, rest = rate.cells(len(self.counts) - 2)
        if self.unseen is not None and (self.unseen & (events | rest)).any():
            return False
        has_cases, has_labels = self.plain.any(axis=0), self.plain[:-1].any(axis=0)
        for cells in (events, rest):
            decisions = cells.any(axis=0) & has_cases
            if decisions.any() and not has_labels[decisions].any():
                return False
        return True

    def rate(self, rate: Rate) -> float | None:
        """Its value here; None if there is nothing for it to be out of, or if it is not known."""
        return ratio(*rate.count(self.counts)) if self.knows(rate) else None

    def sums(self, rate: Rate) -> tuple[WeightSum, WeightSum]:
        """The weight of a rate's events, and that of the rest of the cases that it is out of."""
        events, rest = rate.cells(len(self.counts) - 2)
        return self._spread.summed(self.counts, events), self._spread.summed(self.counts, rest)

    def extreme_sums(self, rate: Rate, *, highest: bool) -> tuple[WeightSum, WeightSum]:
        """`sums`, with the cases that no label speaks for placed so as to make the rate highest, or else lowest."""
        events, rest = self.sums(rate)
        gaining = rate.cells(len(self.counts) - 2)[0 if highest else 1]
        unknown = 0 if rate is GAMMA or not self.weighted else self.counts[-1].sum(where=gaining.any(axis=0))
        if self.absent and gaining[self.absent[0]].any():
            unknown += self.absent[1]
        return (events.plus(unknown), rest) if highest else (events, rest.plus(unknown))

    def interval(self, rate: Rate, confidence: float = 0.95) -> tuple[float, float]:
        """A two-sided interval for a rate on data. It is exact, unless the cases are weighted or come in units."""
        known, tail = self.knows(rate), (1 - confidence) / 2
        if self.absent and (rate is GAMMA or not known):
            lowest, highest = (self.extreme_sums(rate, highest=end) for end in (False, True))
            return float(weighted_lower_bound(*lowest, tail)), float(weighted_upper_bound(*highest, tail))
        if self.audit and not self.spread and rate is not GAMMA and (self.weighted or not known):
            return self.audit.interval(rate, confidence)
        if not known:
            return 0.0, 1.0
        if self.spread:
            events, rest = self.sums(rate)
            return float(weighted_lower_bound(events, rest, tail)), float(weighted_upper_bound(events, rest, tail))
        low, high = exact_interval(*rate.count(self.plain), confidence)
        return float(low), float(high)

    @property
    def gamma(self) -> float:
        return self.undecided / self.total

    @property
    def risk(self) -> float | None:
        return self.rate(RISK)

    @property
    def balanced_accuracy(self) -> float:
        """The mean, over the classes that occur, of the share of their decided cases that are right."""
        present = self.class_decided > 0
        return float(np.mean(self.table.diagonal()[present] / self.class_decided[present]))

    def error_types(self, rates: str = "per_class") -> tuple[float | None, float | None]:
        """Type I and type II error: out of each true class, or (`"paper"`) out of the decided cases."""
        type1, type2 = map(self.rate, error_types(rates))
        return type1, type2


@dataclass(frozen=True, eq=False)
class Answer:
    """A rule, with the share that it leaves undecided and its error rate on the rest."""

    rule: Rule
    gamma: float
    risk: float | None
    promise: Promise | None = field(default=None, kw_only=True)
    sketch: Outcome | None = field(default=None, kw_only=True, repr=False)  # of two sides, with no pass over the rows


@dataclass(frozen=True, eq=False)
class OperatingPoint(Answer):
    """A rule and what it does on its source. It keeps counts, and none of the rows.

    Attributes
    ----------
    rule : Rule
    gamma : float
        The share left undecided.
    risk : float or None
        Errors ÷ decided cases; None without labels, or when nothing is decided.
    promise : Promise or None
    outcome : Outcome
    """

    outcome: Outcome = field(repr=False)
