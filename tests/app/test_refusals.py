"""The core refuses in one sentence, and the app adds the numbers and the advice."""

import pickle
import re

import numpy as np
import pytest
from scipy import special, stats

import indecision_core as ic
from indecision_app.present.refusals import explained, with_advice
from indecision_core.solvers.limits import find

FIGURE_1 = ic.Mixture([stats.norm(0, 1), stats.norm(2, 1)])
X, Y = FIGURE_1.draw(3000, seed=0)
LOGITS = 2 * X - 2
P = special.expit(LOGITS)
PERFECT = ic.Sample([0.1, 0.9], [0, 1], counts=[5, 5])
COIN = ic.Sample([0.2, 0.2, 0.8, 0.8], [0, 1, 0, 1], counts=[600, 400, 400, 600])
OFF_CENTRE = ic.Sample(ic.Scores(LOGITS - 100, "logit")[LOGITS > -2], Y[LOGITS > -2])
UNEVEN = ic.Sample(P, np.ma.array(Y, mask=abs(P - 0.5) < 0.3))
ALERTS = ic.Sample(P, np.ma.array(Y, mask=P < 0.3))
HALF_BLANK = ic.Sample(ic.Scores(P, groups=np.arange(3000) % 2 - 1, group_names=("a",)), Y)
SMALL_GROUPS = ic.Sample(P[:140], Y[:140], groups=np.arange(140) % 7)

CASES = {
    "few of a class": (
        PERFECT,
        {"alpha": 0.05},
        {"spend": 0.0},
        r"Too few negatives.*59 are needed.*less than 45\.07%",
    ),
    "few of both": (PERFECT, {"alpha": 0.05, "beta": 0.05}, {}, "Too few negatives.*72 are.*Too few positives.*72 are"),
    "few rows": (PERFECT, {"delta": 0.05}, {}, r"there are 10 with labels, and at least \d+ are needed"),
    "more rows": (
        ic.Sample([0.1, 0.9, 0.9], [0, 1, 0], counts=[30, 30, 1]),
        {"delta": 0.05},
        {},
        "like them would do at least four times in five",
    ),
    "weak": (COIN, {"delta": 0.05}, {}, r"too weak.*confidence\. The lowest that these rows can promise is 4\d"),
    "luck": (ic.Sample(P[:150], Y[:150]), {"delta": 0.04}, {}, "confidence, though that may be bad luck"),
    "no side": (COIN, {"ppv": 0.9}, {"confidence": None}, r"has a PPV of 90%\. The nearest is a PPV of 60%"),
    "cap": (FIGURE_1, {"delta": 0.05, "max_gamma": 0.2}, {}, r"lowest cap .* 43\.47%.* error rate of 9\.9%"),
    "off centre": (OFF_CENTRE, {"delta": 0.1}, {}, "on these rows, but two free thresholds can"),
    "uneven labels": (UNEVEN, {"delta": 0.05}, {}, "plainly differ.*Label a random sample"),
    "outside a window": (ALERTS, {"delta": 0.05}, {}, "only the surest have any. Set only a PPV"),
    "thin window": (ALERTS, {"ppv": 0.9999}, {}, "The nearest that can is a PPV of 9"),
    "blank groups": (HALF_BLANK, {}, {"spend": 0.2, "each_group": True}, "50% of the cases.*Fill in the blank groups"),
    "failed groups": (SMALL_GROUPS, {"alpha": 0.01}, {"spend": 0.2, "each_group": True}, "for “0”, .*“4” and 2 more"),
}


def refusal_in(case):
    source, stated, options, _ = CASES[case]
    with pytest.raises(ic.Unreachable) as raised:
        ic.meet(source, ic.limits_of(**stated), **options)
    return raised.value


@pytest.mark.parametrize("case", CASES)
def test_one_sentence_becomes_the_whole_explanation(case):
    refusal = refusal_in(case)
    assert refusal.reason.endswith(".") and ". " not in refusal.reason
    assert re.search(CASES[case][-1], explained(refusal))


@pytest.mark.parametrize("case", CASES)
def test_advice_and_pickling_keep_the_refusal_whole(case):
    refusal = refusal_in(case)
    restored = pickle.loads(pickle.dumps(with_advice(refusal)))
    assert str(restored) == restored.reason == explained(refusal) != str(refusal)
    assert vars(restored) == vars(refusal) | {"reason": restored.reason}


def test_a_sliders_refusal_has_no_words():
    with pytest.raises(ic.Unreachable) as raised:
        find(COIN, ic.limits_of(delta=0.05))
    assert raised.value.reason == explained(raised.value) == ""
