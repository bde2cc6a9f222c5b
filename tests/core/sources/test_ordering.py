"""The quick sorts and counts give what the plain ones do."""

import numpy as np
import pytest

import indecision_core as ic
from indecision_core import ordering
from indecision_core.ladder import count_ladder, running_sum
from indecision_core.ordering import ranked

SIZES = [0, 1, 2, 3, 1000, ordering.PIECE + 7]
LEVELS = {
    "probabilities": lambda random, n: random.random(n),
    "tied": lambda random, n: random.random(n).round(1),
    "of either sign": lambda random, n: random.normal(size=n) * 10.0 ** random.integers(-300, 300, n),
    "apart in the last digits": lambda random, n: random.choice([-3, 0.1, 7], n) + random.integers(0, 9, n) * 2.0**-50,
    "extreme": lambda random, n: random.choice([-np.inf, -1, -5e-324, -0.0, 0.0, 5e-324, 1e-310, 1.5, 2, np.inf], n),
    "all alike": lambda _, n: np.full(n, 0.25),
}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("kind", LEVELS)
def test_a_ranking_is_a_stable_argsort(kind, size):
    levels = LEVELS[kind](np.random.default_rng(size), size)
    levels.flags.writeable = False
    for view in (levels, levels[::-1]):
        assert np.array_equal(ranked(view).rows, np.argsort(view, kind="stable"))


def test_hashes_are_ranked_even_if_only_their_last_bits_differ():
    random = np.random.default_rng(0)
    hashes = random.choice(np.array([0, 2**63, 2**64 - 8], np.uint64), 500) + random.integers(0, 8, 500, np.uint64)
    assert np.array_equal(ordering.ranked(hashes).rows, np.argsort(hashes, kind="stable"))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("n_cells", [0, 1, 7, 40_000])
def test_members_are_the_rows_of_each_cell_in_order(n_cells, size):
    cells = np.random.default_rng(size).integers(-1, n_cells, size)
    found = ordering.members(cells, n_cells)
    assert [len(rows) for rows in found] == np.bincount(cells + 1, minlength=n_cells + 1)[1:].tolist()
    assert all(np.array_equal(rows, np.flatnonzero(cells == cell)) for cell, rows in enumerate(found[:50]))


@pytest.mark.parametrize("size", SIZES)
def test_a_running_sum_of_flags_counts_them(size):
    assert running_sum(np.ones(size, bool)).tolist() == list(range(size + 1))


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("counted", [False, True])
@pytest.mark.parametrize("kind", LEVELS)
def test_a_ladder_adds_up_the_rows_at_each_level(kind, counted, descending):
    random = np.random.default_rng(0)
    levels, marks = LEVELS[kind](random, 300), random.random(300) < 0.3
    counts = random.integers(0, 4, 300).astype(float) if counted else np.ones(300)
    ladder = count_ladder(levels, marks, counts if counted else None, descending=descending)
    steps = sorted(set(levels[counts > 0]), reverse=descending)
    assert ladder.levels.tolist() == steps
    assert np.diff(ladder.total).tolist() == [counts[levels == step].sum() for step in steps]
    assert np.diff(ladder.marked).tolist() == [counts[marks & (levels == step)].sum() for step in steps]


@pytest.mark.parametrize("n_classes", [2, 9, 10, 11, 126, 127, 200])
def test_a_table_has_each_row_in_its_own_cell_however_many_classes_there_are(n_classes):
    random = np.random.default_rng(n_classes)
    labels, decisions = random.integers(0, n_classes, 5000), random.integers(-1, n_classes, 5000)
    counts, expected = random.integers(1, 4, 5000), np.zeros((n_classes + 2, n_classes + 1))
    np.add.at(expected, (labels, decisions), counts)
    sample = ic.Sample(np.full((5000, n_classes), 1 / n_classes), labels, counts=counts)
    assert np.array_equal(sample.count(decisions).counts, expected)


def test_a_split_rule_finds_each_group_by_name():
    random = np.random.default_rng(0)
    scores, groups = random.random(500), random.choice(["a", "b", "c", "new"], 500)
    own = {"c": ic.BandRule(0.1, 0.9), "absent": ic.BandRule(0.3, 0.6), "b": None, "a": ic.BandRule(0.4, 0.5)}
    expected = [own[name].decide([p])[0] if own.get(name) else -1 for p, name in zip(scores, groups, strict=True)]
    assert ic.SplitRule("group", tuple(own.values()), tuple(own)).decide(scores, groups=groups).tolist() == expected


@pytest.mark.parametrize("stray", [-2, 3])
def test_members_refuses_a_cell_that_does_not_exist(stray):
    with pytest.raises(ValueError, match="from -1 to 2"):
        ordering.members(np.array([0, stray]), 3)
