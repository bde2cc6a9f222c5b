"""Intervals against scipy's."""

import numpy as np
import pytest
from scipy import stats

import indecision_core as ic


def test_exact_interval_is_scipys():
    for events in (0, 3, 20):
        assert ic.exact_interval(events, 20) == pytest.approx(tuple(stats.binomtest(events, 20).proportion_ci()))


def test_the_share_reviewed_has_an_interval_where_a_decision_has_no_labels_and_units_repeat():
    p, y = np.repeat([0.1, 0.5, 0.9], 100), np.arange(300) % 2
    sample = ic.Sample(p, np.ma.masked_array(y, p < 0.7), units=np.arange(300) // 2)
    low, high = sample.tally(ic.BandRule(0.2, 0.8)).interval(ic.GAMMA)
    assert 0.2 < low < 1 / 3 < high < 0.5
