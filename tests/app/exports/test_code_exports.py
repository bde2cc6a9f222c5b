"""SQL on real engines, and the numpy function, against `apply`: row for row, at the thresholds too."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from indecision_app.cli import main
from indecision_app.exports import to_sql
from indecision_app.study.examples import example_path
from tests.app.exporting import (
    LAYOUTS,
    NAMES,
    ODD,
    applied,
    assert_all_decide,
    binary,
    many,
    typed_scores,
    with_neighbours,
)

GENERAL = ["--delta 0.12", "--gamma 0.3", "--gamma 0"]
COSTS = [
    "--costs balanced --abstain-cost 0.1 --max-gamma 0.3",
    "--costs accuracy --abstain-cost 0.2 --recalibrate isotonic",
]
BINARY = [
    "--alpha 0.05 --beta 0.05",
    "--alpha 0.3",
    "--costs 0,3;1,0 --amount loan --abstain-cost 1 --recalibrate logistic",
    "--costs 0,3;1,0 --amount loan",
    "--costs 0,3;1,0 --amount loan --abstain-cost 0.5 --reviewer-accuracy 0.9",
]
CASES = [
    (name, target)
    for name in LAYOUTS
    for target in (
        GENERAL
        if name in ("4 predicted", "4 predicted log", "40 probability")
        else GENERAL + COSTS + ([] if name[0] == "4" else BINARY)
    )
] + [("40 probability", COSTS[0])]


@pytest.mark.parametrize(("layout", "target"), CASES)
def test_every_engine_decides_as_the_library_does(made, engines, tmp_path, layout, target):
    rows, flags = LAYOUTS[layout]
    rows.to_parquet(tmp_path / "rows.parquet")
    saved = made(tmp_path / "rows.parquet", "--label=y", *flags, *target.split())
    rows = with_neighbours(rows.head(300 if layout == "40 probability" else 700), saved)
    rows.to_parquet(tmp_path / "all.parquet")
    assert_all_decide(engines, saved, rows, applied(saved, tmp_path / "all.parquet"))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("cells", ["--each-class", "--each-group site", "--each-group site --each-class"])
def test_rules_for_each_class_and_group(made, engines, tmp_path, layout, cells):
    rows, flags = LAYOUTS[layout]
    rows = rows.assign(site=np.resize(["north", "O'Hare", "Zürich", "north", "7"], len(rows)))
    rows.to_parquet(tmp_path / "rows.parquet")
    saved = made(tmp_path / "rows.parquet", "--label=y", *flags, "--delta=0.08", "--no-guarantee", *cells.split())
    rows = with_neighbours(rows.head(300), saved)
    rows.loc[:29, "site"] = np.resize([" NORTH", "new", None, "", "7.0"], 30)
    rows.to_parquet(tmp_path / "all.parquet")
    expected = applied(saved, tmp_path / "all.parquet")
    assert "group" not in cells or {expected[k] for k in range(30) if k % 5 in (1, 2, 3)} == {saved.layout.undecided}
    assert_all_decide(engines, saved, rows, expected)


@pytest.mark.parametrize("signal", ["confidence", "entropy"])
def test_answers(made, engines, tmp_path, signal):
    rows = pd.read_csv(example_path("answers"))
    rows.to_parquet(path := tmp_path / "rows.parquet")
    saved = made(path, "--score", signal, "--delta=0.05")
    expected = applied(saved, path)
    assert set(expected) == {"accept", "escalate"}
    assert_all_decide(engines, saved, rows, expected)


@pytest.mark.parametrize(
    ("cells", "flags"), [case[1:] for case in typed_scores()], ids=[case[0] for case in typed_scores()]
)
@pytest.mark.parametrize("target", ["--alpha 0.1 --beta 0.1", "--costs 0,3;1,0 --amount loan --abstain-cost 1"])
def test_columns_of_text_as_an_import_leaves_them(made, engines, tmp_path, cells, flags, target):
    rows = binary(600)[0].assign(x=cells)
    rows["loan"] = [f"${amount:.2f}" for amount in rows.loan]
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    saved = made(path, "--label=y", "--score=x", "--positive", NAMES[1], *flags, *target.split())
    if "<2" in cells:  # ranges that hold a cut-off, and one that does not
        rows.loc[1:4, "x"] = ["<9", ">3", "<=1.5", "≥40"]
        rows.to_csv(path, index=False)
    assert_all_decide(engines, saved, rows.astype(str), applied(saved, path))


@pytest.mark.parametrize("target", [*GENERAL, *BINARY, "--costs 0,1;1,0 --abstain-cost 0.2", "--delta 0.1 --band free"])
def test_single_precision_moves_no_tie_group(made, engines, tmp_path, target):
    rows, _, p = binary()
    rows.assign(p=p.round(1)).to_csv(path := tmp_path / "rows.csv", index=False)
    saved = made(path, "--label=y", "--score=p", "--positive", NAMES[1], *target.split())
    assert_all_decide(engines, saved, rows.assign(p=p.round(1).astype(np.float32)), applied(saved, path))


@pytest.mark.parametrize("target", ["--gamma 0.3", "--costs accuracy --abstain-cost 0.2"])
def test_extreme_logits(made, engines, tmp_path, target):
    rows, scores, names = many()
    logits = 1000 + (60 if "gamma" in target else 1) * np.log(scores)
    logits[:5, 0] = -1e4
    rows = rows.assign(**dict(zip(names, logits.T, strict=True)))
    rows.to_parquet(path := tmp_path / "rows.parquet")
    saved = made(path, "--label=y", "--scale=logit", *target.split())
    assert_all_decide(engines, saved, rows, applied(saved, path))


def test_the_default_form_fails_where_a_quoted_name_is_a_string(made, engines, scored):
    (mariadb,) = (engine for engine in engines if engine.name == "MariaDB")
    mariadb.load(pd.read_csv(path := scored()))
    with pytest.raises(Exception, match="syntax"):
        mariadb.select(to_sql(made(path, "--delta=0.1")))


SENTENCE = re.compile(r"“(.+?)” when .+? is (at most|below|at least|above) (-?[\d.e+-]+\d|\d)")
COMPARE = {"at most": np.less_equal, "below": np.less, "at least": np.greater_equal, "above": np.greater}


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if ODD in LAYOUTS[name][0]])
@pytest.mark.parametrize("target", [*GENERAL, *COSTS, *BINARY[:2], "--costs 0,1;3,0 --abstain-cost 0.25"])
def test_cut_offs_typed_in_by_hand_give_the_counts_shown(capsys, tmp_path, layout, target):
    rows, flags = LAYOUTS[layout]
    rows.to_parquet(tmp_path / "rows.parquet")
    arguments = ["calibrate", str(tmp_path / "rows.parquet"), "--label=y", *flags, *target.split()]
    assert main(arguments) == 0
    sentence = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("Decide "))
    assert main([*arguments, "--json"]) == 0
    counts = json.loads(capsys.readouterr().out)["decisions"]
    tests = SENTENCE.findall(sentence)
    assert {name: COMPARE[how](rows[ODD], float(cut)).sum() for name, how, cut in tests} == {
        name: counts[name] for name in NAMES[:2]
    }
    assert all(len(cut.strip("-0.")) <= 7 for _, _, cut in tests), sentence
