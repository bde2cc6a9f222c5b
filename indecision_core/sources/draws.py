"""Random choices among rows that do not depend on the rows' order.

Each draw puts the rows in an order of their own, and is seeded by a digest of all of them. A constant seed would not
do: among tied scores it would fix which labels are drawn.
"""

import zlib
from bisect import bisect_left
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..checks import Floats, Ints, Mask

Hashes = NDArray[np.uint64]
NOISY_BITS = 24  # of a float's 52, so that two programs that parse a file's last digits differently still draw alike
RUNNING_OUT = 1e-4  # the chance that a file has too few of a class for its draw at a prevalence
MOST_CASES = 5 * 10**8  # numpy draws without replacement from fewer than a billion


def row_hashes(columns: Iterable[Floats | Ints]) -> Hashes:
    """A number for each row that depends only on what the row holds."""
    hashes: Hashes = np.zeros(1, np.uint64)
    for column in columns:
        bits = np.add(column, 0.0, dtype=np.float64).view(np.uint64)  # adding zero makes -0.0 the same as 0.0
        bits += 1 << (NOISY_BITS - 1)
        bits >>= NOISY_BITS
        bits += hashes
        hashes = _scrambled(bits)
    return hashes


def _scrambled(bits: Hashes) -> Hashes:
    """SplitMix64's mixing function, in place."""
    bits += 0x9E3779B97F4A7C15
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> shift
        bits *= factor
    bits ^= bits >> 31
    return bits


def own_order(hashes: Hashes) -> tuple[Ints, np.random.Generator]:
    """The rows' own order, in which only identical rows tie, and a generator seeded by all of them."""
    order = np.argsort(hashes)
    return order, np.random.default_rng(zlib.crc32(hashes[order].astype("<u8", copy=False).data))


def thinned(hashes: Hashes, chances: Floats, counts: Floats | None) -> Floats:
    """How many of each row's cases are kept, when each is kept with the row's chance."""
    order, generator = own_order(hashes)
    kept = np.empty(len(order))
    if counts is None:
        kept[order] = generator.random(len(order)) < chances[order]
    else:
        kept[order] = generator.binomial(counts[order].astype(np.int64), chances[order])
    return kept


def at_prevalence(hashes: Hashes, positive: Mask, counts: Floats, prevalence: float) -> Floats:
    """How many of each row's cases are kept, so that they are a plain sample of a population with this prevalence.

    The sample's size is fixed first, and its number of positives is binomial. In the rare event that the file has too
    few of a class for that draw, nothing is kept.
    """
    order, generator = own_order(hashes)
    positive, cases = positive[order], counts[order].astype(np.int64)
    if cases.sum() > MOST_CASES:
        cases = generator.binomial(cases, MOST_CASES / cases.sum())
    available = int(cases[~positive].sum()), int(cases[positive].sum())

    def may_run_out(size: int) -> bool:
        chances = special.bdtrc(np.minimum(available, size), size, [1 - prevalence, prevalence])
        return bool(chances.sum() > RUNNING_OUT)

    size = bisect_left(range(sum(available) + 1), True, key=may_run_out) - 1
    positives = int(generator.binomial(size, prevalence))
    kept = np.zeros(len(order))
    method: Literal["count", "marginals"] = "count" if cases.max(initial=0) <= 1 else "marginals"  # the quicker
    if size - positives <= available[0] and positives <= available[1]:
        for rows, wanted in ((~positive, size - positives), (positive, positives)):
            kept[order[rows]] = generator.multivariate_hypergeometric(cases[rows], wanted, method=method)
    return kept


def one_row_each(hashes: Hashes, units: Ints, eligible: Mask) -> Mask:
    """One eligible row of each unit, with every such row as likely as the others. Units are numbered from 0."""
    rows, chosen = np.flatnonzero(eligible), np.zeros(len(units), bool)
    if not len(rows):
        return chosen
    unit_bits = max(int(units.max()).bit_length(), 1)
    by_unit_then_hash = (units[rows].astype(np.uint64) << (64 - unit_bits)) | (hashes[rows] >> unit_bits)
    rows = rows[np.argsort(by_unit_then_hash)]
    starts = np.flatnonzero(np.diff(units[rows], prepend=-1))
    sizes = np.diff(starts, append=len(rows))
    # A unit is known by what its rows hold, since its number may depend on where it first appears.
    order, generator = own_order(np.add.reduceat(hashes[rows], starts))
    chosen[rows[starts[order] + generator.integers(sizes[order])]] = True
    return chosen
