"""A column is taken on its whole name or on its values. Part of a name makes it a candidate in a question."""

import numpy as np
import pytest

from indecision_app.tables import Ambiguous

N = 400
RNG = np.random.default_rng(5)
P = RNG.uniform(0.01, 0.99, N).round(4)
Y = (RNG.random(N) < P).astype(int)
CALL, CONFIDENCE = (P > 0.5).astype(int), np.maximum(P, 1 - P)
COIN, SHARE, AGE = RNG.integers(0, 2, N), RNG.random(N).round(3), RNG.integers(18, 90, N)
NEARLY_ALWAYS = RNG.random(N) < 0.97
GOLD = np.array([f"answer {k}" for k in range(N)])
GIVEN = np.where(Y, GOLD, "no idea")


@pytest.fixture
def readings(read, csv):
    """The question that a file gets, as each answer's choices with the reading that they give."""

    def readings(columns, field):
        with pytest.raises(Ambiguous) as asked:
            read(data := csv(**columns))
        assert asked.value.field == field
        return [(changes, read(data, **changes)) for changes in asked.value.answers.values()]

    return readings


def test_a_flag_that_mentions_correct_is_offered_beside_the_comparison(readings):
    columns = {"gold_answer": GOLD, "model_answer": GIVEN, "confidence": P, "correct_format": NEARLY_ALWAYS}
    assert [(changes, reading.accuracy) for changes, reading in readings(columns, "correct")] == [
        ({"correct": "gold_answer", "predicted": "model_answer"}, Y.mean()),
        ({"correct": "correct_format"}, NEARLY_ALWAYS.mean()),
    ]


def test_right_answers_may_be_yes_or_no(readings):
    words = np.array(["no", "yes"])
    columns = {"gold": words[COIN], "answer": words[np.where(Y, COIN, 1 - COIN)], "confidence": P}
    _, compared = readings(columns | {"correct_format": NEARLY_ALWAYS}, "correct")[0]
    assert compared.sample.labels.tolist() == Y.tolist()


@pytest.mark.parametrize("name", ["correct_format", "exact_length", "spelled_correctly", "gpt4_correct"])
def test_a_lone_flag_that_mentions_correct_is_asked_about(readings, name):
    found = readings({"confidence": P, name: NEARLY_ALWAYS}, "correct")
    assert [changes for changes, _ in found] == [{"correct": name}, {"correct": ""}]


@pytest.mark.parametrize("name", ["correct", "is_correct", "isCorrect", "exact_match", "answered_correctly", "EM"])
def test_a_whole_name_for_verdicts_needs_no_help(read, csv, name):
    layout = read(csv(confidence=P, correct_format=NEARLY_ALWAYS, **{name: Y})).layout
    assert layout.correct == name


def test_answers_are_compared_on_one_whole_name(read, csv, readings):
    assert read(csv(gold=GOLD, llama_answer=GIVEN, confidence=P)).layout.answer == "llama_answer"
    found = readings({"expected_tool": GOLD, "output_tool": GIVEN, "confidence": P}, "correct")
    assert found[0][1].accuracy == Y.mean()


@pytest.mark.parametrize("words", [("Wrong", "Correct"), ("fail", "pass")])
def test_a_grade_is_offered_as_verdicts(readings, words):
    (changes, reading), *as_classes = readings({"grade": np.array(words)[Y], "confidence": P}, "positive")
    assert (changes, reading.layout.accepts, reading.accuracy) == ({"correct": "grade"}, True, Y.mean())
    assert {reading.layout.classes[1] for _, reading in as_classes} == set(words)


def test_a_question_about_the_truth_offers_verdicts_beside_a_confidence(readings):
    found = readings({"solved": Y, "cached": COIN, "confidence": P}, "label")
    assert {"correct": "solved"} in [changes for changes, _ in found]


@pytest.mark.parametrize("name", ["target_group", "outcome_known", "ticket_class", "label_checked", "reference_site"])
def test_part_of_a_name_does_not_make_the_truth(read, csv, readings, name):
    found = readings({name: COIN, "churned": Y, "p": P}, "label")
    assert [reading.layout.label for _, reading in found] == [name, "churned", None]
    assert read(csv(**{name: COIN}, y=Y, p=P)).layout.label == "y"
    assert readings({name: COIN, "p": P}, "label")[0][0] == {"label": name}


def test_a_weaker_whole_name_does_not_beat_a_word_for_truth(readings):
    found = readings({"label": COIN, "actual_churn": Y, "p": P}, "label")
    assert [reading.layout.label for _, reading in found] == ["label", "actual_churn", None]


@pytest.mark.parametrize("name", ["y_true", "true_label", "Ground Truth", "gold_standard", "actual_churn"])
def test_a_whole_name_for_the_truth_needs_no_help(read, csv, name):
    assert read(csv(member=COIN, p_churn=P, **{name: Y})).layout.label == name


def test_values_may_bear_out_part_of_a_name(read, csv):
    layout = read(csv(outcome_30d=Y, sex=COIN, site=np.resize(list("abc"), N), decile_score=np.ceil(10 * P))).layout
    assert (layout.label, layout.score) == ("outcome_30d", ("decile_score",))


def test_a_column_of_class_numbers_is_no_identifier(read, csv):
    assert read(csv(label_id=Y, age=AGE, p=P)).layout.label == "label_id"


def test_class_columns_pick_their_truth_by_its_values(read, csv):
    chances = RNG.dirichlet([1] * 3, N)
    pets = np.array(["cat", "dog", "fox"])
    columns = {"pet": pets[[RNG.choice(3, p=p) for p in chances]], "ticket_class": 1 + AGE % 3}
    assert read(csv(**columns, **dict(zip(pets, chances.T, strict=True)))).layout.label == "pet"


@pytest.mark.parametrize(
    "columns",
    [
        {"y": Y, "p_value": SHARE, "xgb": P},
        {"y": Y, "output_tokens": AGE, "glucose": 200 * P},
        {"correct": Y, "max_tokens": AGE, "judge": P},
    ],
    ids=lambda columns: list(columns)[1],
)
def test_part_of_a_name_does_not_make_the_score(readings, columns):
    found = readings(columns, "score")
    assert [reading.layout.score[0] for _, reading in found] == list(columns)[1:]


@pytest.mark.parametrize("name", ["score", "y_prob", "pred_proba", "calibrated_probability", "prob_1", "fraud_score"])
def test_a_whole_name_for_the_score_needs_no_help(read, csv, name):
    assert read(csv(is_fraud=Y, share=SHARE, **{name: P})).layout.score == (name,)


def test_part_of_a_name_does_not_make_the_prediction(read, csv, readings):
    found = readings({"y": Y, "prediction_cached": COIN, "score": CONFIDENCE}, "predicted")
    assert [reading.layout.predicted for _, reading in found] == ["prediction_cached", None]
    assert read(csv(y=Y, xgb_pred=CALL, score=CONFIDENCE)).layout.predicted == "xgb_pred"  # it agrees with y


def test_an_answer_that_leads_to_a_refusal_is_not_offered(readings):
    found = readings({"y": Y, "score": 1.1 * P}, "scale")
    assert [reading.layout.scale for _, reading in found] == ["probability", "percent", "logit", "measurement"]
