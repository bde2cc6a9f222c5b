"""What a fit hands to other people: the flow, the tables, the methods paragraph and the report."""

import pickle
import re

import pandas as pd
import pytest

import indecision
from indecision_app.cli import main
from indecision_app.study.examples import example_path

CREDIT = {"label": "outcome", "score": "p_default", "positive": "defaults"}
LOANS = pd.read_csv(example_path("credit"))
FIRST, SECOND = LOANS[:4000], LOANS[4000:]


@pytest.fixture(scope="module")
def fit():
    words = {"cases": "loans", "undecided": "seen by a clerk", "volume": 4000, "title": "Q3 <b>policy</b>"}
    return indecision.calibrate(FIRST, **CREDIT, ppv=0.6, npv=0.9, names=["good", "bad"], by="sex", **words)


def test_the_flow_accounts_for_every_case(fit):
    said = fit.decide(FIRST)
    expected = []
    for name, shown in (("repays", "good"), (None, ""), ("defaults", "bad")):
        own = FIRST.outcome[said == name] if name else FIRST.outcome[said.isna()]
        right = (own == name).sum()
        outcomes = [f"{right:,} right", f"{len(own) - right:,} wrong", f"{len(own):,} decided “{shown}”"]
        expected += outcomes if name else [f"{len(own):,} seen by a clerk"]
    figure = fit.charts["flow"]
    assert [note.text for note in figure.layout.annotations] == expected
    assert figure.layout.title.text == "What happens to 4,000 loans"


@pytest.mark.parametrize("name", ["digits", "answers"])
def test_the_flow_of_many_classes_or_of_answers(name):
    fit = indecision.calibrate(example_path(name), delta=0.05, reviewer_accuracy=0.9)
    notes = [note.text.split(" ", 1) for note in fit.charts["flow"].layout.annotations]
    totals = {kind: sum(float(count) for count, own in notes if own == kind) for kind in ("right", "wrong")}
    assert sum(totals.values()) == pytest.approx(1000)
    assert totals["wrong"] == pytest.approx(1000 * fit.to_dict()["system_errors"], abs=0.51)


def test_every_table_is_numbers(fit):
    counts = pd.crosstab(FIRST.outcome, fit.decide(FIRST).fillna("-"))
    assert fit.tables["confusion"].loc["bad"].tolist() == counts.loc["defaults", ["repays", "defaults", "-"]].tolist()
    assert fit.tables["thresholds"].value.tolist() == [fit.rule.lower, fit.rule.upper]
    others = [
        indecision.calibrate(LOANS, **CREDIT, costs=[[0, 1], [4, 0]], abstain_cost=0.3, prevalence=0.1),
        indecision.calibrate(LOANS, **CREDIT, delta=0.14, each_group="sex", compare="credit_amount"),
        indecision.calibrate(LOANS, **CREDIT, delta=0.12, more_labels=True),
        indecision.calibrate(LOANS, **CREDIT, alpha=0.05, beta=0.2),
        fit.check(SECOND.assign(day=pd.date_range("2026-01-01", periods=2000, freq="h")), time="day", by="sex"),
    ]
    tables = [table for own in (fit, *others) for table in own.tables.items()]
    assert all(len(table) and (table.dtypes == "float64").all() for _, table in tables)
    assert {name for name, _ in tables} == {
        *("rates", "confusion", "weighted_confusion", "thresholds", "costs", "each_group", "within", "models"),
        *("more_labels", "error_types", "groups", "groups_by_truth", "periods"),
    }
    assert others[0].tables["costs"].cost.sum() == pytest.approx(1000 * others[0].to_dict()["cost_on_file"])


