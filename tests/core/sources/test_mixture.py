import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import indecision_core as ic

MIXTURES = {
    "unequal spreads": ([stats.norm(0.3, 0.7), stats.norm(1.1, 2.2)], [0.65, 0.35]),
    "cauchy": ([stats.cauchy(0), stats.cauchy(3)], [0.4, 0.6]),
    "laplace": ([stats.laplace(-1, 0.8), stats.laplace(1, 0.8)], [0.2, 0.8]),
    "overlapping uniforms": ([stats.uniform(0, 2), stats.uniform(1, 3)], [0.5, 0.5]),
    "a pole at zero": ([stats.chi2(1), stats.ncx2(1, 5)], [0.5, 0.5]),
    "different families": ([stats.expon(), stats.lognorm(0.5, scale=3), stats.gamma(9)], [0.5, 0.3, 0.2]),
    "five classes": ([stats.t(4, 2 * k) for k in range(5)], [0.1, 0.3, 0.2, 0.25, 0.15]),
    "counts": ([stats.poisson(3), stats.nbinom(5, 0.4), stats.binom(30, 0.6)], [0.3, 0.3, 0.4]),
    "far from the origin": ([stats.norm(1e6, 1e-2), stats.norm(1e6 + 0.02, 1e-2)], [0.5, 0.5]),
}


@pytest.mark.parametrize("name", MIXTURES)
def test_rules_do_in_simulation_what_they_claim(name):
    mixture = ic.Mixture(*MIXTURES[name])
    x, truth = mixture.draw(200_000, seed=1)
    posteriors, costs = mixture.posterior(x), 1 - np.eye(mixture.n_classes)
    by_gamma = ic.for_abstention(mixture, 0.37)
    capped = ic.min_cost(mixture, costs, 1e-4, max_gamma=0.21)
    assert (by_gamma.outcome.gamma, capped.gamma) == pytest.approx((0.37, 0.21), abs=1e-7)
    assert capped.risk == pytest.approx(ic.for_abstention(mixture, 0.21).risk, abs=1e-7)
    halfway = ic.for_error(mixture, (by_gamma.risk + ic.for_abstention(mixture, 0).risk) / 2)
    for point in (by_gamma, capped, halfway):
        decisions = ic.Rule.from_dict(point.rule.to_dict()).decide(posteriors, seed=1)
        decided = decisions != ic.ABSTAIN
        assert 1 - decided.mean() == pytest.approx(point.gamma, abs=0.005)
        assert (decisions != truth)[decided].mean() == pytest.approx(point.risk, abs=0.005)


@pytest.mark.parametrize("seed", range(12))
def test_two_gaussians_against_their_closed_form(seed):
    random = np.random.default_rng(seed)
    gap, prior, gamma = random.uniform(0.05, 5), random.uniform(0.02, 0.98), random.uniform(0.01, 0.99)
    centre = gap / 2 - special.logit(prior) / gap

    def masses(t):
        errors = (1 - prior) * special.ndtr(-centre - t) + prior * special.ndtr(centre - t - gap)
        return errors, errors + (1 - prior) * special.ndtr(centre - t) + prior * special.ndtr(gap - centre - t)

    t = optimize.brentq(lambda t: masses(t)[1] - (1 - gamma), 0, 200, xtol=1e-14)
    mixture = ic.Mixture([stats.norm(0), stats.norm(gap)], [1 - prior, prior])
    point = ic.for_abstention(mixture, gamma)
    assert point.risk == pytest.approx(masses(t)[0] / (1 - gamma), abs=1e-9)
    assert point.rule.tau == pytest.approx(special.expit(gap * t), abs=1e-8)
    assert ic.for_error(mixture, point.risk).gamma == pytest.approx(gamma, abs=1e-7)


@pytest.mark.parametrize(
    ("laws", "floor"),
    [
        ([stats.norm(0), stats.norm(0.05)], 0),
        ([stats.poisson(2), stats.poisson(2.1)], 0),
        ([stats.laplace(0), stats.laplace(0.7)], special.expit(-0.7)),
        ([stats.logistic(0), stats.logistic(1.5)], special.expit(-1.5)),
        ([stats.lognorm(1), stats.lognorm(1, scale=1.2)], 0),
        ([stats.gamma(2), stats.gamma(2.1)], 0),
        ([stats.t(3), stats.t(3.5)], 0),
        ([stats.t(3), stats.t(3, scale=2)], 1 / 9),
        ([stats.norm(0), stats.norm(0)], 0.5),
        ([stats.uniform(0, 1), stats.uniform(2, 1)], 0),
    ],
)
def test_floor(laws, floor):
    assert ic.Mixture(laws).floor == pytest.approx(floor, abs=1e-9)


def test_a_target_just_above_a_smooth_floor_is_met():
    mixture = ic.Mixture([stats.t(3, 0), stats.t(3, 2)])
    assert ic.for_error(mixture, 0.1 + 1e-7).outcome.risk == pytest.approx(0.1 + 1e-7, abs=1e-9)
    with pytest.raises(ic.Unreachable, match="10%"):
        ic.for_error(mixture, 0.1 - 1e-7)


def test_area_under_the_curve_against_quadrature():
    mixture = ic.Mixture([stats.norm(-1), stats.norm(1)])

    def risk_per_t(t):
        return (
            stats.norm.sf(t + 1) / (stats.norm.sf(t + 1) + stats.norm.sf(t - 1)) * stats.norm.pdf([t - 1, t + 1]).sum()
        )

    assert ic.risk_curve(mixture).aurc == pytest.approx(integrate.quad(risk_per_t, 0, 12)[0], abs=1e-7)


@pytest.mark.parametrize(
    ("laws", "priors", "cause"),
    [
        ([stats.norm(), stats.norm(1)], [0.5, 0.6], "sum to 1.1"),
        ([stats.norm(), stats.norm(1)], [1.0], "one entry"),
        ([stats.norm(), stats.norm(1)], [np.nan, 1], "NaN"),
        ([stats.norm(), stats.norm(1, -1)], None, "invalid parameters"),
        ([stats.norm(), stats.poisson(1)], None, "all continuous or all discrete"),
        ([stats.norm, stats.norm], None, "frozen"),
        ([stats.norm()], None, "at least 2"),
    ],
)
def test_bad_mixtures_name_the_cause(laws, priors, cause):
    with pytest.raises(ValueError, match=cause):
        ic.Mixture(laws, priors)


def test_shifting_discrete_laws_changes_no_rate():
    plain, shifted = (ic.Mixture([stats.poisson(3, loc), stats.binom(n=20, p=0.4, loc=loc)]) for loc in (0, 0.1))
    assert ic.for_error(shifted, 0.05).gamma == pytest.approx(ic.for_error(plain, 0.05).gamma, abs=1e-12)


def test_saturated_posteriors_still_give_the_rates_asked_for():
    point = ic.for_abstention(ic.Mixture([stats.lognorm(2), stats.lognorm(0.5, scale=5)]), 0.95)
    assert point.outcome.gamma == pytest.approx(0.95, abs=1e-7)
