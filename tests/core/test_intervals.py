"""Intervals against scipy's."""

import pytest
from scipy import stats

import indecision_core as ic


def test_exact_interval_is_scipys():
    for events in (0, 3, 20):
        assert ic.exact_interval(events, 20) == pytest.approx(tuple(stats.binomtest(events, 20).proportion_ci()))
