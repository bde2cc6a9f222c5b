"""Style sheets and the scripts that draw."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

BOARD = tuple(
    f"{name}.js"
    for name in (
        "drawing",
        "axes",
        "marks",
        "handles",
        "chart",
        "dots",
        "slider",
        "surface",
        "options",
        "board",
        "story",
    )
)


@cache
def plotly_script() -> Path:
    """Found without importing Plotly."""
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))


@cache
def text(*names: str) -> str:
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)
