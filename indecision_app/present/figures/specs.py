"""The shapes of the JSON that describes a chart. assets/chart.js, marks.js and dots.js read these keys."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypedDict, final

# Marks are drawn on a layer above a chart, so that they can follow a slider. The first key of each says its kind.


@final
class PointMark(TypedDict):
    point: list[float]  # x and y
    shape: str  # "dot", "ring" or "diamond"
    colour: NotRequired[str]


@final
class LineMark(TypedDict):
    line: list[list[float]]  # every x, then every y
    label: str
    dash: str
    colour: NotRequired[str]


@final
class BandMark(TypedDict):
    """A stretch of x in which `share` of the cases go to review."""

    band: list[float]
    share: float
    label: str


@final
class ZoneMark(TypedDict):
    """A stretch of x in which every case is decided."""

    zone: list[float]
    label: str


@final
class MistakesMark(TypedDict):
    """Hatching under curve number `under`, along the stretches of x in which its cases are decided wrongly."""

    under: int
    spans: list[list[float]]


@final
class EdgeMark(TypedDict):
    """An edge of a review band, which can be dragged unless it is `spare`."""

    edge: float
    way: str  # whether it is the band's "start" or its "end"
    side: int | None  # of two classes, the one that is decided beyond this edge
    label: str  # the threshold's value
    spare: NotRequired[bool]


@final
class PolygonMark(TypedDict):
    polygon: list[list[float]]  # every x, then every y


type Mark = PointMark | LineMark | BandMark | ZoneMark | MistakesMark | EdgeMark | PolygonMark


class Grip(TypedDict):
    """A handle that changes one parameter of class `k` of a mixture."""

    grip: str  # the field of the MixtureSpec
    k: int
    at: list[float]
    along: Literal["x", "y"]
    rate: float  # how far the handle moves for each unit of the parameter
    value: float
    least: float
    most: float
    step: float
    label: str
    colour: str


class Label(TypedDict):
    text: str
    at: list[float]
    colour: str
    anchor: NotRequired[str]  # "start" or "end", if `at` is not the text's middle


class PinMark(TypedDict):
    """An option that has been pinned, where it lies on a chart."""

    letter: str
    at: list[float]


class LegendKey(TypedDict):
    label: str
    kind: str  # "line", "fill", "hatch", "dot", "ring", "diamond", or one character to print
    colour: str | None
    dash: str | None


# Axes and traces are Plotly's own. Only the attributes that we set are listed.

type Style = Mapping[str, object]  # nested attributes, which only Plotly reads


class AxisOptions(TypedDict, total=False):
    type: str
    tickvals: Sequence[float]
    ticktext: Sequence[str]
    dtick: float
    exponentformat: str
    ticklabeloverflow: str
    showticklabels: bool
    showgrid: bool
    visible: bool
    automargin: bool
    constrain: str
    scaleanchor: str


class Axis(AxisOptions, total=False):
    title: Style
    range: list[float]
    tickformat: str
    hoverformat: str
    gridcolor: str
    linecolor: str
    zeroline: bool
    fixedrange: bool


class LineStyle(TypedDict, total=False):
    color: str
    dash: str
    width: float
    simplify: bool


class TraceStyle(TypedDict, total=False):
    type: str
    mode: str
    line: LineStyle
    marker: Style
    error_y: Style
    fill: str
    fillcolor: str
    fillpattern: Style
    opacity: float
    colorscale: list[tuple[float, str]]
    hoverinfo: str
    hovertemplate: str


class Trace(TraceStyle, total=False):
    name: str
    meta: str  # the name of the series in the data download
    x: list[float | None]
    y: list[float | None]
    z: Sequence[object]  # a row of heights for each y
    contours: Style
    showscale: bool


class ChartParts(TypedDict, total=False):
    """The parts of a chart that a frame may draw anew."""

    data: list[Trace]
    labels: list[Label]
    grips: list[Grip]
    layout: Style
    ticks: list[list[tuple[float, str]]]  # for x, then for y


class ChartSpec(ChartParts):
    name: str
    title: str
    caption: str
    height: int
    click: str | None
    slides: int
    wide: bool
    tab: str
    rows: list[list[str | float | None]]
    pins: list[PinMark]
    marks: list[Mark]
    legend: list[LegendKey]


class DotsSpec(TypedDict):
    caption: str
    rows: int
    columns: int
    colours: dict[str, str]  # by the letter that stands for a dot in a frame
