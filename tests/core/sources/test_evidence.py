"""Rows that are not a plain sample: weights, a prevalence, units and missing labels, by seeded simulation."""

import numpy as np
import pytest
from scipy import special, stats

import indecision_core as ic
from indecision_core import cores

SENSITIVITY, SPECIFICITY, PPV, NPV = ic.USUAL_RATES
RUNS = 400
MOST_MISSES = stats.binom.isf(0.002, RUNS, 0.05)  # Monte Carlo error is allowed for


def drawn(rows, seed, share=0.5, digits=6):
    random = np.random.default_rng(seed)
    y = (random.random(rows) < share).astype(int)
    return special.expit(2 * random.normal(2 * y) - 2).round(digits), y, random


def true_rates(rule, share):
    """Of a band on the scores of `drawn`, in a population with this share of positives."""
    lower, upper = special.logit(np.clip([rule.lower, rule.upper], 0, 1)) / 2 + 1
    table = [
        [weight * stats.norm.cdf(lower - mean), weight * stats.norm.sf(upper - mean)]
        for mean, weight in ((0, 1 - share), (2, share))
    ]
    return ic.Outcome.from_decided(np.r_[table, np.zeros((2, 2))], np.array([1 - share, share]), 1)


def rule_or_none(sample, limits, **options):
    try:
        return ic.meet(sample, limits, **options).rule
    except ic.Unreachable:
        return None


@pytest.mark.parametrize(("rows", "share", "upper"), [(300, 0.4, 0.97), (1000, 0.5, 0.99), (600, 0.2, 0.8)])
def test_intervals_under_a_prevalence_cover_when_false_alarms_are_few(rows, share, upper):
    rule, misses = ic.BandRule(0.2, upper), dict.fromkeys((*ic.USUAL_RATES, ic.RISK, ic.GAMMA), 0)
    truth = true_rates(rule, 0.05)
    for seed in range(RUNS):
        outcome = ic.Sample(*drawn(rows, seed, share)[:2]).reweighted(prevalence=0.05).tally(rule)
        for rate in misses:
            low, high = outcome.interval(rate)
            misses[rate] += not low <= truth.rate(rate) <= high
    assert max(misses.values()) <= MOST_MISSES


@pytest.mark.parametrize("design", ["weights", "units", "audit and prevalence"])
def test_other_intervals_cover(design):
    rule, misses = ic.BandRule(0.1, 0.9), dict.fromkeys((PPV, SENSITIVITY, ic.RISK, ic.GAMMA), 0)
    truth = true_rates(rule, 0.1 if "prevalence" in design else 0.5)
    for seed in range(RUNS):
        p, y, random = drawn(1500, seed)
        if design == "weights":  # the doubtful cases are rarely sampled
            weights = np.where(np.abs(p - 0.5) < 0.45, 10, 1)
            kept = random.random(1500) < 1 / weights
            sample = ic.Sample(p[kept], y[kept], weights=weights[kept])
        elif design == "units":
            units = np.repeat(np.arange(200), random.integers(1, 12, 200))
            sample = ic.Sample(p[units], y[units], units=units)
        else:
            unlabelled = (rule.decide(p) >= 0) & (random.random(1500) > 0.2)
            sample = ic.Sample(p, np.ma.masked_array(y, unlabelled)).reweighted(prevalence=0.1)
        outcome = sample.tally(rule)
        for rate in misses:
            low, high = outcome.interval(rate)
            misses[rate] += not low <= truth.rate(rate) <= high
    assert max(misses.values()) <= MOST_MISSES


def test_equal_weights_give_the_exact_interval_and_the_plain_rule():
    p, y, _ = drawn(2000, 0)
    plain, weighted = ic.for_error(ic.Sample(p, y), 0.05), ic.for_error(ic.Sample(p, y, weights=np.full(2000, 3)), 0.05)
    events, trials = map(int, ic.RISK.count(plain.outcome.counts))
    assert weighted.rule == plain.rule
    assert weighted.outcome.interval(ic.RISK) == pytest.approx(tuple(stats.binomtest(events, trials).proportion_ci()))


def test_weights_that_hardly_differ_cost_almost_nothing():
    plain, weighted = [], []
    for seed in range(60):
        p, y, random = drawn(2000, seed)
        plain.append(ic.for_error(ic.Sample(p, y), 0.05).gamma)
        weighted.append(ic.for_error(ic.Sample(p, y, weights=random.uniform(1, 1.02, 2000)), 0.05).gamma)
    assert np.mean(weighted) - np.mean(plain) < 0.01


