"""Random choices among rows that do not depend on the rows' order.

Each row is given a lot: a random number made from what the row holds and from a digest of all the rows. A constant seed
would not do: among tied scores it would fix which labels are drawn. Rows that stand for many cases need more than one
number each, so they are put in an order of their own and drawn by a generator that the same digest seeds.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from scipy import special

from ..checks import Floats, Ints, Mask
from ..ordering import Bits, gathered, pieces, ranked, rows_of

Hashes = Bits
NOISY_BITS = 24  # of a float's 52, so that two programs that parse a file's last digits differently still draw alike
RUNNING_OUT = 1e-4  # the chance that a file has too few of a class for its draw at a prevalence
MOST_CASES = 5 * 10**8  # numpy draws without replacement from fewer than a billion
TABLE_BITS = 19  # a table with a flag for each value of so many bits stays in the processor's cache
STRIDE = 0x9E3779B97F4A7C15  # between one state of the SplitMix64 generator and the next


def row_hashes(columns: Sequence[Floats | Ints]) -> Hashes:
    """A number for each row that depends only on what the row holds."""
    hashes = np.empty(len(columns[0]), np.uint64)
    for piece in pieces(len(hashes)):
        own = np.add(_steady_bits(columns[0][piece]), STRIDE, out=hashes[piece])  # scrambling leaves a 0 as it is
        for column in columns[1:]:
            own *= STRIDE  # with the shift, this spreads the earlier columns, so that the next cannot cancel them
            own ^= own >> 32
            own += _steady_bits(column[piece])
        _scramble(own)
    return hashes


def _steady_bits(values: Floats | Ints) -> Bits:
    """Give the bits of each value, without those that may be noise."""
    if values.dtype.kind != "f":
        return values.astype(np.uint64)
    bits = np.add(values, 0.0, dtype=np.float64).view(np.uint64)  # adding zero makes -0.0 the same as 0.0
    bits += 1 << (NOISY_BITS - 1)
    bits >>= NOISY_BITS
    return bits


def _scramble(bits: Bits) -> None:
    """SplitMix64's mixing function, in place."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> shift
        bits *= factor
    bits ^= bits >> 31


def _digest(hashes: Hashes) -> int:
    """One number for all the rows, whatever their order."""
    return int(hashes.sum())


def own_order(hashes: Hashes) -> tuple[Ints, np.random.Generator]:
    """The rows' own order, in which only identical rows tie, and a generator seeded by all of them."""
    return ranked(hashes).rows, np.random.default_rng(_digest(hashes))


def lots(hashes: Hashes) -> Bits:
    """Give each row 64 random bits. Identical rows take successive numbers from one stream, and so are independent."""
    suspects = _may_repeat(hashes)
    ranking = ranked(gathered(hashes, suspects))
    states, seed = hashes.copy(), _digest(hashes)
    states[gathered(suspects, ranking.rows)] = _told_apart(ranking.values)
    for piece in pieces(len(states)):
        states[piece] += seed
        _scramble(states[piece])
    return states


def _may_repeat(hashes: Hashes) -> Ints:
    """Find the rows that have a copy, and a few others, so that only those need be put in order."""
    halves = hashes.astype(np.int32)  # half the bits sort in half the time
    halves.sort()
    repeats = halves[1:] == halves[:-1]
    repeats[1:] &= ~repeats[:-1]  # once for each value is enough
    repeated = halves[1:][repeats]
    last_bits = (1 << min(len(hashes).bit_length(), TABLE_BITS)) - 1
    ends_a_repeat = np.zeros(last_bits + 1, bool)
    ends_a_repeat[repeated & last_bits] = True
    is_suspect = np.empty(len(hashes), bool)
    for piece in pieces(len(hashes)):
        is_suspect[piece] = gathered(ends_a_repeat, hashes[piece].view(np.int64) & last_bits)
    return np.flatnonzero(is_suspect)


def _told_apart(in_order: Hashes) -> Bits:
    """Move each of some sorted hashes one stride on for every equal one before it."""
    is_first = np.ones(len(in_order), bool)
    np.not_equal(in_order[1:], in_order[:-1], out=is_first[1:])
    starts = np.flatnonzero(is_first)
    earlier_copies = np.arange(len(in_order))
    earlier_copies -= np.repeat(starts, np.diff(starts, append=len(in_order)))
    states = earlier_copies.view(np.uint64)
    states *= STRIDE
    states += in_order
    return states


