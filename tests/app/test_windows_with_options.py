"""Labels in a window, together with each other option. Every figure is compared with plain pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import indecision


def cases(n=6000):
    random = np.random.default_rng(0)
    y = random.integers(0, 2, n)
    p = special.expit(2 * random.normal(2 * y) - 2)
    columns = {"y": y, "p": p, "site": random.choice(["a", "b"], n), "w": random.choice([1.0, 1.5], n)}
    return pd.DataFrame(columns | {"visitor": np.arange(n) // 2, "old": special.expit(random.normal(y) - 0.5)})


ALL = cases()
ALERTS = ALL.assign(y=ALL.y.astype("Int64").where(ALL.p >= 0.55))
OPTIONS = [
    {},
    {"confidence": None},
    {"each_group": "site"},
    {"each_class": True},
    {"weight": "w"},
    {"unit": "visitor"},
    {"max_gamma": 0.8},
    {"reviewer_accuracy": 0.9},
    {"by": "site"},
    {"compare": "old"},
    {"compare": "old", "pick_best": True},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_alerts_alone_give_the_figures_of_the_alerts(options, tmp_path):
    fit = indecision.calibrate(ALERTS, label="y", score="p", ppv=0.88, **options)
    figures, flagged = fit.to_dict(), fit.decide(ALL).notna()
    weights = ALL.w if "weight" in options else pd.Series(1, ALL.index)
    assert ALL.p[flagged].min() >= 0.55 and figures["score"] == ("p",)
    assert figures["gamma"] == pytest.approx(1 - np.average(flagged, weights=weights))
    assert (
        figures["ppv"] == pytest.approx(np.average(ALL.y[flagged], weights=weights[flagged])) and figures["ppv"] >= 0.88
    )
    assert figures["sensitivity"] is figures["specificity"] is figures["system_sensitivity"] is None
    assert np.isnan(fit.tables["rates"].value["sensitivity"]) and fit.charts
    fit.report(tmp_path / "report.html")


def test_a_table_of_limits_has_the_same_rules():
    table = indecision.tradeoffs(ALERTS, label="y", score="p", ppv=[0.6, 0.9, 0.9999])
    gammas = [indecision.calibrate(ALERTS, label="y", score="p", ppv=ppv).gamma for ppv in (0.6, 0.9)]
    assert table.gamma[:2].tolist() == pytest.approx(gammas) and table.reachable.tolist() == [True, True, False]
    assert table.sensitivity.isna().all()


def test_a_cap_is_refused_where_it_would_be_tested_on_the_alerts_alone():
    with pytest.raises(indecision.Unreachable, match="every score"):
        indecision.calibrate(ALERTS, label="y", score="p", ppv=0.88, weight="w", max_gamma=0.8)


def test_a_score_that_is_only_noise_is_not_promised_on_another_score_s_alerts():
    # Among the alerts, any threshold on the noise has a PPV of 85%. On all cases it has 50%.
    noisy = ALERTS.assign(noise=np.random.default_rng(1).random(len(ALERTS)))
    fit = indecision.calibrate(noisy, label="y", score="p", ppv=0.7, compare="noise", pick_best=True)
    assert fit.to_dict()["score"] == ("p",) and fit.to_dict()["models"]["noise"] is None
    assert "no other can be measured" in repr(fit)
