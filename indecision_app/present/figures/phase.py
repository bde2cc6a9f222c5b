"""The paper's Figure 4, and the all-or-nothing jump at c = ½."""

import base64
import io
from functools import cache, lru_cache

import numpy as np
from PIL import Image

import indecision_core as ic

from ...study.phase import delta_at, grid, regions
from ..words import power_of_ten
from .chart import ACCENT, DASHES, Chart, axis, line_mark, rate_axis
from .frontiers import SHADES

INK = "#1b1f24"  # the image is light in both themes
REACHED, BETWEEN, MISSED = (166, 205, 245), (250, 250, 250), (245, 184, 140)


def _image(power: int, side: int) -> str:
    """Draw the diagram as a PNG, since a million floats would be 13 MB."""
    shades = np.round((np.log2(grid(power, side)[::-1].clip(0.5, 2)) + 1) * 127.5).astype(np.uint8)
    image, buffer = Image.fromarray(shades), io.BytesIO()
    palette = [
        np.interp(np.arange(256), [0, 127.5, 255], channel) for channel in zip(REACHED, BETWEEN, MISSED, strict=True)
    ]
    image.putpalette(np.transpose(palette).astype(np.uint8).tobytes())
    image.save(buffer, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def region_labels(power: int) -> list[tuple[float, float, str]]:
    def text(cell: ic.PhasePoint) -> str:
        if cell.risk_over_delta <= 1:
            return f"reached,\ndeciding\n{_how_many_decided(cell)}"
        return "missed"

    return [(c, m, text(cell)) for c, m, cell in regions(power)]


def _how_many_decided(cell: ic.PhasePoint) -> str:
    if cell.gamma > 0.95:
        return "almost none"
    return "almost all" if cell.gamma < 0.05 else f"{cell.decided:.0%} here"


@lru_cache(maxsize=128)
def diagram_chart(power: int, side: int) -> Chart:
    across, up = axis("Separation c", 0, 1, showgrid=False), axis("Exponent m", 0, 1, showgrid=False)
    chart = Chart(
        "phase", "Is the target reached? Point at a cell, and click to keep it", across, up, height=430, click="pick"
    )
    c = np.linspace(0, 1, 251)[1:]
    m_star, m_substar = ic.phase_asymptotes(c, delta_at(c, power))
    curves = {
        "exact boundary": ic.phase_boundary(c, delta_at(c, power)),
        "limit m*": m_star,
        "lower limit m∗": m_substar,
    }
    for (name, m), colour, dash in zip(curves.items(), ("#5b3fb0", "#4a525c", "#4a525c"), DASHES, strict=False):
        chart.line(name, c, np.where(m < 3, m, np.nan), colour, dash)
    chart.key("R ≤ δ/2", "fill", f"rgb{REACHED}")
    chart.key("R ≥ 2δ", "fill", f"rgb{MISSED}")
    place = {"xref": "x", "yref": "y", "x": 0, "y": 1, "sizex": 1, "sizey": 1, "sizing": "stretch", "layer": "below"}
    chart.extras["images"] = [{"source": _image(power, side), **place}]
    chart.notes = [{"text": text, "at": [c, m], "colour": INK} for c, m, text in region_labels(power)]
    chart.marks = [line_mark([0.5, 0.5], [0, 1], dash="dot", colour=INK)]
    chart.caption = (
        "Left of ½ the share decided is δᵐ, so up means more review. Right of "
        "½ the share reviewed is δᵐ, so up means less."
    )
    return chart


@cache
def jump_chart() -> Chart:
    chart = Chart(
        "jump",
        "All or nothing: the review that each δ needs",
        axis("Separation c", 0, 1),
        rate_axis("Review needed (γ)", 0, 1.02),
        height=330,
    )
    c = np.linspace(0, 1, 401)[1:]
    for power, colour, dash in zip((1, 3, 7, 15, 100), (*SHADES[:4], ACCENT), DASHES[::-1], strict=True):
        chart.line(f"δ = {power_of_ten(10.0**-power)}", c, ic.phase_need(c, 10.0**-power).gamma.round(5), colour, dash)
    chart.caption = "The stricter the target, the sharper the drop at c = ½."
    return chart
