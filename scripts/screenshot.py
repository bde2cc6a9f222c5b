"""Retake the README's picture."""

from . import driving

with driving.serving() as (url, _), driving.chromium() as browser:
    page = browser.new_page(viewport={"width": 1280, "height": 780})
    page.goto(f"{url}/error_target")
    driving.settle(page).screenshot(path=driving.ROOT / "docs" / "screenshot.png")
