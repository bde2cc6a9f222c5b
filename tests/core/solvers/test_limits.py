"""Limits as people state them: exact on mixtures, best on data, and promised together by seeded simulation."""

import itertools
import json

import numpy as np
import pytest
from scipy import optimize, special, stats

import indecision_core as ic
from indecision_core.solvers.sides import Sides

RUNS, CONFIDENCE = 250, 0.9
MOST_MISSES = stats.binom.isf(0.002, RUNS, 1 - CONFIDENCE)  # Monte Carlo error is allowed for
X = np.tile(np.linspace(-5, 7, 1201), 2)
Y = np.repeat([0, 1], 1201)
FIGURE_1 = ic.Mixture([stats.norm(0), stats.norm(2)])


def world(prior=0.5, distort=lambda p: p):
    """Scores, and the share of the population in each row of X and Y."""
    shares = stats.norm.pdf(X - 2 * Y) * np.where(Y, prior, 1 - prior)
    return distort(special.expit(2 * X - 2 + special.logit(prior))), shares / shares.sum()


WORLDS = {
    "calibrated": (world(), {"ppv": 0.9, "npv": 0.9}, 1000),
    "tied": (world(distort=lambda p: p.round(1)), {"ppv": 0.9, "npv": 0.9, "sensitivity": 0.93}, 1000),
    "miscalibrated": (world(distort=lambda p: p**6), {"npv": 0.9, "specificity": 0.95}, 1000),
    "2% positives": (world(0.02), {"ppv": 0.4, "npv": 0.995}, 8000),
}


def population(scores, shares, labels=Y, **options):
    return ic.Sample(scores, labels, counts=np.round(shares * 1e13), **options)


def simulate(shares, n, solve):
    """The rules that files of n rows get."""
    rules = []
    for rows in np.random.default_rng(n).choice(len(shares), (RUNS, n), p=shares / shares.sum()):
        try:
            rules.append(solve(rows).rule)
        except ic.Unreachable:
            continue
    return rules


def breaks(outcome, limits):
    return any((outcome.rate(limit.rate) or 0) > limit.most for limit in limits)


def assert_kept(rules, broken, least_given=0.6):
    assert len(rules) >= least_given * RUNS and sum(map(broken, rules)) <= MOST_MISSES


def test_predictive_values_on_a_mixture_are_exact():
    mixture = ic.Mixture([stats.norm(0), stats.norm(2)], [0.8, 0.2])

    def ppv(x):
        return 0.2 * stats.norm.sf(x - 2) / (0.2 * stats.norm.sf(x - 2) + 0.8 * stats.norm.sf(x))

    point = ic.meet(mixture, ic.limits_of(ppv=0.9, sensitivity=0.95))
    _, middle, _ = mixture.regions(point.rule)
    assert (middle.start, middle.end) == pytest.approx(
        (2 + stats.norm.ppf(0.05), optimize.brentq(lambda x: ppv(x) - 0.9, 0, 9)), abs=1e-6
    )
    rule_out = ic.meet(mixture, ic.limits_of(npv=0.99))
    assert (rule_out.outcome.rate(ic.USUAL_RATES[3]), rule_out.outcome.decisions[1]) == pytest.approx(
        (0.99, 0), abs=1e-8
    )


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_against_brute_force(seed):
    random = np.random.default_rng(seed)
    p = random.random(16).round(1)
    sample = ic.Sample(p, np.r_[0, 1, random.random(14) < p[2:]])
    stated = {rate.name: random.choice([0.5, 0.7, 0.8]) for rate in ic.USUAL_RATES if random.random() < 0.6} or {
        "ppv": 0.7
    }
    limits, cuts = ic.limits_of(**stated), [*np.unique(p), 2]
    sides = {limit.rate.side for limit in limits}
    bands = [
        sample.count(np.select([p < low, p >= high], [0, 1], -1))
        for low, high in itertools.combinations_with_replacement(cuts, 2)
    ]
    allowed = [
        o
        for o in bands
        if not any((o.rate(x.rate) or 0) > x.most + 1e-12 for x in limits)
        and all(k in sides or not o.decisions[k] for k in (0, 1))
    ]
    least = min(outcome.gamma for outcome in allowed)
    if least == 1:
        with pytest.raises(ic.Unreachable):
            ic.meet(sample, limits, confidence=None)
    else:
        point = ic.meet(sample, limits, confidence=None)
        assert (point.gamma, point.outcome.gamma) == pytest.approx((least, least))


