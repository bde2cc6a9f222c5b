"""Every pair of options, with each kind of target, through Python, the command line and the pages' views.

Each reported figure is compared with a reference in plain pandas that sees only the rows and their decisions.
"""

import itertools
import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import special

import indecision
from indecision_app.exports.flags import as_flags
from indecision_app.present.views import scenario_view
from indecision_app.present.words import percent
from indecision_app.study import limit_map
from indecision_app.study.scenario import Scenario
from indecision_app.study.subject import Subject
from indecision_app.tables import Choices, listing, open_table, read_scores

ROWS, VOLUME, PRICE = 2500, 100_000, 0.4
COSTS = np.array([[0, 2], [3, 0]])
# The keywords of each target, and the settings of a page that ask for the same.
TARGETS = {
    "error": ({"delta": 0.1}, {"delta": 0.1}),
    "three classes": ({"delta": 0.15}, {"delta": 0.15}),
    "answers": ({"delta": 0.15}, {"delta": 0.15}),
    "share": ({"gamma": 0.3}, {"goal": "gamma", "gamma": 0.3}),
    "predictive": ({"ppv": 0.8, "npv": 0.9}, {"objective": "types", "second": "usual", "ppv": 0.8, "npv": 0.9}),
    "one side met": (
        {"ppv": 0.9999, "sensitivity": 0.9},
        {"objective": "types", "second": "usual", "ppv": 0.9999, "npv": None, "sensitivity": 0.9},
    ),
    "two errors": ({"alpha": 0.1, "beta": 0.1}, {"objective": "types", "alpha": 0.1, "beta": 0.1}),
    "costs": (
        {"costs": COSTS.tolist(), "abstain_cost": PRICE},
        {"objective": "costs", "costs": tuple(COSTS.ravel().tolist()), "price": PRICE},
    ),
}
OPTIONS = {
    "each_class": {"each_class": True},
    "each_group": {"each_group": "site"},
    "cap": {"max_gamma": 0.9},
    "prevalence": {"prevalence": 0.3},
    "weight": {"weight": "w"},
    "unit": {"unit": "visitor_id"},
    "reviewers": {"reviewer_accuracy": 0.9},
    "pick_best": {"compare": "rival", "pick_best": True},
    "no_guarantee": {"no_guarantee": True},
    "free": {"band": "free"},
    "by": {"by": "shift"},
    "gaps": {},  # some rows lack a score, and some a label
}
CANNOT_APPLY = {
    "three classes": {"prevalence", "free"},
    "answers": {"free"},
    "share": {"each_class"},
    "predictive": {"free"},
    "one side met": {"free", "each_class"},
    "two errors": {"free", "each_class"},
    "costs": {"free", "each_class", "each_group"},
}


@pytest.fixture(autouse=True)
def _coarse_maps(monkeypatch):
    """The maps would take most of the time, and only the point on them is compared."""
    for size in ("SIDE", "LEAST_SIDE", "MOST_SOLVES"):
        monkeypatch.setattr(limit_map, size, 2)
    monkeypatch.setattr(limit_map, "_edge", lambda *_: [])


@pytest.fixture(autouse=True)
def _short_listings(monkeypatch):
    """Each reading would word a reason for hundreds of rows with gaps, and none of those is compared."""
    monkeypatch.setattr(listing, "MOST_LISTED", 5)


def simulated(kind, gaps):
    random = np.random.default_rng(0)
    size = 3 if kind == "three classes" else 2
    y = random.choice(size, ROWS, p=[0.55, 0.45] if size == 2 else None)
    rows = pd.DataFrame({"y": pd.array(y, "Int64")})
    for name, gap in (("p", 1.5), ("rival", 1.7)):
        chances = special.softmax(gap * random.normal(gap * np.eye(size)[y]), axis=1).round(4)
        rows[[f"{name}_{k}" for k in range(size)] if size > 2 else [name]] = chances if size > 2 else chances[:, 1:]
    rows = rows.assign(site=random.choice(["north", "south"], ROWS), shift=random.choice(["day", "night"], ROWS))
    # Without "id" in its name, each reading would sort this column's values to see if they are classes.
    rows = rows.assign(w=random.choice([1, 1.5], ROWS), visitor_id=random.integers(0, 2 * ROWS, ROWS))
    if gaps:
        rows.loc[random.random(ROWS) < 0.03, rows.columns[1]] = np.nan
        rows.loc[random.random(ROWS) < 0.2, "y"] = pd.NA
    return rows


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The rows, their file, and that file as a page opens it. A page too keeps it open while the options change."""

    @cache
    def write(kind, gaps):
        rows, path = simulated(kind, gaps), tmp_path_factory.mktemp("pairs") / "rows.csv"
        rows.to_csv(path, index=False)
        return rows, path, open_table(path, path.name)

    return write


def with_masses(rows, keywords):
    """`mass` is how much of the population a row stands for."""
    if "weight" in keywords:
        return rows.assign(mass=rows.w)
    if "prevalence" in keywords:
        share = keywords["prevalence"]
        weights = {0: (1 - share) / (rows.y == 0).sum(), 1: share / (rows.y == 1).sum()}
        return rows.assign(mass=rows.y.astype(float).map(weights).fillna(0))
    return rows.assign(mass=1.0)


def reference(rows, accuracy=1.0):
    """`said` is each row's decision, with −1 for review."""
    y, said, mass = rows.y.to_numpy(int, na_value=-9), rows.said.to_numpy(), rows.mass.to_numpy()
    reviewed, labelled = said < 0, y >= 0

    def share(events, among):
        return (mass * events)[among].sum() / mass[among].sum() if mass[among].sum() else None

    gamma, risk = share(reviewed, said == said), share(said != y, labelled & ~reviewed)
    return {
        "gamma": gamma,
        "risk": risk,
        "type1": share(said == 1, y == 0),
        "type2": share(said == 0, y == 1),
        "sensitivity": share(said != 0, y == 1),
        "specificity": share(said != 1, y == 0),
        "ppv": share(y == 1, labelled & (said == 1)),
        "npv": share(y == 0, labelled & (said == 0)),
        "system_errors": (risk or 0) * (1 - gamma) + gamma * (1 - accuracy),
        "system_sensitivity": share((said == 1) + accuracy * reviewed, y == 1),
        "system_specificity": share((said == 0) + accuracy * reviewed, y == 0),
    }


