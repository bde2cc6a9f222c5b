import numpy as np
import pytest
from scipy import optimize, special

import indecision_core as ic


@pytest.mark.parametrize("delta", [1e-1, 1e-7, 1e-15, 1e-100])
def test_the_risk_on_the_boundary_is_delta(delta):
    c = np.arange(0.0025, 1, 0.005)
    m = ic.phase_boundary(c, delta)
    needed = special.ndtr(-c * np.sqrt(-2 * np.log(delta))) > delta
    assert np.array_equal(np.isfinite(m), needed)
    assert ic.phase_diagram(c[needed], m[needed], delta) == pytest.approx(1, rel=1e-6)


def test_the_grid_against_brentq():
    c, m, delta = np.linspace(0.02, 0.98, 12), np.linspace(0.02, 1, 11)[:, None], 1e-4

    def cell(c, m):
        gap, gamma = c * np.sqrt(-2 * np.log(delta)), 1 - delta**m if c < 0.5 else delta**m
        t = optimize.brentq(lambda t: special.ndtr(t - gap) - special.ndtr(-t - gap) - gamma, 0, 30, xtol=1e-15)
        return special.ndtr(-gap - t) / (1 - gamma) / delta

    assert ic.phase_diagram(c, m, delta) == pytest.approx(np.vectorize(cell)(c, m), rel=1e-9)


def test_undefined_places_are_nan_and_bad_ones_refused():
    assert np.isnan(
        [ic.phase_diagram(0.5, 0.3, 1e-7), ic.phase_boundary(0.5, 1e-7), ic.phase_diagram(0.7, 0, 0.1)]
    ).all()
    assert np.isnan(ic.phase_boundary([0.9554, 0.9556], 1e-15)).tolist() == [False, True]
    assert ic.phase_diagram(0, [0, 0.5], 0.1) == pytest.approx(5)
    with pytest.raises(ValueError, match="delta"):
        ic.phase_diagram(0.3, 0.3, 0)