@pytest.mark.parametrize("name", WORLDS)
def test_the_four_rates_hold_together(name):
    (scores, shares), stated, n = WORLDS[name]
    limits, people = ic.limits_of(**stated), population(scores, shares)
    rules = simulate(shares, n, lambda rows: ic.meet(ic.Sample(scores[rows], Y[rows]), limits, confidence=CONFIDENCE))
    assert_kept(rules, lambda rule: breaks(people.tally(rule), limits))


@pytest.mark.parametrize(("limit", "n", "mapie"), [(0.95, 2000, 0.513), (0.9, 500, 0.752)])
def test_at_most_half_of_mapies_extra_abstention(limit, n, mapie):
    (scores, shares), limits = world(), ic.limits_of(ppv=limit, npv=limit)
    rules = simulate(shares, n, lambda rows: ic.meet(ic.Sample(scores[rows], Y[rows]), limits, confidence=CONFIDENCE))
    people = population(scores, shares)
    gamma = 1 - sum(1 - people.tally(rule).gamma for rule in rules) / RUNS
    assert gamma - ic.meet(FIGURE_1, limits).gamma <= mapie / 2


def test_a_side_that_cannot_be_certified_goes_to_review():
    sample = ic.Sample([0.1, 0.5, 0.5, 0.9], [0, 0, 1, 1], counts=[500, 100, 100, 5])
    point = ic.meet(sample, ic.limits_of(ppv=0.9, npv=0.95))
    assert point.rule.decide([0.1, 0.9, 1]).tolist() == [0, -1, -1]


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_accepting_answers(direction):
    (scores, shares), limits = world(0.7, lambda p: p.round(2)), ic.limits_of(delta=0.05)
    signal = scores if direction == "higher" else 3 - scores

    def solve(rows):
        return ic.meet(
            ic.Sample(signal[rows], Y[rows], direction=direction), limits, confidence=CONFIDENCE, band="accept"
        )

    rules, people = simulate(shares, 1000, solve), population(signal, shares, direction=direction)
    assert_kept(rules, lambda rule: breaks(people.tally(rule), limits), 0.9)
    assert all(0 not in rule.decide([-1e9, 0.5, 2.5, 1e9]) for rule in rules)


def test_each_decided_class():
    mixture = ic.Mixture([stats.norm(0), stats.norm(2.5), stats.norm(5)], [0.3, 0.4, 0.3])
    limits, rates = ic.limits_of(delta=0.1), [ic.RISK.of_decision(k) for k in range(3)]
    exact = ic.meet(mixture, limits, each_class=True)
    assert [exact.outcome.rate(rate) for rate in rates] == pytest.approx([0.1] * 3, abs=1e-6)
    assert exact.gamma == pytest.approx(exact.outcome.gamma, abs=1e-7)
    x = np.tile(np.linspace(-5, 10, 1001), 3)
    labels, scores = np.repeat(range(3), 1001), mixture.posterior(x).round(3)
    shares = mixture.density(x)[range(3003), labels]
    rules = simulate(
        shares,
        3000,
        lambda rows: ic.meet(ic.Sample(scores[rows], labels[rows]), limits, confidence=CONFIDENCE, each_class=True),
    )
    people = population(scores, shares / shares.sum(), labels)
    assert_kept(rules, lambda rule: any((people.tally(rule).rate(rate) or 0) > 0.1 for rate in rates))
    assert ic.Rule.from_dict(json.loads(json.dumps(rules[0].to_dict()))) == rules[0]


@pytest.mark.parametrize("stated", [{"delta": 0.08}, {"ppv": 0.9, "sensitivity": 0.9}])
def test_each_group(stated):
    (scores, shares), limits = world(), ic.limits_of(**stated)
    scores, labels, groups = (
        np.r_[scores, scores**3, scores.round(1)],
        np.tile(Y, 3),
        np.repeat(["a", "b", "c"], len(Y)),
    )

    def solve(rows):
        sample = ic.Sample(scores[rows], labels[rows], groups=groups[rows])
        point = ic.meet(sample, limits, confidence=CONFIDENCE, each_group=True)
        assert (point.gamma, point.risk) == pytest.approx((point.outcome.gamma, point.outcome.risk))
        return point

    people = [population(scores[groups == name], shares, groups=groups[groups == name]) for name in "abc"]
    rules = simulate(np.tile(shares, 3), 3000, solve)
    assert_kept(rules, lambda rule: any(breaks(group.tally(rule), limits) for group in people))
    assert rules[0].decide([0.999, 0.999], groups=["a", "new"]).tolist() == [1, ic.ABSTAIN]


