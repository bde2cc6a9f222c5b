"""Random choices among rows have the laws that the promises assume."""

import numpy as np
import pytest

from indecision_core.sources import draws


@pytest.mark.parametrize("counts", [1, 40, 10**9])
def test_a_draw_at_a_prevalence_has_a_binomial_number_of_positives(counts):
    positive, shares = np.arange(400) < 200, []
    for seed in range(200):
        hashes = draws.row_hashes([np.random.default_rng(seed).random(400)])
        kept = draws.at_prevalence(hashes, positive, np.full(400, float(counts)), 0.1)
        assert kept.max() <= counts
        shares.append((kept[positive].sum() - 0.1 * kept.sum()) / np.sqrt(0.09 * kept.sum()))
    assert (np.mean(shares), np.std(shares)) == pytest.approx((0, 1), abs=0.2)


def test_each_row_of_a_unit_is_drawn_equally_often_even_if_some_are_identical():
    units, values = np.repeat(np.arange(6000), 3), np.tile([0.0, 0.0, 1.0], 6000)
    chosen = draws.one_row_each(draws.row_hashes([values]), units, np.ones(18_000, bool))
    assert np.bincount(units[chosen]).tolist() == [1] * 6000
    assert values[chosen].mean() == pytest.approx(1 / 3, abs=0.02)
