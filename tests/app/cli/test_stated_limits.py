"""Each new way to state a limit, from the command through the rule file to `check` and the report."""

import html
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from indecision_app.cli import main
from indecision_app.study.examples import example_path

ADULT = (example_path("adult"), "--score=p_boosted", "--positive=over 50K")


@pytest.fixture
def say(capsys):
    def call(*arguments):
        main(list(map(str, arguments)))
        return "".join(capsys.readouterr())

    return call


def decided(run, rule, path):
    out = rule.with_name("decided.csv")
    assert run("apply", rule, path, "--out", out, "--force")[0] == 0
    return pd.read_csv(out)


def test_the_four_rates_are_those_of_the_rows(run, scored, tmp_path):
    _, made, _ = run(
        "calibrate", path := scored(), "--score=score", "--ppv=90%", "--npv=0.85", "--out", rule := tmp_path / "r.json"
    )
    rows = decided(run, rule, path)
    yes, said = rows.actual == "yes", rows.decision
    counted = {
        "ppv": yes[said == "yes"],
        "npv": ~yes[said == "no"],
        "sensitivity": said[yes] != "no",
        "specificity": said[~yes] != "yes",
    }
    for name, right in counted.items():
        assert made[name] == pytest.approx(right.mean())
        assert made["intervals"][name] == pytest.approx(tuple(stats.binomtest(right.sum(), len(right)).proportion_ci()))
    code, checked, _ = run("check", rule, scored("weak.csv", gap=1.0))
    assert (code, checked["ppv"]["limit"], checked["verdict"]) == (1, 0.9, "contradicted")


def test_a_rule_out_test_decides_one_side_and_says_so(run, say, scored, tmp_path):
    arguments = ("calibrate", path := scored(), "--score=score", "--sensitivity=0.98")
    rule = tmp_path / "r.json"
    assert run(*arguments, "--out", rule)[1]["decisions"]["yes"] == 0
    assert "“yes” is never decided, since no limit is set for it" in say(*arguments)
    assert "since no threshold can promise a PPV of 99.99% for it" in say(*arguments, "--ppv=0.9999")
    run(*arguments, "--ppv=0.9999", "--out", rule)
    assert run("check", rule, path)[1]["verdict"] in ("confirmed", "consistent")


def test_beta_alone_mirrors_alpha_alone(run, scored):
    one = run("calibrate", path := scored(), "--score=score", "--beta=0.1")[1]
    other = run("calibrate", path, "--score=score", "--alpha=0.1", "--positive=no", "--direction=lower")[1]
    assert one["decisions"] == other["decisions"] and one["gamma"] == 0


def test_check_finds_the_one_group_that_fails(run, scored, tmp_path):
    run(
        "calibrate",
        scored(),
        "--score=score",
        "--delta=0.15",
        "--each-group=site",
        "--out",
        rule := tmp_path / "r.json",
    )
    rows = pd.read_csv(later := scored("later.csv", n=8000, seed=1))
    assert run("check", rule, later)[0] == 0
    few = rows.index[rows.site == "hard"][:900]
    rows.loc[few, "actual"] = rows.actual[few].to_numpy()[::-1]
    rows[(rows.site == "easy") | rows.index.isin(few)].to_csv(later, index=False)
    code, checked, _ = run("check", rule, later)
    failing = [cell["cell"] for cell in checked["within"] if cell["interval"][0] > 0.15]
    assert (code, failing) == (1, [["hard"]])


def test_each_class_of_the_digits(run, tmp_path):
    arguments = (
        "calibrate",
        path := example_path("digits"),
        "--delta=0.02",
        "--no-guarantee",
        "--out",
        rule := tmp_path / "r.json",
    )
    worst = []
    for flags in ([], ["--each-class"]):
        run(*arguments, *flags)
        rows = decided(run, rule, path).query("decision != 'undecided'")
        worst.append((rows.digit != rows.decision.astype(int)).groupby(rows.decision).mean().max())
    assert worst[0] > 0.02 >= worst[1]


def test_a_clinic_sees_other_counts_than_its_study(run, tmp_path):
    random = np.random.default_rng(0)
    ill = random.random(3000) < 0.4
    pd.DataFrame({"ill": 1 * ill, "marker": random.normal(5 + 2 * ill)}).to_csv(
        path := tmp_path / "study.csv", index=False
    )
    arguments = ("calibrate", path, "--sensitivity=0.99", "--specificity=0.9", "--out", rule := tmp_path / "r.json")
    clinic, rows = run(*arguments, "--prevalence=10%")[1], decided(run, rule, path)
    shares = pd.crosstab(rows.ill, rows.decision, normalize="index").mul([0.9, 0.1], axis=0)
    assert (clinic["gamma"], clinic["ppv"]) == pytest.approx(
        (shares.undecided.sum(), shares["1"][1] / shares["1"].sum())
    )
    assert run("check", rule, path)[1]["ppv"]["rate"] == pytest.approx(clinic["ppv"])
    assert run("check", rule, path, "--prevalence=0.5")[1]["ppv"]["rate"] > clinic["ppv"] + 0.2


