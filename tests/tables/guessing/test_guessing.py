"""Columns, classes and scales are guessed rightly, or asked about."""

import dataclasses
import json

import numpy as np
import pytest
from scipy.special import expit, softmax

from indecision_app.tables import Ambiguous, InputError, Layout, open_table, read_as

RNG = np.random.default_rng(1)
P = RNG.uniform(0.01, 0.99, 120).round(4)
Q = (1 - P).round(4)
Y = (RNG.random(120) < P).astype(int)
CALL = (P > 0.5).astype(int)
CONFIDENCE = np.maximum(P, Q)
NOISE = RNG.integers(0, 2, 120)
P3 = RNG.dirichlet([1, 1, 1], 120) ** 2
P3 /= P3.sum(axis=1, keepdims=True)
Y3 = np.array([RNG.choice(3, p=p) for p in P3])
PETS = np.array(["car", "cat", "dog"])


def table(columns):
    rows = [columns, *zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)]
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows).encode()


def spelled(codes, *words):
    return np.array(words)[codes]


def noticed(reading, text):
    return any(text in notice for notice in reading.notices)


BINARY = {
    "scikit-learn": {"y_true": Y, "y_pred": CALL, "y_prob": P},
    "H2O": {"predict": CALL, "p0": Q, "p1": P, "bought": Y},
    "KNIME": {
        "row ID": [f"Row{i}" for i in range(120)],
        "Churn": spelled(Y, "no", "yes"),
        "Member": spelled(NOISE, "no", "yes"),
        "P (Churn=yes)": P,
        "P (Churn=no)": Q,
        "Prediction (Churn)": spelled(CALL, "no", "yes"),
    },
    "Weka": {
        "inst#": range(120),
        "actual": spelled(Y, "2:no", "1:yes"),
        "predicted": spelled(CALL, "2:no", "1:yes"),
        "error": spelled((Y != CALL) * 1, "", "+"),
        "prediction": CONFIDENCE,
    },
    "Weka distribution": {
        "actual": spelled(Y, "1:no", "2:yes"),
        "predicted": spelled(CALL, "1:no", "2:yes"),
        "distribution": [f"{'*' * int(q > 0.5)}{q}" for q in Q],
        "": [f"{'*' * int(p > 0.5)}{p}" for p in P],
    },
    "Spark": {
        "label": Y * 1.0,
        "rawPrediction": [f"[{-z},{z}]" for z in np.log(P / Q)],
        "probability": [f"[{q},{p}]" for q, p in zip(Q, P, strict=True)],
        "prediction": CALL * 1.0,
    },
    "PyCaret 2": {"share": RNG.random(120), "Purchase": Y, "Label": CALL, "Score": CONFIDENCE},
    "PyCaret, own threshold": {"y": Y, "prediction_label": (P > 0.3) * 1, "prediction_score": np.where(P > 0.3, P, Q)},
    "PyCaret, raw": {"y": Y, "prediction_label": CALL, "prediction_score_0": Q, "prediction_score_1": P},
    "mlr3": {"truth": spelled(Y, "R", "M"), "response": spelled(CALL, "R", "M"), "prob.M": P, "prob.R": Q},
    "R glm": {"": range(1, 121), "actual": spelled(Y, "FALSE", "TRUE"), "fitted": P, "predicted": CALL},
    "R names": {"obs": spelled(Y, "not ill", "ill"), "ill": P, "not.ill": Q},
    "words that the prediction orients": {"obs": spelled(Y, "z", "a"), "pred": spelled(CALL, "z", "a"), "prob": P},
    "label holds the prediction": {"label": CALL, "score": P, "diagnosis": Y},
    "label holds the prediction, with its confidence": {"label": CALL, "score": CONFIDENCE, "true_label": Y},
    "probability of the other class": {"y": Y, "prob_0": Q},
    "named after the truth": {"default": Y, "owner": NOISE, "p_default": P, "credit_score": (P * 800).round()},
    "1 and 2": {"y": Y + 1, "p": P},
    "1 and 2 beside p0 and p1": {"y": Y + 1, "p0": Q, "p1": P},
    "signs": {"y": spelled(Y, "-1", "+1"), "p": P},
    "mixed spellings": {"y": spelled(Y + 2 * NOISE, "no", " Yes", "NO", "yes"), "p": P},
    "percent columns": {"y": Y, "p_0": Q * 100, "p_1": P * 100},
    "one logit": {"y": Y, "log_odds": np.log(P / Q)},
    "two logits": {"y": Y, "logit_1": np.log(P), "logit_0": np.log(Q)},
    "one-hot features": {"is_a": NOISE, "is_b": 1 - NOISE, "target": Y, "score": P},
}


