"""What a sample takes, and what it keeps."""

import pickle

import numpy as np
import pandas as pd
import pytest

import indecision_core as ic


def test_later_edits_to_a_data_frame_do_not_reach_the_sample():
    rows = pd.DataFrame({"p": [0.2, 0.8], "y": [0, 1]})
    sample = ic.Sample(rows.p, rows.y)
    rows.loc[:, "p"] = [0.8, 0.2]
    assert sample.auc == 1


def test_later_edits_to_the_array_do_not_reach_the_sample():
    scores = np.array([0.2, 0.8])
    sample = ic.Sample(scores, [0, 1])
    scores[:] = 0.8, 0.2
    assert sample.auc == 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ic.Sample([0.1, np.nan], [0, 1]), r"scores\[1\] is NaN"),
        (lambda: ic.Sample([0.1, 1.2], [0, 1]), r"\[0, 1\].*1.2"),
        (lambda: ic.Sample([0.1, 0.2], [0]), "lengths differ"),
        (lambda: ic.Sample([], []), "empty"),
        (lambda: ic.Sample([0.1], [2]), "from 0 to 1"),
        (lambda: ic.Sample([0.1], [0.5]), "whole"),
        (lambda: ic.Sample([0.1], ["yes"]), "numbers"),
        (lambda: ic.Sample([[0.5, 0.2, 0.1]], [0]), "sum to 1"),
        (lambda: ic.Sample([0.1], [0], counts=[-1]), "counts"),
        (lambda: ic.for_error(ic.Sample([0.1], [0]), 0), "delta must be above 0"),
        (lambda: ic.for_error(ic.Sample([0.1], [0]), 0.1, confidence=95), "confidence"),
        (lambda: ic.for_abstention(ic.Sample([0.1], [0]), 1), "gamma"),
        (lambda: ic.neyman_pearson(ic.Sample([0.1], [0]), 0.1, rates="paper"), "confidence=None"),
        (lambda: ic.BandRule(0.2, 0.8).decide([7]), "probabilities"),
        (lambda: ic.Rule.from_dict({"kind": "band"}), "missing"),
    ],
)
def test_bad_input_names_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_results_keep_their_counts_and_not_the_rows():
    random = np.random.default_rng(0)
    p = random.random(50_000)
    sample = ic.Sample(p, random.random(50_000) < p)
    for point in (
        ic.for_error(sample, 0.1),
        ic.neyman_pearson(sample, 0.1, 0.1),
        ic.min_cost(sample, 1 - np.eye(2), 0.2),
    ):
        assert len(stored := pickle.dumps(point)) < 3000
        assert pickle.loads(stored).outcome.total == 50_000


def test_a_row_with_no_label_may_stand_for_no_case():
    sample = ic.Sample([0.1, 0.5, 0.9], np.ma.masked_array([0, 0, 1], [False, True, False]), counts=[2, 0, 3])
    assert sample.class_totals.tolist() == [2, 3]