def _uniform(drawn: Bits) -> Floats:
    """Turn lots into floats in [0, 1), in place, by making their bits the fraction of a float in [1, 2)."""
    drawn >>= 12
    drawn |= np.float64(1).view(np.uint64)
    uniform = drawn.view(np.float64)
    uniform -= 1
    return uniform


def thinned(hashes: Hashes, chances: Floats, counts: Floats | None) -> Floats | Mask:
    """How many of each row's cases are kept, when each is kept with the row's chance."""
    if counts is None:
        return _uniform(lots(hashes)) < chances
    order, generator = own_order(hashes)
    kept = np.empty(len(order))
    kept[order] = generator.binomial(counts[order].astype(np.int64), np.minimum(chances[order], 1))
    return kept


def at_prevalence(hashes: Hashes, positive: Mask, counts: Floats | None, prevalence: float) -> Floats | Mask:
    """How many of each row's cases are kept, so that they are a plain sample of a population with this prevalence.

    The sample's size is fixed first, and its number of positives is binomial. In the rare event that the file has too
    few of a class for that draw, nothing is kept.
    """
    if counts is not None:
        return _cases_at_prevalence(hashes, positive, counts, prevalence)
    classes = np.flatnonzero(~positive), np.flatnonzero(positive)
    sizes = _class_sizes([len(rows) for rows in classes], prevalence, np.random.default_rng(_digest(hashes)))
    drawn, kept = lots(hashes), np.zeros(len(hashes), bool)
    for rows, wanted in zip(classes, sizes, strict=True):
        if wanted:  # the rows with the lowest lots
            own = drawn[rows]
            kept[rows] = own <= np.partition(own, wanted - 1)[wanted - 1]
    return kept


def _cases_at_prevalence(hashes: Hashes, positive: Mask, counts: Floats, prevalence: float) -> Floats:
    order, generator = own_order(hashes)
    positive, cases = positive[order], counts[order].astype(np.int64)
    if cases.sum() > MOST_CASES:
        cases = generator.binomial(cases, MOST_CASES / cases.sum())
    classes = ~positive, positive
    sizes = _class_sizes([int(cases[rows].sum()) for rows in classes], prevalence, generator)
    kept = np.zeros(len(order))
    for rows, wanted in zip(classes, sizes, strict=True):
        if wanted:
            kept[order[rows]] = generator.multivariate_hypergeometric(cases[rows], wanted)
    return kept


def _class_sizes(available: Sequence[int], prevalence: float, generator: np.random.Generator) -> tuple[int, int]:
    """Draw how many negatives and positives to keep."""

    def may_run_out(size: int) -> bool:
        chances = special.bdtrc(np.minimum(available, size), size, [1 - prevalence, prevalence])
        return bool(chances.sum() > RUNNING_OUT)

    size = bisect_left(range(sum(available) + 1), True, key=may_run_out) - 1
    positives = int(generator.binomial(size, prevalence))
    negatives = size - positives
    return (negatives, positives) if negatives <= available[0] and positives <= available[1] else (0, 0)


def one_row_each(hashes: Hashes, units: Ints, eligible: Mask) -> Mask:
    """One eligible row of each unit, with every such row as likely as the others. Units are numbered from 0."""
    rows, chosen = rows_of(eligible), np.zeros(len(units), bool)
    hashes, units = hashes[rows], units[rows]
    n_units = int(units.max(initial=0)) + 1
    # A unit is known by what its rows hold, since its number may depend on where it first appears.
    contents = np.zeros(n_units, np.uint64)
    np.add.at(contents, units, hashes)
    present = rows_of(contents != 0)
    contents[present] = lots(contents[present])
    # With its unit's lot added, a row is a copy only of those in the same unit.
    within_unit = gathered(contents, units)
    within_unit += hashes
    drawn = lots(within_unit)
    highest = np.zeros(n_units, np.uint64)
    np.maximum.at(highest, units, drawn)
    chosen[rows] = drawn == gathered(highest, units)
    return chosen
