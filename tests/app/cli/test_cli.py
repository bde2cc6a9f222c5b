import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.metrics import roc_auc_score

import indecision_core as ic
from indecision_app.cli import main
from indecision_app.exports import RuleFile
from indecision_app.exports.report import command

TARGETS = [
    "--delta 0.1",
    "--delta 10% --no-guarantee --band free",
    "--gamma 0.3",
    "--alpha 0.05",
    "--alpha 0.05 --beta 0.1 --confidence 0.9",
    "--alpha 0.05 --gamma 0.2 --rates paper --no-guarantee",
    "--costs=-1,4;9,0.5 --abstain-cost 0.5,2",
    "--costs 0,50;1,0 --amount loan --abstain-cost 20 --max-gamma 0.1 --recalibrate logistic",
    "--costs balanced --shares 0.9,0.1",
    "--delta 0.1 --scale measurement",
]


def test_inspect(run, scored):
    rows = pd.read_csv(path := scored())
    code, found, _ = run("inspect", path)
    assert (code, found["rows"], found["label"], found["positive"]) == (0, 4000, "actual", "yes")
    assert found["auc"] == pytest.approx(roc_auc_score(rows.actual, rows.score))


def test_calibrate_is_the_library(run, scored):
    rows = pd.read_csv(path := scored())
    expected, found = (
        ic.for_error(ic.Sample(rows.score, rows.actual == "yes"), 0.1),
        run("calibrate", path, "--delta=0.1")[1],
    )
    assert (found["gamma"], found["risk"], found["rule"]) == (expected.gamma, expected.risk, expected.rule.to_dict())


@pytest.mark.parametrize("target", TARGETS)
def test_calibrate_apply_check_and_reproduce(run, scored, tmp_path, monkeypatch, capsys, target):
    monkeypatch.chdir(tmp_path)
    code, found, _ = run("calibrate", path := scored(), *target.split(), "--out=rule.json", "--report=report.html")
    assert code == 0 and run("apply", "rule.json", path, "--out=out.csv")[0] == 0
    out = pd.read_csv("out.csv")
    assert out.drop(columns="decision").equals(pd.read_csv(path))
    decided = out[out.decision != "undecided"]
    assert (1 - len(decided) / len(out), (decided.decision != decided.actual).mean()) == pytest.approx(
        (found["gamma"], found["risk"])
    )
    assert run("check", "rule.json", path)[1]["risk"]["rate"] == pytest.approx(found["risk"])
    assert run(*shlex.split(command(RuleFile.load("rule.json")))[1:])[1]["rule"] == found["rule"]
    assert main(["calibrate", str(path), *target.split()]) == 0 and "1,000 cases" in capsys.readouterr().out


def test_verdicts_groups_and_models(run, scored, tmp_path):
    rule = tmp_path / "rule.json"
    found = run("calibrate", scored(), "--delta=0.1", "--out", rule, "--by=site", "--compare=old", "--more-labels")[1]
    assert found["groups"]["hard"]["risk"]["interval"][0] > found["groups"]["easy"]["risk"]["interval"][1]
    assert found["models"]["score"] == found["gamma"] < (found["models"]["old"] or 1)
    assert found["estimated_gamma"]["10"] < found["estimated_gamma"]["2"] < found["gamma"]
    for n, gap, code, verdict in ((4000, 3, 0, "confirmed"), (60, 2, 0, "consistent"), (4000, 1, 1, "contradicted")):
        checked = run("check", rule, scored("second.csv", n, seed=2, gap=gap))
        assert (checked[0], checked[1]["verdict"]) == (code, verdict)


