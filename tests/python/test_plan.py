"""`indecision.plan`, from a pool with no labels to a fit."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import indecision
from indecision_app.present.sentences import plans


def two_classes(n=8000, seed=0):
    random = np.random.default_rng(seed)
    y, index = random.integers(0, 2, n), pd.Index([f"case {k}" for k in range(n)])
    pool = pd.DataFrame({"p": special.expit(2 * random.normal(2 * y) - 2), "site": random.choice(["a", "b"], n)}, index)
    return pool, pd.Series(y, index)


def finished(plan, truth, **told):
    while len(plan.to_label):
        plan = plan.add(truth[plan.to_label.index], **told)
    return plan


def asked(plan, truth):
    sheets = []
    while len(plan.to_label):
        sheets.append(plan.to_label.index)
        plan = plan.add(truth[plan.to_label.index])
    return sheets, plan


POOL, TRUTH = two_classes()


def test_a_pilot_and_a_main_sheet_give_an_ordinary_fit(tmp_path):
    (pilot, main), plan = asked(indecision.plan(POOL, score="p", delta=0.05, labels=600), TRUTH)
    assert len(pilot) + len(main) == len({*pilot, *main}) == 600
    fit = plan.fit()
    decisions = fit.decide(POOL)
    tested = decisions[main].dropna()
    assert fit.gamma == decisions.isna().mean()
    assert fit.risk == pytest.approx((tested != TRUTH[tested.index]).mean())
    assert fit.promise.delta == 0.05 and fit.classes == [0, 1]
    figures = fit.to_dict()
    assert figures["sensitivity"] is figures["specificity"] is figures["system_sensitivity"] is None
    assert "Sensitivity (recall)  not known" in repr(fit) and "pilot of 48 other rows" in fit.methods()
    fit.report(tmp_path / "report.html")
    fit.save(tmp_path / "rule.json")
    assert indecision.load(tmp_path / "rule.json").to_sql() == fit.to_sql()
    assert "not known" in [line.name for line in fit.plot().data]
    later, truth = two_classes(seed=1)
    assert fit.check(later.assign(truth=truth)).verdict != "contradicted"


def test_the_same_pool_gives_the_same_sheets_in_any_order():
    both = [indecision.plan(pool, score="p", delta=0.05, labels=400) for pool in (POOL, POOL.sample(frac=1))]
    (first, _), (second, _) = (asked(plan, TRUTH) for plan in both)
    assert [list(sheet) for sheet in first] == [list(sheet) for sheet in second]
    assert abs(np.corrcoef(POOL.p[first[1]], np.arange(len(first[1])))[0, 1]) < 0.15


@pytest.mark.parametrize(("limit", "decided"), [("ppv", 1), ("npv", 0)])
def test_one_side_has_a_window_of_its_own(limit, decided):
    (_, main), plan = asked(indecision.plan(POOL, score="p", labels=400, **{limit: 0.95}), TRUTH)
    decisions = plan.fit().decide(POOL).dropna()
    assert set(decisions) == {decided} and ((POOL.p[main] > 0.5) == decided).all()


def test_many_classes():
    random, names = np.random.default_rng(0), np.array(["cat", "dog", "fox", "hen"])
    y, logits = random.integers(0, 4, 6000), random.normal(size=(6000, 4))
    logits[np.arange(6000), y] += 2
    pool = pd.DataFrame(special.softmax(2 * logits, axis=1), columns=[f"p_{name}" for name in names])
    for truth in (pd.Series(names[y]), pd.Series(y)):
        sheets, plan = asked(indecision.plan(pool, delta=0.04, labels=600), truth)
        decisions = plan.fit().decide(pool).dropna()
        assert len(sheets) == 2 and (decisions != truth[decisions.index]).mean() < 0.04


def test_answers():
    random = np.random.default_rng(0)
    pool = pd.DataFrame({"confidence": random.beta(2, 1, 6000)})
    right = pd.Series(random.random(6000) < pool.confidence)
    sheets, plan = asked(indecision.plan(pool, answers=True, delta=0.1, labels=400), right)
    decisions = plan.fit().decide(pool)
    assert len(sheets) == 2 and set(decisions.dropna()) == {"accept"} and right[decisions.notna()].mean() > 0.9


@pytest.mark.parametrize(
    ("target", "why"),
    [
        ({"sensitivity": 0.9}, "every score"),
        ({"ppv": 0.8, "npv": 0.8}, "every score"),
        ({"delta": 0.15, "each_group": "site"}, "every score"),
        ({"delta": 0.15, "prevalence": 0.4}, "every score"),
        ({"costs": [[0, 1], [3, 0]], "abstain_cost": 0.3, "recalibrate": "none"}, "every score"),
        ({"ppv": 0.8, "scale": "measurement"}, "not probabilities"),
        ({"delta": 0.3}, "would gain nothing"),
    ],
    ids=str,
)
def test_any_other_plan_is_one_random_sheet_with_the_rule_of_those_labels(target, why):
    start = indecision.plan(POOL, score="p", labels=600, **target)
    (sheet,), plan = asked(start, TRUTH)
    assert start.stage == "random" and len(sheet) == 600
    assert why in plans.sheets(start._made)
    labelled = POOL.assign(y=TRUTH.astype("Int64").where(POOL.index.isin(sheet)))
    assert plan.fit().rule == indecision.calibrate(labelled, label="y", score="p", **target).rule


def test_the_promise_allows_for_the_largest_weight_in_the_pool():
    pool = POOL.assign(w=np.r_[1.5, np.ones(len(POOL) - 1)])
    fit = finished(indecision.plan(pool, score="p", weight="w", delta=0.15, labels=600), TRUTH).fit()
    assert fit.promise.conditions == {"max_weight": 1.5}


def test_a_patient_is_asked_about_once():
    pool = POOL.assign(patient_id=np.arange(len(POOL)) // 4)
    with pytest.raises(ValueError, match="unit="):
        indecision.plan(pool, score="p", delta=0.1, labels=400)
    sheets, plan = asked(indecision.plan(pool, score="p", unit="patient_id", ppv=0.9, labels=400), TRUTH)
    assert pool.patient_id[[row for sheet in sheets for row in sheet]].is_unique
    assert plan.fit().promise.conditions == {"units": True}


def test_rows_left_out_count_as_wrong_until_they_are_filled_in():
    start = indecision.plan(POOL, score="p", ppv=0.9, labels=600)
    main = start.add(TRUTH[start.to_label.index])
    rows = main.to_label.p.sort_values().index
    partly = main.add(TRUTH[rows[:-8]].astype("Int64").mask(lambda own: own.index == rows[-9]))
    assert set(partly.blank.index) == set(rows[-9:]) and partly.to_label.empty
    as_wrong = main.add(TRUTH[rows].mask(lambda own: own.index.isin(rows[-9:]), 0))
    assert partly.fit().rule == as_wrong.fit().rule != main.add(TRUTH[rows]).fit().rule
    assert "9 rows that were asked for have no label" in repr(partly.fit())
    assert partly.add(TRUTH[partly.blank.index]).fit().rule == main.add(TRUTH[rows]).fit().rule


def test_labels_in_the_pool_are_reused_but_play_no_part_in_the_choice():
    known = TRUTH.astype("Int64").where((POOL.p - TRUTH).abs() < 0.05)  # far from a random sample
    sheets, plain = asked(indecision.plan(POOL, score="p", delta=0.05, labels=600), TRUTH)
    fewer, reusing = asked(indecision.plan(POOL.assign(y=known), label="y", score="p", delta=0.05, labels=600), TRUTH)
    assert [list(sheet) for sheet in fewer] == [list(sheet[known[sheet].isna()]) for sheet in sheets]
    assert reusing.fit().rule == plain.fit().rule
    assert indecision.plan(POOL.assign(y=TRUTH), score="p", delta=0.05, labels=600).fit().rule == plain.fit().rule


@pytest.mark.parametrize(
    ("names", "column", "told", "classes"),
    [
        ((False, True), "p", {}, [False, True]),
        (("no", "yes"), "p", {}, ["no", "yes"]),
        (("blue", "amber"), "p", {"positive": "amber"}, ["blue", "amber"]),
        (("fraud", "legit"), "prob_legit", {}, ["fraud", "legit"]),
    ],
)
def test_the_labels_name_the_classes_and_high_scores_stay_positive(names, column, told, classes):
    pool, truth = POOL[["p"]].set_axis([column], axis=1), TRUTH.map(dict(enumerate(names)))
    fit = finished(indecision.plan(pool, score=column, delta=0.1, labels=400), truth, **told).fit()
    assert fit.classes == classes and fit.decide([0.001, 0.999]).tolist() == classes


def test_a_sheet_is_no_random_sample_and_belongs_to_one_plan():
    plan = indecision.plan(POOL, score="p", delta=0.05, labels=500)
    sheet = plan.to_label.assign(truth=TRUTH)
    with pytest.raises(ValueError, match="is a sheet of a plan"):
        indecision.calibrate(sheet, label="truth", score="p", delta=0.3)
    with pytest.raises(ValueError, match="is a sheet of a plan"):
        indecision.calibrate(POOL, score="p", gamma=0.3).check(sheet)
    others = [(POOL, 0.05, 510), (POOL, 0.06, 500), (POOL[1:], 0.05, 500)]
    for pool, delta, labels in others:
        with pytest.raises(ValueError, match="from another plan"):
            indecision.plan(pool, score="p", delta=delta, labels=labels).add(sheet)
    assert indecision.plan(POOL, sheets=[sheet]).to_label.equals(plan.add(TRUTH).to_label)


def test_what_cannot_be_planned_is_refused_before_anything_is_labelled():
    with pytest.raises(indecision.Unreachable, match="at least 299"):
        indecision.plan(POOL, score="p", delta=0.01, labels=200)
    for keywords, why in [
        ({"labels": 2.5}, "whole number"),
        ({}, "how many rows"),
        ({"labels": 400, "each_group": "nowhere"}, "nowhere"),
        ({"labels": 400, "count": np.ones(len(POOL), int)}, "several cases"),
        ({"labels": 400, "compare": "p"}, "one score"),
    ]:
        with pytest.raises(ValueError, match=why):
            indecision.plan(POOL, score="p", delta=0.1, **keywords)
    with pytest.raises(ValueError, match="need 2 classes"):
        indecision.plan(np.full((500, 3), 1 / 3), ppv=0.9, labels=100)
    plan = indecision.plan(POOL, score="p", delta=0.05, labels=400)
    with pytest.raises(ValueError, match="not finished"):
        plan.fit()
    with pytest.raises(ValueError, match="None of the 32 rows"):
        plan.add(TRUTH.drop(plan.to_label.index))


def test_the_estimate_agrees_with_random_samples_and_the_exact_best_rule():
    plan = indecision.plan(POOL, score="p", delta=0.05, labels=500)
    expected = plan.expected
    # On Figure 1 the best rule reviews 43.5%, and at 95% confidence 500 random labels cost about 32 points more.
    assert expected.gamma_at_random[500] == pytest.approx(0.435 + 0.32, abs=0.06)
    assert expected.gamma[500] < expected.gamma_at_random[500] - 0.04
    assert 0.42 < expected.gamma.iloc[-1] < 0.5 and expected.gamma.is_monotonic_decreasing
    assert "trusts the scores" in repr(plan) and len(plan.plot().data) >= 2


def test_a_column_that_merely_follows_the_score_is_not_taken_for_the_truth():
    pool = POOL.assign(rule_hit=(POOL.p + TRUTH > 0.9) * 1)
    plan = indecision.plan(pool, delta=0.05, labels=500)
    assert plan.stage == "pilot" and "rule_hit" in plan.to_label


@pytest.mark.parametrize("target", [{"delta": 0.06}, {"ppv": 0.9}])
@pytest.mark.parametrize("names", [("fraud", "legit"), ("spam", "ham")])
def test_labels_that_go_against_the_usual_positive_class_are_a_question(target, names):
    plan, truth = indecision.plan(POOL, score="p", labels=600, **target), TRUTH.map(dict(enumerate(names)))
    with pytest.raises(ValueError, match=f"positive='{names[1]}'"):
        plan.add(truth)
    main = plan.add(truth, positive=names[1])
    assert main.to_label.index.equals(plan.add(TRUTH).to_label.index) and f"“{names[1]}” as the positive" in repr(main)
    sheet = main.to_label.assign(truth=truth)
    assert indecision.plan(POOL, sheets=sheet).fit().rule == finished(plan, TRUTH).fit().rule


def test_blank_rows_of_the_pilot_are_reported_before_the_main_sheet_is_labelled():
    plan = indecision.plan(POOL, score="p", ppv=0.9, labels=500)
    main = plan.add(TRUTH[plan.to_label.index[8:]])
    assert main.blank.index.equals(plan.to_label.index[:8]) and main.to_dict()["blank"] == 8
    assert "no label for 8 more" in repr(main)


def test_skipped_rows_count_against_the_sensitivity_that_is_shown():
    plan = indecision.plan(POOL, score="p", sensitivity=0.85, labels=800)
    rows = plan.to_label.index
    skipped = rows[(TRUTH[rows] == 1) & (POOL.p[rows] < 0.3)]
    fit = plan.add(TRUTH[rows.difference(skipped)]).fit()
    decisions = fit.decide(POOL.loc[rows[TRUTH[rows] == 1]])
    missed, caught = (decisions == 0).sum(), (decisions.drop(skipped).fillna(1) == 1).sum()
    assert (decisions[skipped] == 0).sum() > 5
    assert fit.to_dict()["sensitivity"] == pytest.approx(caught / (caught + missed))


def test_labels_may_be_joined_to_the_pool_or_come_in_two_vocabularies_and_tabs(tmp_path):
    plan = indecision.plan(POOL, score="p", ppv=0.9, labels=400).add(TRUTH)
    sheet, rule = plan.to_label.assign(truth=TRUTH), plan.add(TRUTH).fit().rule
    assert indecision.plan(POOL.assign(truth=sheet.truth), sheets=sheet).fit().rule == rule
    with pd.ExcelWriter(tmp_path / "both.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"notes": ["Ask if unsure."]}).to_excel(book, sheet_name="notes", index=False)
        for tab, rows, words in (("first", sheet[:200], ("ok", "fraud")), ("second", sheet[200:], ("no", "yes"))):
            rows.assign(truth=rows.truth.map(dict(enumerate(words)))).to_excel(book, sheet_name=tab, index=False)
    with pytest.raises(ValueError, match='"yes" means "fraud" and "no" means "ok"'):
        plan.add(tmp_path / "both.xlsx")
    assert plan.add(tmp_path / "both.xlsx", read_as={"yes": "fraud", "no": "ok"}).fit().rule == rule


def test_alerts_alone_promise_a_ppv_and_name_the_gaps_that_prevent_one():
    alerts = POOL.assign(y=TRUTH.astype("Int64").where(POOL.p >= 0.6))
    figures = indecision.calibrate(alerts, label="y", score="p", ppv=0.9).to_dict()
    assert figures["promise"]["ppv"] == 0.9 and figures["sensitivity"] is figures["intervals"]["sensitivity"] is None
    assert "no label speaks for" in repr(indecision.calibrate(alerts, label="y", score="p", gamma=0.2))
    alerts.loc[alerts.p.nlargest(3).index, "y"] = None
    with pytest.raises(indecision.Unreachable, match="3 of these have none"):
        indecision.calibrate(alerts, label="y", score="p", ppv=0.9)
