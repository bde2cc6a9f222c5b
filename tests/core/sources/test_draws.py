"""Random choices among rows have the laws that the promises assume."""

import numpy as np
import pytest

import indecision_core as ic
from indecision_core.ordering import PIECE
from indecision_core.sources import draws


@pytest.mark.parametrize("counts", [None, 1, 40, 10**9])
def test_a_draw_at_a_prevalence_has_a_binomial_number_of_positives(counts):
    positive, shares = np.arange(400) < 200, []
    for seed in range(200):
        hashes = draws.row_hashes([np.random.default_rng(seed).random(400)])
        kept = draws.at_prevalence(hashes, positive, counts and np.full(400, float(counts)), 0.1)
        assert kept.max() <= (counts or 1)
        shares.append((kept[positive].sum() - 0.1 * kept.sum()) / np.sqrt(0.09 * kept.sum()))
    assert (np.mean(shares), np.std(shares)) == pytest.approx((0, 1), abs=0.2)


def test_each_row_of_a_unit_is_drawn_equally_often_even_if_some_are_identical():
    units, values = np.repeat(np.arange(6000), 3), np.tile([0.0, 0.0, 1.0], 6000)
    chosen = draws.one_row_each(draws.row_hashes([values]), units, np.ones(18_000, bool))
    assert np.bincount(units[chosen]).tolist() == [1] * 6000
    assert values[chosen].mean() == pytest.approx(1 / 3, abs=0.02)


@pytest.mark.parametrize("distinct", [1, 50, 10**5, 10**9])
def test_each_copy_of_a_row_takes_the_next_lot_of_its_stream(distinct):
    hashes = draws.row_hashes([np.random.default_rng(0).integers(0, distinct, PIECE + 99)])
    seed, earlier, states = sum(hashes.tolist()), {}, []
    for value in hashes.tolist():
        earlier[value] = earlier.get(value, -1) + 1
        states.append((value + seed + earlier[value] * draws.STRIDE) % 2**64)
    expected = np.array(states, np.uint64)
    draws._scramble(expected)
    assert np.array_equal(draws.lots(hashes), expected)


def test_rows_that_differ_have_different_hashes():
    grid = np.meshgrid(np.arange(101) / 100, np.arange(-1, 3), np.arange(1.0, 30), np.arange(-1, 20))
    hashes = draws.row_hashes([column.ravel() for column in grid])
    assert len(np.unique(hashes)) == len(hashes)


@pytest.mark.parametrize("distinct", [1, 3, 200])
def test_thinning_keeps_a_binomial_number_even_of_identical_rows(distinct):
    kept = []
    for seed in range(1000):
        values = np.random.default_rng(seed).random(distinct)[np.arange(200) % distinct]
        kept.append(draws.thinned(draws.row_hashes([values]), np.full(200, 0.3), None).sum())
    surplus = (np.array(kept) - 60) / np.sqrt(200 * 0.3 * 0.7)
    assert (surplus.mean(), surplus.std()) == pytest.approx((0, 1), abs=0.1)


def test_one_changed_label_draws_all_the_other_rows_afresh():
    scores, chances = np.linspace(0, 1, 4000), np.full(4000, 0.5)
    first, second = (draws.thinned(draws.row_hashes([scores, np.arange(4000) == k]), chances, None) for k in (0, 1))
    assert (first == second).mean() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("design", ["weights", "units", "prevalence"])
@pytest.mark.parametrize("digits", [1, 6])
def test_a_draw_ignores_the_order_of_rows_the_numbers_of_units_and_the_last_digits(design, digits):
    random = np.random.default_rng(0)
    scores, labels = random.uniform(0.1, 0.9, 3000).round(digits), random.integers(0, 2, 3000)
    weights, units = random.choice([1.0, 3.0], 3000), random.integers(0, 1500, 3000)

    def kept(order, numbers, noise):
        columns = {"weights": {"weights": weights[order]}, "units": {"units": numbers[units][order]}}
        sample = ic.Sample(scores[order] + noise, labels[order], **columns.get(design, {}))
        sample = sample.reweighted(prevalence=0.2) if design == "prevalence" else sample
        rows = order[sample.evidence.tested > 0]
        return sorted(zip(scores[rows], labels[rows], strict=True))

    changed = kept(random.permutation(3000), random.permutation(5000), random.integers(-2, 3, 3000) * 1e-16)
    assert changed == kept(np.arange(3000), np.arange(1500), 0)


def test_a_unit_gives_one_eligible_row_or_none():
    random = np.random.default_rng(0)
    units, hashes = random.geometric(0.01, 2000), draws.row_hashes([random.integers(0, 3, 2000)])
    for share in (0, 0.3, 1):
        eligible = random.random(2000) < share
        chosen = draws.one_row_each(hashes, units, eligible)
        assert not (chosen & ~eligible).any()
        assert sorted(units[chosen]) == sorted(set(units[eligible]))
