"""Promises on weighted rows, by betting against a limit. The argument is written out in docs/methods.md."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from .checks import Floats, Ints, Unreachable, rate_text
from .guarantee import Tests
from .tolerances import LEAST_SHARE, TINY

if TYPE_CHECKING:
    from .sources.sample import Sample
    from .sources.weighting import Weighting

STAKES = np.array([0.005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.25, 0.4, 0.55, 0.7, 0.85, 0.95])[:, None]
BUCKETS = 2**15
SHARE_IN_DOUBT = 0.1  # of 1 − confidence, spent on the file's own share of positives


@dataclass(frozen=True, eq=False)
class Bets(Tests):
    """Nested rules, each with the sums of the weights behind one rate, and of their squares."""

    positions: Ints
    sums: Floats  # (power, truth: 0, 1 or any other, whether an event, rule)
    risky: tuple[int, ...]  # the truths that can be an event
    weighting: Weighting

    @classmethod
    def of(cls, sample: Sample, positions: Ints, entry: Ints, event: Any, risky: tuple[int, ...]) -> Bets:
        """`entry` is the first of the rules that counts each row, or their number if none does."""
        weighting, labels, size = sample.weighting, sample.require_labels(), len(positions) + 1
        assert weighting is not None and sample.weights is not None
        weights = sample.weights / weighting.largest if weighting.prevalence is None else 1.0 * (sample.weights > 0)
        cells = (labels.clip(0, 2) * 2 + event).astype(np.intp) * size + entry
        first = weights if sample.counts is None else weights * sample.counts
        sums = np.array([np.bincount(cells, power, 6 * size) for power in (first, first * weights)])
        return cls(positions, sums.reshape(2, 3, 2, size).cumsum(axis=-1), risky, weighting)

    def out_of_class(self, truth: int) -> Bets:
        """The same events, out of all of one class whether decided or not."""
        sums = np.zeros_like(self.sums)
        sums[:, truth, 1] = self.sums[:, truth, 1]
        sums[:, truth, 0] = self.sums[:, truth, :, -1:].sum(axis=1) - sums[:, truth, 1]
        return Bets(self.positions, sums, (truth,), self.weighting)

    def certified(self, rate: float, confidence: float) -> Any:
        return self.passes(rate, 1 - confidence)

    def passes(self, rate: float, level: float) -> Any:
        doubt = level * SHARE_IN_DOUBT * (self.weighting.prevalence is not None)
        factors = self.weighting.class_factors(doubt)
        factors = factors / factors[:, self.risky].max(axis=1, keepdims=True)  # no event may lose more than its stake
        rest, rest_squares, events, event_squares = (
            worst**power @ self.sums[power - 1, :, is_event, :-1]
            for is_event, worst in enumerate((factors.min(axis=0), factors.max(axis=0)))
            for power in (1, 2)
        )
        # Lower bounds on Σ log(1 + odds·λ·w) over the rest and Σ log(1 − λ·w) over the events, for w ≤ 1.
        won = STAKES * rate / (1 - rate)
        wealth = won * rest - won**2 * rest_squares / 2 - STAKES * events + (np.log1p(-STAKES) + STAKES) * event_squares
        return special.logsumexp(wealth, axis=0) >= np.log(len(STAKES)) - np.log(max(level - doubt, TINY))

    def refusal(self, delta: float, confidence: float, rows: int) -> Unreachable:
        best = self.lowest_delta(confidence)
        goal = f"an error rate of {rate_text(delta)} at {rate_text(confidence)} confidence"
        instead = f" The lowest that they can is {rate_text(best)}." if best else ""
        return Unreachable(f"These weighted rows cannot promise {goal}.{instead}", cause="weak_scores", best=best)


def entries(cuts: Floats, values: Floats) -> Ints:
    """`np.searchsorted`, but most values find their place in a table, which is several times quicker.

    >>> entries(np.array([0.2, 0.5, 0.8]), np.array([0.1, 0.2, 0.6, 7, np.nan])).tolist()
    [0, 0, 2, 3, 3]
    """
    low, span = cuts[len(cuts) // 50], max(cuts[-1 - len(cuts) // 50] - cuts[len(cuts) // 50], LEAST_SHARE)

    def bucket(x: Floats) -> Ints:
        with np.errstate(over="ignore"):
            return np.fmax(np.fmin((x - low) * (BUCKETS / span) + 1, BUCKETS + 2), 0).astype(np.int32)

    held, own = np.bincount(bucket(cuts), minlength=BUCKETS + 3), bucket(values)
    found = np.where(held, -1, np.cumsum(held)).astype(np.int32)[own]
    shared = np.flatnonzero(found < 0)
    found[shared] = np.searchsorted(cuts, values[shared])
    return found
