"""Watching a rate batch by batch, with an alarm that stays valid however often one looks.

See "Watching a rule" in docs/methods.md.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..checks import Floats, Mask, as_floats, check_range, check_rate
from ..intervals import WeightSum, weighted_lower_bound

ODDS_RATIOS = np.array([1.2, 1.5, 2, 3, 5, 10])


def evidence(events: ArrayLike, trials: ArrayLike, limit: float) -> Floats:
    """The logarithm of the evidence, after each batch, that a rate has risen above its limit at some point.

    While the rate is within the limit, the chance that the evidence ever reaches 1/α is at most α.

    Parameters
    ----------
    events, trials : (batches,) array
    limit : float

    Returns
    -------
    (batches,) array

    Examples
    --------
    >>> (evidence([8, 9, 21, 24], [200] * 4, 0.05) > np.log(20)).tolist()
    [False, False, False, True]
    """
    hits, tries, most = as_floats("events", events), as_floats("trials", trials), check_rate("limit", limit)
    check_range("events", np.r_[hits, tries - hits], 0, np.inf, "from 0 to trials")
    gains = hits[:, None] * np.log(ODDS_RATIOS) - tries[:, None] * np.log1p(most * (ODDS_RATIOS - 1))
    so_far, batch = np.cumsum(gains, axis=0), np.arange(1, len(hits) + 1)[:, None]
    # A product opens at each batch j with weight 1/(j(j + 1)), and takes every gain from then on.
    opened = np.logaddexp.accumulate(gains - so_far - np.log(batch * (batch + 1.0)), axis=0)
    return special.logsumexp(so_far + opened, axis=1) - np.log(len(ODDS_RATIOS))


def weighted_alarms(events: WeightSum, rest: WeightSum, limit: float, level: float) -> Mask:
    """For a rate that needs weights, with one entry a batch: after which batches it is plainly above its limit.

    After batch j, the rate is bounded on the last 1, 2, 4, … batches and on all of them. Those bounds share
    level / (j(j + 1)), which adds up to the level however often one looks.
    """
    batches = len(np.atleast_1d(events.total))
    ends = np.arange(1, batches + 1)
    tails = level / (ends * (ends + 1.0)) / (np.ceil(np.log2(ends)) + 1)
    raised, length = np.zeros(batches, bool), 1
    while length < 2 * batches:  # a span longer than the history is all of it
        raised |= weighted_lower_bound(events, rest, tails) > limit
        events, rest, length = _doubled(events, length), _doubled(rest, length), 2 * length
    return raised


def _doubled(spans: WeightSum, length: int) -> WeightSum:
    """From sums over the last `length` batches, those over the last 2 × `length`."""

    def before(values: Floats | float) -> Floats:
        return np.pad(values, (length, 0))[:-length]

    total, squares = spans.total + before(spans.total), spans.squares + before(spans.squares)
    return WeightSum(total, squares, np.maximum(spans.largest, before(spans.largest)))
