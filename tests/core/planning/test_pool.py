"""The draws behind a sheet."""

import numpy as np
import pytest
from scipy import special, stats

import indecision_core as ic


def scores(n=5000, seed=0):
    return special.expit(np.random.default_rng(seed).normal(0, 3, n))


def test_the_same_scores_give_the_same_rows_in_any_order_and_with_fewer_digits():
    p, order = scores(), np.random.default_rng(1).permutation(5000)
    rows = ic.Pool(ic.Scores(p)).random_rows(200)
    assert (order[ic.Pool(ic.Scores(p[order])).random_rows(200)] == rows).all()
    assert (ic.Pool(ic.Scores(p.round(9))).random_rows(200) == rows).all()
    assert ic.Pool(ic.Scores(p[:-1])).digest != ic.Pool(ic.Scores(p)).digest


def test_a_larger_budget_or_a_wider_window_keeps_the_rows_that_were_drawn():
    pool = ic.Pool(ic.Scores(p := scores()))
    assert (pool.random_rows(220)[:200] == pool.random_rows(200)).all()
    narrow, wide = pool.rows_within(p > 0.9, 200), pool.rows_within(p > 0.88, 200)
    assert set(wide[p[wide] > 0.9]) <= set(narrow)
    planner = ic.Planner(pool, None, 0.05, 0.95)
    assert set(planner.pilot_rows(500)) <= set(planner.pilot_rows(550))


def test_identical_rows_are_drawn_evenly():
    places = np.concatenate([ic.Pool(ic.Scores(np.full(n, 0.9))).random_rows(50) / n for n in range(1000, 1040)])
    assert stats.kstest(places, "uniform").pvalue > 0.01


def test_the_rows_that_choose_a_window_are_never_tested_on():
    pool = ic.Pool(ic.Scores(scores()))
    planner = ic.Planner(pool, None, 0.05, 0.95)
    assert set(planner.pilot_rows(500)) <= set(pool.aside) and 400 < len(pool.aside) < 600
    assert not set(planner.main_rows(5000, planner.window(1))) & set(pool.aside)


def test_a_unit_is_drawn_once_and_no_more_often_for_having_many_rows():
    units = np.r_[np.arange(1000), 1000 + np.arange(9000) // 9]
    rows = ic.Pool(ic.Scores(scores(10_000)), units).random_rows(600)
    assert len(set(units[rows])) == 600
    assert np.mean(units[rows] < 1000) == pytest.approx(0.5, abs=0.06)
