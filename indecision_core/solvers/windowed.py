"""One threshold on labels that lie only in a window. See "Labels in a window" in docs/methods.md.

A rule that stays inside the window has the same errors on its cases as on all cases. So the labelled rows are tested
as any plain sample is, and the threshold stops at the edge.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..checks import rate_text
from ..ladder import rates_at
from ..outcome import Answer, Outcome
from ..rates import RISK, Limit
from ..sources.labelling import Window
from ..sources.source import Source
from ..unreachable import OutsideWindow, ThinWindow, Unreachable, as_stated
from .nested import Centred, OneSide


def window_sides(limits: Sequence[Limit], band: str | None, *, each_class: bool) -> tuple[int | None, ...]:
    """Name the side of the window that could serve these limits. The result is empty if no window could."""
    if len(limits) != 1 or band == "free":
        return ()
    rate = limits[0].rate
    if rate.out_of == "side":
        return (rate.side,)
    if rate is RISK and band == "accept":
        return (1,)
    return (None,) if rate is RISK and not each_class else ()


def not_served(window: Window, band: str | None) -> Unreachable:
    reason = "This target needs labels for cases of every score, and only the surest have any."
    return Unreachable(reason, cause="uneven_labels", details=OutsideWindow(None if band == "accept" else window.side))


def window_family(source: Source, window: Window) -> Centred:
    if window.side is None:
        return Centred(source.labelled_part, window.starts)
    return OneSide(source.labelled_part, window.starts, window.side)


def laxest_inside(source: Source, window: Window, limit: Limit, confidence: float | None) -> Answer | None:
    """Find the rule that decides most within the limit and the window: as promised, or else as observed."""
    family = window_family(source, window)
    tests, ladder = family.tested()
    position = tests.certify(limit.most, confidence) if confidence else int(ladder.last_within(limit.most))
    if not position:
        return None
    rule = window.rule if position == ladder.size else window.confining(family.rule(position))
    gamma, risk = rates_at(ladder, position)
    gamma = source.share_undecided(rule) if source.unlabelled else gamma
    return Answer(rule, gamma, risk, sketch=None if window.side is None else _one_side(window.side, gamma, risk or 0))


def _one_side(side: int, gamma: float, risk: float) -> Outcome:
    """Make the table, in shares, of a rule that decides one class. What it leaves undecided is not known."""
    counts, unseen = np.zeros((4, 3)), np.zeros((4, 3), bool)
    counts[side, side], counts[1 - side, side] = (1 - gamma) * (1 - risk), (1 - gamma) * risk
    counts[-1, -1], unseen[:, -1] = gamma, True
    return Outcome(counts, unseen=unseen)


def nothing_inside(source: Source, window: Window, limit: Limit, confidence: float | None) -> Unreachable:
    """Refuse a limit that no rule in the window keeps, and name the nearest that one does."""
    family = window_family(source, window)
    tests, ladder = family.tested()
    rows = round(ladder.cases) - source.labelled_part.repeats
    usual = tests.refusal(limit.most, confidence, rows) if confidence else None
    least = usual.best if usual else ladder.least_risk()
    best = 1 - least if least is not None and limit.at_least else least
    how = f"be promised at {rate_text(confidence)} confidence" if confidence else "be met"
    nearest = () if best is None else as_stated([replace(limit, value=best)])
    return Unreachable(
        f"With the {rows:,} labels in the window, the limit on the {limit.title} cannot {how}.",
        cause=usual.cause if usual else "weak_scores",
        best=best,
        details=ThinWindow(nearest, window.planned),
    )
