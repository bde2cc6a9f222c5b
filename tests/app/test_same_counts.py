"""For any file, `calibrate`, `check`, a model comparison and the page count the decisions that `apply` writes."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

from indecision_app.exports import RuleFile
from indecision_app.present.views import view_of
from indecision_app.present.words import Audience, Words
from indecision_app.study.calibration import Request, calibrate
from indecision_app.study.subject import Subject
from indecision_app.tables import Choices, open_table, read_scores

JUNK = ["", "NA", "error", "#DIV/0!"]
TARGETS = [
    "--delta 0.25",
    "--delta 0.2 --no-guarantee",
    "--gamma 0.45",
    "--delta 0.3 --each-class",
    "--delta 0.3 --max-gamma 0.7",
]
COSTS = [
    f"--costs accuracy --other-cost 2 --abstain-cost 0.2 {more}"
    for more in ("", "--max-gamma 0.3", "--recalibrate isotonic")
]
BINARY = ["--delta 0.2 --band free", "--alpha 0.1 --beta 0.1", "--alpha 0.1 --gamma 0.4", "--alpha 0.2"]
BINARY += ["--beta 0.2", "--ppv 0.8 --sensitivity 0.8"]


def untidy(random):
    """Seeded rows with gaps, junk, strays and extreme scores, the flags that read them, and targets that suit."""
    k, n = random.choice([2, 2, 3]), 700
    names, truth = np.array(["ash", "elm", "fir"][:k]), random.integers(0, k, n)
    logits = 2.2 * random.normal(2.2 * np.eye(k)[truth])
    p, digits = special.softmax(logits, axis=1), random.choice([1, 2, 6])
    kinds = {
        "probability": p.round(max(digits, 3 * (k > 2))) * np.where(p > 0.99, 1.00001, 1),
        "percent": (100 * p).round(digits),
        "logit": np.where(p > 0.999, np.inf, (random.choice([1, 60]) * logits).round(digits)),
        "log": np.log(p).round(4),
    }
    if k == 2:
        kinds["logit"] = (kinds["logit"] - logits[:, ::-1]).round(digits)
        level = np.exp(logits / 4).round(1)
        kinds["measurement"] = np.select([level < 0.6, level > 8], ["<0.6", ">8"], level.astype(str))
    scale = random.choice(list(kinds))
    flags, targets = ["--scale", scale, "--label=y", "--other=oak"], TARGETS + COSTS + BINARY * int(k == 2)
    columns = {"x": kinds[scale][:, 1]} if k == 2 else dict(zip(names, kinds[scale].T, strict=True))
    rows = pd.DataFrame(columns).astype(str)
    if scale in ("probability", "log") and random.random() < 0.4:
        rows = pd.DataFrame({"x": kinds[scale].max(axis=1)}).astype(str)
        rows["said"] = np.where(random.random(n) < 0.03, "IDK", names[p.argmax(axis=1)])
        flags, targets = [*flags, "--predicted=said"], targets if k == 2 else TARGETS
    scores = [name for name in rows if name != "said"]
    rows.loc[random.random(n) < 0.08, scores[0]] = random.choice(JUNK)
    rows["y"] = np.select([random.random(n) < 0.1, random.random(n) < 0.008], ["", "oak"], names[truth])
    flags += [f"--score={name}" for name in scores] + ["--positive=elm"] * int(k == 2)
    if "said" not in rows:
        rows[[f"{name}_2" for name in scores]] = rows[scores]
    return rows, flags, random.choice(targets)


@pytest.mark.parametrize("seed", range(120))
def test_every_interface_counts_what_apply_writes(run, tmp_path, seed):
    rows, flags, target = untidy(np.random.default_rng(seed))
    path, rule, out = (tmp_path / name for name in ("rows.csv", "rule.json", "out.csv"))
    path.write_text(rows.to_csv(index=False) + "\n" + "1," * len(rows.columns) + "1\nSource: our own warehouse\n")
    rivals = [f"--compare={name}:{flags[1]}" for name in rows if name.endswith("_2")]
    code, made, said = run("calibrate", path, *flags, *target.split(), *rivals, "--out", rule)
    assert code == 0, said
    applied, checked = run("apply", rule, path, "--out", out)[1], run("check", rule, path)[1]
    written = pd.read_csv(out, dtype=str).decision.value_counts().to_dict()
    assert written == {name: count for name, count in applied["decisions"].items() if count}
    # The row with a cell too many is a case. The footnote, and a row with nothing in it, are not.
    assert applied["rows"] == (rows != "").any(axis=1).sum() + 1
    for found in (made, checked, *made.get("comparison", {}).values()):
        assert (found["decisions"], found["unscored"]) == (applied["decisions"], applied["unscored"])
    assert made["gamma"] == pytest.approx(applied["decisions"]["undecided"] / applied["rows"])

    saved = RuleFile.load(rule)
    subject = Subject.of(read_scores(open_table(path, path.name), Choices.of(saved.layout)), path)
    again = calibrate(subject, Request(saved.target))
    view = view_of(again, Words.of(saved.layout, Audience(volume=applied["rows"])))
    assert again.point.outcome.decisions.tolist() == list(applied["decisions"].values())
    assert view.frame.counts["items"][-1][0] == str(applied["decisions"]["undecided"])
