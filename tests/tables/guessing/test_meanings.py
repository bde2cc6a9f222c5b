"""Every row is a case, the surest scores are kept, and two readings get a question."""

import numpy as np
import pytest
from scipy.special import expit

import indecision_core as ic
from indecision_app.tables import Ambiguous, Choices, InputError, Layout, accounts, read_scores
from indecision_app.tables.layout import OTHER, UNKNOWN
from indecision_app.tables.values import names
from indecision_app.tables.values.names import match_names

RNG = np.random.default_rng(2)
N = 300
P = RNG.uniform(0.01, 0.99, N).round(4)
Y = (RNG.random(N) < P).astype(int)
CALL, CONFIDENCE = (P > 0.5).astype(int), np.maximum(P, 1 - P)
WORDS = np.array(["legit", "fraud"], object)
P3 = RNG.dirichlet([0.5] * 3, N)
Y3 = np.array([RNG.choice(3, p=p) for p in P3])
PETS = np.array(["cat", "dog", "fox"], object)
PET_SCORES = {f"p_{pet}": p for pet, p in zip(PETS, P3.T, strict=True)}


def spoilt(column, value, n):
    return [value] * n + list(column[n:])


def asked(read, content, **choices):
    with pytest.raises(Ambiguous) as question:
        read(content, **choices)
    return question.value


def test_rows_that_lack_something_are_counted(read, csv):
    truths = ["other", "", "NA", *Y[3:]]
    reading = read(csv(y=truths, p=[*P[:-2], "", "error"]) + b"Total,150\n")
    sample = reading.sample
    assert (sample.total, sample.unscored, sample.unlabelled, sample.others) == (N, 2, 2, 1)
    assert sample.labels.tolist() == [2, -1, -1, *Y[3:]]
    assert reading.summary.endswith("2 unscored; 2 not labelled; 1 of no class; 1 left out")
    assert reading.skipped == (
        (2, 'y is "other", not one of the classes: counted as a mistake if decided'),
        (3, "y is empty: counted only in the share reviewed"),
        (4, 'y is "NA", which is no label: counted only in the share reviewed'),
        (300, "p is empty: counted as sent to review"),
        (301, 'p is "error", not a number: counted as sent to review'),
        (302, "a summary row: not a case"),
    )
    assert reading.layout.places(["Other", "another"]) == [OTHER, UNKNOWN]


def test_a_row_with_too_many_cells_has_neither_score_nor_label(read):
    reading = read("y,p,n / 1,.9,2 / 1,0,5,7 / ,.2,4 / 1,.6,1", read_as=("=0",), count="n")
    assert reading.sample.labels.tolist() == [1, -1, 0, 1]
    assert (reading.sample.total, reading.sample.unscored) == (8, 1)


@pytest.mark.parametrize("n", [3, 60])
def test_beside_class_columns_any_other_truth_is_no_class(read, csv, n):
    assert read(csv(label=spoilt(PETS[Y3], "bird", n), **PET_SCORES)).sample.others == n


@pytest.mark.parametrize("marker", ["-100", "-1", "unknown", "Pending", "not reviewed"])
@pytest.mark.parametrize("n", [1, 200])
def test_a_marker_is_asked_about_at_any_frequency(read, csv, marker, n):
    for data in (
        csv(label=spoilt(Y, marker, n), p=P),
        csv(label=spoilt(PETS[Y3], marker, n), **PET_SCORES),
        csv(label=spoilt(Y, marker, n), pred=CALL, confidence=CONFIDENCE),
    ):
        question = asked(read, data)
        assert (question.field, next(iter(question.answers.values()))) == ("ignore", {"ignore": (marker,)})
        assert read(data, ignore=(marker,)).sample.unlabelled == n
        assert read(data, other=(marker,)).sample.others == n


@pytest.mark.parametrize("n", [1, 60])
@pytest.mark.parametrize("spelling", ["fraudulent", "fruad", "F"])
def test_a_respelt_class_is_asked_about(read, csv, spelling, n):
    for scores in ({"p": P}, {"pred": WORDS[CALL], "confidence": CONFIDENCE}):
        data = csv(actual=spoilt(WORDS[Y], spelling, n), **scores)
        answer = next(iter(asked(read, data).answers.values()))
        assert answer == {"read_as": (f"{spelling}=fraud",)}
        assert read(data, **answer).sample.labels.tolist() == spoilt(Y, 1, n)