@pytest.mark.parametrize("stated", [{"delta": 0.06}, {"ppv": 0.9, "npv": 0.9}, {"alpha": 0.06, "beta": 0.06}])
def test_sampling_weights(stated):
    """The surest cases are labelled three times as often, which flatters every rule unless they are weighted."""
    (scores, shares), limits = world(), ic.limits_of(**stated)
    chance, people = np.where(np.abs(scores - 0.5) > 0.47, 3, 1), population(scores, shares)

    def solve(rows, weighted=True):
        sample = ic.Sample(scores[rows], Y[rows], weights=1 / chance[rows] if weighted else None)
        return ic.meet(sample, limits, confidence=CONFIDENCE)

    assert_kept(simulate(shares * chance, 3000, solve), lambda rule: breaks(people.tally(rule), limits))
    ignoring = simulate(shares * chance, 3000, lambda rows: solve(rows, False))
    assert sum(breaks(people.tally(rule), limits) for rule in ignoring) > RUNS / 2


@pytest.mark.parametrize("stated", [{"delta": 0.04}, {"ppv": 0.6, "npv": 0.98}, {"sensitivity": 0.95, "ppv": 0.6}])
def test_a_stated_prevalence(stated):
    (scores, study), limits = world(0.4), ic.limits_of(**stated)
    clinic = population(scores, world(0.1)[1])

    def solve(rows):
        return ic.meet(ic.Sample(scores[rows], Y[rows]).reweighted(prevalence=0.1), limits, confidence=CONFIDENCE)

    assert_kept(simulate(study, 3000, solve), lambda rule: breaks(clinic.tally(rule), limits))


def test_weights_are_the_rows_behind_them():
    random = np.random.default_rng(0)
    p, weights = random.random(400).round(2), random.integers(0, 5, 400)
    y = random.random(400) < p
    weighted, repeated = ic.Sample(p, y, weights=weights / 7), ic.Sample(p, y, counts=weights)
    for solve in (
        lambda s: ic.for_error(s, 0.15, confidence=None),
        lambda s: ic.for_error(s, 0.15, confidence=None, band="free"),
        lambda s: ic.for_abstention(s, 0.333),
        lambda s: ic.neyman_pearson(s, 0.101, 0.101, confidence=None),
        lambda s: ic.min_cost(s, [[0, 1], [3, 0]], 0.3, max_gamma=0.201),
    ):
        one, other = solve(weighted), solve(repeated)
        assert (one.gamma, one.risk, one.outcome.gamma) == pytest.approx((other.gamma, other.risk, other.gamma))
        assert one.outcome.decisions.sum() == 400
    assert weighted.auc == pytest.approx(repeated.auc)
    fitted = [ic.min_cost(sample, [[0, 1], [3, 0]], 0.3, recalibrate="logistic") for sample in (weighted, repeated)]
    assert fitted[0].bill.per_case == pytest.approx(fitted[1].bill.per_case, rel=0.02)


def test_a_prevalence_leaves_sensitivity_and_specificity_alone():
    x, y = ic.Mixture([stats.norm(0), stats.norm(2)], [0.6, 0.4]).draw(2000, seed=0)
    study, limits = ic.Sample(x, y, direction="higher"), ic.limits_of(sensitivity=0.99, specificity=0.9)
    there, here = (ic.meet(sample, limits) for sample in (study, study.reweighted(prevalence=0.1)))
    reviewed = there.outcome.table[:, -1] / there.outcome.class_totals
    assert here.rule == there.rule and here.gamma == pytest.approx(reviewed @ [0.9, 0.1])


def test_one_row_for_each_unit():
    (scores, shares), limits = world(), ic.limits_of(delta=0.08)
    people = population(scores, shares)

    def solve(rows, by_unit=True):
        units = np.repeat(range(len(rows)), 8) if by_unit else None
        return ic.meet(
            ic.Sample(np.repeat(scores[rows], 8), np.repeat(Y[rows], 8), units=units), limits, confidence=CONFIDENCE
        )

    assert_kept(simulate(shares, 600, solve), lambda rule: breaks(people.tally(rule), limits))
    assert (
        sum(breaks(people.tally(rule), limits) for rule in simulate(shares, 600, lambda r: solve(r, False)))
        > MOST_MISSES
    )


