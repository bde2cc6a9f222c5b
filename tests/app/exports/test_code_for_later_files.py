"""Exported code decides a later file as `apply` does, whatever its columns, scale, marks, codes and groups."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import indecision
from indecision_app.tables import Choices, open_table
from tests.app.exporting import NAMES, applied, assert_all_decide, binary, many

ROWS, LOGIT, P = binary(400)
GLUCOSE = np.exp(4.7 + LOGIT / 15).round(1)
TWO_CLASSES = ["--label=y", "--score=x", "--positive", NAMES[1], "--predicted="]
SCALED = {"probability": P, "percent": 100 * P, "logit": LOGIT, "log": np.log(P)}


@pytest.fixture
def rule_on(made, tmp_path):
    def make(rows, *flags):
        rows.to_parquet(tmp_path / "own.parquet")
        return made(tmp_path / "own.parquet", *flags)

    return make


@pytest.fixture
def decides_alike(tmp_path):
    """Compare the code for a later file's own layout with `apply` under the same choices, and give the decisions."""

    def compare(engines, saved, rows, **choices):
        rows.to_csv(path := tmp_path / "later.csv", index=False)
        saved.apply(path, path.name, out := tmp_path / "out.parquet", choices=Choices(**choices), force=True)
        expected = pd.read_parquet(out).decision.tolist()
        assert len(set(expected)) > 1
        reading = saved.read(open_table(path, path.name), Choices(**choices))
        assert_all_decide(engines, replace(saved, layout=reading.layout), rows, expected)
        return expected

    return compare


@pytest.mark.parametrize("target", ["--delta 0.12", "--costs 0,3;1,0 --abstain-cost 0.4 --recalibrate logistic"])
@pytest.mark.parametrize(
    ("own", "later"),
    [("probability", "percent"), ("probability", "logit"), ("logit", "probability"), ("percent", "log")],
)
def test_another_column_on_another_scale(rule_on, decides_alike, engines, own, later, target):
    saved = rule_on(ROWS.assign(x=SCALED[own]), *TWO_CLASSES, "--scale", own, *target.split())
    rows = pd.DataFrame({"x": SCALED[own][::-1], "new": SCALED[later].round(6)})
    decides_alike(engines, saved, rows, score=("new",), scale=later)


@pytest.mark.parametrize("target", ["--gamma 0.3", "--costs accuracy --abstain-cost 0.2"])
@pytest.mark.parametrize(("own", "later"), [("probability", "logit"), ("logit", "probability"), ("logit", "percent")])
def test_class_columns_on_another_scale(rule_on, decides_alike, engines, own, later, target):
    rows, scores, names = many(n=600)
    forms = {"probability": scores, "percent": 100 * scores, "logit": np.log(scores) + 3}
    own_rows = rows.assign(**dict(zip(names, forms[own].T, strict=True)))[:300]
    saved = rule_on(own_rows, "--label=y", "--scale", own, *target.split())
    decides_alike(engines, saved, pd.DataFrame(forms[later][300:], columns=names), scale=later)


def test_two_logits_where_the_rule_had_two_probabilities(rule_on, decides_alike, engines):
    saved = rule_on(pd.DataFrame({"y": 1 * (ROWS.y == NAMES[1]), "p0": 1 - P, "p1": P}), "--delta=0.12")
    decides_alike(engines, saved, pd.DataFrame({"p0": 3 - LOGIT / 2, "p1": 3 + LOGIT / 2}), scale="logit")


@pytest.mark.parametrize(
    "cells",
    [[f"{p:.4f}".replace(".", ",") for p in P], [f"{100 * p:.1f}%" for p in P]],
    ids=["decimal commas", "percent signs"],
)
def test_scores_written_another_way(rule_on, decides_alike, all_dialects, cells):
    saved = rule_on(ROWS.assign(x=P), *TWO_CLASSES, "--gamma=0.3")
    decides_alike(all_dialects, saved, pd.DataFrame({"x": cells}))


