"""A truth with a column a class, and a later file whose truth has another name."""

import json
from dataclasses import asdict

import numpy as np
import pytest

import indecision
from indecision_app.study.uploads import Upload
from indecision_app.tables import Ambiguous, Choices, InputError, Layout, open_table, read_as, read_scores, table
from indecision_app.tables.values.one_hot import parts_of

N = 300
RNG = np.random.default_rng(6)
P = RNG.uniform(0.01, 0.99, N).round(4)
Y = (RNG.random(N) < P).astype(int)
P3 = RNG.dirichlet([0.4] * 3, N).round(4)
Y3 = np.array([RNG.choice(3, p=p / p.sum()) for p in P3])
SIDES = ("prob1", "prob2", "probtie")
SCORES = dict(zip(SIDES, P3.T, strict=True))
TOGETHER = "prob1_outcome+prob2_outcome+probtie_outcome"


def flags(*headings):
    return {heading: (k == Y3).astype(int) for k, heading in enumerate(headings)}


ONE_HOT = SCORES | flags(*TOGETHER.split("+"))


def later(layout, data, **choices):
    return read_as(open_table(data, "later.csv"), layout, Choices(**choices))


def question_on(reading):
    with pytest.raises(Ambiguous) as asked:
        reading.require_truth_settled()
    return asked.value


@pytest.mark.parametrize(
    "headings", [TOGETHER.split("+"), ["is_prob1", "is_prob2", "is_probtie"], ["y_0", "y_1", "y_2"]], ids="+".join
)
def test_a_column_a_class_is_offered_as_one_truth(read, csv, headings):
    with pytest.raises(Ambiguous) as asked:
        read(data := csv(**SCORES, **flags(*headings)))
    together, none = asked.value.answers.values()
    assert (together, none) == ({"label": "+".join(headings)}, {"label": ""})
    reading = read(data, **together)
    assert (reading.sample.labels.tolist(), reading.layout.score) == (Y3.tolist(), SIDES)
    assert read_scores(open_table(data, "again.csv"), Choices.of(reading.layout)).layout == reading.layout


def test_one_column_of_the_set_is_not_the_truth_of_all_classes(read, csv):
    with pytest.raises(Ambiguous) as asked:
        read(csv(**ONE_HOT), label="prob1_outcome")
    assert list(asked.value.answers.values()) == [{"label": TOGETHER}]


def test_features_with_a_column_a_value_are_not_offered(read, csv):
    colours = {colour: (np.arange(N) % 3 == k).astype(int) for k, colour in enumerate(["red", "green", "blue"])}
    assert read(csv(**SCORES, **colours)).layout.label is None


def test_rows_without_exactly_one_class(read, csv, monkeypatch):
    monkeypatch.setattr(table, "PROBE_ROWS", 1000)  # so that the guesses see only some of the rows
    data = csv(**{name: np.tile(column, 10) for name, column in ONE_HOT.items()})
    sample = read(data + b".2,.3,.5,,,\n.2,.3,.5,0,0,0\n.2,.3,.5,1,1,0\n.2,.3,.5,,TRUE,\n", label=TOGETHER).sample
    assert (sample.unlabelled, sample.others, sample.labels[-1]) == (1, 2, 1)


def test_a_name_may_have_a_plus_of_its_own(read, csv):
    assert parts_of("A++a-+B+", ["A+", "A-", "B+", "p"]) == ["A+", "A-", "B+"]
    assert parts_of("a+b", ["a", "b", "a+b"]) is None
    with pytest.raises(InputError, match="There is no column"):
        read(csv(**ONE_HOT), label="prob1_outcome+draw")


def test_a_stored_rule_checks_a_later_file_with_a_column_a_class(csv, tmp_path):
    (path := tmp_path / "games.csv").write_bytes(csv(**ONE_HOT))
    fit = indecision.calibrate(path, TOGETHER, gamma=0.3, out=tmp_path / "rule.json")
    path.write_bytes(csv(**dict(reversed(ONE_HOT.items()))))
    checked = indecision.load(tmp_path / "rule.json").check(path)
    assert checked.to_dict()["risk"]["rate"] == pytest.approx(fit.to_dict()["risk"])


def test_a_link_restores_a_truth_with_a_column_a_class(csv):
    upload = Upload("games.csv", csv(**ONE_HOT) + b".2,.3,.5,0,0,0\n")
    chosen = upload.opened().choosing({"label": TOGETHER}).choosing({"ignore": ("none set",)})
    link = chosen.link_values()["reading"]
    assert "prob" not in "".join(link)
    assert upload.as_in_link(link).choices == chosen.choices
    assert set(SIDES) < set(chosen.classes())


def test_a_truth_under_another_name_is_asked_about(read, csv):
    layout = Layout(**json.loads(json.dumps(asdict(read(csv(y=Y, p=P)).layout))))
    sparse = ["pending"] * 200 + list(Y[200:])
    data = csv(p=P, confirmed_result=Y, audit=sparse, age=np.arange(N) % 60, town=np.resize(["Oslo", "Rome"], N))
    question = question_on(later(layout, data))
    assert question.field == "label"
    assert list(question.answers.values()) == [{"label": "confirmed_result"}, {"label": "audit"}, {"label": ""}]
    answered = later(layout, data, label="confirmed_result")
    assert (answered.truth_question, answered.sample.labels.tolist()) == (None, Y.tolist())
    assert later(layout, data, label="").truth_question is None


def test_rows_to_decide_get_no_question(read, csv):
    layout = read(csv(y=Y, p=P)).layout
    decision = np.where(abs(P - 0.5) < 0.05, "undecided", (P > 0.5).astype(int).astype(str))
    for columns in ({"id": range(N), "empty": [""] * N}, {"decision": decision}, {"y": [""] * N, "member": Y}):
        assert later(layout, csv(p=P, **columns)).truth_question is None


def test_a_column_named_as_the_truth_is_offered_in_any_spelling(read, csv):
    layout = read(csv(y=np.array(["legit", "fraud"])[Y], p=P)).layout
    assert question_on(later(layout, csv(p=P, actual=Y, member=1 - Y))).candidates == ("actual",)


def test_a_later_truth_may_have_a_column_a_class_or_not(read, csv):
    one_column = csv(**SCORES, winner=np.array(SIDES)[Y3])
    assert question_on(later(read(one_column).layout, csv(**ONE_HOT))).candidates == (TOGETHER,)
    assert question_on(later(read(csv(**ONE_HOT), label=TOGETHER).layout, one_column)).candidates == ("winner",)


def test_verdicts_under_another_name(read, csv):
    layout, data = read(csv(correct=Y, confidence=P)).layout, csv(confidence=P, grade=np.array(["wrong", "right"])[Y])
    question = question_on(later(layout, data))
    assert (question.field, list(question.answers.values())) == ("correct", [{"correct": "grade"}, {"label": ""}])
    assert later(layout, data, correct="grade").accuracy == Y.mean()
    assert later(layout, data, label="").truth_question is later(layout, data, correct="").truth_question is None


@pytest.mark.parametrize("headings", [("key", "answer"), ("gold", "said"), ("reference", "prediction")])
def test_answers_under_other_names(read, csv, headings):
    gold = np.array([f"city {k}" for k in range(N)])
    answers = np.where(Y, gold, "Atlantis")
    layout = read(csv(gold=gold, answer=answers, confidence=P)).layout
    data = csv(**dict(zip(headings, (gold, answers), strict=True)), confidence=P)
    compared, _ = question_on(later(layout, data)).answers.values()
    assert later(layout, data, **compared).accuracy == Y.mean()
