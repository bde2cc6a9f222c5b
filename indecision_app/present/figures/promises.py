"""A promised rate against its limit: a point and an interval for each file."""

from collections.abc import Sequence

import numpy as np

import indecision_core as ic

from ...study.verdicts import Finding, Verdict
from ...tables import spreadsheet_text
from ..words import exact_percent
from .chart import ACCENT, MISTAKE, Chart, axis, line_mark, plotly_text, point_mark, rate_axis, trace

LONGEST_NAME, ROW_HEIGHT = 18, 24


def promise_chart(title: str, limit: ic.Limit, rows: Sequence[tuple[str, Finding]]) -> Chart:
    """`rows` has each finding with the name of its file. The side of the limit that would break it is shaded."""
    ends = [end for _, found in rows if found.value is not None for end in found.interval]
    low, high = min([*ends, limit.value]), max([*ends, limit.value])
    room = max(0.25 * (high - low), 0.05 * limit.most)
    low, high, size = max(low - room, 0), min(high + room, 1), len(rows)
    names = [plotly_text(name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…") for name, _ in rows]
    down = axis("", 0.5 - size, 0.5, tickvals=list(range(0, -size, -1)), ticktext=names, automargin=True)
    bound = f"at {'least' if limit.at_least else 'most'} {exact_percent(limit.value)}"
    chart = Chart(f"promise-{limit.name}", f"{title}: {bound}", rate_axis("", low, high), down)
    chart.height, chart.rows = 34 + ROW_HEIGHT * size, [["file", "rate", "low", "high"]]
    beyond = np.repeat([limit.value, low if limit.at_least else high], 2)
    shade = "rgba(214,40,57,0.12)"
    chart.data.append(trace("", beyond, [1, -size, -size, 1], mode="none", fill="toself", fillcolor=shade))
    chart.marks.append(line_mark([limit.value] * 2, [0.5 - size, 0.5], dash="dash", colour=MISTAKE))
    for place, (name, found) in enumerate(rows):
        colour = MISTAKE if found.verdict is Verdict.CONTRADICTED else ACCENT
        chart.rows.append([spreadsheet_text(name), found.value, *found.interval])
        if found.value is None:
            chart.notes.append({"text": "not known", "at": [(low + high) / 2, -place], "colour": colour})
        else:
            chart.marks.append(line_mark(found.interval, [-place] * 2, dash="solid", colour=colour))
            chart.marks.append(point_mark(found.value, -place, colour=colour))
    return chart
