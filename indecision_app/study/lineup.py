"""A thousand cases lined up by score, and what a rule does with each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

import indecision_core as ic
from indecision_core.tolerances import HALF_UP

from .result import Result

DOTS, ROWS, MOST_CASES = 1000, 15, 4000
# A slip is a review that comes out wrong. Every other dot is a letter from a to h: the class that it is rightly given.
WRONG, REVIEWED, SLIP = "x", "r", "s"


@dataclass(frozen=True, eq=False)
class Lineup:
    """Cases that show where a rule's reviews and mistakes fall. How many there are comes from its exact rates."""

    scores: ic.Scores
    masses: np.ndarray  # (cases, truths): the classes, then any other truth
    sizes: np.ndarray  # with those that have no label
    amounts: np.ndarray | None = None
    by_confidence: bool = False

    @classmethod
    def of(cls, source: ic.Source, amounts: np.ndarray | None = None) -> Lineup:
        if isinstance(source, ic.Mixture):
            return cls(source.slices.scored, source.slices.masses, source.slices.sizes)
        assert isinstance(source, ic.Sample)
        n, size = len(source.scored), source.n_classes
        rows = np.arange(n) if n <= MOST_CASES else np.random.default_rng(0).integers(0, n, MOST_CASES)
        if n > MOST_CASES and source.masses is not None:
            rows = np.searchsorted(np.cumsum(source.masses), (np.arange(MOST_CASES) + 0.5) / MOST_CASES * source.mass)
        scores = source.scored[rows]
        along = scores.top[1] if size > 2 else scores.probabilities if scores.measured else scores.levels
        rows = rows[np.argsort(along, kind="stable")]
        sizes = np.ones(len(rows)) if n > MOST_CASES or source.masses is None else source.masses[rows]
        truths = np.full(len(rows), -1) if source.labels is None else source.labels[rows]
        masses = (truths[:, None] == np.arange(size + 1)) * sizes[:, None]
        return cls(source.scored[rows], masses, sizes, None if amounts is None else amounts[rows], size > 2)

    def dots(self, result: Result) -> str:
        """Column by column, as runs such as `a18x2`: 18 rightly given the first class, then 2 mistakes."""
        rule = result.rule
        reviewed, wrong = np.zeros(len(self.sizes)), np.zeros(len(self.sizes))
        given = np.zeros(len(self.sizes), np.intp)
        for draw, chance in rule.lottery():
            decisions = rule.apply(self.scores, draw, self.amounts)
            decided, right = decisions >= 0, self.masses[np.arange(len(decisions)), decisions.clip(0)]
            reviewed += chance * self.sizes * ~decided
            wrong += chance * (self._labelled - right) * decided
            given = np.where(decided, decisions, given)
        n_reviewed, n_wrong = _count(result.gamma), _count(result.model_errors)
        kept = np.maximum(self.sizes - reviewed, 0)
        left = np.delete(np.arange(DOTS), _seats(n_reviewed, DOTS, reviewed, self.sizes))
        marks = np.full(DOTS, ord(REVIEWED), np.uint8)
        cases = np.searchsorted(np.cumsum(kept), (np.arange(len(left)) + 0.5) / max(len(left), 1) * kept.sum())
        marks[left] = ord("a") + (0 if self.by_confidence else given[np.minimum(cases, len(given) - 1)] % 8)
        marks[left[_seats(min(n_wrong, len(left)), len(left), wrong, kept)]] = ord(WRONG)
        slips = _count(result.system_errors) - n_wrong if result.risk is not None else 0
        in_review = np.flatnonzero(marks == ord(REVIEWED))
        marks[in_review[np.linspace(0, n_reviewed - 1, min(slips, n_reviewed)).astype(np.intp)]] = ord(SLIP)
        mistaken = (marks == ord(WRONG)) | (marks == ord(SLIP))
        marks = marks[np.lexsort((mistaken, np.arange(DOTS) // ROWS))]  # mistakes sink in their column
        starts = np.flatnonzero(np.r_[True, marks[1:] != marks[:-1], True])
        return "".join(
            f"{mark:c}{n}" for mark, n in zip(marks[starts[:-1]].tolist(), np.diff(starts).tolist(), strict=True)
        )

    @cached_property
    def _labelled(self) -> np.ndarray:
        return self.masses.sum(axis=1)


def _count(share: float) -> int:
    return round(DOTS * share * HALF_UP)


def _seats(n: int, among: int, part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """n different places out of `among`, spread as `part` is spread along `whole`."""
    part = np.maximum(part, 0) + 1e-12 * whole + 1e-300  # a few rows may show none of a rare event
    parts, wholes, order = np.r_[0, np.cumsum(part)], np.r_[0, np.cumsum(whole)], np.arange(n)
    places = np.interp((order + 0.5) / max(n, 1) * parts[-1], parts, wholes) / (wholes[-1] or 1) * among
    return np.minimum(np.maximum.accumulate(places.astype(np.intp) - order), among - n) + order
