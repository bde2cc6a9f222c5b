"""A chart as a complete Plotly figure. The live board draws the same description, with its marks on a layer above."""

import numpy as np
lazy import plotly.graph_objects as go

from .chart import MISTAKE, NEUTRAL, REVIEW, Chart, plotly_text
from .specs import LegendKey, LineMark, Mark, Style, Trace

INK = "#1b1f24"
SYMBOLS = {"dot": "circle", "ring": "circle-open", "diamond": "diamond-open"}
ANCHORS = {"start": "left", "middle": "center", "end": "right"}
UNLISTED = {"showlegend": False, "hoverinfo": "skip"}


def to_figure(chart: Chart, marks: list[Mark] | None = None) -> go.Figure:
    """Draw the chart with its title, legend and shaded regions. A frame's `marks` replace the chart's own."""
    spec = chart.spec()
    keyed = {plotly_text(entry["label"]) for entry in chart.legend}
    figure = go.Figure([{**trace, "showlegend": trace.get("name") in keyed} for trace in chart.data], spec["layout"])
    title = {
        "text": plotly_text(chart.plain_title),
        "subtitle": {"text": plotly_text(chart.caption)},
    }
    figure.update_layout(
        title=title, showlegend=True, template="plotly_white", margin={"t": 80, "b": 50}, dragmode="zoom"
    )
    figure.update_layout(paper_bgcolor="white").update_xaxes(fixedrange=False).update_yaxes(fixedrange=False)
    for mark in chart.marks if marks is None else marks:
        _draw(figure, chart, mark)
    for note in chart.notes:
        text, side = plotly_text(note["text"]).replace("\n", "<br>"), ANCHORS[note.get("anchor", "middle")]
        figure.add_annotation(x=note["at"][0], y=note["at"][1], text=text, showarrow=False, xanchor=side)
    drawn = {trace.get("name") for trace in chart.data}
    for entry in chart.legend:
        if plotly_text(entry["label"]) not in drawn:
            figure.add_scatter(x=[None], y=[None], name=plotly_text(entry["label"]), **_key_style(entry))
    return figure


def _draw(figure: go.Figure, chart: Chart, mark: Mark) -> None:
    """Draw one mark. Zones belong only on the live board."""
    if "band" in mark:
        opacity = 0.08 + 0.24 * mark["share"]
        figure.add_vrect(*mark["band"], opacity=opacity, fillcolor=REVIEW, line={"width": 0}, layer="below")
    elif "edge" in mark:
        line = {"color": REVIEW, "width": 1}
        figure.add_scatter(x=[mark["edge"]] * 2, y=chart.y["range"], mode="lines", line=line, **UNLISTED)
        side = "right" if mark["way"] == "start" else "left"
        figure.add_annotation(x=mark["edge"], y=1, yref="paper", text=mark["label"], showarrow=False, xanchor=side)
    elif "polygon" in mark:
        x, y = mark["polygon"]
        figure.add_scatter(x=x, y=y, mode="none", fill="toself", fillcolor=REVIEW, opacity=0.3, **UNLISTED)
    elif "under" in mark:
        for start, end in mark["spans"]:
            _hatch_under(figure, chart.data[mark["under"]], start, end)
    elif "line" in mark:
        _draw_line(figure, mark)
    elif "point" in mark:
        across, up = mark["point"]
        marker = {"color": mark.get("colour", INK), "symbol": SYMBOLS[mark["shape"]], "size": 11, "line": {"width": 2}}
        figure.add_scatter(x=[across], y=[up], mode="markers", marker=marker, showlegend=False, cliponaxis=False)


def _hatch_under(figure: go.Figure, curve: Trace, start: float, end: float) -> None:
    x, y = np.array(curve["x"], float), np.array(curve["y"], float)
    inside = (start < x) & (x < end)
    figure.add_scatter(
        x=np.r_[start, x[inside], end],
        y=np.r_[np.interp(start, x, y), y[inside], np.interp(end, x, y)],
        mode="none",
        fill="tozeroy",
        fillpattern={"shape": "/", "fgcolor": MISTAKE, "fillmode": "replace"},
        **UNLISTED,
    )


def _draw_line(figure: go.Figure, mark: LineMark) -> None:
    x, y = mark["line"]
    stroke = {"color": mark.get("colour", INK), "dash": mark["dash"], "width": 1.5}
    figure.add_scatter(x=x, y=y, mode="lines", line=stroke, **UNLISTED)
    if mark["label"]:
        text = plotly_text(mark["label"])
        figure.add_annotation(x=x[-1], y=y[-1], text=text, showarrow=False, xanchor="right", yanchor="bottom")


def _key_style(entry: LegendKey) -> Style:
    kind, colour = entry["kind"], entry["colour"] or INK
    if kind == "line":
        return {"mode": "lines", "line": {"color": colour, "dash": entry["dash"]}}
    if kind == "hatch":
        return {
            "mode": "none",
            "fill": "toself",
            "fillpattern": {"shape": "/", "fgcolor": entry["colour"] or NEUTRAL, "fillmode": "replace"},
        }
    return {"mode": "markers", "marker": {"color": colour, "symbol": SYMBOLS.get(kind, "square"), "size": 11}}
