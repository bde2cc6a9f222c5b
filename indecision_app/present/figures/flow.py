"""The flow diagram, in which every case is accounted for."""

from collections.abc import Sequence

import numpy as np

import indecision_core as ic
from indecision_core.tolerances import HALF_UP

from ...study.flow import Branch
from ...tables import spreadsheet_text
from ..words import Words
from .chart import MISTAKE, NEUTRAL, REVIEW, Chart, axis, class_colour, tint, trace
from .specs import Label

SOURCE, DECISION, END, BAR = 0.0, 0.2, 0.78, 0.014  # where the three bars start across the chart, and their width
LINE = 0.085  # the height that a line of text needs, where all the cases together are 1
LONGEST_NAME = 30


def flow_chart(words: Words, branches: Sequence[Branch]) -> Chart:
    heights = [max(branch.share, 2 * LINE if branch.wrong is not None else LINE) + LINE / 2 for branch in branches]
    across = axis("", 0, 1, visible=False, showticklabels=False)
    down = axis("", -sum(heights), 0, visible=False, showticklabels=False)
    chart = Chart("flow", f"What happens to {words.of_volume}", across, down, height=320)
    chart.rows.append(["decision", "cases", "wrong"])
    counts = _apportioned(words, [branch.share for branch in branches], branches)
    mistakes = _apportioned(words, [branch.wrong or 0 for branch in branches], branches)
    margin, left, top = (sum(heights) - 1) / 2, 0.0, 0.0
    _ribbon(chart, (SOURCE, SOURCE + BAR), (margin, margin), 1, NEUTRAL)
    for branch, count, wrong, height in zip(branches, counts, mistakes, heights, strict=True):
        start, colour = top + (height - branch.share) / 2, _colour(words, branch)
        _ribbon(chart, (SOURCE + BAR, DECISION), (margin + left, start), branch.share, tint(colour))
        _ribbon(chart, (DECISION, DECISION + BAR), (start, start), branch.share, colour)
        _outcomes(chart, branch, count, wrong, start, colour)
        text = f"{_shown(count)} {_name(words, branch)}"
        chart.notes.append(_note(text, DECISION + 2 * BAR, start + branch.share / 2))
        known = None if branch.wrong is None else wrong
        chart.rows.append([spreadsheet_text(_name(words, branch)), count, known])
        left, top = left + branch.share, top + height
    return chart


def _outcomes(chart: Chart, branch: Branch, count: float, wrong: float, start: float, colour: str) -> None:
    """Carry a branch on to its right and wrong cases, if those are known."""
    along = (DECISION + BAR, END)
    if branch.wrong is None:
        if branch.decision != ic.ABSTAIN:
            chart.notes.append(_note("not known", END + BAR, start + branch.share / 2, NEUTRAL))
        return
    right = branch.share - branch.wrong
    middle = start + right / 2 - max(LINE - branch.share / 2, 0) / 2
    wrong_at = max(start + right + branch.wrong / 2 + 0.01, middle + LINE)
    _ribbon(chart, along, (start, middle - right / 2), right, tint(colour))
    _ribbon(chart, along, (start + right, wrong_at - branch.wrong / 2), branch.wrong, "rgba(214,40,57,0.45)")
    chart.notes.append(_note(f"{_shown(max(count - wrong, 0))} right", END + BAR, middle))
    chart.notes.append(_note(f"{_shown(wrong)} wrong", END + BAR, wrong_at, MISTAKE))


def _ribbon(chart: Chart, along: tuple[float, float], tops: tuple[float, float], depth: float, colour: str) -> None:
    """Draw a band that keeps its depth as it curves from one top to the other. Depths are measured downwards."""
    steps = np.linspace(0, 1, 2 if tops[0] == tops[1] else 16)
    x, upper = np.interp(steps, [0, 1], along), np.interp((1 - np.cos(np.pi * steps)) / 2, [0, 1], tops)
    outline = np.r_[x, x[::-1]], -np.r_[upper, upper[::-1] + depth]
    chart.data.append(trace("", *outline, mode="none", fill="toself", fillcolor=colour, hoverinfo="skip"))


def _note(text: str, x: float, depth: float, colour: str = "currentColor") -> Label:
    return Label(text=text, at=[x, -depth], colour=colour, anchor="start")


def _apportioned(words: Words, shares: list[float], branches: Sequence[Branch]) -> list[float]:
    """Round shares to counts that add up to their rounded sum. The decision that rounding served worst makes it up."""
    digits = 1 if any(0 < share * words.volume < 0.5 for share in shares) else 0  # so that a few are not shown as none
    *counts, total = (round(share * words.volume * HALF_UP, digits) for share in (*shares, sum(shares)))
    missing = total - sum(counts)
    decided = [k for k, branch in enumerate(branches) if branch.decision != ic.ABSTAIN and counts[k] + missing >= 0]
    if decided:
        worst = max(decided, key=lambda k: missing * (shares[k] * words.volume - counts[k]))
        counts[worst] = round(counts[worst] + missing, 1)
    return counts


def _shown(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0")


def _colour(words: Words, branch: Branch) -> str:
    if branch.decision == ic.ABSTAIN:
        return REVIEW
    return class_colour(0 if words.accepts else branch.decision or 0)


def _name(words: Words, branch: Branch) -> str:
    if branch.decision == ic.ABSTAIN:
        return words.undecided
    if branch.decision is None or words.accepts:
        return words.decided
    name = words.classes[branch.decision]
    return f"decided “{name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + '…'}”"
