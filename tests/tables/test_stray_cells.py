"""A stray cell may be anyone's private note, so its text stays out of all that is stored or passed on."""

import json
from dataclasses import asdict

import numpy as np
import pytest

import indecision_core as ic
from indecision_app.tables import Ambiguous, Choices, Layout, open_table, read_as, read_scores

NOTE = "ask Mrs Jones"
N = 300
RNG = np.random.default_rng(4)
P = RNG.uniform(0.01, 0.99, N).round(4)
Y = (RNG.random(N) < P).astype(int)
P3 = RNG.dirichlet([0.5] * 3, N)
PETS = np.array(["cat", "dog", "fox"])
TRUE_PETS = PETS[[RNG.choice(3, p=p) for p in P3]]
PET_SCORES = {f"p_{pet}": p for pet, p in zip(PETS, P3.T, strict=True)}
CALLS = {"predicted": PETS[P3.argmax(1)], "confidence": P3.max(1)}


def noted(column, times=1):
    return [NOTE] * times + list(column[times:])


def stored(layout):
    return Layout(**json.loads(json.dumps(asdict(layout))))


FILES = {
    "a truth": ({"y": noted(Y), "p": P}, {}),
    "a truth beside class columns": ({"y": noted(TRUE_PETS, 40), **PET_SCORES}, {}),
    "a truth beside predictions": ({"y": noted(TRUE_PETS), **CALLS}, {}),
    "a truth among the rest": ({"y": noted(TRUE_PETS), "p": P3[:, 1]}, {"positive": "dog"}),
    "the rest of class columns": ({"y": noted(TRUE_PETS), **PET_SCORES}, {"positive": "dog"}),
    "a verdict": ({"correct": noted(Y), "confidence": P}, {}),
    "a prediction": ({"y": TRUE_PETS, **CALLS, "predicted": noted(CALLS["predicted"], 40)}, {}),
    "a score": ({"y": Y, "p": noted(P)}, {}),
}


@pytest.mark.parametrize(("columns", "choices"), FILES.values(), ids=FILES)
def test_a_note_is_not_passed_on_and_the_rule_still_reads_its_own_file(read, csv, columns, choices):
    reading = read(csv(**columns), **choices)
    passed_on = [asdict(reading.layout), asdict(Choices.of(reading.layout)), reading.summary, reading.public_notices]
    assert "jones" not in json.dumps(passed_on).lower()
    again = read_as(reading.table, stored(reading.layout))
    assert again.sample.labels.tolist() == reading.sample.labels.tolist()
    assert again.sample.unscored == reading.sample.unscored
    assert read_scores(reading.table, Choices.of(reading.layout)).layout == reading.layout


def test_public_notices_keep_the_counts_and_lose_the_examples(read, csv):
    reading = read(csv(y=noted(Y), p=[*P[:-1], 5551234]) + b"Total,150\n")
    assert reading.public_notices == (
        '"p" has values outside 0 to 1. It is read as a probability, and those rows have no score.',
        "1 of 300 rows has no usable score. It is counted as sent to review.",
        "1 of 300 rows has a truth that is no class. It is counted as a mistake if decided.",
        "1 row is not a case, and is left out.",
    )
    assert reading.notices[0].endswith('The first is on line 301: "5551234".')
    assert NOTE in reading.notices[2]


def test_what_the_user_names_is_stored(read, csv):
    assert read(csv(y=noted(Y), p=P), other=(NOTE,)).layout.other == (NOTE,)


def test_a_known_stray_needs_no_question_later_and_a_new_one_does(read, csv):
    layout = stored(read(csv(**FILES["a prediction"][0])).layout)
    later = read_as(open_table(csv(predicted=[NOTE, NOTE, "cat"], confidence=[0.9] * 3), "later.csv"), layout)
    assert later.decisions(lambda scores, _: scores.predicted).tolist() == [ic.ABSTAIN, ic.ABSTAIN, 0]
    with pytest.raises(Ambiguous):
        read_as(open_table(csv(predicted=["wolf", "wolf", "cat"], confidence=[0.9] * 3), "later.csv"), layout)


def test_a_rare_class_stays_among_the_rest(read, csv):
    truths = ["fox", *np.where(TRUE_PETS == "fox", "cat", TRUE_PETS)[1:]]
    layout = (reading := read(csv(y=truths, **PET_SCORES), positive="dog")).layout
    assert layout.places(["cat", "fox", "dog"]) == [0, 0, 1]
    assert read_scores(reading.table, Choices.of(layout)).layout == layout
