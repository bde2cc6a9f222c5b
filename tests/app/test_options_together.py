"""What must hold when options meet, beyond the figures that test_option_pairs.py compares."""

import hashlib
import html
import re
import shlex
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy import special

import indecision
from indecision_app.exports import RuleFile
from indecision_app.present.audience import figure_words
from indecision_app.present.views import scenario_view
from indecision_app.present.views.start import start_view
from indecision_app.present.words import plain
from indecision_app.study.examples import example_path
from indecision_app.study.scenario import Scenario

CREDIT = {"label": "outcome", "score": "p_default", "positive": "defaults"}


def drawn(rows=3000, seed=0, share=0.3):
    """A calibrated score for classes that lie 2 apart."""
    random = np.random.default_rng(seed)
    y = (random.random(rows) < share).astype(int)
    return pd.DataFrame({"y": y, "p": special.expit(2 * (random.normal(size=rows) + 2 * y - 1) + special.logit(share))})


def view_at(**link):
    scenario, ignored = Scenario.from_query(link)
    assert not ignored
    return scenario_view(scenario, scenario.bundled_subject())


def test_the_cheapest_rule_under_a_prevalence_is_near_the_best_pair_of_thresholds():
    loans, costs = pd.read_csv(example_path("credit")), {"costs": [[0, 100], [300, 0]], "abstain_cost": 25}
    ill, cuts = loans.outcome == "defaults", np.linspace(0, 1, 201)
    below = {k: np.searchsorted(np.sort(loans.p_default[ill == k]), cuts) / (ill == k).sum() for k in (False, True)}
    cleared, flagged = 0.05 * 300 * below[True], 0.95 * 100 * (1 - below[False])
    share_below = 0.95 * below[False] + 0.05 * below[True]
    table = cleared[:, None] + flagged + 25 * (share_below - share_below[:, None])
    fit = indecision.calibrate(loans, **CREDIT, **costs, prevalence=0.05)
    assert fit.to_dict()["cost_on_file"] == pytest.approx(table[np.triu_indices(201)].min(), rel=0.03)
    assert "recalibrated" in repr(fit)
    as_they_are = indecision.calibrate(loans, **CREDIT, **costs, prevalence=0.05, recalibrate="none")
    assert (as_they_are.rule.lower, as_they_are.rule.upper) == pytest.approx((25 / 300, 0.75))


def test_true_probabilities_are_left_as_they_are():
    fit = indecision.calibrate(drawn(), costs=[[0, 10], [40, 0]], abstain_cost=3)
    assert (fit.rule.lower, fit.rule.upper, fit.to_dict()["target"]["recalibrate"]) == (0.075, 0.7, None)


def test_version_1_links_take_the_scores_as_they_are():
    link = {"source": "credit", "objective": "costs", "prevalence": "0.05"}
    assert "20,239" in view_at(v="1", **link).frame.headline and "10,6" in view_at(v="2", **link).frame.headline
    old = Scenario.from_query({"v": "1", **link})[0]
    assert old.to_query()["recalibrate"] == "none" and Scenario.from_query(old.to_query()) == (old, [])


def test_the_best_of_five_useless_signals_is_rarely_promised():
    """Each is just too risky, so every rule that is returned breaks the promise."""
    runs, given = 200, 0
    keywords = {"correct": "ok", "score": "a", "direction": "higher", "compare": [f"{name}:higher" for name in "bcde"]}
    for seed in range(runs):
        random = np.random.default_rng(seed)
        rows = pd.DataFrame(random.random((400, 5)), columns=list("abcde")).assign(ok=random.random(400) > 0.101)
        with suppress(indecision.Unreachable):
            given += bool(indecision.calibrate(rows, **keywords, delta=0.1, confidence=0.8, pick_best=True))
    assert 0 < given <= 0.2 * runs