@pytest.mark.parametrize("columns", BINARY.values(), ids=BINARY)
def test_two_class_exports(read, columns):
    for order in (slice(None), np.argsort(Y), np.argsort(-P)):
        reading = read(table({name: np.asarray(column)[order] for name, column in columns.items()}))
        assert reading.sample.labels.tolist() == Y[order].tolist()
        assert reading.sample.scores == pytest.approx(P[order])
    again = read_as(reading.table, Layout(**json.loads(json.dumps(dataclasses.asdict(reading.layout)))))
    assert again.sample.scores.tolist() == reading.sample.scores.tolist()


MANY = {
    "another order": {"y": PETS[Y3], "p_dog": P3[:, 2], "p_car": P3[:, 0], "p_cat": P3[:, 1]},
    "apart": {"Dog_prob": P3[:, 2], "x": P, "Car_prob": P3[:, 0], "pet": PETS[Y3], "Cat_prob": P3[:, 1]},
    "by position": {"pet": PETS[Y3], "x": P, "V1": P3[:, 0], "V2": P3[:, 1], "V3": P3[:, 2]},
    "label is the likeliest": {"label": PETS[P3.argmax(1)], "pet": PETS[Y3], **dict(zip(PETS, P3.T, strict=True))},
    "logits": {"y": PETS[Y3], **{f"logit_{pet}": np.log(p) for pet, p in zip(PETS, P3.T, strict=True)}},
    "vectors": {"y": PETS[Y3], "probs": [str(p) for p in P3]},
}


@pytest.mark.parametrize("columns", MANY.values(), ids=MANY)
def test_three_class_exports(read, columns):
    reading = read(table(columns))
    classes = np.array(reading.layout.classes)
    assert classes[reading.sample.labels].tolist() == PETS[Y3].tolist()
    assert reading.sample.scores[:, classes.argsort()] == pytest.approx(P3, abs=1e-6)


def test_columns_out_of_position_are_refused(read):
    with pytest.raises(InputError, match='looks like "c", "a", "b"'):
        read(table({"y": Y3, "a": P3[:, 1], "b": P3[:, 2], "c": P3[:, 0]}))


def test_the_arithmetic_is_exact(read):
    z = np.log(P3)
    assert read(table({"y": Y, "pct": P * 100})).sample.scores.tolist() == (P * 100 / 100).tolist()
    assert read(table({"y": Y, "logit": P}), direction="lower").sample.scores.tolist() == (1 - expit(P)).tolist()
    two = read(table({"y": Y, "logit0": z[:, 0], "logit1": z[:, 1]}))
    assert two.sample.scores.tolist() == expit(z[:, 1] - z[:, 0]).tolist()
    three = read(table({"y": Y3, **{f"logit{k}": z[:, k] for k in range(3)}}))
    assert three.sample.scores.tolist() == softmax(z, axis=1).tolist()


def test_confidence_is_not_read_as_a_probability(read):
    assert read("y,prediction_label,prediction_score / 0,0,.95 / 0,0,.8 / 1,1,.7 / 1,1,.6").sample.auc == 1
    reading = read("y,pred,confidence / a,a,.8 / b,c,.5 / c,c,.3", predicted="pred")
    assert reading.sample.scores.tolist() == [[0.8, (1 - 0.8) / 2, (1 - 0.8) / 2], [0.25, 0.25, 0.5], [0.35, 0.35, 0.3]]
    assert (reading.sample.accuracy, reading.skipped) == (2 / 3, ())


def test_direction_is_never_flipped_silently(read):
    text = "y,p / 1,.1 / 1,.3 / 0,.2 / 0,.8 / 0,.9"
    assert read(text).sample.auc == pytest.approx(1 / 6)
    assert not noticed(read(text), "look reversed")  # five rows may fall so by chance
    assert noticed(read(text + text[3:] * 9), "hese scores look reversed")
    assert read(text, direction="lower").sample.auc == pytest.approx(5 / 6)
    assert not read(text, direction="lower").notices


def test_late_rows_count(read):
    reading = read(b"y,p\n" + b"0,0.75\n0,0.5\n" * 110_000 + b"1,0.25\n" * 40 + b"0,7\n")
    assert reading.sample.class_totals.tolist() == [220_001, 40]
    assert reading.skipped == ((220_042, 'p is "7", outside 0 to 1: counted as sent to review'),)
    assert noticed(reading, "look reversed")