@pytest.mark.parametrize("design", ["thinned", "thinned free pair", "units", "shifted", "drawn at a prevalence"])
def test_a_promise_holds_when_every_rule_is_just_too_risky(design):
    """The scores are tied and say nothing, so any rule that is returned breaks the promise."""
    given = 0
    for seed in range(RUNS):
        random = np.random.default_rng(seed)
        p, limits, options = random.choice([0.7, 0.8, 0.9], 600), ic.limits_of(delta=0.1), {}
        y = random.random(600) > 0.101
        if design.startswith("thinned"):  # mistakes are sampled half as often
            kept = y | (random.random(600) < 0.5)
            sample = ic.Sample(p[kept], y[kept], weights=2 - y[kept])
            options = {"band": "free"} if "free" in design else {}
        elif design == "units":
            units = np.repeat(np.arange(600), np.where(y, 4, 1))
            sample = ic.Sample(p[units], y[units], units=units)
        else:  # the file has fewer of the mistaken class than the population has
            sample = ic.Sample(p, random.random(600) > 0.04).reweighted(prevalence=0.899)
            limits = ic.limits_of(ppv=0.9) if design == "shifted" else limits
        given += rule_or_none(sample, limits, **options) is not None
    assert given <= MOST_MISSES


@pytest.mark.parametrize("digits", [1, 6])
@pytest.mark.parametrize("stated", [{"delta": 0.08}, {"ppv": 0.9, "sensitivity": 0.9}, {"alpha": 0.1, "beta": 0.1}])
@pytest.mark.parametrize("design", [("units",), ("weights",), ("units", "weights", "groups")])
def test_row_order_never_changes_a_rule(design, stated, digits):
    p, y, random = drawn(4000, 0, digits=digits)
    columns = {
        "units": random.integers(0, 2500, 4000),
        "weights": random.choice([1, 2], 4000),
        "groups": random.integers(0, 2, 4000),
    }

    def rule(order):
        given = {name: columns[name][order] for name in design}
        if "units" in given:  # numbered as they first appear, as a file's are
            given["units"] = np.unique(given["units"], return_index=True)[1][
                np.unique(given["units"], return_inverse=True)[1]
            ]
        sample = ic.Sample(p[order], y[order], **given)
        return ic.meet(sample, ic.limits_of(**stated), each_group="groups" in design).rule

    assert rule(np.arange(4000)) == rule(random.permutation(4000)) == rule(random.permutation(4000))


