"""Rows with no score, no label or a truth that is no class, and the surest scores, against brute force."""

import json

import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import roc_auc_score

import indecision_core as ic

SOLVERS = {
    "error": lambda s: ic.for_error(s, 0.2),
    "plug-in": lambda s: ic.for_error(s, 0.15, confidence=None),
    "free": lambda s: ic.for_error(s, 0.2, band="free"),
    "free plug-in": lambda s: ic.for_error(s, 0.15, confidence=None, band="free"),
    "gamma": lambda s: ic.for_abstention(s, 0.3),
    "free gamma": lambda s: ic.for_abstention(s, 0.3, band="free"),
    "both errors": lambda s: ic.neyman_pearson(s, 0.1, 0.1),
    "alpha and gamma": lambda s: ic.neyman_pearson(s, 0.1, gamma=0.3),
    "paper": lambda s: ic.neyman_pearson(s, 0.04, 0.04, rates="paper", confidence=None),
    "paper and gamma": lambda s: ic.neyman_pearson(s, 0.04, gamma=0.3, rates="paper", confidence=None),
    "costs": lambda s: ic.min_cost(s, [[0, 1], [1, 0]], 0.2, other_cost=3),
    "capped": lambda s: ic.min_cost(s, [[0, 1], [1, 0]], 0.1, max_gamma=0.3, other_cost=3),
    "recalibrated": lambda s: ic.min_cost(s, [[0, 1], [1, 0]], 0.2, recalibrate="isotonic", other_cost=3),
}


def figure_1(n, seed):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 2, n)
    return random, truth, 2 * random.normal(2 * truth) - 2


def stored(rule):
    return ic.Rule.from_dict(json.loads(json.dumps(rule.to_dict(), allow_nan=False)))


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize("digits", [1, 2, 12])
@pytest.mark.parametrize("seed", range(3))
def test_every_row_counts(name, digits, seed):
    random, truth, logits = figure_1(1500, seed)
    unscored, unlabelled, others = random.random((3, 1500)) < [[0.1], [0.2], [0.03]]
    others &= ~unlabelled
    p = np.ma.masked_array(special.expit(logits).round(digits), unscored)
    point = SOLVERS[name](ic.Sample(p, np.ma.masked_array(truth, unlabelled), others=others))
    decisions = stored(point.rule).decide(p)
    judged, classed = (decisions != ic.ABSTAIN) & ~unlabelled, ~unlabelled & ~others
    assert (decisions[unscored] == ic.ABSTAIN).all() and point.outcome.unscored == unscored.sum()
    for found in (point, point.outcome):
        assert found.gamma == pytest.approx(np.mean(decisions == ic.ABSTAIN))
        assert found.risk == pytest.approx(((decisions != truth) | others)[judged].mean())
    assert np.array_equal(point.rule.decide(p.astype(np.float32)), decisions)
    if "gamma" in name or name == "capped":
        assert point.gamma <= 0.3
    if "plug-in" in name:
        assert point.risk <= 0.15
    if isinstance(point, ic.TwoErrorPoint):
        out_of = [judged.sum()] * 2 if "paper" in name else np.bincount(truth[classed])
        mistakes = [np.sum(classed & (truth == k) & (decisions == 1 - k)) for k in (0, 1)]
        assert [point.type1, point.type2] == pytest.approx(np.divide(mistakes, out_of))
        assert point.type1 <= (0.04 if "paper" in name else 0.1)
    if name == "costs":
        losses = np.where(others, 3, decisions != truth)
        each = [losses[judged & (decisions == k)].mean() * np.mean(decisions == k) for k in (0, 1)]
        assert point.expected_cost == pytest.approx(sum(each) + 0.2 * point.gamma)


def test_unscored_cases_can_put_a_share_out_of_reach():
    sample = ic.Sample(np.ma.masked_invalid([0.1, np.nan, 0.8, 0.9]), [0, 1, 1, 0])
    for solve in (
        lambda: ic.for_abstention(sample, 0.2),
        lambda: ic.neyman_pearson(sample, 0.5, gamma=0.2, confidence=None),
        lambda: ic.min_cost(sample, 1 - np.eye(2), 0.1, max_gamma=0.2),
    ):
        with pytest.raises(ic.Unreachable, match="no usable score") as refusal:
            solve()
        assert (refusal.value.cause, refusal.value.best) == ("unscored", 0.25)
    assert ic.for_abstention(sample, 0.25).gamma == 0.25


def test_costs_ask_what_a_case_of_no_class_costs():
    with pytest.raises(ValueError, match="other_cost"):
        ic.min_cost(ic.Sample([0.1, 0.9], [0, 1], others=[False, True]), 1 - np.eye(2))


def audited(seed, chance_of_label):
    random, truth, logits = figure_1(6000, seed)
    p, rule = special.expit(logits), ic.BandRule(0.35, 0.8)
    hidden = random.random(6000) > chance_of_label(p, rule.decide(p))
    return ic.Sample(p, np.ma.masked_array(truth, hidden)), rule