def test_the_picked_score_is_the_one_that_ships_and_the_report_reproduces_it(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.read_csv(example_path("answers")).to_csv("answers.csv", index=False)
    asked = ("calibrate", "answers.csv", "--correct=correct", "--score=confidence", "--delta=0.05")
    made = run(*asked, "--compare=entropy", "--pick-best", "--out=r.json", "--report=r.html")[1]
    alone = run(
        "calibrate", "answers.csv", "--correct=correct", "--score=entropy", "--delta=0.05", "--confidence=0.975"
    )
    assert (made["rule"], made["promise"]["confidence"], made["promise"]["best_of"]) == (alone[1]["rule"], 0.95, 2)
    assert RuleFile.load("r.json").layout.score == ("entropy",)
    command = html.unescape(re.search(r"<pre>indecision (.*?)</pre>", (tmp_path / "r.html").read_text())[1])
    again = run(*shlex.split(command))[1]
    assert (again["rule"], again["promise"]) == (made["rule"], made["promise"])


def test_a_limit_that_is_not_met_is_in_no_promise_headline_or_curve():
    view = view_at(source="credit", objective="types", second="usual", ppv="0.99", npv="0.88")
    promised = [line for line in view.notes if line.startswith("Promised")]
    assert promised and not any("PPV" in line for line in (view.frame.headline, *promised))
    (cells,) = (trace for trace in view.charts[1].data if "z" in trace)
    assert all(gamma is None for row in cells["z"] for ppv, gamma in zip(cells["x"], row, strict=True) if ppv > 0.8)


def test_a_stored_rule_is_not_credited_with_a_limit_on_a_class_that_it_never_decides(tmp_path):
    fit = indecision.calibrate(drawn(), ppv=0.9999, npv=0.9, out=tmp_path / "r.json")
    saved = RuleFile.load(tmp_path / "r.json")
    saved.promise.stated["ppv"] = 0.9999  # as version 2 wrote it
    (tmp_path / "r.json").write_text(saved.dumps())
    loaded = indecision.load(tmp_path / "r.json")
    assert (loaded.promise, loaded.not_met) == (fit.promise, ["ppv"])


def test_blank_groups_count_towards_a_share_to_review():
    rows = drawn().assign(site=np.tile(["a", "b", "a", "b", ""], 600))
    for cap in ({}, {"max_gamma": 0.15}):
        with pytest.raises(indecision.Unreachable, match=r"20% .* blank group"):
            indecision.calibrate(rows, gamma=0.1, each_group="site", **cap)
    assert indecision.calibrate(rows, gamma=0.3, each_group="site").gamma == pytest.approx(0.3, abs=0.002)


def test_the_classical_test_decides_every_scored_case_of_every_group():
    rows = drawn().assign(site=np.tile(["a", "b"], 1500))
    rows.loc[:300:2, "p"] = np.nan
    assert indecision.calibrate(rows, alpha=0.1, each_group="site").gamma == rows.p.isna().mean()


@pytest.mark.parametrize("target", [{"gamma": 0.1}, {"alpha": 0.1, "gamma": 0.1}])
def test_a_share_to_review_under_a_cap_has_a_report(tmp_path, target):
    indecision.calibrate(drawn(), **target, max_gamma=0.3, report=tmp_path / "r.html")
    assert "What if the target were different?" in (tmp_path / "r.html").read_text()


def test_reviewers_mistakes_are_one_figure_on_a_page():
    start = start_view(0.435, figure_words(Scenario()), 0.5).frame
    assert plain(start.headline).startswith("87 more mistakes") and start.counts["items"][1][0] == str(159 + 87)
    costs = view_at(objective="costs", reviewer_accuracy="0.9")
    (chart,) = (chart for chart in costs.charts if chart.name == "cost")
    line = next(trace for trace in chart.data if trace["meta"] == "reviewing all")
    assert "reviewing all (45,000)" in costs.frame.standing and np.interp(25, line["x"], line["y"]) == pytest.approx(
        45_000
    )


def test_a_larger_gain_is_more():
    frame = view_at(objective="costs", costs="-50~100~300~-50").frame
    assert "gain" in frame.headline and re.search(r"more than with no review", frame.standing)


@pytest.mark.parametrize(
    "flags",
    [
        "calibrate {file} --costs accuracy --weight w --max-weight 9",
        "calibrate {file} --delta 0.1 --no-guarantee --weight w --max-weight 9",
        "calibrate {file} --delta 0.1 --pick-best",
        "calibrate {file} --sensitivity 0.9 --each-class",
        "calibrate {file} --delta 0.1 --each-class --band symmetric",
        "calibrate {file} --gamma 0.1 --label= --reviewer-accuracy 0.9",
        "calibrate {file} --costs accuracy --scale measurement --direction higher --recalibrate none",
        "check {rule} {file} --dates day-first",
        "check {rule} {file} --every month",
        "check {rule} {file} --other-cost 3",
    ],
)
def test_an_option_that_cannot_apply_is_refused(run, tmp_path, flags):
    drawn().assign(w=2).to_csv(file := tmp_path / "rows.csv", index=False)
    indecision.calibrate(file, delta=0.1, out=(rule := tmp_path / "r.json"))
    code, _, said = run(*flags.format(file=file, rule=rule).split())
    assert code == 2 and flags.split("--")[-1].split()[0].replace("-", "_") in said.replace("-", "_")


@pytest.mark.parametrize("keywords", [{"by": "absent"}, {"more_labels": True, "max_gamma": 0.9}])
def test_python_refuses_at_once_what_the_command_refuses(keywords):
    with pytest.raises(ValueError, match=r"absent|More labels"):
        indecision.calibrate(drawn(), delta=0.1, **keywords)


def test_a_report_leads_with_its_worst_check(tmp_path):
    fit, later = indecision.calibrate(drawn(), delta=0.05), drawn(60_000, seed=1)
    checks = fit.check(later), fit.check(later.assign(y=later.y.mask(later.index % 5 == 0, 1 - later.y)))
    fit.report(tmp_path / "r.html", *checks)
    body = (tmp_path / "r.html").read_text().split("<main>")[1]
    assert [check.verdict for check in checks] == ["confirmed", "contradicted"]
    assert 0 < body.index("The rule fails on this file") < body.index("ind-signed") < body.index("The rule holds")


def test_check_shows_the_rows_of_frequent_units_beside_the_promised_rate():
    fit, rows = indecision.calibrate(drawn(), delta=0.05), drawn(9000, seed=3)
    frequent = rows.index >= 3000
    rows = rows.assign(patient=np.where(frequent, 3000 + rows.index // 40, rows.index))
    rows = rows.assign(y=rows.y.mask(frequent & (rows.index % 5 == 0), 1 - rows.y))
    found, said = fit.check(rows, unit="patient").to_dict(), fit.decide(rows)
    assert found["all_rows"]["risk"]["rate"] == pytest.approx((said != rows.y).mean())
    assert found["risk"]["rate"] < 0.06 and any("on all rows" in notice for notice in found["notices"])


def test_no_stray_cell_reaches_a_rule_file_or_a_report(tmp_path):
    rows = drawn().assign(rival=lambda rows: rows.p**2).astype(str)
    rows.loc[5, "y"] = rows.loc[6, "p"] = rows.loc[7, "rival"] = "ask the front desk"
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    fit = indecision.calibrate(path, score="p", delta=0.05, compare="rival", out=tmp_path / "r.json")
    fit.report(tmp_path / "r.html", fit.check(path))
    assert "front desk" in repr(fit)
    assert not any("front desk" in (tmp_path / name).read_text() for name in ("r.json", "r.html"))


def test_no_output_replaces_the_data(tmp_path):
    drawn().to_csv(path := tmp_path / "rows.csv", index=False)
    fit, before = indecision.calibrate(path, delta=0.05), path.read_bytes()
    for write in (fit.save, fit.report):
        with pytest.raises(ValueError, match="input"):
            write(path, force=True)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("wrong", "right"), [("recall", "sensitivity"), ("precision", "ppv"), ("coverage", "gamma"), ("accuracy", "delta")]
)
def test_another_librarys_keyword_is_pointed_to_ours(wrong, right):
    with pytest.raises(TypeError, match=f"use {right}="):
        indecision.calibrate(drawn(), **{wrong: 0.9})


def test_a_limit_with_too_few_rows_leaves_its_class_undecided_whichever_way_it_is_stated():
    as_error = indecision.calibrate(drawn(), alpha=0.0001, npv=0.9)
    as_rate = indecision.calibrate(drawn(), specificity=0.9999, npv=0.9)
    assert as_error.rule == as_rate.rule and as_error.not_met == ["alpha"]


def test_costs_with_an_index_are_matched_to_the_classes_by_name():
    rows = drawn().replace({"y": {0: "well", 1: "ill"}})
    costs = pd.DataFrame([[0, 40], [10, 0]], index=["ill", "well"], columns=["ill", "well"])
    named = indecision.calibrate(rows, positive="ill", costs=costs, abstain_cost=pd.Series({"ill": 2, "well": 3}))
    assert named.rule == indecision.calibrate(rows, positive="ill", costs=[[0, 10], [40, 0]], abstain_cost=[3, 2]).rule
    with pytest.raises(ValueError, match="the classes are"):
        indecision.calibrate(rows, positive="ill", costs=costs.rename(columns=str.swapcase).add_suffix(" said"))


@pytest.mark.parametrize("option", ["each_group", "by"])
def test_a_stray_note_in_a_column_of_groups_reaches_no_output(option, tmp_path):
    rows = drawn().assign(site=np.where(np.arange(3000) % 2, "north", "south"))
    rows.loc[5, "site"] = "ring on Tuesday about the biopsy"
    indecision.calibrate(rows, delta=0.08, out=tmp_path / "r.json", report=tmp_path / "r.html", **{option: "site"})
    written = (tmp_path / "r.json").read_text() + (tmp_path / "r.html").read_text()
    assert "north" in written and "biopsy" not in written


def test_a_fit_remembers_the_file_that_it_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drawn().to_csv("in.csv", index=False)
    digest, fit = (
        hashlib.sha256((tmp_path / "in.csv").read_bytes()).hexdigest(),
        indecision.calibrate("in.csv", delta=0.05),
    )
    drawn(seed=1).to_csv("in.csv", index=False)
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    with pytest.raises(ValueError, match=r"in\.csv"):
        fit.save("../in.csv", force=True)
    fit.save("rule.json")
    assert digest in (tmp_path / "below" / "rule.json").read_text()
