"""Taking hold of the picture, by pointer, key and finger; and the pages that need no server."""

from urllib.parse import parse_qs, urlparse

from indecision_app.cli import main
from indecision_app.exports import RuleFile
from indecision_app.exports.site import write_site
from indecision_app.study.examples import example_path
from indecision_app.study.families import MixtureSpec
from scripts.driving import download, main_text, middle, settle


def query(page):
    return {name: values[0] for name, values in parse_qs(urlparse(page.url).query).items()}


def headline(page, which=0):
    return page.locator(".ind-headline").nth(which).inner_text()


def handle(page, grip, which):
    return page.locator(f".ind-handle[data-grip={grip}][data-which='{which}']")


def drag(page, start, across=0, down=0, which=0):
    """Returns the headline while the pointer is still held, once it has changed."""
    before = headline(page, which)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + across, start[1] + down, steps=4)
    page.wait_for_function(
        "([k, text]) => document.querySelectorAll('.ind-headline')[k].innerText != text", arg=[which, before]
    )
    page.wait_for_timeout(400)
    live = headline(page, which)
    page.mouse.up()
    return live


def test_a_class_is_reshaped_by_hand(visit):
    page = visit("error_target")
    x, y = middle(handle(page, "centres", 1))
    live = drag(page, (x + 50, y + 40), across=60)  # by its body
    moved = MixtureSpec.parse(query(settle(page))["mixture"])
    assert (
        2.5 < moved.centres[1] < 3
        and float(page.get_by_label("Centre", exact=True).last.input_value()) == moved.centres[1]
    )
    assert headline(page) == live
    drag(page, middle(handle(page, "spreads", 0)), across=-30)
    drag(settle(page), middle(handle(page, "priors", 0)), down=40)
    handle(settle(page), "centres", 0).press("ArrowLeft")
    page.wait_for_function("() => location.search.includes('~-0.') || location.search.includes('%7E-0.')")
    spec = MixtureSpec.parse(query(settle(page))["mixture"])
    assert spec.spreads[0] > 1.2 and spec.priors[0] < 0.45 and spec.centres[0] < 0
    assert str(spec) == RuleFile.load(download(page, "Download the rule")).data["mixture"]


def test_an_edge_sets_the_target_and_the_band_is_still_promised(visit):
    page = visit("error_target?v=1&source=adult")
    live = drag(page, middle(handle(page, "edge", "end")), across=25)
    saved = RuleFile.load(download(settle(page), "Download the rule"))
    assert headline(page) == live and saved.promise.delta == float(query(page)["delta"]) < 0.05
    drag(page, middle(page.locator("[data-chart=risk] .ind-point").first), across=-30)
    assert float(query(settle(page))["delta"]) > saved.promise.delta


def test_each_edge_of_two_errors_moves_its_own_limit(visit):
    page = visit("error_types")
    drag(page, middle(handle(page, "edge", "start")), across=-30)
    assert float(query(settle(page))["beta"]) < 0.05 and "alpha" not in query(page)
    handle(page, "edge", "end").press("ArrowRight")
    page.wait_for_url("**alpha=0.04*")


def test_a_finger_drags_a_class(visit):
    page = visit("error_target", viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    (x, y), touch = middle(handle(page, "centres", 1)), page.context.new_cdp_session(page)
    for kind, shift in (("touchStart", 0), ("touchMove", 15), ("touchMove", 40), ("touchEnd", None)):
        points = [] if shift is None else [{"x": x + shift, "y": y}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert MixtureSpec.parse(query(settle(page))["mixture"]).centres[1] > 2.5


def test_the_phase_diagram_follows_the_pointer_and_its_slider(visit):
    page = visit("phase")
    before, (x, y) = headline(page), middle(page.locator("[data-chart=phase] .ind-stage"))
    page.mouse.move(x - 150, y)
    page.get_by_text("decides 1 case in").wait_for()
    page.mouse.move(x, 5)
    assert headline(page) == before and not query(page)
    image = page.locator("[data-chart=phase] image").get_attribute("href")
    assert "10⁻²" in drag(page, middle(page.locator("input[type=range]")), across=10)
    assert (
        page.locator("[data-chart=phase] image").get_attribute("href") != image
        and int(query(settle(page))["power"]) > 20
    )


def test_each_class_gets_a_family_and_the_example_file_is_one_click(visit):
    page = visit("error_target")
    for box, option in (("Family", "One each"), ("Family of class 2", "Laplace")):
        page.get_by_role("combobox", name=box).first.click()
        page.get_by_role("option", name=option).click()
        settle(page)
    assert query(page)["mixture"].startswith("gaussian_laplace~")
    (page := visit("your_data")).get_by_role("button", name="Try it with an example file").click()
    assert "read 3,000 rows" in main_text(settle(page))


def test_the_story_waits_for_a_guess_in_the_app_and_on_the_site(visit, tmp_path):
    write_site(tmp_path)
    for page in (visit("learn"), visit((tmp_path / "learn.html").as_uri(), settle=False)):
        step = page.locator(".ind-step").first
        assert page.locator(".ind-step").nth(1).locator(".ind-board").count() == 0
        assert step.locator(".ind-board").count() == 1 and page.locator(".ind-step").count() == 7
        step.get_by_role("button", name="About 50").click()
        step.get_by_label("The line, typed").fill("1")
        page.keyboard.press("Enter")
        assert "In fact: 159" in step.inner_text() and "makes 159 mistakes" in step.inner_text()


def test_a_report_drags_offline_and_its_rule_stays(visit, tmp_path):
    flags = ["--score=p_boosted", "--positive=over 50K", "--delta=0.05", f"--report={tmp_path / 'r.html'}"]
    assert main(["calibrate", str(example_path("adult")), *flags]) == 0
    page = visit((tmp_path / "r.html").as_uri(), settle=False, viewport={"width": 1100, "height": 2200})
    page.get_by_role("heading", name="The rule", exact=True).click()
    signed = page.locator(".ind-signed").inner_text()
    assert "27.5%" not in drag(page, middle(page.locator("input[type=range]")), across=60, which=2)
    assert page.locator(".ind-signed").inner_text() == signed and page.locator(".ind-signed input").count() == 0
    page.get_by_role("heading", name="The rule", exact=True).click()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert not page.locator(".ind-explore").is_visible() and page.locator(".ind-signed .ind-dots").is_visible()


def test_the_first_sentence_needs_no_script_and_is_the_one_that_stays(browser, url, visit):
    link, page = (
        f"{url}/error_target?v=1&source=adult&undecided=%3Ci%3Echecked",
        browser.new_page(java_script_enabled=False),
    )
    page.goto(link)
    early = page.locator("#ind-first").inner_text()
    page.close()
    page = visit(link)
    assert "<i>checked" in early and early == headline(page) and not page.locator("#ind-first").count()
