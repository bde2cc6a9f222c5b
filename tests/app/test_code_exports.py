"""SQL on two real engines, and the numpy snippet, against `apply`: row for row, at the thresholds too."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import special

from indecision_app.exports import RuleFile, to_numpy, to_sql
from indecision_app.exports.languages import SparkSql

NAMES = np.array(["O'Brien", "<b>x</b>", 'a"b\\', "undecided"])
ODD = 'p "of" it\'s'


def binary(n=1500):
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, n)
    logit = 2 * random.normal(2 * truth) - 2
    return (
        pd.DataFrame({"y": NAMES[truth], "loan": random.integers(0, 9, n).astype(float)}),
        logit,
        special.expit(logit),
    )


def many(k=4, n=1500):
    random = np.random.default_rng(1)
    scores, names = (
        random.dirichlet([0.8 / k] * k, n).clip(1e-12),
        NAMES if k == 4 else np.array([f"c{i}" for i in range(k)]),
    )
    return (
        pd.DataFrame({"y": names[random.multinomial(1, scores / scores.sum(1, keepdims=True)).argmax(1)]}),
        scores,
        names,
    )


def layouts():
    rows, logit, p = binary()
    two = ["--positive", NAMES[1], "--predicted="]
    for scale, values in (
        ("probability", p.round(2)),
        ("percent", 100 * p),
        ("logit", logit),
        ("measurement", logit.round()),
    ):
        flags = [*two, "--score", ODD, "--scale", scale, "--direction"]
        yield scale, rows.assign(**{ODD: values}), [*flags, "higher"]
        top = {"probability": 1, "percent": 100}.get(scale, 0)
        yield f"{scale} reversed", rows.assign(**{ODD: top - values}), [*flags, "lower"]
    yield (
        "two logits",
        rows.assign(**{NAMES[0]: -logit / 3, NAMES[1]: logit / 1.5}),
        [*two, "--score", NAMES[0], "--score", NAMES[1], "--scale=logit"],
    )
    predicted = ["--score=sure", "--predicted=guess"]
    yield "predicted", rows.assign(guess=NAMES[1 * (p > 0.5)], sure=np.maximum(p, 1 - p).round(2)), [*two, *predicted]
    rows, scores, names = many()
    yield "4 predicted", rows.assign(guess=names[scores.argmax(1)], sure=scores.max(1)), predicted
    for k, scale, convert in (
        (4, "probability", lambda s: s.round(3)),
        (4, "percent", lambda s: 100 * s),
        (4, "logit", np.log),
        (40, "probability", np.array),
    ):
        rows, scores, names = many(k)
        columns = dict(zip(names, convert(scores).T, strict=True))
        yield f"{k} {scale}", rows.assign(**columns), [*(f"--score={name}" for name in names), "--scale", scale]


LAYOUTS = {name: (rows, flags) for name, rows, flags in layouts()}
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
]
CASES = [
    (name, target)
    for name in LAYOUTS
    for target in (
        GENERAL if name in ("4 predicted", "40 probability") else GENERAL + COSTS + ([] if name[0] == "4" else BINARY)
    )
] + [("40 probability", COSTS[0])]


def with_neighbours(rows, saved):
    """The rows again, one float up and one down, so that every threshold is met from both sides; and unusable rows."""
    columns = list(saved.layout.score)
    shifted = [rows.assign(**{name: np.nextafter(rows[name], way) for name in columns}) for way in (np.inf, -np.inf)]
    broken = rows.head(2).assign(
        **{columns[-1]: [np.nan, 500.0 if saved.layout.scale in ("probability", "percent") else np.nan]}
    )
    return pd.concat([rows, *shifted, broken], ignore_index=True)


@pytest.mark.parametrize(("layout", "target"), CASES)
def test_every_engine_decides_as_the_library_does(run, tmp_path, layout, target):
    rows, flags = LAYOUTS[layout]
    rows.to_parquet(tmp_path / "rows.parquet")
    code, _, said = run(
        "calibrate", tmp_path / "rows.parquet", "--label=y", *flags, *target.split(), "--out", tmp_path / "rule.json"
    )
    assert code == 0, said
    saved = RuleFile.load(tmp_path / "rule.json")
    # Softmax goes through exp, whose last digit differs between engines, so only real rows are held to it.
    rows = rows if layout == "4 logit" else with_neighbours(rows, saved)
    rows.to_parquet(tmp_path / "all.parquet")
    saved.apply(tmp_path / "all.parquet", "all.parquet", tmp_path / "out.parquet")
    expected = pd.read_parquet(tmp_path / "out.parquet").decision.tolist()
    assert len(set(expected)) > 1

    query, scope = f"SELECT {to_sql(saved)} FROM scored", {}
    exec(to_numpy(saved), scope)
    assert scope["decide"](rows).tolist() == expected
    with closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
        duck.register("scored", rows)
        assert [row[0] for row in duck.execute(query).fetchall()] == expected
        if layout != "40 probability":  # SQLite has no LEAST
            rows.to_sql("scored", lite)
            assert [row[0] for row in lite.execute(query)] == expected


def test_spark_quoting():
    assert (SparkSql().column("a`b"), SparkSql().text("O'Brien\\")) == ("`a``b`", r"'O\'Brien\\'")