def test_no_rule_breaks_its_limit_on_all_the_rows_of_frequent_units():
    rules = 0
    for seed in range(30):
        p, y, random = drawn(4500, seed)
        frequent = np.arange(4500) >= 3000
        y = np.where(frequent & (random.random(4500) < 0.06), 1 - y, y)
        sample = ic.Sample(p, y, units=np.where(frequent, 3000 + np.arange(4500) // 40, np.arange(4500)))
        if rule := rule_or_none(sample, ic.limits_of(delta=0.05)):
            decisions, rules = rule.decide(p), rules + 1
            assert np.mean((decisions != y)[decisions >= 0]) <= 0.05
    assert rules > 20


@pytest.mark.parametrize(
    ("stated", "options"),
    [
        ({"delta": 0.08}, {}),
        ({"delta": 0.1}, {"band": "free"}),
        ({"delta": 0.1}, {"each_class": True}),
        ({"ppv": 0.9, "sensitivity": 0.9}, {}),
    ],
)
def test_rows_with_no_label_leave_a_promised_rule_as_it_is(stated, options):
    p, y, _ = drawn(100_000, 1)
    few = ic.meet(ic.Sample(p[:800], y[:800]), ic.limits_of(**stated), **options)
    many = ic.meet(ic.Sample(p, np.ma.masked_array(y, np.arange(100_000) >= 800)), ic.limits_of(**stated), **options)
    assert many.rule == few.rule and many.gamma == np.mean(few.rule.decide(p) < 0)


def test_a_rate_is_not_known_if_the_cases_that_could_count_against_it_have_no_label():
    for flagged in (3, 300):
        p, y = np.r_[np.full(900, 0.1), np.full(flagged, 0.9)], np.r_[np.arange(900) < 50, np.zeros(flagged)]
        outcome = ic.Sample(p, np.ma.masked_array(y, p > 0.5)).tally(ic.BandRule(0.2, 0.8))
        assert (outcome.rate(SPECIFICITY), outcome.rate(NPV)) == (None, pytest.approx(850 / 900))


def test_under_uneven_labels_the_curve_is_weighted_back_as_the_figures_are():
    p, y, random = drawn(40_000, 0)
    sample = ic.Sample(p, np.ma.masked_array(y, (np.abs(p - 0.5) > 0.3) & (random.random(40_000) > 0.15)))
    point, curve = ic.for_abstention(sample, 0.1), ic.risk_curve(sample)
    assert np.interp(point.gamma, curve.gamma, curve.risk) == pytest.approx(point.risk, rel=0.02)
    assert point.risk == pytest.approx(ic.for_abstention(ic.Sample(p, y), 0.1).risk, rel=0.05)


@pytest.mark.parametrize("seed", range(40))
def test_of_the_rules_that_review_least_the_one_with_the_fewest_mistakes_ships(seed):
    p, y, _ = drawn(60, seed, digits=2)
    sample, limits = ic.Sample(p, y), ic.limits_of(ppv=0.65, npv=0.65)
    single = [sample.count((p >= cut).astype(int)) for cut in np.unique(p)[1:]]
    fewest = min(own.errors for own in single if all(own.rate(limit.stated) >= 0.65 for limit in limits))
    point = ic.meet(sample, limits, confidence=None)
    assert (point.gamma, point.outcome.errors) == (0, fewest)


def test_lax_predictive_values_on_figure_1_give_the_bayes_rule():
    point = ic.meet(ic.Mixture([stats.norm(0), stats.norm(2)]), ic.limits_of(ppv=0.7, npv=0.7))
    assert (point.gamma, point.risk) == pytest.approx((0, stats.norm.cdf(-1)), abs=1e-7)


def test_a_tie_that_is_reviewed_at_random_is_abstention():
    point = ic.neyman_pearson(ic.Mixture([stats.binom(10, 0.3), stats.binom(10, 0.7)]), 0.08, 0.08)
    assert point.rule.lower == point.rule.upper and point.gamma > 0.01 and point.status == "ok"


def test_too_few_positives_are_named_as_the_cause():
    sample = ic.Sample([0.9, 0.1], [1, 0], counts=[250, 5000])
    with pytest.raises(ic.Unreachable, match="Too few positives") as refusal:
        ic.meet(sample, ic.limits_of(sensitivity=0.99))
    assert (refusal.value.cause, refusal.value.rows_needed) == ("too_few_rows", np.ceil(np.log(0.05) / np.log(0.99)))


def test_a_limit_within_each_of_many_classes_holds_with_the_second_start():
    """Every rule is just too risky, and the classes are of the size at which the walks start twice."""
    given = 0
    for seed in range(RUNS):
        random = np.random.default_rng(seed)
        said, sure = np.arange(600) % 3, random.uniform(0.5, 1, 600)
        scores = np.where(np.eye(3)[said] == 1, sure[:, None], (1 - sure[:, None]) / 2)
        sample = ic.Sample(scores, (said + (random.random(600) < 0.0801)) % 3)
        given += rule_or_none(sample, ic.limits_of(delta=0.08), each_class=True) is not None
    assert 0 < given <= MOST_MISSES


@pytest.mark.parametrize("amounts", [False, True])
def test_recalibration_is_clearly_cheaper_only_where_the_scores_are_off(amounts):
    def clearly(seed, shift=0, prevalence=None):
        p, y, random = drawn(3000, seed)
        sample = ic.Sample(special.expit(special.logit(p) + shift), y)
        sample = sample.reweighted(prevalence=prevalence)
        by_row = random.uniform(1, 7, 3000) if amounts else None
        return ic.try_recalibration(sample, [[0, 1], [4, 0]], 0.3, amounts=by_row).clearly_cheaper

    assert sum(clearly(seed) for seed in range(40)) <= 3
    assert all(clearly(seed, shift=2.5) and clearly(seed, prevalence=0.05) for seed in range(10))


@pytest.mark.parametrize(("copies", "mirrored"), [(1, True), (3, False)])
def test_rows_are_tied_by_their_number_and_not_by_their_weight(copies, mirrored):
    """Ties just either side of a confidence get a cut each, and mere neighbours get one between them."""
    scores = np.repeat([0.99, 0.93, 0.07 + 1e-7, 0.6], copies)
    for weight in (0.01, 100):
        sample = ic.Sample(scores, scores > 0.5, weights=np.repeat([1, weight, weight, 1], copies))
        rule = sample.confidence_rule(2)
        assert (abs(rule.lower + rule.upper - 1) < 1e-12) == mirrored
        assert rule.decide(scores[::copies]).tolist() == [1, 1, -1, -1]


def test_several_cores_give_the_rule_that_one_does(monkeypatch):
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 4000)
    p = special.expit(2 * random.normal(2 * y) - 2)
    columns = {"weights": random.uniform(1, 2, 4000), "units": np.arange(4000) // 2, "groups": np.arange(4000) % 3}

    def rule():
        return ic.meet(ic.Sample(p, y, **columns), ic.limits_of(delta=0.15), each_group=True).rule

    alone = rule()
    monkeypatch.setattr(cores, "FEWEST_ROWS", 1)
    assert rule() == alone
