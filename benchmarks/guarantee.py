"""What the promise costs in abstention: Figure 1, δ = 5%, 90% confidence, against MAPIE's default."""

from pathlib import Path

import numpy as np
from scipy import special

import indecision_core as ic
from indecision_app.study.examples import EXAMPLES
from indecision_app.study.scenario import defaults_for
from indecision_app.study.subject import example_subject

from .common import figure_1, row, table
from .peers import mapie_threshold

SMALL_RUNS, SIZES = 3000, (300, 500, 1000, 2000)
RUNS, ORACLE = 500, 0.434634573287655


def _truth(tau: float | None, sharpness: float) -> tuple[float, bool]:
    """The true γ of a threshold, and whether it misses δ. No rule counts as γ = 1."""
    if tau is None:
        return 1.0, False
    t = special.logit(max(tau, 0.5)) / (2 * sharpness)
    wrong, right = special.ndtr(-t - 1), special.ndtr(1 - t)
    return 1 - wrong - right, wrong > 0.05 * (wrong + right)


def _ours(scores: np.ndarray, truth: np.ndarray, confidence: float | None) -> float | None:
    try:
        return ic.for_error(ic.Sample(scores, truth), 0.05, confidence=confidence).rule.tau
    except ic.Unreachable:
        return None


def _small_files() -> None:
    """Files are drawn from a population whose true rates are known: Figure 1, or all the rows of a real file."""
    _, p, y = figure_1(2_000_000)
    populations = {"Figure 1, δ = 5%": (ic.Sample(p.round(5), y), 0.05)}
    populations |= {
        f"{e.title}, δ = {defaults_for(name).delta:.0%}": (example_subject(name).source, defaults_for(name).delta)
        for name, e in EXAMPLES.items()
        if name != "answers"
    }
    title = f"Small files: extra abstention, files with no rule, files that missed δ ({SMALL_RUNS:,} runs)"
    table(title, "population", *(f"{n:,} rows" for n in SIZES))
    for name, (people, delta) in populations.items():
        ladder, random, cells = people.by_confidence, np.random.default_rng(0), []
        best = ic.for_error(people, delta, confidence=None).gamma
        for n in SIZES:
            found = []
            for rows in random.integers(0, people.total, (SMALL_RUNS, n)):
                try:
                    tau = ic.for_error(
                        ic.Sample(people.scores[rows], people.labels[rows]), delta, confidence=0.9
                    ).rule.tau
                    step = ladder.size - np.searchsorted(ladder.levels[::-1], tau)
                    found.append(
                        (1 - ladder.total[step] / ladder.mass, 0, ladder.marked[step] > delta * ladder.total[step])
                    )
                except ic.Unreachable:
                    found.append((1, 1, 0))
            gamma, refused, missed = np.mean(found, axis=0)
            cells.append(f"{gamma - best:.3f}, {refused:.0%}, {missed:.1%}")
        row(name, *cells)


def run(_: Path) -> None:
    _small_files()
    table(
        f"Abstention above the oracle, and runs that missed δ ({RUNS} runs)",
        "rows",
        "logits",
        "MAPIE, Holm",
        "ours",
        "plug-in",
    )
    for rows, sharpness in [(500, 1), *((rows, sharpness) for rows in (2000, 10_000) for sharpness in (1, 3, 1 / 3))]:
        found = []
        for seed in range(RUNS):
            x, _, y = figure_1(rows, seed)
            p = special.expit(sharpness * (2 * x - 2))
            taus = (
                mapie_threshold(p, y, "bonferroni_holm", np.linspace(0.5, 0.99, 100)),
                _ours(p, y, 0.9),
                _ours(p, y, None),
            )
            found.append([_truth(tau, sharpness) for tau in taus])
        cells = (f"{gamma - ORACLE:.3f}, {missed:.1%}" for gamma, missed in np.mean(found, axis=0))
        row(f"{rows:,}", {1: "× 1", 3: "× 3"}.get(sharpness, "÷ 3"), *cells)
