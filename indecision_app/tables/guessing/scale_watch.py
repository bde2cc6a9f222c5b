"""Detect scores on the wrong scale, such as percentages given to a rule for probabilities.

Ordinary drift is accepted, and so is a batch of only low or only high scores. Each test here returns the sign that it
found, in words, or None.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from indecision_core.scores import FAR

from ..errors import Ambiguous, Answers, quoted
from ..layout import QUANTILES, Layout
from ..values.numerals import Numbers
from ..values.scales import CONVERTIBLE, MOSTLY, NOUNS, TOP, converted, outside, outside_in_words, share_adding_up

MOST_KEPT = 100_000  # values
FEW, ENOUGH = 10, 20  # values, for their range and for their spread to say anything
_THINNING = 11  # a prime, since classes may take turns row by row
_LEVELS = np.array(QUANTILES[1:-1])
# For each scale, others whose values it would accept, and how near to the rule's own scores they must come.
_LOOKALIKES = {
    "probability": {"percent": 0.25},
    "percent": {"probability": 0.35},
    "logit": {"probability": 0.35, "percent": 0.35, "log": 0.12},
}


class _Spread(NamedTuple):
    """A file's scores at `QUANTILES`."""

    least: float
    p5: float
    p25: float
    median: float
    p75: float
    p95: float
    most: float


class ScaleWatch:
    """Keeps evenly spaced rows of a file's scores: the same ones, however it is cut into batches."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._n_rows, self._step, self._has_percent_signs = layout, 0, 1, False
        self._rows = np.empty((0, len(layout.score)))
        self._least, self._most = np.inf, -np.inf

    def add(self, numbers: Numbers) -> None:
        x = numbers.values.reshape(-1, self._rows.shape[1])
        first, self._n_rows = self._n_rows, self._n_rows + len(x)
        while self._n_rows * x.shape[1] > MOST_KEPT * self._step:
            self._step, self._rows = self._step * _THINNING, self._rows[::_THINNING]
        self._rows = np.concatenate([self._rows, x[-first % self._step :: self._step]])
        least, most = x.min(initial=np.inf), x.max(initial=-np.inf)
        if not np.isfinite([least, most]).all():
            finite = np.isfinite(x)
            least, most = x.min(initial=np.inf, where=finite), x.max(initial=-np.inf, where=finite)
        self._least, self._most = min(self._least, least), max(self._most, most)
        self._has_percent_signs |= "percent sign" in numbers.written

    def quantiles(self) -> tuple[float, ...]:
        """Give the rounded quantiles that a layout stores of its own file."""
        if self._least > self._most:
            return ()
        x = self._rows[np.isfinite(self._rows)]
        inner = np.quantile(x if len(x) else [self._least], _LEVELS, method="nearest")
        return tuple(float(f"{value:.3g}") for value in np.clip([self._least, *inner, self._most], -FAR, FAR))

    def check(self) -> None:
        """Raise `Ambiguous` if the rows so far are plainly on another scale than the layout's."""
        layout, x = self._layout, self._rows[np.isfinite(self._rows)]
        if "scale" in layout.stated or len(x) < 3 or self.quantiles() == layout.quantiles:
            return
        stored = _Spread(*layout.quantiles) if layout.quantiles else None
        if layout.scale == "measurement":
            sign = _other_units(x, _Spread(*self.quantiles()), stored) if stored else None
        else:
            sign = _out_of_range(x, layout.scale, stored) or self._other_sums(stored)
            states_its_scale = self._has_percent_signs and layout.scale in TOP
            if not sign and not states_its_scale:
                sign = _lookalike(x, layout.scale, stored)
        if sign:
            raise _question(layout, sign)

    def _other_sums(self, stored: _Spread | None) -> str | None:
        """Detect class columns that add up as those of another scale do."""
        rows, own = self._rows[~np.isnan(self._rows).any(axis=1)], self._layout.scale
        if rows.shape[1] == 1 or len(rows) < 2 or not self._layout.sums_to_one:
            return None
        if own != "logit":
            fits = share_adding_up(rows, own) >= 1 - MOSTLY
            return None if fits else f"most rows here do not add up as {NOUNS[own][1]} do"
        for scale, top in TOP.items():  # log-probabilities are logits already
            if share_adding_up(rows, scale) >= MOSTLY and not (stored and _within(stored, scale)):
                return f"the rows here add up to {top}, like {NOUNS[scale][1]}"
        return None


