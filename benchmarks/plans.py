"""What planned labels buy beside random ones, and how long planning takes."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special, stats
from sklearn.metrics import roc_curve

import indecision
import indecision_core as ic
from indecision_app.study.subject import example_subject
from indecision_core.solvers.limits import find

from .command_line import process
from .common import figure_1, ms, row, seconds, side_by_side, table, times

RUNS, LABELS, POPULATION = 400, 500, 400_000
STRETCHES = {"× 1": 1, "× 3": 3, "÷ 3": 1 / 3}


@dataclass(frozen=True)
class Population:
    """Rows that stand for all cases, a limit, the size of a pool, and the random budgets to compare with."""

    logits: np.ndarray
    truth: np.ndarray
    limits: tuple[ic.Limit, ...]
    pool_rows: int = 20_000
    budgets: tuple[int, int, int] = (400, 500, 1000)
    band: str | None = None

    @property
    def side(self) -> int | None:
        return 1 if self.band else self.limits[0].rate.side


def _drawn(laws: list[object], positives: float) -> tuple[np.ndarray, np.ndarray]:
    mixture = ic.Mixture(laws, [1 - positives, positives])
    x, truth = mixture.draw(POPULATION, seed=7)
    return special.logit(mixture.posterior(x)[:, 1]), truth


def _example(name: str) -> tuple[np.ndarray, np.ndarray]:
    sample = example_subject(name).sample
    assert sample is not None and sample.labels is not None
    chances = sample.scores.clip(1e-12, 1 - 1e-12)
    return special.logit(chances) if sample.n_classes == 2 else np.log(chances), sample.labels


def _many_classes() -> tuple[np.ndarray, np.ndarray]:
    """Six classes of unequal shares, some of which are easier than others."""
    shares, gaps, random = np.arange(1, 7) / 21, np.linspace(1.2, 2.6, 6), np.random.default_rng(7)
    truth = random.choice(6, POPULATION // 4, p=shares)
    x = random.normal(gaps * (truth[:, None] == np.arange(6)))
    return gaps * x - gaps**2 / 2 + np.log(shares), truth


def _just_over(delta: float) -> tuple[np.ndarray, np.ndarray]:
    """Every threshold has an error rate just over δ, whatever the scores claim."""
    logits = np.repeat(np.linspace(1, 6, POPULATION // 2000), 2000)
    return logits, (np.arange(POPULATION) % 2000 > 2000 * delta).astype(int)


def _populations() -> dict[str, Population]:
    logistic, skewed = [stats.logistic(0), stats.logistic(3)], [stats.gamma(2), stats.gamma(6)]
    tied, tied_truth = _drawn(logistic, 0.4)
    rare = _drawn([stats.logistic(0), stats.norm(6, 2)], 0.01)
    return {
        "logistic laws, δ = 7%": Population(*_drawn(logistic, 0.4), ic.limits_of(delta=0.07)),
        "the same, tied to whole logits, δ = 10%": Population(tied.round(), tied_truth, ic.limits_of(delta=0.1)),
        "gamma laws, δ = 2%": Population(*_drawn(skewed, 0.35), ic.limits_of(delta=0.02)),
        "gamma laws, δ = 10%": Population(*_drawn(skewed, 0.35), ic.limits_of(delta=0.1)),
        "Taiwan credit, NPV 93%": Population(*_example("credit"), ic.limits_of(npv=0.93)),
        "Taiwan credit, PPV 60%": Population(*_example("credit"), ic.limits_of(ppv=0.6)),
        "digits, 10 classes, δ = 2%": Population(*_example("digits"), ic.limits_of(delta=0.02)),
        "six classes, δ = 3%": Population(*_many_classes(), ic.limits_of(delta=0.03)),
        "simulated answers, δ = 5%": Population(*_example("answers"), ic.limits_of(delta=0.05), band="accept"),
        "1% positives, PPV 50%": Population(*rare, ic.limits_of(ppv=0.5), 100_000, (400, 500, 25_000)),
        "just over δ = 5% everywhere": Population(*_just_over(0.05), ic.limits_of(delta=0.05)),
    }


def _rule(people: Population, scores: ic.Scores, rows: np.ndarray, window: ic.Window | None = None) -> ic.Rule | None:
    with suppress(ic.Unreachable, ValueError):  # a few random rows may lack a class
        sample = ic.Sample(scores[rows], people.truth[rows], labelling=ic.Labelling(window))
        return find(sample, people.limits, band=people.band).rule
    return None


def _planned(people: Population, scores: ic.Scores, rows: np.ndarray) -> ic.Rule | None:
    """Run a whole plan on a pool of these rows."""
    pool = ic.Pool(scores[rows])
    planner = ic.Planner(pool, people.side, people.limits[0].most, 0.95)
    if not planner.pays(LABELS):
        return _rule(people, scores, rows[pool.random_rows(LABELS)])
    pilot = planner.pilot_rows(LABELS)
    window = planner.window(planner.share(LABELS, pilot, planner.mistakes(pilot, people.truth[rows[pilot]])))
    return _rule(people, scores, rows[planner.main_rows(LABELS, window)], window)


def _judged(people: Population, whole: ic.Sample, rules: list[ic.Rule | None]) -> tuple[float, float]:
    """Give the mean share decided, with none for no rule, and the share of the runs whose rule truly misses."""
    tally = cache(whole.tally)
    limit, outcomes = people.limits[0], [tally(rule) for rule in rules if rule]
    missed = sum((own.rate(limit.rate) or 0) > limit.most for own in outcomes)
    return sum(1 - own.gamma for own in outcomes) / len(rules), missed / len(rules)


def _figures(people: Population) -> list[str]:
    random, size = np.random.default_rng(0), len(people.truth)
    whole, best = ic.Sample(ic.Scores(people.logits, "logit"), people.truth), 0.0
    with suppress(ic.Unreachable):
        best = 1 - ic.meet(whole, people.limits, confidence=None, band=people.band).gamma
    digits = 2 if 0 < best < 0.05 else 1
    cells = [f"{best:.{digits}%}"]

    def at_random(labels: int, stretch: float) -> str:
        scores = ic.Scores(stretch * people.logits, "logit")
        rules = [_rule(people, scores, random.integers(0, size, labels)) for _ in range(2 * RUNS)]
        return f"{_judged(people, ic.Sample(scores, people.truth), rules)[0]:.{digits}%}"

    # Stretching the logits of two classes leaves the cases in their order, and that of many classes does not.
    fewest, *more = people.budgets
    cells.append(" / ".join(at_random(fewest, own) for own in (STRETCHES.values() if whole.n_classes > 2 else [1])))
    cells += [at_random(labels, 1) for labels in more]
    for stretch in STRETCHES.values():
        scores = ic.Scores(stretch * people.logits, "logit")
        rules = [_planned(people, scores, random.integers(0, size, people.pool_rows)) for _ in range(RUNS)]
        decided, missed = _judged(people, ic.Sample(scores, people.truth), rules)
        cells.append(f"{decided:.{digits}%}, {missed:.1%}")
    return cells


def run(_: Path) -> None:
    title = f"The share decided at 95% confidence, and for {LABELS} planned labels the runs that missed ({RUNS} runs)"
    at_random = ("400 random", "500 random", "1,000 random (25,000 at 1%)")
    table(title, "population", "best rule", *at_random, *(f"planned, logits {name}" for name in STRETCHES))
    for name, people in _populations().items():
        row(name, *_figures(people))


def run_timings(folder: Path) -> None:
    table(
        "Planning 500 labels",
        "rows",
        "`roc_curve`",
        "the pilot",
        "both sheets",
        "ratio",
        "and the fit",
        "the estimate",
        "the command",
    )
    for rows in (10**4, 10**6):
        row(f"{rows:,}", *_timings(rows, folder))


def _timings(rows: int, folder: Path) -> list[str]:
    _, p, y = figure_1(rows, seed=3)
    pool, truth = pd.DataFrame({"p": p}), pd.Series(y)

    def after(sheets: int) -> indecision.Plan:
        plan = indecision.plan(pool, score="p", delta=0.05, labels=LABELS)
        for _ in range(sheets):
            plan = plan.add(truth[plan.to_label.index])
        return plan

    jobs = (lambda: roc_curve(y, p), lambda: after(0).to_label, lambda: after(1).to_label, lambda: after(2).fit())
    peer, pilot, both, whole = side_by_side(*jobs, repeats=5)
    estimate = seconds(lambda: after(0).expected) - pilot
    pool.to_csv(path := folder / "pool.csv", index=False)
    flags = ("--delta=0.05", f"--labels={LABELS}", f"--out={folder / 'pilot.csv'}", "--force")
    command, _, code, said = min(
        process(sys.executable, "-m", "indecision_app", "plan", path, *flags) for _ in range(2)
    )
    assert code == 0, said
    return [ms(peer), ms(pilot), ms(both), times(peer / both), ms(whole), ms(estimate), ms(command)]
