"""The rule that leaves is the rule shown, however hurried the visitor."""

import json

import pandas as pd
import pytest

from indecision_app.exports import RuleFile
from scripts.driving import choose, download, go, main_text, settle, type_value, unfold, upload

TYPED = ".ind-typed input"


def rule(page):
    return json.loads(download(page, "Download the rule").read_text())


@pytest.mark.parametrize(
    ("path", "box", "found"),
    [
        ("error_target", lambda page: page.locator(TYPED), lambda saved: 100 * saved["target"]["delta"]),
        (
            "error_types",
            lambda page: page.get_by_label("Misses (β) at most, typed"),
            lambda saved: 100 * saved["target"]["beta"],
        ),
        ("costs", lambda page: page.get_by_label("Miss costs"), lambda saved: saved["target"]["costs"][1][0]),
        (
            "error_target",
            lambda page: page.get_by_label("Centre").last,
            lambda saved: float(saved["data"]["mixture"].split("~")[2][2:]),
        ),
    ],
    ids=["delta", "beta", "cost", "centre"],
)
def test_a_value_typed_without_enter_is_in_the_download(visit, path, box, found):
    page = visit(path)
    for value in (2, 3, 7):
        box(page).fill(str(value))
        assert found(rule(page)) == pytest.approx(value)
        assert float(box(settle(page)).input_value()) == value


@pytest.mark.parametrize("way", ["Check it and sign off", "Sign off"])
def test_a_value_typed_without_enter_follows_a_link(visit, way):
    page = visit("error_target")
    page.locator(TYPED).fill("2")
    page.get_by_role("link", name=way, exact=way == "Sign off").last.click()
    page.wait_for_url("**/sign_off*")
    assert "Wrong among decided: at most 2%" in main_text(settle(page))
    go(page, "Costs")
    page.get_by_label("Miss costs").fill("700")
    go(page, "Sign off")
    assert rule(page)["target"]["costs"] == [[0, 100], [700, 0]]


def load_rule(page, path):
    page.get_by_role("button", name="Load a rule").click()
    page.wait_for_selector("[data-testid=stPopoverBody] input[type=file]", state="attached")
    upload(page, path, -1)


def test_a_loaded_rule_stays_and_has_groups_and_a_report(visit, write_scores, tmp_path):
    first, second, saved = (tmp_path / name for name in ("first.csv", "second.csv", "rule.json"))
    write_scores(first)
    write_scores(second, seed=1)
    page = visit("your_data?v=1&delta=0.1")
    upload(page, first)
    go(page, "Sign off")
    unfold(page)
    saved.write_bytes(download(page, "Download the rule").read_bytes())
    load_rule(page, saved)
    assert "Load the rule again" in main_text(visit(page.url))
    upload(page, second)
    go(page, "Error target")
    type_value(page, 4)
    go(page, "Sign off")
    unfold(page)
    RuleFile.load(saved).apply(second, second.name, tmp_path / "expected.csv")
    assert download(page, "Download this file with decisions").read_bytes() == (tmp_path / "expected.csv").read_bytes()
    choose(page, "Group by", "site")
    assert all(
        part in download(page, "Download the report").read_text() for part in ("By site, on second.csv", "first.csv")
    )
    go(page, "Error target")
    page.get_by_role("button", name="Check it and sign off").click()
    page.wait_for_url("**/sign_off*")
    assert rule(settle(page))["target"]["delta"] == 0.04


def test_experiments_leave_the_rule_alone(visit):
    page = visit("learning?v=1&source=adult&delta=0.03")
    for label, value in (("Error target (δ), %", "10"), ("Confidence, %", "80")):
        page.get_by_label(label).fill(value)
        page.keyboard.press("Enter")
        settle(page)
    assert "Aiming at 10%" in main_text(page)
    go(page, "Sign off")
    assert rule(page)["promise"] == {"confidence": 0.95, "delta": 0.03, "alpha": None, "beta": None}