@pytest.mark.parametrize(("word", "other"), [("1", "0"), ("yes", "no"), ("fraud", "not fraud")])
def test_labels_that_are_one_value_or_empty(read, csv, word, other):
    data = csv(label=np.where(Y, word, ""), score=P)
    assert list(asked(read, data).answers.values()) == [{"read_as": (f"={other}",)}, {"ignore": ("",)}]
    assert read(data, read_as=(f"={other}",)).sample.labels.tolist() == Y.tolist()
    assert read(data, ignore=("",)).sample.labels.tolist() == (2 * Y - 1).tolist()


def test_a_flag_that_is_set_or_empty_may_be_the_truth(read, csv):
    assert asked(read, csv(age=range(20, 20 + N), is_fraud=np.where(Y, "1", ""), score=P)).candidates == ("is_fraud",)


def test_values_with_an_equals_sign(read, csv):
    data = csv(y=spoilt(np.array(["<=50K", ">50K"])[Y], "<=50K.", 9), p=P)
    assert read(data, read_as=("<=50K.=<=50K",)).sample.labels.tolist() == spoilt(Y, 0, 9)
    with pytest.raises(InputError, match="VALUE=CLASS"):
        read(data, read_as=("50K",))


def test_one_class_against_the_rest(read, csv):
    lone = csv(label=PETS[Y3], p=P3[:, 1])
    assert {"positive": "dog"} in asked(read, lone).answers.values()
    for data in (lone, csv(label=PETS[Y3], **PET_SCORES)):
        reading = read(data, positive="dog")
        assert reading.layout.classes == ("not dog", "dog")
        assert reading.sample.labels.tolist() == (Y3 == 1).tolist()
        assert reading.sample.scores.tolist() == P3[:, 1].tolist()
        assert read_scores(reading.table, Choices.of(reading.layout)).layout == reading.layout


def test_a_prediction_that_is_no_true_class_is_never_decided(read, csv):
    predictions = spoilt(PETS[P3.argmax(1)], "IDK", 40)
    reading = read(csv(answer=PETS[Y3], predicted_answer=predictions, confidence=[*P[:-1], 0]))
    assert reading.layout.classes == tuple(PETS)
    assert reading.layout.places(["IDK", "pass"], predicted=True) == [OTHER, UNKNOWN]
    assert (reading.sample.total, reading.sample.unscored) == (N, 40)
    decisions = reading.decisions(lambda scores, _: scores.predicted)
    assert decisions.tolist() == spoilt(P3.argmax(1), ic.ABSTAIN, 40)


@pytest.mark.parametrize("spelling", [("LABEL_0", "LABEL_1"), ("__label__0", "__label__1"), ("NEGATIVE", "POSITIVE")])
def test_predictions_in_a_tools_own_spelling(read, csv, spelling):
    reading = read(csv(true_label=Y, label=np.array(spelling)[CALL], score=CONFIDENCE))
    assert reading.sample.scores == pytest.approx(P)
    assert spelling[1].lower() in reading.layout.spellings(1)


def test_spellings_agree_with_matching():
    layout = Layout(("c", "C", "7"), ("v",), predicted="call", read_as=(("Sea", "c"), ("", "7")), ignore=("x",))
    assert [layout.spellings(k) for k in range(3)] == [["c", "sea", "Sea"], ["C"], ["7", "7.0"]]
    assert names.class_indices(["TRUE", "n", "LABEL_1", "2"], ["no", "yes"]) == [1, 0, 1, -1]


def test_a_score_that_is_never_under_a_half_may_be_a_confidence(read, csv):
    data = csv(y=Y, output=np.array(["tea", "coffee"])[CALL], p=CONFIDENCE)
    assert asked(read, data).candidates == ("output",)
    assert asked(read, data, predicted="output").field == "read_as"
    assert read(data, predicted="output", read_as=("tea=0", "coffee=1")).sample.scores == pytest.approx(P)


def test_a_prediction_with_a_plain_name(read, csv):
    data = csv(diagnosis=PETS[P3.argmax(1)], confidence=P3.max(1), true_label=PETS[Y3])
    assert asked(read, data).answers["diagnosis"] == {"predicted": "diagnosis"}
    assert read(data, predicted="diagnosis").sample.accuracy == np.mean(P3.argmax(1) == Y3)


