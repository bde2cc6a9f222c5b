"""The promise on labels in a window, by seeded simulation on populations whose true rates are known."""

import numpy as np
import pytest
from scipy import special, stats

import indecision_core as ic
from indecision_core.solvers.limits import find

LEVELS = np.linspace(0.99, 0.6, 40).round(2)


def planned_rule(p, y, limits, labels, confidence):
    """The whole procedure, as a plan runs it."""
    pool, side = ic.Pool(ic.Scores(p)), limits[0].rate.side
    planner = ic.Planner(pool, side, limits[0].most, confidence)
    pilot = planner.pilot_rows(labels)
    window = planner.window(planner.share(labels, pilot, y[pilot] != (p[pilot] > 0.5 if side is None else side)))
    rows = planner.main_rows(labels, window)
    try:
        return find(ic.Sample(p[rows], y[rows], labelling=ic.Labelling(window)), limits, confidence=confidence).rule
    except ic.Unreachable:
        return None


@pytest.mark.parametrize(
    "chances",
    [np.full(40, 0.1001), np.r_[np.full(10, 0.02), np.full(30, 0.6)], np.linspace(0.08, 0.14, 40)],
    ids=["just over the limit", "a cliff", "a slow rise"],
)
def test_the_promise_holds_on_tied_scores_that_claim_too_much(chances):
    random, limits, runs, missed = np.random.default_rng(0), ic.limits_of(ppv=0.9), 80, 0
    for _ in range(runs):
        level = random.integers(0, 40, 3000)
        rule = planned_rule(LEVELS[level], (random.random(3000) >= chances[level]).astype(int), limits, 300, 0.8)
        missed += bool(rule and chances[rule.decide(LEVELS) == 1].mean() > 0.1)
    assert stats.binomtest(missed, runs, 0.2, alternative="greater").pvalue > 0.01


def test_planned_labels_get_more_decided_than_twice_as_many_random_ones():
    random, limits = np.random.default_rng(0), ic.limits_of(ppv=0.5)
    y = (random.random(100_000) < 0.02).astype(int)
    p = special.expit(2.5 * random.normal(2.5 * y) - 2.5**2 / 2 + special.logit(0.02))
    rule = planned_rule(p, y, limits, 500, 0.95)
    best = ic.meet(ic.Sample(p, y), limits, confidence=None)
    assert np.mean(rule.decide(p) == 1) > 0.6 * (1 - best.gamma)
    assert y[rule.decide(p) == 1].mean() >= 0.5
    try:
        at_random = 1 - ic.meet(ic.Sample(p[:1000], y[:1000]), limits).gamma
    except ic.Unreachable:
        at_random = 0
    assert at_random < np.mean(rule.decide(p) == 1)


@pytest.mark.parametrize("confidence", [0.95, None])
@pytest.mark.parametrize("last_is_wrong", [False, True])
def test_the_rule_never_passes_the_edge(confidence, last_is_wrong):
    # As floats, 1 − 0.07 is just under 0.93, so those two are the last steps, and the gap between them is the band.
    p = np.repeat([0.01, 0.99, 0.93, 0.07, 0.5], 200)
    y = np.ma.masked_array((p > 0.5) ^ (last_is_wrong & (p == 0.07)), p == 0.5)
    window = ic.Window(ic.BandRule(0.075, 0.925), None, planned=True)
    point = ic.meet(ic.Sample(p, y, labelling=ic.Labelling(window)), ic.limits_of(delta=0.05), confidence=confidence)
    assert point.rule.decide([0.076, 0.924, 0.93]).tolist() == [-1, -1, 1]
    assert point.gamma == pytest.approx(0.4 if last_is_wrong else 0.2)


def alerts(n=6000, seed=0, cut=0.6):
    random = np.random.default_rng(seed)
    y = random.integers(0, 2, n)
    p = special.expit(2 * random.normal(2 * y) - 2)
    return p, y, np.ma.masked_array(y, p < cut)


def test_alerts_alone_promise_their_own_side_as_the_alerts_by_themselves_would():
    p, y, labels = alerts()
    point = ic.meet(ic.Sample(p, labels), ic.limits_of(ppv=0.93))
    assert point.rule == ic.meet(ic.Sample(p[p >= 0.6], y[p >= 0.6]), ic.limits_of(ppv=0.93)).rule
    assert point.gamma == np.mean(p < point.rule.upper)
    sensitivity, specificity, ppv, _ = map(point.outcome.rate, ic.USUAL_RATES)
    assert (sensitivity, specificity, ppv) == (None, None, pytest.approx(y[p >= point.rule.upper].mean()))


@pytest.mark.parametrize(
    ("scored", "limit", "side"),
    [
        (lambda p: ic.Scores(p), "ppv", 1),
        (lambda p: ic.Scores(special.logit(p), "logit"), "ppv", 1),
        (lambda p: ic.Scores(-100 * p, "measurement", "lower"), "ppv", 1),
        (lambda p: ic.Scores(1 - p), "npv", 0),
    ],
)
def test_no_threshold_lies_past_the_last_labelled_score(scored, limit, side):
    p, _, labels = alerts()
    sample = ic.Sample(scored(p), labels if side else 1 - labels)
    rule, last = ic.meet(sample, ic.limits_of(**{limit: 0.5})).rule, p[p >= 0.6].min()
    assert rule.decide(scored(np.array([last, last - 1e-9]))).tolist() == [side, -1]


@pytest.mark.parametrize("stated", [{"npv": 0.8}, {"delta": 0.2}, {"sensitivity": 0.5}, {"ppv": 0.8, "npv": 0.8}])
@pytest.mark.parametrize("confidence", [0.95, None])
def test_alerts_alone_say_nothing_of_other_rates(stated, confidence):
    with pytest.raises(ic.Unreachable, match="labels for cases of every score"):
        ic.meet(ic.Sample(*alerts()[::2]), ic.limits_of(**stated), confidence=confidence)


def test_alerts_with_one_label_missing_are_no_window():
    p, _, labels = alerts()
    labels[p.argmax()] = np.ma.masked
    with pytest.raises(ic.Unreachable, match="plainly differ"):
        ic.meet(ic.Sample(p, labels), ic.limits_of(ppv=0.8))


def test_among_alerts_a_unit_counts_as_often_as_one_of_its_rows_is_an_alert():
    # 500 units have one true alert in 20 rows, and 250 have one row, an alert that is right half the time.
    p = np.r_[np.tile(np.r_[0.9, np.full(19, 0.1)], 500), np.full(250, 0.9)]
    y = np.r_[np.tile(np.r_[1, np.zeros(19, int)], 500), np.arange(250) % 2]
    sample = ic.Sample(p, np.ma.masked_array(y, p < 0.5), units=np.r_[np.arange(10_000) // 20, 500 + np.arange(250)])
    with pytest.raises(ic.Unreachable):  # one row of a new unit has a PPV of 55%, although the alerts have 83%
        ic.meet(sample, ic.limits_of(ppv=0.7))


def test_a_skipped_row_counts_against_a_rate_within_a_true_class():
    p, y, _ = alerts(1000)
    skipped = np.isin(np.arange(1000), np.argsort(p)[:15])
    sample = ic.Sample(p, y, others=skipped, labelling=ic.Labelling(skipped=15))
    as_missed = ic.Sample(p, y | skipped)
    lower = [ic.meet(own, ic.limits_of(sensitivity=0.9)).rule.lower for own in (sample, as_missed, ic.Sample(p, y))]
    assert lower[0] <= lower[1] < lower[2]