def test_an_unreachable_target_exits_1_and_writes_nothing(run, scored, tmp_path):
    code, found, said = run("calibrate", scored(gap=0.3), "--delta=0.01", "--out", tmp_path / "rule.json")
    assert (code, found["cause"]) == (1, "weak_scores") and "too weak" in said
    assert not (tmp_path / "rule.json").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--delta 0", "above 0"),
        ("--delta 5", "5% is 0.05"),
        ("--delta nan", "not a number"),
        ("", "Give a target"),
        ("--delta 0.1 --gamma 0.1", "--gamma does not go with --delta"),
        ("--max-gamma 0.1", "Give a target"),
        ("--alpha 0.1 --rates paper", "--no-guarantee"),
        ("--costs 0,1;,0", "not a number"),
        ("--costs 0,1,2;1,0,2", "shape"),
        ("--delta 0.1 --label missing", "missing"),
        ("--delta 0.1 --out scores.csv", "is the input file"),
        ("--delta 0.1 --out nowhere/rule.json", "Cannot write"),
    ],
)
def test_bad_input_exits_2(run, scored, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    code, found, said = run("calibrate", scored(), *arguments.split())
    assert code == 2 and cause in said and cause in found["error"]


def test_a_question_names_the_candidates_and_the_flag(run, tmp_path):
    (path := tmp_path / "two.csv").write_text("a,b,score\n0,1,0.2\n1,1,0.7\n1,0,0.4\n0,0,0.6\n")
    code, found, said = run("inspect", path)
    assert (code, found["candidates"]) == (2, ["a", "b"]) and "--label" in said


def test_a_missing_file_is_a_message_in_a_real_process(tmp_path):
    root = Path(__file__).parents[3]
    done = subprocess.run(
        [sys.executable, "-m", "indecision_app", "inspect", tmp_path / "no.csv"],
        cwd=root,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "no.csv" in done.stderr and "Traceback" not in done.stderr


def test_a_count_column_is_the_rows_behind_it(run, scored, tmp_path):
    rows = pd.read_csv(scored())[["actual", "score"]].round(2)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    rows.value_counts().reset_index().to_csv(tmp_path / "grouped.csv", index=False)
    one, other = (run("calibrate", tmp_path / name, "--delta=0.1")[1] for name in ("rows.csv", "grouped.csv"))
    assert one["rule"] == other["rule"] and np.isclose(one["gamma"], other["gamma"])


def test_columns_lined_up_with_spaces_may_have_empty_cells(run, tmp_path):
    rows = [
        ("1:no", "1:no", "", 0.9),
        ("2:yes", "2:yes", "", 0.8),
        ("1:no", "2:yes", "+", 0.6),
        ("2:yes", "2:yes", "", 0.55),
    ]
    lines = [
        f"{i + 1:>9}{truth:>11}{said:>11}{mark:>4}{sure:>8.3f}" for i, (truth, said, mark, sure) in enumerate(rows)
    ]
    header = "=== Predictions on test data ===\n\n    inst#     actual  predicted error prediction\n"
    (tmp_path / "weka.txt").write_text(header + "\n".join(lines))
    found = run("inspect", tmp_path / "weka.txt")[1]
    assert (found["rows"], found["auc"], found["accuracy"]) == (4, 0.75, 0.75)


def test_leverage_is_not_taken_for_a_prediction(run, tmp_path):
    (tmp_path / "broom.csv").write_text("y,.fitted,.hat\n0,-3.1,0.06\n1,2.4,0.02\n1,-0.2,0.05\n0,0.3,0.01\n")
    assert ".fitted" in run("inspect", tmp_path / "broom.csv")[1]["candidates"]


def test_flagging_nobody_is_said_in_words(run, tmp_path):
    (tmp_path / "f.csv").write_text("y,p\n0,1\n1,1\n0,1\n0,.2\n")
    found = run("calibrate", tmp_path / "f.csv", "--costs=0,1;1,0", "--report", tmp_path / "report.html")[1]
    assert "flags nobody" in found["best_threshold"]["in_words"]
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count(
        "<p>With no review, the threshold that did best on this file flags nobody"
    ) == 1


def test_a_rule_meets_only_its_own_scale(run, scored, tmp_path):
    rows, rule, out = pd.read_csv(path := scored()), tmp_path / "rule.json", tmp_path / "out.csv"
    rows.assign(score=special.logit(rows.score)).to_csv(logits := tmp_path / "logits.csv", index=False)
    made = run("calibrate", logits, "--score=score", "--scale=logit", "--delta=0.1", "--out", rule)[1]
    for arguments in (("apply", rule, path, "--out", out), ("check", rule, path)):
        code, found, _ = run(*arguments)
        assert (code, found["flag"]) == (2, "--scale") and not (arguments[0] == "apply" and out.exists())
        assert run(*arguments, "--scale=probability")[1]["decisions"] == made["decisions"]
    run("calibrate", path, "--scale=logit", "--gamma=0.2", "--out", rule)
    assert run("apply", rule, path, "--out", out, "--force")[1]["decisions"]["undecided"] == 800


def test_a_share_to_review_is_no_limit_on_a_second_file(run, scored, tmp_path):
    run("calibrate", scored(n=200), "--gamma=0.2", "--out", rule := tmp_path / "rule.json")
    code, found, _ = run("check", rule, scored("second.csv", 20_000, seed=1, gap=1.5))
    assert (code, found["verdict"]) == (0, "described") and found["gamma"]["interval"][0] > 0.2


def test_an_audit_is_weighted_back_and_promises_nothing(run, scored, tmp_path):
    run("calibrate", scored(), "--alpha=0.05", "--beta=0.1", "--out", rule := tmp_path / "rule.json")
    run("apply", rule, later := scored("later.csv", 20_000, seed=1, gap=1.3), "--out", tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv")
    audited = (rows.decision == "undecided") | (np.random.default_rng(0).random(len(rows)) < 0.1)
    rows.assign(actual=rows.actual.where(audited)).drop(columns="decision").to_csv(
        some := tmp_path / "a.csv", index=False
    )
    (code, found, _), whole = run("check", rule, some), run("check", rule, later)[1]
    assert (code, found["weighted"], found["decisions"]) == (1, True, whole["decisions"])
    assert found["type2"]["rate"] == pytest.approx(whole["type2"]["rate"], abs=0.02)
    assert found["type2"]["events"] / found["type2"]["trials"] < 0.1  # unweighted, it would pass
    assert run("calibrate", some, "--delta=0.2")[1]["cause"] == "uneven_labels"


def test_rivals_have_their_own_direction_and_meet_the_users_target(run, scored, tmp_path):
    rows = pd.read_csv(scored())
    rows.assign(marker=(20 - special.logit(rows.score)).round(6)).to_csv(path := tmp_path / "rivals.csv", index=False)
    options = ("calibrate", path, "--score=old", "--alpha=0.1", "--beta=0.1")
    alone = run("calibrate", path, "--score=score", *options[3:])[1]["gamma"]
    for entry in ("marker", "marker:lower", "marker:measurement:lower"):
        found = run(*options, "--compare", entry)[1]
        assert found["models"] == {"old": found["gamma"], "marker": alone} and alone < found["gamma"]
    assert run(*options, "--compare=marker:higher")[1]["models"]["marker"] > found["gamma"]


def test_a_reports_command_keeps_the_encoding_and_the_answers(run, scored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pd.read_csv(scored()).replace({"yes": "да", "no": "нет"})
    rows.loc[:99, "actual"] = "-100"
    rows.to_csv("ru.csv", index=False, encoding="cp1251")
    answers = ("--encoding=cp1251", "--label=actual", "--positive=да", "--ignore=-100")
    found = run("calibrate", "ru.csv", *answers, "--delta=0.1", "--out=rule.json")[1]
    assert run(*shlex.split(command(RuleFile.load("rule.json")))[1:])[1] == found


def test_a_marker_under_one_is_no_probability(run, tmp_path):
    random = np.random.default_rng(0)
    ill = random.random(500) < 0.3
    pd.DataFrame({"disease": 1 * ill, "troponin": np.exp(random.normal(1.5 * ill - 4.5, 0.8)).round(3)}).to_csv(
        path := tmp_path / "t.csv", index=False
    )
    assert pd.read_csv(path).troponin.max() < 1 and run("inspect", path)[1]["scale"] == "measurement"
