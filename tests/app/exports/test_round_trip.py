"""The commands of docs/databases.md, as they are printed there, on a real PostgreSQL."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from tests.app.exporting import applied

ROOT = Path(__file__).parents[3]


def test_counts_in_a_rule_out_and_the_same_decisions(engines, scored, made, tmp_path):
    (postgres,) = (engine for engine in engines if engine.name == "PostgreSQL")
    postgres.load(pd.read_csv(scored(n=20_000))[["score", "actual"]].rename(columns={"actual": "label"}))
    (commands,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/databases.md").read_text(encoding="utf-8"), re.DOTALL)
    server = postgres.cursor.connection.info
    settings = {"PGHOST": server.host, "PGUSER": server.user, "PGDATABASE": server.dbname, "PYTHONPATH": str(ROOT)}
    script = f'indecision() {{ "{sys.executable}" -m indecision_app "$@"; }}\n{commands}'
    try:
        subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=os.environ | settings, check=True)
        rows = pd.DataFrame(postgres.run("SELECT * FROM decided"), columns=["score", "label", "in_database"])
    finally:
        postgres.run("DROP VIEW IF EXISTS decided")
    from_counts = json.loads((tmp_path / "rule.json").read_text(encoding="utf-8"))

    rows[["score", "label"]].to_csv(path := tmp_path / "rows.csv", index=False)
    (tmp_path / "rule.json").unlink()
    from_rows = made(path, "--delta=0.05")
    assert len(pd.read_csv(tmp_path / "counts.csv")) < len(rows) == 20_000
    assert from_counts["rule"] == from_rows.rule.to_dict()
    assert rows.in_database.tolist() == applied(from_rows, path)
    assert set(rows.in_database) == {"no", "yes", "undecided"}
