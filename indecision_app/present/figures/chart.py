"""A chart: Plotly traces that stay put, and marks that follow a slider (drawn by assets/chart.js)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ...study.result import Result
from ...tables import spreadsheet_text
from ..words import exact_percent
from .lettering import NARROW, USUAL, label_places, ticks
from .specs import (
    Axis,
    AxisOptions,
    ChartSpec,
    Grip,
    Label,
    LegendKey,
    LineMark,
    LineStyle,
    Mark,
    PinMark,
    PointMark,
    Trace,
    TraceStyle,
)

# After Okabe and Ito: distinct for colour-blind readers, and legible on white and on near-black.
CLASS_COLOURS = ("#2b7bd6", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#8c6d46", "#8e6fd8", "#7d8590")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
REVIEW, NEUTRAL, FAINT = "#e0a800", "#7d8590", "rgba(125,133,144,0.2)"
MISTAKE = "#d62839"
ACCENT, SECOND = "#8e6fd8", "#009e73"  # for curves that are not a class


def class_colour(k: int) -> str:
    return CLASS_COLOURS[k % len(CLASS_COLOURS)]


def class_dash(k: int) -> str:
    return DASHES[k % len(DASHES)]


def tint(colour: str) -> str:
    """Return a see-through version of a colour that is written as #rrggbb."""
    return f"rgba({','.join(str(int(colour[at : at + 2], 16)) for at in (1, 3, 5))},0.16)"


def plotly_text(text: str) -> str:
    """Escape users' text, in which Plotly would otherwise read tags and %{…} templates."""
    return escape(text, quote=False).replace("%{", "%&#123;")


def tidy(values: ArrayLike) -> list[float | None]:
    """Round to the precision that a screen can show, which saves two thirds of the bytes. NaN becomes a gap."""
    array = np.asarray(values, dtype=float)
    finite = np.isfinite(array)
    span = np.ptp(array[finite]) if finite.any() else 0
    size = np.abs(np.where(finite, array, 1))
    size = np.minimum(size, span or np.inf)
    size = np.clip(size, 1e-280, None)
    scale = 10.0 ** np.maximum(4 - np.floor(np.log10(size)), 0)
    rounded = np.round(np.where(finite, array, 0) * scale) / scale
    return (rounded if finite.all() else np.ma.masked_array(rounded, ~finite)).tolist()


def trace(name: str, x: ArrayLike, y: ArrayLike, **style: Unpack[TraceStyle]) -> Trace:
    series: Trace = {"type": "scatter", "x": tidy(x), "y": tidy(y), **style}
    if name:
        series["name"], series["meta"] = plotly_text(name), spreadsheet_text(name)
    return series


def axis(title: str, low: float | None = None, high: float | None = None, **options: Unpack[AxisOptions]) -> Axis:
    made: Axis = {
        "title": {"text": plotly_text(title), "standoff": 4},
        "gridcolor": FAINT,
        "linecolor": NEUTRAL,
        "zeroline": False,
        "fixedrange": True,
        **options,
    }
    if low is not None and high is not None:
        made["range"] = [float(low), float(high)]
    return made


def rate_axis(title: str, low: float = 0, high: float = 1, **options: Unpack[AxisOptions]) -> Axis:
    """Make an axis whose values are shown in percent."""
    return {**axis(title, low, high, **options), "tickformat": ".4~%", "hoverformat": ".2%"}


