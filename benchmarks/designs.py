"""What a promise costs in reviews when the rows are not a plain sample."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import special

import indecision_core as ic

from .common import row, table

RUNS, ROWS = 200, 2000
type Design = Callable[[np.ndarray, np.ndarray, np.random.Generator], ic.Sample]

DESIGNS: dict[str, tuple[Design, dict[str, float]]] = {
    "a plain sample, δ = 5%": (lambda p, y, _: ic.Sample(p, y), {"delta": 0.05}),
    "weights from 1 to 1.02": (lambda p, y, r: ic.Sample(p, y, weights=r.uniform(1, 1.02, ROWS)), {"delta": 0.05}),
    "weights from 1 to 3": (lambda p, y, r: ic.Sample(p, y, weights=r.uniform(1, 3, ROWS)), {"delta": 0.05}),
    "a prevalence of 30%": (lambda p, y, _: ic.Sample(p, y).reweighted(prevalence=0.3), {"delta": 0.05}),
    "a prevalence of 10%, PPV 60% and NPV 98%": (
        lambda p, y, _: ic.Sample(p, y).reweighted(prevalence=0.1),
        {"ppv": 0.6, "npv": 0.98},
    ),
}


def _reviewed(design: Design, stated: dict[str, float], seed: int) -> float:
    random = np.random.default_rng(seed)
    truth = random.integers(0, 2, ROWS)
    sample = design(special.expit(2 * random.normal(2 * truth) - 2), truth, random)
    try:
        return ic.meet(sample, ic.limits_of(**stated)).gamma
    except ic.Unreachable:
        return 1.0


def run(_: Path) -> None:
    table(f"The share reviewed on {ROWS:,} rows at 95% confidence ({RUNS} runs)", "rows and target", "reviewed")
    for name, (design, stated) in DESIGNS.items():
        row(name, f"{np.mean([_reviewed(design, stated, seed) for seed in range(RUNS)]):.1%}")
