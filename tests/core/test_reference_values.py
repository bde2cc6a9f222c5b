"""59 values computed independently at 60 digits."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import indecision_core as ic

CASES = json.loads((Path(__file__).parent / "oracle_cases.json").read_text())["cases"]
LAWS = {
    "gaussian": lambda m: [stats.norm(*law) for law in zip(m["means"], m["sds"], strict=True)],
    "laplace": lambda m: [stats.laplace(at, m["scale"]) for at in m["locations"]],
    "student_t": lambda m: [stats.t(m["df"], at, m["scale"]) for at in m["locations"]],
    "chi_square": lambda m: [stats.chi2(m["df"]), stats.ncx2(m["df"], m["noncentrality"])],
    "poisson": lambda m: [stats.poisson(rate) for rate in m["rates"]],
    "binomial": lambda m: [stats.binom(m["trials"], p) for p in m["success"]],
}


def cases(kind):
    chosen = [pytest.param(case["inputs"], case["outputs"], id=case["id"]) for case in CASES if case["kind"] == kind]
    return pytest.mark.parametrize(("given", "expected"), chosen)


def build(given):
    return ic.Mixture(LAWS[given["model"]["family"]](given["model"]), given["model"]["priors"])


def assert_close(found, expected, tolerance):
    for name, value in found.items():
        if name in expected:
            assert value == pytest.approx(expected[name], abs=tolerance), name


def assert_regions(mixture, rule, expected):
    regions = mixture.regions(rule)
    whole = [region for region in regions if region.abstain_share == 1]
    tied = [region for region in regions if 0 < region.abstain_share < 1]
    for name, found in (("abstain", whole), ("tie", tied)):
        if f"{name}_intervals" in expected:
            ends = [[-np.inf if a is None else a, np.inf if b is None else b] for a, b in expected[f"{name}_intervals"]]
            assert np.ravel([(r.start, r.end) for r in found]) == pytest.approx(np.ravel(ends), abs=1e-6)
        if f"{name}_values" in expected:
            assert [x for x in range(99) if any(r.start < x < r.end for r in found)] == expected[f"{name}_values"]
    if "tie_abstain_share" in expected:
        assert [r.abstain_share for r in tied] == pytest.approx([expected["tie_abstain_share"]] * len(tied), abs=1e-7)


@cases("accuracy")
def test_error_target(given, expected):
    mixture = build(given)
    assert_close({"bayes_risk": ic.for_abstention(mixture, 0).risk, "risk_floor": mixture.floor}, expected, 1e-7)
    if not expected.get("reachable", True):
        with pytest.raises(ic.Unreachable) as refusal:
            ic.for_error(mixture, given["delta"])
        assert refusal.value.best == pytest.approx(expected["risk_floor"], abs=1e-7)
        return
    point = ic.for_error(mixture, given["delta"]) if "delta" in given else ic.for_abstention(mixture, given["gamma"])
    for found in (point, point.outcome):
        assert_close({"gamma": found.gamma, "risk": found.risk, "tau": point.rule.tau}, expected, 1e-7)
    assert_regions(mixture, point.rule, expected)
    curve = ic.risk_curve(mixture)
    assert np.interp(expected["gamma"], curve.gamma, curve.risk) == pytest.approx(expected["risk"], abs=1e-6)


@cases("neyman_pearson")
def test_neyman_pearson(given, expected):
    mixture, alpha = build(given), given["alpha"]
    rates = {"paper": "paper", "class_conditional": "per_class"}[given["normalisation"]]
    context = {
        "type2_without_abstention": ic.neyman_pearson(mixture, alpha, rates=rates).type2,
        "gamma_exhausted": ic.exhaustion_gamma(mixture, alpha, rates=rates),
    }
    assert_close(context, expected, 1e-7)
    if expected["status"] == "unreachable":
        with pytest.raises(ic.Unreachable) as refusal:
            ic.neyman_pearson(mixture, alpha, given["beta"], rates=rates)
        assert refusal.value.best == pytest.approx(expected["type2_floor"], abs=1e-7)
        return
    point = ic.neyman_pearson(mixture, alpha, given.get("beta"), gamma=given.get("gamma"), rates=rates)
    rule = point.rule
    assert point.status == expected["status"]
    assert_close({"gamma": point.gamma, "type1": point.type1, "type2": point.type2}, expected, 1e-7)
    assert (point.outcome.gamma, *point.outcome.error_types(rates)) == pytest.approx(
        (point.gamma, point.type1, point.type2), abs=1e-7
    )
    shares = {"lower_tie_decide0_share": rule.lower_tie.share, "upper_tie_decide1_share": rule.upper_tie.share}
    assert_close({"score_lower": rule.lower, "score_upper": rule.upper, **shares}, expected, 1e-7)
    assert_regions(mixture, rule, expected)


@cases("cost")
def test_costs(given, expected):
    mixture = build(given)
    point, plain = ic.min_cost(mixture, given["costs"], given["abstain_costs"]), ic.min_cost(mixture, given["costs"])
    found = {"expected_cost": point.expected_cost, "gamma": point.gamma}
    assert_close(found | {"expected_cost_without_abstention": plain.expected_cost}, expected, 1e-7)
    if mixture.n_classes == 2:
        found = {"score_lower": point.rule.lower, "score_upper": point.rule.upper}
        assert_close(found | {"score_threshold_without_abstention": plain.rule.upper}, expected, 1e-12)
    else:
        regions = mixture.regions(point.rule)
        assert [region.end for region in regions[:-1]] == pytest.approx(expected["x_boundaries"], abs=1e-7)
        assert [[0, 1, 2, "abstain"][np.argmax(region.chances)] for region in regions] == expected["actions"]


@cases("phase_cell")
def test_phase_cell(given, expected):
    cell = ic.phase_cell(**given)
    for name, value in expected.items():
        assert getattr(cell, name) == pytest.approx(value, rel=1e-9, abs=0), name
    assert ic.phase_diagram(**given) == cell.risk_over_delta


@cases("phase_boundary")
def test_phase_boundary(given, expected):
    need, (m_star, m_substar) = ic.phase_need(**given), ic.phase_asymptotes(**given)
    found = {"separation": need.separation, "t": need.t, "gamma": need.gamma, "m_star": m_star}
    found |= {"m_substar_eps_delta": m_substar, "log10_decided": need.log_decided / np.log(10)}
    for name, value in (found | {"m_exact": ic.phase_boundary(**given)}).items():
        wanted = np.nan if expected[name] is None else expected[name]
        assert value == pytest.approx(wanted, rel=1e-9, abs=0, nan_ok=True), name
