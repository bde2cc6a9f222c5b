"""Fitting scores to labels, and scoring each row by a fit that did not see it. See "Costs" in docs/methods.md."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import isotonic_regression

from ..checks import Floats, Ints, Mask, check_option
from ..rules.curves import Curve, Isotonic, Logistic, log_odds
from ..scores import Scores
from ..sources.rows import pick
from ..sources.sample import Sample
from ..tolerances import FAR, LEAST_SHARE, NEGLIGIBLE
from .logistic import fit_logistic

FOLDS, MOST_BINS = 5, 4096


@dataclass(frozen=True, eq=False)
class Folds:
    """The cases dealt into folds. A row with a count may appear in several; `rows` points back to it."""

    rows: Ints
    fold: Ints
    counts: Floats | None

    @classmethod
    def of(cls, sample: Sample, amounts: Floats | None) -> Folds:
        """Dealt with a fixed seed after a sort on the rows' contents, so that their order cannot matter."""
        generator = np.random.default_rng(0)
        key = sample.scored.levels if sample.n_classes == 2 else sample.scores @ generator.random(sample.n_classes)
        keys = [column for column in (sample.masses, amounts, key, sample.require_labels()) if column is not None]
        order = np.lexsort(keys)
        if sample.counts is None:
            return cls(order, generator.permutation(len(order)) % FOLDS, None)
        dealt = generator.multinomial(sample.counts[order].astype(np.int64), np.full(FOLDS, 1 / FOLDS))
        rows, fold = np.nonzero(dealt)
        return cls(order[rows], fold, dealt[rows, fold].astype(np.float64))


@dataclass(frozen=True, eq=False)
class Recalibration:
    """`curves` were fitted on all of `rows`. `held_out` scores each of those by curves fitted on the other folds."""

    curves: tuple[Curve, ...]
    rows: Sample
    held_out: Scores
    amounts: Floats | None

    @classmethod
    def of(cls, sample: Sample, method: str, amounts: Floats | None) -> Recalibration:
        check_option("recalibrate", method, ("isotonic", "logistic"))
        sample, judged = sample.judged()
        amounts = pick(amounts, judged)
        if sample.total < 2 * FOLDS:
            raise ValueError(f"recalibration needs at least {2 * FOLDS} rows, got {sample.total}")
        sample = condensed(sample) if sample.n_classes == 2 and amounts is None and not sample.weighting else sample
        folds = Folds.of(sample, amounts)
        rows = sample.part(folds.rows, counts=folds.counts)
        curves, held_out = _cross_fitted(method, rows, folds.fold)
        return cls(curves, rows, Scores(held_out), pick(amounts, folds.rows))


def _cross_fitted(method: str, rows: Sample, fold: Ints) -> tuple[tuple[Curve, ...], Floats]:
    """Fit one curve for two classes, or else one for each class against the rest, and give held-out probabilities."""
    scored, truth = rows.scored, rows.require_labels()
    is_probability = rows.n_classes > 2 or not (rows.direction or scored.in_log_odds)

    def fitted(scores: Floats, positive: Mask) -> tuple[Curve, Floats]:
        starts, centres, counts = _binned(scores, positive, fold, rows.masses)
        everything, held_out = counts.sum(axis=0), np.empty(len(scores))
        for k, left_out in enumerate(counts):
            without_fold = _fit(method, starts, centres, everything - left_out, is_probability)
            held_out[fold == k] = without_fold(scores[fold == k])
        return _fit(method, starts, centres, everything, is_probability), held_out

    if rows.n_classes == 2:
        curve, held_out = fitted(scored.levels, truth == 1)
        return (curve,), held_out
    curves, columns = zip(*(fitted(scores, truth == k) for k, scores in enumerate(scored.probabilities.T)), strict=True)
    held_out = np.stack(columns, axis=1)
    return curves, held_out / held_out.sum(axis=1, keepdims=True)


def condensed(sample: Sample) -> Sample:
    """A binary sample's labelled rows as counts at no more than MOST_BINS scores: all that a fit can use."""
    low = sample.from_low
    ends = low.cover(np.linspace(0, low.mass, MOST_BINS // 2 + 1)[1:])
    # The last score of each stretch gets a bin of its own, so a large tie is never moved.
    edges = np.arange(low.size + 1) if low.size <= MOST_BINS else np.unique(np.r_[0, ends - 1, ends])
    positives = low.marked[edges]
    counts = np.diff([low.classed[edges] - positives, positives, low.errors[edges] - positives])
    counts = np.ceil(counts - NEGLIGIBLE) if sample.weighting else counts
    truth, bins = np.nonzero(counts)
    scores = sample.scored.at_levels(low.levels[(edges[:-1] + edges[1:]) // 2][bins])
    return Sample(scores, truth, counts=counts[truth, bins], others=truth == 2)


def _binned(scores: Floats, positive: Mask, fold: Ints, masses: Floats | None) -> tuple[Floats, Floats, Floats]:
    """Each bin's start and middle score, and counts (fold, bin, class). Few distinct scores get a bin each."""
    distinct = np.unique(scores)
    edges = np.linspace(0, len(distinct), min(len(distinct), MOST_BINS) + 1).round().astype(np.intp)
    least, before = distinct[edges[:-1]], distinct[np.maximum(edges[:-1] - 1, 0)]
    halfway = least / 2 + before / 2  # so that no row sits on a step, where an export's rounding could move it
    starts = np.where(halfway > before, halfway, least)
    cells = (fold * len(starts) + np.searchsorted(starts, scores, side="right") - 1) * 2 + positive
    counts = np.bincount(cells, masses, FOLDS * len(starts) * 2).astype(np.float64)
    return starts, distinct[(edges[:-1] + edges[1:]) // 2], counts.reshape(FOLDS, -1, 2)


def _fit(method: str, starts: Floats, centres: Floats, counts: Floats, is_probability: bool) -> Curve:
    cases = counts.sum(axis=1)
    starts, centres, counts, cases = (values[cases > 0] for values in (starts, centres, counts, cases))
    if method == "isotonic":
        fit = isotonic_regression(counts[:, 1] / cases, weights=cases)
        firsts = fit.blocks[:-1]
        return Isotonic(tuple(starts[firsts[1:]].tolist()), tuple(np.clip(fit.x[firsts], LEAST_SHARE, 1).tolist()))
    finite = centres[np.abs(centres) < FAR]  # an infinite score counts as the furthest of the others
    x = log_odds(centres) if is_probability else centres.clip(*(finite[[0, -1]] if finite.size else (-1, 1)))
    middle = np.average(x, weights=cases)
    spread = np.average(np.abs(x - middle), weights=cases) or 1.0
    slope, intercept = fit_logistic(np.vander((x - middle) / spread, 2), counts)
    if slope < 0:  # the direction is the user's to set, so a falling fit is not followed
        slope, intercept = 0.0, log_odds(counts[:, 1].sum() / cases.sum())
    return Logistic(float(slope / spread), float(intercept - slope * middle / spread), is_probability)
