"""One threshold, for a limit on all errors together or for a share to review.

The rules are nested from strict to lax: each decides the cases up to some position on one ladder. This is the paper's
sections 2, 4 and 5. See "Order, accumulate, cut" and "The promise for an error target" in docs/methods.md.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ..ladder import Ladder, RiskCurve, rates_at
from ..outcome import Answer
from ..promises.walks import Starts, Tests, walks
from ..rules.rule import Rule
from ..sources.source import Cases, Source
from ..tolerances import LEAST_SHARE


class Family(Protocol):
    """A shape of rule, and how to find the best one of that shape."""

    def spending(self, gamma: float) -> Answer:
        """Find the rule of least risk with at most γ undecided."""

    def within(self, delta: float) -> Answer | None:
        """Find the rule of least γ whose risk here is at most δ, with no promise."""

    def least_risk(self) -> float: ...

    def curve(self) -> RiskCurve: ...

    def tested(self) -> tuple[Tests, Ladder]:
        """Give the nested rules that a promise walks through: as tests, and as counted on all rows."""

    def rule(self, position: int) -> Rule:
        """Make the rule at a position among those."""


@dataclass(frozen=True)
class Centred:
    """Decide the most probable class, and leave the least confident cases undecided."""

    source: Source
    starts: Starts = walks

    def _ladder(self, cases: Cases) -> Ladder:
        return cases.by_confidence

    def _rule(self, cases: Cases, position: float) -> Rule:
        return cases.confidence_rule(position)

    def _solved(self, position_in: Callable[[Ladder], float]) -> tuple[Answer, float]:
        """Cut the ladder at a position, and give the answer with the mass that it decides."""

        def solver(cases: Cases) -> tuple[Rule, Answer, float]:
            ladder = self._ladder(cases)
            position = position_in(ladder)
            decided = float(ladder.read(ladder.total, position))
            # If nothing will do yet, deciding the best slice alone makes a mixture's next round look closer at it.
            position = position if decided >= LEAST_SHARE else 1
            rule = self._rule(cases, position)
            return rule, Answer(rule, *rates_at(ladder, position)), decided

        return self.source.solve(solver)[1:]

    def spending(self, gamma: float) -> Answer:
        return self._solved(lambda ladder: float(ladder.cover((1 - gamma) * ladder.cases)))[0]

    def within(self, delta: float) -> Answer | None:
        answer, decided = self._solved(lambda ladder: ladder.last_within(delta))
        return answer if decided >= LEAST_SHARE else None

    def least_risk(self) -> float:
        return max(self.source.floor, self._ladder(self.source.cases()).least_risk())

    def curve(self) -> RiskCurve:
        return self._ladder(self.source.cases(fine=True)).risk_curve()

    def tested(self) -> tuple[Tests, Ladder]:
        return self.source.tests(None, self.starts), self.source.cases().by_confidence

    def rule(self, position: int) -> Rule:
        return self._rule(self.source.cases(), position)


@dataclass(frozen=True)
class OneSide(Centred):
    """Decide one class alone. To accept the surest answers is to decide class 1: "the answer is right"."""

    side: int = 1

    def _ladder(self, cases: Cases) -> Ladder:
        return cases.from_high if self.side == 1 else cases.from_low

    def _rule(self, cases: Cases, position: float) -> Rule:
        return cases.band_rule(0, position) if self.side == 1 else cases.band_rule(position, 0)

    def tested(self) -> tuple[Tests, Ladder]:
        # This side may take all of the file, so it has the same walks as a centred band.
        return self.source.tests(self.side, self.starts), self._ladder(self.source.cases())


def laxest_within(source: Source, family: Family, delta: float, confidence: float | None) -> Answer | None:
    """Find the rule that decides most with a risk of at most δ: as promised, or else as observed."""
    if delta < source.least_delta:
        raise ValueError(f"delta must be at least {LEAST_SHARE} for a mixture, got {delta}; phase_need goes further")
    if confidence is None:
        return family.within(delta)
    tests, _ = family.tested()
    position = tests.certify(delta, confidence)
    return promised_answer(source, family, position) if position else None


def promised_answer(source: Source, family: Family, position: int) -> Answer:
    """Give one of the nested rules of the source's labelled part, with its share undecided on all the rows."""
    rule, (_, ladder) = family.rule(position), family.tested()
    gamma, risk = rates_at(ladder, position)
    return Answer(rule, source.share_undecided(rule) if source.unlabelled else gamma, risk)
