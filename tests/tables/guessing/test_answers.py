"""A confidence in an answer, beside whether the answer was right."""

from dataclasses import replace

import numpy as np
import pytest

from indecision_app.tables import Ambiguous, Choices, InputError, open_table, read_as, read_scores, write_decisions

rng = np.random.default_rng(0)
N = 400
SURE = rng.uniform(0.05, 0.99, N).round(3)
RIGHT = rng.random(N) < SURE
COIN = rng.integers(0, 2, N)


def reads_answers(reading, right=RIGHT):
    layout = reading.layout
    assert (layout.accepts, layout.classes, layout.undecided) == (True, ("wrong", "accept"), "escalate")
    assert reading.sample.scored.predicted is None
    assert read_scores(reading.table, Choices.of(layout)).layout == layout
    return reading.sample.labels.tolist() == list(map(int, right))


@pytest.mark.parametrize("words", ["False True", "0 1", "0.0 1.0", "no YES", "incorrect Correct"])
@pytest.mark.parametrize("choices", [{}, {"label": "is_correct"}, {"correct": "IS_CORRECT"}])
def test_verdicts(read, csv, words, choices):
    reading = read(csv(confidence=SURE, is_correct=np.array(words.split())[1 * RIGHT], label=COIN), **choices)
    assert reads_answers(reading)
    assert f"{RIGHT.mean():.1%} right" in reading.summary


def test_gaps_and_odd_verdicts(read):
    text = "conf,correct / .9,1 / .2,0 / .5, / .6,partly / .7,partly / .3,partly / .8,1"
    with pytest.raises(Ambiguous, match="neither right nor wrong"):
        read(text, correct="correct")
    reading = read(text, correct="correct", read_as=("partly=incorrect",))
    assert reading.sample.labels.tolist() == [1, 0, -1, 0, 0, 0, 1]
    with pytest.raises(InputError, match="does not say whether"):
        read("conf,city / .9,Oslo / .2,Rome", correct="city")


@pytest.mark.parametrize(
    ("name", "values", "scale", "direction"),
    [
        ("confidence", 100 * SURE, "percent", "higher"),
        ("avg_logprob", np.log(SURE), "log", "higher"),
        ("neg_logprob", -np.log(SURE), "measurement", "lower"),
        ("entropy", 1 - SURE, "measurement", "lower"),
        ("neg_entropy", SURE - 1, "measurement", "higher"),
        ("perplexity", 1 / SURE, "measurement", "lower"),
        ("uncertainty_score", 1 - SURE, "measurement", "lower"),
        ("p_error", 1 - SURE, "probability", "lower"),
        ("judge", SURE, "probability", "higher"),
    ],
)
def test_signals(read, csv, name, values, scale, direction):
    reading = read(csv(**{name: values}, correct=RIGHT))
    assert reads_answers(reading)
    assert (reading.layout.scale, reading.layout.direction) == (scale, direction)
    assert reading.sample.auc == pytest.approx(read(csv(p=SURE, y=RIGHT)).sample.auc)


@pytest.mark.parametrize("values", [1 - SURE, 1 / SURE])
def test_an_unknown_signal_needs_its_direction(read, csv, values):
    with pytest.raises(Ambiguous) as asked:
        read(data := csv(h=values, correct=RIGHT))
    assert asked.value.field == "direction"
    assert read(data, direction="lower").layout.scale == "measurement"


def test_rivals_are_read_the_same_way(read, csv):
    reading = read(csv(confidence=SURE, entropy=1 - SURE, logprob=np.log(SURE), tokens=COIN + 3 * RIGHT, correct=RIGHT))
    assert reading.rival_columns == ("entropy", "logprob")
    for other in reading.rival_columns:
        rival = read_scores(
            reading.table, replace(Choices.of(reading.layout), score=(other,), scale=None, direction=None)
        )
        assert reads_answers(rival)
        assert rival.sample.auc == pytest.approx(reading.sample.auc)


@pytest.mark.parametrize("heads", [("prediction", "label"), ("answer", "gold"), ("response", "answer")])
@pytest.mark.parametrize("told", [False, True])
def test_free_text(read, csv, heads, told):
    gold = [f"City {i}" for i in range(N)]
    given = np.where(RIGHT, [f" {text.upper()}" for text in gold], "Atlantis")
    choices = dict(zip(("predicted", "label"), heads, strict=True)) if told else {}
    assert reads_answers(read(csv(**dict(zip(heads, (given, gold), strict=True)), confidence=SURE), **choices))


def test_how_answers_are_compared(read):
    pairs = ["18.0;18", "1,000;1000", "ÉTÉ;été", "None;none", ";7", "17;18", "9007199254740993;9007199254740992", "4;"]
    reading = read(" / ".join(["answer;correct_answer;conf", *(f"{pair};0.5" for pair in pairs)]))
    assert reading.sample.labels.tolist() == [1, 1, 1, 1, 0, 0, 0, -1]


def test_answers_that_look_the_same_are_the_same(read):
    pairs = [
        "New\u00a0York;new york",
        "New  York;New York",
        "e\u0301te\u0301;\u00e9t\u00e9",
        "ete;\u00e9t\u00e9",
        "x2;x²",
    ]
    reading = read(" / ".join(["answer;correct_answer;conf", *(f"{pair};0.5" for pair in pairs)]))
    assert reading.sample.labels.tolist() == [1, 1, 1, 0, 0]


def files_of_classes():
    y, high = 1 * RIGHT, 1 * (SURE > 0.5)
    yield {"p": SURE, "y": y}, y == high
    yield {"confidence": SURE, "label": y}, y == high
    yield {"p": SURE, "outcome": y}, COIN
    yield {"p": SURE, "pred": high}, y == high
    yield {"p0": 1 - SURE, "p1": SURE, "y": y}, y == high
    truth = rng.integers(0, 4, N)
    yield {"actual": truth, "predicted": np.where(RIGHT, truth, (truth + 1) % 4), "confidence": 0.5 + SURE / 2}, RIGHT


@pytest.mark.parametrize(("columns", "correct"), list(files_of_classes()))
def test_verdicts_beside_class_scores_change_nothing(read, csv, columns, correct):
    assert read(csv(**columns, correct=correct)).layout == read(csv(**columns)).layout


def test_a_score_that_goes_with_both_is_asked_about(read, csv):
    data = csv(score=SURE, y=1 * (rng.random(N) < SURE), correct=RIGHT)
    with pytest.raises(Ambiguous) as asked:
        read(data)
    assert [read(data, **answer).layout.label for answer in asked.value.answers.values()] == ["correct", "y"]


def test_later_files(read, csv, tmp_path):
    layout = read(csv(answer=np.arange(N) * RIGHT, gold=np.arange(N), confidence=SURE)).layout
    assert (layout.answer, layout.label) == ("answer", "gold")

    def labels(text, **choices):
        return read_as(open_table(text, "later.csv"), layout, Choices(**choices)).sample.labels

    assert labels(b"confidence,answer,gold\n.9,a,A\n.2,b,c").tolist() == [1, 0]
    assert labels(b"confidence,said,gold\n.9,a,A\n.2,b,c", predicted="said").tolist() == [1, 0]
    assert labels(b"confidence,ok\n.9,yes\n.2,no", correct="ok").tolist() == [1, 0]
    assert labels(b"confidence,gold\n.9,A\n.2,c") is None
    totals = write_decisions(
        b"confidence\n.9\n.2", "new.csv", layout, lambda p, _: np.where(p.values > 0.5, 1, -1), tmp_path / "out.csv"
    )
    assert totals == {"accept": 1, "escalate": 1}
