"""Held-out scores on public data, and one simulation, made by scripts/make_examples.py."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import special

from ...tables import Choices


@dataclass(frozen=True)
class Example:
    title: str
    cases: str
    limits: dict[str, float]  # defaults that it can promise; like all defaults, they are part of the link format
    choices: Choices
    credit: str


EXAMPLES = {
    "adult": Example(
        "Adult income",
        "people",
        {"ppv": 0.85, "npv": 0.95},
        Choices("income", ("p_boosted",), "over 50K"),
        "Becker and Kohavi (1996), Adult, UCI Machine Learning Repository, CC BY 4.0. Held-out XGBoost scores.",
    ),
    "credit": Example(
        "Taiwan credit default",
        "clients",
        {"delta": 0.12, "beta": 0.2, "ppv": 0.6},
        Choices("outcome", ("p_default",), "defaults"),
        "Yeh and Lien (2009), Default of Credit Card Clients, UCI Machine Learning Repository, CC BY 4.0. "
        "Held-out XGBoost scores; amounts in NT dollars.",
    ),
    "answers": Example(
        "Answers of a language model",
        "answers",
        {},
        Choices(score=("confidence",), correct="correct"),
        "Simulated: no real model gave these answers.",
    ),
    "digits": Example(
        "Handwritten digits",
        "images",
        {"delta": 0.02},
        Choices("digit"),
        "Alpaydin and Kaynak (1998), Optical Recognition of Handwritten Digits, UCI Machine Learning Repository, "
        "CC BY 4.0, as shipped with scikit-learn. Held-out scores of a logistic regression.",
    ),
}


def example_path(name: str) -> Path:
    return Path(__file__).parent / f"{name}.csv.gz"


def sample_file() -> bytes:
    """A small simulated file in the usual layout, with a second model and a column to group by."""
    random = np.random.default_rng(0)
    truth, site = random.random(3000) < 0.4, random.choice(["north", "south", "west"], 3000)
    x = random.normal(2.6 * truth)
    scores = special.expit([2.6 * x - 3.8, 1.7 * (x + random.normal(0, 0.7, 3000)) - 2.6]).round(4)
    rows = zip(np.where(truth, "yes", "no"), *scores, site, strict=True)
    return "\n".join(["truth,score,older_model,site", *(",".join(map(str, row)) for row in rows), ""]).encode()
