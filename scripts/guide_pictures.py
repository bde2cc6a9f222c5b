"""Take the pictures of docs/guide.md, by following its steps in the app: `python -m scripts.guide_pictures`."""

import io
import tempfile
from pathlib import Path

import pandas as pd
from PIL import Image
from playwright.sync_api import Page

from indecision_app.study.examples import example_path

from . import driving

PAST_ROWS = 4000  # these choose the rule, and the rest check it
PPV_PERCENT = 60  # the limit on NPV stays at the page's default of 90%
COLOURS = 256


def split_example(folder: Path) -> tuple[Path, Path]:
    clients, past, later = pd.read_csv(example_path("credit")), folder / "past.csv", folder / "later.csv"
    clients[:PAST_ROWS].to_csv(past, index=False)
    clients[PAST_ROWS:].to_csv(later, index=False)
    return past, later


def take_picture(page: Page, name: str) -> None:
    page.mouse.move(0, 0)  # so that no tooltip shows
    shot = Image.open(io.BytesIO(driving.settle(page).screenshot(animations="disabled"))).convert("RGB")
    small = shot.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    small.save(driving.ROOT / "docs" / f"guide-{name}.png", optimize=True)


def follow_the_guide(page: Page, past: Path, later: Path) -> None:
    driving.upload(page, past)
    driving.choose(page, "Your answer", "defaults")  # to the question of which class is positive
    take_picture(page, "data")

    page.get_by_role("button", name="Limit each kind of error").click()
    driving.settle(page).get_by_text("PPV, NPV…", exact=True).click()
    driving.type_value(driving.settle(page), PPV_PERCENT)
    take_picture(page, "target")

    driving.go(page, "Sign off")
    page.get_by_text("Check it on a second file", exact=True).click()
    driving.upload(page, later, which=-1)
    page.wait_for_timeout(1000)  # the section slides open
    page.get_by_text("later.csv: read").evaluate("line => line.scrollIntoView({block: 'start'})")
    page.mouse.wheel(0, -90)  # clear of the menu
    take_picture(page, "check")

    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    take_picture(page, "sign-off")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, driving.serving() as (url, _), driving.chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"{url}/your_data")
        follow_the_guide(driving.settle(page), *split_example(Path(folder)))


if __name__ == "__main__":
    main()