def _within(x: ArrayLike, scale: str) -> bool:
    return not outside(np.asarray(x), scale).any()


def _out_of_range(x: np.ndarray, scale: str, stored: _Spread | None) -> str | None:
    """Detect more values out of range than the rule's own file had, unless they are a code such as −1 or 999."""
    off = x[outside(x, scale)]
    known = [level for level, value in zip(QUANTILES, stored or (), strict=False) if _within(value, scale)]
    excess, kinds = len(off) / len(x) - (1 - max(known) + min(known) if known else 0), len(np.unique(off))
    slips = 3 if scale == "log" else 10
    if (kinds >= 3 and excess > 0.01) or (kinds >= slips and excess > 0.001) or (len(x) >= FEW and excess > 0.5):
        return (
            f"{len(off) / len(x):.1%} of the values here are {outside_in_words(scale)}, such as {off[len(off) // 2]:g}"
        )
    return None


def _lookalike(x: np.ndarray, scale: str, stored: _Spread | None) -> str | None:
    """Detect values that the scale allows, but that are plainly on another."""
    if sign := _like_probabilities(x, scale, stored):
        return sign
    if len(x) < ENOUGH or not stored:
        return None
    if scale == "logit":
        return _like_logs(x, stored) or _match_once_converted(x, scale, stored) or _like_a_measurement(x, stored)
    return _match_once_converted(x, scale, stored)


def _like_probabilities(x: np.ndarray, scale: str, stored: _Spread | None) -> str | None:
    if len(x) < (FEW if stored else ENOUGH) or not _within(x, "probability"):
        return None
    if scale == "logit" and not (stored and _was_often_in_unit_range(stored)):
        return "every value here is in 0 to 1, like a probability"
    if scale == "percent" and x.max() > 0.5 and (not stored or stored.p5 > 1):
        return "every value here is at most 1, like a probability"
    return None


def _was_often_in_unit_range(stored: _Spread) -> bool:
    return _within((stored.least, stored.p5), "probability") or _within((stored.p25, stored.p75), "probability")


def _like_logs(x: np.ndarray, stored: _Spread) -> str | None:
    """Detect log-probabilities that are given as logits.

    The logs of sure predictions pile up just under 0, where logits are spread evenly.
    """
    if not _within(x, "log") or _within(stored, "log"):
        return None
    piled = np.count_nonzero((x > -0.02) & (x < 0))
    if piled >= max(10, 0.15 * np.count_nonzero(x > -1)):
        return "the values here pile up just under 0, like log-probabilities"
    return None


def _match_once_converted(x: np.ndarray, scale: str, stored: _Spread) -> str | None:
    for other, near in _LOOKALIKES.get(scale, {}).items():
        if not _within(x, other) or (other == "log" and len(x) < 100):
            continue
        as_other = converted(x, other, scale)
        is_much_nearer = _distance(as_other, stored) < min(near, _distance(x, stored) - 0.15)
        reaches_the_top = as_other.max() >= min(stored.p95 / 2, stored.p95)
        if is_much_nearer and reaches_the_top:
            return f"the values here match the rule's own only if they are {NOUNS[other][1]}"
    return None


def _like_a_measurement(x: np.ndarray, stored: _Spread) -> str | None:
    """Detect a measurement that is given as a logit.

    The highest logits are all positive too, but they end about where the rule's own did.
    """
    if stored.least < 0 <= x.min() and np.quantile(x, 0.9) > 3 * max(stored.most, -stored.least):
        return f"the values here run from {x.min():g} to {x.max():g}, like a measurement"
    return None


def _distance(x: np.ndarray, stored: _Spread) -> float:
    """Return the largest gap between the share of values under a stored quantile and the share that was."""
    ordered, cuts = np.sort(x), np.array(stored[1:-1])
    rounding = 0.005 * np.abs(cuts)
    under, up_to = np.searchsorted(ordered, cuts - rounding), np.searchsorted(ordered, cuts + rounding, "right")
    return float(np.maximum(under / len(x) - _LEVELS, _LEVELS - up_to / len(x)).max())


