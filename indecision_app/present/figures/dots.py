"""The thousand dots: what the page's script needs to draw them, and a picture for where no script runs."""

import re
from html import escape

from ...study.lineup import DOTS, REVIEWED, ROWS, SLIP, WRONG, Lineup
from ..words import Words, number
from .chart import CLASS_COLOURS, MISTAKE, REVIEW
from .specs import DotsSpec

PITCH = 14


def dots_spec(words: Words, lineup: Lineup) -> DotsSpec:
    order = "from the least sure to the surest" if lineup.by_confidence else "from the lowest score to the highest"
    each = "" if words.volume == DOTS else f" Each stands for {number(words.volume / DOTS)} of your {words.volume:,}."
    colours = dict(zip("abcdefgh", CLASS_COLOURS, strict=True)) | {WRONG: MISTAKE, REVIEWED: REVIEW}
    if words.accepts:  # an accepted answer is class 1, and has the colour of "right"
        colours["b"] = CLASS_COLOURS[0]
    caption = f"{DOTS:,} {words.cases}, {order}: ✕ wrong, ■ {words.undecided}.{each}"
    return {"caption": caption, "rows": ROWS, "columns": -(-DOTS // ROWS), "colours": colours}


def dots_svg(spec: DotsSpec, runs: str) -> str:
    """Draw the dots. `runs` gives each letter and how often it repeats, as in "a400x20r160"."""
    shapes = {WRONG: "m-4-4l8 8m0-8l-8 8", REVIEWED: "m-2.5-2.5h5v5h-5z"}
    paths: dict[str, list[str]] = {}
    for place, mark in enumerate("".join(mark * int(n) for mark, n in re.findall(r"(\D)(\d+)", runs))):
        x, y = divmod(place, ROWS)
        for part in (REVIEWED, WRONG) if mark == SLIP else (mark,):
            paths.setdefault(part, []).append(f"M{PITCH * x + 7} {PITCH * y + 7}{shapes.get(part, 'h0')}")
    drawn = "".join(
        f'<path d="{"".join(parts)}" stroke="{spec["colours"][mark]}" fill="{spec["colours"][mark]}" '
        f'stroke-width="{ {WRONG: 2.6, REVIEWED: 3}.get(mark, 8) }" stroke-linecap="round"/>'
        for mark, parts in sorted(paths.items())
    )
    size = f'viewBox="0 0 {PITCH * -(-DOTS // ROWS)} {PITCH * ROWS}" style="width:100%;max-width:720px"'
    return f'<svg {size} role="img" aria-label="{escape(spec["caption"])}">{drawn}</svg>'
