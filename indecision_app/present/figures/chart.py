"""A chart: Plotly traces that stay put, and marks that follow a slider (drawn by assets/chart.js)."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...tables import spreadsheet_text
from .lettering import label_places, ticks

# After Okabe and Ito: distinct for colour-blind readers, and legible on white and on near-black.
CLASS_COLOURS = ("#2b7bd6", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#8c6d46", "#8e6fd8", "#7d8590")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
REVIEW, NEUTRAL, FAINT = "#e0a800", "#7d8590", "rgba(125,133,144,0.2)"
MISTAKE = "#d62839"
ACCENT, SECOND = "#8e6fd8", "#009e73"  # for curves that are not a class
Mark = dict[str, Any]
Trace = dict[str, Any]


def class_style(k: int) -> dict[str, str]:
    return {"colour": CLASS_COLOURS[k % len(CLASS_COLOURS)], "dash": DASHES[k % len(DASHES)]}


def tint(colour: str) -> str:
    return f"rgba({','.join(str(int(colour[at : at + 2], 16)) for at in (1, 3, 5))},0.16)"


def plotly_text(text: str) -> str:
    """Plotly reads tags, and %{…} in templates; users' text must be neither."""
    return escape(text, quote=False).replace("%{", "%&#123;")


def tidy(values: ArrayLike) -> list[Any]:
    """Numbers at the precision that a screen can show, with gaps for NaN: a third of the bytes."""
    array = np.asarray(values, dtype=float)
    finite = np.isfinite(array)
    span = np.ptp(array[finite]) if finite.any() else 0
    size = np.clip(np.minimum(np.abs(np.where(finite, array, 1)), span or np.inf), 1e-280, None)
    scale = 10.0 ** np.maximum(4 - np.floor(np.log10(size)), 0)
    rounded = np.round(np.where(finite, array, 0) * scale) / scale
    return (rounded if finite.all() else np.ma.masked_array(rounded, ~finite)).tolist()


def trace(name: str, x: ArrayLike, y: ArrayLike, **options: Any) -> Trace:
    """`meta` names the series in the data download."""
    named = {"name": plotly_text(name), "meta": spreadsheet_text(name)}
    return {"type": "scatter", "x": tidy(x), "y": tidy(y), **named, **options}


def axis(title: str, low: float | None = None, high: float | None = None, **options: Any) -> dict[str, Any]:
    limits = {} if low is None or high is None else {"range": [float(low), float(high)]}
    base = {"title": {"text": plotly_text(title), "standoff": 4}, "gridcolor": FAINT, "zeroline": False}
    return base | {"fixedrange": True, "linecolor": NEUTRAL} | limits | options


def rate_axis(title: str, low: float = 0, high: float = 1, **options: Any) -> dict[str, Any]:
    return axis(title, low, high, tickformat=".4~%", hoverformat=".2%", **options)