def test_weights_reach_every_figure(run, scored, tmp_path):
    rows = pd.read_csv(path := scored()).assign(w=lambda rows: np.where(rows.site == "hard", 3, 1))
    rows.to_csv(path, index=False)
    arguments = ("calibrate", path, "--score=score", "--delta=0.15", "--weight=w", "--out", rule := tmp_path / "r.json")
    made, rows = run(*arguments, "--max-weight=4")[1], decided(run, rule, path)
    kept = rows[rows.decision != "undecided"]
    assert made["risk"] == pytest.approx(np.average(kept.decision != kept.actual, weights=kept.w))
    assert (made["gamma"], made["promise"]["max_weight"]) == pytest.approx((1 - kept.w.sum() / rows.w.sum(), 4))
    assert run("check", rule, path)[1]["risk"]["rate"] == pytest.approx(made["risk"])
    rows.assign(w=-rows.w).to_csv(path, index=False)
    assert "Every weight must be a number, 0 or more" in run(*arguments)[2]


def test_a_repeated_identifier_is_asked_about_before_a_promise(run, scored, tmp_path):
    rows = pd.read_csv(scored(n=600)).rename_axis("patient_id").reset_index()
    pd.concat([rows] * 4).to_csv(path := tmp_path / "visits.csv", index=False)
    arguments = ("calibrate", path, "--score=score", "--delta=0.15", "--out", rule := tmp_path / "r.json")
    assert run(*arguments)[1]["flag"] == "--unit" and run(*arguments, "--no-guarantee")[0] == 0
    assert (
        run(*arguments, "--unit=patient_id")[1]["rule"] == run("calibrate", scored(n=600), *arguments[2:4])[1]["rule"]
    )
    assert run("check", rule, path)[1]["risk"]["trials"] <= 600
    run("calibrate", scored(), *arguments[2:])
    assert run("check", rule, path)[1]["flag"] == "--unit"


def test_a_promised_cap_is_checked(run, scored, tmp_path):
    arguments = ("calibrate", path := scored(), "--score=score", "--delta=0.12", "--out", rule := tmp_path / "r.json")
    code, refused, _ = run(*arguments, "--max-gamma=0.05")
    assert (code, refused["cause"]) == (1, "cap")
    nearest = re.search(r"nearest is an error rate of (.*%)", refused["error"])[1]
    assert run(*arguments, "--max-gamma=0.05", "--delta", nearest)[0] == 0
    assert run(*arguments, "--max-gamma", refused["best"])[1]["promise"]["max_gamma"] == refused["best"]
    rows = pd.read_csv(path)
    rows.assign(score=special.expit(special.logit(rows.score) / 2)).to_csv(path, index=False)
    assert run("check", rule, path)[1]["verdict"] == "contradicted"


def test_reviewers_mistakes_count(run, tmp_path):
    arguments = ("calibrate", *ADULT, "--delta=0.05", "--report", report := tmp_path / "r.html")
    made = run(*arguments)[1]
    assert "assume that reviewers are always right" in report.read_text()
    assert run(*arguments, "--reviewer-accuracy=0.9")[1]["system_errors"] == pytest.approx(
        made["system_errors"] + 0.1 * made["gamma"]
    )
    mistakes = int(re.search(r"the whole system makes (\d+) mistakes", report.read_text())[1])
    assert mistakes == pytest.approx(1000 * made["system_errors"] + 100 * made["gamma"], abs=1)


@pytest.mark.parametrize(
    "flags",
    [
        "--ppv 0.8 --specificity 0.9 --each-group site --max-gamma 0.95",
        "--delta 0.15 --each-class --prevalence 0.3 --reviewer-accuracy 0.9",
        "--delta 0.2 --weight loan --max-weight 600",
        "--delta 0.15 --correct actual",
        "--costs balanced --abstain-cost 0.2 --prevalence 0.2 --reviewer-accuracy 0.95",
    ],
)
def test_a_reports_command_reproduces_it(run, scored, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    made = run("calibrate", scored().name, "--score=score", *flags.split(), "--report=r.html")[1]
    command = html.unescape(re.search(r"<pre>indecision (.*?)</pre>", (tmp_path / "r.html").read_text())[1])
    again = run(*shlex.split(command))[1]
    assert [again[key] for key in ("rule", "promise", "target")] == [made[key] for key in ("rule", "promise", "target")]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--alpha 0.1 --specificity 0.8", "same errors twice"),
        ("--gamma 0.3 --max-gamma 0.2", "contradicts"),
        ("--delta 0.1 --ppv 0.9", "--delta does not go with --ppv"),
        ("--ppv 0.9 --gamma 0.2", "give --max-gamma"),
        ("--costs accuracy --each-class", "--each-class does not go with --costs"),
        ("--delta 0.1 --each-group score", "cannot give the groups"),
        ("--delta 0.1 --each-group loan", "too many for groups"),
        ("--delta 0.1 --weight loan --prevalence 0.1", "not both"),
        ("--delta 0.1 --reviewer-accuracy 90", "reviewer_accuracy must be"),
        ("--alpha 0.1 --correct actual", "accepted or escalated"),
    ],
)
def test_contradictions_name_the_cause(run, scored, flags, cause):
    code, _, said = run("calibrate", scored(), "--score=score", *flags.split())
    assert code == 2 and cause in said


def test_a_report_holds_no_row(run, tmp_path):
    random = np.random.default_rng(0)
    scores = random.dirichlet([0.3] * 3, 300).round(7)
    rows = (
        pd.DataFrame(scores, columns=list("abc"))
        .astype(str)
        .assign(y=np.array(list("abc"))[scores.argmax(1)], name="Zed")
    )
    rows.loc[3, "a"] = "see Zed's file"
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    run("calibrate", path, "--gamma=0.2", "--report", report := tmp_path / "r.html")
    text = report.read_text()
    assert "Zed" not in text and '"triangle","title"' not in text and "1 of 300 rows has no usable score" in text
