"""Rows with no label, or periods with one class, must not hide what the other options would show."""

import numpy as np
import pandas as pd
import pytest

import indecision

from .test_options_together import drawn

COSTS = {"costs": [[0, 1], [4, 0]], "abstain_cost": 0.3}


def dated(rows):
    return rows.assign(date=pd.Timestamp("2026-03-02") + pd.to_timedelta(np.arange(len(rows)) // 100, "D"))


def unlabelled(rows, where):
    return rows.assign(y=rows.y.astype("Int64").mask(where))


def alerts_only():
    rows = drawn(20_000, seed=2, share=0.05)
    return unlabelled(rows, rows.p < 0.5)


def test_weeks_in_which_only_alerts_are_labelled_can_raise_the_alarm():
    rows = dated(drawn(7000, seed=5))
    late = rows.index >= 1400
    rows.loc[late & (rows.y == 0) & (rows.index % 2 == 0), "p"] = 0.999
    check = indecision.calibrate(drawn(), delta=0.05).check(unlabelled(rows, late & (rows.p < 0.5)), time="date")
    assert check.to_dict()["alarm"] == "2026-03-16"


def test_weights_of_one_change_no_rate_when_labels_are_uneven():
    fit = indecision.calibrate(drawn(), delta=0.05)
    rows = drawn(20_000, seed=2)
    rows = unlabelled(rows, (rows.p < 0.5) & (rows.index % 10 > 0))
    for file in (rows, alerts_only()):
        plain, weighted = fit.check(file).to_dict(), fit.check(file.assign(w=1), weight="w").to_dict()
        assert weighted["gamma"]["rate"] == pytest.approx(fit.decide(file.p).isna().mean())
        assert weighted["risk"]["rate"] == pytest.approx(plain["risk"]["rate"])


@pytest.mark.parametrize("options", [{"weight": "w"}, {"prevalence": 0.2}])
def test_a_week_with_no_labels_can_break_a_cap(options):
    fit = indecision.calibrate(drawn().assign(w=1), score="p", delta=0.05, max_gamma=0.5, **options)
    rows = dated(drawn(7000, seed=3)).assign(w=1)
    rows.loc[6300:, "p"] = 0.5
    assert fit.check(unlabelled(rows, rows.index >= 6300), time="date").to_dict()["alarm"] == "2026-05-04"


def test_labels_for_alerts_alone_give_no_prevalence_and_no_cost():
    with pytest.raises(ValueError, match="labels for cases of every score"):
        indecision.calibrate(alerts_only(), gamma=0.2, prevalence=0.1)
    with pytest.raises(indecision.Unreachable, match="cannot be measured"):
        indecision.calibrate(alerts_only(), **COSTS)
    assert indecision.calibrate(drawn(), **COSTS).check(alerts_only()).to_dict().get("expected_cost") is None
    at_prevalence = indecision.calibrate(drawn(), ppv=0.7, prevalence=0.2).check(alerts_only()).to_dict()
    assert at_prevalence["ppv"]["rate"] is None


@pytest.mark.parametrize(("score", "verdict"), [(0.999, "contradicted"), (0.001, "consistent")])
def test_undated_rows_of_one_class_are_judged_under_a_prevalence(score, verdict):
    fit = indecision.calibrate(drawn(), ppv=0.7, sensitivity=0.9, prevalence=0.1)
    rows = dated(drawn(6000, seed=4))
    undated = (rows.y == 0) & (rows.index % 3 == 0)
    rows.loc[undated, ["p", "date"]] = score, pd.NaT
    assert fit.check(rows, time="date").to_dict()["verdict"] == verdict
