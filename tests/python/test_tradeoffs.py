"""Each row of a table of trade-offs is what `calibrate` gives, and so is each cell of the map."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import indecision
from indecision_app.cli import main
from indecision_app.present.views import scenario_view
from indecision_app.study.examples import example_path
from indecision_app.study.scenario import Scenario

CREDIT = {"label": "outcome", "score": "p_default", "positive": "defaults"}


def drawn(rows=6000, digits=6):
    random = np.random.default_rng(1)
    y = (random.random(rows) < 0.4).astype(int)
    p = special.expit(2 * random.normal(2 * y) - 2.4).round(digits)
    return pd.DataFrame({"y": y, "p": p, "w": random.choice([1, 2], rows), "id": random.integers(0, 2 * rows, rows)})


def assert_rows_are_fits(data, lists, **options):
    table = indecision.tradeoffs(data, **lists, **options)
    assert table.iloc[:, : len(lists)].to_numpy().tolist() == list(map(list, itertools.product(*lists.values())))
    for _, row in table.iterrows():
        try:
            fit = indecision.calibrate(data, **{name: row[f"{name}_limit"] for name in lists}, **options)
        except indecision.Unreachable:
            assert not row.reachable and row.iloc[len(lists) + 1 :].isna().all()
            continue
        found = fit.to_dict() | {"lower": fit.rule.lower, "upper": fit.rule.upper}
        shown = row.iloc[len(lists) + 1 :].astype(float)
        assert row.reachable == (not fit.not_met) and {"gamma", "risk", "ppv", "lower"} <= set(shown.index)
        expected = np.array([found[name] for name in shown.index], float)
        np.testing.assert_allclose(shown.clip(-1e9, 1e9), expected.clip(-1e9, 1e9), atol=1e-9)
    return table


@pytest.mark.parametrize(
    "lists",
    [
        {"ppv": [0.5, 0.8, 0.9, 0.9999], "npv": [0.7, 0.93, 0.9999]},
        {"beta": [0.0001, 0.05, 0.4], "alpha": [0.0001, 0.05, 0.4]},
        {"sensitivity": [0.6, 0.95], "specificity": [0.6, 0.95], "ppv": [0.85]},
        {"alpha": [0.01, 0.3], "npv": [0.8, 0.95]},
        {"delta": [0.0001, 0.05, 0.3], "max_gamma": [0.2, 0.9]},
        {"alpha": [0.01, 0.1], "gamma": [0, 0.3]},
    ],
    ids="+".join,
)
@pytest.mark.parametrize(
    "options", [{}, {"confidence": None}, {"prevalence": 0.2}, {"weight": "w"}, {"unit": "id"}], ids=str
)
def test_each_row_is_what_calibrate_gives(lists, options):
    data = drawn(digits=2 if "weight" in options else 6)
    data.loc[::50, "p"] = np.nan
    table = assert_rows_are_fits(data, lists, **{"label": "y", "score": "p", "unit": ""} | options)
    assert table.reachable.any()


def test_a_marker_on_which_lower_is_worse_and_a_mixture():
    data = drawn().assign(level=lambda rows: 14 - special.logit(rows.p))
    assert_rows_are_fits(data, {"ppv": [0.6, 0.9], "npv": [0.9]}, label="y", score="level", direction="lower", unit="")
    mixture = indecision.Mixture([stats.Normal(mu=0), stats.Normal(mu=2)])
    table = assert_rows_are_fits(mixture, {"alpha": [0.05], "beta": [0.05, 0.1]})
    assert table.gamma[0] == pytest.approx(0.311, abs=5e-4)


def test_a_limit_that_fails_in_one_group_is_not_reachable():
    data = drawn().assign(site=lambda rows: np.where(rows.index < 20, "tiny", "large"))
    table = indecision.tradeoffs(data, "y", score="p", unit="", delta=[0.05], each_group="site")
    assert not table.reachable[0] and table.gamma[0] < 1 and "lower[large]" in table and "lower[tiny]" not in table


def test_each_cell_of_the_map_is_the_rule_that_would_ship():
    scenario = Scenario.from_query({"source": "credit", "objective": "types", "second": "usual"})[0]
    chart = scenario_view(scenario, scenario.bundled_subject()).charts[1]
    (cells,), data = (trace for trace in chart.data if "z" in trace), pd.read_csv(example_path("credit"))
    table = indecision.tradeoffs(data, **CREDIT, npv=cells["y"][1:-1:3], ppv=cells["x"][1:-1:3])
    shown = np.array(cells["z"], float)[1:-1:3, 1:-1:3].ravel()
    np.testing.assert_allclose(shown, table.gamma.where(table.reachable), atol=2e-3)
    assert 0.1 < np.isnan(shown).mean() < 0.9 and any("fillpattern" in trace for trace in chart.data)


def test_a_table_plots_as_a_curve_or_a_map():
    data = drawn()[["y", "p"]]
    one, two = (
        indecision.tradeoffs(data, delta=[0.1, 0.0001, 0.05]),
        indecision.tradeoffs(data, ppv=[0.8, 0.9], npv=[0.9, 0.95]),
    )
    curve = indecision.plot(one).data[0]
    assert curve.x == (0.0001, 0.05, 0.1) and curve.y[0] is None and curve.y[1] == pytest.approx(one.gamma[2], abs=1e-4)
    (cells,) = (trace for trace in indecision.plot(two).data if trace.type == "heatmap")
    np.testing.assert_allclose(np.transpose(cells.z).ravel(), two.gamma, atol=1e-4)
    for table, words in ((data, "comes from tradeoffs"), (one[:1], "must vary")):
        with pytest.raises(ValueError, match=words):
            indecision.plot(table)


def test_the_phase_diagram_from_python():
    assert "10⁻⁹" in indecision.plot_phase(1e-9).layout.title.text and indecision.plot_phase().layout.images
    with pytest.raises(ValueError, match="power of ten"):
        indecision.plot_phase(0.003)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({}, "at least one limit"),
        ({"ppv": 0.6, "prevalence": [0.1, 0.2]}, "one number"),
        ({"ppv": []}, "list of numbers"),
        ({"ppv": ["high"]}, "list of numbers"),
        ({"ppv": [0.5, 50], "npv": 0.9}, "ppv"),
        ({"delta": [0.1, np.nan]}, "delta"),
        ({"ppv": np.linspace(0.1, 0.9, 101), "npv": np.linspace(0.1, 0.9, 101)}, "10,201 combinations"),
        ({"delta": [0.1], "ppv": [0.5]}, "does not go with"),
    ],
)
def test_bad_lists_are_refused(keywords, words):
    with pytest.raises(ValueError, match=words):
        indecision.tradeoffs(drawn(200)[["y", "p"]], **keywords)


def test_the_command_writes_the_same_table_and_replaces_nothing_unasked(tmp_path, capsys):
    out, flags = tmp_path / "table.csv", [f"--{name}={value}" for name, value in CREDIT.items()]
    command = ["tradeoffs", str(example_path("credit")), *flags, "--ppv=50%:90%:20%", "--npv=0.9,0.99", f"--out={out}"]
    assert main(command) == 0
    expected = indecision.tradeoffs(example_path("credit"), **CREDIT, ppv=[0.5, 0.7, 0.9], npv=[0.9, 0.99])
    pd.testing.assert_frame_equal(pd.read_csv(out), expected.replace([np.inf, -np.inf], np.nan))
    out.write_text("my notes")
    assert main(command) == 2 and out.read_text() == "my notes" and "--force" in capsys.readouterr().err


@pytest.mark.parametrize("scale", ["percent", "logit"])
def test_thresholds_are_in_the_columns_own_units(scale):
    data = drawn()[["y", "p"]]
    data["p"] = 100 * data.p if scale == "percent" else special.logit(data.p)
    row = indecision.tradeoffs(data, "y", score="p", scale=scale, ppv=0.9, npv=0.95).iloc[0]
    fit = indecision.calibrate(data, "y", score="p", scale=scale, ppv=0.9, npv=0.95)
    assert fit.tables["thresholds"].value.tolist() == [row.lower, row.upper]
    assert fit.decide(data).isna().equals(data.p.between(row.lower, row.upper, "neither").rename("decision"))


def test_the_best_score_is_named_in_each_row():
    options = {"score": "confidence", "correct": "correct", "compare": "entropy", "pick_best": True}
    table = indecision.tradeoffs(example_path("answers"), **options, delta=[0.05, 0.25])
    fits = [indecision.calibrate(example_path("answers"), **options, delta=delta) for delta in table.delta_limit]
    assert table.score.tolist() == [fit.to_dict()["score"][0] for fit in fits] and table.score[0] == "entropy"


@pytest.mark.parametrize("group", ["", "sex"])
def test_the_hatching_begins_where_the_limit_is_lost(group):
    scenario = Scenario.from_query({"source": "credit", "objective": "types", "second": "usual", "each_group": group})[
        0
    ]
    view = scenario_view(scenario, scenario.bundled_subject())
    (cells,) = (trace for trace in view.charts[1].data if "z" in trace)
    strictest = max(npv for npv, row in zip(cells["y"], cells["z"], strict=True) if any(own is not None for own in row))
    stops = view.surface.stops[1]
    table = indecision.tradeoffs(example_path("credit"), **CREDIT, ppv=0.4, npv=stops, each_group=group or None)
    assert strictest == table.npv_limit[table.reachable].max()
