"""Promises checked by seeded simulation, on populations whose true rates are known exactly."""

import numpy as np
import pytest
from scipy import special, stats

import indecision_core as ic

RUNS, CONFIDENCE = 300, 0.9
MOST_MISSES = stats.binom.isf(0.002, RUNS, 1 - CONFIDENCE)  # Monte Carlo error is allowed for
X = np.linspace(-6, 8, 20_001)
ORACLE_GAMMA = 0.434634573287655


def population(laws, priors, distort=lambda p: p, top_wrong=0.0, direction=None):
    """A finite population, as rows with very large counts."""
    joint = np.stack([prior * law.pdf(X) for law, prior in zip(laws, priors, strict=True)], axis=1)
    posterior = joint / joint.sum(axis=1, keepdims=True)
    scores = X if direction else distort(posterior[:, 1]) if len(laws) == 2 else posterior
    scores, labels = np.concatenate([scores] * len(laws)), np.repeat(range(len(laws)), len(X))
    shares = joint.T.ravel() / joint.sum() * (1 - top_wrong)
    if top_wrong:
        scores, labels, shares = np.r_[scores, 1.0], np.r_[labels, 0], np.r_[shares, top_wrong]
    return ic.Sample(scores, labels, counts=np.round(shares * 1e13), direction=direction)


def draws(people, n, runs=RUNS):
    random = np.random.default_rng(n)
    for rows in random.choice(len(people.scores), (runs, n), p=people.counts / people.total):
        yield ic.Sample(people.scores[rows], people.labels[rows], direction=people.direction)


def true_outcomes(people, n, solve, runs=RUNS):
    outcomes = []
    for sample in draws(people, n, runs):
        try:
            outcomes.append(people.tally(solve(sample).rule))
        except ic.Unreachable:
            outcomes.append(None)
    return outcomes


def sharpened(factor):
    return lambda p: special.expit(factor * special.logit(p))


FIGURE_1 = ([stats.norm(0), stats.norm(2)], [0.5, 0.5])
WORLDS = {
    "calibrated": (population(*FIGURE_1), 0.05),
    "over-confident": (population(*FIGURE_1, sharpened(3)), 0.05),
    "under-confident": (population(*FIGURE_1, sharpened(1 / 3)), 0.05),
    "heavily tied": (population(*FIGURE_1, lambda p: p.round(1)), 0.05),
    "confidently wrong at the top": (population(*FIGURE_1, top_wrong=0.015), 0.12),
    "2% positives": (population(FIGURE_1[0], [0.98, 0.02]), 0.01),
    "3 classes": (population([stats.norm(-2), stats.norm(1), stats.norm(4)], [0.3, 0.4, 0.3]), 0.05),
    "raw measurement": (population(FIGURE_1[0], [0.7, 0.3], direction="higher"), 0.05),
}


@pytest.mark.parametrize("world", WORLDS)
def test_error_promise_is_kept(world):
    people, delta = WORLDS[world]
    outcomes = [o for o in true_outcomes(people, 2000, lambda s: ic.for_error(s, delta, confidence=CONFIDENCE)) if o]
    assert len(outcomes) > 0.8 * RUNS
    assert sum(outcome.risk > delta for outcome in outcomes) <= MOST_MISSES


def test_every_rule_being_just_too_risky_is_the_hardest_case():
    scores = np.tile(np.linspace(0.51, 0.99, 500), 2)
    people = ic.Sample(scores, np.repeat([0, 1], 500), counts=np.repeat([5001, 94999], 500))
    assert (
        sum(map(bool, true_outcomes(people, 1000, lambda s: ic.for_error(s, 0.05, confidence=CONFIDENCE))))
        <= MOST_MISSES
    )


def test_the_plug_in_rule_misses_about_half_the_time():
    outcomes = true_outcomes(WORLDS["calibrated"][0], 2000, lambda s: ic.for_error(s, 0.05, confidence=None))
    assert 0.4 < np.mean([outcome.risk > 0.05 for outcome in outcomes]) < 0.65


@pytest.mark.parametrize("world", ["calibrated", "over-confident", "under-confident"])
@pytest.mark.parametrize(("n", "holm_excess"), [(2000, 0.18), (10_000, 0.069)])
def test_at_most_half_the_extra_abstention_of_holm(world, n, holm_excess):
    outcomes = true_outcomes(WORLDS[world][0], n, lambda s: ic.for_error(s, 0.05, confidence=CONFIDENCE), runs=200)
    assert np.mean([outcome.gamma if outcome else 1 for outcome in outcomes]) - ORACLE_GAMMA <= holm_excess / 2


@pytest.mark.parametrize("world", ["calibrated", "heavily tied", "2% positives", "raw measurement"])
def test_both_error_types_hold_together(world):
    def solve(sample):
        return ic.neyman_pearson(sample, 0.05, 0.15, confidence=CONFIDENCE)

    errors = np.array([o.error_types() for o in true_outcomes(WORLDS[world][0], 1500, solve) if o])
    assert len(errors) > 0.8 * RUNS
    assert (errors > [0.05, 0.15]).any(axis=1).sum() <= MOST_MISSES


