import numpy as np
import pytest

import indecision_core as ic
from indecision_app.study.families import FAMILIES, FIGURE_1, MixtureSpec
from indecision_app.study.simulations import SIZES, Design, fit


@pytest.mark.parametrize("learner", ["right", "wrong"])
def test_lemma_2(learner):
    """The excess risk is the mean distance from η to the threshold, over the cases where the two rules differ."""
    mixture, gamma = FIGURE_1.build(), 0.3
    seen = mixture.scored_by(fit(FIGURE_1, learner, *mixture.draw(40, seed=1)))
    oracle, learnt = ic.for_abstention(mixture, gamma), ic.for_abstention(seen, gamma)
    eta, tau = mixture.slices.scored.probabilities, oracle.rule.tau
    best, found = oracle.rule.decide(eta), learnt.rule.decide(seen.slices.scored.probabilities)
    distance = sum(np.abs(edge - eta) * ((best == k) != (found == k)) for k, edge in enumerate((1 - tau, tau)))
    assert learnt.risk - oracle.risk > 1e-3
    assert learnt.risk - oracle.risk == pytest.approx(mixture.slices.sizes @ distance / (1 - gamma), rel=0.02)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_well_specified_learner_converges(family):
    spec = MixtureSpec.first(family, 3)
    mixture = spec.build()
    x, labels = mixture.draw(30_000, seed=0)
    assert np.abs(fit(spec, "right", x, labels)(x) - mixture.posterior(x)).mean() < 0.006


def test_rates_and_promises_on_figure_1():
    design = Design(FIGURE_1, 0.05, 0.95, 2000, "right", 80, seed=0)
    study = design.run(FIGURE_1.build())
    assert np.polyfit(np.log(SIZES), np.log(study.excess_risk["right"]), 1)[0] == pytest.approx(-1, abs=0.15)
    assert (
        study.excess_gamma["wrong"][-1]
        > 0.8 * study.excess_gamma["wrong"][-2]
        > 20 * study.excess_gamma["right"][-1]
        > 0
    )
    assert 0.35 < np.mean(study.plug_in[:, 1] > 0.05) < 0.65 and np.mean(study.guaranteed[:, 1] > 0.05) <= 0.05
    again = Design(FIGURE_1, 0.05, 0.95, 2000, "right", 1, seed=0).run(FIGURE_1.build())
    assert np.array_equal(again.plug_in[0], study.plug_in[0])
