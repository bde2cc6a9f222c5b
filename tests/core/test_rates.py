"""A rate is a value."""

import pytest

import indecision_core as ic


def test_a_new_rate_needs_only_its_definition():
    """False alarms out of all decisions, on one side only, which no wrapper offers."""
    rate = ic.Rate(
        "share", lambda cell: (cell.truth == 0) & (cell.decision == 1), lambda cell: cell.decided & cell.labelled
    )
    point = ic.meet(
        ic.Sample([0.2, 0.5, 0.6, 0.7, 0.8], [1, 0, 1, 0, 1]), [ic.Limit("share", rate, 0.34)], confidence=None
    )
    assert (point.gamma, point.outcome.rate(rate)) == pytest.approx((0.4, 1 / 3))
