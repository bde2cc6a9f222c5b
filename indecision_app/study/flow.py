"""Where every case goes: to a decision or to review, and from there to right or wrong."""

from dataclasses import dataclass

import indecision_core as ic

from .result import Result

MOST_BRANCHES = 4  # more classes than this are taken together


@dataclass(frozen=True)
class Branch:
    """Shares of all cases. `decision` is a class, ABSTAIN, or None for any class; `wrong` is None if not known."""

    decision: int | None
    share: float
    wrong: float | None


def branches(result: Result) -> list[Branch]:
    """Leave out those that no case takes. With two classes, review lies between them, as it does along the score."""
    outcome, size = result.outcome, result.rule.n_classes
    if outcome is None or size > MOST_BRANCHES:
        decided = [Branch(None, 1 - result.gamma, None if result.risk is None else result.model_errors)]
    else:
        decided = [_decided(outcome, k) for k in range(size)]
    review = Branch(ic.ABSTAIN, result.gamma, result.reviewer_errors or None)
    ordered = [decided[0], review, decided[1]] if len(decided) == 2 else [*decided, review]
    return [branch for branch in ordered if branch.share > 0]


def _decided(outcome: ic.Outcome, decision: int) -> Branch:
    share, risk = float(outcome.counts[:, decision].sum()) / outcome.total, outcome.rate(ic.RISK.of_decision(decision))
    return Branch(decision, share, None if risk is None else share * risk)
