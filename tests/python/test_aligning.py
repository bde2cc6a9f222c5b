"""Series meet by index, and anything else by position."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import indecision
from indecision.inputs import Given

TARGET = {"positive": "default", "delta": 0.1, "confidence": None}


def shuffled(values, seed=1):
    return values.sample(frac=1, random_state=seed)


def test_series_in_any_order_give_the_frames_rule(frame):
    expected, label = indecision.calibrate(frame, **TARGET).to_dict(), shuffled(frame.outcome)
    for fit in (
        indecision.calibrate({"p": frame.p, "outcome": label}, **TARGET),
        indecision.calibrate({"outcome": label, "p": frame.p}, **TARGET),
        indecision.calibrate({"p": frame.p}, label, **TARGET),
        indecision.calibrate(frame.p, label, **TARGET),
        indecision.calibrate(frame.p, label.to_frame(), **TARGET),
        indecision.calibrate(score=frame.p, label=label, **TARGET),
        indecision.calibrate(frame[["outcome"]], score=shuffled(frame.p), **TARGET),
        indecision.calibrate(frame[["outcome"]], score=shuffled(frame[["p"]]), **TARGET),
    ):
        assert (fit.rule.to_dict(), fit.risk) == (expected["rule"], expected["risk"])


@pytest.mark.parametrize(
    "role", ["label", "predicted", "correct", "count", "weight", "unit", "amount", "each_group", "by", "group", "time"]
)
def test_every_keyword_for_a_column_meets_by_index(frame, role):
    column = pd.Series(range(len(frame)), frame.index, name="own")
    assert Given.of(frame, {role: shuffled(column)}).source["own"].to_pylist() == column.tolist()


def test_deciding_and_checking(frame):
    fit = indecision.calibrate(frame[:2000], each_group="site", **TARGET)
    site, label = shuffled(frame.site), shuffled(frame.outcome, 2)
    assert fit.decide(frame.p, group=site).equals(fit.decide(frame))
    assert fit.decide({"p": frame.p, "site": site}).equals(fit.decide(frame))
    assert fit.check(frame.p, label, group=site).to_dict() == fit.check(frame).to_dict()


def test_arrays_are_in_the_order_of_the_data(frame):
    expected = indecision.calibrate(frame, each_group="site", **TARGET).rule
    p, label, site = (frame[name].to_numpy() for name in ("p", "outcome", "site"))
    assert indecision.calibrate(p, frame.outcome, each_group=frame.site, **TARGET).rule == expected
    assert indecision.calibrate(frame.p, label, each_group=shuffled(frame.site), **TARGET).rule == expected
    assert indecision.calibrate(pl.DataFrame({"p": p}), frame.outcome, each_group=site, **TARGET).rule == expected


def test_a_frame_looks_up_its_own_rows(frame):
    for rows in (frame[:900], frame.iloc[np.arange(900) // 2]):
        expected = indecision.calibrate(rows, **TARGET).rule
        assert indecision.calibrate(rows.p, frame.outcome, **TARGET).rule == expected
        assert indecision.calibrate(rows.p, rows.outcome, **TARGET).rule == expected


def test_an_index_with_levels(frame):
    frame = frame.set_index("site", append=True)
    expected = indecision.calibrate(frame, **TARGET).rule
    assert indecision.calibrate(frame.p, shuffled(frame.outcome), **TARGET).rule == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (lambda f: (f.p.reset_index(drop=True), f.outcome), "lacks 3,000 of the data's 3,000 rows, such as 0"),
        (lambda f: (f.p, f.outcome[:5]), "lacks 2,995"),
        (lambda f: (f.p, f.outcome.set_axis(f.index.astype(str))), "lacks 3,000"),
        (lambda f: (f.p, f.set_index("site", append=True).outcome), "levels"),
        (lambda f: (f.p.set_axis(f.site), shuffled(f.outcome.set_axis(f.site))), "repeated"),
        (lambda f: ({"p": f.p.set_axis([f.index[0]] * len(f)), "y": f.outcome},), "repeated"),
        (lambda f: ({"p": f.p[:5], "y": f.outcome},), "Lengths differ"),
        (lambda f: ({"p": f.p.to_numpy(), "y": f.outcome, "site": shuffled(f.site)},), "p has none"),
    ],
)
def test_indexes_that_cannot_be_matched_are_refused(frame, arguments, words):
    for call in (indecision.calibrate, indecision.explore):
        with pytest.raises(ValueError, match=words):
            call(*arguments(frame))
