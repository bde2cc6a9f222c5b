"""Solvers on data against brute force, on small tied samples where the corner cases live."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import indecision_core as ic

SCORES = st.sampled_from([0, 1e-20, 0.07, 0.1, 0.3, 0.5, 0.6, 0.7, 0.9, 0.93, 1 - 2**-53, 1]) | st.floats(0, 1)
ROWS = st.lists(st.tuples(SCORES, st.integers(0, 1)), min_size=1, max_size=14)
RATES = st.sampled_from([0.05, 0.1, 0.2, 0.25, 0.3, 1 / 3, 0.5, 0.7])
quick = settings(max_examples=150, derandomize=True, deadline=None)


def columns(rows):
    return np.array([p for p, _ in rows], float), np.array([y for _, y in rows])


def observed(decisions, truth):
    decided = decisions != ic.ABSTAIN
    return (~decided).mean(), (decisions != truth)[decided].mean() if decided.any() else None


def assert_honest(point, scores, truth):
    stored = ic.Rule.from_dict(json.loads(json.dumps(point.rule.to_dict(), allow_nan=False)))
    assert stored == point.rule
    assert observed(stored.decide(scores), truth) == pytest.approx((point.gamma, point.risk))
    assert (point.outcome.gamma, point.outcome.risk) == pytest.approx((point.gamma, point.risk))


def every_band(scores):
    cuts = [*np.unique(scores), np.inf]
    for lower, upper in itertools.combinations_with_replacement(cuts, 2):
        yield np.where(scores < lower, 0, np.where(scores >= upper, 1, ic.ABSTAIN))


@quick
@given(ROWS, RATES)
def test_symmetric_rules(rows, rate):
    p, y = columns(rows)
    sample, confidence = ic.Sample(p, y), np.maximum(p, 1 - p)
    points = [observed(np.where(confidence >= tau, p > 0.5, -1), y) for tau in np.unique(confidence)]
    curve = ic.risk_curve(sample)
    assert np.c_[curve.gamma, curve.risk] == pytest.approx(np.array(points))
    by_gamma = ic.for_abstention(sample, rate)
    assert by_gamma.gamma == max(gamma for gamma, _ in points if gamma <= rate)
    assert_honest(by_gamma, p, y)
    meeting = [gamma for gamma, risk in points if risk <= rate]
    if not meeting:
        with pytest.raises(ic.Unreachable):
            ic.for_error(sample, rate, confidence=None)
        return
    point = ic.for_error(sample, rate, confidence=None)
    assert point.gamma == min(meeting)
    assert_honest(point, p, y)


@quick
@given(ROWS, RATES, st.sampled_from(["higher", "lower"]))
def test_free_pair(rows, rate, direction):
    p, y = columns(rows)
    oriented = np.round(20 * p - 7, 1)
    x = oriented if direction == "higher" else -oriented
    sample, points = ic.Sample(x, y, direction=direction), [observed(band, y) for band in every_band(oriented)]
    by_gamma = ic.for_abstention(sample, rate)
    assert by_gamma.gamma <= rate
    assert_honest(by_gamma, x, y)
    meeting = [gamma for gamma, risk in points if risk is not None and risk <= rate]
    if not meeting:
        with pytest.raises(ic.Unreachable):
            ic.for_error(sample, rate, confidence=None)
        return
    point = ic.for_error(sample, rate, confidence=None)
    assert point.gamma == pytest.approx(min(meeting))
    assert_honest(point, x, y)


@quick
@given(ROWS, RATES, RATES, st.sampled_from(["per_class", "paper"]))
def test_neyman_pearson(rows, alpha, beta, rates):
    p, y = columns([*rows, (0.4, 0), (0.6, 1)])

    def errors(decisions):
        out_of = np.bincount(y) if rates == "per_class" else [(decisions >= 0).sum()] * 2
        return ((decisions == 1) & (y == 0)).sum() / out_of[0], ((decisions == 0) & (y == 1)).sum() / out_of[1]

    bands = [(observed(band, y)[0], *errors(band)) for band in every_band(p) if (band >= 0).any()]
    sample, options = ic.Sample(p, y), {"rates": rates, "confidence": None}
    fixed = ic.neyman_pearson(sample, alpha, gamma=beta, **options)
    assert fixed.gamma <= beta and fixed.type1 <= alpha
    assert (fixed.type1, fixed.type2) == pytest.approx(errors(fixed.rule.decide(p)))
    assert_honest(fixed, p, y)
    if rates == "per_class":
        assert fixed.type2 == pytest.approx(min(two for gamma, one, two in bands if gamma <= beta and one <= alpha))
    meeting = [gamma for gamma, one, two in bands if one <= alpha and two <= beta]
    if not meeting:
        with pytest.raises(ic.Unreachable):
            ic.neyman_pearson(sample, alpha, beta, **options)
        return
    point = ic.neyman_pearson(sample, alpha, beta, **options)
    assert point.gamma == pytest.approx(min(meeting)) and point.type1 <= alpha and point.type2 <= beta
    assert_honest(point, p, y)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_row_order_and_counts_change_nothing(n_classes):
    random = np.random.default_rng(0)
    scores = random.dirichlet([0.15] * n_classes, 300)
    labels, counts = random.multinomial(1, scores).argmax(axis=1), random.integers(0, 30, 300)
    rows = random.permutation(np.repeat(np.arange(300), counts))
    grouped, expanded = ic.Sample(scores, labels, counts=counts), ic.Sample(scores[rows], labels[rows])
    assert np.array_equal(ic.risk_curve(grouped).risk, ic.risk_curve(expanded).risk)
    for band in (None, "free")[: 1 + (n_classes == 2)]:
        one, other = (ic.for_error(sample, 0.07, band=band) for sample in (grouped, expanded))
        assert one.rule == other.rule and 0 < one.gamma < 1
        assert_honest(other, scores[rows], labels[rows])


def test_areas_against_their_definitions():
    random = np.random.default_rng(1)
    p = random.random(500)
    y = random.random(500) < p
    wrong = ((p > 0.5) != y)[np.argsort(-np.maximum(p, 1 - p))]
    assert ic.risk_curve(ic.Sample(p, y)).aurc == pytest.approx(np.mean(np.cumsum(wrong) / np.arange(1, 501)))
    p = p.round(1)
    right, sample = (p > 0.5) == y, ic.Sample(p, y)
    accuracy, ranking = right.mean(), roc_auc_score(right, np.maximum(p, 1 - p))
    assert ic.risk_curve(sample).augrc == pytest.approx(
        (1 - ranking) * accuracy * (1 - accuracy) + (1 - accuracy) ** 2 / 2
    )
    assert (sample.auc, sample.accuracy) == pytest.approx((roc_auc_score(y, p), accuracy))


def test_a_gamma_target_needs_no_labels():
    sample = ic.Sample([0.1, 0.45, 0.6, 0.6, 0.99])
    point = ic.for_abstention(sample, 0.5)
    assert (point.gamma, point.risk) == (0.2, None)
    assert point.rule.decide([0.45, 0.6, np.nan]).tolist() == [ic.ABSTAIN, 1, ic.ABSTAIN]
    with pytest.raises(ValueError, match="no labels"):
        ic.for_error(sample, 0.1)


def test_deciding_nothing_is_not_perfect_accuracy():
    for confidence in (None, 0.95):
        with pytest.raises(ic.Unreachable):
            ic.for_error(ic.Sample([0.6] * 4, [1, 0, 0, 1]), 0.1, confidence=confidence)


def test_one_class_only():
    sample = ic.Sample([0.1, 0.4, 0.7], [0, 0, 0])
    assert sample.auc is None
    assert ic.for_abstention(sample, 0).outcome.error_types() == (1 / 3, None)
    with pytest.raises(ValueError, match="no positives"):
        ic.neyman_pearson(sample, 0.1, 0.1)


def test_decisions_forced_by_ties_count_towards_the_papers_budget():
    sample = ic.Sample([0.1, 0.6, 0.6, 0.9], [0, 0, 1, 1])
    assert ic.neyman_pearson(sample, 0.25, gamma=0.1, rates="paper", confidence=None).type2 == 0
