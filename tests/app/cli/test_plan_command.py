"""`indecision plan`, with sheets that a spreadsheet has sorted and saved."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special

from indecision_app.exports import RuleFile
from indecision_app.study import forecast

STORED = Path(__file__).parents[1] / "stored"
TARGET = ("--delta", "5%", "--labels", 600)


@pytest.fixture(autouse=True)
def brief_estimate(monkeypatch):
    monkeypatch.setattr(forecast, "BUDGETS", (500,))
    monkeypatch.setattr(forecast, "MOST_RUNS", 4)


@pytest.fixture
def cases(tmp_path):
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 6000)
    table = pd.DataFrame(
        {"id": [f"0{k}" for k in range(6000)], "p": special.expit(2 * random.normal(2 * y) - 2).round(3)}
    )
    table["note"] = random.choice(["=1+1", "naïve, plain"], 6000)
    table.to_csv(tmp_path / "pool.csv", index=False)
    return table.assign(y=np.array(["legit", "fraud"])[y])


def read(path):
    return pd.read_excel(path, dtype=str, engine="openpyxl") if path.suffix == ".xlsx" else pd.read_csv(path, dtype=str)


def fill(path, cases, edit=lambda sheet: sheet):
    sheet = read(path)
    sheet["truth"] = cases.set_index("id").y[sheet.id].str.upper().to_numpy()
    sheet = edit(sheet.assign(p=sheet.p.astype(float)).sort_values("p"))
    filled = path.with_name(f"filled {path.stem}.csv")
    sheet.to_csv(filled, index=False, sep=";", decimal=",")
    return filled


@pytest.fixture
def main_sheet(run, cases, tmp_path):
    run("plan", tmp_path / "pool.csv", *TARGET, "--out", tmp_path / "pilot.csv")
    code, _, said = run(
        "plan", tmp_path / "pool.csv", fill(tmp_path / "pilot.csv", cases), "--out", tmp_path / "main.xlsx"
    )
    assert code == 0, said
    return tmp_path / "main.xlsx"


def test_without_a_budget_there_is_only_the_estimate(run, cases, tmp_path):
    code, figures, _ = run("plan", tmp_path / "pool.csv", "--delta", 0.05)
    assert code == 0 and figures["expected"]["best_case"] == pytest.approx(0.435, abs=0.03) and "plan" not in figures
    assert run("plan", tmp_path / "pool.csv", "--delta", 0.05, "--out", tmp_path / "sheet.csv")[0] == 2
    assert run("plan", tmp_path / "pool.csv", "--delta", 0.05, "--labels", 20)[0] == 1


def test_a_sheet_has_the_rows_own_cells_as_text_and_never_replaces_labels(run, cases, tmp_path):
    out = tmp_path / "pilot.csv"
    code, figures, _ = run("plan", tmp_path / "pool.csv", *TARGET, "--out", out)
    sheet = read(out)
    assert code == 0 and (figures["stage"], figures["to_label"]) == ("pilot", len(sheet))
    assert list(sheet) == ["id", "p", "note", "truth", "indecision_row", "indecision_plan"] and sheet.truth.isna().all()
    own = cases.iloc[sheet.indecision_row.astype(int) - 1]
    assert sheet.id.tolist() == own.id.tolist() and set(sheet.note) == {"'=1+1", "naïve, plain"}
    assert run("plan", tmp_path / "pool.csv", *TARGET, "--out", out)[0] == 0
    sheet.assign(truth="fraud").to_csv(out, index=False)
    assert run("plan", tmp_path / "pool.csv", *TARGET, "--out", out)[0] == 2 and read(out).truth.notna().all()


def test_the_main_sheet_and_the_pool_are_enough_for_the_rule(run, cases, main_sheet, tmp_path):
    filled, rule = fill(main_sheet, cases), tmp_path / "rule.json"
    assert set(read(main_sheet).note) == {"=1+1", "naïve, plain"}
    code, figures, said = run("plan", tmp_path / "pool.csv", filled, "--out", rule, "--report", tmp_path / "r.html")
    assert code == 0, said
    saved = RuleFile.load(rule)
    decisions = saved.rule.decide(cases.p.to_numpy())
    assert saved.layout.classes == ("LEGIT", "FRAUD") and figures["gamma"] == np.mean(decisions < 0)
    assert (figures["stage"], figures["blank"], figures["sensitivity"]) == ("done", 0, None)
    assert "indecision plan pool.csv filled.csv" in (tmp_path / "r.html").read_text()
    with_pilot = run("plan", tmp_path / "pool.csv", *TARGET, tmp_path / "filled pilot.csv", filled)[1]
    assert with_pilot["rule"] == figures["rule"]
    for command in (("calibrate", filled, "--delta", 0.1), ("check", rule, filled), ("plan", filled, *TARGET)):
        code, _, said = run(*command)
        assert code == 2 and "is a sheet" in said


def test_a_pool_with_ties_may_be_put_in_another_order(run, cases, main_sheet, tmp_path):
    filled = fill(main_sheet, cases, lambda sheet: sheet[:-1])
    cases.drop(columns="y").sample(frac=1, random_state=0).to_csv(tmp_path / "shuffled.csv", index=False)
    before, after = (run("plan", tmp_path / name, filled)[1] for name in ("pool.csv", "shuffled.csv"))
    assert after == before and before["blank"] == 1


def test_a_sheet_may_be_shared_out_among_labellers(run, cases, main_sheet, tmp_path):
    whole = run("plan", tmp_path / "pool.csv", fill(main_sheet, cases))[1]
    first = fill(main_sheet, cases, lambda sheet: sheet[:300]).rename(tmp_path / "first.csv")
    second = fill(main_sheet, cases, lambda sheet: sheet.assign(truth=sheet.truth.mask(np.arange(len(sheet)) < 300)))
    assert run("plan", tmp_path / "pool.csv", first, second)[1] == whole


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (lambda sheet: sheet.assign(p=sheet.p.to_numpy()[::-1], id="x"), "do not match their ids"),
        (lambda sheet: sheet.assign(indecision_plan=sheet.indecision_plan.str.replace("0.05", "0.06")), "another plan"),
        (lambda sheet: sheet.assign(indecision_plan=sheet.indecision_plan.str[:20]), "damaged"),
        (lambda sheet: sheet.assign(indecision_plan=sheet.indecision_plan.str.replace("plan1", "plan2")), "version 2"),
        (lambda sheet: sheet.drop(columns="indecision_row"), "not a whole sheet"),
        (lambda sheet: sheet.assign(truth=None), "None of the"),
        (lambda sheet: sheet.rename(columns={"truth": "verdict"}), 'no column "truth"'),
        (lambda sheet: pd.concat([sheet, sheet[:1].assign(truth="FRAUD")]), "repeats a row"),
    ],
)
def test_a_sheet_that_was_spoilt_is_refused_with_the_cause(run, cases, main_sheet, tmp_path, edit, why):
    code, _, said = run("plan", tmp_path / "pool.csv", fill(main_sheet, cases, edit))
    assert code == 2 and why in said


def test_a_sheet_of_version_1_still_gives_its_rule(run):
    code, figures, said = run("plan", STORED / "pool.v1.csv", STORED / "sheet.v1.csv")
    assert code == 0, said
    assert figures["blank"] == 0 and figures["rule"] == json.loads((STORED / "planned.v3.json").read_text())["rule"]
    assert RuleFile.load(STORED / "planned.v3.json").plan.labels == 200
