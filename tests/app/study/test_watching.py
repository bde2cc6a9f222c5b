"""The alarm by seeded simulation, dates as people write them, and `check --time` from end to end."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy import special

import indecision
import indecision_core as ic
from indecision_core.intervals import WeightSum
from indecision_core.promises.watch import weighted_alarms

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


@pytest.mark.parametrize(
    ("target", "watched"),
    [
        ({"ppv": 0.93, "sensitivity": 0.9}, ["sensitivity", "ppv"]),
        ({"delta": 0.06}, ["risk"]),
        ({"ppv": 0.7, "prevalence": 0.1}, ["ppv"]),
    ],
)
@pytest.mark.parametrize("design", ["audit", "weights", "all labelled"])
def test_every_promised_rate_is_watched_however_the_rows_are_weighted(target, watched, design):
    fit, random = indecision.calibrate(weeks(20, 0), **target), np.random.default_rng(0)
    for decay_from, verdict in ((20, "contradicted"), (np.inf, "consistent")):
        rows, keywords = weeks(30, 1, decay_from), {}
        if design == "audit":
            rows = rows.assign(y=rows.y.where(fit.decide(rows).isna() | (random.random(len(rows)) < 0.4)))
        if design == "weights" and "prevalence" not in target:
            keywords = {"weight": random.uniform(1, 3, len(rows))}
        found = fit.check(rows, time="date", **keywords)
        assert (found.to_dict()["watched"], found.verdict) == (watched, verdict)
        assert verdict == "consistent" or "2026-05-25" <= found.alarm <= "2026-07-06"


def test_weighted_alarms_are_rarely_false_for_a_rule_at_its_limit():
    random, raised = np.random.default_rng(0), 0
    for _ in range(400):
        weights, wrong = random.choice([1.0, 6.0], (52, 200), p=[0.8, 0.2]), random.random((52, 200)) < 0.05
        events, rest = (
            WeightSum((weights * own).sum(axis=1), (weights**2 * own).sum(axis=1), np.full(52, 6.0))
            for own in (wrong, ~wrong)
        )
        raised += weighted_alarms(events, rest, 0.05, 0.05).any()
    assert raised <= 0.05 * 400


def test_the_weighted_alarm_looks_at_doubling_spans_and_at_all_batches():
    events, rest = np.array([0, 1, 12, 19, 14, 0, 14.0]), np.full(7, 100.0)
    direct = []
    for j in range(1, 8):
        spans = sorted({min(2**power, j) for power in range(4)})
        lows = [
            ic.exact_interval(
                hits := events[j - span : j].sum(), hits + 100 * span, 1 - 0.1 / (j * j + j) / len(spans)
            )[0]
            for span in spans
        ]
        direct.append(max(lows) > 0.05)
    found = weighted_alarms(WeightSum(events, events, np.ones(7)), WeightSum(rest, rest, np.ones(7)), 0.05, 0.05)
    assert found.tolist() == direct and 0 < sum(direct) < 7


def test_undated_rows_are_judged(rule):
    rows = weeks(15, 1).reset_index(drop=True)
    undated = rows.index % 3 == 0
    rows = rows.assign(date=rows.date.where(~undated))
    assert indecision.load(rule).check(rows, time="date").verdict == "consistent"
    found = indecision.load(rule).check(rows.assign(y=rows.y.mask(undated, 1 - rows.y)), time="date")
    assert (found.verdict, found.alarm, found.to_dict()["undated"]["rows"]) == ("contradicted", None, 2000)


@pytest.mark.parametrize("labelled_late", [0, 0.1])
def test_weeks_that_wait_for_their_labels_do_not_move_the_alarm(rule, labelled_late):
    rows, fit = weeks(15, 1, decay_from=5), indecision.load(rule)
    late = rows.date >= MONDAY + timedelta(7 * 12)
    waiting = rows.assign(y=rows.y.mask(late & (np.random.default_rng(0).random(len(rows)) >= labelled_late)))
    assert fit.check(waiting, time="date").alarm == fit.check(rows[~late], time="date").alarm == "2026-02-09"


def test_a_failure_on_all_rows_together_is_no_verdict_over_time(rule):
    """That test cannot be repeated every week."""
    fit, rows = indecision.load(rule), weeks(30, 3, gap=0.9)
    over_time = fit.check(rows, time="date")
    assert (fit.check(rows).verdict, over_time.verdict, over_time.alarm) == ("contradicted", "consistent", None)


def test_the_alarm_names_the_group():
    def sites(seed, decay_from):
        return pd.concat([weeks(30, seed).assign(site="a"), weeks(30, seed + 1, decay_from).assign(site="b")])

    fit = indecision.calibrate(sites(0, np.inf), delta=0.07, each_group="site")
    cells = [alarm["cell"] for alarm in fit.check(sites(5, 20), time="date").to_dict()["alarms"]]
    assert ("b",) in cells and ("a",) not in cells