def test_measurements(read):
    reading = read("y,glucose / 0,90 / 1,180 / 0,150 / 1,140", direction="lower")
    assert reading.sample.scores.tolist() == [90, 180, 150, 140]
    assert reading.summary.endswith("score is glucose, a measurement, lower values pointing to 1")
    assert reading.sample.auc == 0.25


@pytest.mark.parametrize(
    ("columns", "field", "candidates", "answer"),
    [
        ({"y": Y, "model_a": P, "model_b": P**2}, "score", ("model_a", "model_b"), "model_a"),
        ({"ill": Y, "dead": NOISE, "p": P}, "label", ("ill", "dead"), "ill"),
        ({"id": range(120), "member": NOISE, "p": P}, "label", ("member",), ""),
        ({"y": spelled(Y, "cat", "dog"), "p": P}, "positive", ("cat", "dog"), "DOG"),
        ({"label": CALL, "score": CONFIDENCE}, "predicted", ("label",), "label"),
        ({"y": Y, "score": P * 1.1}, "scale", ("probability", "percent", "logit", "log", "measurement"), "measurement"),
        ({"y": Y, "p": P, "sex": NOISE, "n": Y3}, "count", ("n",), ""),
    ],
)
def test_two_plausible_readings_are_asked_about(read, columns, field, candidates, answer):
    with pytest.raises(Ambiguous) as asked:
        read(table(columns))
    assert (asked.value.field, asked.value.candidates) == (field, candidates)
    assert read(table(columns), **{field: answer}).sample.total == 120


def test_one_column_picks_its_set(read):
    columns = {"y": Y3, **{f"{model}_{k}": p[:, k] for model, p in (("a", P3), ("b", P3[::-1])) for k in range(3)}}
    with pytest.raises(Ambiguous) as asked:
        read(table(columns))
    assert read(table(columns), score=asked.value.candidates[1]).layout.score == ("b_0", "b_1", "b_2")


def test_a_thresholded_score_with_no_better_truth_gets_a_notice(read):
    reading = read(table({"label": CALL, "score": P, "sex": NOISE}))
    assert reading.layout.label == "label"
    assert noticed(reading, "model's prediction")


def test_no_truth(read):
    for text in ("id,p / a,.2 / b,.9", "y,p / ,.2 / ,.9", "p,predicted / .2,0 / .9,1"):
        reading = read(text)
        assert (reading.sample.labels, reading.sample.scores.tolist()) == (None, [0.2, 0.9])
        assert noticed(reading, "No truth column")
    assert read("p_car,p_cat,p_cow / .2,.3,.5 / .1,.1,.8").layout.classes == ("car", "cat", "cow")


def test_one_class_only(read):
    reading = read("y,p / 0,.1 / 0,.4 / 0,.7")
    assert (reading.layout.classes, reading.sample.auc) == (("0", "1"), None)
    assert noticed(reading, "no positives")
    assert read("y,p / Yes,.1 / Yes,.4").layout.classes == ("No", "Yes")
    assert read("y,p_a,p_b,p_c / a,.5,.3,.2 / c,.1,.2,.7").layout.classes == ("a", "b", "c")


def test_a_class_that_looks_missing(read):
    assert read("y,p / None,.1 / Severe,.9 / None,.6", positive="severe").sample.labels.tolist() == [0, 1, 0]
    assert read("y,EU,NA,SA / NA,.1,.8,.1 / EU,.6,.2,.2 / SA,.5,.1,.4").sample.labels.tolist() == [1, 0, 2]
    assert read("y,p / 0,.1 / NA,.9 / 1,.6").sample.labels.tolist() == [0, -1, 1]


def test_three_classes_need_more_than_one_score(read):
    with pytest.raises(InputError, match="3 classes"):
        read(table({"y": Y3, "p": P}))


def test_probabilities_out_of_range(read):
    reading = read(table({"y": Y, "p": [*P[:-2], 1 + 1e-9, 1.2]}))
    assert (reading.layout.scale, reading.sample.scores[-2]) == ("probability", 1)
    assert reading.skipped == ((121, 'p is "1.2", outside 0 to 1: counted as sent to review'),)
    with pytest.raises(Ambiguous, match=r'"-0\.2" on line 3'):
        read("y,p / 0,.1 / 0,-0.2 / 1,.6")


def test_counts_are_not_expanded(read):
    reading = read("score,label,count(*) / .1,0,9000000000 / .1,1,5 / .9,1,70 / .9,0,0")
    assert reading.sample.class_totals.tolist() == [9e9, 75]
    with pytest.raises(InputError, match='line 3, count is "-1"'):
        read("score,label,count / .1,0,3 / .5,1,-1")
    assert read("score,label,count / .1,0,3 / .9,1,7", count="").sample.total == 2


