"""`import indecision` on data frames."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

import indecision

from .command_line import process
from .common import figure_1, ms, row, seconds, side_by_side, table, times
from .peers import mapie_band


def run(_: Path) -> None:
    _x, p, y = figure_1(10**6)
    words = pd.Series(np.array(["ham", "spam"])[y], dtype="str")
    labels = {"integers": y, "booleans": y == 1, "words": words, "categorical": words.astype("category")}
    table("A pandas frame of 1,000,000 rows", "labels", "`roc_curve` on integers", "`calibrate`", "ratio")
    for kind, label in labels.items():
        frame = pd.DataFrame({"y": label, "p": p})
        calibrate = partial(indecision.calibrate, frame, label="y", score="p", delta=0.05)
        peer, own = side_by_side(partial(roc_curve, y, p), calibrate, repeats=7)
        row(kind, ms(peer), ms(own), times(peer / own))

    table("Fixed costs", "work", "pandas", "ours")
    fit, one = calibrate(), frame.iloc[:1]
    cut, decide = partial(pd.cut, one.p, [0, 0.2, 0.8, 1]), partial(fit.decide, one)
    row("one row: `pd.cut`, `fit.decide`", *map(ms, side_by_side(cut, decide, repeats=200)))
    for code in ("import indecision", "from indecision import calibrate"):  # the first loads nothing until it is used
        imports = (partial(process, sys.executable, "-c", line) for line in ("import pandas", code))
        row(f"a whole process: `import pandas`, `{code}`", *map(ms, side_by_side(*imports)))


def run_tradeoffs(_: Path) -> None:
    table("20 × 20 limits of PPV and NPV", "rows", "one `calibrate`", "`tradeoffs`", "ratio", "MAPIE", "ratio")
    limits = np.linspace(0.8, 0.99, 20)
    for rows in (10**3, 10**6):
        _x, p, y = figure_1(rows)
        frame, options = pd.DataFrame({"y": y, "p": p}), {"label": "y", "score": "p", "confidence": 0.9}
        one = partial(indecision.calibrate, frame, ppv=0.8, npv=0.8, **options)
        single, whole = side_by_side(
            one, partial(indecision.tradeoffs, frame, ppv=limits, npv=limits, **options), repeats=7
        )
        # MAPIE takes one pair of limits at a time, and as long for each, so a few are timed for all 400.
        peer = 400 * np.mean([seconds(partial(mapie_band, p, y, limit, limit), 1) for limit in limits[::7]])
        row(f"{rows:,}", ms(single), ms(whole), times(whole / single), f"{peer:,.1f} s", times(peer / whole))