@dataclass
class Chart:
    """`click` is "frame" (slide control number `slides` to the nearest marker) or "pick" (report the coordinates)."""

    name: str
    title: str
    x: dict[str, Any]
    y: dict[str, Any]
    caption: str = ""
    height: int = 205
    click: str | None = None
    slides: int = 0
    wide: bool = False
    grips: list[Mark] = field(default_factory=list)
    notes: list[Mark] = field(default_factory=list)  # text at a point; without any, curves get their names
    data: list[Trace] = field(default_factory=list)
    legend: list[dict[str, Any]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    extras: dict[str, Any] = field(default_factory=dict)

    @property
    def plain_title(self) -> str:
        """The title without its invitation to click or drag."""
        return self.title.split(": click")[0].split(": drag")[0]

    def without_grips(self) -> Chart:
        """For a page with no server behind it, where classes cannot be dragged."""
        return replace(self, grips=[], title=self.title.replace("a class, or ", ""))

    def key(self, label: str, kind: str, colour: str | None = None, dash: str | None = None) -> None:
        """A legend entry: a "line", "fill", "hatch", "dot", "ring", "diamond", or one character."""
        self.legend.append({"label": label, "kind": kind, "colour": colour, "dash": dash})

    def line(
        self, label: str, x: ArrayLike, y: ArrayLike, colour: str = ACCENT, dash: str = "solid", **options: Any
    ) -> None:
        style = {"color": colour, "dash": dash, "width": 2.2, "simplify": False}
        self.data.append(trace(label, x, y, **{"mode": "lines", "line": style} | options))
        self.key(label, "line", colour, dash)

    def intervals(self, label: str, x: ArrayLike, rate: Any, limits: Any, colour: str = ACCENT) -> None:
        bars = {
            "array": tidy(limits[1] - rate),
            "arrayminus": tidy(rate - limits[0]),
            "color": colour,
            "thickness": 1.2,
        }
        self.data.append(trace(label, x, rate, mode="markers", marker={"color": colour, "size": 7}, error_y=bars))
        self.key(label, "dot", colour)

    def spec(self) -> dict[str, Any]:
        layout = {
            "xaxis": self.x,
            "yaxis": self.y,
            "margin": {"l": 58, "r": 18, "t": 18, "b": 38},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "font": {"family": "Source Sans, system-ui, sans-serif", "size": 12},
            "showlegend": False,
            "dragmode": False,
        }
        shown = ("name", "title", "caption", "height", "click", "slides", "wide", "data", "marks", "grips")
        named = {label["text"] for label in self.labels}
        legend = [key for key in self.legend if key["kind"] != "line" or key["label"] not in named]
        drawn = {"layout": layout | self.extras, "labels": self.labels, "legend": legend}
        return {name: getattr(self, name) for name in shown} | drawn | {"ticks": [ticks(self.x), ticks(self.y)]}

    @cached_property
    def labels(self) -> list[Mark]:
        """Several curves are named where they run."""
        names = {plotly_text(key["label"]): key["label"] for key in self.legend if key["kind"] == "line"}
        curves = [own for own in self.data if own.get("name") in names]
        if self.notes or len(curves) < 2 or any("range" not in side or "type" in side for side in (self.x, self.y)):
            return self.notes
        texts = [names[curve["name"]] for curve in curves]
        places = label_places([(own["x"], own["y"]) for own in curves], texts, self.x["range"], self.y["range"])
        found = zip(texts, places, curves, strict=True)
        return [
            {"text": text, "at": list(map(short, at)), "colour": own["line"]["color"]} for text, at, own in found if at
        ]


def short(value: float) -> float:
    return float(f"{value:.9g}")


def point_mark(x: float, y: float, shape: str = "dot", colour: str | None = None) -> Mark:
    return {"point": [short(x), short(y)], "shape": shape} | ({"colour": colour} if colour else {})


def line_mark(x: Any, y: Any, label: str = "", dash: str = "dot", colour: str | None = None) -> Mark:
    mark = {"line": [list(map(short, x)), list(map(short, y))], "label": label, "dash": dash}
    return mark | ({"colour": colour} if colour else {})


def cap_marks(chart: Chart, cap: float | None) -> list[Mark]:
    """A cap on reviews, on a chart whose x is the share reviewed."""
    low, high = chart.y["range"]
    return (
        []
        if cap is None
        else [line_mark([cap, cap], [low, low + 0.88 * (high - low)], f"cap {100 * cap:.10g}%", "dash", REVIEW)]
    )


def named_ticks(title: str, names: tuple[str, ...]) -> dict[str, Any]:
    """An axis with a name at each whole number; where there are too many for that, with their positions."""
    texts = [plotly_text(name if len(name) <= 16 else f"{name[:15]}…") for name in names]
    ticks = {"tickvals": list(range(len(names))), "ticktext": texts} if len(names) <= 30 else {}
    return axis(title, -0.5, len(names) - 0.5, showgrid=False, automargin=True, ticklabeloverflow="allow", **ticks)
