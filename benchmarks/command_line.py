"""Whole processes: time and peak memory, and refusals under a cap on both."""

import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .common import figure_1, row, scores_file, table, times

INDECISION = (sys.executable, "-m", "indecision_app")
PEER = """import sys, pandas, sklearn.metrics as m
path = sys.argv[1]
read = {"csv": pandas.read_csv, "jsonl": lambda path: pandas.read_json(path, lines=True)}
rows = read.get(path.rpartition(".")[2], pandas.read_parquet)(path); y = rows.pop("label")
m.roc_curve(y, rows.score) if "score" in rows else m.roc_curve(rows.values.argmax(1) == y, rows.values.max(1))"""
TO_EXCEL = """import sys, pandas
rows = pandas.read_csv(sys.argv[1]); rows.assign(decision=rows.score > 0.5).to_excel(sys.argv[2], index=False)"""
# A child's peak starts from its parent's size, so a small process does the starting. It also enforces the caps.
WATCH = """import psutil, resource, subprocess, sys, time
start, child = time.perf_counter(), psutil.Popen(sys.argv[3:], stdout=subprocess.DEVNULL)
while child.poll() is None:
    if child.memory_info().rss > float(sys.argv[1]) or time.perf_counter() - start > float(sys.argv[2]):
        child.kill()
    time.sleep(0.005)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak / 1e6, child.returncode)"""


def process(*command: object, most_bytes: float = 2e10, most_seconds: float = 600) -> tuple[float, float, int, str]:
    watched = [sys.executable, "-c", WATCH, most_bytes, most_seconds, *command]
    done = subprocess.run(list(map(str, watched)), capture_output=True, text=True, check=True)
    wall, peak, code = done.stdout.split()
    return float(wall), float(peak), int(code), done.stderr


def _best(*command: object) -> tuple[float, str]:
    wall, peak, code, said = min(process(*command) for _ in range(2))
    assert code == 0, said
    return wall, f"{wall:.2f} s, {peak:,.0f} MB"


def run(folder: Path) -> None:
    table("A CSV, whole process", "rows", "`read_csv` and `roc_curve`", "`calibrate`", "ratio", "`apply`")
    sizes = [(10**3, "continuous"), (10**6, "continuous"), (10**7, "continuous"), (10**7, "tied")]
    for rows, kind in [*sizes, (10**5, "100 classes"), (10**6, "100 classes")]:
        path, rule = scores_file(folder, rows, kind), folder / "rule.json"
        peer, own = (
            _best(sys.executable, "-c", PEER, path),
            _best(*INDECISION, "calibrate", path, "--delta=0.1", "--out", rule),
        )
        applied = _best(*INDECISION, "apply", rule, path, "--out", folder / "decisions.csv", "--force")
        row(f"{rows:,}, {kind}", peer[1], own[1], times(peer[0] / own[0]), applied[1])


def _cases(folder: Path, rows: int) -> Path:
    """A folder with the same cases as CSV, JSON Lines and Parquet parts."""
    if not (own := folder / f"cases-{rows}").exists():
        (own / "parts").mkdir(parents=True)
        random, (_, score, label) = np.random.default_rng(1), figure_1(rows)
        columns = {
            "label": label,
            "score": score,
            "site": random.choice(["north", "south", "east", "west"], rows),
            "w": random.uniform(1, 3, rows).round(2),
            "patient": np.char.add("P", random.integers(0, rows // 2, rows).astype(str)),
        }
        cases = pd.DataFrame(columns)
        cases.to_csv(own / "cases.csv", index=False)
        cases.to_json(own / "cases.jsonl", orient="records", lines=True)
        for part in range(4):
            cases[part::4].to_parquet(own / "parts" / f"{part}.parquet", index=False)
    return own


def run_options(folder: Path) -> None:
    table("Options and formats, whole process", "rows", "work", "pandas and `roc_curve`", "`calibrate`", "ratio")
    plain = ("--label=label", "--unit=", "--delta=0.2")
    jobs = {
        "`--ppv --npv`": ("cases.csv", "--label=label", "--unit=", "--ppv=0.8", "--npv=0.8"),
        "`--each-group`": ("cases.csv", *plain, "--each-group=site"),
        "`--weight`": ("cases.csv", *plain, "--weight=w"),
        "`--unit`": ("cases.csv", "--label=label", "--unit=patient", "--delta=0.2"),
        "`--correct`": ("cases.csv", "--correct=label", "--unit=", "--delta=0.2"),
        "JSON Lines": ("cases.jsonl", *plain),
        "a Parquet folder": ("parts", *plain),
    }
    for rows in (10**3, 10**6):
        own = _cases(folder, rows)
        for work, (name, *flags) in jobs.items():
            peer = _best(sys.executable, "-c", PEER, own / name)
            ours = _best(*INDECISION, "calibrate", own / name, "--score=score", *flags, "--out", folder / "rule.json")
            row(f"{rows:,}", work, peer[1], ours[1], times(peer[0] / ours[0]))


def run_workbook(folder: Path) -> None:
    table("Decisions as .xlsx, whole process", "work", "`read_csv` and `to_excel`", "`apply`", "ratio")
    path, rule, out = _cases(folder, 10**5) / "cases.csv", folder / "rule.json", folder / "decisions.xlsx"
    _best(*INDECISION, "calibrate", scores_file(folder, 10**3), "--delta=0.1", "--out", rule)
    peer = _best(sys.executable, "-c", TO_EXCEL, path, folder / "pandas.xlsx")
    own = _best(*INDECISION, "apply", rule, path, "--out", out, "--force")
    row("100,000 rows of 5 columns", peer[1], own[1], times(peer[0] / own[0]))
    wide = folder / "wide.csv"
    wide.write_text(",".join(["score", *(f"x{k}" for k in range(17_000))]) + ("\n0.5" + ",1" * 17_000) * 1000)
    for work, path in (("2,000,000 rows", scores_file(folder, 2 * 10**6)), ("17,001 columns", wide)):
        wall, peak, code, said = process(*INDECISION, "apply", rule, path, "--out", out, "--force")
        assert (code, "A sheet holds" in said) == (2, True), said
        row(f"{work}: refused", "", f"{wall:.2f} s, {peak:,.0f} MB", "")


def run_limits(folder: Path) -> None:
    for name, line, blocks in (
        ("short rows.csv.gz", b"1,0.5\n", 40),
        ("long rows.csv.gz", b"1,0.5" + b"0" * 250 + b"\n", 12),
    ):
        block = gzip.compress(line * 10**6)
        (folder / name).write_bytes(gzip.compress(b"label,score\n") + block * blocks)
    pq.write_table(
        pa.table({"label": np.ones(3 * 10**7, np.int8), "score": np.full(3 * 10**7, 0.5)}), folder / "rows.parquet"
    )
    table(
        "Small files that unpack past the limits (killed at 4 GB or 30 s)",
        "file",
        "size",
        "time",
        "peak",
        "refused clearly",
    )
    for name in ("short rows.csv.gz", "long rows.csv.gz", "rows.parquet"):
        wall, peak, code, said = process(*INDECISION, "inspect", folder / name, most_bytes=4e9, most_seconds=30)
        clear = "yes" if code == 2 and "count column" in said else f"no: exit {code}"
        row(name, f"{(folder / name).stat().st_size / 1e6:.1f} MB", f"{wall:.1f} s", f"{peak:,.0f} MB", clear)