@pytest.mark.parametrize("factor", [2, 5, 10])
def test_projection_for_more_labels_is_right_on_average(factor):
    people = WORLDS["calibrated"][0]
    projected = [ic.projected_gamma(sample, 0.05, factor) or 1 for sample in draws(people, 2000, 150)]
    real = [ic.for_error(sample, 0.05).gamma for sample in draws(people, 2000 * factor, 60)]
    assert np.mean(projected) == pytest.approx(np.mean(real), abs=0.02)


def perfect(rows_a_class):
    return ic.Sample([0.1, 0.9], [0, 1], counts=[rows_a_class] * 2)


def test_published_sample_sizes():
    with pytest.raises(ic.Unreachable, match="Too few negatives") as refusal:
        ic.neyman_pearson(perfect(5), 0.05)
    assert (refusal.value.rows_needed, round(refusal.value.best, 4)) == (59, 0.4507)
    for beta, fewest in ((None, 59), (0.05, 72)):
        assert ic.neyman_pearson(perfect(fewest), 0.05, beta).gamma == 0
        with pytest.raises(ic.Unreachable) as refusal:
            ic.neyman_pearson(perfect(fewest - 1), 0.05, beta)
        assert refusal.value.rows_needed == fewest


def test_too_few_rows_says_how_many_would_do():
    with pytest.raises(ic.Unreachable, match="Too few rows") as refusal:
        ic.for_error(perfect(5), 0.05)
    assert 59 <= refusal.value.rows_needed <= 70
    assert ic.for_error(perfect(refusal.value.rows_needed // 2 + 1), 0.05).gamma == 0


def test_weak_scores_say_what_can_be_promised():
    sample = next(draws(population([stats.laplace(0), stats.laplace(2)], [0.5, 0.5]), 5000))
    with pytest.raises(ic.Unreachable, match="too weak") as refusal:
        ic.for_error(sample, 0.05)
    assert 0.119 < refusal.value.best < 0.16
    assert ic.for_error(sample, refusal.value.best).promise.delta == refusal.value.best


@pytest.mark.parametrize(("n", "delta"), [(450, 0.05), (500, 0.05), (500, 0.1), (1000, 0.02)])
@pytest.mark.parametrize("band", ["symmetric", "free"])
def test_the_exact_chance_of_a_miss_in_one_large_tie(n, delta, band):
    """Planning rows are drawn by rank, and within a tie rank must not decide which labels are left to test."""
    errors = np.arange(1, round(n * delta) + 10)
    promised = [
        ic.projected_gamma(ic.Sample([0.03] * 2, [1, 0], counts=[e, n - e]), delta, 1, band=band) for e in errors
    ]
    assert 0 < stats.binom.pmf(errors, n, 1.001 * delta) @ [gamma is not None for gamma in promised] <= 0.05


def test_counts_from_a_very_large_warehouse():
    assert ic.neyman_pearson(perfect(4 * 10**14), 0.05, 0.05).gamma == 0


@pytest.mark.parametrize(("world", "n"), [("calibrated", 100), ("calibrated", 300), ("heavily tied", 200)])
def test_the_rows_that_would_do_succeed_four_times_in_five(world, n):
    people, random, found = WORLDS[world][0], np.random.default_rng(0), []
    for sample in draws(people, n, 120):
        try:
            ic.for_error(sample, 0.05)
        except ic.Unreachable as refusal:
            if refusal.rows_needed:
                counts = random.multinomial(refusal.rows_needed, people.counts / people.total)
                larger = ic.Sample(people.scores[counts > 0], people.labels[counts > 0], counts=counts[counts > 0])
                found.append(ic.projected_gamma(larger, 0.05, 1) is not None)
    assert len(found) > 40 and np.mean(found) >= 0.8


def test_the_range_for_more_labels_holds_about_four_times_in_five():
    people = WORLDS["calibrated"][0]
    ranges = [ic.projected_range(sample, 0.05, 5) for sample in draws(people, 2000, 80)]
    real = [ic.for_error(sample, 0.05).gamma for sample in draws(people, 10_000, 80)]
    assert (
        0.7 <= np.mean([low <= gamma <= (high or 1) for (low, high), gamma in zip(ranges, real, strict=True)]) <= 0.92
    )


@pytest.mark.parametrize(("n", "most"), [(300, 0.34), (500, 0.25), (1000, 0.14), (2000, 0.08)])
def test_small_files_pay_little_for_the_promise(n, most):
    samples = draws(WORLDS["calibrated"][0], n, 1500)
    found = [ic.projected_gamma(sample, 0.05, 1, confidence=CONFIDENCE) for sample in samples]
    excess = np.array([1 if gamma is None else gamma for gamma in found]) - ORACLE_GAMMA
    assert excess.mean() <= most + stats.sem(excess)  # Monte Carlo error is allowed for