def test_case_is_kept_only_where_it_tells_classes_apart(read, csv):
    letters = np.array(["c", "C", "o"])
    reading = read(csv(actual=letters[Y3], predicted=letters[P3.argmax(1)], confidence=P3.max(1)))
    assert (reading.layout.classes, reading.sample.accuracy) == (("C", "c", "o"), np.mean(P3.argmax(1) == Y3))
    assert read(csv(y=letters[Y3], p_c=P3[:, 0], p_C=P3[:, 1], p_o=P3[:, 2])).sample.labels.tolist() == Y3.tolist()
    mixed, style = np.array([["no", "yes"], ["No", "Yes"], ["0", "TRUE"]]), np.arange(N) % 3
    reading = read(csv(actual=mixed[style, Y], predicted=mixed[style, CALL], confidence=CONFIDENCE))
    assert reading.sample.labels.tolist() == Y.tolist()


def test_the_exact_name_of_a_column_wins():
    found = match_names(["score", "Score", "SCORE", "score (2)"], ["Score", "score"])
    assert found == ["score", "Score", "Score", "score"]


def test_a_rare_truth_is_not_hidden_by_a_common_flag(read, csv):
    p = np.random.default_rng(0).random(120_000).round(3)
    fraud = np.zeros(len(p), int)
    fraud[[i for i in np.flatnonzero(p > 0.9) if i % 11][:6]] = 1
    assert read(csv(alerted=(p > 0.8) * 1, is_fraud=fraud, score=p)).layout.label == "is_fraud"
    assert set(asked(read, csv(alerted=(p + p[::-1] ** 2 > 1) * 1, is_fraud=fraud, score=p)).candidates) == {
        "alerted",
        "is_fraud",
    }


def test_a_models_own_column_is_not_the_truth(read, csv):
    words = np.array(["No", "Yes"])
    columns = {"survived": words[Y], "Tree": words[CALL], "Tree (No)": 1 - P, "Tree (Yes)": P}
    assert read(csv(**columns)).layout.label == "survived"
    assert set(asked(read, csv(ill=Y, flag=CALL, flag_score=P)).candidates) == {"ill", "flag"}


def test_one_column_of_a_one_hot_truth(read, csv):
    data = csv(**PET_SCORES, **{f"{pet}_won": (k == Y3) * 1 for k, pet in enumerate(PETS)})
    reading = read(data, score="p_dog", label="dog_won")
    assert (reading.layout.score, reading.sample.labels.tolist()) == (("p_dog",), (Y3 == 1).tolist())


def test_a_count_is_taken_only_from_a_grouped_file(read, csv):
    feature = np.random.default_rng(0).integers(1, 200, N)
    for p in (P.round(2), expit(9 * P - 4.5) + np.arange(N) * 1e-9):
        assert asked(read, csv(y=Y, p=p, n=feature)).field == "count"
    rows, counts = np.unique(np.column_stack([Y, P.round(2)]), axis=0, return_counts=True)
    assert read(csv(y=rows[:, 0], p=rows[:, 1], n=counts * 7)).sample.total == 7 * N


def test_log_probabilities(read, csv):
    assert read(csv(y=Y, log_prob=np.log(P))).sample.scores == pytest.approx(P)
    assert read(csv(y=Y, pred=CALL, logprob=np.log(CONFIDENCE))).sample.scores == pytest.approx(P)
    assert read(csv(y=PETS[Y3], **dict(zip(PETS, np.log(P3).T, strict=True)))).sample.scores == pytest.approx(P3)
    assert asked(read, csv(y=Y, score=np.log(P))).field == "scale"
    assert asked(read, csv(y=Y, pred=CALL, lp=np.log(CONFIDENCE))).field == "scale"


def test_scores_of_one_class_against_the_rest_each(read, csv):
    reading = read(csv(y=Y3, **{f"prob_{k}": np.sqrt(P3[:, k]) for k in range(3)}), scale="probability")
    assert (reading.layout.sums_to_one, reading.sample.unscored) == (False, 0)
    assert reading.sample.accuracy == np.mean(P3.argmax(1) == Y3)


def test_measurements_with_no_truth(read):
    reading = read("glucose / 90 / 180 / 150")
    assert (reading.layout.scale, reading.sample.labels, reading.sample.total) == ("measurement", None, 3)


