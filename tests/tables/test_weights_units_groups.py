"""Columns that say how rows stand to the population and to each other."""

import numpy as np
import pytest

import indecision_core as ic
from indecision_app.tables import Choices, InputError, open_table, read_as, read_scores, write_decisions
from indecision_app.tables.guessing.units import unit_codes

ROWS = np.arange(400)
SCORED = {"p": (ROWS % 97 + 1) / 100, "y": 1 * (ROWS % 97 + ROWS % 41 > 70)}


@pytest.fixture
def passed(monkeypatch):
    """The weights and units of the last sample that was made."""
    found, make = {}, ic.Sample

    def sample(*arguments, weights=None, units=None, **rest):
        found.update(weights=weights, units=units)
        return make(*arguments, **rest)

    monkeypatch.setattr(ic, "Sample", sample)
    return found


def later(layout, text, **choices):
    return read_as(open_table(text.replace(" / ", "\n").encode(), "later.csv"), layout, Choices(**choices))


def test_weights(read, passed):
    text = "y,p,sample_weight / 0,.1,2.5 / 1,.4,1 / ,.5, / 0,.6,0"
    assert "sampling weights" in read(text).notices[0]
    assert read(text, weight="").notices == read(text, weight="sample_weight").notices
    reading = read(text, weight="sample_weight")
    assert passed["weights"].tolist() == [2.5, 1, 0, 0]
    assert "every row counts the same" in later(reading.layout, "y,p / 0,.1 / 1,.9").notices[0]


@pytest.mark.parametrize("row", ["1,.9,-1", "1,.9,heavy", "1,.9,", "1,.9,inf", ",.9,-1", ",.9,heavy"])
def test_a_bad_weight_is_refused_with_its_line(read, row):
    with pytest.raises(InputError, match=r"On line 3, w is .* Every weight"):
        read(f"y,p,w / 0,.1,2 / {row} / 1,.8,1", weight="w")


def test_each_gap_is_a_unit_of_its_own(read):
    table = open_table(b"y,p,who\n0,.1,a\n1,.9,\n0,.2, a\n1,.8,\n1,.7,NA\n0,.3,b", "scores.csv")
    codes = unit_codes(table.by_name["who"])
    assert codes[0] == codes[2] and len(set(codes)) == 5
    with pytest.raises(InputError, match="no one unit"):
        read("y,p,n,who / 0,.1,2,a / 1,.9,3,b", count="n", unit="who")


@pytest.mark.parametrize(
    ("name", "values", "asks"),
    [
        ("patient_id", ROWS // 4, True),
        ("CustomerID", ROWS % 390, True),
        ("subject", ROWS % 8, True),
        ("doc_id", ROWS // 2, True),
        ("mrn", ROWS % 398, False),
        ("patient_id", np.where(ROWS % 2, ROWS.astype(str), ""), False),
        ("patient_age", ROWS % 60, False),
        ("customer", np.array(["new", "old", "lost"])[ROWS % 3], False),
        ("shop_id", ROWS % 12, False),
        ("site_id", ROWS % 80, False),
    ],
)
def test_a_repeated_identifier_is_asked_about(read, csv, name, values, asks):
    question = read(csv(**SCORED, **{name: values})).unit_question
    assert (question and list(question.answers.values())) == ([{"unit": name}, {"unit": ""}] if asks else None)


@pytest.mark.parametrize("unit", ["user", ""])
def test_an_answer_about_the_unit_is_remembered(read, csv, passed, unit):
    reading = read(csv(**SCORED, user=ROWS // 4), unit=unit)
    for again in (
        reading,
        read_as(reading.table, reading.layout),
        read_scores(reading.table, Choices.of(reading.layout)),
    ):
        assert (again.layout, again.unit_question) == (reading.layout, None)
        assert (passed["units"] is None) == (not unit)
    renamed = read_as(open_table(csv(**SCORED, account=ROWS // 4), "later.csv"), reading.layout)
    assert bool(renamed.unit_question) == bool(unit)


def test_groups(read, tmp_path):
    plain = read("y,p,site / 0,.1,North / 1,.9,north / 0,.2,1 / 1,.8, / 1,.7,North")
    reading = plain.grouped_by("SITE")
    layout, scores = reading.layout, reading.sample.scored
    assert (layout.group, layout.groups, scores.group_names) == ("site", ("1", "North"), ("1", "North"))
    assert scores.groups.tolist() == [1, 1, 0, -1, 1]
    assert read_scores(reading.table, Choices.of(layout)).layout == layout
    assert (reading.grouped_by(None).layout, reading.grouped_by(None).sample.scored.groups) == (plain.layout, None)
    assert (layout.group_spellings(0)[:2], layout.group_spellings(1)[:2]) == (["1", "1.0"], ["north", "North"])
    text = "p,Site / .5, NORTH / .5,1.0 / .5,South / .5,"
    assert later(layout, text).sample.scored.groups.tolist() == [1, 0, -1, -1]
    data = text.replace(" / ", "\n").encode()
    totals = write_decisions(data, "new.csv", layout, lambda scores, _: scores.groups, tmp_path / "out.csv")
    assert totals == {"0": 1, "1": 1, "undecided": 2}
    with pytest.raises(InputError, match='no column "site"'):
        later(layout, "p / .5")


def test_many_values_are_too_many_groups_but_may_all_be_unseen(read, csv):
    reading = read(csv(**SCORED, town=ROWS, site=ROWS % 2 + 5))
    with pytest.raises(InputError, match="over 200"):
        reading.grouped_by("town")
    table = open_table(csv(p=[0.5] * 5000, site=range(5000)), "later.csv")
    groups = read_as(table, reading.grouped_by("site").layout).sample.scored.groups
    assert np.flatnonzero(groups >= 0).tolist() == [5, 6]
