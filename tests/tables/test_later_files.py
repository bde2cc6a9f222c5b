"""A stored layout meets a later file: `read_as` and `write_decisions` accept, read and refuse it alike."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax

import indecision_core as ic
from indecision_app.tables import Ambiguous, Choices, InputError, Layout, open_table, read_as, write_decisions
from indecision_app.tables.formats import decoding
from indecision_app.tables.guessing import scale_watch

RNG = np.random.default_rng(3)
Z = RNG.normal(0, 2, 600)
Z3 = RNG.normal(1, 3, (300, 3))
FORMS = {
    "probability": expit,
    "percent": lambda z: 100 * expit(z),
    "logit": np.array,
    "log": lambda z: np.log(expit(z)),
}
GLUCOSE, TROPONIN = RNG.normal(110, 25, 600), RNG.lognormal(1.5, 1, 600)


@pytest.fixture
def later(tmp_path, monkeypatch):
    """The reading of a later file, once it is known that small batches get the same scores or the same refusal."""
    monkeypatch.setattr(scale_watch, "MOST_KEPT", 2_000)

    def later(layout, content, **choices):
        data = content if isinstance(content, bytes) else content.replace(" / ", "\n").encode()
        table, batches = open_table(data, "x.csv"), []

        def decide(scores, _):
            batches.append(scores.values)
            return np.zeros(len(scores), int)

        def apply():
            with monkeypatch.context() as patch:
                patch.setattr(decoding, "BLOCK_SIZE", 1000)
                write_decisions(data, "x.csv", layout.given(Choices(**choices)), decide, tmp_path / "out.csv")
            (tmp_path / "out.csv").unlink()

        try:
            reading = read_as(table, layout, Choices(**choices))
        except InputError as refusal:
            if not layout.label or f'"{layout.label}"' not in str(refusal):
                with pytest.raises(InputError) as same:
                    apply()
                assert str(same.value) == str(refusal)
            raise
        apply()
        assert np.array_equal(np.concatenate(batches)[: table.n_cases], reading.sample.scored.values, equal_nan=True)
        return reading

    return later


@pytest.mark.parametrize("own", FORMS)
@pytest.mark.parametrize("other", FORMS)
def test_another_scale_is_refused_until_it_is_stated(read, csv, later, own, other):
    layout, data = read(csv(s=FORMS[own](Z[:300])), scale=own).layout, csv(s=FORMS[other](Z[300:]))
    if own != other:
        with pytest.raises(Ambiguous) as asked:
            later(layout, data)
        assert {"scale": other} in asked.value.answers.values()
    assert later(layout, data, scale=other).sample.scores == pytest.approx(expit(Z[300:]))


def test_rare_events_as_percentages(read, csv, later):
    p = expit(np.random.default_rng(0).normal(-7, 1.5, 9000))
    for own, other in (("probability", "percent"), ("percent", "probability")):
        files = {"probability": csv(s=p), "percent": csv(s=100 * p)}
        with pytest.raises(Ambiguous):
            later(read(files[own], scale=own).layout, files[other])


def test_class_columns_on_another_scale(read, csv, later):
    forms = {"probability": softmax(Z3, 1), "percent": 100 * softmax(Z3, 1), "logit": Z3, "log": log_softmax(Z3, 1)}
    files = {scale: csv(a=x[:, 0], b=x[:, 1], c=x[:, 2]) for scale, x in forms.items()}
    for own in forms:
        layout = read(files[own], score=("a", "b", "c"), scale=own).layout
        for other in forms:
            if own != other and (own, other) != ("logit", "log"):  # log-probabilities are logits
                with pytest.raises(Ambiguous):
                    later(layout, files[other])
            assert later(layout, files[other], scale=other).sample.scores == pytest.approx(forms["probability"])


def test_two_logits_where_the_rule_had_two_probabilities(read, csv, later):
    layout = read(csv(p0=1 - expit(Z), p1=expit(Z))).layout
    assert later(layout, csv(p0=3 - Z / 2, p1=3 + Z / 2), scale="logit").sample.scores == pytest.approx(expit(Z))


@pytest.mark.parametrize("scale", FORMS)
@pytest.mark.parametrize("z", [Z, Z - 5], ids=["even", "rare"])
def test_drift_low_batches_and_single_rows_are_accepted(read, csv, later, scale, z):
    layout = read(csv(s=FORMS[scale](z)), scale=scale).layout
    for batch in (z + 1, z - 1, np.sort(z)[:60], np.sort(z)[:300], np.sort(z)[-60:], z[:1], np.array([0.5])):
        assert later(layout, csv(s=FORMS[scale](batch))).sample.unscored == 0


def test_codes_for_no_score_are_not_another_scale(read, csv, later):
    assert later(read(csv(p=expit(Z))).layout, csv(p=[*expit(Z), *[-1, 999] * 40])).sample.unscored == 80


@pytest.mark.parametrize("scale", ["percent", "logit", "measurement"])
def test_a_rule_applies_to_its_own_file_and_its_like(read, csv, later, scale):
    layout = read(csv(s=expit(Z)), scale=scale).layout
    assert later(layout, csv(s=expit(Z))).layout == layout
    assert later(layout, csv(s=expit(Z[:100] + 0.2))).sample.total == 100


@pytest.mark.parametrize("x", [GLUCOSE, TROPONIN], ids=["hump", "long tail"])
def test_measurements_in_other_units(read, csv, later, x):
    layout = read(csv(x=x[:300])).layout
    for batch in (x[300:] * 1.3, np.sort(x)[:40], np.sort(x)[-40:], x[:1] * 1000):
        later(layout, csv(x=batch))
    for batch in (x[300:] / 18, x[300:] * 10, x[300:] * 1000, expit(Z)):
        with pytest.raises(Ambiguous) as asked:
            later(layout, csv(x=batch))
        assert later(layout, csv(x=batch), **next(iter(asked.value.answers.values()))).sample.unscored == 0
    with pytest.raises(InputError, match="no probability"):
        later(layout, csv(x=expit(Z)), scale="probability")


@pytest.mark.parametrize("x", [GLUCOSE, TROPONIN, TROPONIN**1.5], ids=["hump", "long tail", "longer tail"])
def test_a_measurement_is_not_its_transform_nor_a_logit(read, csv, later, x):
    layout, new = read(csv(x=x[:300])).layout, x[300:]
    for batch in (np.log10(new), np.log(new), (new - new.mean()) / new.std(), -new, np.log(expit(Z))):
        with pytest.raises(Ambiguous):
            later(layout, csv(x=batch))
    for batch in (
        new * 0.7,
        new - np.quantile(x, 0.03) * (x is not GLUCOSE),
        *(np.sort(new)[:n] for n in (60, 90, 150)),
    ):
        later(layout, csv(x=batch))
    with pytest.raises(Ambiguous):
        later(read(csv(x=Z), scale="logit").layout, csv(x=5 * new))


def test_either_decimal_mark_in_a_later_file(read, later):
    for own in (read("y,x / 0,6.895 / 1,7.513"), read("y;x / 0;6.895 / 1;7.513", decimal="point")):
        for text in ("y;x / 0;6.900", "y;x / 0;6,900", "y\tx / 0\t6,900", 'y,x / 0,"6,900"'):
            assert later(own.layout, text).sample.scores.tolist() == [6.9]
    thousands = read("y;x / 0;6.895 / 1;7.513", decimal="comma").layout
    assert later(thousands, "y\tx / 0\t6,900").sample.scores.tolist() == [6900]
    assert later(thousands, "y;x / 0;6.900", decimal="point").sample.scores.tolist() == [6.9]
    late = "y;x" + " / 0;6.895" * 500 + " / 1;7.5"
    assert later(read(late).layout, late).sample.scores[0] == 6.895


def test_an_early_layout_keeps_the_units_it_was_made_in(later):
    layout = Layout(("0", "1"), ("x",), "measurement")
    assert later(layout, "d;x / 06.05.2024;1,013 / 10.05.2024;1,024").sample.scores.tolist() == [1013, 1024]


def test_a_censored_score_is_decided_only_if_its_whole_range_is(read, later):
    reading = later(read("y,x / 0,<2 / 0,3 / 1,9 / 1,30").layout, "x / <2 / <4 / <=4 / <9 / >9 / >5 / 1")

    def decide(scores, _):
        return np.select([scores.values < 4, scores.values > 9], [0, 1], ic.ABSTAIN)

    assert reading.decisions(decide).tolist() == [0, 0, ic.ABSTAIN, ic.ABSTAIN, 1, ic.ABSTAIN, 0]


def test_truths_that_the_rule_has_not_met(later):
    layout, rows = Layout(("legit", "fraud"), ("p",), label="y"), "y,p" + " / legit,.1" * 500
    assert later(layout, rows + " / fraud,.9 / other,.5").sample.others == 1
    for tail in (
        " / fraudulent,.9",
        " / theft,.9",
        " / fraud,.9 / pending,.5",
        " / ,.9",
        " / fraud,.9" + " / x,.5" * 9,
    ):
        with pytest.raises(Ambiguous) as asked:
            later(layout, rows + tail)
        for answer in asked.value.answers.values():
            assert later(layout, rows + tail, **answer).sample.total > 500
    assert later(layout, rows + " / theft,.9", read_as=("theft=fraud",)).sample.class_totals.tolist() == [500, 1]


def test_predictions_that_the_rule_has_not_met(later):
    layout = Layout(("ham", "spam"), ("v",), predicted="call", never_decided=("IDK",))
    rows = "call,v" + " / ham,.9" * 900
    assert later(layout, rows + " / spma,.9" + " / IDK,.9" * 300).sample.unscored == 301
    for tail in (" / junk,.8" * 5, " / spam,.8 / junk,.8" * 50):
        with pytest.raises(Ambiguous) as asked:
            later(layout, rows + tail)
        assert {"read_as": ("junk=spam",)} in asked.value.answers.values()
        assert later(layout, rows + tail, read_as=("junk=spam",)).sample.scores[-1] == 0.8


@pytest.mark.parametrize("x", [TROPONIN, TROPONIN / 4, GLUCOSE / 8], ids=["long tail", "around 1", "hump"])
def test_a_measurement_is_no_logit_or_probability(read, csv, later, x):
    layout = read(csv(x=x)).layout
    for batch in (Z, Z - 4, Z + 2, expit(Z), expit(Z - 4)):
        with pytest.raises(Ambiguous):
            later(layout, csv(x=batch))
    for batch in (np.sort(x)[:60], np.sort(x)[:300], [*x, *[-1, -999] * 100]):
        later(layout, csv(x=batch))


def test_a_pipe_gets_no_row_of_a_file_on_another_scale(read, csv, capfd, monkeypatch):
    def apply(own, values):
        layout = read(csv(s=own), scale="percent").layout
        write_decisions(csv(s=values), "x.csv", layout, lambda scores, _: np.zeros(len(scores), int), Path("-"))

    monkeypatch.setattr(decoding, "BLOCK_SIZE", 1000)
    with pytest.raises(Ambiguous):
        apply(100 * expit(Z), np.tile(expit(Z), 10))
    assert capfd.readouterr().out == ""
    apply(100 * expit(Z), [*expit(Z[:100]), *np.tile(100 * expit(Z), 10)])  # only its start looks wrong
    assert len(capfd.readouterr().out.splitlines()) == 6101
