"""The Bayes rule for a cost matrix: take the action whose conditional risk is least. Review is one more action."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ..checks import Floats, Ints, check_option, check_range, check_rate
from ..scores import Scores, for_class_one
from ..tolerances import NEGLIGIBLE
from .curves import Curve, restore_curve
from .rule import ABSTAIN, LATER, BandRule, Rule, Tie, first_float

CHUNK_CELLS = 2**17  # a chunk's temporaries stay in the processor's cache
MANY_CLASSES = 30  # from here, going along rows is quicker than turning them into columns
Terms = list[tuple[int, float, bool]]  # (true class, weight, whether times the row's amount)


def _total(terms: list[Any]) -> Any:
    return reduce(np.add, terms)


@dataclass(frozen=True)
class CostRule(Rule):
    """`costs[truth][decision]`, and `review[truth]` or None. With `by_case`, a miss costs the row's amount.

    Of equally cheap classes the first is decided, and review must be cheaper still; costs within `margin` of each
    other are equal. `curves` recalibrate the scores, which they take as log-odds if `on_log_odds`. Reviewers miss a
    share `review_misses` of the positives' amounts.
    """

    costs: tuple[tuple[float, ...], ...]
    review: tuple[float, ...] | None = None
    tie: Tie = Tie()
    by_case: bool = False
    curves: tuple[Curve, ...] = ()
    direction: str | None = None
    margin: float = field(default=0.0, metadata=LATER)
    on_log_odds: bool = field(default=False, metadata=LATER)
    review_misses: float = field(default=0.0, metadata=LATER)
    kind = "cost"

    def __post_init__(self) -> None:
        size = len(self.costs)
        review = self.review or (0.0,) * size
        if size < 2 or np.shape(self.costs) != (size, size) or np.shape(review) != (size,):
            raise ValueError("costs must be a square matrix, with one review cost a class")
        check_range("costs", np.array([*self.costs, review]), -np.inf, np.inf, "finite")
        check_range("margin", np.array([self.margin], dtype=float), 0, np.inf, "at least 0")
        check_rate("review_misses", self.review_misses, zero=True, one=True)
        self._check_scores_taken()

    def _check_scores_taken(self) -> None:
        check_option("direction", self.direction, (None, "higher", "lower"))
        binary = self.n_classes == 2
        curves_fit = len(self.curves) in (0, 1 if binary else self.n_classes)
        if not curves_fit or (not binary and (self.by_case or self.direction)):
            raise ValueError("the recalibration, direction or costs by case do not fit the number of classes")
        if self.on_log_odds and (not binary or self.direction or not self.curves):
            raise ValueError("log-odds go with the recalibration of two classes")
        if self.direction and not self.curves:
            raise ValueError("raw measurements are not probabilities: costs need them recalibrated")

    @classmethod
    def restore(cls, values: dict[str, Any]) -> Rule:
        review = None if values["review"] is None else tuple(map(float, values["review"]))
        costs = tuple(tuple(map(float, row)) for row in values["costs"])
        values.update(costs=costs, review=review, curves=tuple(map(restore_curve, values["curves"])))
        return cls(**values)

    @property
    def n_classes(self) -> int:
        return len(self.costs)

    @property
    def takes_measurements(self) -> bool:
        return self.direction is not None

    @cached_property
    def _matrix(self) -> Floats:
        """A constant taken off a row changes no decision, and leaves costs like accuracy's with one term an action."""
        matrix = np.c_[self.costs, self.review] if self.review else np.array(self.costs)
        return matrix - np.max(self.costs, axis=1, keepdims=True) if self.n_classes > 2 else matrix

    @cached_property
    def terms(self) -> list[Terms]:
        """Each action's conditional risk as a sum that exports repeat in the same order; review comes last."""
        terms: list[Terms] = [[(int(k), float(own[k]), False) for k in np.flatnonzero(own)] for own in self._matrix.T]
        if self.by_case:
            terms[0] = [*(term for term in terms[0] if term[0] == 0), (1, 1.0, True)]
        if self.by_case and self.review and self.review_misses:
            terms[-1].append((1, self.review_misses, True))
        return terms

    def weigh(self, scores: Scores, amounts: Floats | None = None) -> tuple[Ints, Floats]:
        """Each case's cheapest class, and how much cheaper review would be."""
        if self.by_case and (amounts is None or amounts.shape != (len(scores),)):
            raise ValueError("this rule has costs by case: pass amounts=, one for each score")
        best, saving = np.zeros(len(scores), np.int32), np.full(len(scores), -np.inf)
        values = scores.log_odds if self.on_log_odds else scores.probabilities
        step = max(CHUNK_CELLS // self.n_classes, 1024)
        for start in range(0, len(scores), step):
            rows = slice(start, start + step)
            columns = [values[rows]] if values.ndim == 1 else list(np.ascontiguousarray(values[rows].T))
            risks = self.risks(self.calibrated(columns), None if amounts is None else amounts[rows])
            least = reduce(np.minimum, risks[: self.n_classes])
            enough, dearer, own = least + self.margin, np.ones(len(least), bool), best[rows]
            for risk in risks[: self.n_classes - 1]:  # the first that is cheap enough comes after those that are not
                dearer &= risk > enough
                own += dearer
            if self.review:
                saving[rows] = least - risks[-1]
        return best, saving

    def _weigh_many(self, scores: Scores) -> tuple[Ints, Floats]:
        """`weigh` by matrix products. They round otherwise than exports do, so close calls are weighed again."""
        k, p, matrix = self.n_classes, scores.probabilities, self._matrix
        diagonal, slack = matrix.diagonal().copy(), NEGLIGIBLE * np.abs(matrix).max()
        one_term = np.count_nonzero(matrix[:, :k]) == np.count_nonzero(diagonal)
        best, saving, close = np.empty(len(p), np.int32), np.full(len(p), -np.inf), np.zeros(len(p), bool)
        step = CHUNK_CELLS // k + 1
        weights = np.tile(diagonal, (min(step, len(p)), 1))  # quicker than broadcasting along short rows
        with np.errstate(invalid="ignore"):
            for start in range(0, len(p), step):
                rows = slice(start, start + step)
                risks = p[rows] * weights[: len(p) - start] if one_term else p[rows] @ matrix[:, :k]
                best[rows] = risks.argmin(axis=1)
                least = risks.take(cheapest := np.arange(0, risks.size, k) + best[rows])
                rivals = risks <= (least + self.margin + slack)[:, None]
                rivals.put(cheapest, False)
                close[start + np.flatnonzero(rivals) // k] = True
                if self.review:
                    saving[rows] = least - p[rows] @ matrix[:, k]
        close |= np.abs(saving) <= self.tie.width + slack
        if close.any():
            best[close], saving[close] = self.weigh(scores[close])
        return best, saving

    def calibrated(self, columns: list[Any]) -> list[Any]:
        """Each class's probability, from one column for two classes or else one a class. Formulas will do."""
        if self.curves:
            turned = self.direction == "lower"
            columns = [
                curve(for_class_one(x, turned, signed=True)) for curve, x in zip(self.curves, columns, strict=True)
            ]
        return columns if columns[1:] else [1 - columns[0], columns[0]]

    def risks(self, p: list[Any], amounts: Any, total: Callable[[list[Any]], Any] = _total) -> list[Any]:
        """Each action's expected cost; review comes last."""

        def price(weight: float, by_amount: bool) -> Any:
            if not by_amount:
                return weight
            return amounts if weight == 1 else amounts * weight

        with np.errstate(invalid="ignore"):
            products = ([p[k] * price(weight, by) for k, weight, by in terms] for terms in self.terms)
            return [total(terms or [0 * p[0]]) for terms in products]

    def _decisions(self, scores: Scores, draws: Floats | float, amounts: Floats | None) -> Ints:
        many = self.n_classes >= MANY_CLASSES and not self.curves
        best, saving = self._weigh_many(scores) if many else self.weigh(scores, amounts)
        decided = self.tie.admits(-saving, 0, draws)
        if self.by_case and amounts is not None:
            decided &= (amounts >= 0) & (amounts < np.inf)
        return np.where(decided, best, ABSTAIN)

    def simplified(self) -> Rule:
        """The same rule as two thresholds on the score, where it is one (Chow's rule)."""
        band = None if self.n_classes > 2 or self.by_case else self._band()
        if band is None or not self.curves:
            return band or self
        curve, scale = self.curves[0], "logit" if self.on_log_odds else "probability"
        past_zeros = first_float(lambda x: band.apply(Scores(curve(x))) != 0)
        ones = first_float(lambda x: band.apply(Scores(curve(x))) == 1)
        units = Scores(np.empty(0), "measurement", self.direction) if self.direction else Scores(np.empty(0), scale)
        if past_zeros == ones:
            return BandRule.single(ones, 1).facing(units)
        lower = float(np.nextafter(past_zeros, -np.inf)) if past_zeros > -np.finfo(float).max else -np.inf
        return BandRule(lower, ones).facing(units)

    def _band(self) -> BandRule | None:
        """Find where the actions' lines of expected cost cross, if review lies between the two classes."""
        zero, one = (Line.through(*costs) for costs in zip(*self.costs, strict=True))
        if not one.slope < zero.slope:
            return None
        if not self.review:
            return BandRule.single(zero.crossing(one), 0)
        review = Line.through(*self.review)
        if not one.slope < review.slope < zero.slope:
            return None
        lower, upper = zero.crossing(review), review.crossing(one)
        if lower >= upper:  # review never pays
            return BandRule.single(zero.crossing(one), 0)

        def tie_with(line: Line) -> Tie:
            if self.tie.share == 1:
                return Tie()
            return Tie(self.tie.share, self.tie.width / float(abs(line.slope - review.slope)))

        return BandRule(
            lower if lower >= 0 else -np.inf, upper if upper <= 1 else np.inf, tie_with(zero), tie_with(one)
        )


@dataclass(frozen=True)
class Line:
    """An action's expected cost against the probability of class 1.

    Costs are typed as decimals. Exact fractions keep 1 − 0.07 at 0.93, so that a case at the threshold is decided.
    """

    start: Fraction
    slope: Fraction

    @classmethod
    def through(cls, at_0: float, at_1: float) -> Line:
        return cls(Fraction(str(at_0)), Fraction(str(at_1)) - Fraction(str(at_0)))

    def crossing(self, other: Line) -> float:
        at = (other.start - self.start) / (self.slope - other.slope)
        return float(min(max(at, Fraction(-1)), Fraction(2)))