def test_the_methods_paragraph_has_the_fits_own_figures(fit):
    found, text = fit.to_dict(), fit.methods(fit.check(SECOND))
    figures = [f"{100 * found[name]:.1f}".removesuffix(".0") + "%" for name in ("gamma", "risk", "ppv", "npv")]
    assert all(part in text for part in (*figures, "4,000 loans", "2,000 loans", str(fit.rule.upper), "95% confidence"))
    assert "\n" not in text and pickle.loads(pickle.dumps(fit)).methods() == fit.methods()
    unmet = indecision.calibrate(LOANS, **CREDIT, ppv=0.99, npv=0.9).methods()
    assert "could not meet a PPV of 99%" in unmet and "true PPV" not in unmet


def test_the_report_opens_with_the_verdict_and_folds_the_rest(fit, tmp_path):
    broken = SECOND.assign(outcome=SECOND.outcome.to_numpy()[::-1])
    fit.report(path := tmp_path / "report.html", fit.check(broken))
    body = path.read_text().split("<main>")[1].split("</main>")[0]
    opening, rest = body.split("<details", 1)
    assert "Q3 &lt;b&gt;policy" in opening and "ind-contradicted" in opening and "<b>policy" not in body
    assert re.findall(r'"name":"(flow|promise-\w+)"', opening) == ["flow", "promise-ppv", "promise-npv"]
    assert "ind-explore" in rest.rsplit("</details>", 1)[1]


def test_the_first_file_is_known_when_it_is_sorted(fit):
    assert "no independent check" in str(fit.check(FIRST.sort_values("p_default")))
    assert "no independent check" not in str(fit.check(LOANS[2000:]))


def test_a_loaded_cost_rule_shows_its_costs_and_short_thresholds(tmp_path):
    costs = {"costs": [[0, 100], [300, 0]], "abstain_cost": 25, "recalibrate": "none"}
    indecision.calibrate(LOANS, **CREDIT, **costs, out=tmp_path / "rule.json")
    text = str(indecision.load(tmp_path / "rule.json", cases="loans"))
    assert "0.08333," in text and re.search(r"defaults +300 +0 +25", text) and "1,000 loans" in text


def test_the_command_takes_the_nouns(tmp_path, capsys):
    flags = [f"--{name}={value}" for name, value in CREDIT.items()]
    command = ["calibrate", str(example_path("credit")), *flags, "--delta=0.12", f"--report={tmp_path / 'r.html'}"]
    assert main([*command, "--cases=loans", "--volume=250", "--undecided=held", "--names=good,bad", "--title=Q3"]) == 0
    assert re.search(r"Of 250 loans, \d+ are held.*“good”", capsys.readouterr().out, re.S)
    assert "<h1>Q3</h1>" in (tmp_path / "r.html").read_text()
    for bad in ("--volume=0", "--volume=2.5", "--names=a,b,c", "--names=a,a", "--title=two\nlines"):
        assert main([*command, bad]) == 2


@pytest.mark.parametrize("names", [{"defaults": "bad", "repays": "good"}, ["defaults", "repays"], ["defaults", "x"]])
def test_names_cannot_swap_the_classes(names):
    with pytest.raises(ValueError, match="order"):
        indecision.calibrate(FIRST, **CREDIT, delta=0.15, names=names)


def test_the_methods_paragraph_hides_no_gap_and_no_failure():
    assert (
        "meet an NPV of 90% for “male”"
        in indecision.calibrate(FIRST, **CREDIT, ppv=0.5, npv=0.9, each_group="sex").methods()
    )
    gappy = FIRST.assign(outcome=FIRST.outcome.mask(FIRST.index % 4 == 0), pair=FIRST.index // 2)
    text = indecision.calibrate(gappy, **CREDIT, delta=0.15, unit="pair").methods()
    assert "1,000 had no label" in text and "the units are independent" in text
    fit = indecision.calibrate(LOANS, **CREDIT, npv=0.85, each_group="sex")
    worse = LOANS.assign(outcome=LOANS.outcome.mask((LOANS.sex == "male") & (LOANS.index % 8 == 0), "defaults"))
    assert "NPV, for male" in fit.methods(fit.check(worse))
    with pytest.raises(ValueError, match="results of `check`"):
        fit.methods(worse)
