import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import indecision_core as ic

DATA = Path(__file__).parents[4] / "shared" / "data" / "scored"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the public data sets are not here")


def scored(n_classes, n=400, seed=0):
    random = np.random.default_rng(seed)
    scores = random.dirichlet([0.6] * n_classes, n)
    return scores, random.multinomial(1, scores).argmax(axis=1)


@pytest.mark.parametrize("n_classes", [2, 3, 6])
@pytest.mark.parametrize("seed", range(15))
def test_any_matrix_against_the_definition(n_classes, seed):
    scores, truth = scored(n_classes, seed=seed)
    matrix = np.random.default_rng(seed).normal(0, 2, (n_classes, n_classes + 1))
    matrix[:, -1] -= 0.5
    point = ic.min_cost(ic.Sample(scores, truth), matrix[:, :-1], matrix[:, -1])
    cheapest = (scores @ matrix).argmin(axis=1)
    stored = ic.Rule.from_dict(json.loads(json.dumps(point.rule.to_dict(), allow_nan=False)))
    assert np.array_equal(stored.decide(scores) % (n_classes + 1), cheapest)
    assert point.expected_cost == pytest.approx(matrix[truth, cheapest].mean())


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("cap", [0, 0.1, 0.25, 1])
def test_a_cap_reviews_the_cases_that_save_most(n_classes, cap):
    scores, truth = scored(n_classes)
    sample, costs = ic.Sample(scores, truth), (1 - np.eye(n_classes)) * np.arange(1, n_classes + 1)[:, None]
    point, risk = ic.min_cost(sample, costs, 0.2, max_gamma=cap), (scores @ costs).min(axis=1)
    expected = (stats.rankdata(-risk) <= cap * len(risk)) & (risk > 0.2)
    assert np.array_equal(point.rule.decide(scores) == ic.ABSTAIN, expected)
    assert ic.review_curve(sample, costs).at(0.2, cap) == pytest.approx((point.gamma, point.expected_cost))


def test_a_cap_moves_ties_together():
    sample = ic.Sample([0.5, 0.07, 0.93, 0.01], [0, 0, 1, 0])
    assert ic.min_cost(sample, 1 - np.eye(2), 0.02, max_gamma=0.5).gamma == 0.25


def test_review_stops_paying_at_the_highest_price():
    mixture, costs = ic.Mixture([stats.norm(0), stats.norm(2)]), [[0, 1], [3, 0]]
    assert ic.review_curve(mixture, costs).highest_price == pytest.approx(3 / 4, abs=1e-8)


def test_zero_amounts():
    scores, amounts = [0.9, 0.6, 0.4, 0.2], [0, 100, 50, 300]
    point = ic.min_cost(ic.Sample(scores, [1, 1, 0, 1]), [[0, 10], [1, 0]], amounts=amounts)
    assert point.rule.decide(scores, amounts=amounts).tolist() == [0, 1, 1, 1]
    assert point.expected_cost * 4 == 10
    assert point.rule.decide([0.9, 0.9], amounts=[np.nan, -1]).tolist() == [ic.ABSTAIN] * 2


def test_the_best_threshold_may_flag_nobody():
    sample = ic.Sample([1, 1, 1, 0.2], [0, 1, 0, 0])
    assert sample.auc == pytest.approx(2 / 3)
    assert ic.best_threshold(sample, 1 - np.eye(2)).rule.decide(sample.scores).tolist() == [0] * 4


def test_an_action_that_always_wins_is_named():
    sample = ic.Sample(*scored(2))
    assert ic.min_cost(sample, [[0, 1], [1, 2]]).always == 0
    assert ic.min_cost(sample, [[1, 2], [2, 1]], 0.5).always == ic.ABSTAIN
    assert ic.min_cost(sample, [[0, 1], [1, 0]], 0.2).always is None
    assert ic.min_cost(sample, [[1, 2], [2, 1]], 0.5, max_gamma=0.1).always is None


