"""`import indecision` against the command line, and against counting by hand."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import polars as pl
import pyarrow as pa
import pytest
from scipy import special, stats

import indecision
import indecision_core as ic
from indecision_app.cli import main
from indecision_app.cli.arguments import _parser
from indecision_app.exports.flags import as_flags
from indecision_app.study.examples import example_path

BAD = {"positive": "default"}


def command(capsys, *arguments):
    main([*map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    "target",
    [
        {"delta": 0.08, "by": "site", "more_labels": True},
        {"gamma": 0.2, "band": "free"},
        {"alpha": 0.05, "gamma": 0.3, "no_guarantee": True},
        {"ppv": 0.8, "npv": 0.9, "each_group": "site", "prevalence": 0.3, "max_gamma": 0.9, "confidence": 0.9},
        {"costs": "balanced", "abstain_cost": 0.2, "reviewer_accuracy": 0.95, "recalibrate": "isotonic"},
    ],
)
def test_a_frame_gives_what_the_command_gives(frame, tmp_path, capsys, target):
    frame.to_csv(path := tmp_path / "f.csv", index=False)
    rule, out = tmp_path / "r.json", tmp_path / "out.csv"
    expected = command(capsys, "calibrate", path, "--positive=default", *as_flags(target), "--out", rule)
    for data in (frame, path, str(path), pl.DataFrame(frame.to_dict("list")), pa.table(frame.to_dict("list"))):
        fit = indecision.calibrate(data, **BAD, **target)
        assert json.loads(json.dumps(fit.to_dict())) == expected
    command(capsys, "apply", rule, path, "--out", out)
    written = pd.read_csv(out).decision.tolist()
    for made in (fit, indecision.load(rule), pickle.loads(pickle.dumps(fit))):
        for data in (frame.drop(columns="outcome"), path, pl.DataFrame(frame.to_dict("list"))):
            assert made.decide(data).fillna("undecided").tolist() == written
    later = frame.sample(frac=0.5, random_state=0)
    later.to_csv(path, index=False)
    assert json.loads(json.dumps(fit.check(later, by="site").to_dict())) == command(
        capsys, "check", rule, path, "--by=site"
    )


def test_every_flag_is_a_keyword():
    flags = vars(_parser().parse_args(["calibrate", "f.csv"])).keys() - {"command", "file", "json", "label"}
    assert flags == indecision.keywords.CalibrateKeywords.__annotations__.keys()


@pytest.mark.parametrize(
    ("spell", "positive"),
    [
        (lambda bad: bad, None),
        (lambda bad: bad.astype("boolean"), True),
        (lambda bad: bad + 1, 2),
        (lambda bad: 2 * bad - 1, None),
        (lambda bad: 1.0 * bad, None),
        (lambda bad: bad.map({True: "1", False: "0"}), None),
        (lambda bad: bad.map({True: "007", False: "8"}).astype(object), "007"),
        (lambda bad: bad.map({True: "ill", False: "well"}).astype("category"), "ill"),
        (lambda bad: (3 * bad).astype("category"), 3),
    ],
)
def test_decisions_are_spelt_as_the_labels_are(frame, tmp_path, spell, positive):
    frame = pd.concat([frame] * 4, ignore_index=True).set_axis(np.arange(12_000)[::-1])
    frame["outcome"] = spell(frame.outcome == "default")
    fit = indecision.calibrate(frame, label="outcome", positive=positive, delta=0.08)
    fit.save(tmp_path / "r.json")
    for made in (fit, indecision.load(tmp_path / "r.json")):
        decisions = made.decide(frame)
        kept = decisions.notna()
        assert decisions.index.equals(frame.index) and 1 - kept.mean() == pytest.approx(fit.gamma)
        wrong = [mine != true for mine, true in zip(decisions[kept], frame.outcome[kept], strict=True)]
        assert np.mean(wrong) == pytest.approx(fit.risk) and fit.risk < 0.08


def test_arrays_and_frames_of_probabilities(frame):
    y, p = frame.outcome.to_numpy(), frame.p.to_numpy()
    expected = indecision.calibrate(frame, **BAD, delta=0.08).decide(frame).tolist()
    named = pd.DataFrame({"default": p, "repaid": 1 - p})
    for scores, options in (
        (p, BAD),
        (p.tolist(), BAD),
        (named, {}),
        (named.iloc[:, ::-1], {}),
        (named.to_numpy(), {}),
    ):
        assert indecision.calibrate(scores, y, delta=0.08, **options).decide(scores).tolist() == expected
    assert indecision.calibrate(score=frame.p, label=y, delta=0.08, **BAD).decide({"p": p}).tolist() == expected
    fit = indecision.calibrate(p, y, each_group=frame.site.to_numpy(), delta=0.1, **BAD)
    assert fit.decide([0.999, 0.999], group=["n", "elsewhere"]).isna().tolist() == [False, True]
    for call in (
        lambda: ic.Sample(named, y == "default"),
        lambda: indecision.calibrate(named, y == "default", delta=0.1),
    ):
        with pytest.raises(ValueError, match=r"order.*repaid.*default"):
            call()


@pytest.mark.parametrize("names", [["B", "a", "c10", "c9"], ["Yes", "no"], [2, 10]])
def test_bare_columns_are_in_scikit_learns_order(names):
    random = np.random.default_rng(0)
    classes, truth = np.array(names), random.integers(0, len(names), 2000)
    scores = special.softmax(3 * random.normal(3 * np.eye(len(names))[truth]), axis=1)
    fit = indecision.calibrate(scores, classes[truth], gamma=0)
    assert fit.decide(scores).tolist() == classes[scores.argmax(axis=1)].tolist()


def test_untidy_frames(frame):
    frame = frame.astype({"p": object}).assign(junk=[{"a": 1}, 3, "x"] * 1000).rename(columns={"site": 0})
    frame.iloc[:30, 1], frame.iloc[30:40, 1], frame.iloc[40:60, 0] = None, "error", None
    fit = indecision.calibrate(frame, **BAD, delta=0.1, by=0)
    assert fit.to_dict()["unscored"] == 40 and fit.decide(frame)[:40].isna().all()
    assert fit.decide(frame[:0]).empty and fit.decide({"p": 0.999}).tolist() == ["default"]


def test_a_later_edit_changes_nothing(frame):
    fit = indecision.calibrate(frame, **BAD, delta=0.08)
    before = fit.plot().to_json()
    again = indecision.calibrate(frame, **BAD, delta=0.08)
    frame.iloc[:, 1] = 0.5
    assert again.plot().to_json() == before


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda f: indecision.calibrate(f.replace({"default": "cat", "repaid": "dog"}), delta=0.1),
            ValueError,
            "positive='cat'",
        ),
        (
            lambda f: indecision.calibrate(f.rename_axis("patient_id").iloc[np.arange(6000) // 2], **BAD, delta=0.1),
            ValueError,
            "unit='patient_id'",
        ),
        (lambda f: indecision.calibrate(f, **BAD), ValueError, "Give a target: delta"),
        (lambda f: indecision.calibrate(f, **BAD, delta=5), ValueError, "5% is 0.05"),
        (lambda f: indecision.calibrate(f, **BAD, detla=0.1), TypeError, "did you mean 'delta'"),
        (lambda f: indecision.calibrate(f, **BAD, delta=1e-5), indecision.Unreachable, "promise"),
        (lambda f: indecision.calibrate(f.p, f.outcome[:5], delta=0.1), ValueError, "lacks 2,995"),
        (
            lambda f: indecision.calibrate(f, **BAD, delta=0.1).decide(f.assign(p=100 * f.p)),
            ValueError,
            "scale='percent'",
        ),
        (lambda f: indecision.calibrate(f, **BAD, delta=0.1).decide(f[["site"]]), ValueError, '"p"'),
        (lambda f: indecision.calibrate(pl.LazyFrame({"p": [0.1]}), gamma=0.1), ValueError, "collect"),
    ],
)
def test_refusals_name_the_way_on(frame, call, error, words):
    with pytest.raises(error, match=words):
        call(frame)


def test_outputs_overwrite_nothing_of_the_users(frame, tmp_path):
    fit, mine = indecision.calibrate(frame, **BAD, delta=0.1), tmp_path / "mine.txt"
    mine.write_text("notes")
    for write in (fit.save, fit.report):
        with pytest.raises(ValueError, match="force"):
            write(mine)
    assert mine.read_text() == "notes"
    fit.report(report := tmp_path / "r.html", fit.check(frame[:900]))
    call = report.read_text().partition("<pre>")[2].partition("</pre>")[0].replace("&#x27;", "'")
    assert eval(call).rule == fit.rule and "Further checks" in report.read_text()


def test_it_shows_itself_and_keeps_text_as_text(frame):
    fit = indecision.calibrate(frame.replace("default", "<img src=x>"), positive="<img src=x>", delta=0.08)
    shown = fit._repr_html_()
    assert all(part in shown for part in ("<svg", "<table", "Promised at 95%")) and "<img" not in shown
    assert shown.count("l8 8") == round(1000 * fit.risk * (1 - fit.gamma)) and shown.count("h5v5") == round(
        1000 * fit.gamma
    )
    assert isinstance(fit.plot(), go.Figure) and fit.charts["risk"].layout.title.text
    assert len(pickle.dumps(fit)) < 3000


def test_answers():
    rows = pd.read_csv(example_path("answers"))
    fit = indecision.calibrate(rows.entropy, correct=rows.correct == "yes", delta=0.05)
    accepted = fit.decide(rows).eq("accept")
    assert (rows.correct[accepted] == "no").mean() == pytest.approx(fit.risk)


def test_a_class_that_is_itself_a_mixture():
    newer = indecision.Mixture([stats.Normal(), stats.Normal(mu=2)])
    assert indecision.calibrate(newer, delta=0.05).gamma == pytest.approx(0.434634573, abs=1e-7)
    humps = stats.Mixture([stats.Normal(mu=-3, sigma=0.01), stats.Normal(mu=2)], weights=[0.1, 0.9])
    mixture = indecision.Mixture([stats.norm(), humps])
    fit, (x, y) = indecision.calibrate(mixture, delta=0.05), mixture.draw(400_000, seed=0)
    drawn = ic.Sample(mixture.posterior(x), y).tally(fit.rule)
    assert (drawn.gamma, drawn.risk) == pytest.approx((fit.gamma, 0.05), abs=0.003)
    assert [trace.name for trace in mixture.plot(classes=["a", "b"]).data] == ["a", "b"] and mixture.plot(
        gamma=0.2
    ).layout.shapes
    counts = [
        ic.Mixture([make(0.3), make(0.6)])
        for make in (lambda p: stats.Binomial(n=10, p=p), lambda p: stats.binom(10, p))
    ]
    assert ic.for_error(counts[0], 0.1).gamma == pytest.approx(ic.for_error(counts[1], 0.1).gamma)


def test_nothing_heavy_is_imported():
    script = "import sys, indecision; indecision.calibrate([0.2, 0.8], gamma=0).decide([0.5]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "indecision_core" in loaded and not {"streamlit", "plotly", "sklearn"} & set(loaded)