DESIGNS = {
    "every review and a tenth of the rest": lambda p, decisions: np.where(decisions == ic.ABSTAIN, 1, 0.1),
    "the surest six times as often": lambda p, decisions: np.where(np.abs(p - 0.5) > 0.42, 0.6, 0.1),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_uneven_labels_are_weighted_back_and_promise_nothing(design):
    exact = ic.Mixture([stats.norm(0), stats.norm(2)]).tally(ic.BandRule(0.35, 0.8))
    outcomes = [sample.tally(rule) for sample, rule in (audited(seed, DESIGNS[design]) for seed in range(60))]
    for rate in (ic.RISK, *ic.ERROR_TYPES["per_class"]):
        assert np.mean([outcome.rate(rate) for outcome in outcomes]) == pytest.approx(exact.rate(rate), rel=0.08)
        low, high = np.transpose([outcome.interval(rate) for outcome in outcomes])
        assert np.mean((low <= exact.rate(rate)) & (exact.rate(rate) <= high)) >= 0.95
        assert np.mean(high - low) < 0.2
    for solve in (SOLVERS["error"], SOLVERS["both errors"]):
        with pytest.raises(ic.Unreachable, match="plainly differ"):
            solve(audited(0, DESIGNS[design])[0])


def test_labels_missing_at_random_still_get_a_promise():
    assert sum(audited(seed, lambda p, _: 0.3)[0].uneven_labels for seed in range(1000)) <= stats.binom.isf(
        0.001, 1000, 0.003
    )


@pytest.mark.parametrize("n_classes", [2, 4])
def test_logits_too_large_for_a_probability(n_classes):
    random = np.random.default_rng(0)
    truth = random.integers(0, n_classes, 3000)
    logits = 1000 + 80 * random.normal(2.5 * np.eye(n_classes)[truth])
    logits[:5] = np.where(np.eye(n_classes)[truth[:5]], np.inf, -np.inf)
    scores = ic.Scores(logits, "logit")
    point = ic.for_error(ic.Sample(scores, truth), 0.02)
    decisions = stored(point.rule).decide(scores)
    assert point.rule.tau == 1 and 0.05 < point.gamma == np.mean(decisions == ic.ABSTAIN) < 0.6
    assert np.array_equal(decisions[:5], truth[:5])


def test_a_logit_rule_still_takes_probabilities():
    _, truth, logits = figure_1(2000, 0)
    sample = ic.Sample(ic.Scores(logits, "logit"), truth)
    rule = ic.for_error(sample, 0.05).rule
    assert np.array_equal(rule.decide(special.expit(logits)), rule.decide(sample.scored))
    assert ic.Sample(ic.Scores(logits + 100, "logit"), truth).auc == pytest.approx(roc_auc_score(truth, logits))


@pytest.mark.parametrize(("gap", "gamma"), [(8, 0.5), (8, 0.9), (60, 0.5)])
def test_distant_classes_get_an_interval(gap, gamma):
    mixture = ic.Mixture([stats.norm(0), stats.norm(gap)])
    rule = stored(ic.for_abstention(mixture, gamma).rule)
    _, middle, _ = mixture.regions(rule)
    assert not rule.is_random and middle.abstain_share == 1
    assert (middle.start, middle.end) == pytest.approx((stats.norm.isf(gamma), gap - stats.norm.isf(gamma)), abs=1e-6)
    if gap == 8:
        assert rule.decide(mixture.posterior(middle.end + np.array([-1e-3, 1e-3]))).tolist() == [ic.ABSTAIN, 1]


def test_cuts_are_short_numbers_between_neighbouring_rows():
    sodium = ic.Sample([131.2, 139.28, 139.41, 141.66, 141.74, 150], [0, 0, 1, 0, 1, 1], direction="higher")
    rule = ic.neyman_pearson(sodium, 0.1, 0.1, confidence=None).rule
    assert (rule.lower, rule.upper) == (139.3, 141.7)
    near = 0.6 + np.arange(4) * 2**-53
    assert ic.neyman_pearson(ic.Sample(near, [0, 1, 0, 1]), 0.1, 0.1, confidence=None).rule.decide(near).tolist() == [
        0,
        -1,
        -1,
        1,
    ]


@pytest.mark.parametrize("gamma", np.arange(1, 20) / 20)
def test_mirror_images_survive_single_precision(gamma):
    p = np.arange(101) / 100
    point = ic.for_abstention(ic.Sample(p), gamma)
    assert np.mean(point.rule.decide(p) == ic.ABSTAIN) == pytest.approx(point.gamma)
    assert np.array_equal(point.rule.decide(p.astype(np.float32)), point.rule.decide(p))
    assert all(len(repr(end)) <= 5 for end in (point.rule.lower, point.rule.upper))


def test_reliability():
    with pytest.raises(ValueError, match="no labels"):
        ic.reliability(ic.Sample([0.2, 0.8]))
    scores = [[0.5, 0.3, 0.2]] * 2 + [[0.1, 0.1, 0.8]] * 2
    assert np.array(ic.reliability(ic.Sample(scores, [0, 1, 2, 2]))).tolist() == [[0.5, 0.8], [1, 2], [2, 2]]


def test_scores_that_only_rank_well_are_not_called_weak():
    _, truth, logits = figure_1(3000, 0)
    with pytest.raises(ic.Unreachable, match="A band centred on 50% cannot") as refusal:
        ic.for_error(ic.Sample(ic.Scores(logits - 100, "logit")[logits > -2], truth[logits > -2]), 0.05)
    assert 0 < refusal.value.details.gamma < 1
