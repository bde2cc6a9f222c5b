"""From an uploaded file to a rule, a report and decisions."""

import csv
import json

import numpy as np
import pytest

import indecision_core as ic
from scripts import driving
from scripts.driving import choose, download, go, main_text, settle, type_value, unfold, upload

NASTY = ("<b>x</b>", "![](http://127.0.0.1:1/x) O'Brien")


def test_a_newcomer_gets_a_rule_in_five_actions(visit, write_scores, tmp_path):
    sample, page = write_scores(tmp_path / "scores.csv"), visit()
    page.get_by_role("link", name="Choose").click()
    upload(settle(page), tmp_path / "scores.csv")
    assert "read 3,000 rows; truth is actual, positive is yes" in main_text(page)
    page.get_by_role("button", name="Set an error target").click()
    page.wait_for_url("**/error_target*")
    box = settle(page).locator("input[type=range]").bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 15)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 15, steps=4)
    page.mouse.up()
    rule = json.loads(download(settle(page), "Download the rule").read_text())
    expected = ic.for_error(sample, float(page.locator(".ind-typed input").input_value()) / 100)
    assert rule["rule"] == expected.rule.to_dict()
    assert page.locator(".ind-review b").inner_text() == str(round(1000 * expected.gamma))


def test_an_upload_stays_until_a_good_one_replaces_it(visit, write_scores, tmp_path):
    path, page = tmp_path / "same name.csv", visit("your_data")
    write_scores(path)
    upload(page, path)
    go(page, "Error target")
    type_value(page, 8)
    type_value(page, 9)
    go(page, "Your data")
    path.write_text("")
    upload(page, path)
    assert "empty" in main_text(page) and "stays loaded" in main_text(page)
    go(page, "Two errors")
    assert "from 3,000 labelled cases" in main_text(page)
    go(page, "Your data")
    write_scores(path, 1234)
    upload(page, path)
    go(page, "Error target")
    assert "from 1,234 labelled cases" in main_text(page)


def test_a_question_a_link_without_data_and_text_that_stays_text(visit, write_scores, tmp_path):
    path, page = tmp_path / "<i>f.csv", visit("your_data")
    write_scores(path, classes=NASTY)
    upload(page, path)
    choose(page, "Your answer", NASTY[1])
    go(page, "Error target")
    type_value(page, 7)
    answer = page.locator(".ind-details").inner_text()
    assert NASTY[0] in answer and NASTY[1] in answer
    assert not any(word in page.url for word in ("Brien", "actual", "score", "f.csv"))

    other = visit(page.url)
    assert "never carries data" in main_text(other) and "Brien" not in other.content()
    go(other, "Your data")
    upload(other, path)
    go(other, "Error target")
    assert other.locator(".ind-details").inner_text() == answer
    for title in ("Two errors", "Costs", "Sign off"):
        go(other, title)
        assert NASTY[0] in other.get_by_test_id("stMain").text_content()
        assert other.locator("img[src*=':1/'], a[href*=':1/'], b:text-is('x')").count() == 0


def test_signing_off(visit, write_scores, tmp_path):
    sample, page = write_scores(tmp_path / "first.csv"), visit("your_data")
    write_scores(tmp_path / "second.csv", 40_000, seed=1)
    upload(page, tmp_path / "first.csv")
    go(page, "Sign off")
    unfold(page)
    upload(page, tmp_path / "second.csv")
    choose(page, "Group by", "site")
    assert "The rule holds on this file" in main_text(page) and "No group clearly stands out" in main_text(page)

    with download(page, "Download the rows with decisions").open() as file:
        decisions = [row["decision"] for row in csv.DictReader(file)]
    expected = ic.for_error(sample, 0.05).rule.decide(sample.scores)
    assert decisions == np.array(["no", "yes", "undecided"])[expected].tolist()

    (report := tmp_path / "report.html").write_bytes(download(page, "Download the report").read_bytes())
    offline = visit(report.as_uri(), settle=False)
    offline.evaluate("dispatchEvent(new Event('beforeprint'))")
    offline.wait_for_selector(".ind-band")
    assert page.locator(".ind-details").first.inner_text() in offline.inner_text("main")
    assert all(
        part in offline.inner_text("main") for part in ("independent draws", "second.csv", "indecision calibrate")
    )

    (rule := tmp_path / "rule.json").write_bytes(download(page, "Download the rule").read_bytes())
    other = visit("sign_off")
    other.get_by_role("button", name="Load a rule").click()
    other.wait_for_selector("[data-testid=stPopoverBody] input[type=file]", state="attached")
    upload(other, rule, -1)
    assert "made on first.csv" in main_text(unfold(other)) and "CASE" in main_text(other)


PROBE = """
import gc, streamlit as st, app as real
from starlette.responses import JSONResponse
from starlette.routing import Route
from indecision_app.web import locker, routes

async def count(_):
    return JSONResponse(sum(type(held).__name__ in ("Table", "Sample", "Upload") for held in gc.get_objects()))

app = st.App(real.main, routes=[*routes.routes(), Route("/count", count)], lifespan=locker.sweeping)
"""


@pytest.fixture(scope="module")
def probed_url(browser, tmp_path_factory):
    """The app, with short sessions and a count of the uploads in its memory. A test that passes leaves none there."""
    folder = tmp_path_factory.mktemp("probe")
    (probe := folder / "probe.py").write_text(PROBE)
    (folder / "pages").symlink_to(driving.ROOT / "pages")
    with driving.serving((*driving.STREAMLIT, str(probe)), "--server.disconnectedSessionTTL=4") as (url, _):
        yield url


@pytest.mark.parametrize("last_page", ["Your data", "Two errors", "Costs", "Sign off"])
def test_an_upload_is_dropped_after_its_visitor_leaves(visit, probed_url, write_scores, tmp_path, last_page):
    """With no later visitor, since one would flush what Streamlit itself still holds."""
    write_scores(tmp_path / "scores.csv")
    page = visit(f"{probed_url}/your_data")
    upload(page, tmp_path / "scores.csv")
    go(page, last_page)
    assert page.request.get(f"{probed_url}/count").json() > 0
    page.goto("about:blank")
    for _ in range(40):
        page.wait_for_timeout(500)
        if page.request.get(f"{probed_url}/count").json() == 0:
            return
    pytest.fail("the upload is still in memory")
