"""Rules at the edges of what they take."""

import numpy as np
import pytest

import indecision_core as ic


def test_a_case_exactly_at_a_threshold_is_decided():
    assert ic.min_cost(ic.Sample([0.07, 0.93], [0, 1]), 1 - np.eye(2), 0.07).gamma == 0
    assert ic.min_cost(ic.Sample([[0.7, 0.2, 0.1]], [0]), 1 - np.eye(3), 0.3).gamma == 0


def test_a_confidence_of_zero_is_a_score():
    scores = ic.Scores(np.array([0, 0.1, 0.9]), predicted=np.array([2, 0, 1]), n_classes=4)
    sample = ic.Sample(scores, [2, 1, 1])
    assert sample.accuracy == pytest.approx(2 / 3)
    assert ic.for_abstention(sample, 0).rule.decide(scores).tolist() == [2, 0, 1]
    assert ic.for_abstention(sample, 0.4).rule.decide(scores).tolist() == [ic.ABSTAIN, 0, 1]