@pytest.mark.parametrize(("mark", "decimal"), [(",", "point"), (".", "comma")])
def test_marks_between_thousands(rule_on, decides_alike, all_dialects, mark, decimal):
    level = (10 * GLUCOSE).round()
    saved = rule_on(ROWS.assign(x=level), *TWO_CLASSES, "--scale=measurement", "--gamma=0.3")
    cells = [f"{x:,.0f}".replace(",", mark) for x in [*level, 1234567]]
    decided = decides_alike(all_dialects, saved, pd.DataFrame({"x": cells}), decimal=decimal)
    assert decided[:-1] == decides_alike([], saved, pd.DataFrame({"x": level}))


def test_amounts_written_another_way(rule_on, decides_alike, all_dialects):
    loan = 400 * ROWS.loan
    saved = rule_on(ROWS.assign(x=P, loan=loan), *TWO_CLASSES, "--costs=0,900;1,0", "--amount=loan")
    decides_alike(all_dialects, saved, pd.DataFrame({"x": P, "loan": [f"${amount:,.0f}" for amount in loan]}))


@pytest.mark.parametrize("target", ["--alpha 0.1 --beta 0.1", "--costs 0,3;1,0 --recalibrate logistic"])
def test_a_negative_code_goes_to_review(rule_on, decides_alike, all_dialects, tmp_path, target):
    saved = rule_on(ROWS.assign(x=GLUCOSE), *TWO_CLASSES, "--scale=measurement", *target.split())
    numbers = pd.DataFrame({"x": [-999, -1, -1e-9, 0, *GLUCOSE]})
    assert decides_alike(all_dialects, saved, numbers)[:4] == ["undecided"] * 3 + [NAMES[0]]
    texts = pd.DataFrame({"x": ["-999", "<0", "<LOD", "<2", *map(str, GLUCOSE)]})
    assert decides_alike(all_dialects, saved, texts)[:4] == ["undecided"] * 2 + [NAMES[0]] * 2
    assert indecision.load(tmp_path / "rule.json").decide(numbers).isna()[:4].tolist() == [True, True, True, False]


def test_a_measurement_that_was_negative_may_be_so_again(rule_on, decides_alike, engines):
    saved = rule_on(ROWS.assign(x=LOGIT), *TWO_CLASSES, "--scale=measurement", "--gamma=0.3")
    assert decides_alike(engines, saved, pd.DataFrame({"x": [-999, *LOGIT]}))[0] == NAMES[0]


MOMENTS = pd.to_datetime(["2026-03-02", "2026-03-02 12:30", "2026-03-09 00:00:00.25"], format="ISO8601").as_unit("us")
GROUPS = {
    "timestamps": (MOMENTS, ("DuckDB", "PostgreSQL", "MariaDB")),
    "timestamps with a zone": (MOMENTS.tz_localize("UTC"), ("DuckDB", "PostgreSQL")),
    "floats": (pd.Index([1e-05, 2.5e-7, 0.5, 3e20]), ("SQLite", "DuckDB", "PostgreSQL", "MariaDB")),
}


@pytest.mark.parametrize(("groups", "typed_in"), GROUPS.values(), ids=GROUPS)
@pytest.mark.parametrize("own_file", ["own.csv", "own.parquet"])
def test_groups_that_each_engine_prints_its_own_way(made, engines, tmp_path, groups, typed_in, own_file):
    rows = ROWS.assign(x=P, site=groups[np.arange(len(P)) % len(groups)])
    rows.to_csv(tmp_path / "own.csv", index=False)
    rows.to_parquet(tmp_path / "own.parquet")
    saved = made(tmp_path / own_file, *TWO_CLASSES, "--gamma=0.3", "--each-group=site")
    expected = applied(saved, tmp_path / "own.csv")
    assert expected.count("undecided") < 0.35 * len(rows)
    assert applied(saved, tmp_path / "own.parquet") == expected
    assert_all_decide([engine for engine in engines if engine.name in typed_in], saved, rows, expected)
