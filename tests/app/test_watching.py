"""The alarm by seeded simulation, dates as people write them, and `check --time` from end to end."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy import special

import indecision
import indecision_core as ic

MONDAY = date(2026, 1, 5)


def first_alarms(rates, runs=2000):
    errors = np.random.default_rng(0).binomial(200, rates, (runs, len(rates)))
    raised = np.array([ic.evidence(own, np.full(len(rates), 200), 0.05) for own in errors]) >= np.log(20)
    return np.where(raised.any(axis=1), raised.argmax(axis=1), np.inf)


def test_a_rule_at_its_limit_rarely_raises_the_alarm():
    assert 0 < np.isfinite(first_alarms([0.05] * 156)).mean() <= 0.05


@pytest.mark.parametrize("calm", [0, 10, 51])
def test_a_rise_is_seen_within_four_batches(calm):
    assert np.median(first_alarms([0.04] * calm + [0.1] * 20, 400)) - calm + 1 <= 4


def test_the_evidence_is_the_sum_of_its_products():
    errors, trials, odds = (
        np.array([3, 9, 0, 14]),
        np.array([50, 80, 0, 60]),
        np.array([1.2, 1.5, 2, 3, 5, 10])[:, None],
    )
    factors = odds**errors / (1 + 0.1 * (odds - 1)) ** trials
    direct = [
        sum(factors[:, j : t + 1].prod(axis=1).mean() / (j + 1) / (j + 2) for j in range(t + 1)) for t in range(4)
    ]
    assert np.exp(ic.evidence(errors, trials, 0.1)) == pytest.approx(direct)


def weeks(n, seed, decay_from=np.inf, gap=1.0):
    random = np.random.default_rng(seed)
    week, truth = np.repeat(range(n), 400), random.integers(0, 2, 400 * n)
    x = random.normal(1 + (2 * truth - 1) * np.where(week >= decay_from, 0.5, gap))
    days = [MONDAY + timedelta(int(k)) for k in 7 * week + random.integers(0, 7, len(week))]
    return pd.DataFrame({"y": truth, "p": special.expit(2 * x - 2), "date": days}).sample(frac=1, random_state=0)


@pytest.fixture
def rule(tmp_path):
    indecision.calibrate(weeks(20, 0), delta=0.06, out=tmp_path / "rule.json")
    return tmp_path / "rule.json"


def test_a_planted_decay_raises_the_alarm_in_its_week(run, rule, tmp_path):
    (rows := weeks(30, 1, decay_from=20)).to_csv(path := tmp_path / "later.csv", index=False)
    code, found, _ = run("check", rule, path, "--time=date", "--report", tmp_path / "r.html")
    alarm = date.fromisoformat(found["alarm"])
    assert (code, found["verdict"], alarm.weekday(), len(found["periods"])) == (1, "contradicted", 0, 30)
    assert 20 <= (alarm - MONDAY).days // 7 <= 21 and f"in the week of {alarm}" in (tmp_path / "r.html").read_text()
    assert indecision.load(rule).check(rows, time="date").alarm == found["alarm"]
    assert run("check", rule, path, "--time=date", "--every=month")[1]["alarm"] in ("2026-05-01", "2026-06-01")
    assert "watch the rule over time" in repr(indecision.load(rule).check(rows[:150], by="date"))
    first = rows[rows.date < MONDAY + timedelta(7)]
    assert found["periods"][0]["risk"] == indecision.load(rule).check(first).to_dict()["risk"]
    rows[rows.date < MONDAY + timedelta(140)].to_csv(path, index=False)
    code, found, _ = run("check", rule, path, "--time=date")
    assert (code, found["alarm"], found["early_warning"]) == (0, None, None)


def test_with_no_labels_the_share_reviewed_warns_early(run, rule, tmp_path):
    weeks(30, 1, decay_from=20).drop(columns="y").to_csv(path := tmp_path / "later.csv", index=False)
    code, found, _ = run("check", rule, path, "--time=date")
    assert (code, found["alarm"]) == (0, None) and "2026-05-25" <= found["early_warning"] <= "2026-06-22"


def test_under_an_audit_only_what_is_unbiased_is_watched():
    rows, random = weeks(30, 1, decay_from=20), np.random.default_rng(0)
    for target, watched in (({"ppv": 0.93, "sensitivity": 0.9}, ["ppv"]), ({"delta": 0.06}, [])):
        fit = indecision.calibrate(weeks(20, 0), **target)
        audited = rows.assign(y=rows.y.where(fit.decide(rows).isna() | (random.random(len(rows)) < 0.4)))
        found = fit.check(audited, time="date")
        assert (found.to_dict()["watched"], found.verdict, bool(found.alarm)) == (
            watched,
            "contradicted",
            bool(watched),
        )


def test_the_alarm_names_the_group():
    def sites(seed, decay_from):
        return pd.concat([weeks(30, seed).assign(site="a"), weeks(30, seed + 1, decay_from).assign(site="b")])

    fit = indecision.calibrate(sites(0, np.inf), delta=0.07, each_group="site")
    cells = [alarm["cell"] for alarm in fit.check(sites(5, 20), time="date").to_dict()["alarms"]]
    assert ("b",) in cells and ("a",) not in cells
