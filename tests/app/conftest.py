import json

import numpy as np
import pandas as pd
import pytest
from scipy import special

from indecision_app.cli import main


@pytest.fixture
def run(capsys):
    """Run a command with --json: its exit code, its output parsed strictly, and what it said on standard error."""

    def call(*arguments):
        code = main([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        return code, json.loads(printed.out, parse_constant=pytest.fail), printed.err

    return call


@pytest.fixture
def scored(tmp_path):
    def write(name="scores.csv", n=4000, seed=0, gap=2.0):
        random = np.random.default_rng(seed)
        truth, site = random.integers(0, 2, n), random.choice(["easy", "hard"], n)
        x = random.normal(gap * truth * np.where(site == "hard", 0.6, 1.2))
        columns = {"actual": np.array(["no", "yes"])[truth], "score": special.expit(2 * x - 2), "site": site}
        columns |= {"old": special.expit(x + random.normal(size=n) - 1), "loan": random.integers(0, 500, n)}
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write
