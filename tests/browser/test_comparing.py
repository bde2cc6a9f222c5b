"""The map, the options on the table, and what is handed over, as a meeting uses them."""

import pytest

from indecision_app.exports.site import write_site
from scripts.driving import choose, download, go, main_text, middle, settle, type_value

CREDIT = "error_types?source=credit&second=usual"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def limits(page):
    return [box.input_value() for box in page.locator(".ind-typed input").all()]


def headline(page):
    return page.locator(".ind-headline").first.inner_text()


def pin(page):
    page.get_by_role("button", name="Pin this one").click()


def test_dragging_the_map_sets_both_limits_live(visit):
    page = visit(CREDIT)
    before, (x, y) = headline(page), middle(page.locator("[data-chart=map] .ind-grab"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 50, y + 40, steps=5)
    ppv, npv = limits(page)
    page.get_by_text(f"For a PPV of {ppv}% and an NPV of {npv}%").wait_for()
    live = headline(page)
    assert float(ppv) < 60 and float(npv) < 90 and live != before and "ppv=" not in page.url
    page.mouse.up()
    assert headline(settle(page)) == live and "ppv=" in page.url and "npv=" in page.url
    assert middle(page.locator("[data-chart=map] .ind-grab")) == pytest.approx((x - 50, y + 40), abs=5)
    page.get_by_role("button", name="Frontiers").click()
    assert page.locator("[data-chart=frontier] .ind-plot path").count() > 5
    assert not page.locator("[data-chart=map]").is_visible()


def test_options_are_pinned_in_a_hurry_and_come_back_from_the_link(visit, tmp_path):
    page = visit(CREDIT)
    first = headline(page)
    pin(page)
    page.locator(".ind-typed input").first.fill("50")
    pin(page)  # with the typed limit not yet sent
    settle(page).get_by_label("Name of option B").fill("<i>lax</i> $x$")
    page.get_by_label("Use this: option A").click()  # with the name not yet sent
    assert headline(settle(page)) == first and page.locator("[data-chart=map] .ind-pin").count() == 2
    assert "PPV 50%" in (row := page.locator(".ind-options tbody tr").last.inner_text()) and "fewer reviews" in row

    go(page, "Costs")
    pin(page)
    page = visit(settle(page).url)
    settle(page).get_by_label("Use this: option A").click()
    page.wait_for_url("**/error_types*")
    assert headline(settle(page)) == first and page.get_by_label("Name of option B").input_value() == "<i>lax</i> $x$"
    page.get_by_label("Remove option C").click()
    assert settle(page).locator(".ind-options tbody tr").count() == 2

    go(page, "Sign off")
    assert page.locator("[data-chart=flow]").is_visible() and page.locator("[data-chart^=promise]").count() == 2
    report = visit(download(page, "Download the report").copy(tmp_path / "report.html").as_uri(), settle=False)
    assert "B: <i>lax</i> $x$" in report.locator("main").inner_text()
    assert report.locator("[data-chart=flow] .ind-marks text").count() == 7


def test_a_finger_drags_the_point_and_scrolls_elsewhere(visit):
    page = visit(CREDIT, **PHONE)
    touch = page.context.new_cdp_session(page)

    def swipe(x, y, down):
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
        for step in range(1, 7):
            point = {"x": x, "y": y + down * step / 6}
            touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        settle(page)

    (point := page.locator("[data-chart=map] .ind-grab")).scroll_into_view_if_needed()
    x, y = middle(settle(page).locator("[data-chart=map] .ind-grab"))
    swipe(x - 90, y, 60)
    assert limits(page) == ["60", "90"]
    swipe(*middle(point), 50)
    assert float(limits(page)[1]) < 89.5


def test_a_static_page_keeps_one_limit_when_the_other_moves(visit, tmp_path):
    write_site(tmp_path)
    page = visit((tmp_path / "screening.html").as_uri(), settle=False)
    for box, value in zip(page.locator(".ind-typed input").all(), ("10", "2"), strict=True):
        box.fill(value)
        box.press("Enter")
    assert limits(page) == ["10", "2"] and "false alarms within 10% and misses within 2%" in headline(page)
    box.fill("3.3")
    box.press("Enter")
    assert "The nearest that this picture has is 4%" in page.locator("main").inner_text()


def test_learn_opens_on_a_picture_and_keeps_its_place(visit):
    page = visit("learn")
    box = page.locator(".ind-step .ind-stage").first.bounding_box()
    assert box["y"] + box["height"] < 720
    page.get_by_role("button", name="Half", exact=True).click()
    assert page.locator(".ind-step").nth(3).locator("[data-grip=edge]").count() == 2
    page.get_by_role("button", name="Open").first.click()
    page.wait_for_url("**/error_types*")
    assert "What to notice" in main_text(settle(page))
    type_value(page, 9)
    assert "What to notice" not in main_text(page)
    go(page, "Learn")
    assert "Yes: " in main_text(page)
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 2000")


def test_delta_is_typed_as_a_power_of_ten(visit):
    page = visit("phase")
    assert limits(page) == ["15"]
    type_value(page, "1e-7")
    assert "δ = 10⁻⁷" in headline(page) and limits(page) == ["7"]
    type_value(page, "0.003")
    assert "must be a power of ten" in main_text(page)


def test_accuracy_and_amounts_leave_my_costs_alone(visit):
    page = visit("costs?source=credit&costs=0~7~9~0")
    page.get_by_text("Balanced accuracy", exact=True).first.click()
    assert "With no review" in headline(settle(page)) and page.get_by_label("Miss costs").is_disabled()
    assert page.get_by_text("Rule by metric").is_visible()
    page.get_by_text("My costs").click()
    assert settle(page).get_by_label("Miss costs").input_value() == "9" and "At 25 a review" in headline(page)
    page = visit("costs?source=credit")
    for column in ("credit_amount", "(no column)"):
        choose(page, "Or take a miss's cost from", column)
    assert "At 25 a review" in headline(page)


def test_each_press_of_back_undoes_one_step(visit):
    page = visit("error_target")
    choose(page, "Family", "Laplace")
    go(page, "Two errors")
    type_value(page, 20)
    seen = []
    for _ in range(3):
        page.go_back()
        seen.append(headline(settle(page)))
    assert len(set(seen)) == 3 and "wrong decisions within 5%, 43.5%" in seen[-1]