def reference_cost(rows, accuracy):
    """The labelled rows of each decision stand for all the rows that got it."""
    prices = np.c_[COSTS, PRICE + (1 - accuracy) * COSTS.sum(axis=1)]
    known = rows.dropna(subset="y")
    spent = known.mass * prices[known.y.to_numpy(int), known.said]
    means = spent.groupby(known.said).sum() / known.mass.groupby(known.said).sum()
    return (means * rows.mass.groupby(rows.said).sum()).sum() / rows.mass.sum()


def decisions(rows, kind):
    names = {-1: "escalate", 1: "accept"} if kind == "answers" else {-1: "undecided", 0: "0", 1: "1", 2: "2"}
    return rows.said.map(names).value_counts().to_dict()


def counted(found):
    return {name: count for name, count in found["decisions"].items() if count}


def assert_figures(found, rows, kind, keywords):
    expected = reference(rows, keywords.get("reviewer_accuracy", 1))
    assert {"gamma", "risk", "system_errors"} <= found.keys()
    assert kind in ("three classes", "answers") or {"ppv", "system_sensitivity"} <= found.keys()
    assert {name: found[name] for name in expected if name in found} == pytest.approx(
        {name: value for name, value in expected.items() if name in found}
    )
    assert counted(found) == decisions(rows, kind)
    plain = reference(rows.assign(mass=1.0))
    assert [found.get("as_counted", found)[name] for name in ("gamma", "risk")] == pytest.approx(
        [plain["gamma"], plain["risk"]]
    )
    for name, (low, high) in found.get("intervals", {}).items():
        assert expected[name] is None or low <= expected[name] <= high
    if kind == "costs":
        assert found["cost_on_file"] == pytest.approx(reference_cost(rows, keywords.get("reviewer_accuracy", 1)))
    if "by" in keywords:
        for name, part in rows.groupby("shift"):
            rates = reference(part)
            assert all(own["rate"] == pytest.approx(rates[key]) for key, own in found["groups"][name].items())


def assert_cells(found, rows, kind, keywords):
    by_class = "each_class" in keywords and kind in ("error", "three classes")
    assert bool(found.get("within")) == (by_class or "each_group" in keywords)
    for cell in found.get("within", ()):
        part = rows[rows.site == cell["cell"][0]] if "each_group" in keywords else rows
        if "each_group" in keywords:
            assert (counted(cell), cell["gamma"]) == (decisions(part, kind), pytest.approx(reference(part)["gamma"]))
        if by_class:
            part = part[part.said == int(cell["cell"][-1])]
            assert cell["trials"] == part.y.count()
        if len(part):
            assert cell["rate"] == pytest.approx(reference(part)[cell["name"]])


def assert_limits(found, rows, keywords):
    """Each limit is either met on the rows, and promised if any promise is made, or is named as not met."""
    expected, promise = reference(rows), found["promise"] or {}
    ceilings = {"delta": "risk", "alpha": "type1", "beta": "type2", "gamma": "gamma", "max_gamma": "gamma"}
    sides = {"ppv": 1, "alpha": 1, "npv": 0, "sensitivity": 0, "beta": 0}
    assert found["not_met"] == [name for name in keywords if name in sides and sides[name] not in set(rows.said)]
    for name in {*ceilings, *sides} & keywords.keys() - set(found["not_met"]):
        value = expected[ceilings.get(name, name)]
        assert value <= keywords[name] + 1e-9 if name in ceilings else value >= keywords[name] - 1e-9
        assert promise.get(name) == (keywords[name] if promise else None)
    assert not any(promise.get(name) for name in found["not_met"])
    assert bool(promise) == ("no_guarantee" not in keywords and not keywords.keys() & {"gamma", "costs"})
    if promise:
        conditions = {"prevalence": "prevalence", "max_weight": "weight", "units": "unit", "best_of": "pick_best"}
        assert {conditions[name] for name in conditions if name in promise} == {*conditions.values()} & keywords.keys()
        assert promise["confidence"] == 0.95