def _other_units(x: np.ndarray, found: _Spread, stored: _Spread) -> str | None:
    """Detect a changed measurement, which has no range to go by but that of the rule's own file."""
    runs = "from {0.least:g} to {0.most:g} around {0.median:g}".format
    seen = f"its own file ran {runs(stored)}, and this one runs {runs(found)}"
    if len(x) >= FEW and _within(x, "probability") and _varied(x) and _unlike_low_end(found, stored):
        return f"{seen}, like a probability"
    negative = x[x < 0]
    if stored.least >= 0 and len(negative) > len(x) / 10 and _varied(negative):
        return f"{seen}, like a logit"
    if len(x) >= ENOUGH and stored.least >= 0 and _logged(x, stored):
        return f"{seen}, like its logarithm"
    moved = _apart(found, stored, 1.5 if len(x) >= FEW else 10) or (len(x) >= ENOUGH and _rescaled(found, stored))
    return f"{seen}, as if in other units" if moved else None


def _logged(x: np.ndarray, stored: _Spread) -> bool:
    """Tell whether the values are logarithms of the rule's measurement.

    The lowest cases may look like logarithms too, but do not reach well under all of the rule's own.
    """
    nearest = min(_distance(base ** x.clip(max=300), stored) for base in (2, np.e, 10))
    return bool((x < stored.least / 2).mean() > 0.03) and nearest < min(0.2, _distance(x, stored) - 0.25)


def _varied(x: np.ndarray) -> bool:
    """Tell whether the values are more than a few codes, such as −1 and −999."""
    return len(np.unique(x)) >= 5


def _unlike_low_end(found: _Spread, stored: _Spread) -> bool:
    """Tell whether values from 0 to 1 cannot just be the low end of the measurement.

    A marker's low end may lie in 0 to 1 too, but does not crowd much nearer to 0 than the marker ever did.
    """
    if stored.p25 < 0 or stored.p5 > 2:
        return True
    if stored.p25 > 1 and found.most > 0.9 and found.p25 < 0.15:
        return True
    far_below = found.p25 < stored.least / 2 or (found.most > 0.9 and found.p5 < max(stored.least / 2, stored.p5 / 4))
    return stored.p95 > 1 and far_below


def _apart(found: _Spread, stored: _Spread, factor: float) -> bool:
    """Tell whether the values lie well clear of the stored range. The lowest or highest cases would lie at its edge."""
    gap = max(found.p5 - stored.most, stored.least - found.p95)
    small, large = sorted([abs(found.median), abs(stored.median)])
    return (gap > stored.most - stored.least or 0 < 5 * found.p95 < stored.least) and large >= factor * small


def _rescaled(found: _Spread, stored: _Spread) -> bool:
    """Tell whether the measurement has changed its unit.

    A change of unit multiplies every quantile alike, which taking only the low or the high cases does not.
    """
    if stored.p25 < 0 < stored.p75:  # around zero, only the spread tells
        low, high = sorted([found.p5 / stored.p5, found.p95 / stored.p95])
        return low >= 5 or 0 < low <= high <= 1 / 30
    ratios = [now / then for now, then in zip(found[2:-1], stored[2:-1], strict=True) if then]
    if not ratios or min(ratios) <= 0:
        return False
    alike, beyond = max(ratios) <= 1.8 * min(ratios), max(map(abs, found)) / max(map(abs, stored))
    if min(ratios) >= 2:
        return (alike and (beyond > 1.5 or min(ratios) >= 50)) or (beyond > 4 and min(ratios) >= 8)
    return max(ratios) <= _suspicious_shrinking(found, stored, alike=alike)


def _suspicious_shrinking(found: _Spread, stored: _Spread, *, alike: bool) -> float:
    """Give the factor by which the quantiles must shrink before a batch of low cases cannot explain it."""
    if not alike:
        return 1 / 60
    # The lowest cases of any spread that starts at zero are spread evenly, and may look like a small copy of it.
    even = found.p95 <= 2.5 * found.median and (found.p5 <= found.median / 3 or found.p25 >= stored.least)
    return 1 / 30 if even else 1 / 3


def _question(layout: Layout, sign: str) -> Ambiguous:
    own, first = layout.scale, quoted(layout.score[0])
    singular, plural = NOUNS[own]
    reading = f"{first} and the other class columns as {plural}" if len(layout.score) > 1 else f"{first} as {singular}"
    said = f"The rule reads {reading}, but {sign}."
    if own == "measurement":
        answers: Answers = {"they are the same measurement in the same units": {"scale": own}}
        return Ambiguous(f"{said} Convert them, or say that they need no converting.", "scale", [own], answers)
    answers = {f"it holds {NOUNS[scale][1]}": {"scale": scale} for scale in CONVERTIBLE}
    return Ambiguous(f"{said} What does this file hold?", "scale", CONVERTIBLE, answers)