@pytest.mark.parametrize(
    ("stated", "weighted"),
    [
        ({"delta": 0.08, "max_gamma": 0.37}, False),
        ({"ppv": 0.9, "npv": 0.9, "max_gamma": 0.36}, False),
        ({"delta": 0.1, "max_gamma": 0.36}, True),
    ],
)
def test_a_cap_is_part_of_the_promise(stated, weighted):
    (scores, shares), limits = world(), ic.limits_of(**stated)
    people, chance = population(scores, shares), np.where(weighted & (scores > 0.9), 2, 1)

    def solve(rows):
        return ic.meet(
            ic.Sample(scores[rows], Y[rows], weights=1 / chance[rows] if weighted else None),
            limits,
            confidence=CONFIDENCE,
        )

    rules = simulate(shares * chance, 2000, solve)
    assert_kept(rules, lambda rule: breaks(people.tally(rule), limits), 0.2)
    assert len(rules) < RUNS  # so the cap did bind


def test_a_cap_that_cannot_be_had_names_the_nearest():
    with pytest.raises(ic.Unreachable, match="at most 20% sent to review") as refusal:
        ic.meet(FIGURE_1, ic.limits_of(delta=0.05, max_gamma=0.2))
    assert refusal.value.best == pytest.approx(0.4347)
    assert [(limit.name, limit.value) for limit in refusal.value.details.nearest] == [("delta", 0.099)]
    x, y = FIGURE_1.draw(3000, seed=0)
    sample = ic.Sample(FIGURE_1.posterior(x), y)
    with pytest.raises(ic.Unreachable) as refusal:
        ic.meet(sample, ic.limits_of(delta=0.05, max_gamma=0.2))
    assert (
        ic.meet(sample, ic.limits_of(delta=0.05, max_gamma=refusal.value.best)).promise.stated["max_gamma"]
        == refusal.value.best
    )


@pytest.mark.parametrize("by_case", [False, True])
def test_reviewers_who_err(by_case):
    random = np.random.default_rng(0)
    p = random.random(2000)
    y, miss = random.random(2000) < p, random.integers(1, 9, 2000) if by_case else np.full(2000, 4)
    options = {"amounts": miss if by_case else None, "reviewer_accuracy": 0.9}
    point = ic.min_cost(ic.Sample(p, y), [[0, 2], [4, 0]], 0.3, **options)
    actions = np.array([[0 * miss, 2 + 0 * miss, 0.5 + 0 * miss], [miss, 0 * miss, 0.3 + 0.1 * miss]])
    cheapest = ((1 - p) * actions[0] + p * actions[1]).argmin(axis=0)
    assert np.array_equal(point.rule.decide(p, amounts=options["amounts"]) % 3, cheapest)
    assert point.expected_cost == pytest.approx(actions[1 * y, cheapest, range(2000)].mean())
    assert ic.review_curve(ic.Sample(p, y), [[0, 2], [4, 0]], **options).at(0.3) == pytest.approx(
        (point.gamma, point.expected_cost)
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: ic.meet(s, ic.limits_of(alpha=0.1, specificity=0.8)), "same errors twice"),
        (lambda s: ic.meet(s, ic.limits_of(max_gamma=0.1), spend=0.2), "contradicts"),
        (lambda s: ic.meet(s, ic.limits_of(delta=0.1), each_group=True), "groups"),
        (lambda s: ic.Sample(s.scores, s.labels, weights=[1, -2]), r"weights\[1\] is -2"),
        (lambda s: ic.Sample(s.scores, s.labels, weights=[1, 5]).reweighted(max_weight=2), "a weight of 5"),
        (lambda s: ic.Sample(s.scores, s.labels, weights=[1, 5]).reweighted(prevalence=0.1), "not both"),
    ],
)
def test_contradictions_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(ic.Sample([0.2, 0.8], [0, 1]))


@pytest.mark.parametrize("confidence", [None, 0.9])
def test_a_ceiling_on_one_sides_errors_is_the_same_as_a_floor_on_its_predictive_value(confidence):
    x, y = FIGURE_1.draw(2000, seed=0)
    sample = ic.Sample(FIGURE_1.posterior(x), y)
    false_discovery = ic.Rate("fdr", lambda cell: cell.truth == 0, lambda cell: cell.labelled & (cell.decision == 1))
    sides = Sides(sample, sample, confidence)
    assert sides.within([ic.Limit("fdr", false_discovery, 0.1)]) == sides.within(ic.limits_of(ppv=0.9))
