"""Rules nested from strict to lax, for a limit on all errors together (the paper's sections 2, 4 and 5)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ..checks import Floats
from ..ladder import Ladder
from ..outcome import Answer
from ..promises.walks import Starts, Tests, walks
from ..rates import ratio
from ..rules.rule import Rule
from ..sources.source import Cases, Source
from ..tolerances import LEAST_SHARE, NEGLIGIBLE
from .thresholds import band_between, confidence_rule


@dataclass(frozen=True, eq=False)
class RiskCurve:
    """The error rate among decided cases, against the share left undecided.

    Attributes
    ----------
    gamma, risk : array
        Ascending in γ, and without γ = 1.
    decided : array
        The labelled cases (a mixture's share) behind each risk.
    """

    gamma: Floats
    risk: Floats
    decided: Floats
    continuous: bool = False

    @cached_property
    def aurc(self) -> float:
        """The area under R. On data, every case of a tie group counts the risk with the whole group decided."""
        if self.continuous:
            return float(np.trapezoid(np.r_[self.risk, self.risk[-1]], np.r_[self.gamma, 1]))
        return float(self.risk @ np.diff(np.r_[self.gamma, 1]))

    @cached_property
    def augrc(self) -> float:
        """The area under errors ÷ all cases, straight across a tie group as if its order were random."""
        return float(np.trapezoid(np.r_[self.risk * (1 - self.gamma), 0], np.r_[self.gamma, 1]))


class Family(Protocol):
    """A shape of rule, and how to find the best one of that shape."""

    def spending(self, gamma: float) -> Answer:
        """The least risk with at most γ undecided."""

    def within(self, delta: float) -> Answer | None:
        """The least γ whose risk here is at most δ, with no promise."""

    def least_risk(self) -> float: ...

    def curve(self) -> RiskCurve: ...

    def tested(self) -> tuple[Tests, Ladder]:
        """The nested rules that a promise walks through: as tests, and as counted on all rows."""

    def rule(self, position: int) -> Rule:
        """One of those."""


def rates_at(ladder: Ladder, position: float) -> tuple[float, float | None]:
    """γ and the risk."""
    decided, judged, errors = (ladder.read(sums, position) for sums in (ladder.total, ladder.judged, ladder.errors))
    return float((ladder.cases - decided) / ladder.cases), ratio(errors, judged)


@dataclass(frozen=True)
class Centred:
    """Decide the most probable class, and leave the least confident cases undecided."""

    source: Source
    starts: Starts = walks

    def _ladder(self, cases: Cases) -> Ladder:
        return cases.by_confidence

    def _rule(self, cases: Cases, position: float) -> Rule:
        return confidence_rule(cases, position)

    def _solved(self, position_in: Callable[[Ladder], float]) -> tuple[Answer, float]:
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
        def laxest(ladder: Ladder) -> float:
            if ladder.divisible:
                return ladder.last_within(ladder.errors, ladder.judged, delta)
            meeting = int(np.searchsorted(self._least_onward(), delta, side="right"))
            return meeting and meeting + ladder.size - len(self._least_onward())  # the surest may have no label

        answer, decided = self._solved(laxest)
        return answer if decided >= LEAST_SHARE else None

    def _least_onward(self) -> Floats:
        """The least risk at or beyond each step: it rises, so the laxest rule within δ is one search away."""
        return self.source.remember(
            ("least risk", type(self).__name__), lambda: np.minimum.accumulate(self.curve().risk)[::-1].copy()
        )

    def least_risk(self) -> float:
        ladder = self._ladder(self.source.cases())
        if not ladder.divisible:
            return float(self._least_onward()[0])
        surest = rates_at(ladder, ladder.cover(10 * LEAST_SHARE))[1] or 0
        return max(self.source.floor, surest, LEAST_SHARE)

    def curve(self) -> RiskCurve:
        ladder = self._ladder(self.source.cases(fine=True))
        if not ladder.divisible:
            steps = slice(None, int(np.searchsorted(ladder.judged, 0, side="right")) - 1, -1)
            gamma = ladder.cases - ladder.total[steps]
            gamma /= ladder.cases
            return RiskCurve(gamma, ladder.errors[steps] / ladder.judged[steps], ladder.judged[steps])
        # R bends inside a plateau, so an even grid joins the ladder's own steps.
        gamma = np.unique(np.r_[1 - ladder.total / ladder.mass, np.linspace(0, 1, 2001)].round(12))
        gamma = gamma[gamma < 1 - NEGLIGIBLE]
        decided = (1 - gamma) * ladder.mass
        return RiskCurve(gamma, ladder.read(ladder.marked, ladder.cover(decided)) / decided, decided, continuous=True)

    def tested(self) -> tuple[Tests, Ladder]:
        return self.source.tests(None, self.starts), self.source.cases().by_confidence

    def rule(self, position: int) -> Rule:
        return self._rule(self.source.cases(), position)


class Accepting(Centred):
    """Accept the surest answers and escalate the rest: class 1, "the answer is right", is all that is ever decided."""

    def _ladder(self, cases: Cases) -> Ladder:
        return cases.from_high

    def _rule(self, cases: Cases, position: float) -> Rule:
        return band_between(cases, 0, position)

    def tested(self) -> tuple[Tests, Ladder]:
        # This side may take all of the file, so it has the same walks as a centred band.
        return self.source.tests(1, self.starts), self.source.cases().from_high