def test_the_surest_scores_are_kept(read):
    assert read("y,p / 1,1.00001 / 0,-1e-5 / 1,1.001 / 0,.3").sample.scores.tolist() == [1, 0, 1, 0.3]
    for infinity in ("inf", "Inf", "Infinity", "∞"):
        values = read(f"y,logit / 1,{infinity} / 0,-{infinity} / 1,900 / 0,800").sample.scored.values
        assert values.tolist() == [np.inf, -np.inf, 900, 800]
    sample = read("y,logit_0,logit_1,logit_2 / 0,inf,1,-inf / 1,inf,inf,0 / 2,-inf,0,1 / 0,5,1,2").sample
    assert (sample.unscored, sample.accuracy) == (1, 1)


def test_everything_in_a_censored_range_ties_at_its_edge(read):
    reading = read("y;marker / 0;<2 / 0;< 0,5 / 0;1,5 / 1;2 / 0;7 / 1;≥50 / 1;>80 / 1;60")
    edge = np.nextafter(2, 0)
    assert reading.sample.scores.tolist() == [edge, edge, edge, 2, 7, 50, 50, 50]
    assert (reading.layout.censored, reading.layout.written) == ((edge, 50), ("decimal comma", "censored"))
    assert read("y,p / 0,<=1% / 0,0.001 / 1,.9").sample.scores.tolist() == [0.01, 0.01, 0.9]
    with pytest.raises(InputError, match="overlap"):
        read("y,marker / 0,<20 / 1,>5 / 1,8")


@pytest.mark.parametrize(
    ("low", "high", "scores"),
    [
        ("≤2.0 ng/L", ">=40µg/mL", [2, 40]),
        ("<=2 ppm", "40+", [2, 40]),
        ("<LOD", "> uloq", [-np.inf, np.inf]),
        ("BLQ", "+4e+1", [-np.inf, 40]),
        ("<5k", ">LOD", [np.nan, np.nan]),
        ("2 ng/L", ">ULN", [np.nan, np.nan]),
    ],
)
def test_other_spellings_of_a_limit(read, low, high, scores):
    values = read(f"y,marker / 0,3.5 / 1,7.5 / 0,9.5 / 0,{low} / 1,{high}").sample.scored.values
    assert np.array_equal(values, [3.5, 7.5, 9.5, *scores], equal_nan=True)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("d;y;x / 06.05.2024;0;1,013 / 10.05.2024;1;1,024", 1.013),
        ("y,x / 0,6.895 / 1,7.513", 6.895),
        ("y\tx / 0\t6.895 / 1\t7.513", 6.895),
        ("y;x / 0;6.895 / 1;7.513", None),
        ("y\tx / 0\t6,895 / 1\t7,513", None),
        ('y,x / 0,"6,895" / 1,"7,513"', None),
        ('y,x / 0,"6,895" / 1,950', 6895),
        ("y;x / 0;6.895 / 1;950", 6895),
        ('y,x / 0,"6,895" / 1,"1,234,567"', 6895),
        ("y;x / 0;6.895 / 1;1.234.567", 6895),
        ("y;x;z / 0;6.895;2,5 / 1;7.513;3,5", 6895),
        ("y;x;z / 0;6.895;2.5 / 1;7.513;3.5", 6.895),
        ("y;x" + " / 0;6.895" * 3000 + " / 1;7.5", 6.895),
        ("y,x" + " / 0,6.895" * 30 + ' / 1,"7,5"', 6.895),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_decimal_mark_is_shown_or_asked_for(read, text, first):
    if first is not None:
        assert read(text, score="x").sample.scores[0] == first
    else:
        answers = asked(read, text, score="x").answers
        assert {words[:6].strip(": "): read(text, **answer).sample.scores[0] for words, answer in answers.items()} == {
            "6.895": 6.895,
            "6895": 6895,
        }


def test_scores_whose_names_differ_only_by_case_are_asked_about(read, csv):
    data = csv(Score=1 - P, y=Y, score=P)
    assert asked(read, data).candidates == ("Score", "score")
    assert read(data, score="score").sample.scores.tolist() == P.tolist()


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_reversed_scores_are_noticed_in_a_large_file(read, csv, monkeypatch, direction):
    monkeypatch.setattr(accounts, "_SMALL_ENOUGH_TO_SORT", 100)
    notices = read(csv(y=["", *Y[1:]], p=P), direction=direction).notices
    assert any("look reversed" in notice for notice in notices) == (direction == "lower")
