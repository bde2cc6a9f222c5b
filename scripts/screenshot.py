"""Record the README's animation: the point on the map is dragged, then a class."""

import io

import numpy as np
from PIL import Image

from . import driving

MOVES = {"[data-chart=map] .ind-grab": (110, -95), "[data-grip=centres][data-which='1']": (45, 0)}  # in pixels

with driving.serving() as (url, _), driving.chromium() as browser:
    page, frames = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.goto(f"{url}/error_types")
    for handle, (across, down) in MOVES.items():
        x, y = driving.middle(driving.settle(page).locator(handle))
        page.mouse.move(x, y)
        page.mouse.down()
        for share in np.sin(np.linspace(0, np.pi, 15)):
            page.mouse.move(x + share * across, y + share**2 * down)
            page.wait_for_timeout(80)
            shot = Image.open(io.BytesIO(page.screenshot(clip={"x": 305, "y": 105, "width": 960, "height": 570})))
            frames.append(shot.convert("RGB"))
        page.mouse.up()
    palette = frames[7].quantize(96)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(
        driving.ROOT / "docs" / "drag.gif", save_all=True, append_images=rest, duration=120, loop=0, optimize=True
    )