def keywords_for_a_table(keywords):
    """The target is the table's last row."""
    first = next(name for name in keywords if name in ("delta", "gamma", "ppv", "alpha"))
    return {name: value for name, value in keywords.items() if name != "by"} | {first: [0.5, keywords[first]]}


def assert_handed_over(fit, table, rows):
    expected = reference(rows)
    rates = fit.tables["rates"].value.dropna().to_dict()
    assert rates == pytest.approx({name: expected[name] for name in rates})
    assert fit.tables["confusion"].to_numpy().sum() == ROWS
    assert f"{percent(expected['gamma'])} were" in fit.methods()
    if table is not None:
        row = table.iloc[-1].dropna()
        assert {"gamma", "risk"} <= set(row.index) and not (row.reachable and fit.not_met)
        assert all(row[name] == pytest.approx(expected[name]) for name in expected if name in row)


def page_view(upload, path, kind, keywords):
    subject = Subject.of(read_scores(upload, Choices.stated(keywords)), path)
    settings = {name: keywords[name] for name in ("each_class", "prevalence", "reviewer_accuracy") if name in keywords}
    settings |= {"promise": "no_guarantee" not in keywords, "free": "band" in keywords, "volume": VOLUME}
    if "max_gamma" in keywords:
        settings["cap" if kind == "costs" else "max_review"] = keywords["max_gamma"]
    if "each_group" in keywords:
        settings["each_group"] = subject.token("site")
    if "pick_best" in keywords:
        settings |= {"pick_best": True, "rivals": tuple(map(subject.token, keywords["compare"]))}
    return scenario_view(Scenario(source="file").changed(**TARGETS[kind][1], **settings), subject)


def assert_view(view, rows, keywords):
    expected = reference(rows, keywords.get("reviewer_accuracy", 1))
    _, wrong, reviewed = (float(count.replace(",", "")) for count, _, _ in view.frame.counts["items"])
    assert (wrong, reviewed) == pytest.approx(
        (VOLUME * expected["system_errors"], VOLUME * expected["gamma"]), abs=0.51
    )
    assert percent(expected["gamma"]) in view.frame.headline
    for chart, axis in (("risk", 0), ("limit", 0), ("misses", 0), ("reviews", 1)):
        points = [mark["point"] for mark in view.frame.marks.get(chart, []) if "point" in mark][:1]
        assert all(point[axis] == pytest.approx(expected["gamma"], abs=1e-4) for point in points)
    if view.surface:
        assert view.frame.marks["map"][0]["point"] == [keywords[name] for name in view.surface.settings]
    (table,) = (grid for grid in view.grids if grid.title.endswith("in the data"))
    assert table.rows[-1][-3] == f"{(rows.said < 0).sum():,}"


@pytest.mark.parametrize("pair", list(itertools.combinations(OPTIONS, 2)), ids="+".join)
@pytest.mark.parametrize("kind", TARGETS)
def test_a_pair_of_options(run, written, kind, pair):
    rows, path, upload = written(kind, "gaps" in pair)
    scores, rivals = ([name for name in rows if name.startswith(start)] for start in ("p", "rival"))
    keywords = {"correct" if kind == "answers" else "label": "y", "score": tuple(scores), "unit": ""}
    keywords |= TARGETS[kind][0] | OPTIONS[pair[0]] | OPTIONS[pair[1]]
    keywords |= {"compare": tuple(rivals)} if "pick_best" in pair else {}
    code, printed, said = run(
        "calibrate", path, *as_flags(keywords | ({"costs": "0,2;3,0"} if kind == "costs" else {}))
    )
    if set(pair) & CANNOT_APPLY.get(kind, set()) or set(pair) == {"prevalence", "weight"}:
        assert code == 2
        with pytest.raises(ValueError):
            indecision.calibrate(rows, **keywords)
        return
    assert code == 0, said

    fit = indecision.calibrate(rows.sample(frac=1, random_state=0), **keywords)
    assert json.loads(json.dumps(fit.rule.to_dict())) == printed["rule"] or kind == "costs"
    table = None if kind == "costs" else indecision.tradeoffs(rows, **keywords_for_a_table(keywords))
    codes = fit.decide(rows).astype(object).replace("accept", 1).fillna(-1).astype(int)
    keywords = {name: value for name, value in keywords.items() if value != ""}
    rows = with_masses(rows.assign(said=codes), keywords)
    for found in (fit.to_dict(), printed):
        assert_figures(found, rows, kind, keywords)
        assert_cells(found, rows, kind, keywords)
        assert_limits(found, rows, keywords)
    assert_handed_over(fit, table, rows)
    assert_view(page_view(upload, path, kind, {"unit": ""} | keywords), rows, keywords)

    checked, expected = fit.check(path).to_dict(), reference(rows)
    rates = checked.get("all_rows", checked)
    assert counted(checked) == decisions(rows, kind)
    assert all(rates[name]["rate"] == pytest.approx(expected[name]) for name in list(expected)[:8] if name in rates)