@dataclass
class Chart:
    """One chart, which the board draws from `spec` and `to_figure` turns into a Plotly figure.

    `click` says what a click does. "frame" moves slider number `slides` to the nearest point, "limits" sets the two
    limits on its axes, and "pick" reports the coordinates to the page.

    Charts that have a `tab` take turns in one place.
    """

    name: str
    title: str
    x: Axis
    y: Axis
    caption: str = ""
    height: int = 205
    click: str | None = None
    slides: int = 0
    wide: bool = False
    tab: str = ""
    place: Callable[[Result], tuple[float | None, float | None]] | None = None  # where any rule lies on it
    pins: list[PinMark] = field(default_factory=list)
    grips: list[Grip] = field(default_factory=list)
    notes: list[Label] = field(default_factory=list)  # text at a point; without any, curves get their names
    data: list[Trace] = field(default_factory=list)
    rows: list[list[str | float | None]] = field(default_factory=list)  # to download, if not those of the traces
    legend: list[LegendKey] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    extras: dict[str, object] = field(default_factory=dict)  # more of Plotly's layout

    @property
    def plain_title(self) -> str:
        """The title without its invitation to click or drag."""
        return self.title.split(": click")[0].split(": drag")[0]

    def pinned(self, options: Mapping[str, Result]) -> Chart:
        """Return the chart with a mark for each option that has a place on it, by its letter."""
        places = {letter: self.place(result) for letter, result in options.items()} if self.place else {}
        pins = [
            PinMark(letter=letter, at=[short(x), short(y)])
            for letter, (x, y) in places.items()
            if x is not None and y is not None
        ]
        return replace(self, pins=pins, notes=self.labels) if pins else self

    def without_grips(self) -> Chart:
        """Return the chart for a page with no server behind it, where classes cannot be dragged."""
        return replace(self, grips=[], title=self.title.replace("a class, or ", ""))

    def key(self, label: str, kind: str, colour: str | None = None, dash: str | None = None) -> None:
        """Add an entry to the legend."""
        self.legend.append({"label": label, "kind": kind, "colour": colour, "dash": dash})

    def line(
        self,
        label: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = ACCENT,
        dash: str = "solid",
        **style: Unpack[TraceStyle],
    ) -> None:
        """Add a curve, with its entry in the legend."""
        stroke: LineStyle = {"color": colour, "dash": dash, "width": 2.2, "simplify": False}
        style = {"mode": "lines", "line": stroke, **style}
        self.data.append(trace(label, x, y, **style))
        self.key(label, "line", colour, dash)

    def intervals(self, label: str, x: ArrayLike, rates: np.ndarray, ends: ArrayLike, colour: str = ACCENT) -> None:
        """Add points with error bars. `ends` holds every interval's low end, then every high end."""
        low, high = np.asarray(ends)
        bars = {"array": tidy(high - rates), "arrayminus": tidy(rates - low), "color": colour, "thickness": 1.2}
        self.data.append(trace(label, x, rates, mode="markers", marker={"color": colour, "size": 7}, error_y=bars))
        self.key(label, "dot", colour)

    def spec(self) -> ChartSpec:
        """Describe the chart for the browser. A curve that is named where it runs is left out of the legend."""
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
        named = {label["text"] for label in self.labels}
        return ChartSpec(
            name=self.name,
            title=self.title,
            caption=self.caption,
            height=self.height,
            click=self.click,
            slides=self.slides,
            wide=self.wide,
            tab=self.tab,
            rows=self.rows,
            pins=self.pins,
            data=self.data,
            marks=self.marks,
            grips=self.grips,
            layout=layout | self.extras,
            labels=self.labels,
            legend=[key for key in self.legend if key["kind"] != "line" or key["label"] not in named],
            ticks=[ticks(self.x), ticks(self.y)],
        )

    @cached_property
    def labels(self) -> list[Label]:
        """The text inside the chart: its notes or, if it has none, the names of its curves."""
        if self.notes or not (_is_linear(self.x) and _is_linear(self.y)):
            return self.notes
        return self._curve_names()

    def _curve_names(self) -> list[Label]:
        names = {plotly_text(key["label"]): key["label"] for key in self.legend if key["kind"] == "line"}
        curves = [series for series in self.data if series.get("name") in names]
        if len(curves) < 2:
            return []
        texts = [names[curve["name"]] for curve in curves]
        width = NARROW if self.click == "frame" else USUAL
        places = label_places(curves, texts, self.x["range"], self.y["range"], width)
        return [
            Label(text=text, at=list(map(short, place)), colour=curve["line"]["color"])
            for text, place, curve in zip(texts, places, curves, strict=True)
            if place
        ]


def _is_linear(axis: Axis) -> bool:
    """Whether a value's place along the axis is known here, without asking Plotly."""
    return "range" in axis and "type" not in axis


def short(value: float) -> float:
    """Round to nine digits, to keep the JSON small."""
    return float(f"{value:.9g}")


def point_mark(x: float, y: float, shape: str = "dot", colour: str | None = None) -> Mark:
    mark = PointMark(point=[short(x), short(y)], shape=shape)
    if colour:
        mark["colour"] = colour
    return mark


def line_mark(
    x: Iterable[float], y: Iterable[float], label: str = "", dash: str = "dot", colour: str | None = None
) -> Mark:
    mark = LineMark(line=[list(map(short, x)), list(map(short, y))], label=label, dash=dash)
    if colour:
        mark["colour"] = colour
    return mark


def cap_marks(chart: Chart, cap: float | None) -> list[Mark]:
    """Mark a cap on reviews, on a chart whose x is the share reviewed."""
    if cap is None:
        return []
    low, high = chart.y["range"]
    return [line_mark([cap, cap], [low, low + 0.88 * (high - low)], f"cap {exact_percent(cap)}", "dash", REVIEW)]


def category_axis(title: str, names: tuple[str, ...]) -> Axis:
    """Make an axis with a name at each whole number. If the names are too many, it shows only the numbers."""
    made = axis(title, -0.5, len(names) - 0.5, showgrid=False, automargin=True, ticklabeloverflow="allow")
    if len(names) <= 30:
        made["tickvals"] = list(range(len(names)))
        made["ticktext"] = [plotly_text(name if len(name) <= 16 else f"{name[:15]}…") for name in names]
    return made