def test_later_files(visit, write_scores, tmp_path):
    page, path = visit("your_data"), tmp_path.joinpath
    write_scores(path("first.csv"))
    write_scores(path("second.csv"), 40_000, seed=1)
    write_scores(path("renamed.csv"), 500, seed=2, headings=("outcome", "p", "site"))
    write_scores(path("new.csv"), 70, seed=3, headings=("", "score", "site"))
    upload(page, path("first.csv"))
    upload(page, path("new.csv"))
    assert "first.csv stays loaded" in main_text(page)
    page.get_by_role("button", name="Get decisions for it").click()
    page.wait_for_url("**/sign_off*")
    assert len(pd.read_csv(download(settle(page), "Download the new rows with decisions")).decision) == 70

    upload(unfold(page), path("second.csv"))
    choose(page, "Group by", "site")
    upload(page, path("new.csv"))
    report = download(page, "Download the report").read_text()
    assert "The rule holds" in report and "By site, on second.csv" in report

    upload(page, path("renamed.csv"))
    assert not page.locator(".ind-verdict").count()
    assert page.get_by_text("renamed.csv has no verdict yet").bounding_box()["y"] < 720
    page.get_by_role("button", name="How it is read").first.click()
    choose(page, "True class", "outcome")
    choose(page, "Score", "p")
    assert "On renamed.csv" in main_text(page) and "On second.csv" in main_text(page)
    assert '"p"' in download(page, "Download the code").read_text()
    page.keyboard.press("Escape")
    for _ in range(3):
        settle(page).get_by_role("button", name="Remove this file").first.click()
    assert "By site, on first.csv" in main_text(settle(page))

    page.get_by_role("button", name="Start over").click()
    go(settle(page), "Your data")
    assert "first.csv" not in main_text(page)


def test_a_question_about_values_is_answered_and_linked(visit, write_scores, tmp_path):
    write_scores(path := tmp_path / "scores.csv", classes=("", "1"))
    upload(page := visit("your_data"), path)
    choose(page, "Your answer", 'it means "0"')
    go(page, "Error target")
    other = visit(page.url.replace("error_target", "your_data"))
    upload(other, path)
    go(other, "Error target")
    assert all(rule(other)[part] == rule(page)[part] for part in ("rule", "layout", "promise"))
    assert rule(page)["layout"]["read_as"] == [["", "0"]]


def test_the_page_asks_which_engine(visit):
    page = unfold(visit("sign_off?source=adult"))
    page.get_by_text("MySQL or MariaDB").click()
    assert "`p_boosted`" in download(settle(page), "Download the code").read_text()


@pytest.mark.parametrize("value", [20, 3])
def test_a_slow_click_downloads_although_the_button_moves(visit, value):
    page = visit("error_target?v=1&source=adult")
    page.locator(TYPED).fill(str(value))
    with page.expect_download() as pending:
        page.get_by_role("button", name="Download the rule").click(delay=400)
    assert json.loads(pending.value.path().read_text())["target"]["delta"] == value / 100


@pytest.mark.parametrize(
    ("path", "box", "typed"), [("costs", "input[aria-label='Miss costs']", "7oo"), ("error_target", TYPED, "150")]
)
def test_a_refused_value_stops_the_download_and_is_seen(visit, path, box, typed):
    page, downloads = visit(path), []
    page.on("download", downloads.append)
    page.locator(box).fill(typed)
    page.get_by_role("button", name="Download the rule").click()
    settle(page).wait_for_timeout(600)
    assert not downloads and 0 < page.get_by_text("ot changed").bounding_box()["y"] < 720


def test_a_button_clicked_at_once_comes_after_the_typed_value(visit):
    page = visit("error_target?v=1&cases=parcels")
    page.locator(TYPED).fill("2")
    page.get_by_role("button", name="Start over").click()
    settle(page).wait_for_timeout(300)
    assert settle(page).locator(TYPED).input_value() == "5" and "parcels" not in main_text(page)
