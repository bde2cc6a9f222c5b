"""Every page on a projector and a phone, light and dark."""

import pytest
from axe_playwright_python.sync_playwright import Axe

PATHS = [
    "",
    "learn",
    "your_data",
    "error_target?source=adult",
    "error_types?source=credit&second=usual&pin_a=objective%3Dtypes%26beta%3D0.3&pin_b=objective%3Dcosts",
    "costs?source=credit&amount=credit_amount",
    "sign_off?source=adult&group=sex&rivals=p_logistic",
    "phase",
    "learning",
    "plane",
]
OURS = ".ind-board, .ind-scroll, .ind-note, .ind-caption, .ind-plain"
OVERFLOWING = """() => [...document.querySelectorAll('.ind-board *:not(svg *), .ind-scroll, .ind-note, h1')]
  .filter(node => node.getBoundingClientRect().right > innerWidth + 1).map(node => node.className)"""


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_fits_and_is_accessible(visit, path, width, scheme):
    page = visit(path, viewport={"width": width, "height": 720}, color_scheme=scheme)
    assert page.get_by_text("How this is computed").count() == 1
    assert page.evaluate(OVERFLOWING) == []
    if width == 1280 and page.locator(".ind-stage").count() and path != "learn" and "sign_off" not in path:
        leading = page.locator(".ind-lead :is(.ind-stage, .ind-dots, .ind-counts):visible").all() or [
            page.locator(".ind-stage").first
        ]
        assert max(box["y"] + box["height"] for box in (part.bounding_box() for part in leading)) <= 720
    if page.locator(OURS).count():
        found = Axe().run(page, context=OURS).response["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []
