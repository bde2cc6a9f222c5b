"""The slider, the typed value, the link and the export, as a visitor meets them."""

import csv
import json
import re
import xml.etree.ElementTree as ET
from urllib.parse import parse_qs, urlparse

import pytest
from PIL import Image

from indecision_app.study.presets import PRESETS
from scripts.driving import go, main_text, open_more, settle, type_value


def headline(page):
    return page.locator(".ind-headline").first.inner_text()


def numbers(text):
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*\.?\d*", text)]


def query(page):
    return {name: values[0] for name, values in parse_qs(urlparse(page.url).query).items()}


def download(page, button):
    with page.expect_download() as pending:
        button.click()
    return pending.value.path()


def click_at(page, chart, across, down):
    box = page.locator(f"[data-chart={chart}] .ind-marks > svg").evaluate(
        "area => [area.ownerSVGElement.getBoundingClientRect().toJSON(), "
        "...['x', 'y', 'width', 'height'].map(name => +area.getAttribute(name))]"
    )
    page.mouse.click(box[0]["x"] + box[1] + across * box[3], box[0]["y"] + box[2] + down * box[4])


def test_a_deep_link_works_after_a_cold_start(visit):
    page = visit("error_target?v=1&delta=0.01")
    assert "81.5% are sent to review" in headline(page)
    assert page.get_by_test_id("stTopNavLink").get_by_text("Costs", exact=True).last.is_visible()


@pytest.mark.parametrize(
    ("path", "setting"), [("", "start"), ("error_target", "delta"), ("error_types", "alpha"), ("costs", "price")]
)
def test_the_answer_follows_a_drag_and_stands_on_release(visit, path, setting):
    page = visit(path)
    page.evaluate("document.querySelector('.ind-plot').kept = true")
    box, seen = page.locator("input[type=range]").first.bounding_box(), set()
    page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    for share in (0.3, 0.45, 0.6):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        if path == "error_types":  # its frames are fetched as the pointer moves, and the other pages have theirs
            limit = page.locator(".ind-typed input").first.input_value()
            page.locator(".ind-headline", has_text=f"false alarms within {limit}%").wait_for()
        seen.add((headline(page), page.locator(".ind-band").first.get_attribute("width")))
    assert len({text for text, _ in seen}) == len({width for _, width in seen}) == 3
    assert setting not in query(page)  # the server has not been asked
    live = headline(page)
    page.mouse.up()
    settle(page)
    shown = float(page.locator(".ind-typed input").first.input_value())
    assert float(query(page)[setting]) * (1 if setting == "price" else 100) == pytest.approx(shown)
    assert float(page.locator("input[type=range]").first.input_value()) == shown
    assert numbers(headline(page)) == pytest.approx(numbers(live), rel=0.005, abs=1)
    assert page.evaluate("document.querySelector('.ind-plot').kept")  # not remounted, so no blink


def test_typing_keys_clicks_link_and_export_agree(visit):
    page = visit("error_target")
    type_value(page, "3,21")
    rule = json.loads(download(page, page.get_by_role("button", name="Download the rule")).read_text())
    assert (rule["target"]["delta"], query(page)["delta"]) == (0.0321, "0.0321")
    assert page.locator("input[type=range]").input_value() == "3.21"
    type_value(page, "0")
    assert "above 0%" in page.locator(".ind-problem").inner_text()
    assert page.locator(".ind-typed input").input_value() == "3.21"
    page.locator("input[type=range]").press("ArrowRight")
    page.wait_for_url("**delta=0.034")
    click_at(settle(page), "risk", 0.2, 0.5)
    assert float(query(settle(page))["delta"]) == pytest.approx(0.0984, abs=0.002)


def test_touch(visit):
    page = visit("", viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    box = page.locator("input[type=range]").bounding_box()
    page.touchscreen.tap(box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2)
    assert float(query(settle(page))["start"]) > 0.6


def test_a_copied_link_restores_everything_across_pages(visit):
    page = visit("learn")
    page.get_by_role("button", name="Open").first.click()
    page.wait_for_url("**/error_types*")
    type_value(settle(page), 2)
    answer = headline(page)
    assert "patients" in main_text(page) and "tested again" in answer
    go(page, "Costs")
    assert query(page).items() >= PRESETS["screening"].scenario.to_query().items()
    other = visit(page.url)
    assert headline(other) == headline(page)
    go(other, "Two errors")
    assert headline(other) == answer


def test_bad_link_values_are_named_and_bad_edits_change_nothing(visit):
    page = visit("error_target?delta=7&colour=red&volume=2000")
    assert "delta=7" in page.locator(".ind-warning").inner_text()
    assert "colour" in page.locator(".ind-warning").inner_text()
    assert "of 2,000 cases" in main_text(page) and page.locator(".ind-review b").inner_text() == "869"
    page.get_by_label("Share %").last.fill("120")
    page.keyboard.press("Enter")
    assert "sum to 100%" in settle(page).locator(".ind-warning").inner_text()
    assert page.locator(".ind-review b").inner_text() == "869"


def test_picking_a_phase_cell(visit):
    page = visit("phase")
    click_at(page, "phase", 0.3, 0.5)
    assert [float(query(settle(page))[name]) for name in "cm"] == pytest.approx([0.3, 0.5], abs=0.01)
    assert "reaches" in headline(page)


def in_menu(chart, name):
    chart.get_by_title("Download this chart").click()
    return chart.get_by_role("button", name=name)


def test_a_charts_data_and_image_download(visit):
    chart = (page := visit("error_target?names==1%2B1,b")).locator("[data-chart=after]")
    text = download(page, in_menu(chart, "Data")).read_text("utf-8-sig")
    rows = list(csv.DictReader(text.splitlines()))
    assert {row["series"] for row in rows} == {"'=1+1", "b"}
    assert max(float(row["y"]) for row in rows) == pytest.approx(0.19947, abs=1e-4)
    with Image.open(download(page, in_menu(chart, "Image"))) as image:
        assert image.width > 600 and len(image.convert("RGB").getcolors(10**6)) > 50
    for name in ("after", "risk", "posterior"):
        chart = open_more(page) if name == "posterior" else page
        vector = ET.parse(download(page, in_menu(chart.locator(f"[data-chart={name}]"), "SVG")))
        tags = [node.tag.rpartition("}")[2] for node in vector.iter()]
        assert tags.count("text") > 5 and "path" in tags and "image" not in tags
        assert name != "after" or {"0.09312", "1.907"} <= {node.text for node in vector.iter()}


def test_back_undoes_a_change(visit):
    page = visit("error_target?v=1&delta=0.02")
    before = headline(page)
    type_value(page, 7)
    page.go_back()
    assert headline(settle(page)) == before and query(page)["delta"] == "0.02"
    page.go_forward()
    assert "within 7%" in headline(settle(page))


def test_the_charts_follow_a_change_in_the_number_of_classes(visit):
    page = visit("error_target")
    page.get_by_role("combobox", name="Classes").click()
    page.get_by_role("option", name="5").click()
    assert "25.4% wrong" in open_more(settle(page)).locator("[data-chart=before]").inner_text()
    assert page.locator("[data-chart=after] .ind-band").count() > 0


def test_an_unreachable_target_offers_one_that_is_not(visit):
    page = visit("error_target?source=credit&delta=0.05")
    page.get_by_role("button", name="which is within reach").click()
    assert "Promised at 95%" in settle(page).locator(".ind-standing").inner_text()