def test_amounts(read):
    text = "y,p,amount / 1,.9,0 / 1,.6,100 / 0,,x / 0,.4,50 / 1,.2,300"
    assert read(text).amounts is None
    assert read(text, amount="Amount").amounts.tolist() == [0, 100, 0, 50, 300]
    for bad in ("-50", ""):
        with pytest.raises(InputError, match="line 5"):
            read(text.replace("50", bad), amount="amount")


def test_summary_groups_and_rivals(read):
    reading = read("target,p,site,p_old,q / 0,.1,b,.3,.9 / 1,,c,.3,.5 / 1,.4,,.2,.6 / 0,.7,B ,.9,.3", score="p")
    assert reading.summary == "read 4 rows; truth is target, positive is 1; score is p, a probability; 1 unscored"
    groups, codes = reading.groups("site")
    assert (groups, codes.tolist()) == (("(empty)", "b", "c"), [1, 2, 0, 1])
    assert "site" in reading.group_columns
    assert reading.rival_columns == ("p_old",)
    assert reading.spare_numbers == ("p_old", "q")


def test_a_second_file_under_a_stored_layout():
    layout = Layout(("Good", "Bad"), ("p",), label="y", count="n")

    def second(text):
        return read_as(open_table(text.replace(" / ", "\n").encode(), "x.csv"), layout)

    assert second(" P ,Y / .9,bad / .2, GOOD").sample.labels.tolist() == [1, 0]
    assert second("p / .9 / .2").sample.labels is None
    for text, cause in [
        ("q,y / .9,bad", 'no column "p"'),
        ("p,y / .9,1 / .2,0", "the rule's classes are"),
        ("p,y" + " / 90,bad / 0.5,good / 20,good" * 5, "outside 0 to 1"),
    ]:
        with pytest.raises(InputError, match=cause):
            second(text)


@pytest.mark.parametrize(
    "fields",
    [
        {"classes": "ab"},
        {"classes": ("a",)},
        {"classes": ("a", "a ")},
        {"classes": ("a", "b", "c")},
        {"classes": (0, 1)},
        {"score": ()},
        {"scale": "odds"},
        {"direction": None},
        {"label": 3},
        {"scale": "measurement", "predicted": "call"},
    ],
)
def test_layouts_are_validated(fields):
    with pytest.raises(InputError):
        Layout(**{"classes": ("a", "b"), "score": ("p",), **fields})


def test_undecided_is_never_a_class():
    assert Layout(("a", "b"), ("p",)).undecided == "undecided"
    assert Layout(("Undecided", "b"), ("p",)).undecided == "review"


def test_a_rare_class_does_not_shift_the_columns(read):
    reading = read("y,p0,p1" + " / 1,.9,.1" * 200 + " / 2,.2,.8")
    assert (reading.layout.classes, reading.layout.score, reading.skipped) == (("1", "2"), ("p1",), ())


def test_columns_named_as_the_classes_need_a_scale_if_they_do_not_sum_to_one(read):
    data = table({"y": PETS[Y3], **dict(zip(PETS, np.log(P3).T - 1, strict=True))})
    with pytest.raises(Ambiguous) as asked:
        read(data)
    assert asked.value.field == "scale"
    assert read(data, scale="logit").sample.scores == pytest.approx(P3)
    with pytest.raises(InputError, match="Most scores do not fit"):
        read(data, scale="probability")


def test_unnamed_means_under_the_data(read):
    reading = read(table({"y": Y, "p": P}) + b"0.48,0.5\n0.51,0.29\n")
    assert (reading.sample.labels.tolist(), reading.skipped_count) == ([*Y, 2, 2], 2)


def test_many_features_are_not_class_scores(read):
    features = np.random.default_rng(0).random((300, 120)).round(2)
    reading = read(table({"y": Y, "score": P, **{f"g{i}": feature for i, feature in enumerate(features)}}))
    assert reading.layout.score == ("score",)


def test_a_file_of_decisions_reads_as_before(read):
    decision = np.where(abs(P - 0.5) < 0.2, "undecided", CALL.astype(str))
    for columns in ({"y": Y, "p": P}, {"y": Y, "p": P / 2 + 0.25}, {"p": P}):
        assert read(table({**columns, "decision": decision})).sample.scores.tolist() == columns["p"].tolist()


def test_a_tiny_feature_does_not_join_the_class_columns(read):
    reading = read(table({"churn": spelled(Y, "No", "Yes"), "No": Q, "Yes": P, "se": P / 100}))
    assert (reading.layout.classes, reading.layout.score) == (("No", "Yes"), ("Yes",))