@pytest.mark.parametrize("method", ["isotonic", "logistic"])
@pytest.mark.parametrize("form", ["distorted", "higher", "lower"])
def test_recalibration_recovers_the_oracle(method, form):
    mixture, costs = ic.Mixture([stats.norm(0), stats.norm(2)], [0.8, 0.2]), [[0, 1], [4, 0]]
    x, truth = mixture.draw(40_000, seed=3)
    scores = {"distorted": special.expit(5 * x), "higher": x, "lower": -x}[form]
    direction = None if form == "distorted" else form
    point = ic.min_cost(ic.Sample(scores, truth, direction=direction), costs, 0.3, recalibrate=method)
    oracle = ic.min_cost(mixture, costs, 0.3)
    assert point.held_out and point.expected_cost == pytest.approx(oracle.expected_cost, abs=0.008)
    assert np.mean(point.rule.decide(scores) == oracle.rule.decide(mixture.posterior(x))) > 0.93
    backwards = ic.Sample(scores[::-1], truth[::-1], direction=direction)
    assert ic.min_cost(backwards, costs, 0.3, recalibrate=method).expected_cost == point.expected_cost


def test_fitted_costs_are_not_flattered_by_their_own_rows():
    """On noise every rule costs 0.5; measured on the rows that they were fitted on, these would look cheaper."""
    random, found = np.random.default_rng(0), []
    for _ in range(60):
        sample = ic.Sample(random.random(100), random.integers(0, 2, 100))
        point = ic.min_cost(sample, 1 - np.eye(2), recalibrate="isotonic")
        found.append((point.expected_cost, ic.best_threshold(sample, 1 - np.eye(2)).held_out_cost, point.risk))
    recalibrated, luckiest, in_sample = np.mean(found, axis=0)
    assert min(recalibrated, luckiest) > 0.48 > 0.45 > in_sample


def test_many_classes_recalibrate_and_survive_storage():
    scores, truth = scored(3, 6000)
    skewed = special.softmax(np.log(scores) + np.array([2, 0, 0]), axis=1)
    sample, costs = ic.Sample(skewed, truth), 1 - np.eye(3)
    point = ic.min_cost(sample, costs, 0.3, recalibrate="isotonic", max_gamma=0.3)
    assert point.expected_cost < ic.min_cost(sample, costs, 0.3, max_gamma=0.3).expected_cost - 0.03
    assert 0.29 < point.gamma <= 0.3
    assert ic.Rule.from_dict(json.loads(json.dumps(point.rule.to_dict()))) == point.rule


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"costs": [[0, 1], [np.nan, 0]]}, r"costs\[1, 0\] is NaN"),
        ({"costs": [[0, "dear"], [1, 0]]}, "numbers"),
        ({"costs": np.eye(3)}, "shape"),
        ({"amounts": [1, -2]}, r"amounts\[1\] is -2"),
        ({"amounts": [1]}, "lengths differ"),
        ({"abstain_cost": [1, 2, 3]}, "abstain_cost"),
    ],
)
def test_bad_costs_name_the_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        ic.min_cost(ic.Sample([0.2, 0.8], [0, 1]), **{"costs": 1 - np.eye(2)} | options)


@needs_data
def test_taiwan_fronts():
    rows = pd.read_csv(DATA / "taiwan_scored.csv")
    sample = ic.Sample(rows.p_default, rows["default"])
    for aware, listed in ((False, [0.6063, 0.4643, 0.3715]), (True, [0.5091, 0.3532, 0.2536])):
        front = ic.error_front(sample, amounts=rows.credit_amount, cost_aware=aware)
        assert [round(front.least_misses(rate), 4) for rate in (0.1, 0.2, 0.3)] == listed


@needs_data
def test_covertype_rules():
    rows = pd.read_parquet(DATA / "covertype_scored.parquet")
    sample = ic.Sample(rows.iloc[:, 1:], rows.columns[1:].get_indexer("p_" + rows.cover_type.astype(str)))
    balanced = ic.balanced_costs(sample.class_totals / sample.total)
    for costs, listed in ((1 - np.eye(7), (97.27, 93.91)), (balanced, (97.03, 96.26))):
        outcome = ic.min_cost(sample, costs).outcome
        assert (100 * (1 - outcome.risk), 100 * outcome.balanced_accuracy) == pytest.approx(listed, abs=0.005)
    assert ic.for_error(sample, 0.01, confidence=None).gamma == pytest.approx(0.05564, abs=5e-6)
