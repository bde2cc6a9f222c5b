"""Pinned options travel in the link, and are solved again on whatever source is on screen."""

import pytest

from indecision_app.present.audience import words_for
from indecision_app.present.views import view_of
from indecision_app.present.views.options import considered_view, with_options
from indecision_app.study import pins
from indecision_app.study.calibration import calibrate
from indecision_app.study.scenario import Scenario

CREDIT = Scenario.from_query({"source": "credit", "objective": "types", "second": "usual"})[0]


def pinned(now, *changes):
    for change in changes:
        now = pins.with_new_pin(now.changed(**change), now.bundled_subject())
    return now


def shown(now):
    subject = now.bundled_subject()
    made, words = calibrate(subject, now.request(subject)), words_for(now, subject)
    return with_options(view_of(made, words), pins.options_of(now, subject), made.result, words)


def counts(now):
    _, wrong, reviewed = (count for count, _, _ in shown(now).frame.counts["items"])
    return [reviewed, wrong]


def test_pins_travel_in_the_link_and_bring_their_targets_back():
    costs = {"objective": "costs", "costs": (0, 1, 4, 0), "price": 0.3}
    now = pinned(CREDIT, {"ppv": 0.5, "npv": None}, costs, {"objective": "error", "each_group": "sex"})
    now = pins.Pin.of("B", "a & b = ~100%", pins.pins_of(now)["B"].over(now)).kept_in(now)
    again, ignored = Scenario.from_query(now.to_query())
    first, second, _ = pins.pins_of(again).values()
    assert (again, ignored, second.name) == (now, [], "a & b = ~100%")
    back = first.over(again.changed(ppv=0.7, npv=0.8))
    assert (back.objective, back.ppv, back.npv, back.each_group, back.costs) == ("types", 0.5, None, "", costs["costs"])


def test_there_are_four_letters_and_no_option_is_pinned_twice():
    now = pinned(CREDIT, *({"ppv": ppv} for ppv in (0.5, 0.5, 0.55, 0.6, 0.65)))
    assert list(pins.pins_of(now)) == list("ABCD")
    with pytest.raises(ValueError, match="remove one"):
        pinned(now, {"ppv": 0.7})
    assert pins.pins_of(pinned(pins.without_pin(now, "B"), {"ppv": 0.7}))["B"].settings["ppv"] == 0.7


@pytest.mark.parametrize("text", ["source=adult", "delta=7", "pin_b=x", "name=" + "x" * 41])
def test_a_damaged_pin_is_left_out_of_a_link(text):
    now, ignored = Scenario.from_query({"pin_a": text, "delta": "0.1"})
    assert (now.delta, pins.pins_of(now), len(ignored)) == (0.1, {}, 1)


def test_the_table_has_each_options_own_counts_and_its_difference_from_the_screen():
    now = pinned(CREDIT.changed(volume=6000), {"ppv": 0.5, "npv": 0.86}, {"ppv": 0.6, "npv": 0.9})
    view = shown(now)
    lax, own = view.options["rows"]
    for row, pin in zip((lax, own), pins.pins_of(now).values(), strict=True):
        assert [text for text, _, _ in row["cells"]] == counts(pin.over(now))
    (few, many), (more, fewer) = ([int(cell[0].replace(",", "")) for cell in row["cells"]] for row in (lax, own))
    assert lax["against"] == f"{more - few:,} fewer reviews and {many - fewer:,} more mistakes"
    assert own["on_screen"] and "6,000 clients" in view.options["header"][1]
    assert [pin["at"] for pin in view.charts[1].pins] == [[0.5, 0.86], [0.6, 0.9]]


def test_pins_are_solved_again_when_the_source_changes():
    now = pinned(CREDIT.with_source("adult"), {"ppv": 0.7, "npv": 0.9}, {"each_group": "age"})
    credit = now.with_source("credit").changed(each_group="")
    (first, second), before = shown(credit).options["rows"], shown(now).options["rows"]
    assert [text for text, _, _ in first["cells"]] == counts(credit.changed(ppv=0.7, npv=0.9))
    assert first["cells"] != before[0]["cells"]
    assert "value of age" in before[1]["target"] and second["target"] == "It does not fit this source."
    digits = shown(now.with_source("digits").changed(objective="error", each_group="")).options["rows"]
    assert [row["target"] for row in digits] == ["It does not fit this source."] * 2


def test_the_report_lists_the_options_with_their_costs():
    now = pinned(CREDIT, {"objective": "costs", "price": 10}, {"price": 40})
    subject = now.bundled_subject()
    made = calibrate(subject, now.request(subject))
    (grid,) = considered_view(pins.options_of(now, subject), made.result, words_for(now, subject)).grids
    assert grid.header[-2] == "Cost" and grid.rows[1][-1] == "chosen" and "less in cost" in grid.rows[0][-1]
    assert grid.rows[1][-2] == f"{1000 * made.result.cost:,.0f}"


def test_a_pin_keeps_its_population_and_names_a_group_that_it_fails():
    rare = pinned(CREDIT, {"prevalence": 0.05, "ppv": 0.25, "npv": 0.98})
    now = pinned(rare, {"prevalence": None, "ppv": 0.55, "npv": 0.92, "each_group": "sex"})
    first, second = shown(now).options["rows"]
    assert [text for text, _, _ in first["cells"]] == counts(rare) and "5% are really" in first["target"]
    assert "not met: an NPV of 92% for “male”" in second["target"]
